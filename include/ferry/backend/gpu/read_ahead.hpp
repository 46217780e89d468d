// A kernel with many registers, or with loads behind branches, has too few loads in flight to keep the memory busy. So
// its blocks can ask the cache for what the blocks that start a little later will read. That takes no registers.
#pragma once

#include <ferry/backend/gpu/patch.hpp>
#include <ferry/backend/gpu/sweeps.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu {

/// The blocks with one place in the grid's slowest dimension are a slice. A sweep is cut into equal pieces, one for
/// each block; from rank 3 on, one for each block and turn where the turns lie in different planes.
struct ReadAhead {
    static constexpr int fraction = 16;        // bits
    static constexpr Index distance = 3 << 20; // in bytes of all sweeps: about what the memory delivers in its latency

    static constexpr std::uint32_t together = 16; // a block asks for so many pieces or none: requests take time

    struct Pieces {
        std::byte const* start;
        std::uint32_t bytes; // of each, with a `fraction`
        std::uint32_t count; // of those at which a request may begin
    };

    std::uint32_t sweeps = 0;
    std::uint32_t blocksOn = 0; // the distance
    std::uint32_t slicesOn = 0;
    Pieces pieces[mostSweeps];

    /// Calls `ask(address, bytes)` with multiples of 16, if this thread of the block that starts as `block` is to.
    template <int Turns, int Along = 0, int Rank, class Ask>
    FERRY_DETAIL_INLINE FERRY_FN void request(Patch<Rank> const& patch, Triple const& block, Triple const& grid,
                                              std::uint32_t thread, Ask const& ask) const {
        constexpr std::uint32_t planes = Rank >= 3 && Along == 0 ? Turns : 1;
        std::uint32_t const width = blocksInSlice<Rank>(grid);
        std::uint32_t const slices = gpu::slowest<Rank>(grid);
        std::uint32_t place = (Rank == 1 ? 0 : Rank == 3 ? block.y * grid.x + block.x : block.x) + blocksOn;
        std::uint32_t slice = gpu::slowest<Rank>(block) + slicesOn + (place >= width ? 1 : 0);
        place -= place >= width ? width : 0;
        if (slice >= slices) {
            return;
        }
        slice = patch.oriented(slice, slices);
        std::uint32_t const piece = (slice * planes + thread % planes) * width + place;
        if (piece % together == 0 && thread < sweeps * planes) {
            Pieces const& own = pieces[thread / planes];
            if (piece < own.count) {
                ask(own.start + (std::uint64_t{piece} * own.bytes >> fraction & ~std::uint64_t{15}), bytesAsked(own));
            }
        }
    }

#if !FERRY_DETAIL_NVCC_DEVICE_PASS
    /// For a launch of all the loop, whose first index goes on by `share` of its length from one slice to the next.
    FERRY_DETAIL_OUTLINE void plan(Sweeps const& all, Ahead which, double share, Index planes, Index width,
                                   bool backward) {
        double eachBlock = 0;
        for (int i = 0; i < all.count(which); ++i) {
            Sweep const& sweep = all[i];
            auto const swept = static_cast<double>(sweep.bytes - sweep.halo);
            double const bytes = swept * share / static_cast<double>(planes * width);
            if (bytes >= 1 && bytes < 1 << (32 - fraction)) {
                // A stencil first meets a plane at its leading side.
                Index skipped = backward ? 0 : sweep.halo;
                skipped += -reinterpret_cast<Index>(sweep.start + skipped) & 15;
                Pieces& own = pieces[sweeps++];
                own = {sweep.start + skipped, static_cast<std::uint32_t>(bytes * (1 << fraction)), 0};
                Index const room = greater<Index>(sweep.bytes - skipped - bytesAsked(own), 0);
                own.count = static_cast<std::uint32_t>(lesser<Index>((room << fraction) / own.bytes, INT32_MAX));
                eachBlock += bytes * static_cast<double>(planes);
            }
        }
        Index const blocks = sweeps == 0 ? 0 : static_cast<Index>(distance / eachBlock);
        blocksOn = static_cast<std::uint32_t>(blocks % width);
        slicesOn = static_cast<std::uint32_t>(blocks / width);
    }

    template <int Rank>
    void plan(Sweeps const& all, LaunchShape const& shape, Patch<Rank> const& patch, Triple const& grid,
              Triple const& threads) {
        Index const turns = shape.along(Rank) == 0 ? shape.turns : 1; // along the first dimension
        auto const each = static_cast<double>(turns * patch.stacks * gpu::slowest<Rank>(threads));
        plan(all, shape.ahead, each / gpu::slowest<Rank>(patch.extent), Rank >= 3 ? turns : 1,
             blocksInSlice<Rank>(grid), patch.backward != 0);
    }
#endif

private:
    template <int Rank>
    FERRY_DETAIL_INLINE FERRY_FN static std::uint32_t blocksInSlice(Triple const& grid) {
        return Rank == 1 ? 1 : Rank == 3 ? grid.x * grid.y : grid.x;
    }

    FERRY_DETAIL_INLINE FERRY_FN static std::uint32_t bytesAsked(Pieces const& own) {
        return (own.bytes / ((1U << fraction) / together) + 16) & ~15U;
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
FERRY_DETAIL_END_KERNEL_CODE
