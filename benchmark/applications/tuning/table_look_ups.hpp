// Kernels that interpolate in tables.
#pragma once

#include "common.hpp"

namespace apps::tuning::table_look_ups {

template <class M, class T>
FERRY_FN T bilinear(In<M, T, 2> const& table, T y, T x) {
    int const row = static_cast<int>(y), column = static_cast<int>(x);
    T const down = y - static_cast<T>(row), across = x - static_cast<T>(column);
    T const upper = table(row, column) + across * (table(row, column + 1) - table(row, column));
    T const lower = table(row + 1, column) + across * (table(row + 1, column + 1) - table(row + 1, column));
    return upper + down * (lower - upper);
}

inline constexpr int knots = 64;

/// The pressure from a tabulated equation of state.
template <class M>
struct Pressure {
    FERRY_FN void operator()(Int<M> i, Out<M, double> pressure, In<M, double> density, In<M, double> energy,
                             In<M, double, 2> table) const {
        pressure(i) = density(i) * bilinear<M>(table, (knots - 2) * (density(i) - 1), (knots - 2) * (energy(i) - 1));
    }
};

/// The light that a gas gives off, from a table of its emissivity.
template <class M>
struct Luminosity {
    FERRY_FN double operator()(Int<M> i, In<M, float> density, In<M, float> heat, In<M, float, 2> table) const {
        return density(i) * bilinear<M>(table, (knots - 2) * (density(i) - 1), (knots - 2) * (heat(i) - 1));
    }
};

/// A semi-Lagrangian step.
template <class M>
struct TraceBack {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, float, 2> next, In<M, float, 2> smoke, In<M, float, 2> u,
                             In<M, float, 2> v) const {
        next(y, x) = bilinear<M>(smoke, static_cast<float>(y) - v(y, x), static_cast<float>(x) - u(y, x));
    }
};

/// One channel of a colour grade, from a cube of samples.
template <class M>
struct Grade {
    static constexpr int side = 17;

    Out<M, float> graded;
    In<M, float> red, green, blue;
    In<M, float, 3> cube;

    FERRY_FN void operator()(Int<M> pixel) const {
        float const x = (side - 2) * (red(pixel) - 1), y = (side - 2) * (green(pixel) - 1);
        float const z = (side - 2) * (blue(pixel) - 1);
        int const i = static_cast<int>(x), j = static_cast<int>(y), k = static_cast<int>(z);
        float const a = x - static_cast<float>(i), b = y - static_cast<float>(j), c = z - static_cast<float>(k);
        float sum = 0;
        for (int corner = 0; corner < 8; ++corner) {
            int const di = corner / 4, dj = corner / 2 % 2, dk = corner % 2;
            sum += (di != 0 ? a : 1 - a) * (dj != 0 ? b : 1 - b) * (dk != 0 ? c : 1 - c) * cube(i + di, j + dj, k + dk);
        }
        graded(pixel) = sum;
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    Vec const line{s.cells() / 4};
    if (s.row("table: an equation of state")) {
        auto const pressure = s.template output<double>(line);
        auto const density = doubles(s, line), energy = doubles(s, line);
        auto const table = doubles(s, Vec{knots, knots});
        s.measure([&](auto const& on) { each<Pressure>(on, inside(line), pressure, density, energy, table); });
    }
    if (s.row("table: a sum of emissions")) {
        auto const density = floats(s, line), heat = floats(s, line);
        auto const table = floats(s, Vec{knots, knots});
        s.measure(
            [&](auto const& on) { total<Luminosity>(on, inside(line), 0.0, ferry::Plus{}, density, heat, table); });
    }
    if (s.row("table: semi-Lagrangian advection")) {
        auto const box = Vec<2>::all(s.side(line[0], 2));
        auto const next = s.template output<float>(box);
        auto const smoke = floats(s, box), u = floats(s, box), v = floats(s, box);
        s.measure([&](auto const& on) { each<TraceBack>(on, inside(box, 3), next, smoke, u, v); });
    }
    if (s.row("table: a colour cube, captured")) {
        auto const graded = s.template output<float>(line);
        auto const red = floats(s, line), green = floats(s, line), blue = floats(s, line);
        auto const cube = floats(s, Vec<3>::all(Grade<ByHand>::side));
        s.measure([&](auto const& on) { each<Grade>(on, inside(line), graded, red, green, blue, cube); });
    }
}

} // namespace apps::tuning::table_look_ups
