// Launches that come just as ferry's own thread begins a free, on the simulated device.
#include "support/simulated.hpp"

#include "support/support.hpp"
#include "support/watchdog.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <climits>
#include <future>
#include <optional>

namespace test {
namespace {

using namespace std::chrono_literals;

/// Stops each free before it has reached the driver, until it is let through.
class StoppedFrees {
public:
    StoppedFrees() {
        if (bareStreams<Simulated>()) {
            SKIP("a bare device cannot tell whether it is quiet");
        }
        ferry::trimPool(ferry::Device<Simulated>{});
        begun = allowed = 0;
        Simulated::driver().raw.beforeFreeing = +[] {
            int const number = ++begun;
            eventually([&] { return allowed >= number; });
        };
    }
    StoppedFrees(StoppedFrees const&) = delete;
    StoppedFrees& operator=(StoppedFrees const&) = delete;
    ~StoppedFrees() { allowed = INT_MAX; }

    static inline std::atomic<int> begun;
    static inline std::atomic<int> allowed;
};

/// A kernel that ends only when the host says so.
class WaitingKernel {
public:
    explicit WaitingKernel(ferry::Queue<Simulated> const& queue) : queue_(queue) {}
    WaitingKernel(WaitingKernel const&) = delete;
    WaitingKernel& operator=(WaitingKernel const&) = delete;
    ~WaitingKernel() {
        ended_ = true;
        queue_.wait();
    }

    void launch() {
        ferry::forEach(queue_, 1, [this](Index /*i*/) {
            running = true;
            eventually([this] { return ended_.load(); }, 60s);
        });
    }

    /// Gives it the time to begin, if nothing keeps it back.
    bool staysBack() const {
        return !eventually([this] { return running.load(); }, 30ms);
    }

    std::atomic<bool> running{false};

private:
    ferry::Queue<Simulated> const& queue_;
    std::atomic<bool> ended_{false};
};

TEST_CASE("a free that has begun waits for no kernel that is launched meanwhile", "[simulated]") {
    Watchdog const watchdog("a test of late frees", 90s);
    bool const behindHostTask = GENERATE(false, true);
    bool const adopted = GENERATE(false, true);
    CAPTURE(behindHostTask, adopted);
    ferry::Queue<Simulated> const queue;
    auto& driver = Simulated::driver();
    WaitingKernel kernel(queue);
    StoppedFrees const stopped;
    long const frees = driver.frees;
    std::optional<Gate> gate;
    if (behindHostTask && !allShared<Simulated>()) { // a held stream is not quiet
        gate.emplace(queue);
        kernel.launch();
    }
    if (adopted) {
        ferry::adopt(queue.device(), static_cast<char*>(driver.Driver::allocate(ferry::MemoryKind::device, 8)), 8,
                     ferry::transfer);
    } else {
        ferry::allocate<char>(queue.device(), 8);
    }
    REQUIRE(eventually([] { return StoppedFrees::begun == 1; }));
    auto const launch = std::async(std::launch::async, [&] { gate ? gate->open() : kernel.launch(); });
    CHECK(kernel.staysBack());
    StoppedFrees::allowed = 1;
    CHECK(eventually([&] { return kernel.running.load(); }));
    CHECK(eventually([&] { return driver.frees == frees + 1; }, 5s));
}

TEST_CASE("a launch waits for one free only, and the rest follow its kernel", "[simulated]") {
    Watchdog const watchdog("a test of late frees", 90s);
    ferry::Queue<Simulated> const queue;
    auto& driver = Simulated::driver();
    StoppedFrees const stopped;
    long const frees = driver.frees;
    {
        WaitingKernel before(queue);
        before.launch();
        for (Index const size : {1000, 2000, 4000, 8000, 16000}) {
            ferry::allocate<char>(queue.device(), size);
        }
    }
    REQUIRE(eventually([] { return StoppedFrees::begun == 1; }));
    {
        WaitingKernel kernel(queue);
        auto const launch = std::async(std::launch::async, [&] { kernel.launch(); });
        REQUIRE(eventually([&] { return driver.launchGate.inUse(); }));
        StoppedFrees::allowed = INT_MAX;
        CHECK(eventually([&] { return kernel.running.load(); }));
        CHECK(driver.frees == frees + 1);
        CHECK(!eventually([] { return StoppedFrees::begun > 1; }, 30ms));
    }
    CHECK(eventually([&] { return driver.frees == frees + 5; }));
}

TEST_CASE("a drop past the bounds waits for no kernel that is launched as its free begins", "[simulated]") {
    Watchdog const watchdog("a test of late frees", 90s);
    ferry::Queue<Simulated> const queue;
    auto& driver = Simulated::driver();
    WaitingKernel kernel(queue);
    StoppedFrees const stopped;
    long const frees = driver.frees;
    auto small = ferry::allocate<char>(queue.device(), 8);
    ferry::allocate<char>(queue.device(), static_cast<Index>(driver.properties.memoryBytes / 4));
    REQUIRE(eventually([] { return StoppedFrees::begun == 1; }));
    small = {};
    auto const launch = std::async(std::launch::async, [&] { kernel.launch(); });
    REQUIRE(eventually([&] { return driver.launchGate.inUse() || kernel.running; }));
    StoppedFrees::allowed = INT_MAX;
    CHECK(eventually([&] { return kernel.running.load(); }));
    CHECK(eventually([&] { return driver.frees == frees + 1; }, 5s));
    CHECK(!eventually([] { return StoppedFrees::begun > 1; }, 30ms)); // the rest is within the bounds
}

TEST_CASE("no launch waits for a deleter of the user's", "[simulated]") {
    Watchdog const watchdog("a test of late frees");
    ferry::Device<Simulated> const device;
    static char address = 0;
    std::promise<bool> keptLaunchesBack;
    ferry::adopt(device, &address, 1, ferry::transfer,
                 [&](char* /*pointer*/) { keptLaunchesBack.set_value(Simulated::driver().launchGate.closed()); });
    CHECK_FALSE(keptLaunchesBack.get_future().get());
    ferry::trimPool(device);
}

TEST_CASE("a launch gives up on a free that does not end", "[simulated]") {
    Watchdog const watchdog("a test of late frees", 90s);
    ferry::Queue<Simulated> const queue;
    WaitingKernel kernel(queue);
    StoppedFrees const stopped;
    long const frees = Simulated::driver().frees;
    ferry::allocate<char>(queue.device(), 8);
    REQUIRE(eventually([] { return StoppedFrees::begun == 1; }));
    kernel.launch();
    CHECK(eventually([&] { return kernel.running.load(); }));
    CHECK(Simulated::driver().frees == frees);
    CHECK_FALSE(Simulated::driver().launchGate.closed());
}

} // namespace
} // namespace test
