// Kernels of air and water, images, sequences and spins: a part of the tuning set.
#pragma once

#include "../suite.hpp"

namespace apps::air {

/// Spreads the voltage in heart muscle, fastest along its fibres: fourth-order differences, with the mixed ones.
template <class M>
struct FibreDiffusion {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, float, 3> next, In<M, float, 3> v,
                             In<M, float, 4> fibre) const {
        auto const second = [&](int dz, int dy, int dx) {
            auto const at = [&](int n) { return v(z + n * dz, y + n * dy, x + n * dx); };
            return (16 * (at(-1) + at(1)) - (at(-2) + at(2)) - 30 * at(0)) * (1.0F / 12);
        };
        float const xx = second(0, 0, 1), yy = second(0, 1, 0), zz = second(1, 0, 0);
        float const xy = second(0, 1, 1) - second(0, 1, -1), xz = second(1, 0, 1) - second(1, 0, -1);
        float const yz = second(1, 1, 0) - second(1, -1, 0);
        float const a = fibre(0, z, y, x), b = fibre(1, z, y, x), c = fibre(2, z, y, x);
        float const along = a * a * xx + b * b * yy + c * c * zz + 0.5F * (a * b * xy + a * c * xz + b * c * yz);
        next(z, y, x) = v(z, y, x) + 0.01F * (xx + yy + zz) + 0.004F * along;
    }
};

/// An iteration of Horn and Schunck's optical flow.
template <class M>
struct OpticalFlow {
    Out<M, float, 2> uNext, vNext;
    In<M, float, 2> u, v, first, second;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        auto const around = [&](auto const& f) {
            return (f(y - 1, x) + f(y, x - 1) + f(y, x + 1) + f(y + 1, x)) * (1.0F / 6) +
                   (f(y - 1, x - 1) + f(y - 1, x + 1) + f(y + 1, x - 1) + f(y + 1, x + 1)) * (1.0F / 12);
        };
        float const ix = 0.25F * (first(y, x + 1) - first(y, x - 1) + second(y, x + 1) - second(y, x - 1));
        float const iy = 0.25F * (first(y + 1, x) - first(y - 1, x) + second(y + 1, x) - second(y - 1, x));
        float const uMean = around(u), vMean = around(v);
        float const error = (ix * uMean + iy * vMean + second(y, x) - first(y, x)) / (0.5F + ix * ix + iy * iy);
        uNext(y, x) = uMean - ix * error;
        vNext(y, x) = vMean - iy * error;
    }
};

/// Streams and collides on a D3Q27 lattice, towards an equilibrium that is a product over the axes.
template <class M>
struct Boltzmann27 {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, float, 4> next, In<M, float, 4> now) const {
        float f[27], density = 0, ux = 0, uy = 0, uz = 0;
        for (int q = 0; q < 27; ++q) {
            int const cx = q % 3 - 1, cy = q / 3 % 3 - 1, cz = q / 9 - 1;
            f[q] = now(q, z - cz, y - cy, x - cx);
            density += f[q];
            ux += static_cast<float>(cx) * f[q];
            uy += static_cast<float>(cy) * f[q];
            uz += static_cast<float>(cz) * f[q];
        }
        auto const factor = [&](int c, float momentum) {
            float const u = momentum / density;
            return c == 0 ? 2.0F / 3 - u * u : 0.5F * (1.0F / 3 + u * u + static_cast<float>(c) * u);
        };
        for (int q = 0; q < 27; ++q) {
            float const balance = density * factor(q % 3 - 1, ux) * factor(q / 3 % 3 - 1, uy) * factor(q / 9 - 1, uz);
            next(q, z, y, x) = f[q] + 1.9F * (balance - f[q]);
        }
    }
};

/// The spectrum of ocean waves: a sloping bed turns them into the next direction, the wind feeds them, and they break.
template <class M>
struct Refract {
    Out<M, float, 4> next;
    In<M, float, 4> action;
    In<M, float, 2> depth, wind;
    In<M, float> frequency, sine, cosine;

    FERRY_FN void operator()(Int<M> y, Int<M> x, Int<M> band, Int<M> d) const {
        Int<M> const last = action.extent(3) - 1;
        float const slope = sine(d) * (depth(y, x + 1) - depth(y, x)) - cosine(d) * (depth(y + 1, x) - depth(y, x));
        float const turn = 0.1F * slope * frequency(band) / depth(y, x);
        float const own = action(y, x, band, d);
        float const inflow = ferry::math::max(turn, 0.0F) * action(y, x, band, d == 0 ? last : d - 1) +
                             ferry::math::max(-turn, 0.0F) * action(y, x, band, d == last ? 0 : d + 1);
        float const growth = 0.01F * frequency(band) * (wind(y, x) * cosine(d) - own * own);
        next(y, x, band, d) = own * (1 - ferry::math::abs(turn) + growth) + inflow;
    }
};

/// Lifts the fluxes through the six faces of each element of a discontinuous Galerkin mesh to its nodes.
template <class M>
struct Lift : MixedShapes {
    FERRY_FN void operator()(Int<M> e, Int<M> field, Int<M> k, Int<M> j, Int<M> i, Out<M, double, 5> rate,
                             In<M, double, 5> flux, In<M, double, 2> lift, In<M, double, 2> scale) const {
        double const x = lift(1, i) * flux(e, field, 1, k, j) - lift(0, i) * flux(e, field, 0, k, j);
        double const y = lift(1, j) * flux(e, field, 3, k, i) - lift(0, j) * flux(e, field, 2, k, i);
        double const z = lift(1, k) * flux(e, field, 5, j, i) - lift(0, k) * flux(e, field, 4, j, i);
        rate(e, field, k, j, i) -= scale(e, 0) * x + scale(e, 1) * y + scale(e, 2) * z;
    }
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

/// The squared distance from each colour to the nearest of a palette, by which k-means++ draws the next entries.
template <class M>
struct NearestColour {
    Out<M, float> distance;
    In<M, float, 2> colours, palette;

    FERRY_FN void operator()(Int<M> i) const {
        float nearest = 1e30F;
        for (Int<M> k = 0; k < palette.extent(0); ++k) {
            auto const gap = [&](int channel) { return colours(i, channel) - palette(k, channel); };
            nearest = ferry::math::min(nearest, gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2));
        }
        distance(i) = nearest;
    }
};

/// Routes each hour's rain through the soil and the groundwater of each catchment.
template <class M>
struct Runoff {
    FERRY_FN void operator()(Int<M> basin, Out<M, float, 2> discharge, Out<M, float> soil, Out<M, float> ground,
                             In<M, float, 2> rain, In<M, float> capacity) const {
        for (Int<M> hour = 0; hour < rain.extent(0); ++hour) {
            float const wetness = ferry::math::min(soil(basin) / (40 * capacity(basin)), 1.0F);
            float const spill = rain(hour, basin) * wetness * wetness;
            soil(basin) += rain(hour, basin) - spill - 0.8F * wetness;
            ground(basin) = 0.95F * ground(basin) + 0.6F * spill;
            discharge(hour, basin) = 0.4F * spill + 0.05F * ground(basin);
        }
    }
};

/// The edit distance between each read of DNA and its place in a reference. The low two bits of a byte are its base.
template <class M>
struct EditDistance {
    FERRY_FN void operator()(Int<M> read, Out<M, int> edits, In<M, int> lengths, In<M, std::uint8_t, 2> bases,
                             In<M, std::uint8_t, 2> reference) const {
        int const length = lengths(read);
        int costs[41]; // no read is longer than 40
        for (int j = 0; j <= length; ++j) {
            costs[j] = j;
        }
        for (int i = 0; i < length; ++i) {
            int diagonal = costs[0]++;
            for (int j = 0; j < length; ++j) {
                int const replaced = diagonal + (bases(read, i) % 4 != reference(read, j) % 4 ? 1 : 0);
                diagonal = costs[j + 1];
                costs[j + 1] = ferry::math::min(replaced, ferry::math::min(costs[j], diagonal) + 1);
            }
        }
        edits(read) = costs[length];
    }
};

/// Trimming leaves 6 to 16 bases of most reads, but 24 to 40 in about a fifth of the batches of 3000.
struct ReadLengths {
    FERRY_FN int operator()(int read) const {
        return static_cast<int>(hash(read / 3000 + 1) % 5 == 0 ? 40 - hash(read) % 17 : 6 + hash(read) % 11);
    }
};

/// The correlations of the two feeds of one radio dish with those of another.
struct Visibility {
    using Scalar = float;
    float re[4], im[4], weight[4];
};

/// Applies the complex gains of the feeds.
template <class M>
struct Calibrate {
    Out<M, Visibility> corrected;
    In<M, Visibility> raw;
    In<M, int, 2> dishes;
    In<M, float, 3> gains;

    FERRY_FN void operator()(Int<M> i) const {
        Int<M> const a = dishes(i, 0), b = dishes(i, 1);
        for (int p = 0; p < 4; ++p) {
            float const re = gains(a, p / 2, 0) * gains(b, p % 2, 0) + gains(a, p / 2, 1) * gains(b, p % 2, 1);
            float const im = gains(a, p / 2, 1) * gains(b, p % 2, 0) - gains(a, p / 2, 0) * gains(b, p % 2, 1);
            corrected(i).re[p] = re * raw(i).re[p] - im * raw(i).im[p];
            corrected(i).im[p] = re * raw(i).im[p] + im * raw(i).re[p];
            corrected(i).weight[p] = raw(i).weight[p] / (re * re + im * im);
        }
    }
};

/// Marks what moves in a frame of video, against sigma-delta estimates of the background and of its noise.
template <class M>
struct DetectMotion {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, std::uint8_t, 2> moving, Out<M, std::uint8_t, 2> background,
                             Out<M, std::uint8_t, 2> noise, In<M, std::uint8_t, 2> frame) const {
        auto const towards = [](int from, int to) { return from + (from < to) - (from > to); };
        background(y, x) = static_cast<std::uint8_t>(towards(background(y, x), frame(y, x)));
        int const change = ferry::math::abs(frame(y, x) - background(y, x));
        noise(y, x) = static_cast<std::uint8_t>(ferry::math::clamp(towards(noise(y, x), 3 * change), 2, 255));
        moving(y, x) = change > noise(y, x) ? 255 : 0;
    }
};

/// The pressure at each point of a weather model, from its density, temperature and humidity.
template <class M>
struct MoistPressure {
    FERRY_FN void operator()(Int<M> i, Out<M, double> p, In<M, double> rho, In<M, double> t, In<M, double> q) const {
        p(i) = 287.04 * rho(i) * t(i) * (1 + 0.608e-3 * q(i));
    }
};

/// The sums from which a straight line is fitted by weighted least squares.
struct LineSums {
    using Scalar = double;
    double w, x, y, xx, xy, yy;

    FERRY_FN LineSums operator+(LineSums const& o) const {
        return {w + o.w, x + o.x, y + o.y, xx + o.xx, xy + o.xy, yy + o.yy};
    }
};

/// Fits the Michaelis-Menten law to measured rates of a reaction, in Lineweaver and Burk's reciprocals.
template <class M>
struct FitRates {
    FERRY_FN LineSums operator()(Int<M> i, In<M, double> substrate, In<M, double> rate) const {
        double const x = 1 / substrate(i), y = 1 / rate(i), w = rate(i) * rate(i);
        return {w, w * x, w * y, w * x * x, w * x * y, w * y * y};
    }
};

/// The energy of a periodic Heisenberg magnet with an easy axis.
template <class M>
struct SpinEnergy {
    In<M, double, 3> sx, sy, sz;

    FERRY_FN double operator()(Int<M> i, Int<M> j, Int<M> k) const {
        auto const bonds = [&](auto const& s) {
            return s(i, j, k) *
                   (s((i + 1) % s.extent(0), j, k) + s(i, (j + 1) % s.extent(1), k) + s(i, j, (k + 1) % s.extent(2)));
        };
        return -(bonds(sx) + bonds(sy) + bonds(sz)) - 0.3 * sz(i, j, k) * sz(i, j, k);
    }
};

// The kernels of a step of air pollution in a belt round the globe. The outermost cells hold boundary values.

template <class M>
struct WrapLongitude {
    FERRY_FN void operator()(Int<M> k, Int<M> j, Out<M, double, 3> c) const {
        c(k, j, 0) = c(k, j, c.extent(2) - 2);
        c(k, j, c.extent(2) - 1) = c(k, j, 1);
    }
};

/// What the wind carries through two faces of a cell, and what eddies mix through its top.
template <class M>
struct FaceFluxes {
    FERRY_FN void operator()(Int<M> k, Int<M> j, Int<M> i, Out<M, double, 3> east, Out<M, double, 3> north,
                             Out<M, double, 3> up, In<M, double, 3> c, In<M, double, 3> u, In<M, double, 3> v,
                             In<M, double> mixing) const {
        east(k, j, i) = u(k, j, i) * (u(k, j, i) > 0 ? c(k, j, i) : c(k, j, i + 1));
        north(k, j, i) = v(k, j, i) * (v(k, j, i) > 0 ? c(k, j, i) : c(k, j + 1, i));
        up(k, j, i) = mixing(k) * (c(k, j, i) - c(k + 1, j, i));
    }
};

template <class M>
struct Balance {
    Out<M, double, 3> c;
    In<M, double, 3> east, north, up;

    FERRY_FN void operator()(Int<M> k, Int<M> j, Int<M> i) const {
        double const sideways = east(k, j, i) - east(k, j, i - 1) + north(k, j, i) - north(k, j - 1, i);
        c(k, j, i) -= 0.1 * sideways + 0.05 * (up(k, j, i) - up(k - 1, j, i));
    }
};

template <class M>
struct React {
    FERRY_FN void operator()(Int<M> k, Int<M> j, Int<M> i, Out<M, double, 3> c, In<M, double> air) const {
        c(k, j, i) = (c(k, j, i) + 0.01) / (1 + 0.005 * air(k) * c(k, j, i));
    }
};

template <class M>
struct Burden {
    FERRY_FN double operator()(Int<M> k, Int<M> j, Int<M> i, In<M, double, 3> c, In<M, double> air) const {
        return c(k, j, i) * air(k);
    }
};

template <class Acc>
void grids(Suite<Acc>& s) {
    if (s.row("diffusion along fibres, fourth order")) {
        Index const n = s.side(s.cells() / 2, 3);
        auto const next = s.template output<float>(Vec{n, n, n});
        auto const v = s.template input<float>(next.extent());
        auto const fibre = s.template input<float>(Vec{3, n, n, n});
        s.measure([&](auto const& on) { each<FibreDiffusion>(on, inside(v.extent(), 2), next, v, fibre); });
    }
    if (s.row("optical flow, captured")) {
        Index const n = s.side(s.cells() / 3, 2);
        auto const u = s.template output<float>(Vec{n, 16 * n / 9}), v = s.template output<float>(u.extent());
        auto const in = [&] { return s.template input<float>(u.extent()); };
        auto const u0 = in(), v0 = in(), a = in(), b = in();
        s.measure([&](auto const& on) { each<OpticalFlow>(on, inside(u.extent(), 1), u, v, u0, v0, a, b); });
    }
    if (s.row("lattice-Boltzmann D3Q27")) {
        Index const n = s.side(s.cells() / 16, 3) + 2;
        auto const next = s.template output<float>(Vec{27, n, n, n});
        auto const now = s.template input<float>(next.extent());
        s.measure([&](auto const& on) { each<Boltzmann27>(on, inside(Vec{n, n, n}, 1), next, now); });
    }
    if (s.row("rank 4, rows of 12: spectra, captured")) {
        Index const n = s.side(s.cells() / 2 / (25 * 12), 2);
        auto const next = s.template output<float>(Vec{n, n, 25, 12});
        auto const in = [&](auto... extents) { return s.template input<float>(Vec{extents...}); };
        auto const now = in(n, n, 25, 12);
        auto const h = in(n + 1, n + 1), wind = in(n + 1, n + 1);
        auto const f = in(25), sn = in(12), cs = in(12);
        s.measure([&](auto const& on) { each<Refract>(on, inside(now.extent()), next, now, h, wind, f, sn, cs); });
    }
    if (s.row("rank 5, rows of 4: lifting fluxes")) {
        Index const elements = s.cells() / 2 / (5 * 64);
        auto const rate = s.template output<double>(Vec{elements, 5, 4, 4, 4});
        auto const flux = s.template input<double>(Vec{elements, 5, 6, 4, 4});
        auto const lift = s.template input<double>(Vec{2, 4}), scale = s.template input<double>(Vec{elements, 3});
        s.measure([&](auto const& on) { each<Lift>(on, inside(rate.extent()), rate, flux, lift, scale); });
    }
}

template <class Acc>
void innerLoops(Suite<Acc>& s) {
    if (s.row("sparse rows of 6 to 18, captured")) {
        auto const n = static_cast<int>(s.cells() / 32);
        auto const slope = s.template output<double>(Vec{n, 3});
        auto const starts = s.indices(Vec{n + 1}, FaceStarts{}), to = s.indices(Vec{12 * n + 12}, Nearby{12, 4000, n});
        auto const areas = s.template input<double>(Vec{12 * n + 12, 3});
        auto const p = s.template input<double>(Vec{n}), volume = s.template input<double>(Vec{n});
        s.measure([&](auto const& on) { each<Gradient>(on, inside(Vec{n}), slope, starts, to, areas, p, volume); });
    }
    if (s.row("nearest of 48 colours, captured")) {
        auto const error = s.template output<float>(Vec{s.cells() / 12});
        auto const rgb = s.template input<float>(Vec{error.extent(0), 3}), table = s.template input<float>(Vec{48, 3});
        s.measure([&](auto const& on) { each<NearestColour>(on, inside(error.extent()), error, rgb, table); });
    }
    if (s.row("a recurrence over 24 hours: runoff")) {
        Vec const n{s.cells() / 24};
        auto const discharge = s.template output<float>(Vec{24, n[0]});
        auto const soil = s.template output<float>(n), ground = s.template output<float>(n);
        auto const rain = s.template input<float>(discharge.extent());
        auto const capacity = s.template input<float>(n);
        s.measure([&](auto const& on) { each<Runoff>(on, inside(n), discharge, soil, ground, rain, capacity); });
    }
    if (s.row("uneven work: edit distances")) {
        Index const n = s.cells() / 160;
        auto const edits = s.template output<int>(Vec{n});
        auto const lengths = s.indices(Vec{n}, ReadLengths{});
        auto const bases = s.template input<std::uint8_t>(Vec{n, 40}), ref = s.template input<std::uint8_t>(Vec{n, 40});
        s.measure([&](auto const& on) { each<EditDistance>(on, inside(Vec{n}), edits, lengths, bases, ref); });
    }
}

template <class Acc>
void bulk(Suite<Acc>& s) {
    if (s.row("array of structs: gains, captured")) {
        auto const corrected = s.template output<Visibility>(Vec{s.cells() / 10});
        auto const raw = s.template input<Visibility>(corrected.extent());
        auto const dishes = s.indices(Vec{raw.extent(0), 2}, Nearby{128, 31, 64});
        auto const gains = s.template input<float>(Vec{64, 2, 2});
        s.measure([&](auto const& on) { each<Calibrate>(on, inside(raw.extent()), corrected, raw, dishes, gains); });
    }
    if (s.row("bytes: motion detection")) {
        auto const frame = s.template input<std::uint8_t>(Vec<2>::all(s.side(s.cells(), 2)));
        auto const plane = [&] { return s.template output<std::uint8_t>(frame.extent()); };
        auto const moving = plane(), mean = plane(), noise = plane();
        s.measure([&](auto const& on) { each<DetectMotion>(on, inside(frame.extent()), moving, mean, noise, frame); });
    }
    if (s.row("streaming: moist air")) {
        Vec const n{s.cells() / 3};
        auto const p = s.template output<double>(n);
        auto const rho = s.template input<double>(n), t = s.template input<double>(n), q = s.template input<double>(n);
        s.measure([&](auto const& on) { each<MoistPressure>(on, inside(n), p, rho, t, q); });
    }
    if (s.row("reduction of structs: a fit")) {
        auto const x = s.template input<double>(Vec{s.cells() / 2}), y = s.template input<double>(x.extent());
        s.measure([&](auto const& on) { total<FitRates>(on, inside(x.extent()), LineSums{}, ferry::Plus{}, x, y); });
    }
    if (s.row("periodic sum at rank 3, captured")) {
        auto const box = Vec<3>::all(s.side(s.cells() / 2, 3));
        auto const in = [&] { return s.template input<double>(box); };
        auto const sx = in(), sy = in(), sz = in();
        s.measure([&](auto const& on) { total<SpinEnergy>(on, inside(box), 0.0, ferry::Plus{}, sx, sy, sz); });
    }
}

template <class Acc>
void steps(Suite<Acc>& s) {
    for (Vec<3> const& box : {Vec{7, 12, 22}, Vec{12, 24, 50}, Vec{22, 47, 122}, Vec{34, 92, 362}}) {
        if (s.row("time step, air, " + std::to_string((box - 2).product()) + " cells")) {
            auto const field = [&] { return s.template output<double>(box); };
            auto const c = field(), east = field(), north = field(), up = field();
            auto const u = s.template input<double>(box), v = s.template input<double>(box);
            auto const mixing = s.template input<double>(Vec{box[0]}), air = s.template input<double>(Vec{box[0]});
            s.measure([&](auto const& on) {
                for (int substep = 0; substep < 3; ++substep) {
                    each<WrapLongitude>(on, inside(Vec{box[0], box[1]}), c);
                    each<FaceFluxes>(on, inside(box - 1), east, north, up, c, u, v, mixing);
                    each<Balance>(on, inside(box, 1), c, east, north, up);
                }
                each<React>(on, inside(box, 1), c, air);
                total<Burden>(on, inside(box, 1), 0.0, ferry::Plus{}, c, air);
            });
        }
    }
}

template <class Acc>
void rows(Suite<Acc>& s) {
    grids(s);
    innerLoops(s);
    bulk(s);
    steps(s);
}

} // namespace apps::air
