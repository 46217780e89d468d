// The accelerator that reports hazards.
#pragma once

#include <ferry/backend/checked/executor.hpp>
#include <ferry/backend/checked/host_memory.hpp>

#if !FERRY_DETAIL_NVCC_DEVICE_PASS
#include <ferry/backend/checked/inspector.hpp>
#else
namespace ferry::inline FERRY_DETAIL_ABI::detail::checked {
template <class Deferred>
backend::Driver* const* allDrivers();
template <class Deferred>
void resizeDevices(std::size_t bytes);
} // namespace ferry::inline FERRY_DETAIL_ABI::detail::checked
#endif

namespace ferry::inline FERRY_DETAIL_ABI {

/// A discrete GPU at its least forgiving, simulated on the CPU. Always available.
struct FERRY_DETAIL_SHARED Checked {
    /// The name for `withAccelerator`.
    static constexpr std::string_view name = "checked";

    /// The settings in force.
    static CheckedSettings settings() { return detail::checked::Configuration::current(); }

    /// Changes the settings, while no other thread uses `Checked`. Throws `Error` for a count that is out of range.
    template <class Deferred = detail::Ticket>
    static void configure(CheckedSettings const& wanted) {
        if (wanted.devices < 0 || wanted.devices > detail::checked::maxDevices || wanted.failingAllocation < 0) {
            detail::fail(ErrorCode::invalidArgument,
                         "Checked::configure: devices is %d and must be 0 to %d; failingAllocation is %lld and must "
                         "not be negative",
                         wanted.devices, detail::checked::maxDevices, static_cast<long long>(wanted.failingAllocation));
        }
        if (wanted.effort < 1 || wanted.effort > 1'000'000) {
            detail::fail(ErrorCode::invalidArgument, "Checked::configure: effort is %d, and must be 1 to 1000000",
                         wanted.effort);
        }
        detail::checked::resizeDevices<Deferred>(wanted.memoryBytes);
        auto& configuration = detail::immortal<detail::checked::Configuration>();
        detail::Lock const lock(configuration.mutex);
        configuration.settings = wanted;
    }

    /// \cond
    static constexpr bool usesHostMemory = false;
    using Executor = detail::checked::Executor;
    template <class Deferred = detail::Ticket>
    using Search = detail::checked::HostMemorySearch<Deferred>;

    template <class Deferred = detail::Ticket>
    static backend::Drivers drivers() {
        return {detail::checked::allDrivers<Deferred>(), static_cast<std::size_t>(settings().devices)};
    }
    /// \endcond
};

} // namespace ferry::inline FERRY_DETAIL_ABI
