// The communicator, and one message between two ranks as a step of a queue.
#pragma once

#include <ferry/context/uses.hpp>
#include <ferry/ferry.hpp>
#include <ferry/interop/mpi_channel.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {

/// Messages between ranks.
namespace mpi {

/// A private duplicate of a communicator, so that ferry's messages and the application's cannot be confused.
class Communicator {
public:
    /// Collective over `parent`. Throws `Error` unless MPI runs with `MPI_THREAD_MULTIPLE`. Reads the environment
    /// variable `FERRY_MPI_DEVICE_MEMORY`: `auto`, `staged` or `direct`.
    explicit Communicator(MPI_Comm parent) : channel_(new detail::MpiChannel(parent)) {}
    /// The same communicator. There is no move, so a handle is never empty.
    Communicator(Communicator const&) = default;
    /// Becomes the same communicator as the other.
    Communicator& operator=(Communicator const&) = default;

    /// The number of this process.
    int rank() const { return channel_->rank; }
    /// The number of processes.
    int size() const { return channel_->size; }
    /// The number of this process among those of its node.
    int localRank() const { return channel_->localRank; }
    /// The duplicate.
    MPI_Comm native() const { return channel_->comm; }

private:
    friend detail::Internals;
    detail::Ref<detail::MpiChannel> const& internals() const { return channel_; }

    detail::Ref<detail::MpiChannel> channel_;
};

/// The device for this process: the ranks of a node take its devices in turn. Throws `Error` where there is none.
template <Accelerator Acc>
Device<Acc> localDevice(Communicator const& communicator) {
    auto const all = devices<Acc>();
    return all.empty() ? Device<Acc>{} : all[static_cast<std::size_t>(communicator.localRank()) % all.size()];
}

} // namespace mpi

namespace detail {

/// One side of a message: the user's memory, and the contiguous memory that MPI is given for it.
struct Wire {
    Wire() = default;

    Wire(Submission& submission, Region const& region, MpiPath path)
        : user(region.allocation), userBox(region.box), place(region.place()), box(collapsed(region.box)) {
        if (userBox.bytes() == 0) {
            box = {};
        } else if (box.rank != 0 || (place.kind == MemoryKind::device && !mpiTakes(path, *place.driver))) {
            Place const near = place.kind == MemoryKind::device ? Place{place.driver, MemoryKind::pinned} : Place{};
            packed = allocateBytes(
                near, &submission.queue,
                {Vec{userBox.bytes()}, 1, 1, "message", submission.caption.verb, submission.caption.where});
            box = packed->box;
        }
    }

    Transfer packing() const { return {userBox.packedAt(box.data), packed->place, userBox, place}; }
    Transfer unpacking() const { return {userBox, place, userBox.packedAt(box.data), packed->place}; }

    Ref<Allocation> user;
    Box userBox;
    Place place;
    Ref<Allocation> packed;
    Box box;
};

/// A copy between the two memories of `wire`, as a part of the call. `use` is what the call does with the user's.
inline Work wireCopy(Submission const& submission, Wire const& wire, Transfer const& transfer, Access::Kind use) {
    Work work = submission.part(new TransferOperation(submission.queue.driver, transfer));
    work.access(wire.user.get(), wire.userBox, use);
    work.access(wire.packed.get(), wire.box, Access::Kind::writes);
    return work;
}

/// The host step `communicate(in, out)`, between the packing of `out` and the unpacking of `in`. It is submitted next.
template <class F>
Ref<Operation> prepareMessage(Submission& submission, Wire const& in, Wire const& out, F communicate) {
    QueueState& queue = submission.queue;
    // Under a held stream the host must leave the driver alone, so there the stream does the packing. A graph may be
    // replayed on such a stream.
    bool const apart = queue.holdsStream() || (queue.recording() && queue.driver.hasStreams());
    for (Wire const* wire : {&in, &out}) {
        Access::Kind const use = wire == &in ? Access::Kind::writes : Access::Kind::reads;
        if (wire->packed) {
            submission.work.access(wire->packed.get(), wire->box, Access::Kind::writes);
            submission.work.copies += 1;
            submission.work.bytesCopied += wire->box.bytes();
        }
        if (apart && wire->packed) {
            // The stream unpacks even after an error, so `in` is packed too: then it gets back what it held.
            submission.before.push(detail::wireCopy(submission, *wire, wire->packing(), use));
        } else {
            submission.work.access(wire->user.get(), wire->userBox, use);
        }
    }
    if (apart && in.packed) {
        submission.after.push(detail::wireCopy(submission, in, in.unpacking(), Access::Kind::writes));
    }
    if (CoherentUses<>* const uses = CoherentUses<>::of(submission)) {
        uses->keepContents();
    }
    Transfer const packing = out.packed && !apart ? out.packing() : Transfer{};
    Transfer const unpacking = in.packed && !apart ? in.unpacking() : Transfer{};
    Ref<Operation> const operation =
        detail::makeOperation([=, into = in.box, from = out.box](backend::Target const& target) {
            auto const move = [&](Transfer transfer) {
                if (transfer.to.bytes() != 0) {
                    collapse(transfer.to, transfer.from);
                    transferNow(target.driver, transfer);
                }
            };
            move(packing);
            communicate(into, from);
            move(unpacking);
        });
    operation->hostStep = true;
    return operation;
}

/// A side that is null has the rank MPI_PROC_NULL.
inline void submitExchange(Submission& submission, mpi::Communicator const& communicator, Region const* in, int from,
                           Region const* out, int to, int tag) {
    char const* const call = submission.caption.verb;
    Ref<MpiChannel> const channel = Internals::of(communicator);
    channel->requirePeer(call, from, tag);
    channel->requirePeer(call, to, tag);
    if (from != MPI_PROC_NULL && to != MPI_PROC_NULL) {
        requireApart(call, *in, *out);
    }
    // A GPU-aware library calls the driver, which may wait for the stream that is held for this very message. A graph
    // may be replayed on such a stream.
    MpiPath const path = submission.queue.shared() || submission.queue.recording() ? MpiPath::staged : channel->path;
    Wire const receiving = from != MPI_PROC_NULL ? Wire(submission, *in, path) : Wire();
    Wire const sending = to != MPI_PROC_NULL ? Wire(submission, *out, path) : Wire();
    submission.submit(prepareMessage(submission, receiving, sending, [=](Box const& into, Box const& outOf) {
        channel->exchange(call, into, from, outOf, to, tag);
    }));
}

template <class Dst>
constexpr void requireReceivable() {
    static_assert(!std::is_const_v<ElementOf<Dst>>,
                  "ferry: the destination has const elements; it comes first, and must be writable");
}

} // namespace detail
} // namespace ferry::inline FERRY_DETAIL_ABI
