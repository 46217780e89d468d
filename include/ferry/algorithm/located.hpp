// The position of a minimum or maximum.
#pragma once

#include <ferry/algorithm/reduce.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI {

/// A value and its position: what `ArgMin` and `ArgMax` work on.
template <class T, int Rank = 1>
struct Located {
    T value;            ///< The value.
    Vec<Rank> position; ///< Where it is. At rank 1 it converts to an `Index`.

    /// Nothing, which loses to every value: the `init` of a search. Each index is the lowest `Index`.
    FERRY_FN constexpr Located() : value(), position(Vec<Rank>::all(INT64_MIN)) {}
    /// `what`, at `where`.
    FERRY_FN constexpr Located(T const& what, Vec<Rank> const& where) : value(what), position(where) {}

    /// From a value of another type that would not be narrowed.
    template <class U>
        requires detail::keepsValue<U, T>
    FERRY_FN constexpr Located(Located<U, Rank> const& other)
        : value(static_cast<T>(other.value)), position(other.position) {}

    /// False for nothing, as from a search with no positions.
    FERRY_FN constexpr bool found() const { return position[0] != INT64_MIN; }
};

/// `Located{value, i}` has rank 1, and with a `Vec` it has that one's.
template <class T, Extent E>
FERRY_DETAIL_GUIDE Located(T, E) -> Located<T, detail::rankOf<E>>;
/// `Located{value, {i, j}}` has rank 2.
template <class T, int N>
FERRY_DETAIL_GUIDE Located(T, detail::Braces<N> const&) -> Located<T, N>;

namespace detail {

template <class T, int Rank>
inline constexpr bool isSafeToDeclare<Located<T, Rank>> = isSafeToDeclare<T>;

template <int Rank>
FERRY_FN constexpr bool comesEarlier(Vec<Rank> const& a, Vec<Rank> const& b) {
    bool earlier = false;
    for (int d = Rank - 1; d >= 0; --d) {
        earlier = a[d] < b[d] || (a[d] == b[d] && earlier);
    }
    return earlier;
}

template <bool Least, class T>
FERRY_DETAIL_INLINE FERRY_FN constexpr bool beats(T const& a, T const& b) {
    if constexpr (std::floating_point<T> && !assumesFinite) { // most calls then take one comparison
        return !(Least ? a >= b : b >= a) && !detail::isNaN(a);
    } else {
        return !detail::isNaN(a) && (detail::isNaN(b) || (Least ? a < b : b < a));
    }
}

template <bool Least, class T, int Rank>
FERRY_DETAIL_INLINE FERRY_FN constexpr Located<T, Rank> winner(Located<T, Rank> const& a, Located<T, Rank> const& b) {
    bool const second =
        !a.found() || (!detail::beats<Least>(a.value, b.value) && b.found() &&
                       (detail::beats<Least>(b.value, a.value) || detail::comesEarlier(b.position, a.position)));
    if (second) {
        return b;
    }
    return a;
}

template <class T, int Rank, class AnySpan>
struct LocatedElementAt {
    AnySpan span;

    FERRY_FN Located<T, Rank> operator()(Vec<Rank> const& position) const { return {span[position], position}; }
};

} // namespace detail

/// The lesser of two `Located` values, and of equal ones the first in row-major order. A number wins over NaN.
struct ArgMin {
    /// The lesser.
    template <class T, int Rank>
    FERRY_FN constexpr Located<T, Rank> operator()(Located<T, Rank> const& a, Located<T, Rank> const& b) const {
        return detail::winner<true>(a, b);
    }
};

/// The greater of two `Located` values, and of equal ones the first in row-major order. A number wins over NaN.
struct ArgMax {
    /// The greater.
    template <class T, int Rank>
    FERRY_FN constexpr Located<T, Rank> operator()(Located<T, Rank> const& a, Located<T, Rank> const& b) const {
        return detail::winner<false>(a, b);
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_KERNEL_CODE

namespace ferry::inline FERRY_DETAIL_ABI {

/// What a search of the elements of `Src` gives.
template <Operand Src>
using LocatedIn = Located<detail::ValueOf<Src>, detail::operandRank<Src>>;

namespace detail {

template <class Op, class Acc, class Dst, class Src>
void locateInto(Queue<Acc> const& queue, char const* verb, Dst&& dst, Src&& src, Location where) {
    using Result = LocatedIn<Src>;
    constexpr bool fits = std::same_as<ValueOf<Dst>, Result>;
    static_assert(fits, "ferry: the destination of argMin or argMax is one Located<T, Rank>, with the element type and "
                        "the rank of the source");
    if constexpr (fits) {
        AlgorithmCall<Acc> call(queue, verb, where);
        auto* const result = call.scalar(std::forward<Dst>(dst));
        auto const search = [&]<class AnySpan>(AnySpan const& span) {
            detail::submitReduce<Result>(call, result, span.extent(),
                                         LocatedElementAt<ValueOf<Src>, operandRank<Src>, AnySpan>{span}, Result{},
                                         Op{});
        };
        if constexpr (StridedLike<Src>) {
            search(call.template strided<Access::Kind::reads>(src).span);
        } else {
            search(call.reads(std::forward<Src>(src)).span);
        }
    }
}

template <class Op, class Acc, class Src>
LocatedIn<Src> locate(Queue<Acc> const& queue, char const* verb, Src&& src, Location where) {
    return detail::waitForValue<LocatedIn<Src>>(queue, verb, where, [&](auto const& dst) {
        detail::locateInto<Op>(queue, verb, dst, std::forward<Src>(src), where);
    });
}

} // namespace detail

/// Writes the least element of `src` and its position, as `ArgMin` chooses, to the one `Located` of `dst`, in the order
/// of `queue`. `src` may have any rank and strides; where it is empty, the result is not `found()`.
template <Accelerator Acc, Operand Dst, Operand Src>
void argMin(Queue<Acc> const& queue, Dst&& dst, Src&& src, detail::Location where = detail::Location::current()) {
    detail::locateInto<ArgMin>(queue, "argMin", std::forward<Dst>(dst), std::forward<Src>(src), where);
}

/// The least element of `src` and its position. Waits for `queue`.
template <Accelerator Acc, Operand Src>
LocatedIn<Src> argMin(Queue<Acc> const& queue, Src&& src, detail::Location where = detail::Location::current()) {
    return detail::locate<ArgMin>(queue, "argMin", std::forward<Src>(src), where);
}

/// Like `argMin`, for the greatest element.
template <Accelerator Acc, Operand Dst, Operand Src>
void argMax(Queue<Acc> const& queue, Dst&& dst, Src&& src, detail::Location where = detail::Location::current()) {
    detail::locateInto<ArgMax>(queue, "argMax", std::forward<Dst>(dst), std::forward<Src>(src), where);
}

/// The greatest element of `src` and its position. Waits for `queue`.
template <Accelerator Acc, Operand Src>
LocatedIn<Src> argMax(Queue<Acc> const& queue, Src&& src, detail::Location where = detail::Location::current()) {
    return detail::locate<ArgMax>(queue, "argMax", std::forward<Src>(src), where);
}

} // namespace ferry::inline FERRY_DETAIL_ABI
