// What a stream adds to a queue: checkpoints, holds, and steps that take turns with it. A program whose queues are all
// on CPUs compiles none of this into code.
#pragma once

#include <ferry/runtime/submission.hpp>

#if FERRY_DETAIL_NVCC_DEVICE_PASS // which makes no code for the host
namespace ferry::inline FERRY_DETAIL_ABI::detail {
Ref<QueueHandle> openQueueWithoutStream(backend::Driver& driver, Enqueuing enqueuing);
Ref<QueueHandle> openQueueOn(backend::Driver& driver, Ref<Stream> const& stream, Enqueuing enqueuing);
Ref<QueueHandle> openQueue(backend::Driver& driver, Enqueuing enqueuing = Enqueuing::asynchronous);
} // namespace ferry::inline FERRY_DETAIL_ABI::detail
#else
#include <ferry/runtime/checkpoints.hpp>
#include <ferry/runtime/hold_guard.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class StreamQueue final : public QueueState {
public:
    using QueueState::QueueState;

private:
    void checkpoint(Ticket ticket) noexcept override {
        if (stream_ && checkpoints_.add(*stream_, ticket) >= 256) {
            watch();
        }
    }

    void forgetCheckpoints(Ticket upTo) override { checkpoints_.forget(upTo); }

    void awaitStream(Ticket ticket) override {
        Checkpoints::Point point = checkpoints_.covering(ticket);
        if (!point.fence && ticket < enqueued() && !shared() && !holdingAStream) {
            point = markBeforeLaterWork(ticket);
        }
        if (point.fence) {
            point.fence->wait();
            retire(point.ticket);
        } else if (!completed(ticket)) {
            drainStream();
        }
    }

    /// The steps after `ticket` may go to the stream at any moment, their checkpoint first. So a fence that is recorded
    /// while that is still missing comes before them, which a wait for the whole stream need not.
    Checkpoints::Point markBeforeLaterWork(Ticket ticket) {
        Ref<Stream> const target = stream();
        Checkpoints::Point const own{ticket, target ? target->record(Timing::untimed) : Ref<Fence>()};
        Checkpoints::Point const known = checkpoints_.covering(ticket);
        return completed(ticket) ? Checkpoints::Point{} : known.fence ? known : own;
    }

    void collectStreamError() override {
        try {
            if (Ref<Stream> const target = stream()) {
                target->throwPendingError();
            }
        } catch (...) {
            errors.put(new Failure(driver.title()));
        }
    }

    Ref<Hold> leaveToHost(Operation const& operation, Step::Kind kind) override {
        if (stream_ && stream_->captured()) {
            fail(ErrorCode::invalidCapture,
                 "%s needs the host, so it cannot be part of the application's capture of a stream on %s; use "
                 "ferry::capture",
                 *operation.caption.verb != '\0' ? operation.caption.verb : "waitFor", driver.title());
        }
        return kind == Step::Kind::held ? HoldGuard::place(*stream_->holds(), operation) : Ref<Hold>();
    }

    void awaitTurn(Step const& step) override {
        if (step.kind == Step::Kind::held) {
            if (!step.hold->awaitArrival()) {
                fail(ErrorCode::driver, "%s was skipped: %s has failed", step.operation->caption.verb, driver.title());
            }
        } else if (stream_ && step.operation->hostStep) {
            stream_->wait();
            retire(step.ticket - 1);
        } else if (step.kind == Step::Kind::afterCheckpoint) {
            checkpoint(step.ticket - 1);
        }
    }

    void runOn(backend::Target const& target, Step const& step) override {
        Operation& operation = *step.operation;
        bool const urgent =
            LockChecks::setUrgent(step.offStream() && !operation.caption.runsUserCode() && !operation.needsDriver());
        auto const restore = detail::atEndOfScope([&] { LockChecks::setUrgent(urgent); });
        LaunchGate::Passage const passage(target.stream != nullptr ? &driver.streams->launchGate : nullptr);
        auto const body = [&](Index /*begin*/, Index /*end*/) { operation.run(target); };
        driver.streams->whileCurrent(backend::Loop(body));
    }

    bool followStream(Ticket goal) noexcept override {
        try {
            if (stream()) {
                approach(goal);
            }
        } catch (Error const&) { // the context is lost, and nothing runs any more
            errors.put(new Failure(driver.title()));
            retire(lastReached());
        }
        return checkpoints_.empty();
    }

    /// Learns how far the stream has got, and sees to a checkpoint that covers `goal`. Does not wait.
    void approach(Ticket goal) {
        driver.streams->prepareThread();
        retire(checkpoints_.poll());
        if (completed(goal) || checkpoints_.covering(goal).fence) {
            return;
        }
        wantsCheckpoint_ = true; // of the next call, if the stream is not to be had now
        if (!order_.tryLock()) {
            return;
        }
        if (reached(enqueued()) || holdsStream()) {
            wantsCheckpoint_ = false;
            checkpoint(enqueued());
        }
        order_.unlock();
        if (!shared() && reached(goal)) {
            poll(goal);
        }
    }

    Checkpoints checkpoints_;
};

FERRY_DETAIL_OUTLINE inline Ref<QueueHandle> openQueueWithoutStream(backend::Driver& driver, Enqueuing enqueuing) {
    return new QueueHandle(new QueueState(driver, {}, enqueuing));
}

inline Ref<QueueHandle> openQueueOn(backend::Driver& driver, Ref<Stream> const& stream, Enqueuing enqueuing) {
    Submission::allowGeneralPath();
    return new QueueHandle(new StreamQueue(driver, stream, enqueuing));
}

FERRY_DETAIL_OUTLINE inline Ref<QueueHandle> openQueue(backend::Driver& driver,
                                                       Enqueuing enqueuing = Enqueuing::asynchronous) {
    if (!driver.hasStreams()) {
        Submission::allowGeneralPath(); // it may be Checked's
        return openQueueWithoutStream(driver, enqueuing);
    }
    return openQueueOn(driver, driver.streams->createStream(), enqueuing);
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
#endif
