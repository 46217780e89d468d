// All that ferry keeps for one opening of a device. It is never destroyed, since objects from before a reset refer to
// it.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU_HOST
#include <ferry/backend/gpu/copy_engines.hpp>
#include <ferry/backend/gpu/fence.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

struct Stocks {
    FERRY_DETAIL_OUTLINE explicit Stocks(backend::Driver& device)
        : opening(device.index()), streams(opening), events(opening), engines(device, streams),
          staging(device, engines) {}

    Opening const opening;
    StreamStock streams;
    EventStock events;
    Flag::Stock flags;
    CopyEngines engines;
    gpu::Staging<CopyEngines> staging;
    Atomic<bool> hadQueue{false};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_BOOKKEEPING
#endif
