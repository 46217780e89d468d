// The GPU accelerators. They are declared in every file, so that any file can hold and use their handles.
#pragma once

#include <ferry/contract/accelerator.hpp>

// NOLINTBEGIN(readability-identifier-naming): the vendors' own names
struct CUstream_st;
struct CUevent_st;
struct cudaArray;
#ifndef __HIP_PLATFORM_NVIDIA__
struct ihipStream_t;
struct ihipEvent_t;
struct hipArray;
#endif
// NOLINTEND(readability-identifier-naming)

namespace ferry::inline FERRY_DETAIL_ABI {

namespace detail::cuda {
class Executor;
}
namespace detail::hip {
class Executor;
}

/// NVIDIA GPUs. Enabled by compiling with nvcc.
struct FERRY_DETAIL_SHARED Cuda {
    /// The name for `withAccelerator`.
    static constexpr std::string_view name = "cuda";
    /// \cond
    static constexpr bool usesHostMemory = false;
    using Executor = detail::cuda::Executor;
    using NativeQueue = CUstream_st*;
    using NativeEvent = CUevent_st*;
    using NativeImage = cudaArray*;
    static backend::Drivers drivers() { return detail::driversIfLinked<Cuda>(); }
    /// \endcond
};

/// AMD GPUs, or NVIDIA's through HIP. Enabled by compiling with a HIP compiler.
struct FERRY_DETAIL_SHARED Hip {
    /// The name for `withAccelerator`.
    static constexpr std::string_view name = "hip";
    /// \cond
    static constexpr bool usesHostMemory = false;
    using Executor = detail::hip::Executor;
#ifdef __HIP_PLATFORM_NVIDIA__
    using NativeQueue = CUstream_st*;
    using NativeEvent = CUevent_st*;
    using NativeImage = cudaArray*;
#else
    using NativeQueue = ihipStream_t*;
    using NativeEvent = ihipEvent_t*;
    using NativeImage = hipArray*;
#endif
    static backend::Drivers drivers() { return detail::driversIfLinked<Hip>(); }
    /// \endcond
};

} // namespace ferry::inline FERRY_DETAIL_ABI
