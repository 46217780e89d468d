// Copies and fills.
#pragma once

#include <ferry/core/exact.hpp>
#include <ferry/memory/allocate.hpp>
#include <ferry/memory/transpose.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

class TransferOperation final : public Operation {
public:
    FERRY_DETAIL_OUTLINE TransferOperation(backend::Driver& device, Transfer const& transfer)
        : transfer_(transfer), pattern_(stringOf(transfer.pattern)) {
        if (transfer_.fills()) {
            transfer_.pattern.moveTo(pattern_.data());
            transfer_.from = transfer_.to;
        }
        collapse(transfer_.to, transfer_.from);
        hostStep = !device.hasStreams() || !device.streams->accepts(transfer_);
    }
    FERRY_DETAIL_OUTLINE ~TransferOperation() override = default;

    FERRY_DETAIL_OUTLINE void run(backend::Target const& target) override {
        if (hostStep) {
            transferNow(target.driver, transfer_);
        } else {
            target.stream->submit(transfer_);
        }
    }

    bool canIssue(backend::Target const& target) override {
        return target.stream != nullptr &&
               (!hostStep || (target.stream->copiesAtOnce(transfer_) && !target.stream->captured() &&
                              (target.drained || target.stream->idle())));
    }

    void issue(backend::Target const& target) override {
        hostStep ? target.stream->copyAtOnce(transfer_) : target.stream->submit(transfer_);
    }

    bool needsDriver() const override { return transfer_.toPlace.remote() || transfer_.fromPlace.remote(); }

    Transfer const* transfer() const override { return &transfer_; }

private:
    Transfer transfer_;
    std::string pattern_;
};

// While a stream is held, the driver may start no later work on any other, so staging through side streams could
// deadlock. Here each piece is a step of the host and a step of the stream itself.
template <class Deferred>
Ref<StagedCopy> stageCopyOn(QueueState& queue, Ref<Operation> const& operation) {
    static constexpr Index pieceBytes = Index{16} << 20;

    struct InPieces final : StagedCopy {
        InPieces(QueueState& on, Ref<Operation> const& copy, Ref<Allocation> const& memory)
            : owner(on), whole(copy), slot(memory) {}

        Ticket push(Sequencer::Turn const& turn, List<Access> const& accesses) override {
            ProfiledRange const range(whole->caption);
            Transfer const& all = *whole->transfer();
            Pieces const pieces(all.to, pieceBytes);
            Ticket ticket = 0;
            for (Index i = 0; i < pieces.count(); ++i) {
                Box const to = pieces.piece(all.to, i);
                Box const packed = to.packedAt(slot->box.data);
                Transfer const first{packed, slot->place, pieces.piece(all.from, i), all.fromPlace};
                slot->noteUse(owner, turn.push(new TransferOperation(owner.driver, first)));
                ticket = turn.push(new TransferOperation(owner.driver, {to, all.toPlace, packed, slot->place}),
                                   i + 1 == pieces.count() ? &accesses : nullptr);
                slot->noteUse(owner, ticket);
            }
            return ticket;
        }

        QueueState& owner;
        Ref<Operation> whole;
        Ref<Allocation> slot;
    };

    Transfer const* const whole = operation->transfer();
    Place const pinned{&queue.driver, MemoryKind::pinned};
    if (whole == nullptr || whole->fills() || whole->toPlace.remote() == whole->fromPlace.remote() ||
        queue.captured() ||
        !queue.driver.streams->accepts({{}, whole->toPlace.remote() ? whole->toPlace : whole->fromPlace, {}, pinned})) {
        return {};
    }
    Running const withoutWaiting; // the caller may hold locks
    Ref<Allocation> const slot = allocateBytes(
        pinned, &queue, {Vec{lesser(pieceBytes, whole->to.bytes())}, 1, 1, "staging", operation->caption.verb});
    --processTotals.allocations;
    return new InPieces(queue, operation, slot);
}

/// One side of a copy, free of types.
struct Region {
    template <template <class, int> class AnyBound, class T, int Rank>
    FERRY_DETAIL_OUTLINE Region(AnyBound<T, Rank> const& bound)
        : box(bound.box()), allocation(bound.allocation.get()), extent(bound.span.extent()) {
        if constexpr (!std::is_same_v<decltype(bound.span), Span<T, 1>>) {
            overlaps = overlap;
        }
    }

    Place place() const { return allocation != nullptr ? allocation->place : Place{}; }

    Box box;
    Allocation* allocation;
    AnyVec extent;
    /// Null for a single row, whose hull tells all: programs with no others do not compile the full test.
    bool (*overlaps)(Box const&, Box const&) = nullptr;
};

FERRY_DETAIL_OUTLINE inline void requireEqualExtents(char const* call, Region const& to, Region const& from) {
    for (int d = 0; d < to.extent.rank(); ++d) {
        if (to.extent[d] != from.extent[d]) {
            fail(ErrorCode::invalidArgument,
                 "%s: the extents differ: the destination, %s, has %s and the source, %s, has %s", call,
                 Resource::describe(to.allocation).c_str(), to.extent.text(),
                 Resource::describe(from.allocation).c_str(), from.extent.text());
        }
    }
}

FERRY_DETAIL_OUTLINE inline void requireApart(char const* call, Region const& to, Region const& from) {
    auto* const overlaps = to.overlaps != nullptr ? to.overlaps : from.overlaps != nullptr ? from.overlaps : hullsMeet;
    if (to.box.bytes() != 0 && from.box.bytes() != 0 && overlaps(to.box, from.box)) {
        Resource::requireLive(to.allocation);
        Resource::requireLive(from.allocation);
        fail(ErrorCode::invalidArgument,
             "%s: the source at %p and the destination at %p, of extent %s, overlap in %s; go through another buffer",
             call, static_cast<void*>(from.box.data), static_cast<void*>(to.box.data), to.extent.text(),
             Resource::describe(to.allocation).c_str());
    }
}

FERRY_DETAIL_OUTLINE inline void submitCopy(Submission& submission, Region const& to, Region const& from,
                                            Copying copying = Copying::plain) {
    requireEqualExtents(submission.caption.verb, to, from);
    requireApart(submission.caption.verb, to, from);
    if (to.box.bytes() == 0) {
        return;
    }
    submission.work.access(to.allocation, to.box, Access::Kind::writes);
    submission.work.access(from.allocation, from.box, Access::Kind::reads);
    submission.work.copies = 1;
    submission.work.bytesCopied = to.box.bytes();
    submission.work.copying = copying;
    submission.submit(new TransferOperation(submission.queue.driver, {to.box, to.place(), from.box, from.place()}));
}

FERRY_DETAIL_OUTLINE inline void submitFill(Submission& submission, Region const& to, Pattern pattern) {
    if (to.box.bytes() != 0) {
        submission.work.access(to.allocation, to.box, Access::Kind::writes);
        submission.submit(new TransferOperation(submission.queue.driver, {to.box, to.place(), {}, {}, pattern}));
    }
}

/// The two sides of a copy as boxes of one shape, in the order of the destination's memory.
struct Sides {
    template <class D, class S, int Rank>
    Sides(char const* call, StridedBound<D, Rank> const& dst, StridedBound<S, Rank> const& src) : to(dst), from(src) {
        requireEqualExtents(call, to, from);
        MemoryOrder const order(dst.span);
        to.box = detail::elementRows(order(dst.span));
        from.box = detail::elementRows(order(src.span));
        for (int d = 0; d < to.box.rank && to.box.stride[d] == 0; ++d) {
            if (from.box.stride[d] != 0) {
                fail(ErrorCode::invalidArgument, "%s: with the strides %s, the destination overlaps itself", call,
                     AnyVec(dst.span.strides()).text());
            }
            to.box.extent[d] = from.box.extent[d] = 1;
        }
        collapse(to.box, from.box);
    }

    void noteIn(Work& work) const {
        work.access(to.allocation, to.box, Access::Kind::writes);
        work.access(from.allocation, from.box, Access::Kind::reads);
    }

    Region to;
    Region from;
};

/// Pooled memory that lies in the order of `model`, so that a copy between the two is no transpose.
template <class T, int Rank, class Value = std::remove_const_t<T>>
StridedBound<Value, Rank> allocateLike(StridedSpan<T, Rank> const& model, Place const& place, Submission& submission,
                                       std::string_view label) {
    MemoryOrder const order(model);
    auto const memory = detail::allocateBound<Value>(place, &submission.queue, Vec{order.packedSize()}, label,
                                                     submission.caption.verb, submission.caption.where);
    return {order.packedAt(memory.span.data()), memory.allocation};
}

/// Who changes the order of a copy: the queue's device where it has one side, and else the host.
template <class Acc, class Tiles>
class Transposer {
public:
    Transposer(backend::Driver& driver, Place const& to, Place const& from)
        : driver_(driver), onDevice_(launches && driver.hasStreams()) {
        onDevice_ = onDevice_ && ((has(to) && (to.remote() || has(from))) || (has(from) && from.remote()));
    }

    bool has(Place const& place) const { return onDevice_ ? reaches(driver_, false, place) : !place.remote(); }
    Place home() const { return onDevice_ ? Place{&driver_, MemoryKind::device} : Place{}; }

    Ref<Operation> operation(Sides const& sides) const {
        Tiles const tiles(sides.to.box, sides.from.box);
        if (!tiles.needed() || !has(sides.to.place()) || !has(sides.from.place()) || (onDevice_ && tiles.narrow())) {
            return new TransferOperation(driver_, {sides.to.box, sides.to.place(), sides.from.box, sides.from.place()});
        }
        if constexpr (launches) {
            if (onDevice_) {
                return tiles.template operation<typename Acc::Executor>();
            }
        }
        Ref<Operation> const onHost = tiles.template operation<Host::Executor>();
        onHost->hostStep = true;
        return onHost;
    }

private:
    static constexpr bool launches = !Acc::usesHostMemory && backend::Executor<typename Acc::Executor>;

    backend::Driver& driver_;
    bool onDevice_;
};

/// Where the transposer has only one side, the other crosses in its own order, by way of scratch memory.
template <class Acc, class Tiles, class T, class S, int Rank>
void submitTranspose(Submission& submission, StridedBound<T, Rank> const& to, StridedBound<S, Rank> const& from,
                     Sides const& whole, Copying copying) {
    char const* const call = submission.caption.verb;
    requireApart(call, whole.to, whole.from);
    Transposer<Acc, Tiles> const transposer(submission.queue.driver, to.place(), from.place());
    submission.work.copies = 1;
    submission.work.bytesCopied = whole.to.box.bytes();
    StridedBound<T, Rank> scratch;
    if (transposer.has(to.place()) != transposer.has(from.place())) {
        try {
            scratch = detail::allocateLike(transposer.has(to.place()) ? StridedSpan<T const, Rank>(from.span)
                                                                      : StridedSpan<T const, Rank>(to.span),
                                           transposer.home(), submission, "scratch");
        } catch (Error const& error) { // without it, the copy is only slower
            if (error.code() != ErrorCode::outOfMemory) {
                throw;
            }
        }
    }
    if (!scratch.allocation) {
        whole.noteIn(submission.work);
        submission.work.copying = copying;
        submission.submit(transposer.operation(whole));
        return;
    }
    Sides const first(call, scratch, from);
    Sides const second(call, to, scratch);
    Work last = submission.part(transposer.operation(second));
    first.noteIn(submission.work);
    second.noteIn(last);
    submission.work.kept.push(scratch.allocation);
    last.kept.push(scratch.allocation);
    submission.after.push(std::move(last));
    submission.submit(transposer.operation(first));
}

template <class Acc, class T, class S, int Rank>
void submitStridedCopy(Submission& submission, StridedBound<T, Rank> const& to, StridedBound<S, Rank> const& from,
                       Copying copying) {
    using Tiles = Transposition<MovedAs<T>, Rank>;
    Sides const sides(submission.caption.verb, to, from);
    if constexpr (Tiles::possible) {
        if (Tiles(sides.to.box, sides.from.box).needed()) {
            detail::submitTranspose<Acc, Tiles>(submission, to, from, sides, copying);
            return;
        }
    }
    submitCopy(submission, sides.to, sides.from, copying);
}

/// Refuses, at compile time, to put `Src` into `Dst`. False spares the reader the errors that would follow.
template <class Dst, class Src>
constexpr bool copyable() {
    constexpr bool writable = !std::is_const_v<ElementOf<Dst>>;
    constexpr bool sameType = std::same_as<ValueOf<Dst>, ValueOf<Src>>;
    constexpr bool sameRank = operandRank<Dst> == operandRank<Src>;
    static_assert(writable,
                  "ferry: the destination has const elements; the destination comes first, and must be writable");
    static_assert(sameType, "ferry: the element types differ; a copy does not convert, so use transform or a kernel");
    static_assert(sameRank, "ferry: the ranks differ; use reshape, slice or view(pointer, extent) to make them equal");
    static_assert(std::is_trivially_copyable_v<ValueOf<Src>>,
                  "ferry: elements must be trivially copyable, since they are moved as bytes; use a plain struct");
    return writable && sameType && sameRank;
}

} // namespace detail

/// Copies `src` to `dst` in the order of `queue`, between any two spaces and strides. Throws `Error`, with nothing
/// written, where the extents differ or the two overlap.
template <Accelerator Acc, Operand Dst, Operand Src>
void memcpy(Queue<Acc> const& queue, Dst&& dst, Src&& src, detail::Location where = detail::Location::current()) {
    if constexpr (detail::copyable<Dst, Src>()) {
        detail::Submission submission(detail::Internals::of(queue), "memcpy", where);
        auto const to = detail::bindAny(submission, std::forward<Dst>(dst), Acc::usesHostMemory);
        auto const from = detail::bindAny(submission, std::forward<Src>(src), Acc::usesHostMemory);
        if constexpr (detail::StridedLike<Dst> || detail::StridedLike<Src>) {
            detail::submitStridedCopy<Acc>(submission, detail::asStrided(to), detail::asStrided(from),
                                           detail::Copying::plain);
        } else {
            detail::submitCopy(submission, to, from);
        }
    }
}

/// Sets every element of `dst` to `value`, in the order of `queue`. Throws `Error` where the elements are integers that
/// cannot hold it.
template <Accelerator Acc, Operand Dst>
void fill(Queue<Acc> const& queue, Dst&& dst, detail::Exact<detail::ValueOf<Dst>> const& value,
          detail::Location where = detail::Location::current()) {
    static_assert(!std::is_const_v<detail::ElementOf<Dst>>, "ferry: fill needs writable elements; these are const");
    static_assert(std::is_trivially_copyable_v<detail::ValueOf<Dst>>,
                  "ferry: elements must be trivially copyable, since they are moved as bytes; use a plain struct");
    auto const& element = detail::exactValue(value, "fill");
    detail::Submission submission(detail::Internals::of(queue), "fill", where);
    detail::submitFill(submission, detail::bindAny(submission, std::forward<Dst>(dst), Acc::usesHostMemory),
                       detail::patternOf(element));
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
