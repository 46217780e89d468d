// Queued work runs as it would on the thread that enqueued it, whichever thread runs it.
#pragma once

#include <ferry/support/floating_point.hpp>
#include <ferry/support/thread.hpp>

#include <cstdint>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Set where oneTBB is linked: the size of the calling thread's arena, or 0 where that is the default.
FERRY_DETAIL_STATE inline int (*askArenaSize)() = nullptr;

inline int arenaSize() {
    return askArenaSize != nullptr ? askArenaSize() : 0;
}

struct ThreadSettings {
    static ThreadSettings current();

    FloatingPointMode floatingPoint;
    int openMpThreads = 0; // 0 without OpenMP
    int arenaThreads = 0;  // 0 for oneTBB's default
};

class WithSettings;
FERRY_DETAIL_STATE inline thread_local WithSettings const* innermostSettings = nullptr;

/// Gives the calling thread some settings, and then its own back, whatever the work did to them.
class WithSettings {
public:
    FERRY_DETAIL_OUTLINE explicit WithSettings(ThreadSettings const& settings)
        : floatingPoint_(settings.floatingPoint), arenaThreads_(settings.arenaThreads) {
        omp::changeThreadCount(ownOpenMpThreads_, settings.openMpThreads);
        innermostSettings = this;
    }
    WithSettings(WithSettings const&) = delete;
    WithSettings& operator=(WithSettings const&) = delete;
    FERRY_DETAIL_OUTLINE ~WithSettings() {
        innermostSettings = outer_;
        omp::changeThreadCount(omp::threadCount(), ownOpenMpThreads_);
    }

    /// The size of arena that the running work asks for. A thread cannot be given one: the back end enters it.
    static int arenaThreads() { return innermostSettings != nullptr ? innermostSettings->arenaThreads_ : 0; }

    /// The calling thread's mode outside all queued work. A pool of threads keeps the mode in which it was started.
    FERRY_DETAIL_OUTLINE static FloatingPointMode ownFloatingPoint() {
        WithSettings const* outermost = innermostSettings;
        while (outermost != nullptr && outermost->outer_ != nullptr) {
            outermost = outermost->outer_;
        }
        return outermost != nullptr ? outermost->floatingPoint_.own : FloatingPointMode::current();
    }

private:
    WithFloatingPoint floatingPoint_;
    int arenaThreads_;
    int ownOpenMpThreads_ = omp::threadCount();
    WithSettings const* outer_ = innermostSettings;
};

inline ThreadSettings ThreadSettings::current() {
    int const arena = arenaSize();
    return {FloatingPointMode::current(), omp::threadCount(), arena != 0 ? arena : WithSettings::arenaThreads()};
}

/// The addresses at which a thread's stack has at least seven eighths of the main thread's size left.
struct RoomyStack {
    FERRY_DETAIL_OUTLINE void measure() {
        measured = true;
        pthread_attr_t attributes;
        if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
            void* end = nullptr;
            std::size_t bytes = 0;
            pthread_attr_getstack(&attributes, &end, &bytes);
            pthread_attr_destroy(&attributes);
            low = reinterpret_cast<std::uintptr_t>(end) + mainStackBytes() / 8 * 7;
            high = reinterpret_cast<std::uintptr_t>(end) + bytes;
        }
    }

    bool measured = false;
    std::uintptr_t low = 0;
    std::uintptr_t high = 0;
};

FERRY_DETAIL_STATE inline thread_local RoomyStack roomyStack;
/// Set on the thread that comes out of fork() in a child, where its OpenMP team is gone.
FERRY_DETAIL_STATE inline thread_local bool lostItsTeam = false;

/// Whether the calling thread, which is waiting for a queue, is as fit to run its work as the queue's own.
FERRY_DETAIL_OUTLINE inline bool mayRunQueuedWork() {
    RoomyStack& stack = roomyStack;
    if (!stack.measured) {
        stack.measure();
    }
    auto const here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    return here >= stack.low && here < stack.high && !lostItsTeam && !omp::insideRegion() && arenaSize() == 0;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
