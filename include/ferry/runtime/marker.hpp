// The two operations behind events: marking a point in a queue, and waiting for one.
#pragma once

#include <ferry/runtime/queue_state.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class Marker final : public Operation {
public:
    Marker(QueueState& owner, Timing how) : queue(&owner), timing(how) {}

    bool canIssue(backend::Target const& /*target*/) override { return true; }

    void issue(backend::Target const& target) override {
        run(target);
        early = true;
    }

    // The errors of the host steps that it overtook are known only after them.
    bool followsUp(bool overtook) const override { return overtook; }

    FERRY_DETAIL_OUTLINE void run(backend::Target const& target) override {
        failure = queue->errors.peek();
        if (target.stream == nullptr) {
            time = timing == Timing::timed ? now() : 0;
        } else {
            fence = target.stream->record(timing);
        }
    }

    /// Waits for the point without telling anybody.
    FERRY_DETAIL_OUTLINE void complete() {
        queue->reach(ticket);
        if (fence && !queue->completed(ticket)) {
            fence->wait();
            queue->retire(ticket);
        }
    }

    /// A wait that the program asked for.
    FERRY_DETAIL_OUTLINE void await() {
        refuseCapture("Event::wait");
        ++processTotals.hostWaits;
        complete();
        hostSaw();
    }

    FERRY_DETAIL_OUTLINE void wait() {
        await();
        if (failure) {
            failure->rethrow();
        }
        if (Ref<Stream> const target = fence ? queue->stream() : Ref<Stream>()) {
            target->throwPendingError(); // the fence is not asked about work that was seen to be done
        }
    }

    FERRY_DETAIL_OUTLINE bool done() {
        refuseCapture("Event::done");
        if (!queue->reached(ticket)) {
            queue->hurry(ticket);
            return false;
        }
        if (fence && !queue->completed(ticket)) {
            if (!fence->done()) {
                return false;
            }
            queue->retire(ticket);
        }
        hostSaw();
        return true;
    }

    bool inNativeCapture() const { return early && fence && fence->captured; }

    void refuseCapture(char const* call) const {
        QueueState::refuseNativeCalls(call);
        if (capture || inNativeCapture()) {
            fail(
                ErrorCode::invalidCapture,
                "%s: the event was recorded inside a capture, where it only orders queues; record one after the replay",
                call);
        }
    }

    Ref<QueueState> const queue;
    Timing const timing;
    bool early = false; // the fence was recorded by `record` itself
    Ticket ticket = 0;
    Ticket driverStep = 0; // once the queue has reached it, no GPU work before the point is left to be handed over
    Ref<Counted> stamp;

    // Settled once the queue has reached the ticket.
    Ref<Fence> fence;
    Ref<Failure> failure;
    Nanoseconds time = 0;

    // Recorded inside a capture of ferry's.
    Ref<Recorder> capture;
    std::size_t node = 0;

private:
    void hostSaw() const {
        if (Observer* const observer = activeObserver(); observer != nullptr && stamp) {
            observer->hostSaw(*stamp);
        }
    }
};

/// Whether a wait takes over the error that an event carries. Waits that ferry adds do not repeat a collected one.
enum class Passing { always, uncollected, never };

class MarkerWait final : public Operation {
public:
    MarkerWait(QueueState& waiting, Marker& marker, Passing passing)
        : queue_(waiting), marker_(&marker), passing_(passing) {}

    bool canIssue(backend::Target const& target) override {
        settled_ = marker_->queue->reached(marker_->ticket);
        if (!settled_) {
            return marker_->early && queue_.holdsStream() && isNative(target);
        }
        return isNative(target) || !marker_->fence || marker_->queue->completed(marker_->ticket);
    }

    void issue(backend::Target const& target) override {
        if (isNative(target)) {
            target.stream->waitFor(*marker_->fence);
        }
        issued_ = true;
        if (settled_) {
            passFailure();
        }
    }

    bool needsDriver() const override { return !marker_->queue->reached(marker_->driverStep); }

    bool followsUp(bool /*overtook*/) const override { return !settled_; }

    void run(backend::Target const& target) override {
        marker_->queue->reach(marker_->ticket);
        passFailure();
        if (issued_) {
            return;
        }
        if (isNative(target)) {
            target.stream->waitFor(*marker_->fence);
        } else {
            marker_->complete();
        }
    }

private:
    bool isNative(backend::Target const& target) const {
        return target.stream != nullptr && marker_->fence &&
               marker_->fence->driver->accelerator() == target.driver.accelerator();
    }

    void passFailure() const {
        if (marker_->failure &&
            (passing_ == Passing::always || (passing_ == Passing::uncollected && !marker_->failure->collected()))) {
            queue_.errors.put(marker_->failure);
        }
    }

    QueueState& queue_;
    Ref<Marker> marker_;
    Passing passing_;
    bool settled_ = false;
    bool issued_ = false;
};

/// Marks the real queue, even while it is being captured.
FERRY_DETAIL_OUTLINE inline Ref<Marker> recordUncaptured(QueueState& queue, Timing timing = Timing::untimed) {
    Ref<Marker> marker = new Marker(queue, timing);
    {
        Sequencer::Turn const turn(queue);
        marker->driverStep = queue.lastDriverStep();
        marker->ticket = turn.push(marker);
        marker->driverStep = marker->early || !queue.driver.hasStreams() ? marker->driverStep : marker->ticket;
    }
    if (Observer* const observer = activeObserver()) {
        marker->stamp = observer->stamp(queue.timeline, marker->ticket);
    }
    return marker;
}

FERRY_DETAIL_OUTLINE inline Ref<Marker> record(QueueState& queue, Timing timing = Timing::untimed) {
    Ref<Recorder> const recorder = queue.recorder();
    if (!recorder) {
        return recordUncaptured(queue, timing);
    }
    Ref<Marker> marker = new Marker(queue, timing);
    recorder->record(queue, *marker);
    return marker;
}

/// Orders `queue` after `marker` for ferry's own reasons, which Checked is not told.
FERRY_DETAIL_OUTLINE inline void waitUnobserved(QueueState& queue, Marker& marker, Passing passing) {
    if (marker.inNativeCapture()) {
        if (queue.driver.accelerator() != marker.queue->driver.accelerator()) {
            fail(ErrorCode::invalidCapture, "waitFor: the application's capture on %s cannot be forked to %s",
                 marker.queue->driver.title(), queue.driver.title());
        }
        marker.queue->reach(marker.ticket);
        queue.reach(queue.enqueued()); // the fork has to be on the stream before the capture ends
        queue.stream()->expose();
        queue.exposed = true;
    } else if (queue.holdsStream()) {
        // Holding a stream for GPU work that is not yet submitted deadlocks if the driver waits for that stream first,
        // as it does to free memory or to load a kernel. No code of the user's runs on this thread meanwhile.
        marker.queue->reachIfSoon(marker.driverStep);
    }
    queue.push(new MarkerWait(queue, marker, passing));
}

FERRY_DETAIL_OUTLINE inline void waitFor(QueueState& queue, Marker& marker, Passing passing = Passing::always) {
    if (Ref<Recorder> const recorder = marker.capture ? marker.capture : queue.recorder()) {
        recorder->waitFor(queue, marker);
    } else if (marker.queue.get() != &queue) {
        waitUnobserved(queue, marker, passing);
        if (Observer* const observer = activeObserver(); observer != nullptr && marker.stamp) {
            observer->waitsFor(queue.timeline, *marker.stamp);
        }
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
