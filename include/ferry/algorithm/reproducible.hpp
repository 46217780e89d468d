// Asking a reduction for one fixed order of operations, which portable/reduce.hpp has.
#pragma once

#include <ferry/algorithm/call.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {

/// An operation that asks a reduction for the same bits on every back end. Made by `reproducible`.
template <class Op>
struct Reproducible {
    Op op; ///< The operation itself.

    /// Converts the operation as any other.
    template <class Convert>
    auto kernelArgument(Convert convert) const -> Reproducible<decltype(convert(op))> {
        return {convert(op)};
    }
};

/// As the `op` of `reduce` or `transformReduce`: the same bits on every back end and thread count, given equal terms.
template <class Op = Plus>
Reproducible<Op> reproducible(Op op = {}) {
    return {std::move(op)};
}

namespace detail {

template <class Op>
inline constexpr bool isReproducible = false;
template <class Op>
inline constexpr bool isReproducible<Reproducible<Op>> = true;

template <class Op>
auto const& bareOperation(Op const& op) {
    if constexpr (isReproducible<Op>) {
        return op.op;
    } else {
        return op;
    }
}

} // namespace detail
} // namespace ferry::inline FERRY_DETAIL_ABI
