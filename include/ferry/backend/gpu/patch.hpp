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
    return numberedFlat(Rank) ? of.x : Rank == 2 ? of.y : of.z;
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

template <int Rank>
struct Patch {
    Vec<Rank> begin;
    Triple extent;             // only x where positions are numbered flat
    std::uint32_t skipped = 0; // threads start this early in a row, so that waves are aligned as if it started at 0
    std::uint32_t turns = 1;
    std::uint32_t backward = 0; // all ones where the blocks that start first take the far end
    Divisor lengths[Rank > 3 ? Rank : 1];

    // A wave's turns follow each other in memory; a thread's rows or planes do, so a stencil finds them again.
    static constexpr std::uint32_t step = numberedFlat(Rank) ? wave : 1;

    /// The place in the grid's slowest dimension whose positions those at `slice` of so many `slices` take.
    FERRY_DETAIL_INLINE FERRY_FN std::uint32_t oriented(std::uint32_t slice, std::uint32_t slices) const {
        return (slice ^ backward) + (slices & backward);
    }

    /// The block whose positions the one at `block` of `grid` takes.
    FERRY_DETAIL_INLINE FERRY_FN Triple oriented(Triple block, Triple const& grid) const {
        gpu::slowest<Rank>(block) = oriented(gpu::slowest<Rank>(block), gpu::slowest<Rank>(grid));
        return block;
    }

    /// Turn `n` of a thread is `first + n * step`, where that is below `limit`.
    struct Start {
        std::uint32_t first, limit, row, column;
    };

    /// Of the thread at `place` in the grid, which takes `count` turns.
    FERRY_DETAIL_INLINE FERRY_FN Start startOf(Triple const& place, std::uint32_t count) const {
        std::uint32_t limit = gpu::slowest<Rank>(extent);
        std::uint32_t first = gpu::slowest<Rank>(place) * count;
        std::uint32_t const column = place.x - skipped; // wraps around before the row
        if constexpr (numberedFlat(Rank)) {
            first = (place.x - place.x % wave) * count + place.x % wave - skipped;
        } else if (column >= extent.x || (Rank == 3 && place.y >= extent.y)) {
            limit = 0;
        }
        return {first, limit, place.y, column};
    }

    /// Calls `f(position)` for those of the thread at `place`. `Turns` is 0, or else equal to `turns`. With `Narrow`
    /// they are `narrowed`.
    template <int Turns, bool Narrow = false, class F>
    FERRY_DETAIL_INLINE FERRY_FN void visit(Triple const& place, F const& f) const {
        std::uint32_t count = Turns == 0 ? turns : Turns;
        Start const start = startOf(place, count);
        std::uint32_t first = start.first;
        std::uint32_t const limit = start.limit;
        std::uint32_t const column = start.column;
        if constexpr (Turns > 0) {
            if (first < limit && (Turns == 1 || first + (Turns - 1) * step < limit)) {
                FERRY_UNROLL
                for (std::uint32_t turn = 0; turn < Turns; ++turn) {
                    f(at<Narrow>(first, turn * step, place.y, column));
                }
                // Going on to the loop below has nvcc unroll a kernel's own loops over an Index 16 times and not 4.
                // It takes registers, which stencils at rank 3 cannot spare.
                if constexpr (Rank == 3) {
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
                    f(at<Narrow>(first, 0, place.y, column));
                }
            }
        }
    }

    // `further` is added in 64 bits, so that the compiler sees which addresses the turns have in common.
    template <bool Narrow = false>
    FERRY_DETAIL_INLINE FERRY_FN Vec<Rank> at(std::uint32_t first, std::uint32_t further,
                                              [[maybe_unused]] std::uint32_t row,
                                              [[maybe_unused]] std::uint32_t column) const {
        Vec<Rank> position = begin;
        if constexpr (Rank > 3) {
            std::uint32_t const plane = gpu::advanceInPlane(position, lengths, first + further);
            position[0] += plane;
        } else {
            position[0] += first;
            if constexpr (Rank > 1) {
                position[Rank - 1] += column;
            }
            if constexpr (Rank == 3) {
                position[1] += row;
            }
        }
        if constexpr (Narrow) {
            position = gpu::narrowed(position);
        }
        position[0] += Rank > 3 ? 0 : further;
        return position;
    }
};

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
    int cut = -1;
    if constexpr (numberedFlat(Rank)) {
        needed[2] = ceilDiv(lesser(local[2], most) + skipped, Index{wave} * shape.turns) * wave;
        for (int d = Rank - 1; d >= 0; --d) {
            cut = local[2] > most && extent[d] > 1 ? d : cut;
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
    Patch<Rank> patch{range.begin, triple(local), narrow(skipped), narrow(shape.turns), 0, {}};
    if constexpr (Rank > 3) {
        for (int d = 1; d < Rank; ++d) {
            patch.lengths[d] = Divisor(narrow(extent[d]));
        }
    }
    launch(patch, triple(ceilDiv(needed, threads)), triple(threads));
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
FERRY_DETAIL_END_KERNEL_CODE
