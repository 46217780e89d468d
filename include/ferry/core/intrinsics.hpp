// Instructions that kernel code needs of a GPU. The GPU back end defines them; host code never calls them.
#pragma once

#include <ferry/core/config.hpp>

#include <cstdint>

namespace ferry::inline FERRY_DETAIL_ABI {

/// Among whom an atomic operation or a fence holds.
enum class Scope {
    block,  ///< The items of one block of a `launch`. Plain arithmetic on a CPU.
    device, ///< All kernels on the device.
    /// The host and other devices too, as far as the hardware goes. With the host it holds only where the device has
    /// the property `hostAtomicsOnMapped` or `hostAtomicsOnManaged`, for that memory; elsewhere updates get lost.
    system,
};

namespace detail {

enum class AtomicOp { add, min, max, exchange, bitAnd, bitOr, bitXor };

template <class = void>
FERRY_FN void gpuTrap();
template <class = void>
FERRY_FN void gpuFence(Scope scope);
template <AtomicOp Op, class T>
FERRY_FN T gpuAtomic(T* place, T value, Scope scope);
template <class Bits>
FERRY_FN Bits gpuCompareExchange(Bits* place, Bits expected, Bits desired, Scope scope);

/// Coordinates are fastest first, as the hardware has them. `Channel` is float, int or unsigned.
template <int Rank, class Channel>
FERRY_FN void gpuSample(std::uint64_t texture, float const (&at)[3], Channel (&result)[4]);
template <int Rank, class T>
FERRY_FN T gpuReadTexel(std::uint64_t surface, int const (&at)[3]);
template <int Rank, class T>
FERRY_FN void gpuWriteTexel(std::uint64_t surface, int const (&at)[3], T const& value);

template <class To, class From>
FERRY_FN To bitCast(From const& from) {
    static_assert(sizeof(To) == sizeof(From)); // NOLINT(bugprone-sizeof-expression): some handles are pointers
    To to;
    __builtin_memcpy(static_cast<void*>(&to), static_cast<void const*>(&from), sizeof(To));
    return to;
}

} // namespace detail
} // namespace ferry::inline FERRY_DETAIL_ABI
