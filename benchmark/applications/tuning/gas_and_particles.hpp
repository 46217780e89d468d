// Kernels of gas dynamics, particles, and dense and sparse algebra: a part of the tuning set.
#pragma once

#include "../suite.hpp"

namespace apps::gas {

/// The Laplacian to eighth order.
template <class M>
struct Star25 {
    Out<M, double, 3> out;
    In<M, double, 3> u;

    FERRY_FN void operator()(Int<M> i, Int<M> j, Int<M> k) const {
        constexpr double weights[] = {-205.0 / 72, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560};
        double sum = 3 * weights[0] * u(i, j, k);
        for (int r = 1; r <= 4; ++r) {
            sum += weights[r] * (u(i - r, j, k) + u(i + r, j, k) + u(i, j - r, k) + u(i, j + r, k) + u(i, j, k - r) +
                                 u(i, j, k + r));
        }
        out(i, j, k) = sum;
    }
};

/// Streams and collides on a D3Q19 lattice.
template <class M>
struct Boltzmann19 {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, float, 4> next, In<M, float, 4> now) const {
        constexpr int cx[] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0};
        constexpr int cy[] = {0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1};
        constexpr int cz[] = {0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1};
        float f[19];
        float density = 0;
        float ux = 0;
        float uy = 0;
        float uz = 0;
        for (int q = 0; q < 19; ++q) {
            f[q] = now(q, z - cz[q], y - cy[q], x - cx[q]);
            density += f[q];
            ux += static_cast<float>(cx[q]) * f[q];
            uy += static_cast<float>(cy[q]) * f[q];
            uz += static_cast<float>(cz[q]) * f[q];
        }
        ux /= density;
        uy /= density;
        uz /= density;
        float const rest = 1 - 1.5F * (ux * ux + uy * uy + uz * uz);
        for (int q = 0; q < 19; ++q) {
            float const weight = q == 0 ? 1.0F / 3 : q < 7 ? 1.0F / 18 : 1.0F / 36;
            float const cu =
                static_cast<float>(cx[q]) * ux + static_cast<float>(cy[q]) * uy + static_cast<float>(cz[q]) * uz;
            next(q, z, y, x) = f[q] + 1.2F * (weight * density * (rest + 3 * cu + 4.5F * cu * cu) - f[q]);
        }
    }
};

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

template <class M>
struct AddModes {
    FERRY_FN void operator()(Int<M> i, Out<M, double> out, In<M, double, 2> modes, In<M, double> amplitudes) const {
        for (Int<M> k = 0; k < modes.extent(0); ++k) {
            out(i) += amplitudes(k) * modes(k, i);
        }
    }
};

template <class M>
struct Product : MixedShapes {
    FERRY_FN void operator()(Int<M> i, Int<M> j, Out<M, float, 2> c, In<M, float, 2> a, In<M, float, 2> b) const {
        float sum = 0;
        for (Int<M> k = 0; k < a.extent(1); ++k) {
            sum += a(i, k) * b(k, j);
        }
        c(i, j) = sum;
    }
};

/// In fixed point, so that every compiler counts the same steps.
template <class M>
struct Mandelbrot {
    FERRY_FN void operator()(Int<M> i, Int<M> j, Out<M, int, 2> steps) const {
        int const side = static_cast<int>(steps.extent(1));
        int const re = static_cast<int>(j) * 10240 / side - 8192;
        int const im = static_cast<int>(i) * 10240 / side - 5120;
        int x = 0;
        int y = 0;
        int step = 0;
        for (; step < 128 && x * x + y * y < 4 << 24; ++step) {
            int const next = ((x * x - y * y) >> 12) + re;
            y = ((x * y) >> 11) + im;
            x = next;
        }
        steps(i, j) = step;
    }
};

struct Particle {
    using Scalar = float;
    float x, y, z, mass, vx, vy, vz, charge;
};

template <class M>
struct Push {
    FERRY_FN void operator()(Int<M> i, Out<M, Particle> particles) const {
        constexpr float dt = 1e-3F;
        Particle p = particles(i);
        float const turn = dt * p.charge / p.mass;
        p.vx += turn * p.vy;
        p.vy -= turn * p.vx;
        p.vz += turn;
        p.x += dt * p.vx;
        p.y += dt * p.vy;
        p.z += dt * p.vz;
        particles(i) = p;
    }
};

template <class M>
struct Blur {
    FERRY_FN void operator()(Int<M> i, Int<M> j, Out<M, std::uint8_t, 2> out, In<M, std::uint8_t, 2> in) const {
        int sum = 8;
        for (int di = -1; di <= 1; ++di) {
            sum += (di == 0 ? 2 : 1) * (in(i + di, j - 1) + 2 * in(i + di, j) + in(i + di, j + 1));
        }
        out(i, j) = static_cast<std::uint8_t>(sum / 16);
    }
};

template <class M>
struct Gather {
    Out<M, double> out;
    In<M, int> where;
    In<M, double> weights;
    In<M, double> table;

    FERRY_FN void operator()(Int<M> i) const { out(i) = weights(i) * table(where(i)); }
};

/// A derivative in each element of a spectral-element mesh.
template <class M>
struct Derivative {
    FERRY_FN void operator()(Int<M> e, Int<M> i, Int<M> j, Int<M> k, Out<M, double, 4> out, In<M, double, 4> u,
                             In<M, double, 2> matrix) const {
        double sum = 0;
        for (Int<M> l = 0; l < matrix.extent(1); ++l) {
            sum += matrix(i, l) * u(e, l, j, k);
        }
        out(e, i, j, k) = sum;
    }
};

/// Upwind transport of a distribution over three positions and two velocities.
template <class M>
struct Transport {
    Out<M, double, 5> next;
    In<M, double, 5> f;
    In<M, double> speeds;

    FERRY_FN void operator()(Int<M> x, Int<M> y, Int<M> z, Int<M> v, Int<M> w) const {
        double const here = f(x, y, z, v, w);
        next(x, y, z, v, w) =
            here - 0.1 * (speeds(v) * (here - f(x - 1, y, z, v, w)) + speeds(w) * (here - f(x, y - 1, z, v, w)));
    }
};

struct Moments {
    using Scalar = double;
    double mass, px, py, pz, energy;
};

struct AddMoments {
    FERRY_FN Moments operator()(Moments const& a, Moments const& b) const {
        return {a.mass + b.mass, a.px + b.px, a.py + b.py, a.pz + b.pz, a.energy + b.energy};
    }
};

template <class M>
struct MomentsOf {
    FERRY_FN Moments operator()(Int<M> i, In<M, Particle> particles) const {
        Particle const p = particles(i);
        double const m = p.mass;
        return {m, m * p.vx, m * p.vy, m * p.vz, 0.5 * (m * p.vx * p.vx + m * p.vy * p.vy + m * p.vz * p.vz)};
    }
};

template <class M>
struct SquaredChange {
    FERRY_FN double operator()(Int<M> i, Int<M> j, Int<M> k, In<M, double, 3> a, In<M, double, 3> b) const {
        double const change = a(i, j, k) - b(i, j, k);
        return change * change;
    }
};

// The kernels of a step of gas dynamics in a tube.

template <class M>
struct Pressure {
    FERRY_FN void operator()(Int<M> i, Out<M, double> p, In<M, double> rho) const { p(i) = 0.4 * rho(i) * rho(i); }
};

template <class M>
struct Viscosity {
    FERRY_FN void operator()(Int<M> i, Out<M, double> p, In<M, double> rho, In<M, double> u) const {
        p(i) -= 5 * rho(i) * (u(i + 1) - u(i));
    }
};

template <class M>
struct Accelerate {
    FERRY_FN void operator()(Int<M> i, Out<M, double> u, In<M, double> p, In<M, double> rho) const {
        u(i) -= 2e-3 * (p(i) - p(i - 1)) / (rho(i) + rho(i - 1));
    }
};

template <class M>
struct Flux {
    FERRY_FN void operator()(Int<M> i, Out<M, double> flux, In<M, double> rho, In<M, double> u) const {
        double const left = rho(i - 1);
        double const right = rho(i);
        flux(i) = u(i) * (u(i) > 0 ? left : right);
    }
};

template <class M>
struct Advect {
    FERRY_FN void operator()(Int<M> i, Out<M, double> rho, In<M, double> flux) const {
        rho(i) -= 1e-4 * (flux(i + 1) - flux(i));
    }
};

template <class M>
struct KineticEnergy {
    FERRY_FN double operator()(Int<M> i, In<M, double> rho, In<M, double> u) const {
        return 0.5 * rho(i) * u(i) * u(i);
    }
};

template <class Acc>
void grids(Suite<Acc>& s) {
    if (s.row("25-point stencil, captured")) {
        auto const box = Vec<3>::all(s.side(s.cells() / 2, 3));
        auto const out = s.template output<double>(box);
        auto const u = s.template input<double>(box);
        s.measure([&](auto const& on) { each<Star25>(on, inside(box, 4), out, u); });
    }
    if (s.row("lattice-Boltzmann D3Q19")) {
        Index const n = s.side(s.cells() / 16, 3);
        auto const next = s.template output<float>(Vec{19, n, n, n});
        auto const now = s.template input<float>(next.extent());
        s.measure([&](auto const& on) { each<Boltzmann19>(on, inside(Vec{n, n, n}, 1), next, now); });
    }
    if (s.row("blur of bytes")) {
        auto const box = Vec<2>::all(s.side(4 * s.cells(), 2));
        auto const out = s.template output<std::uint8_t>(box);
        auto const in = s.template input<std::uint8_t>(box);
        s.measure([&](auto const& on) { each<Blur>(on, inside(box, 1), out, in); });
    }
    if (s.row("rank 4, rows of 6")) {
        Vec const box{s.cells() / 3 / 216, 6, 6, 6};
        auto const out = s.template output<double>(box);
        auto const u = s.template input<double>(box);
        auto const matrix = s.template input<double>(Vec{6, 6});
        s.measure([&](auto const& on) { each<Derivative>(on, inside(box), out, u, matrix); });
    }
    if (s.row("rank 5, rows of 5, captured")) {
        Index const n = s.side(s.cells() / 2 / 30, 3);
        auto const next = s.template output<double>(Vec{n, n, n, 6, 5});
        auto const f = s.template input<double>(next.extent());
        auto const speeds = s.template input<double>(Vec{6});
        Range<5> const range{Vec{1, 1, 0, 0, 0}, next.extent()};
        s.measure([&](auto const& on) { each<Transport>(on, range, next, f, speeds); });
    }
}

template <class Acc>
void innerLoops(Suite<Acc>& s) {
    if (s.row("sparse rows of 4 to 50")) {
        auto const n = static_cast<int>(s.cells() / 32);
        auto const y = s.template output<double>(Vec{n});
        auto const starts = s.indices(Vec{n + 1}, RowStarts{});
        auto const columns = s.indices(Vec{27 * (n + 1)}, Nearby{27, 500, n});
        auto const values = s.template input<double>(columns.extent());
        auto const x = s.template input<double>(Vec{n});
        s.measure([&](auto const& on) { each<SparseRows>(on, inside(Vec{n}), y, starts, columns, values, x); });
    }
    if (s.row("out(i) += in a loop")) {
        Index const n = s.cells() / 20;
        auto const out = s.template output<double>(Vec{n});
        auto const modes = s.template input<double>(Vec{32, n});
        auto const amplitudes = s.template input<double>(Vec{32});
        s.measure([&](auto const& on) { each<AddModes>(on, inside(Vec{n}), out, modes, amplitudes); });
    }
    if (s.row("a dot product for each position")) {
        Index const n = s.side(s.work() / 32, 2);
        auto const c = s.template output<float>(Vec{n, n});
        auto const a = s.template input<float>(Vec{n, 64});
        auto const b = s.template input<float>(Vec{64, n});
        s.measure([&](auto const& on) { each<Product>(on, inside(Vec{n, n}), c, a, b); });
    }
    if (s.row("uneven work: Mandelbrot")) {
        auto const steps = s.template output<int>(Vec<2>::all(s.side(s.work() / 64, 2)));
        s.measure([&](auto const& on) { each<Mandelbrot>(on, inside(steps.extent()), steps); });
    }
}

template <class Acc>
void lists(Suite<Acc>& s) {
    if (s.row("array of structs: particle push")) {
        auto const particles = s.template output<Particle>(Vec{s.cells() / 3});
        s.measure([&](auto const& on) { each<Push>(on, inside(particles.extent()), particles); });
    }
    if (s.row("random gather, captured")) {
        auto const size = static_cast<int>(s.cells());
        auto const out = s.template output<double>(Vec{size / 8});
        auto const where = s.indices(out.extent(), Nearby{1, size / 2, size});
        auto const weights = s.template input<double>(out.extent());
        auto const table = s.template input<double>(Vec{size});
        s.measure([&](auto const& on) { each<Gather>(on, inside(out.extent()), out, where, weights, table); });
    }
}

template <class Acc>
void reductions(Suite<Acc>& s) {
    if (s.row("reduction of structs: moments")) {
        auto const particles = s.template input<Particle>(Vec{s.cells() / 2});
        s.measure([&](auto const& on) {
            total<MomentsOf>(on, inside(particles.extent()), Moments{}, AddMoments{}, particles);
        });
    }
    if (s.row("reduction at rank 3: a norm")) {
        auto const box = Vec<3>::all(s.side(s.cells(), 3));
        auto const a = s.template input<double>(box);
        auto const b = s.template input<double>(box);
        s.measure([&](auto const& on) { total<SquaredChange>(on, inside(box, 1), 0.0, ferry::Plus{}, a, b); });
    }
}

template <class Acc>
void steps(Suite<Acc>& s) {
    for (Index const n : {1'000, 10'000, 100'000, 1'000'000}) {
        if (s.row("time step, " + std::to_string(n) + " cells")) {
            auto const rho = s.template output<double>(Vec{n});
            auto const u = s.template output<double>(Vec{n});
            auto const p = s.template output<double>(Vec{n});
            auto const flux = s.template output<double>(Vec{n});
            auto const cells = inside(Vec{n}, 1);
            s.measure([&](auto const& on) {
                for (int stage = 0; stage < 2; ++stage) {
                    each<Pressure>(on, cells, p, rho);
                    each<Viscosity>(on, cells, p, rho, u);
                    each<Accelerate>(on, cells, u, p, rho);
                    each<Flux>(on, cells, flux, rho, u);
                    each<Advect>(on, cells, rho, flux);
                }
                total<KineticEnergy>(on, cells, 0.0, ferry::Plus{}, rho, u);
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

} // namespace apps::gas
