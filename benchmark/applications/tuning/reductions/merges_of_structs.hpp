// Reductions to a struct that do more than add: they keep extremes, or rescale what they merge.
#pragma once

#include "../common.hpp"

namespace apps::tuning::reductions::merges_of_structs {

struct Bounds {
    using Scalar = float;
    Point low, high;
};

struct Unite {
    FERRY_FN static float least(float a, float b) { return a < b ? a : b; }
    FERRY_FN static float most(float a, float b) { return a > b ? a : b; }

    FERRY_FN Bounds operator()(Bounds const& a, Bounds const& b) const {
        return {{least(a.low.x, b.low.x), least(a.low.y, b.low.y), least(a.low.z, b.low.z)},
                {most(a.high.x, b.high.x), most(a.high.y, b.high.y), most(a.high.z, b.high.z)}};
    }
};

template <class M>
struct BoundsOf {
    FERRY_FN Bounds operator()(Int<M> i, In<M, Point> points) const { return {points(i), points(i)}; }
};

/// The longest stable time step, and the cell that sets it.
struct Limit {
    using Scalar = double;
    double dt, cell;
};

struct Stricter {
    FERRY_FN Limit operator()(Limit const& a, Limit const& b) const {
        return b.dt < a.dt || (b.dt == a.dt && b.cell < a.cell) ? b : a;
    }
};

template <class M>
struct LimitOf {
    FERRY_FN Limit operator()(Int<M> i, In<M, double> width, In<M, double> speed, In<M, double> sound) const {
        return {width(i) / (ferry::math::abs(speed(i)) + sound(i)), static_cast<double>(i)};
    }
};

/// How far the colours of a print are from those of its proof: sums of the differences, and the greatest.
struct Mismatch {
    using Scalar = double;
    double lightness, chroma, distance, squares, worst;
};

struct JoinMismatches {
    FERRY_FN Mismatch operator()(Mismatch const& a, Mismatch const& b) const {
        return {a.lightness + b.lightness, a.chroma + b.chroma, a.distance + b.distance, a.squares + b.squares,
                math::max(a.worst, b.worst)};
    }
};

struct Lab {
    using Scalar = float;
    float lightness, a, b;
};

/// The difference of two colours, by the CIE's formula of 1994.
template <class M>
struct ColourDifference {
    FERRY_FN Mismatch operator()(Int<M> y, Int<M> x, In<M, Lab, 2> print, In<M, Lab, 2> proof) const {
        double const a1 = proof(y, x).a, b1 = proof(y, x).b, a2 = print(y, x).a, b2 = print(y, x).b;
        double const chroma = math::sqrt(a1 * a1 + b1 * b1);
        double const dl = print(y, x).lightness - proof(y, x).lightness, dc = math::sqrt(a2 * a2 + b2 * b2) - chroma;
        double const hueSquared = math::max((a2 - a1) * (a2 - a1) + (b2 - b1) * (b2 - b1) - dc * dc, 0.0);
        double const sc = 1 + 0.045 * chroma, sh = 1 + 0.015 * chroma;
        double const square = dl * dl + dc * dc / (sc * sc) + hueSquared / (sh * sh);
        double const distance = math::sqrt(square);
        return {dl, dc, distance, square, distance};
    }
};

/// The counts and the errors by which a forecast of rain is scored.
struct Skill {
    using Scalar = double;
    double hits, misses, falseAlarms, error, worst;
};

struct AddSkills {
    FERRY_FN Skill operator()(Skill const& a, Skill const& b) const {
        return {a.hits + b.hits, a.misses + b.misses, a.falseAlarms + b.falseAlarms, a.error + b.error,
                math::max(a.worst, b.worst)};
    }
};

template <class M>
struct SkillOf {
    FERRY_FN Skill operator()(Int<M> i, In<M, float> forecast, In<M, float> observed) const {
        bool const warned = forecast(i) > 1.7F;
        bool const rained = observed(i) > 1.7F;
        double const error = math::abs(forecast(i) - observed(i));
        return {warned && rained ? 1.0 : 0.0, !warned && rained ? 1.0 : 0.0, warned && !rained ? 1.0 : 0.0, error,
                error};
    }
};

/// The sums from which a meter finds the voltage, current and power of three phases, and the load on the neutral.
struct Metered {
    using Scalar = double;
    double voltsSquared[3], ampsSquared[3], power[3], neutralSquared, peakAmps;
};

struct AddMetered {
    FERRY_FN Metered operator()(Metered a, Metered const& b) const {
        for (int phase = 0; phase < 3; ++phase) {
            a.voltsSquared[phase] += b.voltsSquared[phase];
            a.ampsSquared[phase] += b.ampsSquared[phase];
            a.power[phase] += b.power[phase];
        }
        a.neutralSquared += b.neutralSquared;
        a.peakAmps = math::max(a.peakAmps, b.peakAmps);
        return a;
    }
};

/// What one sample of the three phases adds to them.
template <class M>
struct MeterSample {
    FERRY_FN Metered operator()(Int<M> t, In<M, float, 2> voltage, In<M, float, 2> current) const {
        Metered part{};
        double neutral = 0;
        for (int phase = 0; phase < 3; ++phase) {
            double const volts = voltage(phase, t), amps = current(phase, t);
            part.voltsSquared[phase] = volts * volts;
            part.ampsSquared[phase] = amps * amps;
            part.power[phase] = volts * amps;
            part.peakAmps = math::max(part.peakAmps, math::abs(amps));
            neutral += amps;
        }
        part.neutralSquared = neutral * neutral;
        return part;
    }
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

/// Sums over weights that are too small to hold, each divided by the largest, whose logarithm is `peak`.
struct Weights {
    using Scalar = double;
    double peak, sum, squares, east, north;
};

struct MergeWeights {
    FERRY_FN Weights operator()(Weights const& a, Weights const& b) const {
        Weights const& high = a.peak < b.peak ? b : a;
        Weights const& low = a.peak < b.peak ? a : b;
        double const scale = math::exp(low.peak - high.peak);
        return {high.peak, high.sum + scale * low.sum, high.squares + scale * scale * low.squares,
                high.east + scale * low.east, high.north + scale * low.north};
    }
};

/// Weighs each guess of a particle filter by a measured range to a beacon, for the mean place and the effective count.
template <class M>
struct WeighGuess {
    In<M, double> east, north, logWeight;

    FERRY_FN Weights operator()(Int<M> i) const {
        constexpr double beaconEast = -2, beaconNorth = 0.5, measured = 3.6, error = 0.15;
        double const dx = east(i) - beaconEast, dy = north(i) - beaconNorth;
        double const miss = (math::sqrt(dx * dx + dy * dy) - measured) / error;
        return {logWeight(i) - 0.5 * miss * miss, 1, 1, east(i), north(i)};
    }
};

/// A weighted mean, and the weighted sum of squared distances from it.
struct Spread {
    using Scalar = double;
    double weight, mean, squares;
};

struct MergeSpreads {
    FERRY_FN Spread operator()(Spread const& a, Spread const& b) const {
        double const weight = a.weight + b.weight;
        double const share = weight > 0 ? b.weight / weight : 0;
        double const step = b.mean - a.mean;
        return {weight, a.mean + share * step, a.squares + b.squares + a.weight * share * step * step};
    }
};

template <class M>
struct SpreadOf {
    In<M, float> prices, volumes;

    FERRY_FN Spread operator()(Int<M> trade) const { return {volumes(trade), prices(trade), 0}; }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("reduction of structs: bounding box")) {
        auto const points = s.template input<Point>(Vec{s.cells()});
        Bounds const none{{1e30F, 1e30F, 1e30F}, {-1e30F, -1e30F, -1e30F}};
        s.measure([&](auto const& on) { total<BoundsOf>(on, inside(points.extent()), none, Unite{}, points); });
    }
    if (s.row("reduction of structs: strictest cell")) {
        auto const width = s.template input<double>(Vec{s.cells() * 2 / 3});
        auto const speed = s.template input<double>(width.extent());
        auto const sound = s.template input<double>(width.extent());
        s.measure([&](auto const& on) {
            total<LimitOf>(on, inside(width.extent(), 2), Limit{1e300, 0}, Stricter{}, width, speed, sound);
        });
    }
    if (s.row("reduction of structs: a colour print")) {
        Index const n = s.side(s.cells() / 4, 2);
        Vec const box{n, 3 * n / 2};
        auto const print = s.template input<Lab>(box), proof = s.template input<Lab>(box);
        s.measure([&](auto const& on) {
            total<ColourDifference>(on, inside(box), Mismatch{}, JoinMismatches{}, print, proof);
        });
    }
    if (s.row("reduction of structs: forecast skill")) {
        Vec const n{s.cells()};
        auto const forecast = s.template input<float>(n);
        auto const observed = s.template input<float>(n);
        s.measure([&](auto const& on) { total<SkillOf>(on, inside(n), Skill{}, AddSkills{}, forecast, observed); });
    }
    if (s.row("reduction of structs: a power meter")) {
        Vec const n{s.cells() / 2};
        auto const voltage = floats(s, Vec{3, n[0]}), current = floats(s, Vec{3, n[0]});
        s.measure(
            [&](auto const& on) { total<MeterSample>(on, inside(n), Metered{}, AddMetered{}, voltage, current); });
    }
    if (s.row("reduction of structs: mortgages")) {
        Vec const n{s.cells() / 3};
        auto const balance = s.template input<double>(n), house = s.template input<double>(n);
        auto const income = s.template input<float>(n);
        s.measure([&](auto const& on) {
            total<StressLoan>(on, inside(n), Exposure{}, MergeExposures{}, balance, house, income);
        });
    }
    if (s.row("reduction of structs: filter, captured")) {
        Vec const n{s.cells() / 2};
        auto const column = [&] { return s.template input<double>(n); };
        auto const east = column(), north = column(), logWeight = column();
        s.measure([&](auto const& on) {
            total<WeighGuess>(on, inside(n), Weights{-1e30, 0, 0, 0, 0}, MergeWeights{}, east, north, logWeight);
        });
    }
    if (s.row("reduction of structs, captured")) {
        Vec const n{s.cells()};
        auto const prices = s.template input<float>(n);
        auto const volumes = s.template input<float>(n);
        s.measure([&](auto const& on) { total<SpreadOf>(on, inside(n), Spread{}, MergeSpreads{}, prices, volumes); });
    }
}

} // namespace apps::tuning::reductions::merges_of_structs
