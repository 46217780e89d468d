// A grid of blocks on a GPU. One that exceeds the hardware's is cut into several, so no kernel loops for that.
#pragma once

#include <ferry/core/vec.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu {

/// Any rank as planes, rows and columns: the last two dimensions, and all before them as one.
template <int Rank>
FERRY_FN Vec<3> fold(Vec<Rank> const& extent) {
    Vec<3> folded{1, 1, extent[Rank - 1]};
    for (int d = 0; d < Rank - 1; ++d) {
        folded[d == Rank - 2 ? 1 : 0] *= extent[d];
    }
    return folded;
}

template <int Rank>
FERRY_DETAIL_INLINE FERRY_FN inline Vec<Rank> unfold(Index plane, Index row, Index column, Vec<Rank> const& extent) {
    Vec<Rank> position;
    position[Rank - 1] = column;
    if constexpr (Rank > 1) {
        position[Rank - 2] = row;
    }
    if constexpr (Rank > 2) {
        for (int d = Rank - 3; d > 0; --d) {
            position[d] = plane % extent[d];
            plane /= extent[d];
        }
        position[0] = plane;
    }
    return position;
}

/// Calls `launch(extent)` for each part of a folded grid, with `first` set to its first block.
template <class Launch>
FERRY_DETAIL_INLINE inline void eachPart(Vec<3> const& blocks, Index maxColumns, Vec<3>& first, Launch const& launch) {
    Vec<3> const most{65535, 65535, maxColumns};
    auto const part = [&](int d) { return lesser(blocks[d] - first[d], most[d]); };
    for (first[0] = 0; first[0] < blocks[0]; first[0] += most[0]) {
        for (first[1] = 0; first[1] < blocks[1]; first[1] += most[1]) {
            for (first[2] = 0; first[2] < blocks[2]; first[2] += most[2]) {
                launch(Vec<3>{part(0), part(1), part(2)});
            }
        }
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
