// The loops in which one thread of a CPU combines a stretch of a reduction's terms.
#pragma once

#include <ferry/backend/cpu/hot_loop.hpp>
#include <ferry/backend/cpu/rows.hpp>
#include <ferry/backend/cpu/unoptimised.hpp>
#include <ferry/core/operators.hpp>

FERRY_DETAIL_BEGIN_HOST_PRAGMAS
// A few terms may index a short array with their position. They never make up a round.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Waggressive-loop-optimizations"
#endif
namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// Whether `Op` is one comparison, and so one instruction, wherever its first operand is no NaN.
template <class Op>
inline constexpr bool isComparison = !__FINITE_MATH_ONLY__ && (std::same_as<Op, Minimum> || std::same_as<Op, Maximum>);

/// Moves the numbers to the front, and counts them. Where there is none, the front is a NaN.
template <class T>
FERRY_DETAIL_INLINE inline Index dropNaNs(T* values, Index size) {
    Index count = 0;
    for (Index i = 0; i < size; ++i) {
        values[count] = values[i];
        count += detail::isNaN(values[i]) ? 0 : 1;
    }
    return count;
}

inline constexpr Index shortRow = 7;

/// Whether the terms are added up in batches, and not in chains.
template <class T, int Rank, class F>
FERRY_DETAIL_INLINE inline bool takesBatches(Terms<T, Rank, F> const& terms) {
    return std::floating_point<T> && Rank > 1 && terms.extent[Rank - 1] <= shortRow;
}

/// Does nothing. But g++ optimises the terms before a function that calls this: see FERRY_DETAIL_IN_LOOP.
template <class T, int Rank, class F, class Op>
inline void prepareTerms(Terms<T, Rank, F> const& terms, Op const& op) {
    bool never = false; // NOLINT(misc-const-correctness): a constant would drop the calls too soon
    if (!FERRY_DETAIL_UNOPTIMISED && never) {
        T const term = terms(0);
        static_cast<void>(op(term, term));
    }
}

/// The terms from `first` up to `last`, and room to combine them. A loop that is given this needs no call and no array.
template <class T, int Rank>
struct Tile {
    using Chain = std::conditional_t<std::floating_point<T>, T, char>; // only floats have any

    static constexpr Index chainCount = 1024 / sizeof(Chain);

    Index first;
    Index last;
    bool streams;      // whether memory does, so that no chains are kept in registers
    Boxes<Rank> boxes; // without chains, the first term is taken by itself
    alignas(64) Chain chains[chainCount];

    FERRY_DETAIL_INLINE Tile(Vec<Rank> const& extent, Index begin, Index end, bool streamed)
        : first(begin), last(end), streams(streamed),
          boxes({{}, extent}, std::floating_point<T> ? begin : begin + 1, end) {}
};

/// `Counter` holds the last index, which has no bearing on the order of the terms. An `int` has no loop for batches.
template <class Counter>
struct TileSum {
    /// `chains` are those of the tile.
    template <class T, int Rank, class F, class Op>
    FERRY_DETAIL_INLINE static T total(Terms<T, Rank, F> const& terms, Tile<T, Rank> const& tile,
                                       [[maybe_unused]] typename Tile<T, Rank>::Chain* chains, Op const& op) {
        if constexpr (std::floating_point<T>) {
            if constexpr (Rank > 1 && std::same_as<Counter, Index>) {
                if (cpu::takesBatches(terms)) {
                    return inBatches(terms, tile.first, tile.last, op);
                }
            }
#if FERRY_DETAIL_WIDE_LOOPS
            T* const chain = static_cast<T*>(__builtin_assume_aligned(chains, 64));
#else
            alignas(64) T chain[Tile<T, Rank>::chainCount]; // clang would test others for overlap, in each row
#endif
            return inChains(terms, tile, chain, op);
        } else {
            T sum = terms(tile.first);
            auto const add = [&](auto const& term, Counter begin, Counter end, Index rows) FERRY_DETAIL_INLINE {
                for (Index row = 0; row < rows; ++row) {
                    for (Counter i = begin; i < end; ++i) {
                        sum = op(sum, term(row, i));
                    }
                }
            };
            visitTerms(terms, tile.boxes, add);
            return sum;
        }
    }

private:
    /// Calls `sheet(term, begin, end, rows)` for each stretch of the last dimension that some rows have in common.
    /// `term(row, i)` is at index `i` of one of them.
    template <class T, int Rank, class F, class Sheet>
    FERRY_DETAIL_INLINE static void visitTerms(Terms<T, Rank, F> const& terms, Boxes<Rank> const& boxes,
                                               Sheet const& sheet) {
        auto const stretch = [&](Vec<Rank> const& start, Index begin, Index end, [[maybe_unused]] Index rows = 1)
                                 FERRY_DETAIL_INLINE {
#if FERRY_DETAIL_UNOPTIMISED
                                     Unoptimised::terms<T>(start, begin, end, sheet, terms.f);
#else
                                     // An `int` counts as the user's function does. The compiler cancels the two
                                     // shifts.
                                     Index const origin = std::same_as<Counter, int>
                                                              ? detail::asGiven(Vec<Rank>{}, terms.f)[Rank - 1]
                                                              : 0;
                                     auto const term = [&]([[maybe_unused]] Index row, Counter i) FERRY_DETAIL_INLINE {
                                         Vec<Rank> position = start;
                                         if constexpr (Rank > 1) {
                                             position[Rank - 2] += row;
                                         }
                                         position[Rank - 1] = i - origin;
                                         return terms.at(position);
                                     };
                                     sheet(term, static_cast<Counter>(begin + origin),
                                           static_cast<Counter>(end + origin), rows);
#endif
                                 };
        detail::visitRows<!FERRY_DETAIL_UNOPTIMISED>(boxes, stretch);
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

    template <Counter Count, class T>
    FERRY_DETAIL_INLINE static void copyRound(T* to, T const* from) {
#if FERRY_DETAIL_WIDE_LOOPS // an array that is copied whole brings in the stack protector, and so a call
        for (Counter k = 0; k < Count; ++k) {
            to[k] = from[k];
        }
#else
        __builtin_memcpy(to, from, Count * sizeof(T));
#endif
    }

    /// Adds as many whole rounds of `Count` terms as there are to the first chains, which stay in registers meanwhile.
    /// Returns where the rest begins.
    template <Counter Count, class T, class Term, class Op>
    FERRY_DETAIL_INLINE static Counter inRegisters(T* chain, Term const& term, Index row, Counter begin, Counter end,
                                                   Op const& op) {
        T held[Count];
        copyRound<Count>(held, chain);
        for (; end - begin >= Count; begin += Count) {
            FERRY_DETAIL_INDEPENDENT
            for (Counter k = 0; k < Count; ++k) {
                held[k] = extend<T>(held[k], term(row, begin + k), op);
            }
            __asm__ volatile(""); // or g++ vectorises this loop, with shuffles
        }
        copyRound<Count>(chain, held);
        return begin;
    }

    /// Adds `length` terms of each row up to and with `lastRow` to the first `count` chains, from `turn` on and round
    /// about. Returns the turn of the last.
    template <class T, class Term, class Op>
    FERRY_DETAIL_INLINE static Index inMemory(T* chain, Index turn, Index count, Term const& term, Index row,
                                              Index lastRow, Counter begin, Counter length, Op const& op) {
        for (;; ++row) {
            T* const next = chain + turn;
            FERRY_DETAIL_INDEPENDENT
            for (Counter k = 0; k < length; ++k) {
                next[k] = extend<T>(next[k], term(row, begin + k), op);
            }
            if (row == lastRow) {
                return turn;
            }
            turn = turn + length + length <= count ? turn + length : 0;
        }
    }

    /// A compiler may not reorder floating-point sums to vectorise them, so there are many, which run across rows.
    template <class T, int Rank, class F, class Op>
    FERRY_DETAIL_INLINE static T inChains(Terms<T, Rank, F> const& terms, Tile<T, Rank> const& tile, T* chain,
                                          Op const& op) {
        // Rounds in registers are unrolled, and nothing says whether a function's terms widen floats.
        constexpr bool mayStall = FERRY_DETAIL_STALLS_WIDENING && !std::same_as<F, ElementAt<T, Rank>>;
        constexpr Index chains = Tile<T, Rank>::chainCount;
        constexpr Counter held = sizeof(T) <= 4 ? 32 : 24; // g++ would unroll a loop of 16 before it could vectorise it
        Index const enough = tile.streams ? chains + 1 : held; // for rounds in registers
        Index count = 0;                                       // of those that have begun
        Index turn = 0;
        auto const add = [&](auto const& term, Counter from, Counter end, Index rows) FERRY_DETAIL_INLINE {
            for (Index row = 0; row < rows; ++row) {
                for (Counter begin = from; begin < end;) {
                    if (!mayStall && count >= enough && end - begin >= 4 * held) {
                        begin = inRegisters<held>(chain, term, row, begin, end, op);
                    }
                    turn = turn + (end - begin) <= chains ? turn : 0;
                    Index const room = (turn < count ? count : chains) - turn;
                    auto const length = static_cast<Counter>(lesser<Index>(end - begin, room));
                    if (turn < count) {
                        bool const settled = length == end - from && count + length > chains; // for all further rows
                        Index const lastRow = settled ? rows - 1 : row;
                        turn = inMemory(chain, turn, count, term, row, lastRow, begin, length, op);
                        row = lastRow;
                    } else {
                        T* const next = chain + turn;
                        FERRY_DETAIL_INDEPENDENT
                        for (Counter k = 0; k < length; ++k) {
                            next[k] = term(row, begin + k);
                        }
                        count += isComparison<Op> ? cpu::dropNaNs(next, length) : length;
                    }
                    begin += length;
                    turn = lesser(turn + length, count);
                }
            }
        };
        visitTerms(terms, tile.boxes, add);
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
            auto const write = [&](auto const& term, Index begin, Index end, Index rows) FERRY_DETAIL_INLINE {
                Index const length = lesser(end - begin, shortRow); // so that the loop is unrolled
                for (Index row = 0; row < rows; ++row, count += length) {
                    FERRY_DETAIL_INDEPENDENT
                    for (Index k = 0; k < length; ++k) {
                        batch[count + k] = term(row, begin + k);
                    }
                }
            };
            visitTerms(terms, Boxes<Rank>({{}, terms.extent}, start, lesser(start + size, last)), write);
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
#pragma GCC diagnostic pop
FERRY_DETAIL_END_HOST_PRAGMAS
