// Kernels that read and write only the elements at their own position.
#pragma once

#include "common.hpp"

namespace apps::tuning::streaming {

/// The pressure at each point of a weather model, from its density, temperature and humidity.
template <class M>
struct MoistPressure {
    FERRY_FN void operator()(Int<M> i, Out<M, double> p, In<M, double> rho, In<M, double> t, In<M, double> q) const {
        p(i) = 287.04 * rho(i) * t(i) * (1 + 0.608e-3 * q(i));
    }
};

template <class M>
struct Compress {
    Out<M, float> level;

    FERRY_FN void operator()(Int<M> i) const { level(i) = math::sqrt(1 + level(i)); }
};

/// The enhanced vegetation index and the burn ratio of each pixel, from four bands of a satellite's scene.
template <class M>
struct Greenness {
    Out<M, float> vegetation, burn;
    In<M, float> blueBand, redBand, nearBand, shortwaveBand;

    FERRY_FN void operator()(Int<M> i) const {
        float const blue = 0.04F * blueBand(i) - 0.02F, red = 0.06F * redBand(i) - 0.01F;
        float const infrared = 0.25F * nearBand(i), shortwave = 0.12F * shortwaveBand(i);
        vegetation(i) = 2.5F * (infrared - red) / (infrared + 6 * red - 7.5F * blue + 1);
        burn(i) = (infrared - shortwave) / (infrared + shortwave);
    }
};

/// A step of the Adam optimiser, with weight decay.
template <class M>
struct Adam {
    FERRY_FN void operator()(Int<M> i, Out<M, float> weight, Out<M, float> mean, Out<M, float> power,
                             In<M, float> gradient) const {
        mean(i) = 0.9F * mean(i) + 0.1F * gradient(i);
        power(i) = 0.999F * power(i) + 0.001F * gradient(i) * gradient(i);
        weight(i) -= 1e-3F * (mean(i) / (ferry::math::sqrt(power(i)) + 1e-8F) + 0.01F * weight(i));
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("streaming: moist air")) {
        Vec const n{s.cells() / 3};
        auto const p = s.template output<double>(n);
        auto const rho = s.template input<double>(n), t = s.template input<double>(n), q = s.template input<double>(n);
        s.measure([&](auto const& on) { each<MoistPressure>(on, inside(n), p, rho, t, q); });
    }
    if (s.row("roots in place, captured")) {
        Vec const line{s.cells() / 2};
        auto const level = s.template output<float>(line);
        s.measure([&](auto const& on) { each<Compress>(on, inside(line), level); });
    }
    if (s.row("streaming: vegetation, captured")) {
        Vec const n{2 * s.cells() / 3};
        auto const vegetation = s.template output<float>(n), burn = s.template output<float>(n);
        auto const band = [&] { return s.template input<float>(n); };
        auto const blue = band(), red = band(), infrared = band(), shortwave = band();
        s.measure(
            [&](auto const& on) { each<Greenness>(on, inside(n), vegetation, burn, blue, red, infrared, shortwave); });
    }
    if (s.row("streaming: Adam")) {
        auto const weight = s.template output<float>(Vec{s.cells() / 2});
        auto const mean = s.template output<float>(weight.extent());
        auto const power = s.template output<float>(weight.extent());
        auto const gradient = s.template input<float>(weight.extent());
        s.measure([&](auto const& on) { each<Adam>(on, inside(weight.extent()), weight, mean, power, gradient); });
    }
}

} // namespace apps::tuning::streaming
