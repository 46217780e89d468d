// What ferry knows of single numbers.
#pragma once

#include <ferry/core/config.hpp>

#include <concepts>

namespace ferry::detail {

/// Whether `value` is NaN. False for every type that has none.
template <class T>
FERRY_FN constexpr bool isNaN([[maybe_unused]] T const& value) {
    if constexpr (std::floating_point<T>) {
        return value != value; // NOLINT(misc-redundant-expression)
    } else {
        return false;
    }
}

} // namespace ferry::detail
