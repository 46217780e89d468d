// What happens to one atom. Lengths, energies and masses are in the units of the Lennard-Jones potential.
//
// A liquid flows along x through a channel that is periodic in y and z. In the inlet a belt carries the atoms at a
// fixed speed, whatever the forces, so that there is always room behind them for the next layer.
#pragma once

#include <ferry/ferry.hpp>

namespace particles {

using ferry::Index;
using ferry::Span;

inline constexpr double cutoff = 2.5; // atoms that are further apart do not feel each other
inline constexpr double timeStep = 0.005;
inline constexpr double spacing = 1.1; // of the lattice on which atoms are made
inline constexpr double inlet = 2 * spacing;
inline constexpr int stepsPerLayer = 25;
inline constexpr double beltSpeed = spacing / (stepsPerLayer * timeStep);

struct Vector {
    double x, y, z;

    FERRY_FN Vector operator+(Vector const& other) const { return {x + other.x, y + other.y, z + other.z}; }
    FERRY_FN Vector operator-(Vector const& other) const { return {x - other.x, y - other.y, z - other.z}; }
    FERRY_FN Vector operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
    FERRY_FN double squared() const { return x * x + y * y + z * z; }
};

/// One direction of the channel, cut into cells that are no shorter than the cutoff.
struct Axis {
    double length;
    int cells = static_cast<int>(length / cutoff);
    double cellsPerLength = cells / length;

    /// What lies beyond an end counts for the cell at that end.
    FERRY_FN int cellOf(double at) const {
        return ferry::math::clamp(static_cast<int>(at * cellsPerLength), 0, cells - 1);
    }

    /// How far into its cell a point lies, from 0 to 1.
    FERRY_FN double fractionOf(double at) const {
        return ferry::math::clamp(at * cellsPerLength - cellOf(at), 0.0, 1.0);
    }

    FERRY_FN double wrap(double at) const { return at < 0 ? at + length : at >= length ? at - length : at; }
    FERRY_FN int wrapCell(int cell) const { return cell < 0 ? cell + cells : cell >= cells ? cell - cells : cell; }

    /// How far the periodic image that `cell` names lies from the real one.
    FERRY_FN double shiftOf(int cell) const { return cell < 0 ? -length : cell >= cells ? length : 0; }
};

struct Channel {
    /// With fewer than three cells across, an atom would meet the same cell on both sides.
    static constexpr int narrowest = 7;

    int width;  // in atoms, along y and along z
    int layers; // of atoms along x, at the start
    Axis along{(layers + 0.5) * spacing};
    Axis across{width * spacing};

    FERRY_FN int atomsPerLayer() const { return width * width; }
    FERRY_FN int cells() const { return along.cells * across.cells * across.cells; }
    FERRY_FN int cell(int x, int y, int z) const { return (z * across.cells + y) * along.cells + x; }
    FERRY_FN int cellOf(Vector const& at) const {
        return cell(along.cellOf(at.x), across.cellOf(at.y), across.cellOf(at.z));
    }

    /// The grid for the density has a node at each corner of a cell.
    FERRY_FN int nodes() const { return (along.cells + 1) * across.cells * across.cells; }
    FERRY_FN int node(int x, int y, int z) const { return (z * across.cells + y) * (along.cells + 1) + x; }

    /// The sink takes the atoms for which this is false.
    FERRY_FN bool holds(Vector const& at) const { return at.x < along.length; }
};

struct Atom {
    Vector position;
    Vector velocity;
};

/// A new atom near site number `site` of the lattice, whose first layer is the source. Its noise depends only on `id`.
FERRY_FN inline Atom makeAtom(Channel const& channel, int site, Index id) {
    ferry::Philox random(1, id);
    auto const noise = [&] { return Vector{random.uniform() - 0.5, random.uniform() - 0.5, random.uniform() - 0.5}; };
    int const layer = site / channel.atomsPerLayer();
    int const row = site / channel.width % channel.width;
    Vector const centre = Vector{layer + 0.5, row + 0.5, site % channel.width + 0.5} * spacing;
    return {centre + noise() * 0.1, Vector{beltSpeed, 0, 0} + noise() * 4};
}

/// Half a step's change of the velocity. Velocity Verlet is a kick, a drift, new forces, and another kick.
FERRY_FN inline Vector kicked(Atom const& atom, Vector const& force) {
    return atom.position.x < inlet ? atom.velocity : atom.velocity + force * (timeStep / 2);
}

/// The position a whole step later.
FERRY_FN inline Vector drifted(Channel const& channel, Atom const& atom) {
    Vector const to = atom.position + (atom.position.x < inlet ? Vector{beltSpeed, 0, 0} : atom.velocity) * timeStep;
    return {to.x, channel.across.wrap(to.y), channel.across.wrap(to.z)};
}

/// The force between two atoms, divided by their distance.
FERRY_FN constexpr double lennardJones(double distanceSquared) {
    double const inverse2 = 1 / distanceSquared;
    double const inverse6 = inverse2 * inverse2 * inverse2;
    return 24 * inverse2 * inverse6 * (2 * inverse6 - 1);
}

/// The force on atom `i` from those in the 27 cells around it. The atoms are sorted by cell, and those of cell `c` are
/// from `starts[c]` up to `starts[c + 1]`. So three cells in a row along x are one run of atoms.
template <class Positions, class Starts>
FERRY_FN Vector forceOn(int i, Channel const& channel, Positions const& positions, Starts const& starts) {
    constexpr double atCutoff = lennardJones(cutoff * cutoff); // taken off, so that the force has no jump there
    Axis const& across = channel.across;
    Vector const own = positions[i];
    int const ownX = channel.along.cellOf(own.x);
    int const ownY = across.cellOf(own.y);
    int const ownZ = across.cellOf(own.z);
    int const firstX = ferry::math::max(ownX - 1, 0);
    int const endX = ferry::math::min(ownX + 2, channel.along.cells);
    Vector force{};
    for (int z = ownZ - 1; z <= ownZ + 1; ++z) {
        for (int y = ownY - 1; y <= ownY + 1; ++y) {
            Vector const image = own - Vector{0, across.shiftOf(y), across.shiftOf(z)};
            int const row = channel.cell(0, across.wrapCell(y), across.wrapCell(z));
            for (int j = starts[row + firstX], end = starts[row + endX]; j < end; ++j) {
                Vector const apart = image - positions[j];
                if (double const squared = apart.squared(); squared < cutoff * cutoff && j != i) {
                    force = force + apart * (lennardJones(squared) - atCutoff);
                }
            }
        }
    }
    return force;
}

/// Shares an atom's mass among the corners of its cell ("cloud in cell"), by calling `add(node, share)` for each.
template <class Add>
FERRY_FN void shareMass(Channel const& channel, Vector const& at, Add const& add) {
    Axis const& across = channel.across;
    int const x = channel.along.cellOf(at.x);
    int const y = across.cellOf(at.y);
    int const z = across.cellOf(at.z);
    Vector const upper{channel.along.fractionOf(at.x), across.fractionOf(at.y), across.fractionOf(at.z)};
    for (int dz = 0; dz < 2; ++dz) {
        for (int dy = 0; dy < 2; ++dy) {
            int const node = channel.node(x, across.wrapCell(y + dy), across.wrapCell(z + dz));
            double const share = (dy == 1 ? upper.y : 1 - upper.y) * (dz == 1 ? upper.z : 1 - upper.z);
            add(node, share * (1 - upper.x));
            add(node + 1, share * upper.x);
        }
    }
}

} // namespace particles
