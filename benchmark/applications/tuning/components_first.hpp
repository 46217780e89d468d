// Kernels of rank 4 whose first index counts a few components of a field.
#pragma once

#include "common.hpp"

namespace apps::tuning::components_first {

/// One stage of a Runge-Kutta scheme, for all conserved quantities at once.
template <class M>
struct Stage {
    FERRY_FN void operator()(Int<M> c, Int<M> z, Int<M> y, Int<M> x, Out<M, float, 4> next, In<M, float, 4> state,
                             In<M, float, 4> rate) const {
        next(c, z, y, x) = state(c, z, y, x) + 0.01F * rate(c, z, y, x);
    }
};

/// The viscous force on each component of a flow.
template <class M>
struct Viscosity {
    FERRY_FN void operator()(Int<M> c, Int<M> z, Int<M> y, Int<M> x, Out<M, float, 4> force, In<M, float, 4> u,
                             In<M, float, 3> viscosity) const {
        float const around = u(c, z - 1, y, x) + u(c, z + 1, y, x) + u(c, z, y - 1, x) + u(c, z, y + 1, x) +
                             u(c, z, y, x - 1) + u(c, z, y, x + 1);
        force(c, z, y, x) = viscosity(z, y, x) * (around - 6 * u(c, z, y, x));
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("5 components first: a stage")) {
        Index const n = s.side(s.cells() / 5, 3);
        auto const next = s.template output<float>(Vec{5, n, n, n});
        auto const state = floats(s, next.extent()), rate = floats(s, next.extent());
        s.measure([&](auto const& on) { each<Stage>(on, inside(next.extent()), next, state, rate); });
    }
    if (s.row("3 components first: viscosity")) {
        Index const n = s.side(s.cells() / 3, 3);
        auto const force = s.template output<float>(Vec{3, n, n, n});
        auto const u = floats(s, force.extent());
        auto const viscosity = floats(s, Vec{n, n, n});
        Range<4> const range{Vec{0, 1, 1, 1}, Vec{3, n - 1, n - 1, n - 1}};
        s.measure([&](auto const& on) { each<Viscosity>(on, range, force, u, viscosity); });
    }
}

} // namespace apps::tuning::components_first
