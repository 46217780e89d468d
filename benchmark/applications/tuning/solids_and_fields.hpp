// Kernels of solids, porous media, molecules, climate and fields: a part of the tuning set.
#pragma once

#include "../suite.hpp"

#include <array>

namespace apps::solids {

template <class T>
FERRY_FN T square(T x) {
    return x * x;
}

/// Advects a level set with fifth-order WENO derivatives, in a wind that blows towards higher indices.
template <class M>
struct LevelSet {
    FERRY_FN static double weno(double const (&p)[6]) {
        double const a = p[1] - p[0];
        double const b = p[2] - p[1];
        double const c = p[3] - p[2];
        double const d = p[4] - p[3];
        double const e = p[5] - p[4];
        double const w0 = 0.1 / square(1e-6 + 13.0 / 12 * square(a - 2 * b + c) + 0.25 * square(a - 4 * b + 3 * c));
        double const w1 = 0.6 / square(1e-6 + 13.0 / 12 * square(b - 2 * c + d) + 0.25 * square(b - d));
        double const w2 = 0.3 / square(1e-6 + 13.0 / 12 * square(c - 2 * d + e) + 0.25 * square(3 * c - 4 * d + e));
        return (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c - b + 2 * d) + w2 * (2 * c + 5 * d - e)) /
               (6 * (w0 + w1 + w2));
    }

    FERRY_FN void operator()(Int<M> i, Int<M> j, Out<M, double, 2> next, In<M, double, 2> phi, In<M, double, 2> u,
                             In<M, double, 2> v) const {
        double column[6];
        double row[6];
        for (int k = 0; k < 6; ++k) {
            column[k] = phi(i + k - 3, j);
            row[k] = phi(i, j + k - 3);
        }
        next(i, j) = phi(i, j) - 0.1 * (u(i, j) * weno(column) + v(i, j) * weno(row));
    }
};

/// The velocities of an elastic solid from its stresses, to fourth order on a staggered grid.
template <class M>
struct Elastic {
    Out<M, float, 3> vx, vy, vz;
    In<M, float, 3> xx, yy, zz, xy, xz, yz;
    In<M, float, 3> density;

    FERRY_FN static float slope(float a, float b, float c, float d) { return 9.0F / 8 * (c - b) - 1.0F / 24 * (d - a); }

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        float const scale = 1e-2F / density(z, y, x);
        vx(z, y, x) += scale * (slope(xx(z, y, x - 1), xx(z, y, x), xx(z, y, x + 1), xx(z, y, x + 2)) +
                                slope(xy(z, y - 2, x), xy(z, y - 1, x), xy(z, y, x), xy(z, y + 1, x)) +
                                slope(xz(z - 2, y, x), xz(z - 1, y, x), xz(z, y, x), xz(z + 1, y, x)));
        vy(z, y, x) += scale * (slope(xy(z, y, x - 2), xy(z, y, x - 1), xy(z, y, x), xy(z, y, x + 1)) +
                                slope(yy(z, y - 1, x), yy(z, y, x), yy(z, y + 1, x), yy(z, y + 2, x)) +
                                slope(yz(z - 2, y, x), yz(z - 1, y, x), yz(z, y, x), yz(z + 1, y, x)));
        vz(z, y, x) += scale * (slope(xz(z, y, x - 2), xz(z, y, x - 1), xz(z, y, x), xz(z, y, x + 1)) +
                                slope(yz(z, y - 2, x), yz(z, y - 1, x), yz(z, y, x), yz(z, y + 1, x)) +
                                slope(zz(z - 1, y, x), zz(z, y, x), zz(z + 1, y, x), zz(z + 2, y, x)));
    }
};

/// Streams through a table of neighbours, as in a porous medium, and collides with two relaxation times on D3Q15.
template <class M>
struct Boltzmann15 {
    FERRY_FN void operator()(Int<M> cell, Out<M, double, 2> next, In<M, double, 2> now, In<M, int, 2> upstream) const {
        // Direction q + 7 is the opposite of q, and 14 is at rest.
        constexpr double c[7][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {-1, 1, 1}};
        double f[14];
        double const resting = now(14, cell);
        double density = resting;
        for (int q = 0; q < 14; ++q) {
            f[q] = now(q, upstream(q, cell));
            density += f[q];
        }
        double u[3] = {};
        for (int d = 0; d < 3; ++d) {
            for (int q = 0; q < 7; ++q) {
                u[d] += c[q][d] * (f[q] - f[q + 7]);
            }
            u[d] /= density;
        }
        double const base = 1 - 1.5 * (u[0] * u[0] + u[1] * u[1] + u[2] * u[2]);
        next(14, cell) = resting - 1.6 * (resting - 2.0 / 9 * density * base);
        for (int q = 0; q < 7; ++q) {
            double const share = density * (q < 3 ? 1.0 / 9 : 1.0 / 72);
            double const cu = c[q][0] * u[0] + c[q][1] * u[1] + c[q][2] * u[2];
            double const even = 1.6 * (0.5 * (f[q] + f[q + 7]) - share * (base + 4.5 * cu * cu));
            double const odd = 0.5 * (0.5 * (f[q] - f[q + 7]) - 3 * share * cu);
            next(q, cell) = f[q] - even - odd;
            next(q + 7, cell) = f[q + 7] - even + odd;
        }
    }
};

/// The neighbours of cells that are numbered through a cube, where one link in 16 is led round a grain.
struct Upstream {
    int cells, side;

    FERRY_FN int operator()(int entry) const {
        int const plane = side * side;
        int const offsets[] = {1, side, plane, plane + side + 1, 1 + side - plane, 1 - side + plane, side + plane - 1};
        int const q = entry / cells;
        int const detour = hash(entry) % 16 == 0 ? 1 : 0;
        return (entry % cells + (q < 7 ? -offsets[q] : offsets[q - 7]) + detour + cells) % cells;
    }
};

/// Diffusion of each species of a mixture, whose species come last.
template <class M>
struct Species {
    Out<M, float, 4> next;
    In<M, float, 4> c;
    In<M, float, 3> temperature;
    In<M, float> mobility;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Int<M> s) const {
        float const around = c(z - 1, y, x, s) + c(z + 1, y, x, s) + c(z, y - 1, x, s) + c(z, y + 1, x, s) +
                             c(z, y, x - 1, s) + c(z, y, x + 1, s);
        next(z, y, x, s) = c(z, y, x, s) + 0.02F * mobility(s) * temperature(z, y, x) * (around - 6 * c(z, y, x, s));
    }
};

/// Fills the fine blocks of an adaptive mesh from coarse ones. Both have one layer of ghost cells.
template <class M>
struct Prolong : MixedShapes {
    FERRY_FN void operator()(Int<M> b, Int<M> v, Int<M> z, Int<M> y, Int<M> x, Out<M, double, 5> fine,
                             In<M, double, 5> coarse) const {
        Int<M> const k = (z + 1) / 2;
        Int<M> const j = (y + 1) / 2;
        Int<M> const i = (x + 1) / 2;
        auto const weight = [](Int<M> at) { return at % 2 == 0 ? 0.125 : -0.125; };
        fine(b, v, z, y, x) = coarse(b, v, k, j, i) +
                              weight(z) * (coarse(b, v, k + 1, j, i) - coarse(b, v, k - 1, j, i)) +
                              weight(y) * (coarse(b, v, k, j + 1, i) - coarse(b, v, k, j - 1, i)) +
                              weight(x) * (coarse(b, v, k, j, i + 1) - coarse(b, v, k, j, i - 1));
    }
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

/// Implicit vertical mixing: a tridiagonal solve in each column of an atmosphere.
template <class M>
struct MixColumns {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 3> t, Out<M, double, 3> factor,
                             In<M, double, 3> mixing) const {
        Int<M> const top = t.extent(0) - 1;
        double const first = 1 / (1 + mixing(0, y, x));
        factor(0, y, x) = mixing(0, y, x) * first;
        t(0, y, x) *= first;
        for (Int<M> k = 1; k <= top; ++k) {
            double const below = mixing(k - 1, y, x);
            double const above = k < top ? mixing(k, y, x) : 0;
            double const pivot = 1 / (1 + above + below * (1 - factor(k - 1, y, x)));
            factor(k, y, x) = above * pivot;
            t(k, y, x) = (t(k, y, x) + below * t(k - 1, y, x)) * pivot;
        }
        for (Int<M> k = top - 1; k >= 0; --k) {
            t(k, y, x) += factor(k, y, x) * t(k + 1, y, x);
        }
    }
};

struct Charge {
    using Scalar = float;
    float x, y, z, amount;
};

/// The electrostatic potential of a molecule on a grid beside it.
template <class M>
struct Potential {
    Out<M, float, 3> potential;
    In<M, Charge> charges;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        float const spacing = 0.5F / static_cast<float>(potential.extent(2));
        float sum = 0;
        for (Int<M> k = 0; k < charges.extent(0); ++k) {
            Charge const c = charges(k);
            sum += c.amount * ferry::math::rsqrt(square(c.x - spacing * static_cast<float>(x)) +
                                                 square(c.y - spacing * static_cast<float>(y)) +
                                                 square(c.z - spacing * static_cast<float>(z)));
        }
        potential(z, y, x) = sum;
    }
};

/// Burns fuel in as many substeps as each cell needs.
template <class M>
struct Burn {
    Out<M, float, 2> heated;
    In<M, float, 2> temperature;
    In<M, float, 2> fuel;
    In<M, int, 2> substeps;

    FERRY_FN void operator()(Int<M> i, Int<M> j) const {
        int const count = substeps(i, j);
        float const dt = 0.5F / static_cast<float>(count);
        float t = temperature(i, j);
        float left = fuel(i, j);
        for (int step = 0; step < count; ++step) {
            float const burnt = dt * left * ferry::math::exp(-2 / t);
            left -= burnt;
            t += 3 * burnt;
        }
        heated(i, j) = t;
    }
};

/// 2 substeps, but up to 60 in a ring of flame that lies off the centre.
struct Flame {
    int side;

    FERRY_FN int operator()(int cell) const {
        int const y = cell / side * 256 / side - 96;
        int const x = cell % side * 256 / side - 112;
        int const distance = ferry::math::abs(x * x + y * y - 70 * 70) / 32;
        return ferry::math::max(2, 60 - distance);
    }
};

struct Tensor {
    using Scalar = float;
    float xx, yy, zz, xy, xz, yz;
};

struct Material {
    using Scalar = float;
    Tensor stress;
    float plasticStrain;
};

/// Von Mises plasticity with hardening: an elastic trial, and a return to the yield surface.
template <class M>
struct RadialReturn {
    FERRY_FN void operator()(Int<M> i, Out<M, Material> next, In<M, Material> now, In<M, Tensor> strain) const {
        constexpr float shear = 0.1F;
        constexpr float hardening = 0.05F;
        Tensor const old = now(i).stress;
        Tensor const e = strain(i);
        float const swelling = 0.15F * (e.xx + e.yy + e.zz);
        Tensor s{old.xx + 2 * shear * e.xx + swelling,
                 old.yy + 2 * shear * e.yy + swelling,
                 old.zz + 2 * shear * e.zz + swelling,
                 old.xy + 2 * shear * e.xy,
                 old.xz + 2 * shear * e.xz,
                 old.yz + 2 * shear * e.yz};
        float const mean = (s.xx + s.yy + s.zz) / 3;
        float const mises = ferry::math::sqrt(1.5F * (square(s.xx - mean) + square(s.yy - mean) + square(s.zz - mean)) +
                                              3 * (square(s.xy) + square(s.xz) + square(s.yz)));
        float plastic = now(i).plasticStrain;
        if (float const excess = mises - (5.5F + hardening * plastic); excess > 0) {
            float const flow = excess / (3 * shear + hardening);
            float const k = 1 - 3 * shear * flow / mises;
            s = {mean + k * (s.xx - mean),
                 mean + k * (s.yy - mean),
                 mean + k * (s.zz - mean),
                 k * s.xy,
                 k * s.xz,
                 k * s.yz};
            plastic += flow;
        }
        next(i) = {s, plastic};
    }
};

/// The longest stable time step, and the cell that sets it.
struct Limit {
    using Scalar = double;
    double dt, cell;
};

struct Stricter {
    FERRY_FN Limit operator()(Limit const& a, Limit const& b) const {
        return b.dt < a.dt || (b.dt == a.dt && b.cell < a.cell) ? b : a;
    }
};

template <class M>
struct LimitOf {
    FERRY_FN Limit operator()(Int<M> i, In<M, double> width, In<M, double> speed, In<M, double> sound) const {
        return {width(i) / (ferry::math::abs(speed(i)) + sound(i)), static_cast<double>(i)};
    }
};

/// The heat in each cell of an ocean that lies above the sea floor.
template <class M>
struct OceanHeat {
    In<M, float, 3> temperature;
    In<M, double> thickness;
    In<M, double, 2> area;
    In<M, int, 2> wetLevels;

    FERRY_FN double operator()(Int<M> k, Int<M> y, Int<M> x) const {
        return k < wetLevels(y, x) ? thickness(k) * area(y, x) * temperature(k, y, x) : 0;
    }
};

/// From 0 to 50 levels, the same for runs of 24 columns.
struct SeaFloor {
    FERRY_FN int operator()(int column) const { return ferry::math::min(50, static_cast<int>(hash(column / 24) % 80)); }
};

// The kernels of a step of Maxwell's equations in a box, on a Yee grid.

/// Adds a curl of `a` and `b` to the field along `Axis`. `Step` is 1 for a magnetic field, and -1 for an electric one.
template <int Axis, int Step>
struct Curl {
    template <class M>
    struct Body {
        template <int D>
        FERRY_FN static double change(In<M, double, 3> f, Int<M> i, Int<M> j, Int<M> k) {
            return f(i + (D == 0 ? Step : 0), j + (D == 1 ? Step : 0), k + (D == 2 ? Step : 0)) - f(i, j, k);
        }

        FERRY_FN void operator()(Int<M> i, Int<M> j, Int<M> k, Out<M, double, 3> field, In<M, double, 3> a,
                                 In<M, double, 3> b) const {
            field(i, j, k) += 0.3 * (change<(Axis + 2) % 3>(a, i, j, k) - change<(Axis + 1) % 3>(b, i, j, k));
        }
    };
};

template <class M>
struct Antenna {
    FERRY_FN void operator()(Int<M> j, Int<M> k, Out<M, double, 3> e, In<M, double, 2> current) const {
        e(2, j, k) -= 1e-3 * current(j, k);
    }
};

template <class M>
struct Absorb {
    FERRY_FN void operator()(Int<M> i, Int<M> j, Int<M> k, Out<M, double, 3> e, In<M, double> loss) const {
        e(i, j, k) *= 1 - 0.01 * loss(i);
    }
};

template <class M>
struct Dose {
    Out<M, double, 3> dose;
    In<M, double, 3> ex, ey, ez;

    FERRY_FN void operator()(Int<M> i, Int<M> j, Int<M> k) const {
        dose(i, j, k) += 1e-3 * (square(ex(i, j, k)) + square(ey(i, j, k)) + square(ez(i, j, k)));
    }
};

template <class M>
struct MagneticEnergy {
    FERRY_FN double operator()(Int<M> i, Int<M> j, Int<M> k, In<M, double, 3> hx, In<M, double, 3> hy,
                               In<M, double, 3> hz) const {
        return 0.5 * (square(hx(i, j, k)) + square(hy(i, j, k)) + square(hz(i, j, k)));
    }
};

template <class Acc>
void grids(Suite<Acc>& s) {
    if (s.row("level set, fifth-order WENO")) {
        auto const box = Vec<2>::all(s.side(s.cells() / 3, 2));
        auto const next = s.template output<double>(box);
        auto const phi = s.template input<double>(box);
        auto const u = s.template input<double>(box);
        auto const v = s.template input<double>(box);
        s.measure([&](auto const& on) { each<LevelSet>(on, inside(box, 3), next, phi, u, v); });
    }
    if (s.row("elastic waves, staggered, captured")) {
        auto const box = Vec<3>::all(s.side(s.cells() / 3, 3));
        auto const out = [&] { return s.template output<float>(box); };
        auto const in = [&] { return s.template input<float>(box); };
        std::array const v{out(), out(), out()};
        std::array const stress{in(), in(), in(), in(), in(), in()};
        auto const density = in();
        s.measure([&](auto const& on) {
            each<Elastic>(on, inside(box, 2), v[0], v[1], v[2], stress[0], stress[1], stress[2], stress[3], stress[4],
                          stress[5], density);
        });
    }
    if (s.row("lattice-Boltzmann D3Q15, indirect")) {
        auto const side = static_cast<int>(s.side(s.cells() / 20, 3));
        int const n = side * side * side;
        auto const next = s.template output<double>(Vec{15, n});
        auto const now = s.template input<double>(next.extent());
        auto const upstream = s.indices(Vec{14, n}, Upstream{n, side});
        s.measure([&](auto const& on) { each<Boltzmann15>(on, inside(Vec{n}), next, now, upstream); });
    }
    if (s.row("rank 4, rows of 9: species, captured")) {
        Index const n = s.side(s.cells() / 9, 3);
        auto const next = s.template output<float>(Vec{n, n, n, 9});
        auto const c = s.template input<float>(next.extent());
        auto const temperature = s.template input<float>(Vec{n, n, n});
        auto const mobility = s.template input<float>(Vec{9});
        Range<4> const range{Vec{1, 1, 1, 0}, Vec{n - 1, n - 1, n - 1, 9}};
        s.measure([&](auto const& on) { each<Species>(on, range, next, c, temperature, mobility); });
    }
    if (s.row("rank 5, rows of 8: prolongation")) {
        Index const blocks = s.cells() / 4000;
        auto const fine = s.template output<double>(Vec{blocks, 4, 10, 10, 10});
        auto const coarse = s.template input<double>(Vec{blocks, 4, 6, 6, 6});
        Range<5> const range{Vec{0, 0, 1, 1, 1}, Vec{blocks, 4, 9, 9, 9}};
        s.measure([&](auto const& on) { each<Prolong>(on, range, fine, coarse); });
    }
}

template <class Acc>
void innerLoops(Suite<Acc>& s) {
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
    if (s.row("lists of neighbours, captured")) {
        auto const n = static_cast<int>(s.cells() / 64);
        auto const forces = s.template output<Triple>(Vec{n});
        auto const positions = s.template input<Triple>(Vec{n});
        auto const counts = s.indices(Vec{n}, NeighbourCounts{});
        auto const neighbours = s.indices(Vec{n, 56}, Nearby{56, 300, n});
        s.measure([&](auto const& on) { each<PairForces>(on, inside(Vec{n}), forces, positions, counts, neighbours); });
    }
    if (s.row("a tridiagonal solve in each column")) {
        Index const n = s.side(s.cells() / 2 / 40, 2);
        auto const t = s.template output<double>(Vec{40, n, n});
        auto const factor = s.template output<double>(t.extent());
        auto const mixing = s.template input<double>(t.extent());
        s.measure([&](auto const& on) { each<MixColumns>(on, inside(Vec{n, n}, 2), t, factor, mixing); });
    }
    if (s.row("a sum over charges, captured")) {
        auto const potential = s.template output<float>(Vec<3>::all(s.side(s.work() / 48, 3)));
        auto const charges = s.template input<Charge>(Vec{45});
        s.measure([&](auto const& on) { each<Potential>(on, inside(potential.extent()), potential, charges); });
    }
    if (s.row("uneven work: a flame, captured")) {
        auto const n = static_cast<int>(s.side(s.work() / 32, 2));
        auto const heated = s.template output<float>(Vec{n, n});
        auto const temperature = s.template input<float>(heated.extent());
        auto const fuel = s.template input<float>(heated.extent());
        auto const substeps = s.indices(heated.extent(), Flame{n});
        s.measure([&](auto const& on) { each<Burn>(on, inside(Vec{n, n}), heated, temperature, fuel, substeps); });
    }
}

template <class Acc>
void lists(Suite<Acc>& s) {
    if (s.row("array of structs: plasticity")) {
        auto const next = s.template output<Material>(Vec{s.cells() / 5});
        auto const now = s.template input<Material>(next.extent());
        auto const strain = s.template input<Tensor>(next.extent());
        s.measure([&](auto const& on) { each<RadialReturn>(on, inside(next.extent()), next, now, strain); });
    }
}

template <class Acc>
void reductions(Suite<Acc>& s) {
    if (s.row("reduction of structs: strictest cell")) {
        auto const width = s.template input<double>(Vec{s.cells() * 2 / 3});
        auto const speed = s.template input<double>(width.extent());
        auto const sound = s.template input<double>(width.extent());
        s.measure([&](auto const& on) {
            total<LimitOf>(on, inside(width.extent(), 2), Limit{1e300, 0}, Stricter{}, width, speed, sound);
        });
    }
    if (s.row("masked sum at rank 3, captured")) {
        Index const n = s.side(s.cells() / 50, 2);
        auto const temperature = s.template input<float>(Vec{50, n, 2 * n});
        auto const thickness = s.template input<double>(Vec{50});
        auto const area = s.template input<double>(Vec{n, 2 * n});
        auto const wetLevels = s.indices(area.extent(), SeaFloor{});
        Range<3> const range{Vec{0, 2, 2}, Vec{50, n - 2, 2 * n - 2}};
        s.measure([&](auto const& on) {
            total<OceanHeat>(on, range, 0.0, ferry::Plus{}, temperature, thickness, area, wetLevels);
        });
    }
}

template <class Acc>
void steps(Suite<Acc>& s) {
    for (Index const n : {10, 22, 46, 100}) {
        if (s.row("time step, " + std::to_string(n) + "^3 cells")) {
            auto const box = Vec<3>::all(n);
            auto const field = [&] { return s.template output<double>(box); };
            std::array const e{field(), field(), field()};
            std::array const h{field(), field(), field()};
            auto const dose = field();
            auto const current = s.template input<double>(Vec{n, n});
            auto const loss = s.template input<double>(Vec{n});
            auto const cells = inside(box, 1);
            Range<3> const layer{Vec{n - n / 5 - 1, 1, 1}, box - 1};
            s.measure([&](auto const& on) {
                each<Curl<0, 1>::Body>(on, inside(box - 1), h[0], e[1], e[2]);
                each<Curl<1, 1>::Body>(on, inside(box - 1), h[1], e[2], e[0]);
                each<Curl<2, 1>::Body>(on, inside(box - 1), h[2], e[0], e[1]);
                each<Curl<0, -1>::Body>(on, cells, e[0], h[1], h[2]);
                each<Curl<1, -1>::Body>(on, cells, e[1], h[2], h[0]);
                each<Curl<2, -1>::Body>(on, cells, e[2], h[0], h[1]);
                each<Antenna>(on, inside(Vec{n, n}, 1), e[2], current);
                each<Absorb>(on, layer, e[1], loss);
                each<Absorb>(on, layer, e[2], loss);
                each<Dose>(on, cells, dose, e[0], e[1], e[2]);
                total<MagneticEnergy>(on, cells, 0.0, ferry::Plus{}, h[0], h[1], h[2]);
            });
        }
    }
}

template <class Acc>
void rows(Suite<Acc>& s) {
    grids(s);
    innerLoops(s);
    lists(s);
    reductions(s);
    steps(s);
}

} // namespace apps::solids
