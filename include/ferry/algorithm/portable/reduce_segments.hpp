// A reduction of segments in three kernels: find the shares, sum them, and add the carries. Their number depends on
// the device alone, since the host does not know how many terms there are.
#pragma once

#include <ferry/algorithm/portable/initial.hpp>
#include <ferry/contract/segments.hpp>
#include <ferry/kernel/collective.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::portable {

template <class I>
struct FindCuts {
    Segments<I> segments;
    Cut* cuts;
    Index shares;
    Index smallest;

    FERRY_FN void operator()(Index share) const {
        cuts[share] = segments.cutAt(share * greater(ceilDiv(segments.steps(), shares), smallest));
    }
};

/// A block goes through its share in tiles. Neighbouring items compute neighbouring terms, whatever their segments,
/// and leave them in shared memory. There each segment is summed by as many lanes as the block can spare.
template <class T, class I, class Term, class Op>
struct SumTiles {
    static constexpr int items = 128;
    static constexpr int rounds = sizeof(T) <= 8 ? 12 : sizeof(T) <= 16 ? 6 : 4;
    static constexpr int tile = items * rounds;
    static constexpr int window = 2 * items; // how many offsets are read at once
    static constexpr int far = 1 << 30;
    using Items = Shape<items>;

    struct Shared {
        T terms[tile + tile / 16];
        T open[2];              // the sum so far of a segment that goes on; tiles read one and write the other
        int starts[window + 1]; // of the segments from the origin on, counted from its term, and `far` at most
    };

    /// Segments and terms are counted from `origin`, which moves when `starts` is used up.
    struct Tile {
        Cut origin;
        int firstSegment = 0;
        int firstTerm = 0;
        int endSegment = 0; // the first that does not end in it
        int endTerm = 0;
        int parity = 0;       // which of `open` it reads
        bool resumes = false; // whether that has a value
    };

    SegmentSums<T, I, Term, Op> sums;
    Initial<T> init;
    Cut const* cuts;
    Carry<T>* carries;

    template <class B>
    FERRY_FN void operator()(B const& block, Shared& shared) const {
        Index const share = block.index()[0];
        Cut const last = cuts[share + 1];
        Tile now{cuts[share]};
        int known = 0; // up to which term the segments are in `starts`
        while (now.origin.segment + now.firstSegment < last.segment || now.origin.term + now.firstTerm < last.term) {
            if (now.firstTerm + tile >= known) {
                now.origin = {now.origin.segment + now.firstSegment, now.origin.term + now.firstTerm};
                now.firstSegment = now.firstTerm = 0;
                block.forEachItem([&](Index item) { findStarts(shared, now.origin, last, static_cast<int>(item)); });
                block.sync();
                known = shared.starts[window];
            }
            now.endTerm =
                static_cast<int>(lesser<Index>(lesser(now.firstTerm + tile, known), last.term - now.origin.term));
            block.forEachItem([&](Index item) { computeTerms(shared, now, static_cast<int>(item)); });
            now.endSegment = segmentAt(shared, now.endTerm);
            bool const goesOn = shared.starts[now.endSegment] < now.endTerm;
            block.sync();
            sumSegments(block, shared, now, now.endSegment + (goesOn ? 1 : 0));
            block.sync();
            now = {now.origin, now.endSegment, now.endTerm, 0, 0, 1 - now.parity, goesOn};
        }
        block.once([&] {
            carries[share].segment = now.resumes ? last.segment : Carry<T>::none;
            if (now.resumes) {
                carries[share].sum = shared.open[now.parity];
            }
        });
    }

    /// With gaps, against bank conflicts.
    FERRY_FN static unsigned slot(int term) { return static_cast<unsigned>(term) + static_cast<unsigned>(term) / 16; }

    FERRY_FN void findStarts(Shared& shared, Cut const& first, Cut const& last, int item) const {
        FERRY_UNROLL
        for (int round = 0; round < window / items; ++round) {
            int const i = round * items + item + 1;
            Index const start = sums.segments.start(lesser(first.segment + i, last.segment)) - first.term;
            shared.starts[i] = first.segment + i > last.segment || start > far ? int{far} : static_cast<int>(start);
        }
        if (item == 0) {
            shared.starts[0] = 0;
        }
    }

    /// The last segment that starts at `term` or before. It costs nothing where the user's function ignores it.
    FERRY_FN static int segmentAt(Shared const& shared, int term) {
        int found = 0;
        FERRY_UNROLL
        for (int step = window / 2; step > 0; step /= 2) {
            found += shared.starts[found + step] <= term ? step : 0;
        }
        return shared.starts[window] <= term ? int{window} : found;
    }

    FERRY_FN void computeTerms(Shared& shared, Tile const& now, int item) const {
        auto const term = [&](int i) {
            int const k = now.firstTerm + i;
            return sums.term(Vec{now.origin.segment + segmentAt(shared, k), now.origin.term + now.firstTerm + i});
        };
        int const count = now.endTerm - now.firstTerm;
        if (count == tile) { // with no test, all loads can start at once
            T values[rounds];
            FERRY_UNROLL
            for (int round = 0; round < rounds; ++round) {
                values[round] = term(round * items + item);
            }
            FERRY_UNROLL
            for (int round = 0; round < rounds; ++round) {
                shared.terms[slot(round * items + item)] = values[round];
            }
            return;
        }
        for (int i = item; i < count; i += 2 * items) {
            if (i + items < count) {
                T const first = term(i);
                shared.terms[slot(i + items)] = term(i + items);
                shared.terms[slot(i)] = first;
            } else {
                shared.terms[slot(i)] = term(i);
            }
        }
    }

    template <class B>
    FERRY_FN void sumSegments(B const& block, Shared& shared, Tile const& now, int beyond) const {
        int bits = 0;
        while (bits < 5 && (beyond - now.firstSegment) << (bits + 1) <= items) {
            ++bits;
        }
        int const lanes = 1 << bits;
        for (int first = now.firstSegment; first < beyond; first += items) {
            auto sum = ferry::perItem<T>(block, *init);
            auto left = ferry::perItem<int>(block, 0); // how many lanes from this one on have a sum
            block.forEachItem([&](Index item) {
                int const segment = first + (static_cast<int>(item) >> bits);
                int const lane = static_cast<int>(item) & (lanes - 1);
                if (segment < beyond) {
                    int const end = lesser(shared.starts[segment + 1], now.endTerm) - now.firstTerm;
                    int const i = greater(shared.starts[segment] - now.firstTerm, 0) + lane;
                    left[item] = lesser(end - i, lanes - lane);
                    if (i < end) {
                        sum[item] = sumLane(shared, i, end, lanes);
                    }
                }
            });
            for (int step = lanes / 2; step > 0; step /= 2) {
                auto const other = ferry::shuffleXor(ferry::groups<32>(block), sum, step);
                block.forEachItem([&](Index item) {
                    if ((static_cast<int>(item) & (lanes - 1)) < step && step < left[item]) {
                        sum[item] = sums.op(sum[item], other[item]);
                    }
                });
            }
            block.forEachItem([&](Index item) {
                int const segment = first + (static_cast<int>(item) >> bits);
                if (segment < beyond && (static_cast<int>(item) & (lanes - 1)) == 0) {
                    finish(shared, now, segment, sum[item], left[item] > 0);
                }
            });
        }
    }

    FERRY_FN T sumLane(Shared const& shared, int i, int end, int lanes) const {
        auto const at = [&](int later) { return shared.terms[slot(i + later * lanes)]; };
        T sum = at(0);
        FERRY_DETAIL_ROLLED
        for (i += lanes; i + 3 * lanes < end; i += 4 * lanes) {
            sum = sums.op(sum, sums.op(sums.op(at(0), at(1)), sums.op(at(2), at(3))));
        }
        FERRY_DETAIL_ROLLED
        for (; i < end; i += lanes) {
            sum = sums.op(sum, at(0));
        }
        return sum;
    }

    FERRY_FN void finish(Shared& shared, Tile const& now, int segment, T sum, bool present) const {
        if (segment == now.firstSegment && now.resumes) {
            sum = present ? sums.op(shared.open[now.parity], sum) : shared.open[now.parity];
            present = true;
        }
        if (segment == now.endSegment) {
            shared.open[1 - now.parity] = sum;
        } else {
            sums.dst[now.origin.segment + segment] = present ? sums.op(*init, sum) : *init;
        }
    }
};

/// A block for each share, of which only those work where the carries of a segment start.
template <class T, class Op>
struct AddCarries {
    using Items = Shape<128>;

    struct Shared {
        T sums[Items::size];
    };

    Carries<T, Op> carries;

    template <class B>
    FERRY_FN void operator()(B const& block, Shared& shared) const {
        Index const first = block.index()[0];
        if (!carries.startAt(first)) {
            return;
        }
        Index const segment = carries.all[first].segment;
        block.forEachItem([&](Index item) {
            if (carries.reach(first + item, segment)) {
                shared.sums[item] = carries.sumFrom(first + item, Items::size);
            }
        });
        for (Index step = Items::size / 2; step > 0; step /= 2) {
            block.sync();
            block.forEachItem([&](Index item) {
                if (item < step && carries.reach(first + item + step, segment)) {
                    shared.sums[item] = carries.op(shared.sums[item], shared.sums[item + step]);
                }
            });
        }
        block.sync();
        block.once([&] { carries.addTo(segment, shared.sums[0]); });
    }
};

/// For values too large for shared memory: a position for each share.
template <class T, class I, class Term, class Op>
struct SumShares {
    SegmentSums<T, I, Term, Op> sums;
    Initial<T> init;
    Cut const* cuts;
    Carry<T>* carries;

    FERRY_FN void operator()(Index share) const { sums.sumShare(cuts[share], cuts[share + 1], *init, carries[share]); }
};

template <class Executor, class T, class I, class Term, class Op>
void reduceSegments(backend::Target const& target, Scratch& scratch, SegmentSums<T, I, Term, Op> const& sums,
                    T const& init) {
    Index const perProcessor = Shareable<T> ? 24 : greater<Index>(32768 / sizeof(T), 1);
    Index const shares = target.driver.properties.processors * perProcessor;
    auto* const cuts = scratch.take<Cut>(shares + 1);
    auto* const carries = scratch.take<Carry<T>>(shares);
    Initial<T> const start = portable::initial<Executor>(target, scratch, init);
    if (scratch.measuring()) {
        return;
    }
    Executor::forEach(target, Vec{shares + 1}, FindCuts<I>{sums.segments, cuts, shares, Shareable<T> ? 1024 : 16});
    Carries<T, Op> const left{sums.dst, carries, shares, sums.op};
    if constexpr (Shareable<T>) {
        Executor::launch(target, Vec{shares}, 0, SumTiles<T, I, Term, Op>{sums, start, cuts, carries});
        Executor::launch(target, Vec{shares}, 0, AddCarries<T, Op>{left});
    } else {
        Executor::forEach(target, Vec{shares}, SumShares<T, I, Term, Op>{sums, start, cuts, carries});
        Executor::forEach(target, Vec{shares}, left);
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::portable
FERRY_DETAIL_END_KERNEL_CODE
