// Whether a forEach runs its copy for the interior. That makes a kernel which wraps or clamps several times as fast,
// and one which only reads an extent up to twice as slow. So it begins unused, and has trials against the second copy.
#pragma once

#include <ferry/backend/cpu/copy_trials.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// When a launch runs that copy in the place of the second one.
enum class Inward : char {
    never,
    always,
    ifFaster, // until it has a plan
    onTrial,  // which is to say that it runs in the place of the general one
};

/// For one kernel and class of sizes.
class InteriorTrials {
public:
    /// Launches take turns: in one the interior may be tried, and in the next the general copy, by its own `copies`.
    FERRY_DETAIL_OUTLINE Inward plan(Plan& plan, CopyTrials& copies, Caption const* caption, Index positions,
                                     bool (*agree)()) {
        bool const due = !wasDue_.load(std::memory_order_relaxed);
        wasDue_.store(due, std::memory_order_relaxed);
        if (!due) {
            plan = copies.plan(caption, positions, agree);
        } else if (plan = trials_.plan(caption, positions, agree, "interior"); plan.trial != nullptr) {
            return Inward::onTrial;
        } else {
            plan.second = !copies.rivalLeads();
        }
        return trials_.rivalLeads() ? Inward::always : Inward::never;
    }

private:
    CopyTrials trials_;
    Atomic<bool> wasDue_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
FERRY_DETAIL_END_BOOKKEEPING
