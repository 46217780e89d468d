// A stretch of row-major positions is a few boxes, and each box is a nest of plain loops.
#pragma once

#include <ferry/core/call.hpp>
#include <ferry/core/range.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// The positions of a range from `first` up to `last`, as boxes in order. None is empty, unless the rank is 1 and
/// there is no position.
template <int Rank>
class Boxes {
public:
    FERRY_DETAIL_OUTLINE Boxes(Range<Rank> const& range, Index first, Index last) {
        Vec<Rank> const extent = range.extent();
        Vec<Rank> position = first == 0 ? Vec<Rank>{} : detail::unflatten(first, extent);
        for (Index left = last - first; left > 0;) { // the largest box that starts at the first position left
            Range<Rank>& box = boxes_[count_++] = {range.begin + position, range.begin + position + 1};
            int d = Rank - 1;
            Index slice = 1;
            for (; d > 0 && position[d] == 0 && slice * extent[d] <= left; --d) {
                slice *= extent[d];
                box.end[d] = range.end[d];
            }
            Index const slices = lesser(extent[d] - position[d], left / slice);
            box.end[d] = box.begin[d] + slices;
            left -= slices * slice;
            for (position[d] += slices; d > 0 && position[d] == extent[d]; --d) {
                position[d] = 0;
                ++position[d - 1];
            }
        }
    }

    FERRY_DETAIL_INLINE Range<Rank> const* begin() const { return boxes_; }
    FERRY_DETAIL_INLINE Range<Rank> const* end() const { return boxes_ + count_; }

private:
    int count_ = 0;
    Range<Rank> boxes_[std::size_t{2 * Rank - 1}];
};

template <>
class Boxes<1> {
public:
    FERRY_DETAIL_INLINE Boxes(Range<1> const& range, Index first, Index last)
        : box_(range.begin[0] + first, range.begin[0] + last) {}

    FERRY_DETAIL_INLINE Range<1> const* begin() const { return &box_; }
    FERRY_DETAIL_INLINE Range<1> const* end() const { return &box_ + 1; }

private:
    Range<1> box_;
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

/// Calls `row(position, begin, end)` for each stretch of the last dimension in `boxes`. `InSheets`, and above rank 1,
/// one call stands for that stretch of several rows, which follow each other from `position` on, and has their number
/// as a fourth argument.
template <bool InSheets = false, int Rank, class F>
FERRY_DETAIL_INLINE inline void visitRows(Boxes<Rank> const& boxes, F const& row) {
    if constexpr (Rank == 1) {
        row(Vec<1>{}, boxes.begin()->begin[0], boxes.begin()->end[0]);
    } else {
        for (Range<Rank> const& found : boxes) {
            Range<Rank> box(found.begin, found.end); // not const, or g++ would keep it in memory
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
