// Destroying a stream or graph can block behind a held stream, and the last owner may be the one to let that go.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU_HOST
#include <ferry/backend/gpu/hold.hpp>
#include <ferry/backend/gpu/opening.hpp>
#include <ferry/contract/janitor.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

/// Calls `destroy(object)` now, or on the janitor's thread if a stream is held. It is not always left to the janitor,
/// since the application may reset the device next.
FERRY_DETAIL_OUTLINE inline void destroyUnlessHeld(Opening const& opening, void* object, Status (*destroy)(void*)) {
    struct Destruction final : Chore {
        bool attempt() noexcept override {
            if (anyStreamHeld() && now() < patientUntil) {
                return false;
            }
            if (!opening->gone()) {
                Asking const scope(opening->device);
                succeeded(destroy(object));
            }
            return true;
        }

        Opening const* opening = nullptr;
        void* object = nullptr;
        Status (*destroy)(void*) = nullptr;
        Nanoseconds patientUntil = now() + oneSecond; // some stream may always be held
    };
    Ref<Destruction> const destruction = new Destruction;
    destruction->opening = &opening;
    destruction->object = object;
    destruction->destroy = destroy;
    if (!destruction->attempt()) {
        Janitor::add(destruction);
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_BOOKKEEPING
#endif
