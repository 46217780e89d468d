// Printing and asserting in kernels.
#pragma once

#include <ferry/core/device_fault.hpp>
#include <ferry/core/fault.hpp>
#include <ferry/core/intrinsics.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {

/// `printf` works in kernels on every back end. A GPU's output appears at the next wait.
using FERRY_DETAIL_PRINTF;

namespace detail {
__attribute__((noinline)) FERRY_FN inline void failAssertion(char const* condition, char const* file,
                                                             int line FERRY_DETAIL_WHEREABOUTS) {
#if FERRY_DETAIL_SYCL_PASS // whose printf takes only literal texts
    __assert_fail(condition, file, line, "a kernel");
#elif FERRY_DETAIL_DEVICE_PASS
    FERRY_DETAIL_PRINTF("ferry: the assertion '%s' at %s:%d failed\n", condition, file, line);
    FERRY_DETAIL_RECORD_FAULT([&](FaultRecord& record) {
        detail::copyText(record.condition, condition);
        detail::copyText(record.file, file);
        record.line = line;
    });
    gpuTrap();
#else
    failCheck(ErrorCode::assertion, nullptr, "the assertion '%s' at %s:%d failed", condition, file, line);
#endif
}
} // namespace detail
} // namespace ferry::inline FERRY_DETAIL_ABI

/// Checks a condition in a kernel, in release builds too: an `Error` from the next wait, which names the launch and the
/// position. A GPU also prints a message, and traps. Under SYCL the message ends the process.
#define FERRY_ASSERT(...) ((__VA_ARGS__) ? void() : ::ferry::detail::failAssertion(#__VA_ARGS__, __FILE__, __LINE__))
