// How a function learns, at compile time, that g++ has inlined it into the loop that calls a kernel on a CPU. Those
// calls are unsequenced, so none of them can rely on errno.
#pragma once

#include <ferry/core/config.hpp>

#include <cstdint>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

#if FERRY_DETAIL_DROPS_ERRNO

// The bits of 1 in either precision. The compiler does not look inside, and drops each call whose value is not used.
__attribute__((const, noipa)) inline std::uint32_t hiddenOne(float /*type*/) noexcept {
    return __builtin_bit_cast(std::uint32_t, 1.0F);
}

__attribute__((const, noipa)) inline std::uint64_t hiddenOne(double /*type*/) noexcept {
    return __builtin_bit_cast(std::uint64_t, 1.0);
}

/// Comes before the loop, in the same function.
FERRY_DETAIL_INLINE inline void enterKernelLoop() {
    if (hiddenOne(0.0F) == 0) {
        __builtin_unreachable();
    }
    if (hiddenOne(0.0) == 0) {
        __builtin_unreachable();
    }
}

/// Comes before that where no floating-point exception traps, and lets the compiler see through `hiddenOne`.
FERRY_DETAIL_INLINE inline void assumeNoTraps() {
    if (hiddenOne(0.0F) != __builtin_bit_cast(std::uint32_t, 1.0F)) {
        __builtin_unreachable();
    }
    if (hiddenOne(0.0) != __builtin_bit_cast(std::uint64_t, 1.0)) {
        __builtin_unreachable();
    }
}

/// True only where the compiler has seen `enterKernelLoop`, so other code pays nothing.
template <class T, class Flag = bool> // nvcc would answer the question itself, with no, for a known type
FERRY_DETAIL_INLINE FERRY_FN inline bool inKernelLoop() {
    Flag const seen = detail::hiddenOne(T{}) != 0;
    return __builtin_constant_p(seen) && seen;
}

#else

FERRY_DETAIL_INLINE inline void enterKernelLoop() {}
FERRY_DETAIL_INLINE inline void assumeNoTraps() {}

template <class T>
FERRY_DETAIL_INLINE FERRY_FN inline bool inKernelLoop() {
    return false;
}

#endif

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
