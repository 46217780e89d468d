// Lattice-Boltzmann kernels in two dimensions, with 9 speeds. One more is in boundaries/wrapping.hpp.
#pragma once

#include "../common.hpp"

#include <cstdint>

namespace apps::tuning::lattice_boltzmann::d2q9 {

/// Collides and then streams on a D2Q9 lattice, with bounce-back in one cell of 32.
template <class M>
struct Boltzmann9 {
    Out<M, double, 3> next;
    In<M, double, 3> now;
    In<M, std::uint8_t, 2> material;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr int cx[] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
        constexpr int cy[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
        constexpr int opposite[] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
        double f[9];
        double density = 0;
        for (int q = 0; q < 9; ++q) {
            f[q] = now(q, y, x);
            density += f[q];
        }
        double const ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / density;
        double const uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / density;
        bool const solid = material(y, x) < 8;
        for (int q = 0; q < 9; ++q) {
            double const weight = q == 0 ? 4.0 / 9 : q < 5 ? 1.0 / 9 : 1.0 / 36;
            double const cu = cx[q] * ux + cy[q] * uy;
            double const balance = weight * density * (1 + 3 * cu + 4.5 * cu * cu - 1.5 * (ux * ux + uy * uy));
            next(q, y + cy[q], x + cx[q]) = solid ? f[opposite[q]] : f[q] + 1.7 * (balance - f[q]);
        }
    }
};

/// A liquid and its vapour on a D2Q9 lattice: Shan and Chen's attraction, applied by the exact difference method.
template <class M>
struct TwoPhases {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 3> next, Out<M, double, 2> nextPsi,
                             In<M, double, 3> last, In<M, double, 2> psi) const {
        constexpr int cx[] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
        constexpr int cy[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
        constexpr double w[] = {4.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36};
        double f[9];
        double rho = 0;
        double jx = 0;
        double jy = 0;
        double pullX = 0;
        double pullY = 0;
        for (int q = 0; q < 9; ++q) {
            f[q] = last(q, y - cy[q], x - cx[q]);
            rho += f[q];
            jx += cx[q] * f[q];
            jy += cy[q] * f[q];
            double const pull = w[q] * psi(y + cy[q], x + cx[q]);
            pullX += cx[q] * pull;
            pullY += cy[q] * pull;
        }
        auto const equilibrium = [&](int q, double ux, double uy) {
            double const cu = 3 * (cx[q] * ux + cy[q] * uy);
            return w[q] * rho * (1 + cu + 0.5 * cu * cu - 1.5 * (ux * ux + uy * uy));
        };
        double const vx = jx / rho;
        double const vy = jy / rho;
        double const attraction = 5 * psi(y, x) / rho;
        for (int q = 0; q < 9; ++q) {
            double const before = equilibrium(q, vx, vy);
            double const after = equilibrium(q, vx + attraction * pullX, vy + attraction * pullY);
            next(q, y, x) = f[q] + 1.1 * (before - f[q]) + after - before;
        }
        nextPsi(y, x) = rho / (1 + rho);
    }
};

/// Wind through a porous hedge, on a lattice of 9 speeds that collide by their central moments.
template <class M>
struct Hedge {
    /// Turns what moves back, rests and moves on into its first three moments about the velocity `u`.
    FERRY_FN static void toMoments(float& a, float& b, float& c, float u) {
        float const sum = a + b + c, odd = c - a, even = c + a;
        a = sum;
        b = odd - u * sum;
        c = even - 2 * u * odd + u * u * sum;
    }

    /// The inverse of `toMoments`.
    FERRY_FN static void fromMoments(float& a, float& b, float& c, float u) {
        float const odd = b + u * a, even = c + 2 * u * b + u * u * a;
        b = a - even;
        a = 0.5F * (even - odd);
        c = 0.5F * (even + odd);
    }

    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, float, 3> next, In<M, float, 3> now,
                             In<M, float, 2> foliage) const {
        constexpr float omega = 1.8F, leafDrag = 0.2F;
        float f[3][3];
        float density = 0, u = 0, v = 0;
        for (int j = 0; j < 3; ++j) {
            for (int i = 0; i < 3; ++i) {
                f[j][i] = now(3 * j + i, y + 1 - j, x + 1 - i);
                density += f[j][i];
                u += static_cast<float>(i - 1) * f[j][i];
                v += static_cast<float>(j - 1) * f[j][i];
            }
        }
        u /= density;
        v /= density;
        for (auto& line : f) {
            toMoments(line[0], line[1], line[2], u);
        }
        for (int i = 0; i < 3; ++i) {
            toMoments(f[0][i], f[1][i], f[2][i], v);
        }
        float const normal = 0.5F * (1 - omega) * (f[0][2] - f[2][0]);
        f[0][2] = density / 3 + normal;
        f[2][0] = density / 3 - normal;
        f[1][1] *= 1 - omega;
        f[1][2] = f[2][1] = 0;
        f[2][2] = density / 9;
        float const kept = 1 / (1 + leafDrag * foliage(y, x) * math::sqrt(u * u + v * v));
        for (int i = 0; i < 3; ++i) {
            fromMoments(f[0][i], f[1][i], f[2][i], kept * v);
        }
        for (int j = 0; j < 3; ++j) {
            fromMoments(f[j][0], f[j][1], f[j][2], kept * u);
            for (int i = 0; i < 3; ++i) {
                next(3 * j + i, y, x) = f[j][i];
            }
        }
    }
};

/// Air that is heated from below: the flow on a D2Q9 lattice, with buoyancy by Guo's forcing, and the heat on D2Q5.
template <class M>
struct Convection {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, float, 3> nextFlow, Out<M, float, 3> nextHeat,
                             In<M, float, 3> flow, In<M, float, 3> heat) const {
        constexpr int ex[] = {0, 1, -1, 0, 0, 1, -1, 1, -1};
        constexpr int ey[] = {0, 0, 0, 1, -1, 1, -1, -1, 1};
        constexpr float omega = 1.6F, omegaHeat = 1.4F, expansion = 1e-3F, ambient = 7.5F;
        float g[5];
        float temperature = 0;
        for (int k = 0; k < 5; ++k) {
            g[k] = heat(k, y - ey[k], x - ex[k]);
            temperature += g[k];
        }
        float f[9];
        for (int k = 0; k < 9; ++k) {
            f[k] = flow(k, y - ey[k], x - ex[k]);
        }
        float const density = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8];
        float const lift = density * expansion * (temperature - ambient);
        float const u = (f[1] - f[2] + f[5] - f[6] + f[7] - f[8]) / density;
        float const v = (f[3] - f[4] + f[5] - f[6] - f[7] + f[8] + 0.5F * lift) / density;
        for (int k = 0; k < 9; ++k) {
            float const weight = k == 0 ? 4.0F / 9 : k < 5 ? 1.0F / 9 : 1.0F / 36;
            auto const cx = static_cast<float>(ex[k]);
            auto const cy = static_cast<float>(ey[k]);
            float const along = cx * u + cy * v;
            float const rest = weight * density * (1 + 3 * along + 4.5F * along * along - 1.5F * (u * u + v * v));
            float const source = weight * (1 - 0.5F * omega) * (3 * (cy - v) + 9 * along * cy) * lift;
            nextFlow(k, y, x) = f[k] - omega * (f[k] - rest) + source;
            if (k < 5) {
                float const restHeat = (k == 0 ? 1.0F / 3 : 1.0F / 6) * temperature * (1 + 3 * along);
                nextHeat(k, y, x) = g[k] - omegaHeat * (g[k] - restHeat);
            }
        }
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

/// The tide in an estuary: shallow water on a D2Q9 lattice, over an uneven bed with Manning's friction.
template <class M>
struct Tide {
    Out<M, double, 3> next;
    In<M, double, 3> now;
    In<M, double, 2> bed, roughness;

    static constexpr int speeds = 9;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr int cx[speeds] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[speeds] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
        constexpr double gravity = 0.02, omega = 1.4;
        double f[speeds];
        double depth = 0, u = 0, v = 0;
        for (int i = 0; i < speeds; ++i) {
            f[i] = now(i, y - cy[i], x - cx[i]);
            depth += f[i];
            u += cx[i] * f[i];
            v += cy[i] * f[i];
        }
        u /= depth;
        v /= depth;
        double const speed2 = u * u + v * v, manning = 0.02 * roughness(y, x);
        double const drag = gravity * manning * manning * math::sqrt(speed2) / math::cbrt(depth);
        double const forceX = -0.5 * gravity * depth * (bed(y, x + 1) - bed(y, x - 1)) - drag * u;
        double const forceY = -0.5 * gravity * depth * (bed(y + 1, x) - bed(y - 1, x)) - drag * v;
        next(0, y, x) = f[0] + omega * (depth * (1 - 5 * gravity * depth / 6 - 2 * speed2 / 3) - f[0]);
        for (int i = 1; i < speeds; ++i) {
            double const weight = i <= 4 ? 1.0 / 3 : 1.0 / 12, cu = cx[i] * u + cy[i] * v;
            double const balanced = weight * depth * (0.5 * gravity * depth + cu + 1.5 * cu * cu - 0.5 * speed2);
            next(i, y, x) = f[i] + omega * (balanced - f[i]) + weight * (cx[i] * forceX + cy[i] * forceY);
        }
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("lattice-Boltzmann D2Q9, captured")) {
        Index const n = s.side(s.cells() / 12, 2);
        auto const next = s.template output<double>(Vec{9, n, n});
        auto const now = s.template input<double>(next.extent());
        auto const material = s.template input<std::uint8_t>(Vec{n, n});
        s.measure([&](auto const& on) { each<Boltzmann9>(on, inside(Vec{n, n}, 1), next, now, material); });
    }
    if (s.row("lattice-Boltzmann D2Q9, two phases")) {
        Index const n = s.side(s.cells() / 10, 2) + 2;
        auto const next = s.template output<double>(Vec{9, n, n});
        auto const nextPsi = s.template output<double>(Vec{n, n});
        auto const last = s.template input<double>(next.extent());
        auto const psi = s.template input<double>(nextPsi.extent());
        s.measure([&](auto const& on) { each<TwoPhases>(on, inside(psi.extent(), 1), next, nextPsi, last, psi); });
    }
    if (s.row("lattice-Boltzmann D2Q9, cascaded")) {
        Index const n = s.side(s.cells() / 20, 2);
        Vec const box{n + 2, 4 * n + 2};
        auto const next = s.template output<float>(Vec{9, box[0], box[1]});
        auto const now = floats(s, next.extent());
        auto const foliage = floats(s, box);
        s.measure([&](auto const& on) { each<Hedge>(on, inside(box, 1), next, now, foliage); });
    }
    if (s.row("lattice-Boltzmann D2Q9 and D2Q5")) {
        Index const n = s.side(s.cells() / 20, 2);
        Vec const box{n + 2, 3 * n + 2};
        auto const nextFlow = s.template output<float>(Vec{9, box[0], box[1]});
        auto const nextHeat = s.template output<float>(Vec{5, box[0], box[1]});
        auto const flow = s.template input<float>(nextFlow.extent());
        auto const heat = s.template input<float>(nextHeat.extent());
        s.measure([&](auto const& on) { each<Convection>(on, inside(box, 1), nextFlow, nextHeat, flow, heat); });
    }
    if (s.row("lattice-Boltzmann D2Q9, concrete")) {
        Index const n = s.side(s.cells() / 20, 2);
        Vec const box{n + 2, 2 * n + 2};
        auto const next = s.template output<double>(Vec{9, box[0], box[1]});
        auto const now = doubles(s, next.extent());
        auto const steel = s.indices(box, Bars{static_cast<int>(box[1])});
        s.measure([&](auto const& on) { each<Concrete>(on, inside(box, 1), next, now, steel); });
    }
    if (s.row("lattice-Boltzmann D2Q9 tides, captured")) {
        Index const n = s.side(s.cells() / 20, 2);
        Vec const box{n + 2, 2 * n + 2};
        auto const next = s.template output<double>(Vec{Tide<ByHand>::speeds, box[0], box[1]});
        auto const now = s.template input<double>(next.extent());
        auto const bed = s.template input<double>(box), roughness = s.template input<double>(box);
        s.measure([&](auto const& on) { each<Tide>(on, inside(box, 1), next, now, bed, roughness); });
    }
}

} // namespace apps::tuning::lattice_boltzmann::d2q9
