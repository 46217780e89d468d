// Kernels of rank 4 whose rows have up to 11 elements.
#pragma once

#include "../common.hpp"

namespace apps::tuning::short_rows::rank_4_up_to_11 {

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

/// A derivative in each element of a spectral-element mesh.
template <class M>
struct Derivative {
    FERRY_FN void operator()(Int<M> e, Int<M> i, Int<M> j, Int<M> k, Out<M, double, 4> out, In<M, double, 4> u,
                             In<M, double, 2> matrix) const {
        double sum = 0;
        for (Int<M> l = 0; l < matrix.extent(1); ++l) {
            sum += matrix(i, l) * u(e, l, j, k);
        }
        out(e, i, j, k) = sum;
    }
};

/// The neutrons that fission and scattering put into each energy group of each cell of a reactor's core.
template <class M>
struct GroupSource : MixedShapes {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Int<M> group, Out<M, double, 4> source,
                             In<M, double, 4> flux, In<M, int, 3> materials, In<M, double, 3> scattering,
                             In<M, double, 2> yield, In<M, double> spectrum) const {
        constexpr double multiplication = 1.02;
        int const material = materials(z, y, x);
        double born = 0, scattered = 0;
        for (Int<M> from = 0; from < flux.extent(3); ++from) {
            born += yield(material, from) * flux(z, y, x, from);
            if (from != group) {
                scattered += scattering(material, group, from) * flux(z, y, x, from);
            }
        }
        source(z, y, x, group) = spectrum(group) * born / multiplication + scattered;
    }
};

/// Diffusion of each species of a mixture, whose species come last.
template <class M>
struct Species {
    Out<M, float, 4> next;
    In<M, float, 4> c;
    In<M, float, 3> temperature;
    In<M, float> mobility;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Int<M> s) const {
        float const around = c(z - 1, y, x, s) + c(z + 1, y, x, s) + c(z, y - 1, x, s) + c(z, y + 1, x, s) +
                             c(z, y, x - 1, s) + c(z, y, x + 1, s);
        next(z, y, x, s) = c(z, y, x, s) + 0.02F * mobility(s) * temperature(z, y, x) * (around - 6 * c(z, y, x, s));
    }
};

/// The carbon that each layer of a forest's canopy takes up in each hour, where light and enzymes both limit it.
template <class M>
struct Photosynthesis {
    Out<M, float, 4> uptake;
    In<M, float, 3> sunlight, warmth;
    In<M, float, 2> leafArea, nitrogen;
    In<M, float> depth, extinction;

    FERRY_FN void operator()(Int<M> hour, Int<M> y, Int<M> x, Int<M> layer) const {
        constexpr float quantumYield = 18, convexity = 0.7F, respiration = 0.015F;
        float const leavesAbove = leafArea(y, x) * depth(layer), k = 0.4F * extinction(hour);
        float const byLight = quantumYield * k * sunlight(hour, y, x) * math::exp(-k * leavesAbove);
        float const byEnzymes = 6 * nitrogen(y, x) * warmth(hour, y, x) / (1 + 0.2F * leavesAbove);
        float const both = byLight + byEnzymes;
        float const gross = (both - math::sqrt(both * both - 4 * convexity * byLight * byEnzymes)) / (2 * convexity);
        uptake(hour, y, x, layer) = gross - respiration * byEnzymes;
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

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("rank 4, rows of 5: silt, captured")) {
        constexpr int layers = 30, grains = 5;
        Index const n = s.side(s.cells() / layers / grains, 2);
        Vec const box{layers + 2, n, n};
        auto const next = s.template output<double>(Vec{layers + 2, n, n, grains});
        auto const silt = doubles(s, next.extent());
        auto const packing = doubles(s, box), eddies = doubles(s, box);
        auto const fallSpeed = doubles(s, Vec{grains});
        Range<4> const water{Vec<4>{1, 0, 0, 0}, Vec<4>{layers + 1, n, n, grains}};
        s.measure([&](auto const& on) { each<SettleSilt>(on, water, next, silt, packing, eddies, fallSpeed); });
    }
    if (s.row("rank 4, rows of 6")) {
        Vec const box{s.cells() / 3 / 216, 6, 6, 6};
        auto const out = s.template output<double>(box);
        auto const u = s.template input<double>(box);
        auto const matrix = s.template input<double>(Vec{6, 6});
        s.measure([&](auto const& on) { each<Derivative>(on, inside(box), out, u, matrix); });
    }
    if (s.row("rank 4, rows of 7: a reactor's source")) {
        constexpr int groups = 7, kinds = 12;
        Index const n = s.side(s.cells() / groups, 3);
        auto const source = s.template output<double>(Vec{n, n, n, groups});
        auto const flux = s.template input<double>(source.extent());
        auto const materials = s.indices(Vec{n, n, n}, Runs{17, kinds});
        auto const scattering = s.template input<double>(Vec{kinds, groups, groups});
        auto const yield = s.template input<double>(Vec{kinds, groups});
        auto const spectrum = s.template input<double>(Vec{groups});
        s.measure([&](auto const& on) {
            each<GroupSource>(on, inside(source.extent()), source, flux, materials, scattering, yield, spectrum);
        });
    }
    if (s.row("rank 4, rows of 9: species, captured")) {
        Index const n = s.side(s.cells() / 9, 3);
        auto const next = s.template output<float>(Vec{n, n, n, 9});
        auto const c = s.template input<float>(next.extent());
        auto const temperature = s.template input<float>(Vec{n, n, n});
        auto const mobility = s.template input<float>(Vec{9});
        Range<4> const range{Vec{1, 1, 1, 0}, Vec{n - 1, n - 1, n - 1, 9}};
        s.measure([&](auto const& on) { each<Species>(on, range, next, c, temperature, mobility); });
    }
    if (s.row("rank 4, rows of 10: canopy, captured")) {
        constexpr int hours = 12, layers = 10;
        Index const n = s.side(s.cells() / 2 / (hours * layers), 2);
        auto const uptake = s.template output<float>(Vec{hours, n, n, layers});
        auto const field = [&](auto const& extent) { return s.template input<float>(extent); };
        auto const sunlight = field(Vec{hours, n, n}), warmth = field(Vec{hours, n, n});
        auto const leafArea = field(Vec{n, n}), nitrogen = field(Vec{n, n});
        auto const depth = field(Vec{layers}), k = field(Vec{hours});
        s.measure([&](auto const& on) {
            each<Photosynthesis>(on, inside(uptake.extent()), uptake, sunlight, warmth, leafArea, nitrogen, depth, k);
        });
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
}

} // namespace apps::tuning::short_rows::rank_4_up_to_11
