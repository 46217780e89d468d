// Names of operations as ranges in NVIDIA's and AMD's profilers.
#pragma once

#include <ferry/version.hpp>

#include <ferry/core/hide_macros.hpp>
#ifndef FERRY_DETAIL_REFUSED

#include <ferry/runtime/profiler.hpp>

#include <dlfcn.h>

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

namespace ferry::inline FERRY_DETAIL_ABI {

#if __has_include(<nvtx3/nvToolsExt.h>) || defined(FERRY_DETAIL_DOCUMENTATION)
/// Shows each operation and region as an NVTX range, until `setProfiler(nullptr)`. Declared where the CUDA toolkit's
/// headers are found.
inline void enableNvtx() {
    static constexpr Profiler nvtx{[](char const* name) { nvtxRangePushA(name); }, [] { nvtxRangePop(); }};
    setProfiler(&nvtx);
}
#endif

/// Shows each operation and region as a ROCTx range, until `setProfiler(nullptr)`. Throws `Error` where the library is
/// not found.
inline void enableRoctx() {
    static void* const library = [] {
        void* found = nullptr;
        for (char const* name :
             {"librocprofiler-sdk-roctx.so.1", "librocprofiler-sdk-roctx.so", "libroctx64.so.4", "libroctx64.so"}) {
            found = found != nullptr ? found : dlopen(name, RTLD_NOW);
        }
        return found;
    }();
    static auto* const push =
        library != nullptr ? reinterpret_cast<int (*)(char const*)>(dlsym(library, "roctxRangePushA")) : nullptr;
    static auto* const pop =
        library != nullptr ? reinterpret_cast<int (*)()>(dlsym(library, "roctxRangePop")) : nullptr;
    if (push == nullptr || pop == nullptr) {
        detail::fail(ErrorCode::invalidArgument, "enableRoctx: neither librocprofiler-sdk-roctx nor libroctx64 is on "
                                                 "the library path; add ROCm's lib folder");
    }
    static constexpr Profiler roctx{[](char const* name) { push(name); }, [] { pop(); }};
    setProfiler(&roctx);
}

} // namespace ferry::inline FERRY_DETAIL_ABI

#endif
#include <ferry/core/restore_macros.hpp>
