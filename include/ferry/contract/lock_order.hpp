// Every mutex of ferry's, outermost first. docs/architecture.md gives the rules.
#pragma once

#include <ferry/support/lock.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::locks {

// These may be held across a call of a GPU's driver, which may wait for a held stream.
inline constexpr LockRank turns{10, "turns", true};                     // of replays, and of MPI's collectives
inline constexpr LockRank coherence{20, "coherent buffer", true, true}; // several are taken by rising address
inline constexpr LockRank movers{30, "movers", true};
inline constexpr LockRank checking{40, "checking", true};
inline constexpr LockRank streamOrder{50, "order of a stream", true};
inline constexpr LockRank driverObject{60, "object of a driver", true};

// These never are.
inline constexpr LockRank hostOrder{50, "order of a CPU's queue", false};
inline constexpr LockRank recording{70, "capture", false};
inline constexpr LockRank inspector{75, "Checked's records", false};
inline constexpr LockRank pool{80, "pool", false};
inline constexpr LockRank allocation{85, "allocation", false};
inline constexpr LockRank worker{88, "thread of a queue", false};
inline constexpr LockRank schedule{90, "pending steps", false};
inline constexpr LockRank retention{95, "retained memory", false};
inline constexpr LockRank leaf{100, "leaf", false}; // no other is taken under it

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::locks
