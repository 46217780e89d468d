// Turns a hang into a failure.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>

namespace test {

/// Ends the process with a message if it lives for `patience` with no call of `progress`. Declare it first.
class Watchdog {
public:
    explicit Watchdog(std::string what, std::chrono::seconds patience = std::chrono::seconds(30))
        : what_(std::move(what)), thread_([this, patience] { watch(patience); }) {}
    Watchdog(Watchdog const&) = delete;
    Watchdog& operator=(Watchdog const&) = delete;

    ~Watchdog() {
        {
            std::lock_guard const lock(mutex_);
            ended_ = true;
        }
        changed_.notify_all();
        thread_.join();
    }

    /// Orders no threads, and so hides no race.
    void progress() { progressed_.store(true, std::memory_order_relaxed); }

private:
    void watch(std::chrono::seconds patience) {
        std::unique_lock lock(mutex_);
        std::chrono::seconds const tick(1);
        std::chrono::seconds still(0);
        while (!changed_.wait_for(lock, tick, [&] { return ended_; })) {
            still = progressed_.exchange(false, std::memory_order_relaxed) ? std::chrono::seconds(0) : still + tick;
            if (still >= patience) {
                (void)std::fprintf(stderr, "hang: no progress for %d s in %s\n", static_cast<int>(patience.count()),
                                   what_.c_str());
                std::abort();
            }
        }
    }

    std::string what_;
    std::mutex mutex_;
    std::condition_variable changed_;
    bool ended_ = false;
    std::atomic<bool> progressed_{false};
    std::thread thread_;
};

/// Returns once another thread's `count` has reached `total`, or has stood still for a while because that thread is
/// blocked. It only steers a test towards its worst case: a correct program passes whenever it returns.
inline void awaitStandstill(std::atomic<int> const& count, int total) {
    for (int seen = -1; count != total && (count != seen || seen == 0);) {
        seen = count;
        std::this_thread::sleep_for(std::chrono::milliseconds(30));
    }
}

} // namespace test
