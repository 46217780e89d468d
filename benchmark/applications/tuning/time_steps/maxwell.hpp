// The kernels of a step of Maxwell's equations in a box, on a Yee grid.
#pragma once

#include "../common.hpp"

#include <array>
#include <string>

namespace apps::tuning::time_steps::maxwell {

/// Adds a curl of `a` and `b` to the field along `Axis`. `Step` is 1 for a magnetic field, and -1 for an electric one.
template <int Axis, int Step>
struct Curl {
    template <class M>
    struct Body {
        template <int D>
        FERRY_FN static double change(In<M, double, 3> f, Int<M> i, Int<M> j, Int<M> k) {
            return f(i + (D == 0 ? Step : 0), j + (D == 1 ? Step : 0), k + (D == 2 ? Step : 0)) - f(i, j, k);
        }

        FERRY_FN void operator()(Int<M> i, Int<M> j, Int<M> k, Out<M, double, 3> field, In<M, double, 3> a,
                                 In<M, double, 3> b) const {
            field(i, j, k) += 0.3 * (change<(Axis + 2) % 3>(a, i, j, k) - change<(Axis + 1) % 3>(b, i, j, k));
        }
    };
};

template <class M>
struct Antenna {
    FERRY_FN void operator()(Int<M> j, Int<M> k, Out<M, double, 3> e, In<M, double, 2> current) const {
        e(2, j, k) -= 1e-3 * current(j, k);
    }
};

template <class M>
struct Absorb {
    FERRY_FN void operator()(Int<M> i, Int<M> j, Int<M> k, Out<M, double, 3> e, In<M, double> loss) const {
        e(i, j, k) *= 1 - 0.01 * loss(i);
    }
};

template <class M>
struct Dose {
    Out<M, double, 3> dose;
    In<M, double, 3> ex, ey, ez;

    FERRY_FN void operator()(Int<M> i, Int<M> j, Int<M> k) const {
        dose(i, j, k) += 1e-3 * (square(ex(i, j, k)) + square(ey(i, j, k)) + square(ez(i, j, k)));
    }
};

template <class M>
struct MagneticEnergy {
    FERRY_FN double operator()(Int<M> i, Int<M> j, Int<M> k, In<M, double, 3> hx, In<M, double, 3> hy,
                               In<M, double, 3> hz) const {
        return 0.5 * (square(hx(i, j, k)) + square(hy(i, j, k)) + square(hz(i, j, k)));
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    for (Index const n : {10, 22, 46, 100}) {
        if (s.row("time step, " + std::to_string(n) + "^3 cells")) {
            auto const box = Vec<3>::all(n);
            auto const field = [&] { return s.template output<double>(box); };
            std::array const e{field(), field(), field()};
            std::array const h{field(), field(), field()};
            auto const dose = field();
            auto const current = s.template input<double>(Vec{n, n});
            auto const loss = s.template input<double>(Vec{n});
            auto const cells = inside(box, 1);
            Range<3> const layer{Vec{n - n / 5 - 1, 1, 1}, box - 1};
            s.measure([&](auto const& on) {
                each<Curl<0, 1>::Body>(on, inside(box - 1), h[0], e[1], e[2]);
                each<Curl<1, 1>::Body>(on, inside(box - 1), h[1], e[2], e[0]);
                each<Curl<2, 1>::Body>(on, inside(box - 1), h[2], e[0], e[1]);
                each<Curl<0, -1>::Body>(on, cells, e[0], h[1], h[2]);
                each<Curl<1, -1>::Body>(on, cells, e[1], h[2], h[0]);
                each<Curl<2, -1>::Body>(on, cells, e[2], h[0], h[1]);
                each<Antenna>(on, inside(Vec{n, n}, 1), e[2], current);
                each<Absorb>(on, layer, e[1], loss);
                each<Absorb>(on, layer, e[2], loss);
                each<Dose>(on, cells, dose, e[0], e[1], e[2]);
                total<MagneticEnergy>(on, cells, 0.0, ferry::Plus{}, h[0], h[1], h[2]);
            });
        }
    }
}

} // namespace apps::tuning::time_steps::maxwell
