// A scan of any type: the totals of short runs are scanned in their turn, and each run then starts from its own.
#pragma once

#include <ferry/algorithm/portable/constant.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::portable {

inline constexpr Index scanRun = 16;

template <class T, class S, class Op>
struct RunTotals {
    T* totals;
    S const* src;
    Op op;

    FERRY_FN void operator()(Index run) const {
        auto sum = static_cast<T>(src[run * scanRun]);
        for (Index i = 1; i < scanRun; ++i) {
            sum = op(sum, static_cast<T>(src[run * scanRun + i]));
        }
        totals[run] = sum;
    }
};

template <class T, class S, class Op>
struct ScanRuns {
    T* dst;
    S const* src;
    Index size;
    T const* totals; // of all runs up to each
    T const* init;   // null where the scan is inclusive
    Op op;

    FERRY_FN void operator()(Index run) const {
        Index i = run * scanRun;
        Index const end = lesser(size, i + scanRun);
        T sum = run > 0 ? totals[run - 1] : init != nullptr ? *init : static_cast<T>(src[0]);
        if (run > 0 && init != nullptr) {
            sum = op(*init, sum);
        } else if (run == 0 && init == nullptr) {
            dst[i++] = sum;
        }
        for (; i < end; ++i) {
            T const next = op(sum, static_cast<T>(src[i]));
            dst[i] = init != nullptr ? sum : next;
            sum = next;
        }
    }
};

/// Exclusive where `init`, in device memory, is not null.
template <class Executor, class T, class S, class Op>
void scanFrom(backend::Target const& target, Scratch& scratch, T* dst, S const* src, Index size, T const* init,
              Op const& op) {
    Index const runs = ceilDiv(size, scanRun);
    T* const totals = scratch.take<T>(runs - 1); // nothing comes after the last
    if (runs > 1) {
        if (!scratch.measuring()) {
            Executor::forEach(target, Vec{runs - 1}, RunTotals<T, S, Op>{totals, src, op});
        }
        portable::scanFrom<Executor, T, T>(target, scratch, totals, totals, runs - 1, nullptr, op);
    }
    if (!scratch.measuring()) {
        Executor::forEach(target, Vec{runs}, ScanRuns<T, S, Op>{dst, src, size, totals, init, op});
    }
}

template <class Executor, bool Exclusive, class T, class S, class Op>
void scan(backend::Target const& target, Scratch& scratch, T* dst, S const* src, Index size,
          [[maybe_unused]] T const& init, Op const& op) {
    T const* start = nullptr;
    if constexpr (Exclusive) {
        start = portable::constant<Executor>(target, scratch, init);
    }
    portable::scanFrom<Executor>(target, scratch, dst, src, size, start, op);
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::portable
FERRY_DETAIL_END_KERNEL_CODE
