// Which positions a GPU's thread takes, in the part of a range that one grid covers.
#pragma once

#include <ferry/backend/gpu/divisor.hpp>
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

/// The same number, which fits 32 bits. nvcc multiplies two such in one instruction only where it sees them widened,
/// and it would make a mask of a plain cast. Up to rank 3 that hides too much of what a stencil's turns have in common.
FERRY_DETAIL_INLINE FERRY_FN inline Index widened(Index number) {
    auto low = static_cast<std::uint32_t>(number); // NOLINT(misc-const-correctness)
#if FERRY_DETAIL_NVCC_DEVICE_PASS
    asm("" : "+r"(low));
#endif
    return low;
}

/// Much of a kernel's work is with indices, and takes half the instructions where the compiler knows that they fit an
/// `int`. This tells it so, of a position that has no index below 0 or beyond that.
template <int Rank>
FERRY_DETAIL_INLINE FERRY_FN inline Vec<Rank> narrowed(Vec<Rank> position) {
    FERRY_UNROLL
    for (int d = 0; d < Rank; ++d) {
        position[d] = Rank > 3 ? gpu::widened(position[d]) : position[d] & INT32_MAX;
    }
    return position;
}

/// Above rank 3 the grid has too few dimensions, so its rows are numbered through. Each has one or more **stacks**: the
/// threads whose first turns have the same first index, or `inOrder` the positions that have.
template <int Rank>
struct Patch {
    Vec<Rank> begin;
    Triple extent;             // above rank 3, y is the first extent; z the inner one, or 1; x the product of the rest
    std::uint32_t skipped = 0; // threads start this early in a row, so that waves are aligned as if it started at 0
    std::uint32_t turns = 1;
    std::uint32_t backward = 0;           // all ones where the blocks that start first take the far end
    std::uint32_t stacks = 1;             // in a row of the grid
    Divisor lengths[Rank > 3 ? Rank : 1]; // of a stack, from dimension 1 on

    template <int Along>
    static constexpr std::uint32_t step = Rank == 1 || Along == inOrder ? wave : 1;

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
    template <int Along>
    FERRY_DETAIL_INLINE FERRY_FN Start startOf(Triple const& place, std::uint32_t count) const {
        Start start{gpu::slowest<Rank>(place) * count, gpu::slowest<Rank>(extent), begin};
        if constexpr (step<Along> == wave) {
            start.first = (place.x - place.x % wave) * count + place.x % wave - skipped;
            if constexpr (Rank > 3) {
                start.limit = lesser(stacks, extent.y - place.y * stacks) * extent.x;
                start.base[0] += Index{place.y * stacks};
            }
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

    /// Calls `f(position)` for those of the thread at `place`. `Turns` is 0 for the general kernel, or else equal to
    /// `turns`. With `Narrow` they are `narrowed`.
    template <int Turns, bool Narrow = false, int Along = Turns == 0 ? generalWay(Rank) : 0, class F>
    FERRY_DETAIL_INLINE FERRY_FN void visit(Triple const& place, F const& f) const {
        std::uint32_t count = Turns == 0 ? turns : Turns;
        Start const start = startOf<Along>(place, count);
        std::uint32_t first = start.first;
        std::uint32_t const limit = start.limit;
        if constexpr (Turns > 0) {
            if (first < limit && (Turns == 1 || first + (Turns - 1) * step<Along> < limit)) {
                Vec<Rank> const origin = at<Along, Narrow>(start, first);
                FERRY_UNROLL
                for (std::uint32_t turn = 0; turn < Turns; ++turn) {
                    Vec<Rank> position = origin;
                    position[Along] += Index{turn} * step<Along>; // in 64 bits, so the compiler sees common addresses
                    f(position);
                }
                // Going on to the loop below has nvcc unroll a kernel's own loops over an Index 16 times and not 4.
                // It takes registers, which kernels from rank 3 on cannot spare.
                if constexpr (Rank >= 3) {
                    return;
                }
                count = 0;
                first += Turns * step<Along>;
            }
        }
        if constexpr (Turns != 1) {
            FERRY_DETAIL_ROLLED
            for (; count > 0; --count, first += step<Along>) {
                if (first < limit) {
                    f(at<Along, Narrow>(start, first));
                }
            }
        }
    }

    template <int Along, bool Narrow = false>
    FERRY_DETAIL_INLINE FERRY_FN Vec<Rank> at(Start const& start, std::uint32_t beyond) const {
        Vec<Rank> position = start.base;
        if constexpr (Along == inOrder) {
            beyond = gpu::advanceInPlane(position, lengths, beyond);
        }
        position[Along == inOrder ? 0 : Along] += beyond;
        return Narrow ? gpu::narrowed(position) : position;
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
FERRY_DETAIL_END_KERNEL_CODE
