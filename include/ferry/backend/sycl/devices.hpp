// Which SYCL devices ferry has: those of one context, since memory and events do not pass between two.
#pragma once

#include <ferry/backend/sycl/driver.hpp>

#if FERRY_DETAIL_SYCL || defined(FERRY_DETAIL_DOCUMENTATION)
namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail::dpcpp {

inline backend::Drivers driversOf(::sycl::context const& context) {
    std::vector<::sycl::device> const devices = context.get_devices();
    auto** const drivers = new backend::Driver*[devices.size()];
    for (std::size_t i = 0; i < devices.size(); ++i) {
        drivers[i] = new SyclDriver(static_cast<int>(i), context, devices[i]);
    }
    someInspectingDevice = drivers[0];
    return {drivers, devices.size()};
}

/// The first call decides. Without a context it takes that of a default `sycl::queue`, which has the best platform.
FERRY_DETAIL_OUTLINE FERRY_DETAIL_STATE inline backend::Drivers findDrivers(::sycl::context const* wanted) {
    static backend::Drivers const found = [&] {
        try {
            return driversOf(wanted != nullptr ? *wanted : ::sycl::queue().get_context());
        } catch (::sycl::exception const&) { // there is no device
            return backend::Drivers{};
        }
    }();
    return found;
}

[[maybe_unused]] __attribute__((constructor(101))) static void linkSycl() {
    linkDrivers<Sycl>([] { return findDrivers(nullptr); });
}

} // namespace detail::dpcpp

/// Makes the devices of `context` those of `Sycl`, so that the application's memory and queues can be adopted. Throws
/// `Error` where ferry has already looked for devices, and taken another context.
inline void adoptSyclContext(::sycl::context const& context) {
    backend::Drivers const drivers = detail::dpcpp::findDrivers(&context);
    if (drivers.empty() || static_cast<detail::dpcpp::SyclDriver&>(*drivers[0]).context != context) {
        detail::fail(ErrorCode::wrongDevice,
                     "adoptSyclContext: ferry has chosen its SYCL devices already; call it before any is used");
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI
#endif
