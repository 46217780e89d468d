// Collectives have no tag, so they are run in the order of their calls even across queues.
#pragma once

#include <ferry/context/uses.hpp>
#include <ferry/interop/mpi_channel.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Enqueues a collective after the one before it, and after the uses of its coherent arguments.
class CollectiveOrder final : public Coordinator {
public:
    /// Comes after the arguments have been bound. A graph's collectives are ordered by its replays.
    static void applyTo(Submission& submission, Ref<MpiChannel> const& channel) {
        if (!submission.queue.captured()) {
            submission.coordinator = new CollectiveOrder(channel, CoherentUses<>::of(submission));
        }
    }

    void enqueueCoherently(Submission& submission) override {
        Unlocked unlocked;
        unlocked.repeat([&] { return tryEnqueue(submission, unlocked); });
    }

private:
    CollectiveOrder(Ref<MpiChannel> channel, CoherentUses<>* uses) : channel_(std::move(channel)), uses_(uses) {}

    bool tryEnqueue(Submission& submission, Unlocked& unlocked) {
        Lock const lock(channel_->collectiveMutex);
        for (Ref<Marker> awaited; awaited.get() != channel_->lastCollective.get();) {
            awaited = channel_->lastCollective;
            unlocked.dropped.push(awaited);
            if (awaited->queue.get() != &submission.queue) {
                Unlock const unlock(channel_->collectiveMutex);
                waitUnobserved(submission.queue, *awaited, Passing::never);
            }
        }
        if (!uses_) {
            submission.enqueue();
        } else if (!uses_->tryEnqueue(submission, unlocked)) {
            return false;
        }
        channel_->lastCollective = recordUncaptured(submission.queue);
        return true;
    }

    Ref<MpiChannel> channel_;
    Ref<CoherentUses<>> uses_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
