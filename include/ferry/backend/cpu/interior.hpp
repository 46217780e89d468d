// Kernels wrap, clamp or skip their neighbours at the edges of their arrays, and that keeps a loop scalar. Away from
// the edges each such test has only one outcome. So under FERRY_INTERIOR_LOOPS a kernel that looks at its last extent
// gets a loop for the interior, in which the compiler is told those outcomes.
#pragma once

#include <ferry/backend/cpu/inside.hpp>
#include <ferry/backend/cpu/rows.hpp>
#include <ferry/backend/cpu/separation.hpp>
#include <ferry/backend/cpu/speculation.hpp>
#include <ferry/core/kernel_loop.hpp>

#if FERRY_DETAIL_INTERIOR_LOOPS
FERRY_DETAIL_BEGIN_HOST_PRAGMAS
// A kernel for a few positions may index a short array with them. It never comes here.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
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

FERRY_DETAIL_SPECULATING(SpeculatingInside, speculatingInside, FERRY_DETAIL_ASSUMING_OPTIONS);

template <class EachPointer, class OuterDimensions>
class Interior;

/// The loop for separate arguments of one shape.
template <std::size_t... I, int... Outer>
class Interior<std::index_sequence<I...>, std::integer_sequence<int, Outer...>> {
    static constexpr int rank = sizeof...(Outer) + 1;

public:
    /// Runs the positions from `first` up to `last` in order, or says that it has run none. Where the compiler sees
    /// that the kernel, which is the first of `values`, reads no extent, it makes no code for the loop.
    template <class... T>
    __attribute__((flatten)) static bool tryPositions(Pointers<sizeof...(I)> const& pointers, Index first, Index last,
                                                      Range<rank> const& range, T const&... values) {
        return cpu::mayReadExtents(range.begin, values...) &&
               range.end[rank - 1] - range.begin[rank - 1] >= shortestRow &&
               cpu::haveOneShape<rank, false>(cpu::ifRebound(values)...) &&
               cpu::speculatingInside<positions<T...>, I...>(pointers.slots[I].offered..., pointers, first, last, range,
                                                             values...);
    }

private:
    /// How far the interior is from each end of a row. In the other dimensions it is 1, since the wrapping and clamping
    /// of those indices leaves the loop anyway.
    static constexpr int margin = 4;
    /// In shorter rows the cuts cost about what they gain.
    static constexpr int shortestRow = 32;
    static constexpr int longestRow = 1 << 30;

    /// Steps to the next row of `box` in dimension `D`, or goes back to the first and returns false.
    template <int D>
    FERRY_DETAIL_INLINE static bool step(Vec<rank>& row, Range<rank> const& box) {
        bool const more = ++row[D] < box.end[D];
        row[D] = more ? row[D] : box.begin[D];
        return more;
    }

    // All in one function: g++ optimises each that the facts pass through, also for kernels that never come here.
    template <class... T>
    FERRY_DETAIL_SPECULATED FERRY_DETAIL_ASSUMING_LOOP static bool
    positions(typename Parameter<I>::Type __restrict__... pointers, Pointers<sizeof...(I)> const& expected, Index first,
              Index last, Range<rank> const range, T const&... values) {
        if (!cpu::mayReadExtents(range.begin, values...)) { // known to the caller, but it spares g++ most of the rest
            return false;
        }
        (cpu::escape(pointers), ...);
        Assumptions known;
        detail::enterKernelLoop();
        Rebinding::Slot slots[] = {{pointers}...};
        CommonShape shape{rank};
        Rebinding with{slots, static_cast<int>(sizeof...(I)), true, &shape};
        auto const call = [... copies = cpu::rebound(with, values)](Vec<rank> const& position)
                              FERRY_DETAIL_INLINE { cpu::callKernel(position, copies...); };
        int const extents[] = {shape.extents[Outer]..., shape.extents[rank - 1]};
        int const extent = extents[rank - 1];
        int const asExpected =
            ((int{with.positive} & int{shape.same}) & ... & int{slots[I].found == expected.slots[I].found});
        if (__builtin_expect(asExpected == 0 || extent < 1 || extent > longestRow, 0)) {
            return false;
        }
        for (Boxes<rank> boxes(range, first, last); !boxes.done();) {
            Range<rank> const found = boxes.next();
            Range<rank> const box(found.begin, found.end); // a copy whose address no call has seen stays in registers
            auto const begin = static_cast<int>(box.begin[rank - 1]);
            auto const end = static_cast<int>(box.end[rank - 1]);
            int const low = greater(begin, margin);
            int const high = lesser(end, extent - margin);
            Vec<rank> row = box.begin;
            do {
                bool const cut = ((low < high) && ... && (row[Outer] > 0 && row[Outer] < extents[Outer] - 1));
                for (int from = begin, to = cut ? low : end;; from = high, to = end) { // both ends share one copy
                    FERRY_DETAIL_INDEPENDENT
                    for (int i = from; i < to; ++i) {
                        call(Vec<rank>(row[Outer]..., i));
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
                        call(Vec<rank>(static_cast<int>(row[Outer])..., low + done));
                        inside.advance();
                        ++done;
                    } while (done < high - low);
                }
            } while ((... || step<rank - 2 - Outer>(row, box)));
        }
        return true;
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
#pragma GCC diagnostic pop
FERRY_DETAIL_END_HOST_PRAGMAS
#endif
