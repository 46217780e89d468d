// How a reduction of segments is shared out. Each term and each end of a segment is one step of work, and every share
// has as many steps, however the lengths are skewed. The share in which a segment ends writes its result; the shares
// before it leave carries, which are added afterwards.
#pragma once

#include <ferry/contract/algorithms.hpp>
#include <ferry/core/strided_span.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Where a share starts.
struct Cut {
    Index segment;
    Index term;
};

template <class I>
struct Segments {
    static constexpr Index longestUncut = 1024;

    I const* offsets;
    Index count;

    FERRY_FN Index start(Index segment) const { return static_cast<Index>(offsets[segment]); }
    FERRY_FN Index steps() const { return start(count) - start(0) + count; }

    FERRY_FN Cut cutAt(Index step) const {
        Index const goal = start(0) + step;
        Index low = 0;
        for (Index high = count; low < high;) {
            Index const middle = high - (high - low) / 2;
            if (start(middle) + middle <= goal) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return {low, low == count || start(low + 1) - start(low) <= longestUncut ? start(low) : goal - low};
    }
};

/// What a share has of a segment that ends in a later one.
template <class T>
struct Carry {
    static constexpr Index none = -1;

    Index segment;
    T sum;
};

/// `term({segment, k})` gives a `T`.
template <class T, class I, class Term, class Op>
struct SegmentSums {
    StridedSpan<T> dst;
    Segments<I> segments;
    Term term;
    Op op;

    /// A whole share on one thread.
    FERRY_DETAIL_INLINE FERRY_FN void sumShare(Cut const from, Cut const to, T const& init, Carry<T>& carry) const {
        Index k = from.term;
        for (Index s = from.segment; s < to.segment; ++s) {
            Index const end = segments.start(s + 1);
            T sum = init;
            if (__builtin_expect(end - k > Segments<I>::longestUncut, 0)) {
                sum = op(sum, sumLong(*this, s, k, end));
            } else {
                for (; k < end; ++k) {
                    sum = op(sum, term(Vec{s, k}));
                }
            }
            dst[s] = sum;
            k = end;
        }
        carry.segment = k < to.term ? to.segment : Carry<T>::none;
        if (k < to.term) {
            carry.sum = sumLong(*this, to.segment, k, to.term);
        }
    }

    /// Takes a copy, so that the caller's members can stay in registers.
    FERRY_DETAIL_OUTLINE FERRY_FN static T sumLong(SegmentSums const self, Index s, Index begin, Index end) {
        return self.sumNested<2>(s, begin, end);
    }

    /// Sums of sums, for accuracy. There is at least one term.
    template <int Depth>
    FERRY_FN T sumNested(Index s, Index begin, Index end) const {
        constexpr Index part = Index{1} << (8 * Depth);
        auto const sumPart = [&](Index k) -> T {
            if constexpr (Depth == 0) {
                return term(Vec{s, k});
            } else {
                return sumNested<Depth - 1>(s, k, lesser(k + part, end));
            }
        };
        T sum = sumPart(begin);
        while ((begin += part) < end) {
            sum = op(sum, sumPart(begin));
        }
        return sum;
    }
};

/// The carries of one segment follow each other.
template <class T, class Op>
struct Carries {
    StridedSpan<T> dst;
    Carry<T> const* all;
    Index count;
    Op op;

    FERRY_FN bool startAt(Index share) const {
        return all[share].segment != Carry<T>::none && (share == 0 || all[share - 1].segment != all[share].segment);
    }

    FERRY_FN bool reach(Index share, Index segment) const { return share < count && all[share].segment == segment; }

    /// Every `step`th one of the segment, from that of `share` on.
    FERRY_FN T sumFrom(Index share, Index step) const {
        Index const segment = all[share].segment;
        T sum = all[share].sum;
        while (reach(share += step, segment)) {
            sum = op(sum, all[share].sum);
        }
        return sum;
    }

    FERRY_FN void addTo(Index segment, T const& sum) const { dst[segment] = op(dst[segment], sum); }

    /// Adds those that start at `share`.
    FERRY_FN void operator()(Index share) const {
        if (startAt(share)) {
            addTo(all[share].segment, sumFrom(share, 1));
        }
    }
};

/// A back end may specialise this with a static `run(target, scratch, SegmentSums sums, init)`.
template <class Executor>
struct ReduceSegmentsOf {};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_KERNEL_CODE
