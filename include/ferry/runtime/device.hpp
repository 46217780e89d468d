// Devices.
#pragma once

#include <ferry/contract/accelerator.hpp>
#include <ferry/runtime/queue_state.hpp>

#include <vector>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

FERRY_DETAIL_OUTLINE inline backend::Driver& firstDriver(backend::Drivers drivers, std::string_view accelerator) {
    if (drivers.empty()) {
        fail(ErrorCode::noDevice,
             "the accelerator '%.*s' has no device here: the hardware or its driver is missing, or no file of this "
             "program was compiled for it",
             static_cast<int>(accelerator.size()), accelerator.data());
    }
    return *drivers[0];
}

} // namespace detail

/// A processor with its memory.
template <Accelerator Acc>
class Device {
public:
    /// The first device of `Acc`. Throws `Error` where there is none.
    constexpr Device() {
        if constexpr (!std::same_as<Acc, Host>) {
            driver_ = &detail::firstDriver(Acc::drivers(), Acc::name);
        }
    }

    /// Accelerators that use host memory are one device to each other.
    template <Accelerator Other>
        requires(Acc::usesHostMemory && Other::usesHostMemory)
    constexpr Device(Device<Other> const& /*other*/) : Device() {}

    /// The product name.
    std::string name() const { return properties().name; }
    /// The name, driver version, memory and limits.
    DeviceProperties properties() const { return internals().properties; }
    /// The position in `devices<Acc>()`.
    int index() const { return internals().index(); }
    /// The number that CUDA or HIP calls the device by, or its place in `sycl::device::get_devices()`.
    int native() const { return internals().nativeIndex >= 0 ? internals().nativeIndex : index(); }

    /// Whether both stand for the same memory, as `host` and every CPU accelerator's device do.
    template <Accelerator Other>
    bool operator==([[maybe_unused]] Device<Other> const& other) const {
        if constexpr (Acc::usesHostMemory && Other::usesHostMemory) {
            return true;
        } else {
            detail::requireSameState(internals(), detail::Internals::of(other));
            return &internals() == &detail::Internals::of(other);
        }
    }

private:
    friend detail::Internals;
    Device(detail::Internals /*key*/, backend::Driver& driver) : driver_(&driver) {}
    backend::Driver& internals() const { return driver_ != nullptr ? *driver_ : detail::hostDriver(); }

    backend::Driver* driver_ = nullptr;
};

/// The device that stands for plain host memory.
inline constexpr Device<Host> host{};

/// The devices of `Acc`: none where the hardware or driver is missing, or no file of the program was compiled for it.
template <Accelerator Acc>
std::vector<Device<Acc>> devices() {
    std::vector<Device<Acc>> found;
    for (backend::Driver* const driver : Acc::drivers()) {
        found.push_back(detail::Internals::make<Device<Acc>>(*driver));
    }
    return found;
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
