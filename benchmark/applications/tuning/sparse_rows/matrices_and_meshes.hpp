// Kernels over sparse rows that hold a matrix, the faces of a mesh, or lists of neighbours.
#pragma once

#include "../common.hpp"

namespace apps::tuning::sparse_rows::matrices_and_meshes {

template <class M>
struct SparseRows {
    FERRY_FN void operator()(Int<M> row, Out<M, double> y, In<M, int> starts, In<M, int> columns, In<M, double> values,
                             In<M, double> x) const {
        double sum = 0;
        for (Int<M> k = starts(row); k < starts(row + 1); ++k) {
            sum += values(k) * x(columns(k));
        }
        y(row) = sum;
    }
};

/// Rows of 4 to 50 entries.
struct RowStarts {
    FERRY_FN int operator()(int row) const { return 27 * row + static_cast<int>(hash(row) % 24); }
};

/// The residual of a stiffness matrix that is stored as sparse rows of 3 x 3 blocks.
template <class M>
struct BlockResidual {
    FERRY_FN void operator()(Int<M> node, Out<M, double, 2> residual, In<M, double, 2> load, In<M, int> starts,
                             In<M, int> columns, In<M, double, 3> blocks, In<M, double, 2> x) const {
        double r[3] = {load(node, 0), load(node, 1), load(node, 2)};
        for (Int<M> k = starts(node); k < starts(node + 1); ++k) {
            Int<M> const other = columns(k);
            for (int a = 0; a < 3; ++a) {
                r[a] -= blocks(k, a, 0) * x(other, 0) + blocks(k, a, 1) * x(other, 1) + blocks(k, a, 2) * x(other, 2);
            }
        }
        for (int a = 0; a < 3; ++a) {
            residual(node, a) = r[a];
        }
    }
};

/// Rows of 7 to 21 blocks.
struct BlockStarts {
    FERRY_FN int operator()(int node) const { return 14 * node + static_cast<int>(hash(node) % 8); }
};

/// The heat that leaves each patch of a furnace's lining: its own glow, and what it reflects of the patches in view.
template <class M>
struct Radiosity {
    FERRY_FN void operator()(Int<M> patch, Out<M, double> next, In<M, double> radiosity, In<M, int> firstSeen,
                             In<M, int> seen, In<M, float> exchangeArea, In<M, double> area, In<M, double> temperature,
                             In<M, double> roughness) const {
        constexpr double stefan = 5.67;
        double arriving = 0;
        for (Int<M> entry = firstSeen(patch); entry < firstSeen(patch + 1); ++entry) {
            arriving += exchangeArea(entry) * radiosity(seen(entry));
        }
        double const emissivity = 0.45 * roughness(patch), t = temperature(patch);
        next(patch) = emissivity * stefan * t * t * t * t + (1 - emissivity) * arriving / area(patch);
    }
};

/// From 9 to 55 patches in view.
struct FirstSeen {
    static constexpr int mean = 32;

    FERRY_FN int operator()(int patch) const { return mean * patch + static_cast<int>(hash(patch) % 24); }
};

/// Hands the wind's stress and the heat from the cells of an atmosphere to those of an ocean that they overlap.
template <class M>
struct Regrid {
    Out<M, float> seaStressX, seaStressY, seaHeat;
    In<M, int> firstOverlap, source;
    In<M, float> area, stressX, stressY, heat, bearing;

    FERRY_FN void operator()(Int<M> cell) const {
        float covered = 0, east = 0, north = 0, warmth = 0;
        for (Int<M> k = firstOverlap(cell); k < firstOverlap(cell + 1); ++k) {
            int const from = source(k);
            covered += area(k);
            east += area(k) * stressX(from);
            north += area(k) * stressY(from);
            warmth += area(k) * heat(from);
        }
        float const c = math::cos(bearing(cell)), s = math::sin(bearing(cell));
        seaStressX(cell) = (c * east + s * north) / covered;
        seaStressY(cell) = (c * north - s * east) / covered;
        seaHeat(cell) = warmth / covered;
    }
};

/// From 2 to 12 overlaps.
struct FirstOverlap {
    static constexpr int mean = 7;

    FERRY_FN int operator()(int cell) const { return mean * cell + static_cast<int>(hash(cell) % (mean - 1)); }
};

/// The Green-Gauss gradient in each cell of a polyhedral mesh.
template <class M>
struct Gradient {
    Out<M, double, 2> gradient;
    In<M, int> starts, across;
    In<M, double, 2> areas;
    In<M, double> value, volume;

    FERRY_FN void operator()(Int<M> cell) const {
        double sum[3] = {};
        for (Int<M> face = starts(cell); face < starts(cell + 1); ++face) {
            double const onFace = 0.5 * (value(cell) + value(across(face)));
            for (int d = 0; d < 3; ++d) {
                sum[d] += onFace * areas(face, d);
            }
        }
        for (int d = 0; d < 3; ++d) {
            gradient(cell, d) = sum[d] / volume(cell);
        }
    }
};

/// From 6 to 18 faces.
struct FaceStarts {
    FERRY_FN int operator()(int cell) const { return 12 * cell + static_cast<int>(hash(cell) % 7); }
};

struct Triple {
    using Scalar = double;
    double x, y, z;
};

/// Lennard-Jones forces with a soft core and a cut-off, over lists of neighbours.
template <class M>
struct PairForces {
    Out<M, Triple> forces;
    In<M, Triple> positions;
    In<M, int> counts;
    In<M, int, 2> neighbours;

    FERRY_FN void operator()(Int<M> atom) const {
        Triple const here = positions(atom);
        Triple sum{};
        for (Int<M> k = 0; k < counts(atom); ++k) {
            Triple const there = positions(neighbours(atom, k));
            Triple const d{here.x - there.x, here.y - there.y, here.z - there.z};
            double const r2 = d.x * d.x + d.y * d.y + d.z * d.z;
            if (r2 < 0.75) {
                double const s2 = 1 / (r2 + 0.5);
                double const s6 = s2 * s2 * s2;
                double const strength = 48 * s6 * (s6 - 0.5) * s2;
                sum = {sum.x + strength * d.x, sum.y + strength * d.y, sum.z + strength * d.z};
            }
        }
        forces(atom) = sum;
    }
};

/// From 25 to 56.
struct NeighbourCounts {
    FERRY_FN int operator()(int atom) const { return 25 + static_cast<int>(hash(atom) % 32); }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("sparse rows of 4 to 50")) {
        auto const n = static_cast<int>(s.cells() / 32);
        auto const y = s.template output<double>(Vec{n});
        auto const starts = s.indices(Vec{n + 1}, RowStarts{});
        auto const columns = s.indices(Vec{27 * (n + 1)}, Nearby{27, 500, n});
        auto const values = s.template input<double>(columns.extent());
        auto const x = s.template input<double>(Vec{n});
        s.measure([&](auto const& on) { each<SparseRows>(on, inside(Vec{n}), y, starts, columns, values, x); });
    }
    if (s.row("sparse rows of 3 x 3 blocks")) {
        auto const n = static_cast<int>(s.cells() / 96);
        auto const residual = s.template output<double>(Vec{n, 3});
        auto const load = s.template input<double>(residual.extent());
        auto const starts = s.indices(Vec{n + 1}, BlockStarts{});
        auto const columns = s.indices(Vec{14 * (n + 1)}, Nearby{14, 1000, n});
        auto const blocks = s.template input<double>(Vec{14 * (n + 1), 3, 3});
        auto const x = s.template input<double>(residual.extent());
        s.measure([&](auto const& on) {
            each<BlockResidual>(on, inside(Vec{n}), residual, load, starts, columns, blocks, x);
        });
    }
    if (s.row("sparse rows of 9 to 55: a furnace")) {
        constexpr int mean = FirstSeen::mean;
        Index const n = s.cells() / mean, entries = mean * (n + 1);
        auto const next = s.template output<double>(Vec{n});
        auto const first = s.indices(Vec{n + 1}, FirstSeen{});
        auto const seen = s.indices(Vec{entries}, Nearby{mean, 1500, static_cast<int>(n)});
        auto const exchange = s.template input<float>(Vec{entries});
        auto const column = [&] { return s.template input<double>(Vec{n}); };
        auto const radiosity = column(), area = column(), temperature = column(), roughness = column();
        s.measure([&](auto const& on) {
            each<Radiosity>(on, inside(Vec{n}), next, radiosity, first, seen, exchange, area, temperature, roughness);
        });
    }
    if (s.row("sparse rows, 2 to 12: regrid, captured")) {
        constexpr int mean = FirstOverlap::mean, finer = 2;
        Vec const air{s.cells() / 16}, n{finer * air[0]}, entries{mean * (n[0] + 1)};
        auto const field = [&] { return s.template output<float>(n); };
        auto const seaX = field(), seaY = field(), seaHeat = field();
        auto const first = s.indices(n + 1, FirstOverlap{});
        auto const source = s.indices(entries, Nearby{finer * mean, 1500, static_cast<int>(air[0])});
        auto const area = floats(s, entries), x = floats(s, air), y = floats(s, air), heat = floats(s, air),
                   bearing = floats(s, n);
        s.measure([&](auto const& on) {
            each<Regrid>(on, inside(n), seaX, seaY, seaHeat, first, source, area, x, y, heat, bearing);
        });
    }
    if (s.row("sparse rows of 6 to 18, captured")) {
        auto const n = static_cast<int>(s.cells() / 32);
        auto const slope = s.template output<double>(Vec{n, 3});
        auto const starts = s.indices(Vec{n + 1}, FaceStarts{}), to = s.indices(Vec{12 * n + 12}, Nearby{12, 4000, n});
        auto const areas = s.template input<double>(Vec{12 * n + 12, 3});
        auto const p = s.template input<double>(Vec{n}), volume = s.template input<double>(Vec{n});
        s.measure([&](auto const& on) { each<Gradient>(on, inside(Vec{n}), slope, starts, to, areas, p, volume); });
    }
    if (s.row("lists of neighbours, captured")) {
        auto const n = static_cast<int>(s.cells() / 64);
        auto const forces = s.template output<Triple>(Vec{n});
        auto const positions = s.template input<Triple>(Vec{n});
        auto const counts = s.indices(Vec{n}, NeighbourCounts{});
        auto const neighbours = s.indices(Vec{n, 56}, Nearby{56, 300, n});
        s.measure([&](auto const& on) { each<PairForces>(on, inside(Vec{n}), forces, positions, counts, neighbours); });
    }
}

} // namespace apps::tuning::sparse_rows::matrices_and_meshes
