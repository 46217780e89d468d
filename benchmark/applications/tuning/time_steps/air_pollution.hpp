// The kernels of a step of air pollution in a belt round the globe. The outermost cells hold boundary values.
#pragma once

#include "../common.hpp"

#include <string>

namespace apps::tuning::time_steps::air_pollution {

template <class M>
struct WrapLongitude {
    FERRY_FN void operator()(Int<M> k, Int<M> j, Out<M, double, 3> c) const {
        c(k, j, 0) = c(k, j, c.extent(2) - 2);
        c(k, j, c.extent(2) - 1) = c(k, j, 1);
    }
};

/// What the wind carries through two faces of a cell, and what eddies mix through its top.
template <class M>
struct FaceFluxes {
    FERRY_FN void operator()(Int<M> k, Int<M> j, Int<M> i, Out<M, double, 3> east, Out<M, double, 3> north,
                             Out<M, double, 3> up, In<M, double, 3> c, In<M, double, 3> u, In<M, double, 3> v,
                             In<M, double> mixing) const {
        east(k, j, i) = u(k, j, i) * (u(k, j, i) > 0 ? c(k, j, i) : c(k, j, i + 1));
        north(k, j, i) = v(k, j, i) * (v(k, j, i) > 0 ? c(k, j, i) : c(k, j + 1, i));
        up(k, j, i) = mixing(k) * (c(k, j, i) - c(k + 1, j, i));
    }
};

template <class M>
struct Balance {
    Out<M, double, 3> c;
    In<M, double, 3> east, north, up;

    FERRY_FN void operator()(Int<M> k, Int<M> j, Int<M> i) const {
        double const sideways = east(k, j, i) - east(k, j, i - 1) + north(k, j, i) - north(k, j - 1, i);
        c(k, j, i) -= 0.1 * sideways + 0.05 * (up(k, j, i) - up(k - 1, j, i));
    }
};

template <class M>
struct React {
    FERRY_FN void operator()(Int<M> k, Int<M> j, Int<M> i, Out<M, double, 3> c, In<M, double> air) const {
        c(k, j, i) = (c(k, j, i) + 0.01) / (1 + 0.005 * air(k) * c(k, j, i));
    }
};

template <class M>
struct Burden {
    FERRY_FN double operator()(Int<M> k, Int<M> j, Int<M> i, In<M, double, 3> c, In<M, double> air) const {
        return c(k, j, i) * air(k);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    for (Vec<3> const& box : {Vec{7, 12, 22}, Vec{12, 24, 50}, Vec{22, 47, 122}, Vec{34, 92, 362}}) {
        if (s.row("time step, air, " + std::to_string((box - 2).product()) + " cells")) {
            auto const field = [&] { return s.template output<double>(box); };
            auto const c = field(), east = field(), north = field(), up = field();
            auto const u = s.template input<double>(box), v = s.template input<double>(box);
            auto const mixing = s.template input<double>(Vec{box[0]}), air = s.template input<double>(Vec{box[0]});
            s.measure([&](auto const& on) {
                for (int substep = 0; substep < 3; ++substep) {
                    each<WrapLongitude>(on, inside(Vec{box[0], box[1]}), c);
                    each<FaceFluxes>(on, inside(box - 1), east, north, up, c, u, v, mixing);
                    each<Balance>(on, inside(box, 1), c, east, north, up);
                }
                each<React>(on, inside(box, 1), c, air);
                total<Burden>(on, inside(box, 1), 0.0, ferry::Plus{}, c, air);
            });
        }
    }
}

} // namespace apps::tuning::time_steps::air_pollution
