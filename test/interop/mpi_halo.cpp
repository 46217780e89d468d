// Part of mpi.cpp.
#include "support/support.hpp"

#include <ferry/interop/mpi.hpp>

#include <array>

namespace test {
namespace {

/// A grid of ranks, in which the block at coordinate c has `least + c` elements, and what its fields should hold.
template <int Rank>
class Blocks {
public:
    /// `counts` is as for `MPI_Dims_create`.
    Blocks(std::array<int, Rank> counts, std::array<int, Rank> periodic, Vec<Rank> least, Vec<Rank> depth)
        : width(depth), periodic_(periodic) {
        MPI_Dims_create(communicator.size(), Rank, counts.data());
        MPI_Comm grid = MPI_COMM_NULL;
        MPI_Cart_create(MPI_COMM_WORLD, Rank, counts.data(), periodic.data(), 0, &grid);
        communicator = ferry::mpi::Communicator{grid};
        MPI_Comm_free(&grid);
        for (int d = Rank - 1, rest = communicator.rank(); d >= 0; rest /= counts[d--]) {
            auto const start = [&](Index block) { return block * least[d] + block * (block - 1) / 2; };
            own_.begin[d] = start(rest % counts[d]);
            own_.end[d] = start(rest % counts[d] + 1);
            whole_[d] = start(counts[d]);
        }
    }

    Vec<Rank> extent() const { return own_.extent() + width * 2; }

    /// Each element is a code of its place in the whole grid. Before the exchange, those that another rank is nearer
    /// to, or that are periodic images, are -1.
    std::vector<int> field(bool exchanged) const {
        std::vector<int> values;
        for (Index number = 0; number < extent().product(); ++number) {
            Index code = 0;
            bool known = true;
            Index rest = number;
            for (int d = Rank - 1; d >= 0; rest /= extent()[d--]) {
                Index const at = own_.begin[d] - width[d] + rest % extent()[d];
                Index const nearest = periodic_[d] != 0 ? at : std::clamp<Index>(at, 0, whole_[d] - 1);
                known = known && own_.begin[d] <= nearest && nearest < own_.end[d];
                code = code * 100 + 10 + (periodic_[d] != 0 ? (at + whole_[d]) % whole_[d] : at);
            }
            values.push_back(known || exchanged ? static_cast<int>(code) : -1);
        }
        return values;
    }

    ferry::mpi::Communicator communicator{MPI_COMM_WORLD};
    Vec<Rank> width;

private:
    std::array<int, Rank> periodic_;
    ferry::Range<Rank> own_;
    Vec<Rank> whole_;
};

template <class Acc, int Rank>
void checkHalo(ferry::Queue<Acc> const& queue, Blocks<Rank> const& blocks) {
    auto const before = upload(queue, blocks.field(false));
    auto const field = upload(queue, std::vector<int>(before.size(), -2));
    queue.wait();
    {
        Gate const gate(queue);
        ferry::memcpy(queue, field, before);
        ferry::mpi::exchangeHalo(queue, blocks.communicator, field.reshape(blocks.extent()), blocks.width, 3);
    }
    CHECK(contents(queue, field) == blocks.field(true));
}

ACCELERATOR_TEST("a halo gets its neighbours' elements in queue order, corners too") {
    for (bool const shared : {false, true}) {
        ferry::Queue<Acc> const queue;
        if (shared) {
            queue.native();
        }
        for (int const periodic : {0, 1, 2, 3}) {
            CAPTURE(shared, periodic);
            checkHalo(queue, Blocks<2>({0, 0}, {periodic / 2, periodic % 2}, {2, 4}, {2, 1}));
        }
        checkHalo(queue, Blocks<3>({0, 0, 0}, {1, 0, 1}, {2, 3, 4}, {1, 2, 3}));
        checkHalo(queue, Blocks<3>({1, 1, 0}, {1, 1, 0}, {4, 2, 2}, {0, 1, 2}));
    }
}

ACCELERATOR_TEST("a halo may be that of a container, or of a coherent buffer") {
    Blocks<1> const blocks({0}, {1}, 3, 2);
    ferry::Queue<Acc> const queue;
    ferry::Queue<ferry::Serial> const cpu;
    std::vector<int> values = blocks.field(false);
    ferry::mpi::exchangeHalo(queue, blocks.communicator, values, 2, 0);
    queue.wait();
    CHECK(values == blocks.field(true));

    auto const coherent = ferry::Context{queue.device(), cpu.device()}.template allocate<int>(blocks.extent());
    ferry::memcpy(cpu, ferry::overwrite(coherent), blocks.field(false));
    ferry::mpi::exchangeHalo(queue, blocks.communicator, ferry::readWrite(coherent), 2, 0);
    CHECK(contents(cpu, ferry::makeAvailable(cpu, coherent, ferry::readOnly)) == blocks.field(true));
}

ACCELERATOR_TEST("a halo that does not fit is refused, with nothing written") {
    Blocks<2> const blocks({0, 0}, {1, 1}, {2, 2}, {1, 1});
    ferry::Queue<Acc> const queue;
    auto const flat = upload(queue, blocks.field(false));
    auto const field = flat.reshape(blocks.extent());
    ferry::mpi::Communicator const& grid = blocks.communicator;
    ferry::mpi::Communicator const world{MPI_COMM_WORLD};
    using ferry::mpi::exchangeHalo;
    REQUIRE_REFUSED(exchangeHalo(queue, world, field, {1, 1}, 0), invalidArgument, "MPI_Cart_create");
    REQUIRE_REFUSED(exchangeHalo(queue, grid, flat, 1, 0), invalidArgument, "2 dimensions and the field 1");
    REQUIRE_REFUSED(exchangeHalo(queue, grid, field, {1, 2}, 0), invalidArgument, "a width of {1, 2}");
    REQUIRE_REFUSED(exchangeHalo(queue, grid, field, {1, -1}, 0), invalidArgument, "a width of {1, -1}");
    REQUIRE_REFUSED(exchangeHalo(queue, grid, field, {1, 1}, -1), invalidArgument, "tag");
    CHECK(contents(queue, flat) == blocks.field(false));
}

} // namespace
} // namespace test
