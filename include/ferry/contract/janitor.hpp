// One thread for the process that does what nobody waits for. It polls, and ends when it has nothing to do.
#pragma once

#include <ferry/contract/driver.hpp>
#include <ferry/support/list.hpp>

#include <new>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class Chore : public Counted {
public:
    /// Called with no lock held, again and again until it returns true.
    virtual bool attempt() noexcept = 0;
    /// Called in its place when the process exits, while the drivers are still there.
    virtual void atExit() noexcept {}
};

class Janitor {
public:
    Janitor() { pthread_atfork(beforeFork, afterForkInParent, afterForkInChild); }

    /// Takes only a leaf lock, and never blocks.
    FERRY_DETAIL_OUTLINE static void add(Ref<Chore> const& chore) {
        auto& self = immortal<Janitor>();
        Lock const lock(self.mutex_);
        if (self.exiting_) {
            return;
        }
        self.chores_.push(chore);
        if (!detail::exchange(self.registered_, true)) { // after the driver's own handler, and so run before it
            (void)std::atexit(exit);
        }
        if (!self.started_) {
            self.started_ = Thread().tryStart(serve, &self);
        }
    }

private:
    static void* serve(void* janitor) {
        auto& self = *static_cast<Janitor*>(janitor);
        constexpr int idleRounds = 20;
        for (int idle = 0; self.round(idle >= idleRounds);) {
            usleep(self.busy_ ? 250 : 1000);
            idle = self.busy_ ? 0 : idle + 1;
        }
        return nullptr;
    }

    /// False where the thread has to end.
    FERRY_DETAIL_OUTLINE bool round(bool mayEnd) {
        Lock const lock(mutex_);
        for (std::size_t left = chores_.size(); left > 0 && !exiting_ && forks_ == 0; --left) {
            Ref<Chore> chore = chores_.popFront();
            attempting_ = true;
            {
                Unlock const unlock(mutex_);
                if (chore->attempt()) {
                    chore = {};
                }
            }
            attempting_ = false;
            if (chore) {
                chores_.push(std::move(chore));
            }
        }
        rested_.notifyAll();
        busy_ = !chores_.empty();
        started_ = !exiting_ && (busy_ || !mayEnd);
        return started_;
    }

    static void exit() {
        auto& self = immortal<Janitor>();
        List<Ref<Chore>> left;
        {
            Lock const lock(self.mutex_);
            self.exiting_ = true;
            self.awaitRest(10 * oneSecond);
            left = std::move(self.chores_);
        }
        for (Ref<Chore> const& chore : left) {
            chore->atExit();
        }
    }

    FERRY_DETAIL_OUTLINE void awaitRest(Nanoseconds patience) {
        for (Nanoseconds const deadline = now() + patience; attempting_ && rested_.waitUntil(mutex_, deadline);) {
        }
    }

    // A chore may hold a lock that the child will need. It may also be waiting for the thread that forks.
    static void beforeFork() {
        auto& self = immortal<Janitor>();
        self.mutex_.lock();
        ++self.forks_;
        self.awaitRest(oneSecond);
    }

    static void afterForkInParent() {
        auto& self = immortal<Janitor>();
        --self.forks_;
        self.mutex_.unlock();
    }

    // The thread is gone, and its chores are the parent's: they are forgotten, and not destroyed.
    static void afterForkInChild() {
        auto& self = immortal<Janitor>();
        new (&self.chores_) List<Ref<Chore>>;
        new (&self.rested_) Condition;
        self.started_ = self.attempting_ = false;
        self.forks_ = 0;
        self.mutex_.unlock();
    }

    Mutex mutex_{locks::leaf};
    Condition rested_;
    List<Ref<Chore>> chores_;
    int forks_ = 0; // under way
    bool started_ = false;
    bool attempting_ = false;
    bool registered_ = false;
    bool exiting_ = false;
    bool busy_ = false; // the thread's own
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
