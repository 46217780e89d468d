// Kernels of snow, sugar, plastic and railways: a part of the tuning set.
#pragma once

#include "../suite.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

namespace apps::snow {

namespace math = ferry::math;

/// The sound of a gong: a step of von Karman's thin plate, whose bending is of fourth order in the spacing.
template <class M>
struct Gong {
    Out<M, float, 2> next;
    In<M, float, 2> now, before, stress, thickness;

    static constexpr int reach = 3;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr float second[] = {-1.0F / 12, 4.0F / 3, -2.5F, 4.0F / 3, -1.0F / 12};
        constexpr float fourth[] = {-1.0F / 6, 2, -6.5F, 28.0F / 3, -6.5F, 2, -1.0F / 6};
        constexpr float stiffness = 0.004F, coupling = 0.01F, loss = 0.001F;
        auto const twist = [&](auto const& f) {
            return f(y + 1, x + 1) - f(y + 1, x - 1) - f(y - 1, x + 1) + f(y - 1, x - 1);
        };
        float bending = 0, stretching = -twist(now) * twist(stress) / 8;
        for (int n = -reach; n <= reach; ++n) {
            bending += fourth[n + reach] * (now(y, x + n) + now(y + n, x));
        }
        for (int j = -2; j <= 2; ++j) {
            for (int i = -2; i <= 2; ++i) {
                float const weight = second[j + 2] * second[i + 2];
                bending += 2 * weight * now(y + j, x + i);
                stretching += weight * (now(y, x + i) * stress(y + j, x) + now(y + j, x) * stress(y, x + i));
            }
        }
        float const h = thickness(y, x), push = coupling * stretching / h - stiffness * h * h * bending;
        next(y, x) = (2 * now(y, x) - (1 - loss) * before(y, x) + push) / (1 + loss);
    }
};

/// What is left of the balance of vertical forces in the Earth's mantle. Each velocity lies on a cell's lower face.
template <class M>
struct MantleForces {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> residual, In<M, double, 3> u,
                             In<M, double, 3> v, In<M, double, 3> w, In<M, double, 3> pressure,
                             In<M, double, 3> viscosity, In<M, double, 3> temperature) const {
        constexpr double h = 0.05, rayleigh = 1e3;
        auto const normal = [&](Int<M> k) {
            return 2 * viscosity(k, y, x) * (w(k + 1, y, x) - w(k, y, x)) / h - pressure(k, y, x);
        };
        auto const shear = [&](In<M, double, 3> const& flow, Int<M> j, Int<M> i, int dj, int di) {
            double const eta = 0.25 * (viscosity(z, j, i) + viscosity(z, j - dj, i - di) + viscosity(z - 1, j, i) +
                                       viscosity(z - 1, j - dj, i - di));
            return eta * (w(z, j, i) - w(z, j - dj, i - di) + flow(z, j, i) - flow(z - 1, j, i)) / h;
        };
        double const alongX = shear(u, y, x + 1, 0, 1) - shear(u, y, x, 0, 1);
        double const alongY = shear(v, y + 1, x, 1, 0) - shear(v, y, x, 1, 0);
        double const buoyancy = 0.5 * rayleigh * (temperature(z, y, x) + temperature(z - 1, y, x));
        residual(z, y, x) = (normal(z) - normal(z - 1) + alongX + alongY) / h + buoyancy;
    }
};

/// Molten plastic in a mould, on a lattice of 15 speeds. It thins where it is sheared, by Cross's law.
template <class M>
struct MoltenPlastic {
    static constexpr int speeds = 15;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, float, 4> next, Out<M, float, 3> nextTau,
                             In<M, float, 4> now, In<M, float, 3> tau) const {
        constexpr int cx[speeds] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1};
        constexpr int cy[speeds] = {0, 0, 0, 1, -1, 0, 0, 1, 1, -1, -1, 1, 1, -1, -1};
        constexpr int cz[speeds] = {0, 0, 0, 0, 0, 1, -1, 1, 1, 1, 1, -1, -1, -1, -1};
        constexpr float restViscosity = 0.5F, memory = 40, thinning = 0.7F;
        float f[speeds];
        float density = 0, jx = 0, jy = 0, jz = 0, stress2 = 0;
        for (int q = 0; q < speeds; ++q) {
            f[q] = now(q, z - cz[q], y - cy[q], x - cx[q]);
            density += f[q];
            jx += static_cast<float>(cx[q]) * f[q];
            jy += static_cast<float>(cy[q]) * f[q];
            jz += static_cast<float>(cz[q]) * f[q];
        }
        float const u = jx / density, v = jy / density, w = jz / density, omega = 1 / tau(z, y, x);
        for (int q = 0; q < speeds; ++q) {
            float const weight = q == 0 ? 2.0F / 9 : q <= 6 ? 1.0F / 9 : 1.0F / 72;
            float const cu =
                static_cast<float>(cx[q]) * u + static_cast<float>(cy[q]) * v + static_cast<float>(cz[q]) * w;
            float const excess =
                f[q] - weight * density * (1 + 3 * cu + 4.5F * cu * cu - 1.5F * (u * u + v * v + w * w));
            next(q, z, y, x) = f[q] - omega * excess;
            stress2 += excess * excess / (4.5F * weight);
        }
        float const shearRate = 1.5F * omega * math::sqrt(2 * stress2) / density;
        nextTau(z, y, x) = 0.5F + 3 * restViscosity / (1 + math::pow(memory * shearRate, thinning));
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

/// The chance that each person catches a disease today from one of their contacts.
template <class M>
struct Contagion {
    FERRY_FN void operator()(Int<M> person, Out<M, float> risk, In<M, int> firstContact, In<M, int> contacts,
                             In<M, float> hours, In<M, float> shedding, In<M, float> immunity) const {
        constexpr float perHour = 0.01F;
        float spared = 1;
        for (Int<M> k = firstContact(person); k < firstContact(person + 1); ++k) {
            spared *= 1 - perHour * hours(k) * shedding(contacts(k));
        }
        risk(person) = (1 - spared) / immunity(person);
    }
};

/// From 3 to 37 contacts.
struct FirstContact {
    static constexpr int mean = 20;

    FERRY_FN int operator()(int person) const { return mean * person + static_cast<int>(hash(person) % 18); }
};

/// The power of each turbine in each layout of a wind farm, behind the Gaussian wakes of those upwind of it.
template <class M>
struct Wakes {
    Out<M, float, 2> power;
    In<M, float, 2> east, north;
    In<M, float> thrust;

    FERRY_FN void operator()(Int<M> layout, Int<M> turbine) const {
        constexpr float site = 40, spread = 0.035F, wind = 11, rated = 10.5F; // lengths are in rotor diameters
        float losses = 0;
        for (Int<M> other = 0; other < east.extent(1); ++other) {
            float const behind = site * (east(layout, turbine) - east(layout, other));
            float const aside = site * (north(layout, turbine) - north(layout, other)), width = 0.35F + spread * behind;
            if (behind > 0 && math::abs(aside) < 6 * width) {
                float const centre = 1 - math::sqrt(1 - 0.05F * thrust(other) / (width * width));
                losses += centre * math::exp(-0.5F * aside * aside / (width * width));
            }
        }
        float const load = math::clamp(wind * (1 - losses) / rated, 0.0F, 1.0F);
        power(layout, turbine) = load * load * load;
    }
};

/// The factor of safety of an embankment against sliding on each trial circle, by Bishop's method of slices.
template <class M>
struct SlipCircle {
    static constexpr int slices = 14;

    FERRY_FN void operator()(Int<M> circle, Out<M, double> safety, In<M, double, 2> weight, In<M, double> radius,
                             In<M, double> cohesion, In<M, double> friction, In<M, double> wetness) const {
        constexpr double width = 0.05;
        double const tanPhi = 0.35 * friction(circle), dry = 1 - 0.2 * wetness(circle);
        double sine[slices], cosine[slices];
        double driving = 0, factor = 1;
        for (int k = 0; k < slices; ++k) {
            sine[k] = width * (k - 1.5) / radius(circle);
            cosine[k] = math::sqrt(1 - sine[k] * sine[k]);
            driving += weight(circle, k) * sine[k];
        }
        for (int round = 0; round < 4; ++round) {
            double resisting = 0;
            for (int k = 0; k < slices; ++k) {
                double const strength = cohesion(circle) * width + dry * weight(circle, k) * tanPhi;
                resisting += strength / (cosine[k] + sine[k] * tanPhi / factor);
            }
            factor = resisting / driving;
        }
        safety(circle) = factor;
    }
};

/// How far the wind carries each droplet from a crop sprayer. Small ones fall slowly, and shrink as they do.
template <class M>
struct SprayDrift {
    FERRY_FN void operator()(Int<M> droplet, Out<M, double> drift, Out<M, double> landedSize, In<M, double> size,
                             In<M, double> boom, In<M, double> wind, In<M, double> dryness) const {
        constexpr double dt = 0.02, stokes = 30, core = 0.003; // diameters are in millimetres
        double const s = size(droplet), diameter = 0.06 * s * s * s;
        double square = diameter * diameter, height = 0.4 * boom(droplet), distance = 0;
        while (height > 0) {
            double const fall = stokes * square / (1 + 10 * square);
            double const time = math::min(dt, height / fall);
            distance += time * wind(droplet) * height / (height + 0.2);
            square = math::max(square - 5e-4 * dryness(droplet) * time, core);
            height -= dt * fall;
        }
        drift(droplet) = distance;
        landedSize(droplet) = math::sqrt(square);
    }
};

struct House {
    using Scalar = float;
    float air, walls, water, integral, electricity, insulation, comfort;
};

/// A minute in each house of a town, where a thermostat drives a heat pump. Temperatures are in degrees above 18.
template <class M>
struct HeatHouses {
    Out<M, House> houses;
    In<M, float> frost, sunshine;

    FERRY_FN void operator()(Int<M> i) const {
        constexpr float capacity = 8, carnotShare = 0.45F;
        House house = houses(i);
        float const outside = -15 * frost(i), error = 2 * house.comfort - house.air;
        house.integral = math::clamp(house.integral + 0.002F * error, 0.0F, 1.0F);
        float const heat = capacity * math::clamp(0.3F * error + house.integral, 0.0F, 1.0F);
        float const radiated = 0.3F * (house.water - house.air), stored = 0.8F * (house.air - house.walls);
        house.electricity = heat * (house.water - outside + 10) / (carnotShare * (house.water + 296));
        house.water += 0.05F * (heat - radiated);
        house.air += 0.02F * (radiated + 0.3F * sunshine(i) - stored - 0.05F * (house.air - outside));
        house.walls += 0.002F * (stored - 0.15F * (house.walls - outside) / house.insulation);
        houses(i) = house;
    }
};

/// Mixes a frame of each telephone call with an announcement, and compresses it to bytes by the mu-law.
template <class M>
struct EncodeCalls {
    FERRY_FN void operator()(Int<M> call, Int<M> sample, Out<M, std::uint8_t, 2> encoded, In<M, std::int16_t, 2> voice,
                             In<M, std::int16_t> announcement, In<M, std::uint8_t> volume) const {
        constexpr int bias = 132, loudest = 32767;
        int const mixed = voice(call, sample) * volume(call) / 256 + announcement(sample) / 8;
        int const magnitude = math::min(math::abs(mixed) + bias, loudest);
        int segment = 0;
        for (int limit = 256; limit <= loudest; limit *= 2) {
            segment += magnitude >= limit ? 1 : 0;
        }
        int const sign = mixed < 0 ? 128 : 0, step = (magnitude >> (segment + 3)) & 15;
        encoded(call, sample) = static_cast<std::uint8_t>(~(sign | segment << 4 | step));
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

/// Any index below `size`.
struct AnyOf {
    int size;
    unsigned seed;

    FERRY_FN int operator()(int i) const { return static_cast<int>(hash(hash(i) + seed) % size); }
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

/// The weighted misfit of a protein's model to the X-rays that its crystal diffracts, within a limit of resolution.
template <class M>
struct DiffractionMisfit {
    FERRY_FN double operator()(Int<M> h, Int<M> k, Int<M> l, In<M, float, 3> observed, In<M, float, 3> sigma,
                               In<M, double, 3> real, In<M, double, 3> imaginary) const {
        constexpr double scale = 0.8, blur = 0.6, limit = 1.0371;
        double const s2 = static_cast<double>(h * h + k * k + 4 * l * l) / (observed.extent(0) * observed.extent(0));
        double const amplitude = scale * math::exp(-blur * s2) * math::hypot(real(h, k, l), imaginary(h, k, l));
        double const misfit = (observed(h, k, l) - amplitude) / sigma(h, k, l);
        return s2 < limit * limit ? misfit * misfit : 0;
    }
};

// The kernels of a step of an avalanche that runs down a gully along x, by Voellmy's model. Velocities and fluxes lie
// on the faces towards the next cell, and the outermost cells hold boundary values.

inline constexpr double snowStep = 0.04, snowCell = 5, downSlope = 5.6, intoSlope = 8; // the last two make up gravity

/// The height of the top of the snow above the plane of the slope.
template <class M>
struct SnowSurface {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> surface, In<M, double, 2> ground,
                             In<M, double, 2> cover, In<M, double, 2> depth) const {
        surface(y, x) = 0.2 * ground(y, x) + 0.3 * cover(y, x) + depth(y, x);
    }
};

/// The speed in each cell, and the rate at which dry friction and turbulence take it away.
template <class M>
struct SnowFriction {
    Out<M, double, 2> speed, drag;
    In<M, double, 2> u, v, depth, roughness;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        double const along = 0.5 * (u(y, x - 1) + u(y, x)), across = 0.5 * (v(y - 1, x) + v(y, x));
        double const s = math::sqrt(along * along + across * across);
        speed(y, x) = s;
        drag(y, x) = 0.25 * intoSlope / (s + 0.1) + 0.008 * roughness(y, x) * s / (depth(y, x) + 0.01);
    }
};

/// The new velocities, from gravity, pressure and upwind advection. Friction is implicit.
template <class M>
struct Slide {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> nextU, Out<M, double, 2> nextV, In<M, double, 2> u,
                             In<M, double, 2> v, In<M, double, 2> surface, In<M, double, 2> drag) const {
        auto const advanced = [&](In<M, double, 2> const& f, double gravity, Int<M> j, Int<M> i) {
            double const alongX = u(y, x) * (u(y, x) > 0 ? f(y, x) - f(y, x - 1) : f(y, x + 1) - f(y, x));
            double const alongY = v(y, x) * (v(y, x) > 0 ? f(y, x) - f(y - 1, x) : f(y + 1, x) - f(y, x));
            double const push = gravity - (intoSlope * (surface(j, i) - surface(y, x)) + alongX + alongY) / snowCell;
            return (f(y, x) + snowStep * push) / (1 + 0.5 * snowStep * (drag(y, x) + drag(j, i)));
        };
        nextU(y, x) = advanced(u, downSlope, y, x + 1);
        nextV(y, x) = advanced(v, 0, y + 1, x);
    }
};

/// Makes the new velocities the current ones, and finds the snow that they carry through each face.
template <class M>
struct SnowFluxes {
    Out<M, double, 2> u, v, fluxX, fluxY;
    In<M, double, 2> nextU, nextV, depth;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        u(y, x) = nextU(y, x);
        v(y, x) = nextV(y, x);
        fluxX(y, x) = u(y, x) * (u(y, x) > 0 ? depth(y, x) : depth(y, x + 1));
        fluxY(y, x) = v(y, x) * (v(y, x) > 0 ? depth(y, x) : depth(y + 1, x));
    }
};

/// Nothing passes the sides of the gully.
template <class M>
struct GullySides {
    FERRY_FN void operator()(Int<M> x, Out<M, double, 2> v, Out<M, double, 2> fluxY) const {
        Int<M> const last = v.extent(0) - 2;
        v(0, x) = v(last, x) = fluxY(0, x) = fluxY(last, x) = 0;
    }
};

/// Snow gathers where more of it enters than leaves.
template <class M>
struct MoveSnow {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> depth, In<M, double, 2> fluxX,
                             In<M, double, 2> fluxY) const {
        depth(y, x) -= snowStep / snowCell * (fluxX(y, x) - fluxX(y, x - 1) + fluxY(y, x) - fluxY(y - 1, x));
    }
};

/// Fast snow ploughs up the cover beneath it, and packs it.
template <class M>
struct Entrain {
    Out<M, double, 2> depth, cover;
    In<M, double, 2> speed;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        double const taken = math::min(cover(y, x), 0.002 * snowStep * speed(y, x));
        cover(y, x) -= taken;
        depth(y, x) += 0.3 * taken;
    }
};

/// The snow runs out freely at the foot.
template <class M>
struct RunOut {
    FERRY_FN void operator()(Int<M> y, Out<M, double, 2> depth, Out<M, double, 2> u) const {
        Int<M> const foot = depth.extent(1) - 1;
        depth(y, foot) = depth(y, foot - 1);
        u(y, foot) = u(y, foot - 1);
    }
};

/// The greatest value so far, for a map of the hazard.
template <class M>
struct KeepPeak {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> peak, In<M, double, 2> now) const {
        peak(y, x) = math::max(peak(y, x), now(y, x));
    }
};

/// The momentum, which says when the avalanche has stopped.
template <class M>
struct SnowMomentum {
    FERRY_FN double operator()(Int<M> y, Int<M> x, In<M, double, 2> depth, In<M, double, 2> speed) const {
        return depth(y, x) * speed(y, x);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    auto const floats = [&](auto const& extent) { return s.template input<float>(extent); };
    auto const doubles = [&](auto const& extent) { return s.template input<double>(extent); };
    if (s.row("a gong, fourth order, captured")) {
        constexpr int reach = Gong<ByHand>::reach;
        auto const box = Vec<2>::all(s.side(s.cells() / 2, 2) + 2 * reach);
        auto const next = s.template output<float>(box);
        auto const now = floats(box), before = floats(box), stress = floats(box), thickness = floats(box);
        s.measure([&](auto const& on) { each<Gong>(on, inside(box, reach), next, now, before, stress, thickness); });
    }
    if (s.row("forces in the mantle, staggered")) {
        Index const n = s.side(s.cells() / 2, 3);
        Vec const box{n / 2 + 2, n + 2, n + 2};
        auto const residual = s.template output<double>(box);
        auto const u = doubles(box), v = doubles(box), w = doubles(box);
        auto const p = doubles(box), eta = doubles(box), t = doubles(box);
        s.measure([&](auto const& on) { each<MantleForces>(on, inside(box, 1), residual, u, v, w, p, eta, t); });
    }
    if (s.row("lattice-Boltzmann D3Q15, a melt")) {
        Index const n = s.side(s.cells() / 10, 3);
        Vec const box{n / 2 + 2, n + 2, 2 * n + 2};
        auto const next = s.template output<float>(Vec{MoltenPlastic<ByHand>::speeds, box[0], box[1], box[2]});
        auto const nextTau = s.template output<float>(box);
        auto const now = floats(next.extent());
        auto const tau = floats(box);
        s.measure([&](auto const& on) { each<MoltenPlastic>(on, inside(box, 1), next, nextTau, now, tau); });
    }
    if (s.row("rank 4, rows of 15: sugar crystals")) {
        constexpr int sizes = 15;
        Index const n = s.side(s.cells() / sizes, 3);
        auto const next = s.template output<float>(Vec{n, n, n, sizes});
        auto const f = floats(next.extent());
        auto const syrup = floats(Vec{n, n, n}), t = floats(Vec{n, n, n});
        auto const rate = floats(Vec{sizes}), width = floats(Vec{sizes});
        s.measure([&](auto const& on) { each<GrowCrystals>(on, inside(f.extent()), next, f, syrup, t, rate, width); });
    }
    if (s.row("rank 5, rows of 5: orbitals, captured")) {
        constexpr int occupied = 5, empty = 53;
        Index const geometries = std::max<Index>(1, s.cells() / 2 / (occupied * occupied * empty * empty));
        Vec const box{geometries, empty, empty, occupied, occupied};
        auto const next = s.template output<double>(box);
        auto const amplitude = doubles(box), residual = doubles(box);
        auto const energy = doubles(Vec{geometries, occupied + empty});
        s.measure([&](auto const& on) { each<Amplitudes>(on, inside(box), next, amplitude, residual, energy); });
    }
    if (s.row("sparse rows of 3 to 37: an epidemic")) {
        constexpr int mean = FirstContact::mean;
        Index const n = s.cells() / mean, entries = mean * (n + 1);
        auto const risk = s.template output<float>(Vec{n});
        auto const first = s.indices(Vec{n + 1}, FirstContact{});
        auto const met = s.indices(Vec{entries}, Nearby{mean, 8000, static_cast<int>(n)});
        auto const hours = floats(Vec{entries}), load = floats(Vec{n}), immunity = floats(Vec{n});
        s.measure(
            [&](auto const& on) { each<Contagion>(on, inside(Vec{n}), risk, first, met, hours, load, immunity); });
    }
    if (s.row("wakes of 36 wind turbines, captured")) {
        constexpr int turbines = 36;
        Vec const box{s.work() / 60 / turbines, turbines};
        auto const power = s.template output<float>(box);
        auto const east = floats(box), north = floats(box);
        auto const thrust = floats(Vec{turbines});
        s.measure([&](auto const& on) { each<Wakes>(on, inside(box), power, east, north, thrust); });
    }
    if (s.row("an embankment in 14 slices")) {
        Vec const n{s.work() / 80};
        auto const safety = s.template output<double>(n);
        auto const weight = doubles(Vec{n[0], SlipCircle<ByHand>::slices});
        auto const radius = doubles(n), c = doubles(n), phi = doubles(n), wetness = doubles(n);
        s.measure([&](auto const& on) { each<SlipCircle>(on, inside(n), safety, weight, radius, c, phi, wetness); });
    }
    if (s.row("uneven work: drift of a spray")) {
        Vec const n{s.work() / 150};
        auto const drift = s.template output<double>(n), landed = s.template output<double>(n);
        auto const size = doubles(n), boom = doubles(n), wind = doubles(n), dryness = doubles(n);
        s.measure([&](auto const& on) { each<SprayDrift>(on, inside(n), drift, landed, size, boom, wind, dryness); });
    }
    if (s.row("array of structs: heat pumps, captured")) {
        Vec const n{s.cells() / 3};
        auto const houses = s.template output<House>(n);
        auto const frost = floats(n), sunshine = floats(n);
        s.measure([&](auto const& on) { each<HeatHouses>(on, inside(n), houses, frost, sunshine); });
    }
    if (s.row("16 bits to bytes: telephone calls")) {
        constexpr int samples = 160;
        Vec const box{2 * s.cells() / samples, samples};
        auto const encoded = s.template output<std::uint8_t>(box);
        auto const voice = s.template input<std::int16_t>(box);
        auto const announcement = s.template input<std::int16_t>(Vec{samples});
        auto const volume = s.template input<std::uint8_t>(Vec{box[0]});
        s.measure([&](auto const& on) { each<EncodeCalls>(on, inside(box), encoded, voice, announcement, volume); });
    }
    if (s.row("gather: railway fares")) {
        constexpr int stations = 640, zones = 9;
        Vec const n{s.cells() / 2}, holders{s.cells() / 16};
        auto const charged = s.template output<float>(n);
        auto const from = s.indices(n, AnyOf{stations, 1}), to = s.indices(n, AnyOf{stations, 2});
        auto const cards = s.indices(n, AnyOf{static_cast<int>(holders[0]), 3});
        auto const zoneOf = s.indices(Vec{stations}, AnyOf{zones, 4});
        auto const fare = floats(Vec{zones, zones});
        auto const cut = floats(holders), cap = floats(holders);
        s.measure(
            [&](auto const& on) { each<Fares>(on, inside(n), charged, from, to, cards, zoneOf, fare, cut, cap); });
    }
    if (s.row("reduction of structs: census, captured")) {
        Vec const n{s.cells() / 2};
        auto const wages = floats(n), benefits = floats(n), weight = floats(n);
        auto const dependants = s.indices(n, AnyOf{5, 5});
        s.measure([&](auto const& on) {
            total<HouseholdWelfare>(on, inside(n), Welfare{}, AddWelfare{}, wages, benefits, weight, dependants);
        });
    }
    if (s.row("misfit of a protein at rank 3")) {
        Index const n = s.side(s.cells(), 3);
        Vec const box{n, n, n / 2 + 1};
        auto const observed = floats(box), sigma = floats(box);
        auto const real = doubles(box), imaginary = doubles(box);
        s.measure([&](auto const& on) {
            total<DiffractionMisfit>(on, inside(box), 0.0, ferry::Plus{}, observed, sigma, real, imaginary);
        });
    }
    for (Index const n : {14, 45, 141, 447}) {
        if (s.row("time step, " + std::to_string(n) + " x " + std::to_string(5 * n) + " cells")) {
            Vec const box{n + 2, 5 * n + 2};
            auto const field = [&] { return s.template output<double>(box); };
            auto const depth = field(), cover = field(), surface = field(), speed = field(), drag = field();
            auto const u = field(), v = field(), nextU = field(), nextV = field(), fluxX = field(), fluxY = field();
            auto const peakSpeed = field(), peakDepth = field();
            auto const ground = doubles(box), roughness = doubles(box);
            auto const cells = inside(box, 1);
            s.measure([&](auto const& on) {
                each<SnowSurface>(on, inside(box), surface, ground, cover, depth);
                each<SnowFriction>(on, cells, speed, drag, u, v, depth, roughness);
                each<Slide>(on, cells, nextU, nextV, u, v, surface, drag);
                each<SnowFluxes>(on, cells, u, v, fluxX, fluxY, nextU, nextV, depth);
                each<GullySides>(on, inside(Vec{box[1]}), v, fluxY);
                each<MoveSnow>(on, cells, depth, fluxX, fluxY);
                each<Entrain>(on, cells, depth, cover, speed);
                each<RunOut>(on, inside(Vec{box[0]}, 1), depth, u);
                each<KeepPeak>(on, cells, peakSpeed, speed);
                each<KeepPeak>(on, cells, peakDepth, depth);
                total<SnowMomentum>(on, cells, 0.0, ferry::Plus{}, depth, speed);
            });
        }
    }
}

} // namespace apps::snow
