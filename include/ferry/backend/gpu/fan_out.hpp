// Threads for large copies, where neither OpenMP nor oneTBB can be assumed.
#pragma once

#include <ferry/contract/driver.hpp>
#include <ferry/support/first_exception.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::detail {

inline constexpr int maxCopyThreads = 12;

/// Runs `share(n, n + 1)` for each `n` below `threads`, side by side as far as threads can be had.
FERRY_DETAIL_OUTLINE inline void fanOut(int threads, backend::Loop const& share) {
    struct Member {
        Thread thread;
        backend::Loop const* share = nullptr;
        FirstException* failure = nullptr;
        int number = 0;

        static void* run(void* self) {
            Member const& member = *static_cast<Member*>(self);
            member.failure->guard([&] { (*member.share)(member.number, member.number + 1); });
            return nullptr;
        }
    };
    FirstException failure;
    Member members[maxCopyThreads];
    for (int n = threads - 1; n >= 0; --n) {
        members[n].share = &share;
        members[n].failure = &failure;
        members[n].number = n;
        if (n == 0 || !members[n].thread.tryStart(Member::run, &members[n])) {
            Member::run(&members[n]);
        }
    }
    for (Member& member : members) {
        member.thread.join();
    }
    failure.rethrow();
}

/// A thread has to move a few megabytes to pay for its start.
FERRY_DETAIL_OUTLINE inline int copyThreads(Index bytes) {
    static int const most = lesser(maxCopyThreads, greater(processorCount() * 3 / 4, 1));
    return static_cast<int>(lesser<Index>(greater<Index>(bytes >> 21, 1), most));
}

} // namespace ferry::detail
FERRY_DETAIL_END_BOOKKEEPING
