// Sums and counts over a range of rank 3.
#pragma once

#include "../common.hpp"

#include <algorithm>
#include <cstdint>

namespace apps::tuning::reductions::sums_of_numbers {

/// The energy of a periodic Heisenberg magnet with an easy axis.
template <class M>
struct SpinEnergy {
    In<M, double, 3> sx, sy, sz;

    FERRY_FN double operator()(Int<M> i, Int<M> j, Int<M> k) const {
        auto const bonds = [&](auto const& s) {
            return s(i, j, k) *
                   (s((i + 1) % s.extent(0), j, k) + s(i, (j + 1) % s.extent(1), k) + s(i, j, (k + 1) % s.extent(2)));
        };
        return -(bonds(sx) + bonds(sy) + bonds(sz)) - 0.3 * sz(i, j, k) * sz(i, j, k);
    }
};

/// The long-range energy of particle-mesh Ewald, over the half of the spectrum that a real transform gives.
template <class M>
struct EwaldEnergy {
    FERRY_FN double operator()(Int<M> k, Int<M> j, Int<M> i, In<M, float, 3> real, In<M, float, 3> imaginary,
                               In<M, double> splineModulus) const {
        constexpr double smoothing = 30;
        Int<M> const n = real.extent(0);
        if (k == 0 && j == 0 && i == 0) {
            return 0;
        }
        auto const frequency = [n](Int<M> index) {
            return static_cast<double>(2 * index > n ? index - n : index) / static_cast<double>(n);
        };
        double const mx = frequency(i), my = frequency(j), mz = frequency(k);
        double const squared = mx * mx + my * my + mz * mz;
        double const influence =
            math::exp(-smoothing * squared) / (squared * splineModulus(k) * splineModulus(j) * splineModulus(i));
        double const re = real(k, j, i), im = imaginary(k, j, i);
        return (i == 0 || 2 * i == n ? 0.5 : 1.0) * influence * (re * re + im * im);
    }
};

/// The torque of an electric motor, by Arkkio's integral of Maxwell's stress over the air gap.
template <class M>
struct Torque {
    In<M, double, 3> fluxX, fluxY;
    In<M, double> radius, cosine, sine, sliceLength;

    FERRY_FN double operator()(Int<M> slice, Int<M> ring, Int<M> angle) const {
        constexpr double permeability = 4e-7 * math::pi<double>, cellPerGap = 1e-9;
        double const bx = fluxX(slice, ring, angle), by = fluxY(slice, ring, angle);
        double const radial = bx * cosine(angle) + by * sine(angle);
        double const tangential = by * cosine(angle) - bx * sine(angle);
        return radial * tangential * radius(ring) * radius(ring) * sliceLength(slice) * cellPerGap / permeability;
    }
};

/// The elastic energy in each voxel of a loaded bone, whose stiffness grows with the square of its mineral.
template <class M>
struct BoneEnergy {
    FERRY_FN double operator()(Int<M> z, Int<M> y, Int<M> x, In<M, double, 3> u, In<M, double, 3> v, In<M, double, 3> w,
                               In<M, std::uint8_t, 3> mineral) const {
        constexpr double lambda = 0.577, mu = 0.385; // for a Young's modulus of 1
        double const u0 = u(z, y, x), v0 = v(z, y, x), w0 = w(z, y, x);
        double const xx = u(z, y, x + 1) - u0, yy = v(z, y + 1, x) - v0, zz = w(z + 1, y, x) - w0;
        double const xy = u(z, y + 1, x) - u0 + v(z, y, x + 1) - v0;
        double const xz = u(z + 1, y, x) - u0 + w(z, y, x + 1) - w0;
        double const yz = v(z + 1, y, x) - v0 + w(z, y + 1, x) - w0;
        double const swelling = xx + yy + zz, density = mineral(z, y, x) / 255.0;
        return density * density *
               (0.5 * lambda * swelling * swelling + mu * (xx * xx + yy * yy + zz * zz) +
                0.5 * mu * (xy * xy + xz * xz + yz * yz));
    }
};

/// What a plan of radiotherapy is penalised for: too little dose in the target, and too much in any organ.
template <class M>
struct DosePenalty {
    static constexpr int air = 0, target = 1, organs = 8;

    In<M, float, 3> dose;
    In<M, int, 3> labels;
    In<M, double> limit, importance;

    FERRY_FN double operator()(Int<M> z, Int<M> y, Int<M> x) const {
        int const organ = labels(z, y, x);
        if (organ == air) {
            return 0;
        }
        double const excess = dose(z, y, x) - limit(organ);
        return organ == target || excess > 0 ? importance(organ) * excess * excess : 0;
    }
};

/// A round trunk in square slices, with the target at its core and six organs about it.
struct Anatomy {
    int side;

    FERRY_FN int operator()(int i) const {
        int const x = 2 * (i % side) - side;
        int const y = 2 * (i / side % side) - side;
        int const squared = x * x + y * y;
        if (10 * squared > 9 * side * side) {
            return DosePenalty<ByHand>::air;
        }
        return 20 * squared < side * side ? DosePenalty<ByHand>::target
                                          : 2 + (x + side) * 3 / (2 * side) + (y < 0 ? 0 : 3);
    }
};

/// The heat that each cell of a transformer's core loses, by hysteresis and by eddy currents in its sheets.
template <class M>
struct CoreLoss {
    In<M, double, 3> potentialX, potentialY, potentialZ, warmth;
    In<M, double> layerThickness;

    FERRY_FN double operator()(Int<M> z, Int<M> y, Int<M> x) const {
        constexpr double hysteresis = 0.8, eddy = 0.35, resistanceRise = 0.2;
        double const dz = layerThickness(z);
        double const ax = potentialX(z, y, x), ay = potentialY(z, y, x), az = potentialZ(z, y, x);
        double const bx = potentialZ(z, y + 1, x) - az - (potentialY(z + 1, y, x) - ay) / dz;
        double const by = (potentialX(z + 1, y, x) - ax) / dz - (potentialZ(z, y, x + 1) - az);
        double const bz = potentialY(z, y, x + 1) - ay - (potentialX(z, y + 1, x) - ax);
        double const inPlane = bx * bx + by * by;
        return dz * (hysteresis * (inPlane + bz * bz) +
                     eddy * (inPlane + 4 * bz * bz) / (1 + resistanceRise * warmth(z, y, x)));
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

/// The heat in each cell of an ocean that lies above the sea floor.
template <class M>
struct OceanHeat {
    In<M, float, 3> temperature;
    In<M, double> thickness;
    In<M, double, 2> area;
    In<M, int, 2> wetLevels;

    FERRY_FN double operator()(Int<M> k, Int<M> y, Int<M> x) const {
        return k < wetLevels(y, x) ? thickness(k) * area(y, x) * temperature(k, y, x) : 0;
    }
};

/// From 0 to 50 levels, the same for runs of 24 columns.
struct SeaFloor {
    FERRY_FN int operator()(int column) const { return ferry::math::min(50, static_cast<int>(hash(column / 24) % 80)); }
};

/// The present value of each block of an open mine, which goes to the mill if its copper and gold pay for that.
template <class M>
struct OreValue {
    In<M, float, 3> copper, gold, density;
    In<M, double> haulage, discount;

    FERRY_FN double operator()(Int<M> bench, Int<M> y, Int<M> x) const {
        constexpr double copperPrice = 8.5, goldPrice = 6, milling = 17, tail = 0.12;
        double const metal = copperPrice * (copper(bench, y, x) - tail) + goldPrice * gold(bench, y, x);
        return discount(bench) * density(bench, y, x) * (math::max(metal - milling, 0.0) - haulage(bench));
    }
};

/// The faces of a voxel behind which another grain of a metal begins.
template <class M>
struct GrainFaces {
    FERRY_FN int operator()(Int<M> z, Int<M> y, Int<M> x, In<M, int, 3> grain) const {
        int const own = grain(z, y, x);
        return (grain(z + 1, y, x) != own) + (grain(z, y + 1, x) != own) + (grain(z, y, x + 1) != own);
    }
};

/// Slanted grains, about 12 voxels wide.
struct Grains {
    int side;

    FERRY_FN int operator()(int voxel) const {
        int const z = voxel / side / side;
        int const y = voxel / side % side;
        return ((z + y / 3) / 11 * side + (y + voxel % side / 4) / 12) * side + (voxel % side + z / 2) / 13;
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("periodic sum at rank 3, captured")) {
        auto const box = Vec<3>::all(s.side(s.cells() / 2, 3));
        auto const in = [&] { return s.template input<double>(box); };
        auto const sx = in(), sy = in(), sz = in();
        s.measure([&](auto const& on) { total<SpinEnergy>(on, inside(box), 0.0, ferry::Plus{}, sx, sy, sz); });
    }
    if (s.row("Ewald energy at rank 3")) {
        Index const n = s.side(s.cells(), 3);
        Vec const box{n, n, n / 2 + 1};
        auto const re = s.template input<float>(box), im = s.template input<float>(box);
        auto const modulus = s.template input<double>(Vec{n});
        s.measure([&](auto const& on) { total<EwaldEnergy>(on, inside(box), 0.0, ferry::Plus{}, re, im, modulus); });
    }
    if (s.row("a motor's torque at rank 3, captured")) {
        constexpr int rings = 12, angles = 1440;
        Index const slices = std::max<Index>(1, s.cells() / (rings * angles));
        Vec const box{slices, rings, angles};
        auto const fluxX = s.template input<double>(box), fluxY = s.template input<double>(box);
        auto const table = [&](Index size) { return s.template input<double>(Vec{size}); };
        auto const radius = table(rings), cosine = table(angles), sine = table(angles), length = table(slices);
        s.measure([&](auto const& on) {
            total<Torque>(on, inside(box), 0.0, ferry::Plus{}, fluxX, fluxY, radius, cosine, sine, length);
        });
    }
    if (s.row("energy in a bone at rank 3")) {
        Index const n = s.side(s.cells() / 4, 3);
        Vec const voxels{2 * n, n, n}, box = voxels + 1;
        auto const u = doubles(s, box), v = doubles(s, box), w = doubles(s, box);
        auto const mineral = s.template input<std::uint8_t>(box);
        s.measure([&](auto const& on) { total<BoneEnergy>(on, inside(voxels), 0.0, ferry::Plus{}, u, v, w, mineral); });
    }
    if (s.row("dose penalty at rank 3, captured")) {
        auto const n = static_cast<int>(s.side(2 * s.cells(), 3));
        auto const dose = s.template input<float>(Vec{3 * n / 4, n, n});
        auto const labels = s.indices(dose.extent(), Anatomy{n});
        auto const limit = s.template input<double>(Vec{DosePenalty<ByHand>::organs});
        auto const importance = s.template input<double>(limit.extent());
        s.measure([&](auto const& on) {
            total<DosePenalty>(on, inside(dose.extent()), 0.0, ferry::Plus{}, dose, labels, limit, importance);
        });
    }
    if (s.row("loss in a core at rank 3, captured")) {
        Index const n = s.side(s.cells() / 6, 3);
        Vec const cells{n, n, 3 * n}, box = cells + 1;
        auto const ax = doubles(s, box), ay = doubles(s, box), az = doubles(s, box), warmth = doubles(s, box);
        auto const thickness = doubles(s, Vec{n});
        s.measure([&](auto const& on) {
            total<CoreLoss>(on, inside(cells), 0.0, ferry::Plus{}, ax, ay, az, warmth, thickness);
        });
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
    if (s.row("masked sum at rank 3, captured")) {
        Index const n = s.side(s.cells() / 50, 2);
        auto const temperature = s.template input<float>(Vec{50, n, 2 * n});
        auto const thickness = s.template input<double>(Vec{50});
        auto const area = s.template input<double>(Vec{n, 2 * n});
        auto const wetLevels = s.indices(area.extent(), SeaFloor{});
        Range<3> const range{Vec{0, 2, 2}, Vec{50, n - 2, 2 * n - 2}};
        s.measure([&](auto const& on) {
            total<OceanHeat>(on, range, 0.0, ferry::Plus{}, temperature, thickness, area, wetLevels);
        });
    }
    if (s.row("value of a mine at rank 3, captured")) {
        Index const n = s.side(4 * s.cells(), 3);
        Vec const box{n / 4, n, n};
        auto const field = [&] { return s.template input<float>(box); };
        auto const copper = field(), gold = field(), density = field();
        auto const haulage = s.template input<double>(Vec{box[0]}), discount = s.template input<double>(Vec{box[0]});
        s.measure([&](auto const& on) {
            total<OreValue>(on, inside(box), 0.0, ferry::Plus{}, copper, gold, density, haulage, discount);
        });
    }
    if (s.row("count at rank 3: grain boundaries")) {
        auto const n = static_cast<int>(s.side(2 * s.cells(), 3));
        auto const grain = s.indices(Vec{n, n, n}, Grains{n});
        s.measure([&](auto const& on) { total<GrainFaces>(on, inside(grain.extent() - 1), 0, ferry::Plus{}, grain); });
    }
}

} // namespace apps::tuning::reductions::sums_of_numbers
