// Whether a forEach runs its second copy or its general one. What the second knows can lead a compiler astray, and
// working out both sides of a condition can make it 20 times as fast or 10 times as slow, depending on the data. So now
// and then a launch is a trial: each piece of it times two neighbouring stretches, one in each copy.
#pragma once

#include <ferry/backend/cpu/hot_loop.hpp>
#include <ferry/backend/cpu/lead.hpp>
#include <ferry/contract/work.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// Whether loops that are compiled beside `Kernel` round each operation as it is written, so that all their copies give
/// the same results. No macro tells of a pragma at the top of the file, or of clang's -fassociative-math.
template <class Kernel>
FERRY_DETAIL_OUTLINE FERRY_DETAIL_HOT_LOOP bool roundsAsWritten() {
    return [] { // which has the options that a kernel has, and gives them to this function
        float const volatile given[] = {1 + 0x1p-12F, -1 - 0x1p-11F, 0x1p30F};
        float const x = given[0];
        float const large = given[2];
        return x * x + given[1] == 0 && x + large - large == 0;
    }();
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

class CopyTrials;

/// What one launch does.
struct Plan {
    bool second;
    unsigned launch = 0;         // its number, which says where in a piece the stretches lie
    CopyTrials* trial = nullptr; // that is to hear of their times
};

/// For one kernel and class of sizes. Only a hint, so updates that race may be lost.
class CopyTrials {
public:
    /// For a launch that may run the second copy. There are trials only where the copies `agree()`. Another copy may
    /// take the general one's part. Either is the rival.
    FERRY_DETAIL_OUTLINE Plan plan(bool (*agree)()) {
        unsigned const launch = launches_.load(relaxed) + 1;
        launches_.store(launch, relaxed);
        bool const doubted = ballot_.load(relaxed) != 0 && count();
        bool const due = launch % period == 0 || (launch > 1 && launch < period && ((launch - 1) & (launch - 2)) == 0);
        bool const tries = (doubted || due) && cpu::tuningSetting() != Tuning::off && agree();
        return {!rivalLeads(), launch, tries ? this : nullptr};
    }

    FERRY_DETAIL_INLINE bool rivalLeads() const { return lead_.holds(); }
    FERRY_DETAIL_INLINE int lead() const { return lead_.mean(); }

    /// Of two stretches of one length. Each pair counts alike, so one that was interrupted does little harm.
    void vote(Nanoseconds second, Nanoseconds general) {
        ballot_.fetchAdd(Lead::between(second, general) * voters + 1, relaxed);
    }

    /// Pieces that are too short to cut make pairs with each other. This is what a position took in the first of one.
    Atomic<Nanoseconds> unpaired;

private:
    static constexpr auto relaxed = std::memory_order_relaxed;
    static constexpr unsigned period = 61; // a prime, since a kernel may be given several fields in turn
    static constexpr Index voters = Index{1} << 32;

    /// Takes in the last trial, and says whether it went against the copy that is in use.
    FERRY_DETAIL_OUTLINE bool count() {
        Index const ballot = ballot_.exchange(0, relaxed);
        Index const votes = ballot & (voters - 1);
        if (votes == 0) {
            return false;
        }
        auto const mean = static_cast<int>((ballot - votes) / voters / votes);
        bool const against = Lead::counts(mean) != lead_.holds();
        lead_.add(mean);
        return against;
    }

    Atomic<Index> ballot_; // the number of votes, and `voters` times their sum
    Atomic<unsigned> launches_;
    Lead lead_; // of the general copy
};

/// The positions of a piece that are to run next, in order, and in which copy.
template <bool HasTrials>
class Stretch {
public:
    Index first;
    Index last;
    bool second;

    /// Each position stands for `width` of the user's.
    FERRY_DETAIL_INLINE Stretch(Plan const& plan, Index begin, Index end, Index width)
        : first(begin), last(end), second(plan.second) {
        if (HasTrials && plan.trial != nullptr) {
            cut(plan, width);
        }
    }

    /// Moves on, or says that the piece is done.
    FERRY_DETAIL_INLINE bool next() { return HasTrials && trial_ != nullptr && nextInTrial(); }

private:
    /// The pair never begins the piece, whose first positions find nothing in the cache.
    FERRY_DETAIL_OUTLINE void cut(Plan const& plan, Index width) {
        Index const size = last - first;
        trial_ = plan.trial;
        end_ = last;
        length_ = lesser(size / 4, greater<Index>(size / 64, ceilDiv(1024, width)));
        if (length_ > 0) {
            last = first + 1 + (size - 2 * length_ - 2) * (8 + (plan.launch * 0x9E3779B9U >> 29U)) / 16;
        } else {
            partner_ = trial_->unpaired.exchange(0, std::memory_order_relaxed);
            second = partner_ == 0;
            times_[0] = now();
        }
    }

    FERRY_DETAIL_OUTLINE bool nextInTrial() {
        if (length_ == 0) {
            Nanoseconds const each = (now() - times_[0]) / (last - first) + 1;
            second ? trial_->unpaired.store(each, std::memory_order_relaxed) : trial_->vote(partner_, each);
            return false;
        }
        times_[done_++] = now();
        first = last;
        if (done_ < 3) {
            last += length_;
            second = !second;
        } else {
            Nanoseconds const other = times_[1] - times_[0];
            Nanoseconds const usual = times_[2] - times_[1];
            detail::exchange(trial_, nullptr)->vote(second ? usual : other, second ? other : usual);
            last = end_;
        }
        return true;
    }

    CopyTrials* trial_ = nullptr;
    Index end_ = 0;
    Index length_ = 0; // of each of the pair; 0 in a piece that is too short
    Nanoseconds partner_ = 0;
    Nanoseconds times_[3] = {};
    int done_ = 0;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
FERRY_DETAIL_END_BOOKKEEPING
