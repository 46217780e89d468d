// What HIP adds to the GPU back end.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_HIP
#include <ferry/backend/gpu/tags.hpp>

#include <hip/hip_runtime.h>

#ifdef __HIP_PLATFORM_NVIDIA__
#include <ferry/backend/gpu/nvidia.hpp>
#endif

#define FERRY_DETAIL_VENDOR hip
#define FERRY_DETAIL_API(name) hip##name

namespace ferry::inline FERRY_DETAIL_ABI::detail::hip {

#ifdef __HIP_PLATFORM_NVIDIA__
struct Platform : NvidiaPlatform {
    static hipError_t errorOf(Entry const& from) { return hipCUDAErrorTohipError(NvidiaPlatform::errorOf(from)); }
    static hipError_t waitForValue(hipStream_t stream, std::uint32_t* flag, std::uint32_t atLeast) {
        return hipCUDAErrorTohipError(NvidiaPlatform::waitForValue(stream, flag, atLeast));
    }
    static hipError_t classify(void const* pointer, MemoryKind& kind, int& device) {
        return hipCUDAErrorTohipError(NvidiaPlatform::classify(pointer, kind, device));
    }
    static hipError_t prefetch(void const* memory, std::size_t bytes, int device, hipStream_t stream) {
        return hipMemPrefetchAsync(memory, bytes, device, stream);
    }
    static bool isExiting(int status) { return status == hipErrorDeinitialized; }
};
#else
struct Platform {
    static constexpr unsigned maxGridX = 0x3FFFFF; // times 1024 threads stays below 2^32
    // hipStreamEndCapture follows the waits among forked streams, and never returns from a cycle.
    static constexpr bool allowsMutualWaits = false;
    // hipMemPrefetchAsync returns only when the stream has done it, and so all that came before.
    static constexpr bool prefetchBlocks = true;
    // Older runtimes refuse queries and waits during any capture in the global mode, whatever the thread's own mode.
    static constexpr bool ignoresRelaxedMode = true;

    /// How a thread came to a device, and the way back. Choosing a device opens nothing here.
    struct Entry {
        int previous = 0;
        hipError_t status = hipSuccess;
        bool changed = false;
    };

    static Entry enter(int device) {
        Entry result;
        result.status = hipGetDevice(&result.previous);
        if (result.status == hipSuccess && result.previous != device) {
            result.status = hipSetDevice(device);
            result.changed = true;
        }
        return result;
    }

    static hipError_t errorOf(Entry const& from) { return from.status; }
    static void leave(Entry const& from) { (void)hipSetDevice(from.previous); }
    static std::uint64_t openContext(int /*device*/) { return 0; }
    static std::uint64_t contextNumber(int /*device*/) { return 0; }
    static int deviceKnowing(void const* /*pointer*/, int usual) { return usual; }

    static bool readsAhead(int /*ptxVersion*/) { return false; }
    static void* earlyHandle(int /*device*/, void const* /*kernel*/, int /*ptxVersion*/) { return nullptr; }
    static bool launchEarly(void* /*handle*/, dim3 /*blocks*/, dim3 /*threads*/, void** /*arguments*/,
                            hipStream_t /*stream*/) {
        return false;
    }

    static hipError_t waitForValue(hipStream_t stream, std::uint32_t* flag, std::uint32_t atLeast) {
        return hipStreamWaitValue32(stream, flag, atLeast, hipStreamWaitValueGte, ~0U);
    }

    static std::uintptr_t allocationEnd(void const* pointer) {
        hipDeviceptr_t start = nullptr;
        std::size_t size = 0;
        if (hipMemGetAddressRange(&start, &size, const_cast<void*>(pointer)) != hipSuccess) {
            (void)hipGetLastError();
            return 0;
        }
        return start == nullptr ? 0 : reinterpret_cast<std::uintptr_t>(start) + size; // null for registered memory
    }

    static hipError_t classify(void const* pointer, MemoryKind& kind, int& device) {
        hipPointerAttribute_t attributes{};
        hipError_t const status = hipPointerGetAttributes(&attributes, pointer);
        if (status == hipErrorInvalidValue) { // how some versions say that it is ordinary memory
            (void)hipGetLastError();
            kind = MemoryKind::host;
            return hipSuccess;
        }
        kind = attributes.isManaged != 0 || attributes.type == hipMemoryTypeManaged ? MemoryKind::managed
               : attributes.type == hipMemoryTypeDevice                             ? MemoryKind::device
               : attributes.type == hipMemoryTypeHost                               ? MemoryKind::pinned
                                                                                    : MemoryKind::host;
        device = attributes.device;
        return status;
    }

    static hipError_t prefetch(void const* memory, std::size_t bytes, int device, hipStream_t stream) {
        return hipMemPrefetchAsync(memory, bytes, device < 0 ? hipCpuDeviceId : device, stream);
    }

    /// Not for hipStreamLegacy, which the runtime would take for an address.
    static int deviceOf(hipStream_t stream) { return hipGetStreamDeviceId(stream); }

    static void describe(int device, DeviceProperties& properties, bool& hasTextures) {
        hipDeviceProp_t all{};
        int version = 0;
        int images = 0;
        (void)hipGetDeviceProperties(&all, device);
        (void)hipDriverGetVersion(&version);
        (void)hipDeviceGetAttribute(&images, hipDeviceAttributeImageSupport, device);
        properties = {stringOf(all.name),     format("HIP %d.%d", version / 10000000, version / 100000 % 100),
                      all.totalGlobalMem,     all.multiProcessorCount,
                      all.maxThreadsPerBlock, all.sharedMemPerBlock};
        properties.hostAtomicsOnMapped = all.hostNativeAtomicSupported != 0;
        // Managed memory may stay on the host, and then depends on the link as mapped memory does.
        properties.hostAtomicsOnManaged = properties.hostAtomicsOnMapped && all.concurrentManagedAccess != 0;
        properties.concurrentManagedAccess = all.concurrentManagedAccess != 0;
        hasTextures = images != 0;
        if (hasTextures) {
            properties.maxImageSide = {all.maxTexture1D, all.maxTexture2D[1], all.maxTexture3D[2]};
        }
    }

    static bool isExiting(int status) { return status == hipErrorDeinitialized; }
};
#endif

struct Api : Platform {
    using Tag = Hip;
    static constexpr auto outOfMemory = hipErrorOutOfMemory;

    static hipError_t allocatePinned(void** memory, std::size_t bytes) {
        return hipHostMalloc(memory, bytes, hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent);
    }
    static hipError_t freePinned(void* memory) { return hipHostFree(memory); }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::hip
#endif
