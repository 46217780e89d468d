// A shared stream is held during each host step, and the driver's calls may then block. None of that may hang.
#include "support/support.hpp"
#include "support/watchdog.hpp"

namespace test {
namespace {

/// A queue whose stream is shared, and a counter on its device.
template <class Acc>
struct SharedCounter {
    static constexpr int flood = 5000; // several times what a stream holds

    explicit SharedCounter(ferry::Queue<Acc> const& unshared = {}) : queue(unshared) {
        add(0); // loads the kernel
        queue.wait();
        queue.native();
    }

    void add(int amount) const { ferry::forEach(queue, 1, AddConstant{}, counter, amount); }
    int value() const { return contents(queue, counter)[0]; }

    /// The count is 1 before the first launch, so that `awaitStandstill` knows of the start.
    std::thread startFlood() {
        return std::thread([this] {
            for (launches = 1; add(1), launches < flood; ++launches) {
            }
        });
    }

    Watchdog watchdog{"a test of shared streams"};
    ferry::Queue<Acc> queue;
    ferry::DeviceBuffer<int, 1, Acc> counter = upload(queue, std::vector<int>{0});
    std::atomic<int> launches{0};
};

template <class Acc>
void requireHolds() {
    if (bareStreams<Acc>()) {
        SKIP("without holds, a host task on a shared stream runs during its call");
    }
}

ACCELERATOR_TEST("a shared stream takes many kernels with small copies between them", "[runtime][shared]") {
    SharedCounter<Acc> const shared;
    std::vector<std::vector<int>> seen(500, std::vector<int>{-1});
    std::vector<std::vector<int>> expected;
    for (int step = 1; step <= 5000; ++step) {
        shared.add(1);
        if (step % 10 == 0) {
            ferry::memcpy(shared.queue, seen[expected.size()], shared.counter);
            expected.push_back({step});
        }
    }
    shared.queue.wait();
    CHECK(seen == expected);
}

ACCELERATOR_TEST("a shared stream takes many launches behind two host tasks", "[runtime][shared]") {
    requireHolds<Acc>();
    SharedCounter<Acc> shared;
    bool ran = false;
    Gate const gate(shared.queue);
    ferry::hostTask(shared.queue, [&] { ran = true; });
    std::thread flooder = shared.startFlood();
    awaitStandstill(shared.launches, shared.flood);
    gate.open();
    flooder.join();
    CHECK(shared.value() == shared.flood);
    CHECK(ran);
}

ACCELERATOR_TEST("a held stream goes on while another thread's free waits for it", "[runtime][shared]") {
    requireHolds<Acc>();
    SharedCounter<Acc> shared;
    ferry::backend::Driver& driver = ferry::detail::Internals::of(shared.queue.device());
    void* const memory = driver.allocate(ferry::MemoryKind::device, 4096);
    REQUIRE(memory != nullptr);
    std::vector<int> const start{100};
    std::vector<int> between{-1};
    Gate const gate(shared.queue);
    ferry::memcpy(shared.queue, shared.counter, start);
    ferry::hostTask(shared.queue, [dropped = shared.queue.record()] {});
    shared.add(10);
    ferry::memcpy(shared.queue, between, shared.counter);
    gate.awaitEntry();

    std::atomic<int> stage{0};
    std::thread freer([&] {
        ++stage;
        driver.free(ferry::MemoryKind::device, memory, 4096);
        ++stage;
    });
    awaitStandstill(stage, 2);
    std::thread flooder = shared.startFlood();
    awaitStandstill(shared.launches, shared.flood);
    gate.open();
    freer.join();
    flooder.join();
    CHECK(shared.value() == 110 + shared.flood);
    CHECK(between[0] == 110);
}

ACCELERATOR_TEST("host steps and launches on a shared stream go on beside constant frees", "[runtime][shared]") {
    for (ferry::Queue<Acc> const& queue : {ferry::Queue<Acc>{}, ferry::Queue<Acc>{{}, ferry::blocking}}) {
        SharedCounter<Acc> const shared(queue);
        ferry::backend::Driver& driver = ferry::detail::Internals::of(queue.device());
        std::atomic<bool> ended{false};
        std::thread freer([&] {
            while (!ended) {
                driver.free(ferry::MemoryKind::device, driver.allocate(ferry::MemoryKind::device, 4096), 4096);
                std::this_thread::yield();
            }
        });
        int tasks = 0;
        for (int i = 0; i < 300; ++i) {
            ferry::hostTask(queue, [&] { ++tasks; });
            ferry::memcpy(queue, ferry::allocate<int>(queue, 1), std::vector<int>{i});
            shared.add(1);
        }
        ended = true;
        freer.join();
        CHECK(shared.value() == 300);
        CHECK(tasks == 300);
    }
}

ACCELERATOR_TEST("a host task enqueues on its own shared queue while another thread floods it", "[runtime][shared]") {
    if (onGpu<Acc> && smallOnly()) {
        SKIP("makes no progress under compute-sanitizer");
    }
    SharedCounter<Acc> shared;
    std::atomic<bool> inside{false};
    std::thread flooder([&] {
        eventually([&] { return inside.load(); });
        shared.startFlood().join();
    });
    bool ran = false;
    ferry::hostTask(shared.queue, [&] {
        inside = true;
        awaitStandstill(shared.launches, shared.flood);
        shared.add(100'000);
        ferry::hostTask(shared.queue, [&] { ran = true; });
    });
    flooder.join();
    shared.queue.wait(); // after which the task has enqueued
    CHECK(shared.value() == 100'000 + shared.flood);
    CHECK(ran);
}

} // namespace
} // namespace test
