// The atoms on a device, and a time step of all of them.
#pragma once

#include "physics.hpp"

#include <ferry/algorithm.hpp>

#include <vector>

namespace particles {

/// A structure of Arrays. Kernels take it as it is, and a copy shares the memory.
template <class Acc>
struct Atoms {
    ferry::Array<Vector, 1, Acc> positions;
    ferry::Array<Vector, 1, Acc> velocities;
    ferry::Array<Index, 1, Acc> ids; // an atom keeps its id, wherever it is sorted to

    /// Memory from a queue's pool is cheap enough to take in every step.
    static Atoms allocate(ferry::Queue<Acc> const& queue, Index count) {
        return {ferry::allocate<Vector>(queue, count, "positions"), ferry::allocate<Vector>(queue, count, "velocities"),
                ferry::allocate<Index>(queue, count, "ids")};
    }

    Index size() const { return ids.size(); }
};

/// A copy of a simulation on the host.
struct Snapshot {
    std::vector<Vector> positions;
    std::vector<Vector> velocities;
    std::vector<Index> ids;
    std::vector<Vector> forces;
    std::vector<double> mass;

    Snapshot(Channel const& channel, Index atoms)
        : positions(atoms), velocities(atoms), ids(atoms), forces(atoms), mass(channel.nodes()) {}
};

struct Create {
    template <class Acc>
    FERRY_FN void operator()(int site, Channel const& channel, Atoms<Acc> const& atoms, Index first,
                             Index firstId) const {
        Atom const atom = makeAtom(channel, site, firstId + site);
        atoms.positions[first + site] = atom.position;
        atoms.velocities[first + site] = atom.velocity;
        atoms.ids[first + site] = firstId + site;
    }
};

struct KickAndDrift {
    FERRY_FN void operator()(Index i, Channel const& channel, Span<Vector> positions, Span<Vector> velocities,
                             Span<Vector const> forces) const {
        velocities[i] = kicked({positions[i], velocities[i]}, forces[i]);
        positions[i] = drifted(channel, {positions[i], velocities[i]});
    }
};

template <class Acc>
struct Stays {
    Channel channel;
    ferry::Array<Vector const, 1, Acc> positions;

    FERRY_FN bool operator()(int i) const { return channel.holds(positions[i]); }
};

struct FindCell {
    Channel channel;

    FERRY_FN int operator()(Vector const& position) const { return channel.cellOf(position); }
};

/// What three calls of `gather` would do, in one launch.
struct Reorder {
    template <class Acc>
    FERRY_FN void operator()(Index i, Atoms<Acc> const& to, Atoms<Acc> const& from, Span<int const> order) const {
        int const old = order[i];
        to.positions[i] = from.positions[old];
        to.velocities[i] = from.velocities[old];
        to.ids[i] = from.ids[old];
    }
};

/// Each atom sums up its own force. That works out each pair twice, and needs no atomics.
struct FindForce {
    FERRY_FN void operator()(int i, Channel const& channel, Span<Vector> forces, Span<Vector const> positions,
                             Span<int const> starts) const {
        forces[i] = forceOn(i, channel, positions, starts);
    }
};

/// Many atoms add to one node. An Accumulator makes that safe, in the way that suits the device.
struct KickAndDeposit {
    FERRY_FN void operator()(Index i, Channel const& channel, Span<Vector const> positions, Span<Vector> velocities,
                             Span<Vector const> forces, ferry::Accumulator<double> mass) const {
        velocities[i] = kicked({positions[i], velocities[i]}, forces[i]);
        shareMass(channel, positions[i], [&](int node, double share) { mass.add(node, share); });
    }
};

template <class Acc>
class Simulation {
public:
    /// Fills the channel.
    Simulation(ferry::Queue<Acc> const& queue, Channel const& channel)
        : queue_(queue), channel_(channel), starts_(ferry::allocate<int>(queue, channel.cells() + 1, "starts")),
          mass_(ferry::allocate<double>(queue, channel.nodes(), "mass")), atoms_(Atoms<Acc>::allocate(queue, 0)) {
        ferry::fill(queue_, mass_, 0);
        addLayers(channel.layers);
        sortByCell();
        findForces();
    }

    /// Only enqueues, except in a step that changes the number of atoms.
    void step() {
        ferry::forEach(queue_, atoms_.size(), KickAndDrift{}, channel_, atoms_.positions, atoms_.velocities, forces_);
        if (++steps_ % stepsPerLayer == 0) {
            removeLeavers();
            addLayers(1);
        }
        sortByCell();
        findForces();
        ferry::forEach(queue_, atoms_.size(), KickAndDeposit{}, channel_, atoms_.positions, atoms_.velocities, forces_,
                       ferry::accumulateInto(mass_));
    }

    Snapshot snapshot() const {
        Snapshot copy(channel_, atoms_.size());
        ferry::memcpy(queue_, copy.positions, atoms_.positions);
        ferry::memcpy(queue_, copy.velocities, atoms_.velocities);
        ferry::memcpy(queue_, copy.ids, atoms_.ids);
        ferry::memcpy(queue_, copy.forces, forces_);
        ferry::memcpy(queue_, copy.mass, mass_);
        queue_.wait();
        return copy;
    }

private:
    /// The source. `resize` keeps the atoms that there are.
    void addLayers(Index layers) {
        Index const old = atoms_.size();
        Index const added = layers * channel_.atomsPerLayer();
        ferry::resize(queue_, atoms_.positions, old + added);
        ferry::resize(queue_, atoms_.velocities, old + added);
        ferry::resize(queue_, atoms_.ids, old + added);
        ferry::forEach(queue_, added, Create{}, channel_, atoms_, old, nextId_);
        nextId_ += added;
    }

    /// The sink. It lists the atoms that stay, and gathers each Array through that list.
    void removeLeavers() {
        auto const all = ferry::allocate<int>(queue_, atoms_.size(), "all");
        auto const list = ferry::allocate<int>(queue_, atoms_.size(), "list");
        ferry::iota(queue_, all);
        Index const count = ferry::copyIf(queue_, list, all, Stays<Acc>{channel_, atoms_.positions}); // waits
        auto const staying = list.subView(0, count);
        auto const kept = Atoms<Acc>::allocate(queue_, count);
        ferry::gather(queue_, kept.positions, atoms_.positions, staying);
        ferry::gather(queue_, kept.velocities, atoms_.velocities, staying);
        ferry::gather(queue_, kept.ids, atoms_.ids, staying);
        atoms_ = kept; // the queue keeps the old memory for as long as its work needs it
    }

    /// Makes the cell lists. The atoms themselves move, so that neighbours in space are neighbours in memory.
    void sortByCell() {
        auto const cells = ferry::allocate<int>(queue_, atoms_.size(), "cells");
        auto const order = ferry::allocate<int>(queue_, atoms_.size(), "order");
        auto const sorted = Atoms<Acc>::allocate(queue_, atoms_.size());
        ferry::transform(queue_, cells, FindCell{channel_}, atoms_.positions);
        ferry::binBy(queue_, starts_, order, cells);
        ferry::forEach(queue_, atoms_.size(), Reorder{}, sorted, atoms_, order);
        atoms_ = sorted;
    }

    void findForces() {
        forces_ = ferry::allocate<Vector>(queue_, atoms_.size(), "forces");
        ferry::forEach(queue_, atoms_.size(), FindForce{}, channel_, forces_, atoms_.positions, starts_);
    }

    ferry::Queue<Acc> queue_;
    Channel channel_;
    ferry::Array<int, 1, Acc> starts_;  // where the atoms of each cell begin
    ferry::Array<double, 1, Acc> mass_; // at each node, summed over all steps
    Atoms<Acc> atoms_;
    ferry::Array<Vector, 1, Acc> forces_;
    Index steps_ = 0;
    Index nextId_ = 0;
};

} // namespace particles
