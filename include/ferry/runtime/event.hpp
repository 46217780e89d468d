// Events.
#pragma once

#include <ferry/runtime/device.hpp>
#include <ferry/runtime/marker.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {

/// The type of `timed`.
struct Timed {};
/// Asks `Queue::record` for an event that `elapsed` accepts.
inline constexpr Timed timed{};

/// A fixed point in a queue. It completes after everything that was enqueued before it.
template <Accelerator Acc>
class Event {
public:
    /// An event that was never recorded. Using it is an `Error`.
    Event() = default;

    /// Whether the event was recorded.
    explicit operator bool() const { return static_cast<bool>(marker_); }

    /// Blocks until the event is complete. Throws the error that its queue held at that point, each time.
    void wait() const { internals().wait(); }
    /// Whether the event is complete.
    bool done() const { return internals().done(); }
    /// The device of its queue.
    Device<Acc> device() const { return detail::Internals::make<Device<Acc>>(internals().queue->driver); }

    /// The native event, valid while this one lives. Blocks while host steps before it are pending.
    NativeEvent<Acc> native() const {
        detail::Marker& marker = internals();
        if (marker.capture) {
            marker.refuseCapture("Event::native");
        }
        if (!marker.queue->driver.hasStreams()) {
            return nullptr;
        }
        if (!marker.early) {
            marker.queue->reach(marker.ticket);
        }
        return static_cast<NativeEvent<Acc>>(marker.fence ? marker.fence->native() : nullptr);
    }

private:
    friend detail::Internals;
    Event(detail::Internals /*key*/, detail::Ref<detail::Marker> marker) : marker_(std::move(marker)) {}

    detail::Marker& internals() const {
        if (!marker_) {
            detail::fail(ErrorCode::invalidArgument, "the event was never recorded; get one from Queue::record");
        }
        return *marker_;
    }

    detail::Ref<detail::Marker> marker_;
};

/// The seconds from `start` to `stop`, two timed events of one device. Waits for both.
template <Accelerator Acc>
double elapsed(Event<Acc> const& start, Event<Acc> const& stop) {
    detail::Marker& first = detail::Internals::of(start);
    detail::Marker& last = detail::Internals::of(stop);
    if (first.timing != detail::Timing::timed || last.timing != detail::Timing::timed) {
        detail::fail(ErrorCode::invalidArgument, "elapsed: both events must come from record(timed)");
    }
    if (&first.queue->driver != &last.queue->driver) {
        detail::requireSameState(first.queue->driver, last.queue->driver);
        detail::fail(ErrorCode::wrongDevice, "elapsed: the events are of two devices, %s and %s",
                     first.queue->driver.title(), last.queue->driver.title());
    }
    first.wait();
    last.wait();
    return first.fence && last.fence ? last.fence->secondsSince(*first.fence)
                                     : static_cast<double>(last.time - first.time) / detail::oneSecond;
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
