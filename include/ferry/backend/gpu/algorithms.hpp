// Scans, selections and sorts on a GPU, by CUB or hipCUB.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/reduce.hpp>

#include <iterator>

#ifndef __HIP__
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cub/version.cuh>
#include <cuda/std/functional>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#else
#include <hipcub/device/device_radix_sort.hpp>
#include <hipcub/device/device_scan.hpp>
#include <hipcub/device/device_select.hpp>
#endif

namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

#ifndef __HIP__
namespace library = ::cub;
using LibraryPlus = ::cuda::std::plus<>;
using LibraryBFloat16 = ::__nv_bfloat16;

inline void checkLibrary(cudaError_t status, char const* call) {
    if (status != cudaSuccess) {
        (void)cudaGetLastError();
        fail(ErrorCode::driver, "%s failed: %s", call, cudaGetErrorString(status));
    }
}
#else
namespace library = ::hipcub;
using LibraryPlus = ::hipcub::Sum;
using LibraryBFloat16 = ::rocprim::bfloat16;

inline void checkLibrary(Status status, char const* call) {
    check(status, call);
}
#endif

/// The type with the bits of `K` that the library can sort.
template <class K>
using LibraryKey = std::conditional_t<std::same_as<K, ShortFloat<11>>, ::__half,
                                      std::conditional_t<std::same_as<K, ShortFloat<8>>, LibraryBFloat16, K>>;

/// An iterator whose element `i` is `at(i)`.
template <class Value, class Reference, class At>
struct Numbered {
    // NOLINTBEGIN(readability-identifier-naming)
    using value_type = Value;
    using reference = Reference;
    using pointer = Value*;
    using difference_type = std::ptrdiff_t;
    using iterator_category = std::random_access_iterator_tag;
    // NOLINTEND(readability-identifier-naming)

    At at;
    Index number = 0;

    FERRY_FN Reference operator*() const { return at(number); }
    FERRY_FN Reference operator[](difference_type i) const { return at(number + i); }
    FERRY_FN Numbered operator+(difference_type i) const { return {at, number + i}; }
    FERRY_FN Numbered operator-(difference_type i) const { return {at, number - i}; }
    FERRY_FN difference_type operator-(Numbered const& other) const { return number - other.number; }
    FERRY_FN bool operator==(Numbered const& other) const { return number == other.number; }
    FERRY_FN Numbered& operator++() { return *this += 1; }
    FERRY_FN Numbered& operator+=(difference_type i) {
        number += i;
        return *this;
    }
};

/// A destination that drops what does not fit.
template <class T>
struct Clipped {
    struct Slot {
        T* place;
        FERRY_FN void operator=(T const& value) const {
            if (place != nullptr) {
                *place = value;
            }
        }
    };

    Span<T> span;
    FERRY_FN Slot operator()(Index i) const { return {i < span.size() ? span.data() + i : nullptr}; }
};

/// The library is tuned for its own addition.
template <class T, class Op>
auto libraryOperation(Op const& op) {
    if constexpr (std::same_as<Op, Plus> && std::is_arithmetic_v<T> && sizeof(T) >= sizeof(int)) {
        return LibraryPlus{};
    } else {
        return op;
    }
}

/// The library reads plain pointers 16 bytes at a time.
template <class T, int Rank, class F>
auto libraryInput(Terms<T, Rank, F> const& terms) {
    if constexpr (std::same_as<F, ElementAt<T, 1>>) {
        return terms.f.span.data();
    } else {
        return Numbered<T, T, Terms<T, Rank, F>>{terms};
    }
}

/// Older versions of CUB cut sizes to an int.
constexpr Index sizeLimitBefore([[maybe_unused]] int version) {
#ifndef __HIP__
    return CUB_VERSION < version ? INT32_MAX - (1 << 20) : INT64_MAX;
#else
    return INT64_MAX;
#endif
}

/// A size of at most `Limit`, as the library takes it.
template <Index Limit>
auto librarySize(Index size) {
    return static_cast<std::conditional_t<(Limit <= INT32_MAX), int, Index>>(size);
}

struct Algorithms : AlgorithmDefaults {
    static constexpr bool sortsNaNsByBits = true;
    static constexpr Index maxScanSize = sizeLimitBefore(200700);
    static constexpr Index maxCopyIfSize = sizeLimitBefore(200802);

    template <bool Exclusive, SmallValue T, class S, class Op>
    static void scan(backend::Target const& target, Scratch& scratch, T* dst, S const* src, Index size, T const& init,
                     Op const& op) {
        auto const input = FERRY_DETAIL_VENDOR::libraryInput(detail::elementsAs<T>(src, size));
        auto const combine = FERRY_DETAIL_VENDOR::libraryOperation<T>(op);
        auto const count = librarySize<maxScanSize>(size);
        call(target, scratch, "scan", [&](void* memory, std::size_t& bytes, RawStream stream) {
            if constexpr (Exclusive) {
                return library::DeviceScan::ExclusiveScan(memory, bytes, input, dst, combine, init, count, stream);
            } else {
                return library::DeviceScan::InclusiveScan(memory, bytes, input, dst, combine, count, stream);
            }
        });
    }

    template <SmallValue T, class Count, class Predicate>
    static void copyIf(backend::Target const& target, Scratch& scratch, Span<T> dst, Count* count, Span<T const> src,
                       Predicate const& predicate) {
        Numbered<T, typename Clipped<T>::Slot, Clipped<T>> const output{{dst}};
        call(target, scratch, "copyIf", [&](void* memory, std::size_t& bytes, RawStream stream) {
#ifndef __HIP__
            auto const size = librarySize<maxCopyIfSize>(src.size());
            return library::DeviceSelect::If(memory, bytes, src.data(), output, count, size, predicate, stream);
#else // hipCUB would cut the size to an int
            return ::rocprim::select(memory, bytes, src.data(), output, count, static_cast<std::size_t>(src.size()),
                                     predicate, stream);
#endif
        });
    }

    /// It goes to and fro between the data and spare arrays.
    template <class K, class V, class Compare>
        requires RadixOrder<K, Compare>
    static void radixSort(backend::Target const& target, Scratch& scratch, K* keys, V* values, Index size,
                          Compare /*order*/, int bits = 8 * sizeof(K)) {
        constexpr bool alone = std::same_as<V, NoValues>;
        using Key = LibraryKey<K>;
        library::DoubleBuffer<Key> bothKeys(reinterpret_cast<Key*>(keys), scratch.take<Key>(size));
        library::DoubleBuffer<V> bothValues(values, alone ? nullptr : scratch.take<V>(size));
        call(target, scratch, "sort", [&](void* memory, std::size_t& bytes, RawStream stream) {
            using Radix = library::DeviceRadixSort;
            constexpr bool ascends = std::same_as<Compare, Less>;
            if constexpr (alone && ascends) {
                return Radix::SortKeys(memory, bytes, bothKeys, size, 0, bits, stream);
            } else if constexpr (alone) {
                return Radix::SortKeysDescending(memory, bytes, bothKeys, size, 0, bits, stream);
            } else if constexpr (ascends) {
                return Radix::SortPairs(memory, bytes, bothKeys, bothValues, size, 0, bits, stream);
            } else {
                return Radix::SortPairsDescending(memory, bytes, bothKeys, bothValues, size, 0, bits, stream);
            }
        });
        auto const bringBack = [&](auto* data, auto* sorted) {
            if (!scratch.measuring() && sorted != data) {
                OnDevice const scope(target.driver.index());
                FERRY_DETAIL_CALL(MemcpyAsync, data, sorted, static_cast<std::size_t>(size) * sizeof *data,
                                  FERRY_DETAIL_API(MemcpyDefault), rawStream(*target.stream));
            }
        };
        bringBack(reinterpret_cast<Key*>(keys), bothKeys.Current());
        if constexpr (!alone) {
            bringBack(values, bothValues.Current());
        }
    }

private:
    /// The library too says first how much memory it needs.
    template <class F>
    static void call(backend::Target const& target, Scratch& scratch, char const* name, F const& f) {
        OnDevice const scope(target.driver.index());
        std::size_t bytes = 0;
        checkLibrary(f(nullptr, bytes, nullptr), name);
        if (void* const memory = scratch.take<std::byte>(static_cast<Index>(greater<std::size_t>(bytes, 1)))) {
            checkLibrary(f(memory, bytes, rawStream(*target.stream)), name);
        }
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR

template <>
struct ferry::detail::AlgorithmsOf<ferry::detail::FERRY_DETAIL_VENDOR::Executor>
    : ferry::detail::FERRY_DETAIL_VENDOR::Algorithms {};
#endif
