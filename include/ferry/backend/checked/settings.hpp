// How Checked's devices behave.
#pragma once

#include <ferry/contract/driver.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry {

/// How the devices of `Checked` behave.
struct CheckedSettings {
    int devices = 2;             ///< How many there are, up to 16.
    std::size_t memoryBytes = 0; ///< The memory of each; 0 stands for half of the host's.
    bool peerAccess = false;     ///< Whether kernels reach the memory of the other devices.
    std::uint64_t seed = 1;      ///< Of the order of positions, blocks and items.
    Index failingAllocation = 0; ///< The allocation that fails, counted from 1 from now on; 0 for none.
};

namespace detail::checked {

inline constexpr int maxDevices = 16;
inline constexpr int poisonByte = 0xFF; // NaN as a float or a double, and -1 as an integer
inline constexpr int guardByte = 0xA5;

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
} // namespace ferry
FERRY_DETAIL_END_BOOKKEEPING
