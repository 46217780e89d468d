// Sorts within segments on a CPU: each thread takes those that start in its elements, and all share the longest ones.
#pragma once

#include <ferry/backend/cpu/sort.hpp>
#include <ferry/contract/grouping.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

struct SortSegments {
    template <class E, class I, class Compare>
    static void sortSegments(backend::Target const& target, Scratch& scratch, E* data, SegmentBounds<I> const& bounds,
                             Compare const& compare) {
        if (scratch.measuring()) { // what one segment of all elements takes, which includes a spare for each of them
            together(target, scratch, data, bounds.size, compare);
            return;
        }
        Index const longest = greater<Index>(bounds.size / 4 / target.driver.properties.processors, 16384);
        E* const spare = Scratch(scratch).take<E>(bounds.size);
        Parts::likeForEach(target, bounds.size).each([&](Index /*part*/, Index begin, Index end) {
            Index number = bounds.after(begin - 1);
            Index const first = number < bounds.count ? bounds(number) : end;
            for (Index from = first; from < end && ++number < bounds.count;) {
                Index const to = greater(from, bounds(number));
                if (to - from > 1 && to - from <= longest) {
                    cpu::sortPart(data + from, spare + first, to - from, false, compare);
                }
                from = to;
            }
        });
        for (Index at = 0; at < bounds.size; at += longest) { // each longer segment holds one of these
            Index const number = bounds.after(at);
            if (bounds.endsSegment(number) && bounds(number) - bounds(number - 1) > longest) {
                Scratch again = scratch;
                together(target, again, data + bounds(number - 1), bounds(number) - bounds(number - 1), compare);
                at = (bounds(number) - 1) / longest * longest;
            }
        }
    }

private:
    template <class E, class Compare>
    static void together(backend::Target const& target, Scratch& scratch, E* data, Index size, Compare const& compare) {
        if constexpr (RadixOrder<E, Compare>) {
            Sort::radixSort(target, scratch, data, static_cast<NoValues*>(nullptr), size, compare);
        } else {
            Sort::mergeSort(target, scratch, data, size, compare);
        }
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
