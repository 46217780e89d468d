// Puts the operations of a queue in order, and decides whether each goes straight to the stream or into the schedule.
//
// On a stream of ferry's own, a host step and all that follows it go into the schedule, so the stream is never held.
// On one that the application shares, all goes to the stream during its call, a host step as a hold.
// Only a Turn gives out tickets, and only it, or the thread that runs the schedule while no Turn may, enqueues on the
// stream.
#pragma once

#include <ferry/runtime/counters.hpp>
#include <ferry/runtime/progress.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

enum class Enqueuing { asynchronous, blocking };

class Sequencer : public Progress {
    enum class IfBusy { defer, giveUp };

public:
    bool const blocking;

    bool shared() const { return shared_.load(std::memory_order_acquire); }
    /// Whether host steps hold the stream.
    bool holdsStream() const { return holdCapacity_.load(std::memory_order_acquire) != 0; }
    bool closed() const { return closed_; }
    /// The latest step in the schedule that will hand work to a GPU's driver, or waits for one that will.
    Ticket lastDriverStep() const { return lastDriverStep_.load(std::memory_order_acquire); }

    /// The operations of one call. No other thread's come between them.
    class Turn {
    public:
        explicit Turn(Sequencer& queue) : queue_(queue), lock_(queue.order_) {}

        Ticket push(Ref<Operation> const& operation, List<Access> const* accesses = nullptr) const {
            return queue_.append(operation, accesses, IfBusy::defer);
        }

        /// Returns 0, and does nothing, where it would have to go into the schedule.
        Ticket pushAtOnce(Ref<Operation> const& operation, List<Access> const* accesses) const {
            return queue_.append(operation, accesses, IfBusy::giveUp);
        }

    private:
        Sequencer& queue_;
        Lock lock_;
    };

    FERRY_DETAIL_OUTLINE Ticket push(Ref<Operation> const& operation) { return Turn(*this).push(operation); }

    /// Holds `payload` until `ticket` is done, or the later ticket that it returns. Never blocks.
    FERRY_DETAIL_OUTLINE Ticket keepUntil(Ticket ticket, Ref<Counted> const& payload, Index bytes) {
        ticket = retention_.keep(ticket, payload, bytes);
        if (driver.hasStreams() && !completed(ticket)) {
            watch();
        }
        return ticket;
    }

    /// Whether enqueuing should wait.
    bool congested() const { return retention_.full() || schedule_.size() >= maxBacklog || streamNearlyFull(); }

    /// Waits until half of the backlog is gone.
    FERRY_DETAIL_OUTLINE void applyBackPressure() {
        ++processTotals.hostWaits;
        if (schedule_.size() >= maxBacklog) {
            complete(lesser(lastReached() + maxBacklog / 2, enqueued()));
        } else if (retention_.full()) {
            complete(retention_.halfway());
        }
        while (streamNearlyFull()) {
            reach(lesser(schedule_.firstOpen(), enqueued()));
        }
    }

    /// Hands everything in the schedule to the stream, and from then on keeps the stream itself in queue order.
    FERRY_DETAIL_OUTLINE void share() {
        while (!shared()) {
            reach(enqueued());
            Lock const lock(order_);
            if (reached(enqueued())) {
                if (detail::exchange(borrowedInLast_, 0) != 0) {
                    checkpoint(enqueued());
                }
                stream_->expose();
                holdCapacity_ = stream_->holds() != nullptr ? stream_->holds()->capacity() : 0;
                shared_ = true;
            }
        }
    }

    /// The last handle is gone. Inside queued work nothing may wait.
    FERRY_DETAIL_OUTLINE void close() noexcept {
        if (running != nullptr || orphaned_) {
            closeWithoutWaiting();
        } else {
            finish();
        }
    }

    /// The janitor finishes up, at the latest when the process exits.
    FERRY_DETAIL_OUTLINE void closeWithoutWaiting() noexcept {
        if (!orphaned_.exchange(true)) {
            if (!reached(enqueued())) {
                hurry(enqueued());
            }
            watch();
        }
    }

protected:
    FERRY_DETAIL_OUTLINE Sequencer(backend::Driver& device, Ref<Stream> const& native, Enqueuing enqueuing)
        : Progress(device, native), blocking(enqueuing == Enqueuing::blocking),
          order_(native ? locks::streamOrder : locks::hostOrder) {}
    FERRY_DETAIL_SMALL ~Sequencer() override = default;

    // StreamQueue overrides these.
    /// `operation` is about to go into the schedule. Returns the hold for it, where `kind` asks for one.
    virtual Ref<Hold> leaveToHost(Operation const& /*operation*/, Step::Kind /*kind*/) { return {}; }
    /// Called by the janitor, and does not wait. True where no checkpoint is left to follow.
    virtual bool followStream(Ticket /*goal*/) noexcept { return true; }

    void watch() noexcept;

    Mutex order_; // guards borrowedInLast_, and each write of those down to lastDriverStep_
    Atomic<bool> wantsCheckpoint_{false};

private:
    /// A call that blocked on a full stream would keep its locks from the host task that the stream is held for.
    bool streamNearlyFull() const {
        Ticket const capacity = holdCapacity_.load(std::memory_order_relaxed);
        return capacity != 0 && enqueued() - lesser(schedule_.firstOpen(), enqueued()) + schedule_.size() >= capacity;
    }

    backend::Target target() const { return {driver, stream_.get(), !shared() && completed(enqueued())}; }

    // These are in append.hpp.
    Ticket append(Ref<Operation> const& operation, List<Access> const* accesses, IfBusy ifBusy);
    inline void issue(Operation& operation);
    void defer(Ref<Operation> const& operation, Ticket ticket, Step::Kind kind);
    inline bool leavesBorrowedBehind(List<Access> const* accesses, Ticket ticket) const;

    // The rest is in watch.hpp.
    class Watch;
    bool makeProgress() noexcept;
    void finish() noexcept;

    std::size_t borrowedInLast_ = 0;
    Atomic<bool> shared_{false};
    Atomic<Ticket> holdCapacity_{0};
    Atomic<Ticket> lastDriverStep_{0};

    Atomic<bool> watched_{false};
    Atomic<bool> orphaned_{false};
    Atomic<bool> ending_{false};
    Atomic<bool> closed_{false};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING

#if !FERRY_DETAIL_NVCC_DEVICE_PASS // which makes no code for the host
#include <ferry/runtime/append.hpp>
#include <ferry/runtime/watch.hpp>
#endif
