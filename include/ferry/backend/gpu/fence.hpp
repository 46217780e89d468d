// Events. Creating or destroying one can block behind another thread's call, so they are reused.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU_HOST
#include <ferry/backend/gpu/opening.hpp>
#include <ferry/support/list.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

/// The events of a device that no fence uses. Whatever waits for one has taken its last record, so it can be recorded
/// again at once.
class EventStock {
public:
    explicit EventStock(Opening const& of) : opening(of) {}

    /// The device is current. Each call also destroys a few that are not wanted any more.
    FERRY_DETAIL_OUTLINE RawEvent take(Timing timing) {
        opening.require();
        RawEvent event = nullptr;
        RawEvent unwanted[2]{};
        {
            Lock const lock(mutex_);
            event = takeLast(spare(timing));
            unwanted[0] = takeLast(unwanted_);
            unwanted[1] = takeLast(unwanted_);
        }
        for (RawEvent old : unwanted) {
            if (old != nullptr) {
                succeeded(FERRY_DETAIL_API(EventDestroy)(old));
            }
        }
        if (event == nullptr) {
            FERRY_DETAIL_CALL(EventCreateWithFlags, &event,
                              timing == Timing::timed ? 0 : FERRY_DETAIL_API(EventDisableTiming));
        }
        return event;
    }

    /// Makes no call of the driver. An event that took part in a capture is not used again.
    FERRY_DETAIL_OUTLINE void giveBack(RawEvent event, Timing timing, bool captured) {
        Lock const lock(mutex_);
        (captured || spare(timing).size() >= maxSpare ? unwanted_ : spare(timing)).push(event);
    }

    Opening const& opening;

private:
    static constexpr std::size_t maxSpare = 1024;

    static RawEvent takeLast(List<RawEvent>& events) {
        return events.empty() ? nullptr : events.take(events.size() - 1);
    }
    List<RawEvent>& spare(Timing timing) { return timing == Timing::timed ? timed_ : untimed_; }

    Mutex mutex_{locks::leaf};
    List<RawEvent> timed_;
    List<RawEvent> untimed_;
    List<RawEvent> unwanted_;
};

class GpuFence final : public Fence {
public:
    /// The device is current.
    GpuFence(backend::Driver& device, EventStock& stock, Timing timing)
        : stock_(stock), timing_(timing), event_(stock.take(timing)) {
        driver = &device;
    }
    ~GpuFence() override { stock_.giveBack(event_, timing_, captured); }

    bool done() override {
        Asking const scope(driver->index());
        return isReady(FERRY_DETAIL_API(EventQuery)(get()), "EventQuery");
    }

    void wait() override {
        Asking const scope(driver->index());
        synchronize(FERRY_DETAIL_API(EventSynchronize), get(), "EventSynchronize");
    }

    double secondsSince(Fence& start) override {
        Asking const scope(driver->index());
        float milliseconds = 0;
        FERRY_DETAIL_CALL(EventElapsedTime, &milliseconds, static_cast<RawEvent>(start.native()), get());
        return static_cast<double>(milliseconds) / 1000;
    }

    void* native() const override { return get(); }

private:
    RawEvent get() const {
        stock_.opening.require();
        return event_;
    }

    EventStock& stock_;
    Timing timing_;
    RawEvent event_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_BOOKKEEPING
#endif
