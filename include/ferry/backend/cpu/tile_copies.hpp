// The copies of a reduction's loop on a CPU, and which of them runs.
//
// As for a forEach, a second copy counts in an `int`, knows the extents to be positive and does without errno, and a
// third knows that the arrays have one shape. All combine the terms in the same order. None has `restrict` pointers, so
// any memory will do.
#pragma once

#include <ferry/backend/cpu/separation.hpp>
#include <ferry/backend/cpu/tile_sum.hpp>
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
        if constexpr (hasNarrowSum<F>) {
            T sum;
            if constexpr (hasOneShapeSum()) {
                if (copy == TileCopy::oneShape && narrow<true>(sum, terms, first, last, op, streams)) {
                    return sum;
                }
            }
            if (copy != TileCopy::general && narrow<false>(sum, terms, first, last, op, streams)) {
                return sum;
            }
        }
        return general(terms, first, last, op, streams);
    }

private:
    /// The result counts as the array that a forEach would write.
    static constexpr bool hasOneShapeSum() { return Rank > 1 && arraysOfTerm<Rank, F> + 1 >= manyArrays; }

    /// This comes before any copy that replaces extents, which a user's copy constructor could see.
    FERRY_DETAIL_OUTLINE __attribute__((flatten)) static TileCopy byExtents(F const& f) {
        CommonShape shape{Rank, true};
        Rebinding with{nullptr, 0, false, hasOneShapeSum() ? &shape : nullptr};
        (void)cpu::reboundTerm(with, f);
        return !with.positive ? TileCopy::general : shape.found && shape.same ? TileCopy::oneShape : TileCopy::narrow;
    }

    FERRY_DETAIL_HOT_LOOP static T general(All const& terms, Index first, Index last, Op const op, bool streams) {
        cpu::prepareTerms(terms, op);
        return TileSum<Index>::total(cpu::localCopy(terms), first, last, op, streams);
    }

    /// Does nothing, and says so, unless its own copy of the terms has the extents that were found before.
    template <bool OneShape>
    FERRY_DETAIL_OUTLINE FERRY_DETAIL_HOT_LOOP static bool narrow(T& sum, All const& original, Index first, Index last,
                                                                  Op const op, bool streams) {
        cpu::prepareTerms(original, op);
        detail::enterKernelLoop();
        CommonShape shape{Rank, true};
        Rebinding with{nullptr, 0, true, OneShape ? &shape : nullptr};
        All const terms{original.extent, cpu::reboundTerm(with, original.f)};
        if (__builtin_expect(!with.positive || !shape.same, 0)) {
            return false;
        }
        sum = TileSum<int>::total(terms, first, last, op, streams);
        return true;
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
