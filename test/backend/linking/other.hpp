#pragma once

#include <ferry/ferry.hpp>

#include <array>

/// The sizes of the handles, and of what they point to, as the including file sees them.
template <class Acc>
static constexpr std::array<std::size_t, 6> layouts{
    sizeof(ferry::Queue<Acc>),         sizeof(ferry::DeviceBuffer<int, 3, Acc>), sizeof(ferry::Event<Acc>),
    sizeof(ferry::detail::QueueState), sizeof(ferry::detail::Allocation),        sizeof(ferry::backend::Driver)};

/// In another file, which may have another compiler or be in a shared library with hidden symbols.
template <class Acc>
struct __attribute__((visibility("default"))) Other {
    static std::array<std::size_t, 6> layouts();
    static ferry::Device<Acc> device();
    /// A new buffer with `values` plus one. It also enqueues a failing task.
    static ferry::DeviceBuffer<int, 1, Acc> next(ferry::Queue<Acc> const& queue,
                                                 ferry::DeviceView<int, 1, Acc> const& values);
};
