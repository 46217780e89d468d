// Getting memory.
#pragma once

#include <ferry/memory/operand.hpp>
#include <ferry/memory/pools.hpp>
#include <ferry/runtime/queue.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry {
namespace detail {

struct Request {
    AnyVec extent;
    std::size_t elementBytes;
    std::size_t alignment;
    std::string_view label;
    char const* call = "allocate";
    Location where{};
};

/// The poison of pooled memory is queued work, so that a use which does not wait for the queue shows.
FERRY_DETAIL_OUTLINE inline void prepareChecked(Allocation& allocation, QueueState* queue, Request const& request) {
    Observer& observer = *allocation.place.driver->observer;
    Box const box = allocation.box;
    allocation.guarded = true;
    allocation.written = false;
    observer.arm(box);
    if (queue == nullptr) {
        observer.poison(box);
        return;
    }
    Work work{makeOperation([&observer, box](backend::Target const& /*target*/) { observer.poison(box); }), {}};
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
        Pools::of(*place.driver).lateFrees().applyBackPressure();
    }
}

template <class T, int Rank>
Bound<T, Rank> allocateBound(Place const& place, QueueState* queue, Vec<Rank> const& extent, std::string_view label,
                             char const* call, Location where) {
    detail::beforeNewMemory(place, queue);
    Ref<Allocation> allocation =
        detail::allocateBytes(place, queue, {extent, sizeof(T), alignof(T), label, call, where});
    return {Span<T, Rank>(reinterpret_cast<T*>(allocation->box.data), extent), std::move(allocation)};
}

/// Stands for `DeviceMemory<Acc>` until `Acc` has been deduced.
struct DefaultSpace : HostMemory {};

template <class Space, class Acc>
using SpaceOr = std::conditional_t<std::same_as<Space, DefaultSpace>, DeviceMemory<Acc>, Space>;

/// Where memory of `Space` comes from when it is asked of `driver`.
template <class Space, class Acc>
Place placeOf(backend::Driver& driver) {
    using Owner = typename Space::Owner;
    if constexpr (std::same_as<Space, HostMemory>) {
        return {};
    } else if constexpr (std::same_as<Owner, Acc>) {
        return {&driver, Space::kind};
    } else {
        static_assert(Acc::usesHostMemory && Space::hostReachable,
                      "ferry: this memory space is another accelerator's; use a queue or device of that accelerator");
        return {&detail::firstDriver(Owner::drivers(), Owner::name), Space::kind};
    }
}

} // namespace detail

/// Uninitialised memory from the device's pool, valid in the order of `queue` only, even where the host can reach it.
/// `Space` defaults to `DeviceMemory<Acc>`. Throws `Error` for a negative or impossible extent.
template <class T, MemorySpace Space = detail::DefaultSpace, Accelerator Acc, Extent E>
Buffer<T, detail::rankOf<E>, detail::SpaceOr<Space, Acc>>
allocate(Queue<Acc> const& queue, E const& extent, std::string_view label = {},
         detail::Location where = detail::Location::current()) {
    using Result = Buffer<T, detail::rankOf<E>, detail::SpaceOr<Space, Acc>>;
    detail::QueueState& state = detail::Internals::of(queue);
    state.beforeEnqueue("allocate");
    return detail::fromBound<Result>(detail::allocateBound<T, Result::rank>(
        detail::placeOf<typename Result::Where, Acc>(state.driver), &state, extent, label, "allocate", where));
}

/// The same for an extent in braces.
template <class T, MemorySpace Space = detail::DefaultSpace, Accelerator Acc, int N>
Buffer<T, N, detail::SpaceOr<Space, Acc>> allocate(Queue<Acc> const& queue, detail::Braces<N> const& extent,
                                                   std::string_view label = {},
                                                   detail::Location where = detail::Location::current()) {
    return ferry::allocate<T, Space>(queue, detail::vecOf(extent), label, where);
}

/// Uninitialised memory that the host, any queue and MPI can use at once. `device` may be `host`.
template <class T, MemorySpace Space = detail::DefaultSpace, Accelerator Acc, Extent E>
Buffer<T, detail::rankOf<E>, detail::SpaceOr<Space, Acc>> allocate(Device<Acc> const& device, E const& extent,
                                                                   std::string_view label = {}) {
    using Result = Buffer<T, detail::rankOf<E>, detail::SpaceOr<Space, Acc>>;
    return detail::fromBound<Result>(detail::allocateBound<T, Result::rank>(
        detail::placeOf<typename Result::Where, Acc>(detail::Internals::of(device)), nullptr, extent, label, "allocate",
        {}));
}

/// The same for an extent in braces.
template <class T, MemorySpace Space = detail::DefaultSpace, Accelerator Acc, int N>
Buffer<T, N, detail::SpaceOr<Space, Acc>> allocate(Device<Acc> const& device, detail::Braces<N> const& extent,
                                                   std::string_view label = {}) {
    return ferry::allocate<T, Space>(device, detail::vecOf(extent), label);
}

namespace detail {
template <class Acc>
Pools& poolsOf(Device<Acc> const& device) {
    return Pools::of(Acc::usesHostMemory ? hostDriver() : Internals::of(device));
}
} // namespace detail

/// The bytes of dropped memory that `device` keeps for reuse.
template <Accelerator Acc>
std::size_t pooledBytes(Device<Acc> const& device) {
    return detail::poolsOf(device).idleBytes();
}

/// Gives pooled memory back to the system; what queued work still uses follows when that is done. On a GPU the
/// driver makes this wait for the work that has reached the device.
template <Accelerator Acc>
void trimPool(Device<Acc> const& device) {
    detail::poolsOf(device).trim();
}

} // namespace ferry
FERRY_DETAIL_END_BOOKKEEPING
