// How a queue gets on: running its steps, waiting for them and for its stream, and letting go of what they kept alive.
//
// completed(t) implies reached(t), and both hold for all earlier tickets. Without a stream they are the same.
#pragma once

#include <ferry/runtime/error_slot.hpp>
#include <ferry/runtime/profiler.hpp>
#include <ferry/runtime/worker.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

FERRY_DETAIL_STATE inline Atomic<Timeline> lastTimeline{0};

/// Whether the calling thread is inside a step for which a stream is held.
FERRY_DETAIL_STATE inline thread_local bool holdingAStream = false;

/// How many tasks, kernels, copies and messages threads of the host are doing with no help of a GPU.
FERRY_DETAIL_STATE inline Atomic<int> hostWorkUnderWay{0};

class Progress : public Counted, Schedule::Performer {
public:
    backend::Driver& driver;
    Timeline const timeline = ++lastTimeline;
    ErrorSlot errors;

    Ticket enqueued() const { return enqueued_.load(std::memory_order_acquire); }
    /// Whether all up to `ticket` has run, or has been handed to the stream.
    bool reached(Ticket ticket) const { return ticket < schedule_.firstOpen(); }
    /// Whether all up to `ticket` is known to be done.
    bool completed(Ticket ticket) const { return retention_.completed(ticket); }

    /// Null on a CPU and after the queue has closed.
    FERRY_DETAIL_OUTLINE Ref<Stream> stream() {
        Lock const lock(streamMutex_);
        return stream_;
    }

    /// Returns once `reached(ticket)`.
    FERRY_DETAIL_OUTLINE void reach(Ticket ticket) {
        LockChecks::beforeWait();
        if (reached(ticket)) {
            return;
        }
        if (Running::inside(timeline, ticket)) {
            fail(ErrorCode::deadlock, "work of a queue on %s waits for itself; wait outside the host task or kernel",
                 driver.title());
        }
        if ((holdingAStream || !mayRunQueuedWork()) && worker_.hurry(ticket)) {
            schedule_.await(ticket, INT64_MAX);
            return;
        }
        schedule_.runUpTo(ticket);
        if (schedule_.firstOpen() != Schedule::none) {
            worker_.notify();
        }
    }

    /// Lets the queue's own thread work towards `ticket`, and waits for that. It gives up where the host's own work,
    /// which may be waiting for the caller, takes more than half a second, and in any case after twenty.
    FERRY_DETAIL_OUTLINE void reachIfSoon(Ticket ticket) {
        for (int round = 0; round < 40 && !reached(ticket) && (round == 0 || hostWorkUnderWay == 0); ++round) {
            worker_.hurry(ticket);
            schedule_.await(ticket, now() + 500 * millisecond);
        }
    }

    /// Somebody polls for `ticket`, so its steps must not be left to a waiter.
    void hurry(Ticket ticket) { worker_.hurry(ticket); }

    /// Returns once `completed(ticket)`, waiting for as little else as it can. Throws only what the driver reports.
    FERRY_DETAIL_OUTLINE void complete(Ticket ticket) {
        reach(ticket);
        if (!completed(ticket)) {
            awaitStream(ticket);
        }
    }

    /// Waits for all that is on the stream, the application's own work too.
    FERRY_DETAIL_OUTLINE void drainStream() {
        Ticket const upTo = lastReached();
        if (Ref<Stream> const target = stream()) {
            target->wait();
        }
        retire(upTo);
    }

    /// Whether all up to `ticket` is done, asking the stream where need be.
    FERRY_DETAIL_OUTLINE bool poll(Ticket ticket) {
        if (!completed(ticket)) {
            Ticket const upTo = lastReached();
            if (upTo < ticket) {
                hurry(ticket);
            } else if (Ref<Stream> const target = stream(); target && !target->captured() && target->idle()) {
                retire(upTo);
            }
        }
        return completed(ticket);
    }

    /// Notes that the stream has passed `ticket`.
    FERRY_DETAIL_OUTLINE void retire(Ticket ticket) {
        retention_.retire(ticket);
        forgetCheckpoints(ticket);
    }

    /// Returns once no thread is letting go of what completed work kept alive. Not for use inside queued work.
    void awaitReleases() { retention_.awaitReleases(); }

protected:
    Progress(backend::Driver& device, Ref<Stream> const& native) : driver(device), stream_(native) {}
    FERRY_DETAIL_OUTLINE ~Progress() override = default;

    Ticket lastReached() const {
        Ticket const last = enqueued(); // first, as a step is in the schedule before it is counted
        return lesser(last, schedule_.firstOpen() - 1);
    }

    // StreamQueue overrides these.
    /// Called by the thread that is enqueuing on the stream.
    virtual void checkpoint(Ticket /*ticket*/) noexcept {}
    virtual void forgetCheckpoints(Ticket /*upTo*/) {}
    /// `ticket` has been reached.
    virtual void awaitStream(Ticket /*ticket*/) { drainStream(); }
    /// Puts in `errors` what the stream has kept to itself about completed work.
    virtual void collectStreamError() {}
    virtual void awaitTurn(Step const& /*step*/) {}
    virtual void runOn(backend::Target const& target, Step const& step) { step.operation->run(target); }

    Atomic<Ticket> enqueued_{0};
    Ref<Stream> stream_; // changes only at the end, when no step is left
    Mutex streamMutex_{locks::leaf};
    Retention retention_;
    Schedule schedule_{*this, driver};
    Worker worker_{*this, schedule_, driver};

private:
    FERRY_DETAIL_OUTLINE void perform(Step& step) noexcept override {
        LockChecks::beforeWait();
        Running const inside(timeline, step.ticket);
        bool const outer = detail::exchange(holdingAStream, holdingAStream || step.kind == Step::Kind::held);
        try {
            awaitTurn(step);
            run(step);
        } catch (KernelFault& fault) {
            fault.leaves(step.operation->caption.text().c_str(), step.operation->caption.buffers.get());
            errors.put(new Failure(driver.title()));
        } catch (...) {
            errors.put(new Failure(driver.title()));
        }
        if (step.hold) {
            step.hold->letGo();
        }
        step.operation = {};
        holdingAStream = outer;
        if (!stream_) {
            retention_.retire(step.ticket);
        }
    }

    void run(Step const& step) {
        Operation& operation = *step.operation;
        backend::Target const target{driver, step.offStream() || operation.hostStep ? nullptr : stream_.get()};
        WithSettings const settings(step.settings);
        ProfiledRange const range(operation.caption);
        int const onHost =
            target.stream == nullptr && *operation.caption.verb != '\0' && !operation.needsDriver() ? 1 : 0;
        hostWorkUnderWay += onHost;
        auto const end = detail::atEndOfScope([&] { hostWorkUnderWay -= onHost; });
        runOn(target, step);
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
