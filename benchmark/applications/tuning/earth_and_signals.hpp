// Kernels of the earth, of signals and of solar cells: a part of the tuning set.
#pragma once

#include "../suite.hpp"

#include <cstdint>
#include <string>

namespace apps::earth {

namespace math = ferry::math;

/// Sound in a jet: the Euler equations, linearised about a parallel shear flow, with differences of tenth order.
template <class M>
struct JetNoise {
    Out<M, double, 2> uRate, vRate, pRate;
    In<M, double, 2> u, v, p;
    In<M, double> meanSpeed, meanDensity;

    static constexpr int reach = 5;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr double weights[reach] = {5.0 / 6, -5.0 / 21, 5.0 / 84, -5.0 / 504, 1.0 / 1260};
        constexpr double stiffness = 1.4;
        double ux = 0, vx = 0, px = 0, vy = 0, py = 0, shear = 0;
        for (int n = 1; n <= reach; ++n) {
            double const w = weights[n - 1];
            ux += w * (u(y, x + n) - u(y, x - n));
            vx += w * (v(y, x + n) - v(y, x - n));
            px += w * (p(y, x + n) - p(y, x - n));
            vy += w * (v(y + n, x) - v(y - n, x));
            py += w * (p(y + n, x) - p(y - n, x));
            shear += w * (meanSpeed(y + n) - meanSpeed(y - n));
        }
        uRate(y, x) = -meanSpeed(y) * ux - v(y, x) * shear - px / meanDensity(y);
        vRate(y, x) = -meanSpeed(y) * vx - py / meanDensity(y);
        pRate(y, x) = -meanSpeed(y) * px - stiffness * (ux + vy);
    }
};

/// A Jacobi sweep for the pressure in an oil reservoir, whose rock lets less through vertically.
template <class M>
struct Reservoir {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, float, 3> next, In<M, float, 3> pressure,
                             In<M, float, 3> permeability, In<M, float, 3> porosity, In<M, float, 3> before) const {
        constexpr float compressibility = 0.4F, vertical = 0.1F, head = 0.05F;
        float const here = permeability(z, y, x);
        auto const face = [here](float there) { return 2 * here * there / (here + there); };
        float const west = face(permeability(z, y, x - 1)), east = face(permeability(z, y, x + 1));
        float const south = face(permeability(z, y - 1, x)), north = face(permeability(z, y + 1, x));
        float const up = vertical * face(permeability(z - 1, y, x));
        float const down = vertical * face(permeability(z + 1, y, x));
        float const storage = compressibility * porosity(z, y, x);
        float const sum = storage * before(z, y, x) + west * pressure(z, y, x - 1) + east * pressure(z, y, x + 1) +
                          south * pressure(z, y - 1, x) + north * pressure(z, y + 1, x) +
                          up * (pressure(z - 1, y, x) + head) + down * (pressure(z + 1, y, x) - head);
        next(z, y, x) = sum / (storage + west + east + south + north + up + down);
    }
};

/// A thin gas in a microchannel, on a D2Q21 lattice with an equilibrium of third order. Thinner gas collides less.
template <class M>
struct ThinGas {
    Out<M, double, 3> next;
    In<M, double, 3> now;

    static constexpr int speeds = 21;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr int cx[speeds] = {0, 1, 0, -1, 0, 1, -1, -1, 1, 2, 0, -2, 0, 2, -2, -2, 2, 3, 0, -3, 0};
        constexpr int cy[speeds] = {0, 0, 1, 0, -1, 1, 1, -1, -1, 0, 2, 0, -2, 2, 2, -2, -2, 0, 3, 0, -3};
        constexpr double ofShell[] = {91.0 / 324, 1.0 / 12, 2.0 / 27, 7.0 / 360, 1.0 / 432, 1.0 / 1620};
        constexpr double coldness = 1.5, viscosity = 12;
        double f[speeds];
        double density = 0, u = 0, v = 0;
        for (int i = 0; i < speeds; ++i) {
            f[i] = now(i, y - cy[i], x - cx[i]);
            density += f[i];
            u += cx[i] * f[i];
            v += cy[i] * f[i];
        }
        u /= density;
        v /= density;
        double const rate = 1 / (0.5 + coldness * viscosity / density);
        double const uu = coldness * (u * u + v * v);
        for (int i = 0; i < speeds; ++i) {
            double const cu = coldness * (cx[i] * u + cy[i] * v);
            double const series = 1 + cu + 0.5 * (cu * cu - uu) + cu * (cu * cu - 3 * uu) / 6;
            next(i, y, x) = f[i] + rate * (ofShell[(i + 3) / 4] * density * series - f[i]);
        }
    }
};

/// The neutrons that fission and scattering put into each energy group of each cell of a reactor's core.
template <class M>
struct GroupSource : MixedShapes {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Int<M> group, Out<M, double, 4> source,
                             In<M, double, 4> flux, In<M, int, 3> materials, In<M, double, 3> scattering,
                             In<M, double, 2> yield, In<M, double> spectrum) const {
        constexpr double multiplication = 1.02;
        int const material = materials(z, y, x);
        double born = 0, scattered = 0;
        for (Int<M> from = 0; from < flux.extent(3); ++from) {
            born += yield(material, from) * flux(z, y, x, from);
            if (from != group) {
                scattered += scattering(material, group, from) * flux(z, y, x, from);
            }
        }
        source(z, y, x, group) = spectrum(group) * born / multiplication + scattered;
    }
};

/// Entries below `count`, each of which holds for `run` positions.
struct Runs {
    unsigned run, count;

    FERRY_FN int operator()(int i) const { return static_cast<int>(hash(i / run) % count); }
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

/// What each parity check of an LDPC code tells its bits, by the scaled min-sum rule.
template <class M>
struct CheckParity {
    FERRY_FN void operator()(Int<M> check, Out<M, float> replies, In<M, int> firstEdge, In<M, int> bits,
                             In<M, float> belief, In<M, float> lastReplies) const {
        Int<M> const begin = firstEdge(check), end = firstEdge(check + 1);
        float least = 1e30F, second = 1e30F;
        bool odd = false;
        for (Int<M> edge = begin; edge < end; ++edge) {
            float const heard = belief(bits(edge)) - lastReplies(edge);
            odd = odd != (heard < 0);
            second = math::min(second, math::max(least, math::abs(heard)));
            least = math::min(least, math::abs(heard));
        }
        for (Int<M> edge = begin; edge < end; ++edge) {
            float const heard = belief(bits(edge)) - lastReplies(edge);
            replies(edge) = (odd != (heard < 0) ? -0.75F : 0.75F) * (math::abs(heard) > least ? least : second);
        }
    }
};

/// From 4 to 16 bits.
struct FirstEdge {
    FERRY_FN int operator()(int check) const { return 10 * check + static_cast<int>(hash(check) % 7); }
};

/// The share of the sky that is seen from each point of a terrain, from the horizon in eight directions.
template <class M>
struct SkyView {
    Out<M, float, 2> visible;
    In<M, float, 2> elevation;

    static constexpr int radius = 14;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr int dx[] = {1, 1, 0, -1, -1, -1, 0, 1}, dy[] = {0, 1, 1, 1, 0, -1, -1, -1};
        float hidden = 0;
        for (int d = 0; d < 8; ++d) {
            float const stride = d % 2 == 0 ? 0.5F : 0.7071068F;
            float steepest = 0;
            for (int step = 1; step <= radius; ++step) {
                float const rise = elevation(y + step * dy[d], x + step * dx[d]) - elevation(y, x);
                steepest = math::max(steepest, rise / (static_cast<float>(step) * stride));
            }
            hidden += steepest / math::sqrt(1 + steepest * steepest);
        }
        visible(y, x) = 1 - hidden / 8;
    }
};

/// Splits each mixture into liquid and vapour: Wilson's ratios, and Newton's method on the Rachford-Rice equation.
template <class M>
struct Flash {
    static constexpr int components = 9;

    FERRY_FN void operator()(Int<M> i, Out<M, double> vapour, Out<M, double, 2> liquid, In<M, double, 2> feed,
                             In<M, double> temperature, In<M, double> pressure, In<M, double> criticalTemperature,
                             In<M, double> criticalPressure) const {
        double excess[components];
        for (int c = 0; c < components; ++c) {
            double const reduced = (1.2 + 0.2 * temperature(i)) / criticalTemperature(c);
            excess[c] = criticalPressure(c) / pressure(i) * math::exp(6 * (1 - 1 / reduced)) - 1;
        }
        double share = 0.5;
        for (int iteration = 0; iteration < 6; ++iteration) {
            double residual = 0, slope = 0;
            for (int c = 0; c < components; ++c) {
                double const term = excess[c] / (1 + share * excess[c]);
                residual += feed(i, c) * term;
                slope -= feed(i, c) * term * term;
            }
            share = math::clamp(share - residual / slope, 0.0, 1.0);
        }
        vapour(i) = share;
        for (int c = 0; c < components; ++c) {
            liquid(i, c) = feed(i, c) / (1 + share * excess[c]);
        }
    }
};

/// The rate of earthquakes at each event of a catalogue, which the earlier ones of its sequence raise by Omori's law.
template <class M>
struct Aftershocks {
    Out<M, double> logRate;
    In<M, int> mainShock;
    In<M, double> wait, productivity, east, north;

    FERRY_FN void operator()(Int<M> event) const {
        constexpr double background = 0.02, delay = 0.01, decay = 1.15, core = 0.04;
        double rate = background, elapsed = 0;
        for (Int<M> earlier = event - 1; earlier >= mainShock(event); --earlier) {
            elapsed += wait(earlier);
            double const dx = east(event) - east(earlier), dy = north(event) - north(earlier);
            double const squared = dx * dx + dy * dy + core;
            rate += productivity(earlier) * math::pow(elapsed + delay, -decay) * core / (squared * squared);
        }
        logRate(event) = math::log(rate);
    }
};

/// Sequences have up to 12 events, but about one stretch of 160 events in seven is a single sequence.
struct MainShocks {
    FERRY_FN int operator()(int event) const {
        constexpr int stretch = 160;
        unsigned const bits = hash(event / stretch + 1);
        int const length = bits % 7 == 0 ? stretch : 1 + static_cast<int>((bits >> 8U) % 12);
        return event - event % stretch % length;
    }
};

struct Car {
    using Scalar = double;
    double x, y, heading, forward, sideways, yawRate;
};

/// Advances each trial of a predictive controller: a single-track model of a car, whose tyres saturate.
template <class M>
struct Drive {
    FERRY_FN void operator()(Int<M> i, Out<M, Car> cars, In<M, double> wheel, In<M, double> throttle) const {
        constexpr double dt = 0.01, toFront = 1.2, toRear = 1.5, gyration = 1.7, grip = 4.5, drag = 0.02;
        auto const tyre = [](double slip) { return -grip * slip / math::sqrt(0.01 + slip * slip); };
        Car car = cars(i);
        double const steer = 0.1 * (wheel(i) - 1.45);
        double const rolling = math::max(car.forward, 1.0);
        double const front = tyre((car.sideways + toFront * car.yawRate) / rolling - steer);
        double const rear = tyre((car.sideways - toRear * car.yawRate) / rolling);
        double const ahead = throttle(i) - drag * car.forward * car.forward - front * steer;
        double const cosine = math::cos(car.heading), sine = math::sin(car.heading);
        car.x += dt * (car.forward * cosine - car.sideways * sine);
        car.y += dt * (car.forward * sine + car.sideways * cosine);
        car.heading += dt * car.yawRate;
        car.forward += dt * (ahead + car.sideways * car.yawRate);
        car.sideways += dt * (front + rear - car.forward * car.yawRate);
        car.yawRate += dt * (toFront * front - toRear * rear) / gyration;
        cars(i) = car;
    }
};

/// Decodes each block of 4 x 4 pixels of a video: scales its coefficients, transforms them, and adds the prediction.
template <class M>
struct DecodeBlock {
    Out<M, std::uint8_t, 2> picture;
    In<M, std::uint8_t, 2> prediction;
    In<M, std::int16_t, 3> levels;
    In<M, std::uint8_t> scales;

    FERRY_FN static void butterfly(int& a, int& b, int& c, int& d) {
        int const sum = a + c, difference = a - c;
        int const low = (b >> 1) - d, high = b + (d >> 1);
        a = sum + high;
        b = difference + low;
        c = difference - low;
        d = sum - high;
    }

    FERRY_FN void operator()(Int<M> row, Int<M> column) const {
        int block[4][4];
        for (int y = 0; y < 4; ++y) {
            for (int x = 0; x < 4; ++x) {
                block[y][x] = (levels(row, column, 4 * y + x) * scales(4 * y + x)) >> 12;
            }
            butterfly(block[y][0], block[y][1], block[y][2], block[y][3]);
        }
        for (int x = 0; x < 4; ++x) {
            butterfly(block[0][x], block[1][x], block[2][x], block[3][x]);
        }
        for (int y = 0; y < 4; ++y) {
            for (int x = 0; x < 4; ++x) {
                int const value = prediction(4 * row + y, 4 * column + x) + ((block[y][x] + 32) >> 6);
                picture(4 * row + y, 4 * column + x) = static_cast<std::uint8_t>(math::clamp(value, 0, 255));
            }
        }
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

/// The long-range energy of particle-mesh Ewald, over the half of the spectrum that a real transform gives.
template <class M>
struct EwaldEnergy {
    FERRY_FN double operator()(Int<M> k, Int<M> j, Int<M> i, In<M, float, 3> real, In<M, float, 3> imaginary,
                               In<M, double> splineModulus) const {
        constexpr double smoothing = 30;
        Int<M> const n = real.extent(0);
        if (k == 0 && j == 0 && i == 0) {
            return 0;
        }
        auto const frequency = [n](Int<M> index) {
            return static_cast<double>(2 * index > n ? index - n : index) / static_cast<double>(n);
        };
        double const mx = frequency(i), my = frequency(j), mz = frequency(k);
        double const squared = mx * mx + my * my + mz * mz;
        double const influence =
            math::exp(-smoothing * squared) / (squared * splineModulus(k) * splineModulus(j) * splineModulus(i));
        double const re = real(k, j, i), im = imaginary(k, j, i);
        return (i == 0 || 2 * i == n ? 0.5 : 1.0) * influence * (re * re + im * im);
    }
};

// The kernels of a step of drift and diffusion in a solar cell. The outermost cells hold boundary values.

/// The charge of the carriers and of the doping.
template <class M>
struct SpaceCharge {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> charge, In<M, double, 2> electrons,
                             In<M, double, 2> holes, In<M, double, 2> donors) const {
        constexpr double acceptors = 1.5;
        charge(y, x) = holes(y, x) - electrons(y, x) + donors(y, x) - acceptors;
    }
};

/// A damped sweep for Poisson's equation.
template <class M>
struct RelaxPotential {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> next, In<M, double, 2> potential,
                             In<M, double, 2> charge) const {
        double const around = potential(y, x - 1) + potential(y, x + 1) + potential(y - 1, x) + potential(y + 1, x);
        next(y, x) = 0.2 * (potential(y, x) + around + 0.05 * charge(y, x));
    }
};

/// Carriers slow down in a hot lattice, and their speed saturates in a strong field.
template <class M>
struct Mobility {
    Out<M, double, 2> mobility;
    In<M, double, 2> potential, temperature;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        double const ex = 0.5 * (potential(y, x - 1) - potential(y, x + 1));
        double const ey = 0.5 * (potential(y - 1, x) - potential(y + 1, x));
        mobility(y, x) = 1 / (temperature(y, x) * math::sqrt(1 + ex * ex + ey * ey));
    }
};

/// Scharfetter and Gummel's fluxes through the lower faces of a cell, for carriers whose charge is `Sign`.
template <class M, int Sign>
struct CarrierFluxes {
    Out<M, double, 2> alongX, alongY;
    In<M, double, 2> carriers, potential, mobility;

    FERRY_FN double inflow(Int<M> y, Int<M> x, Int<M> fromY, Int<M> fromX) const {
        double const climb = Sign * (potential(y, x) - potential(fromY, fromX));
        double const bernoulli = math::abs(climb) < 1e-6 ? 1 - 0.5 * climb : climb / math::expm1(climb);
        return 0.5 * (mobility(y, x) + mobility(fromY, fromX)) *
               (bernoulli * carriers(fromY, fromX) - (bernoulli + climb) * carriers(y, x));
    }

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        alongX(y, x) = inflow(y, x, y, x - 1);
        alongY(y, x) = inflow(y, x, y - 1, x);
    }
};

template <class M>
using ElectronFluxes = CarrierFluxes<M, -1>;
template <class M>
using HoleFluxes = CarrierFluxes<M, 1>;

/// Pairs vanish at traps, and by Auger's process.
template <class M>
struct Recombine {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> loss, In<M, double, 2> electrons,
                             In<M, double, 2> holes) const {
        double const n = electrons(y, x), p = holes(y, x);
        loss(y, x) = (n * p - 1) * (0.5 / (n + p + 2) + 0.01 * (n + p));
    }
};

/// Updates one kind of carrier. The light that makes pairs depends on the depth.
template <class M>
struct Continuity {
    Out<M, double, 2> carriers;
    In<M, double, 2> alongX, alongY, loss;
    In<M, double> light;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        double const gain = alongX(y, x) - alongX(y, x + 1) + alongY(y, x) - alongY(y + 1, x);
        carriers(y, x) += 0.03 * (gain + 0.1 * light(y) - loss(y, x));
    }
};

/// Metal fingers, 3 cells in every 16, draw electrons off the front, and the back collects holes.
template <class M>
struct Contacts {
    FERRY_FN void operator()(Int<M> x, Out<M, double, 2> electrons, Out<M, double, 2> holes) const {
        Int<M> const back = holes.extent(0) - 1;
        electrons(0, x) = x % 16 < 3 ? 1.0 : electrons(1, x);
        holes(0, x) = holes(1, x);
        electrons(back, x) = electrons(back - 1, x);
        holes(back, x) = 1;
    }
};

/// The current that the cell delivers: the pairs that are made and not lost.
template <class M>
struct Photocurrent {
    FERRY_FN double operator()(Int<M> y, Int<M> x, In<M, double, 2> loss, In<M, double> light) const {
        return 0.1 * light(y) - loss(y, x);
    }
};

template <class Acc>
void grids(Suite<Acc>& s) {
    if (s.row("jet noise, tenth order, captured")) {
        constexpr int reach = JetNoise<ByHand>::reach;
        Index const n = s.side(s.cells() / 6, 2);
        Vec const box{n + 2 * reach, 2 * n + 2 * reach};
        auto const rate = [&] { return s.template output<double>(box); };
        auto const field = [&] { return s.template input<double>(box); };
        auto const du = rate(), dv = rate(), dp = rate();
        auto const u = field(), v = field(), p = field();
        auto const speed = s.template input<double>(Vec{box[0]}), density = s.template input<double>(Vec{box[0]});
        s.measure([&](auto const& on) { each<JetNoise>(on, inside(box, reach), du, dv, dp, u, v, p, speed, density); });
    }
    if (s.row("pressure in an oil reservoir")) {
        Index const n = s.side(4 * s.cells(), 3);
        Vec const box{n / 4 + 2, n + 2, n + 2};
        auto const next = s.template output<float>(box);
        auto const field = [&] { return s.template input<float>(box); };
        auto const pressure = field(), rock = field(), porosity = field(), before = field();
        s.measure([&](auto const& on) { each<Reservoir>(on, inside(box, 1), next, pressure, rock, porosity, before); });
    }
    if (s.row("lattice-Boltzmann D2Q21, captured")) {
        Index const n = s.side(s.cells() / 80, 2);
        Vec const box{n + 6, 4 * n + 6};
        auto const next = s.template output<double>(Vec{ThinGas<ByHand>::speeds, box[0], box[1]});
        auto const now = s.template input<double>(next.extent());
        s.measure([&](auto const& on) { each<ThinGas>(on, inside(box, 3), next, now); });
    }
    if (s.row("rank 4, rows of 7: a reactor's source")) {
        constexpr int groups = 7, kinds = 12;
        Index const n = s.side(s.cells() / groups, 3);
        auto const source = s.template output<double>(Vec{n, n, n, groups});
        auto const flux = s.template input<double>(source.extent());
        auto const materials = s.indices(Vec{n, n, n}, Runs{17, kinds});
        auto const scattering = s.template input<double>(Vec{kinds, groups, groups});
        auto const yield = s.template input<double>(Vec{kinds, groups});
        auto const spectrum = s.template input<double>(Vec{groups});
        s.measure([&](auto const& on) {
            each<GroupSource>(on, inside(source.extent()), source, flux, materials, scattering, yield, spectrum);
        });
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
}

template <class Acc>
void innerLoops(Suite<Acc>& s) {
    if (s.row("sparse rows of 4 to 16: LDPC checks")) {
        auto const checks = static_cast<int>(s.cells() / 16);
        auto const replies = s.template output<float>(Vec{10 * (checks + 1)});
        auto const first = s.indices(Vec{checks + 1}, FirstEdge{});
        auto const bits = s.indices(replies.extent(), Nearby{4, 4000, 5 * checks / 2});
        auto const belief = s.template input<float>(Vec{5 * checks / 2});
        auto const last = s.template input<float>(replies.extent());
        s.measure(
            [&](auto const& on) { each<CheckParity>(on, inside(Vec{checks}), replies, first, bits, belief, last); });
    }
    if (s.row("horizons of a terrain, captured")) {
        constexpr int radius = SkyView<ByHand>::radius;
        Index const n = s.side(s.work() / 50, 2) + 2 * radius;
        auto const visible = s.template output<float>(Vec{n, n});
        auto const elevation = s.template input<float>(visible.extent());
        s.measure([&](auto const& on) { each<SkyView>(on, inside(Vec{n, n}, radius), visible, elevation); });
    }
    if (s.row("a flash of 9 components")) {
        constexpr int components = Flash<ByHand>::components;
        Index const n = s.work() / 60;
        auto const vapour = s.template output<double>(Vec{n});
        auto const liquid = s.template output<double>(Vec{n, components});
        auto const feed = s.template input<double>(liquid.extent());
        auto const column = [&](Index size) { return s.template input<double>(Vec{size}); };
        auto const t = column(n), p = column(n), tc = column(components), pc = column(components);
        s.measure([&](auto const& on) { each<Flash>(on, inside(Vec{n}), vapour, liquid, feed, t, p, tc, pc); });
    }
    if (s.row("uneven work: aftershocks, captured")) {
        Vec const n{s.work() / 80};
        auto const logRate = s.template output<double>(n);
        auto const mainShock = s.indices(n, MainShocks{});
        auto const column = [&] { return s.template input<double>(n); };
        auto const wait = column(), size = column(), x = column(), y = column();
        s.measure([&](auto const& on) { each<Aftershocks>(on, inside(n), logRate, mainShock, wait, size, x, y); });
    }
}

template <class Acc>
void bulk(Suite<Acc>& s) {
    if (s.row("array of structs: cars")) {
        Vec const n{s.cells() / 5};
        auto const cars = s.template output<Car>(n);
        auto const wheel = s.template input<double>(n), throttle = s.template input<double>(n);
        s.measure([&](auto const& on) { each<Drive>(on, inside(n), cars, wheel, throttle); });
    }
    if (s.row("bytes: decoding video, captured")) {
        Index const n = s.side(s.cells() / 8, 2);
        Vec const blocks{n, 7 * n / 4};
        auto const picture = s.template output<std::uint8_t>(Vec{4 * blocks[0], 4 * blocks[1]});
        auto const prediction = s.template input<std::uint8_t>(picture.extent());
        auto const levels = s.template input<std::int16_t>(Vec{blocks[0], blocks[1], 16});
        auto const scales = s.template input<std::uint8_t>(Vec{16});
        s.measure([&](auto const& on) { each<DecodeBlock>(on, inside(blocks), picture, prediction, levels, scales); });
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
    if (s.row("reduction of structs: filter, captured")) {
        Vec const n{s.cells() / 2};
        auto const column = [&] { return s.template input<double>(n); };
        auto const east = column(), north = column(), logWeight = column();
        s.measure([&](auto const& on) {
            total<WeighGuess>(on, inside(n), Weights{-1e30, 0, 0, 0, 0}, MergeWeights{}, east, north, logWeight);
        });
    }
    if (s.row("Ewald energy at rank 3")) {
        Index const n = s.side(s.cells(), 3);
        Vec const box{n, n, n / 2 + 1};
        auto const re = s.template input<float>(box), im = s.template input<float>(box);
        auto const modulus = s.template input<double>(Vec{n});
        s.measure([&](auto const& on) { total<EwaldEnergy>(on, inside(box), 0.0, ferry::Plus{}, re, im, modulus); });
    }
}

template <class Acc>
void steps(Suite<Acc>& s) {
    for (Index const n : {16, 50, 160, 500}) {
        Vec const box{n + 2, 4 * n + 2};
        if (s.row("time step, " + std::to_string(n) + " x " + std::to_string(4 * n) + " cells")) {
            auto const field = [&] { return s.template output<double>(box); };
            auto const electrons = field(), holes = field(), charge = field(), potential = field(), halfway = field();
            auto const mobility = field(), loss = field();
            auto const electronsX = field(), electronsY = field(), holesX = field(), holesY = field();
            auto const donors = s.template input<double>(box), temperature = s.template input<double>(box);
            auto const light = s.template input<double>(Vec{box[0]});
            auto const cells = inside(box, 1);
            Range<2> const faces{Vec{1, 1}, box};
            s.measure([&](auto const& on) {
                each<SpaceCharge>(on, cells, charge, electrons, holes, donors);
                each<RelaxPotential>(on, cells, halfway, potential, charge);
                each<RelaxPotential>(on, cells, potential, halfway, charge);
                each<Mobility>(on, cells, mobility, potential, temperature);
                each<ElectronFluxes>(on, faces, electronsX, electronsY, electrons, potential, mobility);
                each<HoleFluxes>(on, faces, holesX, holesY, holes, potential, mobility);
                each<Recombine>(on, cells, loss, electrons, holes);
                each<Continuity>(on, cells, electrons, electronsX, electronsY, loss, light);
                each<Continuity>(on, cells, holes, holesX, holesY, loss, light);
                each<Contacts>(on, inside(Vec{box[1]}), electrons, holes);
                total<Photocurrent>(on, cells, 0.0, ferry::Plus{}, loss, light);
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

} // namespace apps::earth
