// The kernels of a step of grain in a silo.
#pragma once

#include "../common.hpp"

#include <string>

namespace apps::tuning::time_steps::grain_silo {

// Air is blown up along z, and the outermost cells hold boundary values. Temperatures are in tens of degrees, and
// moisture and oxygen in tens of per cent.

template <class Field, class I>
FERRY_FN double laplacianOf(Field const& f, I z, I y, I x) {
    return f(z, y, x - 1) + f(z, y, x + 1) + f(z, y - 1, x) + f(z, y + 1, x) + f(z - 1, y, x) + f(z + 1, y, x) -
           6 * f(z, y, x);
}

/// The relative humidity of the air between the grains, by Henderson's isotherm.
template <class M>
struct Sorption {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> humidity, In<M, double, 3> moisture,
                             In<M, double, 3> temperature) const {
        double const m = moisture(z, y, x);
        humidity(z, y, x) = 1 - math::exp(-0.07 * (temperature(z, y, x) + 5.6) * m * m);
    }
};

/// The pressure of the vapour in that air.
template <class M>
struct Vapour {
    Out<M, double, 3> vapour;
    In<M, double, 3> humidity, temperature;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        double const t = temperature(z, y, x);
        vapour(z, y, x) = humidity(z, y, x) * (0.611 + t * (0.44 + t * (0.14 + t * 0.04)));
    }
};

/// Mould and weevils turn oxygen into heat, and faster where it is warm.
template <class M>
struct Respire {
    Out<M, double, 3> heating, oxygenGain;
    In<M, double, 3> mould, weevils, temperature, oxygen;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        double const t = temperature(z, y, x), o = oxygen(z, y, x);
        heating(z, y, x) = 0.003 * (mould(z, y, x) + 0.3 * weevils(z, y, x)) * t * t / (4 + t * t) * o / (0.2 + o);
        oxygenGain(z, y, x) = -1.6 * heating(z, y, x);
    }
};

/// Heat and oxygen diffuse, are carried up by the air, and have a source in the grain.
template <class M>
struct Aerate {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> next, In<M, double, 3> now,
                             In<M, double, 3> source, In<M, double, 2> airflow) const {
        double const blownIn = airflow(y, x) * (now(z - 1, y, x) - now(z, y, x));
        next(z, y, x) = now(z, y, x) + 0.06 * laplacianOf(now, z, y, x) + 0.15 * blownIn + source(z, y, x);
    }
};

/// Water moves as vapour, and respiration adds to it.
template <class M>
struct WetGrain {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> moisture, In<M, double, 3> vapour,
                             In<M, double, 3> heating, In<M, double, 2> airflow) const {
        double const blownIn = airflow(y, x) * (vapour(z - 1, y, x) - vapour(z, y, x));
        double const gain = 0.01 * (laplacianOf(vapour, z, y, x) + blownIn) + 0.06 * heating(z, y, x);
        moisture(z, y, x) = math::clamp(moisture(z, y, x) + gain, 0.5, 3.0);
    }
};

/// Mould grows from spores where the air is damp, and fastest on broken grain.
template <class M>
struct GrowMould {
    Out<M, double, 3> mould;
    In<M, double, 3> humidity, broken;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        constexpr double spores = 1e-4, death = 0.005;
        double const growth = 0.1 * broken(z, y, x) * math::max(humidity(z, y, x) - 0.65, 0.0), m = mould(z, y, x);
        mould(z, y, x) = m + growth * m * (1 - m / 3) - death * m + spores;
    }
};

/// Weevils wander, and breed best at 28 degrees.
template <class M>
struct BreedWeevils {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> next, In<M, double, 3> weevils,
                             In<M, double, 3> temperature) const {
        double const w = weevils(z, y, x), discomfort = temperature(z, y, x) - 2.8;
        double const births = 0.02 / (1 + 2 * discomfort * discomfort);
        next(z, y, x) = w + 0.02 * laplacianOf(weevils, z, y, x) + (births - 0.005 * w) * w;
    }
};

/// Makes the new values the current ones.
template <class M>
struct AdvanceSilo {
    Out<M, double, 3> temperature, oxygen, weevils;
    In<M, double, 3> nextTemperature, nextOxygen, nextWeevils;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        temperature(z, y, x) = nextTemperature(z, y, x);
        oxygen(z, y, x) = nextOxygen(z, y, x);
        weevils(z, y, x) = nextWeevils(z, y, x);
    }
};

/// The air leaves through the top of the grain, which the roof warms.
template <class M>
struct Headspace {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 3> temperature, Out<M, double, 3> oxygen,
                             In<M, double, 2> roof) const {
        Int<M> const top = temperature.extent(0) - 1;
        temperature(top, y, x) = 0.7 * temperature(top - 1, y, x) + 0.3 * roof(y, x);
        oxygen(top, y, x) = oxygen(top - 1, y, x);
    }
};

/// The dry matter that is lost.
template <class M>
struct Spoilage {
    FERRY_FN double operator()(Int<M> z, Int<M> y, Int<M> x, In<M, double, 3> heating,
                               In<M, double, 3> moisture) const {
        return heating(z, y, x) * (1 - 0.1 * moisture(z, y, x));
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    for (Index const n : {8, 17, 37, 80}) {
        if (s.row("time step, " + std::to_string(2 * n) + " x " + std::to_string(n) + "^2 cells")) {
            Vec const box{2 * n + 2, n + 2, n + 2};
            Vec const floor{n + 2, n + 2};
            auto const field = [&] { return s.template output<double>(box); };
            auto const temperature = field(), moisture = field(), oxygen = field(), mould = field(), weevils = field();
            auto const humidity = field(), vapour = field(), heating = field(), oxygenGain = field();
            auto const nextTemperature = field(), nextOxygen = field(), nextWeevils = field();
            auto const broken = s.template input<double>(box);
            auto const airflow = s.template input<double>(floor), roof = s.template input<double>(floor);
            auto const cells = inside(box, 1);
            s.measure([&](auto const& on) {
                each<Sorption>(on, inside(box), humidity, moisture, temperature);
                each<Vapour>(on, inside(box), vapour, humidity, temperature);
                each<Respire>(on, cells, heating, oxygenGain, mould, weevils, temperature, oxygen);
                each<Aerate>(on, cells, nextTemperature, temperature, heating, airflow);
                each<WetGrain>(on, cells, moisture, vapour, heating, airflow);
                each<Aerate>(on, cells, nextOxygen, oxygen, oxygenGain, airflow);
                each<GrowMould>(on, cells, mould, humidity, broken);
                each<BreedWeevils>(on, cells, nextWeevils, weevils, temperature);
                each<AdvanceSilo>(on, cells, temperature, oxygen, weevils, nextTemperature, nextOxygen, nextWeevils);
                each<Headspace>(on, inside(floor, 1), temperature, oxygen, roof);
                total<Spoilage>(on, cells, 0.0, ferry::Plus{}, heating, moisture);
            });
        }
    }
}

} // namespace apps::tuning::time_steps::grain_silo
