// The copies of a forEach's loop on a CPU: all that is compiled for each kernel.
#pragma once

#include <ferry/backend/cpu/hot_loop.hpp>
#include <ferry/backend/cpu/interior.hpp>
#include <ferry/backend/cpu/launch.hpp>
#include <ferry/backend/cpu/speculation.hpp>
#include <ferry/backend/cpu/unoptimised.hpp>
#include <ferry/backend/cpu/wide.hpp>
#include <ferry/core/kernel_loop.hpp>

FERRY_DETAIL_BEGIN_HOST_PRAGMAS
namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

// Behind nvcc 12, g++ warns of the visibility of each lambda that refers to a kernel of an anonymous namespace.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"

/// `Counter` holds the last index.
template <class Counter, int Rank, class Kernel, class... Args>
FERRY_DETAIL_INLINE inline void visit(Boxes<Rank> const& boxes, Kernel const& kernel, Args const&... args) {
    detail::visitRows(boxes, [&](Vec<Rank> const& start, Index begin, Index end) FERRY_DETAIL_INLINE {
#if FERRY_DETAIL_UNOPTIMISED
        Unoptimised::row(Dimensions<Rank>{}, detail::heldFor<Rank, Kernel, Args...>(), start, begin, end, kernel,
                         args...);
#else
        auto const stop = cpu::counted<Counter>(end);
        FERRY_DETAIL_INDEPENDENT
        for (auto i = cpu::counted<Counter>(begin); i < stop; ++i) {
            Vec<Rank> position = start;
            position[Rank - 1] = i;
            FERRY_DETAIL_AT(position, position, detail::callAt(kernel, position, args...));
        }
#endif
    });
}

template <int Rank, class Kernel, class... Args>
FERRY_DETAIL_INLINE inline void visitShortRows(Boxes<Rank> const& boxes, Kernel const& kernel, Args const&... args) {
    detail::visitRows(boxes, [&](Vec<Rank> const& start, Index i, Index end) FERRY_DETAIL_INLINE {
        do { // no row is empty
            Vec<Rank> position = start;
            position[Rank - 1] = i;
            FERRY_DETAIL_AT(position, position, detail::callAt(kernel, position, args...));
            __asm__ volatile(""); // which no compiler vectorises
        } while (++i < end);
    });
}

template <class AnyLaunch>
struct Loops;

template <int Rank, std::size_t... I, std::size_t... J, class Kernel, class... Args>
struct Loops<LaunchOf<LaunchWith<Rank, I...>, std::index_sequence<J...>, Kernel, Args...>> {
    using With = LaunchWith<Rank, I...>;
    using Own = LaunchOf<With, std::index_sequence<J...>, Kernel, Args...>;
    using Flag = KeptRebindingFlag<(mayHoldArrays<Kernel> || ... || mayHoldArrays<Args>)>;

    FERRY_DETAIL_HOT_LOOP static void general(Launch const& any, Index first, Index last) {
        auto const& launch = static_cast<Own const&>(any);
        cpu::visit<Index>(Boxes<Rank>(launch.range, first, last), cpu::localCopy(cpu::valueAt<J>(launch))...);
    }

    FERRY_DETAIL_INLINE static unsigned tablesOf(bool oneShape, bool shortRows) {
        return cpu::ranksOfTables<Rank, takesIndex<Rank, Kernel, Args...>>(oneShape || cpu::isWideCopy(shortRows));
    }

    FERRY_DETAIL_INLINE static bool visitIfSmall(Rebinding const& made, Piece<Rank> const& piece, Kernel const& kernel,
                                                 Args const&... args) {
        if ((made.tables & made.large) != 0) {
            return false;
        }
        cpu::visit<int>(piece.boxes, kernel, args...);
        return true;
    }

    /// It counts in an `int`, as only AVX-512 converts vectors of Index to floats.
    FERRY_DETAIL_SPECULATED FERRY_DETAIL_HOT_LOOP static bool narrow(Piece<Rank> const& piece, bool shortRows) {
        auto const& launch = static_cast<Own const&>(piece.launch);
        detail::enterKernelLoop();
        [[maybe_unused]] Flag const flag{};
        Rebinding with{nullptr, 0, false};
        with.tables = tablesOf(false, shortRows);
        return visitIfSmall(with, piece, cpu::withArraysRebound(with, cpu::valueAt<J>(launch))...);
    }

    /// Compilers heed `restrict` only on parameters. With positive extents, a loop over one inside the kernel needs no
    /// test before it, and then g++ can vectorise the loop over the positions around it.
    template <bool OneShape>
    FERRY_DETAIL_SPECULATED FERRY_DETAIL_HOT_LOOP static bool
    separate(typename Parameter<I>::Type __restrict__... pointers, Piece<Rank> const& piece, bool shortRows) {
        auto const& launch = static_cast<Own const&>(piece.launch);
        (cpu::escape(pointers), ...);
        detail::enterKernelLoop();
        [[maybe_unused]] Flag const flag{};
        Rebinding::Slot slots[] = {{pointers}...};
        CommonShape shape{Rank, true};
        Rebinding with{slots, static_cast<int>(sizeof...(I)), true, OneShape ? &shape : nullptr};
        with.tables = tablesOf(OneShape, shortRows);
        if ((with.tables & launch.pointers.large) != 0) {
            return false;
        }
        struct Run {
            bool ran;

            FERRY_DETAIL_INLINE Run(Rebinding const& made, Piece<Rank> const& all, [[maybe_unused]] bool isShort,
                                    Kernel const& kernel, Args const&... args)
                : ran((int{made.positive} & ... & int{made.slots[I].found == all.expected[I].found}) != 0) {
                if constexpr (OneShape) {
                    ran &= made.shape->same;
                }
                if (__builtin_expect(ran, 1)) {
                    if constexpr (!OneShape && Rank > 1) {
                        if (isShort) {
                            cpu::visitShortRows(all.boxes, kernel, args...);
                            return;
                        }
                    }
                    cpu::visit<int>(all.boxes, kernel, args...);
                }
            }
        };
        return Run{with, piece, shortRows, cpu::rebound(with, cpu::valueAt<J>(launch))...}.ran; // in order
    }

    template <auto Loop>
    static constexpr void add(typename With::Code& to, FurtherCopy usual, [[maybe_unused]] FurtherCopy wider) {
        to.copies[usual] = speculating<Loop, Rank, I...>;
#if FERRY_DETAIL_WIDE_LOOPS
        to.copies[wider] = wide<Loop, Rank, I...>;
#endif
    }

    static constexpr typename With::Code compiled() {
        constexpr bool tries = FERRY_DETAIL_TRIES_COPIES != 0;
        typename With::Code all{
            {general, With::tryFurther, Launch::start<tries>, nullptr, notes, elementsPerCall<Kernel>}, {}};
        if constexpr (tries) {
            all.agree = roundsAsWritten<Kernel>;
        }
        if constexpr (hasSeparateLoop<Kernel, Args...>) {
            add<separate<false>>(all, secondCopy, wideCopy);
            if constexpr (cpu::hasOneShapeLoop<Rank, Kernel, Args...>()) {
                add<separate<true>>(all, forOneShape, wideForOneShape);
            }
#if FERRY_DETAIL_INTERIOR_LOOPS
            all.copies[forInterior] = Interior<Own, Dimensions<Rank - 1>>::tryPositions;
#endif
        } else if constexpr (hasNarrowLoop<Kernel, Args...>) {
            add<narrow>(all, secondCopy, wideCopy);
        }
        return all;
    }

    static inline constinit KernelNotes notes[sizeClasses];
    // The loader would give all plug-ins one such variable, even where their kernels have only a name in common.
    __attribute__((visibility("hidden"))) static inline constinit typename With::Code const code = compiled();
};

#pragma GCC diagnostic pop

/// Of a kernel and its arguments.
template <int Rank, class... T>
FERRY_DETAIL_INLINE inline LaunchFor<Rank, T...> makeLaunch(backend::Target const& target, Range<Rank> const& range,
                                                            T const&... values) {
    bool oneShape = false;
    if constexpr (hasSeparateLoop<T...> && cpu::hasOneShapeLoop<Rank, T...>()) {
        oneShape = cpu::haveOneShape<Rank, true>(cpu::ifRebound(values)...);
    }
    bool const wide = cpu::mayRunWide();
    Inward inward = Inward::never;
#if FERRY_DETAIL_INTERIOR_LOOPS
    if constexpr (hasSeparateLoop<T...>) {
        inward = cpu::inwardOf(range, values...);
    }
#endif
    using Found = decltype(LaunchFor<Rank, T...>::pointers);
    return {
        {{Loops<LaunchFor<Rank, T...>>::code, target, range, wide, oneShape, inward}, Found(cpu::ifRebound(values)...)},
        {values}...};
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
FERRY_DETAIL_END_HOST_PRAGMAS
