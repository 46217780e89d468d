// Kernels over whole arrays that wrap round at the edges, along one dimension or more.
#pragma once

#include "../common.hpp"

#include <cstdint>

namespace apps::tuning::boundaries::wrapping {

/// A step of linear advection on a ring, with fifth-order WENO fluxes.
template <class M>
struct Weno {
    FERRY_FN static double square(double x) { return x * x; }

    FERRY_FN static double face(double a, double b, double c, double d, double e) {
        double const beta0 = 13.0 / 12 * square(a - 2 * b + c) + 0.25 * square(a - 4 * b + 3 * c);
        double const beta1 = 13.0 / 12 * square(b - 2 * c + d) + 0.25 * square(b - d);
        double const beta2 = 13.0 / 12 * square(c - 2 * d + e) + 0.25 * square(3 * c - 4 * d + e);
        double const w0 = 0.1 / square(1e-6 + beta0);
        double const w1 = 0.6 / square(1e-6 + beta1);
        double const w2 = 0.3 / square(1e-6 + beta2);
        return (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c - b + 2 * d) + w2 * (2 * c + 5 * d - e)) /
               (6 * (w0 + w1 + w2));
    }

    FERRY_FN void operator()(Int<M> i, Out<M, double> next, In<M, double> u) const {
        Int<M> const n = u.extent(0);
        double v[6];
        for (int k = 0; k < 6; ++k) {
            v[k] = u((i + k - 3 + n) % n);
        }
        next(i) = u(i) - 0.4 * (face(v[1], v[2], v[3], v[4], v[5]) - face(v[0], v[1], v[2], v[3], v[4]));
    }
};

/// A step of the Gray-Scott reaction and diffusion of two species on a torus.
template <class M>
struct GrayScott {
    Out<M, float, 2> uNew;
    Out<M, float, 2> vNew;
    In<M, float, 2> u;
    In<M, float, 2> v;

    FERRY_FN void operator()(Int<M> i, Int<M> j) const {
        auto const nx = u.extent(0);
        auto const ny = u.extent(1);
        auto const im = i == 0 ? nx - 1 : i - 1;
        auto const ip = i == nx - 1 ? 0 : i + 1;
        auto const jm = j == 0 ? ny - 1 : j - 1;
        auto const jp = j == ny - 1 ? 0 : j + 1;
        float const lapU = u(im, j) + u(ip, j) + u(i, jm) + u(i, jp) - 4 * u(i, j);
        float const lapV = v(im, j) + v(ip, j) + v(i, jm) + v(i, jp) - 4 * v(i, j);
        float const uvv = u(i, j) * v(i, j) * v(i, j);
        uNew(i, j) = u(i, j) + 0.16F * lapU - uvv + 0.035F * (1 - u(i, j));
        vNew(i, j) = v(i, j) + 0.08F * lapV + uvv - 0.1F * v(i, j);
    }
};

/// Streams and collides on a D2Q9 lattice: a channel that is periodic along x, with bounce-back at its two walls.
template <class M>
struct Channel {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, float, 3> fNew, In<M, float, 3> fOld) const {
        constexpr int ex[] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
        constexpr int ey[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
        constexpr int back[] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
        constexpr float w[] = {4.0F / 9,  1.0F / 9,  1.0F / 9,  1.0F / 9, 1.0F / 9,
                               1.0F / 36, 1.0F / 36, 1.0F / 36, 1.0F / 36};
        Int<M> const ny = fOld.extent(1);
        Int<M> const nx = fOld.extent(2);
        float f[9];
        float rho = 0;
        float ux = 0;
        float uy = 0;
        for (int q = 0; q < 9; ++q) {
            Int<M> const xs = (x - ex[q] + nx) % nx;
            Int<M> const ys = y - ey[q];
            f[q] = ys < 0 || ys >= ny ? fOld(back[q], y, x) : fOld(q, ys, xs);
            rho += f[q];
            ux += static_cast<float>(ex[q]) * f[q];
            uy += static_cast<float>(ey[q]) * f[q];
        }
        ux = ux / rho + 1e-5F;
        uy = uy / rho;
        for (int q = 0; q < 9; ++q) {
            float const eu = static_cast<float>(ex[q]) * ux + static_cast<float>(ey[q]) * uy;
            float const feq = w[q] * rho * (1 + 3 * eu + 4.5F * eu * eu - 1.5F * (ux * ux + uy * uy));
            fNew(q, y, x) = f[q] - 1.2F * (f[q] - feq);
        }
    }
};

/// Diffuses salt in an ocean that is periodic in longitude. None crosses the surface, floor, coasts or polar rows.
template <class M>
struct Salinity {
    Out<M, double, 3> tendency;
    In<M, double, 3> salt;
    In<M, std::uint8_t, 2> surface; // below 180 for sea
    In<M, double> dz;

    FERRY_FN bool wet(Int<M> j, Int<M> i) const { return surface(j, i) < 180; }

    FERRY_FN void operator()(Int<M> k, Int<M> j, Int<M> i) const {
        Int<M> const levels = salt.extent(0);
        Int<M> const lats = salt.extent(1);
        Int<M> const lons = salt.extent(2);
        Int<M> east = i + 1;
        Int<M> west = i - 1;
        if (east == lons) {
            east = 0;
        }
        if (west < 0) {
            west = lons - 1;
        }
        double const here = salt(k, j, i);
        double const fe = wet(j, east) ? salt(k, j, east) - here : 0.0;
        double const fw = wet(j, west) ? salt(k, j, west) - here : 0.0;
        double const fn = j + 1 < lats && wet(j + 1, i) ? salt(k, j + 1, i) - here : 0.0;
        double const fs = j > 0 && wet(j - 1, i) ? salt(k, j - 1, i) - here : 0.0;
        double const up = k > 0 ? 2 * (salt(k - 1, j, i) - here) / (dz(k - 1) + dz(k)) : 0.0;
        double const down = k + 1 < levels ? 2 * (salt(k + 1, j, i) - here) / (dz(k) + dz(k + 1)) : 0.0;
        tendency(k, j, i) = wet(j, i) ? 0.1 * (fe + fw + fn + fs) + 0.01 * (up + down) / dz(k) : 0.0;
    }
};

/// The exchange energy of a site's three forward bonds in a periodic Heisenberg magnet.
template <class M>
struct Exchange {
    In<M, double, 4> spin;

    FERRY_FN double operator()(Int<M> x, Int<M> y, Int<M> z) const {
        auto const xp = (x + 1) % spin.extent(0);
        auto const yp = (y + 1) % spin.extent(1);
        auto const zp = (z + 1) % spin.extent(2);
        double energy = 0;
        for (int a = 0; a < 3; ++a) {
            energy -= spin(x, y, z, a) * (spin(xp, y, z, a) + spin(x, yp, z, a) + spin(x, y, zp, a));
        }
        return energy;
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("WENO advection on a ring")) {
        auto const next = s.template output<double>(Vec{s.work() / 12});
        auto const u = s.template input<double>(next.extent());
        s.measure([&](auto const& on) { each<Weno>(on, inside(next.extent()), next, u); });
    }
    if (s.row("Gray-Scott on a torus, captured")) {
        auto const box = Vec<2>::all(s.side(s.cells() / 2, 2));
        auto const uNew = s.template output<float>(box);
        auto const vNew = s.template output<float>(box);
        auto const u = s.template input<float>(box);
        auto const v = s.template input<float>(box);
        s.measure([&](auto const& on) { each<GrayScott>(on, inside(box), uNew, vNew, u, v); });
    }
    if (s.row("lattice-Boltzmann channel")) {
        Index const n = s.side(s.cells() / 64, 2);
        auto const fNew = s.template output<float>(Vec{9, n, 4 * n});
        auto const fOld = s.template input<float>(fNew.extent());
        s.measure([&](auto const& on) { each<Channel>(on, inside(Vec{n, 4 * n}), fNew, fOld); });
    }
    if (s.row("ocean salt with coasts, captured")) {
        Index const n = s.side(s.cells() / 6 / (30 * 2), 2);
        auto const tendency = s.template output<double>(Vec{30, n, 2 * n});
        auto const salt = s.template input<double>(tendency.extent());
        auto const surface = s.template input<std::uint8_t>(Vec{n, 2 * n});
        auto const dz = s.template input<double>(Vec{30});
        s.measure([&](auto const& on) { each<Salinity>(on, inside(salt.extent()), tendency, salt, surface, dz); });
    }
    if (s.row("periodic sum: spin energy, captured")) {
        Index const n = s.side(s.cells() / 3, 3);
        auto const spin = s.template input<double>(Vec{n, n, n, 3});
        s.measure([&](auto const& on) { total<Exchange>(on, inside(Vec{n, n, n}), 0.0, ferry::Plus{}, spin); });
    }
}

} // namespace apps::tuning::boundaries::wrapping
