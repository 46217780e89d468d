// The Euler equations of an ideal gas, for one cell or one face. Nothing here knows of grids or devices.
#pragma once

#include <ferry/ferry.hpp>

namespace hydro {

namespace math = ferry::math;

inline constexpr double heatRatio = 1.4; // gamma, of air
inline constexpr double courant = 0.8;   // the part of a cell that waves may cross in one step
inline constexpr double infinity = HUGE_VAL;

/// The gas as one would measure it. `u` is the velocity along x, and `v` along y.
struct Gas {
    double density, u, v, pressure;
};

/// What the equations conserve: an amount for each volume, or its flux through a face.
struct Conserved {
    double mass, momentumX, momentumY, energy;
};

/// The gas in a cell as a linear function: its value at the centre, and its change across the cell along x and y.
struct Profile {
    Gas centre, alongX, alongY;
};

/// `a + factor * b`, for a `Gas` or a `Conserved`.
template <class State>
FERRY_FN State plus(State const& a, double factor, State const& b) {
    auto const [a0, a1, a2, a3] = a;
    auto const [b0, b1, b2, b3] = b;
    return {a0 + factor * b0, a1 + factor * b1, a2 + factor * b2, a3 + factor * b3};
}

/// With x and y exchanged, so that each formula is written for x alone.
template <class State>
FERRY_FN State transposed(State const& state) {
    auto const [first, x, y, last] = state;
    return {first, y, x, last};
}

FERRY_FN inline Conserved conservedOf(Gas const& gas) {
    double const kinetic = gas.density * (gas.u * gas.u + gas.v * gas.v) / 2;
    return {gas.density, gas.density * gas.u, gas.density * gas.v, gas.pressure / (heatRatio - 1) + kinetic};
}

FERRY_FN inline Gas gasOf(Conserved const& cell) {
    double const u = cell.momentumX / cell.mass;
    double const v = cell.momentumY / cell.mass;
    return {cell.mass, u, v, (heatRatio - 1) * (cell.energy - cell.mass * (u * u + v * v) / 2)};
}

/// The image of a cell in a wall across x, which makes the flow through that wall zero.
FERRY_FN inline Conserved mirroredX(Conserved const& cell) {
    return {cell.mass, -cell.momentumX, cell.momentumY, cell.energy};
}

FERRY_FN inline Conserved mirroredY(Conserved const& cell) {
    return transposed(mirroredX(transposed(cell)));
}

FERRY_FN inline double soundSpeed(Gas const& gas) {
    return math::sqrt(heatRatio * gas.pressure / gas.density);
}

/// The speeds of the fastest waves along x and y, added. It is infinite for a state that no gas has, since a maximum
/// would pass over NaN.
FERRY_FN inline double signalSpeed(Gas const& gas) {
    return gas.density > 0 && gas.pressure > 0 ? math::abs(gas.u) + math::abs(gas.v) + 2 * soundSpeed(gas) : infinity;
}

/// The central difference, limited so that a face gets no value beyond those of the cells beside it.
FERRY_FN inline double slope(double before, double here, double after) {
    double const left = here - before;
    double const right = after - here;
    double const steepest = 2 * math::min(math::abs(left), math::abs(right));
    return left * right > 0 ? math::clamp((left + right) / 2, -steepest, steepest) : 0;
}

FERRY_FN inline Gas slope(Gas const& before, Gas const& here, Gas const& after) {
    return {slope(before.density, here.density, after.density), slope(before.u, here.u, after.u),
            slope(before.v, here.v, after.v), slope(before.pressure, here.pressure, after.pressure)};
}

/// How fast `gas` falls in time where it rises by `rise` along x.
FERRY_FN inline Gas fall(Gas const& gas, Gas const& rise) {
    return {gas.u * rise.density + gas.density * rise.u, gas.u * rise.u + rise.pressure / gas.density, gas.u * rise.v,
            gas.u * rise.pressure + heatRatio * gas.pressure * rise.u};
}

/// A cell's profile half a step from now, which makes the scheme (MUSCL-Hancock) second order in space and time.
/// `ratio` is the time step over the width of a cell.
FERRY_FN inline Profile predicted(Gas const& here, Gas const& west, Gas const& east, Gas const& south, Gas const& north,
                                  double ratio) {
    Gas const x = slope(west, here, east);
    Gas const y = slope(south, here, north);
    Gas const centre =
        plus(here, -ratio / 2, plus(fall(here, x), 1, transposed(fall(transposed(here), transposed(y)))));
    bool const positive = 2 * centre.density > math::max(math::abs(x.density), math::abs(y.density)) &&
                          2 * centre.pressure > math::max(math::abs(x.pressure), math::abs(y.pressure));
    return positive ? Profile{centre, x, y} : Profile{here, {}, {}}; // flat, where a face would hold less than nothing
}

/// The flux along x where two gases meet (HLLC). A wave runs into each, and a contact moves between the two waves.
FERRY_FN inline Conserved flux(Gas const& left, Gas const& right) {
    double const soundLeft = soundSpeed(left);
    double const soundRight = soundSpeed(right);
    double const waveLeft = math::min(left.u - soundLeft, right.u - soundRight);
    double const waveRight = math::max(left.u + soundLeft, right.u + soundRight);
    double const sweptLeft = left.density * (waveLeft - left.u); // the mass that the wave passes in a unit of time
    double const sweptRight = right.density * (waveRight - right.u);
    double const contact =
        (right.pressure - left.pressure + sweptLeft * left.u - sweptRight * right.u) / (sweptLeft - sweptRight);

    // The face sees the gas of its own side of the contact, changed by that side's wave if the wave has passed it.
    bool const onLeft = contact >= 0;
    Gas const gas = onLeft ? left : right;
    double const wave = onLeft ? waveLeft : waveRight;
    double const swept = onLeft ? sweptLeft : sweptRight;
    Conserved const ahead = conservedOf(gas);
    double const mass = swept / (wave - contact);
    Conserved const behind{mass, mass * contact, mass * gas.v,
                           mass * (ahead.energy / gas.density + (contact - gas.u) * (contact + gas.pressure / swept))};
    Conserved const undisturbed{ahead.momentumX, ahead.momentumX * gas.u + gas.pressure, ahead.momentumY * gas.u,
                                (ahead.energy + gas.pressure) * gas.u};
    return plus(undisturbed, onLeft ? math::min(wave, 0) : math::max(wave, 0), plus(behind, -1, ahead));
}

FERRY_FN inline Conserved fluxX(Profile const& west, Profile const& east) {
    return flux(plus(west.centre, 0.5, west.alongX), plus(east.centre, -0.5, east.alongX));
}

FERRY_FN inline Conserved fluxY(Profile const& south, Profile const& north) {
    return transposed(
        flux(transposed(plus(south.centre, 0.5, south.alongY)), transposed(plus(north.centre, -0.5, north.alongY))));
}

/// A cell after one step of the fluxes through its four faces.
FERRY_FN inline Conserved updated(Conserved const& cell, Conserved const& west, Conserved const& east,
                                  Conserved const& south, Conserved const& north, double ratio) {
    return plus(cell, ratio, plus(plus(west, -1, east), 1, plus(south, -1, north)));
}

} // namespace hydro
