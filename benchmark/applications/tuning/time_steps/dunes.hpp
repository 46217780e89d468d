// The kernels of a step of a field of dunes. The wind blows along x, and the outermost cells hold boundary values.
#pragma once

#include "../common.hpp"

#include <string>

namespace apps::tuning::time_steps::dunes {

/// The surface that the wind follows, which leaves the sand behind a brink.
template <class M>
struct Envelope {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> surface, In<M, double, 2> sand) const {
        constexpr double steepestDescent = 0.25;
        surface(y, x) = math::max(sand(y, x), sand(y, x - 1) - steepestDescent);
    }
};

/// The wind drags hardest on crests and on slopes that face it. Grass shelters the ground.
template <class M>
struct WindStress {
    Out<M, double, 2> stress;
    In<M, double, 2> surface, grass;
    In<M, double> wind;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        double const slope = 0.5 * (surface(y, x + 1) - surface(y, x - 1));
        double const crest = 2 * surface(y, x) - surface(y, x - 1) - surface(y, x + 1);
        double const speedUp = math::clamp(1 + 0.8 * slope + 0.3 * crest, 0.0, 2.0);
        stress(y, x) = wind(y) * wind(y) * speedUp / (1 + 2 * grass(y, x));
    }
};

/// The most sand that the wind can carry, by Lettau's law. Damp sand is harder to lift.
template <class M>
struct Capacity {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> capacity, In<M, double, 2> stress,
                             In<M, double, 2> moisture) const {
        double const threshold = 0.4 + 0.15 * moisture(y, x);
        capacity(y, x) = stress(y, x) * math::max(math::sqrt(stress(y, x)) - threshold, 0.0);
    }
};

/// Grains hop downwind and a little sideways, and their flux approaches the capacity.
template <class M>
struct Saltate {
    Out<M, double, 2> next;
    In<M, double, 2> flux, capacity;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr double dust = 1e-4;
        double const arriving = 0.8 * flux(y, x - 1) + 0.1 * (flux(y - 1, x - 1) + flux(y + 1, x - 1));
        next(y, x) = arriving + 0.3 * (capacity(y, x) + dust - arriving);
    }
};

/// What slides in through the lower faces of a cell, where the sand is steeper than its angle of repose.
template <class M>
struct Avalanche {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> alongX, Out<M, double, 2> alongY,
                             In<M, double, 2> sand) const {
        auto const slide = [](double drop) { return 0.2 * (drop - math::clamp(drop, -0.65, 0.65)); };
        alongX(y, x) = slide(sand(y, x - 1) - sand(y, x));
        alongY(y, x) = slide(sand(y - 1, x) - sand(y, x));
    }
};

/// Exner's balance of sand.
template <class M>
struct Deposit {
    Out<M, double, 2> sand, burial;
    In<M, double, 2> flux, alongX, alongY;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        double const slid = alongX(y, x) - alongX(y, x + 1) + alongY(y, x) - alongY(y + 1, x);
        burial(y, x) = slid + 0.05 * (flux(y, x - 1) - flux(y, x));
        sand(y, x) += burial(y, x);
    }
};

/// Rain wets the sand, and the wind and the grass dry it.
template <class M>
struct Dry {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> moisture, In<M, double, 2> rain,
                             In<M, double, 2> stress, In<M, double, 2> grass) const {
        moisture(y, x) = (moisture(y, x) + 0.01 * rain(y, x)) / (1.01 + 0.02 * stress(y, x) + 0.01 * grass(y, x));
    }
};

/// Grass grows where the sand is damp, and dies where it is buried or laid bare.
template <class M>
struct GrowGrass {
    Out<M, double, 2> grass;
    In<M, double, 2> moisture, burial;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        double const growth = 0.02 * moisture(y, x) / (1 + moisture(y, x));
        grass(y, x) = (grass(y, x) + growth) / (1.01 + growth + 3 * math::abs(burial(y, x)));
    }
};

/// What leaves downwind comes back upwind.
template <class M>
struct Recirculate {
    FERRY_FN void operator()(Int<M> y, Out<M, double, 2> sand, Out<M, double, 2> flux) const {
        Int<M> const last = sand.extent(1) - 1;
        sand(y, 0) = sand(y, last - 1);
        sand(y, last) = sand(y, 1);
        flux(y, 0) = flux(y, last - 1);
    }
};

/// The sand that is on the move.
template <class M>
struct MovingSand {
    FERRY_FN double operator()(Int<M> y, Int<M> x, In<M, double, 2> flux, In<M, double> wind) const {
        return flux(y, x) / wind(y);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    for (Index const n : {22, 70, 224, 710}) {
        Vec const box{n + 2, 2 * n + 2};
        if (s.row("time step, " + std::to_string(n) + " x " + std::to_string(2 * n) + " cells")) {
            auto const field = [&] { return s.template output<double>(box); };
            auto const sand = field(), surface = field(), stress = field(), capacity = field();
            auto const flux = field(), halfway = field(), alongX = field(), alongY = field();
            auto const burial = field(), moisture = field(), grass = field();
            auto const rain = s.template input<double>(box);
            auto const wind = s.template input<double>(Vec{box[0]});
            auto const cells = inside(box, 1);
            Range<2> const faces{Vec{1, 1}, box};
            s.measure([&](auto const& on) {
                each<Envelope>(on, cells, surface, sand);
                each<WindStress>(on, cells, stress, surface, grass, wind);
                each<Capacity>(on, cells, capacity, stress, moisture);
                each<Saltate>(on, cells, halfway, flux, capacity);
                each<Saltate>(on, cells, flux, halfway, capacity);
                each<Avalanche>(on, faces, alongX, alongY, sand);
                each<Deposit>(on, cells, sand, burial, flux, alongX, alongY);
                each<Dry>(on, cells, moisture, rain, stress, grass);
                each<GrowGrass>(on, cells, grass, moisture, burial);
                each<Recirculate>(on, inside(Vec{box[0]}), sand, flux);
                total<MovingSand>(on, cells, 0.0, ferry::Plus{}, flux, wind);
            });
        }
    }
}

} // namespace apps::tuning::time_steps::dunes
