// What CUDA adds to the GPU back end.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_CUDA
#include <ferry/backend/gpu/nvidia.hpp>

#define FERRY_DETAIL_VENDOR cuda
#define FERRY_DETAIL_API(name) cuda##name

namespace ferry::inline FERRY_DETAIL_ABI::detail::cuda {

struct Api : NvidiaPlatform {
    using Tag = Cuda;
    static constexpr auto outOfMemory = cudaErrorMemoryAllocation;

    static cudaError_t allocatePinned(void** memory, std::size_t bytes) {
        return cudaHostAlloc(memory, bytes, cudaHostAllocPortable | cudaHostAllocMapped);
    }
    static cudaError_t freePinned(void* memory) { return cudaFreeHost(memory); }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cuda
#endif
