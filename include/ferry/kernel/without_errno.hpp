// The commonest functions of the C library that set errno, for g++ on a CPU. In a kernel's loop they are said to have
// no effects, so a root becomes a vector instruction, and a call whose arguments do not change leaves the loop.
#pragma once

#include <ferry/core/kernel_loop.hpp>

#if FERRY_DETAIL_DROPS_ERRNO
#include <cmath>

FERRY_DETAIL_BEGIN_HOST_ATTRIBUTES
namespace ferry::inline FERRY_DETAIL_ABI::detail::withoutErrno {

// Only the type of a pointer can say this of a function that the compiler knows.
#define FERRY_DETAIL_WITHOUT_ERRNO(R, name, symbol, Parameters, ...)                                                   \
    FERRY_DETAIL_INLINE inline R name Parameters {                                                                     \
        typedef R(*NoEffects) Parameters __attribute__((const));                                                       \
        R(*const function) Parameters = ::symbol;                                                                      \
        return detail::inKernelLoop() ? reinterpret_cast<NoEffects>(function)(__VA_ARGS__) : ::symbol(__VA_ARGS__);    \
    }
#define FERRY_DETAIL_ALL_WITHOUT_ERRNO(R, f)                                                                           \
    FERRY_DETAIL_WITHOUT_ERRNO(R, sqrt, sqrt##f, (R x), x)                                                             \
    FERRY_DETAIL_WITHOUT_ERRNO(R, exp, exp##f, (R x), x)                                                               \
    FERRY_DETAIL_WITHOUT_ERRNO(R, log, log##f, (R x), x)                                                               \
    FERRY_DETAIL_WITHOUT_ERRNO(R, pow, pow##f, (R x, R y), x, y)

FERRY_DETAIL_ALL_WITHOUT_ERRNO(float, f)
FERRY_DETAIL_ALL_WITHOUT_ERRNO(double, )

#undef FERRY_DETAIL_ALL_WITHOUT_ERRNO
#undef FERRY_DETAIL_WITHOUT_ERRNO

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::withoutErrno
FERRY_DETAIL_END_HOST_ATTRIBUTES
#endif
