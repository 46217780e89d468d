// Kernels with a loop at each position, whose steps each build on the last.
#pragma once

#include "../common.hpp"

namespace apps::tuning::inner_loops::recurrences {

/// Routes each hour's rain through the soil and the groundwater of each catchment.
template <class M>
struct Runoff {
    FERRY_FN void operator()(Int<M> basin, Out<M, float, 2> discharge, Out<M, float> soil, Out<M, float> ground,
                             In<M, float, 2> rain, In<M, float> capacity) const {
        for (Int<M> hour = 0; hour < rain.extent(0); ++hour) {
            float const wetness = ferry::math::min(soil(basin) / (40 * capacity(basin)), 1.0F);
            float const spill = rain(hour, basin) * wetness * wetness;
            soil(basin) += rain(hour, basin) - spill - 0.8F * wetness;
            ground(basin) = 0.95F * ground(basin) + 0.6F * spill;
            discharge(hour, basin) = 0.4F * spill + 0.05F * ground(basin);
        }
    }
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

/// The place and the velocity of a satellite at each time, from the Chebyshev series of its stretch of an ephemeris.
template <class M>
struct Ephemeris {
    Out<M, double, 2> position, velocity;
    In<M, double, 3> series;
    In<M, int> stretches;
    In<M, double> times;

    FERRY_FN void operator()(Int<M> i) const {
        Int<M> const stretch = stretches(i);
        double const t = 2 * times(i) - 3;
        for (int axis = 0; axis < 3; ++axis) {
            double b1 = 0, b2 = 0, d1 = 0, d2 = 0;
            for (Int<M> n = series.extent(2) - 1; n > 0; --n) {
                double const b = series(stretch, axis, n) + 2 * t * b1 - b2;
                double const d = 2 * b1 + 2 * t * d1 - d2;
                b2 = b1;
                b1 = b;
                d2 = d1;
                d1 = d;
            }
            position(axis, i) = series(stretch, axis, 0) + t * b1 - b2;
            velocity(axis, i) = b1 + t * d1 - d2;
        }
    }
};

/// The upward part of the Earth's magnetic field at each point of a survey, from Gauss's spherical harmonics.
template <class M>
struct Geomagnetism {
    Out<M, double> upward;
    In<M, double> colatitude, longitude, radius;
    In<M, double, 2> g, h;

    static constexpr int degree = 13;

    FERRY_FN void operator()(Int<M> point) const {
        double const cosTheta = math::cos(colatitude(point)), sinTheta = math::sin(colatitude(point));
        double const cosPhi = math::cos(longitude(point)), sinPhi = math::sin(longitude(point));
        double const ratio = 1 / radius(point);
        double field = 0, diagonal = 1, firstPower = ratio * ratio, c = 1, s = 0;
        for (int m = 0; m <= degree; ++m) {
            double legendre = diagonal, before = 0, power = firstPower;
            for (int n = m; n <= degree; ++n) {
                if (n > 0) {
                    field += (n + 1) * power * legendre * (g(n, m) * c + h(n, m) * s);
                }
                double const after = cosTheta * legendre - (n * n - m * m) / (4.0 * n * n - 1) * before;
                before = legendre;
                legendre = after;
                power *= ratio;
            }
            double const turned = c * cosPhi - s * sinPhi;
            s = s * cosPhi + c * sinPhi;
            c = turned;
            diagonal *= sinTheta;
            firstPower *= ratio;
        }
        upward(point) = field;
    }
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

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("a recurrence over 24 hours: runoff")) {
        Vec const n{s.cells() / 24};
        auto const discharge = s.template output<float>(Vec{24, n[0]});
        auto const soil = s.template output<float>(n), ground = s.template output<float>(n);
        auto const rain = s.template input<float>(discharge.extent());
        auto const capacity = s.template input<float>(n);
        s.measure([&](auto const& on) { each<Runoff>(on, inside(n), discharge, soil, ground, rain, capacity); });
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
    if (s.row("Chebyshev series of 13, captured")) {
        auto const n = static_cast<int>(s.cells() / 16);
        int const count = n / 100 + 1;
        auto const position = s.template output<double>(Vec{3, n});
        auto const velocity = s.template output<double>(position.extent());
        auto const series = s.template input<double>(Vec{count, 3, 13});
        auto const stretches = s.indices(Vec{n}, Nearby{100, 0, count});
        auto const times = s.template input<double>(Vec{n});
        s.measure(
            [&](auto const& on) { each<Ephemeris>(on, inside(Vec{n}), position, velocity, series, stretches, times); });
    }
    if (s.row("geomagnetism to degree 13, captured")) {
        Vec const n{s.work() / 100};
        auto const terms = Vec<2>::all(Geomagnetism<ByHand>::degree + 1);
        auto const upward = s.template output<double>(n);
        auto const theta = doubles(s, n), phi = doubles(s, n), radius = doubles(s, n);
        auto const g = doubles(s, terms), h = doubles(s, terms);
        s.measure([&](auto const& on) { each<Geomagnetism>(on, inside(n), upward, theta, phi, radius, g, h); });
    }
    if (s.row("a beam through 28 magnets, captured")) {
        Vec const n{s.work() / 60}, magnets{28};
        auto const end = s.template output<double>(Vec{4, n[0]});
        auto const start = doubles(s, end.extent());
        auto const momentum = doubles(s, n), drift = doubles(s, magnets), k1 = doubles(s, magnets),
                   k2 = doubles(s, magnets);
        s.measure([&](auto const& on) { each<TrackBeam>(on, inside(n), end, start, momentum, drift, k1, k2); });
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
}

} // namespace apps::tuning::inner_loops::recurrences
