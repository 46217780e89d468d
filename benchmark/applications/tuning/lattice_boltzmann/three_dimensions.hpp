// Lattice-Boltzmann kernels in three dimensions, with 7 to 27 speeds.
#pragma once

#include "../common.hpp"

namespace apps::tuning::lattice_boltzmann::three_dimensions {

/// Carries a solute through a periodic box on a D3Q7 lattice. It decays, and diffuses at a rate of each cell's own.
template <class M>
struct Boltzmann7 {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, float, 4> next, Out<M, float, 3> solute,
                             In<M, float, 4> g, In<M, float, 4> velocity, In<M, float, 3> tau) const {
        auto const before = [&](Int<M> at, int d) { return at == 0 ? solute.extent(d) - 1 : at - 1; };
        auto const after = [&](Int<M> at, int d) { return at + 1 == solute.extent(d) ? 0 : at + 1; };
        float const f[] = {
            g(0, z, y, x),           g(1, z, y, before(x, 2)), g(2, z, y, after(x, 2)), g(3, z, before(y, 1), x),
            g(4, z, after(y, 1), x), g(5, before(z, 0), y, x), g(6, after(z, 0), y, x)};
        float const c = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6];
        float const omega = 1 / tau(z, y, x);
        solute(z, y, x) = c;
        next(0, z, y, x) = f[0] + omega * (0.25F * c - f[0]) - 2.5e-4F * c;
        for (int q = 1; q < 7; ++q) {
            float const cu = (q % 2 == 1 ? 0.05F : -0.05F) * velocity((q - 1) / 2, z, y, x);
            next(q, z, y, x) = f[q] + omega * (0.125F * c * (1 + 4 * cu) - f[q]) - 1.25e-4F * c;
        }
    }
};

/// Molten plastic in a mould, on a lattice of 15 speeds. It thins where it is sheared, by Cross's law.
template <class M>
struct MoltenPlastic {
    static constexpr int speeds = 15;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, float, 4> next, Out<M, float, 3> nextTau,
                             In<M, float, 4> now, In<M, float, 3> tau) const {
        constexpr int cx[speeds] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1};
        constexpr int cy[speeds] = {0, 0, 0, 1, -1, 0, 0, 1, 1, -1, -1, 1, 1, -1, -1};
        constexpr int cz[speeds] = {0, 0, 0, 0, 0, 1, -1, 1, 1, 1, 1, -1, -1, -1, -1};
        constexpr float restViscosity = 0.5F, memory = 40, thinning = 0.7F;
        float f[speeds];
        float density = 0, jx = 0, jy = 0, jz = 0, stress2 = 0;
        for (int q = 0; q < speeds; ++q) {
            f[q] = now(q, z - cz[q], y - cy[q], x - cx[q]);
            density += f[q];
            jx += static_cast<float>(cx[q]) * f[q];
            jy += static_cast<float>(cy[q]) * f[q];
            jz += static_cast<float>(cz[q]) * f[q];
        }
        float const u = jx / density, v = jy / density, w = jz / density, omega = 1 / tau(z, y, x);
        for (int q = 0; q < speeds; ++q) {
            float const weight = q == 0 ? 2.0F / 9 : q <= 6 ? 1.0F / 9 : 1.0F / 72;
            float const cu =
                static_cast<float>(cx[q]) * u + static_cast<float>(cy[q]) * v + static_cast<float>(cz[q]) * w;
            float const excess =
                f[q] - weight * density * (1 + 3 * cu + 4.5F * cu * cu - 1.5F * (u * u + v * v + w * w));
            next(q, z, y, x) = f[q] - omega * excess;
            stress2 += excess * excess / (4.5F * weight);
        }
        float const shearRate = 1.5F * omega * math::sqrt(2 * stress2) / density;
        nextTau(z, y, x) = 0.5F + 3 * restViscosity / (1 + math::pow(memory * shearRate, thinning));
    }
};

/// Streams through a table of neighbours, as in a porous medium, and collides with two relaxation times on D3Q15.
template <class M>
struct Boltzmann15 {
    FERRY_FN void operator()(Int<M> cell, Out<M, double, 2> next, In<M, double, 2> now, In<M, int, 2> upstream) const {
        // Direction q + 7 is the opposite of q, and 14 is at rest.
        constexpr double c[7][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {-1, 1, 1}};
        double f[14];
        double const resting = now(14, cell);
        double density = resting;
        for (int q = 0; q < 14; ++q) {
            f[q] = now(q, upstream(q, cell));
            density += f[q];
        }
        double u[3] = {};
        for (int d = 0; d < 3; ++d) {
            for (int q = 0; q < 7; ++q) {
                u[d] += c[q][d] * (f[q] - f[q + 7]);
            }
            u[d] /= density;
        }
        double const base = 1 - 1.5 * (u[0] * u[0] + u[1] * u[1] + u[2] * u[2]);
        next(14, cell) = resting - 1.6 * (resting - 2.0 / 9 * density * base);
        for (int q = 0; q < 7; ++q) {
            double const share = density * (q < 3 ? 1.0 / 9 : 1.0 / 72);
            double const cu = c[q][0] * u[0] + c[q][1] * u[1] + c[q][2] * u[2];
            double const even = 1.6 * (0.5 * (f[q] + f[q + 7]) - share * (base + 4.5 * cu * cu));
            double const odd = 0.5 * (0.5 * (f[q] - f[q + 7]) - 3 * share * cu);
            next(q, cell) = f[q] - even - odd;
            next(q + 7, cell) = f[q + 7] - even + odd;
        }
    }
};

/// The neighbours of cells that are numbered through a cube, where one link in 16 is led round a grain.
struct Upstream {
    int cells, side;

    FERRY_FN int operator()(int entry) const {
        int const plane = side * side;
        int const offsets[] = {1, side, plane, plane + side + 1, 1 + side - plane, 1 - side + plane, side + plane - 1};
        int const q = entry / cells;
        int const detour = hash(entry) % 16 == 0 ? 1 : 0;
        return (entry % cells + (q < 7 ? -offsets[q] : offsets[q - 7]) + detour + cells) % cells;
    }
};

/// Streams and collides on a D3Q19 lattice.
template <class M>
struct Boltzmann19 {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, float, 4> next, In<M, float, 4> now) const {
        constexpr int cx[] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0};
        constexpr int cy[] = {0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1};
        constexpr int cz[] = {0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1};
        float f[19];
        float density = 0;
        float ux = 0;
        float uy = 0;
        float uz = 0;
        for (int q = 0; q < 19; ++q) {
            f[q] = now(q, z - cz[q], y - cy[q], x - cx[q]);
            density += f[q];
            ux += static_cast<float>(cx[q]) * f[q];
            uy += static_cast<float>(cy[q]) * f[q];
            uz += static_cast<float>(cz[q]) * f[q];
        }
        ux /= density;
        uy /= density;
        uz /= density;
        float const rest = 1 - 1.5F * (ux * ux + uy * uy + uz * uz);
        for (int q = 0; q < 19; ++q) {
            float const weight = q == 0 ? 1.0F / 3 : q < 7 ? 1.0F / 18 : 1.0F / 36;
            float const cu =
                static_cast<float>(cx[q]) * ux + static_cast<float>(cy[q]) * uy + static_cast<float>(cz[q]) * uz;
            next(q, z, y, x) = f[q] + 1.2F * (weight * density * (rest + 3 * cu + 4.5F * cu * cu) - f[q]);
        }
    }
};

/// Blood in an artery, on a lattice of 19 speeds with two relaxation times. It bounces back from the wall.
template <class M>
struct BloodFlow {
    static constexpr int speeds = 19;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, float, 4> next, In<M, float, 4> now,
                             In<M, int, 3> wall) const {
        constexpr int cx[speeds] = {0, 1, 0, 0, 1, 1, 1, 1, 0, 0, -1, 0, 0, -1, -1, -1, -1, 0, 0};
        constexpr int cy[speeds] = {0, 0, 1, 0, 1, -1, 0, 0, 1, 1, 0, -1, 0, -1, 1, 0, 0, -1, -1};
        constexpr int cz[speeds] = {0, 0, 0, 1, 0, 0, 1, -1, 1, -1, 0, 0, -1, 0, 0, -1, 1, -1, 1};
        constexpr int pairs = 9; // speeds q and q + 9 are opposite
        constexpr float evenRate = 1.6F, oddRate = 0.5F, push = 1e-4F;
        if (wall(z, y, x) != 0) {
            return;
        }
        float f[speeds];
        f[0] = now(0, z, y, x);
        float density = f[0], jx = 0, jy = 0, jz = 0;
        for (int q = 1; q < speeds; ++q) {
            Int<M> const fromZ = z - cz[q], fromY = y - cy[q], fromX = x - cx[q];
            int const opposite = q > pairs ? q - pairs : q + pairs;
            f[q] = wall(fromZ, fromY, fromX) != 0 ? now(opposite, z, y, x) : now(q, fromZ, fromY, fromX);
            density += f[q];
            jx += static_cast<float>(cx[q]) * f[q];
            jy += static_cast<float>(cy[q]) * f[q];
            jz += static_cast<float>(cz[q]) * f[q];
        }
        float const u = jx / density + push, v = jy / density, w = jz / density;
        float const base = 1 - 1.5F * (u * u + v * v + w * w);
        next(0, z, y, x) = f[0] - evenRate * (f[0] - density * base / 3);
        for (int q = 1; q <= pairs; ++q) {
            float const share = density * (q <= 3 ? 1.0F / 18 : 1.0F / 36);
            float const cu =
                static_cast<float>(cx[q]) * u + static_cast<float>(cy[q]) * v + static_cast<float>(cz[q]) * w;
            float const even = evenRate * (0.5F * (f[q] + f[q + pairs]) - share * (base + 4.5F * cu * cu));
            float const odd = oddRate * (0.5F * (f[q] - f[q + pairs]) - 3 * share * cu);
            next(q, z, y, x) = f[q] - even - odd;
            next(q + pairs, z, y, x) = f[q + pairs] - even + odd;
        }
    }
};

/// The wall of a tube along x in a cube. The tube narrows by a fifth halfway along.
struct Artery {
    int side;

    FERRY_FN int operator()(int cell) const {
        int const x = cell % side - side / 2, y = cell / side % side - side / 2, z = cell / side / side - side / 2;
        int const radius = math::min(side / 2 - 1, 2 * side / 5 + math::abs(x) / 2);
        return y * y + z * z >= radius * radius ? 1 : 0;
    }
};

/// Streams and collides on a D3Q27 lattice, towards an equilibrium that is a product over the axes.
template <class M>
struct Boltzmann27 {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, float, 4> next, In<M, float, 4> now) const {
        float f[27], density = 0, ux = 0, uy = 0, uz = 0;
        for (int q = 0; q < 27; ++q) {
            int const cx = q % 3 - 1, cy = q / 3 % 3 - 1, cz = q / 9 - 1;
            f[q] = now(q, z - cz, y - cy, x - cx);
            density += f[q];
            ux += static_cast<float>(cx) * f[q];
            uy += static_cast<float>(cy) * f[q];
            uz += static_cast<float>(cz) * f[q];
        }
        auto const factor = [&](int c, float momentum) {
            float const u = momentum / density;
            return c == 0 ? 2.0F / 3 - u * u : 0.5F * (1.0F / 3 + u * u + static_cast<float>(c) * u);
        };
        for (int q = 0; q < 27; ++q) {
            float const balance = density * factor(q % 3 - 1, ux) * factor(q / 3 % 3 - 1, uy) * factor(q / 9 - 1, uz);
            next(q, z, y, x) = f[q] + 1.9F * (balance - f[q]);
        }
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("lattice-Boltzmann D3Q7, periodic")) {
        Index const n = s.side(s.cells() / 6, 3);
        auto const next = s.template output<float>(Vec{7, n, n, n});
        auto const solute = s.template output<float>(Vec{n, n, n});
        auto const g = s.template input<float>(next.extent());
        auto const velocity = s.template input<float>(Vec{3, n, n, n});
        auto const tau = s.template input<float>(solute.extent());
        s.measure([&](auto const& on) { each<Boltzmann7>(on, inside(tau.extent()), next, solute, g, velocity, tau); });
    }
    if (s.row("lattice-Boltzmann D3Q15, a melt")) {
        Index const n = s.side(s.cells() / 10, 3);
        Vec const box{n / 2 + 2, n + 2, 2 * n + 2};
        auto const next = s.template output<float>(Vec{MoltenPlastic<ByHand>::speeds, box[0], box[1], box[2]});
        auto const nextTau = s.template output<float>(box);
        auto const now = floats(s, next.extent());
        auto const tau = floats(s, box);
        s.measure([&](auto const& on) { each<MoltenPlastic>(on, inside(box, 1), next, nextTau, now, tau); });
    }
    if (s.row("lattice-Boltzmann D3Q15, indirect")) {
        auto const side = static_cast<int>(s.side(s.cells() / 20, 3));
        int const n = side * side * side;
        auto const next = s.template output<double>(Vec{15, n});
        auto const now = s.template input<double>(next.extent());
        auto const upstream = s.indices(Vec{14, n}, Upstream{n, side});
        s.measure([&](auto const& on) { each<Boltzmann15>(on, inside(Vec{n}), next, now, upstream); });
    }
    if (s.row("lattice-Boltzmann D3Q19")) {
        Index const n = s.side(s.cells() / 16, 3);
        auto const next = s.template output<float>(Vec{19, n, n, n});
        auto const now = s.template input<float>(next.extent());
        s.measure([&](auto const& on) { each<Boltzmann19>(on, inside(Vec{n, n, n}, 1), next, now); });
    }
    if (s.row("lattice-Boltzmann D3Q19, an artery")) {
        Index const n = s.side(s.cells() / 10, 3) + 2;
        auto const next = s.template output<float>(Vec{BloodFlow<ByHand>::speeds, n, n, n});
        auto const now = s.template input<float>(next.extent());
        auto const wall = s.indices(Vec{n, n, n}, Artery{static_cast<int>(n)});
        s.measure([&](auto const& on) { each<BloodFlow>(on, inside(wall.extent(), 1), next, now, wall); });
    }
    if (s.row("lattice-Boltzmann D3Q27")) {
        Index const n = s.side(s.cells() / 16, 3) + 2;
        auto const next = s.template output<float>(Vec{27, n, n, n});
        auto const now = s.template input<float>(next.extent());
        s.measure([&](auto const& on) { each<Boltzmann27>(on, inside(Vec{n, n, n}, 1), next, now); });
    }
}

} // namespace apps::tuning::lattice_boltzmann::three_dimensions
