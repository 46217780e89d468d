// A device from the time that it is opened until the application resets it. That destroys its streams, events, kernels
// and memory, and the driver does not check the handles that it is given. So whatever holds one asks here before its
// use.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU_HOST
#include <ferry/backend/gpu/current_device.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

class Opening {
public:
    FERRY_DETAIL_OUTLINE explicit Opening(int number) : device(number), context_(Api::openContext(number)) {
        CurrentDevice(device).require();
    }

    FERRY_DETAIL_OUTLINE bool gone() const {
        std::uint64_t const present = context_ != 0 ? Api::contextNumber(device) : 0;
        return present != 0 && present != context_;
    }

    FERRY_DETAIL_OUTLINE void require() const {
        if (gone()) {
            fail(ErrorCode::driver,
                 "%s:%d has been reset, which destroyed the queues, events, graphs and images that it had; make new "
                 "ones",
                 Api::Tag::name.data(), device);
        }
    }

    int const device;

private:
    std::uint64_t context_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_BOOKKEEPING
#endif
