// The time step of example/hydro in plain OpenMP.
#pragma once

#include "rows.hpp"

namespace bench::flow {

struct ByOpenMp {
    static void wait() {}

    static void step(Fields const& fields) {
        int const n = fields.side;
        int const end = n - halo;
        Conserved* __restrict__ const cells = fields.cells;
        Gas* __restrict__ const gas = fields.gas;
        Profile* __restrict__ const profiles = fields.profiles;
        Conserved* __restrict__ const west = fields.west;
        Conserved* __restrict__ const south = fields.south;

#pragma omp parallel for
        for (int j = 0; j < n; ++j) {
            for (int depth = 0; depth < halo; ++depth) {
                cells[(halo - 1 - depth) * n + j] = hydro::mirroredY(cells[(halo + depth) * n + j]);
                cells[(end + depth) * n + j] = hydro::mirroredY(cells[(end - 1 - depth) * n + j]);
            }
        }
#pragma omp parallel for
        for (int i = 0; i < n; ++i) {
            for (int depth = 0; depth < halo; ++depth) {
                cells[i * n + halo - 1 - depth] = hydro::mirroredX(cells[i * n + halo + depth]);
                cells[i * n + end + depth] = hydro::mirroredX(cells[i * n + end - 1 - depth]);
            }
        }
#pragma omp parallel for
        for (int at = 0; at < n * n; ++at) {
            gas[at] = hydro::gasOf(cells[at]);
        }
        double speed = 0;
#pragma omp parallel for reduction(max : speed)
        for (int i = halo; i < end; ++i) {
            for (int at = i * n + halo; at < i * n + end; ++at) {
                speed = ferry::math::max(speed, hydro::signalSpeed(gas[at]));
            }
        }
        double const ratio = hydro::courant * fields.cellWidth / speed / fields.cellWidth; // rounded as the solver's
#pragma omp parallel for
        for (int i = halo - 1; i <= end; ++i) {
            for (int at = i * n + halo - 1; at <= i * n + end; ++at) {
                profiles[at] = hydro::predicted(gas[at], gas[at - 1], gas[at + 1], gas[at - n], gas[at + n], ratio);
            }
        }
#pragma omp parallel for
        for (int i = halo; i < end; ++i) {
            for (int at = i * n + halo; at <= i * n + end; ++at) {
                west[at] = hydro::fluxX(profiles[at - 1], profiles[at]);
            }
        }
#pragma omp parallel for
        for (int i = halo; i <= end; ++i) {
            for (int at = i * n + halo; at < i * n + end; ++at) {
                south[at] = hydro::fluxY(profiles[at - n], profiles[at]);
            }
        }
#pragma omp parallel for
        for (int i = halo; i < end; ++i) {
            for (int at = i * n + halo; at < i * n + end; ++at) {
                cells[at] = hydro::updated(cells[at], west[at], west[at + 1], south[at], south[at + n], ratio);
            }
        }
    }
};

inline void addOpenMpRows() {
    addRow<ferry::OpenMp, ByOpenMp>(128, 50);
    addRow<ferry::OpenMp, ByOpenMp>(1920, 2);
}

} // namespace bench::flow
