// The whole time step of example/hydro, against the same scheme without ferry. All share its physics.hpp.
#pragma once

#include "../../example/hydro/ranks.hpp"
#include "../kernels.hpp"

namespace bench::flow {

using hydro::Conserved;
using hydro::Gas;
using hydro::Profile;

inline constexpr int halo = hydro::halo;

/// What a hand-written step works on: `side` x `side` cells in each field, of which `halo` at each end are the rim.
struct Fields {
    int side;
    double cellWidth;
    Conserved* cells;
    Gas* gas;
    Profile* profiles;
    Conserved* west;
    Conserved* south;
};

/// Gas at rest in small tiles of two pressures, so that there are shocks everywhere.
struct Tiles {
    FERRY_FN Gas operator()(Vec<2> at) const { return {1, 0, 0, (at[0] / 7 + at[1] / 5) % 2 == 0 ? 1 : 0.1}; }
};

/// Zero at the start, so all of it comes from the steps.
struct Motion {
    FERRY_FN double operator()(Index i, Index j, Span<Conserved const, 2> cells) const {
        return ferry::math::abs(cells(i, j).momentumX) * static_cast<double>(1 + i % 3) +
               ferry::math::abs(cells(i, j).momentumY) * static_cast<double>(4 + j % 3);
    }
};

/// `Hand{}.step(fields)` takes one step, and `Hand::wait()` waits for it. Both sides advance the same cells.
template <class Acc, class Hand>
void addRow(int size, int steps) {
    add(std::string(Acc::name) + " hydro step, " + std::to_string(size) + " x " + std::to_string(size), "us", 0.95,
        [=](Row& row) {
            ferry::Queue<Acc> const queue;
            hydro::Domain const domain{{size, size}, 1.0 / size};
            hydro::Solver<Acc> const solver(queue, domain);
            Vec<2> const extent = solver.cells().extent();
            auto const gas = ferry::allocate<Gas>(queue, extent);
            auto const profiles = ferry::allocate<Profile>(queue, extent);
            auto const west = ferry::allocate<Conserved>(queue, extent);
            auto const south = ferry::allocate<Conserved>(queue, extent);
            Fields const fields{size + 2 * halo, domain.cellWidth, solver.cells().data(), gas.data(),
                                profiles.data(), west.data(),      south.data()};
            Hand const hand{};

            Contest contest{repeated(
                                steps, [&] { solver.step(hydro::OneRank{}, hydro::infinity); }, [&] { queue.wait(); }),
                            {repeated(
                                steps, [&] { hand.step(fields); }, Hand::wait)},
                            static_cast<double>(steps)};
            contest.reset = [&] { solver.start(Tiles{}), queue.wait(); };
            contest.digest = [&] {
                return ferry::transformReduce(queue, domain.cells, 0.0, ferry::Plus{}, Motion{},
                                              ferry::readOnly(solver.block()));
            };
            contest.resetsEachRun = true;
            contest.rounds = 9;
            row.measure(contest);
        });
}

} // namespace bench::flow
