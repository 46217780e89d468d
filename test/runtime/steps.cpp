// Each call is one step of its queue, and a wait for one step waits for no later one.
#include "support/support.hpp"

namespace test {
namespace {

struct AppendDigit {
    FERRY_FN void operator()(Index /*i*/, Span<int> state, int digit) const {
        state[1] += state[0] != digit ? 1 : 0;
        state[0] = (digit + 1) % 3;
    }
};

ACCELERATOR_TEST("replays from two threads do not interleave", "[runtime]") {
    ferry::Queue<Acc> const queue;
    auto const state = upload(queue, std::vector{0, 0});
    auto const graph = ferry::capture(queue, [&] {
        for (int step = 0; step < 12; ++step) {
            ferry::forEach(queue, 1, AppendDigit{}, state, step % 3);
            if (step % 4 == 1) {
                ferry::hostTask(queue, [] {});
            }
        }
    });
    auto const replays = [&] {
        for (int i = 0; i < 300; ++i) {
            ferry::replay(queue, graph);
        }
    };
    std::thread other(replays);
    replays();
    other.join();
    CHECK(contents(queue, state)[1] == 0);
}

ACCELERATOR_TEST("copies from two threads do not interleave, however they are staged", "[runtime]") {
    ferry::Queue<Acc> const queue;
    constexpr Index size = 17 << 20;
    auto const device = ferry::allocate<char>(queue, size);
    auto const ends = ferry::allocate<char>(queue, Vec{8, 2});
    auto const copies = [&](char value, Index first) {
        std::vector<char> const values(size, value);
        for (Index i = first; i < first + 4; ++i) {
            ferry::memcpy(queue, device, values);
            ferry::memcpy(queue, ends.slice(i).reshape(Vec{2, 1}),
                          device.reshape(Vec{2, size / 2}).subView({0, size / 2 - 1}, {2, 1}));
        }
        queue.wait();
    };
    std::thread other(copies, 'a', 0);
    copies('b', 4);
    other.join();
    auto const seen = contents(queue, ends);
    for (std::size_t i = 0; i < seen.size(); i += 2) {
        CHECK(seen[i] == seen[i + 1]);
    }
}

ACCELERATOR_TEST("a staged copy is one range of a profiler", "[runtime]") {
    static std::atomic<int> ranges;
    static constexpr ferry::Profiler profiler{[](char const* /*name*/) { ++ranges; }, [] {}};
    for (bool const shared : {false, true}) {
        ferry::Queue<Acc> const queue;
        if (shared) {
            queue.native();
        }
        auto const device = ferry::allocate<char>(queue.device(), 20 << 20);
        ranges = 0;
        ferry::setProfiler(&profiler);
        ferry::memcpy(queue, device, std::vector<char>(20 << 20));
        queue.wait();
        ferry::setProfiler(nullptr);
        CHECK(ranges == 1);
    }
}

struct RunUntilSet {
    FERRY_FN void operator()(Index /*i*/, Span<int> flag) const {
        while (ferry::atomicLoad(flag[0]) == 0) {
        }
    }
};

ACCELERATOR_TEST("dropping borrowed memory waits for no later work that never used it", "[runtime]") {
    if (onGpu<Acc> && smallOnly()) {
        SKIP("the sanitizer runs one kernel at a time");
    }
    ferry::Queue<Acc> const queue;
    auto const flag = ferry::allocate<int, ferry::MappedMemory<Acc>>(queue.device(), 1);
    std::vector<int> values(1000, 1);
    auto borrowed = ferry::makeAvailable(queue, values);
    flag[0] = 0;
    ferry::forEach(queue, 1000, AddConstant{}, borrowed, 1);
    ferry::makeAvailable(queue, values, borrowed);
    ferry::forEach(queue, 1000, AddConstant{}, borrowed, 0);
    ferry::forEach(queue, 1, RunUntilSet{}, flag);
    std::atomic<bool> dropped{false};
    std::thread dropper([&] {
        borrowed = {};
        dropped = true;
    });
    CHECK(eventually([&] { return dropped.load(); }, std::chrono::seconds(5)));
    ferry::atomicExchange(flag[0], 1, ferry::Scope::system);
    dropper.join();
    CHECK(allEqual(values, 2));
}

// The process fails at its very end unless the task has run by then.
ACCELERATOR_TEST("a queue that was dropped inside a task finishes before the process exits", "[.exit]") {
    static std::atomic<bool> exiting;
    static std::atomic<bool> finished;
    REQUIRE(std::atexit([] { finished ? void() : std::_Exit(1); }) == 0);
    ferry::Queue<Acc> const outer;
    ferry::hostTask(outer, [] {
        ferry::Queue<Acc> const inner;
        ferry::hostTask(inner, [] { eventually([] { return exiting.load(); }); });
        upload(inner, std::vector<char>(64 << 20));
        ferry::hostTask(inner, [] { finished = true; });
    });
    outer.wait();
    REQUIRE(std::atexit([] { exiting = true; }) == 0);
}

} // namespace
} // namespace test
