// Stencils of low order, in two dimensions.
#pragma once

#include "../common.hpp"

namespace apps::tuning::stencils::low_order_rank_2 {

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

/// The balance of electrons in a transistor, with Scharfetter and Gummel's currents and recombination at traps.
template <class M>
struct ElectronBalance {
    Out<M, double, 2> residual;
    In<M, double, 2> electrons, holes, potential, mobility;

    FERRY_FN static double bernoulli(double t) { return math::abs(t) < 1e-6 ? 1 - t / 2 : t / math::expm1(t); }

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr double intrinsic = 0.01, electronLife = 40, holeLife = 25;
        double const n = electrons(y, x), p = holes(y, x);
        auto const inflow = [&](Int<M> row, Int<M> column) {
            double const rise = potential(row, column) - potential(y, x), b = bernoulli(rise);
            return 0.5 * (mobility(y, x) + mobility(row, column)) * (electrons(row, column) * b - n * (b + rise));
        };
        double const recombination =
            (n * p - intrinsic * intrinsic) / (holeLife * (n + intrinsic) + electronLife * (p + intrinsic));
        residual(y, x) = inflow(y, x - 1) + inflow(y, x + 1) + inflow(y - 1, x) + inflow(y + 1, x) - recombination;
    }
};

/// The flow of a glacier in the shallow-ice approximation, with Mahaffy's diffusivities at the corners of each cell.
template <class M>
struct Glacier {
    Out<M, double, 2> next;
    In<M, double, 2> ice, bed, snowfall;

    FERRY_FN double surface(Int<M> j, Int<M> i) const { return bed(j, i) + ice(j, i); }

    /// At the corner between (j, i) and (j + 1, i + 1).
    FERRY_FN double diffusivity(Int<M> j, Int<M> i) const {
        double const h = 0.25 * (ice(j, i) + ice(j, i + 1) + ice(j + 1, i) + ice(j + 1, i + 1));
        double const sx = 0.5 * (surface(j, i + 1) - surface(j, i) + surface(j + 1, i + 1) - surface(j + 1, i));
        double const sy = 0.5 * (surface(j + 1, i) - surface(j, i) + surface(j + 1, i + 1) - surface(j, i + 1));
        return 1e-3 * h * h * h * h * h * (sx * sx + sy * sy);
    }

    FERRY_FN void operator()(Int<M> j, Int<M> i) const {
        double const ne = diffusivity(j, i);
        double const nw = diffusivity(j, i - 1);
        double const se = diffusivity(j - 1, i);
        double const sw = diffusivity(j - 1, i - 1);
        double const here = surface(j, i);
        double const inflow = (ne + se) * (surface(j, i + 1) - here) + (nw + sw) * (surface(j, i - 1) - here) +
                              (ne + nw) * (surface(j + 1, i) - here) + (se + sw) * (surface(j - 1, i) - here);
        next(j, i) = math::max(ice(j, i) + 0.5 * inflow + 0.01 * (snowfall(j, i) - 1.4), 0.0);
    }
};

/// A step back in time of an American put in Heston's model, over the variance and the logarithm of the price.
template <class M>
struct AmericanPut {
    Out<M, double, 2> earlier;
    In<M, double, 2> value;
    In<M, double> variances, prices;

    FERRY_FN void operator()(Int<M> j, Int<M> i) const {
        constexpr double interest = 0.03, reversion = 1.5, longRun = 0.06, sigma = 0.3, correlation = -0.7;
        constexpr double strike = 2.8, dx = 0.01, dv = 0.005, dt = 2e-4;
        double const v = 0.04 * variances(j);
        double const here = value(j, i);
        double const ux = (value(j, i + 1) - value(j, i - 1)) * (0.5 / dx);
        double const uv = (value(j + 1, i) - value(j - 1, i)) * (0.5 / dv);
        double const uxx = (value(j, i + 1) - 2 * here + value(j, i - 1)) * (1 / (dx * dx));
        double const uvv = (value(j + 1, i) - 2 * here + value(j - 1, i)) * (1 / (dv * dv));
        double const uxv = (value(j + 1, i + 1) - value(j + 1, i - 1) - value(j - 1, i + 1) + value(j - 1, i - 1)) *
                           (0.25 / (dx * dv));
        double const diffusion = 0.5 * v * (uxx + 2 * correlation * sigma * uxv + sigma * sigma * uvv);
        double const drift = (interest - 0.5 * v) * ux + reversion * (longRun - v) * uv;
        earlier(j, i) = math::max(here + dt * (diffusion + drift - interest * here), strike - prices(i));
    }
};

/// A wet film of paint on a wall, which surface tension levels while gravity makes it sag along y.
template <class M>
struct PaintFilm {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, float, 2> next, In<M, float, 2> film) const {
        constexpr float tension = 0.6F, gravity = 0.15F, dt = 0.004F;
        auto const pressure = [&](Int<M> j, Int<M> i) {
            return tension * (4 * film(j, i) - film(j, i - 1) - film(j, i + 1) - film(j - 1, i) - film(j + 1, i));
        };
        float const h = film(y, x), p = pressure(y, x);
        auto const inflow = [&](Int<M> j, Int<M> i, float weight) {
            float const face = 0.5F * (h + film(j, i));
            return face * face * face / 3 * (pressure(j, i) - p + weight);
        };
        next(y, x) = h + dt * (inflow(y, x - 1, 0) + inflow(y, x + 1, 0) + inflow(y - 1, x, gravity) +
                               inflow(y + 1, x, -gravity));
    }
};

/// The tendency of vorticity on a beta plane, with Arakawa's Jacobian.
template <class M>
struct Arakawa {
    Out<M, double, 2> tendency;
    In<M, double, 2> psi, q;
    In<M, double> beta;

    FERRY_FN void operator()(Int<M> j, Int<M> i) const {
        double const first = (psi(j, i + 1) - psi(j, i - 1)) * (q(j + 1, i) - q(j - 1, i)) -
                             (psi(j + 1, i) - psi(j - 1, i)) * (q(j, i + 1) - q(j, i - 1));
        double const second =
            psi(j, i + 1) * (q(j + 1, i + 1) - q(j - 1, i + 1)) - psi(j, i - 1) * (q(j + 1, i - 1) - q(j - 1, i - 1)) -
            psi(j + 1, i) * (q(j + 1, i + 1) - q(j + 1, i - 1)) + psi(j - 1, i) * (q(j - 1, i + 1) - q(j - 1, i - 1));
        double const third = q(j + 1, i) * (psi(j + 1, i + 1) - psi(j + 1, i - 1)) -
                             q(j - 1, i) * (psi(j - 1, i + 1) - psi(j - 1, i - 1)) -
                             q(j, i + 1) * (psi(j + 1, i + 1) - psi(j - 1, i + 1)) +
                             q(j, i - 1) * (psi(j + 1, i - 1) - psi(j - 1, i - 1));
        tendency(j, i) = -(first + second + third) / 12 - 0.5 * beta(j) * (psi(j, i + 1) - psi(j, i - 1));
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("optical flow, captured")) {
        Index const n = s.side(s.cells() / 3, 2);
        auto const u = s.template output<float>(Vec{n, 16 * n / 9}), v = s.template output<float>(u.extent());
        auto const in = [&] { return s.template input<float>(u.extent()); };
        auto const u0 = in(), v0 = in(), a = in(), b = in();
        s.measure([&](auto const& on) { each<OpticalFlow>(on, inside(u.extent(), 1), u, v, u0, v0, a, b); });
    }
    if (s.row("electrons in a transistor, captured")) {
        auto const box = Vec<2>::all(s.side(s.cells() / 6, 2) + 2);
        auto const residual = s.template output<double>(box);
        auto const field = [&] { return s.template input<double>(box); };
        auto const n = field(), p = field(), psi = field(), mu = field();
        s.measure([&](auto const& on) { each<ElectronBalance>(on, inside(box, 1), residual, n, p, psi, mu); });
    }
    if (s.row("shallow ice, captured")) {
        auto const box = Vec<2>::all(s.side(s.cells() / 2, 2) + 2);
        auto const next = s.template output<double>(box);
        auto const ice = s.template input<double>(box);
        auto const bed = s.template input<double>(box);
        auto const snowfall = s.template input<double>(box);
        s.measure([&](auto const& on) { each<Glacier>(on, inside(box, 1), next, ice, bed, snowfall); });
    }
    if (s.row("Heston's equation, captured")) {
        Index const n = s.side(s.cells() / 2, 2);
        Vec const box{n + 1, 2 * n + 1};
        auto const earlier = s.template output<double>(box);
        auto const value = s.template input<double>(box);
        auto const variances = s.template input<double>(Vec{box[0]});
        auto const prices = s.template input<double>(Vec{box[1]});
        s.measure([&](auto const& on) { each<AmericanPut>(on, inside(box, 1), earlier, value, variances, prices); });
    }
    if (s.row("a film of paint, 13 points")) {
        Index const n = s.side(s.cells(), 2);
        Vec const box{n + 4, 3 * n / 2 + 4};
        auto const next = s.template output<float>(box);
        auto const film = s.template input<float>(box);
        s.measure([&](auto const& on) { each<PaintFilm>(on, inside(box, 2), next, film); });
    }
    if (s.row("Arakawa Jacobian, captured")) {
        Index const n = s.side(s.cells() / 4, 2);
        auto const tendency = s.template output<double>(Vec{n + 2, 2 * n + 2});
        auto const psi = s.template input<double>(tendency.extent());
        auto const q = s.template input<double>(tendency.extent());
        auto const beta = s.template input<double>(Vec{n + 2});
        s.measure([&](auto const& on) { each<Arakawa>(on, inside(q.extent(), 1), tendency, psi, q, beta); });
    }
}

} // namespace apps::tuning::stencils::low_order_rank_2
