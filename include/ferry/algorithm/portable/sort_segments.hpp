// The merge sort of merge_sort.hpp, within segments. No element leaves its segment, so of two neighbouring runs only
// the one segment that lies across their border needs merging, and with short segments most tiles have nothing to do.
#pragma once

#include <ferry/algorithm/portable/merge_sort.hpp>
#include <ferry/contract/grouping.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::portable {

template <class E>
struct InSegment {
    E value;
    int start; // of its segment in the tile; an element outside all segments is one of its own
};

template <class Compare>
struct WithinSegment {
    Compare compare;

    template <class E>
    FERRY_FN bool operator()(InSegment<E> const& a, InSegment<E> const& b) const {
        return a.start == b.start && compare(a.value, b.value);
    }
};

template <class I>
struct FindTileSegments {
    FERRY_FN void operator()(Index number, Index* ends, SegmentBounds<I> const& bounds, Index tile) const {
        ends[number] = bounds.after(number * tile);
    }
};

template <class E, class I, class Compare>
struct SortSegmentTiles : MergeTile<InSegment<E>, WithinSegment<Compare>> {
    using Base = MergeTile<InSegment<E>, WithinSegment<Compare>>;

    template <class B>
    FERRY_FN void operator()(B const& block, typename Base::Shared& shared, E* data, SegmentBounds<I> const& bounds,
                             Index const* ends) const {
        Index const number = block.index()[0];
        Index const first = number * Base::tile;
        auto const count = static_cast<int>(detail::lesser<Index>(Base::tile, bounds.size - first));
        Base::load(block, shared, count, [&](Index i) {
            Index const end = detail::firstAbove(bounds, ends[number], ends[number + 1], first + i);
            Index const start = bounds.endsSegment(end) ? detail::greater<Index>(bounds(end - 1) - first, 0) : i;
            return InSegment<E>{data[first + i], static_cast<int>(start)};
        });
        int const side = this->sortLoaded(block, shared, count);
        block.forEach(Shape<Base::tile>{}, count, [&](Index i) { data[first + i] = shared.sides[side][i].value; });
    }
};

/// The elements of one tile that a round of merges writes.
struct MergedPiece {
    Index first;
    Index a; // where its elements start in the first run
    Index b;
    Index endOfA; // negative where the next piece says
    int count;
    int fromA;
};

template <class I>
struct SegmentMergePlan {
    MergedPiece* pieces;
    int* broken;
    Index const* ends; // for the first position of each tile, the number of the first offset above it
    SegmentBounds<I> bounds;
    Index width;
    Index tile;
};

template <class E, class I, class Compare>
struct FindPieces {
    FERRY_FN void operator()(Index number, SegmentMergePlan<I> const& plan, E const* data,
                             Compare const& compare) const {
        if (number == 0) {
            *plan.broken = 0;
        }
        plan.pieces[number].count = 0;
        auto const runs = RunPair<Index>::around(number * plan.tile, plan.width, plan.bounds.size);
        Index const middle = runs.start + runs.sizeOfA;
        Index const segmentEnd = runs.sizeOfB == 0 ? 0 : plan.ends[middle / plan.tile];
        if (!plan.bounds.endsSegment(segmentEnd)) {
            return;
        }
        Index const start = detail::greater(plan.bounds(segmentEnd - 1), runs.start);
        Index const end = detail::lesser(plan.bounds(segmentEnd), runs.end());
        Index const first = detail::greater(start, number * plan.tile);
        Index const last = detail::lesser(end, (number + 1) * plan.tile);
        if (start < middle && first < last) {
            Index const a = start + RunPair<Index>{start, middle - start, end - middle}.split(data, first, compare);
            plan.pieces[number] = {
                first, a, middle + first - a, last == end ? middle : -1, static_cast<int>(last - first), 0};
        }
    }
};

struct FitPieces {
    FERRY_FN void operator()(Index number, MergedPiece* pieces, int* broken) const {
        MergedPiece& piece = pieces[number];
        if (piece.count != 0) {
            Index const fromA = (piece.endOfA < 0 ? pieces[number + 1].a : piece.endOfA) - piece.a;
            if (fromA < 0 || fromA > piece.count) {
                ferry::atomicExchange(*broken, 1);
            }
            piece.fromA = static_cast<int>(fromA);
        }
    }
};

template <class E, class Compare>
struct MergePieces : MergeTile<E, Compare> {
    using Base = MergeTile<E, Compare>;

    template <class B>
    FERRY_FN void operator()(B const& block, typename Base::Shared& shared, MergedPiece const* pieces,
                             int const* broken) const {
        if (pieces[block.index()[0]].count == 0 || *broken != 0) {
            return;
        }
        MergedPiece const piece = pieces[block.index()[0]];
        Base::load(block, shared, piece.count,
                   [&](Index i) { return this->from[i < piece.fromA ? piece.a + i : piece.b + i - piece.fromA]; });
        int const side = this->merge(block, shared, 0, piece.count, [&](int /*at*/) {
            return RunPair<int>{0, piece.fromA, piece.count - piece.fromA};
        });
        block.forEach(Shape<Base::tile>{}, piece.count,
                      [&](Index i) { this->to[piece.first + i] = shared.sides[side][i]; });
    }
};

template <class E, int Tile>
struct ReturnPieces {
    using Items = Shape<128>;

    template <class B>
    FERRY_FN void operator()(B const& block, E* data, E const* merged, MergedPiece const* pieces,
                             int const* broken) const {
        if (int const count = pieces[block.index()[0]].count; count != 0 && *broken == 0) {
            Index const first = pieces[block.index()[0]].first;
            block.forEach(Shape<Tile>{}, count, [&](Index i) { data[first + i] = merged[first + i]; });
        }
    }
};

/// `E` has 32 bytes at most.
template <class Executor, class E, class I, class Compare>
void sortSegments(backend::Target const& target, Scratch& scratch, E* data, SegmentBounds<I> const& bounds,
                  Compare const& compare) {
    using SortFirst = SortSegmentTiles<E, I, Compare>;
    constexpr int tile = SortFirst::tile;
    static_assert(tile <= MergeTile<E, Compare>::tile);
    Index const size = bounds.size;
    Index const tiles = ceilDiv(size, Index{tile});
    E* const merged = scratch.take<E>(size);
    auto* const ends = scratch.take<Index>(tiles + 1);
    SegmentMergePlan<I> plan{scratch.take<MergedPiece>(tiles), scratch.take<int>(1), ends, bounds, tile, tile};
    if (scratch.measuring()) {
        return;
    }
    MergedPiece const* const pieces = plan.pieces;
    int const* const broken = plan.broken;
    Executor::forEach(target, Vec{tiles + 1}, FindTileSegments<I>{}, ends, bounds, plan.tile);
    Executor::launch(target, Vec{tiles}, 0, SortFirst{{nullptr, nullptr, size, {compare}}}, data, bounds, plan.ends);
    for (; plan.width < size; plan.width *= 2) {
        Executor::forEach(target, Vec{tiles}, FindPieces<E, I, Compare>{}, plan, static_cast<E const*>(data), compare);
        Executor::forEach(target, Vec{tiles}, FitPieces{}, plan.pieces, plan.broken);
        Executor::launch(target, Vec{tiles}, 0, MergePieces<E, Compare>{{data, merged, size, compare}}, pieces, broken);
        Executor::launch(target, Vec{tiles}, 0, ReturnPieces<E, tile>{}, data, static_cast<E const*>(merged), pieces,
                         broken);
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::portable
FERRY_DETAIL_END_KERNEL_CODE
