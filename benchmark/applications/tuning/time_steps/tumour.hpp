// The kernels of a step of a tumour that grows under chemotherapy. The outermost cells hold boundary values.
#pragma once

#include "../common.hpp"

#include <string>

namespace apps::tuning::time_steps::tumour {

template <class M>
struct Seep {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> spread, In<M, double, 3> c) const {
        double const around =
            c(z, y, x - 1) + c(z, y, x + 1) + c(z, y - 1, x) + c(z, y + 1, x) + c(z - 1, y, x) + c(z + 1, y, x);
        spread(z, y, x) = c(z, y, x) + 0.12 * (around - 6 * c(z, y, x));
    }
};

/// The vessels supply oxygen, and living cells use it up. Both are implicit.
template <class M>
struct Breathe {
    Out<M, double, 3> oxygen;
    In<M, double, 3> spread, vessels, living;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        constexpr double inBlood = 2;
        double const supply = 0.1 * vessels(z, y, x);
        double const uptake = 0.15 * living(z, y, x) / (0.5 + spread(z, y, x));
        oxygen(z, y, x) = (spread(z, y, x) + supply * inBlood) / (1 + supply + uptake);
    }
};

template <class M>
struct Infuse {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> drug, In<M, double, 3> spread,
                             In<M, double, 3> vessels) const {
        drug(z, y, x) = 0.97 * spread(z, y, x) + 0.02 * vessels(z, y, x) * (1 - spread(z, y, x));
    }
};

/// The floor of the box is a plane of symmetry.
template <class M>
struct MirrorFloor {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 3> living, Out<M, double, 3> dead) const {
        living(0, y, x) = living(1, y, x);
        dead(0, y, x) = dead(1, y, x);
    }
};

template <class M>
struct Crowding {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> pressure, In<M, double, 3> living,
                             In<M, double, 3> dead) const {
        double const packed = 0.25 * (living(z, y, x) + dead(z, y, x));
        pressure(z, y, x) = packed * packed * packed;
    }
};

/// Cells move down the gradient of the pressure, by Darcy's law.
template <class M>
struct Invade {
    Out<M, double, 3> moved;
    In<M, double, 3> living, pressure, mobility;

    FERRY_FN double inflow(Int<M> z, Int<M> y, Int<M> x, int dz, int dy, int dx) const {
        double const drop = pressure(z + dz, y + dy, x + dx) - pressure(z, y, x);
        double const upwind = drop > 0 ? living(z + dz, y + dy, x + dx) : living(z, y, x);
        return 0.5 * (mobility(z, y, x) + mobility(z + dz, y + dy, x + dx)) * drop * upwind;
    }

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        double const gain = inflow(z, y, x, 0, 0, -1) + inflow(z, y, x, 0, 0, 1) + inflow(z, y, x, 0, -1, 0) +
                            inflow(z, y, x, 0, 1, 0) + inflow(z, y, x, -1, 0, 0) + inflow(z, y, x, 1, 0, 0);
        moved(z, y, x) = living(z, y, x) + 0.02 * gain;
    }
};

template <class M>
struct DivideAndDie {
    Out<M, double, 3> living, dead;
    In<M, double, 3> moved, pressure, oxygen, drug;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        double const fed = oxygen(z, y, x) / (0.5 + oxygen(z, y, x));
        double const births = 0.05 * fed * math::max(1 - pressure(z, y, x), 0.0);
        double const deaths = 0.01 * (1 - fed) + 0.02 * (1 - math::exp(-drug(z, y, x)));
        living(z, y, x) = moved(z, y, x) * (1 + births - deaths);
        dead(z, y, x) = 0.97 * dead(z, y, x) + deaths * moved(z, y, x);
    }
};

/// Cells that lack oxygen give off a growth factor.
template <class M>
struct CallForBlood {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> factor, In<M, double, 3> living,
                             In<M, double, 3> oxygen) const {
        double const o = oxygen(z, y, x);
        factor(z, y, x) = 0.95 * factor(z, y, x) + 0.05 * living(z, y, x) / (1 + o * o);
    }
};

/// Vessels sprout where the growth factor is, and collapse under pressure.
template <class M>
struct Sprout {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> vessels, In<M, double, 3> factor,
                             In<M, double, 3> pressure) const {
        double const v = vessels(z, y, x);
        double const urge = factor(z, y, x) / (1 + factor(z, y, x));
        vessels(z, y, x) = v + 0.02 * (urge * (2 - v) - pressure(z, y, x) * v);
    }
};

/// The volume of the tumour in millilitres.
template <class M>
struct Burden {
    FERRY_FN double operator()(Int<M> z, Int<M> y, Int<M> x, In<M, double, 3> living, In<M, double, 3> dead) const {
        return 2.5e-4 * (living(z, y, x) + dead(z, y, x));
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    for (Index const n : {12, 28, 58, 126}) {
        Vec const box{n / 2 + 2, n + 2, n + 2};
        if (s.row("time step, " + std::to_string(n / 2) + " x " + std::to_string(n) + "^2 cells")) {
            auto const field = [&] { return s.template output<double>(box); };
            auto const living = field(), dead = field(), oxygen = field(), drug = field(), vessels = field();
            auto const factor = field(), pressure = field(), spread = field(), moved = field();
            auto const mobility = s.template input<double>(box);
            auto const cells = inside(box, 1);
            s.measure([&](auto const& on) {
                each<Seep>(on, cells, spread, oxygen);
                each<Breathe>(on, cells, oxygen, spread, vessels, living);
                each<Seep>(on, cells, spread, drug);
                each<Infuse>(on, cells, drug, spread, vessels);
                each<MirrorFloor>(on, inside(Vec{box[1], box[2]}), living, dead);
                each<Crowding>(on, inside(box), pressure, living, dead);
                each<Invade>(on, cells, moved, living, pressure, mobility);
                each<DivideAndDie>(on, cells, living, dead, moved, pressure, oxygen, drug);
                each<CallForBlood>(on, cells, factor, living, oxygen);
                each<Sprout>(on, cells, vessels, factor, pressure);
                total<Burden>(on, cells, 0.0, ferry::Plus{}, living, dead);
            });
        }
    }
}

} // namespace apps::tuning::time_steps::tumour
