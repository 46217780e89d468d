// Views and buffers: typed windows on memory.
#pragma once

#include <ferry/runtime/allocation.hpp>
#include <ferry/runtime/device.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {

template <class T, int Rank, MemorySpace Space>
class View;
template <class T, int Rank, Accelerator Acc>
class Array;
template <class T, int Rank, Accelerator Acc>
class StridedArray;

namespace detail {

template <class From, class To>
concept SpaceConverts = std::same_as<From, To> || (std::same_as<To, HostMemory> && From::hostReachable);

template <class T, int Rank, class Space>
View<T, Rank, Space> asView(View<T, Rank, Space> const& view);

/// A View or a Buffer.
template <class V>
concept ViewLike = requires(V const& view) { detail::asView(view); };

template <class R>
using RangeElement = std::remove_pointer_t<decltype(std::data(std::declval<R&>()))>;

template <class R>
inline constexpr bool isInitializerList = false;
template <class T>
inline constexpr bool isInitializerList<std::initializer_list<T>> = true;

/// Contiguous host memory. A Span is none, as it may point anywhere; nor is a temporary initializer_list, whose
/// elements cannot be moved in.
template <class R>
concept HostRange = !ViewLike<R> && !isInitializerList<R> && !isSpan<std::remove_cvref_t<R>> && requires(R& range) {
    requires std::is_pointer_v<decltype(std::data(range))>;
    std::size(range);
    std::begin(range);
};

/// A range that owns its elements and is about to end.
template <class R>
concept TemporaryRange =
    HostRange<R> && !std::is_lvalue_reference_v<R> && !std::ranges::enable_borrowed_range<std::remove_cvref_t<R>>;

FERRY_DETAIL_OUTLINE inline void checkRegion(char const* call, AnyVec const& offset, AnyVec const& extent,
                                             AnyVec const& whole, Resource const* resource) {
    for (int d = 0; d < whole.rank(); ++d) {
        if (offset[d] < 0 || extent[d] < 0 || offset[d] > whole[d] || extent[d] > whole[d] - offset[d]) {
            fail(ErrorCode::outOfBounds, "%s: the offset %s with the extent %s is outside the extent %s of %s", call,
                 offset.text(), extent.text(), whole.text(), Resource::describe(resource).c_str());
        }
    }
}

/// Writable memory that leaves ferry's sight counts as written.
template <class T>
void noteEscape(Allocation* allocation) {
    if (!std::is_const_v<T> && allocation != nullptr && !allocation->written.load(std::memory_order_relaxed)) {
        allocation->written = true;
    }
}

} // namespace detail

/// A window on memory of one space. It owns nothing, and is valid while its buffer lives.
template <class T, int Rank = 1, MemorySpace Space = HostMemory>
class View {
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
    View() = default;
    // Neither trivial nor noexcept, so that a view hidden in a lambda or a struct cannot slip into a kernel untracked.
    /// The same window.
    View(View const& other) : span_(other.span_), allocation_(other.allocation_) {} // NOLINT(*-equals-default)
    /// Becomes the same window.
    View& operator=(View const&) = default;

    /// Adds const to the elements, or forgets that memory the host can reach is of a special kind.
    template <detail::AddsConst<T> U, detail::SpaceConverts<Space> S>
    View(View<U, Rank, S> const& other) : span_(other.span_), allocation_(other.allocation_) {
        if constexpr (!std::same_as<S, Space>) {
            noteEscape();
        }
    }

    /// Over a named contiguous range.
    template <detail::HostRange R>
        requires(Rank == 1 && std::same_as<Space, HostMemory> && !detail::TemporaryRange<R> &&
                 detail::AddsConst<detail::RangeElement<R>, T>)
    View(R&& range) : span_(std::data(range), static_cast<Index>(std::size(range))) {}

    /// The first element. What is done through it is not tracked.
    T* data() const { return span().data(); }
    /// The elements as a kernel sees them. What is done through it is not tracked.
    Span<T, Rank> span() const {
        noteEscape();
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
    /// Whether the elements follow one another with no gap.
    bool contiguous() const { return span_.contiguous(); }
    /// The name that errors give the buffer.
    std::string label() const { return allocation_ != nullptr ? allocation_->label : std::string(); }

    /// The device that the memory belongs to. For an empty view, the first one.
    Device<typename Space::Owner> device() const {
        using Result = Device<typename Space::Owner>;
        return allocation_ == nullptr || std::same_as<Space, HostMemory>
                   ? Result{}
                   : detail::Internals::make<Result>(*allocation_->place.driver);
    }

    /// The box of `extent` elements from `offset` on. Throws `Error` where that is not inside.
    View subView(Vec<Rank> const& offset, Vec<Rank> const& extent) const {
        detail::checkRegion("subView", offset, extent, span_.extent(), allocation_);
        T* const first = extent.product() == 0 ? span_.data() : __builtin_addressof(span_[offset]);
        return {detail::Internals{}, Span<T, Rank>(first, extent, strides()), allocation_};
    }

    /// Entry `i` of the slowest dimension, one rank lower. Throws `Error` where there is none.
    View<T, (Rank > 1 ? Rank - 1 : 1), Space> slice(Index i) const
        requires(Rank > 1)
    {
        detail::checkRegion("slice", Vec{i}, Vec{1}, Vec{extent(0)}, allocation_);
        T* const first = span_.data() + (size() == 0 ? 0 : i * strides()[0]);
        return {detail::Internals{},
                Span<T, Rank - 1>(first, detail::withoutDimension(extent(), 0), detail::withoutDimension(strides(), 0)),
                allocation_};
    }

    /// The same elements with another extent. Throws `Error` unless they are contiguous and as many.
    template <Extent E>
    View<T, detail::rankOf<E>, Space> reshape(E const& extent) const {
        Vec<detail::rankOf<E>> const shape = extent;
        if (detail::checkedProduct("reshape", shape) != size() || !contiguous()) {
            detail::fail(ErrorCode::invalidArgument, "reshape: %s, of extent %s and strides %s, cannot be seen as %s",
                         detail::Resource::describe(allocation_).c_str(), detail::AnyVec(span_.extent()).text(),
                         detail::AnyVec(strides()).text(), detail::AnyVec(shape).text());
        }
        return {detail::Internals{}, Span<T, detail::rankOf<E>>(span_.data(), shape), allocation_};
    }

    /// The same for an extent in braces.
    template <int N>
    View<T, N, Space> reshape(detail::Braces<N> const& extent) const {
        return reshape(detail::vecOf(extent));
    }

    /// The element at `position`, where the host can reach it. This does not wait for queued work.
    T& operator[](Vec<Rank> const& position) const {
        static_assert(Space::hostReachable, "ferry: " FERRY_DETAIL_DEVICE_INDEX_MEND);
        return onHost()[position];
    }

    /// \cond
    FERRY_DETAIL_REFUSE_SUBSCRIPT
    /// \endcond

    /// The element at one index per dimension, where the host can reach it.
    template <detail::IndexLike... I>
    T& operator()(I... indices) const {
        static_assert(Space::hostReachable, "ferry: " FERRY_DETAIL_DEVICE_INDEX_MEND);
        return onHost()(indices...);
    }

    /// At rank 1, where the host can reach it, the first element as an iterator.
    T* begin() const
        requires(Rank == 1 && Space::hostReachable)
    {
        return onHost().begin();
    }

    /// At rank 1, where the host can reach it, one past the last element.
    T* end() const
        requires(Rank == 1 && Space::hostReachable)
    {
        return span_.end();
    }

protected:
    /// \cond
    FERRY_DETAIL_INLINE FERRY_FN View(detail::Internals /*key*/, Span<T, Rank> const& span,
                                      detail::Allocation* allocation)
        : span_(span), allocation_(allocation) {}
    /// \endcond

private:
    friend detail::Internals;
    template <class, int, MemorySpace>
    friend class View;
    template <class, int, Accelerator>
    friend class Array;
    template <class, int, Accelerator>
    friend class StridedArray;

    struct Parts {
        Span<T, Rank> span;
        detail::Allocation* allocation;
    };
    Parts internals() const { return {span_, allocation_}; }

    void noteEscape() const { detail::noteEscape<T>(allocation_); }

    Span<T, Rank> const& onHost() const {
        if constexpr (!std::same_as<Space, HostMemory>) {
            noteEscape();
        }
        return span_;
    }

    Span<T, Rank> span_;
    detail::Allocation* allocation_ = nullptr;
};

/// A view that shares ownership of its allocation. Dropping it is safe whatever is queued.
template <class T, int Rank = 1, MemorySpace Space = HostMemory>
class Buffer : public View<T, Rank, Space> {
    using Base = View<T, Rank, Space>;

public:
    /// Empty.
    Buffer() = default;
    /// Shares the allocation.
    Buffer(Buffer const&) = default;
    /// Leaves `other` empty.
    Buffer(Buffer&& other) noexcept : Base(std::exchange<Base>(other, {})), handle_(std::move(other.handle_)) {}

    /// As for a `View`.
    template <detail::AddsConst<T> U, detail::SpaceConverts<Space> S>
    Buffer(Buffer<U, Rank, S> const& other) : Base(other), handle_(detail::Internals::of<Base>(*this).allocation) {}

    /// Drops this allocation, and shares the other.
    Buffer& operator=(Buffer other) noexcept {
        std::swap<Base>(*this, other);
        std::swap(handle_, other.handle_);
        return *this;
    }

    ~Buffer() = default;

private:
    friend detail::Internals;
    Buffer(detail::Internals key, Span<T, Rank> const& span, detail::Allocation* allocation)
        : Base(key, span, allocation), handle_(allocation) {}
    template <class, int, Accelerator>
    friend class Array;
    FERRY_DETAIL_INLINE FERRY_FN Buffer(detail::Internals key, Span<T, Rank> const& span) : Base(key, span, nullptr) {}

    detail::AllocationHandle handle_;
};

/// A view of an accelerator's device memory.
template <class T, int Rank, Accelerator Acc>
using DeviceView = View<T, Rank, DeviceMemory<Acc>>;
/// A view of memory that the host can reach.
template <class T, int Rank = 1>
using HostView = View<T, Rank, HostMemory>;
/// A buffer in an accelerator's device memory.
template <class T, int Rank, Accelerator Acc>
using DeviceBuffer = Buffer<T, Rank, DeviceMemory<Acc>>;
/// A buffer in memory that the host can reach.
template <class T, int Rank = 1>
using HostBuffer = Buffer<T, Rank, HostMemory>;

namespace detail {

enum class LastStride { one, any };

/// Throws unless ferry can use memory of this layout.
FERRY_DETAIL_OUTLINE inline void checkLayout(char const* call, void const* pointer, AnyVec const& extent,
                                             AnyVec const& strides, std::size_t size, std::size_t alignment,
                                             LastStride allowed = LastStride::one) {
    if (checkedProduct(call, extent, static_cast<Index>(size)) == 0) {
        return;
    }
    if (pointer == nullptr || reinterpret_cast<std::uintptr_t>(pointer) % alignment != 0) {
        fail(ErrorCode::invalidArgument, "%s: the pointer %p is null, or misaligned for elements aligned to %zu bytes",
             call, pointer, alignment);
    }
    int const last = extent.rank() - 1;
    if (allowed == LastStride::one && strides[last] != 1) {
        fail(ErrorCode::invalidArgument,
             "%s: the last of the strides %s must be 1; for any strides use stridedView, stridedSpanOf, adoptStrided "
             "or stridedFromDLPack",
             call, strides.text());
    }
    for (int d = 0; d < last + (allowed == LastStride::any ? 1 : 0); ++d) {
        Index reach = 0;
        if (__builtin_mul_overflow(strides[d], extent[d], &reach) ||
            __builtin_mul_overflow(reach, static_cast<Index>(size) * maxRank, &reach)) {
            fail(ErrorCode::invalidArgument, "%s: the strides %s overflow with the extent %s", call, strides.text(),
                 extent.text());
        }
    }
}

template <class T, int Rank>
Span<T, Rank> checkedSpan(char const* call, T* pointer, Vec<Rank> const& extent, Vec<Rank> const* strides) {
    checkedProduct(call, extent);
    Vec<Rank> const steps = strides != nullptr ? *strides : denseStrides(extent);
    detail::checkLayout(call, pointer, extent, steps, sizeof(T), alignof(T));
    return {pointer, extent, steps};
}

} // namespace detail

/// A view of dense host memory, which is the caller's to keep alive.
template <class T, Extent E>
HostView<T, detail::rankOf<E>> view(T* pointer, E const& extent) {
    constexpr int rank = detail::rankOf<E>;
    return detail::Internals::make<HostView<T, rank>>(detail::checkedSpan<T, rank>("view", pointer, extent, nullptr),
                                                      nullptr);
}

/// The same for an extent in braces.
template <class T, int N>
HostView<T, N> view(T* pointer, detail::Braces<N> const& extent) {
    return ferry::view(pointer, detail::vecOf(extent));
}

/// A view of pitched host memory. `strides` are in elements, and the last one is 1.
template <class T, Extent E>
HostView<T, detail::rankOf<E>> view(T* pointer, E const& extent,
                                    std::type_identity_t<Vec<detail::rankOf<E>>> const& strides) {
    constexpr int rank = detail::rankOf<E>;
    return detail::Internals::make<HostView<T, rank>>(detail::checkedSpan<T, rank>("view", pointer, extent, &strides),
                                                      nullptr);
}

/// The same for an extent in braces.
template <class T, int N>
HostView<T, N> view(T* pointer, detail::Braces<N> const& extent, std::type_identity_t<Vec<N>> const& strides) {
    return ferry::view(pointer, detail::vecOf(extent), strides);
}

} // namespace ferry::inline FERRY_DETAIL_ABI
