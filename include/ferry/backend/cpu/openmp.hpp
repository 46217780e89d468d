// What OpenMP adds to the CPU back end: a parallel loop.
#pragma once

#include <ferry/backend/cpu/tags.hpp>
#include <ferry/contract/thread_settings.hpp>

#ifdef _OPENMP
#include <ferry/backend/cpu/shares.hpp>

#include <omp.h>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

class FERRY_DETAIL_SHARED OpenMpDriver final : public backend::Driver {
public:
    OpenMpDriver() : Driver(OpenMp::name, 0, "OpenMP " FERRY_DETAIL_TEXT_OF(_OPENMP)) {
        properties.processors = omp_get_max_threads();
    }

    void parallelFor(Index count, backend::Loop const& loop) override {
        Shares shares(count, loop, omp_get_max_threads());
        if (shares.runAlone()) {
            return;
        }
        int const number = shares.count();
        FloatingPointMode const mode = FloatingPointMode::current();
        WithFloatingPoint const forNewThreads(WithSettings::ownFloatingPoint());
#pragma omp parallel for schedule(static) firstprivate(mode)
        for (int share = 0; share < number; ++share) {
            WithFloatingPoint const scope(mode);
            shares.run(share);
        }
        shares.finish();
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
#endif
