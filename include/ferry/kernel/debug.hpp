// Printing and asserting in kernels.
#pragma once

#include <ferry/core/error.hpp>
#include <ferry/core/intrinsics.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {

/// `printf` works in kernels on every back end. A GPU's output appears at the next wait.
using ::printf;

namespace detail {
__attribute__((noinline)) FERRY_FN inline void failAssertion(char const* condition, char const* file, int line) {
#if FERRY_DETAIL_DEVICE_PASS
    ::printf("ferry: the assertion '%s' at %s:%d failed\n", condition, file, line);
    gpuTrap();
#else
    fail(ErrorCode::assertion, "the assertion '%s' at %s:%d failed", condition, file, line);
#endif
}
} // namespace detail
} // namespace ferry::inline FERRY_DETAIL_ABI

/// Checks a condition in a kernel, in release builds too: an `Error` from the next wait on a CPU, and a message and a
/// trap on a GPU.
#define FERRY_ASSERT(...) ((__VA_ARGS__) ? void() : ::ferry::detail::failAssertion(#__VA_ARGS__, __FILE__, __LINE__))
