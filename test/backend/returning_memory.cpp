// Dropped memory whose work is done, and which another thread is just giving back to its pool, or freeing.
#include "support/simulated.hpp"
#include "support/support.hpp"
#include "support/watchdog.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <future>

namespace test {
namespace {

namespace detail = ferry::detail;
using namespace std::chrono_literals;

/// Stops the thread that gives the memory back.
class Stop {
public:
    void pass() {
        reached_ = true;
        eventually([this] { return lifted_.load(); });
    }

    /// Calls `f` while that thread is here, and gives it the time to return if nothing keeps it back.
    template <class F>
    auto meanwhile(F f) {
        CHECK(eventually([this] { return reached_.load(); }));
        auto result = std::async(std::launch::async, f);
        CHECK(result.wait_for(50ms) == std::future_status::timeout);
        lifted_ = true;
        return result.get();
    }

private:
    std::atomic<bool> reached_{false};
    std::atomic<bool> lifted_{false};
};

/// Drops `bytes` that a queue uses. Of the two threads that may see the queue done, the first is stopped with them.
std::future<void> dropAndStop(ferry::Queue<Simulated> const& queue, Index bytes, Stop& stop) {
    ferry::trimPool(queue.device());
    Gate const gate(queue);
    ferry::Queue<Simulated> const other; // with two users, the memory stays with the queues until they are done
    Gate const otherGate(other);
    {
        auto const dropped = ferry::allocate<char>(queue.device(), bytes);
        ferry::fill(queue, dropped.subView(0, 1), 'a');
        ferry::fill(other, dropped.subView(1, 1), 'b');
        detail::QueueState& state = detail::Internals::of(queue);
        auto const& storage = detail::Internals::of(dropped).allocation->storage;
        state.keepUntil(state.enqueued(), detail::atRelease([storage, &stop] { stop.pass(); }), 0);
    }
    otherGate.open();
    other.wait();
    gate.open();
    return std::async(std::launch::async, [&queue] { queue.wait(); });
}

TEST_CASE("an allocation waits for memory that another thread is taking from a queue", "[simulated]") {
    Watchdog const watchdog("a test of returning memory");
    Stop stop;
    ferry::Queue<Simulated> const queue;
    auto const size = static_cast<Index>(queue.device().properties().memoryBytes / 3 * 2);
    auto const waiter = dropAndStop(queue, size, stop);
    CHECK(stop.meanwhile([&] { return ferry::allocate<char>(queue.device(), size).size(); }) == size);
}

TEST_CASE("trimPool after a wait frees memory that another thread is taking from the queue", "[simulated]") {
    Watchdog const watchdog("a test of returning memory");
    Stop stop;
    ferry::Queue<Simulated> const queue;
    constexpr std::size_t size = std::size_t{100} << 20U;
    auto const waiter = dropAndStop(queue, size, stop);
    std::size_t const used = stop.meanwhile([&] {
        queue.wait();
        ferry::trimPool(queue.device());
        return Simulated::driver().used(ferry::MemoryKind::device).load();
    });
    CHECK(used < size);
}

/// Has room for so many bytes, which may not be touched, and stops their frees.
class Scarce final : public ferry::backend::Driver {
public:
    explicit Scarce(std::size_t bytes) : Driver("scarce", 0) { properties.memoryBytes = bytes; }

    void* allocate(ferry::MemoryKind /*kind*/, std::size_t bytes) override {
        std::size_t before = used_;
        while (before + bytes <= properties.memoryBytes) {
            if (used_.compare_exchange_weak(before, before + bytes)) {
                return new std::byte;
            }
        }
        return nullptr;
    }

    void free(ferry::MemoryKind /*kind*/, void* memory, std::size_t bytes) noexcept override {
        stop.pass();
        delete static_cast<std::byte*>(memory);
        used_ -= bytes;
    }

    bool taken() const { return used_ != 0; }

    Stop stop;

private:
    std::atomic<std::size_t> used_{0};
};

constexpr std::size_t onePiece = 64;

TEST_CASE("an allocation waits for memory that a pool is handing on", "[simulated]") {
    Watchdog const watchdog("a test of returning memory");
    Scarce driver(onePiece);
    detail::Pools pools(driver);
    auto const take = [&] { return pools.take(ferry::MemoryKind::device, onePiece, nullptr, detail::AfterUse::free); };
    ferry::Queue<ferry::Serial> const queue;
    detail::QueueState& state = detail::Internals::of(queue);
    Gate const gate(queue);
    gate.awaitEntry();
    take()->outlast({&state, state.enqueued()}, true, onePiece);
    gate.open();
    CHECK(driver.stop.meanwhile([&] { return static_cast<bool>(take()); }));
    queue.wait();
}

TEST_CASE("an allocation and a trim wait for idle memory that another thread is freeing", "[simulated]") {
    Watchdog const watchdog("a test of returning memory");
    bool const allocates = GENERATE(true, false);
    Scarce driver(onePiece);
    detail::Pools pools(driver);
    auto const take = [&](detail::AfterUse afterUse) {
        return static_cast<bool>(pools.take(ferry::MemoryKind::device, onePiece, nullptr, afterUse));
    };
    REQUIRE(take(detail::AfterUse::keep));
    auto const trimmer = std::async(std::launch::async, [&] { pools.trim(); });
    CHECK(driver.stop.meanwhile([&] {
        if (allocates) {
            return take(detail::AfterUse::free);
        }
        pools.trim();
        return !driver.taken();
    }));
}

TEST_CASE("an allocation waits for what another thread is freeing from a pool beyond its limit", "[simulated]") {
    Watchdog const watchdog("a test of returning memory");
    Scarce driver(std::size_t{500} << 20U);
    detail::Pools pools(driver);
    auto const take = [&](std::size_t mebibytes, detail::AfterUse afterUse) {
        return static_cast<bool>(pools.take(ferry::MemoryKind::device, mebibytes << 20U, nullptr, afterUse));
    };
    REQUIRE(take(100, detail::AfterUse::keep));
    REQUIRE(take(200, detail::AfterUse::keep));
    auto beyond = std::async(std::launch::async, [&] { return take(1, detail::AfterUse::free); });
    CHECK(driver.stop.meanwhile([&] { return take(450, detail::AfterUse::free); }));
    CHECK(beyond.get());
}

} // namespace
} // namespace test
