// Locks, waits and threads. They wrap POSIX directly: <mutex>, <condition_variable> and <thread> alone take longer to
// compile under nvcc than a hand-written CUDA program does.
#pragma once

#include <ferry/core/error.hpp>

#include <ctime>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::detail {

using Nanoseconds = std::int64_t;
inline constexpr Nanoseconds microsecond = 1000;
inline constexpr Nanoseconds millisecond = 1000 * microsecond;
inline constexpr Nanoseconds oneSecond = 1000 * millisecond;

inline Nanoseconds now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * oneSecond + time.tv_nsec;
}

/// The number of processors that this process may use.
inline int processorCount() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

class Mutex {
public:
    Mutex() = default;
    Mutex(Mutex const&) = delete;
    Mutex& operator=(Mutex const&) = delete;
    ~Mutex() { pthread_mutex_destroy(&native_); }

    void lock() { pthread_mutex_lock(&native_); }
    void unlock() { pthread_mutex_unlock(&native_); }

private:
    friend class Condition;
    pthread_mutex_t native_ = PTHREAD_MUTEX_INITIALIZER;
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

class Condition {
public:
    Condition() {
        pthread_condattr_t attributes;
        pthread_condattr_init(&attributes);
        pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
        pthread_cond_init(&native_, &attributes);
        pthread_condattr_destroy(&attributes);
    }
    Condition(Condition const&) = delete;
    Condition& operator=(Condition const&) = delete;
    ~Condition() { pthread_cond_destroy(&native_); }

    void notifyAll() { pthread_cond_broadcast(&native_); }
    void wait(Mutex& held) { pthread_cond_wait(&native_, &held.native_); }

    /// False once `deadline`, a value of now(), has passed.
    bool waitUntil(Mutex& held, Nanoseconds deadline) {
        timespec const time{deadline / oneSecond, deadline % oneSecond};
        return pthread_cond_timedwait(&native_, &held.native_, &time) == 0;
    }

private:
    pthread_cond_t native_{};
};

/// A thread that is detached unless it is joined.
class Thread {
public:
    Thread() = default;
    Thread(Thread const&) = delete;
    Thread& operator=(Thread const&) = delete;
    ~Thread() { detach(); }

    bool started() const { return started_; }

    bool tryStart(void* (*body)(void*), void* argument) {
        started_ = pthread_create(&native_, nullptr, body, argument) == 0;
        return started_;
    }

    void detach() {
        if (std::exchange(started_, false)) {
            pthread_detach(native_);
        }
    }

    void join() {
        if (std::exchange(started_, false)) {
            pthread_join(native_, nullptr);
        }
    }

private:
    pthread_t native_{};
    bool started_ = false;
};

} // namespace ferry::detail
FERRY_DETAIL_END_BOOKKEEPING
