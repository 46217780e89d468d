// The commonest functions of the C library that set errno, for g++ on a CPU. In a kernel's loop they are said to have
// no effects, so a root becomes a vector instruction, and a call whose arguments do not change leaves the loop.
#pragma once

#include <ferry/core/kernel_loop.hpp>

#if FERRY_DETAIL_DROPS_ERRNO
#include <cmath>

FERRY_DETAIL_BEGIN_HOST_ATTRIBUTES
namespace ferry::inline FERRY_DETAIL_ABI::detail::withoutErrno {

/// `x`, by an operation that may trap. g++ would else make a call even where the kernel's condition rules it out, and
/// so stop a program that traps invalid operations.
template <class R>
FERRY_DETAIL_INLINE inline R notSpeculated(R x) {
    return x * __builtin_bit_cast(R, detail::hiddenOne(R{}));
}

// Only the type of a pointer can say this of a function that the compiler knows. Calls that it would work out by itself
// are left to it.
#define FERRY_DETAIL_WITHOUT_ERRNO(R, name, symbol, Parameters, folds, ...)                                            \
    FERRY_DETAIL_INLINE inline R name Parameters {                                                                     \
        typedef R(*NoEffects) Parameters __attribute__((const));                                                       \
        R(*const function) Parameters = ::symbol;                                                                      \
        if (detail::inKernelLoop<R>() && !(folds)) {                                                                   \
            return reinterpret_cast<NoEffects>(function)(notSpeculated(x) __VA_OPT__(, ) __VA_ARGS__);                 \
        }                                                                                                              \
        return ::symbol(x __VA_OPT__(, ) __VA_ARGS__);                                                                 \
    }
#define FERRY_DETAIL_ALL_WITHOUT_ERRNO(R, f)                                                                           \
    FERRY_DETAIL_WITHOUT_ERRNO(R, sqrt, sqrt##f, (R x), __builtin_constant_p(x))                                       \
    FERRY_DETAIL_WITHOUT_ERRNO(R, exp, exp##f, (R x), __builtin_constant_p(x))                                         \
    FERRY_DETAIL_WITHOUT_ERRNO(R, log, log##f, (R x), __builtin_constant_p(x))                                         \
    FERRY_DETAIL_WITHOUT_ERRNO(R, pow, pow##f, (R x, R y),                                                             \
                               __builtin_constant_p(y) && (__builtin_constant_p(x) || y == 2), y)

FERRY_DETAIL_ALL_WITHOUT_ERRNO(float, f)
FERRY_DETAIL_ALL_WITHOUT_ERRNO(double, )

#undef FERRY_DETAIL_ALL_WITHOUT_ERRNO
#undef FERRY_DETAIL_WITHOUT_ERRNO

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::withoutErrno
FERRY_DETAIL_END_HOST_ATTRIBUTES
#endif
