// How a CPU's loop tests whether its arrays have one shape, and lets the compiler know it.
#pragma once

#include <ferry/core/vec.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Whether the positions of a loop are taken to run over the last dimensions of an array. In a loop of rank 1, an array
/// of higher rank more often has a row for each position.
FERRY_DETAIL_INLINE constexpr bool spansLoop(int arrayRank, int loopRank) {
    return loopRank == 1 ? arrayRank == 1 : arrayRank >= loopRank;
}

/// The last `rank` extents of the first Span that spans a loop, and whether the later ones have the same.
struct CommonShape {
    int rank;
    bool withStrides = false; // whether those count too
    int extents[maxRank] = {};
    Index strides[maxRank] = {};
    bool found = false;
    bool same = true;

    /// `d` is negative before the last `rank` dimensions. Where the numbers from here `replace` equal ones, the
    /// compiler knows those of all Spans to be the same.
    FERRY_DETAIL_INLINE void match(int d, Index& extent, Index& stride, bool replace) {
        if (d < 0) {
            return;
        }
        extents[d] = found ? extents[d] : static_cast<int>(extent);
        same &= extent == extents[d];
        extent = replace ? extents[d] : extent;
        if (withStrides && d < rank - 1) {
            strides[d] = found ? strides[d] : stride;
            same &= stride == strides[d];
            stride = replace ? strides[d] : stride;
        }
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
