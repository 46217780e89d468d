// Kernels on a CPU: each thread takes a range of positions or blocks, and runs plain loops over it.
#pragma once

#include <ferry/backend/cpu/batches.hpp>
#include <ferry/backend/cpu/hot_loop.hpp>
#include <ferry/backend/cpu/interior.hpp>
#include <ferry/backend/cpu/lanes.hpp>
#include <ferry/backend/cpu/launch.hpp>
#include <ferry/backend/cpu/output_proof.hpp>
#include <ferry/backend/cpu/rows.hpp>
#include <ferry/backend/cpu/separation.hpp>
#include <ferry/backend/cpu/speculation.hpp>
#include <ferry/backend/cpu/unoptimised.hpp>
#include <ferry/contract/accelerator.hpp>
#include <ferry/core/kernel_loop.hpp>
#include <ferry/core/strider.hpp>

FERRY_DETAIL_BEGIN_HOST_PRAGMAS
namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

template <class Acc>
struct Accumulation;

} // namespace detail

// Behind nvcc 12, g++ warns of the visibility of each lambda that refers to a kernel of an anonymous namespace.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"

/// Runs kernels on the threads of a driver's `parallelFor`.
class backend::HostExecutor {
public:
    /// Work is done when a call returns, on memory that the host can address.
    static constexpr bool runsOnHost = true;

    /// How the items of a block are shared out: all to one thread.
    template <class Items>
    using Lanes = detail::SerialLanes<Items>;

    /// Calls `kernel(position, args...)` for each position of `extent`, which is not empty.
    template <int Rank, class Kernel, class... Args>
    static void forEach(Target const& target, Vec<Rank> const& extent, Kernel const& kernel, Args const&... args) {
        Range<Rank> const range({}, extent);
        share(target, range.size(), [=](Index first, Index last) { positions(first, last, range, kernel, args...); });
    }

    /// The same for a range.
    template <int Rank, class Kernel, class... Args>
    static void forEach(Target const& target, Range<Rank> const& range, Kernel const& kernel, Args const&... args) {
        constexpr bool tries = FERRY_DETAIL_TRIES_COPIES != 0;
        static constinit detail::cpu::KernelNotes notes[detail::sizeClasses];
        bool (*agree)() = nullptr;
        if constexpr (tries) {
            agree = detail::cpu::roundsAsWritten<Kernel>;
        }
        detail::cpu::LaunchOf launch{
            detail::cpu::Launch<tries>(target, range, notes, agree, detail::elementsPerCall<Kernel>),
            [=](Index first, Index last, bool second, detail::cpu::Outputs const* outputs) FERRY_DETAIL_INLINE {
                if (!second || !trySecond(outputs, first, last, range, kernel, args...)) {
                    positions(first, last, range, kernel, args...);
                }
            }};
        launch.piece = launch.callBody;
        if constexpr (detail::cpu::mayHaveOutputs<Rank, Kernel, Args...>) {
            if (launch.mayBypass()) {
                using EachPointer = std::make_index_sequence<detail::cpu::pointersOf<Kernel, Args...>>;
                return launch.run(
                    target, detail::cpu::Outputs(range),
                    detail::cpu::OutputProof<EachPointer, detail::Dimensions<Rank>>(kernel, args...).arrays());
            }
        }
        launch.run(target);
    }

    /// \cond
    /// Whether `forEach` may be told that its target is `separate`.
    template <class... T>
    FERRY_DETAIL_INLINE static bool separate([[maybe_unused]] detail::Work const& work, Index /*positions*/,
                                             [[maybe_unused]] T const&... values) {
        if constexpr (detail::cpu::hasSeparateLoop<T...>) {
            detail::cpu::Pointers<detail::cpu::pointersOf<T...>> pointers(detail::cpu::ifRebound(values)...);
            return detail::cpu::separate(work, pointers.slots, pointers.count);
        } else {
            return detail::cpu::hasNarrowLoop<T...>;
        }
    }
    /// \endcond

    /// Runs each block of `grid`, which is not empty.
    template <int Rank, class Kernel, class... Args>
    static void launch(Target const& target, Vec<Rank> const& grid, std::size_t sharedBytes, Kernel const& kernel,
                       Args const&... args) {
        share(target, grid.product(),
              [=](Index first, Index last) { blocks(first, last, grid, sharedBytes, kernel, args...); });
    }

private:
    template <class>
    friend struct detail::Accumulation;

    /// `body` should hold all by value: each pointer that the other threads have to follow costs them a cache miss.
    template <class Body>
    FERRY_DETAIL_INLINE static void share(Target const& target, Index size, Body const& body) {
        target.driver.parallelFor(size, Loop(body, detail::costOf<Body>(size)));
    }

    template <int Rank, class... T>
    FERRY_DETAIL_HOT_LOOP static void positions(Index first, Index last, Range<Rank> const range, T const&... values) {
        visit<Index>(first, last, range, detail::cpu::localCopy(values)...);
    }

    /// Runs the positions in another copy than the general one, or says that those from `first` on are left.
    template <int Rank, class... T>
    FERRY_DETAIL_INLINE static bool trySecond([[maybe_unused]] detail::cpu::Outputs const* outputs,
                                              [[maybe_unused]] Index& first, [[maybe_unused]] Index last,
                                              [[maybe_unused]] Range<Rank> const& range,
                                              [[maybe_unused]] T const&... values) {
        if constexpr (detail::cpu::hasSeparateLoop<T...>) {
            return trySeparate(std::make_index_sequence<detail::cpu::pointersOf<T...>>{}, outputs, first, last, range,
                               values...);
        } else if constexpr (detail::cpu::hasNarrowLoop<T...>) {
            return detail::cpu::speculating<narrowPositions<Rank, T...>>(first, last, range, values...);
        } else {
            return false;
        }
    }

    template <int Rank, class... T>
    FERRY_DETAIL_SPECULATED FERRY_DETAIL_HOT_LOOP static bool
    narrowPositions(Index first, Index last, Range<Rank> const range, T const&... values) {
        detail::enterKernelLoop();
        visit<int>(first, last, range, detail::cpu::localCopy(values)...);
        return true;
    }

    /// `Counter` holds the last index.
    template <class Counter, int Rank, class Kernel, class... Args>
    FERRY_DETAIL_INLINE static void visit(Index first, Index last, Range<Rank> const& range, Kernel const& kernel,
                                          Args const&... args) {
        detail::visitRows(range, first, last, [&](Vec<Rank> const& start, Index begin, Index end) FERRY_DETAIL_INLINE {
#if FERRY_DETAIL_UNOPTIMISED
            detail::Unoptimised::row(detail::Dimensions<Rank>{}, detail::heldFor<Rank, Kernel, Args...>(), start, begin,
                                     end, kernel, args...);
#else
            auto const stop = detail::cpu::counted<Counter>(end);
            FERRY_DETAIL_INDEPENDENT
            for (auto i = detail::cpu::counted<Counter>(begin); i < stop; ++i) {
                Vec<Rank> position = start;
                position[Rank - 1] = i;
                FERRY_DETAIL_AT(position, position, detail::callAt(kernel, position, args...));
            }
#endif
        });
    }

    /// In rows of a few positions, getting a vectorised loop ready takes longer than a plain one takes.
    template <int Rank>
    FERRY_DETAIL_INLINE static bool hasShortRows(Range<Rank> const& range) {
        return range.end[Rank - 1] - range.begin[Rank - 1] <= 5;
    }

    template <int Rank, class Kernel, class... Args>
    FERRY_DETAIL_INLINE static void visitAnyRows(Index first, Index last, Range<Rank> const& range,
                                                 Kernel const& kernel, Args const&... args) {
        if constexpr (Rank > 1) {
            if (hasShortRows(range)) {
                detail::visitRows(
                    range, first, last, [&](Vec<Rank> const& start, Index i, Index end) FERRY_DETAIL_INLINE {
                        do { // no row is empty
                            Vec<Rank> position = start;
                            position[Rank - 1] = i;
                            FERRY_DETAIL_AT(position, position, detail::callAt(kernel, position, args...));
                            __asm__ volatile(""); // which no compiler vectorises
                        } while (++i < end);
                    });
                return;
            }
        }
        visit<int>(first, last, range, kernel, args...); // only AVX-512 converts vectors of Index to floats
    }

    template <std::size_t... I, int Rank, class... T>
    FERRY_DETAIL_INLINE static bool trySeparate(std::index_sequence<I...> each, detail::cpu::Outputs const* outputs,
                                                Index& first, Index last, Range<Rank> const& range,
                                                T const&... values) {
        detail::cpu::Pointers<sizeof...(I)> pointers(detail::cpu::ifRebound(values)...);
        bool oneShape = false;
        if constexpr (detail::cpu::hasOneShapeLoop<Rank, T...>()) {
            oneShape = !hasShortRows(range) && detail::cpu::haveOneShape<Rank, true>(detail::cpu::ifRebound(values)...);
        }
        detail::cpu::Batches batch(outputs, pointers.slots, sizeof...(I), first, last);
        while (tryBatch(each, oneShape, pointers, batch.first, batch.last, range, values...)) {
            if (!batch.next()) {
                return true;
            }
        }
        first = batch.first;
        return false;
    }

    template <std::size_t... I, int Rank, class... T>
    FERRY_DETAIL_INLINE static bool tryBatch(std::index_sequence<I...> /*each*/, [[maybe_unused]] bool oneShape,
                                             detail::cpu::Pointers<sizeof...(I)> const& pointers, Index first,
                                             Index last, Range<Rank> const& range, T const&... values) {
#if FERRY_DETAIL_INTERIOR_LOOPS
        using Interior = detail::cpu::Interior<std::index_sequence<I...>, detail::Dimensions<Rank - 1>>;
        if (Interior::tryPositions(pointers, first, last, range, values...)) {
            return true;
        }
#endif
        if constexpr (detail::cpu::hasOneShapeLoop<Rank, T...>()) {
            if (oneShape && detail::cpu::speculating<Separate<true, I...>::template positions<Rank, T...>, I...>(
                                pointers.slots[I].offered..., pointers, first, last, range, values...)) {
                return true;
            }
        }
        return detail::cpu::speculating<Separate<false, I...>::template positions<Rank, T...>, I...>(
            pointers.slots[I].offered..., pointers, first, last, range, values...);
    }

    /// Compilers heed `restrict` only on parameters. With positive extents, a loop over one inside the kernel needs no
    /// test before it, and then g++ can vectorise the loop over the positions around it.
    template <bool OneShape, std::size_t... I>
    struct Separate {
        /// Does nothing, and says so, unless it finds the same pointers as `expected` did, and if need be one shape.
        template <int Rank, class... T>
        FERRY_DETAIL_SPECULATED FERRY_DETAIL_HOT_LOOP static bool
        positions(typename detail::cpu::Parameter<I>::Type __restrict__... pointers,
                  detail::cpu::Pointers<sizeof...(I)> const& expected, Index first, Index last, Range<Rank> const range,
                  T const&... values) {
            (detail::cpu::escape(pointers), ...);
            detail::enterKernelLoop();
            detail::Rebinding::Slot slots[] = {{pointers}...};
            detail::CommonShape shape{Rank, true};
            detail::Rebinding with{slots, static_cast<int>(sizeof...(I)), true, OneShape ? &shape : nullptr};
            struct Run {
                FERRY_DETAIL_INLINE Run(detail::Rebinding const& made, detail::Rebinding::Slot const* wanted, bool& ran,
                                        Index from, Index to, Range<Rank> const& all, T const&... rebound) {
                    ran = (int{made.positive} & ... & int{made.slots[I].found == wanted[I].found}) != 0;
                    if constexpr (OneShape) {
                        ran &= made.shape->same;
                        if (__builtin_expect(ran, 1)) {
                            visit<int>(from, to, all, rebound...);
                        }
                    } else if (__builtin_expect(ran, 1)) {
                        visitAnyRows(from, to, all, rebound...);
                    }
                }
            };
            bool done = false;
            Run{with, expected.slots, done, first, last, range, detail::cpu::rebound(with, values)...}; // in order
            return done;
        }
    };

    template <int Rank, class Kernel, class... Args>
    FERRY_DETAIL_HOT_LOOP static void blocks(Index first, Index last, Vec<Rank> const grid, std::size_t dynamicBytes,
                                             Kernel const kernel, Args const... args) {
        detail::SharedBytes const shared(detail::staticSharedBytes<Kernel>() + dynamicBytes);
        detail::Strider<Rank> indices{grid, {}, detail::unflatten(first, grid)};
        indices.stride[Rank - 1] = 1;
        for (; first < last; ++first) {
            detail::runBlock(Lanes<typename Kernel::Items>{}, indices.next(), grid, shared.data, dynamicBytes, kernel,
                             args...);
        }
    }
};

#pragma GCC diagnostic pop

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_HOST_PRAGMAS
