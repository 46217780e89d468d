// Which of its further copies a forEach runs. The one for the interior makes a kernel which wraps or clamps several
// times as fast, and one which only reads an extent up to twice as slow. In short rows, vectors of either width gain or
// lose up to half. So a launch has a usual way, and its rivals have trials against that.
#pragma once

#include <ferry/backend/cpu/copy_trials.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// How the further copies run a row. A kernel that has no loop for one of these takes its nearest.
enum class Way : char {
    inside, // with the copy for the interior
    wide,
    vectors,
    scalar,
};

/// When a launch runs the copy for the interior.
enum class Inward : char { never, always, ifFaster };

/// Those of one launch.
struct Ways {
    static constexpr int mostRivals = 2;

    /// In shorter rows some loops lose a quarter by wide vectors.
    static constexpr Index wideFrom = 8;

    /// For a loop whose rows have this `length`, where `wide` copies may run or not.
    FERRY_DETAIL_INLINE Ways(int rank, Index length, bool wide, Inward inward)
        : usual(inward == Inward::always     ? Way::inside
                : rank > 1 && length <= 5    ? Way::scalar // getting vectors ready mostly takes longer
                : wide && length >= wideFrom ? Way::wide
                                             : Way::vectors) {
        if (inward == Inward::ifFaster) {
            add(Way::inside, true);
        } else if (inward == Inward::never && rank > 1 && length > 1 && length < 2 * wideFrom) {
            add(Way::vectors, true);
            add(Way::wide, wide && length >= 4);
            add(Way::scalar, length < wideFrom);
        }
    }

    /// Launches whose ways are of one kind have their rivals in the same places.
    static constexpr int kinds = 4;
    FERRY_DETAIL_INLINE int kind() const {
        return static_cast<int>(count != 0 && rivals[0] == Way::inside ? Way::inside : usual);
    }

    Way usual;
    Way rivals[mostRivals]{};
    int count = 0; // of them

private:
    FERRY_DETAIL_INLINE void add(Way way, bool suits) {
        if (suits && way != usual) {
            rivals[count++] = way;
        }
    }
};

/// What one launch makes of them.
struct Choice {
    Way way;
    bool triesRival = false; // which then runs in the place of the general copy
    Way rival{};
};

/// For one kernel and class of sizes.
class RivalTrials {
public:
    /// Launches take turns: in each, one of the rivals may be tried, or else the general copy, by its own `copies`.
    FERRY_DETAIL_OUTLINE Choice plan(Plan& plan, Ways const& ways, CopyTrials& copies, bool (*agree)()) {
        Atomic<int>& turns = turns_[ways.kind()];
        int const turn = turns.load(std::memory_order_relaxed);
        turns.store(turn < ways.count ? turn + 1 : 0, std::memory_order_relaxed);
        if (turn >= ways.count) {
            plan = copies.plan(agree);
        } else {
            plan = trials_[ways.kind()][turn].plan(agree);
            if (plan.trial != nullptr) {
                return {ways.usual, true, ways.rivals[turn]};
            }
            plan.second = !copies.rivalLeads();
        }
        int const best = leader(ways);
        return {best < 0 ? ways.usual : ways.rivals[best]};
    }

    /// Prints a line to `out` if launches with these `ways` have moved to another copy since the last one.
    FERRY_DETAIL_OUTLINE void showMove(std::FILE* out, Ways const& ways, CopyTrials const& copies,
                                       Caption const& caption, Index positions) {
        static constexpr char const* names[] = {"second", "general", "interior", "wide", "vectorised", "scalar"};
        int const best = leader(ways);
        int const copy = copies.rivalLeads() ? 1 : best < 0 ? 0 : 2 + static_cast<int>(ways.rivals[best]);
        if (shown_[ways.kind()].exchange(copy, std::memory_order_relaxed) == copy) {
            return;
        }
        int const lead = copy < 2 ? copies.lead() : trials_[ways.kind()][best].lead();
        std::fprintf(out, "ferry: '%s' over %lld positions: the %s copy%s\n", caption.title().c_str(),
                     static_cast<long long>(positions), names[copy],
                     copy == 0 ? " again" : format("; the second took %d%% of its time", Lead::percent(lead)).c_str());
    }

private:
    /// The place of the rival that is furthest ahead of the usual way, or -1 if none is.
    FERRY_DETAIL_INLINE int leader(Ways const& ways) const {
        CopyTrials const* const trials = trials_[ways.kind()];
        int const best = ways.count > 1 && trials[1].lead() > trials[0].lead() ? 1 : 0;
        return ways.count != 0 && trials[best].rivalLeads() ? best : -1;
    }

    CopyTrials trials_[Ways::kinds][Ways::mostRivals];
    Atomic<int> turns_[Ways::kinds];
    Atomic<int> shown_[Ways::kinds];
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
FERRY_DETAIL_END_BOOKKEEPING
