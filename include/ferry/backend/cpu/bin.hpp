// A counting sort on a CPU. Where counters for every thread and bin would outweigh the keys or leave the caches, the
// keys first go to groups of neighbouring bins, and each group is then sorted on its own.
#pragma once

#include <ferry/backend/cpu/parts.hpp>
#include <ferry/contract/grouping.hpp>

#include <algorithm>

namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// A stable counting sort on all threads, of up to `size` elements into up to `bins` bins. `C` holds any position.
template <class C>
class CountingSort {
public:
    CountingSort(backend::Target const& target, Scratch& scratch, Index size, Index bins)
        : target_(target), stride_((ceilDiv(bins, line) | 1) * line),
          counters_(scratch.take<C>(stride_ * Parts(target, size).count())),
          before_(scratch.take<Index>(Parts(target, bins).count())) {}

    /// Gives the elements from `first` up to `last` new places in that same range, by calling `put(place, i)`, and
    /// writes where each bin starts.
    template <class BinOf, class Put>
    void run(C* starts, Index bins, Index first, Index last, BinOf const& binOf, Put const& put) const {
        Parts const parts(target_, last - first);
        parts.each([&](Index part, Index begin, Index end) {
            std::fill_n(row(part), bins, C{0});
            count(row(part), first + begin, first + end, binOf);
        });
        countsToPlaces(starts, bins, parts.count(), first);
        parts.each(
            [&](Index part, Index begin, Index end) { place(row(part), first + begin, first + end, binOf, put); });
    }

    /// The same on the calling thread, but it writes where each bin ends, and needs no other counters.
    template <class BinOf, class Put>
    FERRY_DETAIL_HOT_LOOP static void runAlone(C* ends, Index bins, Index first, Index last, BinOf const binOf,
                                               Put const put) {
        std::fill_n(ends, bins, static_cast<C>(first == last ? first : 0));
        if (first == last) {
            return;
        }
        count(ends, first, last, binOf);
        for (Index bin = 0, reached = first; bin < bins; ++bin) {
            reached += static_cast<Index>(std::exchange(ends[bin], static_cast<C>(reached)));
        }
        place(ends, first, last, binOf, put);
    }

private:
    /// Rows are an odd number of these apart, so that they share neither a cache line nor a cache set.
    static constexpr Index line = 128 / sizeof(C);

    C* row(Index part) const { return counters_ + part * stride_; }

    template <class BinOf>
    FERRY_DETAIL_HOT_LOOP static void count(C* counts, Index begin, Index end, BinOf const binOf) {
        for (Index i = begin; i < end; ++i) {
            ++counts[binOf(i)];
        }
    }

    template <class BinOf, class Put>
    FERRY_DETAIL_HOT_LOOP static void place(C* places, Index begin, Index end, BinOf const binOf, Put const put) {
        for (Index i = begin; i < end; ++i) {
            put(static_cast<Index>(places[binOf(i)]++), i);
        }
    }

    FERRY_DETAIL_HOT_LOOP Index total(Index rows, Index begin, Index end) const {
        C sum = 0;
        for (Index part = 0; part < rows; ++part) {
            for (Index bin = begin; bin < end; ++bin) {
                sum = static_cast<C>(sum + row(part)[bin]);
            }
        }
        return static_cast<Index>(sum);
    }

    void countsToPlaces(C* starts, Index bins, Index rows, Index first) const {
        Parts const ranges(target_, bins);
        if (ranges.count() > 1) {
            ranges.each([&](Index range, Index begin, Index end) {
                if (end != bins) {
                    before_[range + 1] = total(rows, begin, end);
                }
            });
        }
        before_[0] = first;
        for (Index range = 1; range < ranges.count(); ++range) {
            before_[range] += before_[range - 1];
        }
        ranges.each([&](Index range, Index begin, Index end) {
            auto reached = static_cast<C>(before_[range]);
            for (Index bin = begin; bin < end; ++bin) {
                starts[bin] = reached;
                for (Index part = 0; part < rows; ++part) {
                    reached = static_cast<C>(reached + std::exchange(row(part)[bin], reached));
                }
            }
        });
    }

    backend::Target const& target_;
    Index stride_;
    C* counters_;
    Index* before_;
};

struct Bin {
    template <class C, class O, class K>
    static void binBy(backend::Target const& target, Scratch& scratch, C* offsets, O* order, Index size,
                      BinOfKey<K> const& binOf) {
        Index const bins = binOf.bins;
        Index const threads = Parts(target, size).count();
        auto const put = [order](Index at, Index i) { order[at] = static_cast<O>(i); };
        // With few keys for each thread in each bin, the threads would fight over the cache lines of `order`.
        bool const fewKeys = size / (32 * threads) < bins;
        bool const fitsCache = bins <= Index{1} << 18;
        if (fitsCache && (threads == 1 || (fewKeys && threads <= 3))) { // groups would be about three times the work
            if (!scratch.measuring()) {
                CountingSort<C>::runAlone(offsets + 1, bins, 0, size, binOf, put);
            }
        } else if (bins <= 512 || (fitsCache && !fewKeys)) {
            CountingSort<C> const sort(target, scratch, size, bins);
            if (!scratch.measuring()) {
                sort.run(offsets, bins, 0, size, binOf, put);
            }
        } else {
            inGroups(target, scratch, offsets, order, size, binOf);
        }
        if (!scratch.measuring()) {
            offsets[0] = 0;
            offsets[bins] = static_cast<C>(size);
        }
    }

private:
    template <class C, class O, class K>
    static void inGroups(backend::Target const& target, Scratch& scratch, C* offsets, O* order, Index size,
                         BinOfKey<K> const& binOf) {
        struct Entry {
            std::uint32_t bin; // in its group
            O position;
        };
        int const shift = std::clamp(binOf.bits() - 8, 4, 32);
        Index const width = Index{1} << shift;
        Index const groups = ceilDiv(binOf.bins, width);
        CountingSort<C> const sort(target, scratch, size, greater(groups, width));
        auto* const entries = scratch.take<Entry>(size);
        C* const starts = scratch.take<C>(groups + 1);
        if (scratch.measuring()) {
            return;
        }
        sort.run(
            starts, groups, 0, size, [=](Index i) { return binOf(i) >> shift; },
            [=](Index at, Index i) {
                entries[at] = {static_cast<std::uint32_t>(binOf(i) & (width - 1)), static_cast<O>(i)};
            });
        starts[groups] = static_cast<C>(size);

        auto const start = [=](Index group) { return static_cast<Index>(starts[group]); };
        auto const binsOf = [&](Index group) { return lesser(width, binOf.bins - group * width); };
        auto const binInGroup = [=](Index i) { return entries[i].bin; };
        auto const put = [=](Index at, Index i) { order[at] = entries[i].position; };
        auto const crowded = [&, most = greater(size / target.driver.properties.processors, 2 * width)](Index group) {
            return start(group + 1) - start(group) > most;
        };
        auto const workBefore = [&](Index group) { return start(group) + group * width; };
        Parts::likeForEach(target, size + binOf.bins).each([&](Index /*part*/, Index begin, Index end) {
            for (Index group = detail::firstAbove(workBefore, 0, groups, begin - 1);
                 group < groups && workBefore(group) < end; ++group) {
                if (!crowded(group)) {
                    CountingSort<C>::runAlone(offsets + group * width + 1, binsOf(group), start(group),
                                              start(group + 1), binInGroup, put);
                }
            }
        });
        for (Index group = 0; group < groups; ++group) {
            if (crowded(group)) {
                sort.run(offsets + group * width, binsOf(group), start(group), start(group + 1), binInGroup, put);
                offsets[group * width + binsOf(group)] = starts[group + 1];
            }
        }
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
