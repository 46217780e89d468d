// The heat equation on the unit square, its rows shared out among MPI ranks. Halos travel while the interior is
// computed.
#include "ppm.hpp"
#include "support.hpp"

#include <ferry/interop/mpi.hpp>

using ferry::Index;
using ferry::Span;
using ferry::Vec;
namespace mpi = ferry::mpi;

constexpr double courant = 0.2; // dt / h^2

/// The exact solution, in which two modes decay at their own rates.
double analytic(Index row, Index column, Index n, Index step) {
    double const k = ferry::math::pi<double> / static_cast<double>(n + 1);
    auto const mode = [&](double a, double b) {
        return std::exp(-(a * a + b * b) * k * k * courant * static_cast<double>(step)) *
               std::sin(a * k * static_cast<double>(row)) * std::sin(b * k * static_cast<double>(column));
    };
    return mode(1, 1) + mode(2, 3) / 2;
}

/// `in` has one more row than `out` at each end.
struct Diffuse {
    FERRY_FN void operator()(Vec<2> at, Span<double, 2> out, Span<double const, 2> in) const {
        auto const [i, j] = at + 1;
        out(i - 1, j) = in(i, j) + courant * (in(i - 1, j) + in(i + 1, j) + in(i, j - 1) + in(i, j + 1) - 4 * in(i, j));
    }
};

/// Returns the whole field, without its top and bottom boundary, on every rank.
template <class Acc>
std::vector<double> solve(ferry::Device<Acc> const& device, mpi::Communicator const& ranks, Index n, Index steps,
                          bool speaks) {
    ferry::Queue<Acc> const compute{device};
    ferry::Queue<Acc> const halo{device};
    Index const width = n + 2;
    Index const first = n * ranks.rank() / ranks.size();
    Index const rows = n * (ranks.rank() + 1) / ranks.size() - first;
    int const above = ranks.rank() > 0 ? ranks.rank() - 1 : MPI_PROC_NULL;
    int const below = ranks.rank() + 1 < ranks.size() ? ranks.rank() + 1 : MPI_PROC_NULL;

    auto const initial = ferry::allocate<double>(ferry::host, Vec{rows + 2, width});
    for (Index cell = 0; cell < initial.size(); ++cell) {
        initial.data()[cell] = analytic(first + cell / width, cell % width, n, 0);
    }
    auto now = ferry::allocate<double>(compute, initial.extent(), "even");
    auto next = ferry::allocate<double>(compute, initial.extent(), "odd");
    ferry::memcpy(compute, now, initial);
    ferry::memcpy(compute, next, initial);
    auto const diffuse = [&](ferry::Queue<Acc> const& queue, Index row, Index count) {
        ferry::forEach(queue, Vec{count, n}, Diffuse{}, next.subView({row, 0}, {count, width}),
                       ferry::readOnly(now.subView({row - 1, 0}, {count + 2, width})));
    };
    for (Index step = 1; step <= steps; ++step) {
        // [halo]
        ferry::fork(compute, {halo});
        diffuse(compute, 2, rows - 2);
        mpi::sendReceive(halo, ranks, now.slice(0), above, now.slice(rows), below, 0);
        mpi::sendReceive(halo, ranks, now.slice(rows + 1), below, now.slice(1), above, 1);
        diffuse(halo, 1, 1);
        diffuse(halo, rows, 1);
        ferry::join(compute, {halo});
        // [halo]
        std::swap(now, next);
        if (speaks && step * 10 / steps != (step - 1) * 10 / steps) {
            ferry::hostTask(compute, [=] {
                std::printf("step %lld of %lld\n", static_cast<long long>(step), static_cast<long long>(steps)),
                    (void)std::fflush(stdout);
            });
        }
    }
    std::vector<double> field(static_cast<std::size_t>(n * width));
    ferry::memcpy(compute, ferry::view(field.data(), Vec{n, width}).subView({first, 0}, {rows, width}),
                  now.subView({1, 0}, {rows, width}));
    mpi::allReduce(compute, ranks, field, field);
    compute.wait();
    return field;
}

template <class Acc>
int run(Index n, Index steps, std::string const& output) {
    mpi::Communicator const world{MPI_COMM_WORLD};
    if (n < Index{2} * world.size()) {
        throw std::invalid_argument("--size must give each of the " + std::to_string(world.size()) + " ranks two rows");
    }
    auto const device = mpi::localDevice<Acc>(world);
    if (world.rank() == 0) {
        example::announce(device);
    }
    std::vector<double> const field = solve(device, world, n, steps, world.rank() == 0);
    if (world.rank() != 0) {
        return 0;
    }
    bool const same = world.size() == 1 || field == solve(device, mpi::Communicator{MPI_COMM_SELF}, n, steps, false);
    bool close = true;
    example::Picture picture{{n, n + 2}, {}};
    for (Index cell = 0; cell < std::ssize(field); ++cell) {
        double const value = field[static_cast<std::size_t>(cell)];
        close = close && std::abs(value - analytic(cell / (n + 2) + 1, cell % (n + 2), n, steps)) <
                             4 / static_cast<double>(n * n);
        picture.pixels.push_back(example::glow(2.5 * value));
    }
    std::printf("%s the analytic solution, and on %d ranks %s on one\n", close ? "close to" : "far from", world.size(),
                same ? "the same as" : "not as");
    example::writePpm(output, picture);
    return example::verdict(close && same);
}

int main(int argc, char** argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    Index n = 128;
    Index steps = 200;
    std::string output = "heat.ppm";
    int const status =
        example::main(argc, argv, "Solves the heat equation, alone or under mpirun, and writes a picture.",
                      {{"--size", "points a side", &n, 8, 16'000},
                       {"--steps", "steps", &steps},
                       {.name = "--output", .help = "the PPM file to write", .text = &output}},
                      [&](auto acc) { return run<decltype(acc)>(n, steps, output); });
    MPI_Finalize();
    return status;
}
