// Views and buffers whose last dimension has any stride.
#pragma once

#include <ferry/core/memory_order.hpp>
#include <ferry/memory/view.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {

/// A `View` with any stride in every dimension. It arrives in a kernel as a `StridedSpan`.
template <class T, int Rank = 1, MemorySpace Space = HostMemory>
class StridedView {
    static_assert(std::is_trivially_copyable_v<T>,
                  "ferry: elements must be trivially copyable, since they are moved as bytes; use a plain struct");

public:
    /// The element type, with its const.
    using Element = T;
    /// Where the elements are.
    using Where = Space;
    /// The number of dimensions.
    static constexpr int rank = Rank;

    /// Empty.
    StridedView() = default;
    /// The same window. As for a `View`, this keeps a kernel from capturing it.
    StridedView(StridedView const& other) : StridedView(detail::Internals{}, other.span_, other.allocation_) {}
    /// Becomes the same window.
    StridedView& operator=(StridedView const&) = default;

    /// Adds const to the elements, or forgets that memory the host can reach is of a special kind.
    template <detail::AddsConst<T> U, detail::SpaceConverts<Space> S>
    StridedView(StridedView<U, Rank, S> const& other) : span_(other.span_), allocation_(other.allocation_) {
        if constexpr (!std::same_as<S, Space>) {
            detail::noteEscape<T>(allocation_);
        }
    }

    /// The elements of a plain view or buffer.
    template <detail::AddsConst<T> U, detail::SpaceConverts<Space> S>
    StridedView(View<U, Rank, S> const& other) {
        auto const parts = detail::Internals::of(View<T, Rank, Space>(other));
        span_ = parts.span;
        allocation_ = parts.allocation;
    }

    /// The element at position 0. What is done through it is not tracked.
    T* data() const { return span().data(); }
    /// The elements as a kernel sees them. What is done through it is not tracked.
    StridedSpan<T, Rank> span() const {
        detail::noteEscape<T>(allocation_);
        return span_;
    }

    /// The number of elements in each dimension.
    Vec<Rank> extent() const { return span_.extent(); }
    /// The number of elements in one dimension.
    Index extent(int dimension) const { return span_.extent(dimension); }
    /// The number of elements.
    Index size() const { return span_.size(); }
    /// The distance between neighbours in each dimension, in elements.
    Vec<Rank> strides() const { return span_.strides(); }
    /// Whether the elements follow one another in row-major order with no gap.
    bool contiguous() const { return span_.contiguous(); }
    /// The name that errors give the buffer.
    std::string label() const { return owner().label(); }
    /// The device that the memory belongs to. For an empty view, the first one.
    Device<typename Space::Owner> device() const { return owner().device(); }

    /// The box of `extent` elements from `offset` on. Throws `Error` where that is not inside.
    StridedView subView(Vec<Rank> const& offset, Vec<Rank> const& extent) const {
        detail::checkRegion("subView", offset, extent, span_.extent(), allocation_);
        return {detail::Internals{}, span_.subView(offset, extent), allocation_};
    }

    /// Entry `i` of dimension 0, one rank lower. Throws `Error` where there is none.
    StridedView<T, (Rank > 1 ? Rank - 1 : 1), Space> slice(Index i) const
        requires(Rank > 1)
    {
        detail::checkRegion("slice", Vec{i}, Vec{1}, Vec{extent(0)}, allocation_);
        return {detail::Internals{}, span_.slice(i), allocation_};
    }

    /// The element at `position`, where the host can reach it. This does not wait for queued work.
    T& operator[](Vec<Rank> const& position) const { return onHost()[position]; }

    /// \cond
    FERRY_DETAIL_REFUSE_SUBSCRIPT
    /// \endcond

    /// The element at one index per dimension, where the host can reach it.
    template <detail::IndexLike... I>
    T& operator()(I... indices) const {
        return onHost()(indices...);
    }

protected:
    /// \cond
    FERRY_FN StridedView(detail::Internals /*key*/, StridedSpan<T, Rank> const& span, detail::Allocation* allocation)
        : span_(span), allocation_(allocation) {}
    /// \endcond

private:
    friend detail::Internals;
    template <class, int, MemorySpace>
    friend class StridedView;
    template <class, int, Accelerator>
    friend class StridedArray;

    struct Parts {
        StridedSpan<T, Rank> span;
        detail::Allocation* allocation;
    };
    Parts internals() const { return {span_, allocation_}; }

    View<T, 1, Space> owner() const { return detail::Internals::make<View<T, 1, Space>>(Span<T>(), allocation_); }

    StridedSpan<T, Rank> onHost() const {
        static_assert(Space::hostReachable,
                      "ferry: a device StridedView cannot be indexed. In a kernel, capture a ferry::StridedArray made "
                      "from it, or pass it as an argument; on the host, use valueAt or makeAvailable and wait");
        return std::same_as<Space, HostMemory> ? span_ : span();
    }

    StridedSpan<T, Rank> span_;
    detail::Allocation* allocation_ = nullptr;
};

/// A `StridedView` that shares ownership of its allocation. Dropping it is safe whatever is queued.
template <class T, int Rank = 1, MemorySpace Space = HostMemory>
class StridedBuffer : public StridedView<T, Rank, Space> {
    using Base = StridedView<T, Rank, Space>;

public:
    /// Empty.
    StridedBuffer() = default;
    /// Shares the allocation.
    StridedBuffer(StridedBuffer const&) = default;
    /// Leaves `other` empty.
    StridedBuffer(StridedBuffer&& other) noexcept : StridedBuffer() { exchange(other); }

    /// As for a `StridedView`.
    template <detail::AddsConst<T> U, detail::SpaceConverts<Space> S>
    StridedBuffer(StridedBuffer<U, Rank, S> const& other) : StridedBuffer(detail::Internals{}, Base(other)) {}

    /// Shares the allocation of a plain buffer.
    template <detail::AddsConst<T> U, detail::SpaceConverts<Space> S>
    StridedBuffer(Buffer<U, Rank, S> const& other) : StridedBuffer(detail::Internals{}, Base(other)) {}

    /// Drops this allocation, and shares the other.
    StridedBuffer& operator=(StridedBuffer other) noexcept {
        exchange(other);
        return *this;
    }

    ~StridedBuffer() = default;

private:
    friend detail::Internals;
    template <class, int, Accelerator>
    friend class StridedArray;

    StridedBuffer(detail::Internals key, StridedSpan<T, Rank> const& span, detail::Allocation* allocation)
        : Base(key, span, allocation), handle_(allocation) {}
    StridedBuffer(detail::Internals /*key*/, Base const& view)
        : Base(view), handle_(detail::Internals::of(view).allocation) {}
    FERRY_FN StridedBuffer(detail::Internals key, StridedSpan<T, Rank> const& span, std::nullptr_t none)
        : Base(key, span, none) {}

    void exchange(StridedBuffer& other) noexcept {
        std::swap<Base>(*this, other);
        std::swap(handle_, other.handle_);
    }

    detail::AllocationHandle handle_;
};

namespace detail {

template <class T, int Rank, class Space>
StridedView<T, Rank, Space> asStridedView(StridedView<T, Rank, Space> const& view);

/// A StridedView, StridedBuffer or StridedArray.
template <class V>
concept StridedLike = requires(V const& view) { detail::asStridedView(view); };

template <class T, int Rank>
StridedSpan<T, Rank> checkedStridedSpan(char const* call, T* pointer, Vec<Rank> const& extent,
                                        Vec<Rank> const& strides) {
    checkedProduct(call, extent);
    detail::checkLayout(call, pointer, extent, strides, sizeof(T), alignof(T), LastStride::any);
    return {pointer, extent, strides};
}

} // namespace detail

/// A view of host memory with any `strides`, in elements. The memory is the caller's to keep alive.
template <class T, Extent E>
StridedView<T, detail::rankOf<E>> stridedView(T* pointer, E const& extent,
                                              std::type_identity_t<Vec<detail::rankOf<E>>> const& strides) {
    constexpr int rank = detail::rankOf<E>;
    return detail::Internals::make<StridedView<T, rank>>(
        detail::checkedStridedSpan<T, rank>("stridedView", pointer, extent, strides), nullptr);
}

/// The same for an extent in braces.
template <class T, int N>
StridedView<T, N> stridedView(T* pointer, detail::Braces<N> const& extent,
                              std::type_identity_t<Vec<N>> const& strides) {
    return ferry::stridedView(pointer, detail::vecOf(extent), strides);
}

} // namespace ferry::inline FERRY_DETAIL_ABI
