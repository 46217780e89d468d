// What a kernel sees of memory.
#pragma once

#include <ferry/core/device_fault.hpp>
#include <ferry/core/extent_reads.hpp>
#include <ferry/core/fault.hpp>
#include <ferry/core/intrinsics.hpp>
#include <ferry/core/look_ups.hpp>
#include <ferry/core/mistake.hpp>
#include <ferry/core/row_offset.hpp>
#include <ferry/core/short_loops.hpp>
#include <ferry/core/span_mark.hpp>
#include <ferry/core/vec.hpp>

#include <span>

namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

template <int Rank>
__attribute__((noinline)) FERRY_FN void
failIndex(Vec<Rank> position, Vec<Rank> extent,
          [[maybe_unused]] void const volatile* memory = nullptr FERRY_DETAIL_WHEREABOUTS) {
#if FERRY_DETAIL_DEVICE_PASS
    for (int d = 0; d < Rank; ++d) {
        if (position[d] < 0 || position[d] >= extent[d]) {
            FERRY_DETAIL_PRINTF("ferry: index %lld in dimension %d is outside the extent %lld\n",
                                static_cast<long long>(position[d]), d, static_cast<long long>(extent[d]));
        }
    }
    FERRY_DETAIL_RECORD_FAULT([&](FaultRecord& record) {
        record.rank = Rank;
        for (int d = 0; d < Rank; ++d) {
            record.index[d] = position[d];
            record.extent[d] = extent[d];
        }
    });
    gpuTrap();
#else
    failCheck(ErrorCode::outOfBounds, const_cast<void const*>(memory), "the index %s is outside the extent %s",
              AnyVec(position).text(), AnyVec(extent).text());
#endif
}

template <int Rank>
__attribute__((noinline)) FERRY_FN void failStrides(Vec<Rank> strides FERRY_DETAIL_WHEREABOUTS) {
#if FERRY_DETAIL_DEVICE_PASS
    FERRY_DETAIL_PRINTF("ferry: the last stride of a Span is %lld, and must be 1\n",
                        static_cast<long long>(strides[Rank - 1]));
    FERRY_DETAIL_RECORD_FAULT(
        [](FaultRecord& record) { detail::copyText(record.condition, "the last stride of a Span must be 1"); });
    gpuTrap();
#else
    failCheck(ErrorCode::invalidArgument, nullptr, "Span: the last of the strides %s must be 1; use a StridedSpan",
              AnyVec(strides).text());
#endif
}

/// Under FERRY_CHECK_BOUNDS, fails unless a box is inside `whole`.
template <int Rank, class Element>
FERRY_DETAIL_INLINE FERRY_FN constexpr void
checkBounds([[maybe_unused]] Vec<Rank> const& offset, [[maybe_unused]] Vec<Rank> const& extent,
            [[maybe_unused]] Vec<Rank> const& whole, [[maybe_unused]] Element* memory) {
#ifdef FERRY_CHECK_BOUNDS
    for (int d = 0; d < Rank; ++d) {
        if (offset[d] < 0 || extent[d] < 0 || offset[d] + extent[d] > whole[d]) {
            detail::failIndex(offset[d] < 0 ? offset : extent[d] < 0 ? extent : offset + extent - 1, whole, memory);
        }
    }
#endif
}

/// `From` is `To`, or `To` without its const.
template <class From, class To>
concept AddsConst = std::same_as<From, To> || std::same_as<From const, To>;

} // namespace detail

/// A trivially copyable window on row-major memory. It knows no memory space and keeps nothing alive.
template <class T, int Rank = 1>
class Span : detail::marks::SpanRankMarks<Rank> {
public:
    /// The element type, with its const.
    using Element = T;
    /// The number of dimensions.
    static constexpr int rank = Rank;

    /// Empty.
    constexpr Span() = default;

    /// Over dense memory.
    FERRY_FN constexpr Span(T* data, Vec<Rank> const& extent) : Span(data, extent, detail::denseStrides(extent)) {}

    /// Over pitched memory. `strides` are in elements, and the last one is 1, which is checked under
    /// `FERRY_CHECK_BOUNDS`.
    FERRY_FN constexpr Span(T* data, Vec<Rank> const& extent, Vec<Rank> const& strides)
        : data_(data), extent_(extent), strides_(strides) {
#ifdef FERRY_CHECK_BOUNDS
        if (this->strides()[Rank - 1] != 1 && extent[Rank - 1] > 1 && size() != 0) {
            detail::failStrides(strides);
        }
#endif
    }

#if FERRY_DETAIL_UNOPTIMISED
    /// Adds const to the elements.
    template <detail::AddsConst<T> U>
    FERRY_FN constexpr Span(Span<U, Rank> const& other)
        : data_(other.data_), extent_(other.extent_), strides_(other.strides_) {}
#else
    /// Adds const to the elements.
    template <detail::AddsConst<T> U>
    FERRY_FN constexpr Span(Span<U, Rank> const& other) : Span(other.data_, other.extent_, other.strides_) {}
#endif

    /// The first element.
    FERRY_DETAIL_ACCESSOR FERRY_FN constexpr T* data() const { return data_; }
    /// The number of elements in each dimension.
    FERRY_FN constexpr Vec<Rank> extent() const {
        FERRY_DETAIL_NOTE_EXTENT_READ(Rank, true);
        return extent_;
    }
    /// The number of elements in one dimension.
    FERRY_DETAIL_ACCESSOR FERRY_FN constexpr Index extent(int dimension) const {
        FERRY_DETAIL_NOTE_EXTENT_READ(Rank, dimension == Rank - 1);
        return extent_[dimension];
    }
    /// The number of elements.
    FERRY_FN constexpr Index size() const { return Rank == 1 ? extent(0) : extent_.product(); }
    /// The distance between neighbours in each dimension, in elements.
    FERRY_DETAIL_INLINE FERRY_FN constexpr Vec<Rank> strides() const {
        Vec<Rank> all = strides_;
        Index& last = all.values_[Rank - 1];
        last = last == detail::smallSpanMark ? 1 : last;
        return all;
    }

    /// Whether the elements follow one another with no gap.
    FERRY_FN constexpr bool contiguous() const {
        Vec<Rank> const dense = detail::denseStrides(extent_);
        bool result = true;
        FERRY_DETAIL_EACH(d, Rank, result = result && (extent_[d] == 1 || strides()[d] == dense[d]));
        return result || size() == 0;
    }

    /// Whether `position` is inside.
    FERRY_FN constexpr bool contains(Vec<Rank> const& position) const {
        return detail::isBelow(Vec<Rank>::all(-1), position) && detail::isBelow(position, extent());
    }

    /// The element at `position`, which is checked under `FERRY_CHECK_BOUNDS`.
    FERRY_DETAIL_INLINE FERRY_FN constexpr T& operator[](Vec<Rank> const& position) const {
#ifdef FERRY_CHECK_BOUNDS
        if (!contains(position)) {
            detail::failIndex(position, extent_, data_);
        }
#endif
#if FERRY_DETAIL_UNOPTIMISED
        if constexpr (Rank == 1) {
            return data_[position.values_[0]];
        } else if constexpr (Rank == 2) {
            return data_[position.values_[0] * strides_.values_[0] + position.values_[1]];
        } else if constexpr (Rank == 3) {
            return data_[position.values_[0] * strides_.values_[0] + position.values_[1] * strides_.values_[1] +
                         position.values_[2]];
        }
#endif
        return *pointerTo(position, std::make_integer_sequence<int, Rank - 1>{});
    }

    /// \cond
    FERRY_DETAIL_REFUSE_SUBSCRIPT
    /// \endcond

    /// The element at one index per dimension.
    template <detail::IndexLike... I>
    FERRY_DETAIL_INLINE FERRY_FN constexpr T& operator()(I... indices) const {
        static_assert(sizeof...(I) == Rank, "ferry: wrong rank: give one index for each dimension");
#if FERRY_DETAIL_NARROWS_LOOK_UPS
        if constexpr (detail::mayBeTable<T, Rank> && sizeof...(I) == Rank && ((sizeof(I) <= sizeof(int)) && ...)) {
            if (!std::is_constant_evaluated() && detail::isLookUp(strides_[Rank - 1], indices...)) {
                return data_[detail::offsetInTable(strides_, std::make_integer_sequence<int, Rank>{}, indices...)];
            }
        }
#endif
        return (*this)[Vec<Rank>(indices...)];
    }

#if FERRY_DETAIL_UNOPTIMISED && !defined(FERRY_CHECK_BOUNDS)
    /// \cond
    // Even a call that is inlined copies its arguments.
    template <detail::IndexLike I>
    FERRY_DETAIL_INLINE FERRY_FN constexpr T& operator()(I i) const
        requires(Rank == 1)
    {
        return data_[static_cast<Index>(i)];
    }
    template <detail::IndexLike I, detail::IndexLike J>
    FERRY_DETAIL_INLINE FERRY_FN constexpr T& operator()(I i, J j) const
        requires(Rank == 2)
    {
        return data_[static_cast<Index>(i) * strides_.values_[0] + static_cast<Index>(j)];
    }
    template <detail::IndexLike I, detail::IndexLike J, detail::IndexLike K>
    FERRY_DETAIL_INLINE FERRY_FN constexpr T& operator()(I i, J j, K k) const
        requires(Rank == 3)
    {
        return data_[static_cast<Index>(i) * strides_.values_[0] + static_cast<Index>(j) * strides_.values_[1] +
                     static_cast<Index>(k)];
    }
    /// \endcond
#endif

    /// The box of `extent` elements from `offset` on, which is checked under `FERRY_CHECK_BOUNDS`.
    FERRY_FN constexpr Span subView(Vec<Rank> const& offset, Vec<Rank> const& extent) const {
        detail::checkBounds(offset, extent, extent_, data_);
        return {pointerTo(offset, std::make_integer_sequence<int, Rank - 1>{}), extent, strides_};
    }

    /// Entry `i` of the slowest dimension, one rank lower, which is checked under `FERRY_CHECK_BOUNDS`.
    FERRY_FN constexpr Span<T, (Rank > 1 ? Rank - 1 : 1)> slice(Index i) const
        requires(Rank > 1)
    {
#ifdef FERRY_CHECK_BOUNDS
        if (i < 0 || i >= extent_[0]) {
            detail::failIndex(Vec{i}, Vec{extent_[0]}, data_);
        }
#endif
        return {data_ + i * strides_[0], detail::withoutDimension(extent_, 0), detail::withoutDimension(strides_, 0)};
    }

    /// At rank 1, the first element as an iterator.
    FERRY_FN constexpr T* begin() const
        requires(Rank == 1)
    {
        return data_;
    }

    /// At rank 1, one past the last element.
    FERRY_FN constexpr T* end() const
        requires(Rank == 1)
    {
        return data_ + extent_[0];
    }

private:
    friend detail::Rebinding;
    template <class, int>
    friend class Span;

    template <int... D>
    FERRY_DETAIL_INLINE FERRY_FN constexpr T* pointerTo(Vec<Rank> const& position,
                                                        std::integer_sequence<int, D...> /*outer*/) const {
#if FERRY_DETAIL_SPARES_SHORT_LOOPS
        if constexpr (Rank > 1) {
            if (!std::is_constant_evaluated()) {
                return detail::elementOfGrid(data_, position, strides_, std::make_integer_sequence<int, Rank - 2>{});
            }
        }
#endif
#if FERRY_DETAIL_DEVICE_PASS
        return data_ + ((position[D] * strides_[D]) + ... + position[Rank - 1]);
#elif FERRY_DETAIL_MISREADS_CONDITIONS
        return detail::elementInRow<Rank>(data_, (Index{0} + ... + (position[D] * strides_[D])), position[Rank - 1]);
#else // g++ does not reorder a signed sum, and the terms of the outer indices should leave the inner loops
        return data_ + ((Index{0} + ... + (position[D] * strides_[D])) + position[Rank - 1]);
#endif
    }

    T* data_ = nullptr;
    Vec<Rank> extent_;
    Vec<Rank> strides_ = Vec<Rank>::all(1);
};

namespace detail {
template <class T>
inline constexpr bool isSpan = false;
template <class T, int Rank>
inline constexpr bool isSpan<Span<T, Rank>> = true;
} // namespace detail

} // namespace ferry::inline FERRY_DETAIL_ABI

/// \cond
template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<ferry::Span<T, 1>> = true; // NOLINT(*-identifier-naming)
/// \endcond
