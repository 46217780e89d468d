// The exact solution where two gases meet at a plane. It shares no formula with the solver, and runs on the host.
#pragma once

#include "physics.hpp"

#include <cmath>

namespace hydro {

/// A shock or a fan runs into each gas. Between them there is one pressure and one velocity.
class ExactRiemann {
public:
    /// The gases must not part so fast that they leave a vacuum.
    ExactRiemann(Gas const& left, Gas const& right) : left_(left), right_(right) {
        auto const tooLow = [&](double pressure) {
            return push(left, pressure) + push(right, pressure) < left.u - right.u;
        };
        double low = 0;
        while (tooLow(pressure_)) {
            pressure_ *= 2;
        }
        for (int halving = 0; halving < 100; ++halving) {
            double const middle = (low + pressure_) / 2;
            (tooLow(middle) ? low : pressure_) = middle;
        }
        velocity_ = right.u + push(right, pressure_);
    }

    /// The gas at `speed` times the time from the plane. The left side is a right side in a mirror.
    Gas at(double speed) const {
        return speed > velocity_ ? onRight(right_, velocity_, speed)
                                 : mirrored(onRight(mirrored(left_), -velocity_, -speed));
    }

private:
    static constexpr double g = heatRatio;

    static Gas mirrored(Gas const& gas) { return {gas.density, -gas.u, gas.v, gas.pressure}; }
    static double sound(Gas const& gas) { return std::sqrt(g * gas.pressure / gas.density); }

    /// The velocity that `gas` gains from the wave that brings it to `pressure`.
    static double push(Gas const& gas, double pressure) {
        return pressure > gas.pressure
                   ? (pressure - gas.pressure) /
                         std::sqrt(gas.density * ((g + 1) * pressure + (g - 1) * gas.pressure) / 2)
                   : 2 * sound(gas) / (g - 1) * (std::pow(pressure / gas.pressure, (g - 1) / (2 * g)) - 1);
    }

    Gas onRight(Gas const& gas, double contact, double speed) const {
        double const rise = pressure_ / gas.pressure;
        if (rise > 1) {
            double const shock = gas.u + sound(gas) * std::sqrt(((g + 1) * rise + g - 1) / (2 * g));
            return speed > shock ? gas
                                 : Gas{gas.density * (shock - gas.u) / (shock - contact), contact, gas.v, pressure_};
        }
        // In a fan the speed of sound falls linearly, from that of the gas to that behind the fan.
        double const fraction =
            math::clamp((2 + (g - 1) * (speed - gas.u) / sound(gas)) / (g + 1), std::pow(rise, (g - 1) / (2 * g)), 1);
        return {gas.density * std::pow(fraction, 2 / (g - 1)), gas.u + 2 * sound(gas) * (fraction - 1) / (g - 1), gas.v,
                gas.pressure * std::pow(fraction, 2 * g / (g - 1))};
    }

    Gas left_;
    Gas right_;
    double pressure_ = 1;
    double velocity_ = 0;
};

} // namespace hydro
