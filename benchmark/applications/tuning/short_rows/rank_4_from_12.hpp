// Kernels of rank 4 whose rows have 12 elements or more.
#pragma once

#include "../common.hpp"

namespace apps::tuning::short_rows::rank_4_from_12 {

/// The spectrum of ocean waves: a sloping bed turns them into the next direction, the wind feeds them, and they break.
template <class M>
struct Refract {
    Out<M, float, 4> next;
    In<M, float, 4> action;
    In<M, float, 2> depth, wind;
    In<M, float> frequency, sine, cosine;

    FERRY_FN void operator()(Int<M> y, Int<M> x, Int<M> band, Int<M> d) const {
        Int<M> const last = action.extent(3) - 1;
        float const slope = sine(d) * (depth(y, x + 1) - depth(y, x)) - cosine(d) * (depth(y + 1, x) - depth(y, x));
        float const turn = 0.1F * slope * frequency(band) / depth(y, x);
        float const own = action(y, x, band, d);
        float const inflow = ferry::math::max(turn, 0.0F) * action(y, x, band, d == 0 ? last : d - 1) +
                             ferry::math::max(-turn, 0.0F) * action(y, x, band, d == last ? 0 : d + 1);
        float const growth = 0.01F * frequency(band) * (wind(y, x) * cosine(d) - own * own);
        next(y, x, band, d) = own * (1 - ferry::math::abs(turn) + growth) + inflow;
    }
};

/// Max pooling of images whose channels come last.
template <class M>
struct Pool : MixedShapes {
    FERRY_FN void operator()(Int<M> n, Int<M> y, Int<M> x, Int<M> c, Out<M, float, 4> out, In<M, float, 4> in) const {
        float const upper = ferry::math::max(in(n, 2 * y, 2 * x, c), in(n, 2 * y, 2 * x + 1, c));
        float const lower = ferry::math::max(in(n, 2 * y + 1, 2 * x, c), in(n, 2 * y + 1, 2 * x + 1, c));
        out(n, y, x, c) = ferry::math::max(upper, lower);
    }
};

/// What each region sells to each other one in each sector under each set of tariffs, by the gravity model of trade.
template <class M>
struct Trade {
    Out<M, float, 4> sales;
    In<M, float, 4> tariff;
    In<M, float, 3> cost, spending, priceLevel;
    In<M, float, 2> freight;
    In<M, float> elasticity;

    FERRY_FN void operator()(Int<M> scenario, Int<M> from, Int<M> to, Int<M> sector) const {
        float const duty = tariff(scenario, from, to, sector);
        float const price = cost(scenario, from, sector) * freight(from, to) * duty;
        float const share = math::pow(price / priceLevel(scenario, to, sector), -elasticity(sector));
        sales(scenario, from, to, sector) = share * spending(scenario, to, sector) / duty;
    }
};

/// A depthwise 3 x 3 convolution of padded feature maps, with a bias and a clipped activation.
template <class M>
struct Depthwise : MixedShapes {
    FERRY_FN void operator()(Int<M> n, Int<M> c, Int<M> y, Int<M> x, Out<M, float, 4> out, In<M, float, 4> in,
                             In<M, float, 3> filters, In<M, float> bias) const {
        float sum = bias(c);
        for (int dy = 0; dy < 3; ++dy) {
            for (int dx = 0; dx < 3; ++dx) {
                sum += filters(c, dy, dx) * in(n, c, y + dy, x + dx);
            }
        }
        out(n, c, y, x) = ferry::math::min(ferry::math::max(sum, 0.0F), 24.0F);
    }
};

/// The crystals of sugar of each size in each cell of a boiling pan, which grow into the next size as the syrup allows.
template <class M>
struct GrowCrystals {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Int<M> size, Out<M, float, 4> next, In<M, float, 4> crystals,
                             In<M, float, 3> syrup, In<M, float, 3> warmth, In<M, float> growthRate,
                             In<M, float> width) const {
        constexpr float dt = 0.1F, nucleation = 0.3F;
        float const excess = math::max(syrup(z, y, x) / (0.8F + 0.3F * warmth(z, y, x)) - 1, 0.0F);
        float const here = crystals(z, y, x, size);
        float const arriving = size == 0 ? nucleation * excess : growthRate(size - 1) * crystals(z, y, x, size - 1);
        next(z, y, x, size) = here + dt * excess * (arriving - growthRate(size) * here) / width(size);
    }
};

/// The optical depth of each layer of air at each quadrature point of each band, from a table over temperature.
template <class M>
struct OpticalDepth : MixedShapes {
    FERRY_FN void operator()(Int<M> column, Int<M> layer, Int<M> band, Int<M> g, Out<M, float, 4> depth,
                             In<M, float, 4> absorption, In<M, float, 2> temperature, In<M, float, 2> mass,
                             In<M, float, 3> cloud) const {
        float const place = (temperature(column, layer) - 1) * static_cast<float>(absorption.extent(1) - 2);
        int const below = static_cast<int>(place);
        float const cold = absorption(layer, below, band, g);
        float const warm = absorption(layer, below + 1, band, g);
        float const gas = cold + (place - static_cast<float>(below)) * (warm - cold);
        depth(column, layer, band, g) = mass(column, layer) * gas + cloud(column, layer, band);
    }
};

/// Projects a population five years ahead by the cohort-component method. The last age group is open-ended.
template <class M>
struct Cohorts {
    Out<M, float, 4> later;
    In<M, float, 4> people, migrants;
    In<M, float, 3> mortality;
    In<M, float, 2> fertility;
    In<M, float> trend;

    FERRY_FN void operator()(Int<M> scenario, Int<M> region, Int<M> sex, Int<M> age) const {
        constexpr int female = 0;
        auto const survivors = [&](Int<M> group) {
            return people(scenario, region, sex, group) * (1 - 0.02F * mortality(region, sex, group));
        };
        float count = 0;
        if (age == 0) {
            for (int mother = 3; mother < 10; ++mother) {
                count += 0.2F * fertility(region, mother) * people(scenario, region, female, mother);
            }
            count *= trend(scenario) * (sex == female ? 0.488F : 0.512F);
        } else {
            count = survivors(age - 1);
            if (age == people.extent(3) - 1) {
                count += survivors(age);
            }
        }
        later(scenario, region, sex, age) = count + 0.05F * migrants(scenario, region, sex, age);
    }
};

/// What a model of one nerve fibre in free water leaves unexplained of a brain scan, in each direction of the gradient.
template <class M>
struct BallAndStick {
    Out<M, float, 4> residual;
    In<M, float, 4> signal;
    In<M, float, 3> unweighted, diffusivity, fibreX, fibreY, fibreZ;
    In<M, float, 2> gradient;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Int<M> direction) const {
        constexpr float weighting = 0.7F, fibreShare = 0.6F, scale = 0.12F;
        float const cosine =
            scale * (gradient(direction, 0) * fibreX(z, y, x) + gradient(direction, 1) * fibreY(z, y, x) +
                     gradient(direction, 2) * fibreZ(z, y, x));
        float const decay = weighting * diffusivity(z, y, x);
        float const ball = math::exp(-decay), stick = math::exp(-decay * cosine * cosine);
        residual(z, y, x, direction) =
            signal(z, y, x, direction) - unweighted(z, y, x) * ((1 - fibreShare) * ball + fibreShare * stick);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("rank 4, rows of 12: spectra, captured")) {
        Index const n = s.side(s.cells() / 2 / (25 * 12), 2);
        auto const next = s.template output<float>(Vec{n, n, 25, 12});
        auto const in = [&](auto... extents) { return s.template input<float>(Vec{extents...}); };
        auto const now = in(n, n, 25, 12);
        auto const h = in(n + 1, n + 1), wind = in(n + 1, n + 1);
        auto const f = in(25), sn = in(12), cs = in(12);
        s.measure([&](auto const& on) { each<Refract>(on, inside(now.extent()), next, now, h, wind, f, sn, cs); });
    }
    if (s.row("rank 4, rows of 12: pooling")) {
        Index const n = s.side(s.cells() / 2 / (16 * 12), 2);
        auto const out = s.template output<float>(Vec{16, n, n, 12});
        auto const in = s.template input<float>(Vec{16, 2 * n, 2 * n, 12});
        s.measure([&](auto const& on) { each<Pool>(on, inside(out.extent()), out, in); });
    }
    if (s.row("rank 4, rows of 13: trade, captured")) {
        constexpr int scenarios = 20, sectors = 13;
        Index const n = s.side(s.cells() / 2 / (scenarios * sectors), 2);
        auto const sales = s.template output<float>(Vec{scenarios, n, n, sectors});
        auto const tariff = s.template input<float>(sales.extent());
        auto const table = [&] { return s.template input<float>(Vec{scenarios, n, sectors}); };
        auto const cost = table(), spending = table(), level = table();
        auto const freight = s.template input<float>(Vec{n, n});
        auto const elasticity = s.template input<float>(Vec{sectors});
        s.measure([&](auto const& on) {
            each<Trade>(on, inside(sales.extent()), sales, tariff, cost, spending, level, freight, elasticity);
        });
    }
    if (s.row("rank 4, rows of 14: depthwise filter")) {
        auto const out = s.template output<float>(Vec{s.cells() / (192 * 14 * 14), 192, 14, 14});
        auto const in = s.template input<float>(Vec{out.extent(0), 192, 16, 16});
        auto const filters = s.template input<float>(Vec{192, 3, 3});
        auto const bias = s.template input<float>(Vec{192});
        s.measure([&](auto const& on) { each<Depthwise>(on, inside(out.extent()), out, in, filters, bias); });
    }
    if (s.row("rank 4, rows of 15: sugar crystals")) {
        constexpr int sizes = 15;
        Index const n = s.side(s.cells() / sizes, 3);
        auto const next = s.template output<float>(Vec{n, n, n, sizes});
        auto const f = floats(s, next.extent());
        auto const syrup = floats(s, Vec{n, n, n}), t = floats(s, Vec{n, n, n});
        auto const rate = floats(s, Vec{sizes}), width = floats(s, Vec{sizes});
        s.measure([&](auto const& on) { each<GrowCrystals>(on, inside(f.extent()), next, f, syrup, t, rate, width); });
    }
    if (s.row("rank 4, rows of 16: optical depths")) {
        Index const columns = s.cells() / (60 * 14 * 16);
        auto const depth = s.template output<float>(Vec{columns, 60, 14, 16});
        auto const absorption = s.template input<float>(Vec{60, 10, 14, 16});
        auto const temperature = s.template input<float>(Vec{columns, 60});
        auto const mass = s.template input<float>(temperature.extent());
        auto const cloud = s.template input<float>(Vec{columns, 60, 14});
        s.measure([&](auto const& on) {
            each<OpticalDepth>(on, inside(depth.extent()), depth, absorption, temperature, mass, cloud);
        });
    }
    if (s.row("rank 4, rows of 18: cohorts, captured")) {
        constexpr int regions = 400, groups = 18;
        Index const scenarios = s.cells() / (regions * 2 * groups);
        auto const later = s.template output<float>(Vec{scenarios, regions, 2, groups});
        auto const people = s.template input<float>(later.extent());
        auto const migrants = s.template input<float>(later.extent());
        auto const mortality = s.template input<float>(Vec{regions, 2, groups});
        auto const fertility = s.template input<float>(Vec{regions, groups});
        auto const trend = s.template input<float>(Vec{scenarios});
        s.measure([&](auto const& on) {
            each<Cohorts>(on, inside(later.extent()), later, people, migrants, mortality, fertility, trend);
        });
    }
    if (s.row("rank 4, rows of 20: nerves, captured")) {
        constexpr int directions = 20;
        Index const n = s.side(s.cells() / 2 / directions, 3);
        Vec const box{n, n, n};
        auto const residual = s.template output<float>(Vec{n, n, n, directions});
        auto const signal = floats(s, residual.extent());
        auto const unweighted = floats(s, box), d = floats(s, box), fx = floats(s, box), fy = floats(s, box),
                   fz = floats(s, box);
        auto const gradient = floats(s, Vec{directions, 3});
        s.measure([&](auto const& on) {
            each<BallAndStick>(on, inside(signal.extent()), residual, signal, unweighted, d, fx, fy, fz, gradient);
        });
    }
}

} // namespace apps::tuning::short_rows::rank_4_from_12
