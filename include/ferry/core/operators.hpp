// Operations for reductions, scans and sorts that kernels can call.
#pragma once

#include <ferry/core/scalar.hpp>

namespace ferry {

/// Addition.
struct Plus {
    /// `a + b`.
    FERRY_DETAIL_EITHER_SIDE
    template <class T>
    FERRY_FN constexpr T operator()(T const& a, T const& b) const {
        return static_cast<T>(a + b);
    }
};

/// The lesser of two values, and the first of equal ones. A number wins over NaN.
struct Minimum {
    /// The lesser.
    FERRY_DETAIL_EITHER_SIDE
    template <class T>
    FERRY_FN constexpr T operator()(T const& a, T const& b) const {
        return detail::isNaN(a) || (!detail::isNaN(b) && b < a) ? b : a;
    }
};

/// The greater of two values, and the first of equal ones. A number wins over NaN.
struct Maximum {
    /// The greater.
    FERRY_DETAIL_EITHER_SIDE
    template <class T>
    FERRY_FN constexpr T operator()(T const& a, T const& b) const {
        return detail::isNaN(a) || (!detail::isNaN(b) && a < b) ? b : a;
    }
};

/// Ascending order. Every NaN comes after every number; NaNs are equal to each other, and so are the two zeros.
struct Less {
    /// Whether `a` comes before `b`.
    FERRY_DETAIL_EITHER_SIDE
    template <class T>
    FERRY_FN constexpr bool operator()(T const& a, T const& b) const {
        return !detail::isNaN(a) && (detail::isNaN(b) || a < b);
    }
};

/// Descending order: the reverse of `Less`, with NaN first.
struct Greater {
    /// Whether `a` comes before `b`.
    FERRY_DETAIL_EITHER_SIDE
    template <class T>
    FERRY_FN constexpr bool operator()(T const& a, T const& b) const {
        return Less{}(b, a);
    }
};

} // namespace ferry
