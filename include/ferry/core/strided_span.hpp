// What a kernel sees of memory whose last dimension has any stride.
#pragma once

#include <ferry/core/span.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {

/// A `Span` with any stride in every dimension, such as a column or a column-major array.
template <class T, int Rank = 1>
class StridedSpan {
public:
    /// The element type, with its const.
    using Element = T;
    /// The number of dimensions.
    static constexpr int rank = Rank;

    /// Empty.
    constexpr StridedSpan() = default;

    /// `strides` are in elements, and may be negative.
    FERRY_FN constexpr StridedSpan(T* data, Vec<Rank> const& extent, Vec<Rank> const& strides)
        : data_(data), extent_(extent), strides_(strides) {}

    /// The elements of a plain `Span`.
    template <detail::AddsConst<T> U>
    FERRY_FN constexpr StridedSpan(Span<U, Rank> const& other)
        : StridedSpan(other.data(), other.extent(), other.strides()) {}

    /// Adds const to the elements.
    template <detail::AddsConst<T> U>
    FERRY_FN constexpr StridedSpan(StridedSpan<U, Rank> const& other)
        : StridedSpan(other.data(), other.extent(), other.strides()) {}

    /// The element at position 0.
    FERRY_FN constexpr T* data() const { return data_; }
    /// The number of elements in each dimension.
    FERRY_FN constexpr Vec<Rank> extent() const { return extent_; }
    /// The number of elements in one dimension.
    FERRY_FN constexpr Index extent(int dimension) const { return extent_[dimension]; }
    /// The number of elements.
    FERRY_FN constexpr Index size() const { return extent_.product(); }
    /// The distance between neighbours in each dimension, in elements.
    FERRY_FN constexpr Vec<Rank> strides() const { return strides_; }

    /// Whether the elements follow one another in row-major order with no gap.
    FERRY_FN constexpr bool contiguous() const {
        return ((extent_ - 1) * (strides_ - detail::denseStrides(extent_))) == Vec<Rank>{} || size() == 0;
    }

    /// Whether `position` is inside.
    FERRY_FN constexpr bool contains(Vec<Rank> const& position) const {
        return detail::isBelow(Vec<Rank>::all(-1), position) && detail::isBelow(position, extent_);
    }

    /// The element at `position`, which is checked under `FERRY_CHECK_BOUNDS`.
    FERRY_DETAIL_INLINE FERRY_FN constexpr T& operator[](Vec<Rank> const& position) const {
#ifdef FERRY_CHECK_BOUNDS
        if (!contains(position)) {
            detail::failIndex(position, extent_, data_);
        }
#endif
        return data_[distanceTo(position, std::make_integer_sequence<int, Rank>{})];
    }

    /// \cond
    FERRY_DETAIL_REFUSE_SUBSCRIPT
    /// \endcond

    /// The element at one index per dimension.
    template <detail::IndexLike... I>
    FERRY_DETAIL_INLINE FERRY_FN constexpr T& operator()(I... indices) const {
        static_assert(sizeof...(I) == Rank, "ferry: wrong rank: give one index for each dimension");
        return (*this)[Vec<Rank>(indices...)];
    }

    /// The box of `extent` elements from `offset` on, which is checked under `FERRY_CHECK_BOUNDS`.
    FERRY_FN constexpr StridedSpan subView(Vec<Rank> const& offset, Vec<Rank> const& extent) const {
        detail::checkBounds(offset, extent, extent_, data_);
        Index const first = extent.product() == 0 ? 0 : distanceTo(offset, std::make_integer_sequence<int, Rank>{});
        return {data_ + first, extent, strides_};
    }

    /// Entry `i` of dimension 0, one rank lower, which is checked under `FERRY_CHECK_BOUNDS`.
    FERRY_FN constexpr StridedSpan<T, (Rank > 1 ? Rank - 1 : 1)> slice(Index i) const
        requires(Rank > 1)
    {
        detail::checkBounds(Vec{i}, Vec{1}, Vec{extent_[0]}, data_);
        return {data_ + (size() == 0 ? 0 : detail::stridedOffset<T>(i, strides_[0])),
                detail::withoutDimension(extent_, 0), detail::withoutDimension(strides_, 0)};
    }

private:
    template <int... D>
    FERRY_DETAIL_INLINE FERRY_FN constexpr Index distanceTo(Vec<Rank> const& position,
                                                            std::integer_sequence<int, D...> /*all*/) const {
        return (... + detail::stridedOffset<T>(position[D], strides_[D]));
    }

    T* data_ = nullptr;
    Vec<Rank> extent_;
    Vec<Rank> strides_ = Vec<Rank>::all(1);
};

namespace detail {

template <int Rank>
__attribute__((noinline)) FERRY_FN void failOrder([[maybe_unused]] Vec<Rank> order) {
#if FERRY_DETAIL_DEVICE_PASS
    FERRY_DETAIL_PRINTF("ferry: permuted: the order must name each dimension from 0 to %d once\n", Rank - 1);
    gpuTrap();
#else
    fail(ErrorCode::invalidArgument, "permuted: the order %s must name each dimension from 0 to %d once",
         AnyVec(order).text(), Rank - 1);
#endif
}

template <int Rank>
__attribute__((noinline)) FERRY_FN void failDimension(Index dimension) {
#if FERRY_DETAIL_DEVICE_PASS
    FERRY_DETAIL_PRINTF("ferry: sliceAlong: there is no dimension %lld at rank %d\n", static_cast<long long>(dimension),
                        Rank);
    gpuTrap();
#else
    fail(ErrorCode::invalidArgument, "sliceAlong: there is no dimension %lld at rank %d",
         static_cast<long long>(dimension), Rank);
#endif
}

template <int Rank>
FERRY_DETAIL_INLINE FERRY_FN constexpr int checkedDimension(Index dimension) {
    static_assert(Rank > 1, "ferry: sliceAlong needs rank 2 or more; at rank 1, index it or use valueAt");
    if (dimension < 0 || dimension >= Rank) {
        detail::failDimension<Rank>(dimension);
    }
    return static_cast<int>(dimension);
}

template <class T, int Rank>
FERRY_DETAIL_INLINE FERRY_FN constexpr StridedSpan<T, Rank> permutedSpan(StridedSpan<T, Rank> const& span,
                                                                         Vec<Rank> const& order) {
    Vec<Rank> extent;
    Vec<Rank> strides;
    unsigned named = 0;
    for (int d = 0; d < Rank; ++d) {
        if (order[d] >= 0 && order[d] < Rank) {
            named |= 1U << order[d];
            extent[d] = span.extent(static_cast<int>(order[d]));
            strides[d] = span.strides()[static_cast<int>(order[d])];
        }
    }
    if (named + 1 != 1U << Rank) {
        detail::failOrder(order);
    }
    return {span.data(), extent, strides};
}

template <class T, int Rank>
FERRY_DETAIL_INLINE FERRY_FN constexpr StridedSpan<T, Rank - 1> slicedSpan(StridedSpan<T, Rank> const& span,
                                                                           int dimension, Index i) {
    detail::checkBounds(Vec{i}, Vec{1}, Vec{span.extent(dimension)}, span.data());
    return {span.data() + (span.size() == 0 ? 0 : detail::stridedOffset<T>(i, span.strides()[dimension])),
            detail::withoutDimension(span.extent(), dimension), detail::withoutDimension(span.strides(), dimension)};
}

} // namespace detail
} // namespace ferry::inline FERRY_DETAIL_ABI
