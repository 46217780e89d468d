// Locks and waits. They wrap POSIX directly: <mutex>, <condition_variable> and <thread> alone take longer to compile
// under nvcc than a hand-written CUDA program does.
#pragma once

#include <ferry/core/config.hpp>
#include <ferry/support/clock.hpp>
#include <ferry/support/lock_checks.hpp>

#include <pthread.h>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

class Mutex {
public:
    /// `rank` outlives it.
    explicit Mutex(LockRank const& rank) : rank_(&rank) {}
    Mutex(Mutex const&) = delete;
    Mutex& operator=(Mutex const&) = delete;

    void lock() {
        LockChecks::taking(*rank_);
        pthread_mutex_lock(&native_);
    }

    bool tryLock() {
        bool const taken = pthread_mutex_trylock(&native_) == 0;
        if (taken) {
            LockChecks::taking(*rank_);
        }
        return taken;
    }

    void unlock() {
        LockChecks::released(*rank_);
        pthread_mutex_unlock(&native_);
    }

private:
    friend class Condition;
    LockRank const* rank_;
    pthread_mutex_t native_ = PTHREAD_MUTEX_INITIALIZER; // owns nothing, so it is not destroyed, as in std::mutex
};

/// Holds a mutex for its lifetime.
class Lock {
public:
    explicit Lock(Mutex& mutex) : mutex_(mutex) { mutex_.lock(); }
    Lock(Lock const&) = delete;
    Lock& operator=(Lock const&) = delete;
    ~Lock() { mutex_.unlock(); }

private:
    Mutex& mutex_;
};

/// Lets go of a held mutex for its lifetime.
class Unlock {
public:
    explicit Unlock(Mutex& mutex) : mutex_(mutex) { mutex_.unlock(); }
    Unlock(Unlock const&) = delete;
    Unlock& operator=(Unlock const&) = delete;
    ~Unlock() { mutex_.lock(); }

private:
    Mutex& mutex_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class Condition {
public:
    FERRY_DETAIL_OUTLINE Condition() {
        pthread_condattr_t attributes;
        pthread_condattr_init(&attributes);
        pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
        pthread_cond_init(&native_, &attributes);
        pthread_condattr_destroy(&attributes);
    }
    Condition(Condition const&) = delete;
    Condition& operator=(Condition const&) = delete;
    FERRY_DETAIL_INLINE ~Condition() { pthread_cond_destroy(&native_); }

    void notifyAll() { pthread_cond_broadcast(&native_); }
    void wait(Mutex& held) { pthread_cond_wait(&native_, &held.native_); }

    /// False once `deadline`, a value of now(), has passed.
    FERRY_DETAIL_OUTLINE bool waitUntil(Mutex& held, Nanoseconds deadline) {
        timespec const time{deadline / oneSecond, deadline % oneSecond};
        return pthread_cond_timedwait(&native_, &held.native_, &time) == 0;
    }

private:
    pthread_cond_t native_{};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
