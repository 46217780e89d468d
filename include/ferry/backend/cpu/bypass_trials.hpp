// Whether the outputs of a loop bypass the caches. That gains where memory bounds the loop, and costs where arithmetic
// does. What an ordinary store costs shows only when its line leaves the cache, so a trial is a whole launch.
#pragma once

#include <ferry/backend/cpu/lead.hpp>
#include <ferry/contract/work.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// For one kernel and class of sizes.
class BypassTrials {
public:
    /// For the next launch. Trials keep away from the numbers of those in copy_trials.hpp, which cannot bypass.
    FERRY_DETAIL_INLINE bool wanted() {
        unsigned const launch = launches_.load(relaxed) + 1;
        launches_.store(launch, relaxed);
        bool const due = launch % period == 0 || (launch >= 4 && launch < period && (launch & (launch - 1)) == 0);
        return lead_.holds() != due;
    }

    /// Compares a launch with the one before, if that ran the other way.
    FERRY_DETAIL_OUTLINE void note(bool bypassed, Nanoseconds took, Index positions, Caption const* caption) {
        Index const pace = took * 1024 / positions + 1;
        Index const before = last_.exchange(bypassed ? -pace : pace, relaxed);
        if (before == 0 || (before < 0) == bypassed) {
            return;
        }
        auto const lead = static_cast<int>(bypassed ? Lead::between(before, pace) : Lead::between(pace, -before));
        if (lead_.add(lead) && caption != nullptr && cpu::tuningSetting() == Tuning::show) {
            std::fprintf(stderr,
                         "ferry: '%s' over %lld positions: outputs %s the caches, through which it took %d%% as long\n",
                         caption->title().c_str(), static_cast<long long>(positions),
                         lead_.holds() ? "bypass" : "go through", Lead::percent(lead));
        }
    }

private:
    static constexpr auto relaxed = std::memory_order_relaxed;
    static constexpr unsigned period = 59; // a prime, since a kernel may be given several fields in turn

    Atomic<Index> last_; // the time for 1024 positions; negative after a bypass
    Atomic<unsigned> launches_;
    Lead lead_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
FERRY_DETAIL_END_BOOKKEEPING
