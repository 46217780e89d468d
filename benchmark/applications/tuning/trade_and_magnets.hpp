// Kernels of trade, mines, condensates and magnets: a part of the tuning set.
#pragma once

#include "../suite.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

namespace apps::trade {

namespace math = ferry::math;

/// A condensate of atoms in a rotating trap, by Gross and Pitaevskii's equation, with differences of eighth order.
template <class M>
struct Condensate {
    Out<M, double, 3> rateRe, rateIm;
    In<M, double, 3> re, im, trap;

    static constexpr int reach = 4;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        constexpr double first[reach] = {4.0 / 5, -1.0 / 5, 4.0 / 105, -1.0 / 280};
        constexpr double second[reach + 1] = {-205.0 / 72, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560};
        constexpr double repulsion = 0.8, rotation = 0.01;
        double const armX = static_cast<double>(x) - 0.5 * static_cast<double>(re.extent(2) - 1);
        double const armY = static_cast<double>(y) - 0.5 * static_cast<double>(re.extent(1) - 1);
        auto const laplacian = [&](auto const& f) {
            double sum = 3 * second[0] * f(z, y, x);
            for (int n = 1; n <= reach; ++n) {
                sum += second[n] * (f(z, y, x - n) + f(z, y, x + n) + f(z, y - n, x) + f(z, y + n, x) + f(z - n, y, x) +
                                    f(z + n, y, x));
            }
            return sum;
        };
        auto const around = [&](auto const& f) {
            double sum = 0;
            for (int n = 1; n <= reach; ++n) {
                sum += first[n - 1] *
                       (armX * (f(z, y + n, x) - f(z, y - n, x)) - armY * (f(z, y, x + n) - f(z, y, x - n)));
            }
            return sum;
        };
        double const a = re(z, y, x), b = im(z, y, x);
        double const potential = trap(z, y, x) + repulsion * (a * a + b * b);
        rateRe(z, y, x) = potential * b - 0.5 * laplacian(im) + rotation * around(re);
        rateIm(z, y, x) = 0.5 * laplacian(re) - potential * a + rotation * around(im);
    }
};

/// A wet film of paint on a wall, which surface tension levels while gravity makes it sag along y.
template <class M>
struct PaintFilm {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, float, 2> next, In<M, float, 2> film) const {
        constexpr float tension = 0.6F, gravity = 0.15F, dt = 0.004F;
        auto const pressure = [&](Int<M> j, Int<M> i) {
            return tension * (4 * film(j, i) - film(j, i - 1) - film(j, i + 1) - film(j - 1, i) - film(j + 1, i));
        };
        float const h = film(y, x), p = pressure(y, x);
        auto const inflow = [&](Int<M> j, Int<M> i, float weight) {
            float const face = 0.5F * (h + film(j, i));
            return face * face * face / 3 * (pressure(j, i) - p + weight);
        };
        next(y, x) = h + dt * (inflow(y, x - 1, 0) + inflow(y, x + 1, 0) + inflow(y - 1, x, gravity) +
                               inflow(y + 1, x, -gravity));
    }
};

/// The tide in an estuary: shallow water on a D2Q9 lattice, over an uneven bed with Manning's friction.
template <class M>
struct Tide {
    Out<M, double, 3> next;
    In<M, double, 3> now;
    In<M, double, 2> bed, roughness;

    static constexpr int speeds = 9;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr int cx[speeds] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[speeds] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
        constexpr double gravity = 0.02, omega = 1.4;
        double f[speeds];
        double depth = 0, u = 0, v = 0;
        for (int i = 0; i < speeds; ++i) {
            f[i] = now(i, y - cy[i], x - cx[i]);
            depth += f[i];
            u += cx[i] * f[i];
            v += cy[i] * f[i];
        }
        u /= depth;
        v /= depth;
        double const speed2 = u * u + v * v, manning = 0.02 * roughness(y, x);
        double const drag = gravity * manning * manning * math::sqrt(speed2) / math::cbrt(depth);
        double const forceX = -0.5 * gravity * depth * (bed(y, x + 1) - bed(y, x - 1)) - drag * u;
        double const forceY = -0.5 * gravity * depth * (bed(y + 1, x) - bed(y - 1, x)) - drag * v;
        next(0, y, x) = f[0] + omega * (depth * (1 - 5 * gravity * depth / 6 - 2 * speed2 / 3) - f[0]);
        for (int i = 1; i < speeds; ++i) {
            double const weight = i <= 4 ? 1.0 / 3 : 1.0 / 12, cu = cx[i] * u + cy[i] * v;
            double const balanced = weight * depth * (0.5 * gravity * depth + cu + 1.5 * cu * cu - 0.5 * speed2);
            next(i, y, x) = f[i] + omega * (balanced - f[i]) + weight * (cx[i] * forceX + cy[i] * forceY);
        }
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

/// What each size of order is worth to a shop, given its stock and the two deliveries that are on their way.
template <class M>
struct Restock {
    FERRY_FN void operator()(Int<M> product, Int<M> stock, Int<M> soon, Int<M> later, Int<M> order,
                             Out<M, float, 5> worth, In<M, float, 4> value, In<M, float> price) const {
        constexpr float chance[] = {0.15F, 0.4F, 0.3F, 0.15F};
        constexpr float wholesale = 0.7F, shipping = 0.5F, storage = 0.02F, discount = 0.98F;
        Int<M> const shelf = value.extent(1) - 1;
        float expected = 0;
        for (Int<M> demand = 0; demand < 4; ++demand) {
            Int<M> const sold = math::min(demand, stock), left = stock - sold;
            float const profit = price(product) * static_cast<float>(sold) - storage * static_cast<float>(left);
            expected +=
                chance[demand] * (profit + discount * value(product, math::min(left + soon, shelf), later, order));
        }
        float const bill = order > 0 ? shipping + wholesale * static_cast<float>(order) : 0;
        worth(product, stock, soon, later, order) = expected - bill;
    }
};

/// A round of Zermelo's iteration for the strength of each chess player, with a drawn game as the prior.
template <class M>
struct RatePlayers {
    FERRY_FN void operator()(Int<M> player, Out<M, double> next, In<M, double> strength, In<M, double> points,
                             In<M, int> firstGame, In<M, int> opponents) const {
        double const own = strength(player);
        double sum = 1 / (own + 1);
        for (Int<M> game = firstGame(player); game < firstGame(player + 1); ++game) {
            sum += 1 / (own + strength(opponents(game)));
        }
        next(player) = (points(player) + 0.5) / sum;
    }
};

/// From 2 to 28 games.
struct FirstGame {
    static constexpr int mean = 15;

    FERRY_FN int operator()(int player) const { return mean * player + static_cast<int>(hash(player) % 14); }
};

/// The log-likelihood of each frame of speech under a speaker's mixture of Gaussians with diagonal covariances.
template <class M>
struct Speaker {
    Out<M, float> likelihood;
    In<M, float, 2> cepstra, means, precisions;
    In<M, float> logWeights;

    static constexpr int components = 16, features = 13;

    FERRY_FN void operator()(Int<M> frame) const {
        float scores[components];
        float best = -1e30F;
        for (int c = 0; c < components; ++c) {
            float distance = 0;
            for (int k = 0; k < features; ++k) {
                float const offset = cepstra(frame, k) - means(c, k);
                distance += precisions(c, k) * offset * offset;
            }
            scores[c] = logWeights(c) - 0.5F * distance;
            best = math::max(best, scores[c]);
        }
        float sum = 0;
        for (float const score : scores) {
            sum += math::exp(score - best);
        }
        likelihood(frame) = best + math::log(sum);
    }
};

struct Orbit {
    using Scalar = double;
    double amplitude, period, eccentricity, periastron, epoch;
};

/// How fast a star recedes on each night for each guess at its planets, by Newton's method on Kepler's equation.
template <class M>
struct Wobble : MixedShapes {
    FERRY_FN void operator()(Int<M> guess, Int<M> night, Out<M, double, 2> velocity, In<M, Orbit, 2> orbits,
                             In<M, double> time) const {
        constexpr double turn = 6.283185307179586;
        double sum = 0;
        for (Int<M> planet = 0; planet < orbits.extent(1); ++planet) {
            Orbit const orbit = orbits(guess, planet);
            double const e = 0.2 * orbit.eccentricity, mean = turn * (time(night) - orbit.epoch) / orbit.period;
            double anomaly = mean;
            for (int step = 0; step < 4; ++step) {
                anomaly -= (anomaly - e * math::sin(anomaly) - mean) / (1 - e * math::cos(anomaly));
            }
            double const c = math::cos(anomaly), s = math::sin(anomaly), radius = 1 - e * c;
            double const along = (c - e) / radius + e, across = math::sqrt(1 - e * e) * s / radius;
            sum += orbit.amplitude * (along * math::cos(orbit.periastron) - across * math::sin(orbit.periastron));
        }
        velocity(guess, night) = sum;
    }
};

/// The share of its calls that each call centre answers in time in each quarter of an hour, by Erlang's C formula.
template <class M>
struct ServiceLevel {
    Out<M, double, 2> answered;
    In<M, int, 2> agents;
    In<M, double, 2> demand;
    In<M, double> callMinutes;

    FERRY_FN void operator()(Int<M> centre, Int<M> quarter) const {
        constexpr double targetMinutes = 1.0 / 3;
        int const staff = agents(centre, quarter);
        double const load = 0.3 * staff * (1 + demand(centre, quarter));
        double blocked = 1;
        for (int k = 1; k <= staff; ++k) {
            blocked = load * blocked / (k + load * blocked);
        }
        double const waiting = staff * blocked / (staff - load * (1 - blocked));
        answered(centre, quarter) = 1 - waiting * math::exp((load - staff) * targetMinutes / callMinutes(centre));
    }
};

/// Every centre has 2 agents at midnight, and from 6 to 130 at noon.
struct Roster {
    static constexpr int quarters = 96;

    FERRY_FN int operator()(int i) const {
        int const size = 4 << (hash(i / quarters) % 6), quarter = i % quarters;
        return 2 + size * math::min(quarter, quarters - quarter) / (quarters / 2);
    }
};

struct Battery {
    using Scalar = double;
    double charge, fastDrop, slowDrop, warmth, capacity, resistance;
};

/// Advances the equivalent circuit of each cell of a storage plant, whose charger limits its voltage and its current.
template <class M>
struct ChargeCells {
    Out<M, Battery> cells;
    In<M, double> load;

    FERRY_FN void operator()(Int<M> i) const {
        constexpr double dt = 1, chargerVolts = 4.1, chargerAmps = 5, ambient = 293, activation = 2400;
        Battery& cell = cells(i);
        double const level = cell.charge / (2 * cell.capacity);
        double const open = 3.2 + level * (1.4 + level * (-1.3 + 0.9 * level));
        double const ohms =
            0.03 * cell.resistance * math::exp(activation * (1 / (ambient + cell.warmth) - 1 / ambient));
        double const drop = 0.01 * (cell.fastDrop + cell.slowDrop);
        double const amps = math::clamp((chargerVolts - open - drop) / ohms, 0.0, chargerAmps) - load(i);
        cell.charge += dt * amps / 3600;
        cell.fastDrop += dt * (1.5 * amps - cell.fastDrop) / 12;
        cell.slowDrop += dt * (2.5 * amps - cell.slowDrop) / 300;
        cell.warmth += dt * (amps * (amps * ohms + drop) + 0.05 * load(i) - 0.1 * cell.warmth) / 45;
    }
};

/// Applies Paeth's filter to the rows of an RGB image, as a PNG encoder does before it compresses them.
template <class M>
struct Paeth {
    static constexpr int channels = 3;

    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, std::uint8_t, 2> filtered, In<M, std::uint8_t, 2> image) const {
        int const left = x >= channels ? image(y, x - channels) : 0;
        int const above = y > 0 ? image(y - 1, x) : 0;
        int const corner = x >= channels && y > 0 ? image(y - 1, x - channels) : 0;
        int const estimate = left + above - corner;
        int const toLeft = math::abs(estimate - left), toAbove = math::abs(estimate - above);
        int const toCorner = math::abs(estimate - corner);
        int predicted = corner;
        if (toLeft <= toAbove && toLeft <= toCorner) {
            predicted = left;
        } else if (toAbove <= toCorner) {
            predicted = above;
        }
        filtered(y, x) = static_cast<std::uint8_t>(image(y, x) - predicted);
    }
};

/// The fuel and the soot at each sample of the log of a fleet, interpolated in maps over the speed and the load.
template <class M>
struct EngineMaps {
    FERRY_FN void operator()(Int<M> sample, Out<M, float> fuel, Out<M, float> soot, In<M, int> models,
                             In<M, float> speed, In<M, float> load, In<M, float, 3> fuelMap,
                             In<M, float, 3> sootMap) const {
        Int<M> const model = models(sample), rows = fuelMap.extent(1), columns = fuelMap.extent(2);
        float const u = (speed(sample) - 1) * static_cast<float>(rows - 1);
        float const v = (load(sample) - 1) * static_cast<float>(columns - 1);
        Int<M> const j = math::clamp(static_cast<Int<M>>(u), Int<M>{0}, rows - 2);
        Int<M> const i = math::clamp(static_cast<Int<M>>(v), Int<M>{0}, columns - 2);
        float const s = u - static_cast<float>(j), t = v - static_cast<float>(i);
        auto const lookUp = [&](auto const& map) {
            return (1 - s) * ((1 - t) * map(model, j, i) + t * map(model, j, i + 1)) +
                   s * ((1 - t) * map(model, j + 1, i) + t * map(model, j + 1, i + 1));
        };
        fuel(sample) = speed(sample) * lookUp(fuelMap);
        soot(sample) = speed(sample) * lookUp(sootMap);
    }
};

/// The log is sorted by trip, and a trip has 1800 samples.
struct EngineModels {
    static constexpr int count = 200;

    FERRY_FN int operator()(int sample) const { return static_cast<int>(hash(sample / 1800) % count); }
};

/// What a book of loans is worth and may lose, and how much of it rests on few borrowers.
struct Exposure {
    using Scalar = double;
    double owed, expectedLoss, lossVariance, squares, largest;
};

struct MergeExposures {
    FERRY_FN Exposure operator()(Exposure const& a, Exposure const& b) const {
        return {a.owed + b.owed, a.expectedLoss + b.expectedLoss, a.lossVariance + b.lossVariance,
                a.squares + b.squares, math::max(a.largest, b.largest)};
    }
};

/// The risk of each mortgage after a fall in the prices of houses, with a logistic model of default.
template <class M>
struct StressLoan {
    FERRY_FN Exposure operator()(Int<M> loan, In<M, double> balance, In<M, double> house, In<M, float> income) const {
        constexpr double fall = 0.25, costOfSale = 0.1;
        double const owed = balance(loan), security = (1 - fall) * house(loan);
        double const chance = 1 / (1 + math::exp(6 - 1.5 * owed / security - 0.8 * owed / income(loan)));
        double const loss = math::max(owed - (1 - costOfSale) * security, 0.0);
        return {owed, chance * loss, chance * (1 - chance) * loss * loss, owed * owed, owed};
    }
};

/// The present value of each block of an open mine, which goes to the mill if its copper and gold pay for that.
template <class M>
struct OreValue {
    In<M, float, 3> copper, gold, density;
    In<M, double> haulage, discount;

    FERRY_FN double operator()(Int<M> bench, Int<M> y, Int<M> x) const {
        constexpr double copperPrice = 8.5, goldPrice = 6, milling = 17, tail = 0.12;
        double const metal = copperPrice * (copper(bench, y, x) - tail) + goldPrice * gold(bench, y, x);
        return discount(bench) * density(bench, y, x) * (math::max(metal - milling, 0.0) - haulage(bench));
    }
};

// The kernels of a step of a superconducting strip in a magnetic field, by Ginzburg and Landau's equations.

inline constexpr double stripStep = 0.04;

struct Complex {
    using Scalar = double;
    double re, im;
};

FERRY_FN inline Complex times(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
FERRY_FN inline Complex conjugate(Complex a) {
    return {a.re, -a.im};
}
FERRY_FN inline double norm(Complex a) {
    return a.re * a.re + a.im * a.im;
}

/// The turn of phase that the vector potential causes along the links to the next nodes.
template <class M>
struct LinkPhases {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, Complex, 2> linkX, Out<M, Complex, 2> linkY,
                             In<M, double, 2> ax, In<M, double, 2> ay) const {
        linkX(y, x) = Complex{math::cos(ax(y, x)), -math::sin(ax(y, x))};
        linkY(y, x) = Complex{math::cos(ay(y, x)), -math::sin(ay(y, x))};
    }
};

/// The magnetic flux through each square of four nodes.
template <class M>
struct Threading {
    Out<M, double, 2> flux;
    In<M, double, 2> ax, ay;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        flux(y, x) = ax(y, x) + ay(y, x + 1) - ax(y + 1, x) - ay(y, x);
    }
};

/// A magnet sets the field at the two free edges.
template <class M>
struct Magnet {
    FERRY_FN void operator()(Int<M> y, Out<M, double, 2> flux) const {
        constexpr double applied = 0.3;
        flux(y, 0) = applied;
        flux(y, flux.extent(1) - 2) = applied;
    }
};

/// The current of pairs along each link.
template <class M>
struct Supercurrent {
    Out<M, double, 2> jx, jy;
    In<M, Complex, 2> pairs, linkX, linkY;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        Complex const here = conjugate(pairs(y, x));
        jx(y, x) = times(here, times(linkX(y, x), pairs(y, x + 1))).im;
        jy(y, x) = times(here, times(linkY(y, x), pairs(y + 1, x))).im;
    }
};

/// Pairs bind less where the strip is warm, and at its defects.
template <class M>
struct Binding {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> binding, In<M, double, 2> temperature,
                             In<M, double, 2> purity) const {
        double const reduced = temperature(y, x) / (3 + 3 * purity(y, x));
        binding(y, x) = (1 - reduced * reduced) / (1 + reduced * reduced);
    }
};

/// The sum of the order parameter over the four neighbours, each carried along its link.
template <class M>
struct Hop {
    Out<M, Complex, 2> arriving;
    In<M, Complex, 2> pairs, linkX, linkY;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        Complex const east = times(linkX(y, x), pairs(y, x + 1)), north = times(linkY(y, x), pairs(y + 1, x));
        Complex const west = times(conjugate(linkX(y, x - 1)), pairs(y, x - 1));
        Complex const south = times(conjugate(linkY(y - 1, x)), pairs(y - 1, x));
        arriving(y, x) = Complex{east.re + west.re + north.re + south.re, east.im + west.im + north.im + south.im};
    }
};

/// Advances the order parameter. Its local terms are implicit.
template <class M>
struct Condense {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, Complex, 2> pairs, In<M, Complex, 2> arriving,
                             In<M, double, 2> binding) const {
        Complex const old = pairs(y, x), gain = arriving(y, x);
        double const scale = 1 / (1 + stripStep * (4 + norm(old) - binding(y, x)));
        pairs(y, x) = Complex{scale * (old.re + stripStep * gain.re), scale * (old.im + stripStep * gain.im)};
    }
};

/// Normal electrons carry what the pairs do not, so an electric field changes the potential and heats the strip.
template <class M>
struct Ampere {
    Out<M, double, 2> ax, ay, heating;
    In<M, double, 2> jx, jy, flux;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr double kappa2 = 2.25;
        double const ex = kappa2 * (flux(y, x) - flux(y - 1, x)) - jx(y, x);
        double const ey = kappa2 * (flux(y, x - 1) - flux(y, x)) - jy(y, x);
        ax(y, x) -= stripStep * ex;
        ay(y, x) -= stripStep * ey;
        heating(y, x) = ex * ex + ey * ey;
    }
};

/// The heat that each node gains from its neighbours.
template <class M>
struct Conduct {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> gained, In<M, double, 2> t) const {
        gained(y, x) = 1.5 * (t(y, x - 1) + t(y, x + 1) + t(y - 1, x) + t(y + 1, x) - 4 * t(y, x));
    }
};

/// The strip loses heat to a bath of helium through Kapitza's resistance.
template <class M>
struct Cool {
    Out<M, double, 2> temperature;
    In<M, double, 2> gained, heating;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr double bath = 1.4, bath4 = bath * bath * bath * bath;
        double const t = temperature(y, x);
        temperature(y, x) = t + stripStep * (gained(y, x) + 0.02 * heating(y, x) - 0.05 * (t * t * t * t - bath4));
    }
};

/// The number of pairs, which falls as vortices enter.
template <class M>
struct PairCount {
    FERRY_FN double operator()(Int<M> y, Int<M> x, In<M, Complex, 2> pairs) const { return norm(pairs(y, x)); }
};

template <class Acc>
void grids(Suite<Acc>& s) {
    if (s.row("a condensate, eighth order, captured")) {
        constexpr int reach = Condensate<ByHand>::reach;
        Index const n = s.side(s.cells() / 3, 3) + 2 * reach;
        Vec const box{n, n, n};
        auto const rateRe = s.template output<double>(box), rateIm = s.template output<double>(box);
        auto const field = [&] { return s.template input<double>(box); };
        auto const re = field(), im = field(), trap = field();
        s.measure([&](auto const& on) { each<Condensate>(on, inside(box, reach), rateRe, rateIm, re, im, trap); });
    }
    if (s.row("a film of paint, 13 points")) {
        Index const n = s.side(s.cells(), 2);
        Vec const box{n + 4, 3 * n / 2 + 4};
        auto const next = s.template output<float>(box);
        auto const film = s.template input<float>(box);
        s.measure([&](auto const& on) { each<PaintFilm>(on, inside(box, 2), next, film); });
    }
    if (s.row("lattice-Boltzmann D2Q9 tides, captured")) {
        Index const n = s.side(s.cells() / 20, 2);
        Vec const box{n + 2, 2 * n + 2};
        auto const next = s.template output<double>(Vec{Tide<ByHand>::speeds, box[0], box[1]});
        auto const now = s.template input<double>(next.extent());
        auto const bed = s.template input<double>(box), roughness = s.template input<double>(box);
        s.measure([&](auto const& on) { each<Tide>(on, inside(box, 1), next, now, bed, roughness); });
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
    if (s.row("rank 5, rows of 9: restocking")) {
        constexpr int stocks = 21, orders = 9;
        Index const products = std::max<Index>(1, s.cells() / (stocks * orders * orders * orders));
        auto const worth = s.template output<float>(Vec{products, stocks, orders, orders, orders});
        auto const value = s.template input<float>(Vec{products, stocks, orders, orders});
        auto const price = s.template input<float>(Vec{products});
        s.measure([&](auto const& on) { each<Restock>(on, inside(worth.extent()), worth, value, price); });
    }
}

template <class Acc>
void innerLoops(Suite<Acc>& s) {
    if (s.row("sparse rows of 2 to 28: chess ratings")) {
        Index const n = s.cells() / 12;
        auto const next = s.template output<double>(Vec{n});
        auto const strength = s.template input<double>(Vec{n}), points = s.template input<double>(Vec{n});
        auto const first = s.indices(Vec{n + 1}, FirstGame{});
        auto const opponents =
            s.indices(Vec{FirstGame::mean * (n + 1)}, Nearby{FirstGame::mean, 20'000, static_cast<int>(n)});
        s.measure(
            [&](auto const& on) { each<RatePlayers>(on, inside(Vec{n}), next, strength, points, first, opponents); });
    }
    if (s.row("a mixture of 16 Gaussians, captured")) {
        constexpr int components = Speaker<ByHand>::components, features = Speaker<ByHand>::features;
        Index const n = s.work() / 80;
        auto const likelihood = s.template output<float>(Vec{n});
        auto const table = [&](Index rows) { return s.template input<float>(Vec{rows, features}); };
        auto const cepstra = table(n), means = table(components), precisions = table(components);
        auto const weights = s.template input<float>(Vec{components});
        s.measure([&](auto const& on) {
            each<Speaker>(on, inside(Vec{n}), likelihood, cepstra, means, precisions, weights);
        });
    }
    if (s.row("Kepler's equation for 3 planets")) {
        constexpr int planets = 3, nights = 70;
        Vec const box{s.work() / 200 / nights, nights};
        auto const velocity = s.template output<double>(box);
        auto const orbits = s.template input<Orbit>(Vec{box[0], planets});
        auto const time = s.template input<double>(Vec{nights});
        s.measure([&](auto const& on) { each<Wobble>(on, inside(box), velocity, orbits, time); });
    }
    if (s.row("uneven work: call centres, captured")) {
        Vec const box{s.work() / 40 / Roster::quarters, Roster::quarters};
        auto const answered = s.template output<double>(box);
        auto const agents = s.indices(box, Roster{});
        auto const demand = s.template input<double>(box);
        auto const minutes = s.template input<double>(Vec{box[0]});
        s.measure([&](auto const& on) { each<ServiceLevel>(on, inside(box), answered, agents, demand, minutes); });
    }
}

template <class Acc>
void bulk(Suite<Acc>& s) {
    if (s.row("array of structs: batteries, captured")) {
        Vec const n{s.cells() / 5};
        auto const cells = s.template output<Battery>(n);
        auto const load = s.template input<double>(n);
        s.measure([&](auto const& on) { each<ChargeCells>(on, inside(n), cells, load); });
    }
    if (s.row("bytes: Paeth's filter")) {
        Index const n = s.side(s.cells(), 2);
        Vec const box{n, Paeth<ByHand>::channels * n};
        auto const filtered = s.template output<std::uint8_t>(box);
        auto const image = s.template input<std::uint8_t>(box);
        s.measure([&](auto const& on) { each<Paeth>(on, inside(box), filtered, image); });
    }
    if (s.row("gather: maps of engines")) {
        Vec const n{s.cells() / 2};
        Vec const maps{EngineModels::count, 24, 20};
        auto const fuel = s.template output<float>(n), soot = s.template output<float>(n);
        auto const models = s.indices(n, EngineModels{});
        auto const speed = s.template input<float>(n), load = s.template input<float>(n);
        auto const fuelMap = s.template input<float>(maps), sootMap = s.template input<float>(maps);
        s.measure([&](auto const& on) {
            each<EngineMaps>(on, inside(n), fuel, soot, models, speed, load, fuelMap, sootMap);
        });
    }
    if (s.row("reduction of structs: mortgages")) {
        Vec const n{s.cells() / 3};
        auto const balance = s.template input<double>(n), house = s.template input<double>(n);
        auto const income = s.template input<float>(n);
        s.measure([&](auto const& on) {
            total<StressLoan>(on, inside(n), Exposure{}, MergeExposures{}, balance, house, income);
        });
    }
    if (s.row("value of a mine at rank 3, captured")) {
        Index const n = s.side(4 * s.cells(), 3);
        Vec const box{n / 4, n, n};
        auto const field = [&] { return s.template input<float>(box); };
        auto const copper = field(), gold = field(), density = field();
        auto const haulage = s.template input<double>(Vec{box[0]}), discount = s.template input<double>(Vec{box[0]});
        s.measure([&](auto const& on) {
            total<OreValue>(on, inside(box), 0.0, ferry::Plus{}, copper, gold, density, haulage, discount);
        });
    }
}

template <class Acc>
void steps(Suite<Acc>& s) {
    for (Index const n : {18, 58, 182, 578}) {
        Vec const box{n + 2, 3 * n + 2};
        if (s.row("time step, " + std::to_string(n) + " x " + std::to_string(3 * n) + " nodes")) {
            auto const wave = [&] { return s.template output<Complex>(box); };
            auto const pairs = wave(), arriving = wave(), linkX = wave(), linkY = wave();
            auto const field = [&] { return s.template output<double>(box); };
            auto const ax = field(), ay = field(), flux = field(), jx = field(), jy = field();
            auto const binding = field(), temperature = field(), heating = field(), gained = field();
            auto const purity = s.template input<double>(box);
            auto const nodes = inside(box, 1);
            Range<2> const squares{Vec{0, 0}, box - 1};
            s.measure([&](auto const& on) {
                each<LinkPhases>(on, squares, linkX, linkY, ax, ay);
                each<Threading>(on, squares, flux, ax, ay);
                each<Magnet>(on, inside(Vec{box[0] - 1}), flux);
                each<Supercurrent>(on, nodes, jx, jy, pairs, linkX, linkY);
                each<Binding>(on, nodes, binding, temperature, purity);
                each<Hop>(on, nodes, arriving, pairs, linkX, linkY);
                each<Condense>(on, nodes, pairs, arriving, binding);
                each<Ampere>(on, nodes, ax, ay, heating, jx, jy, flux);
                each<Conduct>(on, nodes, gained, temperature);
                each<Cool>(on, nodes, temperature, gained, heating);
                total<PairCount>(on, nodes, 0.0, ferry::Plus{}, pairs);
            });
        }
    }
}

template <class Acc>
void rows(Suite<Acc>& s) {
    grids(s);
    innerLoops(s);
    bulk(s);
    steps(s);
}

} // namespace apps::trade
