// The kernels of a step of gas dynamics in a tube.
#pragma once

#include "../common.hpp"

#include <string>

namespace apps::tuning::time_steps::gas_dynamics {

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
void rows(Suite<Acc>& s) {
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

} // namespace apps::tuning::time_steps::gas_dynamics
