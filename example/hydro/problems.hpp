// What is solved, and how each result is judged. A problem gives the gas in each cell at the start.
#pragma once

#include "exact.hpp"
#include "solver.hpp"

namespace hydro {

using Result = ferry::HostBuffer<Conserved, 2>;

inline double distance(Conserved const& a, Conserved const& b) {
    auto const [mass, x, y, energy] = plus(a, -1, b);
    return std::abs(mass) + std::hypot(x, y) + std::abs(energy);
}

/// Sod's shock tube: dense gas and thin gas, at rest on the two sides of a membrane that bursts.
struct ShockTube {
    static constexpr Index length = 48; // in cells
    static constexpr double duration = 0.2;

    Vec<2> direction; // along y, x or the diagonal: {1, 0}, {0, 1} or {1, 1}
    Index breadth;    // in cells, of a tube along an axis

    FERRY_FN static Gas dense() { return {1, 0, 0, 1}; }
    FERRY_FN static Gas thin() { return {0.125, 0, 0, 0.1}; }

    /// In steps along the axes, from the membrane to the centre of a cell.
    FERRY_FN double pastMembrane(Vec<2> at) const {
        Vec<2> const steps = (at - length / 2) * direction;
        return static_cast<double>(steps[0] + steps[1]) + 0.5;
    }

    FERRY_FN Gas operator()(Vec<2> at) const { return pastMembrane(at) < 0 ? dense() : thin(); }

    Domain domain() const { return {direction * (length - breadth) + breadth, 1.0 / length}; }

    /// The mean distance from the exact solution, of all that is conserved. A diagonal tube is judged near the
    /// diagonal, which no echo from the walls has reached.
    double error(Result const& cells) const {
        ExactRiemann const exact(dense(), thin());
        double const norm = std::hypot(direction[0], direction[1]);
        double sum = 0;
        double count = 0;
        for (Index i = 0; i < cells.extent(0); ++i) {
            for (Index j = 0; j < cells.extent(1); ++j) {
                if (direction.product() == 0 || std::abs(i - j) <= 2) {
                    Gas gas = exact.at(pastMembrane({i, j}) / norm / length / duration);
                    gas.v = gas.u * static_cast<double>(direction[0]) / norm;
                    gas.u = gas.u * static_cast<double>(direction[1]) / norm;
                    sum += distance(cells(i, j), conservedOf(gas));
                    count += 1;
                }
            }
        }
        return sum / count;
    }
};

/// A disc of high pressure off the centre of a square box. Its shock comes back from the walls, and stirs the hot gas.
struct Blast {
    Index size; // in cells

    FERRY_FN Gas operator()(Vec<2> at) const {
        double const y = (static_cast<double>(at[0]) + 0.5) / static_cast<double>(size) - 0.4;
        double const x = (static_cast<double>(at[1]) + 0.5) / static_cast<double>(size) - 0.4;
        return {1, 0, 0, x * x + y * y < 0.01 ? 10 : 0.1};
    }

    Domain domain() const { return {{size, size}, 1 / static_cast<double>(size)}; }

    /// The mass and energy that a cell has gained or lost on average. The walls let none through.
    double leak(Result const& cells) const {
        Conserved gain{};
        for (Index i = 0; i < size; ++i) {
            for (Index j = 0; j < size; ++j) {
                gain = plus(gain, 1, plus(cells(i, j), -1, conservedOf((*this)({i, j}))));
            }
        }
        return (std::abs(gain.mass) + std::abs(gain.energy)) / static_cast<double>(cells.size());
    }

    /// The mean distance of a cell from its image in the diagonal, on which the disc lies.
    double asymmetry(Result const& cells) const {
        double sum = 0;
        for (Index i = 0; i < size; ++i) {
            for (Index j = 0; j < size; ++j) {
                sum += distance(cells(i, j), transposed(cells(j, i)));
            }
        }
        return sum / static_cast<double>(cells.size());
    }
};

} // namespace hydro
