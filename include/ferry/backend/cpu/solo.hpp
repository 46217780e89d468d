// Whether a small loop runs on one thread. Its time in a team cannot tell, since that is mostly spent on fetching from
// other cores, and its first runs alone cannot either, until the loops around it have brought their data along. So
// small loops are tried, and judged together: once they have lost a fixed time in all, each that loses goes back.
#pragma once

#include <ferry/contract/driver.hpp>
#include <ferry/support/clock.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// About what it takes to start and join a team.
constexpr Nanoseconds teamTime(int threads) {
    return 1000 + Nanoseconds{150} * threads;
}

/// One for the loops of a driver. Only a hint, so updates that race may be lost.
class Solo {
public:
    static bool isSmall(Nanoseconds share, int threads) { return share < 2 * teamTime(threads); }
    static bool considered(LoopCost const& cost) { return cost.streak.load(std::memory_order_relaxed) != 0; }
    static bool wanted(LoopCost const& cost) { return cost.streak.load(std::memory_order_relaxed) >= runsBeforeTrial; }

    /// After one slow run, which may only have been interrupted.
    static void doubt(LoopCost& cost) { cost.streak.store(runsBeforeTrial - 2, std::memory_order_relaxed); }

    /// After a run from `start` to `end`, in which the `longest` of `count` shares took so long. The team was `kept`
    /// from the loop before, or started for this one.
    FERRY_DETAIL_OUTLINE static void noteTeam(LoopCost& cost, int threads, Nanoseconds start, Nanoseconds end,
                                              Nanoseconds longest, int count, bool kept) {
        // Any more is for waking threads. A loop that seems to gain alone would never be timed in a team again.
        Nanoseconds const took = lesser(end - start, longest + (kept ? 1 : 2) * teamTime(threads));
        bool const small = isSmall(longest, threads) && longest * count < 24 * took;
        int const streak = lesser(cost.streak.load(std::memory_order_relaxed), runsBeforeTrial - 1);
        Nanoseconds const before = streak == 0 ? took : cost.onTeam.load(std::memory_order_relaxed);
        cost.onTeam.store(static_cast<int>((3 * before + took) / 4), std::memory_order_relaxed);
        cost.streak.store(small && cost.failedIn.load(std::memory_order_relaxed) != periodOf(end) ? streak + 1 : 0,
                          std::memory_order_relaxed);
    }

    FERRY_DETAIL_OUTLINE void noteAlone(LoopCost& cost, int threads, Nanoseconds start, Nanoseconds end) {
        Nanoseconds const allowance = 64 * teamTime(threads);
        Nanoseconds const loss = end - start - cost.onTeam.load(std::memory_order_relaxed);
        Nanoseconds lost = loss;
        if (period_.load(std::memory_order_relaxed) == periodOf(end)) {
            lost += lost_.load(std::memory_order_relaxed);
        }
        if (lost > allowance) {
            cost.failedIn.store(periodOf(end), std::memory_order_relaxed);
            cost.streak.store(0, std::memory_order_relaxed);
        } else if (loss > allowance / 4) {
            doubt(cost);
        }
        period_.store(periodOf(end), std::memory_order_relaxed);
        lost_.store(greater<Nanoseconds>(lesser(lost, allowance), 0), std::memory_order_relaxed);
    }

private:
    static constexpr int runsBeforeTrial = 8;

    /// Half a second each. Loops that have failed try again when one begins, and so all together.
    static int periodOf(Nanoseconds time) { return static_cast<int>(time >> 29); }

    std::atomic<Nanoseconds> lost_{0}; // against the team in this period, less the later gains
    std::atomic<int> period_{0};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
