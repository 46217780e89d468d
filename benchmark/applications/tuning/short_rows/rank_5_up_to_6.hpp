// Kernels of rank 5 whose rows have up to 6 elements.
#pragma once

#include "../common.hpp"

#include <algorithm>

namespace apps::tuning::short_rows::rank_5_up_to_6 {

/// Multiplies the 3 x 3 matrices of neighbouring sites of a lattice.
template <class M>
struct LinkProduct {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Int<M> a, Int<M> b, Out<M, float, 5> out, In<M, float, 5> u,
                             In<M, float, 5> v) const {
        float sum = 0;
        for (int k = 0; k < 3; ++k) {
            sum += u(z, y, x, a, k) * v(z, y + 1, x, k, b);
        }
        out(z, y, x, a, b) = sum;
    }
};

/// Lifts the fluxes through the six faces of each element of a discontinuous Galerkin mesh to its nodes.
template <class M>
struct Lift : MixedShapes {
    FERRY_FN void operator()(Int<M> e, Int<M> field, Int<M> k, Int<M> j, Int<M> i, Out<M, double, 5> rate,
                             In<M, double, 5> flux, In<M, double, 2> lift, In<M, double, 2> scale) const {
        double const x = lift(1, i) * flux(e, field, 1, k, j) - lift(0, i) * flux(e, field, 0, k, j);
        double const y = lift(1, j) * flux(e, field, 3, k, i) - lift(0, j) * flux(e, field, 2, k, i);
        double const z = lift(1, k) * flux(e, field, 5, j, i) - lift(0, k) * flux(e, field, 4, j, i);
        rate(e, field, k, j, i) -= scale(e, 0) * x + scale(e, 1) * y + scale(e, 2) * z;
    }
};

/// A level of Felsenstein's pruning of evolutionary trees: the likelihood of each base at a node, from its children.
template <class M>
struct Prune : MixedShapes {
    FERRY_FN void operator()(Int<M> tree, Int<M> node, Int<M> site, Int<M> rate, Int<M> base, Out<M, double, 5> parents,
                             In<M, double, 5> children, In<M, double, 5> transition) const {
        Int<M> const left = 2 * node;
        Int<M> const right = left + 1;
        double fromLeft = 0;
        double fromRight = 0;
        for (int other = 0; other < 4; ++other) {
            fromLeft += transition(tree, left, rate, base, other) * children(tree, left, site, rate, other);
            fromRight += transition(tree, right, rate, base, other) * children(tree, right, site, rate, other);
        }
        parents(tree, node, site, rate, base) = fromLeft * fromRight;
    }
};

/// Upwind transport of a distribution over three positions and two velocities.
template <class M>
struct Transport {
    Out<M, double, 5> next;
    In<M, double, 5> f;
    In<M, double> speeds;

    FERRY_FN void operator()(Int<M> x, Int<M> y, Int<M> z, Int<M> v, Int<M> w) const {
        double const here = f(x, y, z, v, w);
        next(x, y, z, v, w) =
            here - 0.1 * (speeds(v) * (here - f(x - 1, y, z, v, w)) + speeds(w) * (here - f(x, y - 1, z, v, w)));
    }
};

/// New amplitudes for the excitation of electrons i and j to orbitals a and b, in each geometry of a molecule.
template <class M>
struct Amplitudes {
    Out<M, double, 5> next;
    In<M, double, 5> amplitude, residual;
    In<M, double, 2> energy; // of the occupied orbitals below the gap, and then of the empty ones above it

    FERRY_FN void operator()(Int<M> geometry, Int<M> a, Int<M> b, Int<M> i, Int<M> j) const {
        constexpr double levelShift = 0.1;
        Int<M> const occupied = amplitude.extent(4);
        double const gap =
            energy(geometry, i) + energy(geometry, j) + energy(geometry, occupied + a) + energy(geometry, occupied + b);
        double const symmetric = residual(geometry, a, b, i, j) + residual(geometry, b, a, j, i);
        next(geometry, a, b, i, j) = amplitude(geometry, a, b, i, j) - symmetric / (gap + levelShift);
    }
};

/// A round of belief propagation that labels land cover: the message that each pixel gets from each side.
template <class M>
struct PassMessages {
    Out<M, float, 5> next;
    In<M, float, 5> messages;
    In<M, float, 4> cost;

    static constexpr int sides = 4, labels = 6;

    FERRY_FN void operator()(Int<M> tile, Int<M> y, Int<M> x, Int<M> side, Int<M> label) const {
        constexpr float disagreement = 0.6F, damping = 0.5F;
        Int<M> const fromY = side == 0 ? y - 1 : side == 1 ? y + 1 : y;
        Int<M> const fromX = side == 2 ? x - 1 : side == 3 ? x + 1 : x;
        float best = 1e30F;
        for (int theirs = 0; theirs < labels; ++theirs) {
            float energy = cost(tile, fromY, fromX, theirs) + (theirs == label ? 0 : disagreement);
            for (int other = 0; other < sides; ++other) {
                if (other != (side ^ 1)) {
                    energy += messages(tile, fromY, fromX, other, theirs);
                }
            }
            best = math::min(best, energy);
        }
        next(tile, y, x, side, label) = damping * messages(tile, y, x, side, label) + (1 - damping) * best;
    }
};

/// The exhaust of each class of vehicle on each road, from curves of emission against speed and a share of cold starts.
template <class M>
struct Exhaust : MixedShapes {
    FERRY_FN void operator()(Int<M> day, Int<M> hour, Int<M> road, Int<M> vehicle, Int<M> pollutant,
                             Out<M, float, 5> emitted, In<M, float, 4> traffic, In<M, float, 3> speed,
                             In<M, float, 3> curve, In<M, float, 2> coldExcess, In<M, float, 2> coldShare,
                             In<M, float> length) const {
        float const v = speed(day, hour, road);
        float const hot = (curve(0, vehicle, pollutant) * v + curve(1, vehicle, pollutant)) * v +
                          curve(2, vehicle, pollutant) + curve(3, vehicle, pollutant) / v;
        float const cold = 0.1F * coldShare(day, hour) * coldExcess(vehicle, pollutant);
        emitted(day, hour, road, vehicle, pollutant) =
            traffic(day, hour, road, vehicle) * length(road) * hot * (1 + cold);
    }
};

/// A poker player's regret for each action grows by what it would have won, and the mean strategy follows the last one.
template <class M>
struct Regrets {
    FERRY_FN void operator()(Int<M> board, Int<M> betting, Int<M> seat, Int<M> hand, Int<M> action,
                             Out<M, double, 5> regret, Out<M, double, 5> meanStrategy, In<M, double, 5> strategy,
                             In<M, double, 5> payoff, In<M, double, 4> value, In<M, double, 4> reach) const {
        constexpr double discount = 0.95;
        double const own = reach(board, betting, seat, hand), opponent = reach(board, betting, 1 - seat, hand);
        double const missed = payoff(board, betting, seat, hand, action) - value(board, betting, seat, hand);
        double& r = regret(board, betting, seat, hand, action);
        r = math::max(discount * r + opponent * missed, 0.0);
        double& mean = meanStrategy(board, betting, seat, hand, action);
        mean = discount * mean + (1 - discount) * own * strategy(board, betting, seat, hand, action);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("rank 5, rows of 3: link products")) {
        Index const n = s.side(s.cells() / 2 / 9, 3);
        auto const out = s.template output<float>(Vec{n, n, n, 3, 3});
        auto const u = s.template input<float>(out.extent());
        auto const v = s.template input<float>(out.extent());
        s.measure([&](auto const& on) { each<LinkProduct>(on, inside(Vec{n, n - 1, n, 3, 3}), out, u, v); });
    }
    if (s.row("rank 5, rows of 4: lifting fluxes")) {
        Index const elements = s.cells() / 2 / (5 * 64);
        auto const rate = s.template output<double>(Vec{elements, 5, 4, 4, 4});
        auto const flux = s.template input<double>(Vec{elements, 5, 6, 4, 4});
        auto const lift = s.template input<double>(Vec{2, 4}), scale = s.template input<double>(Vec{elements, 3});
        s.measure([&](auto const& on) { each<Lift>(on, inside(rate.extent()), rate, flux, lift, scale); });
    }
    if (s.row("rank 5, rows of 4: phylogenies")) {
        constexpr int nodes = 6, sites = 350, rates = 4;
        Index const trees = s.cells() / 2 / (nodes * sites * rates * 4) + 1;
        auto const parents = s.template output<double>(Vec{trees, nodes, sites, rates, 4});
        auto const children = s.template input<double>(Vec{trees, 2 * nodes, sites, rates, 4});
        auto const transition = s.template input<double>(Vec{trees, 2 * nodes, rates, 4, 4});
        s.measure([&](auto const& on) { each<Prune>(on, inside(parents.extent()), parents, children, transition); });
    }
    if (s.row("rank 5, rows of 5, captured")) {
        Index const n = s.side(s.cells() / 2 / 30, 3);
        auto const next = s.template output<double>(Vec{n, n, n, 6, 5});
        auto const f = s.template input<double>(next.extent());
        auto const speeds = s.template input<double>(Vec{6});
        Range<5> const range{Vec{1, 1, 0, 0, 0}, next.extent()};
        s.measure([&](auto const& on) { each<Transport>(on, range, next, f, speeds); });
    }
    if (s.row("rank 5, rows of 5: orbitals, captured")) {
        constexpr int occupied = 5, empty = 53;
        Index const geometries = std::max<Index>(1, s.cells() / 2 / (occupied * occupied * empty * empty));
        Vec const box{geometries, empty, empty, occupied, occupied};
        auto const next = s.template output<double>(box);
        auto const amplitude = doubles(s, box), residual = doubles(s, box);
        auto const energy = doubles(s, Vec{geometries, occupied + empty});
        s.measure([&](auto const& on) { each<Amplitudes>(on, inside(box), next, amplitude, residual, energy); });
    }
    if (s.row("rank 5, rows of 6: beliefs, captured")) {
        constexpr int tiles = 5, sides = PassMessages<ByHand>::sides, labels = PassMessages<ByHand>::labels;
        Index const n = s.side(s.cells() / 3 / (tiles * sides * labels), 2) + 2;
        auto const next = s.template output<float>(Vec{tiles, n, n, sides, labels});
        auto const messages = s.template input<float>(next.extent());
        auto const cost = s.template input<float>(Vec{tiles, n, n, labels});
        Range<5> const range{Vec{0, 1, 1, 0, 0}, Vec{tiles, n - 1, n - 1, sides, labels}};
        s.measure([&](auto const& on) { each<PassMessages>(on, range, next, messages, cost); });
    }
    if (s.row("rank 5, rows of 6: exhaust")) {
        constexpr int days = 7, hours = 24, vehicles = 9, pollutants = 6;
        Index const roads = std::max<Index>(1, s.cells() / (days * hours * vehicles * pollutants));
        auto const emitted = s.template output<float>(Vec{days, hours, roads, vehicles, pollutants});
        auto const table = [&](auto const& extent) { return s.template input<float>(extent); };
        auto const traffic = table(Vec{days, hours, roads, vehicles});
        auto const speed = table(Vec{days, hours, roads}), curve = table(Vec{4, vehicles, pollutants});
        auto const coldExcess = table(Vec{vehicles, pollutants}), coldShare = table(Vec{days, hours});
        auto const length = table(Vec{roads});
        s.measure([&](auto const& on) {
            each<Exhaust>(on, inside(emitted.extent()), emitted, traffic, speed, curve, coldExcess, coldShare, length);
        });
    }
    if (s.row("rank 5, rows of 6: poker")) {
        constexpr int bettings = 27, seats = 2, hands = 169, actions = 6;
        Index const boards = std::max<Index>(1, s.cells() / 3 / (bettings * seats * hands * actions));
        Vec const box{boards, bettings, seats, hands, actions};
        Vec const situations{boards, bettings, seats, hands};
        auto const regret = s.template output<double>(box), mean = s.template output<double>(box);
        auto const strategy = doubles(s, box), payoff = doubles(s, box);
        auto const value = doubles(s, situations), reach = doubles(s, situations);
        s.measure(
            [&](auto const& on) { each<Regrets>(on, inside(box), regret, mean, strategy, payoff, value, reach); });
    }
}

} // namespace apps::tuning::short_rows::rank_5_up_to_6
