// Several devices that work on the same data.
#pragma once

#include <ferry/context/coherent_buffer.hpp>
#include <ferry/memory/adopt.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

template <class T>
inline constexpr bool isDevice = false;
template <class Acc>
inline constexpr bool isDevice<Device<Acc>> = true;

template <class D>
concept DevicesArgument =
    isDevice<D> || requires(D const& range) { requires isDevice<std::remove_cvref_t<decltype(*std::begin(range))>>; };

} // namespace detail

/// Devices of any accelerators, among which coherent buffers migrate by the shortest way. Buffers may outlive it.
class Context {
public:
    /// Of `devices` and ranges of devices, in that order. One that is listed twice counts once. Throws `Error` where
    /// that leaves none.
    template <detail::DevicesArgument... Devices>
        requires(sizeof...(Devices) > 0)
    explicit Context(Devices const&... devices) : members_(new detail::Members) {
        (add(devices), ...);
        if (members_->drivers.empty()) {
            detail::fail(ErrorCode::noDevice, "Context: there is no device in the ranges given");
        }
    }

    /// The same context. There is no move, so a handle is never empty.
    Context(Context const&) = default;
    /// Becomes the same context as the other.
    Context& operator=(Context const&) = default;

    /// The number of devices.
    Index size() const { return static_cast<Index>(members_->drivers.size()); }

    /// The native handles of the devices, in order.
    std::vector<DeviceId> native() const { return detail::idsOf(members_->drivers); }

    /// Those of the devices that belong to `Acc`, in order.
    template <Accelerator Acc>
    std::vector<Device<Acc>> devices() const {
        std::vector<Device<Acc>> found;
        for (backend::Driver* driver : members_->drivers) {
            if (driver->accelerator() == Acc::name) {
                found.push_back(detail::Internals::make<Device<Acc>>(*driver));
            }
        }
        return found;
    }

    /// An uninitialised coherent buffer. Each device gets its memory at its first use.
    template <class T, Extent E>
    CoherentBuffer<T, detail::rankOf<E>> allocate(E const& extent, std::string_view label = {}) const {
        Vec<detail::rankOf<E>> const shape = extent;
        detail::checkedProduct("allocate", shape, sizeof(T));
        return make<T>(shape, label);
    }

    /// The same for an extent in braces.
    template <class T, int N>
    CoherentBuffer<T, N> allocate(detail::Braces<N> const& extent, std::string_view label = {}) const {
        return allocate<T>(detail::vecOf(extent), label);
    }

    /// A coherent buffer whose first valid copy is `origin`, which must be idle and is not used otherwise from now
    /// on. If that is borrowed or adopted with `keep`, the last handle brings the latest contents back, and waits.
    template <class T, int Rank, MemorySpace Space>
    CoherentBuffer<T, Rank> adopt(Buffer<T, Rank, Space> const& origin) const {
        auto const bound = detail::bindMemory(origin);
        CoherentBuffer<T, Rank> result = make<T>(origin.extent(), origin.label());
        if (bound.allocation) {
            detail::Internals::of(result).setOrigin(*bound.allocation, bound.box());
        }
        return result;
    }

    /// The same for the buffer that `ferry::adopt` makes of these arguments.
    template <MemorySpace Space = detail::DefaultSpace, Accelerator Acc, class T, Extent E, class... Rest>
    CoherentBuffer<T, detail::rankOf<E>> adopt(Device<Acc> const& device, T* pointer, E const& extent,
                                               Rest&&... rest) const {
        return adopt(ferry::adopt<Space>(device, pointer, extent, std::forward<Rest>(rest)...));
    }

    /// The same for an extent in braces.
    template <MemorySpace Space = detail::DefaultSpace, Accelerator Acc, class T, int N, class... Rest>
    CoherentBuffer<T, N> adopt(Device<Acc> const& device, T* pointer, detail::Braces<N> const& extent,
                               Rest&&... rest) const {
        return adopt<Space>(device, pointer, detail::vecOf(extent), std::forward<Rest>(rest)...);
    }

    /// The same for pitched memory whose extent and strides are in braces.
    template <MemorySpace Space = detail::DefaultSpace, Accelerator Acc, class T, int N, class... Rest>
    CoherentBuffer<T, N> adopt(Device<Acc> const& device, T* pointer, detail::Braces<N> const& extent,
                               detail::Braces<N> const& strides, Rest&&... rest) const {
        return adopt<Space>(device, pointer, extent, detail::vecOf(strides), std::forward<Rest>(rest)...);
    }

private:
    template <class T, int Rank>
    CoherentBuffer<T, Rank> make(Vec<Rank> const& extent, std::string_view label) const {
        return detail::Internals::make<CoherentBuffer<T, Rank>>(
            new detail::Coherence<>(members_, detail::boxOf(Span<T, Rank>(nullptr, extent)), alignof(T), label),
            extent);
    }

    template <class D>
    void add(D const& argument) {
        if constexpr (detail::isDevice<D>) {
            backend::Driver* const driver = &detail::Internals::of(argument);
            for (backend::Driver const* member : members_->drivers) {
                if (member == driver) {
                    return;
                }
            }
            members_->drivers.push(driver);
        } else {
            for (auto const& device : argument) {
                add(device);
            }
        }
    }

    detail::Ref<detail::Members> members_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
