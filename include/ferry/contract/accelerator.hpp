// The compile-time half of the back-end contract, and the memory spaces that follow from it.
#pragma once

#include <ferry/contract/driver.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {
namespace backend {

class HostExecutor;

/// Runs kernels. Both functions are called in queue order, with arguments that have been converted and checked.
template <class E>
concept Executor = requires(Target const& target, Vec<2> extent, std::size_t sharedBytes, int kernel, int argument) {
    typename E::template Lanes<Shape<1>>;
    E::forEach(target, extent, kernel, argument);
    E::launch(target, extent, sharedBytes, kernel, argument);
};

} // namespace backend

/// A tag that names a back end. Its `Executor` is complete only in files that are compiled for it.
template <class Acc>
concept Accelerator = requires {
    { Acc::name } -> std::convertible_to<std::string_view>;
    { Acc::usesHostMemory } -> std::convertible_to<bool>;
    { Acc::drivers() } -> std::same_as<backend::Drivers>;
    typename Acc::Executor;
};

/// The accelerator of the device `host`, which stands for plain host memory.
struct Host {
    /// The name in messages.
    static constexpr std::string_view name = "host";
    /// Its device memory is `HostMemory`.
    static constexpr bool usesHostMemory = true;
    /// Runs its kernels.
    using Executor = backend::HostExecutor;

    /// Its one device.
    static backend::Drivers drivers() {
        static backend::Driver* const driver = &detail::hostDriver();
        return {&driver, 1};
    }
};

/// A memory space: memory of one kind, allocated through one accelerator. Use it through the aliases below.
template <class Acc, MemoryKind Kind>
struct Memory {
    /// The accelerator that allocates it.
    using Owner = Acc;
    /// The kind of memory.
    static constexpr MemoryKind kind = Kind;
    /// Whether host code can use it in place.
    static constexpr bool hostReachable = Kind != MemoryKind::device;
};

/// Ordinary host memory.
struct HostMemory : Memory<Host, MemoryKind::host> {};

/// `HostMemory`, or one of the four aliases.
template <class S>
concept MemorySpace = std::derived_from<S, Memory<typename S::Owner, S::kind>>;

namespace detail {
template <class Acc, MemoryKind Kind>
using SpaceOf = std::conditional_t<Acc::usesHostMemory, HostMemory, Memory<Acc, Kind>>;
}

/// The memory of an accelerator's devices.
template <Accelerator Acc>
using DeviceMemory = detail::SpaceOf<Acc, MemoryKind::device>;
/// Host memory that is quick to copy to and from `Acc`.
template <Accelerator Acc>
using PinnedMemory = detail::SpaceOf<Acc, MemoryKind::pinned>;
/// Host memory that kernels of `Acc` reach in place.
template <Accelerator Acc>
using MappedMemory = detail::SpaceOf<Acc, MemoryKind::mapped>;
/// Memory that the driver moves to the side that uses it.
template <Accelerator Acc>
using ManagedMemory = detail::SpaceOf<Acc, MemoryKind::managed>;

/// Whether kernels can use a memory space in place.
enum class Reach {
    never,     ///< It is always copied.
    always,    ///< It is never copied.
    perDevice, ///< In place on its own device and on peers that reach it: ask `canZeroCopy`.
};

/// Whether `makeAvailable` on a queue of `Acc` uses memory of `Space` in place.
template <Accelerator Acc, MemorySpace Space>
inline constexpr Reach zeroCopy =
    Acc::usesHostMemory ? (Space::hostReachable ? Reach::always : Reach::never)
    : !std::same_as<typename Space::Owner, Acc> || Space::kind == MemoryKind::pinned ? Reach::never
    : Space::kind == MemoryKind::device                                              ? Reach::perDevice
                                                                                     : Reach::always;

namespace detail {

/// Set before main by every file that is compiled for the optional back end `Acc`. Going through this pointer gives
/// `Acc::drivers()` one definition in all files, whichever compiler they had.
template <class Acc>
FERRY_DETAIL_STATE inline backend::Drivers (*linkedDrivers)() = nullptr;

/// The first library's stays, so that one which is loaded later cannot change the devices.
template <class Acc>
FERRY_DETAIL_INLINE inline void linkDrivers(backend::Drivers (*find)()) {
    if (linkedDrivers<Acc> == nullptr) {
        linkedDrivers<Acc> = find;
    }
}

template <class Acc>
backend::Drivers driversIfLinked() {
    return linkedDrivers<Acc> != nullptr ? linkedDrivers<Acc>() : backend::Drivers{};
}

/// Whether the kernels of executor `E` are compiled for another processor than the host's.
template <class E>
concept DeviceExecutor = E::compilesForDevice;

/// Whether its forEach takes a Range too. It is no member, which an executor that replaces forEach would inherit.
template <class E>
inline constexpr bool takesRanges = DeviceExecutor<E> || std::same_as<E, backend::HostExecutor>;

/// Whether a kernel is worth compiling again for arguments that do not alias.
template <class Kernel>
inline constexpr bool gainsFromRestrict = true;

/// How many of the user's positions one call of a kernel of rank 1 stands for.
template <class Kernel>
inline constexpr Index elementsPerCall = 1;

/// What only a CPU runs is left out of nvcc's device pass, so that it needs no FERRY_FN.
template <class E>
inline constexpr bool compiledInThisPass = !FERRY_DETAIL_NVCC_DEVICE_PASS || DeviceExecutor<E>;

template <class Acc>
struct NativeOf {
    using Queue = void*;
    using Event = void*;
    using Image = void*;
};

template <class Acc>
    requires requires { typename Acc::NativeQueue; }
struct NativeOf<Acc> {
    using Queue = typename Acc::NativeQueue;
    using Event = typename Acc::NativeEvent;
    using Image = typename Acc::NativeImage;
};

template <class...>
inline constexpr bool never = false;

} // namespace detail

/// `cudaStream_t`, `hipStream_t` or `sycl::queue*`; a null `void*` on a CPU.
template <Accelerator Acc>
using NativeQueue = typename detail::NativeOf<Acc>::Queue;
/// `cudaEvent_t`, `hipEvent_t` or `sycl::event*`; a null `void*` on a CPU.
template <Accelerator Acc>
using NativeEvent = typename detail::NativeOf<Acc>::Event;
/// `cudaArray_t` or `hipArray_t`; a null `void*` elsewhere.
template <Accelerator Acc>
using NativeImage = typename detail::NativeOf<Acc>::Image;

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
