// A filter of any type: the answers for each run are noted once, and a scan of their numbers gives the places.
#pragma once

#include <ferry/algorithm/portable/scan.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::portable {

inline constexpr Index filterRun = 32;

template <class T, class Predicate>
struct NoteAnswers {
    std::uint32_t* masks;
    Index* counts;
    Span<T const> src;
    Predicate predicate;

    FERRY_FN void operator()(Index run) const {
        std::uint32_t mask = 0;
        Index count = 0;
        for (Index k = 0; k < lesser(filterRun, src.size() - run * filterRun); ++k) {
            if (predicate(src[run * filterRun + k])) {
                mask |= 1U << k;
                ++count;
            }
        }
        masks[run] = mask;
        counts[run] = count;
    }
};

template <class T, class Count>
struct CopyNoted {
    Span<T> dst;
    Count* count;
    Span<T const> src;
    std::uint32_t const* masks;
    Index const* ends;

    FERRY_FN void operator()(Index run) const {
        Index at = run == 0 ? 0 : ends[run - 1];
        for (Index k = 0; k < filterRun && at < dst.size(); ++k) {
            if ((masks[run] >> k & 1U) != 0) {
                dst[at++] = src[run * filterRun + k];
            }
        }
        if ((run + 1) * filterRun >= src.size()) {
            *count = static_cast<Count>(ends[run]);
        }
    }
};

template <class Executor, class T, class Count, class Predicate>
void copyIf(backend::Target const& target, Scratch& scratch, Span<T> dst, Count* count, Span<T const> src,
            Predicate const& predicate) {
    Index const runs = ceilDiv(src.size(), filterRun);
    auto* const masks = scratch.take<std::uint32_t>(runs);
    auto* const ends = scratch.take<Index>(runs);
    if (!scratch.measuring()) {
        Executor::forEach(target, Vec{runs}, NoteAnswers<T, Predicate>{masks, ends, src, predicate});
    }
    portable::scan<Executor, false>(target, scratch, ends, ends, runs, Index{0}, Plus{});
    if (!scratch.measuring()) {
        Executor::forEach(target, Vec{runs}, CopyNoted<T, Count>{dst, count, src, masks, ends});
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::portable
FERRY_DETAIL_END_KERNEL_CODE
