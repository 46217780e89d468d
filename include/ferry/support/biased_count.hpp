// A count of handles that one favoured thread changes with no locked instruction, as it does several times for each
// Array that a lambda captures. Other threads count apart, atomically. Whoever would take their part to 0 first ends
// the favour and adds the two up; the kernel then supplies the fence that the favoured thread left out.
#pragma once

#include <ferry/support/atomic.hpp>

#include <cstdio>
#include <cstdlib>
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

class BiasedCount {
public:
    /// A thread is favoured by this many calls, so that the fence is rare beside them.
    static constexpr int callsToFavour = 16;

    bool any() const { return shared_.load() != 0; }

    /// Whether it was the first.
    FERRY_DETAIL_INLINE bool add() noexcept {
        return !addQuickly() && shared_.fetchAdd(1, std::memory_order_relaxed) == 0;
    }

    /// Adds one, if the caller is favoured.
    FERRY_DETAIL_INLINE bool addQuickly() noexcept { return changeOwn(1); }

    /// Whether it was the last.
    bool drop() noexcept;

    /// Drops one, if the caller is favoured and it cannot be the last.
    FERRY_DETAIL_INLINE bool dropQuickly() noexcept { return changeOwn(-1); }

    /// The caller has a handle, and is likely to copy it often. Only one thread is ever favoured.
    FERRY_DETAIL_INLINE void favourCaller() noexcept {
        if (calls_.load(std::memory_order_relaxed) < callsToFavour && ++calls_ == callsToFavour) {
            beginFavour();
        }
    }

private:
    static constexpr long favouring = 1L << 62U; // in shared_, whose own part is then 1 or more
    static constexpr long changing = -1;         // in own_

    static long barrier(int command) { return ::syscall(SYS_membarrier, command, 0, 0); }

    FERRY_DETAIL_INLINE bool changeOwn(long by) noexcept {
        void* const self = FERRY_DETAIL_THREAD_ADDRESS();
        if (favoured_.load(std::memory_order_relaxed) != self) {
            return false;
        }
        long const before = own_.load(std::memory_order_relaxed);
        own_.store(changing, std::memory_order_relaxed);
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        bool const possible = favoured_.load(std::memory_order_relaxed) == self && (by > 0 || before > 0);
        own_.store(possible ? before + by : before, std::memory_order_release);
        return possible;
    }

    FERRY_DETAIL_OUTLINE void beginFavour() noexcept {
        static long const offered = barrier(MEMBARRIER_CMD_QUERY);
        if (offered > 0 && (offered & MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0) {
            shared_ |= favouring;
            favoured_ = FERRY_DETAIL_THREAD_ADDRESS();
        }
    }

    Atomic<long> shared_{0};
    Atomic<long> own_{0}; // only the favoured thread writes it
    Atomic<void*> favoured_{nullptr};
    Atomic<int> calls_{0};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail

FERRY_DETAIL_BEGIN_BOOKKEEPING
FERRY_DETAIL_BEGIN_LATE_DEFINITIONS
FERRY_DETAIL_OUTLINE inline bool ferry::detail::BiasedCount::drop() noexcept {
    for (;;) {
        long seen = shared_;
        if (seen != favouring + 1) {
            if (shared_.compareExchange(seen, seen - 1)) {
                return seen == 1;
            }
        } else if (void* const thread = favoured_.exchange(nullptr); thread == nullptr) {
            ::sched_yield(); // another thread is adding up
        } else {
            if (thread != FERRY_DETAIL_THREAD_ADDRESS() && (barrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) != 0 ||
                                                            barrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0)) {
                std::perror("ferry: membarrier");
                std::abort();
            }
            long own = 0;
            while ((own = own_.load(std::memory_order_acquire)) == changing) {
                ::sched_yield();
            }
            shared_ += own - favouring;
        }
    }
}
FERRY_DETAIL_END_LATE_DEFINITIONS
FERRY_DETAIL_END_BOOKKEEPING
