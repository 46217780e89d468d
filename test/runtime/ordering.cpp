#include "support/support.hpp"

namespace test {
namespace {

ACCELERATOR_TEST("a device describes itself", "[runtime]") {
    ferry::Queue<Acc> const queue;
    auto const properties = queue.device().properties();
    CHECK(queue.device() == ferry::devices<Acc>().front());
    CHECK(queue.record().device() == queue.device());
    CHECK(!properties.name.empty());
    CHECK(!properties.driverVersion.empty());
    CHECK(properties.memoryBytes > 0);
    CHECK((queue.device() == ferry::host) == Acc::usesHostMemory);
}

ACCELERATOR_TEST("an event completes only after all before it, and idle is false during the last task", "[runtime]") {
    ferry::Queue<Acc> const queue;
    auto const before = queue.record();
    Gate const gate(queue);
    gate.awaitEntry();
    CHECK_FALSE(queue.idle());
    auto const after = queue.record();
    before.wait();
    CHECK(before.done());
    CHECK(!after.done());
    gate.open();
    CHECK(eventually([&] { return after.done(); }));
    CHECK(eventually([&] { return queue.idle(); }));
    REQUIRE_REFUSED(queue.waitFor(ferry::Event<Acc>{}), invalidArgument, "never recorded");
}

ACCELERATOR_TEST("timed events measure the work between them", "[runtime]") {
    ferry::Queue<Acc> const queue;
    auto const start = queue.record(ferry::timed);
    Gate const gate(queue);
    auto const stop = queue.record(ferry::timed);
    gate.awaitEntry();
    CHECK(staysHeld(queue));
    gate.open();
    CHECK(ferry::elapsed(start, stop) >= 0.025);
    REQUIRE_REFUSED(ferry::elapsed(start, queue.record()), invalidArgument, "timed");
}

ACCELERATOR_TEST("a copy sees what a host task or a CPU kernel wrote before it", "[runtime]") {
    for (Index const size : {16, 3'000'000}) {
        ferry::Queue<Acc> const queue;
        ferry::Queue<ferry::Serial> const cpu;
        std::vector<int> values(static_cast<std::size_t>(size), 0);
        auto const device = ferry::allocate<int>(queue, size);
        {
            Gate const gate(queue);
            ferry::hostTask(queue, [](Span<int> all) { std::fill(all.begin(), all.end(), 5); }, values);
            ferry::memcpy(queue, device, values);
        }
        CHECK(allEqual(contents(queue, device), 5));
        {
            Gate const gate(cpu);
            ferry::forEach(cpu, size, AddConstant{}, values, 2);
            queue.waitFor(cpu.record());
            ferry::memcpy(queue, device, values);
            CHECK(staysHeld(queue));
        }
        CHECK(allEqual(contents(queue, device), 7));
    }
}

ACCELERATOR_TEST("a copy to a vector returns while the gate is shut", "[runtime]") {
    for (Index const size : {4, 3'000'000}) {
        ferry::Queue<Acc> const queue;
        auto const device = upload(queue, std::vector<int>(static_cast<std::size_t>(size), 3));
        std::vector<int> values(static_cast<std::size_t>(size), 0);
        Index const waits = ferry::counters().hostWaits;
        Gate const gate(queue);
        ferry::memcpy(queue, values, device);
        CHECK(allEqual(values, 0));
        CHECK(ferry::counters().hostWaits == waits);
        gate.open();
        queue.wait();
        CHECK(allEqual(values, 3));
    }
}

struct FirstLaunchBesideAGate : AddConstant {};

ACCELERATOR_TEST("a held queue holds up no other", "[runtime]") {
    if (allShared<Acc>()) {
        SKIP("a shared stream is really held, so it fills up, and a free waits for it");
    }
    ferry::Queue<Acc> const held;
    ferry::Queue<ferry::Serial> const cpu;
    ferry::Queue<Acc> const waiting;
    Gate const gate(held);
    Gate const cpuGate(cpu);
    waiting.waitFor(cpu.record());
    auto const stuck = upload(held, std::vector<int>(2'000'000, 1));
    for (int i = 0; i < 6000; ++i) {
        ferry::forEach(held, 1, AddConstant{}, stuck, 1);
    }
    std::vector<ferry::Queue<Acc>> const many(40);
    ferry::Queue<Acc> const& free = many.back();
    bool ran = false;
    ferry::hostTask(free, [&] { ran = true; });
    auto const moving = upload(free, std::vector<int>(2'000'000, 1));
    ferry::allocate<int>(free.device(), 1 << 20);
    ferry::allocate<int, ferry::PinnedMemory<Acc>>(free.device(), 1 << 16);
    ferry::forEach(free, moving.extent(), FirstLaunchBesideAGate{}, moving, 1);
    CHECK(allEqual(contents(free, moving), 2));
    ferry::trimPool(free.device());
    CHECK(ran);
    CHECK(!held.idle());
    CHECK(!waiting.idle());
    gate.open();
    CHECK(contents(held, stuck)[0] == 6001);
}

ACCELERATOR_TEST("a kernel never reads a stale upload", "[runtime]") {
    for (ferry::Queue<Acc> const& queue : {ferry::Queue<Acc>{}, ferry::Queue<Acc>{{}, ferry::blocking}}) {
        auto const sum = upload(queue, std::vector<int>(64, 0));
        auto const fresh = ferry::allocate<int>(queue, 64);
        for (int i = 1; i <= 1000; ++i) {
            ferry::memcpy(queue, fresh, std::vector<int>(64, i));
            ferry::forEach(queue, 64, AddInto{}, sum, ferry::readOnly(fresh));
        }
        CHECK(allEqual(contents(queue, sum), 500500));
    }
}

ACCELERATOR_TEST("a blocking queue has done its work when a call returns", "[runtime]") {
    ferry::Queue<Acc> const queue{{}, ferry::blocking};
    auto const values = ferry::allocate<int, ferry::MappedMemory<Acc>>(queue, 100'000);
    ferry::fill(queue, values, 1);
    ferry::forEach(queue, values.extent(), AddConstant{}, values, 2);
    CHECK(values[99'999] == 3);
    CHECK(queue.idle());
}

ACCELERATOR_TEST("threads share queues while another allocates and frees", "[runtime]") {
    std::vector<ferry::Queue<Acc>> const queues(2);
    int counts[2] = {};
    auto const enqueue = [&] {
        for (int i = 0; i < 400; ++i) {
            ferry::hostTask(queues[i % 2], [&counts, i] { ++counts[i % 2]; });
            if (i % 50 == 0) {
                queues[0].waitFor(queues[1].record());
                queues[0].wait();
            }
        }
    };
    std::thread first(enqueue);
    std::thread second(enqueue);
    for (int i = 0; i < 200; ++i) {
        ferry::allocate<int>(queues[0].device(), 1000 + i);
        ferry::fill(queues[1], ferry::allocate<int>(queues[1], 1000), i);
    }
    first.join();
    second.join();
    queues[0].wait();
    queues[1].wait();
    CHECK(counts[0] == 400);
    CHECK(counts[1] == 400);
}

ACCELERATOR_TEST("enqueuing waits only once the backlog has passed its bound", "[runtime]") {
    ferry::Queue<Acc> const queue;
    Gate const gate(queue);
    gate.awaitEntry();
    Index const waits = ferry::counters().hostWaits;
    std::atomic<int> enqueued{0};
    std::thread producer([&] {
        for (; enqueued < 70'000; ++enqueued) {
            ferry::hostTask(queue, [] {});
        }
    });
    CHECK(eventually([&] { return ferry::counters().hostWaits > waits; }));
    if (allShared<Acc>()) {
        CHECK(enqueued < 510); // before the stream is full, where each hold takes two places
    } else {
        CHECK(enqueued == 65'536);
    }
    gate.open();
    producer.join();
}

} // namespace
} // namespace test
