// Kernels that update each element of an array of structs in place.
#pragma once

#include "../common.hpp"

namespace apps::tuning::arrays_of_structs::in_place {

template <class M>
struct Push {
    FERRY_FN void operator()(Int<M> i, Out<M, Particle> particles) const {
        constexpr float dt = 1e-3F;
        Particle p = particles(i);
        float const turn = dt * p.charge / p.mass;
        p.vx += turn * p.vy;
        p.vy -= turn * p.vx;
        p.vz += turn;
        p.x += dt * p.vx;
        p.y += dt * p.vy;
        p.z += dt * p.vz;
        particles(i) = p;
    }
};

struct Car {
    using Scalar = double;
    double x, y, heading, forward, sideways, yawRate;
};

/// Advances each trial of a predictive controller: a single-track model of a car, whose tyres saturate.
template <class M>
struct Drive {
    FERRY_FN void operator()(Int<M> i, Out<M, Car> cars, In<M, double> wheel, In<M, double> throttle) const {
        constexpr double dt = 0.01, toFront = 1.2, toRear = 1.5, gyration = 1.7, grip = 4.5, drag = 0.02;
        auto const tyre = [](double slip) { return -grip * slip / math::sqrt(0.01 + slip * slip); };
        Car car = cars(i);
        double const steer = 0.1 * (wheel(i) - 1.45);
        double const rolling = math::max(car.forward, 1.0);
        double const front = tyre((car.sideways + toFront * car.yawRate) / rolling - steer);
        double const rear = tyre((car.sideways - toRear * car.yawRate) / rolling);
        double const ahead = throttle(i) - drag * car.forward * car.forward - front * steer;
        double const cosine = math::cos(car.heading), sine = math::sin(car.heading);
        car.x += dt * (car.forward * cosine - car.sideways * sine);
        car.y += dt * (car.forward * sine + car.sideways * cosine);
        car.heading += dt * car.yawRate;
        car.forward += dt * (ahead + car.sideways * car.yawRate);
        car.sideways += dt * (front + rear - car.forward * car.yawRate);
        car.yawRate += dt * (toFront * front - toRear * rear) / gyration;
        cars(i) = car;
    }
};

struct Salmon {
    using Scalar = double;
    double length, reserve, stomach, roe, appetite, oxygenUse;
};

/// A day in the life of each fish of a farm, by a dynamic budget of energy.
template <class M>
struct FeedFish {
    FERRY_FN void operator()(Int<M> i, Out<M, Salmon> stock, In<M, float> ration, In<M, float> water) const {
        constexpr double toBody = 0.8, upkeep = 0.02, costOfGrowth = 2.5, conductance = 0.1, spawning = 0.01;
        Salmon& fish = stock(i);
        double const pace = 0.6 + 0.25 * water(i), surface = fish.length * fish.length;
        double const digested = 0.4 * pace * fish.stomach;
        double const mobilised = pace * conductance * fish.reserve / fish.length;
        double const growth = (toBody * mobilised - pace * upkeep * fish.length * surface) / costOfGrowth;
        fish.stomach += 0.1 * surface * fish.appetite * ration(i) / (1 + ration(i)) - digested;
        fish.reserve += 0.75 * digested - mobilised;
        fish.length += growth / (3 * surface);
        fish.roe += (1 - toBody) * mobilised - spawning * fish.roe;
        fish.appetite = 1 / (1 + fish.stomach / surface);
        fish.oxygenUse = 0.25 * digested + toBody * mobilised - growth;
    }
};

struct Tyre {
    using Scalar = double;
    double slipAlong, slipAcross, traction, cornering, warmth, wear;
};

/// The forces on each tyre of a fleet by the brush model. Sliding warms the rubber and wears it, and both change grip.
template <class M>
struct RollTyres {
    Out<M, Tyre> tyres;
    In<M, double> throttle, steering, load;

    FERRY_FN void operator()(Int<M> i) const {
        constexpr double relaxation = 0.2, stiffness = 20, bestWarmth = 1.8;
        Tyre& tyre = tyres(i);
        tyre.slipAlong += relaxation * (0.05 * throttle(i) - tyre.slipAlong);
        tyre.slipAcross += relaxation * (0.04 * steering(i) - tyre.slipAcross);
        double const slip = math::sqrt(tyre.slipAlong * tyre.slipAlong + tyre.slipAcross * tyre.slipAcross);
        double const off = tyre.warmth - bestWarmth;
        double const grip = 1.1 * load(i) / ((1 + 0.3 * off * off) * (1 + 0.05 * tyre.wear));
        double const sliding = math::min(stiffness * slip / (3 * grip), 1.0), sticking = 1 - sliding;
        double const force = grip * (1 - sticking * sticking * sticking), rubbing = force * slip * sliding;
        tyre.traction = force * tyre.slipAlong / slip;
        tyre.cornering = force * tyre.slipAcross / slip;
        tyre.warmth += 0.1 * rubbing - 0.01 * (tyre.warmth - 1);
        tyre.wear += 1e-4 * rubbing * tyre.warmth;
    }
};

struct Neuron {
    using Scalar = float;
    float voltage, sodiumReady, potassiumOpen, calcium, synapse;
};

/// Advances neurons of Hodgkin and Huxley's kind, which adapt as calcium enters them. The voltage is implicit.
template <class M>
struct Excite {
    FERRY_FN void operator()(Int<M> i, Out<M, Neuron> neurons, In<M, float> drive) const {
        constexpr float dt = 0.05F, sodiumRest = 55, potassiumRest = -90, leakRest = -65, leak = 0.1F;
        Neuron cell = neurons(i);
        auto const gate = [v = cell.voltage](float half, float width) {
            return 1 / (1 + math::exp((half - v) / width));
        };
        float const m = gate(-30, 9.5F);
        cell.sodiumReady += dt * (gate(-53, -7) - cell.sodiumReady) / (0.37F + 2.78F * gate(-40.5F, -6));
        cell.potassiumOpen += dt * (gate(-30, 10) - cell.potassiumOpen) / 1.2F;
        cell.calcium += dt * (0.2F * m - cell.calcium / 80);
        cell.synapse += dt * (0.05F * drive(i) - cell.synapse) / 5;
        float const n2 = cell.potassiumOpen * cell.potassiumOpen;
        float const sodium = 24 * m * m * m * cell.sodiumReady;
        float const potassium = 3 * n2 * n2 + 0.3F * cell.calcium / (1 + cell.calcium);
        float const pull = sodium * sodiumRest + potassium * potassiumRest + leak * leakRest;
        cell.voltage = (cell.voltage + dt * pull) / (1 + dt * (sodium + potassium + leak + cell.synapse));
        neurons(i) = cell;
    }
};

struct House {
    using Scalar = float;
    float air, walls, water, integral, electricity, insulation, comfort;
};

/// A minute in each house of a town, where a thermostat drives a heat pump. Temperatures are in degrees above 18.
template <class M>
struct HeatHouses {
    Out<M, House> houses;
    In<M, float> frost, sunshine;

    FERRY_FN void operator()(Int<M> i) const {
        constexpr float capacity = 8, carnotShare = 0.45F;
        House house = houses(i);
        float const outside = -15 * frost(i), error = 2 * house.comfort - house.air;
        house.integral = math::clamp(house.integral + 0.002F * error, 0.0F, 1.0F);
        float const heat = capacity * math::clamp(0.3F * error + house.integral, 0.0F, 1.0F);
        float const radiated = 0.3F * (house.water - house.air), stored = 0.8F * (house.air - house.walls);
        house.electricity = heat * (house.water - outside + 10) / (carnotShare * (house.water + 296));
        house.water += 0.05F * (heat - radiated);
        house.air += 0.02F * (radiated + 0.3F * sunshine(i) - stored - 0.05F * (house.air - outside));
        house.walls += 0.002F * (stored - 0.15F * (house.walls - outside) / house.insulation);
        houses(i) = house;
    }
};

struct Battery {
    using Scalar = double;
    double charge, fastDrop, slowDrop, warmth, capacity, resistance;
};

/// Advances the equivalent circuit of each cell of a storage plant, whose charger limits its voltage and its current.
template <class M>
struct ChargeCells {
    Out<M, Battery> cells;
    In<M, double> load;

    FERRY_FN void operator()(Int<M> i) const {
        constexpr double dt = 1, chargerVolts = 4.1, chargerAmps = 5, ambient = 293, activation = 2400;
        Battery& cell = cells(i);
        double const level = cell.charge / (2 * cell.capacity);
        double const open = 3.2 + level * (1.4 + level * (-1.3 + 0.9 * level));
        double const ohms =
            0.03 * cell.resistance * math::exp(activation * (1 / (ambient + cell.warmth) - 1 / ambient));
        double const drop = 0.01 * (cell.fastDrop + cell.slowDrop);
        double const amps = math::clamp((chargerVolts - open - drop) / ohms, 0.0, chargerAmps) - load(i);
        cell.charge += dt * amps / 3600;
        cell.fastDrop += dt * (1.5 * amps - cell.fastDrop) / 12;
        cell.slowDrop += dt * (2.5 * amps - cell.slowDrop) / 300;
        cell.warmth += dt * (amps * (amps * ohms + drop) + 0.05 * load(i) - 0.1 * cell.warmth) / 45;
    }
};

struct RigidBody {
    using Scalar = float;
    float position[3], velocity[3], spin[3];
    float w, x, y, z; // the orientation, as a quaternion
};

template <class M>
struct Tumble {
    Out<M, RigidBody> bodies;

    FERRY_FN void operator()(Int<M> i) const {
        constexpr float dt = 1.0F / 240;
        RigidBody& body = bodies(i);
        body.velocity[2] -= dt * (9.81F + 0.2F * body.velocity[2]);
        float h[3];
        for (int d = 0; d < 3; ++d) {
            body.position[d] += dt * body.velocity[d];
            h[d] = 0.5F * dt * body.spin[d];
        }
        float const w = body.w - h[0] * body.x - h[1] * body.y - h[2] * body.z;
        float const x = body.x + h[0] * body.w + h[1] * body.z - h[2] * body.y;
        float const y = body.y + h[1] * body.w + h[2] * body.x - h[0] * body.z;
        float const z = body.z + h[2] * body.w + h[0] * body.y - h[1] * body.x;
        float const scale = ferry::math::rsqrt(w * w + x * x + y * y + z * z);
        body.w = scale * w;
        body.x = scale * x;
        body.y = scale * y;
        body.z = scale * z;
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("array of structs: particle push")) {
        auto const particles = s.template output<Particle>(Vec{s.cells() / 3});
        s.measure([&](auto const& on) { each<Push>(on, inside(particles.extent()), particles); });
    }
    if (s.row("array of structs: cars")) {
        Vec const n{s.cells() / 5};
        auto const cars = s.template output<Car>(n);
        auto const wheel = s.template input<double>(n), throttle = s.template input<double>(n);
        s.measure([&](auto const& on) { each<Drive>(on, inside(n), cars, wheel, throttle); });
    }
    if (s.row("array of structs: salmon")) {
        Vec const n{s.cells() / 4};
        auto const stock = s.template output<Salmon>(n);
        auto const ration = s.template input<float>(n), water = s.template input<float>(n);
        s.measure([&](auto const& on) { each<FeedFish>(on, inside(n), stock, ration, water); });
    }
    if (s.row("array of structs: tyres, captured")) {
        Vec const n{s.cells() / 7};
        auto const tyres = s.template output<Tyre>(n);
        auto const throttle = doubles(s, n), steering = doubles(s, n), load = doubles(s, n);
        s.measure([&](auto const& on) { each<RollTyres>(on, inside(n), tyres, throttle, steering, load); });
    }
    if (s.row("array of structs: neurons")) {
        Vec const n{s.cells() / 8};
        auto const neurons = s.template output<Neuron>(n);
        auto const drive = s.template input<float>(n);
        s.measure([&](auto const& on) { each<Excite>(on, inside(n), neurons, drive); });
    }
    if (s.row("array of structs: heat pumps, captured")) {
        Vec const n{s.cells() / 3};
        auto const houses = s.template output<House>(n);
        auto const frost = floats(s, n), sunshine = floats(s, n);
        s.measure([&](auto const& on) { each<HeatHouses>(on, inside(n), houses, frost, sunshine); });
    }
    if (s.row("array of structs: batteries, captured")) {
        Vec const n{s.cells() / 5};
        auto const cells = s.template output<Battery>(n);
        auto const load = s.template input<double>(n);
        s.measure([&](auto const& on) { each<ChargeCells>(on, inside(n), cells, load); });
    }
    if (s.row("array of rigid bodies, captured")) {
        auto const bodies = s.template output<RigidBody>(Vec{s.cells() / 8});
        s.measure([&](auto const& on) { each<Tumble>(on, inside(bodies.extent()), bodies); });
    }
}

} // namespace apps::tuning::arrays_of_structs::in_place
