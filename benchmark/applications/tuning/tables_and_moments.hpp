// Kernels that interpolate in tables, and sums of many moments at once: a part of the tuning set.
#pragma once

#include "../suite.hpp"

namespace apps::tables {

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

template <int Count>
struct Sums {
    using Scalar = double;
    double values[Count];
};

struct AddSums {
    template <int Count>
    FERRY_FN Sums<Count> operator()(Sums<Count> a, Sums<Count> const& b) const {
        for (int k = 0; k < Count; ++k) {
            a.values[k] += b.values[k];
        }
        return a;
    }
};

/// The powers for a polynomial fit.
template <class M>
struct Powers {
    FERRY_FN Sums<12> operator()(Int<M> i, In<M, double> x) const {
        Sums<12> part{};
        double power = 1;
        for (double& value : part.values) {
            value = power *= x(i) - 1;
        }
        return part;
    }
};

/// The lower half of the second moments of five measurements.
template <class M>
struct Products {
    FERRY_FN Sums<15> operator()(Int<M> i, In<M, double, 2> samples) const {
        Sums<15> part{};
        for (int k = 0; k < 5; ++k) {
            for (int l = 0; l <= k; ++l) {
                part.values[k * (k + 1) / 2 + l] = samples(i, k) * samples(i, l);
            }
        }
        return part;
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    auto const floats = [&](auto const& extent) { return s.template input<float>(extent); };
    auto const doubles = [&](auto const& extent) { return s.template input<double>(extent); };
    Vec const line{s.cells() / 4};
    if (s.row("table: an equation of state")) {
        auto const pressure = s.template output<double>(line);
        auto const density = doubles(line), energy = doubles(line);
        auto const table = doubles(Vec{knots, knots});
        s.measure([&](auto const& on) { each<Pressure>(on, inside(line), pressure, density, energy, table); });
    }
    if (s.row("table: a sum of emissions")) {
        auto const density = floats(line), heat = floats(line);
        auto const table = floats(Vec{knots, knots});
        s.measure(
            [&](auto const& on) { total<Luminosity>(on, inside(line), 0.0, ferry::Plus{}, density, heat, table); });
    }
    if (s.row("table: semi-Lagrangian advection")) {
        auto const box = Vec<2>::all(s.side(line[0], 2));
        auto const next = s.template output<float>(box);
        auto const smoke = floats(box), u = floats(box), v = floats(box);
        s.measure([&](auto const& on) { each<TraceBack>(on, inside(box, 3), next, smoke, u, v); });
    }
    if (s.row("table: a colour cube, captured")) {
        auto const graded = s.template output<float>(line);
        auto const red = floats(line), green = floats(line), blue = floats(line);
        auto const cube = floats(Vec<3>::all(Grade<ByHand>::side));
        s.measure([&](auto const& on) { each<Grade>(on, inside(line), graded, red, green, blue, cube); });
    }
    if (s.row("reduction of structs: 12 powers")) {
        auto const x = doubles(line * 2);
        s.measure([&](auto const& on) { total<Powers>(on, inside(x.extent()), Sums<12>{}, AddSums{}, x); });
    }
    if (s.row("reduction of structs: 15 products")) {
        auto const samples = doubles(Vec{line[0], 5});
        s.measure([&](auto const& on) { total<Products>(on, inside(line), Sums<15>{}, AddSums{}, samples); });
    }
}

} // namespace apps::tables
