// Threads. They wrap POSIX directly, as the locks do.
#pragma once

#include <ferry/core/config.hpp>

#include <pthread.h>
#include <sched.h>
#include <unistd.h>
#include <utility>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::detail {

/// The number of processors that this process may use.
inline int processorCount() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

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
