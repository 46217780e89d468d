// The kernels of a step of shallow water in a basin.
#pragma once

#include "../common.hpp"

#include <string>

namespace apps::tuning::time_steps::shallow_water {

template <class M>
struct Walls {
    FERRY_FN void operator()(Int<M> k, Out<M, double, 2> h) const {
        Int<M> const last = h.extent(1) - 1;
        h(0, k) = h(1, k);
        h(last, k) = h(last - 1, k);
        h(k, 0) = h(k, 1);
        h(k, last) = h(k, last - 1);
    }
};

template <class M>
struct Slope {
    FERRY_FN void operator()(Int<M> i, Int<M> j, Out<M, double, 2> u, Out<M, double, 2> v, In<M, double, 2> h) const {
        u(i, j) -= 1e-3 * (h(i + 1, j) - h(i, j));
        v(i, j) -= 1e-3 * (h(i, j + 1) - h(i, j));
    }
};

template <class M>
struct Rotate {
    FERRY_FN void operator()(Int<M> i, Int<M> j, Out<M, double, 2> u, Out<M, double, 2> v) const {
        u(i, j) += 1e-3 * v(i, j);
        v(i, j) -= 1e-3 * u(i, j);
    }
};

template <class M>
struct Outflow {
    Out<M, double, 2> outflow;
    In<M, double, 2> h;
    In<M, double, 2> u;
    In<M, double, 2> v;

    FERRY_FN void operator()(Int<M> i, Int<M> j) const {
        outflow(i, j) = h(i, j) * (u(i, j) + v(i, j)) - h(i - 1, j) * u(i - 1, j) - h(i, j - 1) * v(i, j - 1);
    }
};

template <class M>
struct Drain {
    FERRY_FN void operator()(Int<M> i, Int<M> j, Out<M, double, 2> h, In<M, double, 2> outflow) const {
        h(i, j) -= 1e-4 * outflow(i, j);
    }
};

template <class M>
struct WaterEnergy {
    FERRY_FN double operator()(Int<M> i, Int<M> j, In<M, double, 2> h, In<M, double, 2> u, In<M, double, 2> v) const {
        return 0.5 * h(i, j) * (h(i, j) + u(i, j) * u(i, j) + v(i, j) * v(i, j));
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    for (Index const n : {32, 100, 316, 1000}) {
        if (s.row("time step, " + std::to_string(n) + " x " + std::to_string(n) + " cells")) {
            auto const h = s.template output<double>(Vec{n, n});
            auto const u = s.template output<double>(h.extent());
            auto const v = s.template output<double>(h.extent());
            auto const outflow = s.template output<double>(h.extent());
            auto const cells = inside(h.extent(), 1);
            s.measure([&](auto const& on) {
                for (int stage = 0; stage < 2; ++stage) {
                    each<Walls>(on, inside(Vec{n}, 1), h);
                    each<Slope>(on, cells, u, v, h);
                    each<Rotate>(on, cells, u, v);
                    each<Outflow>(on, cells, outflow, h, u, v);
                    each<Drain>(on, cells, h, outflow);
                }
                total<WaterEnergy>(on, cells, 0.0, ferry::Plus{}, h, u, v);
            });
        }
    }
}

} // namespace apps::tuning::time_steps::shallow_water
