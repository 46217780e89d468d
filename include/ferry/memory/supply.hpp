// Where new memory comes from, free of types. This is all that the rest of ferry sees of the pools.
#pragma once

#include <ferry/runtime/submission.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

struct Request {
    AnyVec extent;
    std::size_t elementBytes;
    std::size_t alignment;
    std::string_view label;
    char const* call = "allocate";
    Location where{};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail

#if FERRY_DETAIL_NVCC_DEVICE_PASS // which makes no code for the host, and is spared the pools
namespace ferry::inline FERRY_DETAIL_ABI::detail {
Ref<Allocation> allocateBytes(Place place, QueueState* queue, Request const& request);
void beforeNewMemory(Place const& place, QueueState* queue = nullptr);
std::size_t idleBytesOn(backend::Driver& driver);
void trimPoolsOn(backend::Driver& driver);
void awaitDroppedOn(backend::Driver& driver, std::size_t bytes);
void freeWhenQuiet(backend::Driver& driver, Ref<Counted>&& freeing, std::size_t bytes, FreedBy by);
} // namespace ferry::inline FERRY_DETAIL_ABI::detail
#else
#include <ferry/memory/pools.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// The poison of pooled memory is queued work, so that a use which does not wait for the queue shows.
FERRY_DETAIL_OUTLINE inline void prepareChecked(Allocation& allocation, QueueState* queue, Request const& request) {
    Observer& observer = *allocation.place.driver->observer;
    Box const box = allocation.box;
    allocation.written = false;
    std::uint64_t const pattern = observer.arm(allocation, request.extent, request.elementBytes, request.alignment);
    if (queue == nullptr) {
        observer.poison(box, pattern);
        return;
    }
    Work work{
        makeOperation([&observer, box, pattern](backend::Target const& /*target*/) { observer.poison(box, pattern); }),
        {}};
    work.operation->hostStep = true;
    work.operation->caption = {request.call, request.where};
    work.accesses.push({&allocation, box, Access::Kind::prepares});
    if (Ref<Recorder> const recorder = queue->recorder()) {
        recorder->add(*queue, std::move(work));
    } else {
        enqueue(*queue, work);
        if (queue->blocking) {
            queue->afterEnqueue();
        }
    }
}

/// Pooled and valid in the order of `queue`, or plain where that is null.
FERRY_DETAIL_OUTLINE inline Ref<Allocation> allocateBytes(Place place, QueueState* queue, Request const& request) {
    Index const bytes = checkedProduct(request.call, request.extent, static_cast<Index>(request.elementBytes));
    if (place.kind == MemoryKind::host) {
        place.driver = &hostDriver();
    }
    Ref<Allocation> allocation = new Allocation({}, place, {});
    allocation->nameless = true;
    allocation->label = stringOf(request.label);
    if (bytes == 0) {
        return allocation;
    }
    Observer* const checks = place.driver->observer;
    if (checks != nullptr) {
        checks->allocating(*place.driver, bytes);
    }
    auto const guard = static_cast<std::size_t>(checks != nullptr ? Observer::guardBytes : 0);
    std::size_t const slack = request.alignment > 256 ? request.alignment : 0;
    // A graph may be replayed at any time and on any queue, so memory that it allocates has to be idle.
    bool const captured = queue != nullptr && queue->captured();
    Ref<Pool::Lease> const lease =
        Pools::of(*place.driver)
            .take(place.kind, static_cast<std::size_t>(bytes) + 2 * guard + slack, captured ? nullptr : queue,
                  queue != nullptr ? AfterUse::keep : AfterUse::free);
    if (!lease) {
        fail(ErrorCode::outOfMemory, "%s: out of memory for %s: %lld bytes (extent %s), on a device with %zu",
             request.call, Resource::describe(allocation.get()).c_str(), static_cast<long long>(bytes),
             request.extent.text(), place.driver->properties.memoryBytes);
    }
    ++processTotals.allocations;
    std::byte* const start = lease->chunk.data + guard;
    allocation->box = boxOf(start + (slack == 0 ? 0 : -reinterpret_cast<std::uintptr_t>(start) % slack), bytes);
    allocation->storage = lease;
    if (Use const last = detail::exchange(lease->chunk.last, {}); !last.done()) {
        allocation->noteUse(*last.queue, last.ticket);
    }
    if (Ref<Recorder> const recorder = captured ? queue->recorder() : Ref<Recorder>()) {
        recorder->allocated(*allocation);
    } else if (captured) {
        queue->keepForNativeGraph(lease);
    }
    if (checks != nullptr) {
        prepareChecked(*allocation, queue, request);
    }
    return allocation;
}

/// Comes before a call of the user's gets memory at `place`, with no lock held.
FERRY_DETAIL_OUTLINE inline void beforeNewMemory(Place const& place, QueueState* queue = nullptr) {
    if (place.driver->hasStreams() && (queue == nullptr || !queue->captured())) {
        place.driver->streams->noticeReset();
        Pools::of(*place.driver).lateFrees().applyBackPressure();
    }
}

inline std::size_t idleBytesOn(backend::Driver& driver) {
    return Pools::of(driver).idleBytes();
}

inline void trimPoolsOn(backend::Driver& driver) {
    Pools::of(driver).trim();
}

inline void awaitDroppedOn(backend::Driver& driver, std::size_t bytes) {
    Pools::of(driver).awaitDropped(MemoryKind::device, bytes);
}

inline void freeWhenQuiet(backend::Driver& driver, Ref<Counted>&& freeing, std::size_t bytes, FreedBy by) {
    Pools::of(driver).lateFrees().add(std::move(freeing), bytes, by);
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
#endif
