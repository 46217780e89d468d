// Other kernels of the same kinds. They show whether tuning carries over, until one of them guides a change.
#include "suite.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

namespace apps {

namespace math = ferry::math;

/// Drift waves at the edge of a tokamak: the rates of Hasegawa and Wakatani's model, with differences of eighth order.
template <class M>
struct DriftWaves {
    Out<M, double, 2> densityRate, vorticityRate;
    In<M, double, 2> density, vorticity, potential;
    In<M, double> profile;

    static constexpr int reach = 4;

    struct Derivatives {
        double x, y, laplacian;
    };

    FERRY_FN static Derivatives differentiate(In<M, double, 2> const& f, Int<M> y, Int<M> x) {
        constexpr double slope[reach + 1] = {0, 4.0 / 5, -1.0 / 5, 4.0 / 105, -1.0 / 280};
        constexpr double bend[reach + 1] = {-205.0 / 72, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560};
        Derivatives d{0, 0, 2 * bend[0] * f(y, x)};
        for (int k = 1; k <= reach; ++k) {
            d.x += slope[k] * (f(y, x + k) - f(y, x - k));
            d.y += slope[k] * (f(y + k, x) - f(y - k, x));
            d.laplacian += bend[k] * (f(y, x + k) + f(y, x - k) + f(y + k, x) + f(y - k, x));
        }
        return d;
    }

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr double adiabaticity = 0.7, diffusion = 0.02, viscosity = 0.03;
        Derivatives const n = differentiate(density, y, x), w = differentiate(vorticity, y, x);
        Derivatives const phi = differentiate(potential, y, x);
        double const coupling = adiabaticity * (potential(y, x) - density(y, x));
        densityRate(y, x) = coupling - (phi.x * n.y - phi.y * n.x) - profile(x) * phi.y + diffusion * n.laplacian;
        vorticityRate(y, x) = coupling - (phi.x * w.y - phi.y * w.x) + viscosity * w.laplacian;
    }
};

/// Focused ultrasound steepens in tissue of varying density, by Westervelt's equation with differences of sixth order.
template <class M>
struct Ultrasound {
    static constexpr int reach = 3;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, float, 3> next, In<M, float, 3> p,
                             In<M, float, 3> previous, In<M, float, 3> speed, In<M, float, 3> density) const {
        constexpr float a1 = 3.0F / 4, a2 = -3.0F / 20, a3 = 1.0F / 60;
        constexpr float b0 = -49.0F / 18, b1 = 3.0F / 2, b2 = -3.0F / 20, b3 = 1.0F / 90;
        constexpr float courant = 0.2F, nonlinearity = 0.04F, absorption = 0.01F;
        float const here = p(z, y, x), rho = density(z, y, x), c = speed(z, y, x);
        auto const along = [&](int k, int j, int i) {
            auto const at = [&](int n) { return p(z + n * k, y + n * j, x + n * i); };
            float const first = a1 * (at(1) - at(-1)) + a2 * (at(2) - at(-2)) + a3 * (at(3) - at(-3));
            float const second = b0 * here + b1 * (at(1) + at(-1)) + b2 * (at(2) + at(-2)) + b3 * (at(3) + at(-3));
            return second - first * (density(z + k, y + j, x + i) - density(z - k, y - j, x - i)) / (2 * rho);
        };
        float const spreading = courant * courant * c * c * (along(0, 0, 1) + along(0, 1, 0) + along(1, 0, 0));
        float const change = here - previous(z, y, x), steepening = 2 * nonlinearity / (rho * c * c);
        next(z, y, x) =
            here + change + (spreading + steepening * change * change - absorption * change) / (1 - steepening * here);
    }
};

/// Air in a hall of servers, on a lattice of 19 speeds with Smagorinsky's eddy viscosity. The racks let some through.
template <class M>
struct ServerHall {
    Out<M, float, 4> next;
    In<M, float, 4> now;
    In<M, float, 3> blockage;

    static constexpr int speeds = 19;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        constexpr int c[speeds][3] = {{0, 0, 0},  {1, 0, 0},   {-1, 0, 0},  {0, 1, 0},   {0, -1, 0},
                                      {0, 0, 1},  {0, 0, -1},  {1, 1, 0},   {-1, -1, 0}, {1, -1, 0},
                                      {-1, 1, 0}, {1, 0, 1},   {-1, 0, -1}, {1, 0, -1},  {-1, 0, 1},
                                      {0, 1, 1},  {0, -1, -1}, {0, 1, -1},  {0, -1, 1}};
        constexpr float molecular = 0.51F, smagorinsky = 0.16F;
        float f[speeds];
        float rho = 0, u[3] = {};
        for (int q = 0; q < speeds; ++q) {
            f[q] = now(q, z - c[q][2], y - c[q][1], x - c[q][0]);
            rho += f[q];
            for (int d = 0; d < 3; ++d) {
                u[d] += static_cast<float>(c[q][d]) * f[q];
            }
        }
        for (float& component : u) {
            component /= rho;
        }
        float const uu = u[0] * u[0] + u[1] * u[1] + u[2] * u[2];
        float equilibrium[speeds];
        float xx = 0, yy = 0, zz = 0, xy = 0, xz = 0, yz = 0;
        for (int q = 0; q < speeds; ++q) {
            auto const cx = static_cast<float>(c[q][0]), cy = static_cast<float>(c[q][1]);
            auto const cz = static_cast<float>(c[q][2]);
            float const weight = q == 0 ? 1.0F / 3 : (q < 7 ? 1.0F / 18 : 1.0F / 36);
            float const cu = cx * u[0] + cy * u[1] + cz * u[2];
            equilibrium[q] = weight * rho * (1 + 3 * cu + 4.5F * cu * cu - 1.5F * uu);
            float const off = f[q] - equilibrium[q];
            xx += cx * cx * off;
            yy += cy * cy * off;
            zz += cz * cz * off;
            xy += cx * cy * off;
            xz += cx * cz * off;
            yz += cy * cz * off;
        }
        float const stress = math::sqrt(2 * (xx * xx + yy * yy + zz * zz) + 4 * (xy * xy + xz * xz + yz * yz));
        float const omega =
            2 / (molecular + math::sqrt(molecular * molecular + 18 * smagorinsky * smagorinsky * stress / rho));
        float const solid = blockage(z, y, x) - 1;
        for (int q = 0; q < speeds; ++q) {
            int const back = q == 0 ? 0 : (q % 2 == 1 ? q + 1 : q - 1);
            next(q, z, y, x) = (1 - solid) * (f[q] + omega * (equilibrium[q] - f[q])) + solid * f[back];
        }
    }
};

/// A round of the estimate of each dairy bull's merit, from what his daughters yield beyond their herds and their dams.
template <class M>
struct ProveBulls {
    FERRY_FN void operator()(Int<M> bull, Out<M, double> merit, Out<M, double> reliability, In<M, int> firstDaughter,
                             In<M, int> herd, In<M, int> dam, In<M, float> milk, In<M, float> lactations,
                             In<M, double> herdLevel, In<M, double> damMerit, In<M, double> parentAverage) const {
        constexpr double varianceRatio = 14;
        int const begin = firstDaughter(bull), end = firstDaughter(bull + 1);
        double records = 0, surplus = 0;
        for (int cow = begin; cow < end; ++cow) {
            double const weight = lactations(cow);
            records += weight;
            surplus += weight * (2.0 * milk(cow) - herdLevel(herd(cow)) - 0.5 * damMerit(dam(cow)));
        }
        merit(bull) = (2 * surplus + varianceRatio * parentAverage(bull)) / (records + varianceRatio);
        reliability(bull) = records / (records + varianceRatio);
    }
};

/// From 6 to 42 daughters.
struct FirstDaughter {
    static constexpr int mean = 24;

    FERRY_FN int operator()(int bull) const { return mean * bull + static_cast<int>(hash(bull) % 19); }
};

/// The magnetisation that a shaped pulse of an MRI scanner leaves in each voxel of a slice, by Bloch's equations.
template <class M>
struct ExciteSpins {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, float, 2> transverse, Out<M, float, 2> longitudinal,
                             In<M, float, 2> coil, In<M, float, 2> offResonance, In<M, float, 2> t2, In<M, float> pulse,
                             In<M, float> gradient) const {
        constexpr float flip = 0.02F, dt = 0.01F, recovery = 0.001F;
        float const place = static_cast<float>(x) / static_cast<float>(coil.extent(1)) - 0.5F;
        float const decay = math::exp(-dt / t2(y, x));
        float mx = 0, my = 0, mz = 1;
        for (Int<M> t = 0; t < pulse.extent(0); ++t) {
            float const tip = flip * coil(y, x) * pulse(t);
            float const cosTip = 1 - 0.5F * tip * tip, sinTip = tip * (1 - tip * tip / 6);
            float const tipped = cosTip * my + sinTip * mz;
            mz = cosTip * mz - sinTip * my;
            mz += recovery * (1 - mz);
            float const turn = 0.4F * gradient(t) * place + dt * offResonance(y, x);
            float const cosTurn = math::cos(turn), sinTurn = math::sin(turn);
            my = decay * (cosTurn * tipped - sinTurn * mx);
            mx = decay * (cosTurn * mx + sinTurn * tipped);
        }
        transverse(y, x) = math::sqrt(mx * mx + my * my);
        longitudinal(y, x) = mz;
    }
};

/// Next month's demand for each spare part by Holt and Winters's smoothing, and how far off its past forecasts were.
template <class M>
struct ForecastDemand {
    Out<M, double> forecast, typicalError;
    In<M, double, 2> sold;
    In<M, double> agility;

    FERRY_FN void operator()(Int<M> part) const {
        constexpr int year = 12;
        constexpr double beta = 0.05, gamma = 0.2, damping = 0.95;
        auto const months = static_cast<int>(sold.extent(1));
        double const alpha = 0.15 * agility(part);
        double level = 0, trend = 0, squares = 0;
        for (int month = 0; month < year; ++month) {
            level += sold(part, month);
        }
        level /= year;
        double season[year];
        for (int month = 0; month < year; ++month) {
            season[month] = sold(part, month) - level;
        }
        for (int month = year; month < months; ++month) {
            double const error = sold(part, month) - (level + damping * trend + season[month % year]);
            level += damping * trend + alpha * error;
            trend = damping * trend + alpha * beta * error;
            season[month % year] += gamma * error;
            squares += error * error;
        }
        forecast(part) = level + damping * trend + season[months % year];
        typicalError(part) = math::sqrt(squares / (months - year));
    }
};

/// How rare so dry a season is at each place, from the series of the gamma distribution that fits its climate. Wet
/// seasons and steady climates need many more terms than others.
template <class M>
struct Drought {
    Out<M, double, 2> chance;
    In<M, double, 2> rain, usualRain, steadiness;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr int mostTerms = 1000;
        double const shape = 2 * math::pow(steadiness(y, x), 6.0);
        double const amount = shape * rain(y, x) / usualRain(y, x);
        double term = 1 / shape, sum = term;
        for (int n = 1; n < mostTerms && term > 1e-14 * sum; ++n) {
            term *= amount / (shape + n);
            sum += term;
        }
        double const logGamma = (shape - 0.5) * math::log(shape) - shape + 0.5 * math::log(2 * math::pi<double>) +
                                (1 - 1 / (30 * shape * shape)) / (12 * shape);
        chance(y, x) = math::min(sum * math::exp(shape * math::log(amount) - amount - logGamma), 1.0);
    }
};

/// A place and a speed along one axis, with their covariance.
struct Estimate {
    double place, speed, placeVariance, covariance, speedVariance;
};

struct Ship {
    using Scalar = double;
    Estimate east, north;
    double surprise;
};

struct Sighting {
    using Scalar = float;
    float east, north, accuracy, interval;
};

/// Kalman's filter brings the track of each ship up to its latest sighting, and notes how unexpected that was.
template <class M>
struct TrackShips {
    /// Returns the squared innovation over its variance.
    FERRY_FN static double update(Estimate& e, double seen, double variance, double dt) {
        constexpr double manoeuvre = 0.3;
        e.place += dt * e.speed;
        e.placeVariance += dt * (2 * e.covariance + dt * (e.speedVariance + manoeuvre * dt / 3));
        e.covariance += dt * (e.speedVariance + manoeuvre * dt / 2);
        e.speedVariance += manoeuvre * dt;
        double const innovation = seen - e.place, spread = e.placeVariance + variance;
        double const placeGain = e.placeVariance / spread, speedGain = e.covariance / spread;
        e.place += placeGain * innovation;
        e.speed += speedGain * innovation;
        e.speedVariance -= speedGain * e.covariance;
        e.covariance *= 1 - placeGain;
        e.placeVariance *= 1 - placeGain;
        return innovation * innovation / spread;
    }

    FERRY_FN void operator()(Int<M> i, Out<M, Ship> ships, In<M, Sighting> sightings) const {
        Ship& ship = ships(i);
        Sighting const seen = sightings(i);
        double const variance = 4.0 * seen.accuracy * seen.accuracy;
        double const east = update(ship.east, seen.east, variance, seen.interval);
        double const north = update(ship.north, seen.north, variance, seen.interval);
        ship.surprise += 0.02 * (east + north - ship.surprise);
    }
};

/// Puts a backdrop where a studio's picture is green, and takes the green spill off the rest.
template <class M>
struct GreenScreen {
    Out<M, std::uint8_t, 3> mixed;
    In<M, std::uint8_t, 3> studio, backdrop;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr int tolerance = 12, hardness = 5;
        int const red = studio(y, x, 0), green = studio(y, x, 1), blue = studio(y, x, 2);
        int const limit = math::max(red, blue);
        int const key = math::clamp(hardness * (green - limit - tolerance), 0, 255);
        int const front[3] = {red, math::min(green, limit), blue};
        for (int c = 0; c < 3; ++c) {
            mixed(y, x, c) = static_cast<std::uint8_t>((front[c] * (255 - key) + backdrop(y, x, c) * key + 127) / 255);
        }
    }
};

/// What is left of each sample of a microwave telescope's detectors, once a polarised map of the sky is taken away.
template <class M>
struct SubtractSky {
    FERRY_FN void operator()(Int<M> detector, Int<M> t, Out<M, float, 2> residual, In<M, float, 2> signal,
                             In<M, int, 2> pointing, In<M, float> skyI, In<M, float> skyQ, In<M, float> skyU,
                             In<M, float> plateCos, In<M, float> plateSin, In<M, float> gain) const {
        constexpr float efficiency = 0.45F;
        int const pixel = pointing(detector, t);
        float const handedness = detector % 2 == 0 ? efficiency : -efficiency;
        float const polarised = skyQ(pixel) * plateCos(t) + skyU(pixel) * plateSin(t);
        residual(detector, t) = signal(detector, t) - gain(detector) * (skyI(pixel) + handedness * polarised);
    }
};

/// The telescope sweeps to and fro across a square map while the sky rises. Each detector looks a little aside.
struct Sweep {
    int samples, side;

    FERRY_FN int operator()(int i) const {
        int const t = i % samples, phase = t % (2 * side);
        auto const aside = static_cast<int>(hash(i / samples) % side);
        int const column = phase < side ? phase : 2 * side - 1 - phase;
        return (aside + column / 3 + t / side) % side * side + column;
    }
};

/// The energy of sound in each octave diffuses through a concert hall, and the air and the furnishings absorb it.
template <class M>
struct Reverberate {
    Out<M, float, 4> next;
    In<M, float, 4> energy;
    In<M, float, 3> furnishing;
    In<M, float> scattering, airLoss, fabricLoss;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Int<M> octave) const {
        float const here = energy(z, y, x, octave);
        float const around = energy(z, y, x - 1, octave) + energy(z, y, x + 1, octave) + energy(z, y - 1, x, octave) +
                             energy(z, y + 1, x, octave) + energy(z - 1, y, x, octave) + energy(z + 1, y, x, octave);
        float const lost = 0.002F * airLoss(octave) + 0.01F * furnishing(z, y, x) * fabricLoss(octave);
        next(z, y, x, octave) = (here + 0.07F * scattering(octave) * (around - 6 * here)) / (1 + lost);
    }
};

/// The weight of fish of each age that each fleet lands from each ground under each plan, by Baranov's equation.
template <class M>
struct Landings : MixedShapes {
    FERRY_FN void operator()(Int<M> plan, Int<M> species, Int<M> ground, Int<M> fleet, Int<M> age,
                             Out<M, double, 5> landed, In<M, double, 4> stock, In<M, double, 4> mortality,
                             In<M, double, 3> effort, In<M, double, 3> selectivity, In<M, double, 2> weight) const {
        constexpr double catchability = 0.02;
        constexpr int youngestKept = 2;
        double const fishing = catchability * effort(plan, ground, fleet) * selectivity(species, fleet, age);
        double const z = mortality(plan, species, ground, age);
        double const caught = stock(plan, species, ground, age) * fishing / z * (1 - math::exp(-z));
        landed(plan, species, ground, fleet, age) = age < youngestKept ? 0 : caught * weight(species, age);
    }
};

/// What a simulation of a cluster of stars reports after each step.
struct Cluster {
    using Scalar = double;
    double mass, kinetic, potential, spin[3], farthest;
};

struct JoinClusters {
    FERRY_FN Cluster operator()(Cluster const& a, Cluster const& b) const {
        return {a.mass + b.mass,
                a.kinetic + b.kinetic,
                a.potential + b.potential,
                {a.spin[0] + b.spin[0], a.spin[1] + b.spin[1], a.spin[2] + b.spin[2]},
                math::max(a.farthest, b.farthest)};
    }
};

/// One star's part of it, in Plummer's potential about the cluster's centre.
template <class M>
struct WeighStar {
    In<M, double, 2> position, velocity;
    In<M, double> mass;

    FERRY_FN Cluster operator()(Int<M> star) const {
        constexpr double core = 0.3;
        double const m = mass(star);
        double const x = position(star, 0) - 1.2, y = position(star, 1) - 1.4, z = position(star, 2) - 1.9;
        double const vx = velocity(star, 0), vy = velocity(star, 1), vz = velocity(star, 2);
        double const r2 = x * x + y * y + z * z;
        return {m,
                0.5 * m * (vx * vx + vy * vy + vz * vz),
                -m / math::sqrt(r2 + core * core),
                {m * (y * vz - z * vy), m * (z * vx - x * vz), m * (x * vy - y * vx)},
                math::sqrt(r2)};
    }
};

/// The carbon dioxide in each cell of an aquifer where it is stored: as a gas in the pores, and dissolved in the brine.
template <class M>
struct StoredCarbon {
    FERRY_FN double operator()(Int<M> layer, Int<M> y, Int<M> x, In<M, float, 3> pressure, In<M, float, 3> saturation,
                               In<M, float, 3> porosity, In<M, double> temperature, In<M, double> thickness) const {
        constexpr double rockCompressibility = 0.004, attraction = 0.25, henry = 0.03;
        double const p = pressure(layer, y, x), gas = saturation(layer, y, x) - 1.0, t = temperature(layer);
        double const pores = 0.12 * porosity(layer, y, x) * (1 + rockCompressibility * p) * thickness(layer);
        double const gasDensity = p / (t - attraction * p / t);
        double const dissolved = henry * p * math::exp(1 / t - 1);
        return pores * (gas * gasDensity + (1 - gas) * dissolved);
    }
};

// The kernels of a step of a fire on a heath. The wind blows mostly along x, temperatures are multiples of the air's,
// and the outermost cells hold boundary values.

inline constexpr double fireStep = 0.01;

/// The rate at which the wind takes `f` from a cell, by upwind differences.
template <class Field, class I>
FERRY_FN double blownAway(Field const& f, I y, I x, double u, double v) {
    double const alongX = u > 0 ? f(y, x) - f(y, x - 1) : f(y, x + 1) - f(y, x);
    double const alongY = v > 0 ? f(y, x) - f(y - 1, x) : f(y + 1, x) - f(y, x);
    return u * alongX + v * alongY;
}

/// Hot ground drives air up.
template <class M>
struct Updraught {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> rising, In<M, double, 2> heat) const {
        rising(y, x) = math::sqrt(0.1 + math::max(heat(y, x) - 1, 0.0));
    }
};

/// The wind near the ground is drawn uphill, and towards the rising air.
template <class M>
struct Indraught {
    Out<M, double, 2> u, v;
    In<M, double, 2> rising, terrain;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr double breezeX = 0.8, breezeY = 0.1, suction = 0.6, upslope = 0.3;
        u(y, x) = breezeX + suction * (rising(y, x + 1) - rising(y, x - 1)) +
                  upslope * (terrain(y, x + 1) - terrain(y, x - 1));
        v(y, x) = breezeY + suction * (rising(y + 1, x) - rising(y - 1, x)) +
                  upslope * (terrain(y + 1, x) - terrain(y - 1, x));
    }
};

/// Water boils out of the heather, which takes up a little again from the air.
template <class M>
struct DryHeather {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> damp, Out<M, double, 2> boiling,
                             In<M, double, 2> heat) const {
        constexpr double boilingPoint = 1.27;
        double const rate = 1.5 * damp(y, x) * math::max(heat(y, x) - boilingPoint, 0.0);
        boiling(y, x) = rate;
        damp(y, x) += fireStep * (0.01 * (0.2 - damp(y, x)) - rate);
    }
};

/// It burns by Arrhenius's law, faster in the wind and slower while it is damp.
template <class M>
struct BurnHeather {
    Out<M, double, 2> fuel, burning;
    In<M, double, 2> heat, damp, u, v;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr double frequency = 6, activation = 5;
        double const fanning = 1 + 0.5 * math::sqrt(u(y, x) * u(y, x) + v(y, x) * v(y, x));
        burning(y, x) = frequency * fuel(y, x) * fanning * math::exp(-activation / heat(y, x)) / (1 + damp(y, x));
        fuel(y, x) -= fireStep * burning(y, x);
    }
};

/// Flames radiate, and smoke screens some of it.
template <class M>
struct Radiate {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> glow, In<M, double, 2> heat,
                             In<M, double, 2> smoke) const {
        double const squared = heat(y, x) * heat(y, x);
        glow(y, x) = 0.02 * (squared * squared - 1) / (1 + 0.3 * smoke(y, x));
    }
};

/// The balance of heat.
template <class M>
struct SpreadFire {
    Out<M, double, 2> nextHeat;
    In<M, double, 2> heat, glow, burning, boiling, u, v;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr double release = 1.2, latent = 0.15, cooling = 0.2;
        double const received = glow(y, x - 1) + glow(y, x + 1) + glow(y - 1, x) + glow(y + 1, x) - 4 * glow(y, x);
        double const made = release * burning(y, x) - latent * boiling(y, x) - cooling * (heat(y, x) - 1);
        nextHeat(y, x) = heat(y, x) + fireStep * (received + made - blownAway(heat, y, x, u(y, x), v(y, x)));
    }
};

/// Smoke drifts with the wind until the rising air lifts it away.
template <class M>
struct DriftSmoke {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> nextSmoke, In<M, double, 2> smoke,
                             In<M, double, 2> burning, In<M, double, 2> rising, In<M, double, 2> u,
                             In<M, double, 2> v) const {
        double const gained = 0.5 * burning(y, x) - 0.2 * rising(y, x) * smoke(y, x);
        nextSmoke(y, x) = smoke(y, x) + fireStep * (gained - blownAway(smoke, y, x, u(y, x), v(y, x)));
    }
};

/// Takes over the new values, and adds to the heat that the seeds in the soil have had to bear.
template <class M>
struct ScorchSoil {
    Out<M, double, 2> heat, smoke, scorch;
    In<M, double, 2> nextHeat, nextSmoke;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr double lethal = 1.4;
        heat(y, x) = nextHeat(y, x);
        smoke(y, x) = nextSmoke(y, x);
        if (heat(y, x) > lethal) {
            scorch(y, x) += fireStep * (heat(y, x) - lethal);
        }
    }
};

/// Cool air with a little haze enters upwind, and whatever reaches the far end leaves.
template <class M>
struct UpwindAndDownwind {
    FERRY_FN void operator()(Int<M> y, Out<M, double, 2> heat, Out<M, double, 2> smoke) const {
        Int<M> const end = heat.extent(1) - 1;
        heat(y, 0) = 1;
        smoke(y, 0) = 0.01;
        heat(y, end) = heat(y, end - 1);
        smoke(y, end) = smoke(y, end - 1);
    }
};

/// A firebreak along each flank takes half of the excess heat.
template <class M>
struct Firebreaks {
    Out<M, double, 2> heat, smoke;

    FERRY_FN void operator()(Int<M> x) const {
        Int<M> const end = heat.extent(0) - 1;
        heat(0, x) = 0.5 * (1 + heat(1, x));
        heat(end, x) = 0.5 * (1 + heat(end - 1, x));
        smoke(0, x) = smoke(1, x);
        smoke(end, x) = smoke(end - 1, x);
    }
};

/// The power that a satellite sees through the smoke.
template <class M>
struct FirePower {
    FERRY_FN double operator()(Int<M> y, Int<M> x, In<M, double, 2> burning, In<M, double, 2> smoke) const {
        return burning(y, x) / (1 + smoke(y, x));
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    auto const floats = [&](auto const& extent) { return s.template input<float>(extent); };
    auto const doubles = [&](auto const& extent) { return s.template input<double>(extent); };
    if (s.row("drift waves, eighth order, captured")) {
        constexpr int reach = DriftWaves<ByHand>::reach;
        Index const n = s.side(s.cells() / 8, 2);
        Vec const box{2 * n + 2 * reach, n + 2 * reach};
        auto const densityRate = s.template output<double>(box), vorticityRate = s.template output<double>(box);
        auto const density = doubles(box), vorticity = doubles(box), potential = doubles(box);
        auto const profile = doubles(Vec{box[1]});
        s.measure([&](auto const& on) {
            each<DriftWaves>(on, inside(box, reach), densityRate, vorticityRate, density, vorticity, potential,
                             profile);
        });
    }
    if (s.row("focused ultrasound, sixth order")) {
        constexpr int reach = Ultrasound<ByHand>::reach;
        Index const n = s.side(s.cells() / 3, 3);
        auto const box = Vec{2 * n, n, n} + 2 * reach;
        auto const next = s.template output<float>(box);
        auto const now = floats(box), previous = floats(box), speed = floats(box), density = floats(box);
        s.measure(
            [&](auto const& on) { each<Ultrasound>(on, inside(box, reach), next, now, previous, speed, density); });
    }
    if (s.row("lattice-Boltzmann D3Q19 LES, captured")) {
        Index const n = s.side(s.cells() / 60, 3);
        auto const box = Vec{n, 2 * n, 3 * n} + 2;
        auto const next = s.template output<float>(Vec{ServerHall<ByHand>::speeds, box[0], box[1], box[2]});
        auto const now = floats(next.extent());
        auto const blockage = floats(box);
        s.measure([&](auto const& on) { each<ServerHall>(on, inside(box, 1), next, now, blockage); });
    }
    if (s.row("sparse rows of 6 to 42: dairy bulls")) {
        constexpr int mean = FirstDaughter::mean, perHerd = 120, perDam = 3;
        Vec const n{s.cells() / 32}, cows{mean * (n[0] + 1)}, herds{cows[0] / perHerd}, dams{cows[0] / perDam};
        auto const merit = s.template output<double>(n), reliability = s.template output<double>(n);
        auto const first = s.indices(n + 1, FirstDaughter{});
        auto const herd = s.indices(cows, Nearby{perHerd, 400, static_cast<int>(herds[0])});
        auto const dam = s.indices(cows, Nearby{perDam, 8000, static_cast<int>(dams[0])});
        auto const milk = floats(cows), lactations = floats(cows);
        auto const herdLevel = doubles(herds), damMerit = doubles(dams), parents = doubles(n);
        s.measure([&](auto const& on) {
            each<ProveBulls>(on, inside(n), merit, reliability, first, herd, dam, milk, lactations, herdLevel, damMerit,
                             parents);
        });
    }
    if (s.row("an MRI pulse of 32 samples")) {
        auto const box = Vec<2>::all(s.side(s.work() / 150, 2));
        Vec const samples{32};
        auto const transverse = s.template output<float>(box), longitudinal = s.template output<float>(box);
        auto const coil = floats(box), offResonance = floats(box), t2 = floats(box);
        auto const pulse = floats(samples), gradient = floats(samples);
        s.measure([&](auto const& on) {
            each<ExciteSpins>(on, inside(box), transverse, longitudinal, coil, offResonance, t2, pulse, gradient);
        });
    }
    if (s.row("demand over 60 months, captured")) {
        constexpr int months = 60;
        Vec const n{s.cells() / 40};
        auto const forecast = s.template output<double>(n), error = s.template output<double>(n);
        auto const sold = doubles(Vec{n[0], months});
        auto const agility = doubles(n);
        s.measure([&](auto const& on) { each<ForecastDemand>(on, inside(n), forecast, error, sold, agility); });
    }
    if (s.row("uneven work: droughts, captured")) {
        Index const n = s.side(s.work() / 240, 2);
        Vec const box{n, 2 * n};
        auto const chance = s.template output<double>(box);
        auto const rain = doubles(box), usual = doubles(box), steadiness = doubles(box);
        s.measure([&](auto const& on) { each<Drought>(on, inside(box), chance, rain, usual, steadiness); });
    }
    if (s.row("array of structs: tracks of ships")) {
        Vec const n{s.cells() / 8};
        auto const ships = s.template output<Ship>(n);
        auto const sightings = s.template input<Sighting>(n);
        s.measure([&](auto const& on) { each<TrackShips>(on, inside(n), ships, sightings); });
    }
    if (s.row("bytes: a green screen, captured")) {
        Index const n = s.side(s.cells() / 144, 2);
        Vec const picture{9 * n, 16 * n};
        auto const mixed = s.template output<std::uint8_t>(Vec{picture[0], picture[1], 3});
        auto const studio = s.template input<std::uint8_t>(mixed.extent());
        auto const backdrop = s.template input<std::uint8_t>(mixed.extent());
        s.measure([&](auto const& on) { each<GreenScreen>(on, inside(picture), mixed, studio, backdrop); });
    }
    if (s.row("gather: a map of the microwave sky")) {
        constexpr int detectors = 150;
        Index const side = s.side(s.cells() / 12, 2);
        Vec const samples{s.cells() / detectors}, pixels{side * side};
        Vec const box{detectors, samples[0]};
        auto const residual = s.template output<float>(box);
        auto const signal = floats(box);
        auto const pointing = s.indices(box, Sweep{static_cast<int>(samples[0]), static_cast<int>(side)});
        auto const i = floats(pixels), q = floats(pixels), u = floats(pixels);
        auto const plateCos = floats(samples), plateSin = floats(samples), gain = floats(Vec{detectors});
        s.measure([&](auto const& on) {
            each<SubtractSky>(on, inside(box), residual, signal, pointing, i, q, u, plateCos, plateSin, gain);
        });
    }
    if (s.row("rank 4, rows of 8: echoes, captured")) {
        constexpr int octaves = 8;
        Index const n = s.side(s.cells() / octaves / 3, 3);
        auto const box = Vec{n, 2 * n, 2 * n} + 2;
        auto const next = s.template output<float>(Vec{box[0], box[1], box[2], octaves});
        auto const energy = floats(next.extent());
        auto const furnishing = floats(box);
        auto const scattering = floats(Vec{octaves}), air = floats(Vec{octaves}), fabric = floats(Vec{octaves});
        Range<4> const hall{Vec<4>{1, 1, 1, 0}, Vec<4>{box[0] - 1, box[1] - 1, box[2] - 1, octaves}};
        s.measure(
            [&](auto const& on) { each<Reverberate>(on, hall, next, energy, furnishing, scattering, air, fabric); });
    }
    if (s.row("rank 5, rows of 11: fisheries")) {
        constexpr int species = 14, grounds = 25, fleets = 6, ages = 11;
        Index const plans = std::max<Index>(1, s.cells() / 2 / (species * grounds * fleets * ages));
        Vec const box{plans, species, grounds, fleets, ages};
        auto const landed = s.template output<double>(box);
        auto const stock = doubles(Vec{plans, species, grounds, ages}), mortality = doubles(stock.extent());
        auto const effort = doubles(Vec{plans, grounds, fleets}), selectivity = doubles(Vec{species, fleets, ages});
        auto const weight = doubles(Vec{species, ages});
        s.measure([&](auto const& on) {
            each<Landings>(on, inside(box), landed, stock, mortality, effort, selectivity, weight);
        });
    }
    if (s.row("reduction of structs: stars, captured")) {
        Vec const n{s.cells() / 4};
        auto const position = doubles(Vec{n[0], 3}), velocity = doubles(Vec{n[0], 3});
        auto const mass = doubles(n);
        s.measure([&](auto const& on) {
            total<WeighStar>(on, inside(n), Cluster{}, JoinClusters{}, position, velocity, mass);
        });
    }
    if (s.row("carbon in an aquifer at rank 3")) {
        constexpr int layers = 45;
        Index const n = s.side(s.cells() / layers, 2);
        Vec const box{layers, n, n};
        auto const pressure = floats(box), saturation = floats(box), porosity = floats(box);
        auto const temperature = doubles(Vec{layers}), thickness = doubles(Vec{layers});
        s.measure([&](auto const& on) {
            total<StoredCarbon>(on, inside(box), 0.0, ferry::Plus{}, pressure, saturation, porosity, temperature,
                                thickness);
        });
    }
    for (Vec<2> const& heath : {Vec{28, 36}, Vec{88, 114}, Vec{280, 360}, Vec{875, 1150}}) {
        if (s.row("time step, a fire, " + std::to_string(heath[0]) + " x " + std::to_string(heath[1]) + " cells")) {
            auto const box = heath + 2;
            auto const field = [&] { return s.template output<double>(box); };
            auto const heat = field(), smoke = field(), fuel = field(), damp = field(), scorch = field();
            auto const rising = field(), u = field(), v = field(), boiling = field(), burning = field(), glow = field();
            auto const nextHeat = field(), nextSmoke = field();
            auto const terrain = doubles(box);
            auto const all = inside(box), cells = inside(box, 1);
            s.measure([&](auto const& on) {
                each<Updraught>(on, all, rising, heat);
                each<Indraught>(on, cells, u, v, rising, terrain);
                each<DryHeather>(on, cells, damp, boiling, heat);
                each<BurnHeather>(on, cells, fuel, burning, heat, damp, u, v);
                each<Radiate>(on, all, glow, heat, smoke);
                each<SpreadFire>(on, cells, nextHeat, heat, glow, burning, boiling, u, v);
                each<DriftSmoke>(on, cells, nextSmoke, smoke, burning, rising, u, v);
                each<ScorchSoil>(on, cells, heat, smoke, scorch, nextHeat, nextSmoke);
                each<UpwindAndDownwind>(on, inside(Vec{box[0]}, 1), heat, smoke);
                each<Firebreaks>(on, inside(Vec{box[1]}), heat, smoke);
                total<FirePower>(on, cells, 0.0, ferry::Plus{}, burning, smoke);
            });
        }
    }
}

} // namespace apps

int main(int argc, char** argv) {
    return apps::run("held out", argc, argv, [](auto& suite) { apps::rows(suite); });
}
