// Process totals, for tests and for finding needless copies and waits.
#pragma once

#include <ferry/core/vec.hpp>
#include <ferry/support/ref.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {

/// Totals since the process began.
struct Counters {
    Index allocations = 0; ///< Buffers and images given memory, whether or not a pool had it at hand.
    Index hostWaits = 0;   ///< Calls that wait for a queue, whether or not it was busy.
    Index copies = 0;      ///< Copies enqueued. Those of a graph count at each replay.
    Index bytesCopied = 0; ///< The size of those copies, each counted once however it is staged.
};

namespace detail {

struct Totals {
    Atomic<Index> allocations{0};
    Atomic<Index> hostWaits{0};
    Atomic<Index> copies{0};
    Atomic<Index> bytesCopied{0};
};

FERRY_DETAIL_STATE inline Totals processTotals;

} // namespace detail

/// The totals now.
inline Counters counters() {
    return {detail::processTotals.allocations, detail::processTotals.hostWaits, detail::processTotals.copies,
            detail::processTotals.bytesCopied};
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
