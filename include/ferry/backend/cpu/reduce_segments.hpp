// A reduction of segments on a CPU: a plain loop over each share.
#pragma once

#include <ferry/backend/cpu/algorithms.hpp>
#include <ferry/contract/segments.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <cpu::RunsOnHost Executor>
struct ReduceSegmentsOf<Executor> {
    template <class T, class I, class Term, class Op>
    static void run(backend::Target const& target, Scratch& scratch, SegmentSums<T, I, Term, Op> const& sums,
                    T const& init) {
        auto* const carries = scratch.take<Carry<T>>(cpu::Parts::likeForEach(target, INT64_MAX).count());
        if (scratch.measuring()) {
            return;
        }
        cpu::Parts const parts = cpu::Parts::likeForEach(target, sums.segments.steps());
        parts.each([&](Index part, Index begin, Index end) { sumShare(sums, begin, end, init, carries[part]); });
        Carries<T, Op> const addCarries{sums.dst, carries, parts.count(), sums.op};
        for (Index part = 0; part < parts.count(); ++part) {
            addCarries(part);
        }
    }

private:
    template <class Sums, class T>
    FERRY_DETAIL_HOT_LOOP static void sumShare(Sums const& original, Index begin, Index end, T const init,
                                               Carry<T>& carry) {
        Sums const sums = cpu::localCopy(original);
        sums.sumShare(sums.segments.cutAt(begin), sums.segments.cutAt(end), init, carry);
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
