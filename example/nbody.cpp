// Bodies under gravity, by leapfrog steps. The total energy has to stay what it was.
#include "kernels/gravity.hpp"
#include "support.hpp"

using ferry::Index;
using ferry::Span;

// [structure]
struct StateSpans {
    Span<Body> bodies;
    Span<Pull> velocities;
    Span<Pull const> pulls;
};

template <class Acc>
struct State {
    ferry::DeviceBuffer<Body, 1, Acc> bodies;
    ferry::DeviceBuffer<Pull, 1, Acc> velocities;
    ferry::DeviceBuffer<Pull, 1, Acc> pulls;

    auto kernelArgument(auto convert) const {
        return StateSpans{convert(bodies), convert(velocities), convert(ferry::readOnly(pulls))};
    }
};
// [structure]

struct KickAndDrift {
    FERRY_FN void operator()(Index i, StateSpans const& state, float kick, float drift) const {
        Pull& v = state.velocities[i];
        Pull const pull = state.pulls[i];
        v = {v.x + kick * pull.x, v.y + kick * pull.y, v.z + kick * pull.z};
        Body& body = state.bodies[i];
        body = {body.x + drift * v.x, body.y + drift * v.y, body.z + drift * v.z, body.mass};
    }
};

double energyOf(std::vector<Body> const& bodies, std::vector<Pull> const& velocities) {
    double energy = 0;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        Body const a = bodies[i];
        Pull const v = velocities[i];
        energy += a.mass * (v.x * v.x + v.y * v.y + v.z * v.z) / 2;
        for (Body const b : std::span(bodies).first(i)) {
            energy -= a.mass * b.mass /
                      std::sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z) +
                                Gravity::softening);
        }
    }
    return energy;
}

template <class Acc>
int run(Index count, Index steps) {
    constexpr float dt = 0.002F;
    auto const queue = example::announce<Acc>();
    std::vector<Body> bodies(static_cast<std::size_t>(count));
    std::vector<Pull> velocities(bodies.size());
    ferry::Philox random(1);
    for (Body& body : bodies) {
        body = {random.normal<float>(), random.normal<float>(), random.normal<float>(), 1 / static_cast<float>(count)};
    }
    double const before = energyOf(bodies, velocities);

    State<Acc> const state{ferry::makeAvailable(queue, bodies), ferry::makeAvailable(queue, velocities),
                           ferry::allocate<Pull>(queue, count, "pulls")};
    for (Index step = 0; step <= steps; ++step) {
        ferry::launch(queue, ferry::ceilDiv(count, Gravity::tile), Gravity{}, state.bodies, state.pulls);
        ferry::forEach(queue, count, KickAndDrift{}, state, step == 0 || step == steps ? dt / 2 : dt,
                       step == steps ? 0 : dt);
    }
    ferry::makeAvailable(queue, bodies, state.bodies);
    ferry::makeAvailable(queue, velocities, state.velocities);
    queue.wait();

    double const after = energyOf(bodies, velocities);
    double const kinetic = after - energyOf(bodies, std::vector<Pull>(bodies.size()));
    std::printf("energy %.7f before and %.7f after, of which %.7f is kinetic\n", before, after, kinetic);
    return example::verdict(kinetic > 0 && std::abs(after - before) < 0.01 * kinetic + 1e-6 * std::abs(before));
}

int main(int argc, char** argv) {
    Index count = 1000;
    Index steps = 100;
    return example::main(argc, argv, "Lets a cloud of bodies collapse, and checks its energy.",
                         {{"--bodies", "bodies", &count, 2, 1'000'000}, {"--steps", "steps", &steps}},
                         [&](auto acc) { return run<decltype(acc)>(count, steps); });
}
