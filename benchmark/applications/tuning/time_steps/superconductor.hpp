// The kernels of a step of a superconducting strip in a magnetic field, by Ginzburg and Landau's equations.
#pragma once

#include "../common.hpp"

#include <string>

namespace apps::tuning::time_steps::superconductor {

inline constexpr double stripStep = 0.04;

struct Complex {
    using Scalar = double;
    double re, im;
};

FERRY_FN inline Complex times(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

FERRY_FN inline Complex conjugate(Complex a) {
    return {a.re, -a.im};
}

FERRY_FN inline double norm(Complex a) {
    return a.re * a.re + a.im * a.im;
}

/// The turn of phase that the vector potential causes along the links to the next nodes.
template <class M>
struct LinkPhases {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, Complex, 2> linkX, Out<M, Complex, 2> linkY,
                             In<M, double, 2> ax, In<M, double, 2> ay) const {
        linkX(y, x) = Complex{math::cos(ax(y, x)), -math::sin(ax(y, x))};
        linkY(y, x) = Complex{math::cos(ay(y, x)), -math::sin(ay(y, x))};
    }
};

/// The magnetic flux through each square of four nodes.
template <class M>
struct Threading {
    Out<M, double, 2> flux;
    In<M, double, 2> ax, ay;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        flux(y, x) = ax(y, x) + ay(y, x + 1) - ax(y + 1, x) - ay(y, x);
    }
};

/// A magnet sets the field at the two free edges.
template <class M>
struct Magnet {
    FERRY_FN void operator()(Int<M> y, Out<M, double, 2> flux) const {
        constexpr double applied = 0.3;
        flux(y, 0) = applied;
        flux(y, flux.extent(1) - 2) = applied;
    }
};

/// The current of pairs along each link.
template <class M>
struct Supercurrent {
    Out<M, double, 2> jx, jy;
    In<M, Complex, 2> pairs, linkX, linkY;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        Complex const here = conjugate(pairs(y, x));
        jx(y, x) = times(here, times(linkX(y, x), pairs(y, x + 1))).im;
        jy(y, x) = times(here, times(linkY(y, x), pairs(y + 1, x))).im;
    }
};

/// Pairs bind less where the strip is warm, and at its defects.
template <class M>
struct Binding {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> binding, In<M, double, 2> temperature,
                             In<M, double, 2> purity) const {
        double const reduced = temperature(y, x) / (3 + 3 * purity(y, x));
        binding(y, x) = (1 - reduced * reduced) / (1 + reduced * reduced);
    }
};

/// The sum of the order parameter over the four neighbours, each carried along its link.
template <class M>
struct Hop {
    Out<M, Complex, 2> arriving;
    In<M, Complex, 2> pairs, linkX, linkY;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        Complex const east = times(linkX(y, x), pairs(y, x + 1)), north = times(linkY(y, x), pairs(y + 1, x));
        Complex const west = times(conjugate(linkX(y, x - 1)), pairs(y, x - 1));
        Complex const south = times(conjugate(linkY(y - 1, x)), pairs(y - 1, x));
        arriving(y, x) = Complex{east.re + west.re + north.re + south.re, east.im + west.im + north.im + south.im};
    }
};

/// Advances the order parameter. Its local terms are implicit.
template <class M>
struct Condense {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, Complex, 2> pairs, In<M, Complex, 2> arriving,
                             In<M, double, 2> binding) const {
        Complex const old = pairs(y, x), gain = arriving(y, x);
        double const scale = 1 / (1 + stripStep * (4 + norm(old) - binding(y, x)));
        pairs(y, x) = Complex{scale * (old.re + stripStep * gain.re), scale * (old.im + stripStep * gain.im)};
    }
};

/// Normal electrons carry what the pairs do not, so an electric field changes the potential and heats the strip.
template <class M>
struct Ampere {
    Out<M, double, 2> ax, ay, heating;
    In<M, double, 2> jx, jy, flux;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr double kappa2 = 2.25;
        double const ex = kappa2 * (flux(y, x) - flux(y - 1, x)) - jx(y, x);
        double const ey = kappa2 * (flux(y, x - 1) - flux(y, x)) - jy(y, x);
        ax(y, x) -= stripStep * ex;
        ay(y, x) -= stripStep * ey;
        heating(y, x) = ex * ex + ey * ey;
    }
};

/// The heat that each node gains from its neighbours.
template <class M>
struct Conduct {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> gained, In<M, double, 2> t) const {
        gained(y, x) = 1.5 * (t(y, x - 1) + t(y, x + 1) + t(y - 1, x) + t(y + 1, x) - 4 * t(y, x));
    }
};

/// The strip loses heat to a bath of helium through Kapitza's resistance.
template <class M>
struct Cool {
    Out<M, double, 2> temperature;
    In<M, double, 2> gained, heating;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr double bath = 1.4, bath4 = bath * bath * bath * bath;
        double const t = temperature(y, x);
        temperature(y, x) = t + stripStep * (gained(y, x) + 0.02 * heating(y, x) - 0.05 * (t * t * t * t - bath4));
    }
};

/// The number of pairs, which falls as vortices enter.
template <class M>
struct PairCount {
    FERRY_FN double operator()(Int<M> y, Int<M> x, In<M, Complex, 2> pairs) const { return norm(pairs(y, x)); }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    for (Index const n : {18, 58, 182, 578}) {
        Vec const box{n + 2, 3 * n + 2};
        if (s.row("time step, " + std::to_string(n) + " x " + std::to_string(3 * n) + " nodes")) {
            auto const wave = [&] { return s.template output<Complex>(box); };
            auto const pairs = wave(), arriving = wave(), linkX = wave(), linkY = wave();
            auto const field = [&] { return s.template output<double>(box); };
            auto const ax = field(), ay = field(), flux = field(), jx = field(), jy = field();
            auto const binding = field(), temperature = field(), heating = field(), gained = field();
            auto const purity = s.template input<double>(box);
            auto const nodes = inside(box, 1);
            Range<2> const squares{Vec{0, 0}, box - 1};
            s.measure([&](auto const& on) {
                each<LinkPhases>(on, squares, linkX, linkY, ax, ay);
                each<Threading>(on, squares, flux, ax, ay);
                each<Magnet>(on, inside(Vec{box[0] - 1}), flux);
                each<Supercurrent>(on, nodes, jx, jy, pairs, linkX, linkY);
                each<Binding>(on, nodes, binding, temperature, purity);
                each<Hop>(on, nodes, arriving, pairs, linkX, linkY);
                each<Condense>(on, nodes, pairs, arriving, binding);
                each<Ampere>(on, nodes, ax, ay, heating, jx, jy, flux);
                each<Conduct>(on, nodes, gained, temperature);
                each<Cool>(on, nodes, temperature, gained, heating);
                total<PairCount>(on, nodes, 0.0, ferry::Plus{}, pairs);
            });
        }
    }
}

} // namespace apps::tuning::time_steps::superconductor
