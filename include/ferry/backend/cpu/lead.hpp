// What trials have shown of two ways to run a CPU's loop. Times are integers here: the thread has the floating-point
// mode of the user.
#pragma once

#include <ferry/backend/tuning.hpp>
#include <ferry/support/atomic.hpp>
#include <ferry/support/clock.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// FERRY_TUNING. A CPU's kernels run whatever it is.
FERRY_DETAIL_OUTLINE inline Tuning tuningSetting() {
    static Tuning const known = [] {
        try {
            return tuning();
        } catch (Error const& error) {
            std::fprintf(stderr, "%s\n", error.what());
            return Tuning::on;
        }
    }();
    return known;
}

/// How far another way is ahead of the first: the difference of their times over the sum, in parts of 1024. Only a
/// hint, so updates that race may be lost.
class Lead {
public:
    FERRY_DETAIL_INLINE static Index between(Nanoseconds first, Nanoseconds other) {
        return whole * (first - other) / (first + other + 1);
    }

    /// The first way's time as a percentage of the other's.
    FERRY_DETAIL_INLINE static int percent(int lead) { return 100 * (whole + lead) / (whole - lead); }

    /// Whether it is more than noise, which is about 6%.
    FERRY_DETAIL_INLINE static bool counts(int lead) { return lead > whole / 32; }

    FERRY_DETAIL_INLINE int mean() const { return mean_.load(std::memory_order_relaxed); }
    FERRY_DETAIL_INLINE bool holds() const { return counts(mean()); }

    /// Takes in a trial, and says whether that has changed `holds`.
    FERRY_DETAIL_INLINE bool add(int lead) {
        int const before = mean();
        int const after = (3 * before + lead) / 4;
        mean_.store(after, std::memory_order_relaxed);
        return counts(before) != counts(after);
    }

private:
    static constexpr int whole = 1024;

    Atomic<int> mean_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
FERRY_DETAIL_END_BOOKKEEPING
