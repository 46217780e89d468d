// What Checked finds inside kernels, and the right programs that look like those mistakes.
#include "support/support.hpp"

#include <ferry/numeric.hpp>

namespace test::inside {

using ferry::Checked;
using Queue = ferry::Queue<Checked>;

template <class T = int>
ferry::DeviceBuffer<T, 1, Checked> zeros(Queue const& queue, Index size, char const* label) {
    auto buffer = ferry::allocate<T>(queue, size, label);
    ferry::fill(queue, buffer, T{});
    return buffer;
}

enum class Update { store, add, atomic, sameValue, underLock };

struct Scatter {
    Update update;

    void operator()(Index i, Span<int> out, Span<int const> target, Span<int> lock) const {
        int& place = out[target[i]];
        switch (update) {
        case Update::store:
            place = static_cast<int>(i) + 1;
            break;
        case Update::add:
            place += 3;
            break;
        case Update::atomic:
            ferry::atomicAdd(place, 3);
            break;
        case Update::sameValue:
            place = target[i] + 1;
            break;
        case Update::underLock:
            while (ferry::atomicCompareExchange(lock[0], 0, 1) != 0) {
            }
            ferry::memoryFence();
            place += 3;
            ferry::memoryFence();
            ferry::atomicExchange(lock[0], 0);
        }
    }
};

struct ScatterInBlocks {
    using Items = ferry::Shape<8>;
    Scatter scatter;

    void operator()(auto const& block, Span<int> out, Span<int const> target, Span<int> lock) const {
        block.once([&] { scatter(block.index()[0], out, target, lock); });
    }
};

TEST_CASE("every planted lost update is found, and its right twins pass", "[checked]") {
    std::mt19937 random(18);
    for (int round = 0; round < 120; ++round) {
        CheckedAs const settings({.seed = random()});
        bool const inBlocks = round % 6 == 5;
        bool const large = round % 6 < 3;
        Index const size = between(random, large ? 17'000 : 2, large ? 90'000 : inBlocks ? 200 : 1200);
        std::vector<int> target = counting(size);
        Index victim = between(random, 0, size - 1);
        if (!large) { // one pair, anywhere
            std::shuffle(target.begin(), target.end(), random);
            target[(victim + between(random, 1, size - 1)) % size] = target[victim];
        } else if (round % 6 == 0) { // one position strays on to the element of its neighbour
            target[victim == 0 ? 1 : victim - 1] = target[victim];
        } else if (round % 6 == 1) { // or of any other
            target[(victim + between(random, 8192, size - 8192)) % size] = target[victim];
        } else { // all are in pairs, far from their own
            for (int& element : target) {
                element = static_cast<int>(size) - 1 - element / 2;
            }
            victim = -1;
        }
        CAPTURE(round, size, victim);
        Queue const queue;
        auto const targets = upload(queue, target);
        auto const run = [&](Update update) {
            auto const out = zeros(queue, size, "out");
            auto const lock = zeros(queue, 1, "lock");
            inBlocks ? ferry::launch(queue, size, ScatterInBlocks{update}, out, ferry::readOnly(targets), lock)
                     : ferry::forEach(queue, size, Scatter{update}, out, ferry::readOnly(targets), lock);
            queue.wait();
        };
        std::string const element = victim < 0 ? "element" : "element " + std::to_string(target[victim]) + " of 'out'";
        REQUIRE_REFUSED(run(round % 4 < 2 ? Update::store : Update::add), race, "Scatter",
                        "inside_kernels.cpp:", element, inBlocks ? "blocks" : "positions", "atomicAdd");
        REQUIRE_NOTHROW(run(round % 5 == 0 ? Update::underLock : round % 5 < 3 ? Update::atomic : Update::sameValue));
    }
}

TEST_CASE("neighbouring bytes and slots from an atomic are no lost update, and a row sum in a window is", "[checked]") {
    Queue const queue;
    auto const words = zeros(queue, 500, "words");
    auto const count = zeros(queue, 1, "count");
    ferry::forEach(queue, 2000, [](Index i, Span<int> to) { reinterpret_cast<char*>(to.data())[i] += 1; }, words);
    ferry::forEach(
        queue, 500,
        [](Index i, Span<int> to, Span<int> next) { to[ferry::atomicAdd(next[0], 1)] += static_cast<int>(i); }, words,
        count);
    CHECK_NOTHROW(queue.wait());

    auto const grid = ferry::allocate<double>(queue, {40, 50}, "grid");
    ferry::fill(queue, grid, 0);
    auto const sumRow = [&] {
        ferry::forEach(
            queue, {30, 9}, [](Index i, Index j, Span<double, 2> to) { to(i, i == 7 ? 1 : j) += 1; },
            grid.subView({2, 3}, {30, 9}));
        queue.wait();
    };
    REQUIRE_REFUSED(sumRow(), race, "element (9, 4) of 'grid'");
    ferry::forEach(
        queue, 9, [](Index /*i*/, Span<int const> from, Span<int> to) { to[0] = from[0] + 1; }, count, count);
    REQUIRE_REFUSED(queue.wait(), race, "element 0 of 'count'");
    CheckedAs const settings({.lostUpdates = false});
    CHECK_NOTHROW(sumRow());
}

TEST_CASE("a few calls on a large buffer are watched less often as they repeat, unless more effort is asked for",
          "[checked]") {
    for (int const effort : {1, 1000}) {
        CheckedAs const settings({.effort = effort});
        Queue const queue;
        auto const large = zeros(queue, 100'000, "large");
        int reports = 0;
        for (int launch = 0; launch < 20; ++launch) {
            ferry::forEach(queue, 10, [](Index /*i*/, Span<int> to) { ++to[50'000]; }, large);
            reports += refusal([&] { queue.wait(); }, ErrorCode::race, {"element 50000"}) == "ok" ? 1 : 0;
        }
        CHECK(reports == (effort == 1 ? 6 : 20));
    }
    REQUIRE_REFUSED(Checked::configure({.effort = 0}), invalidArgument, "effort");
}

template <class T>
void checkUnwritten() {
    Queue const queue;
    auto const holed = [&] {
        auto buffer = ferry::allocate<T>(queue, 100, "holed");
        ferry::fill(queue, buffer.subView(0, 37), 1);
        ferry::fill(queue, buffer.subView(38, 62), 1);
        return buffer;
    };
    auto const run = [&](int way) {
        auto const kernel = [way](Index i, Span<T> out, Span<T> in) {
            way == 0   ? in[i] += 2
            : way == 1 ? out[i] = in[i] + 5
            : way == 2 ? out[i] = in[i]
            : way == 3 ? ferry::atomicAdd(in[i], 1)
            : way == 4 ? ferry::atomicExchange(in[i], 1)
                       : out[i] = in[i / 3];
        };
        ferry::forEach(queue, 100, kernel, ferry::allocate<T>(queue, 100, "out"), holed());
        queue.wait();
    };
    for (int way = 0; way < 4; ++way) {
        CAPTURE(way, sizeof(T));
        REQUIRE_REFUSED(run(way), uninitialisedRead, "inside_kernels.cpp:", "element 37 of 'holed'", "Fill it");
    }
    CHECK_NOTHROW(run(4));
    CHECK_NOTHROW(run(5));
    REQUIRE_REFUSED(ferry::reduce(queue, holed(), T{}), uninitialisedRead, "reduce", "element 37 of 'holed'");
    CheckedAs const settings({.unwrittenMemory = false});
    CHECK_NOTHROW(run(0));
    CHECK_NOTHROW(run(3));
}

TEST_CASE("a read of one element that nothing wrote is found, and so is an atomic on it", "[checked]") {
    checkUnwritten<int>();
    checkUnwritten<Index>();
    checkUnwritten<float>();
    checkUnwritten<double>();
}

struct Padded {
    double mass;
    int kind;
};

struct ReadsShared {
    using Items = ferry::Shape<32>;
    struct Shared {
        float values[32];
    };
    void operator()(auto const& block, Shared& shared, Span<float> out) const {
        block.forEachItem([&](Index i) { out[i] = shared.values[i] + 1; });
    }
};

TEST_CASE("padding and random bits are not taken for poison, and shared memory is", "[checked]") {
    Queue const queue;
    auto const first = ferry::allocate<Padded>(queue, 100);
    ferry::forEach(queue, 100, [](Index i, Span<Padded> to) { to[i].mass = 1, to[i].kind = 2; }, first);
    ferry::forEach(
        queue, 100, [](Index i, Span<Padded> to, Span<Padded> from) { std::memcpy(&to[i], &from[i], sizeof(Padded)); },
        ferry::allocate<Padded>(queue, 100), first);
    for (Index const size : {1, 50, 1 << 20}) {
        ferry::forEach(
            queue, size,
            [](Index i, Span<unsigned> to, Span<Padded> /*partly*/) { to[i] = ferry::Philox(1, i).bits(); },
            ferry::allocate<unsigned>(queue, size), first);
    }
    CHECK_NOTHROW(queue.wait());
    ferry::launch(queue, 1, ReadsShared{}, ferry::allocate<float>(queue, 32, "out"));
    REQUIRE_REFUSED(queue.wait(), uninitialisedRead, "ReadsShared", "shared memory", "'out'", "sync()");
}

TEST_CASE("the last digits of a double are not taken for poison", "[checked]") {
    using ferry::detail::checked::Poison;
    Queue const queue;
    for (std::uint32_t const digits :
         {Poison::single(Poison::ofShared) + 1, Poison::single(Poison::ofShared) | 1U << 22U}) {
        double const value = 1 + digits * 0x1p-52;
        ferry::forEach(
            queue, 50, [=](Index i, Span<double> alone, Span<Padded> member) { alone[i] = member[i].mass = value; },
            ferry::allocate<double>(queue, 50), ferry::allocate<Padded>(queue, 50));
        CHECK_NOTHROW(queue.wait());
    }
}

TEST_CASE("the first digits of a huge double are not taken for the poison of its own buffer", "[checked]") {
    using ferry::detail::checked::Poison;
    Queue const queue;
    auto const values = ferry::allocate<double>(queue, 50);
    for (unsigned mark = 5; mark < Poison::marks; mark += 2) { // one of them is the buffer's
        auto const value = std::bit_cast<double>(std::uint64_t{Poison::single(mark) + 1} << 32U);
        ferry::forEach(queue, 50, [=](Index i, Span<double> to) { to[i] = value; }, values);
    }
    CHECK_NOTHROW(queue.wait());
}

/// Adds to each element, so that it is next to the poison of each mark in turn: its own, and that of shared memory.
template <class T>
void countThroughPoison(Queue const& queue, ferry::DeviceBuffer<T, 1, Checked> const& counts) {
    using ferry::detail::checked::Poison;
    T before = 0;
    for (unsigned mark = 1; mark < Poison::marks; mark += 2) {
        T const next = static_cast<T>(Poison::single(mark)) + 1;
        ferry::forEach(queue, 50, [](Index i, Span<T> to, T more) { to[i] += more; }, counts, next - before);
        before = next;
    }
    queue.wait();
}

TEST_CASE("a buffer that has been written all over may hold any integer", "[checked]") {
    Queue const queue;
    CHECK_NOTHROW(countThroughPoison(queue, zeros<int>(queue, 50, "counts")));
    CHECK_NOTHROW(countThroughPoison(queue, zeros<Index>(queue, 50, "offsets")));
}

TEST_CASE("an integer that nothing wrote is found after launches that wrote all those before it", "[checked]") {
    Queue const queue;
    auto const counts = ferry::allocate<int>(queue, 3, "counts");
    for (Index done = 0; done < 2; ++done) {
        ferry::forEach(queue, 1, [](Index i, Span<int> to) { to[i] = 1; }, counts.subView(done, 1));
    }
    ferry::forEach(queue, 3, [](Index i, Span<int> to) { ++to[i]; }, counts);
    REQUIRE_REFUSED(queue.wait(), uninitialisedRead, "element 2 of 'counts'");
}

} // namespace test::inside
