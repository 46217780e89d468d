// Each algorithm as the back end has it, or else as ferry's own kernels. All types here are Plain.
#pragma once

#include <ferry/algorithm/portable/copy_if.hpp>
#include <ferry/algorithm/portable/merge_sort.hpp>
#include <ferry/algorithm/portable/reduce.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <class Executor>
struct Steps {
    using Own = AlgorithmsOf<Executor>;

    backend::Target const& target;
    Scratch& scratch;

    template <int Rank, class Kernel, class... Args>
    void forEach(Vec<Rank> const& extent, Kernel const& kernel, Args const&... args) const {
        if (!scratch.measuring()) {
            Executor::forEach(target, extent, kernel, args...);
        }
    }

    template <class T, class Source, class Op>
    void reduce(T* result, Source const& terms, T const& init, Op const& op) const {
        if constexpr (requires { NumericOf<Executor>::reduce(target, scratch, result, terms, init, op); }) {
            NumericOf<Executor>::reduce(target, scratch, result, terms, init, op);
        } else {
            portable::reduce<Executor>(target, scratch, result, terms, init, op);
        }
    }

#pragma GCC diagnostic push // behind nvcc 12, g++ warns of the visibility of a function of an anonymous namespace
#pragma GCC diagnostic ignored "-Wattributes"
    template <bool Exclusive, class T, class S, class Op>
    void scan(T* dst, S const* src, Index size, T const& init, Op const& op) const {
        if constexpr (requires { Own::template scan<Exclusive>(target, scratch, dst, src, size, init, op); }) {
            choose<Own::maxScanSize>(
                size, [&] { Own::template scan<Exclusive>(target, scratch, dst, src, size, init, op); },
                [&](auto& memory) { portable::scan<Executor, Exclusive>(target, memory, dst, src, size, init, op); });
        } else {
            portable::scan<Executor, Exclusive>(target, scratch, dst, src, size, init, op);
        }
    }

    template <class T, class Count, class Predicate>
    void copyIf(Span<T> dst, Count* count, Span<T const> src, Predicate const& predicate) const {
        if constexpr (requires { Own::copyIf(target, scratch, dst, count, src, predicate); }) {
            choose<Own::maxCopyIfSize>(
                src.size(), [&] { Own::copyIf(target, scratch, dst, count, src, predicate); },
                [&](auto& memory) { portable::copyIf<Executor>(target, memory, dst, count, src, predicate); });
        } else {
            portable::copyIf<Executor>(target, scratch, dst, count, src, predicate);
        }
    }
#pragma GCC diagnostic pop

    template <class E, class Compare>
    void mergeSort(E* data, Index size, Compare const& compare) const {
        if constexpr (requires { Own::mergeSort(target, scratch, data, size, compare); }) {
            Own::mergeSort(target, scratch, data, size, compare);
        } else {
            portable::mergeSort<Executor>(target, scratch, data, size, compare);
        }
    }

private:
    /// `beyond` is generic, so that it is compiled only where there is a limit.
    template <Index Limit, class Within, class Beyond>
    void choose([[maybe_unused]] Index size, Within const& within, [[maybe_unused]] Beyond const& beyond) const {
        if constexpr (Limit < INT64_MAX) {
            if (size > Limit) {
                beyond(scratch);
                return;
            }
        }
        within();
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
