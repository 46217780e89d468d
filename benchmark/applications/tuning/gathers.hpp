// Kernels that read at places which their data gives.
#pragma once

#include "common.hpp"

namespace apps::tuning::gathers {

template <class M>
struct Gather {
    Out<M, double> out;
    In<M, int> where;
    In<M, double> weights;
    In<M, double> table;

    FERRY_FN void operator()(Int<M> i) const { out(i) = weights(i) * table(where(i)); }
};

/// The signed volume of each tetrahedron of a mesh.
template <class M>
struct Volumes {
    FERRY_FN void operator()(Int<M> cell, Out<M, float> volumes, In<M, int, 2> corners, In<M, Point> nodes) const {
        Point const origin = nodes(corners(cell, 0));
        Point e[3];
        for (int k = 0; k < 3; ++k) {
            Point const corner = nodes(corners(cell, k + 1));
            e[k] = {corner.x - origin.x, corner.y - origin.y, corner.z - origin.z};
        }
        volumes(cell) = (e[0].x * (e[1].y * e[2].z - e[1].z * e[2].y) - e[0].y * (e[1].x * e[2].z - e[1].z * e[2].x) +
                         e[0].z * (e[1].x * e[2].y - e[1].y * e[2].x)) *
                        (1.0F / 6);
    }
};

/// The margin on each line of a table of sales, joined to its product, its shop, and that shop's country.
template <class M>
struct JoinSales {
    FERRY_FN void operator()(Int<M> line, Out<M, double> margin, In<M, int> products, In<M, int> shops,
                             In<M, float> quantity, In<M, double> paid, In<M, double> unitCost, In<M, int> countries,
                             In<M, double> exchange, In<M, double> tax) const {
        int const country = countries(shops(line));
        margin(line) = paid(line) * exchange(country) / tax(country) - quantity(line) * unitCost(products(line));
    }
};

/// The tension in each thread of a fabric, from the places of the knots at its ends. A slack thread has none.
template <class M>
struct ThreadTension {
    Out<M, float> tension;
    In<M, int> from, to;
    In<M, float, 2> knots;
    In<M, float> restLength, stiffness;

    FERRY_FN void operator()(Int<M> thread) const {
        constexpr float crimp = 0.02F, pitch = 0.4F;
        int const a = from(thread), b = to(thread);
        float const dx = knots(b, 0) - knots(a, 0), dy = knots(b, 1) - knots(a, 1), dz = knots(b, 2) - knots(a, 2);
        float const stretch = math::sqrt(dx * dx + dy * dy + dz * dz) / (pitch * restLength(thread));
        float const strain = math::max(stretch - 1, 0.0F);
        tension(thread) = stiffness(thread) * strain * strain / (strain + crimp);
    }
};

/// The energy of each hit in a detector, from the pedestal and the gain of its channel.
template <class M>
struct HitEnergies {
    Out<M, float> energy;
    In<M, float> charge;
    In<M, int> channels;
    In<M, float> pedestal, gain;

    FERRY_FN void operator()(Int<M> hit) const {
        Int<M> const channel = channels(hit);
        energy(hit) = gain(channel) * math::max(charge(hit) - 0.7F * pedestal(channel), 0.0F);
    }
};

/// What an insurer pays for each building after a flood, from the water on its plot and the damage curve of its kind.
template <class M>
struct FloodLosses {
    static constexpr int knots = 17;

    FERRY_FN void operator()(Int<M> building, Out<M, float> paid, In<M, int> plot, In<M, int> kind, In<M, float> floor,
                             In<M, float> worth, In<M, float> water, In<M, float, 2> damage) const {
        constexpr float knotsPerMetre = 12, deductible = 0.05F, limit = 1.2F;
        float const depth = water(plot(building)) - 0.7F * floor(building);
        float const place = math::clamp(knotsPerMetre * depth, 0.0F, knots - 1.0F);
        int const knot = math::min(static_cast<int>(place), knots - 2), curve = kind(building);
        float const low = damage(curve, knot), high = damage(curve, knot + 1);
        float const share = low + (place - static_cast<float>(knot)) * (high - low) - 1;
        paid(building) = math::clamp(share * worth(building) - deductible, 0.0F, limit);
    }
};

/// Any index below `count`.
struct Among {
    int count;

    FERRY_FN int operator()(int i) const { return static_cast<int>(hash(~static_cast<unsigned>(i)) % count); }
};

/// Undoes the distortion of a lens, through maps that give the source of each pixel in 32nds of a pixel.
template <class M>
struct Undistort {
    Out<M, float, 2> straight;
    In<M, float, 2> photo;
    In<M, int, 2> mapY, mapX;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        int const row = mapY(y, x) >> 5;
        int const column = mapX(y, x) >> 5;
        if (row < 0 || column < 0 || row + 1 >= photo.extent(0) || column + 1 >= photo.extent(1)) {
            straight(y, x) = 0;
            return;
        }
        float const down = static_cast<float>(mapY(y, x) & 31) / 32;
        float const right = static_cast<float>(mapX(y, x) & 31) / 32;
        float const above = (1 - right) * photo(row, column) + right * photo(row, column + 1);
        float const below = (1 - right) * photo(row + 1, column) + right * photo(row + 1, column + 1);
        straight(y, x) = (1 - down) * above + down * below;
    }
};

/// The map of a barrel distortion along one axis.
struct LensMap {
    int height, width, axis;

    FERRY_FN int operator()(int i) const {
        int const row = i / width;
        double const y = row - 0.5 * height;
        double const x = i % width - 0.5 * width;
        double const stretch = 1.05 - 0.4 * (x * x + y * y) / (static_cast<double>(width) * width);
        return static_cast<int>(32 * (axis == 0 ? 0.5 * height + stretch * y : 0.5 * width + stretch * x));
    }
};

struct Colour {
    using Scalar = float;
    float red, green, blue;
};

/// Grades a frame of film: each pixel's new colour lies between eight entries of a cube of colours.
template <class M>
struct GradeFilm {
    Out<M, Colour, 2> graded;
    In<M, Colour, 2> frame;
    In<M, Colour, 3> cube;

    static constexpr int knots = 33;

    FERRY_FN static Colour mix(Colour const& a, Colour const& b, float t) {
        return {a.red + t * (b.red - a.red), a.green + t * (b.green - a.green), a.blue + t * (b.blue - a.blue)};
    }

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr float black = 1;
        Colour const pixel = frame(y, x);
        float const levels[3] = {pixel.red, pixel.green, pixel.blue};
        int knot[3];
        float part[3];
        for (int c = 0; c < 3; ++c) {
            float const place = math::clamp(levels[c] - black, 0.0F, 1.0F) * (knots - 1);
            knot[c] = math::min(static_cast<int>(place), knots - 2);
            part[c] = place - static_cast<float>(knot[c]);
        }
        auto const edge = [&](int b, int g) {
            return mix(cube(knot[2] + b, knot[1] + g, knot[0]), cube(knot[2] + b, knot[1] + g, knot[0] + 1), part[0]);
        };
        graded(y, x) = mix(mix(edge(0, 0), edge(0, 1), part[1]), mix(edge(1, 0), edge(1, 1), part[1]), part[2]);
    }
};

/// The fare of each journey on a city's railways, from the zones of its two stations and the passenger's card.
template <class M>
struct Fares {
    FERRY_FN void operator()(Int<M> journey, Out<M, float> charged, In<M, int> from, In<M, int> to, In<M, int> cards,
                             In<M, int> zoneOf, In<M, float, 2> fare, In<M, float> discount,
                             In<M, float> allowance) const {
        int const card = cards(journey);
        float const full = fare(zoneOf(from(journey)), zoneOf(to(journey)));
        charged(journey) = math::min(2 * full / discount(card), 1.5F * allowance(card));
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

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("random gather, captured")) {
        auto const size = static_cast<int>(s.cells());
        auto const out = s.template output<double>(Vec{size / 8});
        auto const where = s.indices(out.extent(), Nearby{1, size / 2, size});
        auto const weights = s.template input<double>(out.extent());
        auto const table = s.template input<double>(Vec{size});
        s.measure([&](auto const& on) { each<Gather>(on, inside(out.extent()), out, where, weights, table); });
    }
    if (s.row("gather: volumes of a mesh")) {
        auto const n = static_cast<int>(s.cells() / 4);
        auto const volumes = s.template output<float>(Vec{n});
        auto const corners = s.indices(Vec{n, 4}, Nearby{4, 2000, n});
        auto const nodes = s.template input<Point>(Vec{n});
        s.measure([&](auto const& on) { each<Volumes>(on, inside(Vec{n}), volumes, corners, nodes); });
    }
    if (s.row("gather: a join of sales")) {
        constexpr int catalogue = 60'000, chain = 1500, markets = 30;
        Vec const n{2 * s.cells() / 3};
        auto const margin = s.template output<double>(n);
        auto const products = s.indices(n, Runs{1, catalogue}), shops = s.indices(n, Runs{6, chain});
        auto const quantity = s.template input<float>(n);
        auto const countries = s.indices(Vec{chain}, Runs{10, markets});
        auto const column = [&](Index size) { return s.template input<double>(Vec{size}); };
        auto const paid = column(n[0]), unitCost = column(catalogue), exchange = column(markets), tax = column(markets);
        s.measure([&](auto const& on) {
            each<JoinSales>(on, inside(n), margin, products, shops, quantity, paid, unitCost, countries, exchange, tax);
        });
    }
    if (s.row("gather: threads of a fabric, captured")) {
        Index const count = s.cells() / 4;
        Vec const n{2 * count};
        auto const tension = s.template output<float>(n);
        auto const from = s.indices(n, Nearby{2, 0, static_cast<int>(count)});
        auto const to = s.indices(n, Nearby{2, 2000, static_cast<int>(count)});
        auto const knots = s.template input<float>(Vec{count, 3});
        auto const rest = s.template input<float>(n), stiffness = s.template input<float>(n);
        s.measure(
            [&](auto const& on) { each<ThreadTension>(on, inside(n), tension, from, to, knots, rest, stiffness); });
    }
    if (s.row("gather: energies of hits, captured")) {
        constexpr int count = 75'000;
        Vec const n{s.cells()};
        auto const energy = s.template output<float>(n);
        auto const charge = s.template input<float>(n);
        auto const channels = s.indices(n, Nearby{1, 40, count});
        auto const pedestal = s.template input<float>(Vec{count});
        auto const gain = s.template input<float>(Vec{count});
        s.measure([&](auto const& on) { each<HitEnergies>(on, inside(n), energy, charge, channels, pedestal, gain); });
    }
    if (s.row("gather: insured losses in a flood")) {
        constexpr int kinds = 45, perPlot = 3;
        Vec const plots{s.cells() / 6}, n{perPlot * plots[0]};
        auto const paid = s.template output<float>(n);
        auto const plot = s.indices(n, Nearby{perPlot, 50000, static_cast<int>(plots[0])});
        auto const kind = s.indices(n, Among{kinds});
        auto const floor = floats(s, n), worth = floats(s, n), water = floats(s, plots);
        auto const damage = floats(s, Vec{kinds, FloodLosses<ByHand>::knots});
        s.measure(
            [&](auto const& on) { each<FloodLosses>(on, inside(n), paid, plot, kind, floor, worth, water, damage); });
    }
    if (s.row("gather: lens distortion, captured")) {
        auto const height = static_cast<int>(s.side(2 * s.cells() / 3, 2));
        int const width = 3 * height / 2;
        Vec const box{height, width};
        auto const straight = s.template output<float>(box);
        auto const photo = s.template input<float>(box);
        auto const mapY = s.indices(box, LensMap{height, width, 0});
        auto const mapX = s.indices(box, LensMap{height, width, 1});
        s.measure([&](auto const& on) { each<Undistort>(on, inside(box), straight, photo, mapY, mapX); });
    }
    if (s.row("gather: a cube of colours, captured")) {
        Index const n = s.side(s.cells() / 12, 2);
        Vec const box{n, 2 * n};
        auto const graded = s.template output<Colour>(box);
        auto const frame = s.template input<Colour>(box);
        auto const cube = s.template input<Colour>(Vec<3>::all(GradeFilm<ByHand>::knots));
        s.measure([&](auto const& on) { each<GradeFilm>(on, inside(box), graded, frame, cube); });
    }
    if (s.row("gather: railway fares")) {
        constexpr int stations = 640, zones = 9;
        Vec const n{s.cells() / 2}, holders{s.cells() / 16};
        auto const charged = s.template output<float>(n);
        auto const from = s.indices(n, AnyOf{stations, 1}), to = s.indices(n, AnyOf{stations, 2});
        auto const cards = s.indices(n, AnyOf{static_cast<int>(holders[0]), 3});
        auto const zoneOf = s.indices(Vec{stations}, AnyOf{zones, 4});
        auto const fare = floats(s, Vec{zones, zones});
        auto const cut = floats(s, holders), cap = floats(s, holders);
        s.measure(
            [&](auto const& on) { each<Fares>(on, inside(n), charged, from, to, cards, zoneOf, fare, cut, cap); });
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
}

} // namespace apps::tuning::gathers
