// The steps of a queue that a host thread has yet to run, and whose turn it is to run them.
//
// Steps are added in the order of their tickets, and run in that order by one thread at a time: one that waits for
// them, which saves two thread switches and keeps OpenMP to a single team, or else the queue's Worker. The lock is
// never held while a step runs or a driver is called, so nothing that blocks in a driver can keep a step from running.
#pragma once

#include <ferry/contract/holds.hpp>
#include <ferry/contract/thread_settings.hpp>
#include <ferry/runtime/retention.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

struct Step {
    enum class Kind {
        whole,           // the stream, if there is one, has nothing of it or of what follows
        afterCheckpoint, // the same, and a checkpoint comes first
        held,            // the stream stops at `hold` for it
        followUp,        // the stream has it, and only bookkeeping is left
    };

    bool offStream() const { return kind == Kind::held || kind == Kind::followUp; }

    Ticket ticket = 0;
    Kind kind = Kind::whole;
    Ref<Operation> operation;
    Ref<Hold> hold;
    ThreadSettings settings{};
};

class Schedule {
public:
    static constexpr Ticket none = ~Ticket{0};

    class Performer {
    public:
        /// Runs the step and lets go of it, with no lock held.
        virtual void perform(Step& step) noexcept = 0;

    protected:
        ~Performer() = default;
    };

    Schedule(Performer& performer, backend::Driver& driver) : performer_(performer), driver_(driver) {}
    FERRY_DETAIL_SMALL ~Schedule() = default;

    /// The ticket of the oldest step that has not ended, or `none`.
    Ticket firstOpen() const { return firstOpen_.load(std::memory_order_acquire); }
    /// How many have not begun.
    std::size_t size() const { return size_.load(std::memory_order_relaxed); }

    /// Sets `last` to its ticket, before it can begin.
    FERRY_DETAIL_OUTLINE void add(Step&& step, Atomic<Ticket>& last) {
        Lock const lock(mutex_);
        if (firstOpen() == none) {
            firstOpen_.store(step.ticket, std::memory_order_release);
        }
        last.store(step.ticket, std::memory_order_release);
        pending_.push(std::move(step));
        size_.store(pending_.size(), std::memory_order_relaxed);
    }

    /// Whether there are steps, and no thread that runs them or is about to.
    FERRY_DETAIL_OUTLINE bool unattended() {
        Lock const lock(mutex_);
        return isUnattended();
    }

    /// Returns once all steps up to `ticket` have ended, having run those that no other thread did.
    FERRY_DETAIL_OUTLINE void runUpTo(Ticket ticket) {
        Lock const lock(mutex_);
        ++helpers_;
        while (firstOpen() <= ticket) {
            if (busy_) {
                stepEnded_.wait(mutex_);
            } else {
                runSome(ticket, helpers_);
            }
        }
        --helpers_;
    }

    /// Runs steps up to `ticket` for as long as no waiting thread offers to.
    FERRY_DETAIL_OUTLINE void runUnattended(Ticket ticket) {
        Lock const lock(mutex_);
        while (isUnattended() && firstOpen() <= ticket) {
            runSome(ticket, 0);
        }
    }

    /// Waits for other threads to end all steps up to `ticket`, until `deadline` at most.
    FERRY_DETAIL_OUTLINE void await(Ticket ticket, Nanoseconds deadline) {
        Lock const lock(mutex_);
        while (firstOpen() <= ticket && stepEnded_.waitUntil(mutex_, deadline)) {
        }
    }

private:
    bool isUnattended() const { return !pending_.empty() && !busy_ && helpers_ == 0; }

    /// Whether step `n` is a parallel kernel up to `last` that asks for the same threads as `settings` do.
    FERRY_DETAIL_OUTLINE bool sharesTeam(std::size_t n, Ticket last, ThreadSettings const& settings) const {
        Step const* const step = n < pending_.size() ? &pending_[n] : nullptr;
        return step != nullptr && step->ticket <= last && step->operation->caption.subject == Subject::kernel &&
               !step->operation->caption.single && step->settings.openMpThreads == settings.openMpThreads &&
               step->settings.arenaThreads == settings.arenaThreads;
    }

    /// Runs the first step, or a row of kernels on one team: until another thread offers to, beyond those `waiting`,
    /// or until the team has been kept from other work for long enough.
    FERRY_DETAIL_OUTLINE void runSome(Ticket last, int waiting) {
        auto* const keepTeam = driver_.keepTeam.load(std::memory_order_relaxed);
        ThreadSettings const settings = pending_.front().settings;
        if (keepTeam == nullptr || !sharesTeam(0, last, settings) || !sharesTeam(1, last, settings)) {
            runFirst();
            return;
        }
        auto const steps = [&](Index /*begin*/, Index /*end*/) {
            Lock const lock(mutex_);
            Nanoseconds const end = now() + 2 * millisecond;
            while (!busy_ && helpers_ <= waiting && sharesTeam(0, last, settings) && now() < end) {
                runFirst();
            }
        };
        Unlock const unlock(mutex_);
        WithSettings const asEnqueued(settings);
        keepTeam(driver_, backend::Loop(steps));
    }

    FERRY_DETAIL_OUTLINE void runFirst() {
        Step step = pending_.popFront();
        size_.store(pending_.size(), std::memory_order_relaxed);
        busy_ = true;
        {
            Unlock const unlock(mutex_);
            performer_.perform(step);
        }
        busy_ = false;
        firstOpen_.store(pending_.empty() ? none : pending_.front().ticket, std::memory_order_release);
        stepEnded_.notifyAll();
    }

    Performer& performer_;
    backend::Driver& driver_;
    Mutex mutex_{locks::schedule};
    Condition stepEnded_;
    List<Step> pending_;
    int helpers_ = 0;
    bool busy_ = false;
    Atomic<Ticket> firstOpen_{none}; // written under the lock, as is size_
    Atomic<std::size_t> size_{0};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
