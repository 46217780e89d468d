// A queue's own thread, which runs the steps that nobody waits for. It starts at first need, and ends when it has been
// idle for a while. It does nothing else, since it may be the one thread that can let a held stream go.
#pragma once

#include <ferry/runtime/schedule.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class Worker {
public:
    /// The thread keeps `owner`, of which the others are part, alive.
    Worker(Counted& owner, Schedule& schedule, backend::Driver& driver)
        : owner_(owner), schedule_(schedule), driver_(driver) {}

    /// There may be unattended steps. While they keep coming the thread only naps, and this makes no system call.
    void notify() {
        notified_.store(true, std::memory_order_relaxed);
        if (asleep_) {
            hurry(0);
        }
    }

    /// Somebody needs the steps up to `ticket`, so they must not be left any longer. False where no thread can be had.
    FERRY_DETAIL_OUTLINE bool hurry(Ticket ticket) {
        Lock const lock(mutex_);
        if (asleep_ || ticket > hurried_) {
            hurried_ = greater<Ticket>(hurried_, ticket);
            if (thread_.started()) {
                wake_.notifyAll();
            } else {
                owner_.retain();
                if (!thread_.tryStart(start, this)) { // waits still run the steps, and the next one tries again
                    owner_.release();
                }
            }
            asleep_ = !thread_.started();
        }
        return thread_.started();
    }

    /// No step is left, and none will come.
    FERRY_DETAIL_OUTLINE void stop() {
        {
            Lock const lock(mutex_);
            stopping_ = true;
            asleep_ = false;
            hurried_ = Schedule::none;
            wake_.notifyAll();
        }
        thread_.join();
    }

private:
    static void* start(void* self) {
        Counted& owner = static_cast<Worker*>(self)->owner_;
        static_cast<Worker*>(self)->serve();
        owner.release();
        return nullptr;
    }

    FERRY_DETAIL_OUTLINE void serve() {
        constexpr int naps = 5;
        if (driver_.hasStreams()) {
            driver_.streams->prepareThread();
        }
        int napsLeft = naps;
        int napsToRest = 0;
        for (Lock const lock(mutex_); !stopping_;) {
            if (schedule_.unattended()) {
                Ticket const upTo = giveWayToWaiters();
                Unlock const unlock(mutex_);
                schedule_.runUnattended(upTo);
                napsToRest = napsLeft = naps;
            } else if (napsLeft > 0) {
                napsLeft = notified_.exchange(false, std::memory_order_relaxed) ? naps : napsLeft - 1;
                wake_.waitUntil(mutex_, now() + 200 * microsecond);
                if (napsToRest > 0 && --napsToRest == 0) {
                    Unlock const unlock(mutex_);
                    driver_.rest();
                }
            } else if (sleep()) {
                napsLeft = naps;
            } else {
                thread_.detach();
                return;
            }
        }
    }

    /// False where nothing came, and the thread has to end.
    bool sleep() {
        asleep_ = true;
        if (schedule_.unattended()) { // added before the flag could be seen
            asleep_ = false;
        }
        for (Nanoseconds const deadline = now() + 100 * millisecond; asleep_ && wake_.waitUntil(mutex_, deadline);) {
        }
        return !asleep_;
    }

    /// Leaves the steps for a moment to a thread that may be about to wait, and returns how far to run them then.
    /// Checked leaves them for much longer, so that a forgotten wait shows.
    FERRY_DETAIL_OUTLINE Ticket giveWayToWaiters() {
        Ticket const first = schedule_.firstOpen();
        auto const untouched = [&] { return hurried_ < first && schedule_.firstOpen() == first; };
        if (driver_.observer != nullptr) {
            Ticket const last = first + schedule_.size() - 1;
            for (Nanoseconds const deadline = now() + 50 * millisecond; untouched();) {
                if (!wake_.waitUntil(mutex_, deadline)) {
                    return last;
                }
            }
            return hurried_;
        }
        Unlock const unlock(mutex_);
        for (Nanoseconds const until = now() + 20 * microsecond; untouched() && now() < until;) {
            sched_yield();
        }
        return schedule_.firstOpen() == first ? Schedule::none : 0;
    }

    Counted& owner_;
    Schedule& schedule_;
    backend::Driver& driver_;
    Mutex mutex_{locks::worker};
    Condition wake_;
    Thread thread_;
    bool stopping_ = false;
    Atomic<Ticket> hurried_{0}; // written under the lock, as is asleep_
    Atomic<bool> asleep_{true};
    Atomic<bool> notified_{false};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
