// What staging needs of CUDA and HIP.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU_HOST
#include <ferry/backend/gpu/move.hpp>
#include <ferry/backend/gpu/staging.hpp>
#include <ferry/backend/gpu/stream_stock.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

class CopyEngines {
public:
    using Event = RawEvent;
    using Scope = OutsideCapture;

    CopyEngines(backend::Driver& device, StreamStock& streams) : device_(device), up_(streams), down_(streams) {}

    static std::byte* allocatePinned(std::size_t bytes) {
        void* memory = nullptr;
        check(Api::allocatePinned(&memory, bytes), "allocating pinned memory for staging");
        return static_cast<std::byte*>(memory);
    }

    FERRY_DETAIL_OUTLINE static Event makeEvent() {
        Event event = nullptr;
        FERRY_DETAIL_CALL(EventCreateWithFlags, &event, FERRY_DETAIL_API(EventDisableTiming));
        return event;
    }

    FERRY_DETAIL_OUTLINE static void await(Event event) {
        synchronize(FERRY_DETAIL_API(EventSynchronize), event, "EventSynchronize");
    }

    void move(Transfer const& piece, gpu::Direction direction, Event moved) {
        RawStream stream = (direction == gpu::Direction::up ? up_ : down_).get();
        moveOnStream(device_, stream, piece);
        FERRY_DETAIL_CALL(EventRecord, moved, stream);
    }

private:
    backend::Driver& device_;
    // More streams would share the hardware's few channels with busy queues.
    LazyStream up_;
    LazyStream down_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_BOOKKEEPING
#endif
