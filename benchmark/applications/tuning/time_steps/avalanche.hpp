// The kernels of a step of an avalanche that runs down a gully along x, by Voellmy's model.
#pragma once

#include "../common.hpp"

#include <string>

namespace apps::tuning::time_steps::avalanche {

// Velocities and fluxes lie on the faces towards the next cell, and the outermost cells hold boundary values.

inline constexpr double snowStep = 0.04, snowCell = 5, downSlope = 5.6, intoSlope = 8; // the last two make up gravity

/// The height of the top of the snow above the plane of the slope.
template <class M>
struct SnowSurface {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> surface, In<M, double, 2> ground,
                             In<M, double, 2> cover, In<M, double, 2> depth) const {
        surface(y, x) = 0.2 * ground(y, x) + 0.3 * cover(y, x) + depth(y, x);
    }
};

/// The speed in each cell, and the rate at which dry friction and turbulence take it away.
template <class M>
struct SnowFriction {
    Out<M, double, 2> speed, drag;
    In<M, double, 2> u, v, depth, roughness;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        double const along = 0.5 * (u(y, x - 1) + u(y, x)), across = 0.5 * (v(y - 1, x) + v(y, x));
        double const s = math::sqrt(along * along + across * across);
        speed(y, x) = s;
        drag(y, x) = 0.25 * intoSlope / (s + 0.1) + 0.008 * roughness(y, x) * s / (depth(y, x) + 0.01);
    }
};

/// The new velocities, from gravity, pressure and upwind advection. Friction is implicit.
template <class M>
struct Slide {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> nextU, Out<M, double, 2> nextV, In<M, double, 2> u,
                             In<M, double, 2> v, In<M, double, 2> surface, In<M, double, 2> drag) const {
        auto const advanced = [&](In<M, double, 2> const& f, double gravity, Int<M> j, Int<M> i) {
            double const alongX = u(y, x) * (u(y, x) > 0 ? f(y, x) - f(y, x - 1) : f(y, x + 1) - f(y, x));
            double const alongY = v(y, x) * (v(y, x) > 0 ? f(y, x) - f(y - 1, x) : f(y + 1, x) - f(y, x));
            double const push = gravity - (intoSlope * (surface(j, i) - surface(y, x)) + alongX + alongY) / snowCell;
            return (f(y, x) + snowStep * push) / (1 + 0.5 * snowStep * (drag(y, x) + drag(j, i)));
        };
        nextU(y, x) = advanced(u, downSlope, y, x + 1);
        nextV(y, x) = advanced(v, 0, y + 1, x);
    }
};

/// Makes the new velocities the current ones, and finds the snow that they carry through each face.
template <class M>
struct SnowFluxes {
    Out<M, double, 2> u, v, fluxX, fluxY;
    In<M, double, 2> nextU, nextV, depth;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        u(y, x) = nextU(y, x);
        v(y, x) = nextV(y, x);
        fluxX(y, x) = u(y, x) * (u(y, x) > 0 ? depth(y, x) : depth(y, x + 1));
        fluxY(y, x) = v(y, x) * (v(y, x) > 0 ? depth(y, x) : depth(y + 1, x));
    }
};

/// Nothing passes the sides of the gully.
template <class M>
struct GullySides {
    FERRY_FN void operator()(Int<M> x, Out<M, double, 2> v, Out<M, double, 2> fluxY) const {
        Int<M> const last = v.extent(0) - 2;
        v(0, x) = v(last, x) = fluxY(0, x) = fluxY(last, x) = 0;
    }
};

/// Snow gathers where more of it enters than leaves.
template <class M>
struct MoveSnow {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> depth, In<M, double, 2> fluxX,
                             In<M, double, 2> fluxY) const {
        depth(y, x) -= snowStep / snowCell * (fluxX(y, x) - fluxX(y, x - 1) + fluxY(y, x) - fluxY(y - 1, x));
    }
};

/// Fast snow ploughs up the cover beneath it, and packs it.
template <class M>
struct Entrain {
    Out<M, double, 2> depth, cover;
    In<M, double, 2> speed;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        double const taken = math::min(cover(y, x), 0.002 * snowStep * speed(y, x));
        cover(y, x) -= taken;
        depth(y, x) += 0.3 * taken;
    }
};

/// The snow runs out freely at the foot.
template <class M>
struct RunOut {
    FERRY_FN void operator()(Int<M> y, Out<M, double, 2> depth, Out<M, double, 2> u) const {
        Int<M> const foot = depth.extent(1) - 1;
        depth(y, foot) = depth(y, foot - 1);
        u(y, foot) = u(y, foot - 1);
    }
};

/// The greatest value so far, for a map of the hazard.
template <class M>
struct KeepPeak {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> peak, In<M, double, 2> now) const {
        peak(y, x) = math::max(peak(y, x), now(y, x));
    }
};

/// The momentum, which says when the avalanche has stopped.
template <class M>
struct SnowMomentum {
    FERRY_FN double operator()(Int<M> y, Int<M> x, In<M, double, 2> depth, In<M, double, 2> speed) const {
        return depth(y, x) * speed(y, x);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    for (Index const n : {14, 45, 141, 447}) {
        if (s.row("time step, " + std::to_string(n) + " x " + std::to_string(5 * n) + " cells")) {
            Vec const box{n + 2, 5 * n + 2};
            auto const field = [&] { return s.template output<double>(box); };
            auto const depth = field(), cover = field(), surface = field(), speed = field(), drag = field();
            auto const u = field(), v = field(), nextU = field(), nextV = field(), fluxX = field(), fluxY = field();
            auto const peakSpeed = field(), peakDepth = field();
            auto const ground = doubles(s, box), roughness = doubles(s, box);
            auto const cells = inside(box, 1);
            s.measure([&](auto const& on) {
                each<SnowSurface>(on, inside(box), surface, ground, cover, depth);
                each<SnowFriction>(on, cells, speed, drag, u, v, depth, roughness);
                each<Slide>(on, cells, nextU, nextV, u, v, surface, drag);
                each<SnowFluxes>(on, cells, u, v, fluxX, fluxY, nextU, nextV, depth);
                each<GullySides>(on, inside(Vec{box[1]}), v, fluxY);
                each<MoveSnow>(on, cells, depth, fluxX, fluxY);
                each<Entrain>(on, cells, depth, cover, speed);
                each<RunOut>(on, inside(Vec{box[0]}, 1), depth, u);
                each<KeepPeak>(on, cells, peakSpeed, speed);
                each<KeepPeak>(on, cells, peakDepth, depth);
                total<SnowMomentum>(on, cells, 0.0, ferry::Plus{}, depth, speed);
            });
        }
    }
}

} // namespace apps::tuning::time_steps::avalanche
