// What OpenMP adds to the CPU back end: a parallel loop.
#pragma once

#include <ferry/backend/cpu/tags.hpp>
#include <ferry/contract/thread_settings.hpp>

#ifdef _OPENMP
#include <ferry/backend/cpu/team_driver.hpp>

#include <omp.h>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class FERRY_DETAIL_SHARED OpenMpDriver final : public TeamDriver<OpenMpDriver> {
public:
    OpenMpDriver() : TeamDriver(OpenMp::name, "OpenMP " FERRY_DETAIL_TEXT_OF(_OPENMP)) {
        properties.processors = teamSize();
    }

    template <class F>
    FERRY_DETAIL_INLINE static void inPlace(F const& f) {
        f();
    }

    static int teamSize() { return omp_get_max_threads(); }

    static void runShares(Shares& shares, FloatingPointMode const mode) {
        int const number = shares.count();
#pragma omp parallel for schedule(static) firstprivate(mode)
        for (int share = 0; share < number; ++share) {
            WithFloatingPoint const scope(mode);
            shares.run(share);
        }
    }

    static void gather(Team& team, backend::Loop const& lead) {
#pragma omp parallel
        if (int const seat = omp_get_thread_num(); seat == 0) {
            lead(0, 1);
        } else {
            team.help(seat, Team::Idle::stays);
        }
    }

#ifdef _LIBGOMP_OMP_LOCK_DEFINED
    // libgomp keeps a team for each thread that has led one, and all teams stop spinning while they outnumber the
    // cores.
    void rest() noexcept override { omp_pause_resource(omp_pause_soft, omp_get_initial_device()); }
#endif
};

__attribute__((constructor(101))) static void linkOpenMp() {
    linkDrivers<OpenMp>(backend::singleDriver<OpenMpDriver>);
    // libgomp would wait for the parent's team. A queue's own thread starts a new one.
    pthread_atfork(nullptr, nullptr, [] { lostItsTeam = true; });
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
#endif
