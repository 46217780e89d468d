// What coherent buffers may not wait for, and what they may not pile up.
#include "support/support.hpp"

#include <filesystem>
#include <malloc.h>

namespace test {
namespace {

Index threadCount() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

ACCELERATOR_TEST("many migrations behind one held queue share a few threads", "[context]") {
    for (bool const backwards : {false, true}) {
        ferry::Queue<ferry::Serial> const cpu;
        ferry::Queue<Acc> const queue;
        ferry::Context const context{cpu.device(), queue.device()};
        auto const sum = upload(queue, std::vector{0});
        queue.wait();
        Gate const gate(cpu);
        Index const before = threadCount();
        std::vector<ferry::CoherentBuffer<int>> tiles;
        for (int i = 0; i < 100; ++i) {
            ferry::fill(cpu, ferry::overwrite(tiles.emplace_back(context.allocate<int>(1))), i);
        }
        for (std::size_t i = 0; i < 100; ++i) {
            tiles[backwards ? 99 - i : i].prefetch(queue.device());
        }
        CHECK(threadCount() - before < 24);
        gate.open();
        for (auto const& tile : tiles) {
            ferry::forEach(queue, 1, AddInto{}, sum, ferry::readOnly(tile));
        }
        CHECK(contents(queue, sum)[0] == 4950);
    }
}

ACCELERATOR_TEST("a migration waits neither for another queue nor for later work of its writer", "[context]") {
    ferry::Queue<ferry::Serial> const writer;
    ferry::Queue<ferry::Serial> const other;
    ferry::Queue<Acc> const queue;
    ferry::Context const context{writer.device(), queue.device()};
    auto const early = context.allocate<int>(4);
    auto const late = context.allocate<int>(4);
    auto const unrelated = context.allocate<int>(4);
    Gate const first(writer);
    ferry::fill(writer, ferry::overwrite(early), 1);
    Gate const second(writer);
    ferry::fill(writer, ferry::overwrite(late), 2);
    Gate const third(other);
    ferry::fill(other, ferry::overwrite(unrelated), 3);
    for (auto const& buffer : {unrelated, late, early}) {
        buffer.prefetch(queue.device());
    }
    std::vector<int> values(4);
    ferry::memcpy(queue, values, ferry::readOnly(early));
    first.open();
    CHECK(eventually([&] { return queue.idle(); }));
    second.open();
    third.open();
    queue.wait();
    CHECK(allEqual(values, 1));
}

TEST_CASE("a coherent buffer keeps nothing for readers that are gone", "[context]") {
    auto const heapBytes = [] { return static_cast<Index>(mallinfo2().uordblks); };
    if (heapBytes() == 0) {
        SKIP("a sanitizer has replaced the heap");
    }
    auto const table = ferry::Context{ferry::host}.allocate<int>(1);
    ferry::fill(ferry::Queue<ferry::Serial>{}, ferry::overwrite(table), 1);
    std::vector<int> value(1);
    Index const before = heapBytes();
    for (int i = 0; i < 1000; ++i) {
        ferry::memcpy(ferry::Queue<ferry::Serial>{ferry::host, ferry::blocking}, value, ferry::readOnly(table));
    }
    CHECK(heapBytes() - before < 100'000);
}

TEST_CASE("a first use under memory pressure may run a host task that uses the buffer", "[context]") {
    CheckedAs const small({.memoryBytes = 10 << 20});
    ferry::Queue<ferry::Checked> const queue;
    ferry::trimPool(queue.device());
    auto const field = ferry::Context{queue.device()}.allocate<char>(7 << 20);
    ferry::hostTask(queue, [field] { field.prefetch(ferry::host); });
    ferry::fill(queue, ferry::allocate<char>(queue, 5 << 20), 'a');
    ferry::fill(queue, ferry::overwrite(field), 'b');
    queue.wait();
    CHECK(field.validOn(queue.device()));
}

ACCELERATOR_TEST("a host task may ask where a buffer is valid while launches wait for it", "[context]") {
    ferry::Queue<Acc> const queue;
    auto const field = ferry::Context{queue.device()}.template allocate<int>(1);
    ferry::fill(queue, ferry::overwrite(field), 0);
    ferry::forEach(queue, 1, AddConstant{}, ferry::readWrite(field), 1);
    queue.native();
    std::atomic<int> launches{0};
    bool valid = false;
    ferry::hostTask(queue, [&] {
        eventually([&] { return launches == 1500; }, std::chrono::milliseconds(300)); // a full stream blocks them
        valid = field.validOn(queue.device());
    });
    for (; launches < 1500; ++launches) {
        ferry::forEach(queue, 1, AddConstant{}, ferry::readWrite(field), 1);
    }
    CHECK(contents(queue, ferry::makeAvailable(queue, field, ferry::readOnly))[0] == 1501);
    CHECK(valid);
}

} // namespace
} // namespace test
