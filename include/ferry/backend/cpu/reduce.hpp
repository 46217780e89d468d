// Reductions on a CPU. Terms are added up in tiles and the tiles in pairs, so the error grows with the logarithm of
// their number.
#pragma once

#include <ferry/backend/cpu/parts.hpp>

FERRY_DETAIL_BEGIN_HOST_PRAGMAS
namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// Whether the order of `Op` on values of `T` is sure to make no difference.
template <class T, class Op>
inline constexpr bool isExact = std::integral<T> || std::same_as<Op, Minimum> || std::same_as<Op, Maximum>;

/// Whether `Op` is one comparison, and so one instruction, wherever its first operand is no NaN.
template <class Op>
inline constexpr bool isComparison = !__FINITE_MATH_ONLY__ && (std::same_as<Op, Minimum> || std::same_as<Op, Maximum>);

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

/// Moves the numbers to the front, and counts them. Where there is none, the front is a NaN.
template <class T>
FERRY_DETAIL_OUTLINE Index dropNaNs(T* values, Index size) {
    Index count = 0;
    for (Index i = 0; i < size; ++i) {
        values[count] = values[i];
        count += detail::isNaN(values[i]) ? 0 : 1;
    }
    return count;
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
        parts.each([=](Index part, Index first, Index last) {
            totals[part] =
                cpu::inPairs<T>(first, last, std::floating_point<T> ? 16384 : 1024, op,
                                [&](Index begin, Index end) { return total(terms, begin, end, op, streams); });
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
    static constexpr Index shortRow = 7;

    /// Whether cheap terms would be bound by memory. Chains in registers then gain nothing, and cost terms with
    /// branches a sixth, since the end of each short round is mispredicted.
    static bool isStreamed(Index terms, Index threads) { return threads >= 4 && terms / threads >= Index{1} << 18; }

    template <class T, int Rank, class F, class Op>
    FERRY_DETAIL_HOT_LOOP static T total(Terms<T, Rank, F> const& original, Index first, Index last, Op const op,
                                         [[maybe_unused]] bool streams) {
        Terms<T, Rank, F> const terms = cpu::localCopy(original);
        if constexpr (std::floating_point<T>) {
            if constexpr (Rank > 1) {
                if (terms.extent[Rank - 1] <= shortRow) {
                    return inBatches(terms, first, last, op);
                }
            }
            return inChains(terms, first, last, op, streams);
        } else {
            T sum = terms(first);
            if (first + 1 < last) {
                visitTerms(terms, first + 1, last, [&](auto const& term, Index begin, Index end) FERRY_DETAIL_IN_LOOP {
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
        auto const stretch = [&](Vec<Rank> position, Index begin, Index end) FERRY_DETAIL_IN_LOOP {
#if FERRY_DETAIL_UNOPTIMISED
            Unoptimised::terms<T>(position, begin, end, row, terms.f);
#else
            auto const term = [&](Index i) FERRY_DETAIL_IN_LOOP {
                position[Rank - 1] = i;
                return terms.at(position);
            };
            row(term, begin, end);
#endif
        };
        detail::visitRows(Range<Rank>({}, terms.extent), first, last, stretch);
    }

    /// `op`, where no `sum` is a NaN if it is a comparison.
    template <class T, class Op>
    FERRY_DETAIL_INLINE static T extend(T sum, T value, Op const& op) {
        if constexpr (isComparison<Op>) {
            return (std::same_as<Op, Maximum> ? sum < value : value < sum) ? value : sum;
        } else {
            return op(sum, value);
        }
    }

    /// Adds as many whole rounds of `Count` terms as there are to the first chains, which stay in registers meanwhile.
    /// Returns where the rest begins.
    template <Index Count, class T, class Term, class Op>
    FERRY_DETAIL_INLINE static Index inRegisters(T* chain, Term const& term, Index begin, Index end, Op const& op) {
        T held[Count];
        __builtin_memcpy(held, chain, sizeof held);
        for (; begin + Count <= end; begin += Count) {
            FERRY_DETAIL_INDEPENDENT
            for (Index k = 0; k < Count; ++k) {
                held[k] = extend<T>(held[k], term(begin + k), op);
            }
            __asm__ volatile(""); // or g++ vectorises this loop, with shuffles
        }
        __builtin_memcpy(chain, held, sizeof held);
        return begin;
    }

    /// A compiler may not reorder floating-point sums to vectorise them, so there are many, which run across rows.
    template <class T, int Rank, class F, class Op>
    FERRY_DETAIL_INLINE static T inChains(Terms<T, Rank, F> const& terms, Index first, Index last, Op const& op,
                                          bool streams) {
        // Rounds in registers are unrolled, and nothing says whether a function's terms widen floats.
        constexpr bool mayStall = FERRY_DETAIL_STALLS_WIDENING && !std::same_as<F, ElementAt<T, Rank>>;
        constexpr Index chains = 1024 / sizeof(T);
        constexpr Index held = sizeof(T) <= 4 ? 32 : 24; // g++ would unroll a loop of 16 before it could vectorise it
        alignas(64) T chain[chains];
        Index const enough = streams ? chains + 1 : held; // for rounds in registers
        Index count = 0;                                  // of those that have begun
        Index turn = 0;
        visitTerms(terms, first, last, [&](auto const& term, Index begin, Index end) FERRY_DETAIL_IN_LOOP {
            while (begin < end) {
                if (!mayStall && count >= enough && end - begin >= 2 * held) {
                    begin = inRegisters<held>(chain, term, begin, end, op);
                }
                turn = turn + (end - begin) <= chains ? turn : 0;
                T* const next = chain + turn;
                Index const length = lesser(end - begin, (turn < count ? count : chains) - turn);
                if (turn < count) {
                    FERRY_DETAIL_INDEPENDENT
                    for (Index k = 0; k < length; ++k) {
                        next[k] = extend<T>(next[k], term(begin + k), op);
                    }
                } else {
                    FERRY_DETAIL_INDEPENDENT
                    for (Index k = 0; k < length; ++k) {
                        next[k] = term(begin + k);
                    }
                    count += isComparison<Op> ? cpu::dropNaNs(next, length) : length;
                }
                begin += length;
                turn = lesser(turn + length, count);
            }
        });
        return inHalves(chain, count, op);
    }

    /// For short rows, where finding the next chains would take longer than the terms do: these are written down, and
    /// added up later.
    template <class T, int Rank, class F, class Op>
    FERRY_DETAIL_INLINE static T inBatches(Terms<T, Rank, F> const& terms, Index first, Index last, Op const& op) {
        constexpr Index size = 8192 / sizeof(T);
        alignas(64) T batch[size];
        T sum{};
        for (Index start = first; start < last; start += size) {
            Index count = 0;
            visitTerms(terms, start, lesser(start + size, last),
                       [&](auto const& term, Index i, Index end) FERRY_DETAIL_IN_LOOP {
                           Index const length = lesser(end - i, shortRow); // so that the loop is unrolled
                           FERRY_DETAIL_INDEPENDENT
                           for (Index k = 0; k < length; ++k) {
                               batch[count + k] = term(i + k);
                           }
                           count += length;
                       });
            T const total = inHalves(batch, count, op);
            sum = start == first ? total : op(sum, total);
        }
        return sum;
    }

    /// The total of `values`, which it overwrites.
    template <class T, class Op>
    FERRY_DETAIL_INLINE static T inHalves(T* values, Index count, Op const& op) {
        for (; count > 1; count -= count / 2) {
            Index const half = count / 2; // UBSan's check of a division in the condition would displace the pragma
            FERRY_DETAIL_INDEPENDENT
            for (Index k = 0; k < half; ++k) {
                T const left = values[k];
                T const right = values[count - half + k];
                T const both = extend<T>(left, right, op);
                values[k] = isComparison<Op> && detail::isNaN(left) ? right : both; // unlike `op`, vectorised on SSE2
            }
        }
        return values[0];
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
FERRY_DETAIL_END_HOST_PRAGMAS

template <ferry::detail::cpu::RunsOnHost Executor>
struct ferry::detail::NumericOf<Executor> : ferry::detail::AlgorithmDefaults, ferry::detail::cpu::Reduce {};
