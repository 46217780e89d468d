// Strided buffers that kernels hold.
#pragma once

#include <ferry/memory/array.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {

/// An `Array` with any stride in every dimension. Kernels may hold it, and use it like a `StridedSpan`.
template <class T, int Rank, Accelerator Acc>
class StridedArray : public StridedBuffer<T, Rank, DeviceMemory<Acc>> {
    using Base = StridedBuffer<T, Rank, DeviceMemory<Acc>>;
    using Key = detail::Internals;

public:
    /// Empty.
    FERRY_FN StridedArray() noexcept : Base(Key{}, {}, nullptr) {}
    /// Shares the allocation.
    FERRY_FN StridedArray(StridedArray const& other) noexcept : StridedArray(Key{}, other.span_, other.allocation_) {}

    /// Adds const to the elements.
    template <detail::AddsConst<T> U>
    FERRY_FN StridedArray(StridedArray<U, Rank, Acc> const& other) noexcept
        : StridedArray(Key{}, other.span_, other.allocation_) {}

    /// Shares the allocation of a plain `Array`.
    template <detail::AddsConst<T> U>
    FERRY_FN StridedArray(Array<U, Rank, Acc> const& other) noexcept
        : StridedArray(Key{}, other.span_, other.allocation_) {}

    /// Shares the allocation of a view that `Acc` can reach. Over bare host memory it is like `borrow`.
    template <detail::AddsConst<T> U, MemorySpace Space>
    StridedArray(StridedView<U, Rank, Space> const& source)
        : Base(detail::fromBound<Base>(detail::withAllocation(detail::bindMemory(source)))) {
        static_assert(zeroCopy<Acc, Space> != Reach::never,
                      "ferry: this memory is out of reach of the Array's accelerator; pass it through makeAvailable");
    }

    /// The same for a plain buffer or view.
    template <detail::AddsConst<T> U, MemorySpace Space>
    StridedArray(View<U, Rank, Space> const& source) : StridedArray(StridedView<U, Rank, Space>(source)) {}

    /// Drops this allocation, and shares the other.
    FERRY_FN StridedArray& operator=(StridedArray other) noexcept {
        this->span_ = other.span_;
        this->allocation_ = other.allocation_;
        detail::Allocation* const dropped = this->handle_.allocation;
        this->handle_.allocation = other.handle_.allocation;
        other.handle_.allocation = dropped;
        return *this;
    }

    FERRY_FN ~StridedArray() {} // NOLINT(*-equals-default): nvcc ignores the mark on a defaulted function

    /// The elements. What the host does through them is not tracked.
    FERRY_FN StridedSpan<T, Rank> span() const {
#if !FERRY_DETAIL_DEVICE_PASS
        detail::noteEscape<T>(this->allocation_);
#endif
        return this->span_;
    }

    /// For a function of the kernel that takes a `StridedSpan`.
    template <class U>
        requires detail::AddsConst<T, U>
    FERRY_FN operator StridedSpan<U, Rank>() const {
        return span();
    }

    /// The element at position 0.
    FERRY_FN T* data() const { return span().data(); }
    /// The number of elements in each dimension.
    FERRY_FN Vec<Rank> extent() const { return this->span_.extent(); }
    /// The number of elements in one dimension.
    FERRY_FN Index extent(int dimension) const { return extent()[dimension]; }
    /// The number of elements.
    FERRY_FN Index size() const { return extent().product(); }
    /// The distance between neighbours in each dimension, in elements.
    FERRY_FN Vec<Rank> strides() const { return this->span_.strides(); }
    /// Whether `position` is inside.
    FERRY_FN bool contains(Vec<Rank> const& position) const { return this->span_.contains(position); }
    /// Whether the elements follow one another in row-major order with no gap.
    FERRY_FN bool contiguous() const { return this->span_.contiguous(); }

    /// The element at `position`. Outside a kernel this does not wait, and device memory is an `Error`.
    FERRY_DETAIL_INLINE FERRY_FN T& operator[](Vec<Rank> const& position) const {
        detail::beforeIndexing<T, Acc>(this->allocation_);
        return this->span_[position];
    }

    /// \cond
    FERRY_DETAIL_REFUSE_SUBSCRIPT
    /// \endcond

    /// The element at one index per dimension.
    template <detail::IndexLike... I>
    FERRY_DETAIL_INLINE FERRY_FN T& operator()(I... indices) const {
        detail::beforeIndexing<T, Acc>(this->allocation_);
        return this->span_(indices...);
    }

    /// As for a `StridedView`, or in a kernel as for a `StridedSpan`. The result shares the allocation.
    FERRY_FN StridedArray subView(Vec<Rank> const& offset, Vec<Rank> const& extent) const {
        check("subView", offset, extent, this->span_.extent());
        return {Key{}, this->span_.subView(offset, extent), this->allocation_};
    }

    /// As for a `StridedView`, or in a kernel as for a `StridedSpan`. The result shares the allocation.
    FERRY_FN StridedArray<T, (Rank > 1 ? Rank - 1 : 1), Acc> slice(Index i) const
        requires(Rank > 1)
    {
        return sliced("slice", 0, i);
    }

    /// \cond
    FERRY_FN StridedArray permuted(Key key, Vec<Rank> const& order) const {
        return {key, detail::permutedSpan(this->span_, order), this->allocation_};
    }

    FERRY_FN StridedArray<T, (Rank > 1 ? Rank - 1 : 1), Acc> sliced(char const* call, int dimension, Index i) const
        requires(Rank > 1)
    {
        check(call, Vec{i}, Vec{1}, Vec{extent(dimension)});
        return {Key{}, detail::slicedSpan(this->span_, dimension, i), this->allocation_};
    }
    /// \endcond

private:
    template <class, int, Accelerator>
    friend class StridedArray;

    // Inside a kernel there is no allocation.
    FERRY_DETAIL_INLINE FERRY_FN StridedArray(Key key, StridedSpan<T, Rank> const& elements,
                                              [[maybe_unused]] detail::Allocation* allocation)
        : Base(key, elements, nullptr) {
#if !FERRY_DETAIL_DEVICE_PASS
        if (allocation != nullptr) {
            this->allocation_ = this->handle_.allocation = share(elements, allocation);
        }
#endif
    }

    FERRY_DETAIL_OUTLINE static detail::Allocation* share(StridedSpan<T, Rank> const elements,
                                                          detail::Allocation* allocation) noexcept {
        return detail::ArrayCapture::share(nullptr, elements, allocation);
    }

    template <int N>
    FERRY_FN void check([[maybe_unused]] char const* call, [[maybe_unused]] Vec<N> const& offset,
                        [[maybe_unused]] Vec<N> const& extent, [[maybe_unused]] Vec<N> const& whole) const {
#if !FERRY_DETAIL_DEVICE_PASS
        if (this->allocation_ != nullptr) {
            detail::checkRegion(call, offset, extent, whole, this->allocation_);
        }
#endif
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI
