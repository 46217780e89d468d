// Kernels that solve an equation or a small system at each position.
#pragma once

#include "../common.hpp"

namespace apps::tuning::inner_loops::solvers {

/// Implicit vertical mixing: a tridiagonal solve in each column of an atmosphere.
template <class M>
struct MixColumns {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 3> t, Out<M, double, 3> factor,
                             In<M, double, 3> mixing) const {
        Int<M> const top = t.extent(0) - 1;
        double const first = 1 / (1 + mixing(0, y, x));
        factor(0, y, x) = mixing(0, y, x) * first;
        t(0, y, x) *= first;
        for (Int<M> k = 1; k <= top; ++k) {
            double const below = mixing(k - 1, y, x);
            double const above = k < top ? mixing(k, y, x) : 0;
            double const pivot = 1 / (1 + above + below * (1 - factor(k - 1, y, x)));
            factor(k, y, x) = above * pivot;
            t(k, y, x) = (t(k, y, x) + below * t(k - 1, y, x)) * pivot;
        }
        for (Int<M> k = top - 1; k >= 0; --k) {
            t(k, y, x) += factor(k, y, x) * t(k + 1, y, x);
        }
    }
};

/// The speeds of the joints of each robot arm that move its hand as asked: damped least squares, by Cholesky's method.
template <class M>
struct JointSpeeds : MixedShapes {
    static constexpr int joints = 7;

    FERRY_FN void operator()(Int<M> arm, Out<M, double, 2> speeds, In<M, double, 3> jacobian,
                             In<M, double, 2> twist) const {
        constexpr double damping = 0.05;
        double lower[6][6];
        double y[6];
        for (int r = 0; r < 6; ++r) {
            for (int c = 0; c <= r; ++c) {
                double sum = r == c ? damping : 0;
                for (int k = 0; k < joints; ++k) {
                    sum += jacobian(arm, r, k) * jacobian(arm, c, k);
                }
                for (int k = 0; k < c; ++k) {
                    sum -= lower[r][k] * lower[c][k];
                }
                lower[r][c] = r == c ? math::sqrt(sum) : sum / lower[c][c];
            }
            y[r] = twist(arm, r);
            for (int k = 0; k < r; ++k) {
                y[r] -= lower[r][k] * y[k];
            }
            y[r] /= lower[r][r];
        }
        for (int r = 5; r >= 0; --r) {
            for (int k = r + 1; k < 6; ++k) {
                y[r] -= lower[k][r] * y[k];
            }
            y[r] /= lower[r][r];
        }
        for (int k = 0; k < joints; ++k) {
            double speed = 0;
            for (int r = 0; r < 6; ++r) {
                speed += jacobian(arm, r, k) * y[r];
            }
            speeds(arm, k) = speed;
        }
    }
};

/// The filter that best predicts each frame of speech from its past, by Levinson and Durbin's recursion.
template <class M>
struct PredictSpeech : MixedShapes {
    static constexpr int order = 10;

    FERRY_FN void operator()(Int<M> frame, Out<M, float, 2> filter, Out<M, float> gain, In<M, float, 2> speech) const {
        constexpr float silence = 1.5F;
        float correlation[order + 1];
        for (int lag = 0; lag <= order; ++lag) {
            float sum = 0;
            for (Int<M> t = lag; t < speech.extent(1); ++t) {
                sum += (speech(frame, t) - silence) * (speech(frame, t - lag) - silence);
            }
            correlation[lag] = sum;
        }
        float a[order] = {}, previous[order] = {};
        float error = 1.001F * correlation[0];
        for (int m = 0; m < order; ++m) {
            float rest = correlation[m + 1];
            for (int k = 0; k < m; ++k) {
                rest -= a[k] * correlation[m - k];
                previous[k] = a[k];
            }
            a[m] = rest / error;
            for (int k = 0; k < m; ++k) {
                a[k] -= a[m] * previous[m - 1 - k];
            }
            error *= 1 - a[m] * a[m];
        }
        for (int k = 0; k < order; ++k) {
            filter(frame, k) = a[k];
        }
        gain(frame) = math::sqrt(error);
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

struct Orbit {
    using Scalar = double;
    double amplitude, period, eccentricity, periastron, epoch;
};

/// How fast a star recedes on each night for each guess at its planets, by Newton's method on Kepler's equation.
template <class M>
struct Wobble : MixedShapes {
    FERRY_FN void operator()(Int<M> guess, Int<M> night, Out<M, double, 2> velocity, In<M, Orbit, 2> orbits,
                             In<M, double> time) const {
        constexpr double turn = 6.283185307179586;
        double sum = 0;
        for (Int<M> planet = 0; planet < orbits.extent(1); ++planet) {
            Orbit const orbit = orbits(guess, planet);
            double const e = 0.2 * orbit.eccentricity, mean = turn * (time(night) - orbit.epoch) / orbit.period;
            double anomaly = mean;
            for (int step = 0; step < 4; ++step) {
                anomaly -= (anomaly - e * math::sin(anomaly) - mean) / (1 - e * math::cos(anomaly));
            }
            double const c = math::cos(anomaly), s = math::sin(anomaly), radius = 1 - e * c;
            double const along = (c - e) / radius + e, across = math::sqrt(1 - e * e) * s / radius;
            sum += orbit.amplitude * (along * math::cos(orbit.periastron) - across * math::sin(orbit.periastron));
        }
        velocity(guess, night) = sum;
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("a tridiagonal solve in each column")) {
        Index const n = s.side(s.cells() / 2 / 40, 2);
        auto const t = s.template output<double>(Vec{40, n, n});
        auto const factor = s.template output<double>(t.extent());
        auto const mixing = s.template input<double>(t.extent());
        s.measure([&](auto const& on) { each<MixColumns>(on, inside(Vec{n, n}, 2), t, factor, mixing); });
    }
    if (s.row("a 6 x 6 solve for each robot arm")) {
        constexpr int joints = JointSpeeds<ByHand>::joints;
        Index const n = s.cells() / 40;
        auto const speeds = s.template output<double>(Vec{n, joints});
        auto const jacobian = s.template input<double>(Vec{n, 6, joints});
        auto const twist = s.template input<double>(Vec{n, 6});
        s.measure([&](auto const& on) { each<JointSpeeds>(on, inside(Vec{n}), speeds, jacobian, twist); });
    }
    if (s.row("linear prediction of order 10")) {
        constexpr int samples = 80;
        Vec const n{s.work() / 250};
        auto const filter = s.template output<float>(Vec{n[0], PredictSpeech<ByHand>::order});
        auto const gain = s.template output<float>(n);
        auto const speech = floats(s, Vec{n[0], samples});
        s.measure([&](auto const& on) { each<PredictSpeech>(on, inside(n), filter, gain, speech); });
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
    if (s.row("an embankment in 14 slices")) {
        Vec const n{s.work() / 80};
        auto const safety = s.template output<double>(n);
        auto const weight = doubles(s, Vec{n[0], SlipCircle<ByHand>::slices});
        auto const radius = doubles(s, n), c = doubles(s, n), phi = doubles(s, n), wetness = doubles(s, n);
        s.measure([&](auto const& on) { each<SlipCircle>(on, inside(n), safety, weight, radius, c, phi, wetness); });
    }
    if (s.row("Kepler's equation for 3 planets")) {
        constexpr int planets = 3, nights = 70;
        Vec const box{s.work() / 200 / nights, nights};
        auto const velocity = s.template output<double>(box);
        auto const orbits = s.template input<Orbit>(Vec{box[0], planets});
        auto const time = s.template input<double>(Vec{nights});
        s.measure([&](auto const& on) { each<Wobble>(on, inside(box), velocity, orbits, time); });
    }
}

} // namespace apps::tuning::inner_loops::solvers
