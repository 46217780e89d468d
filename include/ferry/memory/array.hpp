// Buffers that kernels hold.
#pragma once

#include <ferry/core/rebinding.hpp>
#include <ferry/memory/operand.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

/// While one is active on a thread, each Array that is copied there is an argument of its call.
class ArrayCapture {
public:
    /// What becomes of the copies.
    enum class For {
        kernel,      // they own nothing any more, since the queue keeps their memory alive
        nativeCalls, // they stay handles
        hostTask,    // the same, and one that the host cannot reach is no argument: the task can only pass it on
    };

    /// `wrapper` is nvcc's stand-in for a lambda, where that is what is copied. It has each capture twice: in itself
    /// for the device, and on the heap for the host.
    ArrayCapture(Submission& submission, For purpose, bool onHost, void const* wrapper, std::size_t wrapperBytes)
        : submission_(submission), purpose_(purpose), onHost_(onHost),
          wrapper_(reinterpret_cast<std::uintptr_t>(wrapper)),
          wrapperBytes_(purpose == For::kernel ? wrapperBytes : 0) {}
    ArrayCapture(ArrayCapture const&) = delete;
    ArrayCapture& operator=(ArrayCapture const&) = delete;
    ~ArrayCapture() { active() = outer_; }

    FERRY_DETAIL_STATE static ArrayCapture*& active() {
        static thread_local ArrayCapture* capture = nullptr;
        return capture;
    }

    /// The allocation that a copy of an Array holds a handle of: null for the copy that a kernel holds. `place` is the
    /// original's address, or null.
    template <class AnySpan>
    FERRY_DETAIL_INLINE static Allocation* share(void const* place, AnySpan const& span,
                                                 Allocation* allocation) noexcept {
        if (ArrayCapture* const capture = active()) {
            return capture->repeats(place, span.data(), allocation) ? nullptr : capture->track(span, allocation);
        }
        allocation->addHandle();
        return allocation;
    }

    /// Throws what tracking did.
    void end() {
        active() = outer_;
        if (failure_) {
            std::rethrow_exception(failure_);
        }
    }

private:
    template <class AnySpan>
    FERRY_DETAIL_OUTLINE Allocation* track(AnySpan const& span, Allocation* allocation) noexcept {
        try {
            if (purpose_ != For::hostTask || allocation->place.kind != MemoryKind::device) {
                submission_.argument(allocation, span, accessTo<typename AnySpan::Element>, onHost_);
            }
        } catch (...) { // a copy constructor is no place to throw from
            keepFailure();
        }
        if (purpose_ == For::kernel) {
            allocation->expectHandlesOnThisThread();
            return nullptr;
        }
        allocation->addHandle();
        return allocation;
    }

    FERRY_DETAIL_OUTLINE void keepFailure() noexcept { failure_ = failure_ ? failure_ : std::current_exception(); }

    /// Whether the Array at `place` is the host's twin of the next one that the wrapper itself had.
    FERRY_DETAIL_INLINE bool repeats(void const* place, void const* data, Allocation const* allocation) {
        if (wrapperBytes_ == 0 || place == nullptr ||
            reinterpret_cast<std::uintptr_t>(place) - wrapper_ < wrapperBytes_) {
            return false;
        }
        List<Access> const& noted = submission_.work.accesses;
        bool const twin =
            nextTwin_ < noted.size() && noted[nextTwin_].resource == allocation && noted[nextTwin_].box.data == data;
        nextTwin_ += twin ? 1 : 0;
        return twin;
    }

    Submission& submission_;
    For purpose_;
    bool onHost_;
    std::uintptr_t wrapper_;
    std::size_t wrapperBytes_;
    std::size_t nextTwin_ = submission_.work.accesses.size();
    std::exception_ptr failure_;
    ArrayCapture* outer_ = detail::exchange(active(), this);
};

[[noreturn]] FERRY_DETAIL_OUTLINE inline void failHostAccess(Resource const& resource) {
    fail(ErrorCode::wrongDevice,
         "the host indexes %s, which it cannot reach. Capture the Array by value in a kernel, or use valueAt or "
         "makeAvailable(queue, host, array).",
         Resource::describe(&resource).c_str());
}

/// An Array has an allocation only outside a kernel.
template <class T, class Acc>
FERRY_DETAIL_INLINE FERRY_FN inline void beforeIndexing([[maybe_unused]] Allocation* allocation) {
#if !FERRY_DETAIL_DEVICE_PASS
    if constexpr (!Acc::usesHostMemory) {
        if (allocation != nullptr && allocation->place.kind == MemoryKind::device) {
            detail::failHostAccess(*allocation);
        }
        detail::noteEscape<T>(allocation);
    }
#endif
}

template <class AnyBound>
AnyBound withAllocation(AnyBound bound) {
    if (!bound.allocation && bound.span.size() != 0) {
        bound.allocation = detail::borrowedAllocation(bound.box());
    }
    return bound;
}

} // namespace detail

/// A buffer that kernels may hold: captured by a lambda, or as a member of a functor or struct at any depth. Each
/// launch tracks it as it does an argument. In a kernel it is used like a `Span`.
template <class T, int Rank, Accelerator Acc>
class Array : public DeviceBuffer<T, Rank, Acc> {
    using Base = DeviceBuffer<T, Rank, Acc>;

public:
    /// Empty.
    FERRY_FN Array() noexcept : Base(detail::Internals{}, {}) {}
    /// Shares the allocation.
    FERRY_DETAIL_INLINE FERRY_FN Array(Array const& other) noexcept : Array(other.span_, other) {}

    /// Leaves `other` empty.
    FERRY_DETAIL_INLINE FERRY_FN Array(Array&& other) noexcept : Array(other.span_) {
#if !FERRY_DETAIL_DEVICE_PASS
        if (other.allocation_ != nullptr) {
            if (detail::ArrayCapture::active() != nullptr) { // `other` lasts until the work has been enqueued
                this->allocation_ = this->handle_.allocation = other.share();
                return;
            }
            this->allocation_ = std::exchange(other.allocation_, nullptr);
            this->handle_.allocation = std::exchange(other.handle_.allocation, nullptr);
        }
#endif
        other.span_ = {};
    }

    /// Adds const to the elements.
    template <detail::AddsConst<T> U>
    FERRY_FN Array(Array<U, Rank, Acc> const& other) noexcept : Array(Span<T, Rank>(other.span_), other) {}

    /// Shares the allocation of a buffer or view that `Acc` can reach. Over bare host memory it is like `borrow`.
    template <detail::AddsConst<T> U, MemorySpace Space>
    Array(View<U, Rank, Space> const& source)
        : Base(detail::fromBound<Base>(detail::withAllocation(detail::bindMemory(source)))) {
        static_assert(zeroCopy<Acc, Space> != Reach::never,
                      "ferry: this memory is out of reach of the Array's accelerator; pass it through makeAvailable");
    }

    /// Drops this allocation, and shares the other.
    FERRY_FN Array& operator=(Array other) noexcept {
        exchange(other);
        return *this;
    }

    // nvcc copies and drops each capture of a lambda five times, so for a GPU the usual case of both makes no call.
    FERRY_DETAIL_INLINE FERRY_FN ~Array() { // NOLINT(*-equals-default)
#if !FERRY_DETAIL_DEVICE_PASS
        if constexpr (detail::DeviceExecutor<typename Acc::Executor>) {
            if (this->handle_.allocation != nullptr && this->handle_.allocation->dropHandleQuickly()) {
                this->handle_.allocation = nullptr;
            }
        }
#endif
    }

    /// The elements. What the host does through them is not tracked.
    FERRY_FN Span<T, Rank> span() const {
#if !FERRY_DETAIL_DEVICE_PASS
        if constexpr (!Acc::usesHostMemory) {
            this->noteEscape();
        }
#endif
        return this->span_;
    }

    /// For a function of the kernel that takes a `Span`.
    template <class U>
        requires detail::AddsConst<T, U>
    FERRY_FN operator Span<U, Rank>() const {
        return span();
    }

    /// For one that takes a `StridedSpan`.
    template <class U>
        requires detail::AddsConst<T, U>
    FERRY_FN operator StridedSpan<U, Rank>() const {
        return span();
    }

    /// The first element.
    FERRY_FN T* data() const { return span().data(); }
    /// The number of elements in each dimension.
    FERRY_FN Vec<Rank> extent() const { return this->span_.extent(); }
    /// The number of elements in one dimension.
    FERRY_FN Index extent(int dimension) const { return this->span_.extent(dimension); }
    /// The number of elements.
    FERRY_FN Index size() const { return this->span_.size(); }
    /// The distance between neighbours in each dimension, in elements.
    FERRY_FN Vec<Rank> strides() const { return this->span_.strides(); }
    /// Whether the elements follow one another with no gap.
    FERRY_FN bool contiguous() const { return this->span_.contiguous(); }
    /// Whether `position` is inside.
    FERRY_FN bool contains(Vec<Rank> const& position) const { return this->span_.contains(position); }

    /// The element at `position`. Outside a kernel this does not wait, and device memory is an `Error`.
    FERRY_DETAIL_INLINE FERRY_FN T& operator[](Vec<Rank> const& position) const {
        if constexpr (!Acc::usesHostMemory) {
            detail::beforeIndexing<T, Acc>(this->allocation_);
        }
        return this->span_[position];
    }

    /// \cond
    FERRY_DETAIL_REFUSE_SUBSCRIPT
    /// \endcond

    /// The element at one index per dimension.
    template <detail::IndexLike... I>
    FERRY_DETAIL_INLINE FERRY_FN T& operator()(I... indices) const {
        if constexpr (!Acc::usesHostMemory) {
            detail::beforeIndexing<T, Acc>(this->allocation_);
        }
        return this->span_(indices...);
    }

    /// At rank 1, the first element as an iterator.
    FERRY_FN T* begin() const
        requires(Rank == 1)
    {
        return reachable().begin();
    }

    /// At rank 1, one past the last element.
    FERRY_FN T* end() const
        requires(Rank == 1)
    {
        return this->span_.end();
    }

    /// As for a `View`, or in a kernel as for a `Span`. The result shares the allocation.
    FERRY_FN Array subView(Vec<Rank> const& offset, Vec<Rank> const& extent) const {
#if !FERRY_DETAIL_DEVICE_PASS
        if (this->allocation_ != nullptr) {
            return Base::subView(offset, extent);
        }
#endif
        return Array(this->span_.subView(offset, extent));
    }

    /// As for a `View`, or in a kernel as for a `Span`. The result shares the allocation.
    FERRY_FN Array<T, (Rank > 1 ? Rank - 1 : 1), Acc> slice(Index i) const
        requires(Rank > 1)
    {
#if !FERRY_DETAIL_DEVICE_PASS
        if (this->allocation_ != nullptr) {
            return Base::slice(i);
        }
#endif
        return Array<T, Rank - 1, Acc>(this->span_.slice(i));
    }

    /// As for a `View`. The result shares the allocation.
    template <Extent E>
    Array<T, detail::rankOf<E>, Acc> reshape(E const& extent) const {
        return Base::reshape(extent);
    }

    /// The same for an extent in braces.
    template <int N>
    Array<T, N, Acc> reshape(detail::Braces<N> const& extent) const {
        return Base::reshape(extent);
    }

private:
    template <class, int, Accelerator>
    friend class Array;

    FERRY_DETAIL_INLINE FERRY_FN explicit Array(Span<T, Rank> const& elements) : Base(detail::Internals{}, elements) {}

    // Inside a kernel there is no allocation, and `this` never reaches a call: so a copy there stays in registers.
    template <class U>
    FERRY_DETAIL_INLINE FERRY_FN Array(Span<T, Rank> const& elements, [[maybe_unused]] Array<U, Rank, Acc> const& other)
        : Array(detail::rebind(elements)) {
#if !FERRY_DETAIL_DEVICE_PASS
        if (!detail::isRebinding() && other.allocation_ != nullptr) {
            this->allocation_ = this->handle_.allocation = other.share();
        }
#endif
    }

    // A call that is given `this` would keep all of a CPU kernel's captures in memory, and its loop scalar.
    FERRY_DETAIL_INLINE detail::Allocation* share() const noexcept {
        if constexpr (detail::DeviceExecutor<typename Acc::Executor>) {
            bool const shared = detail::ArrayCapture::active() == nullptr && this->allocation_->addHandleQuickly();
            return shared ? this->allocation_ : shareFromHere();
        } else {
            return shareCopy(this->span_, this->allocation_);
        }
    }

    FERRY_DETAIL_OUTLINE detail::Allocation* shareFromHere() const noexcept {
        return detail::ArrayCapture::share(this, this->span_, this->allocation_);
    }

    FERRY_DETAIL_OUTLINE static detail::Allocation* shareCopy(Span<T, Rank> const elements,
                                                              detail::Allocation* allocation) noexcept {
        return detail::ArrayCapture::share(nullptr, elements, allocation);
    }

    FERRY_FN void exchange(Array& other) noexcept {
        auto const swap = [](auto& a, auto& b) {
            auto const first = a;
            a = b;
            b = first;
        };
        swap(this->span_, other.span_);
        swap(this->allocation_, other.allocation_);
        swap(this->handle_.allocation, other.handle_.allocation);
    }

    FERRY_DETAIL_INLINE FERRY_FN Span<T, Rank> const& reachable() const {
        detail::beforeIndexing<T, Acc>(this->allocation_);
        return this->span_;
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI
