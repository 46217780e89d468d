// What NVIDIA's platform does its own way, under CUDA and under HIP alike.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU && !defined(__HIP__)
#include <ferry/backend/gpu/tags.hpp>

#include <cuda_runtime.h>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

struct NvidiaPlatform {
    static constexpr unsigned maxGridX = 0x7FFFFFFF;
    static constexpr bool allowsMutualWaits = true;
    static constexpr bool prefetchBlocks = false;
    static constexpr bool ignoresRelaxedMode = false;

    /// How a thread came to a device, and the way back.
    struct Entry {
        void* previous = nullptr; // a context, or none
        int status = 0;
        bool changed = false;
    };

    // The runtime works in whichever context is current. Its own cudaSetDevice has no way back to none: it would open a
    // context on the first device.
    static Entry enter(int device) {
        Contexts& contexts = immortal<Contexts>();
        Entry result;
        result.status = contexts.usable() ? contexts.getCurrent(&result.previous) : int{cudaErrorInsufficientDriver};
        if (result.status != 0) {
            return result;
        }
        void* primary = contexts.primary[device].load(std::memory_order_acquire);
        if (primary == nullptr) {
            result.status = contexts.open(device, primary);
        }
        if (result.status != 0 || result.previous == primary) {
            return result;
        }
        int current = -1; // a context of the application's own on this device stays
        if (result.previous != nullptr && cudaGetDevice(&current) == cudaSuccess && current == device) {
            return result;
        }
        result.status = contexts.setCurrent(primary);
        result.changed = result.previous != nullptr || device != 0; // the runtime would bind the first by itself
        return result;
    }

    static cudaError_t errorOf(Entry const& from) { return static_cast<cudaError_t>(from.status); }
    static void leave(Entry const& from) { immortal<Contexts>().setCurrent(from.previous); }

    /// Opens the device, or opens it again after a reset, and returns its `contextNumber`.
    static std::uint64_t openContext(int device) {
        Contexts const& contexts = immortal<Contexts>();
        void* primary = nullptr;
        return contexts.usable() && contexts.open(device, primary) == 0 ? contextNumber(device) : 0;
    }

    /// A number for the context of a device that was opened, which a reset changes. 0 where the driver cannot tell.
    static std::uint64_t contextNumber(int device) {
        Contexts const& contexts = immortal<Contexts>();
        unsigned long long id = 0;
        int const status = contexts.getId != nullptr ? contexts.getId(contexts.primary[device], &id) : -1;
        return status == 0 ? id + 1 : status == cudaErrorContextIsDestroyed ? ~std::uint64_t{0} : 0;
    }

    /// A device that has a context in which to ask about `pointer`, or -1 for ordinary memory. It opens none.
    static int deviceKnowing(void const* pointer, int usual) {
        static auto* const call = entry<int(unsigned, int const*, void**, std::uintptr_t)>("cuPointerGetAttributes");
        int const attributes[] = {2, 9}; // CU_POINTER_ATTRIBUTE_MEMORY_TYPE and _DEVICE_ORDINAL
        unsigned type = 0;
        int device = -1;
        void* results[] = {&type, &device};
        if (call == nullptr || call(2, attributes, results, reinterpret_cast<std::uintptr_t>(pointer)) != 0) {
            return usual;
        }
        return type == 0 ? -1 : device >= 0 ? device : usual;
    }

    static cudaError_t waitForValue(cudaStream_t stream, std::uint32_t* flag, std::uint32_t atLeast) {
        static auto* const call =
            entry<int(cudaStream_t, std::uintptr_t, std::uint32_t, unsigned)>("cuStreamWaitValue32");
        return call == nullptr
                   ? cudaErrorNotSupported
                   : static_cast<cudaError_t>(call(stream, reinterpret_cast<std::uintptr_t>(flag), atLeast, 0));
    }

    /// Whether a kernel that was compiled for `ptxVersion` heeds a `ReadAhead`.
    static bool readsAhead(int ptxVersion) { return ptxVersion >= 90; }

    /// The driver's handle of `kernel` on `device`, which is current. Null unless the kernel, compiled for
    /// `ptxVersion`, waits for those before it. Older drivers cannot capture that.
    ///
    /// The handle for one context saves each launch a search, and ends with that context. So a context of the
    /// application's own gets the handle that holds in all.
    static void* earlyHandle(int device, void const* kernel, int ptxVersion) {
        int driver = 0;
        if (ptxVersion < 90 || cudaDriverGetVersion(&driver) != cudaSuccess || driver < 12030) {
            return nullptr;
        }
        Contexts const& contexts = immortal<Contexts>();
        void* context = nullptr;
        bool const lasting = contexts.getCurrent(&context) == 0 && context == contexts.primary[device].load();
        cudaFunction_t inContext = nullptr;
        cudaKernel_t inAll = nullptr;
        if ((lasting ? cudaGetFuncBySymbol(&inContext, kernel) : cudaGetKernel(&inAll, kernel)) != cudaSuccess) {
            (void)cudaGetLastError();
            return nullptr;
        }
        return lasting ? static_cast<void*>(inContext) : inAll;
    }

    /// Whether it was launched. The runtime would look the kernel up each time, which takes a tenth longer.
    static bool launchEarly(void* handle, dim3 blocks, dim3 threads, void** arguments, cudaStream_t stream) {
        cudaLaunchAttribute early{};
        early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
        early.val.programmaticStreamSerializationAllowed = 1;
        struct { // CUlaunchConfig, whose attributes are those of the runtime
            dim3 blocks;
            dim3 threads;
            unsigned sharedBytes;
            cudaStream_t stream;
            cudaLaunchAttribute* attributes;
            unsigned count;
        } const config{blocks, threads, 0, stream, &early, 1};
        static auto* const call = entry<int(void const*, void*, void**, void**)>("cuLaunchKernelEx");
        return call != nullptr && call(&config, handle, arguments, nullptr) == 0;
    }

    /// 0 where the driver cannot tell.
    static std::uintptr_t allocationEnd(void const* pointer) {
        static auto* const call = entry<int(unsigned, int const*, void**, std::uintptr_t)>("cuPointerGetAttributes");
        int const attributes[] = {11, 12}; // CU_POINTER_ATTRIBUTE_RANGE_START_ADDR and _RANGE_SIZE
        std::uintptr_t start = 0;
        std::size_t size = 0;
        void* results[] = {&start, &size};
        return call != nullptr && call(2, attributes, results, reinterpret_cast<std::uintptr_t>(pointer)) == 0
                   ? start + size
                   : 0;
    }

    static cudaError_t classify(void const* pointer, MemoryKind& kind, int& device) {
        cudaPointerAttributes attributes{};
        cudaError_t const status = cudaPointerGetAttributes(&attributes, pointer);
        kind = attributes.type == cudaMemoryTypeDevice    ? MemoryKind::device
               : attributes.type == cudaMemoryTypeManaged ? MemoryKind::managed
               : attributes.type == cudaMemoryTypeHost    ? MemoryKind::pinned
                                                          : MemoryKind::host;
        device = attributes.device;
        return status;
    }

    /// `device` is -1 for the host.
    static cudaError_t prefetch(void const* memory, std::size_t bytes, int device, cudaStream_t stream) {
#if CUDART_VERSION >= 13000
        cudaMemLocation place{};
        place.type = device < 0 ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
        place.id = greater(device, 0);
        return cudaMemPrefetchAsync(memory, bytes, place, 0, stream);
#else
        return cudaMemPrefetchAsync(memory, bytes, device, stream);
#endif
    }

    /// -1 where the runtime cannot tell.
    static int deviceOf([[maybe_unused]] cudaStream_t stream) {
        int device = -1;
#if CUDART_VERSION >= 12080
        cudaStreamCaptureStatus status{};
        if (cudaStreamIsCapturing(stream, &status) == cudaSuccess && status == cudaStreamCaptureStatusNone) {
            (void)cudaStreamGetDevice(stream, &device);
        }
#endif
        return device;
    }

    static void describe(int device, DeviceProperties& properties, bool& hasTextures) {
        cudaDeviceProp all{};
        int version = 0;
        (void)cudaGetDeviceProperties(&all, device);
        (void)cudaDriverGetVersion(&version);
        properties = {stringOf(all.name),
                      format("CUDA %d.%d", version / 1000, version % 1000 / 10),
                      all.totalGlobalMem,
                      all.multiProcessorCount,
                      all.maxThreadsPerBlock,
                      all.sharedMemPerBlockOptin,
                      {lesser(all.maxTexture1D, all.maxSurface1D), lesser(all.maxTexture2D[1], all.maxSurface2D[1]),
                       lesser(all.maxTexture3D[0], all.maxSurface3D[0])}};
        properties.hostAtomicsOnMapped = all.hostNativeAtomicSupported != 0;
        properties.hostAtomicsOnManaged = all.concurrentManagedAccess != 0; // the page moves to whoever updates it
        properties.concurrentManagedAccess = all.concurrentManagedAccess != 0;
        hasTextures = true;
    }

    static bool isExiting(int status) { return status == cudaErrorCudartUnloading; }

private:
    // Looked up at run time, so that a program starts where there is no driver.
    template <class F>
    static F* entry(char const* name) {
        void* address = nullptr;
#if CUDART_VERSION >= 12050
        (void)cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault, nullptr);
#else
        (void)cudaGetDriverEntryPoint(name, &address, cudaEnableDefault, nullptr);
#endif
        return reinterpret_cast<F*>(address);
    }

    struct Contexts {
        FERRY_DETAIL_OUTLINE Contexts() {
            int count = 0;
            (void)cudaGetDeviceCount(&count);
            primary = new Atomic<void*>[static_cast<unsigned>(count)]();
        }

        bool usable() const { return getCurrent != nullptr && setCurrent != nullptr; }

        /// The context is kept until the process ends, as the runtime keeps it. A reset leaves its address.
        FERRY_DETAIL_OUTLINE int open(int device, void*& context) const {
            int handle = 0;
            int status = entry<int(int*, int)>("cuDeviceGet")(&handle, device);
            if (status == 0) {
                status = entry<int(void**, int)>("cuDevicePrimaryCtxRetain")(&context, handle);
            }
            if (status == 0) {
                primary[device].store(context, std::memory_order_release);
            }
            return status;
        }

        int (*getCurrent)(void**) = entry<int(void**)>("cuCtxGetCurrent");
        int (*setCurrent)(void*) = entry<int(void*)>("cuCtxSetCurrent");
        int (*getId)(void*, unsigned long long*) = entry<int(void*, unsigned long long*)>("cuCtxGetId");
        Atomic<void*>* primary = nullptr; // of each device, once it is open
    };
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
#endif
