// Which device is current and which are open, and what a reset leaves.
#include "support/native.hpp"

#include <ferry/interop/dlpack.hpp>
#include <ferry/numeric.hpp>

#include <dlfcn.h>
#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#endif

namespace test {
namespace {

ACCELERATOR_TEST("no call changes the caller's current device", "[gpu]") {
    if (ferry::devices<Acc>().size() < 2) {
        SKIP("there is only one device");
    }
    REQUIRE_NATIVE(SetDevice, 1);
    ferry::Queue<Acc> const queue;
    auto const values = upload(queue, counting(5'000'000));
    ferry::replay(queue, ferry::capture(queue, [&] { ferry::forEach(queue, 1, AddConstant{}, values, 1); }));
    CHECK(contents(queue, values)[0] == 1);
    REQUIRE_REFUSED(ferry::adopt(ferry::devices<Acc>()[1], values.data(), 1, ferry::keep), wrongDevice, "device 0");
    int current = 0;
    REQUIRE_NATIVE(GetDevice, &current);
    CHECK(current == 1);
    REQUIRE_NATIVE(SetDevice, 0);
}

/// A function of NVIDIA's driver, which the runtime has loaded.
template <class F>
F* driverCall(char const* name) {
    void* const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (library == nullptr) {
        SKIP("contexts are NVIDIA's");
    }
    return reinterpret_cast<F*>(dlsym(library, name));
}

/// Makes most kinds of call, and returns 1.
template <class Acc>
int useAllOf(ferry::Device<Acc> const& device) {
    ferry::Queue<Acc> const queue(device);
    auto const start = queue.record(ferry::timed);
    auto const values = upload(queue, counting(5'000'000));
    auto const pinned = ferry::allocate<int, ferry::PinnedMemory<Acc>>(device, 1);
    std::vector<int> ordinary(1);
    auto const adopted = ferry::adopt(ferry::host, ordinary.data(), 1, ferry::keep);
    auto const first = ferry::adopt(device, values.data(), 1, ferry::keep);
    ferry::replay(queue, ferry::capture(queue, [&] { ferry::forEach(queue, 1, AddConstant{}, values, 1); }));
    queue.native();
    ferry::hostTask(queue, [] {});
    ferry::memcpy(queue, adopted, first);
    auto const end = queue.record(ferry::timed);
    queue.wait();
    return ferry::elapsed(start, end) > 0 ? ordinary[0] : -1;
}

ACCELERATOR_TEST("a thread without a context can use the first device, and stays on it", "[gpu]") {
    auto* const getCurrent = driverCall<int(void**)>("cuCtxGetCurrent");
    void* context = &context;
    int result = 0;
    std::thread([&] {
        result = useAllOf(ferry::Device<Acc>{});
        getCurrent(&context);
    }).join();
    CHECK(result == 1);
    CHECK(context != nullptr);
}

// It needs a process of its own.
ACCELERATOR_TEST("using the second device opens no context on the first", "[.second]") {
    if (ferry::devices<Acc>().size() < 2) {
        SKIP("there is only one device");
    }
    auto* const getState = driverCall<int(int, unsigned*, int*)>("cuDevicePrimaryCtxGetState");
    CHECK(useAllOf(ferry::devices<Acc>()[1]) == 1);
    unsigned flags = 0;
    int active = -1;
    REQUIRE(getState(0, &flags, &active) == 0);
    CHECK(active == 0);
}

void resetDevice() {
    REQUIRE(static_cast<int>(NATIVE(DeviceReset)()) == 0);
}

/// Passes a value through more shared memory than a kernel gets without asking.
struct ThroughSharedMemory {
    using Items = ferry::Shape<1>;
    struct Shared {
        int values[15'000];
    };

    FERRY_FN void operator()(auto const& block, Shared& shared, Span<int> values) const {
        shared.values[values[1]] = values[0];
        block.sync();
        values[2] = shared.values[values[1]];
    }
};

// These need a process of their own.
ACCELERATOR_TEST("a device can be used again after a reset", "[.reset]") {
    driverCall<void()>("cuCtxGetId");
    ferry::Device<Acc> const device;
    for (int round = 0; round < 3; ++round) {
        {
            REQUIRE(useAllOf(device) == 1);
            ferry::Queue<Acc> const queue(device);
            auto const values = upload(queue, counting(1000));
            for (int launch = 0; launch < 10 + 20 * round; ++launch) { // the first leaves its trials unfinished
                ferry::forEach(queue, 1000, AddConstant{}, values, 1);
                REQUIRE(ferry::reduce(queue, values, 0) == 499'500 + 1000 * (launch + 1));
            }
            ferry::launch(queue, 1, ThroughSharedMemory{}, values);
            CHECK(ferry::valueAt(queue, values, 2) == 10 + 20 * round);
        }
        resetDevice();
    }
}

ACCELERATOR_TEST("what a device had before a reset is refused, and dropping it frees nothing", "[.reset]") {
    driverCall<void()>("cuCtxGetId");
    constexpr int size = 2'000'000;
    ferry::Device<Acc> const device;
    ferry::DeviceBuffer<int, 1, Acc> fresh;
    int* own = nullptr;
    {
        ferry::Queue<Acc> const queue;
        ferry::Queue<Acc> const shared;
        shared.native();
        auto const values = ferry::allocate<int>(device, size);
        REQUIRE_NATIVE(Malloc, &own, size * sizeof(int));
        auto const adopted = ferry::adopt(device, own, size, ferry::transfer);
        auto const image = ferry::allocateImage<int>(device, size / 1000);
        auto const add = [&] { ferry::forEach(queue, 1, AddConstant{}, values, 1); };
        auto const graph = ferry::capture(queue, add);
        std::vector<int> ordinary(size);
        ferry::memcpy(queue, values, ordinary);
        add();
        CHECK(ferry::reduce(queue, values, 0) == 1);
        queue.wait();

        auto const queuesAreRefused = [&] {
            REQUIRE_REFUSED((add(), queue.wait()), driver, "has been reset");
            REQUIRE_REFUSED((ferry::hostTask(shared, [] {}), shared.wait()), driver, "has been reset");
            REQUIRE_REFUSED((ferry::memcpy(queue, ordinary, values), queue.wait()), driver, "has been reset");
            REQUIRE_REFUSED((void)ferry::reduce(queue, values, 0), driver, "has been reset");
            REQUIRE_REFUSED(queue.record().wait(), driver, "has been reset");
        };
        resetDevice();
        queuesAreRefused();
        fresh = ferry::allocate<int>(device, size); // as a rule these two get the old addresses
        REQUIRE_NATIVE(Malloc, &own, size * sizeof(int));
        queuesAreRefused();
        ferry::Queue<Acc> const other;
        REQUIRE_REFUSED((ferry::replay(other, graph), other.wait()), driver, "has been reset");
        REQUIRE_REFUSED((ferry::memcpy(other, image, fresh.subView(0, size / 1000)), other.wait()), driver,
                        "has been reset");
    }
    ferry::trimPool(device);
    ferry::Queue<Acc> const queue;
    ferry::fill(queue, fresh, 1);
    CHECK(ferry::reduce(queue, fresh, 0) == size);
    REQUIRE_NATIVE(Free, own);
}

ACCELERATOR_TEST("a new queue refuses the buffers and events from before a reset", "[.reset]") {
    driverCall<void()>("cuCtxGetId");
    constexpr int size = 2'000'000;
    ferry::Device<Acc> const device;
    auto const ownMemory = [&] {
        int* own = nullptr;
        REQUIRE_NATIVE(Malloc, &own, size * sizeof(int));
        return ferry::adopt(device, own, size, ferry::keep);
    };
    std::vector<int> const ones(size, 1);
    ferry::Queue<Acc> const old;
    auto const values = ferry::allocate<int>(device, size, "values");
    auto const pinned = ferry::allocate<int, ferry::PinnedMemory<Acc>>(device, size);
    auto const adopted = ownMemory();
    auto const upload = ferry::capture(old, [&] { ferry::memcpy(old, values, ones); });
    auto const start = old.record(ferry::timed);
    auto const end = old.record(ferry::timed);
    old.wait();

    resetDevice();
    auto const adoptedAnew = ownMemory(); // before any other call could notice the reset
    auto const fresh = ferry::allocate<int>(device, size);
    ferry::Queue<Acc> const queue;
    ferry::fill(queue, fresh, 0);
    ferry::fill(queue, adoptedAnew, 0);
    REQUIRE_REFUSED(ferry::forEach(queue, size, AddConstant{}, values, 1), driver, "'values'", "has been reset");
    REQUIRE_REFUSED(ferry::fill(queue, adopted.subView(1, 10), 1), driver, "has been reset");
    REQUIRE_REFUSED(ferry::memcpy(queue, values, ones), driver, "has been reset");
    REQUIRE_REFUSED(ferry::memcpy(queue, fresh, pinned), driver, "has been reset");
    REQUIRE_REFUSED((void)ferry::reduce(queue, values, 0), driver, "has been reset");
    REQUIRE_REFUSED(ferry::replay(queue, upload), driver, "has been reset");
    REQUIRE_REFUSED((void)ferry::elapsed(start, end), driver, "has been reset");
    CHECK(ferry::reduce(queue, fresh, 0) == 0);
    CHECK(ferry::reduce(queue, adoptedAnew, 0) == 0);
}

ACCELERATOR_TEST("a CPU's queue refuses pinned memory as the first call after a reset", "[.reset]") {
    driverCall<void()>("cuCtxGetId");
    ferry::Queue<ferry::Serial> const queue;
    auto const pinned = ferry::allocate<int, ferry::PinnedMemory<Acc>>(ferry::Device<Acc>{}, 1000);
    resetDevice();
    REQUIRE_REFUSED((ferry::fill(queue, pinned, 1), queue.wait()), driver, "has been reset");
}

ACCELERATOR_TEST("makeAvailable does not take a buffer from before a reset for the one at its address", "[.reset]") {
    driverCall<void()>("cuCtxGetId");
    ferry::Device<Acc> const device;
    resetDevice(); // so that both are the first allocation of their context
    auto const stale = ferry::allocate<int>(device, 2'000'000);
    resetDevice();
    auto const fresh = ferry::allocate<int>(device, 2'000'000);
    ferry::Queue<Acc> const queue;
    REQUIRE_REFUSED(ferry::makeAvailable(queue, fresh, stale), driver, "has been reset");
    REQUIRE_REFUSED(ferry::makeAvailable(queue, stale, fresh), driver, "has been reset");
    REQUIRE_REFUSED(ferry::makeAvailable(queue, stale, stale), driver, "has been reset"); // whatever the addresses
}

ACCELERATOR_TEST("a buffer from before a reset is not exported", "[.reset]") {
#if __has_include(<dlpack/dlpack.h>)
    driverCall<void()>("cuCtxGetId");
    auto const stale = ferry::allocate<int>(ferry::Device<Acc>{}, 1000);
    resetDevice();
    REQUIRE_REFUSED((void)ferry::toDLPack<DLManagedTensor>(stale), driver, "has been reset");
#else
    SKIP("DLPack's header is not installed");
#endif
}

ACCELERATOR_TEST("a device reaches its peer again after either has been reset", "[.reset]") {
    driverCall<void()>("cuCtxGetId");
    auto const devices = ferry::devices<Acc>();
    if (devices.size() < 2 || !ferry::canZeroCopy(devices[0], ferry::allocate<int>(devices[1], 1))) {
        SKIP("there is no peer in reach");
    }
    for (int const which : {1, 0}) {
        REQUIRE_NATIVE(SetDevice, which);
        resetDevice();
        ferry::Queue<Acc> const there(devices[1]);
        auto const values = upload(there, counting(1));
        there.wait();
        ferry::Queue<Acc> const here(devices[0]);
        ferry::forEach(here, 1, AddConstant{}, values, 1);
        here.wait();
        CHECK(contents(there, values)[0] == 1);
    }
}

} // namespace
} // namespace test
