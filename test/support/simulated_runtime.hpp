// What a GPU's vendor supplies, made of CPU threads, and as unforgiving as CUDA. It knows nothing of queues.
#pragma once

#include <ferry/core/error.hpp>
#include <ferry/support/lock_checks.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace test::simulated {

using Job = std::function<void()>;
class RawStream;

/// A lock of the driver's, which a call keeps while it waits, and which other calls have to pass. Passing an open one
/// orders no threads, and so hides no race from ThreadSanitizer.
class DriverLock {
public:
    void lock() { keepers_.fetch_add(1, std::memory_order_relaxed); }

    void unlock() {
        std::lock_guard const guard(mutex_);
        keepers_.fetch_sub(1, std::memory_order_relaxed);
        opened_.notify_all();
    }

    bool kept() const { return keepers_.load(std::memory_order_relaxed) != 0; }

    void pass() {
        ferry::detail::LockChecks::beforeSlowCall();
        if (kept()) {
            std::unique_lock guard(mutex_);
            opened_.wait(guard, [&] { return !kept(); });
        }
    }

private:
    std::atomic<int> keepers_{0};
    std::mutex mutex_;
    std::condition_variable opened_;
};

/// What the streams of one device have in common.
class RawDevice {
public:
    DriverLock freeing;     ///< Holds up launches, copies, and all that `overflowing` does.
    DriverLock overflowing; ///< Kept by a call on a full stream. Holds up allocations, and making events and streams.
    std::atomic<int> holds{0};
    /// Stands for a thread that loses its processor just as it is about to wait for a whole stream.
    std::atomic<void (*)()> beforeSynchronizing{[] {}};
    /// The same for a thread that is about to free.
    std::atomic<void (*)()> beforeFreeing{[] {}};

    void passBothLocks() {
        freeing.pass();
        overflowing.pass();
    }

    /// The streams that may have work, even if they have been destroyed.
    std::vector<std::shared_ptr<RawStream>> active() {
        std::lock_guard const guard(mutex_);
        return active_;
    }

    void setActive(std::shared_ptr<RawStream> const& stream, bool active) {
        std::lock_guard const guard(mutex_);
        if (active) {
            active_.push_back(stream);
        } else {
            std::erase(active_, stream);
        }
    }

private:
    std::mutex mutex_;
    std::vector<std::shared_ptr<RawStream>> active_;
};

/// The jobs of all streams in a capture, in the order of their calls, which respects every dependency.
struct RawCapture {
    std::vector<Job> jobs;
    std::atomic<bool> open{true};
    void const* origin = nullptr;                    // of a capture that ferry began
    std::multimap<void const*, void const*> waiters; // of each stream

    /// Whether `waiter` is `stream`, or has waited for it by way of streams other than the origin.
    bool follows(void const* waiter, void const* stream) const {
        auto const [first, last] = waiters.equal_range(stream);
        return waiter == stream ||
               std::any_of(first, last, [&](auto const& next) { return follows(waiter, next.second); });
    }
};

/// Runs jobs in order, on a thread that ends when there have been none for a moment.
class RawStream : public std::enable_shared_from_this<RawStream> {
public:
    static constexpr std::uint64_t capacity = 1020;

    explicit RawStream(RawDevice& owner) : device(owner) {}
    RawStream(RawStream const&) = delete;
    RawStream& operator=(RawStream const&) = delete;

    ~RawStream() {
        if (fault_) {
            (void)std::fputs("a kernel on a simulated stream threw, and nobody waited for the stream\n", stderr);
        }
    }

    RawDevice& device;

    /// Returns the number of the job, or 0 in a capture. Blocks while the stream is full.
    std::uint64_t enqueue(Job job) {
        device.freeing.pass();
        if (auto const recording = capture()) {
            recording->jobs.push_back(std::move(job));
            return 0;
        }
        std::unique_lock guard(mutex_);
        if (enqueued_ - finished_ >= capacity) {
            std::lock_guard const kept(device.overflowing);
            moved_.wait(guard, [&] { return enqueued_ - finished_ < capacity; });
        }
        jobs_.push_back(std::move(job));
        if (!std::exchange(served_, true)) {
            device.setActive(shared_from_this(), true);
            std::thread([self = shared_from_this()] { self->serve(); }).detach();
        }
        fed_.notify_one();
        return ++enqueued_;
    }

    std::uint64_t enqueued() {
        std::lock_guard const guard(mutex_);
        return enqueued_;
    }

    bool finished(std::uint64_t job) {
        std::lock_guard const guard(mutex_);
        return finished_ >= job;
    }

    void await(std::uint64_t job) {
        std::unique_lock guard(mutex_);
        moved_.wait(guard, [&] { return finished_ >= job; });
    }

    /// Waits for all jobs so far, and throws, once, the first exception of one.
    void synchronize() {
        device.beforeSynchronizing.load()();
        await(enqueued());
        throwFault();
    }

    /// The same without the wait. As in SYCL, no other call tells of a fault.
    void throwFault() {
        std::lock_guard const guard(mutex_);
        if (fault_) {
            std::rethrow_exception(std::exchange(fault_, nullptr));
        }
    }

    /// Null outside a capture.
    std::shared_ptr<RawCapture> capture() {
        std::lock_guard const guard(mutex_);
        if (capture_ && !capture_->open) {
            capture_ = nullptr;
        }
        return capture_;
    }

    void enterCapture(std::shared_ptr<RawCapture> recording = std::make_shared<RawCapture>()) {
        std::lock_guard const guard(mutex_);
        capture_ = std::move(recording);
    }

    /// Ends the capture on all its streams, and returns it as one job.
    Job endCapture() {
        auto const recording = capture();
        recording->open = false;
        return [recording] {
            for (Job const& job : recording->jobs) {
                job();
            }
        };
    }

private:
    void serve() {
        std::unique_lock guard(mutex_);
        while (fed_.wait_for(guard, std::chrono::milliseconds(10), [&] { return !jobs_.empty(); })) {
            Job job = std::move(jobs_.front());
            jobs_.pop_front();
            guard.unlock();
            std::exception_ptr thrown;
            try {
                std::exchange(job, nullptr)();
            } catch (...) {
                thrown = std::current_exception();
            }
            guard.lock();
            if (!fault_) {
                fault_ = std::move(thrown);
            }
            ++finished_;
            moved_.notify_all();
        }
        served_ = false;
        device.setActive(shared_from_this(), false);
    }

    std::mutex mutex_;
    std::condition_variable fed_;
    std::condition_variable moved_;
    std::deque<Job> jobs_;
    std::uint64_t enqueued_ = 0;
    std::uint64_t finished_ = 0;
    bool served_ = false;
    std::exception_ptr fault_;
    std::shared_ptr<RawCapture> capture_;
};

} // namespace test::simulated
