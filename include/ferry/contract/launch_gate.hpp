// Keeps work off the streams of a device between the look that finds them idle and the free that relies on it. The
// free would wait for a kernel that came in between, and stall the launches that this kernel may be waiting for.
#pragma once

#include <ferry/support/atomic.hpp>
#include <ferry/support/clock.hpp>
#include <ferry/support/lock_checks.hpp>

#include <sched.h>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// No launch waits for a deleter of the user's, which may need a lock that the launching thread holds, such as
/// Python's.
enum class FreedBy { ferry, deleter };

class LaunchGate {
public:
    /// Stands around a call that enqueues on a stream. The gate is null where there is no stream.
    class Passage {
    public:
        explicit Passage(LaunchGate* gate) : gate_(gate) {
            if (gate != nullptr) {
                ++gate->passing_;
                if (gate->closed()) {
                    gate->awaitOpening();
                }
            }
        }
        Passage(Passage const&) = delete;
        Passage& operator=(Passage const&) = delete;
        ~Passage() {
            if (gate_ != nullptr) {
                --gate_->passing_;
            }
        }

    private:
        LaunchGate* gate_;
    };

    /// False, and the gate stays open, where a call is passing. Only one thread closes it.
    bool close() {
        closed_ = true;
        if (inUse()) {
            open();
        }
        return closed();
    }

    void open() { closed_ = false; }
    bool closed() const { return closed_; }
    bool inUse() const { return passing_ != 0; }

private:
    /// A free that takes this long waits for the application's own work, which may need the launch.
    FERRY_DETAIL_OUTLINE void awaitOpening() {
        LockChecks::beforeSlowCall();
        for (Nanoseconds const deadline = now() + oneSecond; closed() && now() < deadline;) {
            sched_yield();
        }
        open();
    }

    Atomic<int> passing_{0};
    Atomic<bool> closed_{false};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
