// How a GPU's thread goes through a box of any rank with no division.
#pragma once

#include <ferry/core/vec.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Every `stride`th position from a start, with additions and carries only. The first dimension runs on past its end.
template <int Rank>
struct Strider {
    Vec<Rank> extent;
    Vec<Rank> stride;
    Vec<Rank> position;

    FERRY_DETAIL_INLINE FERRY_FN Vec<Rank> next() {
        Vec<Rank> const current = position;
        bool carry = false;
        FERRY_UNROLL
        for (int d = Rank - 1; d >= 0; --d) {
            position[d] += stride[d] + (carry ? 1 : 0);
            carry = d > 0 && position[d] >= extent[d];
            position[d] -= carry ? extent[d] : 0;
        }
        return current;
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
