// The instructions that core/intrinsics.hpp declares, but for those of images.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/api.hpp>
#include <ferry/backend/gpu/texture_units.hpp>
#include <ferry/core/intrinsics.hpp>

#if FERRY_DETAIL_DEVICE_PASS

// The vendor's own functions, and not the compiler's built-ins: on AMD only they know which instructions work on mapped
// and managed memory. HIP has none for a block, where those of the device serve.
#ifndef __HIP__
#define FERRY_DETAIL_IN_BLOCK(name) name##_block
#else
#define FERRY_DETAIL_IN_BLOCK(name) name
#endif
#if FERRY_DETAIL_DEVICE_ATOMICS_ONLY
#define FERRY_DETAIL_SCOPED(name, ...) ((void)scope, ::name(__VA_ARGS__))
#else
#define FERRY_DETAIL_SCOPED(name, ...)                                                                                 \
    (scope == Scope::system  ? ::name##_system(__VA_ARGS__)                                                            \
     : scope == Scope::block ? ::FERRY_DETAIL_IN_BLOCK(name)(__VA_ARGS__)                                              \
                             : ::name(__VA_ARGS__))
#endif

namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <class>
FERRY_FN void gpuTrap() {
#ifndef __HIP__
    __trap();
#else
    __builtin_trap();
#endif
}

template <class>
FERRY_FN void gpuFence(Scope scope) {
    if (scope == Scope::block) {
        __threadfence_block();
    } else if (scope == Scope::device) {
        __threadfence();
    } else {
        __threadfence_system();
    }
}

template <AtomicOp Op, class T>
FERRY_FN T gpuAtomic(T* place, T value, Scope scope) {
    using Unsigned = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
    constexpr bool keepsSign = std::is_signed_v<T> && (Op == AtomicOp::min || Op == AtomicOp::max);
    using Native = std::conditional_t<std::floating_point<T>, T,
                                      std::conditional_t<keepsSign, std::make_signed_t<Unsigned>, Unsigned>>;
    auto* const at = reinterpret_cast<Native*>(place);
    auto const operand = static_cast<Native>(value);
    if constexpr (Op == AtomicOp::add) {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicAdd, at, operand));
    } else if constexpr (Op == AtomicOp::min) {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicMin, at, operand));
    } else if constexpr (Op == AtomicOp::max) {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicMax, at, operand));
    } else if constexpr (Op == AtomicOp::exchange) {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicExch, at, operand));
    } else if constexpr (Op == AtomicOp::bitAnd) {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicAnd, at, operand));
    } else if constexpr (Op == AtomicOp::bitOr) {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicOr, at, operand));
    } else {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicXor, at, operand));
    }
}

template <class Bits>
FERRY_FN Bits gpuCompareExchange(Bits* place, Bits expected, Bits desired, Scope scope) {
    return FERRY_DETAIL_SCOPED(atomicCAS, place, expected, desired);
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail

#undef FERRY_DETAIL_IN_BLOCK
#undef FERRY_DETAIL_SCOPED
#endif
#endif
