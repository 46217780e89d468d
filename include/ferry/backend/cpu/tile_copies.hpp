// The copies of a reduction's loop on a CPU, and which of them runs.
//
// As for a forEach, a second copy counts in an `int`, knows the extents to be positive and does without errno, and a
// third knows that the arrays have one shape. Both may have a wide copy. All combine the terms in the same order. None
// has `restrict` pointers to the user's memory, so any will do.
#pragma once

#include <ferry/backend/cpu/separation.hpp>
#include <ferry/backend/cpu/tile_sum.hpp>
#include <ferry/backend/cpu/wide.hpp>
#include <ferry/core/kernel_loop.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// Whether terms come from a function of the user's that is worth a second copy. Where g++ misreads conditions, that
/// would vectorise terms that are right only because they stay scalar.
template <class F>
inline constexpr bool hasNarrowSum = false;
template <class T, int Rank, class F>
inline constexpr bool hasNarrowSum<AtPosition<T, Rank, F>> = optimises<F> && !FERRY_DETAIL_MISREADS_CONDITIONS;
template <class F, class Arg>
inline constexpr bool hasNarrowSum<WithArgument<F, Arg>> = hasNarrowSum<F>;

template <int Rank, class F>
inline constexpr int arraysOfTerm = cpu::arraysIn<Rank, F>();
template <int Rank, class F, class Arg>
inline constexpr int arraysOfTerm<Rank, WithArgument<F, Arg>> = arraysOfTerm<Rank, F> + arraysOfTerm<Rank, Arg>;

template <class F, class... Later>
inline constexpr bool termTakesIndex = false;
template <class T, int Rank, class F, class... Later>
inline constexpr bool termTakesIndex<AtPosition<T, Rank, F>, Later...> = takesIndex<Rank, F, Later...>;
template <class F, class Arg, class... Later>
inline constexpr bool termTakesIndex<WithArgument<F, Arg>, Later...> = termTakesIndex<F, Arg, Later...>;

/// The user's function and its arguments, each through `with`. Numbers stay as they are: one may well be 0.
template <class F>
FERRY_DETAIL_COPIES_KERNEL F reboundTerm(Rebinding& with, F const& f) {
    if constexpr (std::is_arithmetic_v<F>) {
        return f;
    } else {
        return cpu::rebound(with, f);
    }
}

template <class T, int Rank, class F> // clang would not see the Arrays in a copy of the whole
FERRY_DETAIL_COPIES_KERNEL AtPosition<T, Rank, F> reboundTerm(Rebinding& with, AtPosition<T, Rank, F> const& at) {
    return {at.begin, cpu::rebound(with, at.f)};
}

template <class F, class Arg>
FERRY_DETAIL_COPIES_KERNEL WithArgument<F, Arg> reboundTerm(Rebinding& with, WithArgument<F, Arg> const& bound) {
    return {cpu::reboundTerm(with, bound.f), cpu::reboundTerm(with, bound.argument)};
}

enum class TileCopy { general, narrow, oneShape };

template <class T, int Rank, class F, class Op>
class TileCopies {
    using All = Terms<T, Rank, F>;
    using Chain = typename Tile<T, Rank>::Chain;

public:
    /// Only sizes and traps count, so the same call takes the same copy in every run.
    static TileCopy choose([[maybe_unused]] All const& terms) {
        if constexpr (hasNarrowSum<F>) {
            Index const begin = detail::asGiven(Vec<Rank>{}, terms.f)[Rank - 1];
            Index const length = terms.extent[Rank - 1];
            if (length <= INT32_MAX && cpu::suitsNarrowLoop(begin, begin + length) && !cpu::takesBatches(terms)) {
                return byExtents(terms.f);
            }
        }
        return TileCopy::general;
    }

    /// Of the terms from `first` up to `last`.
    static T total([[maybe_unused]] TileCopy copy, All const& terms, Index first, Index last, Op const& op,
                   bool streams) {
        Tile<T, Rank> tile(terms.extent, first, last, streams);
        if constexpr (hasNarrowSum<F>) {
            T sum;
            if constexpr (hasOneShapeSum()) {
                if (copy == TileCopy::oneShape && tryFurther<true>(sum, terms, tile, op)) {
                    return sum;
                }
            }
            if (copy != TileCopy::general && tryFurther<false>(sum, terms, tile, op)) {
                return sum;
            }
        }
        return general(terms, tile, tile.chains, op);
    }

private:
    /// The result counts as the array that a forEach would write.
    static constexpr bool hasOneShapeSum() { return Rank > 1 && arraysOfTerm<Rank, F> + 1 >= manyArrays; }

    FERRY_DETAIL_INLINE static constexpr unsigned tablesOf(bool oneShape) {
        return cpu::ranksOfTables<Rank, termTakesIndex<F>>(oneShape);
    }

    /// This comes before any copy that replaces extents, which a user's copy constructor could see.
    FERRY_DETAIL_OUTLINE __attribute__((flatten)) static TileCopy byExtents(F const& f) {
        CommonShape shape{Rank, true};
        Rebinding with{nullptr, 0, false, hasOneShapeSum() ? &shape : nullptr};
        (void)cpu::reboundTerm(with, f);
        if (!with.positive || (with.large & tablesOf(false)) != 0) {
            return TileCopy::general;
        }
        return shape.found && shape.same && (with.large & tablesOf(true)) == 0 ? TileCopy::oneShape : TileCopy::narrow;
    }

    FERRY_DETAIL_OUTLINE FERRY_DETAIL_HOT_LOOP static T general(All const& terms, Tile<T, Rank> const& tile,
                                                                Chain* __restrict__ chains, Op const op) {
        cpu::prepareTerms(terms, op);
        return TileSum<Index>::total(cpu::localCopy(terms), tile, chains, op);
    }

    /// Structs are combined one at a time, and gain next to nothing by wider vectors.
    template <bool OneShape>
    FERRY_DETAIL_INLINE static bool tryFurther(T& sum, All const& terms, Tile<T, Rank>& tile, Op const& op) {
        auto* loop = narrow<OneShape>;
#if FERRY_DETAIL_WIDE_LOOPS
        if constexpr (std::is_arithmetic_v<T>) {
            if (cpu::mayRunWide() && terms.extent[Rank - 1] >= Ways::wideFrom &&
                wide<OneShape>(sum, terms, tile, tile.chains, op)) {
                return true;
            }
        }
#endif
#if FERRY_DETAIL_SPECULATES
        __asm__("" : "+r"(loop)); // which is to be inlined only into a wide copy
#endif
        return loop(sum, terms, tile, tile.chains, op);
    }

    /// Does nothing, and says so, unless its own copy of the terms has the extents that were found before.
    template <bool OneShape>
    FERRY_DETAIL_SPECULATED FERRY_DETAIL_HOT_LOOP static bool
    narrow(T& sum, All const& original, Tile<T, Rank> const& tile, Chain* __restrict__ chains, Op const op) {
        cpu::prepareTerms(original, op);
        detail::enterKernelLoop();
        [[maybe_unused]] KeptRebindingFlag<mayHoldArrays<F>> const flag{};
        CommonShape shape{Rank, true};
        Rebinding with{nullptr, 0, true, OneShape ? &shape : nullptr};
        with.tables = tablesOf(OneShape);
        All const terms{original.extent, cpu::reboundTerm(with, original.f)};
        if (__builtin_expect(!with.positive || !shape.same, 0)) {
            return false;
        }
        sum = TileSum<int>::total(terms, tile, chains, op);
        return true;
    }

#if FERRY_DETAIL_WIDE_LOOPS
    template <bool OneShape>
    FERRY_DETAIL_OUTLINE
    __attribute__((noclone, flatten, FERRY_DETAIL_WIDE_OPTIONS(FERRY_DETAIL_LOOP_OPTIONS))) static bool
    wide(T& sum, All const& terms, Tile<T, Rank> const& tile, Chain* __restrict__ chains, Op const op) {
        if (__builtin_constant_p(tile.first)) { // never
            cpu::standInForLoops();
        }
        return cpu::enterWideLoop() && narrow<OneShape>(sum, terms, tile, chains, op);
    }
#endif
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
