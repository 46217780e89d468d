// A stable merge sort: blocks sort tiles in shared memory, and then make one tile each of every longer merge.
//
// Workers find their parts of a merge independently, and under an inconsistent comparator those overlap or leave gaps,
// which is why the vendors' merge sorts are not used. Here a merge whose parts do not fit together is left undone.
#pragma once

#include <ferry/contract/algorithms.hpp>
#include <ferry/core/block.hpp>
#include <ferry/kernel/atomic.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::portable {

/// Two neighbouring sorted runs.
template <class I>
struct RunPair {
    I start;
    I sizeOfA;
    I sizeOfB;

    /// The pair that makes position `at`, where `size` elements lie in runs of `width`.
    FERRY_FN static RunPair around(I at, I width, I size) {
        I const first = at - at % (2 * width);
        I const a = detail::lesser(width, size - first);
        return {first, a, detail::lesser(width, size - first - a)};
    }

    FERRY_FN I end() const { return start + sizeOfA + sizeOfB; }

    template <class E, class Compare>
    FERRY_FN I split(E const* data, I at, Compare const& compare) const {
        return detail::splitMerge(data + start, sizeOfA, data + start + sizeOfA, sizeOfB, at - start, compare);
    }
};

/// What the block kernels share.
template <class E, class Compare>
struct MergeTile {
    using Items = Shape<sizeof(E) <= 16 ? 256 : 128>;
    static constexpr int share = sizeof(E) <= 8 ? 7 : 3; // of each item; odd, so that items use different banks
    static constexpr int tile = static_cast<int>(Items::size) * share;

    struct Shared {
        E sides[2][static_cast<std::size_t>(tile)];
        int firstOfA[static_cast<std::size_t>(Items::size)];
        int broken;
    };

    E const* from;
    E* to;
    Index size;
    Compare compare;

    /// Merges the pairs `pairAt(position)` of one side into the other, and returns the side that holds the result.
    template <class B, class PairAt>
    FERRY_DETAIL_INLINE FERRY_FN int merge(B const& block, Shared& shared, int side, int count,
                                           PairAt const& pairAt) const {
        auto endOfA = ferry::perItem<int>(block);
        block.forEachItem([&](Index item) {
            int const first = static_cast<int>(item) * share;
            if (first >= count) {
                return;
            }
            E const* const in = shared.sides[side];
            RunPair<int> const pair = pairAt(first);
            int const middle = pair.start + pair.sizeOfA;
            int a = pair.start + pair.split(in, first, compare);
            int b = middle + first - a;
            shared.firstOfA[item] = a;
            E x = in[detail::lesser(a, count - 1)];
            E y = in[detail::lesser(b, count - 1)];
            FERRY_UNROLL
            for (int k = 0; k < share; ++k) {
                if (first + k < count) {
                    bool const second = b < pair.end() && (a >= middle || compare(y, x));
                    shared.sides[1 - side][first + k] = second ? y : x;
                    a += second ? 0 : 1;
                    b += second ? 1 : 0;
                    E const next = in[detail::lesser(second ? b : a, count - 1)];
                    x = second ? x : next;
                    y = second ? next : y;
                }
            }
            endOfA[item] = first + share < pair.end() ? a : -1;
        });
        block.sync();
        block.forEachItem([&](Index item) {
            if (item * share < count && endOfA[item] >= 0 && endOfA[item] != shared.firstOfA[item + 1]) {
                ferry::atomicExchange(shared.broken, 1, Scope::block);
            }
        });
        block.sync();
        return shared.broken != 0 ? side : 1 - side;
    }

    template <class B, class Source>
    FERRY_DETAIL_INLINE FERRY_FN static void load(B const& block, Shared& shared, int count, Source const& source) {
        block.forEach(Shape<tile>{}, count, [&](Index i) { shared.sides[0][i] = source(i); });
        block.once([&] { shared.broken = 0; });
        block.sync();
    }

    /// Sorts what `load` brought, and returns the side that holds the result.
    template <class B>
    FERRY_DETAIL_INLINE FERRY_FN int sortLoaded(B const& block, Shared& shared, int count) const {
        block.forEachItem([&](Index item) {
            int const start = static_cast<int>(item) * share;
            detail::insertionSort(shared.sides[0] + start, detail::lesser(share, count - start), compare);
        });
        block.sync();
        int side = 0;
        for (int width = share; width < count; width *= 2) {
            side = merge(block, shared, side, count, [&](int at) { return RunPair<int>::around(at, width, count); });
        }
        return side;
    }
};

template <class E, class Compare>
struct SortTiles : MergeTile<E, Compare> {
    using Base = MergeTile<E, Compare>;

    template <class B>
    FERRY_FN void operator()(B const& block, typename Base::Shared& shared) const {
        Index const first = block.index()[0] * Base::tile;
        auto const count = static_cast<int>(detail::lesser<Index>(Base::tile, this->size - first));
        Base::load(block, shared, count, [&](Index i) { return this->from[first + i]; });
        int const side = this->sortLoaded(block, shared, count);
        block.forEach(Shape<Base::tile>{}, count, [&](Index i) { this->to[first + i] = shared.sides[side][i]; });
    }
};

/// One round of merges, of runs of `width`.
struct MergePlan {
    Index* splits; // for each tile of the result, how many elements before it in its pair come from the first run
    int* broken;
    Index size;
    Index width;
    Index tile;

    /// How many elements of tile `number` come from the first run.
    FERRY_FN Index fromA(Index number) const {
        auto const pair = RunPair<Index>::around(number * tile, width, size);
        return ((number + 1) * tile < pair.end() ? splits[number + 1] : pair.sizeOfA) - splits[number];
    }
};

template <class E, class Compare>
struct FindSplits {
    FERRY_FN void operator()(Index number, MergePlan const& plan, E const* data, Compare const& compare) const {
        Index const at = number * plan.tile;
        plan.splits[number] = RunPair<Index>::around(at, plan.width, plan.size).split(data, at, compare);
        if (number == 0) {
            *plan.broken = 0;
        }
    }
};

struct CheckSplits {
    FERRY_FN void operator()(Index number, MergePlan const& plan) const {
        if (Index const count = plan.fromA(number); count < 0 || count > plan.tile) {
            ferry::atomicExchange(*plan.broken, 1);
        }
    }
};

template <class E, class Compare>
struct MergeTiles : MergeTile<E, Compare> {
    using Base = MergeTile<E, Compare>;

    template <class B>
    FERRY_FN void operator()(B const& block, typename Base::Shared& shared, MergePlan const& plan) const {
        Index const number = block.index()[0];
        Index const first = number * Base::tile;
        auto const count = static_cast<int>(detail::lesser<Index>(Base::tile, this->size - first));
        auto const pair = RunPair<Index>::around(first, plan.width, plan.size);
        bool const copies = *plan.broken != 0;
        int const fromA = copies ? count : static_cast<int>(plan.fromA(number));
        Index const a = copies ? first : pair.start + plan.splits[number];
        Index const b = first + pair.sizeOfA - plan.splits[number];
        Base::load(block, shared, count, [&](Index i) { return this->from[i < fromA ? a + i : b + i - fromA]; });
        int const side =
            this->merge(block, shared, 0, count, [&](int /*at*/) { return RunPair<int>{0, fromA, count - fromA}; });
        block.forEach(Shape<Base::tile>{}, count, [&](Index i) { this->to[first + i] = shared.sides[side][i]; });
    }
};

/// `E` has 32 bytes at most.
template <class Executor, class E, class Compare>
void mergeSort(backend::Target const& target, Scratch& scratch, E* data, Index size, Compare const& compare) {
    constexpr Index tile = MergeTile<E, Compare>::tile;
    Vec const tiles{ceilDiv(size, tile)};
    E* other = scratch.take<E>(size);
    MergePlan plan{scratch.take<Index>(tiles), scratch.take<int>(1), size, tile, tile};
    if (scratch.measuring()) {
        return;
    }
    E* sorted = data;
    for (Index width = tile; width < size; width *= 2) { // so that the last round ends in `data`
        std::swap(sorted, other);
    }
    Executor::launch(target, tiles, 0, SortTiles<E, Compare>{{data, sorted, size, compare}});
    for (; plan.width < size; plan.width *= 2, std::swap(sorted, other)) {
        Executor::forEach(target, tiles, FindSplits<E, Compare>{}, plan, static_cast<E const*>(sorted), compare);
        Executor::forEach(target, tiles, CheckSplits{}, plan);
        Executor::launch(target, tiles, 0, MergeTiles<E, Compare>{{sorted, other, size, compare}}, plan);
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::portable
FERRY_DETAIL_END_KERNEL_CODE
