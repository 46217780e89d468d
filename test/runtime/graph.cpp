#include "support/support.hpp"

namespace test {
namespace {

struct NeverLaunchedBefore : AddConstant {};

// CTest also runs this alone, where it makes the first launch of the process.
ACCELERATOR_TEST("a captured first launch runs once for each replay", "[runtime][first]") {
    ferry::Queue<Acc> const queue;
    auto const counter = upload(queue, std::vector<int>{0});
    auto const graph = ferry::capture(queue, [&] { ferry::forEach(queue, 1, NeverLaunchedBefore{}, counter, 1); });
    CHECK(contents(queue, counter)[0] == 0);
    for (int i = 0; i < 3; ++i) {
        ferry::replay(queue, graph);
    }
    CHECK(contents(queue, counter)[0] == 3);
}

ACCELERATOR_TEST("a graph holds host steps, temporaries and forks, and reads host memory at replay", "[runtime]") {
    ferry::Queue<Acc> const queue;
    ferry::Queue<Acc> const side;
    ferry::Queue<ferry::Serial> const cpu;
    std::vector<int> input(1000);
    std::vector<int> output(1000);
    int tasks = 0;
    Index const copies = ferry::counters().copies;
    auto const graph = ferry::capture(queue, [&] {
        auto const in = ferry::makeAvailable(queue, input, ferry::readOnly);
        auto const out = ferry::makeAvailable(queue, output, ferry::overwrite);
        auto const extra = ferry::allocate<int>(queue, 1000);
        ferry::fork(queue, {side});
        ferry::fill(side, extra, 100);
        ferry::fill(queue, out, 10);
        ferry::forEach(queue, 1000, AddInto{}, out, in);
        ferry::join(queue, {side});
        ferry::hostTask(queue, [&] { ++tasks; });
        ferry::forEach(queue, 1000, AddInto{}, out, ferry::readOnly(extra));
        ferry::makeAvailable(queue, output, out);
        ferry::fork(queue, {cpu});
        ferry::forEach(cpu, 1000, AddConstant{}, output, 1000);
        ferry::join(queue, {cpu});
    });
    CHECK(tasks == 0);
    CHECK(ferry::counters().copies == copies);
    for (int round = 1; round <= 3; ++round) {
        ferry::Queue<Acc> const other;
        std::fill(input.begin(), input.end(), round);
        ferry::replay(other, graph);
        ferry::fill(queue, ferry::allocate<int>(queue, 1000), -1);
        other.wait();
        CHECK(allEqual(output, 1110 + round));
        CHECK(tasks == round);
    }
    CHECK(ferry::counters().copies - copies == (Acc::usesHostMemory ? 0 : 6));
}

ACCELERATOR_TEST("a graph keeps its buffers, and a replay keeps the graph's", "[runtime]") {
    ferry::Queue<Acc> const queue;
    auto const sum = upload(queue, std::vector<int>(256, 0));
    auto addend = upload(queue, std::vector<int>(256, 7));
    auto inner = ferry::capture(queue, [&] { ferry::forEach(queue, 256, AddInto{}, sum, ferry::readOnly(addend)); });
    auto outer = ferry::capture(queue, [&] {
        ferry::replay(queue, inner);
        ferry::replay(queue, inner);
    });
    addend = {};
    inner = {};
    queue.wait();
    ferry::Queue<Acc> const other;
    {
        Gate const gate(other);
        ferry::replay(other, std::exchange(outer, {}));
        ferry::fill(queue, ferry::allocate<int>(queue, 256), -1);
        queue.wait();
    }
    CHECK(allEqual(contents(other, sum), 14));
}

ACCELERATOR_TEST("replays on two queues take turns with the temporaries", "[runtime]") {
    ferry::Queue<Acc> const first;
    ferry::Queue<Acc> const second;
    auto const graph = ferry::capture(first, [&] { ferry::fill(first, ferry::allocate<int>(first, 64), 1); });
    Gate const gate(first);
    ferry::replay(first, graph);
    ferry::replay(second, graph);
    CHECK(staysHeld(second));
}

ACCELERATOR_TEST("a wait or an open fork in a capture is an error, and the queues work afterwards", "[runtime]") {
    ferry::Queue<Acc> const queue;
    ferry::Queue<Acc> const side;
    auto const values = upload(queue, std::vector<int>{1});
    queue.wait();
    auto const add = [&](ferry::Queue<Acc> const& on) { ferry::forEach(on, 1, AddConstant{}, values, 1); };
    REQUIRE_REFUSED(ferry::capture(queue, [&] { add(queue), queue.wait(); }), invalidCapture, "wait");
    REQUIRE_REFUSED(ferry::capture(queue, [&] { queue.record().wait(); }), invalidCapture, "wait");
    REQUIRE_REFUSED(ferry::capture(queue, [&] { ferry::fork(queue, {side}); }), invalidCapture, "not joined");
    REQUIRE_REFUSED(ferry::capture(queue, [&] { ferry::fork(queue, {side}), ferry::join(queue, {side}), add(side); }),
                    invalidCapture, "not joined");
    REQUIRE_REFUSED(ferry::capture(queue, [&] { ferry::capture(queue, [] {}); }), invalidCapture, "already");
    REQUIRE_REFUSED(ferry::replay(queue, ferry::Graph<Acc>{}), invalidArgument, "empty");
    add(side);
    queue.waitFor(side.record());
    add(queue);
    CHECK(contents(queue, values)[0] == 3);
}

} // namespace
} // namespace test
