// Reductions to a number that measure a field or its error: norms, misfits and maxima.
#pragma once

#include "../common.hpp"

namespace apps::tuning::reductions::norms {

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

template <class M>
struct SquaredChange {
    FERRY_FN double operator()(Int<M> i, Int<M> j, Int<M> k, In<M, double, 3> a, In<M, double, 3> b) const {
        double const change = a(i, j, k) - b(i, j, k);
        return change * change;
    }
};

/// What the denoising of a scan minimises: its total variation, and its distance from what was measured.
template <class M>
struct DenoisingCost {
    In<M, double, 3> f, measured;

    FERRY_FN double operator()(Int<M> z, Int<M> y, Int<M> x) const {
        double const dx = f(z, y, x + 1) - f(z, y, x);
        double const dy = f(z, y + 1, x) - f(z, y, x);
        double const dz = 0.4 * (f(z + 1, y, x) - f(z, y, x));
        double const misfit = f(z, y, x) - measured(z, y, x);
        return math::sqrt(dx * dx + dy * dy + dz * dz) + 4 * misfit * misfit;
    }
};

/// The weighted misfit of a protein's model to the X-rays that its crystal diffracts, within a limit of resolution.
template <class M>
struct DiffractionMisfit {
    FERRY_FN double operator()(Int<M> h, Int<M> k, Int<M> l, In<M, float, 3> observed, In<M, float, 3> sigma,
                               In<M, double, 3> real, In<M, double, 3> imaginary) const {
        constexpr double scale = 0.8, blur = 0.6, limit = 1.0371;
        double const s2 = static_cast<double>(h * h + k * k + 4 * l * l) / (observed.extent(0) * observed.extent(0));
        double const amplitude = scale * math::exp(-blur * s2) * math::hypot(real(h, k, l), imaginary(h, k, l));
        double const misfit = (observed(h, k, l) - amplitude) / sigma(h, k, l);
        return s2 < limit * limit ? misfit * misfit : 0;
    }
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

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("norm: error against a formula")) {
        auto const box = Vec<2>::all(s.side(s.cells() / 2, 2));
        auto const field = [&] { return s.template input<double>(box); };
        auto const u = field();
        s.measure([&](auto const& on) { total<ErrorOfBump>(on, inside(box), 0.0, ferry::Plus{}, u); });
    }
    if (s.row("norm: fastest wave, captured")) {
        auto const box = Vec<2>::all(s.side(s.cells() / 2, 2));
        auto const field = [&] { return s.template input<double>(box); };
        auto const density = field(), u = field(), v = field(), pressure = field();
        s.measure(
            [&](auto const& on) { total<WaveSpeed>(on, inside(box), 0.0, ferry::Maximum{}, density, u, v, pressure); });
    }
    if (s.row("norm: power after 20 taps")) {
        Vec const line{s.cells() / 2};
        auto const signal = s.template input<double>(line), taps = s.template input<double>(Vec{20});
        s.measure(
            [&](auto const& on) { total<FilteredPower>(on, inside(line, 20), 0.0, ferry::Plus{}, signal, taps); });
    }
    if (s.row("norm: inner product, rows of 12")) {
        Vec const line{s.cells() / 2};
        Vec const strip{line[0] / 14, 14};
        auto const a = s.template input<double>(strip), b = s.template input<double>(strip);
        s.measure([&](auto const& on) { total<InnerProduct>(on, inside(strip, 1), 0.0, ferry::Plus{}, a, b); });
    }
    if (s.row("reduction at rank 3: a norm")) {
        auto const box = Vec<3>::all(s.side(s.cells(), 3));
        auto const a = s.template input<double>(box);
        auto const b = s.template input<double>(box);
        s.measure([&](auto const& on) { total<SquaredChange>(on, inside(box, 1), 0.0, ferry::Plus{}, a, b); });
    }
    if (s.row("total variation at rank 3, captured")) {
        Index const n = s.side(2 * s.cells(), 3);
        auto const f = s.template input<double>(Vec{n / 2, n, n});
        auto const measured = s.template input<double>(f.extent());
        s.measure(
            [&](auto const& on) { total<DenoisingCost>(on, inside(f.extent() - 1), 0.0, ferry::Plus{}, f, measured); });
    }
    if (s.row("misfit of a protein at rank 3")) {
        Index const n = s.side(s.cells(), 3);
        Vec const box{n, n, n / 2 + 1};
        auto const observed = floats(s, box), sigma = floats(s, box);
        auto const real = doubles(s, box), imaginary = doubles(s, box);
        s.measure([&](auto const& on) {
            total<DiffractionMisfit>(on, inside(box), 0.0, ferry::Plus{}, observed, sigma, real, imaginary);
        });
    }
    if (s.row("maximum at rank 3, captured")) {
        auto const box = Vec<3>::all(s.side(s.cells(), 3));
        auto const u = s.template input<float>(box);
        auto const v = s.template input<float>(box);
        auto const w = s.template input<float>(box);
        s.measure([&](auto const& on) { total<Divergence>(on, inside(box - 1), 0.0F, ferry::Maximum{}, u, v, w); });
    }
}

} // namespace apps::tuning::reductions::norms
