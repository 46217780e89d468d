// Reductions on a CPU. Terms are added up in tiles and the tiles in pairs, so the error grows with the logarithm of
// their number.
#pragma once

#include <ferry/backend/cpu/parts.hpp>
#include <ferry/backend/cpu/tile_copies.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// Whether the order of `Op` on values of `T` is sure to make no difference.
template <class T, class Op>
inline constexpr bool isExact = std::integral<T> || std::same_as<Op, Minimum> || std::same_as<Op, Maximum>;

/// `tile(begin, end)` of each tile from `first` up to `last`, combined in pairs and in order.
template <class T, class Op, class Tile>
T inPairs(Index first, Index last, Index tileSize, Op const& op, Tile const& tile) {
    if (isExact<T, Op> || last - first <= tileSize) {
        return tile(first, last);
    }
    Index const middle = first + ceilDiv(last - first, tileSize) / 2 * tileSize;
    T const left = cpu::inPairs<T>(first, middle, tileSize, op, tile);
    return op(left, cpu::inPairs<T>(middle, last, tileSize, op, tile));
}

struct Reduce {
    template <class T, int Rank, class F, class Op>
    static void reduce(backend::Target const& target, Scratch& scratch, T* result, Terms<T, Rank, F> const& terms,
                       T const& init, Op const& op) {
        Parts const parts = Parts::likeForEach(target, terms.extent.product());
        T* const totals = scratch.take<T>(parts.count());
        if (scratch.measuring()) {
            return;
        }
        bool const streams = isStreamed(terms.extent.product(), target.driver.properties.processors);
        using Copies = TileCopies<T, Rank, F, Op>;
        parts.each([=, copy = Copies::choose(terms)](Index part, Index first, Index last) {
            auto const tile = [&](Index begin, Index end) {
                return Copies::total(copy, terms, begin, end, op, streams);
            };
            totals[part] = cpu::inPairs<T>(first, last, std::floating_point<T> ? 16384 : 1024, op, tile);
        });
        *result = op(init, cpu::inPairs<T>(0, parts.count(), 16, op, [&](Index begin, Index end) {
                         T sum = totals[begin];
                         while (++begin < end) {
                             sum = op(sum, totals[begin]);
                         }
                         return sum;
                     }));
    }

private:
    /// Whether cheap terms would be bound by memory. Chains in registers then gain nothing, and cost terms with
    /// branches a sixth, since the end of each short round is mispredicted.
    static bool isStreamed(Index terms, Index threads) { return threads >= 4 && terms / threads >= Index{1} << 18; }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu

template <ferry::detail::cpu::RunsOnHost Executor>
struct ferry::detail::NumericOf<Executor> : ferry::detail::AlgorithmDefaults, ferry::detail::cpu::Reduce {};
