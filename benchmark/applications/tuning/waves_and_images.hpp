// Kernels of waves, shallow water, images, graphs and meshes: a part of the tuning set.
#pragma once

#include "../suite.hpp"

namespace apps::waves {

/// A leapfrog step of the acoustic wave equation, to twelfth order.
template <class M>
struct Wave {
    FERRY_FN void operator()(Int<M> i, Int<M> j, Out<M, float, 2> before, In<M, float, 2> now,
                             In<M, float, 2> speed) const {
        constexpr float weights[] = {-5369.0F / 1800, 12.0F / 7,   -15.0F / 56,  10.0F / 189,
                                     -1.0F / 112,     2.0F / 1925, -1.0F / 16632};
        float sum = 2 * weights[0] * now(i, j);
        for (int r = 1; r <= 6; ++r) {
            sum += weights[r] * (now(i - r, j) + now(i + r, j) + now(i, j - r) + now(i, j + r));
        }
        before(i, j) = 2 * now(i, j) - before(i, j) + 0.01F * speed(i, j) * speed(i, j) * sum;
    }
};

template <class M>
struct Smooth27 {
    Out<M, double, 3> out;
    In<M, double, 3> u;
    In<M, double, 3> source;

    FERRY_FN void operator()(Int<M> i, Int<M> j, Int<M> k) const {
        double sum = source(i, j, k);
        for (int di = -1; di <= 1; ++di) {
            for (int dj = -1; dj <= 1; ++dj) {
                sum += u(i + di, j + dj, k - 1) + u(i + di, j + dj, k) + u(i + di, j + dj, k + 1);
            }
        }
        out(i, j, k) = (sum - u(i, j, k)) * (1.0 / 26);
    }
};

/// Collides and then streams on a D2Q9 lattice, with bounce-back in one cell of 32.
template <class M>
struct Boltzmann9 {
    Out<M, double, 3> next;
    In<M, double, 3> now;
    In<M, std::uint8_t, 2> material;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr int cx[] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
        constexpr int cy[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
        constexpr int opposite[] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
        double f[9];
        double density = 0;
        for (int q = 0; q < 9; ++q) {
            f[q] = now(q, y, x);
            density += f[q];
        }
        double const ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / density;
        double const uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / density;
        bool const solid = material(y, x) < 8;
        for (int q = 0; q < 9; ++q) {
            double const weight = q == 0 ? 4.0 / 9 : q < 5 ? 1.0 / 9 : 1.0 / 36;
            double const cu = cx[q] * ux + cy[q] * uy;
            double const balance = weight * density * (1 + 3 * cu + 4.5 * cu * cu - 1.5 * (ux * ux + uy * uy));
            next(q, y + cy[q], x + cx[q]) = solid ? f[opposite[q]] : f[q] + 1.7 * (balance - f[q]);
        }
    }
};

/// Max pooling of images whose channels come last.
template <class M>
struct Pool : MixedShapes {
    FERRY_FN void operator()(Int<M> n, Int<M> y, Int<M> x, Int<M> c, Out<M, float, 4> out, In<M, float, 4> in) const {
        float const upper = ferry::math::max(in(n, 2 * y, 2 * x, c), in(n, 2 * y, 2 * x + 1, c));
        float const lower = ferry::math::max(in(n, 2 * y + 1, 2 * x, c), in(n, 2 * y + 1, 2 * x + 1, c));
        out(n, y, x, c) = ferry::math::max(upper, lower);
    }
};

/// Multiplies the 3 x 3 matrices of neighbouring sites of a lattice.
template <class M>
struct LinkProduct {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Int<M> a, Int<M> b, Out<M, float, 5> out, In<M, float, 5> u,
                             In<M, float, 5> v) const {
        float sum = 0;
        for (int k = 0; k < 3; ++k) {
            sum += u(z, y, x, a, k) * v(z, y + 1, x, k, b);
        }
        out(z, y, x, a, b) = sum;
    }
};

template <class M>
struct PageRank {
    Out<M, float> next;
    In<M, int> starts;
    In<M, int> sources;
    In<M, float> shares;

    FERRY_FN void operator()(Int<M> page) const {
        float sum = 0;
        for (Int<M> link = starts(page); link < starts(page + 1); ++link) {
            sum += shares(sources(link));
        }
        next(page) = 0.15F + 0.85F * sum;
    }
};

/// 8 links for each page, but 136 for one in 16.
struct LinkStarts {
    FERRY_FN int operator()(int page) const {
        int const hub = static_cast<int>(hash(page / 16) % 16);
        return 8 * page + 128 * (page / 16 + (page % 16 > hub ? 1 : 0));
    }
};

template <class M>
struct Filter {
    FERRY_FN void operator()(Int<M> i, Out<M, float> out, In<M, float> signal, In<M, float> taps) const {
        out(i) = 0;
        for (Int<M> k = 0; k < taps.extent(0); ++k) {
            out(i) += taps(k) * signal(i + k);
        }
    }
};

template <class M>
struct Scores {
    FERRY_FN void operator()(Int<M> i, Out<M, double> scores, In<M, double, 2> features, In<M, double> weights) const {
        double sum = 0;
        for (Int<M> k = 0; k < features.extent(1); ++k) {
            sum += features(i, k) * weights(k);
        }
        scores(i) = sum;
    }
};

/// Light that reaches each depth of a medium: a deeper position has more layers above it.
template <class M>
struct Attenuate {
    FERRY_FN void operator()(Int<M> depth, Int<M> x, Out<M, float, 2> light, In<M, float> opacity,
                             In<M, float> slant) const {
        float left = 1;
        for (Int<M> layer = 0; layer < depth; ++layer) {
            left -= 1e-3F * left * opacity(layer) * slant(x);
        }
        light(depth, x) = left;
    }
};

struct Gas {
    using Scalar = double;
    double density, px, py, pz, energy;
};

template <class M>
struct EulerFlux {
    FERRY_FN void operator()(Int<M> i, Out<M, Gas> flux, In<M, Gas> state) const {
        Gas const g = state(i);
        double const u = g.px / g.density;
        double const p = 0.4 * (g.energy - 0.5 * (g.px * g.px + g.py * g.py + g.pz * g.pz) / g.density);
        flux(i) = {g.px, g.px * u + p, g.py * u, g.pz * u, (g.energy + p) * u};
    }
};

struct Pixel {
    using Scalar = std::uint8_t;
    std::uint8_t red, green, blue;
};

template <class M>
struct Grey {
    FERRY_FN void operator()(Int<M> i, Out<M, std::uint8_t> grey, In<M, Pixel> image) const {
        grey(i) = static_cast<std::uint8_t>((77 * image(i).red + 150 * image(i).green + 29 * image(i).blue) >> 8);
    }
};

struct Point {
    using Scalar = float;
    float x, y, z;
};

/// The signed volume of each tetrahedron of a mesh.
template <class M>
struct Volumes {
    FERRY_FN void operator()(Int<M> cell, Out<M, float> volumes, In<M, int, 2> corners, In<M, Point> nodes) const {
        Point const origin = nodes(corners(cell, 0));
        Point e[3];
        for (int k = 0; k < 3; ++k) {
            Point const corner = nodes(corners(cell, k + 1));
            e[k] = {corner.x - origin.x, corner.y - origin.y, corner.z - origin.z};
        }
        volumes(cell) = (e[0].x * (e[1].y * e[2].z - e[1].z * e[2].y) - e[0].y * (e[1].x * e[2].z - e[1].z * e[2].x) +
                         e[0].z * (e[1].x * e[2].y - e[1].y * e[2].x)) *
                        (1.0F / 6);
    }
};

struct Bounds {
    using Scalar = float;
    Point low, high;
};

struct Unite {
    FERRY_FN static float least(float a, float b) { return a < b ? a : b; }
    FERRY_FN static float most(float a, float b) { return a > b ? a : b; }

    FERRY_FN Bounds operator()(Bounds const& a, Bounds const& b) const {
        return {{least(a.low.x, b.low.x), least(a.low.y, b.low.y), least(a.low.z, b.low.z)},
                {most(a.high.x, b.high.x), most(a.high.y, b.high.y), most(a.high.z, b.high.z)}};
    }
};

template <class M>
struct BoundsOf {
    FERRY_FN Bounds operator()(Int<M> i, In<M, Point> points) const { return {points(i), points(i)}; }
};

template <class M>
struct Divergence {
    In<M, float, 3> u;
    In<M, float, 3> v;
    In<M, float, 3> w;

    FERRY_FN float operator()(Int<M> i, Int<M> j, Int<M> k) const {
        return ferry::math::abs(u(i + 1, j, k) - u(i, j, k) + v(i, j + 1, k) - v(i, j, k) + w(i, j, k + 1) -
                                w(i, j, k));
    }
};

// The kernels of a step of shallow water in a basin.

template <class M>
struct Walls {
    FERRY_FN void operator()(Int<M> k, Out<M, double, 2> h) const {
        Int<M> const last = h.extent(1) - 1;
        h(0, k) = h(1, k);
        h(last, k) = h(last - 1, k);
        h(k, 0) = h(k, 1);
        h(k, last) = h(k, last - 1);
    }
};

template <class M>
struct Slope {
    FERRY_FN void operator()(Int<M> i, Int<M> j, Out<M, double, 2> u, Out<M, double, 2> v, In<M, double, 2> h) const {
        u(i, j) -= 1e-3 * (h(i + 1, j) - h(i, j));
        v(i, j) -= 1e-3 * (h(i, j + 1) - h(i, j));
    }
};

template <class M>
struct Rotate {
    FERRY_FN void operator()(Int<M> i, Int<M> j, Out<M, double, 2> u, Out<M, double, 2> v) const {
        u(i, j) += 1e-3 * v(i, j);
        v(i, j) -= 1e-3 * u(i, j);
    }
};

template <class M>
struct Outflow {
    Out<M, double, 2> outflow;
    In<M, double, 2> h;
    In<M, double, 2> u;
    In<M, double, 2> v;

    FERRY_FN void operator()(Int<M> i, Int<M> j) const {
        outflow(i, j) = h(i, j) * (u(i, j) + v(i, j)) - h(i - 1, j) * u(i - 1, j) - h(i, j - 1) * v(i, j - 1);
    }
};

template <class M>
struct Drain {
    FERRY_FN void operator()(Int<M> i, Int<M> j, Out<M, double, 2> h, In<M, double, 2> outflow) const {
        h(i, j) -= 1e-4 * outflow(i, j);
    }
};

template <class M>
struct WaterEnergy {
    FERRY_FN double operator()(Int<M> i, Int<M> j, In<M, double, 2> h, In<M, double, 2> u, In<M, double, 2> v) const {
        return 0.5 * h(i, j) * (h(i, j) + u(i, j) * u(i, j) + v(i, j) * v(i, j));
    }
};

template <class Acc>
void grids(Suite<Acc>& s) {
    if (s.row("wave equation, twelfth order")) {
        auto const box = Vec<2>::all(s.side(s.cells(), 2));
        auto const before = s.template output<float>(box);
        auto const now = s.template input<float>(box);
        auto const speed = s.template input<float>(box);
        s.measure([&](auto const& on) { each<Wave>(on, inside(box, 6), before, now, speed); });
    }
    if (s.row("27-point smoother, captured")) {
        auto const box = Vec<3>::all(s.side(s.cells() / 2, 3));
        auto const out = s.template output<double>(box);
        auto const u = s.template input<double>(box);
        auto const source = s.template input<double>(box);
        s.measure([&](auto const& on) { each<Smooth27>(on, inside(box, 1), out, u, source); });
    }
    if (s.row("lattice-Boltzmann D2Q9, captured")) {
        Index const n = s.side(s.cells() / 12, 2);
        auto const next = s.template output<double>(Vec{9, n, n});
        auto const now = s.template input<double>(next.extent());
        auto const material = s.template input<std::uint8_t>(Vec{n, n});
        s.measure([&](auto const& on) { each<Boltzmann9>(on, inside(Vec{n, n}, 1), next, now, material); });
    }
    if (s.row("rank 4, rows of 12: pooling")) {
        Index const n = s.side(s.cells() / 2 / (16 * 12), 2);
        auto const out = s.template output<float>(Vec{16, n, n, 12});
        auto const in = s.template input<float>(Vec{16, 2 * n, 2 * n, 12});
        s.measure([&](auto const& on) { each<Pool>(on, inside(out.extent()), out, in); });
    }
    if (s.row("rank 5, rows of 3: link products")) {
        Index const n = s.side(s.cells() / 2 / 9, 3);
        auto const out = s.template output<float>(Vec{n, n, n, 3, 3});
        auto const u = s.template input<float>(out.extent());
        auto const v = s.template input<float>(out.extent());
        s.measure([&](auto const& on) { each<LinkProduct>(on, inside(Vec{n, n - 1, n, 3, 3}), out, u, v); });
    }
}

template <class Acc>
void innerLoops(Suite<Acc>& s) {
    if (s.row("sparse rows with hubs, captured")) {
        auto const n = static_cast<int>(s.cells() / 256 * 16);
        auto const next = s.template output<float>(Vec{n});
        auto const starts = s.indices(Vec{n + 1}, LinkStarts{});
        auto const sources = s.indices(Vec{16 * n}, Nearby{16, 5000, n});
        auto const shares = s.template input<float>(Vec{n});
        s.measure([&](auto const& on) { each<PageRank>(on, inside(Vec{n}), next, starts, sources, shares); });
    }
    if (s.row("out(i) += in a loop: a filter")) {
        Index const n = s.work() / 12;
        auto const out = s.template output<float>(Vec{n});
        auto const signal = s.template input<float>(Vec{n + 30});
        auto const taps = s.template input<float>(Vec{31});
        s.measure([&](auto const& on) { each<Filter>(on, inside(Vec{n}), out, signal, taps); });
    }
    if (s.row("a dot product for each row of 20")) {
        Index const n = s.cells() / 12;
        auto const scores = s.template output<double>(Vec{n});
        auto const features = s.template input<double>(Vec{n, 20});
        auto const weights = s.template input<double>(Vec{20});
        s.measure([&](auto const& on) { each<Scores>(on, inside(Vec{n}), scores, features, weights); });
    }
    if (s.row("uneven work: a triangle")) {
        auto const light = s.template output<float>(Vec{200, s.work() / 30'000});
        auto const opacity = s.template input<float>(Vec{200});
        auto const slant = s.template input<float>(Vec{light.extent(1)});
        s.measure([&](auto const& on) { each<Attenuate>(on, inside(light.extent()), light, opacity, slant); });
    }
}

template <class Acc>
void lists(Suite<Acc>& s) {
    if (s.row("array of structs: Euler flux")) {
        auto const flux = s.template output<Gas>(Vec{s.cells() / 6});
        auto const state = s.template input<Gas>(flux.extent());
        s.measure([&](auto const& on) { each<EulerFlux>(on, inside(flux.extent()), flux, state); });
    }
    if (s.row("bytes: colour to grey")) {
        auto const grey = s.template output<std::uint8_t>(Vec{3 * s.cells()});
        auto const image = s.template input<Pixel>(grey.extent());
        s.measure([&](auto const& on) { each<Grey>(on, inside(grey.extent()), grey, image); });
    }
    if (s.row("gather: volumes of a mesh")) {
        auto const n = static_cast<int>(s.cells() / 4);
        auto const volumes = s.template output<float>(Vec{n});
        auto const corners = s.indices(Vec{n, 4}, Nearby{4, 2000, n});
        auto const nodes = s.template input<Point>(Vec{n});
        s.measure([&](auto const& on) { each<Volumes>(on, inside(Vec{n}), volumes, corners, nodes); });
    }
}

template <class Acc>
void reductions(Suite<Acc>& s) {
    if (s.row("reduction of structs: bounding box")) {
        auto const points = s.template input<Point>(Vec{s.cells()});
        Bounds const none{{1e30F, 1e30F, 1e30F}, {-1e30F, -1e30F, -1e30F}};
        s.measure([&](auto const& on) { total<BoundsOf>(on, inside(points.extent()), none, Unite{}, points); });
    }
    if (s.row("maximum at rank 3, captured")) {
        auto const box = Vec<3>::all(s.side(s.cells(), 3));
        auto const u = s.template input<float>(box);
        auto const v = s.template input<float>(box);
        auto const w = s.template input<float>(box);
        s.measure([&](auto const& on) { total<Divergence>(on, inside(box - 1), 0.0F, ferry::Maximum{}, u, v, w); });
    }
}

template <class Acc>
void steps(Suite<Acc>& s) {
    for (Index const n : {32, 100, 316, 1000}) {
        if (s.row("time step, " + std::to_string(n) + " x " + std::to_string(n) + " cells")) {
            auto const h = s.template output<double>(Vec{n, n});
            auto const u = s.template output<double>(h.extent());
            auto const v = s.template output<double>(h.extent());
            auto const outflow = s.template output<double>(h.extent());
            auto const cells = inside(h.extent(), 1);
            s.measure([&](auto const& on) {
                for (int stage = 0; stage < 2; ++stage) {
                    each<Walls>(on, inside(Vec{n}, 1), h);
                    each<Slope>(on, cells, u, v, h);
                    each<Rotate>(on, cells, u, v);
                    each<Outflow>(on, cells, outflow, h, u, v);
                    each<Drain>(on, cells, h, outflow);
                }
                total<WaterEnergy>(on, cells, 0.0, ferry::Plus{}, h, u, v);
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

} // namespace apps::waves
