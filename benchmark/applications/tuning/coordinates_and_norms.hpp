// The light kernels around a solver: initial fields, weights, limits for the time step and norms.
#pragma once

#include "../suite.hpp"

namespace apps::coordinates {

namespace math = ferry::math;

template <class M>
struct InitialBump {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, float, 2> u) const {
        float const s = 1e-4F * static_cast<float>(x), t = 1e-4F * static_cast<float>(y);
        u(y, x) = s * (1 - s) * t * (1 - t);
    }
};

/// The first column is a ghost cell.
template <class M>
struct RadialWeight {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, float, 2> weighted, In<M, float, 2> u) const {
        weighted(y, x) = 0.01F * static_cast<float>(x - 1) * u(y, x);
    }
};

template <class M>
struct Compress {
    Out<M, float> level;

    FERRY_FN void operator()(Int<M> i) const { level(i) = math::sqrt(1 + level(i)); }
};

template <class M>
struct ErrorOfBump {
    FERRY_FN double operator()(Int<M> y, Int<M> x, In<M, double, 2> u) const {
        double const s = 1e-4 * static_cast<double>(x), t = 1e-4 * static_cast<double>(y);
        double const error = u(y, x) - s * (1 - s) * t * (1 - t);
        return error * error;
    }
};

template <class M>
struct WaveSpeed {
    In<M, double, 2> density, u, v, pressure;

    FERRY_FN double operator()(Int<M> y, Int<M> x) const {
        return math::max(math::abs(u(y, x)), math::abs(v(y, x))) + math::sqrt(1.4 * pressure(y, x) / density(y, x));
    }
};

template <class M>
struct FilteredPower {
    FERRY_FN double operator()(Int<M> i, In<M, double> signal, In<M, double> taps) const {
        double sum = 0;
        for (Int<M> k = 0; k < taps.extent(0); ++k) {
            sum += taps(k) * signal(i + k);
        }
        return sum * sum;
    }
};

template <class M>
struct InnerProduct {
    FERRY_FN double operator()(Int<M> y, Int<M> x, In<M, double, 2> a, In<M, double, 2> b) const {
        return a(y, x) * b(y, x);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    Vec const line{s.cells() / 2};
    auto const box = Vec<2>::all(s.side(s.cells() / 2, 2));
    auto const field = [&] { return s.template input<double>(box); };
    if (s.row("coordinates: an initial field")) {
        auto const u = s.template output<float>(box);
        s.measure([&](auto const& on) { each<InitialBump>(on, inside(box), u); });
    }
    if (s.row("coordinates: past a ghost cell")) {
        auto const weighted = s.template output<float>(box);
        auto const u = s.template input<float>(box);
        s.measure([&](auto const& on) { each<RadialWeight>(on, inside(box, 1), weighted, u); });
    }
    if (s.row("roots in place, captured")) {
        auto const level = s.template output<float>(line);
        s.measure([&](auto const& on) { each<Compress>(on, inside(line), level); });
    }
    if (s.row("norm: error against a formula")) {
        auto const u = field();
        s.measure([&](auto const& on) { total<ErrorOfBump>(on, inside(box), 0.0, ferry::Plus{}, u); });
    }
    if (s.row("norm: fastest wave, captured")) {
        auto const density = field(), u = field(), v = field(), pressure = field();
        s.measure(
            [&](auto const& on) { total<WaveSpeed>(on, inside(box), 0.0, ferry::Maximum{}, density, u, v, pressure); });
    }
    if (s.row("norm: power after 20 taps")) {
        auto const signal = s.template input<double>(line), taps = s.template input<double>(Vec{20});
        s.measure(
            [&](auto const& on) { total<FilteredPower>(on, inside(line, 20), 0.0, ferry::Plus{}, signal, taps); });
    }
    if (s.row("norm: inner product, rows of 12")) {
        Vec const strip{line[0] / 14, 14};
        auto const a = s.template input<double>(strip), b = s.template input<double>(strip);
        s.measure([&](auto const& on) { total<InnerProduct>(on, inside(strip, 1), 0.0, ferry::Plus{}, a, b); });
    }
}

} // namespace apps::coordinates
