// What OpenMP adds to the CPU back end: a parallel loop.
#pragma once

#include <ferry/backend/cpu/tags.hpp>
#include <ferry/contract/thread_settings.hpp>
#include <ferry/support/first_exception.hpp>

#ifdef _OPENMP
#include <omp.h>

namespace ferry::detail {

class FERRY_DETAIL_SHARED OpenMpDriver final : public backend::Driver {
public:
    OpenMpDriver() : Driver(OpenMp::name, 0) {
        properties.processors = omp_get_max_threads();
        properties.driverVersion = format("OpenMP %d", _OPENMP);
    }

    // Equal contiguous shares, so that every loop over one extent gives a thread the pages that it touched first.
    void parallelFor(Index count, backend::Loop const& loop) override {
        if (count == 1) {
            loop(0, 1);
            return;
        }
        FirstException failure;
        int const shares = omp_get_max_threads();
        FloatingPointMode const mode = FloatingPointMode::current();
        WithFloatingPoint const forNewThreads(WithSettings::ownFloatingPoint());
#pragma omp parallel for schedule(static) firstprivate(loop, mode)
        for (int share = 0; share < shares; ++share) {
            Index const begin = shareStart(count, shares, share);
            Index const end = shareStart(count, shares, share + 1);
            if (begin < end) {
                WithFloatingPoint const scope(mode);
                failure.guard([&] { loop(begin, end); });
            }
        }
        failure.rethrow();
    }

#ifdef _LIBGOMP_OMP_LOCK_DEFINED
    // libgomp keeps a team for each thread that has led one, and all teams stop spinning while they outnumber the
    // cores.
    void rest() noexcept override { omp_pause_resource(omp_pause_soft, omp_get_initial_device()); }
#endif
};

__attribute__((constructor(101))) static void linkOpenMp() {
    linkedDrivers<OpenMp> = backend::singleDriver<OpenMpDriver>;
    // libgomp would wait for the parent's team. A queue's own thread starts a new one.
    pthread_atfork(nullptr, nullptr, [] { lostItsTeam = true; });
}

} // namespace ferry::detail
#endif
