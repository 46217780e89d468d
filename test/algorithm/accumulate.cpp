// Sums scattered over a view, whichever way a launch takes.
#include "support/support.hpp"

#include <ferry/algorithm.hpp>

namespace test::accumulation {

using ferry::Accumulator;
using Wave = ferry::Complex<double>;

struct CountKeys {
    FERRY_FN void operator()(Index i, Accumulator<int> counts, Span<int const> keys) const { counts.add(keys[i], 1); }
};

struct CountInBlocks {
    using Items = ferry::Shape<64>;
    FERRY_FN void operator()(auto const& block, Accumulator<int> counts, Span<int const> keys) const {
        Index const first = block.index()[0] * 100;
        block.forEach(ferry::math::min(keys.size() - first, 100), [&](Index i) { counts.add(keys[first + i], 1); });
    }
};

ACCELERATOR_TEST("an accumulator adds to what its view holds, for any number of bins and of calls", "[algorithm]") {
    std::mt19937 random(17);
    ferry::Queue<Acc> const queue;
    for (Index const size : {1, 3, 256, 5000, 70'001}) {
        for (Index const calls : {0, 1, 700, 30'000, tooSlow<Acc>() || !onGpu<Acc> ? 100'000 : 6'000'000}) {
            CAPTURE(size, calls);
            std::vector<int> values(static_cast<std::size_t>(calls));
            auto expected = counting(size);
            constexpr int rounds = 6; // more than are timed to choose a way
            for (int& key : values) {
                key = static_cast<int>(between(random, 0, between(random, 0, size - 1)));
                expected[key] += rounds;
            }
            auto const keys = upload(queue, values);
            ferry::Array<int, 1, Acc> const counts = upload(queue, counting(size));
            for (int round = 2; round < rounds; ++round) {
                ferry::forEach(queue, keys.extent(), CountKeys{}, ferry::accumulateInto(counts), keys);
            }
            ferry::launch(queue, (calls + 99) / 100, CountInBlocks{}, ferry::accumulateInto(counts), keys);
            auto const graph = ferry::capture(
                queue, [&] { ferry::forEach(queue, calls, CountKeys{}, ferry::accumulateInto(counts), keys); });
            ferry::replay(queue, graph);
            CHECK(difference(contents(queue, counts), expected) == "none");
        }
    }
}

struct Deposit {
    FERRY_FN void operator()(Index i, Index j, Accumulator<Wave, 2> grid, int scale, Accumulator<float> large) const {
        grid.add({(i + 3) % grid.extent(0), j % grid.extent(1)}, Wave(scale, static_cast<double>(j % 5)));
        large.add((i + 3) * j % large.size(), 0.5);
    }
};

ACCELERATOR_TEST("several accumulators, complex and pitched, over a range", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    ferry::Range const range{{-3, 2}, {200, 301}};
    for (Index const size : {40, 100'000}) {
        auto const whole = ferry::allocate<Wave>(queue, {7, 12});
        auto const large = ferry::allocate<float>(queue, size);
        ferry::fill(queue, whole, Wave(1, 0));
        ferry::fill(queue, large, 0);
        ferry::forEach(queue, range, Deposit{}, ferry::accumulateInto(whole.subView({1, 2}, {5, 9})), 3,
                       ferry::accumulateInto(large));
        std::vector<Wave> waves(7 * 12, Wave(1, 0));
        std::vector<float> halves(static_cast<std::size_t>(size));
        for (Index i = 0; i < 203; ++i) {
            for (Index j = 2; j < 301; ++j) {
                waves[(1 + i % 5) * 12 + 2 + j % 9] += Wave(3, static_cast<double>(j % 5));
                halves[i * j % size] += 0.5F;
            }
        }
        CHECK(difference(contents(queue, whole), waves) == "none");
        CHECK(difference(contents(queue, large), halves) == "none");
    }
}

TEST_CASE("private copies stay within a sixteenth of the memory", "[algorithm]") {
    using ferry::detail::AccumulatorAccess;
    ferry::DeviceProperties device;
    device.processors = 16;
    device.memoryBytes = std::size_t{1} << 30U;
    auto const bytesFor = [&](Index size) {
        auto const sums = AccumulatorAccess::over(Span<double>(nullptr, size), ferry::detail::Sharing::shared);
        return ferry::detail::CopyPlan<2>(device, Index{1} << 40, ferry::detail::trialsOf<void>, sums, sums).bytes();
    };
    CHECK(bytesFor(1000) >= 2 * 16 * 8000);
    CHECK(bytesFor(500'000) >= 16 * 4'000'000);
    CHECK(bytesFor(500'000) <= device.memoryBytes / 16);
    CHECK(bytesFor(600'000) == 0);
}

TEST_CASE("a way that lost narrowly is tried again, and a far slower one is not", "[algorithm]") {
    using ferry::detail::Trials;
    auto const launchesWithAtomics = [](Index firstTime, Index laterTime) {
        Trials trials;
        int count = 0;
        for (int launch = 0; launch < 100; ++launch) {
            Trials::Way const way = trials.next();
            trials.note(way, way == Trials::withCopies ? 500 : count++ == 0 ? firstTime : laterTime, 1);
        }
        return count;
    };
    CHECK(launchesWithAtomics(700, 300) > 85);
    CHECK(launchesWithAtomics(700, 700) == 5);
    CHECK(launchesWithAtomics(5000, 5000) == 1);
}

} // namespace test::accumulation
