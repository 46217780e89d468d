// A step done again on the host, by brute force: with no cells, and with formulas of its own.
#pragma once

#include "simulation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace particles {

/// How far a step is from what it should be. Errors are relative where the value is above 1.
struct Findings {
    /// Rounding stays far below this, and one missed pair is far above it, even at 0.9999 of the cutoff.
    static constexpr double tolerance = 1e-8;

    bool sameAtoms = false;
    double motion = 0;
    double force = 0;
    double deposit = 0;

    bool right() const { return sameAtoms && motion < tolerance && force < tolerance && deposit < tolerance; }
};

class Audit {
public:
    explicit Audit(Channel const& channel)
        : channel_(channel), ids_(Index{channel.layers} * channel.atomsPerLayer()), made_(std::ssize(ids_)) {
        std::iota(ids_.begin(), ids_.end(), 0);
    }

    Index made() const { return made_; }
    Index removed() const { return made_ - std::ssize(ids_); }

    /// Must be given every step in which the source and the sink act, since it keeps its own list of the atoms.
    Findings check(Index step, Snapshot const& before, Snapshot const& after) {
        std::vector<Index> const was = placesById(before);
        std::vector<Index> const is = placesById(after);
        if (!hasOurAtoms(before, was)) {
            return {};
        }
        std::vector<Atom> const expected = advance(before, was, step % stepsPerLayer == 0);
        if (!hasOurAtoms(after, is)) {
            return {};
        }
        Findings found{.sameAtoms = true};
        for (std::size_t n = 0; n < is.size(); ++n) {
            auto const [position, velocity] = expected[n];
            double const kick = position.x < inlet ? 0 : timeStep / 2;
            note(found.motion, nearest(after.positions[is[n]] - position).squared(), 0);
            note(found.motion, (after.velocities[is[n]] - velocity - after.forces[is[n]] * kick).squared(), 0);
        }
        // In a large channel all pairs would take hours, so there a sample of the atoms meets all others.
        for (std::size_t n = 0; n < is.size(); n += 1 + is.size() * is.size() / mostPairs) {
            Vector const force = forceFromAll(after.positions, is[n]);
            note(found.force, (after.forces[is[n]] - force).squared(), force.squared());
        }
        std::vector<double> mass = before.mass;
        for (Atom const& atom : expected) {
            deposit(mass, atom.position);
        }
        for (std::size_t node = 0; node < mass.size(); ++node) {
            note(found.deposit, std::pow(after.mass[node] - mass[node], 2), std::pow(mass[node], 2));
        }
        return found;
    }

    /// Where the atoms are in a snapshot, from the lowest id to the highest.
    static std::vector<Index> placesById(Snapshot const& snapshot) {
        std::vector<Index> places(snapshot.ids.size());
        std::iota(places.begin(), places.end(), 0);
        std::sort(places.begin(), places.end(), [&](Index a, Index b) { return snapshot.ids[a] < snapshot.ids[b]; });
        return places;
    }

private:
    static constexpr std::size_t mostPairs = 20'000'000;

    /// A NaN stays, and fails every comparison.
    static void note(double& worst, double errorSquared, double valueSquared) {
        double const error = std::sqrt(errorSquared / std::max(1.0, valueSquared));
        worst = error > worst || std::isnan(error) ? error : worst;
    }

    bool hasOurAtoms(Snapshot const& snapshot, std::vector<Index> const& places) const {
        return std::equal(ids_.begin(), ids_.end(), places.begin(), places.end(),
                          [&](Index id, Index place) { return id == snapshot.ids[place]; });
    }

    /// The atoms after the first kick, the drift, the sink and the source, in the order of the new `ids_`.
    std::vector<Atom> advance(Snapshot const& before, std::vector<Index> const& places, bool exchanges) {
        std::vector<Atom> atoms;
        ids_.clear();
        for (Index const i : places) {
            Atom atom{before.positions[i], before.velocities[i]};
            if (atom.position.x < inlet) {
                atom.position.x += spacing / stepsPerLayer;
            } else {
                atom.position = atom.position + atom.velocity * timeStep + before.forces[i] * (timeStep * timeStep / 2);
                atom.velocity = atom.velocity + before.forces[i] * (timeStep / 2);
            }
            if (!exchanges || atom.position.x < channel_.along.length) {
                atoms.push_back(atom);
                ids_.push_back(before.ids[i]);
            }
        }
        for (int site = 0; exchanges && site < channel_.atomsPerLayer(); ++site) {
            atoms.push_back(makeAtom(channel_, site, made_));
            ids_.push_back(made_++);
        }
        return atoms;
    }

    /// The shortest of a distance's periodic images.
    Vector nearest(Vector const& apart) const {
        double const period = channel_.across.length;
        return {apart.x, apart.y - period * std::round(apart.y / period),
                apart.z - period * std::round(apart.z / period)};
    }

    Vector forceFromAll(std::vector<Vector> const& positions, Index i) const {
        auto const overDistance = [](double r) { return 48 * std::pow(r, -14) - 24 * std::pow(r, -8); };
        Vector force{};
        for (Index j = 0; j < std::ssize(positions); ++j) {
            Vector const apart = nearest(positions[i] - positions[j]);
            if (double const r = std::sqrt(apart.squared()); r < cutoff && j != i) {
                force = force + apart * (overDistance(r) - overDistance(cutoff));
            }
        }
        return force;
    }

    /// Along each axis, a node's share falls from 1 at the node to 0 a cell away.
    void deposit(std::vector<double>& mass, Vector const& at) const {
        int const rows = channel_.across.cells;
        double const x = std::min(at.x / channel_.along.length, 1.0) * channel_.along.cells;
        double const y = at.y / channel_.across.length * rows + rows; // a period further, where it is positive
        double const z = at.z / channel_.across.length * rows + rows;
        for (auto k = static_cast<int>(z); k < z + 1; ++k) {
            for (auto j = static_cast<int>(y); j < y + 1; ++j) {
                for (auto i = static_cast<int>(x); i < x + 1; ++i) {
                    mass.at(channel_.node(i, j % rows, k % rows)) +=
                        (1 - std::abs(x - i)) * (1 - std::abs(y - j)) * (1 - std::abs(z - k));
                }
            }
        }
    }

    Channel channel_;
    std::vector<Index> ids_; // of the atoms that there should be, ascending
    Index made_;
};

} // namespace particles
