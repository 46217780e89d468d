// Molecular dynamics with cell lists: a Lennard-Jones liquid flows from a source to a sink. Read particles/physics.hpp
// for one atom, and particles/simulation.hpp for all of them. particles/audit.hpp checks steps by brute force.
#include "particles/audit.hpp"
#include "particles/simulation.hpp"
#include "support.hpp"

using ferry::Index;

/// From the motion across the flow.
double temperatureOf(particles::Snapshot const& snapshot) {
    double sum = 0;
    for (particles::Vector const& velocity : snapshot.velocities) {
        sum += (velocity.y * velocity.y + velocity.z * velocity.z) / 2;
    }
    return sum / static_cast<double>(snapshot.velocities.size());
}

template <class Acc>
int run(particles::Channel const& channel, Index steps) {
    particles::Simulation<Acc> simulation(example::announce<Acc>(), channel);
    particles::Audit audit(channel);
    std::printf("%lld atoms in %d cells\n", static_cast<long long>(audit.made()), channel.cells());
    std::printf("%8s %9s %9s %9s %12s   errors: %7s %8s %8s\n", "step", "atoms", "made", "removed", "temperature",
                "motion", "force", "deposit");
    for (Index step = 1; step <= steps; ++step) {
        if (step % particles::stepsPerLayer != 0 && step != steps) {
            simulation.step();
            continue;
        }
        particles::Snapshot const before = simulation.snapshot();
        simulation.step();
        particles::Snapshot const after = simulation.snapshot();
        particles::Findings const found = audit.check(step, before, after);
        if (!found.sameAtoms) {
            std::printf("by step %lld, atoms were lost or doubled\n", static_cast<long long>(step));
            return example::verdict(false);
        }
        std::printf("%8lld %9zu %9lld %9lld %12.4f %17.0e %8.0e %8.0e\n", static_cast<long long>(step),
                    after.ids.size(), static_cast<long long>(audit.made()), static_cast<long long>(audit.removed()),
                    temperatureOf(after), found.motion, found.force, found.deposit);
        (void)std::fflush(stdout);
        if (!found.right()) {
            return example::verdict(false);
        }
    }
    return example::verdict(true);
}

int main(int argc, char** argv) {
    Index width = 12;
    Index length = 24;
    Index steps = 200;
    return example::main(
        argc, argv, "Lets a liquid of atoms flow through a channel, and checks it by brute force.",
        {{"--width", "atoms across the channel", &width, particles::Channel::narrowest, 256},
         {"--length", "atoms along the channel", &length, 4, 1024},
         {"--steps", "time steps", &steps}},
        [&](auto acc) { return run<decltype(acc)>({static_cast<int>(width), static_cast<int>(length)}, steps); });
}
