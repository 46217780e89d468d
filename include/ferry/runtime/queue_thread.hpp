// A queue's own thread: it runs the work that nobody waits for, and lets go of kept memory. It starts at first need.
#pragma once

#include <ferry/runtime/sequencer.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::detail {

inline void Sequencer::summon() {
    asleep_ = false;
    if (thread_.started()) {
        wake_.notifyAll();
        return;
    }
    retain();
    auto const body = [](void* self) -> void* {
        static_cast<Sequencer*>(self)->serve();
        static_cast<Sequencer*>(self)->release();
        return nullptr;
    };
    if (!thread_.tryStart(body, this)) { // waits still run the list, and the next operation tries again
        asleep_ = true;
        release();
    }
}

/// Gives the queue's thread a fence to watch, so that kept memory comes back even if nobody waits.
inline void Sequencer::fenceKept() noexcept {
    if (!stream_ || kept_.empty() || kept_.back().ticket <= fenced_ || (!shared_ && !reached(enqueued_))) {
        return;
    }
    try {
        if (!stream_->captured()) {
            fence_ = stream_->record(Timing::untimed);
            fenced_ = enqueued_;
            if (asleep_) {
                summon();
            }
        }
    } catch (Error const&) { // NOLINT(bugprone-empty-catch): the context is lost, as the next wait reports
    }
}

/// Leaves pending work for a moment to a thread that may be about to wait, and returns how far to run it then.
/// Checked leaves it for much longer, so that a forgotten wait shows.
inline Ticket Sequencer::linger() {
    Ticket const first = pending_.front().ticket;
    Ticket const last = enqueued_;
    if (driver.observer != nullptr) {
        Nanoseconds const deadline = now() + 50 * millisecond;
        while (urged_ < first && !closing_ && !reached(first)) {
            if (!wake_.waitUntil(mutex_, deadline)) {
                return last;
            }
        }
        return closing_ ? last : urged_;
    }
    if (urged_ < first) {
        Unlock const unlock(mutex_);
        for (Nanoseconds const until = now() + 20 * microsecond; now() < until && !reached(first);) {
            sched_yield();
        }
    }
    return reached(first) ? 0 : ~Ticket{0};
}

/// The queue's thread. While operations keep coming it naps, which spares each of them a system call to wake it.
inline void Sequencer::serve() {
    constexpr int naps = 5;
    if (driver.hasStreams()) {
        driver.streams->prepareThread();
    }
    bool orphaned = false;
    {
        Lock const lock(mutex_);
        Ticket seen = 0;
        int napsLeft = naps;
        int napsToRest = 0;
        Ref<Fence> watched;
        Ticket watchedTicket = 0;
        while (!closing_ || running_ || !pending_.empty()) {
            if (unattended()) {
                for (Ticket const upTo = linger(); unattended() && pending_.front().ticket <= upTo;) {
                    runFront();
                    napsToRest = napsLeft = naps;
                }
            } else if ((watched || fence_) && pending_.empty() && !running_) {
                if (!watched) {
                    watched = std::move(fence_);
                    watchedTicket = fenced_;
                }
                if (completed(watchedTicket) || passed(*watched)) {
                    watched = {};
                    retire(watchedTicket);
                } else {
                    wake_.waitUntil(mutex_, now() + 200 * microsecond);
                }
            } else if (seen != lastDeferred_ || napsLeft > 0 || closing_ || watched || fence_) {
                napsLeft = std::exchange(seen, lastDeferred_) != lastDeferred_ ? naps : greater(napsLeft - 1, 0);
                wake_.waitUntil(mutex_, now() + 200 * microsecond);
                if (napsToRest > 0 && --napsToRest == 0) {
                    Unlock const unlock(mutex_);
                    driver.rest();
                }
            } else {
                asleep_ = true;
                wake_.wait(mutex_);
            }
        }
        orphaned = orphaned_;
        if (orphaned) {
            thread_.detach();
        }
    }
    if (orphaned) {
        finish();
    }
}

inline bool Sequencer::passed(Fence& fence) {
    Unlock const unlock(mutex_);
    try {
        return fence.done();
    } catch (Error const&) { // the context is lost, and nothing runs any more
        return true;
    }
}

inline void Sequencer::finish() noexcept {
    try {
        if (!stream_ || !stream_->captured()) {
            complete(enqueued_);
        }
    } catch (...) {
        inherit(new Failure(driver.title()));
    }
    advance(enqueued_);
    failure(true);
    if (Observer* const observer = activeObserver()) {
        observer->closed(timeline, driver);
    }
    Lock const lock(mutex_);
    fence_ = {};
    stream_ = {};
}

} // namespace ferry::detail
FERRY_DETAIL_END_BOOKKEEPING
