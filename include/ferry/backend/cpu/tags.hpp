// The accelerators that use host memory.
#pragma once

#include <ferry/backend/cpu/executor.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {

namespace backend {
/// The one device of an accelerator whose driver class is `D`, made at first use.
template <std::derived_from<Driver> D>
FERRY_DETAIL_STATE Drivers singleDriver() {
    static Driver* const driver = new D;
    return {&driver, 1};
}
} // namespace backend

namespace detail {
struct FERRY_DETAIL_SHARED SerialDriver final : backend::Driver {
    SerialDriver() : Driver("serial", 0) {}
};
} // namespace detail

/// One CPU thread for each queue. Always available.
struct FERRY_DETAIL_SHARED Serial {
    /// The name for `withAccelerator`.
    static constexpr std::string_view name = "serial";
    /// \cond
    static constexpr bool usesHostMemory = true;
    using Executor = backend::HostExecutor;
    static backend::Drivers drivers() { return backend::singleDriver<detail::SerialDriver>(); }
    /// \endcond
};

/// The CPU's threads through OpenMP. Enabled by `-fopenmp`.
struct FERRY_DETAIL_SHARED OpenMp {
    /// The name for `withAccelerator`.
    static constexpr std::string_view name = "openmp";
    /// \cond
    static constexpr bool usesHostMemory = true;
    using Executor = backend::HostExecutor;
    static backend::Drivers drivers() { return detail::driversIfLinked<OpenMp>(); }
    /// \endcond
};

/// The CPU's threads through oneTBB. Enabled by `-DFERRY_ENABLE_TBB -ltbb`.
struct FERRY_DETAIL_SHARED Tbb {
    /// The name for `withAccelerator`.
    static constexpr std::string_view name = "tbb";
    /// \cond
    static constexpr bool usesHostMemory = true;
    using Executor = backend::HostExecutor;
    static backend::Drivers drivers() { return detail::driversIfLinked<Tbb>(); }
    /// \endcond
};

} // namespace ferry::inline FERRY_DETAIL_ABI
