// Kernels with arithmetic under conditions. The inputs are noise, so a processor cannot predict a condition unless it
// nearly always has one outcome, as in the last two.
#pragma once

#include "common.hpp"

namespace apps::tuning::conditions {

template <class M>
struct VanLeerSlope {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> slope, In<M, double, 2> u) const {
        double const left = u(y, x) - u(y, x - 1), right = u(y, x + 1) - u(y, x);
        slope(y, x) = left * right > 0 ? 2 * left * right / (left + right) : 0;
    }
};

/// The flux of mass between two cells of shallow water, by Harten, Lax and van Leer.
template <class M>
struct HllFlux {
    Out<M, float, 2> flux;
    In<M, float, 2> depth, speed;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        float const hl = depth(y, x), hr = depth(y, x + 1);
        float const ul = 4 * speed(y, x) - 6, ur = 4 * speed(y, x + 1) - 6;
        float const slowest = math::min(ul - math::sqrt(hl), ur - math::sqrt(hr));
        float const fastest = math::max(ul + math::sqrt(hl), ur + math::sqrt(hr));
        if (slowest >= 0) {
            flux(y, x) = hl * ul;
        } else if (fastest <= 0) {
            flux(y, x) = hr * ur;
        } else {
            flux(y, x) = (fastest * hl * ul - slowest * hr * ur + slowest * fastest * (hr - hl)) / (fastest - slowest);
        }
    }
};

/// The temperature of ice, slush or water.
template <class M>
struct FromEnthalpy {
    FERRY_FN void operator()(Int<M> i, Out<M, double> temperature, In<M, double> enthalpy) const {
        constexpr double solid = 1.3, liquid = 1.6;
        double const h = enthalpy(i);
        temperature(i) = h < solid ? (h - solid) / 2.1 : h < liquid ? 0 : (h - liquid) / 4.2;
    }
};

/// Hardly any cell is dry.
template <class M>
struct MomentumFlux {
    FERRY_FN void operator()(Int<M> i, Out<M, float> flux, In<M, float> level, In<M, float> discharge) const {
        float const h = level(i) - 1.0001F, q = discharge(i);
        flux(i) = h > 1e-5F ? q * q / h + 4.9F * h * h : 0;
    }
};

/// Hardly any cell needs the costly correction.
template <class M>
struct RareCorrection {
    FERRY_FN void operator()(Int<M> i, Out<M, double> limited, In<M, double> energy, In<M, double> density) const {
        double const e = energy(i), rho = density(i);
        limited(i) = e < 1.999 ? e : (e / rho + rho / e) / (1 / rho + math::sqrt(e * rho));
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    auto const box = Vec<2>::all(s.side(s.cells() / 2, 2));
    Vec const line{s.cells() / 2};
    if (s.row("conditions: van Leer's slope")) {
        auto const slope = s.template output<double>(box);
        auto const u = s.template input<double>(box);
        s.measure([&](auto const& on) { each<VanLeerSlope>(on, inside(box, 1), slope, u); });
    }
    if (s.row("conditions: HLL flux, captured")) {
        auto const flux = s.template output<float>(box);
        auto const depth = s.template input<float>(box), speed = s.template input<float>(box);
        s.measure([&](auto const& on) { each<HllFlux>(on, inside(box, 1), flux, depth, speed); });
    }
    if (s.row("conditions: three phases")) {
        auto const temperature = s.template output<double>(line);
        auto const enthalpy = s.template input<double>(line);
        s.measure([&](auto const& on) { each<FromEnthalpy>(on, inside(line), temperature, enthalpy); });
    }
    if (s.row("conditions: few dry cells")) {
        auto const flux = s.template output<float>(line);
        auto const level = s.template input<float>(line), discharge = s.template input<float>(line);
        s.measure([&](auto const& on) { each<MomentumFlux>(on, inside(line), flux, level, discharge); });
    }
    if (s.row("conditions: a rare correction")) {
        auto const limited = s.template output<double>(line);
        auto const energy = s.template input<double>(line), density = s.template input<double>(line);
        s.measure([&](auto const& on) { each<RareCorrection>(on, inside(line), limited, energy, density); });
    }
}

} // namespace apps::tuning::conditions
