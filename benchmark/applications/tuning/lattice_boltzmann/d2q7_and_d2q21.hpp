// Lattice-Boltzmann kernels in two dimensions, with 7 and 21 speeds.
#pragma once

#include "../common.hpp"

namespace apps::tuning::lattice_boltzmann::d2q7_and_d2q21 {

/// A polymer melt that thins under stress, with regularised collisions on a hexagonal lattice in skewed coordinates.
template <class M>
struct Melt {
    static constexpr int speeds = 7;

    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, float, 3> next, In<M, float, 3> now) const {
        constexpr int dx[speeds] = {0, 1, 0, -1, -1, 0, 1}, dy[speeds] = {0, 0, 1, 1, 0, -1, -1};
        constexpr float rise = 0.8660254F, thinnest = 0.55F, thickest = 1.8F, halfStress = 0.05F;
        constexpr float cx[speeds] = {0, 1, 0.5F, -0.5F, -1, -0.5F, 0.5F};
        constexpr float cy[speeds] = {0, 0, rise, rise, 0, -rise, -rise};
        float density = 0, u = 0, v = 0, xx = 0, xy = 0, yy = 0;
        for (int i = 0; i < speeds; ++i) {
            float const f = now(i, y - dy[i], x - dx[i]);
            density += f;
            u += cx[i] * f;
            v += cy[i] * f;
            xx += cx[i] * cx[i] * f;
            xy += cx[i] * cy[i] * f;
            yy += cy[i] * cy[i] * f;
        }
        u /= density;
        v /= density;
        xx -= density * (0.25F + u * u);
        xy -= density * u * v;
        yy -= density * (0.25F + v * v);
        float const stress = math::sqrt(xx * xx + 2 * xy * xy + yy * yy) / density;
        float const kept = 1 - 1 / (thinnest + (thickest - thinnest) * halfStress / (halfStress + stress));
        for (int i = 0; i < speeds; ++i) {
            float const cu = cx[i] * u + cy[i] * v;
            float const balanced = density * (1 + 4 * cu + 8 * cu * cu - 2 * (u * u + v * v));
            float const viscous = (cx[i] * cx[i] - 0.25F) * xx + 2 * cx[i] * cy[i] * xy + (cy[i] * cy[i] - 0.25F) * yy;
            next(i, y, x) = (i == 0 ? 0.5F : 1.0F / 12) * (balanced + 8 * kept * viscous);
        }
    }
};

/// A thin gas in a microchannel, on a D2Q21 lattice with an equilibrium of third order. Thinner gas collides less.
template <class M>
struct ThinGas {
    Out<M, double, 3> next;
    In<M, double, 3> now;

    static constexpr int speeds = 21;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr int cx[speeds] = {0, 1, 0, -1, 0, 1, -1, -1, 1, 2, 0, -2, 0, 2, -2, -2, 2, 3, 0, -3, 0};
        constexpr int cy[speeds] = {0, 0, 1, 0, -1, 1, 1, -1, -1, 0, 2, 0, -2, 2, 2, -2, -2, 0, 3, 0, -3};
        constexpr double ofShell[] = {91.0 / 324, 1.0 / 12, 2.0 / 27, 7.0 / 360, 1.0 / 432, 1.0 / 1620};
        constexpr double coldness = 1.5, viscosity = 12;
        double f[speeds];
        double density = 0, u = 0, v = 0;
        for (int i = 0; i < speeds; ++i) {
            f[i] = now(i, y - cy[i], x - cx[i]);
            density += f[i];
            u += cx[i] * f[i];
            v += cy[i] * f[i];
        }
        u /= density;
        v /= density;
        double const rate = 1 / (0.5 + coldness * viscosity / density);
        double const uu = coldness * (u * u + v * v);
        for (int i = 0; i < speeds; ++i) {
            double const cu = coldness * (cx[i] * u + cy[i] * v);
            double const series = 1 + cu + 0.5 * (cu * cu - uu) + cu * (cu * cu - 3 * uu) / 6;
            next(i, y, x) = f[i] + rate * (ofShell[(i + 3) / 4] * density * series - f[i]);
        }
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("lattice-Boltzmann D2Q7, regularised")) {
        Index const n = s.side(s.cells() / 15, 2);
        Vec const box{n + 2, 3 * n + 2};
        auto const next = s.template output<float>(Vec{Melt<ByHand>::speeds, box[0], box[1]});
        auto const now = s.template input<float>(next.extent());
        s.measure([&](auto const& on) { each<Melt>(on, inside(box, 1), next, now); });
    }
    if (s.row("lattice-Boltzmann D2Q21, captured")) {
        Index const n = s.side(s.cells() / 80, 2);
        Vec const box{n + 6, 4 * n + 6};
        auto const next = s.template output<double>(Vec{ThinGas<ByHand>::speeds, box[0], box[1]});
        auto const now = s.template input<double>(next.extent());
        s.measure([&](auto const& on) { each<ThinGas>(on, inside(box, 3), next, now); });
    }
}

} // namespace apps::tuning::lattice_boltzmann::d2q7_and_d2q21
