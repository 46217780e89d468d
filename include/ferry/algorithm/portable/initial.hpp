// The `init` of a reduction as a member of a kernel, whose parameters have little room.
#pragma once

#include <ferry/algorithm/portable/constant.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::portable {

template <class T>
struct Initial {
    std::conditional_t<Large<T>, T const*, T> held;

    FERRY_FN T const& operator*() const {
        if constexpr (Large<T>) {
            return *held;
        } else {
            return held;
        }
    }
};

template <class Executor, class T>
Initial<T> initial([[maybe_unused]] backend::Target const& target, [[maybe_unused]] Scratch& scratch, T const& init) {
    if constexpr (Large<T>) {
        return {portable::constant<Executor>(target, scratch, init)};
    } else {
        return {init};
    }
}

/// Each item of a block can have several of these in shared memory.
template <class T>
concept Shareable = sizeof(T) <= 32;

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::portable
FERRY_DETAIL_END_KERNEL_CODE
