// The kernels of a step of drift and diffusion in a solar cell. The outermost cells hold boundary values.
#pragma once

#include "../common.hpp"

#include <string>

namespace apps::tuning::time_steps::solar_cell {

/// The charge of the carriers and of the doping.
template <class M>
struct SpaceCharge {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> charge, In<M, double, 2> electrons,
                             In<M, double, 2> holes, In<M, double, 2> donors) const {
        constexpr double acceptors = 1.5;
        charge(y, x) = holes(y, x) - electrons(y, x) + donors(y, x) - acceptors;
    }
};

/// A damped sweep for Poisson's equation.
template <class M>
struct RelaxPotential {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> next, In<M, double, 2> potential,
                             In<M, double, 2> charge) const {
        double const around = potential(y, x - 1) + potential(y, x + 1) + potential(y - 1, x) + potential(y + 1, x);
        next(y, x) = 0.2 * (potential(y, x) + around + 0.05 * charge(y, x));
    }
};

/// Carriers slow down in a hot lattice, and their speed saturates in a strong field.
template <class M>
struct Mobility {
    Out<M, double, 2> mobility;
    In<M, double, 2> potential, temperature;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        double const ex = 0.5 * (potential(y, x - 1) - potential(y, x + 1));
        double const ey = 0.5 * (potential(y - 1, x) - potential(y + 1, x));
        mobility(y, x) = 1 / (temperature(y, x) * math::sqrt(1 + ex * ex + ey * ey));
    }
};

/// Scharfetter and Gummel's fluxes through the lower faces of a cell, for carriers whose charge is `Sign`.
template <class M, int Sign>
struct CarrierFluxes {
    Out<M, double, 2> alongX, alongY;
    In<M, double, 2> carriers, potential, mobility;

    FERRY_FN double inflow(Int<M> y, Int<M> x, Int<M> fromY, Int<M> fromX) const {
        double const climb = Sign * (potential(y, x) - potential(fromY, fromX));
        double const bernoulli = math::abs(climb) < 1e-6 ? 1 - 0.5 * climb : climb / math::expm1(climb);
        return 0.5 * (mobility(y, x) + mobility(fromY, fromX)) *
               (bernoulli * carriers(fromY, fromX) - (bernoulli + climb) * carriers(y, x));
    }

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        alongX(y, x) = inflow(y, x, y, x - 1);
        alongY(y, x) = inflow(y, x, y - 1, x);
    }
};

template <class M>
using ElectronFluxes = CarrierFluxes<M, -1>;

template <class M>
using HoleFluxes = CarrierFluxes<M, 1>;

/// Pairs vanish at traps, and by Auger's process.
template <class M>
struct Recombine {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> loss, In<M, double, 2> electrons,
                             In<M, double, 2> holes) const {
        double const n = electrons(y, x), p = holes(y, x);
        loss(y, x) = (n * p - 1) * (0.5 / (n + p + 2) + 0.01 * (n + p));
    }
};

/// Updates one kind of carrier. The light that makes pairs depends on the depth.
template <class M>
struct Continuity {
    Out<M, double, 2> carriers;
    In<M, double, 2> alongX, alongY, loss;
    In<M, double> light;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        double const gain = alongX(y, x) - alongX(y, x + 1) + alongY(y, x) - alongY(y + 1, x);
        carriers(y, x) += 0.03 * (gain + 0.1 * light(y) - loss(y, x));
    }
};

/// Metal fingers, 3 cells in every 16, draw electrons off the front, and the back collects holes.
template <class M>
struct Contacts {
    FERRY_FN void operator()(Int<M> x, Out<M, double, 2> electrons, Out<M, double, 2> holes) const {
        Int<M> const back = holes.extent(0) - 1;
        electrons(0, x) = x % 16 < 3 ? 1.0 : electrons(1, x);
        holes(0, x) = holes(1, x);
        electrons(back, x) = electrons(back - 1, x);
        holes(back, x) = 1;
    }
};

/// The current that the cell delivers: the pairs that are made and not lost.
template <class M>
struct Photocurrent {
    FERRY_FN double operator()(Int<M> y, Int<M> x, In<M, double, 2> loss, In<M, double> light) const {
        return 0.1 * light(y) - loss(y, x);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    for (Index const n : {16, 50, 160, 500}) {
        Vec const box{n + 2, 4 * n + 2};
        if (s.row("time step, " + std::to_string(n) + " x " + std::to_string(4 * n) + " cells")) {
            auto const field = [&] { return s.template output<double>(box); };
            auto const electrons = field(), holes = field(), charge = field(), potential = field(), halfway = field();
            auto const mobility = field(), loss = field();
            auto const electronsX = field(), electronsY = field(), holesX = field(), holesY = field();
            auto const donors = s.template input<double>(box), temperature = s.template input<double>(box);
            auto const light = s.template input<double>(Vec{box[0]});
            auto const cells = inside(box, 1);
            Range<2> const faces{Vec{1, 1}, box};
            s.measure([&](auto const& on) {
                each<SpaceCharge>(on, cells, charge, electrons, holes, donors);
                each<RelaxPotential>(on, cells, halfway, potential, charge);
                each<RelaxPotential>(on, cells, potential, halfway, charge);
                each<Mobility>(on, cells, mobility, potential, temperature);
                each<ElectronFluxes>(on, faces, electronsX, electronsY, electrons, potential, mobility);
                each<HoleFluxes>(on, faces, holesX, holesY, holes, potential, mobility);
                each<Recombine>(on, cells, loss, electrons, holes);
                each<Continuity>(on, cells, electrons, electronsX, electronsY, loss, light);
                each<Continuity>(on, cells, holes, holesX, holesY, loss, light);
                each<Contacts>(on, inside(Vec{box[1]}), electrons, holes);
                total<Photocurrent>(on, cells, 0.0, ferry::Plus{}, loss, light);
            });
        }
    }
}

} // namespace apps::tuning::time_steps::solar_cell
