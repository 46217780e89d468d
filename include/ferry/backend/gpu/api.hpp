// The vendor's runtime as the GPU back end uses it. Calls that differ only in their prefix go through
// FERRY_DETAIL_API, and the rest through `Api`. Each vendor has its own namespace, so both fit in one program.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/fault.hpp>
#include <ferry/contract/pointers.hpp>
#include <ferry/contract/stream.hpp>

#include <unistd.h>

#if FERRY_DETAIL_HIP
#include <ferry/backend/gpu/hip.hpp>
#else
#include <ferry/backend/gpu/cuda.hpp>
#endif

/// Makes a call of the runtime, and throws where it fails.
#define FERRY_DETAIL_CALL(name, ...) check(FERRY_DETAIL_API(name)(__VA_ARGS__), #name)

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

using Status = FERRY_DETAIL_API(Error_t);
using RawStream = FERRY_DETAIL_API(Stream_t);
using RawEvent = FERRY_DETAIL_API(Event_t);

FERRY_DETAIL_STATE inline constinit gpu::FaultRecords faultRecords;

/// Whether `status` is success. A failure is cleared, or a later call would be blamed for it.
FERRY_DETAIL_OUTLINE inline bool succeeded(Status status) {
    if (status != FERRY_DETAIL_API(Success)) {
        (void)FERRY_DETAIL_API(GetLastError)();
    }
    return status == FERRY_DETAIL_API(Success);
}

FERRY_DETAIL_OUTLINE inline void failCall(Status status, char const* call) {
    int device = 0;
    (void)FERRY_DETAIL_API(GetDevice)(&device);
    succeeded(status);
    if (!Api::isExiting(status)) { // after main the runtime may be gone, and its work with it
        fail(status == Api::outOfMemory ? ErrorCode::outOfMemory : ErrorCode::driver, "%s failed on %s:%d: %s (%s)%s",
             call, Api::Tag::name.data(), device, FERRY_DETAIL_API(GetErrorString)(status),
             FERRY_DETAIL_API(GetErrorName)(status), faultRecords.explanation(device).c_str());
    }
}

inline void check(Status status, char const* call) {
    if (status != FERRY_DETAIL_API(Success)) {
        failCall(status, call);
    }
}

/// Whether a query or a wait was refused because of somebody's capture, and so says nothing about the work.
inline bool refusedForCapture(Status status) {
    return Api::ignoresRelaxedMode && status == FERRY_DETAIL_API(ErrorStreamCaptureUnsupported) && !succeeded(status);
}

/// Whether the work that a query asked about may still be running.
inline bool isPending(Status status) {
    return status == FERRY_DETAIL_API(ErrorNotReady) || refusedForCapture(status);
}

/// The answer of a query.
inline bool isReady(Status status, char const* call) {
    if (isPending(status)) {
        return false;
    }
    check(status, call);
    return true;
}

/// Waits by `wait(handle)`. A capture that forbids it has twenty seconds to end, as it may be the caller's own.
template <class Handle>
void synchronize(Status (*wait)(Handle), Handle handle, char const* call) {
    Status status = wait(handle);
    for (int tries = 0; refusedForCapture(status) && tries < 20'000; ++tries) {
        ::usleep(1000);
        status = wait(handle);
    }
    check(status, call);
}

inline RawStream rawStream(Stream const& stream) {
    return static_cast<RawStream>(stream.native());
}

FERRY_DETAIL_OUTLINE inline bool isOurs(Place const& place) {
    return place.kind != MemoryKind::host && place.driver->accelerator() == Api::Tag::name;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_BOOKKEEPING
#endif
