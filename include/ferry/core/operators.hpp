// Operations for reductions, scans and sorts that kernels can call.
#pragma once

#include <ferry/core/config.hpp>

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

/// The lesser of two values, and the first of equal ones.
struct Minimum {
    /// The lesser.
    FERRY_DETAIL_EITHER_SIDE
    template <class T>
    FERRY_FN constexpr T operator()(T const& a, T const& b) const {
        return b < a ? b : a;
    }
};

/// The greater of two values, and the first of equal ones.
struct Maximum {
    /// The greater.
    FERRY_DETAIL_EITHER_SIDE
    template <class T>
    FERRY_FN constexpr T operator()(T const& a, T const& b) const {
        return a < b ? b : a;
    }
};

/// Ascending order.
struct Less {
    /// `a < b`.
    FERRY_DETAIL_EITHER_SIDE
    template <class T>
    FERRY_FN constexpr bool operator()(T const& a, T const& b) const {
        return a < b;
    }
};

/// Descending order.
struct Greater {
    /// `b < a`.
    FERRY_DETAIL_EITHER_SIDE
    template <class T>
    FERRY_FN constexpr bool operator()(T const& a, T const& b) const {
        return b < a;
    }
};

} // namespace ferry
