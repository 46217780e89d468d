// The kernels of a step of plankton in a reservoir.
#pragma once

#include "../common.hpp"

#include <string>

namespace apps::tuning::time_steps::plankton {

// The water flows along x, z counts down from the surface, and the outermost cells hold boundary values.

inline constexpr double lakeStep = 0.02;

/// Sunlight fades down each column, and faster where algae shade it.
template <class M>
struct Shade {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 3> light, In<M, double, 3> algae,
                             In<M, double, 2> sun) const {
        double left = sun(y, x);
        for (Int<M> z = 1; z < light.extent(0) - 1; ++z) {
            light(z, y, x) = left;
            left /= 1.04 + 0.03 * algae(z, y, x);
        }
    }
};

/// The sun and the air warm the surface, and nothing else passes it.
template <class M>
struct LakeSurface {
    Out<M, double, 3> warmth, nutrient, algae, grazers;
    In<M, double, 2> sun;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        warmth(0, y, x) = 0.7 * warmth(1, y, x) + 0.4 * sun(y, x);
        nutrient(0, y, x) = nutrient(1, y, x);
        algae(0, y, x) = algae(1, y, x);
        grazers(0, y, x) = grazers(1, y, x);
    }
};

/// The mud on the bed gives off nutrient, and more of it when warm.
template <class M>
struct LakeBed {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 3> nutrient, In<M, double, 3> warmth,
                             In<M, double, 2> mud) const {
        Int<M> const bed = nutrient.extent(0) - 1;
        nutrient(bed, y, x) = 0.5 * nutrient(bed - 1, y, x) + 0.4 * mud(y, x) * warmth(bed - 1, y, x);
    }
};

/// How strongly eddies mix each cell with the one above. Warm water over cold damps them.
template <class M>
struct Eddies {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> mixing, In<M, double, 3> warmth,
                             In<M, double, 3> current) const {
        double const shear = current(z - 1, y, x) - current(z, y, x);
        double const richardson = math::max(warmth(z - 1, y, x) - warmth(z, y, x), 0.0) / (shear * shear + 0.05);
        mixing(z, y, x) = 0.05 + 2 / ((1 + 5 * richardson) * (1 + 5 * richardson));
    }
};

/// The current carries something downstream, and the eddies spread it.
template <class M>
struct Stir {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> next, In<M, double, 3> now,
                             In<M, double, 3> mixing, In<M, double, 3> current) const {
        constexpr double sideways = 0.3;
        double const here = now(z, y, x);
        double const vertical =
            mixing(z, y, x) * (now(z - 1, y, x) - here) + mixing(z + 1, y, x) * (now(z + 1, y, x) - here);
        double const around = now(z, y, x - 1) + now(z, y, x + 1) + now(z, y - 1, x) + now(z, y + 1, x) - 4 * here;
        next(z, y, x) = here + lakeStep * (vertical + sideways * around - current(z, y, x) * (here - now(z, y, x - 1)));
    }
};

/// Algae grow on light and nutrient, grazers eat them, and the dead of both feed the water. Light also warms it.
template <class M>
struct FoodChain {
    Out<M, double, 3> warmth, nutrient, algae, grazers;
    In<M, double, 3> stirredWarmth, stirredNutrient, stirredAlgae, stirredGrazers, light;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        double const t = stirredWarmth(z, y, x), n = stirredNutrient(z, y, x), sun = light(z, y, x);
        double const a = stirredAlgae(z, y, x), g = stirredGrazers(z, y, x);
        double const growth = 0.6 * t * a * math::min(n / (n + 0.5), sun / (sun + 0.4));
        double const eaten = 0.5 * g * a * a / (1 + a * a), withered = 0.05 * a, starved = 0.1 * g * g;
        warmth(z, y, x) = t + 0.005 * lakeStep * sun;
        nutrient(z, y, x) = n + lakeStep * (0.6 * eaten + withered + starved - growth);
        algae(z, y, x) = a + lakeStep * (growth - eaten - withered);
        grazers(z, y, x) = g + lakeStep * (0.4 * eaten - starved);
    }
};

/// The plankton leaves freely at the dam.
template <class M>
struct Spillway {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Out<M, double, 3> algae, Out<M, double, 3> grazers) const {
        Int<M> const dam = algae.extent(2) - 1;
        algae(z, y, dam) = algae(z, y, dam - 1);
        grazers(z, y, dam) = grazers(z, y, dam - 1);
    }
};

/// The carbon in all that lives.
template <class M>
struct LivingCarbon {
    FERRY_FN double operator()(Int<M> z, Int<M> y, Int<M> x, In<M, double, 3> algae, In<M, double, 3> grazers) const {
        return 6.6 * algae(z, y, x) + 5 * grazers(z, y, x);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    for (Index const n : {5, 11, 23, 50}) {
        if (s.row("time step, " + std::to_string(n) + " x " + std::to_string(2 * n) + " x " + std::to_string(4 * n) +
                  " cells")) {
            Vec const box{n + 2, 2 * n + 2, 4 * n + 2};
            Vec const plan{box[1], box[2]};
            auto const field = [&] { return s.template output<double>(box); };
            auto const warmth = field(), nutrient = field(), algae = field(), grazers = field();
            auto const t = field(), p = field(), a = field(), g = field(), light = field(), mixing = field();
            auto const current = doubles(s, box);
            auto const sun = doubles(s, plan), mud = doubles(s, plan);
            auto const cells = inside(box, 1);
            auto const columns = inside(plan, 1);
            s.measure([&](auto const& on) {
                each<Shade>(on, columns, light, algae, sun);
                each<LakeSurface>(on, columns, warmth, nutrient, algae, grazers, sun);
                each<LakeBed>(on, columns, nutrient, warmth, mud);
                each<Eddies>(on, cells, mixing, warmth, current);
                each<Stir>(on, cells, t, warmth, mixing, current);
                each<Stir>(on, cells, p, nutrient, mixing, current);
                each<Stir>(on, cells, a, algae, mixing, current);
                each<Stir>(on, cells, g, grazers, mixing, current);
                each<FoodChain>(on, cells, warmth, nutrient, algae, grazers, t, p, a, g, light);
                each<Spillway>(on, inside(Vec{box[0], box[1]}, 1), algae, grazers);
                total<LivingCarbon>(on, cells, 0.0, ferry::Plus{}, algae, grazers);
            });
        }
    }
}

} // namespace apps::tuning::time_steps::plankton
