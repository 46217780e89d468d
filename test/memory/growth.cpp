// In a long run with steady demand, nothing grows and the driver is left alone.
#include "support/support.hpp"

#include <ferry/backend/checked/races.hpp>
#include <ferry/interop/dlpack.hpp>
#include <ferry/memory/pools.hpp>

#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#endif

namespace test {
namespace {

/// Hands out addresses without memory, so that gigabytes cost nothing.
class CountingDriver final : public ferry::backend::Driver {
public:
    CountingDriver() : Driver("counting", 0) { properties.memoryBytes = std::size_t{1} << 40U; }

    void* allocate(ferry::MemoryKind /*kind*/, std::size_t bytes) override {
        ++allocations;
        held += bytes;
        return this;
    }
    void free(ferry::MemoryKind /*kind*/, void* /*memory*/, std::size_t bytes) noexcept override { held -= bytes; }

    ferry::detail::Ref<ferry::detail::Pool::Lease> take(ferry::MemoryKind kind, std::size_t bytes) {
        return pools_.take(kind, bytes, nullptr, ferry::detail::AfterUse::keep);
    }

    long allocations = 0;
    std::size_t held = 0;

private:
    ferry::detail::Pools pools_{*this};
};

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

TEST_CASE("a pool stops calling the driver, whatever the mix of sizes and kinds", "[memory]") {
    using ferry::MemoryKind;
    for (unsigned seed = 0; seed < 20; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        std::vector<std::pair<MemoryKind, std::size_t>> requests(300);
        for (auto& [kind, bytes] : requests) {
            kind = static_cast<MemoryKind>(between(random, 1, 4));
            bytes = static_cast<std::size_t>(between(random, 1, Index{1} << between(random, 8, 26 + seed % 2)));
        }
        auto const driver = std::make_unique<CountingDriver>();
        long settled = 0;
        for (int round = 0; round < 8; ++round) {
            settled = round == 5 ? driver->allocations : settled;
            std::vector<ferry::detail::Ref<ferry::detail::Pool::Lease>> alive(seed < 10 ? 1 : requests.size());
            for (std::size_t i = 0; i < requests.size(); ++i) {
                alive[i % alive.size()] = driver->take(requests[i].first, requests[i].second);
            }
        }
        CHECK(driver->allocations == settled);
    }
}

TEST_CASE("sizes that never come back do not pile up in a pool", "[memory]") {
    auto const driver = std::make_unique<CountingDriver>();
    std::size_t most = 0;
    for (std::size_t size = 1; size <= 1000; ++size) {
        driver->take(ferry::MemoryKind::device, size * mebibyte);
        most = std::max(most, driver->held);
    }
    CHECK(most <= 3000 * mebibyte);
}

ACCELERATOR_TEST("device and pinned buffers of one size are all reused", "[memory]") {
    ferry::Queue<Acc> const queue;
    std::size_t first = 0;
    for (int round = 0; round < 5; ++round) {
        {
            std::vector<ferry::Buffer<float, 1, ferry::PinnedMemory<Acc>>> pinned(100);
            std::vector<ferry::DeviceBuffer<float, 1, Acc>> own(100);
            for (std::size_t i = 0; i < 100; ++i) {
                own[i] = ferry::allocate<float>(queue, 1000);
                pinned[i] = ferry::allocate<float, ferry::PinnedMemory<Acc>>(queue, 1000);
            }
            queue.wait();
        }
        first = round == 0 ? ferry::pooledBytes(queue.device()) : first;
    }
    CHECK(ferry::pooledBytes(queue.device()) <= first);
}

ACCELERATOR_TEST("memory that another queue used last comes back without a wait", "[memory]") {
    ferry::Queue<Acc> const allocating;
    ferry::Queue<Acc> const filling;
    ferry::trimPool(allocating.device());
    std::vector<char const*> seen;
    CHECK(eventually([&] {
        auto const buffer = ferry::allocate<char>(allocating, 300);
        filling.waitFor(allocating.record());
        ferry::fill(filling, buffer, 'a');
        seen.push_back(buffer.data());
        return std::count(seen.begin(), seen.end(), buffer.data()) > 1;
    }));
}

TEST_CASE("Checked keeps nothing for queues that have closed", "[memory]") {
    ferry::detail::checked::Races<> races;
    for (ferry::detail::Timeline gone = 2; gone < 100; ++gone) {
        races.waitsFor(gone, races.stamp(1, 1));
        races.waitsFor(1, races.stamp(gone, 1));
        races.close(gone);
        races.hostSaw(gone, 1);
        races.stamp(gone, 2);
    }
    CHECK(races.remembered() <= 3);
}

#ifdef FERRY_TEST_SIMULATED
/// Keeps the device from being quiet, although a free never has to wait.
class NeverQuiet final : public simulated::BareDriver {
public:
    NeverQuiet() : BareDriver(0) {}
    bool quiet() override { return false; }

    static ferry::Device<Simulated> device() {
        static auto* const driver = new NeverQuiet;
        return ferry::detail::Internals::make<ferry::Device<Simulated>>(*driver);
    }
};

TEST_CASE("what waits for a quiet device is bounded in bytes and in count", "[memory]") {
    auto const device = NeverQuiet::device();
    auto const bound = static_cast<Index>(device.properties().memoryBytes / 8);
    static char address = 0;
    for (Index const bytes : {Index{1}, bound / 4}) {
        std::atomic<int> waiting{0};
        int most = 0;
        for (int i = 0; i < 3000; ++i) {
            ferry::adopt(device, &address, bytes, ferry::transfer, [&](char* /*pointer*/) { --waiting; });
            most = std::max(most, ++waiting);
        }
        CHECK(most <= (bytes == 1 ? 1024 : 4) + 2);
        CHECK(most >= (bytes == 1 ? 1000 : 4));
        ferry::trimPool(device);
        CHECK(waiting == 0);
    }
    for (Index size = 1; size <= 24; ++size) { // each too large for the ones before
        ferry::allocate<char>(device, size << 20);
        CHECK(static_cast<Index>(ferry::pooledBytes(device)) <= bound + (size << 20));
    }
    ferry::trimPool(device);
}

TEST_CASE("memory that a DLPack consumer has dropped is freed, and never handed out again", "[memory]") {
#if __has_include(<dlpack/dlpack.h>)
    auto const device = NeverQuiet::device();
    auto const bound = static_cast<Index>(device.properties().memoryBytes / 8);
    auto const exportAndDrop = [&](Index bytes) {
        auto* const tensor = ferry::toDLPack<DLManagedTensor>(ferry::allocate<char>(device, bytes));
        void const* const address = tensor->dl_tensor.data;
        tensor->deleter(tensor);
        return address;
    };
    ferry::trimPool(device);
    void const* const stillRead = exportAndDrop(1000);
    auto const next = ferry::allocate<char>(device, 1000);
    CHECK(static_cast<void const*>(next.data()) != stillRead);
    for (int i = 0; i < 24; ++i) {
        exportAndDrop(bound / 4);
    }
    auto const& driver = static_cast<NeverQuiet const&>(ferry::detail::Internals::of(device));
    long const freed = driver.frees;
    ferry::trimPool(device);
    CHECK(driver.frees - freed <= 6);
#else
    SKIP("dlpack.h was not found");
#endif
}

TEST_CASE("a deleter may call ferry", "[memory]") {
    auto const device = NeverQuiet::device();
    static char address = 0;
    int calls = 0;
    ferry::adopt(device, &address, 1, ferry::transfer, [&](char* /*pointer*/) {
        ferry::trimPool(device);
        ++calls;
    });
    ferry::trimPool(device);
    CHECK(calls == 1);
}
#endif

} // namespace
} // namespace test
