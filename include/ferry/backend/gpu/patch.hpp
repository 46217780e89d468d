// Which positions a GPU's thread takes. A range is cut into patches whose own coordinates fit 32 bits and one grid.
#pragma once

#include <ferry/backend/gpu/launch_shape.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu {

/// Numbers of threads or of blocks, and a thread's place among them, with the last dimension first as in `dim3`.
struct Triple {
    std::uint32_t x = 1;
    std::uint32_t y = 1;
    std::uint32_t z = 1;
};

/// The one of the three that follows the first index of a loop.
template <int Rank, class AnyTriple>
FERRY_DETAIL_INLINE FERRY_FN inline auto& slowest(AnyTriple& of) {
    return Rank == 1 ? of.x : Rank == 3 ? of.z : of.y;
}

/// Much of a kernel's work is with indices, and takes half the instructions where the compiler knows that they fit an
/// `int`. This tells it so, of a position that has no index below 0 or beyond that.
template <int Rank>
FERRY_DETAIL_INLINE FERRY_FN inline Vec<Rank> narrowed(Vec<Rank> position) {
    FERRY_UNROLL
    for (int d = 0; d < Rank; ++d) {
        position[d] &= Rank > 3 ? UINT32_MAX : INT32_MAX;
    }
    return position;
}

/// Above rank 3 the grid has too few dimensions, so its rows are numbered through. Each has one or more **stacks**: the
/// threads whose first turns have the same first index.
template <int Rank>
struct Patch {
    Vec<Rank> begin;
    Triple extent;             // above rank 3: y is the first, z any inner one with turns, and x all others together
    std::uint32_t skipped = 0; // threads start this early in a row, so that waves are aligned as if it started at 0
    std::uint32_t turns = 1;
    std::uint32_t backward = 0; // all ones where the blocks that start first take the far end
    std::uint32_t stacks = 1;   // in a row of the grid
    Divisor lengths[Rank > 3 ? Rank : 1];

    // At rank 1 a wave's turns follow each other in memory. Else a thread's differ in one outer index, so they share
    // most of the work of finding their elements, and a stencil finds those again.
    static constexpr std::uint32_t step = Rank == 1 ? wave : 1;

    /// The place in the grid's slowest dimension whose positions those at `slice` of so many `slices` take.
    FERRY_DETAIL_INLINE FERRY_FN std::uint32_t oriented(std::uint32_t slice, std::uint32_t slices) const {
        return (slice ^ backward) + (slices & backward);
    }

    /// The block whose positions the one at `block` of `grid` takes.
    FERRY_DETAIL_INLINE FERRY_FN Triple oriented(Triple block, Triple const& grid) const {
        gpu::slowest<Rank>(block) = oriented(gpu::slowest<Rank>(block), gpu::slowest<Rank>(grid));
        return block;
    }

    /// Turn `n` of a thread lies `first + n * step` beyond `base`, where that is below `limit`.
    struct Start {
        std::uint32_t first, limit;
        Vec<Rank> base;
    };

    /// Of the thread at `place` in the grid, which takes `count` turns along a dimension.
    template <int Along = 0>
    FERRY_DETAIL_INLINE FERRY_FN Start startOf(Triple const& place, std::uint32_t count) const {
        Start start{gpu::slowest<Rank>(place) * count, gpu::slowest<Rank>(extent), begin};
        if constexpr (Rank == 1) {
            start.first = (place.x - place.x % wave) * count + place.x % wave - skipped;
        } else if constexpr (Rank > 3) {
            Vec<Rank> own;
            std::uint32_t const inRow = gpu::advanceInPlane(own, lengths, place.x);
            std::uint32_t const stack = place.y * stacks + inRow;
            own[0] = stack;
            start.first = static_cast<std::uint32_t>(own[Along]) * count;
            start.limit = inRow >= stacks ? 0 : Along == 0 ? extent.y : stack < extent.y ? extent.z : 0;
            own[Along] = 0;
            start.base += own;
        } else {
            std::uint32_t const column = place.x - skipped; // wraps around before the row
            start.base[Rank - 1] += column;
            if constexpr (Rank == 3) {
                start.base[1] += place.y;
            }
            if (column >= extent.x || (Rank == 3 && place.y >= extent.y)) {
                start.limit = 0;
            }
        }
        return start;
    }

    /// Calls `f(position)` for those of the thread at `place`. `Turns` is 0, or else equal to `turns`. With `Narrow`
    /// they are `narrowed`.
    template <int Turns, bool Narrow = false, int Along = 0, class F>
    FERRY_DETAIL_INLINE FERRY_FN void visit(Triple const& place, F const& f) const {
        std::uint32_t count = Turns == 0 ? turns : Turns;
        Start const start = startOf<Along>(place, count);
        std::uint32_t first = start.first;
        std::uint32_t const limit = start.limit;
        if constexpr (Turns > 0) {
            if (first < limit && (Turns == 1 || first + (Turns - 1) * step < limit)) {
                Vec<Rank> const origin = at<Narrow, Along>(start, first);
                FERRY_UNROLL
                for (std::uint32_t turn = 0; turn < Turns; ++turn) {
                    Vec<Rank> position = origin;
                    position[Along] += Index{turn} * step; // in 64 bits, so that the compiler sees common addresses
                    f(position);
                }
                // Going on to the loop below has nvcc unroll a kernel's own loops over an Index 16 times and not 4.
                // It takes registers, which kernels from rank 3 on cannot spare.
                if constexpr (Rank >= 3) {
                    return;
                }
                count = 0;
                first += Turns * step;
            }
        }
        if constexpr (Turns != 1) {
            FERRY_DETAIL_ROLLED
            for (; count > 0; --count, first += step) {
                if (first < limit) {
                    f(at<Narrow, Along>(start, first));
                }
            }
        }
    }

    template <bool Narrow = false, int Along = 0>
    FERRY_DETAIL_INLINE FERRY_FN static Vec<Rank> at(Start const& start, std::uint32_t beyond) {
        Vec<Rank> position = start.base;
        position[Along] += beyond;
        return Narrow ? gpu::narrowed(position) : position;
    }
};

/// Of `all` stacks with so many `threads` each. A row of the grid is to be long enough that its last block wastes
/// little, and with a power of two the waves of most rows are aligned.
inline Index stacksInRow(Index all, Index threads) {
    Index stacks = 1;
    while (stacks < all && (stacks * threads <= 4096 || all > 65535 * stacks)) {
        stacks *= 2;
    }
    return lesser(stacks, all);
}

/// Calls `launch(patch, blocks, threads)` for patches that make up `range`, which is not empty.
template <int Rank, class Launch>
void eachPatch(Range<Rank> const& range, LaunchShape const& shape, Launch const& launch) {
    constexpr Index most = Index{1} << 30;
    auto const narrow = [](Index n) { return static_cast<std::uint32_t>(n); };
    auto const triple = [&](Vec<3> const& v) { return Triple{narrow(v[2]), narrow(v[1]), narrow(v[0])}; };
    Vec<Rank> const extent = range.extent();
    Index const skipped = Rank <= 3 && extent[Rank - 1] >= 4 * wave ? range.begin[Rank - 1] & (wave - 1) : 0;
    Vec<3> local{1, 1, extent.product()};
    Vec<3> needed{1, 1, 1};
    Vec<3> threads{1, 1, shape.threads};
    Vec<Rank> lengths = extent; // in threads
    Index stacks = 1;
    int cut = -1;
    if constexpr (Rank == 1) {
        needed[2] = ceilDiv(lesser(local[2], most) + skipped, Index{wave} * shape.turns) * wave;
        cut = local[2] > most ? 0 : -1;
    } else if constexpr (Rank > 3) {
        int const along = shape.inner ? gpu::innerDimension(Rank) : 0;
        Index const inner = shape.inner ? extent[along] : 1;
        local = {inner, extent[0], local[2] / (inner * extent[0])};
        lengths[along] = ceilDiv(extent[along], shape.turns);
        Index const each = lengths.product() / lengths[0];
        stacks = gpu::stacksInRow(lengths[0], each);
        needed = {1, ceilDiv(lengths[0], stacks), stacks * each};
        for (int d = Rank - 1; d >= 0; --d) {
            cut = extent[d] > most || (needed[2] > most && (d == 0 ? stacks : extent[d]) > 1) ? d : cut;
        }
    } else {
        local = {Rank == 3 ? extent[0] : 1, extent[Rank - 2], extent[Rank - 1]};
        needed = {local[0], local[1], lesser(local[2], most) + skipped};
        needed[3 - Rank] = ceilDiv(needed[3 - Rank], shape.turns);
        threads = blockFor(shape, needed);
        for (int d = 0; d < Rank; ++d) {
            int const axis = d + 3 - Rank;
            cut = local[axis] > most || (axis < 2 && needed[axis] > 65535 * threads[axis]) ? d : cut;
        }
    }
    if (cut >= 0) {
        Range<Rank> low = range;
        Range<Rank> high = range;
        low.end[cut] = high.begin[cut] = range.begin[cut] + extent[cut] / 2;
        gpu::eachPatch(low, shape, launch);
        gpu::eachPatch(high, shape, launch);
        return;
    }
    Patch<Rank> patch{range.begin, triple(local), narrow(skipped), narrow(shape.turns), 0, narrow(stacks), {}};
    if constexpr (Rank > 3) {
        for (int d = 1; d < Rank; ++d) {
            patch.lengths[d] = Divisor(narrow(lengths[d]));
        }
    }
    launch(patch, triple(ceilDiv(needed, threads)), triple(threads));
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
FERRY_DETAIL_END_KERNEL_CODE
