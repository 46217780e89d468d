// Kernels of grain, fish, forests, motors and furnaces: a part of the tuning set.
#pragma once

#include "../suite.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

namespace apps::grain {

namespace math = ferry::math;

/// How fast the mean curvature of a conformally flat slice of spacetime changes, with differences of sixth order.
template <class M>
struct MeanCurvature {
    static constexpr int reach = 3;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> rate, In<M, double, 3> curvature,
                             In<M, double, 3> lapse, In<M, double, 3> conformal, In<M, double, 3> shearSquared,
                             In<M, double, 3> shiftX, In<M, double, 3> shiftY, In<M, double, 3> shiftZ) const {
        constexpr double first[] = {0, 3.0 / 4, -3.0 / 20, 1.0 / 60};
        constexpr double second[] = {-49.0 / 18, 3.0 / 2, -3.0 / 20, 1.0 / 90};
        constexpr double h = 0.125;
        auto const derivative = [&](In<M, double, 3> const& f, int dz, int dy, int dx) {
            double sum = 0;
            for (int n = 1; n <= reach; ++n) {
                sum += first[n] * (f(z + n * dz, y + n * dy, x + n * dx) - f(z - n * dz, y - n * dy, x - n * dx));
            }
            return sum / h;
        };
        double const alpha = lapse(z, y, x), psi = conformal(z, y, x), k = curvature(z, y, x);
        double laplacian = 3 * second[0] * alpha;
        for (int n = 1; n <= reach; ++n) {
            laplacian += second[n] * (lapse(z, y, x - n) + lapse(z, y, x + n) + lapse(z, y - n, x) +
                                      lapse(z, y + n, x) + lapse(z - n, y, x) + lapse(z + n, y, x));
        }
        double const gradients = derivative(lapse, 0, 0, 1) * derivative(conformal, 0, 0, 1) +
                                 derivative(lapse, 0, 1, 0) * derivative(conformal, 0, 1, 0) +
                                 derivative(lapse, 1, 0, 0) * derivative(conformal, 1, 0, 0);
        double const advection = shiftX(z, y, x) * derivative(curvature, 0, 0, 1) +
                                 shiftY(z, y, x) * derivative(curvature, 0, 1, 0) +
                                 shiftZ(z, y, x) * derivative(curvature, 1, 0, 0);
        double const curved = (laplacian / (h * h) + 2 * gradients / psi) / (psi * psi * psi * psi);
        rate(z, y, x) = advection - curved + alpha * (shearSquared(z, y, x) + k * k / 3);
    }
};

/// The balance of electrons in a transistor, with Scharfetter and Gummel's currents and recombination at traps.
template <class M>
struct ElectronBalance {
    Out<M, double, 2> residual;
    In<M, double, 2> electrons, holes, potential, mobility;

    FERRY_FN static double bernoulli(double t) { return math::abs(t) < 1e-6 ? 1 - t / 2 : t / math::expm1(t); }

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr double intrinsic = 0.01, electronLife = 40, holeLife = 25;
        double const n = electrons(y, x), p = holes(y, x);
        auto const inflow = [&](Int<M> row, Int<M> column) {
            double const rise = potential(row, column) - potential(y, x), b = bernoulli(rise);
            return 0.5 * (mobility(y, x) + mobility(row, column)) * (electrons(row, column) * b - n * (b + rise));
        };
        double const recombination =
            (n * p - intrinsic * intrinsic) / (holeLife * (n + intrinsic) + electronLife * (p + intrinsic));
        residual(y, x) = inflow(y, x - 1) + inflow(y, x + 1) + inflow(y - 1, x) + inflow(y + 1, x) - recombination;
    }
};

/// Blood in an artery, on a lattice of 19 speeds with two relaxation times. It bounces back from the wall.
template <class M>
struct BloodFlow {
    static constexpr int speeds = 19;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, float, 4> next, In<M, float, 4> now,
                             In<M, int, 3> wall) const {
        constexpr int cx[speeds] = {0, 1, 0, 0, 1, 1, 1, 1, 0, 0, -1, 0, 0, -1, -1, -1, -1, 0, 0};
        constexpr int cy[speeds] = {0, 0, 1, 0, 1, -1, 0, 0, 1, 1, 0, -1, 0, -1, 1, 0, 0, -1, -1};
        constexpr int cz[speeds] = {0, 0, 0, 1, 0, 0, 1, -1, 1, -1, 0, 0, -1, 0, 0, -1, 1, -1, 1};
        constexpr int pairs = 9; // speeds q and q + 9 are opposite
        constexpr float evenRate = 1.6F, oddRate = 0.5F, push = 1e-4F;
        if (wall(z, y, x) != 0) {
            return;
        }
        float f[speeds];
        f[0] = now(0, z, y, x);
        float density = f[0], jx = 0, jy = 0, jz = 0;
        for (int q = 1; q < speeds; ++q) {
            Int<M> const fromZ = z - cz[q], fromY = y - cy[q], fromX = x - cx[q];
            int const opposite = q > pairs ? q - pairs : q + pairs;
            f[q] = wall(fromZ, fromY, fromX) != 0 ? now(opposite, z, y, x) : now(q, fromZ, fromY, fromX);
            density += f[q];
            jx += static_cast<float>(cx[q]) * f[q];
            jy += static_cast<float>(cy[q]) * f[q];
            jz += static_cast<float>(cz[q]) * f[q];
        }
        float const u = jx / density + push, v = jy / density, w = jz / density;
        float const base = 1 - 1.5F * (u * u + v * v + w * w);
        next(0, z, y, x) = f[0] - evenRate * (f[0] - density * base / 3);
        for (int q = 1; q <= pairs; ++q) {
            float const share = density * (q <= 3 ? 1.0F / 18 : 1.0F / 36);
            float const cu =
                static_cast<float>(cx[q]) * u + static_cast<float>(cy[q]) * v + static_cast<float>(cz[q]) * w;
            float const even = evenRate * (0.5F * (f[q] + f[q + pairs]) - share * (base + 4.5F * cu * cu));
            float const odd = oddRate * (0.5F * (f[q] - f[q + pairs]) - 3 * share * cu);
            next(q, z, y, x) = f[q] - even - odd;
            next(q + pairs, z, y, x) = f[q + pairs] - even + odd;
        }
    }
};

/// The wall of a tube along x in a cube. The tube narrows by a fifth halfway along.
struct Artery {
    int side;

    FERRY_FN int operator()(int cell) const {
        int const x = cell % side - side / 2, y = cell / side % side - side / 2, z = cell / side / side - side / 2;
        int const radius = math::min(side / 2 - 1, 2 * side / 5 + math::abs(x) / 2);
        return y * y + z * z >= radius * radius ? 1 : 0;
    }
};

/// The carbon that each layer of a forest's canopy takes up in each hour, where light and enzymes both limit it.
template <class M>
struct Photosynthesis {
    Out<M, float, 4> uptake;
    In<M, float, 3> sunlight, warmth;
    In<M, float, 2> leafArea, nitrogen;
    In<M, float> depth, extinction;

    FERRY_FN void operator()(Int<M> hour, Int<M> y, Int<M> x, Int<M> layer) const {
        constexpr float quantumYield = 18, convexity = 0.7F, respiration = 0.015F;
        float const leavesAbove = leafArea(y, x) * depth(layer), k = 0.4F * extinction(hour);
        float const byLight = quantumYield * k * sunlight(hour, y, x) * math::exp(-k * leavesAbove);
        float const byEnzymes = 6 * nitrogen(y, x) * warmth(hour, y, x) / (1 + 0.2F * leavesAbove);
        float const both = byLight + byEnzymes;
        float const gross = (both - math::sqrt(both * both - 4 * convexity * byLight * byEnzymes)) / (2 * convexity);
        uptake(hour, y, x, layer) = gross - respiration * byEnzymes;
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

/// The heat that leaves each patch of a furnace's lining: its own glow, and what it reflects of the patches in view.
template <class M>
struct Radiosity {
    FERRY_FN void operator()(Int<M> patch, Out<M, double> next, In<M, double> radiosity, In<M, int> firstSeen,
                             In<M, int> seen, In<M, float> exchangeArea, In<M, double> area, In<M, double> temperature,
                             In<M, double> roughness) const {
        constexpr double stefan = 5.67;
        double arriving = 0;
        for (Int<M> entry = firstSeen(patch); entry < firstSeen(patch + 1); ++entry) {
            arriving += exchangeArea(entry) * radiosity(seen(entry));
        }
        double const emissivity = 0.45 * roughness(patch), t = temperature(patch);
        next(patch) = emissivity * stefan * t * t * t * t + (1 - emissivity) * arriving / area(patch);
    }
};

/// From 9 to 55 patches in view.
struct FirstSeen {
    static constexpr int mean = 32;

    FERRY_FN int operator()(int patch) const { return mean * patch + static_cast<int>(hash(patch) % 24); }
};

/// The peak and the total of a drug in each patient's plasma over a day, with two compartments and saturable clearance.
template <class M>
struct DrugExposure {
    FERRY_FN void operator()(Int<M> patient, Out<M, double> peak, Out<M, double> exposure, In<M, double> dose,
                             In<M, double> absorption, In<M, double> volume, In<M, double> clearance,
                             In<M, double> exchange) const {
        constexpr int steps = 48;
        constexpr double dt = 24.0 / steps, halfSaturation = 4, tissueVolume = 3;
        double const absorbedShare = 1 - math::exp(-0.5 * absorption(patient) * dt);
        double gut = 10 * dose(patient), plasma = 0, tissue = 0, highest = 0, area = 0;
        for (int step = 0; step < steps; ++step) {
            double const absorbed = absorbedShare * gut;
            double const cleared = dt * clearance(patient) * plasma / (halfSaturation + plasma);
            double const stored = dt * 0.2 * exchange(patient) * (plasma - tissue);
            gut -= absorbed;
            plasma += (absorbed - cleared - stored) / volume(patient);
            tissue += stored / tissueVolume;
            highest = math::max(highest, plasma);
            area += dt * plasma;
        }
        peak(patient) = highest;
        exposure(patient) = area;
    }
};

/// One scoring step for the ability of each pupil who sat an exam, by Birnbaum's model, and its standard error.
template <class M>
struct Ability {
    Out<M, float> next, error;
    In<M, float> ability;
    In<M, int, 2> correct;
    In<M, float> difficulty, discrimination;

    FERRY_FN void operator()(Int<M> pupil) const {
        constexpr float guess = 0.2F, meanAbility = 1.5F;
        float const theta = ability(pupil);
        float slope = meanAbility - theta, information = 1;
        for (Int<M> question = 0; question < correct.extent(1); ++question) {
            float const a = discrimination(question);
            float const knows = 1 / (1 + math::exp(a * (difficulty(question) - theta)));
            float const p = guess + (1 - guess) * knows;
            slope += a * knows * ((correct(pupil, question) != 0 ? 1 - p : -p) / p);
            information += a * a * knows * knows * (1 - p) / p;
        }
        next(pupil) = theta + slope / information;
        error(pupil) = 1 / math::sqrt(information);
    }
};

/// Three answers in five are right.
struct Marks {
    FERRY_FN int operator()(int answer) const { return hash(answer) % 5 < 3 ? 1 : 0; }
};

/// Grows the crack at each rivet of a fleet of aircraft by Paris's law, over the flights since its last inspection.
template <class M>
struct GrowCrack {
    Out<M, double> grown;
    In<M, double> crack, concentration, ligament;
    In<M, int> flights;
    In<M, float> stressRange;

    FERRY_FN void operator()(Int<M> rivet) const {
        constexpr double paris = 2e-5, threshold = 2.2;
        double const width = 10 * ligament(rivet);
        double a = crack(rivet);
        for (int flight = 0; flight < flights(rivet); ++flight) {
            double const intensity = concentration(rivet) * stressRange(flight) *
                                     math::sqrt(math::pi<double> * a / (1 - 0.5 * a * a / (width * width)));
            double const excess = math::max(intensity - threshold, 0.0);
            a = math::min(a + paris * excess * excess * excess, width);
        }
        grown(rivet) = a;
    }
};

/// The 300 rivets of a panel are inspected together. Most panels were seen lately, and a few long ago.
struct Flights {
    static constexpr int most = 256;

    FERRY_FN int operator()(int rivet) const {
        unsigned const bits = hash(rivet / 300);
        return 1 + static_cast<int>((bits % most) >> ((bits >> 16U) % 6));
    }
};

struct Salmon {
    using Scalar = double;
    double length, reserve, stomach, roe, appetite, oxygenUse;
};

/// A day in the life of each fish of a farm, by a dynamic budget of energy.
template <class M>
struct FeedFish {
    FERRY_FN void operator()(Int<M> i, Out<M, Salmon> stock, In<M, float> ration, In<M, float> water) const {
        constexpr double toBody = 0.8, upkeep = 0.02, costOfGrowth = 2.5, conductance = 0.1, spawning = 0.01;
        Salmon& fish = stock(i);
        double const pace = 0.6 + 0.25 * water(i), surface = fish.length * fish.length;
        double const digested = 0.4 * pace * fish.stomach;
        double const mobilised = pace * conductance * fish.reserve / fish.length;
        double const growth = (toBody * mobilised - pace * upkeep * fish.length * surface) / costOfGrowth;
        fish.stomach += 0.1 * surface * fish.appetite * ration(i) / (1 + ration(i)) - digested;
        fish.reserve += 0.75 * digested - mobilised;
        fish.length += growth / (3 * surface);
        fish.roe += (1 - toBody) * mobilised - spawning * fish.roe;
        fish.appetite = 1 / (1 + fish.stomach / surface);
        fish.oxygenUse = 0.25 * digested + toBody * mobilised - growth;
    }
};

/// Merges the two reads of each fragment of DNA, one from either end. A byte has a base in two bits, and its quality.
template <class M>
struct MergeReads {
    FERRY_FN void operator()(Int<M> fragment, Int<M> position, Out<M, std::uint8_t, 2> merged,
                             In<M, std::uint8_t, 2> forward, In<M, std::uint8_t, 2> reverse) const {
        constexpr int worst = 2, best = 63;
        int const one = forward(fragment, position), other = reverse(fragment, reverse.extent(1) - 1 - position);
        int const oneBase = one & 3, otherBase = 3 - (other & 3);
        int const oneQuality = one >> 2, otherQuality = other >> 2;
        int const base = oneQuality >= otherQuality ? oneBase : otherBase;
        int const quality = oneBase == otherBase ? oneQuality + otherQuality : math::abs(oneQuality - otherQuality);
        merged(fragment, position) = static_cast<std::uint8_t>(math::clamp(quality, worst, best) << 2 | base);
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

/// The torque of an electric motor, by Arkkio's integral of Maxwell's stress over the air gap.
template <class M>
struct Torque {
    In<M, double, 3> fluxX, fluxY;
    In<M, double> radius, cosine, sine, sliceLength;

    FERRY_FN double operator()(Int<M> slice, Int<M> ring, Int<M> angle) const {
        constexpr double permeability = 4e-7 * math::pi<double>, cellPerGap = 1e-9;
        double const bx = fluxX(slice, ring, angle), by = fluxY(slice, ring, angle);
        double const radial = bx * cosine(angle) + by * sine(angle);
        double const tangential = by * cosine(angle) - bx * sine(angle);
        return radial * tangential * radius(ring) * radius(ring) * sliceLength(slice) * cellPerGap / permeability;
    }
};

// The kernels of a step of grain in a silo. Air is blown up along z, and the outermost cells hold boundary values.
// Temperatures are in tens of degrees, and moisture and oxygen in tens of per cent.

template <class Field, class I>
FERRY_FN double laplacianOf(Field const& f, I z, I y, I x) {
    return f(z, y, x - 1) + f(z, y, x + 1) + f(z, y - 1, x) + f(z, y + 1, x) + f(z - 1, y, x) + f(z + 1, y, x) -
           6 * f(z, y, x);
}

/// The relative humidity of the air between the grains, by Henderson's isotherm.
template <class M>
struct Sorption {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> humidity, In<M, double, 3> moisture,
                             In<M, double, 3> temperature) const {
        double const m = moisture(z, y, x);
        humidity(z, y, x) = 1 - math::exp(-0.07 * (temperature(z, y, x) + 5.6) * m * m);
    }
};

/// The pressure of the vapour in that air.
template <class M>
struct Vapour {
    Out<M, double, 3> vapour;
    In<M, double, 3> humidity, temperature;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        double const t = temperature(z, y, x);
        vapour(z, y, x) = humidity(z, y, x) * (0.611 + t * (0.44 + t * (0.14 + t * 0.04)));
    }
};

/// Mould and weevils turn oxygen into heat, and faster where it is warm.
template <class M>
struct Respire {
    Out<M, double, 3> heating, oxygenGain;
    In<M, double, 3> mould, weevils, temperature, oxygen;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        double const t = temperature(z, y, x), o = oxygen(z, y, x);
        heating(z, y, x) = 0.003 * (mould(z, y, x) + 0.3 * weevils(z, y, x)) * t * t / (4 + t * t) * o / (0.2 + o);
        oxygenGain(z, y, x) = -1.6 * heating(z, y, x);
    }
};

/// Heat and oxygen diffuse, are carried up by the air, and have a source in the grain.
template <class M>
struct Aerate {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> next, In<M, double, 3> now,
                             In<M, double, 3> source, In<M, double, 2> airflow) const {
        double const blownIn = airflow(y, x) * (now(z - 1, y, x) - now(z, y, x));
        next(z, y, x) = now(z, y, x) + 0.06 * laplacianOf(now, z, y, x) + 0.15 * blownIn + source(z, y, x);
    }
};

/// Water moves as vapour, and respiration adds to it.
template <class M>
struct WetGrain {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> moisture, In<M, double, 3> vapour,
                             In<M, double, 3> heating, In<M, double, 2> airflow) const {
        double const blownIn = airflow(y, x) * (vapour(z - 1, y, x) - vapour(z, y, x));
        double const gain = 0.01 * (laplacianOf(vapour, z, y, x) + blownIn) + 0.06 * heating(z, y, x);
        moisture(z, y, x) = math::clamp(moisture(z, y, x) + gain, 0.5, 3.0);
    }
};

/// Mould grows from spores where the air is damp, and fastest on broken grain.
template <class M>
struct GrowMould {
    Out<M, double, 3> mould;
    In<M, double, 3> humidity, broken;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        constexpr double spores = 1e-4, death = 0.005;
        double const growth = 0.1 * broken(z, y, x) * math::max(humidity(z, y, x) - 0.65, 0.0), m = mould(z, y, x);
        mould(z, y, x) = m + growth * m * (1 - m / 3) - death * m + spores;
    }
};

/// Weevils wander, and breed best at 28 degrees.
template <class M>
struct BreedWeevils {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> next, In<M, double, 3> weevils,
                             In<M, double, 3> temperature) const {
        double const w = weevils(z, y, x), discomfort = temperature(z, y, x) - 2.8;
        double const births = 0.02 / (1 + 2 * discomfort * discomfort);
        next(z, y, x) = w + 0.02 * laplacianOf(weevils, z, y, x) + (births - 0.005 * w) * w;
    }
};

/// Makes the new values the current ones.
template <class M>
struct AdvanceSilo {
    Out<M, double, 3> temperature, oxygen, weevils;
    In<M, double, 3> nextTemperature, nextOxygen, nextWeevils;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        temperature(z, y, x) = nextTemperature(z, y, x);
        oxygen(z, y, x) = nextOxygen(z, y, x);
        weevils(z, y, x) = nextWeevils(z, y, x);
    }
};

/// The air leaves through the top of the grain, which the roof warms.
template <class M>
struct Headspace {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 3> temperature, Out<M, double, 3> oxygen,
                             In<M, double, 2> roof) const {
        Int<M> const top = temperature.extent(0) - 1;
        temperature(top, y, x) = 0.7 * temperature(top - 1, y, x) + 0.3 * roof(y, x);
        oxygen(top, y, x) = oxygen(top - 1, y, x);
    }
};

/// The dry matter that is lost.
template <class M>
struct Spoilage {
    FERRY_FN double operator()(Int<M> z, Int<M> y, Int<M> x, In<M, double, 3> heating,
                               In<M, double, 3> moisture) const {
        return heating(z, y, x) * (1 - 0.1 * moisture(z, y, x));
    }
};

template <class Acc>
void gridsAndLoops(Suite<Acc>& s) {
    if (s.row("spacetime, sixth order")) {
        constexpr int reach = MeanCurvature<ByHand>::reach;
        auto const box = Vec<3>::all(s.side(s.cells() / 4, 3) + 2 * reach);
        auto const rate = s.template output<double>(box);
        auto const field = [&] { return s.template input<double>(box); };
        auto const k = field(), lapse = field(), psi = field(), a2 = field(), bx = field(), by = field(), bz = field();
        s.measure(
            [&](auto const& on) { each<MeanCurvature>(on, inside(box, reach), rate, k, lapse, psi, a2, bx, by, bz); });
    }
    if (s.row("electrons in a transistor, captured")) {
        auto const box = Vec<2>::all(s.side(s.cells() / 6, 2) + 2);
        auto const residual = s.template output<double>(box);
        auto const field = [&] { return s.template input<double>(box); };
        auto const n = field(), p = field(), psi = field(), mu = field();
        s.measure([&](auto const& on) { each<ElectronBalance>(on, inside(box, 1), residual, n, p, psi, mu); });
    }
    if (s.row("lattice-Boltzmann D3Q19, an artery")) {
        Index const n = s.side(s.cells() / 10, 3) + 2;
        auto const next = s.template output<float>(Vec{BloodFlow<ByHand>::speeds, n, n, n});
        auto const now = s.template input<float>(next.extent());
        auto const wall = s.indices(Vec{n, n, n}, Artery{static_cast<int>(n)});
        s.measure([&](auto const& on) { each<BloodFlow>(on, inside(wall.extent(), 1), next, now, wall); });
    }
    if (s.row("rank 4, rows of 10: canopy, captured")) {
        constexpr int hours = 12, layers = 10;
        Index const n = s.side(s.cells() / 2 / (hours * layers), 2);
        auto const uptake = s.template output<float>(Vec{hours, n, n, layers});
        auto const field = [&](auto const& extent) { return s.template input<float>(extent); };
        auto const sunlight = field(Vec{hours, n, n}), warmth = field(Vec{hours, n, n});
        auto const leafArea = field(Vec{n, n}), nitrogen = field(Vec{n, n});
        auto const depth = field(Vec{layers}), k = field(Vec{hours});
        s.measure([&](auto const& on) {
            each<Photosynthesis>(on, inside(uptake.extent()), uptake, sunlight, warmth, leafArea, nitrogen, depth, k);
        });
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
    if (s.row("sparse rows of 9 to 55: a furnace")) {
        constexpr int mean = FirstSeen::mean;
        Index const n = s.cells() / mean, entries = mean * (n + 1);
        auto const next = s.template output<double>(Vec{n});
        auto const first = s.indices(Vec{n + 1}, FirstSeen{});
        auto const seen = s.indices(Vec{entries}, Nearby{mean, 1500, static_cast<int>(n)});
        auto const exchange = s.template input<float>(Vec{entries});
        auto const column = [&] { return s.template input<double>(Vec{n}); };
        auto const radiosity = column(), area = column(), temperature = column(), roughness = column();
        s.measure([&](auto const& on) {
            each<Radiosity>(on, inside(Vec{n}), next, radiosity, first, seen, exchange, area, temperature, roughness);
        });
    }
    if (s.row("a drug over 48 steps")) {
        Vec const n{s.work() / 80};
        auto const peak = s.template output<double>(n), exposure = s.template output<double>(n);
        auto const column = [&] { return s.template input<double>(n); };
        auto const dose = column(), absorption = column(), volume = column(), clearance = column(), exchange = column();
        s.measure([&](auto const& on) {
            each<DrugExposure>(on, inside(n), peak, exposure, dose, absorption, volume, clearance, exchange);
        });
    }
    if (s.row("an exam of 40 questions, captured")) {
        constexpr int questions = 40;
        Index const n = s.work() / 80;
        auto const next = s.template output<float>(Vec{n}), error = s.template output<float>(Vec{n});
        auto const correct = s.indices(Vec{n, questions}, Marks{});
        auto const column = [&](Index size) { return s.template input<float>(Vec{size}); };
        auto const ability = column(n), difficulty = column(questions), discrimination = column(questions);
        s.measure([&](auto const& on) {
            each<Ability>(on, inside(Vec{n}), next, error, ability, correct, difficulty, discrimination);
        });
    }
    if (s.row("uneven work: fatigue cracks, captured")) {
        Vec const n{s.work() / 150};
        auto const grown = s.template output<double>(n);
        auto const column = [&] { return s.template input<double>(n); };
        auto const a = column(), kt = column(), width = column();
        auto const flights = s.indices(n, Flights{});
        auto const stress = s.template input<float>(Vec{Flights::most});
        s.measure([&](auto const& on) { each<GrowCrack>(on, inside(n), grown, a, kt, width, flights, stress); });
    }
}

template <class Acc>
void bulk(Suite<Acc>& s) {
    if (s.row("array of structs: salmon")) {
        Vec const n{s.cells() / 4};
        auto const stock = s.template output<Salmon>(n);
        auto const ration = s.template input<float>(n), water = s.template input<float>(n);
        s.measure([&](auto const& on) { each<FeedFish>(on, inside(n), stock, ration, water); });
    }
    if (s.row("bytes: merging reads of DNA")) {
        constexpr int bases = 151;
        Vec const box{3 * s.cells() / bases, bases};
        auto const merged = s.template output<std::uint8_t>(box);
        auto const forward = s.template input<std::uint8_t>(box), reverse = s.template input<std::uint8_t>(box);
        s.measure([&](auto const& on) { each<MergeReads>(on, inside(box), merged, forward, reverse); });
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
    if (s.row("reduction of structs: a colour print")) {
        Index const n = s.side(s.cells() / 4, 2);
        Vec const box{n, 3 * n / 2};
        auto const print = s.template input<Lab>(box), proof = s.template input<Lab>(box);
        s.measure([&](auto const& on) {
            total<ColourDifference>(on, inside(box), Mismatch{}, JoinMismatches{}, print, proof);
        });
    }
    if (s.row("a motor's torque at rank 3, captured")) {
        constexpr int rings = 12, angles = 1440;
        Index const slices = std::max<Index>(1, s.cells() / (rings * angles));
        Vec const box{slices, rings, angles};
        auto const fluxX = s.template input<double>(box), fluxY = s.template input<double>(box);
        auto const table = [&](Index size) { return s.template input<double>(Vec{size}); };
        auto const radius = table(rings), cosine = table(angles), sine = table(angles), length = table(slices);
        s.measure([&](auto const& on) {
            total<Torque>(on, inside(box), 0.0, ferry::Plus{}, fluxX, fluxY, radius, cosine, sine, length);
        });
    }
}

template <class Acc>
void steps(Suite<Acc>& s) {
    for (Index const n : {8, 17, 37, 80}) {
        if (s.row("time step, " + std::to_string(2 * n) + " x " + std::to_string(n) + "^2 cells")) {
            Vec const box{2 * n + 2, n + 2, n + 2};
            Vec const floor{n + 2, n + 2};
            auto const field = [&] { return s.template output<double>(box); };
            auto const temperature = field(), moisture = field(), oxygen = field(), mould = field(), weevils = field();
            auto const humidity = field(), vapour = field(), heating = field(), oxygenGain = field();
            auto const nextTemperature = field(), nextOxygen = field(), nextWeevils = field();
            auto const broken = s.template input<double>(box);
            auto const airflow = s.template input<double>(floor), roof = s.template input<double>(floor);
            auto const cells = inside(box, 1);
            s.measure([&](auto const& on) {
                each<Sorption>(on, inside(box), humidity, moisture, temperature);
                each<Vapour>(on, inside(box), vapour, humidity, temperature);
                each<Respire>(on, cells, heating, oxygenGain, mould, weevils, temperature, oxygen);
                each<Aerate>(on, cells, nextTemperature, temperature, heating, airflow);
                each<WetGrain>(on, cells, moisture, vapour, heating, airflow);
                each<Aerate>(on, cells, nextOxygen, oxygen, oxygenGain, airflow);
                each<GrowMould>(on, cells, mould, humidity, broken);
                each<BreedWeevils>(on, cells, nextWeevils, weevils, temperature);
                each<AdvanceSilo>(on, cells, temperature, oxygen, weevils, nextTemperature, nextOxygen, nextWeevils);
                each<Headspace>(on, inside(floor, 1), temperature, oxygen, roof);
                total<Spoilage>(on, cells, 0.0, ferry::Plus{}, heating, moisture);
            });
        }
    }
}

template <class Acc>
void rows(Suite<Acc>& s) {
    gridsAndLoops(s);
    bulk(s);
    steps(s);
}

} // namespace apps::grain
