// How the threads of a CPU share out a loop.
#include "support/support.hpp"

#include <ferry/algorithm.hpp>
#include <ferry/backend/cpu/shares.hpp>

#include <catch2/generators/catch_generators.hpp>

#include <cfenv>

namespace test {
namespace {

using ferry::Range;
using ferry::backend::Loop;
using ferry::detail::LoopCost;
using ferry::detail::Shares;

template <int Rank>
void checkRows(std::mt19937& random) {
    for (int round = 0; round < 300; ++round) {
        Range<Rank> range;
        for (int d = 0; d < Rank; ++d) {
            range.begin[d] = between(random, -3, 3);
            range.end[d] = range.begin[d] + between(random, 1, Rank > 5 ? 2 : 4);
        }
        Index const first = between(random, 0, range.size() - 1);
        Index const last = between(random, first + 1, range.size());
        std::vector<Index> numbers;
        bool inside = true;
        ferry::detail::visitRows(
            ferry::detail::Boxes<Rank>(range, first, last), [&](Vec<Rank> position, Index begin, Index end) {
                for (position[Rank - 1] = begin; position[Rank - 1] < end; ++position[Rank - 1]) {
                    Index number = 0;
                    for (int d = 0; d < Rank; ++d) {
                        inside = inside && position[d] >= range.begin[d] && position[d] < range.end[d];
                        number = number * (range.end[d] - range.begin[d]) + position[d] - range.begin[d];
                    }
                    numbers.push_back(number);
                }
            });
        REQUIRE(inside);
        REQUIRE(numbers == counting<Index>(last - first, first));
    }
}

TEST_CASE("any stretch of a range is visited once and in order, at every rank", "[core][shares]") {
    std::mt19937 random(16);
    [&]<int... Less>(std::integer_sequence<int, Less...>) {
        (checkRows<Less + 1>(random), ...);
    }(std::make_integer_sequence<int, 8>{});
}

ferry::detail::Solo solo;

/// Says whether it took a team.
bool runOnThreads(Index size, Loop const& loop, int threads) {
    Shares shares(size, loop, threads);
    if (shares.runAlone(solo)) {
        return false;
    }
    std::vector<std::thread> team;
    team.reserve(static_cast<std::size_t>(shares.count()));
    for (int share = 0; share < shares.count(); ++share) {
        team.emplace_back([&shares, share] { shares.run(share); });
    }
    for (std::thread& thread : team) {
        thread.join();
    }
    shares.finish(false);
    return true;
}

void spinFor(std::chrono::microseconds time) {
    auto const end = std::chrono::steady_clock::now() + time;
    while (std::chrono::steady_clock::now() < end) {
    }
}

TEST_CASE("each iteration runs once, whatever the threads and the cost", "[core][shares]") {
    std::mt19937 random(17);
    for (int round = 0; round < 200; ++round) {
        Index const size = between(random, 1, round % 2 == 0 ? 20 : 3000);
        LoopCost cost{between(random, 0, 3) * between(random, 0, 1'000'000), round % 3 == 0 ? 8 : 0};
        std::vector<int> visits(static_cast<std::size_t>(size));
        std::atomic<int> empty{0};
        auto const body = [&](Index begin, Index end) {
            empty += begin < end ? 0 : 1;
            spinFor(std::chrono::microseconds(round % 5 == 0 ? 10 : 0));
            for (Index i = begin; i < end; ++i) {
                ++visits[i];
            }
        };
        runOnThreads(size, Loop(body, &cost), static_cast<int>(between(random, 1, 9)));
        REQUIRE(allEqual(visits, 1));
        REQUIRE(empty == 0);
    }
}

TEST_CASE("a thread does its own share first, and then steals from the far end of the next", "[core][shares]") {
    LoopCost cost;
    std::vector<Index> order;
    auto const body = [&](Index begin, Index /*end*/) { order.push_back(begin); };
    Shares shares(9, Loop(body, &cost), 3);
    REQUIRE(!shares.runAlone(solo));
    shares.run(1);
    CHECK(order == std::vector<Index>{3, 4, 5, 8, 7, 6, 2, 1, 0});
}

TEST_CASE("a short loop has one piece for each thread", "[core][shares]") {
    LoopCost cost{20'000, 0};
    std::vector<Index> bounds;
    auto const body = [&](Index begin, Index end) { bounds.insert(bounds.end(), {begin, end}); };
    Shares shares(4000, Loop(body, &cost), 4);
    REQUIRE(!shares.runAlone(solo));
    shares.run(2);
    CHECK(bounds == std::vector<Index>{2000, 3000});
}

TEST_CASE("a quick loop comes to run alone, and goes back to the team in the run that is slow", "[core][shares]") {
    constexpr int threads = 1000; // a team so dear that the loop is quick even under a sanitizer
    LoopCost cost;
    std::chrono::microseconds time{0};
    auto const body = [&](Index /*begin*/, Index /*end*/) { spinFor(time); };
    CHECK(runOnThreads(2, Loop(body, &cost), threads));
    CHECK(eventually([&] { return !runOnThreads(2, Loop(body, &cost), threads); }));
    time = std::chrono::microseconds(400);
    for (int run = 0; run < 12; ++run) {
        CHECK(runOnThreads(2, Loop(body, &cost), threads));
    }
}

TEST_CASE("a loop that is slow only in a later share keeps its team", "[core][shares]") {
    LoopCost cost{GENERATE(0, 1'000'000'000)}; // it may once have been slower still
    auto const body = [](Index /*begin*/, Index end) { spinFor(std::chrono::microseconds(end == 2 ? 1000 : 0)); };
    for (int run = 0; run < 20; ++run) {
        CHECK(runOnThreads(2, Loop(body, &cost), 1000));
    }
}

TEST_CASE("an exception in any piece reaches the caller", "[core][shares]") {
    LoopCost cost;
    auto const body = [](Index /*begin*/, Index end) {
        if (end == 500) {
            throw std::range_error("the last piece");
        }
    };
    CHECK_THROWS_AS(runOnThreads(500, Loop(body, &cost), 3), std::range_error);
}

ACCELERATOR_TEST("other threads take over the share of one that is held up", "[runtime][shares]") {
    ferry::Queue<Acc> const queue;
    Index const threads = Acc::drivers()[0]->properties.processors;
    if (threads == 1 || !Acc::usesHostMemory) {
        SKIP("there is no team");
    }
    std::atomic<Index> done{0};
    bool othersFinished = false;
    ferry::forEach(queue, 8 * threads, [threads, count = &done, finished = &othersFinished](Index i) {
        if (i == 0) {
            *finished = eventually([&] { return *count == 8 * threads - 1; });
        }
        ++*count;
    });
    queue.wait();
    CHECK(othersFinished);
}

ACCELERATOR_TEST("other threads take over terms of a short sum from one that is held up", "[runtime][shares]") {
    constexpr Index share = 1024;
    ferry::Queue<Acc> const queue;
    Index const threads = Acc::drivers()[0]->properties.processors;
    if (threads == 1 || !Acc::usesHostMemory) {
        SKIP("there is no team");
    }
    std::atomic<bool> reached{false};
    auto const term = [end = &reached](Index i) {
        if (i == share - 1) {
            *end = true;
        }
        return i == 0 && eventually([&] { return end->load(); }) ? 1 : 0;
    };
    CHECK(ferry::transformReduce(queue, share * threads, 0, ferry::Plus{}, term) == 1);
}

struct Harmonic {
    float operator()(Index i) const { return 1.0F / static_cast<float>(i + 1); }
};

ACCELERATOR_TEST("a sum has the same bits and rounding, alone or in a team", "[runtime][shares]") {
    ferry::Queue<Acc> const queue;
    for (Index const size : {3, 70, 40'001}) {
        std::fesetround(FE_UPWARD);
        std::vector<float> sums(40);
        for (float& sum : sums) {
            sum = ferry::transformReduce(queue, size, 0.0F, ferry::Plus{}, Harmonic{});
        }
        std::fesetround(FE_DOWNWARD);
        float const below = ferry::transformReduce(queue, size, 0.0F, ferry::Plus{}, Harmonic{});
        std::fesetround(FE_TONEAREST);
        CHECK(allEqual(sums, sums[0]));
        CHECK(below < sums[0]);
    }
}

struct IsOdd {
    bool operator()(int value) const { return value % 2 != 0; }
};

ACCELERATOR_TEST("copyIf writes nothing after what it keeps", "[runtime][shares]") {
    ferry::Queue<Acc> const queue;
    std::mt19937 random(18);
    for (Index const size : {1, 255, 256, 257, 20'000}) {
        std::vector<int> values(static_cast<std::size_t>(size));
        std::generate(values.begin(), values.end(), [&] { return static_cast<int>(between(random, 0, 999)); });
        for (Index const room : {size / 3, size}) {
            std::vector<int> expected;
            std::copy_if(values.begin(), values.end(), std::back_inserter(expected), IsOdd{});
            auto const kept = upload(queue, std::vector<int>(static_cast<std::size_t>(size + 1), -2));
            Index const count = ferry::copyIf(queue, kept.subView(0, room), upload(queue, values), IsOdd{});
            CHECK(count == std::ssize(expected));
            expected.resize(static_cast<std::size_t>(std::min(count, room)));
            expected.resize(static_cast<std::size_t>(size + 1), -2);
            CHECK(contents(queue, kept) == expected);
        }
    }
}

} // namespace
} // namespace test
