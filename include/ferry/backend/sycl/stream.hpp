// An in-order SYCL queue as a stream.
#pragma once

#include <ferry/backend/sycl/api.hpp>

#if FERRY_DETAIL_SYCL
#include <ferry/backend/sycl/hold.hpp>
#include <ferry/backend/sycl/move.hpp>
#include <ferry/backend/sycl/queues.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp {

class SyclFence final : public Fence {
public:
    SyclFence(backend::Driver& device, ::sycl::event event) : event_(std::move(event)) { driver = &device; }

    bool done() override {
        using Status = ::sycl::info::event::command_execution_status;
        return dpcpp::guarded(*driver, "asking an event", [&] { return event_.get_info<Status>(); }) ==
               ::sycl::info::event_command_status::complete;
    }

    void wait() override {
        dpcpp::guarded(*driver, "waiting for an event", [&] { event_.wait_and_throw(); });
    }

    double secondsSince(Fence& start) override {
        return static_cast<double>(end() - static_cast<SyclFence&>(start).end()) / static_cast<double>(oneSecond);
    }

    void* native() const override { return &event_; }

private:
    Nanoseconds end() const {
        return static_cast<Nanoseconds>(dpcpp::guarded(*driver, "timing an event", [&] {
            return event_.get_profiling_info<::sycl::info::event_profiling::command_end>();
        }));
    }

    mutable ::sycl::event event_;
};

class SyclStream final : public Stream, StreamHolds {
public:
    /// The most bytes that a kernel and its arguments may have.
    static constexpr std::size_t argumentCapacity = 32768;

    SyclStream(backend::Driver& device, std::shared_ptr<GuardedQueue> queue)
        : device_(device), queue_(std::move(queue)) {}

    ~SyclStream() override {
        if (arguments_ != nullptr) {
            device_.free(MemoryKind::device, arguments_, argumentCapacity);
        }
    }

    Ref<Fence> record(Timing timing) override {
        bool const inCapture = captured();
        Ref<Fence> fence = new SyclFence(device_, queue_->use("recording an event", [&](::sycl::queue& queue) {
            return timing == Timing::timed && !inCapture ? experimental::submit_profiling_tag(queue)
                                                         : queue.ext_oneapi_submit_barrier();
        }));
        fence->captured = inCapture;
        return fence;
    }

    // The queue's own function for a barrier would block this thread while a host task comes before the event.
    void waitFor(Fence& fence) override {
        queue_->use("waitFor", [&](::sycl::queue& queue) {
            queue.submit([&](::sycl::handler& handler) {
                handler.depends_on(*static_cast<::sycl::event*>(fence.native()));
                handler.ext_oneapi_barrier();
            });
        });
    }

    void wait() override {
        dpcpp::guarded(device_, "waiting for a queue", [&] { queue_->queue.wait_and_throw(); });
    }

    bool idle() override {
        return queue_->use("asking a queue", [](::sycl::queue& queue) { return queue.ext_oneapi_empty(); });
    }

    void throwPendingError() override {
        dpcpp::guarded(device_, "a queue's work", [&] { queue_->queue.throw_asynchronous(); });
    }

    void submit(Transfer const& transfer) override {
        queue_->use(transfer.fills() ? "a fill" : "a copy", [&](::sycl::queue& queue) { moveOn(queue, transfer); });
    }

    void prefetch(Box const& managed, bool toHost) override {
        if (!toHost && !captured()) { // SYCL has no way to the host
            std::byte const* const low =
                managed.data - (reinterpret_cast<std::uintptr_t>(managed.data) - managed.low());
            queue_->use("prefetch", [&](::sycl::queue& queue) { queue.prefetch(low, managed.high() - managed.low()); });
        }
    }

    void callNatively(backend::Loop const& calls) override {
        std::lock_guard const lock(queue_->mutex);
        calls(0, 1);
    }

    /// Copies the arguments of the next kernel to the device, in order, and returns where they will be.
    void const* upload(std::string_view arguments) {
        if (arguments_ == nullptr) {
            arguments_ = static_cast<std::byte*>(device_.allocate(MemoryKind::device, argumentCapacity));
        }
        if (arguments_ == nullptr) {
            fail(ErrorCode::outOfMemory, "%s has no memory left for the arguments of a kernel", device_.title());
        }
        Transfer fill{{}, {&device_, MemoryKind::device}, {}, {}, {arguments}};
        fill.to.data = arguments_;
        fill.to.rowBytes = static_cast<Index>(arguments.size());
        submit(fill);
        return arguments_;
    }

    void expose() override {
        std::lock_guard const lock(queue_->mutex);
        queue_->exposed = true;
    }

    bool captured() override {
        return queue_->exposed && queue_->queue.ext_oneapi_get_state() == experimental::queue_state::recording;
    }

    void* native() const override { return &queue_->queue; }
    StreamHolds* holds() override { return this; }

private:
    Ref<Hold> place() override {
        return queue_->use("holding a queue", [](::sycl::queue& queue) { return new QueueHold(queue); });
    }

    backend::Driver& device_;
    std::shared_ptr<GuardedQueue> queue_;
    std::byte* arguments_ = nullptr;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp
#endif
