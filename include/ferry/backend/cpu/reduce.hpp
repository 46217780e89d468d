// Reductions on a CPU. Terms are added up in tiles and the tiles in pairs, so the error grows with the logarithm of
// their number.
#pragma once

#include <ferry/backend/cpu/parts.hpp>

FERRY_DETAIL_BEGIN_HOST_PRAGMAS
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
        parts.each([=](Index part, Index first, Index last) {
            totals[part] = cpu::inPairs<T>(first, last, std::floating_point<T> ? 4096 : 1024, op,
                                           [&](Index begin, Index end) { return total(terms, begin, end, op); });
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
    template <class T, int Rank, class F, class Op>
    FERRY_DETAIL_HOT_LOOP static T total(Terms<T, Rank, F> const& original, Index first, Index last, Op const op) {
        Terms<T, Rank, F> const terms = cpu::localCopy(original);
        if constexpr (std::floating_point<T>) {
            return inChains(terms, first, last, op);
        } else {
            T sum = terms(first);
            if (first + 1 < last) {
                visitTerms(terms, first + 1, last, [&](auto const& term, Index begin, Index end) {
                    for (Index i = begin; i < end; ++i) {
                        sum = op(sum, term(i));
                    }
                });
            }
            return sum;
        }
    }

    /// Calls `row(term, begin, end)` for each stretch of the last dimension, where `term(i)` is at index `i` of it.
    template <class T, int Rank, class F, class Row>
    FERRY_DETAIL_INLINE static void visitTerms(Terms<T, Rank, F> const& terms, Index first, Index last,
                                               Row const& row) {
        detail::visitRows(Range<Rank>({}, terms.extent), first, last, [&](Vec<Rank> position, Index begin, Index end) {
#if FERRY_DETAIL_UNOPTIMISED
            Unoptimised::terms<T>(position, begin, end, row, terms.f);
#else
            auto const term = [&](Index i) {
                position[Rank - 1] = i;
                return terms.at(position);
            };
            row(term, begin, end);
#endif
        });
    }

    /// A compiler may not reorder floating-point sums to vectorise them, so there are several, which run across rows.
    template <class T, int Rank, class F, class Op>
    FERRY_DETAIL_INLINE static T inChains(Terms<T, Rank, F> const& terms, Index first, Index last, Op const& op) {
        constexpr Index chains = 64 / sizeof(T);
        T chain[chains]{};
        Index started = 0;
        visitTerms(terms, first, lesser(first + chains, last), [&](auto const& term, Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                chain[started++] = term(i);
            }
        });
        if (first + chains < last) {
            visitTerms(terms, first + chains, last, [&](auto const& term, Index begin, Index end) {
                for (; begin + chains <= end; begin += chains) {
                    FERRY_DETAIL_ROLLED_ON_HOST // or g++ vectorises the loop around it, with shuffles
                        for (Index k = 0; k < chains; ++k) {
                        chain[k] = op(chain[k], term(begin + k));
                    }
                }
                for (Index k = 0; k < end - begin; ++k) {
                    chain[k] = op(chain[k], term(begin + k));
                }
            });
        }
        T sum = chain[0];
        for (Index k = 1; k < started; ++k) {
            sum = op(sum, chain[k]);
        }
        return sum;
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
FERRY_DETAIL_END_HOST_PRAGMAS
