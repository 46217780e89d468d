// How every form of binBy and sortSegments reads keys and offsets. Bad ones give answers that are still in range.
#pragma once

#include <ferry/contract/algorithms.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// The bin of each position. A key that names none goes to the last.
template <class K>
struct BinOfKey {
    K const* keys;
    Index bins;

    FERRY_FN Index operator()(Index i) const {
        return static_cast<Index>(detail::lesser(static_cast<std::uint64_t>(static_cast<Index>(keys[i])),
                                                 static_cast<std::uint64_t>(bins - 1)));
    }

    /// How many bits the number of a bin has: 1 at least.
    int bits() const { return 64 - __builtin_clzll(static_cast<unsigned long long>(bins - 1) | 1U); }
};

/// The first number from `low` up to `high` at which the rising `valueAt` exceeds `limit`, or else `high`.
template <class ValueAt>
FERRY_FN Index firstAbove(ValueAt const& valueAt, Index low, Index high, Index limit) {
    while (low < high) {
        Index const middle = low + (high - low) / 2;
        if (valueAt(middle) > limit) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

/// The offsets of segments among `size` elements.
template <class I>
struct SegmentBounds {
    I const* offsets;
    Index count;
    Index size;

    FERRY_FN Index operator()(Index number) const {
        return detail::lesser(detail::greater<Index>(static_cast<Index>(offsets[number]), 0), size);
    }

    /// The number of the first offset above `position`.
    FERRY_FN Index after(Index position) const { return detail::firstAbove(*this, 0, count, position); }

    /// Whether offset `number` is the end of a segment.
    FERRY_FN bool endsSegment(Index number) const { return number > 0 && number < count; }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_KERNEL_CODE
