// Reductions that add structs member by member.
#pragma once

#include "../common.hpp"

namespace apps::tuning::reductions::sums_of_structs {

struct Moments {
    using Scalar = double;
    double mass, px, py, pz, energy;
};

struct AddMoments {
    FERRY_FN Moments operator()(Moments const& a, Moments const& b) const {
        return {a.mass + b.mass, a.px + b.px, a.py + b.py, a.pz + b.pz, a.energy + b.energy};
    }
};

template <class M>
struct MomentsOf {
    FERRY_FN Moments operator()(Int<M> i, In<M, Particle> particles) const {
        Particle const p = particles(i);
        double const m = p.mass;
        return {m, m * p.vx, m * p.vy, m * p.vz, 0.5 * (m * p.vx * p.vx + m * p.vy * p.vy + m * p.vz * p.vz)};
    }
};

/// The sums from which a straight line is fitted by weighted least squares.
struct LineSums {
    using Scalar = double;
    double w, x, y, xx, xy, yy;

    FERRY_FN LineSums operator+(LineSums const& o) const {
        return {w + o.w, x + o.x, y + o.y, xx + o.xx, xy + o.xy, yy + o.yy};
    }
};

/// Fits the Michaelis-Menten law to measured rates of a reaction, in Lineweaver and Burk's reciprocals.
template <class M>
struct FitRates {
    FERRY_FN LineSums operator()(Int<M> i, In<M, double> substrate, In<M, double> rate) const {
        double const x = 1 / substrate(i), y = 1 / rate(i), w = rate(i) * rate(i);
        return {w, w * x, w * y, w * x * x, w * x * y, w * y * y};
    }
};

/// The weighted sums from which Kabsch's method finds the motion that lays one laser scan on another.
struct Alignment {
    using Scalar = double;
    double weight, from[3], to[3], products[3][3];
};

struct AddAlignments {
    FERRY_FN Alignment operator()(Alignment a, Alignment const& b) const {
        a.weight += b.weight;
        for (int j = 0; j < 3; ++j) {
            a.from[j] += b.from[j];
            a.to[j] += b.to[j];
            for (int i = 0; i < 3; ++i) {
                a.products[j][i] += b.products[j][i];
            }
        }
        return a;
    }
};

/// What one pair of points adds to them. Pairs that lie far apart count for less.
template <class M>
struct MatchedPoints {
    In<M, float, 2> scan, reference;

    FERRY_FN Alignment operator()(Int<M> pair) const {
        constexpr double tolerance = 0.4;
        double p[3], q[3], distance2 = 0;
        for (int d = 0; d < 3; ++d) {
            p[d] = scan(pair, d);
            q[d] = reference(pair, d);
            distance2 += (p[d] - q[d]) * (p[d] - q[d]);
        }
        Alignment part{};
        part.weight = 1 / (1 + distance2 / (tolerance * tolerance));
        for (int j = 0; j < 3; ++j) {
            part.from[j] = part.weight * p[j];
            part.to[j] = part.weight * q[j];
            for (int i = 0; i < 3; ++i) {
                part.products[j][i] = part.from[j] * q[i];
            }
        }
        return part;
    }
};

/// A force, and its moment about the origin.
struct Load {
    using Scalar = double;
    double force[3], moment[3];
};

struct AddLoads {
    FERRY_FN Load operator()(Load a, Load const& b) const {
        for (int d = 0; d < 3; ++d) {
            a.force[d] += b.force[d];
            a.moment[d] += b.moment[d];
        }
        return a;
    }
};

/// What the pressure and the friction of the air do to each panel of an aircraft's skin.
template <class M>
struct PanelLoad {
    FERRY_FN Load operator()(Int<M> panel, In<M, double, 2> centre, In<M, double, 2> area, In<M, double, 2> friction,
                             In<M, double> pressure) const {
        constexpr double freeStream = 1.013;
        Load load;
        for (int d = 0; d < 3; ++d) {
            load.force[d] = (freeStream - pressure(panel)) * area(panel, d) + 0.01 * friction(panel, d);
        }
        double const x = centre(panel, 0) - 1.25, y = centre(panel, 1), z = centre(panel, 2) - 0.5;
        load.moment[0] = y * load.force[2] - z * load.force[1];
        load.moment[1] = z * load.force[0] - x * load.force[2];
        load.moment[2] = x * load.force[1] - y * load.force[0];
        return load;
    }
};

/// The first three harmonics of a pulse, and the sum of the squared weights that scales their power.
struct Harmonics {
    using Scalar = double;
    double cos1, sin1, cos2, sin2, cos3, sin3, squares;
};

struct AddHarmonics {
    FERRY_FN Harmonics operator()(Harmonics const& a, Harmonics const& b) const {
        return {a.cos1 + b.cos1, a.sin1 + b.sin1, a.cos2 + b.cos2,      a.sin2 + b.sin2,
                a.cos3 + b.cos3, a.sin3 + b.sin3, a.squares + b.squares};
    }
};

/// Folds the time at which each photon arrived by the spin of a pulsar that slows down.
template <class M>
struct FoldPhoton {
    In<M, double> arrival;
    In<M, float> weight;

    FERRY_FN Harmonics operator()(Int<M> photon) const {
        constexpr double turn = 6.283185307179586, frequency = 29.7, braking = 0.004;
        double const t = arrival(photon), w = weight(photon);
        double const phase = turn * t * (frequency - 0.5 * braking * t);
        double const c = math::cos(phase), s = math::sin(phase);
        double const c2 = c * c - s * s, s2 = 2 * c * s;
        return {w * c, w * s, w * c2, w * s2, w * (c2 * c - s2 * s), w * (s2 * c + c2 * s), w * w};
    }
};

/// The weighted sums of a census that give the mean income, three measures of poverty, and Theil's inequality.
struct Welfare {
    using Scalar = double;
    double people, income, poor, gap, severity, theil;
};

struct AddWelfare {
    FERRY_FN Welfare operator()(Welfare const& a, Welfare const& b) const {
        return {a.people + b.people, a.income + b.income,     a.poor + b.poor,
                a.gap + b.gap,       a.severity + b.severity, a.theil + b.theil};
    }
};

/// What one household adds to them.
template <class M>
struct HouseholdWelfare {
    In<M, float> wages, benefits, weight;
    In<M, int> dependants;

    FERRY_FN Welfare operator()(Int<M> household) const {
        constexpr double povertyLine = 1.1;
        double const others = dependants(household), people = weight(household) * (1 + others);
        double const income = (wages(household) + 0.25 * benefits(household)) / (1 + 0.5 * others);
        double const gap = math::max(1 - income / povertyLine, 0.0);
        return {people,       people * income,    gap > 0 ? people : 0,
                people * gap, people * gap * gap, people * income * math::log(income)};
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
    if (s.row("reduction of structs: moments")) {
        auto const particles = s.template input<Particle>(Vec{s.cells() / 2});
        s.measure([&](auto const& on) {
            total<MomentsOf>(on, inside(particles.extent()), Moments{}, AddMoments{}, particles);
        });
    }
    if (s.row("reduction of structs: a fit")) {
        auto const x = s.template input<double>(Vec{s.cells() / 2}), y = s.template input<double>(x.extent());
        s.measure([&](auto const& on) { total<FitRates>(on, inside(x.extent()), LineSums{}, ferry::Plus{}, x, y); });
    }
    if (s.row("reduction of structs: scans, captured")) {
        Vec const n{s.cells() / 3};
        auto const scan = floats(s, Vec{n[0], 3}), reference = floats(s, Vec{n[0], 3});
        s.measure([&](auto const& on) {
            total<MatchedPoints>(on, inside(n), Alignment{}, AddAlignments{}, scan, reference);
        });
    }
    if (s.row("reduction of structs: loads on a wing")) {
        Index const n = s.cells() / 5;
        auto const vectors = [&] { return s.template input<double>(Vec{n, 3}); };
        auto const centre = vectors(), area = vectors(), friction = vectors();
        auto const pressure = s.template input<double>(Vec{n});
        s.measure([&](auto const& on) {
            total<PanelLoad>(on, inside(Vec{n}), Load{}, AddLoads{}, centre, area, friction, pressure);
        });
    }
    if (s.row("reduction of structs: pulsar, captured")) {
        Vec const n{s.cells() / 6};
        auto const arrival = s.template input<double>(n);
        auto const weight = s.template input<float>(n);
        s.measure(
            [&](auto const& on) { total<FoldPhoton>(on, inside(n), Harmonics{}, AddHarmonics{}, arrival, weight); });
    }
    if (s.row("reduction of structs: census, captured")) {
        Vec const n{s.cells() / 2};
        auto const wages = floats(s, n), benefits = floats(s, n), weight = floats(s, n);
        auto const dependants = s.indices(n, AnyOf{5, 5});
        s.measure([&](auto const& on) {
            total<HouseholdWelfare>(on, inside(n), Welfare{}, AddWelfare{}, wages, benefits, weight, dependants);
        });
    }
    if (s.row("reduction of structs: 12 powers")) {
        Vec const line{s.cells() / 4};
        auto const x = doubles(s, line * 2);
        s.measure([&](auto const& on) { total<Powers>(on, inside(x.extent()), Sums<12>{}, AddSums{}, x); });
    }
    if (s.row("reduction of structs: 15 products")) {
        Vec const line{s.cells() / 4};
        auto const samples = doubles(s, Vec{line[0], 5});
        s.measure([&](auto const& on) { total<Products>(on, inside(line), Sums<15>{}, AddSums{}, samples); });
    }
}

} // namespace apps::tuning::reductions::sums_of_structs
