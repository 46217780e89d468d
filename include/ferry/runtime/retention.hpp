// How far a queue is known to be done, and what has to live until it gets further.
//
// Any thread may call any function. `completed` only rises; what is kept lies in the order of its tickets, all above
// it.
#pragma once

#include <ferry/runtime/running.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// The bound on a queue's backlog, of steps and of kept things alike. docs/ordering.md states the bounds.
inline constexpr std::size_t maxBacklog = 65536;

class Retention {
public:
    FERRY_DETAIL_SMALL ~Retention() = default;

    bool completed(Ticket ticket) const { return completed_.load(std::memory_order_acquire) >= ticket; }
    /// Whether so much is kept that enqueuing should wait.
    bool full() const { return full_.load(std::memory_order_relaxed); }

    /// Holds `payload` until `ticket` is done, or the later ticket that it returns.
    FERRY_DETAIL_OUTLINE Ticket keep(Ticket ticket, Ref<Counted> const& payload, Index bytes) {
        Lock const lock(mutex_);
        if (!completed(ticket)) {
            ticket = kept_.empty() ? ticket : greater(ticket, kept_.back().ticket);
            kept_.push({ticket, payload, bytes});
            measure(bytes);
        }
        return ticket;
    }

    /// The ticket that frees half of what is kept, or 0.
    FERRY_DETAIL_OUTLINE Ticket halfway() {
        Lock const lock(mutex_);
        return kept_.empty() ? 0 : kept_[kept_.size() / 2].ticket;
    }

    /// The ticket that frees all of it, or 0.
    FERRY_DETAIL_OUTLINE Ticket last() {
        Lock const lock(mutex_);
        return kept_.empty() ? 0 : kept_.back().ticket;
    }

    /// Lets go of what waited for `ticket`, and only then calls it done, so that a wait sees both.
    FERRY_DETAIL_OUTLINE void retire(Ticket ticket) {
        Lock const lock(mutex_);
        while (!kept_.empty() && kept_.front().ticket <= ticket) {
            Kept done = kept_.popFront();
            measure(-done.bytes);
            ++releasing_;
            {
                Unlock const unlock(mutex_);
                Running const withoutWaiting;
                done.payload = {};
            }
            --releasing_;
            released_.notifyAll();
        }
        if (!completed(ticket)) {
            completed_.store(ticket, std::memory_order_release);
        }
    }

    /// Of two threads that retire, one may call a ticket done while the other is still letting go. This waits for that.
    FERRY_DETAIL_OUTLINE void awaitReleases() {
        Lock const lock(mutex_);
        while (releasing_ > 0) {
            released_.wait(mutex_);
        }
    }

private:
    struct Kept {
        Ticket ticket = 0;
        Ref<Counted> payload;
        Index bytes = 0;
    };

    FERRY_DETAIL_OUTLINE void measure(Index added) {
        bytes_ += added;
        full_.store(kept_.size() >= maxBacklog || (kept_.size() >= 64 && bytes_ > Index{256} << 20),
                    std::memory_order_relaxed);
    }

    Mutex mutex_{locks::retention};
    Condition released_;
    List<Kept> kept_;
    int releasing_ = 0;
    Index bytes_ = 0;
    Atomic<Ticket> completed_{0};
    Atomic<bool> full_{false};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
