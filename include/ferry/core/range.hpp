// Boxes of positions that start anywhere.
#pragma once

#include <ferry/core/vec.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {

/// The positions from `begin` up to `end`, which may be negative. It is empty where `end` is not past `begin`.
template <int Rank>
struct Range {
    /// The number of dimensions.
    static constexpr int rank = Rank;

    Vec<Rank> begin; ///< The first position.
    Vec<Rank> end;   ///< One past the last, in every dimension.

    /// Empty.
    constexpr Range() = default;
    /// From `first` up to `last`.
    FERRY_FN constexpr Range(Vec<Rank> const& first, Vec<Rank> const& last) : begin(first), end(last) {}

    /// The number of positions in each dimension, never negative.
    FERRY_FN constexpr Vec<Rank> extent() const {
        Vec<Rank> result;
        FERRY_DETAIL_EACH(d, Rank, result[d] = begin[d] < end[d] ? end[d] - begin[d] : 0);
        return result;
    }

    /// The number of positions.
    FERRY_FN constexpr Index size() const { return extent().product(); }
    /// Whether there is no position.
    FERRY_FN constexpr bool empty() const { return !detail::isBelow(begin, end); }

    /// Whether `position` is inside.
    FERRY_FN constexpr bool contains(Vec<Rank> const& position) const {
        bool inside = true;
        FERRY_DETAIL_EACH(d, Rank, inside = inside && begin[d] <= position[d] && position[d] < end[d]);
        return inside;
    }
};

/// `Range{1, n}` has rank 1, and a range of `Vec`s theirs.
template <Extent A, Extent B>
FERRY_DETAIL_GUIDE Range(A const&, B const&) -> Range<detail::rankOf<A>>;
/// `Range{{1, 1}, {n, m}}` has rank 2.
template <int N>
FERRY_DETAIL_GUIDE Range(detail::Braces<N> const&, detail::Braces<N> const&) -> Range<N>;
/// So has `Range{{1, 1}, extent}`...
template <int N, Extent E>
FERRY_DETAIL_GUIDE Range(detail::Braces<N> const&, E const&) -> Range<N>;
/// ...and `Range{position, {n, m}}`.
template <int N, Extent E>
FERRY_DETAIL_GUIDE Range(E const&, detail::Braces<N> const&) -> Range<N>;

} // namespace ferry::inline FERRY_DETAIL_ABI
