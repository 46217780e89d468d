// Threads for large copies, where neither OpenMP nor oneTBB can be assumed.
#pragma once

#include <ferry/contract/driver.hpp>
#include <ferry/support/first_exception.hpp>
#include <ferry/support/list.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

inline constexpr int maxCopyThreads = 12;

/// Starting a thread and binding it to a device takes as long as copying a megabyte, so each stays for a second.
class CopyThreads {
public:
    /// Runs `share(n, n + 1)` for each `n` below `count`, side by side as far as threads can be had. The caller does
    /// all that no other thread has begun.
    FERRY_DETAIL_OUTLINE void run(int count, backend::Loop const& share) {
        Job job{share, count};
        Lock const lock(mutex_);
        jobs_.push(&job);
        wanted_ += count;
        int const missing = lesser(wanted_ - 1 - idle_, count - 1);
        idle_ += greater(missing, 0);
        {
            Unlock const unlock(mutex_);
            offered_.notifyAll();
            for (int n = 0; n < missing; ++n) {
                bool started = false;
                FirstException().guard([&] { started = Thread().tryStart(serve, this, Thread::LeadsTeams::no); });
                idle_ -= started ? 0 : 1;
            }
        }
        while (job.begun < count) {
            doShare(job);
        }
        spinUntil([&] { return job.ended == count; });
        while (job.ended < count) {
            ended_.wait(mutex_);
        }
        job.failure.rethrow();
    }

private:
    struct Job {
        backend::Loop const& share;
        int count;
        int begun = 0;
        Atomic<int> ended{0};
        FirstException failure{};
    };

    /// The lock is held, and a share is left.
    FERRY_DETAIL_OUTLINE void doShare(Job& job) {
        int const number = job.begun++;
        --wanted_;
        for (std::size_t i = 0; job.begun == job.count && i < jobs_.size(); ++i) {
            if (jobs_[i] == &job) {
                jobs_.take(i);
            }
        }
        {
            Unlock const unlock(mutex_);
            job.failure.guard([&] { job.share(number, number + 1); });
        }
        if (++job.ended == job.count) {
            ended_.notifyAll();
        }
    }

    /// Waking a thread takes as long as a share of a small copy, and copies come in rows. The lock is held.
    template <class F>
    void spinUntil(F const& done) {
        Unlock const unlock(mutex_);
        for (Nanoseconds const end = now() + 300'000; !done() && now() < end;) {
            ::sched_yield();
        }
    }

    static void* serve(void* threads) {
        CopyThreads& self = *static_cast<CopyThreads*>(threads);
        Lock const lock(self.mutex_);
        while (!self.jobs_.empty() || self.offered_.waitUntil(self.mutex_, now() + oneSecond)) {
            if (!self.jobs_.empty()) {
                --self.idle_;
                self.doShare(*self.jobs_.front());
                ++self.idle_;
                self.spinUntil([&] { return self.wanted_ != 0; });
            }
        }
        --self.idle_;
        return nullptr;
    }

    Mutex mutex_{locks::leaf};
    Condition offered_;
    Condition ended_;
    List<Job*> jobs_;       // with shares that nobody has begun
    Atomic<int> wanted_{0}; // the number of those
    Atomic<int> idle_{0};
};

FERRY_DETAIL_OUTLINE inline void fanOut(int threads, backend::Loop const& share) {
    threads == 1 ? share(0, 1) : immortal<CopyThreads>().run(threads, share);
}

/// A thread has to move a megabyte to pay for waking it.
FERRY_DETAIL_OUTLINE inline int copyThreads(Index bytes) {
    static int const most = lesser(maxCopyThreads, greater(processorCount() * 3 / 4, 1));
    return static_cast<int>(lesser<Index>(greater<Index>(bytes >> 20, 1), most));
}

/// For copies that the host does, whose iterations are bytes or elements.
FERRY_DETAIL_OUTLINE inline void copyInShares(Index count, backend::Loop const& loop) {
    int const threads = copyThreads(count);
    auto const share = [&](Index n, Index next) {
        loop(shareStart(count, threads, n), shareStart(count, threads, next));
    };
    fanOut(threads, backend::Loop(share));
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
