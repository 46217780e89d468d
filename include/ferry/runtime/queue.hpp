// Queues.
#pragma once

#include <ferry/runtime/event.hpp>
#include <ferry/runtime/stream_queue.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {

/// The type of `blocking`.
struct Blocking {};
/// Makes a queue whose calls return only when their work is done.
inline constexpr Blocking blocking{};

/// Work for one device, done in order. Copies are the same queue; the last one waits for its work.
template <Accelerator Acc>
class Queue {
public:
    /// An asynchronous queue on the first device. Throws `Error` where there is none.
    Queue() : Queue(Device<Acc>{}) {}
    /// An asynchronous queue on `device`.
    explicit Queue(Device<Acc> const& device) : handle_(open(device, detail::Enqueuing::asynchronous)) {}
    /// A blocking queue on `device`. Errors of its work are still thrown by `wait()`.
    Queue(Device<Acc> const& device, Blocking /*tag*/) : handle_(open(device, detail::Enqueuing::blocking)) {}

    /// The same queue. There is no move, so a handle is never empty.
    Queue(Queue const&) = default;
    /// Becomes the same queue as the other.
    Queue& operator=(Queue const&) = default;

    /// Blocks until all work so far is done. Rethrows, once, the first exception of that work.
    void wait() const { internals().wait(); }
    /// Whether all work so far is done.
    bool idle() const { return internals().idle(); }
    /// The device that does the work.
    Device<Acc> device() const { return detail::Internals::make<Device<Acc>>(internals().driver); }

    /// The stream, on which the application's own calls are in queue order. The first call blocks while host steps
    /// are pending, and later host steps hold the stream; `enqueueNative` needs neither.
    NativeQueue<Acc> native() const { return static_cast<NativeQueue<Acc>>(internals().native()); }

    /// A new event that completes after all work so far.
    Event<Acc> record() const { return mark(detail::Timing::untimed); }
    /// The same, with the time of its completion.
    Event<Acc> record(Timed /*tag*/) const { return mark(detail::Timing::timed); }

    /// Makes later work wait for `event`, and take over an error that it carries. Does not block.
    template <Accelerator Other>
    void waitFor(Event<Other> const& event) const {
        internals().beforeEnqueue("waitFor");
        detail::waitFor(internals(), detail::Internals::of(event));
        internals().afterEnqueue();
    }

    /// Whether both are the same queue.
    bool operator==(Queue const& other) const { return handle_.get() == other.handle_.get(); }

private:
    friend detail::Internals;
    Queue(detail::Internals /*key*/, detail::Ref<detail::QueueHandle> handle) : handle_(std::move(handle)) {}
    detail::QueueState& internals() const { return *handle_->state; }

    static detail::Ref<detail::QueueHandle> open(Device<Acc> const& device, detail::Enqueuing enqueuing) {
        if constexpr (Acc::usesHostMemory) {
            return detail::openQueueWithoutStream(detail::Internals::of(device), enqueuing);
        } else {
            return detail::openQueue(detail::Internals::of(device), enqueuing);
        }
    }

    Event<Acc> mark(detail::Timing timing) const {
        internals().beforeEnqueue("record");
        auto event = detail::Internals::make<Event<Acc>>(detail::record(internals(), timing));
        internals().afterEnqueue();
        return event;
    }

    detail::Ref<detail::QueueHandle> handle_;
};

/// A queue of any accelerator, so that one range can mix them in `join`, `fork` and `runJoined`.
class AnyQueue {
public:
    /// The same queue as `queue`.
    template <Accelerator Acc>
    AnyQueue(Queue<Acc> const& queue)
        : state_(&detail::Internals::of(queue)), handle_(new detail::Kept<Queue<Acc>>(queue)) {}

    /// As `Queue::wait`.
    void wait() const { state_->wait(); }
    /// As `Queue::idle`.
    bool idle() const { return state_->idle(); }

private:
    friend detail::Internals;
    detail::QueueState& internals() const { return *state_; }

    detail::QueueState* state_;
    detail::Ref<detail::Counted> handle_;
};

/// A `Queue` of any accelerator, or an `AnyQueue`.
template <class Q>
concept QueueLike = std::convertible_to<Q const&, AnyQueue>;

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
