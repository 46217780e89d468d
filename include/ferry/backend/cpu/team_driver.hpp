// What the drivers of OpenMP and oneTBB have in common: which threads run a loop.
#pragma once

#include <ferry/backend/cpu/team.hpp>
#include <ferry/contract/thread_settings.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// The team that the calling thread leads, between its loops. Only the kernels of its own queue run then.
FERRY_DETAIL_STATE inline thread_local Team* standingTeam = nullptr;

/// `Own` has these static functions, of which the others are called inside the first:
///   inPlace(f)                 calls `f` where the running work is to find its threads
///   teamSize()
///   runShares(shares, mode)    on a team of their own
///   gather(team, lead)         runs `lead` on this thread, and `team.help` on the others
template <class Own>
class FERRY_DETAIL_SHARED TeamDriver : public backend::Driver {
    friend Own;
    FERRY_DETAIL_INLINE TeamDriver(std::string_view accelerator, char const* version)
        : Driver(accelerator, 0, version) {}

public:
    void parallelFor(Index count, backend::Loop const& loop) override {
        FloatingPointMode const mode = FloatingPointMode::current();
        WithFloatingPoint const forNewThreads(WithSettings::ownFloatingPoint());
        Own::inPlace([&] { run(count, loop, mode); });
    }

private:
    FERRY_DETAIL_INLINE void run(Index count, backend::Loop const& loop, FloatingPointMode const& mode) {
        struct Borrowed { // a kernel may wait for another queue, and so run its loops
            Team* team = detail::exchange(standingTeam, nullptr);
            ~Borrowed() { standingTeam = team; }
        } const borrowed;
        Team* const team = borrowed.team;
        Shares shares(count, loop, team != nullptr ? team->size() : Own::teamSize());
        if (WithFloatingPoint const scope(mode); shares.runAlone(solo_)) {
            return;
        }
        bool const kept = team != nullptr && team->lead(shares, mode);
        if (!kept) {
            Own::runShares(shares, mode);
        }
        offer(shares.finish(kept));
    }

    /// A team is kept for as long as loops are brief.
    FERRY_DETAIL_INLINE void offer(Nanoseconds longestShare) {
        if (int const left = loopsToSitOut_.load(std::memory_order_relaxed); left > 0) {
            loopsToSitOut_.store(left - 1, std::memory_order_relaxed);
        } else if (auto* const wanted = longestShare < 500 * microsecond ? keep : nullptr;
                   keepTeam.load(std::memory_order_relaxed) != wanted) {
            keepTeam.store(wanted, std::memory_order_relaxed);
        }
    }

    static void keep(backend::Driver& driver, backend::Loop const& steps) noexcept {
        int loops = 0;
        WithFloatingPoint const forNewThreads(WithSettings::ownFloatingPoint());
        try {
            Own::inPlace([&] {
                Team team(Own::teamSize());
                auto const lead = [&](Index begin, Index end) {
                    Team* const outer = detail::exchange(standingTeam, &team);
                    steps(begin, end);
                    standingTeam = outer;
                    team.dismiss();
                };
                Own::gather(team, backend::Loop(lead));
                loops = team.loops();
            });
        } catch (std::bad_alloc const&) { // NOLINT(bugprone-empty-catch): the steps are left to the caller
        }
        if (loops == 0) { // all ran alone, and the team was started for nothing
            static_cast<TeamDriver&>(driver).loopsToSitOut_.store(16, std::memory_order_relaxed);
            driver.keepTeam.store(nullptr, std::memory_order_relaxed);
        }
    }

    Atomic<int> loopsToSitOut_{0};
    Solo solo_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
