// Whether a small loop runs on one thread. Its time in a team cannot tell, since that is mostly spent on fetching from
// other cores, and its first runs alone cannot either, until the loops around it have brought their data along. So it
// is tried, and may lose a fixed time before it has to gain.
#pragma once

#include <ferry/contract/driver.hpp>
#include <ferry/support/clock.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class Solo {
public:
    explicit Solo(int threads) : teamTime(1000 + Nanoseconds{150} * threads) {}

    static bool considered(LoopCost const& cost) { return cost.streak.load(std::memory_order_relaxed) != 0; }
    static bool wanted(LoopCost const& cost) { return cost.streak.load(std::memory_order_relaxed) >= runsBeforeTrial; }
    static void stop(LoopCost& cost) { cost.streak.store(0, std::memory_order_relaxed); }

    /// After a run from `start` to `end`, in which the `longest` of `count` shares took so long.
    FERRY_DETAIL_OUTLINE void noteTeam(LoopCost& cost, Nanoseconds start, Nanoseconds end, Nanoseconds longest,
                                       int count) const {
        Nanoseconds const took = lesser(end - start, 4 * teamTime); // any more is for waking threads
        bool const wasted = longest < lesser(teamTime, took * 2 / 3) && longest * count < 12 * took;
        if (!wasted || cost.failedIn.load(std::memory_order_relaxed) == periodOf(end)) {
            stop(cost);
            return;
        }
        int const streak = lesser(cost.streak.load(std::memory_order_relaxed), runsBeforeTrial - 1);
        int const before = cost.onTeam.load(std::memory_order_relaxed);
        cost.onTeam.store(static_cast<int>(streak == 0 ? took : (3 * Nanoseconds{before} + took) / 4),
                          std::memory_order_relaxed);
        cost.streak.store(streak + 1, std::memory_order_relaxed);
    }

    /// One very slow run may have been an interruption, so it only sends the loop to the team for a few runs.
    FERRY_DETAIL_OUTLINE void noteAlone(LoopCost& cost, Nanoseconds start, Nanoseconds end) const {
        Nanoseconds const allowance = 24 * teamTime;
        Nanoseconds const loss = end - start - cost.onTeam.load(std::memory_order_relaxed);
        Nanoseconds lost =
            greater<Nanoseconds>(cost.lost.load(std::memory_order_relaxed) + lesser(loss, allowance / 2), 0);
        if (lost > allowance || loss > allowance) {
            stop(cost);
        }
        if (lost > allowance) {
            cost.failedIn.store(periodOf(end), std::memory_order_relaxed);
            lost = 0;
        }
        cost.lost.store(static_cast<int>(lost), std::memory_order_relaxed);
    }

    /// About what it takes to start and join the team.
    Nanoseconds const teamTime;

private:
    static constexpr int runsBeforeTrial = 8;

    /// Half a second each. Loops that have failed try again when one begins, and so all together.
    static int periodOf(Nanoseconds time) { return static_cast<int>(time >> 29); }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
