// A value in device memory, however large: a kernel's parameters hold only 4 KiB.
#pragma once

#include <ferry/contract/algorithms.hpp>

#include <cstring>

namespace ferry::inline FERRY_DETAIL_ABI::detail::portable {

struct WriteBytes {
    static constexpr Index capacity = 2048;
    unsigned char* to;
    unsigned char bytes[capacity];

    FERRY_FN void operator()(Index i) const { to[i] = bytes[i]; }
};

template <class Executor, class T>
T const* constant(backend::Target const& target, Scratch& scratch, T const& value) {
    T* const place = scratch.take<T>(1);
    constexpr auto size = static_cast<Index>(sizeof(T));
    for (Index at = 0; !scratch.measuring() && at < size; at += WriteBytes::capacity) {
        Index const length = lesser(size - at, WriteBytes::capacity);
        WriteBytes piece{reinterpret_cast<unsigned char*>(place) + at, {}};
        std::memcpy(piece.bytes, reinterpret_cast<unsigned char const*>(&value) + at, static_cast<std::size_t>(length));
        Executor::forEach(target, Vec{length}, piece);
    }
    return place;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::portable
