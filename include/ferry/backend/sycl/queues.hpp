// SYCL queues that several threads may use.
#pragma once

#include <ferry/backend/sycl/api.hpp>

#if FERRY_DETAIL_SYCL
#include <ferry/contract/stream.hpp>

#include <algorithm>
#include <memory>
#include <mutex>

namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp {

/// Over OpenCL, asking whether a queue is empty while another thread submits to it corrupts the heap.
class GuardedQueue {
public:
    GuardedQueue(backend::Driver const& device, ::sycl::queue native, StreamOwner origin)
        : queue(std::move(native)), exposed(origin == StreamOwner::application), device_(device) {}

    /// Returns `f(queue)`, and throws `Error` where SYCL refuses.
    template <class F>
    auto use(char const* call, F const& f) {
        std::lock_guard const lock(mutex);
        return dpcpp::guarded(device_, call, [&] { return f(queue); });
    }

    ::sycl::queue queue;
    std::mutex mutex;
    Atomic<bool> exposed; // the application submits to it, without the lock

private:
    backend::Driver const& device_;
};

/// The queues that ferry uses on one device.
class OpenQueues {
public:
    std::shared_ptr<GuardedQueue> add(backend::Driver const& device, ::sycl::queue const& queue, StreamOwner origin) {
        auto added = std::make_shared<GuardedQueue>(device, queue, origin);
        Lock const lock(mutex_);
        if (queues_.size() == queues_.capacity()) {
            std::erase_if(queues_, [](auto const& one) { return one.expired(); });
        }
        queues_.push_back(added);
        return added;
    }

    /// Of those that only ferry submits to.
    bool allIdle() {
        return std::ranges::all_of(snapshot(), [](std::weak_ptr<GuardedQueue> const& entry) {
            std::shared_ptr<GuardedQueue> const one = entry.lock();
            if (!one || one->exposed) {
                return true;
            }
            std::unique_lock const lock(one->mutex, std::try_to_lock);
            return lock.owns_lock() && (one->exposed || one->queue.ext_oneapi_empty());
        });
    }

private:
    std::vector<std::weak_ptr<GuardedQueue>> snapshot() {
        Lock const lock(mutex_);
        return queues_;
    }

    Mutex mutex_{locks::leaf};
    std::vector<std::weak_ptr<GuardedQueue>> queues_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp
#endif
