// Stencils of low order, in three dimensions.
#pragma once

#include "../common.hpp"

namespace apps::tuning::stencils::low_order_rank_3 {

template <class M>
struct Smooth27 {
    Out<M, double, 3> out;
    In<M, double, 3> u;
    In<M, double, 3> source;

    FERRY_FN void operator()(Int<M> i, Int<M> j, Int<M> k) const {
        double sum = source(i, j, k);
        for (int di = -1; di <= 1; ++di) {
            for (int dj = -1; dj <= 1; ++dj) {
                sum += u(i + di, j + dj, k - 1) + u(i + di, j + dj, k) + u(i + di, j + dj, k + 1);
            }
        }
        out(i, j, k) = (sum - u(i, j, k)) * (1.0 / 26);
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

/// The magnetisation of a memory chip's film precesses and settles in the field of exchange, chirality and anisotropy.
template <class M>
struct Skyrmions {
    Out<M, float, 3> nextX, nextY, nextZ;
    In<M, float, 3> mx, my, mz, anisotropy;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        constexpr float exchange = 0.6F, chirality = 0.15F, applied = 0.2F, damping = 0.3F, dt = 0.02F;
        auto const laplacian = [&](In<M, float, 3> const& m) {
            return m(z, y, x - 1) + m(z, y, x + 1) + m(z, y - 1, x) + m(z, y + 1, x) + m(z - 1, y, x) + m(z + 1, y, x) -
                   6 * m(z, y, x);
        };
        float const a = mx(z, y, x), b = my(z, y, x), c = mz(z, y, x);
        float const divergence = mx(z, y, x + 1) - mx(z, y, x - 1) + my(z, y + 1, x) - my(z, y - 1, x);
        float const hx = exchange * laplacian(mx) + chirality * (mz(z, y, x + 1) - mz(z, y, x - 1));
        float const hy = exchange * laplacian(my) + chirality * (mz(z, y + 1, x) - mz(z, y - 1, x));
        float const hz = exchange * laplacian(mz) - chirality * divergence + anisotropy(z, y, x) * c + applied;
        float const tx = b * hz - c * hy, ty = c * hx - a * hz, tz = a * hy - b * hx;
        float const u = a - dt * (tx + damping * (b * tz - c * ty));
        float const v = b - dt * (ty + damping * (c * tx - a * tz));
        float const w = c - dt * (tz + damping * (a * ty - b * tx));
        float const length = math::sqrt(u * u + v * v + w * w);
        nextX(z, y, x) = u / length;
        nextY(z, y, x) = v / length;
        nextZ(z, y, x) = w / length;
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

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("27-point smoother, captured")) {
        auto const box = Vec<3>::all(s.side(s.cells() / 2, 3));
        auto const out = s.template output<double>(box);
        auto const u = s.template input<double>(box);
        auto const source = s.template input<double>(box);
        s.measure([&](auto const& on) { each<Smooth27>(on, inside(box, 1), out, u, source); });
    }
    if (s.row("pressure in an oil reservoir")) {
        Index const n = s.side(4 * s.cells(), 3);
        Vec const box{n / 4 + 2, n + 2, n + 2};
        auto const next = s.template output<float>(box);
        auto const field = [&] { return s.template input<float>(box); };
        auto const pressure = field(), rock = field(), porosity = field(), before = field();
        s.measure([&](auto const& on) { each<Reservoir>(on, inside(box, 1), next, pressure, rock, porosity, before); });
    }
    if (s.row("skyrmions in a film, captured")) {
        constexpr int layers = 20;
        Index const n = s.side(s.cells() / 3 / layers, 2);
        Vec const box{layers + 2, n + 2, n + 2};
        auto const field = [&] { return s.template output<float>(box); };
        auto const nextX = field(), nextY = field(), nextZ = field();
        auto const mx = floats(s, box), my = floats(s, box), mz = floats(s, box), k = floats(s, box);
        s.measure([&](auto const& on) { each<Skyrmions>(on, inside(box, 1), nextX, nextY, nextZ, mx, my, mz, k); });
    }
    if (s.row("a liquid crystal, captured")) {
        Index const n = s.side(s.cells() / 3, 3) + 2;
        auto const next = s.template output<float>(Vec{Nematic<ByHand>::components, n, n, n});
        auto const order = s.template input<float>(next.extent());
        s.measure([&](auto const& on) { each<Nematic>(on, inside(Vec{n, n, n}, 1), next, order); });
    }
    if (s.row("forces in the mantle, staggered")) {
        Index const n = s.side(s.cells() / 2, 3);
        Vec const box{n / 2 + 2, n + 2, n + 2};
        auto const residual = s.template output<double>(box);
        auto const u = doubles(s, box), v = doubles(s, box), w = doubles(s, box);
        auto const p = doubles(s, box), eta = doubles(s, box), t = doubles(s, box);
        s.measure([&](auto const& on) { each<MantleForces>(on, inside(box, 1), residual, u, v, w, p, eta, t); });
    }
}

} // namespace apps::tuning::stencils::low_order_rank_3
