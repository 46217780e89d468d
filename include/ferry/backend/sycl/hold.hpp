// Stops in a SYCL queue that the application shares.
#pragma once

#include <ferry/backend/sycl/api.hpp>

#if FERRY_DETAIL_SYCL
#include <ferry/contract/holds.hpp>

#include <optional>

namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp {

/// A command that needs a buffer which the host has open. The runtime keeps it and all later ones back, and the driver
/// sees none of them. A host task that waits would not do: all of them share one thread, so two stops could deadlock.
class QueueHold final : public Hold {
public:
    explicit QueueHold(::sycl::queue& queue) : arrival_(queue.ext_oneapi_submit_barrier()) {
        queue.submit([&](::sycl::handler& handler) {
            ::sycl::accessor const needed(latch_, handler, ::sycl::read_only);
            handler.host_task([] {});
        });
    }

    bool awaitArrival() override {
        try {
            arrival_.wait();
            return true;
        } catch (::sycl::exception const&) {
            return false;
        }
    }

    void letGo() override { open_.reset(); }

private:
    ::sycl::event arrival_;
    ::sycl::buffer<char> latch_{1};
    std::optional<::sycl::host_accessor<char>> open_{std::in_place, latch_};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp
#endif
