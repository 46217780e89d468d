#include "support/support.hpp"

namespace test {
namespace {

using ferry::readOnly;
using CheckedQueue = ferry::Queue<ferry::Checked>;

TEST_CASE("a race names the buffer, both operations and the mend, and changes nothing", "[checked]") {
    CheckedQueue const first;
    CheckedQueue const second;
    auto const field = upload(first, counting(8), "field");
    auto const sum = upload(second, counting(8));
    first.wait();
    std::string const line = "checked.cpp:" + std::to_string(__LINE__ + 1);
    ferry::forEach(first, ferry::Over{8}.name("push"), AddConstant{}, field, 1);
    REQUIRE_REFUSED(ferry::forEach(second, 8, AddInto{}, sum, field), race, "'field'", "'push'", "AddInto", line,
                    "waitFor", "readOnly");
    auto const graph = ferry::capture(second, [&] { ferry::fill(second, sum, 0), ferry::fill(second, field, 0); });
    REQUIRE_REFUSED(ferry::replay(second, graph), race, "'field'", "fill");
    CHECK(contents(second, sum) == counting(8));
}

TEST_CASE("two reads, interleaved boxes and ordered accesses are no race", "[checked]") {
    CheckedQueue const first;
    CheckedQueue const second;
    ferry::Queue<ferry::Serial> const relay;
    auto const grid = ferry::allocate<int>(first.device(), Vec{4, 4});
    ferry::fill(first, grid.subView({0, 0}, {4, 2}), 1);
    ferry::fill(second, grid.subView({0, 2}, {4, 2}), 1);
    relay.waitFor(first.record());
    second.waitFor(relay.record());
    auto const copy = ferry::makeAvailable(second, ferry::host, grid, readOnly);
    first.waitFor(second.record());
    auto const again = ferry::makeAvailable(second, ferry::host, grid, readOnly);
    CHECK(allEqual(contents(first, grid), 1));
    REQUIRE_REFUSED(ferry::fill(first, grid, 0), race, "makeAvailable");
}

TEST_CASE("races over host memory, pooled memory, images and branches of a capture are found", "[checked]") {
    CheckedQueue const first;
    CheckedQueue const second;
    ferry::Queue<ferry::Serial> const cpu;
    std::vector<int> values(8);
    auto const pooled = ferry::allocate<int>(first, 8, "pooled");
    REQUIRE_REFUSED(ferry::fill(second, pooled, 0), race, "allocates");
    ferry::memcpy(first, pooled, values);
    REQUIRE_REFUSED(ferry::fill(cpu, values, 0), race, "host memory");
    auto const image = ferry::allocateImage<int>(first.device(), 8, "image");
    ferry::memcpy(first, image, pooled);
    REQUIRE_REFUSED(ferry::fill(second, image, 0), race, "'image'");
    first.wait();
    REQUIRE_REFUSED(ferry::capture(first,
                                   [&] {
                                       ferry::fork(first, {second}), ferry::fill(first, pooled, 1),
                                           ferry::fill(second, pooled, 2);
                                   }),
                    race, "'pooled'");
}

TEST_CASE("spent results are reported", "[checked]") {
    CheckedQueue const queue;
    std::vector<int> a(4);
    std::vector<int> b(4);
    auto current = ferry::makeAvailable(queue, a);
    auto next = ferry::makeAvailable(queue, b);
    ferry::makeAvailable(queue, ferry::view(a.data() + 1, 2), current.subView(1, 2)); // its own route
    ferry::forEach(queue, 4, AddInto{}, next, readOnly(current));
    std::swap(current, next);
    ferry::makeAvailable(queue, a, current);
    REQUIRE_REFUSED(ferry::makeAvailable(queue, b, next), spentResult, "another route", "checked.cpp:", "memcpy");
    auto const again = ferry::makeAvailable(queue, b, ferry::overwrite);
    REQUIRE_REFUSED(ferry::fill(queue, current, 0), spentResult, "available for writing again");

    auto const coherent = ferry::Context{queue.device()}.allocate<int>(4, "coherent");
    auto const lent = ferry::makeAvailable(queue, coherent, ferry::overwrite);
    ferry::fill(queue, lent, 1);
    ferry::fill(queue, again, 0);
    ferry::forEach(queue, 4, AddInto{}, again, readOnly(coherent));
    REQUIRE_REFUSED(ferry::fill(queue, lent, 2), spentResult, "'coherent'", "AddInto");
}

TEST_CASE("a spent result can be refreshed from its source, and writing it spends the others", "[checked]") {
    CheckedQueue const queue;
    std::vector<int> values(4, 1);
    auto const result = ferry::makeAvailable(queue, values);
    for (int round = 0; round < 2; ++round) {
        ferry::forEach(queue, 4, AddConstant{}, result, 10);
        ferry::makeAvailable(queue, values, result);
        ferry::hostTask(queue, [](Span<int> all) { all[0] += 100; }, values);
        REQUIRE_REFUSED(contents(queue, result), spentResult, "hostTask");
        ferry::makeAvailable(queue, result, values);
    }
    auto const reading = ferry::makeAvailable(queue, values, readOnly);
    CHECK(contents(queue, result)[0] == 221);
    ferry::fill(queue, result, 5);
    REQUIRE_REFUSED(contents(queue, reading), spentResult, "another result");
}

TEST_CASE("a drop orders only what came before the use that it waited for", "[checked]") {
    std::vector<CheckedQueue> const queues(3);
    std::vector<int> const values(4);
    auto const shared = ferry::allocate<int>(queues[0].device(), 4, "shared");
    auto borrowed = ferry::makeAvailable(queues[0], values);
    ferry::fill(queues[1], shared, 1);
    queues[0].waitFor(queues[1].record());
    borrowed = {};
    REQUIRE_REFUSED(ferry::fill(queues[2], shared, 2), race, "'shared'");
    queues[0].wait();
    CHECK_NOTHROW(ferry::fill(queues[2], shared, 2));
}

struct Peek {
    FERRY_FN void operator()(Index i, Span<int> out, int const* raw) const { out[i] = raw[i]; }
};

TEST_CASE("unwritten memory is reported, and fresh and freed memory is poisoned", "[checked]") {
    CheckedQueue const queue;
    auto fresh = ferry::allocate<int>(queue, 4, "fresh");
    REQUIRE_REFUSED(contents(queue, fresh), uninitialisedRead, "'fresh'", "memcpy");
    int const* const raw = fresh.data();
    CHECK(std::ranges::min(contents(queue, fresh)) > 2'000'000'000);
    auto const out = ferry::allocate<int>(queue, 4);
    ferry::fill(queue, std::exchange(fresh, {}), 5);
    queue.wait();
    ferry::forEach(queue, 4, Peek{}, out, raw);
    CHECK(std::ranges::min(contents(queue, out)) > 2'000'000'000);
}

TEST_CASE("a write past a buffer is an error from the next wait", "[checked]") {
    CheckedQueue const queue;
    auto const values = upload(queue, counting(10), "short");
    ferry::forEach(queue, 11, AddConstant{}, values, 1);
    REQUIRE_REFUSED(queue.wait(), outOfBounds, "'short'", "past the end", "AddConstant");
    ferry::forEach(queue, 10, AddConstant{}, values, 1);
    CHECK_NOTHROW(queue.wait());
}

enum class Bug {
    none,
    readsEarly,
    overwritesEarly,
    broadcastsEarly,
    onceEarly,
    unwritten,
    sideEffect,
    diverges,
    syncsInLoop
};

struct Planted {
    using Items = ferry::Shape<32>;
    struct Shared {
        int tile[32];
        int one;
    };

    void operator()(auto const& block, Shared& shared, Span<int> out, Bug bug) const {
        auto const syncUnless = [&](Bug omitted) { bug != omitted ? block.sync() : void(); };
        Index mine = 0;
        block.forEachItem([&](Index i) { shared.tile[mine = i] = bug == Bug::unwritten ? shared.one : 1; });
        syncUnless(Bug::readsEarly);
        block.forEachItem([&](Index i) { out[i] = shared.tile[i == 0 ? 0 : i - 1]; });
        syncUnless(Bug::overwritesEarly);
        block.forEachItem([&](Index i) { shared.tile[i] = i == 0 ? (shared.one = 10) : 10; });
        syncUnless(Bug::broadcastsEarly);
        block.forEachItem([&](Index i) { out[i] += shared.one, bug == Bug::syncsInLoop ? block.sync() : void(); });
        block.sync();
        block.once([&] { shared.one = 100; });
        syncUnless(Bug::onceEarly);
        block.forEachItem([&](Index i) { out[i] += shared.one; });
        block.sync();
        bug == Bug::sideEffect ? void(out[32] += 111) : block.once([&] { out[32] += 111; });
        if (bug == Bug::diverges && mine < 16) {
            block.sync();
        }
    }
};

TEST_CASE("mistakes in a block kernel show on every run", "[checked]") {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        CheckedAs const settings({.seed = seed});
        CheckedQueue const queue;
        auto const isRight = [&](Bug bug) {
            auto const out = upload(queue, std::vector<int>(33, 0));
            ferry::launch(queue, 1, Planted{}, out, bug);
            return allEqual(contents(queue, out), 111);
        };
        for (Bug const bug : {Bug::overwritesEarly, Bug::onceEarly, Bug::sideEffect}) {
            CAPTURE(seed, bug);
            CHECK_FALSE(isRight(bug));
        }
        for (Bug const bug : {Bug::readsEarly, Bug::broadcastsEarly, Bug::unwritten}) {
            CAPTURE(seed, bug);
            REQUIRE_REFUSED(isRight(bug), uninitialisedRead, "shared memory");
        }
        REQUIRE_REFUSED(isRight(Bug::syncsInLoop), divergence, "checked.cpp:");
        CHECK(isRight(Bug::none));
    }
    CheckedQueue const queue;
    ferry::launch(queue, 1, Planted{}, upload(queue, std::vector<int>(33, 0)), Bug::diverges);
    REQUIRE_REFUSED(queue.wait(), divergence, "the end of the kernel");
}

TEST_CASE("forEach is shuffled by the seed, and work starts late", "[checked]") {
    auto const orderOf = [](std::uint64_t seed) {
        CheckedAs const settings({.seed = seed, .hostMemory = false});
        std::vector<int> order;
        ferry::forEach(CheckedQueue{}, 50, [&order](Index i) { order.push_back(static_cast<int>(i)); });
        return order;
    };
    CHECK(orderOf(1) == orderOf(1));
    CHECK(orderOf(1) != orderOf(2));
    CHECK(orderOf(1) != counting(50));

    CheckedQueue const queue;
    auto const enqueued = std::chrono::steady_clock::now();
    std::atomic<std::chrono::steady_clock::duration> delay{};
    ferry::hostTask(queue, [&] { delay = std::chrono::steady_clock::now() - enqueued; });
    CHECK(eventually([&] { return delay.load().count() != 0; }));
    CHECK(delay.load() >= std::chrono::milliseconds(40));
}

TEST_CASE("devices and failing allocations can be set", "[checked]") {
    CheckedAs const settings({.devices = 5, .failingAllocation = 2});
    auto const device = ferry::devices<ferry::Checked>().at(4);
    ferry::allocate<int>(device, 1);
    REQUIRE_REFUSED(ferry::allocate<int>(device, 1), outOfMemory, "checked:4");
    CHECK(ferry::allocate<int>(device, 1).device() == device);
    REQUIRE_REFUSED(ferry::Checked::configure({.devices = 17}), invalidArgument, "17");
}

} // namespace
} // namespace test
