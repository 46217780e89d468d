// Compressible flow in two dimensions, by finite volumes, alone or on a grid of MPI ranks. Read hydro/solver.hpp
// first: it has all the kernels.
#include "hydro/problems.hpp"
#include "hydro/ranks.hpp"
#include "ppm.hpp"
#include "support.hpp"

#include <cstring>

using namespace hydro;

/// Returns all cells at the time `duration`. Only on rank 0 do they hold anything.
template <class Acc, class Ranks, class Problem>
Result solve(ferry::Queue<Acc> const& queue, Ranks const& ranks, Problem const& problem, double duration,
             bool showsProgress = false) {
    Domain domain = problem.domain();
    domain.block = ranks.blockOf(ranks.rank(), domain.cells);
    Solver<Acc> const solver(queue, domain);
    solver.start(problem);
    double left = duration;
    for (int steps = 1, shown = 0; left > 0; ++steps) {
        left -= solver.step(ranks, left);
        if (int const tenths = static_cast<int>(10 * (1 - left / duration)); showsProgress && tenths > shown) {
            shown = tenths;
            std::printf("time %.4f of %g, after %d steps\n", duration - left, duration, steps);
            (void)std::fflush(stdout);
        }
    }
    Result const whole = ferry::allocate<Conserved>(ferry::host, ranks.rank() == 0 ? domain.cells : Vec{0, 0});
    ranks.gather(queue, whole, solver.block());
    queue.wait();
    return whole;
}

/// Prints one finding, and returns whether it is within its limit.
bool within(char const* what, double value, double limit) {
    std::printf("%s: %.3g, %s %g\n", what, value, value <= limit ? "within" : "BEYOND", limit);
    return value <= limit;
}

/// The density, from black through red and yellow to white, with y upwards.
example::Picture pictureOf(Result const& cells) {
    double densest = 0;
    for (Index cell = 0; cell < cells.size(); ++cell) {
        densest = math::max(densest, cells.data()[cell].mass);
    }
    example::Picture picture{cells.extent(), {}};
    for (Index i = cells.extent(0) - 1; i >= 0; --i) {
        for (Conserved const& cell : cells.slice(i)) {
            picture.pixels.push_back(example::glow(3 * std::sqrt(cell.mass / densest)));
        }
    }
    return picture;
}

template <class Acc>
int run(Blast const& blast, double duration, std::string const& output) {
    World const world;
    bool const speaks = world.rank() == 0;
    auto const device = world.device<Acc>();
    auto const queue = speaks ? example::announce(device) : ferry::Queue<Acc>{device};

    bool right = true;
    auto const checkTube = [&](char const* what, Vec<2> direction, double limit) {
        ShockTube const tube{direction, math::min(halo * world.size(), ShockTube::length)};
        Result const cells = solve(queue, world, tube, ShockTube::duration);
        right = (!speaks || within(what, tube.error(cells), limit)) && right;
    };
    // Each limit is 3% above the scheme's own error, most of which comes from the width of its shock and contact.
    checkTube("error of Sod's tube along x", {0, 1}, 0.0367);
    checkTube("error of Sod's tube along y", {1, 0}, 0.0367);
    checkTube("error of Sod's tube along the diagonal", {1, 1}, 0.0236);

    Result const cells = solve(queue, world, blast, duration, speaks);
    if (!speaks) {
        return 0;
    }
    right = within("mass and energy that the blast has lost", blast.leak(cells), 1e-11) && right;
    right = within("asymmetry of the blast", blast.asymmetry(cells), 1e-6) && right;
    if (world.size() > 1) {
        Result const alone = solve(queue, OneRank{}, blast, duration);
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are meant
        bool const same = std::memcmp(cells.data(), alone.data(), cells.size() * sizeof(Conserved)) == 0;
        std::printf("the blast on %d ranks has %s on one\n", world.size(),
                    same ? "the same bits as" : "OTHER BITS than");
        right = right && same;
    }
    example::writePpm(output, pictureOf(cells));
    return example::verdict(right);
}

int main(int argc, char** argv) {
#ifdef HYDRO_WITH_MPI
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
#endif
    Index size = 200;
    Index time = 800;
    std::string output = "hydro.ppm";
    int const status = example::main(
        argc, argv,
        "Checks a solver of gas flow on Sod's shock tube, and then draws a blast in a box. Also for mpirun.",
        {{"--size", "cells a side, for the blast", &size, 8, 16'000},
         {"--time", "how long the blast runs, in thousandths", &time, 1, 100'000},
         {.name = "--output", .help = "the PPM file to write", .text = &output}},
        [&](auto acc) { return run<decltype(acc)>({size}, static_cast<double>(time) / 1000, output); });
#ifdef HYDRO_WITH_MPI
    MPI_Finalize();
#endif
    return status;
}
