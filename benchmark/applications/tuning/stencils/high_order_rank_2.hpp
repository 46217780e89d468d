// Stencils of fourth order and higher, in two dimensions.
#pragma once

#include "../common.hpp"

namespace apps::tuning::stencils::high_order_rank_2 {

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

/// Advects a level set with fifth-order WENO derivatives, in a wind that blows towards higher indices.
template <class M>
struct LevelSet {
    FERRY_FN static double weno(double const (&p)[6]) {
        double const a = p[1] - p[0];
        double const b = p[2] - p[1];
        double const c = p[3] - p[2];
        double const d = p[4] - p[3];
        double const e = p[5] - p[4];
        double const w0 = 0.1 / square(1e-6 + 13.0 / 12 * square(a - 2 * b + c) + 0.25 * square(a - 4 * b + 3 * c));
        double const w1 = 0.6 / square(1e-6 + 13.0 / 12 * square(b - 2 * c + d) + 0.25 * square(b - d));
        double const w2 = 0.3 / square(1e-6 + 13.0 / 12 * square(c - 2 * d + e) + 0.25 * square(3 * c - 4 * d + e));
        return (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c - b + 2 * d) + w2 * (2 * c + 5 * d - e)) /
               (6 * (w0 + w1 + w2));
    }

    FERRY_FN void operator()(Int<M> i, Int<M> j, Out<M, double, 2> next, In<M, double, 2> phi, In<M, double, 2> u,
                             In<M, double, 2> v) const {
        double column[6];
        double row[6];
        for (int k = 0; k < 6; ++k) {
            column[k] = phi(i + k - 3, j);
            row[k] = phi(i, j + k - 3);
        }
        next(i, j) = phi(i, j) - 0.1 * (u(i, j) * weno(column) + v(i, j) * weno(row));
    }
};

/// A step towards the shape of a lens that spreads a lamp's light as wanted, by the equation of Monge and Ampere.
template <class M>
struct ShapeLens {
    static constexpr int reach = 3;

    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> next, In<M, double, 2> sag, In<M, double, 2> lamp,
                             In<M, double, 2> wanted) const {
        constexpr double first[reach] = {3.0 / 4, -3.0 / 20, 1.0 / 60};
        constexpr double second[reach] = {3.0 / 2, -3.0 / 20, 1.0 / 90};
        constexpr double centre = -49.0 / 18, dt = 0.05;
        double xx = centre * sag(y, x), yy = xx, xy = 0;
        for (int j = 1; j <= reach; ++j) {
            xx += second[j - 1] * (sag(y, x + j) + sag(y, x - j));
            yy += second[j - 1] * (sag(y + j, x) + sag(y - j, x));
            for (int i = 1; i <= reach; ++i) {
                xy += first[j - 1] * first[i - 1] *
                      (sag(y + j, x + i) - sag(y + j, x - i) - sag(y - j, x + i) + sag(y - j, x - i));
            }
        }
        double const laplacian = math::sqrt(xx * xx + yy * yy + 2 * xy * xy + 2 * lamp(y, x) / wanted(y, x));
        next(y, x) = sag(y, x) + dt * (xx + yy - laplacian);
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

/// A leapfrog step of the acoustic wave equation, to twelfth order.
template <class M>
struct Wave {
    FERRY_FN void operator()(Int<M> i, Int<M> j, Out<M, float, 2> before, In<M, float, 2> now,
                             In<M, float, 2> speed) const {
        constexpr float weights[] = {-5369.0F / 1800, 12.0F / 7,   -15.0F / 56,  10.0F / 189,
                                     -1.0F / 112,     2.0F / 1925, -1.0F / 16632};
        float sum = 2 * weights[0] * now(i, j);
        for (int r = 1; r <= 6; ++r) {
            sum += weights[r] * (now(i - r, j) + now(i + r, j) + now(i, j - r) + now(i, j + r));
        }
        before(i, j) = 2 * now(i, j) - before(i, j) + 0.01F * speed(i, j) * speed(i, j) * sum;
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("a gong, fourth order, captured")) {
        constexpr int reach = Gong<ByHand>::reach;
        auto const box = Vec<2>::all(s.side(s.cells() / 2, 2) + 2 * reach);
        auto const next = s.template output<float>(box);
        auto const now = floats(s, box), before = floats(s, box), stress = floats(s, box), thickness = floats(s, box);
        s.measure([&](auto const& on) { each<Gong>(on, inside(box, reach), next, now, before, stress, thickness); });
    }
    if (s.row("level set, fifth-order WENO")) {
        auto const box = Vec<2>::all(s.side(s.cells() / 3, 2));
        auto const next = s.template output<double>(box);
        auto const phi = s.template input<double>(box);
        auto const u = s.template input<double>(box);
        auto const v = s.template input<double>(box);
        s.measure([&](auto const& on) { each<LevelSet>(on, inside(box, 3), next, phi, u, v); });
    }
    if (s.row("a freeform lens, sixth order")) {
        constexpr int reach = ShapeLens<ByHand>::reach;
        auto const box = Vec<2>::all(s.side(s.cells() / 3, 2) + 2 * reach);
        auto const next = s.template output<double>(box);
        auto const sag = doubles(s, box), lamp = doubles(s, box), wanted = doubles(s, box);
        s.measure([&](auto const& on) { each<ShapeLens>(on, inside(box, reach), next, sag, lamp, wanted); });
    }
    if (s.row("ripples on a wafer, sixth order")) {
        constexpr int reach = IonRipples<ByHand>::reach;
        auto const box = Vec<2>::all(s.side(s.cells() / 2, 2) + 2 * reach);
        auto const next = s.template output<double>(box);
        auto const height = doubles(s, box), beam = doubles(s, box);
        s.measure([&](auto const& on) { each<IonRipples>(on, inside(box, reach), next, height, beam); });
    }
    if (s.row("solitary waves, sixth order")) {
        constexpr int reach = Solitons<ByHand>::reach;
        Index const n = s.side(2 * s.cells() / 3, 2) + 2 * reach;
        auto const rate = s.template output<double>(Vec{n, n});
        auto const u = s.template input<double>(rate.extent());
        s.measure([&](auto const& on) { each<Solitons>(on, inside(Vec{n, n}, reach), rate, u); });
    }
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
    if (s.row("wave equation, twelfth order")) {
        auto const box = Vec<2>::all(s.side(s.cells(), 2));
        auto const before = s.template output<float>(box);
        auto const now = s.template input<float>(box);
        auto const speed = s.template input<float>(box);
        s.measure([&](auto const& on) { each<Wave>(on, inside(box, 6), before, now, speed); });
    }
}

} // namespace apps::tuning::stencils::high_order_rank_2
