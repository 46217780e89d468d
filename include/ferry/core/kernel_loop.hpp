// How a function learns, at compile time, that g++ has inlined it into a CPU's loop in which its effects do not count:
// the calls of a kernel are unsequenced, so none can rely on errno, and that loop never runs with floating-point traps.
#pragma once

#include <ferry/core/config.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

#if FERRY_DETAIL_DROPS_ERRNO

/// The compiler does not look inside, and drops each call.
__attribute__((const, noipa)) inline bool kernelLoopMark() noexcept {
    return true;
}

/// Comes before the loop, in the same function.
FERRY_DETAIL_INLINE inline void enterKernelLoop() {
    if (!kernelLoopMark()) {
        __builtin_unreachable();
    }
}

/// True only where the compiler has seen `enterKernelLoop`, so other code pays nothing.
template <class Flag = bool> // nvcc would answer the question itself, with no, outside a template
FERRY_DETAIL_INLINE FERRY_FN inline bool inKernelLoop() {
    Flag const seen = detail::kernelLoopMark();
    return __builtin_constant_p(seen) && seen;
}

#else

FERRY_DETAIL_INLINE inline void enterKernelLoop() {}

FERRY_DETAIL_INLINE FERRY_FN inline bool inKernelLoop() {
    return false;
}

#endif

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
