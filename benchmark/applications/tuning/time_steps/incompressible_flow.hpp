// The kernels of a step of incompressible flow, by Chorin's projection. The outermost cells hold boundary values.
#pragma once

#include "../common.hpp"

#include <array>
#include <string>

namespace apps::tuning::time_steps::incompressible_flow {

/// Advects and diffuses `f`, a component of the velocity.
template <class M>
struct Predict {
    FERRY_FN void operator()(Int<M> j, Int<M> i, Out<M, double, 2> guess, In<M, double, 2> f, In<M, double, 2> u,
                             In<M, double, 2> v) const {
        double const advection = u(j, i) * (f(j, i + 1) - f(j, i - 1)) + v(j, i) * (f(j + 1, i) - f(j - 1, i));
        double const diffusion = f(j, i + 1) + f(j, i - 1) + f(j + 1, i) + f(j - 1, i) - 4 * f(j, i);
        guess(j, i) = f(j, i) - 0.02 * advection + 0.15 * diffusion;
    }
};

template <class M>
struct Expansion {
    FERRY_FN void operator()(Int<M> j, Int<M> i, Out<M, double, 2> rhs, In<M, double, 2> u, In<M, double, 2> v) const {
        rhs(j, i) = u(j, i) - u(j, i - 1) + v(j, i) - v(j - 1, i);
    }
};

template <class M>
struct Jacobi {
    FERRY_FN void operator()(Int<M> j, Int<M> i, Out<M, double, 2> to, In<M, double, 2> p, In<M, double, 2> rhs) const {
        to(j, i) = 0.2 * p(j, i) + 0.2 * (p(j, i + 1) + p(j, i - 1) + p(j + 1, i) + p(j - 1, i) - rhs(j, i));
    }
};

template <class M>
struct Project {
    Out<M, double, 2> u, v;
    In<M, double, 2> uGuess, vGuess, p;

    FERRY_FN void operator()(Int<M> j, Int<M> i) const {
        u(j, i) = uGuess(j, i) - (p(j, i + 1) - p(j, i));
        v(j, i) = vGuess(j, i) - (p(j + 1, i) - p(j, i));
    }
};

template <class M>
struct Enstrophy {
    FERRY_FN double operator()(Int<M> j, Int<M> i, In<M, double, 2> u, In<M, double, 2> v) const {
        double const vorticity = v(j, i + 1) - v(j, i) - u(j + 1, i) + u(j, i);
        return 0.5 * vorticity * vorticity;
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    for (Index const n : {20, 64, 200, 640}) {
        Vec const box{n + 2, 5 * n / 2 + 2};
        if (s.row("time step, " + std::to_string(n) + " x " + std::to_string(5 * n / 2) + " cells")) {
            auto const field = [&] { return s.template output<double>(box); };
            std::array const velocity{field(), field()};
            std::array const guess{field(), field()};
            std::array const p{field(), field()};
            auto const rhs = field();
            auto const cells = inside(box, 1);
            s.measure([&](auto const& on) {
                for (int d = 0; d < 2; ++d) {
                    each<Predict>(on, cells, guess[d], velocity[d], velocity[0], velocity[1]);
                }
                each<Expansion>(on, cells, rhs, guess[0], guess[1]);
                for (int sweep = 0; sweep < 6; ++sweep) {
                    each<Jacobi>(on, cells, p[1 - sweep % 2], p[sweep % 2], rhs);
                }
                each<Project>(on, cells, velocity[0], velocity[1], guess[0], guess[1], p[0]);
                total<Enstrophy>(on, cells, 0.0, ferry::Plus{}, velocity[0], velocity[1]);
            });
        }
    }
}

} // namespace apps::tuning::time_steps::incompressible_flow
