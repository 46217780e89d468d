// The geometry of pitched memory, free of element types.
#pragma once

#include <ferry/core/span.hpp>
#include <ferry/support/exchange.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Rows of `rowBytes` contiguous bytes, arranged in `rank` outer dimensions whose strides are in bytes.
struct Box {
    std::byte* data = nullptr;
    Index rowBytes = 0;
    int rank = 0;
    Index extent[maxRank + 1]{}; // elements and their parts may each be a dimension too
    Index stride[maxRank + 1]{};

    FERRY_FN Index rows() const {
        Index count = 1;
        for (int d = 0; d < rank; ++d) {
            count *= extent[d];
        }
        return count;
    }

    FERRY_FN Index bytes() const { return rows() * rowBytes; }

    /// The start of row `number`, counted row-major.
    FERRY_FN std::byte* row(Index number) const {
        Index offset = 0;
        for (int d = rank - 1; d > 0; --d) {
            offset += number % extent[d] * stride[d];
            number /= extent[d];
        }
        return data + offset + number * stride[0];
    }

    /// The lowest address in a box that is not empty.
    FERRY_DETAIL_OUTLINE std::uintptr_t low() const {
        Index offset = 0;
        for (int d = 0; d < rank; ++d) {
            offset += lesser<Index>(stride[d], 0) * (extent[d] - 1);
        }
        return reinterpret_cast<std::uintptr_t>(data) + static_cast<std::uintptr_t>(offset);
    }

    /// One past the highest address in a box that is not empty.
    FERRY_DETAIL_OUTLINE std::uintptr_t high() const {
        Index offset = rowBytes;
        for (int d = 0; d < rank; ++d) {
            offset += greater<Index>(stride[d], 0) * (extent[d] - 1);
        }
        return reinterpret_cast<std::uintptr_t>(data) + static_cast<std::uintptr_t>(offset);
    }

    FERRY_DETAIL_OUTLINE void removeDimension(int dimension) {
        --rank;
        for (int d = dimension; d < rank; ++d) {
            extent[d] = extent[d + 1];
            stride[d] = stride[d + 1];
        }
        extent[rank] = stride[rank] = 0;
    }

    /// The same shape without gaps, at `start`.
    FERRY_DETAIL_OUTLINE Box packedAt(void* start) const {
        Box packed = *this;
        packed.data = static_cast<std::byte*>(start);
        Index step = rowBytes;
        for (int d = rank - 1; d >= 0; --d) {
            packed.stride[d] = step;
            step *= extent[d];
        }
        return packed;
    }

    bool operator==(Box const&) const = default;
};

inline Box boxOf(void const* data, Index bytes) {
    return {static_cast<std::byte*>(const_cast<void*>(data)), bytes};
}

/// Makes a new `box` that of `span`, where it lies.
template <class T, int Rank>
void setBox(Box& box, Span<T, Rank> const& span) {
    constexpr auto unit = static_cast<Index>(sizeof(T));
    box.data = static_cast<std::byte*>(const_cast<void*>(static_cast<void const*>(span.data())));
    Vec<Rank> const extent = span.extent();
    box.rowBytes = extent[Rank - 1] * unit;
    box.rank = Rank - 1;
    for (int d = 0; d < Rank - 1; ++d) {
        box.extent[d] = extent[d];
        box.stride[d] = span.strides()[d] * unit;
    }
}

template <class T, int Rank>
Box boxOf(Span<T, Rank> const& span) {
    Box box;
    detail::setBox(box, span);
    return box;
}

/// Rewrites two boxes of one shape with the fewest dimensions that both allow, keeping the order of their bytes.
FERRY_DETAIL_OUTLINE inline void collapse(Box& a, Box& b) {
    for (int d = a.rank - 1; d >= 0; --d) {
        bool const last = d + 1 == a.rank;
        auto const follows = [&](Box const& box) {
            return box.stride[d] == (last ? box.rowBytes : box.stride[d + 1] * box.extent[d + 1]);
        };
        if (a.extent[d] == 1 || (follows(a) && follows(b))) {
            (last ? a.rowBytes : a.extent[d + 1]) *= a.extent[d];
            (last ? b.rowBytes : b.extent[d + 1]) *= b.extent[d];
            a.removeDimension(d);
            b.removeDimension(d);
        }
    }
}

FERRY_DETAIL_OUTLINE inline Box collapsed(Box const& whole) {
    Box box = whole;
    Box twin = whole;
    collapse(box, twin);
    return box;
}

/// The same set of bytes, with positive strides in falling order.
FERRY_DETAIL_OUTLINE inline Box normalised(Box const& given) {
    Box box = given;
    for (int d = box.rank - 1; d >= 0; --d) {
        if (box.stride[d] < 0) {
            box.data += box.stride[d] * (box.extent[d] - 1);
            box.stride[d] = -box.stride[d];
        } else if (box.stride[d] == 0) {
            box.extent[d] = 1;
        }
        for (int e = d; e + 1 < box.rank && box.stride[e] < box.stride[e + 1]; ++e) {
            box.stride[e + 1] = detail::exchange(box.stride[e], box.stride[e + 1]);
            box.extent[e + 1] = detail::exchange(box.extent[e], box.extent[e + 1]);
        }
    }
    return collapsed(box);
}

FERRY_DETAIL_OUTLINE inline bool hullsMeet(Box const& a, Box const& b) {
    return a.low() < b.high() && b.low() < a.high();
}

/// Whether two normalised boxes share a byte. Peels the widest stride, and tries only the slabs that can meet.
FERRY_DETAIL_OUTLINE inline bool normalisedOverlap(Box const& a, Box const& b) {
    if (!hullsMeet(a, b)) {
        return false;
    }
    if (a.rank == 0 && b.rank == 0) {
        return true;
    }
    if (a.stride[0] < b.stride[0]) {
        return normalisedOverlap(b, a);
    }
    Index const stride = a.stride[0];
    Box slab = a;
    slab.removeDimension(0);
    Box other = b;
    Index first = 0;
    if (b.stride[0] == stride) { // only the difference of the two slab numbers matters
        first = 1 - b.extent[0];
        other.removeDimension(0);
    }
    first = greater(first, static_cast<Index>(other.low() - slab.high()) / stride);
    Index const last = lesser(a.extent[0] - 1, static_cast<Index>(other.high() - slab.low()) / stride);
    for (Index i = first; i <= last; ++i) {
        slab.data = a.data + i * stride;
        if (normalisedOverlap(slab, other)) {
            return true;
        }
    }
    return false;
}

/// Whether two boxes that are not empty share a byte. Interleaved boxes do not.
inline bool overlap(Box const& a, Box const& b) {
    return hullsMeet(a, b) && normalisedOverlap(normalised(a), normalised(b));
}

/// Cuts boxes of one shape, in order, into boxes of at most `limit` bytes.
class Pieces {
public:
    FERRY_DETAIL_OUTLINE Pieces(Box const& shape, Index limit) : cut_(shape.rank), step_(limit) {
        Index inner = shape.rowBytes;
        while (cut_ > 0 && inner <= limit) {
            --cut_;
            step_ = limit / inner;
            inner *= shape.extent[cut_];
        }
        length_ = cut_ == shape.rank ? shape.rowBytes : shape.extent[cut_];
        count_ = perLine_ = ceilDiv(length_, step_);
        for (int d = 0; d < cut_; ++d) {
            count_ *= shape.extent[d];
        }
    }

    Index count() const { return count_; }

    FERRY_DETAIL_OUTLINE Box piece(Box box, Index number) const {
        Index const start = number % perLine_ * step_;
        number /= perLine_;
        for (int d = cut_ - 1; d >= 0; --d) {
            box.data += number % box.extent[d] * box.stride[d];
            number /= box.extent[d];
            box.removeDimension(d);
        }
        box.data += start * (box.rank == 0 ? 1 : box.stride[0]);
        (box.rank == 0 ? box.rowBytes : box.extent[0]) = lesser(step_, length_ - start);
        return box;
    }

private:
    int cut_; // the dimension that is cut; those before it are walked one by one
    Index step_;
    Index length_ = 0;
    Index perLine_ = 0;
    Index count_ = 0;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
