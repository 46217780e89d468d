// The order in which the elements of a strided span lie in memory.
#pragma once

#include <ferry/core/box.hpp>
#include <ferry/core/strided_span.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// One row for each element, so that two spans of one extent give boxes of one shape.
template <class T, int Rank>
Box elementRows(StridedSpan<T, Rank> const& span) {
    constexpr auto unit = static_cast<Index>(sizeof(T));
    Box box = detail::boxOf(span.data(), span.size() == 0 ? 0 : unit);
    for (int d = 0; d < Rank && span.size() != 0; ++d) {
        box.extent[box.rank] = span.extent(d);
        box.stride[box.rank++] = span.extent(d) == 1 ? 0 : span.strides()[d] * unit;
    }
    return box;
}

/// The bytes that `span` covers, in no particular order.
template <class T, int Rank>
Box boxOf(StridedSpan<T, Rank> const& span) {
    return detail::normalised(detail::elementRows(span));
}

/// Swaps and reverses dimensions so that a row-major walk of one span goes up through memory.
template <int Rank>
class MemoryOrder {
public:
    template <class T>
    explicit MemoryOrder(StridedSpan<T, Rank> const& model) : extent_(model.extent()), strides_(model.strides()) {
        for (int d = 0; d < Rank; ++d) {
            int at = d;
            for (; at > 0 && weight(dimension(at - 1)) < weight(d); --at) {
                order_[at] = order_[at - 1];
            }
            order_[at] = d;
        }
    }

    /// `span` has the extent of the model.
    template <class T>
    StridedSpan<T, Rank> operator()(StridedSpan<T, Rank> const& span) const {
        T* first = span.data();
        Vec<Rank> strides = span.strides();
        for (int d = 0; d < Rank && span.size() != 0; ++d) {
            if (strides_[d] < 0 && extent_[d] > 1) {
                first += (extent_[d] - 1) * strides[d];
                strides[d] = -strides[d];
            }
        }
        return detail::permutedSpan(StridedSpan<T, Rank>(first, extent_, strides), order_);
    }

    /// How many elements `packedAt` takes.
    Index packedSize() const {
        Index size = 1;
        for (int d = 0; d < Rank; ++d) {
            size *= strides_[d] == 0 ? lesser<Index>(extent_[d], 1) : extent_[d];
        }
        return size;
    }

    /// A span like the model without its gaps, in the memory from `start` on.
    template <class T>
    StridedSpan<T, Rank> packedAt(T* start) const {
        Vec<Rank> strides;
        Index step = 1;
        for (int at = Rank - 1; at >= 0; --at) {
            if (int const d = dimension(at); strides_[d] != 0) {
                strides[d] = strides_[d] < 0 ? -step : step;
                start += strides_[d] < 0 && extent_.product() != 0 ? (extent_[d] - 1) * step : 0;
                step *= extent_[d];
            }
        }
        return {start, extent_, strides};
    }

private:
    int dimension(int at) const { return static_cast<int>(order_[at]); }

    /// Dimensions that lead nowhere come first.
    Index weight(int d) const {
        return extent_[d] <= 1 || strides_[d] == 0 ? INT64_MAX : greater(strides_[d], -strides_[d]);
    }

    Vec<Rank> extent_;
    Vec<Rank> strides_;
    Vec<Rank> order_;
};

/// Whether a plain Span can describe it.
template <class T, int Rank>
bool hasRows(StridedSpan<T, Rank> const& span) {
    return span.strides()[Rank - 1] == 1 || span.extent(Rank - 1) == 1 || span.size() == 0;
}

template <class T, int Rank>
Span<T, Rank> asRows(StridedSpan<T, Rank> const& span) {
    Vec<Rank> strides = span.strides();
    strides[Rank - 1] = 1;
    return {span.data(), span.extent(), strides};
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
