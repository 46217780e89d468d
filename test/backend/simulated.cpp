// The simulated device blocks where CUDA does, and serves the application's own streams.
#include "support/simulated.hpp"

#include "support/support.hpp"
#include "support/watchdog.hpp"

namespace test {
namespace {

using ferry::MemoryKind;
using simulated::RawStream;

/// A call on a thread of its own.
template <class F>
std::future<void> started(F f) {
    return std::async(std::launch::async, std::move(f));
}

bool staysBlocked(std::future<void> const& call) {
    return call.wait_for(std::chrono::milliseconds(30)) == std::future_status::timeout;
}

TEST_CASE("a full simulated stream blocks the next launch, and allocations with it", "[simulated]") {
    Watchdog const watchdog("a test of the simulated device");
    simulated::FullDriver driver(0);
    auto const stream = driver.createRawStream();
    simulated::Hold hold(*stream);
    hold.awaitArrival();
    REQUIRE(eventually([&] { return stream->finished(1); }));
    for (std::uint64_t i = 1; i < RawStream::capacity; ++i) {
        stream->enqueue([] {});
    }
    auto const launch = started([&] { stream->enqueue([] {}); });
    CHECK(eventually([&] { return driver.raw.overflowing.kept(); }));
    auto const allocation =
        started([&] { driver.free(MemoryKind::device, driver.allocate(MemoryKind::device, 8), 8); });
    CHECK(staysBlocked(launch));
    CHECK(driver.allocations == 0);
    hold.letGo();
    launch.wait();
    allocation.wait();
    CHECK(eventually([&] { return driver.raw.active().empty(); }));
}

TEST_CASE("branches of a capture wait for each other without a cycle of streams", "[simulated]") {
    using Queue = ferry::Queue<Simulated>;
    Queue const origin;
    std::vector<Queue> const branches(3);
    auto const counts = ferry::allocate<int>(origin.device(), 1);
    ferry::fill(origin, counts, 0);
    auto const graph = ferry::capture(origin, [&] {
        ferry::fork(origin, branches);
        for (std::size_t turn = 0; turn < 6; ++turn) {
            Queue const& branch = branches[turn % 3];
            ferry::runJoined(branch, branches,
                             [&](Queue const& queue) { ferry::forEach(queue, 1, AddConstant{}, counts, 1); });
        }
        ferry::join(origin, branches);
    });
    ferry::replay(origin, graph);
    CHECK(contents(origin, counts) == std::vector{6});
}

TEST_CASE("a simulated free waits for a held stream, and blocks launches on others", "[simulated]") {
    Watchdog const watchdog("a test of the simulated device");
    simulated::FullDriver driver(0);
    auto const held = driver.createRawStream();
    auto const other = driver.createRawStream();
    driver.limit = 100;
    void* const memory = driver.allocate(MemoryKind::device, 60);
    CHECK(driver.allocate(MemoryKind::device, 60) == nullptr);
    CHECK(driver.quiet());
    simulated::Hold hold(*held);
    CHECK_FALSE(driver.quiet());
    auto const freeing = started([&] { driver.free(MemoryKind::device, memory, 60); });
    CHECK(eventually([&] { return driver.raw.freeing.kept(); }));
    auto const launch = started([&] { other->enqueue([] {}); });
    CHECK(staysBlocked(launch));
    CHECK(driver.frees == 0);
    hold.letGo();
    freeing.wait();
    launch.wait();
    CHECK(driver.frees == 1);
    CHECK(driver.used(MemoryKind::device) == 0);
    CHECK(eventually([&] { return driver.raw.active().empty(); }));
}

TEST_CASE("a wait throws a kernel's error once, though the work was seen to be done", "[simulated]") {
    ferry::Queue<Simulated> const queue;
    ferry::forEach(queue, 1, [](Index i) { FERRY_ASSERT(i > 0); });
    REQUIRE(eventually([&] { return queue.idle(); }));
    REQUIRE_REFUSED(queue.wait(), assertion, "i > 0");
    CHECK_NOTHROW(queue.wait());
}

TEST_CASE("the application's calls on an adopted stream are in queue order", "[simulated]") {
    Watchdog const watchdog("a test of the simulated device");
    auto const stream = Simulated::driver().createRawStream();
    auto const adopt = [&](int number) {
        return ferry::adoptQueue(ferry::devices<Simulated>()[number], stream.get(), ferry::keep);
    };
    if (bareStreams<Simulated>()) {
        REQUIRE_REFUSED(adopt(0), invalidArgument, "no native streams");
        return;
    }
    REQUIRE_REFUSED(adopt(1), wrongDevice, "adoptQueue");
    auto const queue = adopt(0);
    std::vector<int> order;
    for (int i = 0; i < 3000; i += 3) {
        ferry::hostTask(queue, [&order, i] { order.push_back(i); });
        stream->enqueue([&order, i] { order.push_back(i + 1); });
        ferry::enqueueNative(queue, "push", [&order, i](void* native) {
            Simulated::stream(native).enqueue([&order, i] { order.push_back(i + 2); });
        });
    }
    stream->synchronize();
    CHECK(order == counting(3000));
}

TEST_CASE("the application's capture takes kernels and forks, and refuses host steps", "[simulated]") {
    if (bareStreams<Simulated>()) {
        SKIP("a bare stream has no native handle");
    }
    ferry::Queue<Simulated> const queue;
    ferry::Queue<Simulated> const side;
    auto const counter = upload(queue, std::vector<int>{0});
    queue.wait();
    RawStream& stream = Simulated::stream(queue.native());
    stream.enterCapture();
    ferry::forEach(queue, 1, AddConstant{}, counter, 1);
    REQUIRE_REFUSED(ferry::hostTask(queue, [] {}), invalidCapture, "needs the host");
    ferry::fork(queue, {side});
    ferry::forEach(side, 1, AddConstant{}, counter, 10);
    ferry::join(queue, {side});
    simulated::Job const graph = stream.endCapture();
    CHECK(contents(queue, counter)[0] == 0);
    stream.enqueue(graph);
    stream.enqueue(graph);
    CHECK(contents(queue, counter)[0] == 22);
}

TEST_CASE("a drop does not wait for later work that reaches the stream while it is about to wait", "[simulated]") {
    static std::atomic<bool> begun;
    static std::atomic<bool> dropped;
    if (allShared<Simulated>()) {
        SKIP("all work reaches a shared stream during its call");
    }
    ferry::Queue<Simulated> const queue;
    auto const memory = ferry::allocate<int>(queue.device(), 10);
    auto borrowed = ferry::adopt(queue.device(), memory.data(), 10, ferry::keep);
    Gate const gate(queue);
    ferry::fill(queue, borrowed, 1);
    ferry::forEach(queue, 1, [](Index /*i*/) {
        begun = true;
        eventually([] { return dropped.load(); });
    });
    gate.awaitEntry();
    Simulated::driver().raw.beforeSynchronizing = +[] { eventually([] { return begun.load(); }); };
    std::thread dropper([&] {
        borrowed = {};
        dropped = true;
    });
    CHECK(!eventually([] { return dropped.load(); }, std::chrono::milliseconds(30)));
    gate.open();
    CHECK(eventually([] { return dropped.load(); }, std::chrono::seconds(10)));
    dropper.join();
    Simulated::driver().raw.beforeSynchronizing = +[] {};
    queue.wait();
}

} // namespace
} // namespace test
