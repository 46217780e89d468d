// Operations for reductions, scans and sorts that kernels can call.
#pragma once

#include <ferry/core/scalar.hpp>

FERRY_DETAIL_BEGIN_EITHER_SIDE_CODE
namespace ferry::inline FERRY_DETAIL_ABI {

/// Addition.
struct Plus {
    /// `a + b`.
    template <class T>
    FERRY_FN constexpr T operator()(T const& a, T const& b) const {
        return static_cast<T>(a + b);
    }
};

/// The lesser of two values, and the first of equal ones. A number wins over NaN.
struct Minimum {
    /// The lesser.
    template <class T>
    FERRY_FN constexpr T operator()(T const& a, T const& b) const {
        return detail::isNaN(a) || (!detail::isNaN(b) && b < a) ? b : a;
    }
};

/// The greater of two values, and the first of equal ones. A number wins over NaN.
struct Maximum {
    /// The greater.
    template <class T>
    FERRY_FN constexpr T operator()(T const& a, T const& b) const {
        return detail::isNaN(a) || (!detail::isNaN(b) && a < b) ? b : a;
    }
};

/// Ascending order. Every NaN comes after every number; NaNs are equal to each other, and so are the two zeros.
struct Less {
    /// Whether `a` comes before `b`.
    template <class T>
    FERRY_FN constexpr bool operator()(T const& a, T const& b) const {
        return !detail::isNaN(a) && (detail::isNaN(b) || a < b);
    }
};

/// Descending order: the reverse of `Less`, with NaN first.
struct Greater {
    /// Whether `a` comes before `b`.
    template <class T>
    FERRY_FN constexpr bool operator()(T const& a, T const& b) const {
        return Less{}(b, a);
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_KERNEL_CODE

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// The operator of the user's type that a ready-made operation calls, out of nvcc's sight.
enum class Calls { nothing, plus, times, less, greater };

template <class Op>
inline constexpr Calls operatorBehind =
    std::same_as<Op, Plus> ? Calls::plus
    : std::same_as<Op, Minimum> || std::same_as<Op, Maximum> || std::same_as<Op, Less> || std::same_as<Op, Greater>
        ? Calls::less
        : Calls::nothing;

template <class Op>
inline constexpr bool isAddition = std::same_as<Op, Plus>;

/// Refuses to add up in floats of 16 bits.
template <class Op, class... T>
constexpr bool accumulatesWell() {
    constexpr bool stalls = isAddition<Op> && (StorageFloat<T> && ...);
    static_assert(!stalls, "ferry: a sum in Half stops growing at 2048, and one in BFloat16 at 256; add up in float: "
                           "give 0.0F as init, or a destination of floats");
    return !stalls;
}

/// `op(a, b)`, where an operator of `T` that lacks its FERRY_FN does not compile for a GPU.
template <class Op, class T>
FERRY_DETAIL_INLINE FERRY_FN inline decltype(auto) applyOperation(Op const& op, T const& a, T const& b) {
    if constexpr (FERRY_DETAIL_NVCC_DEVICE_PASS && !Arithmetic<T>) {
        [[maybe_unused]] bool never = false; // no constant, or the calls would not be looked at
        if constexpr (operatorBehind<Op> == Calls::plus) {
            never ? void(a + b) : void();
        } else if constexpr (operatorBehind<Op> == Calls::times) {
            never ? void(a * b) : void();
        } else if constexpr (operatorBehind<Op> == Calls::less) {
            never ? void(a < b) : void();
        } else if constexpr (operatorBehind<Op> == Calls::greater) {
            never ? void(a > b) : void();
        }
    }
    return op(a, b);
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_KERNEL_CODE
