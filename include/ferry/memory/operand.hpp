// The one step that turns whatever a call is given, be it a buffer, a range or a coherent buffer, into memory.
#pragma once

#include <ferry/memory/strided_view.hpp>
#include <ferry/runtime/submission.hpp>

#include <vector>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

/// The base of a coherent buffer with its mode. It has `Element`, `rank` and `bind(submission, driver)`.
struct Deferred {};

template <class T, int Rank>
struct Bound {
    Span<T, Rank> span;
    Ref<Allocation> allocation; // null for bare host memory

    Place place() const { return allocation ? allocation->place : Place{}; }
    Box box() const { return detail::boxOf(span); }
};

template <class T, int Rank>
struct StridedBound {
    StridedSpan<T, Rank> span;
    Ref<Allocation> allocation;

    Place place() const { return allocation ? allocation->place : Place{}; }
    Box box() const { return detail::boxOf(span); }
};

template <template <class, int> class AnyBound, class T, int Rank>
StridedBound<T, Rank> asStrided(AnyBound<T, Rank> const& bound) {
    return {bound.span, bound.allocation};
}

template <class R>
concept DeferredOperand = std::derived_from<std::remove_cvref_t<R>, Deferred>;

template <class R>
struct OperandTraits {};

template <class R>
    requires(ViewLike<R> || StridedLike<R>)
struct OperandTraits<R> {
    using Element = typename std::remove_cvref_t<R>::Element;
    static constexpr int rank = std::remove_cvref_t<R>::rank;
    template <class Acc>
    using Space = typename std::remove_cvref_t<R>::Where;
};

template <HostRange R>
struct OperandTraits<R> {
    using Element = RangeElement<R>;
    static constexpr int rank = 1;
    template <class Acc>
    using Space = HostMemory;
};

template <DeferredOperand R>
struct OperandTraits<R> {
    using Element = typename std::remove_cvref_t<R>::Element;
    static constexpr int rank = std::remove_cvref_t<R>::rank;
    template <class Acc>
    using Space = DeviceMemory<Acc>;
};

template <class R>
using ElementOf = typename OperandTraits<R>::Element;
template <class R>
using ValueOf = std::remove_const_t<ElementOf<R>>;
template <class R>
inline constexpr int operandRank = OperandTraits<R>::rank;
template <class R, class Acc>
using OperandSpace = typename OperandTraits<R>::template Space<Acc>;
template <class R>
using BoundOf = Bound<ElementOf<R>, operandRank<R>>;
template <class R>
using AnyBoundOf = std::conditional_t<StridedLike<R>, StridedBound<ElementOf<R>, operandRank<R>>, BoundOf<R>>;

template <class R>
inline constexpr bool isVector = false;
template <class T>
inline constexpr bool isVector<std::vector<T>> = true;

/// Other containers may keep their elements inside themselves, or in memory that is mapped twice.
template <class R>
concept StandardVector = isVector<std::remove_cvref_t<R>>;

template <class R>
Span<RangeElement<R>> spanOfRange(R& range) {
    return {std::data(range), static_cast<Index>(std::size(range))};
}

/// The memory of a view or a range. A temporary container is moved into an allocation of its own.
template <class R>
AnyBoundOf<R> bindMemory(R&& operand) {
    if constexpr (ViewLike<R>) {
        auto const parts = Internals::of<decltype(detail::asView(operand))>(operand);
        return {parts.span, parts.allocation};
    } else if constexpr (StridedLike<R>) {
        auto const parts = Internals::of<decltype(detail::asStridedView(operand))>(operand);
        return {parts.span, parts.allocation};
    } else if constexpr (TemporaryRange<R>) {
        Ref<KeptStorage<std::remove_cvref_t<R>>> const kept =
            new KeptStorage<std::remove_cvref_t<R>>(std::forward<R>(operand));
        auto const span = detail::spanOfRange(kept->value);
        return {span, new Allocation(detail::boxOf(span), {}, kept)};
    } else {
        return {detail::spanOfRange(operand), {}};
    }
}

/// `onHost` asks a coherent buffer for its copy in host memory, whatever the queue's device.
template <class R>
BoundOf<R> bindOperand(Submission& submission, R&& operand, bool onHost) {
    static_assert(!StridedLike<R>, "ferry: this call needs rows that are contiguous, and takes no strided view; memcpy "
                                   "it to a plain buffer first");
    if constexpr (StridedLike<R>) {
        return {};
    } else if constexpr (DeferredOperand<R>) {
        BoundOf<R> bound = operand.bind(submission, onHost ? hostDriver() : submission.queue.driver);
        submission.work.kept.push(bound.allocation);
        return bound;
    } else {
        BoundOf<R> bound = detail::bindMemory(std::forward<R>(operand));
        if constexpr (TemporaryRange<R>) {
            submission.work.kept.push(bound.allocation);
        }
        return bound;
    }
}

/// The same for the calls that take strided views too.
template <class R>
AnyBoundOf<R> bindAny(Submission& submission, R&& operand, bool onHost) {
    if constexpr (StridedLike<R>) {
        return detail::bindMemory(operand);
    } else {
        return detail::bindOperand(submission, std::forward<R>(operand), onHost);
    }
}

template <class Result, class T, int Rank>
Result fromBound(StridedBound<T, Rank> const& bound) {
    return Internals::make<Result>(StridedSpan<typename Result::Element, Rank>(bound.span), bound.allocation.get());
}

template <class Result, class T, int Rank>
Result fromBound(Bound<T, Rank> const& bound) {
    return Internals::make<Result>(Span<typename Result::Element, Rank>(bound.span), bound.allocation.get());
}

/// An allocation that stands for memory which ferry does not own.
FERRY_DETAIL_OUTLINE inline Ref<Allocation> borrowedAllocation(Box const& box, Place const& place = {}) {
    Ref<Allocation> allocation = new Allocation(box, place, {});
    allocation->borrowed = true;
    allocation->owned = false;
    return allocation;
}

/// The same for the memory of an `R`.
template <class R>
FERRY_DETAIL_INLINE inline Ref<Allocation> borrowedFrom(Box const& box) {
    Ref<Allocation> allocation = detail::borrowedAllocation(box);
    allocation->ofVector = StandardVector<R>;
    return allocation;
}

/// Tells Checked whose memory this is.
inline void announce(Resource const& resource) {
    if (Observer* const observer = installedObserver.load(std::memory_order_acquire)) {
        observer->learn(resource);
    }
}

} // namespace detail

/// What copies and kernels take: a buffer or view, strided or not, a contiguous range, or a coherent buffer with its
/// mode.
template <class R>
concept Operand = detail::ViewLike<R> || detail::StridedLike<R> || detail::HostRange<R> || detail::DeferredOperand<R>;

/// A buffer over a contiguous range. Dropping its last handle waits for the queues that used it. A temporary
/// container is moved in instead, and nothing waits.
template <detail::HostRange R>
HostBuffer<detail::ElementOf<R>> borrow(R&& range, std::string_view label = {}) {
    detail::BoundOf<R> bound = detail::bindMemory(std::forward<R>(range));
    if (!bound.allocation) {
        bound.allocation = detail::borrowedFrom<R>(bound.box());
    }
    bound.allocation->label = label;
    detail::announce(*bound.allocation);
    return detail::fromBound<HostBuffer<detail::ElementOf<R>>>(bound);
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
