// Stencils of fourth order and higher, in three dimensions.
#pragma once

#include "../common.hpp"

#include <array>

namespace apps::tuning::stencils::high_order_rank_3 {

/// Spreads the voltage in heart muscle, fastest along its fibres: fourth-order differences, with the mixed ones.
template <class M>
struct FibreDiffusion {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, float, 3> next, In<M, float, 3> v,
                             In<M, float, 4> fibre) const {
        auto const second = [&](int dz, int dy, int dx) {
            auto const at = [&](int n) { return v(z + n * dz, y + n * dy, x + n * dx); };
            return (16 * (at(-1) + at(1)) - (at(-2) + at(2)) - 30 * at(0)) * (1.0F / 12);
        };
        float const xx = second(0, 0, 1), yy = second(0, 1, 0), zz = second(1, 0, 0);
        float const xy = second(0, 1, 1) - second(0, 1, -1), xz = second(1, 0, 1) - second(1, 0, -1);
        float const yz = second(1, 1, 0) - second(1, -1, 0);
        float const a = fibre(0, z, y, x), b = fibre(1, z, y, x), c = fibre(2, z, y, x);
        float const along = a * a * xx + b * b * yy + c * c * zz + 0.5F * (a * b * xy + a * c * xz + b * c * yz);
        next(z, y, x) = v(z, y, x) + 0.01F * (xx + yy + zz) + 0.004F * along;
    }
};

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

/// The velocities of an elastic solid from its stresses, to fourth order on a staggered grid.
template <class M>
struct Elastic {
    Out<M, float, 3> vx, vy, vz;
    In<M, float, 3> xx, yy, zz, xy, xz, yz;
    In<M, float, 3> density;

    FERRY_FN static float slope(float a, float b, float c, float d) { return 9.0F / 8 * (c - b) - 1.0F / 24 * (d - a); }

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        float const scale = 1e-2F / density(z, y, x);
        vx(z, y, x) += scale * (slope(xx(z, y, x - 1), xx(z, y, x), xx(z, y, x + 1), xx(z, y, x + 2)) +
                                slope(xy(z, y - 2, x), xy(z, y - 1, x), xy(z, y, x), xy(z, y + 1, x)) +
                                slope(xz(z - 2, y, x), xz(z - 1, y, x), xz(z, y, x), xz(z + 1, y, x)));
        vy(z, y, x) += scale * (slope(xy(z, y, x - 2), xy(z, y, x - 1), xy(z, y, x), xy(z, y, x + 1)) +
                                slope(yy(z, y - 1, x), yy(z, y, x), yy(z, y + 1, x), yy(z, y + 2, x)) +
                                slope(yz(z - 2, y, x), yz(z - 1, y, x), yz(z, y, x), yz(z + 1, y, x)));
        vz(z, y, x) += scale * (slope(xz(z, y, x - 2), xz(z, y, x - 1), xz(z, y, x), xz(z, y, x + 1)) +
                                slope(yz(z, y - 2, x), yz(z, y - 1, x), yz(z, y, x), yz(z, y + 1, x)) +
                                slope(zz(z - 1, y, x), zz(z, y, x), zz(z + 1, y, x), zz(z + 2, y, x)));
    }
};

/// Advects a field along the shift of a spacetime: lopsided fourth-order differences and Kreiss-Oliger dissipation.
template <class M>
struct ShiftAdvection {
    FERRY_FN void operator()(Int<M> k, Int<M> j, Int<M> i, Out<M, double, 3> rate, In<M, double, 3> f,
                             In<M, double, 3> bx, In<M, double, 3> by, In<M, double, 3> bz) const {
        auto const along = [&](double shift, int dk, int dj, int di) {
            auto const at = [&](int n) { return f(k + n * dk, j + n * dj, i + n * di); };
            double const slope = shift > 0 ? -3 * at(-1) - 10 * at(0) + 18 * at(1) - 6 * at(2) + at(3)
                                           : 3 * at(1) + 10 * at(0) - 18 * at(-1) + 6 * at(-2) - at(-3);
            double const sixth = at(-3) + at(3) - 6 * (at(-2) + at(2)) + 15 * (at(-1) + at(1)) - 20 * at(0);
            return shift * slope * (1.0 / 12) + 0.1 / 64 * sixth;
        };
        rate(k, j, i) = along(bx(k, j, i), 0, 0, 1) + along(by(k, j, i), 0, 1, 0) + along(bz(k, j, i), 1, 0, 0);
    }
};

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

/// The Q-criterion, which is positive inside vortices, from velocity gradients of sixth order.
template <class M>
struct Vortices {
    FERRY_FN void operator()(Int<M> k, Int<M> j, Int<M> i, Out<M, float, 3> q, In<M, float, 3> u, In<M, float, 3> v,
                             In<M, float, 3> w) const {
        constexpr float weights[] = {3.0F / 4, -3.0F / 20, 1.0F / 60};
        struct Slopes {
            float x, y, z;
        };
        auto const gradient = [&](In<M, float, 3> const& f) {
            Slopes g{};
            for (int n = 1; n <= 3; ++n) {
                g.x += weights[n - 1] * (f(k, j, i + n) - f(k, j, i - n));
                g.y += weights[n - 1] * (f(k, j + n, i) - f(k, j - n, i));
                g.z += weights[n - 1] * (f(k + n, j, i) - f(k - n, j, i));
            }
            return g;
        };
        Slopes const du = gradient(u);
        Slopes const dv = gradient(v);
        Slopes const dw = gradient(w);
        q(k, j, i) = -0.5F * (du.x * du.x + dv.y * dv.y + dw.z * dw.z) - du.y * dv.x - du.z * dw.x - dv.z * dw.y;
    }
};

/// The rate at which a flow of plasma changes the magnetic vector potential, to sixth order.
template <class M>
struct Induction {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 4> rate, In<M, double, 4> a,
                             In<M, double, 4> u) const {
        constexpr double resistivity = 5e-3;
        auto const first = [](auto const& f) { return (45 * (f(1) - f(-1)) - 9 * (f(2) - f(-2)) + f(3) - f(-3)) / 60; };
        auto const second = [](auto const& f) {
            return (270 * (f(1) + f(-1)) - 27 * (f(2) + f(-2)) + 2 * (f(3) + f(-3)) - 490 * f(0)) / 180;
        };
        double slope[3][3];
        double laplacian[3];
        for (int c = 0; c < 3; ++c) {
            auto const alongX = [&](int n) { return a(c, z, y, x + n); };
            auto const alongY = [&](int n) { return a(c, z, y + n, x); };
            auto const alongZ = [&](int n) { return a(c, z + n, y, x); };
            slope[c][0] = first(alongX);
            slope[c][1] = first(alongY);
            slope[c][2] = first(alongZ);
            laplacian[c] = second(alongX) + second(alongY) + second(alongZ);
        }
        double const bx = slope[2][1] - slope[1][2];
        double const by = slope[0][2] - slope[2][0];
        double const bz = slope[1][0] - slope[0][1];
        double const ux = u(0, z, y, x), uy = u(1, z, y, x), uz = u(2, z, y, x);
        rate(0, z, y, x) = uy * bz - uz * by + resistivity * laplacian[0];
        rate(1, z, y, x) = uz * bx - ux * bz + resistivity * laplacian[1];
        rate(2, z, y, x) = ux * by - uy * bx + resistivity * laplacian[2];
    }
};

/// The Laplacian to eighth order.
template <class M>
struct Star25 {
    Out<M, double, 3> out;
    In<M, double, 3> u;

    FERRY_FN void operator()(Int<M> i, Int<M> j, Int<M> k) const {
        constexpr double weights[] = {-205.0 / 72, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560};
        double sum = 3 * weights[0] * u(i, j, k);
        for (int r = 1; r <= 4; ++r) {
            sum += weights[r] * (u(i - r, j, k) + u(i + r, j, k) + u(i, j - r, k) + u(i, j + r, k) + u(i, j, k - r) +
                                 u(i, j, k + r));
        }
        out(i, j, k) = sum;
    }
};

/// A condensate of atoms in a rotating trap, by Gross and Pitaevskii's equation, with differences of eighth order.
template <class M>
struct Condensate {
    Out<M, double, 3> rateRe, rateIm;
    In<M, double, 3> re, im, trap;

    static constexpr int reach = 4;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        constexpr double first[reach] = {4.0 / 5, -1.0 / 5, 4.0 / 105, -1.0 / 280};
        constexpr double second[reach + 1] = {-205.0 / 72, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560};
        constexpr double repulsion = 0.8, rotation = 0.01;
        double const armX = static_cast<double>(x) - 0.5 * static_cast<double>(re.extent(2) - 1);
        double const armY = static_cast<double>(y) - 0.5 * static_cast<double>(re.extent(1) - 1);
        auto const laplacian = [&](auto const& f) {
            double sum = 3 * second[0] * f(z, y, x);
            for (int n = 1; n <= reach; ++n) {
                sum += second[n] * (f(z, y, x - n) + f(z, y, x + n) + f(z, y - n, x) + f(z, y + n, x) + f(z - n, y, x) +
                                    f(z + n, y, x));
            }
            return sum;
        };
        auto const around = [&](auto const& f) {
            double sum = 0;
            for (int n = 1; n <= reach; ++n) {
                sum += first[n - 1] *
                       (armX * (f(z, y + n, x) - f(z, y - n, x)) - armY * (f(z, y, x + n) - f(z, y, x - n)));
            }
            return sum;
        };
        double const a = re(z, y, x), b = im(z, y, x);
        double const potential = trap(z, y, x) + repulsion * (a * a + b * b);
        rateRe(z, y, x) = potential * b - 0.5 * laplacian(im) + rotation * around(re);
        rateIm(z, y, x) = 0.5 * laplacian(re) - potential * a + rotation * around(im);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("diffusion along fibres, fourth order")) {
        Index const n = s.side(s.cells() / 2, 3);
        auto const next = s.template output<float>(Vec{n, n, n});
        auto const v = s.template input<float>(next.extent());
        auto const fibre = s.template input<float>(Vec{3, n, n, n});
        s.measure([&](auto const& on) { each<FibreDiffusion>(on, inside(v.extent(), 2), next, v, fibre); });
    }
    if (s.row("ground radar, fourth order, captured")) {
        constexpr int reach = GroundRadar<ByHand>::reach;
        auto const box = Vec<3>::all(s.side(s.cells() / 3, 3) + 2 * reach);
        auto const field = [&] { return s.template output<float>(box); };
        auto const ex = field(), ey = field(), ez = field();
        auto const hx = floats(s, box), hy = floats(s, box), hz = floats(s, box), epsilon = floats(s, box),
                   sigma = floats(s, box);
        s.measure(
            [&](auto const& on) { each<GroundRadar>(on, inside(box, reach), ex, ey, ez, hx, hy, hz, epsilon, sigma); });
    }
    if (s.row("elastic waves, staggered, captured")) {
        auto const box = Vec<3>::all(s.side(s.cells() / 3, 3));
        auto const out = [&] { return s.template output<float>(box); };
        auto const in = [&] { return s.template input<float>(box); };
        std::array const v{out(), out(), out()};
        std::array const stress{in(), in(), in(), in(), in(), in()};
        auto const density = in();
        s.measure([&](auto const& on) {
            each<Elastic>(on, inside(box, 2), v[0], v[1], v[2], stress[0], stress[1], stress[2], stress[3], stress[4],
                          stress[5], density);
        });
    }
    if (s.row("lopsided advection with dissipation")) {
        auto const box = Vec<3>::all(s.side(s.cells() / 3, 3));
        auto const rate = s.template output<double>(box);
        auto const in = [&] { return s.template input<double>(box); };
        std::array const f{in(), in(), in(), in()};
        s.measure([&](auto const& on) { each<ShiftAdvection>(on, inside(box, 3), rate, f[0], f[1], f[2], f[3]); });
    }
    if (s.row("spacetime, sixth order")) {
        constexpr int reach = MeanCurvature<ByHand>::reach;
        auto const box = Vec<3>::all(s.side(s.cells() / 4, 3) + 2 * reach);
        auto const rate = s.template output<double>(box);
        auto const field = [&] { return s.template input<double>(box); };
        auto const k = field(), lapse = field(), psi = field(), a2 = field(), bx = field(), by = field(), bz = field();
        s.measure(
            [&](auto const& on) { each<MeanCurvature>(on, inside(box, reach), rate, k, lapse, psi, a2, bx, by, bz); });
    }
    if (s.row("Q-criterion, sixth order")) {
        auto const box = Vec<3>::all(s.side(s.cells() / 2, 3));
        auto const q = s.template output<float>(box);
        auto const in = [&] { return s.template input<float>(box); };
        std::array const u{in(), in(), in()};
        s.measure([&](auto const& on) { each<Vortices>(on, inside(box, 3), q, u[0], u[1], u[2]); });
    }
    if (s.row("magnetic induction, sixth order")) {
        Index const n = s.side(s.cells() / 5, 3) + 6;
        auto const rate = s.template output<double>(Vec{3, n, n, n});
        auto const a = s.template input<double>(rate.extent());
        auto const u = s.template input<double>(rate.extent());
        s.measure([&](auto const& on) { each<Induction>(on, inside(Vec{n, n, n}, 3), rate, a, u); });
    }
    if (s.row("25-point stencil, captured")) {
        auto const box = Vec<3>::all(s.side(s.cells() / 2, 3));
        auto const out = s.template output<double>(box);
        auto const u = s.template input<double>(box);
        s.measure([&](auto const& on) { each<Star25>(on, inside(box, 4), out, u); });
    }
    if (s.row("a condensate, eighth order, captured")) {
        constexpr int reach = Condensate<ByHand>::reach;
        Index const n = s.side(s.cells() / 3, 3) + 2 * reach;
        Vec const box{n, n, n};
        auto const rateRe = s.template output<double>(box), rateIm = s.template output<double>(box);
        auto const field = [&] { return s.template input<double>(box); };
        auto const re = field(), im = field(), trap = field();
        s.measure([&](auto const& on) { each<Condensate>(on, inside(box, reach), rateRe, rateIm, re, im, trap); });
    }
}

} // namespace apps::tuning::stencils::high_order_rank_3
