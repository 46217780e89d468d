// How Checked's devices behave.
#pragma once

#include <ferry/contract/driver.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {

/// How the devices of `Checked` behave.
struct CheckedSettings {
    int devices = 2;             ///< How many there are, up to 16.
    std::size_t memoryBytes = 0; ///< The memory of each; 0 stands for half of the host's.
    bool peerAccess = false;     ///< Whether kernels reach the memory of the other devices.
    std::uint64_t seed = 1;      ///< Of the order of positions, blocks and items.
    Index failingAllocation = 0; ///< The allocation that fails, counted from 1 from now on; 0 for none.
    bool lostUpdates = true;     ///< Whether two calls of a kernel that change the same bytes are reported.
    bool unwrittenMemory = true; ///< Whether a kernel's use of elements that nothing wrote is.
    int effort = 1;              ///< How many times more often memory is looked at for lost updates, up to 1,000,000.

    bool hostMemory = true;       ///< Whether a pointer, reference or `Span` that a kernel cannot follow is reported.
    bool copiesOntoSource = true; ///< Whether a `memcpy` between a result and its own source is.
    bool spentInPlace = true;     ///< Whether the use of a spent result that is a peer's own memory is.
    bool spentThroughDropped = true; ///< Whether that of a spent result of a result that has been dropped is.
    bool racesWithSource = true;     ///< Whether a write of a source that races with a use of its result is.
};

namespace detail::checked {

inline constexpr int maxDevices = 16;

struct FERRY_DETAIL_SHARED Configuration {
    Mutex mutex{locks::leaf};
    CheckedSettings settings;

    static CheckedSettings current() {
        auto& self = immortal<Configuration>();
        Lock const lock(self.mutex);
        return self.settings;
    }
};

} // namespace detail::checked
} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
