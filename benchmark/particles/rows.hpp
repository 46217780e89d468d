// The time step of the example `particles`, against the same scheme written by hand.
#pragma once

#include "../../example/particles/audit.hpp"
#include "../harness.hpp"

#ifdef __CUDACC__
#include "with_cuda.cuh"
#else
#include "with_openmp.hpp"
#endif

#include <stdexcept>

namespace bench::dynamics {

/// Atom by atom. Their order in a cell differs, and so does the rounding of the forces.
inline void requireSame(Snapshot const& own, Snapshot const& other) {
    auto const require = [](bool holds, char const* what) {
        if (!holds) {
            throw std::runtime_error(std::string("the ") + what + " differ");
        }
    };
    auto const close = [](Vector const& a, Vector const& b) { return (a - b).squared() <= 1e-12 * (1 + b.squared()); };
    require(own.ids.size() == other.ids.size(), "numbers of atoms");
    std::vector<Index> const here = Audit::placesById(own);
    std::vector<Index> const there = Audit::placesById(other);
    for (std::size_t n = 0; n < here.size(); ++n) {
        require(own.ids[here[n]] == other.ids[there[n]], "ids");
        require(close(own.positions[here[n]], other.positions[there[n]]), "positions");
        require(close(own.velocities[here[n]], other.velocities[there[n]]), "velocities");
        require(close(own.forces[here[n]], other.forces[there[n]]), "forces");
    }
    for (std::size_t node = 0; node < own.mass.size(); ++node) {
        require(std::abs(own.mass[node] - other.mass[node]) <= 1e-6, "deposits");
    }
}

/// A run is the steps from one layer to the next, so the source and the sink have their true share of the time.
template <class Acc, class ByHand>
void addRow(int side, int rounds) {
    add(std::string(Acc::name) + " particles, a step of " + std::to_string(side) + "^3 atoms", "us", 0.95,
        [=](Row& row) {
            ferry::Queue<Acc> const queue;
            Simulation<Acc> own(queue, {side, side});
            ByHand other({side, side});
            Contest const contest{.ferry = repeated(
                                      stepsPerLayer, [&] { own.step(); }, [&] { queue.wait(); }),
                                  .baselines = {repeated(
                                      stepsPerLayer, [&] { other.step(); }, ByHand::wait)},
                                  .amount = stepsPerLayer,
                                  .rounds = rounds};
            contest.ferry();
            contest.baselines[0]();
            requireSame(own.snapshot(), other.snapshot()); // now, before chaos has magnified the rounding
            row.measure(contest);
        });
}

template <class Acc, class ByHand>
void addRows() {
    addRow<Acc, ByHand>(16, 15);
    addRow<Acc, ByHand>(Acc::usesHostMemory ? 40 : 128, 5);
}

} // namespace bench::dynamics
