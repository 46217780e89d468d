// Cuts a range into patches whose own coordinates fit 32 bits and one grid, and finds that grid for each.
#pragma once

#include <ferry/backend/gpu/patch.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu {

/// For `all` stacks of this `size`. A row of the grid is to be long enough that its last block, which takes so `many`,
/// wastes little. It has at `least` so many stacks and a power of two of them, which aligns the waves of most rows.
inline Index stacksInRow(Index all, Index size, Index many, Index least) {
    Index stacks = least;
    while (stacks < all && (stacks * size <= 16 * greater<Index>(many, 256) || all > 65535 * stacks)) {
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
    Vec<Rank> lengths = extent;
    Index stacks = 1;
    int cut = -1;
    if constexpr (Rank == 1) {
        needed[2] = ceilDiv(lesser(local[2], most) + skipped, Index{wave} * shape.turns) * wave;
        cut = local[2] > most ? 0 : -1;
    } else if constexpr (Rank > 3) {
        int const along = shape.along(Rank);
        local = {along > 0 ? extent[along] : 1, extent[0], local[2] / extent[0]};
        local[2] /= local[0];
        if (along == inOrder) {
            stacks = gpu::stacksInRow(extent[0], local[2], Index{shape.threads} * shape.turns, wave);
            needed[2] = ceilDiv(stacks * local[2], Index{wave} * shape.turns) * wave;
        } else {
            lengths[along] = ceilDiv(extent[along], shape.turns);
            Index const size = lengths.product() / lengths[0];
            stacks = gpu::stacksInRow(lengths[0], size, shape.threads, 1);
            needed[2] = stacks * size;
        }
        needed[1] = ceilDiv(lengths[0], stacks);
        bool const tooLong = stacks * local[0] * local[2] > most;
        for (int d = Rank - 1; d >= 0; --d) {
            cut = extent[d] > most || (tooLong && (d == 0 ? stacks : extent[d]) > 1) ? d : cut;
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
