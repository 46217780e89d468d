// Kernels wrap, clamp or skip their neighbours at the edges of their arrays, and that keeps a loop scalar. Away from
// the edges each such test has only one outcome. So a kernel that looks at its last extent
// gets a loop for the interior, in which the compiler is told those outcomes.
#pragma once

#include <ferry/backend/cpu/inside.hpp>
#include <ferry/backend/cpu/launch.hpp>
#include <ferry/backend/cpu/wide.hpp>
#include <ferry/core/kernel_loop.hpp>

#if FERRY_DETAIL_INTERIOR_LOOPS
FERRY_DETAIL_BEGIN_HOST_PRAGMAS
// A kernel for a few positions may index a short array with them, or have nothing for others. It never comes here.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Waggressive-loop-optimizations"
#pragma GCC diagnostic ignored "-Walloc-size-larger-than="
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wnonnull"
#pragma GCC diagnostic ignored "-Wnull-dereference"
#pragma GCC diagnostic ignored "-Wrestrict"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wstringop-overread"
namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// A constant, which is false where the compiler sees that the kernel reads none.
template <int Rank, class Kernel, class... Args>
__attribute__((flatten)) inline bool mayReadExtents(Vec<Rank> const& any, Kernel const& kernel, Args const&... args) {
    ExtentWatch<Rank> const watch;
    if (watch.watching()) {
        static_cast<void>(
            detail::callInLoop(static_cast<Kernel const&>(cpu::localCopy(kernel)), any, cpu::localCopy(args)...));
    }
    return watch.maySeeReads();
}

/// Whether a launch is to use the copy for the interior. In shorter rows the cuts cost about what they gain.
template <int Rank, class... T>
FERRY_DETAIL_INLINE inline Inward inwardOf(Range<Rank> const& range, T const&... values) {
    constexpr int shortestRow = 32;
    bool const suits = cpu::mayReadExtents(range.begin, values...) &&
                       range.end[Rank - 1] - range.begin[Rank - 1] >= shortestRow &&
                       cpu::haveOneShape<Rank, false>(cpu::ifRebound(values)...);
#ifdef FERRY_INTERIOR_LOOPS
    return suits ? Inward::always : Inward::never;
#else
    return suits ? Inward::ifFaster : Inward::never;
#endif
}

FERRY_DETAIL_SPECULATING(speculatingInside, FERRY_DETAIL_ASSUMING_OPTIONS)
#if FERRY_DETAIL_WIDE_LOOPS
FERRY_DETAIL_WIDE(wideInside, FERRY_DETAIL_ASSUMING_OPTIONS)
#endif

template <class AnyLaunch, class OuterDimensions>
class Interior;

/// The loop for separate arguments of one shape.
template <int Rank, std::size_t... I, std::size_t... J, class... T, int... Outer>
class Interior<LaunchOf<LaunchWith<Rank, I...>, std::index_sequence<J...>, T...>,
               std::integer_sequence<int, Outer...>> {
    using Own = LaunchOf<LaunchWith<Rank, I...>, std::index_sequence<J...>, T...>;

public:
    /// Runs the positions of `piece` in order, or says that it has run none. Where the compiler sees that the kernel
    /// reads no extent, it makes no code for the loop.
    __attribute__((flatten)) static bool tryPositions(typename Parameter<I>::Type... pointers, Piece<Rank> const& piece,
                                                      bool shortRows) {
        auto const& launch = static_cast<Own const&>(piece.launch);
        if (!cpu::mayReadExtents(launch.range.begin, cpu::valueAt<J>(launch)...)) {
            return false;
        }
#if FERRY_DETAIL_WIDE_LOOPS
        if (launch.wide && cpu::wideInside<positions, Rank, I...>(pointers..., piece, shortRows)) {
            return true;
        }
#endif
        return cpu::speculatingInside<positions, Rank, I...>(pointers..., piece, shortRows);
    }

private:
    /// How far the interior is from each end of a row. In the other dimensions it is 1, since the wrapping and clamping
    /// of those indices leaves the loop anyway.
    static constexpr int margin = 4;
    static constexpr int longestRow = 1 << 30;

    /// Steps to the next row of `box` in dimension `D`, or goes back to the first and returns false.
    template <int D>
    FERRY_DETAIL_INLINE static bool step(Vec<Rank>& row, Range<Rank> const& box) {
        bool const more = ++row[D] < box.end[D];
        row[D] = more ? row[D] : box.begin[D];
        return more;
    }

    // All in one function: g++ optimises each that the facts pass through, also for kernels that never come here.
    FERRY_DETAIL_SPECULATED FERRY_DETAIL_ASSUMING_LOOP static bool
    positions(typename Parameter<I>::Type __restrict__... pointers, Piece<Rank> const& piece, bool /*shortRows*/) {
        auto const& launch = static_cast<Own const&>(piece.launch);
        // The caller knows this, but it spares g++ most of the rest.
        if (!cpu::mayReadExtents(launch.range.begin, cpu::valueAt<J>(launch)...)) {
            return false;
        }
        (cpu::escape(pointers), ...);
        Assumptions known;
        detail::enterKernelLoop();
        [[maybe_unused]] KeptRebindingFlag<(mayHoldArrays<T> || ...)> const flag{};
        Rebinding::Slot slots[] = {{pointers}...};
        CommonShape shape{Rank};
        Rebinding with{slots, static_cast<int>(sizeof...(I)), true, &shape};
        auto const call = [... copies = cpu::rebound(with, cpu::valueAt<J>(launch))](Vec<Rank> const& position)
                              FERRY_DETAIL_INLINE { cpu::callKernel(position, copies...); };
        int const extents[] = {shape.extents[Outer]..., shape.extents[Rank - 1]};
        int const extent = extents[Rank - 1];
        int const asExpected =
            ((int{with.positive} & int{shape.same}) & ... & int{slots[I].found == piece.expected[I].found});
        if (__builtin_expect(asExpected == 0 || extent < 1 || extent > longestRow, 0)) {
            return false;
        }
        for (Range<Rank> const& found : piece.boxes) {
            Range<Rank> box(found.begin, found.end); // NOLINT(misc-const-correctness): g++ would keep it in memory
            auto const begin = static_cast<int>(box.begin[Rank - 1]);
            auto const end = static_cast<int>(box.end[Rank - 1]);
            int low = greater(begin, margin);
            __asm__("" : "+r"(low)); // for -flto, which forgets the pragmas above
            int const high = lesser(end, extent - margin);
            Vec<Rank> row = box.begin;
            do {
                bool const cut = ((low < high) && ... && (row[Outer] > 0 && row[Outer] < extents[Outer] - 1));
                for (int from = begin, to = cut ? low : end;; from = high, to = end) { // both ends share one copy
                    FERRY_DETAIL_INDEPENDENT
                    for (int i = from; i < to; ++i) {
                        call(Vec<Rank>(row[Outer]..., i));
                    }
                    if (to == end) {
                        break;
                    }
                    (Inside<1>::compare(known, static_cast<int>(row[Outer]), extents[Outer]), ...);
                    // g++ would give a `for` loop new counters, and might replace the step of one that were the index.
                    Inside<margin> inside(low);
                    int done = 0;
                    FERRY_DETAIL_INDEPENDENT
                    do {
                        inside.resolve(known, low + done, extent);
                        call(Vec<Rank>(static_cast<int>(row[Outer])..., low + done));
                        inside.advance();
                        ++done;
                    } while (done < high - low);
                }
            } while ((... || step<Rank - 2 - Outer>(row, box)));
        }
        return true;
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
#pragma GCC diagnostic pop
FERRY_DETAIL_END_HOST_PRAGMAS
#endif
