// The one mechanism behind every queue: operations in order, and what has to live until they are done.
//
// An operation goes straight to the stream while nothing is pending. Otherwise, and always on a CPU, it joins a list.
// Whichever thread comes first runs that list: one that waits for it, which saves two thread switches and keeps
// OpenMP to a single team, or else the queue's own. A stream is therefore never held, unless the application shares it.
#pragma once

#include <ferry/contract/holds.hpp>
#include <ferry/runtime/counters.hpp>
#include <ferry/runtime/failure.hpp>
#include <ferry/runtime/profiler.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::detail {

/// The queued work that the calling thread is inside, innermost first.
struct Running {
    Sequencer* queue;
    Ticket ticket;
    Running const* outer;
};

FERRY_DETAIL_SHARED inline thread_local Running const* running = nullptr;
FERRY_DETAIL_SHARED inline std::atomic<Timeline> lastTimeline{0};

class Sequencer : public Counted {
public:
    /// The bounds past which enqueuing waits; docs/ordering.md states them.
    static constexpr std::size_t maxBacklog = 65536;
    static constexpr std::size_t minKeptToWait = 64;
    static constexpr Index maxKeptBytes = Index{256} << 20;

    FERRY_DETAIL_OUTLINE Sequencer(backend::Driver& device, Ref<Stream> stream, bool waits)
        : driver(device), blocking(waits), stream_(std::move(stream)) {}

    backend::Driver& driver;
    bool const blocking;
    Timeline const timeline = ++lastTimeline;

    Ticket enqueued() const { return enqueued_; }
    /// Whether all up to `ticket` has run, or has been handed to the stream.
    bool reached(Ticket ticket) const { return progress_ >= ticket; }
    /// Whether all up to `ticket` is known to be done.
    bool completed(Ticket ticket) const { return completed_ >= ticket; }
    bool shared() const { return shared_; }
    bool crowded() const { return crowded_; }

    /// Null on a CPU and after the queue has closed.
    FERRY_DETAIL_OUTLINE Ref<Stream> stream() {
        Lock const lock(mutex_);
        return stream_;
    }

    /// Whether the calling thread is inside this queue's work up to `ticket`.
    bool runsHere(Ticket ticket = ~Ticket{0}) const {
        for (Running const* at = running; at != nullptr; at = at->outer) {
            if (at->queue == this && at->ticket <= ticket) {
                return true;
            }
        }
        return false;
    }

    /// Enqueues `operation`. With `onlyAtOnce`, returns 0 where it would have to join the list.
    FERRY_DETAIL_OUTLINE Ticket push(Ref<Operation> const& operation, bool onlyAtOnce = false,
                                     Work const* work = nullptr) {
        Lock const lock(mutex_);
        Ticket const ticket = admit(operation, onlyAtOnce);
        for (std::size_t i = 0; work != nullptr && i < work->accesses.size(); ++i) {
            if (Resource* const resource = work->accesses[i].resource; resource != nullptr && resource->home == this) {
                resource->homeTicket.store(ticket, std::memory_order_release);
            }
        }
        return ticket;
    }

    /// Returns once `reached(ticket)`, running the list itself where no other thread does.
    FERRY_DETAIL_OUTLINE void reach(Ticket ticket) {
        if (reached(ticket)) {
            return;
        }
        if (runsHere(ticket)) {
            fail(ErrorCode::deadlock, "work of a queue on %s waits for itself; wait outside the host task or kernel",
                 driver.title());
        }
        Lock const lock(mutex_);
        ++waiters_;
        while (!reached(ticket)) {
            if (running_) {
                moved_.wait(mutex_);
            } else {
                runFront();
            }
        }
        --waiters_;
        if (unattended()) {
            summon();
        }
    }

    /// Lets the queue's own thread work towards `ticket`, and waits for that no longer than `patience`.
    FERRY_DETAIL_OUTLINE void reachWithin(Ticket ticket, Nanoseconds patience) {
        urge(ticket);
        Nanoseconds const deadline = now() + patience;
        Lock const lock(mutex_);
        while (!reached(ticket) && moved_.waitUntil(mutex_, deadline)) {
        }
    }

    /// Returns once `completed(ticket)`. Throws only what the driver reports.
    FERRY_DETAIL_OUTLINE void complete(Ticket ticket) {
        reach(ticket);
        if (!completed(ticket)) {
            Ticket const upTo = progress_;
            if (Ref<Stream> const target = stream()) {
                target->wait();
            }
            advance(upTo);
        }
    }

    /// Whether all up to `ticket` is done, asking the stream where need be.
    FERRY_DETAIL_OUTLINE bool poll(Ticket ticket) {
        if (!completed(ticket)) {
            Ticket const upTo = progress_;
            if (upTo < ticket) {
                urge(ticket);
            } else if (Ref<Stream> const target = stream(); target && !target->captured() && target->idle()) {
                advance(upTo);
            }
        }
        return completed(ticket);
    }

    /// Somebody polls for `ticket`, so work must not linger.
    FERRY_DETAIL_OUTLINE void urge(Ticket ticket) {
        Lock const lock(mutex_);
        if (urged_ < ticket) {
            urged_ = ticket;
            summon();
        }
    }

    /// Notes that the stream has passed `ticket`.
    FERRY_DETAIL_OUTLINE void advance(Ticket ticket) {
        Lock const lock(mutex_);
        retire(ticket);
    }

    /// Holds `payload` until `ticket` is done, or the later ticket that it returns.
    FERRY_DETAIL_OUTLINE Ticket keepUntil(Ticket ticket, Ref<Counted> const& payload, Index bytes) {
        Lock const lock(mutex_);
        if (!completed(ticket)) {
            ticket = kept_.empty() ? ticket : greater(ticket, kept_.back().ticket);
            kept_.push({ticket, payload, bytes});
            keptBytes_ += bytes;
            measureBacklog();
            fenceKept();
        }
        return ticket;
    }

    /// Waits until half of the backlog is gone.
    FERRY_DETAIL_OUTLINE void relieve() {
        Ticket ticket = 0;
        {
            Lock const lock(mutex_);
            if (!crowded_ || (stream_ && stream_->captured())) {
                return;
            }
            ticket =
                pending_.size() >= maxBacklog ? pending_[pending_.size() / 2].ticket : kept_[kept_.size() / 2].ticket;
        }
        ++processTotals.hostWaits;
        complete(ticket);
    }

    /// Sets the error that the next wait throws. A later one is left to print itself.
    FERRY_DETAIL_OUTLINE void inherit(Ref<Failure> const& failure) {
        Lock const lock(failureMutex_);
        if (!failure_) {
            failure_ = failure;
            everFailed_ = true;
        }
    }

    FERRY_DETAIL_OUTLINE Ref<Failure> failure(bool take) {
        if (!everFailed_) {
            return {};
        }
        Lock const lock(failureMutex_);
        return take ? std::move(failure_) : failure_;
    }

    /// Hands everything pending to the stream, and from then on keeps the stream itself in queue order.
    FERRY_DETAIL_OUTLINE void share() {
        while (!shared_) {
            reach(enqueued_);
            Lock const lock(mutex_);
            if (!running_ && pending_.empty()) {
                stream_->expose();
                shared_ = true;
            }
        }
    }

    /// The last handle is gone. Inside queued work nothing may wait, so there the queue's thread finishes up.
    FERRY_DETAIL_OUTLINE void close() noexcept {
        bool const waits = running == nullptr;
        if (waits) {
            reach(enqueued_);
        }
        {
            Lock const lock(mutex_);
            closing_ = true;
            orphaned_ = !waits;
            if (!waits || thread_.started()) {
                summon();
            }
        }
        if (waits) {
            thread_.join();
            finish();
        }
    }

private:
    struct Step {
        Ticket ticket = 0;
        Ref<Operation> operation;
        Ref<Hold> hold;
    };

    struct Retained {
        Ticket ticket = 0;
        Ref<Counted> payload;
        Index bytes = 0;
    };

    static bool isNamed(Operation const& operation) { return *operation.caption.verb != '\0'; }
    bool unattended() const { return !pending_.empty() && !running_ && waiters_ == 0; }

    FERRY_DETAIL_OUTLINE void measureBacklog() {
        crowded_.store(pending_.size() >= maxBacklog || kept_.size() >= maxBacklog ||
                           (kept_.size() >= minKeptToWait && keptBytes_ > maxKeptBytes),
                       std::memory_order_relaxed);
    }

    Ticket admit(Ref<Operation> const& operation, bool onlyAtOnce) {
        bool const behind = running_ || !pending_.empty();
        bool issued = false;
        if (!behind || shared_) {
            ProfiledRange const range(operation->caption,
                                      stream_ && isNamed(*operation) &&
                                          (!operation->hostStep || operation->transfer() != nullptr));
            try {
                issued = operation->tryAtOnce({driver, stream_.get(), !shared_ && completed(enqueued_)});
            } catch (...) {
                if (!operation->userCode) {
                    throw;
                }
                inherit(new Failure(driver.title()));
                issued = true;
            }
        }
        if (issued && !operation->followsUp(behind)) {
            Ticket const ticket = enqueued_.load(std::memory_order_relaxed) + 1;
            enqueued_.store(ticket, std::memory_order_release);
            if (!behind) {
                progress_.store(ticket, std::memory_order_release);
                if (!stream_) {
                    completed_ = ticket;
                }
            }
            return ticket;
        }
        return onlyAtOnce && !issued ? 0 : defer(operation, issued);
    }

    FERRY_DETAIL_OUTLINE Ticket defer(Ref<Operation> const& operation, bool issued) {
        Ref<Hold> hold;
        if (stream_ && stream_->captured()) {
            fail(ErrorCode::invalidCapture,
                 "%s needs the host, so it cannot be part of the application's capture of a stream on %s; use "
                 "ferry::capture",
                 isNamed(*operation) ? operation->caption.verb : "waitFor", driver.title());
        }
        if (shared_ && !issued) {
            hold = stream_->holds()->place();
        }
        Ticket const ticket = enqueued_ + 1;
        pending_.push({ticket, operation, std::move(hold)});
        lastDeferred_ = ticket;
        enqueued_.store(ticket, std::memory_order_release);
        measureBacklog();
        bool const overdue = driver.observer != nullptr && pending_.size() > 256 && urged_ < pending_.front().ticket;
        if (overdue) {
            urged_ = ticket;
        }
        if (overdue || (asleep_ && (!blocking || running != nullptr))) {
            summon();
        }
        return ticket;
    }

    /// Runs the first pending step. The lock is held on entry and exit.
    FERRY_DETAIL_OUTLINE void runFront() {
        Step step = pending_.popFront();
        Ticket const ticket = step.ticket;
        running_ = true;
        Running const here{this, ticket, running};
        running = &here;
        {
            Unlock const unlock(mutex_);
            perform(step);
            step = {};
        }
        if (!stream_) {
            retire(ticket);
        }
        running = here.outer;
        running_ = false;
        progress_.store(pending_.empty() ? enqueued_.load() : pending_.front().ticket - 1, std::memory_order_release);
        measureBacklog();
        if (pending_.empty()) {
            fenceKept();
        }
        moved_.notifyAll();
    }

    FERRY_DETAIL_OUTLINE void perform(Step const& step) noexcept {
        Operation& operation = *step.operation;
        try {
            if (step.hold) {
                if (!step.hold->awaitArrival()) {
                    fail(ErrorCode::driver, "%s was skipped: %s has failed", operation.caption.verb, driver.title());
                }
            } else if (stream_ && operation.hostStep) {
                stream_->wait();
                advance(step.ticket - 1);
            }
            ProfiledRange const range(operation.caption, isNamed(operation));
            operation.run({driver, step.hold || operation.hostStep ? nullptr : stream_.get()});
        } catch (...) {
            inherit(new Failure(driver.title()));
        }
        if (step.hold) {
            step.hold->letGo();
        }
    }

    /// Lets go of what waited for `ticket`, and only then calls it done, so that a wait sees both.
    FERRY_DETAIL_OUTLINE void retire(Ticket ticket) {
        while (!kept_.empty() && kept_.front().ticket <= ticket) {
            Retained done = kept_.popFront();
            keptBytes_ -= done.bytes;
            measureBacklog();
            Running const here{this, ticket + 1, running};
            running = &here;
            {
                Unlock const unlock(mutex_);
                done.payload = {};
            }
            running = here.outer;
        }
        completed_.store(greater(completed_.load(), ticket), std::memory_order_release);
    }

    // Defined in queue_thread.hpp.
    inline void summon();
    inline void fenceKept() noexcept;
    inline Ticket linger();
    inline void serve();
    inline bool passed(Fence& fence);
    inline void finish() noexcept;

    Mutex mutex_{locks::streamOrder};
    Condition moved_; // for waiters: a step has ended
    Condition wake_;  // for the queue's thread
    Thread thread_;
    Ref<Stream> stream_;
    List<Step> pending_;
    List<Retained> kept_;
    Index keptBytes_ = 0;
    Ref<Fence> fence_;
    Ticket fenced_ = 0;
    Ticket urged_ = 0;
    Ticket lastDeferred_ = 0;
    std::atomic<Ticket> enqueued_{0};
    std::atomic<Ticket> progress_{0};
    std::atomic<Ticket> completed_{0};
    std::atomic<bool> shared_{false};
    std::atomic<bool> crowded_{false};
    int waiters_ = 0;
    bool running_ = false;
    bool asleep_ = true;
    bool closing_ = false;
    bool orphaned_ = false;

    Mutex failureMutex_{locks::leaf};
    Ref<Failure> failure_;
    std::atomic<bool> everFailed_{false};
};

} // namespace ferry::detail
FERRY_DETAIL_END_BOOKKEEPING

#include <ferry/runtime/queue_thread.hpp>
