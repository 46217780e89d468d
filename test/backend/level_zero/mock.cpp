// A Level Zero driver for one GPU that is not there, which the real loader takes from ZE_ENABLE_ALT_DRIVERS. It has
// memory, does copies and fills as they are appended, and has no kernels and no double.
#include "mock_memory.hpp"

#include <boost/preprocessor/seq.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>
#include <level_zero/ze_ddi.h>

#include <cstring>
#include <tuple>

namespace {

constexpr ze_result_t success = ZE_RESULT_SUCCESS;
mock::Memory& memory = *new mock::Memory; // SYCL frees its pools after static objects have gone

/// The loader may read the start of what a handle points to.
struct Object {
    void* words[32]{};
};
Object theDriver;
Object theDevice;

constexpr auto succeed = [](auto...) { return success; };

constexpr auto create = [](auto... arguments) {
    auto* const result = std::get<sizeof...(arguments) - 1>(std::tuple(arguments...));
    *result = reinterpret_cast<std::remove_pointer_t<decltype(result)>>(new Object);
    return success;
};

constexpr auto destroy = [](auto handle) {
    delete reinterpret_cast<Object*>(handle);
    return success;
};

constexpr auto listNone = [](auto, std::uint32_t* count, auto) {
    *count = 0;
    return success;
};

template <class Handle>
ze_result_t listOne(Object& object, std::uint32_t* count, Handle* list) {
    if (list != nullptr) {
        *list = reinterpret_cast<Handle>(&object);
    }
    *count = 1;
    return success;
}

/// Answers a query with `values`, and keeps the caller's chain of extensions.
template <class Properties>
ze_result_t answer(Properties* result, Properties values) {
    if (result != nullptr) {
        values.stype = result->stype;
        values.pNext = result->pNext;
        *result = values;
    }
    return success;
}

constexpr auto answerZeros = [](auto, auto* result) { return answer(result, {}); };

int countFrees(void const* pointer) {
    return memory.frees(pointer);
}

void fill(ze_global_dditable_t& table) {
    table.pfnInit = succeed;
}

void fill(ze_driver_dditable_t& table) {
    table.pfnGet = [](auto count, auto list) { return listOne(theDriver, count, list); };
    table.pfnGetApiVersion = [](auto, auto version) { return *version = ZE_API_VERSION_1_3, success; };
    table.pfnGetProperties = [](auto, auto result) { return answer(result, {.driverVersion = 0x01037000}); };
    table.pfnGetExtensionProperties = listNone;
    table.pfnGetExtensionFunctionAddress = [](auto, char const* name, void** function) {
        *function = std::strcmp(name, "mockCountFrees") == 0 ? reinterpret_cast<void*>(countFrees) : nullptr;
        return *function != nullptr ? success : ZE_RESULT_ERROR_INVALID_ARGUMENT;
    };
}

void fill(ze_device_dditable_t& table) {
    table.pfnGet = [](auto, auto count, auto list) { return listOne(theDevice, count, list); };
    table.pfnGetSubDevices = listNone;
    table.pfnGetStatus = succeed;
    table.pfnGetModuleProperties = answerZeros;
    table.pfnGetImageProperties = answerZeros;
    table.pfnGetGlobalTimestamps = [](auto, auto host, auto device) { return *host = *device = 1, success; };
    table.pfnGetProperties = [](auto, auto result) {
        return answer(result, {.type = ZE_DEVICE_TYPE_GPU,
                               .vendorId = 0x8086,
                               .maxMemAllocSize = mock::Memory::capacity,
                               .numThreadsPerEU = 8,
                               .physicalEUSimdWidth = 16,
                               .numEUsPerSubslice = 8,
                               .numSubslicesPerSlice = 1,
                               .numSlices = 1,
                               .timerResolution = 1,
                               .timestampValidBits = 32,
                               .kernelTimestampValidBits = 32,
                               .name = "ferry's mock"});
    };
    table.pfnGetComputeProperties = [](auto, auto result) {
        return answer(result, {.maxTotalGroupSize = 1024,
                               .maxGroupSizeX = 1024,
                               .maxGroupSizeY = 1024,
                               .maxGroupSizeZ = 1024,
                               .maxGroupCountX = 65535,
                               .maxGroupCountY = 65535,
                               .maxGroupCountZ = 65535,
                               .maxSharedLocalMemory = 65536,
                               .numSubGroupSizes = 2,
                               .subGroupSizes = {16, 32}});
    };
    table.pfnGetCommandQueueGroupProperties = [](auto, auto count, auto list) {
        *count = 1;
        return answer(
            list, {.flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY,
                   .maxMemoryFillPatternSize = 128,
                   .numQueues = 1});
    };
    table.pfnGetMemoryProperties = [](auto, auto count, auto list) {
        return *count = 1, answer(list, {.totalSize = mock::Memory::capacity});
    };
    table.pfnGetCacheProperties = [](auto, auto count, auto list) { return *count = 1, answer(list, {}); };
    table.pfnGetMemoryAccessProperties = [](auto, auto result) {
        ze_memory_access_cap_flags_t const all = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
        return answer(
            result,
            {.hostAllocCapabilities = all, .deviceAllocCapabilities = all, .sharedSingleDeviceAllocCapabilities = all});
    };
}

void fill(ze_context_dditable_t& table) {
    table.pfnCreate = create; // never deleted, so that no later context has its handle
    table.pfnDestroy = succeed;
    table.pfnGetStatus = succeed;
    table.pfnMakeMemoryResident = succeed;
}

void fill(ze_mem_dditable_t& table) {
    table.pfnAllocDevice = [](auto context, auto, auto bytes, auto alignment, auto device, auto result) {
        return memory.allocate({ZE_MEMORY_TYPE_DEVICE, context, device, bytes}, alignment, result);
    };
    table.pfnAllocShared = [](auto context, auto, auto, auto bytes, auto alignment, auto device, auto result) {
        return memory.allocate({ZE_MEMORY_TYPE_SHARED, context, device, bytes}, alignment, result);
    };
    table.pfnAllocHost = [](auto context, auto, auto bytes, auto alignment, auto result) {
        return memory.allocate({ZE_MEMORY_TYPE_HOST, context, nullptr, bytes}, alignment, result);
    };
    table.pfnFree = [](auto context, auto pointer) { return memory.free(context, pointer); };
    table.pfnGetAllocProperties = [](auto context, auto pointer, auto result, auto device) {
        auto const block = memory.find(context, pointer);
        if (device != nullptr) {
            *device = block.device;
        }
        return answer(result, {.type = block.type, .pageSize = mock::Memory::page});
    };
    table.pfnGetAddressRange = [](auto context, auto pointer, auto start, auto bytes) {
        auto const block = memory.find(context, pointer);
        if (start != nullptr) {
            *start = block.start;
        }
        if (bytes != nullptr) {
            *bytes = block.bytes;
        }
        return block.start != nullptr ? success : ZE_RESULT_ERROR_INVALID_ARGUMENT;
    };
}

void fill(ze_command_queue_dditable_t& table) {
    table.pfnCreate = create;
    table.pfnDestroy = destroy;
    table.pfnExecuteCommandLists = succeed;
    table.pfnSynchronize = succeed;
}

void fill(ze_command_list_dditable_t& table) {
    table.pfnCreate = create;
    table.pfnCreateImmediate = create;
    table.pfnDestroy = destroy;
    table.pfnClose = table.pfnReset = succeed;
    [](auto& newer) {
        if constexpr (requires { newer.pfnHostSynchronize; }) { // since version 1.6, and the second adapter needs it
            newer.pfnHostSynchronize = succeed;
        }
    }(table);
    table.pfnAppendBarrier = succeed;
    table.pfnAppendSignalEvent = table.pfnAppendEventReset = succeed;
    table.pfnAppendWaitOnEvents = succeed;
    table.pfnAppendMemoryPrefetch = succeed;
    table.pfnAppendWriteGlobalTimestamp = succeed;
    table.pfnAppendMemoryCopy = [](auto, auto to, auto from, auto bytes, auto...) {
        std::memmove(memory.reach(to), memory.reach(from), bytes);
        return success;
    };
    table.pfnAppendMemoryFill = [](auto, auto to, auto pattern, auto period, auto bytes, auto...) {
        char* const start = memory.reach(to);
        for (std::size_t i = 0; i < bytes; ++i) {
            start[i] = static_cast<char const*>(pattern)[i % period];
        }
        return success;
    };
}

void fill(ze_event_pool_dditable_t& table) {
    table.pfnCreate = create;
    table.pfnDestroy = destroy;
}

void fill(ze_event_dditable_t& table) {
    table.pfnCreate = create;
    table.pfnDestroy = destroy;
    table.pfnHostSignal = table.pfnHostReset = table.pfnQueryStatus = succeed;
    table.pfnHostSynchronize = succeed;
}

void fill(ze_fence_dditable_t& table) {
    table.pfnCreate = create;
    table.pfnDestroy = destroy;
    table.pfnReset = table.pfnQueryStatus = succeed;
    table.pfnHostSynchronize = succeed;
}

/// The loader answers for the entries that stay null.
void fill(auto& /*table*/) {}

} // namespace

#define TABLE(name, Type)                                                                                              \
    extern "C" ze_result_t name##ProcAddrTable(ze_api_version_t /*version*/, std::add_pointer_t<Type> table) {         \
        fill(*table);                                                                                                  \
        return success;                                                                                                \
    }

TABLE(zeGetGlobal, ze_global_dditable_t)
TABLE(zeGetDriver, ze_driver_dditable_t)
TABLE(zeGetDevice, ze_device_dditable_t)
TABLE(zeGetContext, ze_context_dditable_t)
TABLE(zeGetMem, ze_mem_dditable_t)
TABLE(zeGetCommandQueue, ze_command_queue_dditable_t)
TABLE(zeGetCommandList, ze_command_list_dditable_t)
TABLE(zeGetEventPool, ze_event_pool_dditable_t)
TABLE(zeGetEvent, ze_event_dditable_t)
TABLE(zeGetFence, ze_fence_dditable_t)
TABLE(zeGetImage, ze_image_dditable_t)
TABLE(zeGetKernel, ze_kernel_dditable_t)
TABLE(zeGetModule, ze_module_dditable_t)
TABLE(zeGetModuleBuildLog, ze_module_build_log_dditable_t)
TABLE(zeGetPhysicalMem, ze_physical_mem_dditable_t)
TABLE(zeGetSampler, ze_sampler_dditable_t)
TABLE(zeGetVirtualMem, ze_virtual_mem_dditable_t)

// The loader refuses a driver that lacks the tables for tools and for system management.
#define EMPTY_TABLE(unused, prefix, name)                                                                              \
    extern "C" ze_result_t BOOST_PP_SEQ_CAT((prefix)(name)(ProcAddrTable))(ze_api_version_t, void*) {                  \
        return success;                                                                                                \
    }
#define EMPTY_TABLES(prefix, ...) BOOST_PP_SEQ_FOR_EACH(EMPTY_TABLE, prefix, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))

EMPTY_TABLES(zetGet, CommandList, Context, Debug, Device, Kernel, Metric, MetricGroup, MetricQuery, MetricQueryPool,
             MetricStreamer, Module)
EMPTY_TABLES(zesGet, Device, Diagnostics, Driver, Engine, FabricPort, Fan, Firmware, Frequency, Led, Memory,
             PerformanceFactor, Power, Psu, Ras, Scheduler, Standby, Temperature)
