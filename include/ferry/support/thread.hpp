// Threads. They wrap POSIX directly, as the locks do.
#pragma once

#include <ferry/core/config.hpp>
#include <ferry/support/exchange.hpp>
#include <ferry/support/linked_openmp.hpp>

#include <cstddef>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>
#include <utility>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class Processors {
public:
    /// Those that the process was given. They are the main thread's, unless OpenMP has bound that to one place.
    FERRY_DETAIL_OUTLINE static Processors ofProcess() {
        Processors all(getpid());
        if (omp::bindsThreads()) {
            int const given = omp::visitPlaces([&](int processor) { CPU_SET_S(processor, bytes, all.sets_); });
            // The places may leave some out. The parent has those, unless a launcher narrowed the set in between.
            Processors both(getppid());
            int const inherited = both.count();
            CPU_OR_S(bytes, both.sets_, both.sets_, all.sets_);
            if (inherited == given && both.count() == given) {
                return both;
            }
        }
        return all;
    }

    /// 0 where the system would not tell.
    int count() const { return CPU_COUNT_S(bytes, sets_); }
    void bindCallingThread() const { sched_setaffinity(0, bytes, sets_); }
    void bind(pthread_attr_t& attributes) const { pthread_attr_setaffinity_np(&attributes, bytes, sets_); }

private:
    explicit Processors(pid_t thread) { sched_getaffinity(thread, bytes, sets_); }

    cpu_set_t sets_[8]{};
    static constexpr std::size_t bytes = sizeof sets_;
};

/// The number of processors that this process may use.
inline int processorCount() {
    int const count = Processors::ofProcess().count();
    return count > 0 ? count : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

/// How far the main thread's stack may grow; 1 GiB stands for no limit.
inline std::size_t mainStackBytes() {
    rlimit limit{};
    getrlimit(RLIMIT_STACK, &limit);
    return limit.rlim_cur == RLIM_INFINITY ? std::size_t{1} << 30U : limit.rlim_cur;
}

/// A thread with the main thread's stack size and all the processors of the process, whichever thread starts it. It is
/// detached unless it is joined. In a forked child, where it does not exist, both do nothing.
class Thread {
public:
    Thread() = default;
    Thread(Thread const&) = delete;
    Thread& operator=(Thread const&) = delete;
    ~Thread() { detach(); }

    /// Whether it may come to run an OpenMP region.
    enum class LeadsTeams { no, maybe };

    bool started() const { return process_ != 0; }

    FERRY_DETAIL_OUTLINE bool tryStart(void* (*body)(void*), void* argument, LeadsTeams leads = LeadsTeams::maybe) {
        auto* const start = new Start{body, argument, leads, Processors::ofProcess()};
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        if (leads == LeadsTeams::no) { // or it would queue for the one processor of a bound caller
            start->processors.bind(attributes);
        }
        bool made = false;
        std::size_t bytes = mainStackBytes();
        do { // address space may be limited
            pthread_attr_setstacksize(&attributes, bytes);
            made = pthread_create(&native_, &attributes, run, start) == 0;
            bytes /= 2;
        } while (!made && bytes >= std::size_t{2} << 20U);
        pthread_attr_destroy(&attributes);
        if (!made) {
            delete start;
        }
        process_ = made ? getpid() : 0;
        return made;
    }

    void detach() {
        if (giveUp()) {
            pthread_detach(native_);
        }
    }

    void join() {
        if (giveUp()) {
            pthread_join(native_, nullptr);
        }
    }

private:
    struct Start {
        void* (*body)(void*);
        void* argument;
        LeadsTeams leads;
        Processors processors;
    };

    static void* run(void* given) {
        Start const start = *static_cast<Start*>(given);
        delete static_cast<Start*>(given);
        if (start.leads == LeadsTeams::maybe) {
            omp::bindNow(); // or the first team that it leads would tie it to the main thread's place for good
            start.processors.bindCallingThread();
        }
        return start.body(start.argument);
    }

    /// Whether there was a thread.
    bool giveUp() { return started() && detail::exchange(process_, 0) == getpid(); }

    pthread_t native_{};
    pid_t process_ = 0;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
