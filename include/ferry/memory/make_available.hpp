// Memory where a device can use it: in place if it can be reached, else as a copy.
#pragma once

#include <ferry/memory/copy.hpp>
#include <ferry/memory/mode.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

/// In place. Managed memory is sent ahead, and Checked learns that earlier results of a written source are spent.
template <bool MayHaveStream>
FERRY_DETAIL_OUTLINE void lendInPlace(Submission& submission, Region const& source, bool toHost, bool writes) {
    backend::Driver& driver = submission.queue.driver;
    bool const prefetches = MayHaveStream && source.place().kind == MemoryKind::managed && driver.hasStreams() &&
                            source.place().driver->accelerator() == driver.accelerator();
    if (source.box.bytes() == 0 || !(prefetches || (writes && activeObserver() != nullptr))) {
        return;
    }
    submission.work.loan = writes ? Loan::exclusive : Loan::none;
    submission.work.lent = new Kept<Box>(source.box);
    if constexpr (MayHaveStream) {
        if (prefetches) { // the access keeps the memory alive, and touches none of it
            submission.work.addAccess(source.allocation, Access::Kind::reads);
            submission.submit(
                detail::makeOperation([box = submission.work.lent, toHost](backend::Target const& target) {
                    target.stream->prefetch(box->value, toHost);
                }));
            return;
        }
    }
    submission.submitNothing();
}

/// On Checked, a peer's memory under an allocation of its own, so that uses of the result and of the source differ.
template <class AnyBound>
AnyBound lendToPeer(Submission& submission, AnyBound bound, bool writes) {
    Allocation& source = *bound.allocation;
    Ref<Allocation> const result = new Allocation(source.box, source.place, new KeptStorage<Ref<Allocation>>(&source));
    if (source.awaited != nullptr) {
        source.awaited(submission.queue, source);
    }
    source.written = writes || source.written;
    result->written = source.written.load();
    result->owned = false;
    result->sameAsSource = true;
    result->borrowed = source.borrowed;
    result->label = source.label;
    result->checkedLayout = source.checkedLayout;
    result->lender = new Kept<AllocationHandle>(AllocationHandle(&source));
    submission.work.loan = writes ? Loan::exclusive : Loan::shared;
    submission.work.borrower = result;
    submission.work.lent = new Kept<Box>(bound.box());
    submission.submitNothing();
    bound.allocation = result;
    return bound;
}

inline bool isLentToPeer(Allocation const* allocation) {
    return allocation != nullptr && allocation->sameAsSource;
}

/// As the copy `result`, which takes over the duties of a borrowed source.
FERRY_DETAIL_OUTLINE inline void lendCopy(Submission& submission, Region const& result, Region const& source,
                                          bool reads, bool writes) {
    if (source.allocation == nullptr || source.allocation->borrowed) {
        result.allocation->borrowed = true;
        result.allocation->lender = new Kept<AllocationHandle>(AllocationHandle(source.allocation));
    }
    submission.work.loan = writes ? Loan::exclusive : Loan::shared;
    submission.work.borrower = result.allocation;
    submission.work.lent = new Kept<Box>(source.box);
    if (reads) {
        submitCopy(submission, result, source);
    } else if (source.box.bytes() != 0 && activeObserver() != nullptr) {
        submission.submitNothing();
    }
}

FERRY_DETAIL_OUTLINE inline void handBack(Submission& submission, Region const& to, Region const& from) {
    requireEqualExtents("makeAvailable", to, from);
    if (collapsed(to.box) != collapsed(from.box)) {
        submitCopy(submission, to, from, Copying::makesAvailable);
        return;
    }
    Resource::requireLive(to.allocation, &submission.queue.driver);
    Resource::requireLive(from.allocation, &submission.queue.driver);
    if (submission.coordinator) { // a coherent buffer still has to be brought up to date
        submission.submitNothing();
    } else if (to.allocation != from.allocation && to.box.bytes() != 0 && activeObserver() != nullptr &&
               (isLentToPeer(to.allocation) || isLentToPeer(from.allocation))) {
        submission.work.access(to.allocation, to.box, Access::Kind::writes);
        submission.work.access(from.allocation, from.box, Access::Kind::reads);
        submission.work.copying = Copying::makesAvailable;
        submission.submitNothing();
    }
}

/// The copy that stands for `source`. That of a strided view keeps its order of memory.
template <class T, int Rank>
Bound<std::remove_const_t<T>, Rank> lendCopyAt(Submission& submission, Place const& place, Bound<T, Rank> const& source,
                                               std::string_view label, bool reads, bool writes) {
    auto copy = detail::allocateBound<std::remove_const_t<T>>(place, &submission.queue, source.span.extent(), label,
                                                              "makeAvailable", submission.caption.where);
    detail::lendCopy(submission, copy, source, reads, writes);
    return copy;
}

template <class T, int Rank>
StridedBound<std::remove_const_t<T>, Rank> lendCopyAt(Submission& submission, Place const& place,
                                                      StridedBound<T, Rank> const& source, std::string_view label,
                                                      bool reads, bool writes) {
    auto copy = detail::allocateLike(source.span, place, submission, label);
    Sides const sides("makeAvailable", copy, source);
    detail::lendCopy(submission, sides.to, sides.from, reads, writes);
    return copy;
}

template <class Acc, class T, class S, int Rank>
void handBackStrided(Submission& submission, StridedBound<T, Rank> const& to, StridedBound<S, Rank> const& from) {
    if (Sides const sides("makeAvailable", to, from); sides.to.box == sides.from.box) {
        handBack(submission, sides.to, sides.from);
    } else {
        detail::submitStridedCopy<Acc>(submission, to, from, Copying::makesAvailable);
    }
}

template <class Src, bool Writes, class Acc, class T = std::conditional_t<Writes, ElementOf<Src>, ElementOf<Src> const>>
using Available = std::conditional_t<StridedLike<Src>, StridedBuffer<T, operandRank<Src>, DeviceMemory<Acc>>,
                                     DeviceBuffer<T, operandRank<Src>, Acc>>;

template <class Src>
concept PlainOperand = ViewLike<Src> || HostRange<Src>;

template <class Src>
concept Lendable = PlainOperand<Src> || StridedLike<Src>;

} // namespace detail

/// Whether `makeAvailable` for `device` would use the memory of `src` in place.
template <Accelerator Acc, detail::Lendable Src>
bool canZeroCopy(Device<Acc> const& device, Src const& src) {
    detail::Ref<detail::Allocation> const allocation = detail::bindMemory(src).allocation;
    return allocation ? detail::reaches(detail::Internals::of(device), Acc::usesHostMemory, allocation->place)
                      : zeroCopy<Acc, detail::OperandSpace<Src const&, Acc>> != Reach::never;
}

/// A buffer that `device` can use, ready in the order of `queue`: the memory of `src` where `device` reaches it,
/// else a new allocation and, unless `mode` is `overwrite`, a copy. A const source implies `readOnly`.
template <Accelerator Acc, Accelerator Target, detail::Lendable Src, bool Reads = true, bool Writes = true>
detail::Available<Src, Writes, Target> makeAvailable(Queue<Acc> const& queue, Device<Target> const& device, Src&& src,
                                                     Mode<Reads, Writes> /*mode*/ = {},
                                                     detail::Location where = detail::Location::current()) {
    using Result = detail::Available<Src, Writes, Target>;
    constexpr bool writes = !std::is_const_v<typename Result::Element>;
    static_assert(Reads || writes, "ferry: overwrite needs a writable source; this one has const elements");
    detail::Submission submission(detail::Internals::of(queue), "makeAvailable", where);
    [[maybe_unused]] bool const inPlace = ferry::canZeroCopy(device, src);
    detail::AnyBoundOf<Src> source = detail::bindMemory(std::forward<Src>(src));
    if (detail::isLentToPeer(source.allocation.get())) { // what is done through its own results must not spend it
        source.allocation->place.driver->observer->forget(*source.allocation);
    }
    if constexpr (zeroCopy<Target, detail::OperandSpace<Src, Target>> != Reach::always) {
        if (!inPlace) {
            return detail::fromBound<Result>(detail::lendCopyAt(
                submission, detail::placeOf<DeviceMemory<Target>, Target>(detail::Internals::of(device)), source,
                source.allocation ? source.allocation->label : std::string_view(), Reads, writes));
        }
    }
    if constexpr (requires { Target::settings().spentInPlace; }) {
        if (source.allocation && source.allocation->place.kind == MemoryKind::device && source.span.size() != 0 &&
            source.allocation->place.driver != &detail::Internals::of(device) && !submission.queue.captured() &&
            detail::activeObserver() != nullptr && Target::settings().spentInPlace) {
            return detail::fromBound<Result>(detail::lendToPeer(submission, source, writes));
        }
    }
    if (!source.allocation && Target::usesHostMemory) {
        source.allocation = detail::borrowedFrom<Src>(source.box());
    }
    if (writes && Target::usesHostMemory) {
        source.allocation->written = true;
    }
    detail::lendInPlace<!Acc::usesHostMemory>(submission, source, Target::usesHostMemory, writes);
    return detail::fromBound<Result>(source);
}

/// The same for the device of `queue`.
template <Accelerator Acc, detail::Lendable Src, bool Reads = true, bool Writes = true>
detail::Available<Src, Writes, Acc> makeAvailable(Queue<Acc> const& queue, Src&& src, Mode<Reads, Writes> mode = {},
                                                  detail::Location where = detail::Location::current()) {
    return ferry::makeAvailable(queue, queue.device(), std::forward<Src>(src), mode, where);
}

/// Afterwards, in the order of `queue`, `dst` holds what `src` holds. Nothing is done where they are the same memory.
template <Accelerator Acc, Operand Dst, Operand Src>
void makeAvailable(Queue<Acc> const& queue, Dst&& dst, Src&& src,
                   detail::Location where = detail::Location::current()) {
    if constexpr (detail::copyable<Dst, Src>()) {
        detail::Submission submission(detail::Internals::of(queue), "makeAvailable", where);
        auto const to = detail::bindAny(submission, std::forward<Dst>(dst), Acc::usesHostMemory);
        auto const from = detail::bindAny(submission, std::forward<Src>(src), Acc::usesHostMemory);
        if constexpr (detail::StridedLike<Dst> || detail::StridedLike<Src>) {
            detail::handBackStrided<Acc>(submission, detail::asStrided(to), detail::asStrided(from));
        } else {
            detail::handBack(submission, to, from);
        }
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
