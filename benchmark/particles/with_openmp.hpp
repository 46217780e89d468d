// The example `particles` in plain OpenMP. Atoms are counted into their cells with atomics.
#pragma once

#include "../../example/particles/simulation.hpp"

#include <algorithm>
#include <numeric>

namespace bench::dynamics {

using namespace particles;

class WithOpenMp {
public:
    explicit WithOpenMp(Channel const& channel)
        : channel_(channel), now_(channel, 0), spare_(channel, 0), starts_(channel.cells() + 1) {
        addLayers(channel.layers);
        sortByCell();
        findForces();
    }

    void step() {
        kickAndDrift();
        if (++steps_ % stepsPerLayer == 0) {
            removeLeavers();
            addLayers(1);
        }
        sortByCell();
        findForces();
        kickAndDeposit();
    }

    static void wait() {}
    Snapshot const& snapshot() const { return now_; }

private:
    int size() const { return static_cast<int>(now_.ids.size()); }

    static void resize(Snapshot& atoms, int count) {
        atoms.positions.resize(count);
        atoms.velocities.resize(count);
        atoms.ids.resize(count);
    }

    void kickAndDrift() {
        Channel const channel = channel_;
        Vector* __restrict const positions = now_.positions.data();
        Vector* __restrict const velocities = now_.velocities.data();
        Vector const* __restrict const forces = now_.forces.data();
#pragma omp parallel for firstprivate(channel)
        for (int i = 0; i < size(); ++i) {
            velocities[i] = kicked({positions[i], velocities[i]}, forces[i]);
            positions[i] = drifted(channel, {positions[i], velocities[i]});
        }
    }

    /// The last atom fills each hole, since the sort comes next.
    void removeLeavers() {
        int count = size();
        for (int i = count - 1; i >= 0; --i) {
            if (!channel_.holds(now_.positions[i])) {
                --count;
                now_.positions[i] = now_.positions[count];
                now_.velocities[i] = now_.velocities[count];
                now_.ids[i] = now_.ids[count];
            }
        }
        resize(now_, count);
    }

    void addLayers(int layers) {
        int const old = size();
        int const added = layers * channel_.atomsPerLayer();
        resize(now_, old + added);
#pragma omp parallel for
        for (int site = 0; site < added; ++site) {
            Atom const atom = makeAtom(channel_, site, nextId_ + site);
            now_.positions[old + site] = atom.position;
            now_.velocities[old + site] = atom.velocity;
            now_.ids[old + site] = nextId_ + site;
        }
        nextId_ += added;
    }

    void sortByCell() {
        Channel const channel = channel_;
        int const count = size();
        resize(spare_, count);
        cells_.resize(count);
        ranks_.resize(count);
        std::fill(starts_.begin(), starts_.end(), 0);
        int* const starts = starts_.data();
#pragma omp parallel firstprivate(channel)
        {
#pragma omp for
            for (int i = 0; i < count; ++i) {
                int const cell = channel.cellOf(now_.positions[i]);
                int rank = 0;
#pragma omp atomic capture
                rank = starts[cell]++;
                cells_[i] = cell;
                ranks_[i] = rank;
            }
#pragma omp single
            std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), 0);
#pragma omp for nowait
            for (int i = 0; i < count; ++i) {
                int const to = starts[cells_[i]] + ranks_[i];
                spare_.positions[to] = now_.positions[i];
                spare_.velocities[to] = now_.velocities[i];
                spare_.ids[to] = now_.ids[i];
            }
        }
        now_.positions.swap(spare_.positions);
        now_.velocities.swap(spare_.velocities);
        now_.ids.swap(spare_.ids);
    }

    void findForces() {
        now_.forces.resize(size());
        Channel const channel = channel_;
        Vector* __restrict const forces = now_.forces.data();
        Vector const* const positions = now_.positions.data();
        int const* const starts = starts_.data();
#pragma omp parallel for firstprivate(channel, positions, starts)
        for (int i = 0; i < size(); ++i) {
            forces[i] = forceOn(i, channel, positions, starts);
        }
    }

    void kickAndDeposit() {
        Channel const channel = channel_;
        Vector const* __restrict const positions = now_.positions.data();
        Vector* __restrict const velocities = now_.velocities.data();
        Vector const* __restrict const forces = now_.forces.data();
        double* const total = now_.mass.data();
#pragma omp parallel firstprivate(channel)
        {
            std::vector<double> mass(channel.nodes());
#pragma omp for nowait
            for (int i = 0; i < size(); ++i) {
                velocities[i] = kicked({positions[i], velocities[i]}, forces[i]);
                shareMass(channel, positions[i], [&](int node, double share) { mass[node] += share; });
            }
            for (std::size_t node = 0; node < mass.size(); ++node) {
                if (mass[node] != 0) { // a thread's atoms lie in one slab
#pragma omp atomic
                    total[node] += mass[node];
                }
            }
        }
    }

    Channel channel_;
    Snapshot now_;
    Snapshot spare_;
    std::vector<int> starts_;
    std::vector<int> cells_;
    std::vector<int> ranks_; // of each atom in its cell
    int steps_ = 0;
    Index nextId_ = 0;
};

} // namespace bench::dynamics
