// A stretch of row-major positions is a few boxes, and each box is a nest of plain loops.
#pragma once

#include <ferry/core/call.hpp>
#include <ferry/core/range.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Cuts the positions from `first` up to `last` into at most 2 Rank - 1 boxes, in order.
template <int Rank>
class Boxes {
public:
    FERRY_DETAIL_OUTLINE Boxes(Range<Rank> const& range, Index first, Index last)
        : origin_(range.begin), extent_(range.extent()),
          position_(first == 0 ? Vec<Rank>{} : detail::unflatten(first, extent_)), left_(last - first) {}

    bool done() const { return left_ == 0; }

    /// The largest box that starts at the first position left. It is not empty.
    FERRY_DETAIL_OUTLINE Range<Rank> next() {
        Range<Rank> box(origin_ + position_, origin_ + position_ + 1);
        int d = Rank - 1;
        Index slice = 1;
        for (; d > 0 && position_[d] == 0 && slice * extent_[d] <= left_; --d) {
            slice *= extent_[d];
            box.end[d] = origin_[d] + extent_[d];
        }
        Index const slices = lesser(extent_[d] - position_[d], left_ / slice);
        box.end[d] = box.begin[d] + slices;
        left_ -= slices * slice;
        for (position_[d] += slices; d > 0 && position_[d] == extent_[d]; --d) {
            position_[d] = 0;
            ++position_[d - 1];
        }
        return box;
    }

private:
    Vec<Rank> origin_;
    Vec<Rank> extent_;
    Vec<Rank> position_;
    Index left_;
};

template <bool InSheets, int D, int Rank, class F>
FERRY_DETAIL_INLINE inline void visitRowsOfBox(Range<Rank> const& box, Vec<Rank>& position, F const& row) {
    if constexpr (D + 1 == Rank) {
        row(position, box.begin[D], box.end[D]);
    } else if constexpr (InSheets && D + 2 == Rank) {
        position[D] = box.begin[D];
        row(position, box.begin[D + 1], box.end[D + 1], box.end[D] - box.begin[D]);
    } else {
        for (Index i = box.begin[D]; i < box.end[D]; ++i) {
            position[D] = i;
            detail::visitRowsOfBox<InSheets, D + 1>(box, position, row);
        }
    }
}

/// Calls `row(position, begin, end)` for each stretch of the last dimension among the positions of `range` whose
/// row-major numbers are from `first` up to `last`. `InSheets`, and above rank 1, one call stands for that stretch of
/// several rows, which follow each other from `position` on, and has their number as a fourth argument.
template <bool InSheets = false, int Rank, class F>
FERRY_DETAIL_INLINE inline void visitRows(Range<Rank> const& range, Index first, Index last, F const& row) {
    if constexpr (Rank == 1) {
        row(Vec<1>{}, range.begin[0] + first, range.begin[0] + last);
    } else {
        for (Boxes<Rank> boxes(range, first, last); !boxes.done();) {
            Range<Rank> const found = boxes.next();
            Range<Rank> const box(found.begin, found.end); // a copy whose address no call has seen stays in registers
            Vec<Rank> position;
            detail::visitRowsOfBox<InSheets, 0>(box, position, row);
        }
    }
}

namespace cpu {

template <int Rank, class Kernel, class... Args>
FERRY_DETAIL_INLINE inline void callKernel(Vec<Rank> const& position, Kernel const& kernel, Args const&... args) {
    FERRY_DETAIL_AT(position, position, detail::callAt(kernel, position, args...));
}

} // namespace cpu
} // namespace ferry::inline FERRY_DETAIL_ABI::detail
