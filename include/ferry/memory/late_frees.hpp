// Frees GPU memory off the user's threads, and while the GPU is quiet: a free waits for the whole device, and while it
// does, the driver holds up the launches of every other thread. Past a bound, memory is freed all the same.
#pragma once

#include <ferry/contract/janitor.hpp>
#include <ferry/runtime/hold_guard.hpp>
#include <ferry/runtime/queue_state.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// What waits to be freed on one device with streams.
class FERRY_DETAIL_SHARED LateFrees final : public Chore {
public:
    /// The bounds; docs/ordering.md states them.
    static constexpr std::size_t maxCount = 1024;
    static constexpr std::size_t maxBytes = std::size_t{1} << 30U;
    static constexpr std::size_t sharesOfMemory = 8;

    explicit LateFrees(backend::Driver& driver) : driver_(driver) {}

    /// `action` frees `bytes` when it is destroyed. Never blocks before the process exits.
    FERRY_DETAIL_OUTLINE void add(Ref<Counted> action, std::size_t bytes, FreedBy by = FreedBy::ferry) {
        if (exiting()) {
            return;
        }
        noteWaiting(bytes);
        Lock const lock(mutex_);
        waiting_.push({std::move(action), bytes, by});
        if (!detail::exchange(scheduled_, true)) {
            Unlock const unlock(mutex_);
            Janitor::add(this);
            static int const registered = std::atexit([] { exiting() = true; }); // runs before the janitor's handler
            (void)registered;
        }
    }

    /// Counts a piece of memory towards the bounds. The pool does this for what one action of its own will free.
    void noteWaiting(std::size_t bytes) {
        ++count_;
        bytes_ += bytes;
    }

    void noteGone(std::size_t bytes) {
        --count_;
        bytes_ -= bytes;
    }

    /// Whether launches wait for the action that is under way, which should therefore free only one piece.
    bool holdsUpLaunches() const { return driver_.streams->launchGate.closed(); }

    /// Whether the calling thread is inside a deleter, which may call ferry.
    FERRY_DETAIL_STATE static bool& freesHere() {
        static thread_local bool flag = false;
        return flag;
    }

    /// Comes before a call that makes more memory, with no lock held. Past the bounds its thread helps to free.
    FERRY_DETAIL_OUTLINE void applyBackPressure() {
        if (pastBounds() && running == nullptr && captureDepth == 0 && insideNativeCalls == nullptr && !freesHere()) {
            freeAll();
        }
    }

    /// Frees all on the calling thread, and returns when it is gone.
    FERRY_DETAIL_OUTLINE void flush() {
        freeAll();
        Lock const lock(mutex_);
        while (inProgress_ > 0 && !freesHere()) {
            finished_.wait(mutex_);
        }
    }

    FERRY_DETAIL_OUTLINE bool attempt() noexcept override {
        if (pastBounds() || now() >= nextLook_) {
            driver_.streams->prepareThread();
            for (std::size_t left = count_; left > 0 && freeOneIfQuiet(); --left) {
            }
            if (pastBounds()) {
                freeAll();
            }
            nextLook_ = now() + 2 * millisecond;
        }
        Lock const lock(mutex_);
        scheduled_ = !waiting_.empty();
        return !scheduled_;
    }

    void atExit() noexcept override { freeAll(); }

private:
    struct Free {
        Ref<Counted> action;
        std::size_t bytes = 0;
        FreedBy by = FreedBy::ferry;
    };

    FERRY_DETAIL_STATE static Atomic<bool>& exiting() {
        static Atomic<bool> flag{false};
        return flag;
    }

    bool pastBounds() const {
        return count_ > maxCount || bytes_ > lesser(maxBytes, driver_.properties.memoryBytes / sharesOfMemory);
    }

    std::size_t size() {
        Lock const lock(mutex_);
        return waiting_.size();
    }

    FERRY_DETAIL_OUTLINE void freeAll() {
        for (std::size_t left = size(); left > 0 && freeOne(); --left) {
        }
    }

    /// The first look spares a busy device the closing of its gate.
    bool freeOneIfQuiet() {
        StreamDevice& device = *driver_.streams;
        return HoldGuard::unlessHolding([&] {
            bool const freed =
                device.quiet() && device.launchGate.close() && device.quiet() && freeOne(&device.launchGate);
            device.launchGate.open();
            return freed;
        });
    }

    /// False where nothing waits. `closed` is a gate that the caller has closed.
    FERRY_DETAIL_OUTLINE bool freeOne(LaunchGate* closed = nullptr) {
        Lock const lock(mutex_);
        if (waiting_.empty()) {
            return false;
        }
        Free next = waiting_.popFront();
        ++inProgress_;
        if (closed != nullptr && next.by == FreedBy::deleter) {
            closed->open();
        }
        {
            Unlock const unlock(mutex_);
            HoldGuard::Freeing const freeing;
            bool const outer = detail::exchange(freesHere(), true);
            next.action = {};
            freesHere() = outer;
        }
        noteGone(next.bytes);
        --inProgress_;
        finished_.notifyAll();
        return true;
    }

    backend::Driver& driver_;
    Atomic<std::size_t> count_{0};
    Atomic<std::size_t> bytes_{0};
    Nanoseconds nextLook_ = 0; // the janitor's own
    Mutex mutex_{locks::leaf};
    Condition finished_;
    List<Free> waiting_;
    int inProgress_ = 0;
    bool scheduled_ = false;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
