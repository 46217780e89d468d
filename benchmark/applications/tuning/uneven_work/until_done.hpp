// Kernels whose positions differ in work, since each loops until its own result ends it.
#pragma once

#include "../common.hpp"

namespace apps::tuning::uneven_work::until_done {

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

/// Follows each neutron from collision to collision until it is absorbed, and notes how deep it got.
template <class M>
struct Neutrons {
    FERRY_FN void operator()(Int<M> i, Out<M, float> depth, Out<M, float> energy, In<M, float> birthEnergy,
                             In<M, int> absorption) const {
        auto state = static_cast<unsigned>(i);
        auto const draw = [&] {
            state = hash(state + 0x9e3779b9U);
            return state >> 16U;
        };
        auto const uniform = [&] { return (static_cast<float>(draw()) + 0.5F) / 65536; };
        float z = 0;
        float cosine = 1;
        float e = birthEnergy(i);
        do {
            z -= cosine * math::log(uniform()) / (2 + 1 / (1 + e));
            cosine = 2 * uniform() - 1;
            e *= 0.858F + 0.142F * cosine;
        } while (static_cast<int>(draw()) >= absorption(i));
        depth(i) = z;
        energy(i) = e;
    }
};

/// The chance in 65536 that a collision absorbs: high in the fuel, and low in the reflector, which is numbered last.
struct Absorption {
    int neutrons;

    FERRY_FN int operator()(int i) const { return i < neutrons / 4 * 3 ? 16384 : 2731; }
};

/// Fisher's exact test of whether buyers of each product prefer the new page of a shop. Best sellers take longest.
template <class M>
struct ExactTest {
    FERRY_FN void operator()(Int<M> product, Out<M, double> midP, In<M, int, 2> table) const {
        constexpr double negligible = 1e-16;
        // The chance of the tables with more on the diagonal a, d, as a multiple of that of the one observed.
        auto const tail = [](int a, int b, int c, int d) {
            double term = 1, sum = 0;
            for (int k = 0; k < b && k < c && term > negligible * sum; ++k) {
                term *= static_cast<double>(b - k) * (c - k) / (static_cast<double>(a + k + 1) * (d + k + 1));
                sum += term;
            }
            return sum;
        };
        int const a = table(product, 0), b = table(product, 1), c = table(product, 2), d = table(product, 3);
        double const above = tail(a, b, c, d), below = tail(b, a, d, c);
        midP(product) = (above + 0.5) / (above + 1 + below);
    }
};

/// Tables of four counts near a square from 4 to 4,096. Most are small, and those of a department are alike.
struct Visits {
    FERRY_FN int operator()(int i) const {
        int const product = i / 4, department = product / 700;
        unsigned const most = 2U << (hash(department + 17) % 6), root = 2 + hash(product) % (most - 1);
        return static_cast<int>(root * root + hash(hash(i)) % (3 * root));
    }
};

/// Where each rock thrown by a volcano lands, and how hard. Fast and steep ones fly ten times as long as others.
template <class M>
struct VolcanicBombs {
    FERRY_FN void operator()(Int<M> rock, Out<M, double> distance, Out<M, double> energy, In<M, double> thrust,
                             In<M, double> elevation, In<M, double> diameter) const {
        constexpr double gravity = 9.81, wind = 6, flank = 0.15, vent = 5, dt = 0.1;
        constexpr int mostSteps = 600;
        double const d = diameter(rock), drag = 1.5e-3 / d;
        double const launch = 15 * thrust(rock) * thrust(rock) * thrust(rock), angle = 0.7 * elevation(rock);
        double u = launch * math::cos(angle), w = launch * math::sin(angle), x = 0, clearance = vent;
        for (int step = 0; step < mostSteps; ++step) {
            double const climb = dt * (w + flank * u);
            bool const lands = clearance + climb <= 0;
            double const time = lands ? dt * clearance / -climb : dt;
            double const braking = drag * math::sqrt((u - wind) * (u - wind) + w * w);
            x += time * u;
            u -= time * braking * (u - wind);
            w -= time * (gravity + braking * w);
            if (lands) {
                break;
            }
            clearance += climb;
        }
        distance(rock) = x;
        energy(rock) = 0.5 * d * d * d * (u * u + w * w);
    }
};

/// How far the wind carries each droplet from a crop sprayer. Small ones fall slowly, and shrink as they do.
template <class M>
struct SprayDrift {
    FERRY_FN void operator()(Int<M> droplet, Out<M, double> drift, Out<M, double> landedSize, In<M, double> size,
                             In<M, double> boom, In<M, double> wind, In<M, double> dryness) const {
        constexpr double dt = 0.02, stokes = 30, core = 0.003; // diameters are in millimetres
        double const s = size(droplet), diameter = 0.06 * s * s * s;
        double square = diameter * diameter, height = 0.4 * boom(droplet), distance = 0;
        while (height > 0) {
            double const fall = stokes * square / (1 + 10 * square);
            double const time = math::min(dt, height / fall);
            distance += time * wind(droplet) * height / (height + 0.2);
            square = math::max(square - 5e-4 * dryness(droplet) * time, core);
            height -= dt * fall;
        }
        drift(droplet) = distance;
        landedSize(droplet) = math::sqrt(square);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("uneven work: Mandelbrot")) {
        auto const steps = s.template output<int>(Vec<2>::all(s.side(s.work() / 64, 2)));
        s.measure([&](auto const& on) { each<Mandelbrot>(on, inside(steps.extent()), steps); });
    }
    if (s.row("uneven work: neutron histories")) {
        auto const n = static_cast<int>(s.work() / 48);
        auto const depth = s.template output<float>(Vec{n});
        auto const energy = s.template output<float>(Vec{n});
        auto const birthEnergy = s.template input<float>(Vec{n});
        auto const absorption = s.indices(Vec{n}, Absorption{n});
        s.measure([&](auto const& on) { each<Neutrons>(on, inside(Vec{n}), depth, energy, birthEnergy, absorption); });
    }
    if (s.row("uneven work: Fisher's exact test")) {
        Vec const n{s.work() / 100};
        auto const midP = s.template output<double>(n);
        auto const table = s.indices(Vec{n[0], 4}, Visits{});
        s.measure([&](auto const& on) { each<ExactTest>(on, inside(n), midP, table); });
    }
    if (s.row("uneven work: volcanic bombs")) {
        Vec const n{s.work() / 300};
        auto const distance = s.template output<double>(n), energy = s.template output<double>(n);
        auto const thrust = doubles(s, n), elevation = doubles(s, n), diameter = doubles(s, n);
        s.measure(
            [&](auto const& on) { each<VolcanicBombs>(on, inside(n), distance, energy, thrust, elevation, diameter); });
    }
    if (s.row("uneven work: drift of a spray")) {
        Vec const n{s.work() / 150};
        auto const drift = s.template output<double>(n), landed = s.template output<double>(n);
        auto const size = doubles(s, n), boom = doubles(s, n), wind = doubles(s, n), dryness = doubles(s, n);
        s.measure([&](auto const& on) { each<SprayDrift>(on, inside(n), drift, landed, size, boom, wind, dryness); });
    }
}

} // namespace apps::tuning::uneven_work::until_done
