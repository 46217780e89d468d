// Kernels of radar, silt, meters and shrubs: a part of the tuning set.
#pragma once

#include "../suite.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

namespace apps::radar {

namespace math = ferry::math;

/// The electric field of a radar pulse in damp ground, from the curl of the magnetic one to fourth order on Yee's grid.
template <class M>
struct GroundRadar {
    Out<M, float, 3> ex, ey, ez;
    In<M, float, 3> hx, hy, hz, permittivity, conductivity;

    static constexpr int reach = 2;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        constexpr float inner = 9.0F / 8, outer = -1.0F / 24, courant = 0.45F, lossScale = 0.01F;
        auto const alongX = [&](In<M, float, 3> const& h) {
            return inner * (h(z, y, x) - h(z, y, x - 1)) + outer * (h(z, y, x + 1) - h(z, y, x - 2));
        };
        auto const alongY = [&](In<M, float, 3> const& h) {
            return inner * (h(z, y, x) - h(z, y - 1, x)) + outer * (h(z, y + 1, x) - h(z, y - 2, x));
        };
        auto const alongZ = [&](In<M, float, 3> const& h) {
            return inner * (h(z, y, x) - h(z - 1, y, x)) + outer * (h(z + 1, y, x) - h(z - 2, y, x));
        };
        float const epsilon = permittivity(z, y, x), loss = lossScale * conductivity(z, y, x);
        float const kept = (epsilon - loss) / (epsilon + loss), driven = courant / (epsilon + loss);
        ex(z, y, x) = kept * ex(z, y, x) + driven * (alongY(hz) - alongZ(hy));
        ey(z, y, x) = kept * ey(z, y, x) + driven * (alongZ(hx) - alongX(hz));
        ez(z, y, x) = kept * ez(z, y, x) + driven * (alongX(hy) - alongY(hx));
    }
};

/// A beam of ions carves ripples into a wafer, by the equation of Kuramoto and Sivashinsky.
template <class M>
struct IonRipples {
    static constexpr int reach = 4;

    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> next, In<M, double, 2> height,
                             In<M, double, 2> beam) const {
        constexpr double first[reach] = {3.0 / 4, -3.0 / 20, 1.0 / 60, 0};
        constexpr double second[reach] = {3.0 / 2, -3.0 / 20, 1.0 / 90, 0};
        constexpr double fourth[reach] = {-122.0 / 15, 169.0 / 60, -2.0 / 5, 7.0 / 240};
        constexpr double creep = 0.4, dt = 0.005;
        double const here = height(y, x);
        double slopeX = 0, slopeY = 0, bendX = 0, bendY = 0, smoothing = 0;
        for (int k = 1; k <= reach; ++k) {
            double const east = height(y, x + k), west = height(y, x - k);
            double const north = height(y + k, x), south = height(y - k, x);
            slopeX += first[k - 1] * (east - west);
            slopeY += first[k - 1] * (north - south);
            bendX += second[k - 1] * (east + west - 2 * here);
            bendY += second[k - 1] * (north + south - 2 * here);
            smoothing += fourth[k - 1] * (east + west + north + south - 4 * here);
        }
        auto const bendAt = [&](Int<M> j) { return height(j, x + 1) - 2 * height(j, x) + height(j, x - 1); };
        smoothing += 2 * (bendAt(y + 1) - 2 * bendAt(y) + bendAt(y - 1));
        double const erosion = bendX + 0.6 * bendY - 0.5 * slopeX * slopeX - 0.2 * slopeY * slopeY;
        next(y, x) = here - dt * (beam(y, x) * erosion + creep * smoothing);
    }
};

/// Fresh concrete flows round steel bars, on a lattice of 9 speeds. It is stiffer the less it is sheared.
template <class M>
struct Concrete {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 3> next, In<M, double, 3> now,
                             In<M, int, 2> steel) const {
        constexpr int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
        constexpr int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
        constexpr double weight[9] = {4.0 / 9,  1.0 / 9,  1.0 / 9,  1.0 / 9, 1.0 / 9,
                                      1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36};
        constexpr double fluidRate = 1.4, slowestRate = 0.05, yield = 0.3, gravity = 1e-4;
        if (steel(y, x) != 0) {
            return;
        }
        double f[9];
        double density = 0, u = 0, v = 0;
        for (int q = 0; q < 9; ++q) {
            f[q] = steel(y - cy[q], x - cx[q]) != 0 ? now(opposite[q], y, x) : now(q, y - cy[q], x - cx[q]);
            density += f[q];
            u += cx[q] * f[q];
            v += cy[q] * f[q];
        }
        u /= density;
        v /= density;
        double excess[9];
        double normal = 0, shear = 0;
        for (int q = 0; q < 9; ++q) {
            double const along = cx[q] * u + cy[q] * v;
            excess[q] = f[q] - weight[q] * density * (1 + 3 * along + 4.5 * along * along - 1.5 * (u * u + v * v));
            normal += 0.5 * (cx[q] * cx[q] - cy[q] * cy[q]) * excess[q];
            shear += cx[q] * cy[q] * excess[q];
        }
        double const stress = math::sqrt(normal * normal + shear * shear);
        double const rate = math::max(fluidRate * (1 - yield / math::max(stress, yield)), slowestRate);
        for (int q = 0; q < 9; ++q) {
            next(q, y, x) = f[q] - rate * excess[q] - 3 * weight[q] * density * gravity * cy[q];
        }
    }
};

/// Square bars of 6 cells, one every 40, in a grid of rows of `width`.
struct Bars {
    int width;

    FERRY_FN int operator()(int i) const { return i / width % 40 < 6 && i % width % 40 < 6 ? 1 : 0; }
};

/// Hands the wind's stress and the heat from the cells of an atmosphere to those of an ocean that they overlap.
template <class M>
struct Regrid {
    Out<M, float> seaStressX, seaStressY, seaHeat;
    In<M, int> firstOverlap, source;
    In<M, float> area, stressX, stressY, heat, bearing;

    FERRY_FN void operator()(Int<M> cell) const {
        float covered = 0, east = 0, north = 0, warmth = 0;
        for (Int<M> k = firstOverlap(cell); k < firstOverlap(cell + 1); ++k) {
            int const from = source(k);
            covered += area(k);
            east += area(k) * stressX(from);
            north += area(k) * stressY(from);
            warmth += area(k) * heat(from);
        }
        float const c = math::cos(bearing(cell)), s = math::sin(bearing(cell));
        seaStressX(cell) = (c * east + s * north) / covered;
        seaStressY(cell) = (c * north - s * east) / covered;
        seaHeat(cell) = warmth / covered;
    }
};

/// From 2 to 12 overlaps.
struct FirstOverlap {
    static constexpr int mean = 7;

    FERRY_FN int operator()(int cell) const { return mean * cell + static_cast<int>(hash(cell) % (mean - 1)); }
};

/// Follows each particle of a beam through a line of thin quadrupoles and sextupoles, with drifts between them.
template <class M>
struct TrackBeam {
    Out<M, double, 2> end;
    In<M, double, 2> start;
    In<M, double> momentum, drift, quadrupole, sextupole;

    FERRY_FN void operator()(Int<M> particle) const {
        constexpr double axis = 1.5, size = 0.001, focus = 0.25;
        double x = size * (start(0, particle) - axis), px = size * (start(1, particle) - axis);
        double y = size * (start(2, particle) - axis), py = size * (start(3, particle) - axis);
        double const p = 1 + size * (momentum(particle) - axis);
        for (Int<M> magnet = 0; magnet < drift.extent(0); ++magnet) {
            double const path = drift(magnet) / math::sqrt(p * p - px * px - py * py);
            x += path * px;
            y += path * py;
            double const k1 = (magnet % 2 == 0 ? focus : -focus) * quadrupole(magnet), k2 = focus * sextupole(magnet);
            px -= k1 * x + 0.5 * k2 * (x * x - y * y);
            py += k1 * y + k2 * x * y;
        }
        end(0, particle) = x;
        end(1, particle) = px;
        end(2, particle) = y;
        end(3, particle) = py;
    }
};

/// How well each patch of a circuit board's picture matches a mark, by normalised cross-correlation.
template <class M>
struct FindMark : MixedShapes {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, float, 2> score, In<M, float, 2> board,
                             In<M, float, 2> mark) const {
        constexpr float grey = 1.5F, noise = 1e-3F;
        float sum = 0, squares = 0, product = 0;
        for (Int<M> j = 0; j < mark.extent(0); ++j) {
            for (Int<M> i = 0; i < mark.extent(1); ++i) {
                float const pixel = board(y + j, x + i) - grey;
                sum += pixel;
                squares += pixel * pixel;
                product += pixel * (mark(j, i) - grey);
            }
        }
        auto const count = static_cast<float>(mark.extent(0) * mark.extent(1));
        score(y, x) = product / math::sqrt(squares - sum * sum / count + noise);
    }
};

/// Where each rock thrown by a volcano lands, and how hard. Fast and steep ones fly ten times as long as others.
template <class M>
struct VolcanicBombs {
    FERRY_FN void operator()(Int<M> rock, Out<M, double> distance, Out<M, double> energy, In<M, double> thrust,
                             In<M, double> elevation, In<M, double> diameter) const {
        constexpr double gravity = 9.81, wind = 6, flank = 0.15, vent = 5, dt = 0.1;
        constexpr int mostSteps = 600;
        double const d = diameter(rock), drag = 1.5e-3 / d;
        double const launch = 15 * thrust(rock) * thrust(rock) * thrust(rock), angle = 0.7 * elevation(rock);
        double u = launch * math::cos(angle), w = launch * math::sin(angle), x = 0, clearance = vent;
        for (int step = 0; step < mostSteps; ++step) {
            double const climb = dt * (w + flank * u);
            bool const lands = clearance + climb <= 0;
            double const time = lands ? dt * clearance / -climb : dt;
            double const braking = drag * math::sqrt((u - wind) * (u - wind) + w * w);
            x += time * u;
            u -= time * braking * (u - wind);
            w -= time * (gravity + braking * w);
            if (lands) {
                break;
            }
            clearance += climb;
        }
        distance(rock) = x;
        energy(rock) = 0.5 * d * d * d * (u * u + w * w);
    }
};

struct Attitude {
    using Scalar = float;
    float w, x, y, z;
    float bias[3];
};

struct Inertial {
    using Scalar = float;
    float turning[3], acceleration[3];
};

/// Mahony's filter turns each drone's attitude as its gyroscopes say, and leans it towards the gravity that it feels.
template <class M>
struct LevelDrones {
    Out<M, Attitude> attitudes;
    In<M, Inertial> sensors;

    FERRY_FN void operator()(Int<M> drone) const {
        constexpr float proportional = 2, integral = 0.1F, forgetting = 0.999F, dt = 0.01F;
        Attitude q = attitudes(drone);
        Inertial const& sensor = sensors(drone);
        float const ax = sensor.acceleration[0], ay = sensor.acceleration[1], az = sensor.acceleration[2];
        float const felt = math::sqrt(ax * ax + ay * ay + az * az);
        float const upX = 2 * (q.x * q.z - q.w * q.y), upY = 2 * (q.w * q.x + q.y * q.z);
        float const upZ = q.w * q.w - q.x * q.x - q.y * q.y + q.z * q.z;
        float const error[3] = {(ay * upZ - az * upY) / felt, (az * upX - ax * upZ) / felt,
                                (ax * upY - ay * upX) / felt};
        float half[3];
        for (int d = 0; d < 3; ++d) {
            q.bias[d] = forgetting * q.bias[d] - integral * dt * error[d];
            half[d] = 0.5F * dt * (sensor.turning[d] - q.bias[d] + proportional * error[d]);
        }
        float const w = q.w - q.x * half[0] - q.y * half[1] - q.z * half[2];
        float const x = q.x + q.w * half[0] + q.y * half[2] - q.z * half[1];
        float const y = q.y + q.w * half[1] - q.x * half[2] + q.z * half[0];
        float const z = q.z + q.w * half[2] + q.x * half[1] - q.y * half[0];
        float const scale = 1 / math::sqrt(w * w + x * x + y * y + z * z);
        q.w = scale * w;
        q.x = scale * x;
        q.y = scale * y;
        q.z = scale * z;
        attitudes(drone) = q;
    }
};

/// Adds a shortcut to a layer of a network of 8 bits, each with its own scale and zero, and cuts off what is negative.
template <class M>
struct AddShortcut {
    FERRY_FN void operator()(Int<M> pixel, Int<M> channel, Out<M, std::int8_t, 2> result, In<M, std::int8_t, 2> layer,
                             In<M, std::int8_t, 2> shortcut, In<M, std::uint8_t> layerScale,
                             In<M, std::int16_t> bias) const {
        constexpr int layerZero = -7, shortcutZero = -90, resultZero = -110, shortcutScale = 181, shift = 9;
        int const sum = (layer(pixel, channel) - layerZero) * (256 + layerScale(channel)) +
                        (shortcut(pixel, channel) - shortcutZero) * shortcutScale + bias(channel);
        int const level = resultZero + ((sum + (1 << (shift - 1))) >> shift);
        result(pixel, channel) = static_cast<std::int8_t>(math::clamp(level, resultZero, 127));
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

/// Silt of each grain size settles in an estuary, more slowly where the water is thick with it, and eddies lift it.
template <class M>
struct SettleSilt {
    Out<M, double, 4> next;
    In<M, double, 4> silt;
    In<M, double, 3> packing, eddies;
    In<M, double> fallSpeed;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Int<M> grain) const {
        constexpr double hindrance = 0.2, lift = 0.3, dt = 0.1;
        double const above = silt(z - 1, y, x, grain), here = silt(z, y, x, grain), below = silt(z + 1, y, x, grain);
        double const roomHere = 1 - hindrance * packing(z, y, x), roomBelow = 1 - hindrance * packing(z + 1, y, x);
        double const gained = fallSpeed(grain) * roomHere * roomHere * above + lift * eddies(z, y, x) * (above - here);
        double const lost =
            fallSpeed(grain) * roomBelow * roomBelow * here + lift * eddies(z + 1, y, x) * (here - below);
        next(z, y, x, grain) = here + dt * (gained - lost);
    }
};

/// The scores of attention within windows of 4 x 4 patches: cosines over a temperature, and a bias for each offset.
template <class M>
struct WindowScores {
    static constexpr int side = 4;

    FERRY_FN void operator()(Int<M> image, Int<M> window, Int<M> head, Int<M> query, Int<M> key, Out<M, float, 5> score,
                             In<M, float, 5> product, In<M, float, 4> queryLength, In<M, float, 4> keyLength,
                             In<M, float, 3> bias, In<M, float> temperature) const {
        float const cosine = product(image, window, head, query, key) /
                             (queryLength(image, window, head, query) * keyLength(image, window, head, key));
        Int<M> const down = query / side - key / side + side - 1, across = query % side - key % side + side - 1;
        score(image, window, head, query, key) = cosine / temperature(head) + bias(head, down, across);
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

/// The heat that each cell of a transformer's core loses, by hysteresis and by eddy currents in its sheets.
template <class M>
struct CoreLoss {
    In<M, double, 3> potentialX, potentialY, potentialZ, warmth;
    In<M, double> layerThickness;

    FERRY_FN double operator()(Int<M> z, Int<M> y, Int<M> x) const {
        constexpr double hysteresis = 0.8, eddy = 0.35, resistanceRise = 0.2;
        double const dz = layerThickness(z);
        double const ax = potentialX(z, y, x), ay = potentialY(z, y, x), az = potentialZ(z, y, x);
        double const bx = potentialZ(z, y + 1, x) - az - (potentialY(z + 1, y, x) - ay) / dz;
        double const by = (potentialX(z + 1, y, x) - ax) / dz - (potentialZ(z, y, x + 1) - az);
        double const bz = potentialY(z, y, x + 1) - ay - (potentialX(z, y + 1, x) - ax);
        double const inPlane = bx * bx + by * by;
        return dz * (hysteresis * (inPlane + bz * bz) +
                     eddy * (inPlane + 4 * bz * bz) / (1 + resistanceRise * warmth(z, y, x)));
    }
};

// The kernels of a step of shrubs on a dry hillside. The ground falls along y, and the outermost cells hold boundary
// values.

inline constexpr double hillStep = 0.02;

/// The flow over a face between two cells, which takes its water from the one where that stands higher.
FERRY_FN inline double overland(double drop, double depthBefore, double depthAfter) {
    return 0.5 * drop * (drop > 0 ? depthBefore : depthAfter);
}

/// Water soaks in fastest where roots have opened the crust.
template <class M>
struct Soak {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> soaking, In<M, double, 2> puddles,
                             In<M, double, 2> shrubs) const {
        constexpr double bare = 0.25, halfOpen = 1.5;
        soaking(y, x) = puddles(y, x) * (shrubs(y, x) + bare * halfOpen) / (shrubs(y, x) + halfOpen);
    }
};

/// What runs into each cell from the one beside it.
template <class M>
struct RunAcross {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> across, In<M, double, 2> puddles,
                             In<M, double, 2> ground) const {
        double const drop = ground(y, x - 1) + puddles(y, x - 1) - ground(y, x) - puddles(y, x);
        across(y, x) = overland(drop, puddles(y, x - 1), puddles(y, x));
    }
};

/// What runs into each cell from the one uphill.
template <class M>
struct RunDown {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> down, In<M, double, 2> puddles,
                             In<M, double, 2> ground) const {
        constexpr double slope = 0.6;
        double const drop = slope + ground(y - 1, x) + puddles(y - 1, x) - ground(y, x) - puddles(y, x);
        down(y, x) = overland(drop, puddles(y - 1, x), puddles(y, x));
    }
};

/// Puddles gain the rain and what runs in, and lose what runs off or soaks in.
template <class M>
struct FillPuddles {
    Out<M, double, 2> puddles;
    In<M, double, 2> across, down, soaking, rain;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        double const inflow = across(y, x) - across(y, x + 1) + down(y, x) - down(y + 1, x);
        puddles(y, x) += hillStep * (0.4 * rain(y, x) + inflow - soaking(y, x));
    }
};

/// Moisture seeps through the soil, and more easily where that is wet.
template <class M>
struct Seep {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> seeped, In<M, double, 2> moisture) const {
        double const here = moisture(y, x);
        auto const from = [&](double there) { return 0.1 * (here + there) * (there - here); };
        seeped(y, x) = here + hillStep * (from(moisture(y, x - 1)) + from(moisture(y, x + 1)) +
                                          from(moisture(y - 1, x)) + from(moisture(y + 1, x)));
    }
};

/// Seeds fall on the eight cells around.
template <class M>
struct Sow {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> sown, In<M, double, 2> shrubs) const {
        double const sides = shrubs(y, x - 1) + shrubs(y, x + 1) + shrubs(y - 1, x) + shrubs(y + 1, x);
        double const corners =
            shrubs(y - 1, x - 1) + shrubs(y - 1, x + 1) + shrubs(y + 1, x - 1) + shrubs(y + 1, x + 1);
        sown(y, x) = shrubs(y, x) + 0.02 * hillStep * (4 * sides + corners - 20 * shrubs(y, x));
    }
};

/// Shrubs grow on the moisture that they draw, and their shade saves some of the rest from the sun.
template <class M>
struct GrowShrubs {
    Out<M, double, 2> moisture, shrubs;
    In<M, double, 2> seeped, sown, soaking;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        double const water = seeped(y, x), plants = sown(y, x);
        double const drawn = 0.5 * plants * water / (water + 1), dried = 0.3 * water / (1 + 0.2 * plants);
        moisture(y, x) = water + hillStep * (soaking(y, x) - drawn - dried);
        shrubs(y, x) = plants + hillStep * (0.002 + 0.9 * drawn - 0.12 * plants);
    }
};

/// Goats gather where there are leaves, and browse them.
template <class M>
struct Browse {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> shrubs, Out<M, double, 2> goats) const {
        double const appeal = shrubs(y, x) / (shrubs(y, x) + 2);
        shrubs(y, x) -= 0.15 * hillStep * goats(y, x) * appeal;
        goats(y, x) += 0.5 * hillStep * (2 * appeal - goats(y, x));
    }
};

/// No water stands on the ridge, and it leaves freely at the foot.
template <class M>
struct RidgeAndFoot {
    Out<M, double, 2> puddles, moisture, shrubs;

    FERRY_FN void operator()(Int<M> x) const {
        Int<M> const foot = puddles.extent(0) - 1;
        puddles(0, x) = 0;
        puddles(foot, x) = puddles(foot - 1, x);
        moisture(0, x) = moisture(1, x);
        moisture(foot, x) = moisture(foot - 1, x);
        shrubs(0, x) = shrubs(1, x);
        shrubs(foot, x) = shrubs(foot - 1, x);
    }
};

/// The hillside repeats to the left and to the right.
template <class M>
struct JoinSides {
    FERRY_FN void operator()(Int<M> y, Out<M, double, 2> puddles, Out<M, double, 2> moisture,
                             Out<M, double, 2> shrubs) const {
        Int<M> const last = puddles.extent(1) - 1;
        puddles(y, 0) = puddles(y, last - 1);
        puddles(y, last) = puddles(y, 1);
        moisture(y, 0) = moisture(y, last - 1);
        moisture(y, last) = moisture(y, 1);
        shrubs(y, 0) = shrubs(y, last - 1);
        shrubs(y, last) = shrubs(y, 1);
    }
};

/// The water on the ground, in the soil and in the shrubs.
template <class M>
struct StoredWater {
    FERRY_FN double operator()(Int<M> y, Int<M> x, In<M, double, 2> puddles, In<M, double, 2> moisture,
                               In<M, double, 2> shrubs) const {
        return puddles(y, x) + moisture(y, x) + 0.05 * shrubs(y, x);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    auto const floats = [&](auto const& extent) { return s.template input<float>(extent); };
    auto const doubles = [&](auto const& extent) { return s.template input<double>(extent); };
    if (s.row("ground radar, fourth order, captured")) {
        constexpr int reach = GroundRadar<ByHand>::reach;
        auto const box = Vec<3>::all(s.side(s.cells() / 3, 3) + 2 * reach);
        auto const field = [&] { return s.template output<float>(box); };
        auto const ex = field(), ey = field(), ez = field();
        auto const hx = floats(box), hy = floats(box), hz = floats(box), epsilon = floats(box), sigma = floats(box);
        s.measure(
            [&](auto const& on) { each<GroundRadar>(on, inside(box, reach), ex, ey, ez, hx, hy, hz, epsilon, sigma); });
    }
    if (s.row("ripples on a wafer, sixth order")) {
        constexpr int reach = IonRipples<ByHand>::reach;
        auto const box = Vec<2>::all(s.side(s.cells() / 2, 2) + 2 * reach);
        auto const next = s.template output<double>(box);
        auto const height = doubles(box), beam = doubles(box);
        s.measure([&](auto const& on) { each<IonRipples>(on, inside(box, reach), next, height, beam); });
    }
    if (s.row("lattice-Boltzmann D2Q9, concrete")) {
        Index const n = s.side(s.cells() / 20, 2);
        Vec const box{n + 2, 2 * n + 2};
        auto const next = s.template output<double>(Vec{9, box[0], box[1]});
        auto const now = doubles(next.extent());
        auto const steel = s.indices(box, Bars{static_cast<int>(box[1])});
        s.measure([&](auto const& on) { each<Concrete>(on, inside(box, 1), next, now, steel); });
    }
    if (s.row("sparse rows, 2 to 12: regrid, captured")) {
        constexpr int mean = FirstOverlap::mean, finer = 2;
        Vec const air{s.cells() / 16}, n{finer * air[0]}, entries{mean * (n[0] + 1)};
        auto const field = [&] { return s.template output<float>(n); };
        auto const seaX = field(), seaY = field(), seaHeat = field();
        auto const first = s.indices(n + 1, FirstOverlap{});
        auto const source = s.indices(entries, Nearby{finer * mean, 1500, static_cast<int>(air[0])});
        auto const area = floats(entries), x = floats(air), y = floats(air), heat = floats(air), bearing = floats(n);
        s.measure([&](auto const& on) {
            each<Regrid>(on, inside(n), seaX, seaY, seaHeat, first, source, area, x, y, heat, bearing);
        });
    }
    if (s.row("a beam through 28 magnets, captured")) {
        Vec const n{s.work() / 60}, magnets{28};
        auto const end = s.template output<double>(Vec{4, n[0]});
        auto const start = doubles(end.extent());
        auto const momentum = doubles(n), drift = doubles(magnets), k1 = doubles(magnets), k2 = doubles(magnets);
        s.measure([&](auto const& on) { each<TrackBeam>(on, inside(n), end, start, momentum, drift, k1, k2); });
    }
    if (s.row("a mark of 9 x 9 on a circuit board")) {
        constexpr int width = 9;
        auto const places = Vec<2>::all(s.side(s.work() / 60, 2));
        auto const score = s.template output<float>(places);
        auto const board = floats(places + (width - 1)), mark = floats(Vec<2>::all(width));
        s.measure([&](auto const& on) { each<FindMark>(on, inside(places), score, board, mark); });
    }
    if (s.row("uneven work: volcanic bombs")) {
        Vec const n{s.work() / 300};
        auto const distance = s.template output<double>(n), energy = s.template output<double>(n);
        auto const thrust = doubles(n), elevation = doubles(n), diameter = doubles(n);
        s.measure(
            [&](auto const& on) { each<VolcanicBombs>(on, inside(n), distance, energy, thrust, elevation, diameter); });
    }
    if (s.row("array of structs: drones, captured")) {
        Vec const n{s.cells() / 5};
        auto const attitudes = s.template output<Attitude>(n);
        auto const sensors = s.template input<Inertial>(n);
        s.measure([&](auto const& on) { each<LevelDrones>(on, inside(n), attitudes, sensors); });
    }
    if (s.row("bytes: a network's shortcut")) {
        constexpr int channels = 96;
        Vec const box{2 * s.cells() / channels, channels};
        auto const result = s.template output<std::int8_t>(box);
        auto const layer = s.template input<std::int8_t>(box), shortcut = s.template input<std::int8_t>(box);
        auto const scale = s.template input<std::uint8_t>(Vec{channels});
        auto const bias = s.template input<std::int16_t>(Vec{channels});
        s.measure([&](auto const& on) { each<AddShortcut>(on, inside(box), result, layer, shortcut, scale, bias); });
    }
    if (s.row("gather: a cube of colours, captured")) {
        Index const n = s.side(s.cells() / 12, 2);
        Vec const box{n, 2 * n};
        auto const graded = s.template output<Colour>(box);
        auto const frame = s.template input<Colour>(box);
        auto const cube = s.template input<Colour>(Vec<3>::all(GradeFilm<ByHand>::knots));
        s.measure([&](auto const& on) { each<GradeFilm>(on, inside(box), graded, frame, cube); });
    }
    if (s.row("rank 4, rows of 5: silt, captured")) {
        constexpr int layers = 30, grains = 5;
        Index const n = s.side(s.cells() / layers / grains, 2);
        Vec const box{layers + 2, n, n};
        auto const next = s.template output<double>(Vec{layers + 2, n, n, grains});
        auto const silt = doubles(next.extent());
        auto const packing = doubles(box), eddies = doubles(box);
        auto const fallSpeed = doubles(Vec{grains});
        Range<4> const water{Vec<4>{1, 0, 0, 0}, Vec<4>{layers + 1, n, n, grains}};
        s.measure([&](auto const& on) { each<SettleSilt>(on, water, next, silt, packing, eddies, fallSpeed); });
    }
    if (s.row("rank 5, rows of 16: attention")) {
        constexpr int side = WindowScores<ByHand>::side, patches = side * side, windows = 49, heads = 6;
        Index const images = std::max<Index>(1, s.cells() / (windows * heads * patches * patches));
        Vec const box{images, windows, heads, patches, patches};
        Vec const tokens{images, windows, heads, patches};
        auto const score = s.template output<float>(box);
        auto const product = floats(box);
        auto const queries = floats(tokens), keys = floats(tokens);
        auto const bias = floats(Vec{heads, 2 * side - 1, 2 * side - 1});
        auto const temperature = floats(Vec{heads});
        s.measure([&](auto const& on) {
            each<WindowScores>(on, inside(box), score, product, queries, keys, bias, temperature);
        });
    }
    if (s.row("reduction of structs: a power meter")) {
        Vec const n{s.cells() / 2};
        auto const voltage = floats(Vec{3, n[0]}), current = floats(Vec{3, n[0]});
        s.measure(
            [&](auto const& on) { total<MeterSample>(on, inside(n), Metered{}, AddMetered{}, voltage, current); });
    }
    if (s.row("loss in a core at rank 3, captured")) {
        Index const n = s.side(s.cells() / 6, 3);
        Vec const cells{n, n, 3 * n}, box = cells + 1;
        auto const ax = doubles(box), ay = doubles(box), az = doubles(box), warmth = doubles(box);
        auto const thickness = doubles(Vec{n});
        s.measure([&](auto const& on) {
            total<CoreLoss>(on, inside(cells), 0.0, ferry::Plus{}, ax, ay, az, warmth, thickness);
        });
    }
    for (Index const n : {22, 70, 225, 700}) {
        if (s.row("time step, shrubs, " + std::to_string(n) + " x " + std::to_string(2 * n) + " cells")) {
            Vec const box{n + 2, 2 * n + 2};
            auto const field = [&] { return s.template output<double>(box); };
            auto const puddles = field(), moisture = field(), shrubs = field(), goats = field();
            auto const soaking = field(), across = field(), down = field(), seeped = field(), sown = field();
            auto const ground = doubles(box), rain = doubles(box);
            auto const cells = inside(box, 1);
            Range<2> const sideFaces{cells.begin, Vec{n + 1, 2 * n + 2}};
            Range<2> const uphillFaces{cells.begin, Vec{n + 2, 2 * n + 1}};
            s.measure([&](auto const& on) {
                each<Soak>(on, cells, soaking, puddles, shrubs);
                each<RunAcross>(on, sideFaces, across, puddles, ground);
                each<RunDown>(on, uphillFaces, down, puddles, ground);
                each<FillPuddles>(on, cells, puddles, across, down, soaking, rain);
                each<Seep>(on, cells, seeped, moisture);
                each<Sow>(on, cells, sown, shrubs);
                each<GrowShrubs>(on, cells, moisture, shrubs, seeped, sown, soaking);
                each<Browse>(on, cells, shrubs, goats);
                each<RidgeAndFoot>(on, inside(Vec{box[1]}, 1), puddles, moisture, shrubs);
                each<JoinSides>(on, inside(Vec{box[0]}), puddles, moisture, shrubs);
                total<StoredWater>(on, cells, 0.0, ferry::Plus{}, puddles, moisture, shrubs);
            });
        }
    }
}

} // namespace apps::radar
