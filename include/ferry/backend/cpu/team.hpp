// A team of threads that stays together over several brief loops, where a queue holds them in a row. OpenMP and oneTBB
// take longer to start and join a team than many loops take to run; here a loop starts with one store.
#pragma once

#include <ferry/backend/cpu/shares.hpp>
#include <ferry/support/floating_point.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Seat 0 is the leader's. No helper need ever come: whoever is there does the shares of the empty seats.
class Team {
public:
    explicit Team(int size) : size_(size), seats_(new Seat[static_cast<std::size_t>(size)]) {}
    Team(Team const&) = delete;
    Team& operator=(Team const&) = delete;
    ~Team() { delete[] seats_; }

    int size() const { return size_; }

    /// Has all shares run. False, with nothing done, where the team has been dismissed.
    FERRY_DETAIL_OUTLINE bool lead(Shares& shares, FloatingPointMode const& mode) {
        shares_ = &shares;
        mode_ = mode;
        Round const round = led_ + 2;
        if (Round before = led_; !round_.compareExchange(before, round)) {
            return false;
        }
        led_ = round;
        takeOwn(0, round);
        Patience patience;
        for (int seat = 1; seat < size_; ++seat) {
            while (seats_[seat].reached.load(std::memory_order_acquire) <= round) {
                if (patience.wait() > lateness || vacant(seat)) {
                    if (!waitedInVain_.load(std::memory_order_relaxed)) {
                        waitedInVain_.store(true, std::memory_order_relaxed);
                    }
                    take(seat, round);
                }
            }
        }
        return true;
    }

    /// What a helper does when it has had no work for long. One that has other work must not stay, as that may be what
    /// a kernel waits for.
    enum class Idle { stays, dismisses };

    /// Returns when the team is dismissed.
    FERRY_DETAIL_OUTLINE void help(int seat, Idle idle) {
        seats_[seat].filled.store(true, std::memory_order_relaxed);
        for (Round done = 0;;) {
            Round round = done;
            for (Patience patience; round == done; round = round_.load(std::memory_order_acquire)) {
                if (patience.wait() > millisecond && idle == Idle::dismisses) {
                    dismiss();
                }
            }
            if (round == dismissed) {
                return;
            }
            takeOwn(seat, round);
            done = round;
        }
    }

    void dismiss() { round_.store(dismissed, std::memory_order_release); }

    /// How many loops it has run.
    int loops() const { return static_cast<int>(led_ / 2); }

private:
    using Round = std::uint64_t; // twice the number of a loop

    static constexpr Round dismissed = 1;
    static constexpr Nanoseconds lateness = 20 * microsecond; // of a helper that has probably lost its core

    struct Seat {
        alignas(128) Atomic<bool> filled{false};
        alignas(128) Atomic<Round> reached{0}; // the round whose share has been taken, and one more when that is done
    };

    /// Spins at first, then gives way to other threads, and at last naps. If it gave way before a helper is late, two
    /// that have landed on one core would take turns there, and each loop would take three times as long.
    class Patience {
    public:
        /// Waits a moment, and returns about how long it has in all.
        FERRY_DETAIL_OUTLINE Nanoseconds wait() {
            constexpr int spinsForEachLook = 16;
            if (waited_ > 2 * millisecond) {
                timespec const nap{0, 50 * microsecond};
                ::nanosleep(&nap, nullptr);
            } else if (waited_ > 50 * microsecond) {
                ::sched_yield();
            } else if (++spins_ % spinsForEachLook != 0) {
#ifdef __x86_64__
                __builtin_ia32_pause();
#endif
                return waited_;
            }
            Nanoseconds const time = now();
            start_ = start_ == 0 ? time : start_;
            return waited_ = time - start_;
        }

    private:
        int spins_ = 0;
        Nanoseconds start_ = 0;
        Nanoseconds waited_ = 0;
    };

    /// At first a share is left to a helper that may be on its way, since that one's cache has the data.
    bool vacant(int seat) const {
        return waitedInVain_.load(std::memory_order_relaxed) && !seats_[seat].filled.load(std::memory_order_relaxed);
    }

    /// A thread has the share of its seat, and those of the vacant ones that follow.
    FERRY_DETAIL_OUTLINE void takeOwn(int seat, Round round) {
        do {
            take(seat, round);
        } while (++seat < size_ && vacant(seat));
    }

    /// Runs the share of `seat`, unless another thread has taken it. Only then is the loop sure to be there still.
    FERRY_DETAIL_OUTLINE void take(int seat, Round round) {
        Atomic<Round>& reached = seats_[seat].reached;
        if (Round seen = reached.load(std::memory_order_relaxed);
            seen < round && reached.compareExchange(seen, round)) {
            if (seat < shares_->count()) {
                WithFloatingPoint const scope(mode_);
                shares_->run(seat);
            }
            reached.store(round + 1, std::memory_order_release);
        }
    }

    // One cache line tells a helper all about a loop.
    alignas(128) Atomic<Round> round_{0};
    Shares* shares_ = nullptr;
    FloatingPointMode mode_;
    Round led_ = 0;
    int size_;
    Atomic<bool> waitedInVain_{false};
    Seat* seats_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
