// Kernels of sand, radio, neurons and documents: a part of the tuning set.
#pragma once

#include "../suite.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

namespace apps::sand {

namespace math = ferry::math;

/// Solitary waves of ions, by Zakharov and Kuznetsov's equation, with differences of sixth order.
template <class M>
struct Solitons {
    static constexpr int reach = 4;

    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> rate, In<M, double, 2> u) const {
        constexpr double first[] = {3.0 / 4, -3.0 / 20, 1.0 / 60};
        constexpr double second[] = {-49.0 / 18, 3.0 / 2, -3.0 / 20, 1.0 / 90};
        constexpr double third[] = {-61.0 / 30, 169.0 / 120, -3.0 / 10, 7.0 / 240};
        constexpr double dispersion = 0.25;
        auto const slope = [&](Int<M> row) {
            double sum = 0;
            for (int n = 1; n <= 3; ++n) {
                sum += first[n - 1] * (u(row, x + n) - u(row, x - n));
            }
            return sum;
        };
        double const ux = slope(y);
        double uxyy = second[0] * ux, uxxx = 0;
        for (int n = 1; n <= 3; ++n) {
            uxyy += second[n] * (slope(y - n) + slope(y + n));
        }
        for (int n = 1; n <= reach; ++n) {
            uxxx += third[n - 1] * (u(y, x + n) - u(y, x - n));
        }
        rate(y, x) = -u(y, x) * ux - dispersion * (uxxx + uxyy);
    }
};

/// Relaxes a liquid crystal down Landau and de Gennes's free energy. Its order is a symmetric tensor without trace.
template <class M>
struct Nematic {
    Out<M, float, 4> next;
    In<M, float, 4> order;

    static constexpr int components = 5;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        constexpr float a = -0.17F, b = -2.12F, c = 1.73F, elasticity = 2.3F, dt = 0.005F;
        float const xx = order(0, z, y, x), xy = order(1, z, y, x), xz = order(2, z, y, x);
        float const yy = order(3, z, y, x), yz = order(4, z, y, x), zz = -xx - yy;
        float const trace = xx * xx + yy * yy + zz * zz + 2 * (xy * xy + xz * xz + yz * yz);
        float const square[components] = {xx * xx + xy * xy + xz * xz - trace / 3, xx * xy + xy * yy + xz * yz,
                                          xx * xz + xy * yz + xz * zz, xy * xy + yy * yy + yz * yz - trace / 3,
                                          xy * xz + yy * yz + yz * zz};
        for (int k = 0; k < components; ++k) {
            float const here = order(k, z, y, x);
            float const laplacian = order(k, z, y, x - 1) + order(k, z, y, x + 1) + order(k, z, y - 1, x) +
                                    order(k, z, y + 1, x) + order(k, z - 1, y, x) + order(k, z + 1, y, x) - 6 * here;
            next(k, z, y, x) = here + dt * (elasticity * laplacian - (a + c * trace) * here - b * square[k]);
        }
    }
};

/// A polymer melt that thins under stress, with regularised collisions on a hexagonal lattice in skewed coordinates.
template <class M>
struct Melt {
    static constexpr int speeds = 7;

    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, float, 3> next, In<M, float, 3> now) const {
        constexpr int dx[speeds] = {0, 1, 0, -1, -1, 0, 1}, dy[speeds] = {0, 0, 1, 1, 0, -1, -1};
        constexpr float rise = 0.8660254F, thinnest = 0.55F, thickest = 1.8F, halfStress = 0.05F;
        constexpr float cx[speeds] = {0, 1, 0.5F, -0.5F, -1, -0.5F, 0.5F};
        constexpr float cy[speeds] = {0, 0, rise, rise, 0, -rise, -rise};
        float density = 0, u = 0, v = 0, xx = 0, xy = 0, yy = 0;
        for (int i = 0; i < speeds; ++i) {
            float const f = now(i, y - dy[i], x - dx[i]);
            density += f;
            u += cx[i] * f;
            v += cy[i] * f;
            xx += cx[i] * cx[i] * f;
            xy += cx[i] * cy[i] * f;
            yy += cy[i] * cy[i] * f;
        }
        u /= density;
        v /= density;
        xx -= density * (0.25F + u * u);
        xy -= density * u * v;
        yy -= density * (0.25F + v * v);
        float const stress = math::sqrt(xx * xx + 2 * xy * xy + yy * yy) / density;
        float const kept = 1 - 1 / (thinnest + (thickest - thinnest) * halfStress / (halfStress + stress));
        for (int i = 0; i < speeds; ++i) {
            float const cu = cx[i] * u + cy[i] * v;
            float const balanced = density * (1 + 4 * cu + 8 * cu * cu - 2 * (u * u + v * v));
            float const viscous = (cx[i] * cx[i] - 0.25F) * xx + 2 * cx[i] * cy[i] * xy + (cy[i] * cy[i] - 0.25F) * yy;
            next(i, y, x) = (i == 0 ? 0.5F : 1.0F / 12) * (balanced + 8 * kept * viscous);
        }
    }
};

/// How near each ply of a laminated plate is to breaking under each load, by Tsai and Wu's criterion.
template <class M>
struct PlyFailure {
    Out<M, double, 4> failure;
    In<M, double, 3> stretchX, stretchY, shear, bendX, bendY, twist;
    In<M, double> height, cosine, sine;

    FERRY_FN void operator()(Int<M> load, Int<M> y, Int<M> x, Int<M> ply) const {
        constexpr double q11 = 0.182, q22 = 0.0103, q12 = 0.0029, q66 = 0.0072;
        constexpr double f1 = -0.17, f2 = 20.9, f11 = 0.56, f22 = 101.6, f12 = -3.8, f66 = 216.3;
        double const ex = stretchX(load, y, x) + height(ply) * bendX(load, y, x);
        double const ey = stretchY(load, y, x) + height(ply) * bendY(load, y, x);
        double const exy = shear(load, y, x) + height(ply) * twist(load, y, x);
        double const c = cosine(ply), s = sine(ply);
        double const along = c * c * ex + s * s * ey + c * s * exy;
        double const across = s * s * ex + c * c * ey - c * s * exy;
        double const s1 = q11 * along + q12 * across, s2 = q12 * along + q22 * across;
        double const s6 = q66 * (2 * c * s * (ey - ex) + (c * c - s * s) * exy);
        failure(load, y, x, ply) = s1 * (f1 + f11 * s1 + 2 * f12 * s2) + s2 * (f2 + f22 * s2) + f66 * s6 * s6;
    }
};

struct Phasor {
    using Scalar = float;
    float re, im;
};

/// What each antenna of a base station sends on each subcarrier: a mix of the layers, with weights for each block.
template <class M>
struct Precode : MixedShapes {
    FERRY_FN void operator()(Int<M> slot, Int<M> antenna, Int<M> symbol, Int<M> block, Int<M> carrier,
                             Out<M, Phasor, 5> sent, In<M, Phasor, 5> layers, In<M, Phasor, 4> weights,
                             In<M, float> gain) const {
        float re = 0, im = 0;
        for (Int<M> layer = 0; layer < layers.extent(1); ++layer) {
            Phasor const w = weights(slot, block, antenna, layer);
            Phasor const data = layers(slot, layer, symbol, block, carrier);
            re += w.re * data.re - w.im * data.im;
            im += w.re * data.im + w.im * data.re;
        }
        sent(slot, antenna, symbol, block, carrier) = Phasor{gain(antenna) * re, gain(antenna) * im};
    }
};

/// How well each document answers a query that has a weight for each word, by the BM25 formula.
template <class M>
struct Relevance {
    Out<M, float> score;
    In<M, int> firstWord, words;
    In<M, float> frequency, length, query;

    FERRY_FN void operator()(Int<M> document) const {
        constexpr float k1 = 1.2F, b = 0.75F, meanLength = 1.5F;
        float const saturation = k1 * (1 - b + b * length(document) / meanLength);
        float sum = 0;
        for (Int<M> entry = firstWord(document); entry < firstWord(document + 1); ++entry) {
            sum += query(words(entry)) * frequency(entry) / (frequency(entry) + saturation);
        }
        score(document) = (k1 + 1) * sum;
    }
};

/// From 5 to 35 words.
struct FirstWord {
    FERRY_FN int operator()(int document) const { return 20 * document + static_cast<int>(hash(document) % 16); }
};

/// Words with low numbers are the most common, roughly as Zipf's law has it.
struct Words {
    static constexpr int vocabulary = 1 << 16;

    FERRY_FN int operator()(int entry) const {
        unsigned const bits = hash(entry);
        return static_cast<int>((bits % vocabulary) >> ((bits >> 16U) % 12));
    }
};

/// The share of the light of each wavelength that each design of a coating on glass reflects, by Abeles's matrices.
template <class M>
struct Coating : MixedShapes {
    FERRY_FN void operator()(Int<M> design, Int<M> colour, Out<M, double, 2> reflectance, In<M, double, 2> thickness,
                             In<M, double, 2> refraction, In<M, double> wavenumber) const {
        constexpr double glass = 1.52;
        double eRe = 1, eIm = 0, hRe = glass, hIm = 0;
        for (Int<M> layer = 0; layer < thickness.extent(1); ++layer) {
            double const n = refraction(layer, colour);
            double const phase = wavenumber(colour) * n * thickness(design, layer);
            double const c = math::cos(phase), s = math::sin(phase);
            double const re = c * eRe - s / n * hIm, im = c * eIm + s / n * hRe;
            hRe = c * hRe - s * n * eIm;
            hIm = c * hIm + s * n * eRe;
            eRe = re;
            eIm = im;
        }
        double const back = (eRe - hRe) * (eRe - hRe) + (eIm - hIm) * (eIm - hIm);
        reflectance(design, colour) = back / ((eRe + hRe) * (eRe + hRe) + (eIm + hIm) * (eIm + hIm));
    }
};

/// Mann and Kendall's test for a trend in the yearly harvests at each place of a map.
template <class M>
struct Trend {
    Out<M, float, 2> significance;
    In<M, float, 3> harvest;

    static constexpr int years = 20;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr float variance = years * (years - 1) * (2 * years + 5) / 18.0F;
        int rises = 0;
        for (int later = 1; later < years; ++later) {
            float const now = harvest(later, y, x);
            for (int earlier = 0; earlier < later; ++earlier) {
                float const then = harvest(earlier, y, x);
                rises += (now > then) - (now < then);
            }
        }
        int const corrected = rises - (rises > 0) + (rises < 0);
        significance(y, x) = static_cast<float>(corrected) / math::sqrt(variance);
    }
};

/// The distance from each house to the river of its district, which is a chain of straight segments.
template <class M>
struct RiverDistance {
    FERRY_FN void operator()(Int<M> house, Out<M, double> distance, In<M, double> east, In<M, double> north,
                             In<M, int> rivers, In<M, int> firstBend, In<M, double> bendEast,
                             In<M, double> bendNorth) const {
        int const river = rivers(house);
        double nearest = 1e30;
        for (Int<M> bend = firstBend(river); bend + 1 < firstBend(river + 1); ++bend) {
            double const dx = bendEast(bend + 1) - bendEast(bend), dy = bendNorth(bend + 1) - bendNorth(bend);
            double const px = east(house) - bendEast(bend), py = north(house) - bendNorth(bend);
            double const t = math::clamp((px * dx + py * dy) / (dx * dx + dy * dy), 0.0, 1.0);
            nearest = math::min(nearest, (px - t * dx) * (px - t * dx) + (py - t * dy) * (py - t * dy));
        }
        distance(house) = math::sqrt(nearest);
    }
};

/// Seven rivers in eight have 3 to 24 points, and the other has 192.
struct FirstBend {
    FERRY_FN int operator()(int river) const {
        constexpr int offsets[] = {0, 3, 8, 12, 20, 26, 40, 64};
        return 256 * (river / 8) + offsets[river % 8];
    }
};

/// The houses are listed by district, 450 to each.
struct Districts {
    unsigned rivers;

    FERRY_FN int operator()(int house) const { return static_cast<int>(hash(house / 450) % rivers); }
};

struct Neuron {
    using Scalar = float;
    float voltage, sodiumReady, potassiumOpen, calcium, synapse;
};

/// Advances neurons of Hodgkin and Huxley's kind, which adapt as calcium enters them. The voltage is implicit.
template <class M>
struct Excite {
    FERRY_FN void operator()(Int<M> i, Out<M, Neuron> neurons, In<M, float> drive) const {
        constexpr float dt = 0.05F, sodiumRest = 55, potassiumRest = -90, leakRest = -65, leak = 0.1F;
        Neuron cell = neurons(i);
        auto const gate = [v = cell.voltage](float half, float width) {
            return 1 / (1 + math::exp((half - v) / width));
        };
        float const m = gate(-30, 9.5F);
        cell.sodiumReady += dt * (gate(-53, -7) - cell.sodiumReady) / (0.37F + 2.78F * gate(-40.5F, -6));
        cell.potassiumOpen += dt * (gate(-30, 10) - cell.potassiumOpen) / 1.2F;
        cell.calcium += dt * (0.2F * m - cell.calcium / 80);
        cell.synapse += dt * (0.05F * drive(i) - cell.synapse) / 5;
        float const n2 = cell.potassiumOpen * cell.potassiumOpen;
        float const sodium = 24 * m * m * m * cell.sodiumReady;
        float const potassium = 3 * n2 * n2 + 0.3F * cell.calcium / (1 + cell.calcium);
        float const pull = sodium * sodiumRest + potassium * potassiumRest + leak * leakRest;
        cell.voltage = (cell.voltage + dt * pull) / (1 + dt * (sodium + potassium + leak + cell.synapse));
        neurons(i) = cell;
    }
};

/// Writes each three bytes as four letters of an alphabet of 64.
template <class M>
struct Base64 {
    Out<M, std::uint8_t> text;
    In<M, std::uint8_t> data, alphabet;

    FERRY_FN void operator()(Int<M> group) const {
        int const bits = (data(3 * group) << 16) | (data(3 * group + 1) << 8) | data(3 * group + 2);
        for (int k = 0; k < 4; ++k) {
            text(4 * group + k) = alphabet((bits >> (18 - 6 * k)) & 63);
        }
    }
};

/// The enhanced vegetation index and the burn ratio of each pixel, from four bands of a satellite's scene.
template <class M>
struct Greenness {
    Out<M, float> vegetation, burn;
    In<M, float> blueBand, redBand, nearBand, shortwaveBand;

    FERRY_FN void operator()(Int<M> i) const {
        float const blue = 0.04F * blueBand(i) - 0.02F, red = 0.06F * redBand(i) - 0.01F;
        float const infrared = 0.25F * nearBand(i), shortwave = 0.12F * shortwaveBand(i);
        vegetation(i) = 2.5F * (infrared - red) / (infrared + 6 * red - 7.5F * blue + 1);
        burn(i) = (infrared - shortwave) / (infrared + shortwave);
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

/// Transfer entropy: what one signal tells about the future of another beyond what that one's past does.
template <class M>
struct TransferEntropy {
    FERRY_FN double operator()(Int<M> past, Int<M> other, Int<M> future, In<M, double, 3> joint,
                               In<M, double, 2> pastAndOther, In<M, double, 2> pastAndFuture,
                               In<M, double> pastAlone) const {
        double const p = joint(past, other, future);
        if (p <= 0) {
            return 0;
        }
        return p * math::log(p * pastAlone(past) / (pastAndOther(past, other) * pastAndFuture(past, future)));
    }
};

// The kernels of a step of a field of dunes. The wind blows along x, and the outermost cells hold boundary values.

/// The surface that the wind follows, which leaves the sand behind a brink.
template <class M>
struct Envelope {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> surface, In<M, double, 2> sand) const {
        constexpr double steepestDescent = 0.25;
        surface(y, x) = math::max(sand(y, x), sand(y, x - 1) - steepestDescent);
    }
};

/// The wind drags hardest on crests and on slopes that face it. Grass shelters the ground.
template <class M>
struct WindStress {
    Out<M, double, 2> stress;
    In<M, double, 2> surface, grass;
    In<M, double> wind;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        double const slope = 0.5 * (surface(y, x + 1) - surface(y, x - 1));
        double const crest = 2 * surface(y, x) - surface(y, x - 1) - surface(y, x + 1);
        double const speedUp = math::clamp(1 + 0.8 * slope + 0.3 * crest, 0.0, 2.0);
        stress(y, x) = wind(y) * wind(y) * speedUp / (1 + 2 * grass(y, x));
    }
};

/// The most sand that the wind can carry, by Lettau's law. Damp sand is harder to lift.
template <class M>
struct Capacity {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> capacity, In<M, double, 2> stress,
                             In<M, double, 2> moisture) const {
        double const threshold = 0.4 + 0.15 * moisture(y, x);
        capacity(y, x) = stress(y, x) * math::max(math::sqrt(stress(y, x)) - threshold, 0.0);
    }
};

/// Grains hop downwind and a little sideways, and their flux approaches the capacity.
template <class M>
struct Saltate {
    Out<M, double, 2> next;
    In<M, double, 2> flux, capacity;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr double dust = 1e-4;
        double const arriving = 0.8 * flux(y, x - 1) + 0.1 * (flux(y - 1, x - 1) + flux(y + 1, x - 1));
        next(y, x) = arriving + 0.3 * (capacity(y, x) + dust - arriving);
    }
};

/// What slides in through the lower faces of a cell, where the sand is steeper than its angle of repose.
template <class M>
struct Avalanche {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> alongX, Out<M, double, 2> alongY,
                             In<M, double, 2> sand) const {
        auto const slide = [](double drop) { return 0.2 * (drop - math::clamp(drop, -0.65, 0.65)); };
        alongX(y, x) = slide(sand(y, x - 1) - sand(y, x));
        alongY(y, x) = slide(sand(y - 1, x) - sand(y, x));
    }
};

/// Exner's balance of sand.
template <class M>
struct Deposit {
    Out<M, double, 2> sand, burial;
    In<M, double, 2> flux, alongX, alongY;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        double const slid = alongX(y, x) - alongX(y, x + 1) + alongY(y, x) - alongY(y + 1, x);
        burial(y, x) = slid + 0.05 * (flux(y, x - 1) - flux(y, x));
        sand(y, x) += burial(y, x);
    }
};

/// Rain wets the sand, and the wind and the grass dry it.
template <class M>
struct Dry {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> moisture, In<M, double, 2> rain,
                             In<M, double, 2> stress, In<M, double, 2> grass) const {
        moisture(y, x) = (moisture(y, x) + 0.01 * rain(y, x)) / (1.01 + 0.02 * stress(y, x) + 0.01 * grass(y, x));
    }
};

/// Grass grows where the sand is damp, and dies where it is buried or laid bare.
template <class M>
struct GrowGrass {
    Out<M, double, 2> grass;
    In<M, double, 2> moisture, burial;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        double const growth = 0.02 * moisture(y, x) / (1 + moisture(y, x));
        grass(y, x) = (grass(y, x) + growth) / (1.01 + growth + 3 * math::abs(burial(y, x)));
    }
};

/// What leaves downwind comes back upwind.
template <class M>
struct Recirculate {
    FERRY_FN void operator()(Int<M> y, Out<M, double, 2> sand, Out<M, double, 2> flux) const {
        Int<M> const last = sand.extent(1) - 1;
        sand(y, 0) = sand(y, last - 1);
        sand(y, last) = sand(y, 1);
        flux(y, 0) = flux(y, last - 1);
    }
};

/// The sand that is on the move.
template <class M>
struct MovingSand {
    FERRY_FN double operator()(Int<M> y, Int<M> x, In<M, double, 2> flux, In<M, double> wind) const {
        return flux(y, x) / wind(y);
    }
};

template <class Acc>
void grids(Suite<Acc>& s) {
    if (s.row("solitary waves, sixth order")) {
        constexpr int reach = Solitons<ByHand>::reach;
        Index const n = s.side(2 * s.cells() / 3, 2) + 2 * reach;
        auto const rate = s.template output<double>(Vec{n, n});
        auto const u = s.template input<double>(rate.extent());
        s.measure([&](auto const& on) { each<Solitons>(on, inside(Vec{n, n}, reach), rate, u); });
    }
    if (s.row("a liquid crystal, captured")) {
        Index const n = s.side(s.cells() / 3, 3) + 2;
        auto const next = s.template output<float>(Vec{Nematic<ByHand>::components, n, n, n});
        auto const order = s.template input<float>(next.extent());
        s.measure([&](auto const& on) { each<Nematic>(on, inside(Vec{n, n, n}, 1), next, order); });
    }
    if (s.row("lattice-Boltzmann D2Q7, regularised")) {
        Index const n = s.side(s.cells() / 15, 2);
        Vec const box{n + 2, 3 * n + 2};
        auto const next = s.template output<float>(Vec{Melt<ByHand>::speeds, box[0], box[1]});
        auto const now = s.template input<float>(next.extent());
        s.measure([&](auto const& on) { each<Melt>(on, inside(box, 1), next, now); });
    }
    if (s.row("rank 4, rows of 11: plies, captured")) {
        constexpr int loads = 9, plies = 11;
        Index const n = s.side(2 * s.cells() / 3 / (loads * plies), 2);
        auto const failure = s.template output<double>(Vec{loads, n, n, plies});
        auto const field = [&] { return s.template input<double>(Vec{loads, n, n}); };
        auto const ex = field(), ey = field(), exy = field(), kx = field(), ky = field(), kxy = field();
        auto const table = [&] { return s.template input<double>(Vec{plies}); };
        auto const height = table(), cosine = table(), sine = table();
        s.measure([&](auto const& on) {
            each<PlyFailure>(on, inside(failure.extent()), failure, ex, ey, exy, kx, ky, kxy, height, cosine, sine);
        });
    }
    if (s.row("rank 5, rows of 12: precoding")) {
        constexpr int antennas = 8, streams = 3, symbols = 14, blocks = 52, carriers = 12;
        Index const slots = std::max<Index>(1, 2 * s.cells() / 3 / (antennas * symbols * blocks * carriers));
        auto const sent = s.template output<Phasor>(Vec{slots, antennas, symbols, blocks, carriers});
        auto const layers = s.template input<Phasor>(Vec{slots, streams, symbols, blocks, carriers});
        auto const weights = s.template input<Phasor>(Vec{slots, blocks, antennas, streams});
        auto const gain = s.template input<float>(Vec{antennas});
        s.measure([&](auto const& on) { each<Precode>(on, inside(sent.extent()), sent, layers, weights, gain); });
    }
}

template <class Acc>
void innerLoops(Suite<Acc>& s) {
    if (s.row("sparse rows of 5 to 35: BM25, captured")) {
        Index const n = s.cells() / 20;
        auto const score = s.template output<float>(Vec{n});
        auto const first = s.indices(Vec{n + 1}, FirstWord{});
        auto const words = s.indices(Vec{20 * (n + 1)}, Words{});
        auto const column = [&](Index size) { return s.template input<float>(Vec{size}); };
        auto const frequency = column(20 * (n + 1)), length = column(n), query = column(Words::vocabulary);
        s.measure([&](auto const& on) {
            each<Relevance>(on, inside(Vec{n}), score, first, words, frequency, length, query);
        });
    }
    if (s.row("optical coatings of 12 layers")) {
        constexpr int layers = 12, colours = 81;
        Vec const box{s.work() / 80 / colours, colours};
        auto const reflectance = s.template output<double>(box);
        auto const thickness = s.template input<double>(Vec{box[0], layers});
        auto const refraction = s.template input<double>(Vec{layers, colours});
        auto const k = s.template input<double>(Vec{colours});
        s.measure([&](auto const& on) { each<Coating>(on, inside(box), reflectance, thickness, refraction, k); });
    }
    if (s.row("trends over 20 years, captured")) {
        Index const n = s.side(s.work() / 50, 2);
        Vec const box{n, 2 * n};
        auto const significance = s.template output<float>(box);
        auto const harvest = s.template input<float>(Vec{Trend<ByHand>::years, box[0], box[1]});
        s.measure([&](auto const& on) { each<Trend>(on, inside(box), significance, harvest); });
    }
    if (s.row("uneven work: distances to rivers")) {
        constexpr int count = 1600;
        Index const n = s.work() / 30, bends = FirstBend{}(count);
        auto const distance = s.template output<double>(Vec{n});
        auto const rivers = s.indices(Vec{n}, Districts{count}), first = s.indices(Vec{count + 1}, FirstBend{});
        auto const column = [&](Index size) { return s.template input<double>(Vec{size}); };
        auto const x = column(n), y = column(n), bendX = column(bends), bendY = column(bends);
        s.measure([&](auto const& on) {
            each<RiverDistance>(on, inside(Vec{n}), distance, x, y, rivers, first, bendX, bendY);
        });
    }
}

template <class Acc>
void bulk(Suite<Acc>& s) {
    if (s.row("array of structs: neurons")) {
        Vec const n{s.cells() / 8};
        auto const neurons = s.template output<Neuron>(n);
        auto const drive = s.template input<float>(n);
        s.measure([&](auto const& on) { each<Excite>(on, inside(n), neurons, drive); });
    }
    if (s.row("bytes: Base64, captured")) {
        Index const groups = s.cells();
        auto const text = s.template output<std::uint8_t>(Vec{4 * groups});
        auto const data = s.template input<std::uint8_t>(Vec{3 * groups});
        auto const alphabet = s.template input<std::uint8_t>(Vec{64});
        s.measure([&](auto const& on) { each<Base64>(on, inside(Vec{groups}), text, data, alphabet); });
    }
    if (s.row("streaming: vegetation, captured")) {
        Vec const n{2 * s.cells() / 3};
        auto const vegetation = s.template output<float>(n), burn = s.template output<float>(n);
        auto const band = [&] { return s.template input<float>(n); };
        auto const blue = band(), red = band(), infrared = band(), shortwave = band();
        s.measure(
            [&](auto const& on) { each<Greenness>(on, inside(n), vegetation, burn, blue, red, infrared, shortwave); });
    }
    if (s.row("reduction of structs: pulsar, captured")) {
        Vec const n{s.cells() / 6};
        auto const arrival = s.template input<double>(n);
        auto const weight = s.template input<float>(n);
        s.measure(
            [&](auto const& on) { total<FoldPhoton>(on, inside(n), Harmonics{}, AddHarmonics{}, arrival, weight); });
    }
    if (s.row("transfer entropy at rank 3")) {
        Index const n = s.side(s.cells() / 2, 3);
        auto const joint = s.template input<double>(Vec{n, n, n});
        auto const withOther = s.template input<double>(Vec{n, n}), withFuture = s.template input<double>(Vec{n, n});
        auto const alone = s.template input<double>(Vec{n});
        s.measure([&](auto const& on) {
            total<TransferEntropy>(on, inside(joint.extent()), 0.0, ferry::Plus{}, joint, withOther, withFuture, alone);
        });
    }
}

template <class Acc>
void steps(Suite<Acc>& s) {
    for (Index const n : {22, 70, 224, 710}) {
        Vec const box{n + 2, 2 * n + 2};
        if (s.row("time step, " + std::to_string(n) + " x " + std::to_string(2 * n) + " cells")) {
            auto const field = [&] { return s.template output<double>(box); };
            auto const sand = field(), surface = field(), stress = field(), capacity = field();
            auto const flux = field(), halfway = field(), alongX = field(), alongY = field();
            auto const burial = field(), moisture = field(), grass = field();
            auto const rain = s.template input<double>(box);
            auto const wind = s.template input<double>(Vec{box[0]});
            auto const cells = inside(box, 1);
            Range<2> const faces{Vec{1, 1}, box};
            s.measure([&](auto const& on) {
                each<Envelope>(on, cells, surface, sand);
                each<WindStress>(on, cells, stress, surface, grass, wind);
                each<Capacity>(on, cells, capacity, stress, moisture);
                each<Saltate>(on, cells, halfway, flux, capacity);
                each<Saltate>(on, cells, flux, halfway, capacity);
                each<Avalanche>(on, faces, alongX, alongY, sand);
                each<Deposit>(on, cells, sand, burial, flux, alongX, alongY);
                each<Dry>(on, cells, moisture, rain, stress, grass);
                each<GrowGrass>(on, cells, grass, moisture, burial);
                each<Recirculate>(on, inside(Vec{box[0]}), sand, flux);
                total<MovingSand>(on, cells, 0.0, ferry::Plus{}, flux, wind);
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

} // namespace apps::sand
