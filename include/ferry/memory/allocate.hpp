// Getting memory.
#pragma once

#include <ferry/memory/operand.hpp>
#include <ferry/memory/supply.hpp>
#include <ferry/runtime/queue.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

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
backend::Driver& poolOwner(Device<Acc> const& device) {
    return Acc::usesHostMemory ? hostDriver() : Internals::of(device);
}
} // namespace detail

/// The bytes of dropped memory that `device` keeps for reuse.
template <Accelerator Acc>
std::size_t pooledBytes(Device<Acc> const& device) {
    return detail::idleBytesOn(detail::poolOwner(device));
}

/// Gives pooled memory back to the system; what queued work still uses follows when that is done. On a GPU the
/// driver makes this wait for the work that has reached the device.
template <Accelerator Acc>
void trimPool(Device<Acc> const& device) {
    detail::trimPoolsOn(detail::poolOwner(device));
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
