// The kernels of a step of shrubs on a dry hillside.
#pragma once

#include "../common.hpp"

#include <string>

namespace apps::tuning::time_steps::shrubs {

// The ground falls along y, and the outermost cells hold boundary values.

inline constexpr double hillStep = 0.02;

/// The flow over a face between two cells, which takes its water from the one where that stands higher.
FERRY_FN inline double overland(double drop, double depthBefore, double depthAfter) {
    return 0.5 * drop * (drop > 0 ? depthBefore : depthAfter);
}

/// Water soaks in fastest where roots have opened the crust.
template <class M>
struct Soak {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> soaking, In<M, double, 2> puddles,
                             In<M, double, 2> shrubs) const {
        constexpr double bare = 0.25, halfOpen = 1.5;
        soaking(y, x) = puddles(y, x) * (shrubs(y, x) + bare * halfOpen) / (shrubs(y, x) + halfOpen);
    }
};

/// What runs into each cell from the one beside it.
template <class M>
struct RunAcross {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> across, In<M, double, 2> puddles,
                             In<M, double, 2> ground) const {
        double const drop = ground(y, x - 1) + puddles(y, x - 1) - ground(y, x) - puddles(y, x);
        across(y, x) = overland(drop, puddles(y, x - 1), puddles(y, x));
    }
};

/// What runs into each cell from the one uphill.
template <class M>
struct RunDown {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> down, In<M, double, 2> puddles,
                             In<M, double, 2> ground) const {
        constexpr double slope = 0.6;
        double const drop = slope + ground(y - 1, x) + puddles(y - 1, x) - ground(y, x) - puddles(y, x);
        down(y, x) = overland(drop, puddles(y - 1, x), puddles(y, x));
    }
};

/// Puddles gain the rain and what runs in, and lose what runs off or soaks in.
template <class M>
struct FillPuddles {
    Out<M, double, 2> puddles;
    In<M, double, 2> across, down, soaking, rain;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        double const inflow = across(y, x) - across(y, x + 1) + down(y, x) - down(y + 1, x);
        puddles(y, x) += hillStep * (0.4 * rain(y, x) + inflow - soaking(y, x));
    }
};

/// Moisture seeps through the soil, and more easily where that is wet.
template <class M>
struct Seep {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> seeped, In<M, double, 2> moisture) const {
        double const here = moisture(y, x);
        auto const from = [&](double there) { return 0.1 * (here + there) * (there - here); };
        seeped(y, x) = here + hillStep * (from(moisture(y, x - 1)) + from(moisture(y, x + 1)) +
                                          from(moisture(y - 1, x)) + from(moisture(y + 1, x)));
    }
};

/// Seeds fall on the eight cells around.
template <class M>
struct Sow {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> sown, In<M, double, 2> shrubs) const {
        double const sides = shrubs(y, x - 1) + shrubs(y, x + 1) + shrubs(y - 1, x) + shrubs(y + 1, x);
        double const corners =
            shrubs(y - 1, x - 1) + shrubs(y - 1, x + 1) + shrubs(y + 1, x - 1) + shrubs(y + 1, x + 1);
        sown(y, x) = shrubs(y, x) + 0.02 * hillStep * (4 * sides + corners - 20 * shrubs(y, x));
    }
};

/// Shrubs grow on the moisture that they draw, and their shade saves some of the rest from the sun.
template <class M>
struct GrowShrubs {
    Out<M, double, 2> moisture, shrubs;
    In<M, double, 2> seeped, sown, soaking;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        double const water = seeped(y, x), plants = sown(y, x);
        double const drawn = 0.5 * plants * water / (water + 1), dried = 0.3 * water / (1 + 0.2 * plants);
        moisture(y, x) = water + hillStep * (soaking(y, x) - drawn - dried);
        shrubs(y, x) = plants + hillStep * (0.002 + 0.9 * drawn - 0.12 * plants);
    }
};

/// Goats gather where there are leaves, and browse them.
template <class M>
struct Browse {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> shrubs, Out<M, double, 2> goats) const {
        double const appeal = shrubs(y, x) / (shrubs(y, x) + 2);
        shrubs(y, x) -= 0.15 * hillStep * goats(y, x) * appeal;
        goats(y, x) += 0.5 * hillStep * (2 * appeal - goats(y, x));
    }
};

/// No water stands on the ridge, and it leaves freely at the foot.
template <class M>
struct RidgeAndFoot {
    Out<M, double, 2> puddles, moisture, shrubs;

    FERRY_FN void operator()(Int<M> x) const {
        Int<M> const foot = puddles.extent(0) - 1;
        puddles(0, x) = 0;
        puddles(foot, x) = puddles(foot - 1, x);
        moisture(0, x) = moisture(1, x);
        moisture(foot, x) = moisture(foot - 1, x);
        shrubs(0, x) = shrubs(1, x);
        shrubs(foot, x) = shrubs(foot - 1, x);
    }
};

/// The hillside repeats to the left and to the right.
template <class M>
struct JoinSides {
    FERRY_FN void operator()(Int<M> y, Out<M, double, 2> puddles, Out<M, double, 2> moisture,
                             Out<M, double, 2> shrubs) const {
        Int<M> const last = puddles.extent(1) - 1;
        puddles(y, 0) = puddles(y, last - 1);
        puddles(y, last) = puddles(y, 1);
        moisture(y, 0) = moisture(y, last - 1);
        moisture(y, last) = moisture(y, 1);
        shrubs(y, 0) = shrubs(y, last - 1);
        shrubs(y, last) = shrubs(y, 1);
    }
};

/// The water on the ground, in the soil and in the shrubs.
template <class M>
struct StoredWater {
    FERRY_FN double operator()(Int<M> y, Int<M> x, In<M, double, 2> puddles, In<M, double, 2> moisture,
                               In<M, double, 2> shrubs) const {
        return puddles(y, x) + moisture(y, x) + 0.05 * shrubs(y, x);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    for (Index const n : {22, 70, 225, 700}) {
        if (s.row("time step, shrubs, " + std::to_string(n) + " x " + std::to_string(2 * n) + " cells")) {
            Vec const box{n + 2, 2 * n + 2};
            auto const field = [&] { return s.template output<double>(box); };
            auto const puddles = field(), moisture = field(), shrubs = field(), goats = field();
            auto const soaking = field(), across = field(), down = field(), seeped = field(), sown = field();
            auto const ground = doubles(s, box), rain = doubles(s, box);
            auto const cells = inside(box, 1);
            Range<2> const sideFaces{cells.begin, Vec{n + 1, 2 * n + 2}};
            Range<2> const uphillFaces{cells.begin, Vec{n + 2, 2 * n + 1}};
            s.measure([&](auto const& on) {
                each<Soak>(on, cells, soaking, puddles, shrubs);
                each<RunAcross>(on, sideFaces, across, puddles, ground);
                each<RunDown>(on, uphillFaces, down, puddles, ground);
                each<FillPuddles>(on, cells, puddles, across, down, soaking, rain);
                each<Seep>(on, cells, seeped, moisture);
                each<Sow>(on, cells, sown, shrubs);
                each<GrowShrubs>(on, cells, moisture, shrubs, seeped, sown, soaking);
                each<Browse>(on, cells, shrubs, goats);
                each<RidgeAndFoot>(on, inside(Vec{box[1]}, 1), puddles, moisture, shrubs);
                each<JoinSides>(on, inside(Vec{box[0]}), puddles, moisture, shrubs);
                total<StoredWater>(on, cells, 0.0, ferry::Plus{}, puddles, moisture, shrubs);
            });
        }
    }
}

} // namespace apps::tuning::time_steps::shrubs
