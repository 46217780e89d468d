// Kernels on a CPU: each thread takes a range of positions or blocks, and runs plain loops over it.
#pragma once

#include <ferry/backend/cpu/bypass.hpp>
#include <ferry/backend/cpu/lanes.hpp>
#include <ferry/backend/cpu/loops.hpp>
#include <ferry/contract/accelerator.hpp>
#include <ferry/core/strider.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

template <class Acc>
struct Accumulation;

} // namespace detail

// Behind nvcc 12, g++ warns of the visibility of each lambda that refers to a kernel of an anonymous namespace.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"

/// Runs kernels on the threads of a driver's `parallelFor`.
class backend::HostExecutor {
public:
    /// Work is done when a call returns, on memory that the host can address.
    static constexpr bool runsOnHost = true;

    /// How the items of a block are shared out: all to one thread.
    template <class Items>
    using Lanes = detail::SerialLanes<Items>;

    /// Calls `kernel(position, args...)` for each position of `extent`, which is not empty.
    template <int Rank, class Kernel, class... Args>
    static void forEach(Target const& target, Vec<Rank> const& extent, Kernel const& kernel, Args const&... args) {
        Range<Rank> const range({}, extent);
        share(target, range.size(), [=](Index first, Index last) { positions(first, last, range, kernel, args...); });
    }

    /// The same for a range.
    template <int Rank, class Kernel, class... Args>
    static void forEach(Target const& target, Range<Rank> const& range, Kernel const& kernel, Args const&... args) {
        auto const launch = detail::cpu::makeLaunch(target, range, kernel, args...);
        if constexpr (detail::cpu::mayHaveOutputs<Rank, Kernel, Args...>) {
            detail::cpu::runWithOutputs(launch, target, detail::cpu::ProverOf<Rank, Kernel, Args...>::prove);
        } else {
            launch.run(target);
        }
    }

    /// \cond
    /// Whether `forEach` may be told that its target is `separate`.
    template <class... T>
    FERRY_DETAIL_INLINE static bool separate([[maybe_unused]] detail::Work const& work, Index /*positions*/,
                                             [[maybe_unused]] T const&... values) {
        if constexpr (detail::cpu::hasSeparateLoop<T...>) {
            detail::cpu::Pointers<detail::cpu::pointersOf<T...>> pointers(detail::cpu::ifRebound(values)...);
            return detail::cpu::separate(work, pointers.slots, pointers.count);
        } else {
            return detail::cpu::hasNarrowLoop<T...>;
        }
    }
    /// \endcond

    /// Runs each block of `grid`, which is not empty.
    template <int Rank, class Kernel, class... Args>
    static void launch(Target const& target, Vec<Rank> const& grid, std::size_t sharedBytes, Kernel const& kernel,
                       Args const&... args) {
        share(target, grid.product(),
              [=](Index first, Index last) { blocks(first, last, grid, sharedBytes, kernel, args...); });
    }

private:
    template <class>
    friend struct detail::Accumulation;

    /// `body` should hold all by value: each pointer that the other threads have to follow costs them a cache miss.
    template <class Body>
    FERRY_DETAIL_INLINE static void share(Target const& target, Index size, Body const& body) {
        target.driver.parallelFor(size, Loop(body, detail::costOf<Body>(size)));
    }

    template <int Rank, class... T>
    FERRY_DETAIL_HOT_LOOP static void positions(Index first, Index last, Range<Rank> const range, T const&... values) {
        detail::cpu::visit<Index>(detail::Boxes<Rank>(range, first, last), detail::cpu::localCopy(values)...);
    }

    template <int Rank, class Kernel, class... Args>
    FERRY_DETAIL_HOT_LOOP static void blocks(Index first, Index last, Vec<Rank> const grid, std::size_t dynamicBytes,
                                             Kernel const kernel, Args const... args) {
        detail::SharedBytes const shared(detail::staticSharedBytes<Kernel>() + dynamicBytes);
        detail::Strider<Rank> indices{grid, {}, detail::unflatten(first, grid)};
        indices.stride[Rank - 1] = 1;
        for (; first < last; ++first) {
            detail::runBlock(Lanes<typename Kernel::Items>{}, indices.next(), grid, shared.data, dynamicBytes, kernel,
                             args...);
        }
    }
};

#pragma GCC diagnostic pop

} // namespace ferry::inline FERRY_DETAIL_ABI
