// Run on 1, 2 and 4 ranks.
#include "mpi_halo.cpp"    // NOLINT(bugprone-suspicious-include): compiled as one
#include "mpi_staging.cpp" // NOLINT(bugprone-suspicious-include): compiled as one
#include "support/main.hpp"
#include "support/support.hpp"

#include <ferry/interop/mpi.hpp>

#include <array>
#include <cmath>
#include <cstring>
#include <limits>

namespace test {
namespace {

namespace mpi = ferry::mpi;

struct Ring {
    mpi::Communicator world{MPI_COMM_WORLD};
    int rank = world.rank();
    int next = (rank + 1) % world.size();
    int previous = (rank + world.size() - 1) % world.size();
};

ACCELERATOR_TEST("pitched views go round a ring in queue order") {
    Ring const ring;
    for (bool const shared : {false, true}) {
        ferry::Queue<Acc> const queue{mpi::localDevice<Acc>(ring.world)};
        if (shared) {
            queue.native();
        }
        auto const grid = ferry::allocate<int>(queue, Vec{3, 4});
        ferry::fill(queue, grid, -1);
        queue.wait();
        {
            Gate const gate(queue);
            ferry::fill(queue, grid.subView({0, 2}, {3, 1}), ring.rank);
            mpi::sendReceive(queue, ring.world, grid.subView({0, 0}, {3, 1}), ring.previous,
                             grid.subView({0, 2}, {3, 1}), ring.next, 1);
            mpi::sendReceive(queue, ring.world, grid.slice(0), MPI_PROC_NULL, grid.slice(1), MPI_PROC_NULL, 1);
        }
        CHECK(contents(queue, grid.slice(0)) == std::vector{ring.previous, -1, ring.rank, -1});
        CHECK(contents(queue, grid.slice(2)) == contents(queue, grid.slice(0)));
    }
}

ACCELERATOR_TEST("tags and the private communicator keep messages apart") {
    Ring const ring;
    std::vector<ferry::Queue<Acc>> const queues(4);
    int const own = 99;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(&own, 1, MPI_INT, ring.next, 1, MPI_COMM_WORLD, &request);
    std::vector<int> first(1);
    std::vector<int> second(1);
    mpi::send(queues[0], ring.world, std::vector{2}, ring.next, 2);
    mpi::send(queues[1], ring.world, upload(queues[1], std::vector{1}), ring.next, 1);
    mpi::receive(queues[2], ring.world, first, ring.previous, 1);
    mpi::receive(queues[3], ring.world, second, ring.previous, 2);
    queues[2].wait();
    queues[3].wait();
    int received = 0;
    MPI_Recv(&received, 1, MPI_INT, ring.previous, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(first[0] == 1);
    CHECK(second[0] == 2);
    CHECK(received == 99);
}

ACCELERATOR_TEST("allReduce works in place, and in the order of its calls on two queues") {
    Ring const ring;
    int const size = ring.world.size();
    std::vector<ferry::Queue<Acc>> const queues(2);
    auto const sums = upload(queues[0], std::vector{1.0, 1.0 * ring.rank});
    std::vector<int> largest(1);
    {
        Gate const gate(queues[ring.rank % 2]);
        mpi::allReduce(queues[0], ring.world, sums, sums);
        mpi::allReduce(queues[1], ring.world, largest, std::vector{ring.rank}, ferry::Maximum{});
        CHECK(staysHeld(queues[1]));
    }
    queues[1].wait();
    CHECK(contents(queues[0], sums) == std::vector{1.0 * size, size * (size - 1) / 2.0});
    CHECK(largest[0] == size - 1);
}

template <class Acc, class T, class Op>
std::vector<T> reduced(ferry::Queue<Acc> const& queue, Ring const& ring, std::vector<T> mine, Op op) {
    auto const values = upload(queue, std::move(mine));
    mpi::allReduce(queue, ring.world, values, values, op);
    return contents(queue, values);
}

ACCELERATOR_TEST("allReduce prefers a number to NaN, whatever rank holds it") {
    Ring const ring;
    int const size = ring.world.size();
    ferry::Queue<Acc> const queue;
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    std::vector<float> mine(size + 1, static_cast<float>(ring.rank)); // element i is NaN on rank i, and the last on all
    mine[ring.rank] = nan;
    mine[size] = nan;
    auto const least = reduced(queue, ring, mine, ferry::Minimum{});
    auto const most = reduced(queue, ring, std::vector<double>(mine.begin(), mine.end()), ferry::Maximum{});
    for (int i = 0; i < size && size > 1; ++i) {
        CHECK(least[i] == (i == 0 ? 1.0F : 0.0F));
        CHECK(most[i] == (i == size - 1 ? size - 2 : size - 1));
    }
    auto const halves = reduced(queue, ring, std::vector<ferry::Half>(mine.begin(), mine.end()), ferry::Minimum{});
    CHECK(std::equal(least.begin(), least.end() - 1, halves.begin()) == (size > 1)); // one rank has only NaN
    CHECK(std::isnan(least[size]));
    CHECK(std::isnan(most[size]));
}

ACCELERATOR_TEST("allReduce gives valid bools, wraps narrow sums, and compares unsigned integers as such") {
    Ring const ring;
    int const size = ring.world.size();
    ferry::Queue<Acc> const queue;
    std::array const mine{true, ring.rank == 0, false};
    auto const bytesOf = [&](auto op) {
        std::array<bool, 3> all{};
        mpi::allReduce(queue, ring.world, all, mine, op);
        queue.wait();
        std::vector<unsigned char> bytes(all.size());
        std::memcpy(bytes.data(), all.data(), all.size());
        return std::vector<int>(bytes.begin(), bytes.end());
    };
    CHECK(bytesOf(ferry::Plus{}) == std::vector{1, 1, 0});
    CHECK(bytesOf(ferry::Maximum{}) == std::vector{1, 1, 0});
    CHECK(bytesOf(ferry::Minimum{}) == std::vector{1, size == 1 ? 1 : 0, 0});

    CHECK(allEqual(reduced(queue, ring, std::vector<std::uint8_t>(1000, 200), ferry::Plus{}),
                   static_cast<std::uint8_t>(200 * size)));
    constexpr std::uint64_t huge = ~std::uint64_t{0};
    CHECK(reduced(queue, ring, std::vector{ring.rank == 0 ? huge : 1}, ferry::Maximum{})[0] == huge);
}

ACCELERATOR_TEST("a message of the wrong size is an error that writes nothing") {
    Ring const ring;
    ferry::Queue<Acc> const queue;
    auto const in = upload(queue, std::vector{7, 7});
    for (Index const size : {1, 3}) {
        mpi::sendReceive(queue, ring.world, in, ring.previous, counting(size), ring.next, 0);
        REQUIRE_REFUSED(queue.wait(), communication, "wrong size", "destination of 8");
    }
    CHECK(allEqual(contents(queue, in), 7));
    REQUIRE_REFUSED(mpi::send(queue, ring.world, in, ring.world.size(), 0), invalidArgument, "rank");
    if (ring.world.size() > 1) {
        mpi::allReduce(queue, ring.world, counting(ring.rank + 1), counting(ring.rank + 1));
        REQUIRE_REFUSED(queue.wait(), communication, "wrong size");
    }
}

ACCELERATOR_TEST("a message of the wrong size writes nothing on a shared stream, or to a coherent buffer") {
    Ring const ring;
    for (bool const shared : {false, true}) {
        CAPTURE(shared);
        ferry::Queue<Acc> const queue;
        ferry::Queue<ferry::Serial> const cpu;
        if (shared) {
            queue.native();
        }
        auto const grid = ferry::allocate<int>(queue, Vec{2, 2});
        auto const coherent = ferry::Context{queue.device(), cpu.device()}.template allocate<int>(2);
        ferry::fill(queue, grid, 7);
        ferry::fill(cpu, ferry::overwrite(coherent), 8);
        auto const refused = [&](auto const& destination) {
            mpi::sendReceive(queue, ring.world, destination, ring.previous, counting(3), ring.next, 0);
            REQUIRE_REFUSED(queue.wait(), communication, "wrong size");
        };
        refused(grid);
        refused(grid.subView({0, 0}, {2, 1}));
        refused(ferry::overwrite(coherent));
        CHECK(allEqual(contents(queue, grid), 7));
        CHECK(allEqual(contents(cpu, ferry::makeAvailable(cpu, coherent, ferry::readOnly)), 8));

        ferry::fill(cpu, ferry::overwrite(coherent), 9);
        mpi::allReduce(queue, ring.world, ferry::readWrite(coherent), ferry::readOnly(coherent));
        CHECK(allEqual(contents(cpu, ferry::makeAvailable(cpu, coherent, ferry::readOnly)), 9 * ring.world.size()));
    }
}

ACCELERATOR_TEST("a collective on a blocking queue holds no lock while it waits") {
    Ring const ring;
    ferry::Queue<Acc> const waiting{ferry::Device<Acc>{}, ferry::blocking};
    ferry::Queue<ferry::Serial> const first;
    ferry::Queue<ferry::Serial> const last;
    std::vector<std::vector<int>> values(3, {1});
    Gate const gate(first);
    mpi::allReduce(first, ring.world, values[0], values[0]);
    Index const waits = ferry::counters().hostWaits;
    std::thread blocked([&] { mpi::allReduce(waiting, ring.world, values[1], values[1]); });
    CHECK(eventually([&] { return ferry::counters().hostWaits > waits; }));
    mpi::allReduce(last, ring.world, values[2], values[2]);
    gate.open();
    blocked.join();
    last.wait();
    CHECK(values == std::vector<std::vector<int>>(3, {ring.world.size()}));
}

TEST_CASE("a message may exceed 2^31 bytes", "[.large]") {
    Ring const ring;
    ferry::Queue<ferry::Serial> const queue;
    constexpr Index size = (Index{1} << 31) + 9;
    auto const bytes = ferry::allocate<char>(ferry::host, size);
    ferry::fill(queue, bytes, ring.rank == 0 ? 'a' : 'b');
    ring.rank == 0 ? mpi::send(queue, ring.world, bytes, 1, 0) : mpi::receive(queue, ring.world, bytes, 0, 0);
    queue.wait();
    CHECK(bytes[0] == 'a');
    CHECK(bytes[size / 2] == 'a');
    CHECK(bytes[size - 1] == 'a');
}

TEST_CASE("too low a thread level is an error", "[.single]") {
    REQUIRE_REFUSED(mpi::Communicator{MPI_COMM_WORLD}, communication, "MPI_THREAD_MULTIPLE");
}

} // namespace
} // namespace test

int main(int argc, char** argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv,
                    argc > 1 && std::string_view(argv[1]) == "[single]" ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE,
                    &provided);
    int const status = test::run(argc, argv);
    MPI_Finalize();
    return status;
}
