// Where ferry meets the application's own use of CUDA or HIP.
#include "support/native.hpp"

#include <memory>
#include <numeric>

namespace test {
namespace {

template <int Variant>
__global__ void nativeAdd(int* values, int size, int amount) {
    if (int const i = static_cast<int>(blockIdx.x * 256 + threadIdx.x); i < size) {
        values[i] += amount;
    }
}

template <int Variant = 0>
void addNatively(NATIVE(Stream_t) stream, int* values, int size, int amount) {
    nativeAdd<Variant><<<static_cast<unsigned>(size / 256 + 1), 256, 0, stream>>>(values, size, amount);
}

struct FirstLaunchOnAHeldStream : AddConstant {};

ACCELERATOR_TEST("the application's calls on an adopted stream are in order with host steps", "[gpu]") {
    NATIVE(Stream_t) stream = nullptr;
    REQUIRE_NATIVE(StreamCreateWithFlags, &stream, NATIVE(StreamNonBlocking));
    for (int const size : {100, 10'000'000}) {
        auto const queue = ferry::adoptQueue(ferry::Device<Acc>{}, stream, ferry::keep);
        std::vector<int> values(static_cast<std::size_t>(size));
        auto const device = ferry::allocate<int>(queue, size);
        Gate const gate(queue);
        ferry::hostTask(queue, [](Span<int> all) { std::fill(all.begin(), all.end(), 1); }, values);
        ferry::memcpy(queue, device, values);
        if (size > 100) { // the driver may make a first launch wait for the held stream
            addNatively(queue.native(), device.data(), size, 10);
        }
        CHECK(NATIVE(StreamQuery)(stream) == NATIVE(ErrorNotReady));
        gate.open();
        addNatively(stream, device.data(), size, size > 100 ? 0 : 10);
        ferry::forEach(queue, size, FirstLaunchOnAHeldStream{}, device, 100);
        ferry::memcpy(queue, values, device);
        REQUIRE_NATIVE(StreamSynchronize, stream);
        CHECK(allEqual(values, 111));
    }
    CHECK(ferry::adoptQueue(ferry::Device<Acc>{}, stream, ferry::transfer).native() == stream);
}

ACCELERATOR_TEST("shared streams wait for other queues, and pass errors on", "[gpu]") {
    std::vector<ferry::Queue<Acc>> const queues(3);
    ferry::Queue<ferry::Serial> const cpu;
    queues[1].native();
    queues[2].native();
    auto const values = upload(queues[0], std::vector<int>(5'000'000, 1));
    queues[1].waitFor(queues[0].record());
    addNatively<1>(queues[1].native(), values.data(), 5'000'000, 1);
    {
        Gate const gate(cpu);
        ferry::hostTask(cpu, [] { throw std::domain_error("on the CPU"); });
        queues[1].waitFor(cpu.record());
        queues[2].waitFor(queues[1].record());
        CHECK(staysHeld(queues[2]));
    }
    CHECK_THROWS_AS(queues[2].wait(), std::domain_error);
    CHECK(allEqual(contents(queues[2], values), 2));
    auto const event = queues[2].record();
    REQUIRE_NATIVE(EventSynchronize, event.native());
}

ACCELERATOR_TEST("native calls are enqueued behind host steps, and captured", "[gpu]") {
    ferry::Queue<Acc> const queue;
    auto const add = [](ferry::NativeQueue<Acc> stream, Span<int> values) {
        addNatively(stream, values.data(), 64, 5);
    };
    Gate const gate(queue);
    auto const values = upload(queue, std::vector<int>(64, 1));
    ferry::enqueueNative(queue, "add", add, values);
    gate.open();
    auto const graph = ferry::capture(queue, [&] { ferry::enqueueNative(queue, "add", add, values); });
    ferry::replay(queue, graph);
    ferry::replay(queue, graph);
    CHECK(allEqual(contents(queue, values), 16));
    ferry::enqueueNative(queue, "misuse", [&](ferry::NativeQueue<Acc> /*stream*/) { ferry::fill(queue, values, 0); });
    REQUIRE_REFUSED(queue.wait(), deadlock, "native calls only");
}

struct FirstLaunchInANativeCapture : AddConstant {};

ACCELERATOR_TEST("kernels, fills, copies and forks work in the application's own capture", "[gpu]") {
    ferry::Queue<Acc> const queue;
    ferry::Queue<Acc> const side;
    auto const a = upload(queue, std::vector<int>(64, 0));
    auto const b = ferry::allocate<int>(queue, 64);
    auto const pinned = ferry::allocate<int, ferry::PinnedMemory<Acc>>(queue.device(), 64);
    auto dropped = ferry::allocate<int>(queue.device(), 64);
    ferry::fill(queue, dropped, 0);
    ferry::fill(side, ferry::allocate<int>(side, 4), 0);
    auto* const stream = queue.native();
    REQUIRE_NATIVE(StreamBeginCapture, stream, NATIVE(StreamCaptureModeGlobal));
    ferry::fork(queue, {side});
    ferry::fill(side, b, 10);
    ferry::forEach(queue, 64, FirstLaunchInANativeCapture{}, a, 1);
    ferry::join(queue, {side});
    ferry::forEach(queue, 64, AddInto{}, a, b);
    ferry::memcpy(queue, pinned, a);
    dropped = {};
    REQUIRE_REFUSED(queue.wait(), invalidCapture, "wait");
    REQUIRE_REFUSED(ferry::hostTask(queue, [] {}), invalidCapture, "hostTask");
    REQUIRE_REFUSED(ferry::memcpy(queue, a, counting(64)), invalidCapture, "memcpy");
    NATIVE(Graph_t) graph = nullptr;
    NATIVE(GraphExec_t) executable = nullptr;
    REQUIRE_NATIVE(StreamEndCapture, stream, &graph);
    REQUIRE_NATIVE(GraphInstantiateWithFlags, &executable, graph, 0);
    for (int i = 0; i < 3; ++i) {
        REQUIRE_NATIVE(GraphLaunch, executable, stream);
    }
    queue.wait();
    side.wait();
    CHECK(pinned[63] == 33);
    REQUIRE_NATIVE(GraphExecDestroy, executable);
    REQUIRE_NATIVE(GraphDestroy, graph);
}

ACCELERATOR_TEST("adopt asks the driver what a pointer is", "[gpu]") {
    ferry::Queue<Acc> const queue;
    auto const device = queue.device();
    int* raw = nullptr;
    REQUIRE_NATIVE(Malloc, reinterpret_cast<void**>(&raw), 4000);
    std::vector<int> ordinary(4);
    REQUIRE_REFUSED(ferry::adopt(device, ordinary.data(), 4, ferry::transfer), invalidArgument, "ordinary host");
    REQUIRE_REFUSED(ferry::adopt<ferry::PinnedMemory<Acc>>(device, raw, 4, ferry::transfer), invalidArgument,
                    "device memory");
    REQUIRE_REFUSED(ferry::adopt(ferry::host, raw, 4, ferry::transfer), invalidArgument, "device memory");
    REQUIRE_REFUSED(ferry::adopt(device, raw + 1, 1000, ferry::transfer), outOfBounds, "4 bytes past");
    auto const managed = ferry::allocate<int, ferry::ManagedMemory<Acc>>(device, 4);
    ferry::fill(queue, ferry::adopt<ferry::ManagedMemory<Acc>>(device, managed.data(), 4, ferry::keep), 6);
    CHECK(managed[3] == 6);
    ferry::fill(queue, ferry::adopt(device, raw, 1000, ferry::transfer), 1);
    CHECK(eventually([&] {
        return ferry::detail::Internals::of(device).streams->pointerInspector()->inspect(raw).kind !=
               ferry::MemoryKind::device;
    }));
}

struct SpinUntilSet {
    FERRY_FN void operator()(Index /*i*/, Span<int> flag) const {
        while (ferry::atomicLoad(flag[0]) == 0) {
        }
    }
};

ACCELERATOR_TEST("while a kernel runs, drops on its device hold up no launch", "[gpu]") {
    if (smallOnly()) {
        SKIP("the sanitizer runs one kernel at a time");
    }
    ferry::Queue<Acc> const busy;
    ferry::Queue<Acc> const other;
    auto const flag = ferry::allocate<int, ferry::MappedMemory<Acc>>(busy.device(), 1);
    auto const values = upload(other, std::vector<int>{0});
    auto plain = ferry::allocate<char>(busy.device(), 1 << 24);
    ferry::forEach(other, 1, AddConstant{}, values, 0);
    other.wait();
    flag[0] = 0;
    ferry::forEach(busy, 1, SpinUntilSet{}, flag);
    plain = {};
    CHECK(staysHeld(busy));
    ferry::forEach(other, 1, AddConstant{}, values, 1);
    CHECK(contents(other, values)[0] == 1);
    ferry::atomicExchange(flag[0], 1, ferry::Scope::system);
}

ACCELERATOR_TEST("making and dropping queues waits for no kernel and no hold", "[gpu]") {
    if (smallOnly()) {
        SKIP("the sanitizer runs one kernel at a time");
    }
    ferry::Queue<Acc> const busy;
    ferry::Queue<Acc> const held;
    auto const flag = ferry::allocate<int, ferry::MappedMemory<Acc>>(busy.device(), 1);
    held.native();
    flag[0] = 1;
    ferry::forEach(busy, 1, SpinUntilSet{}, flag); // loads the kernel
    ferry::hostTask(held, [] {});                  // allocates what a hold needs
    busy.wait();
    held.wait();
    flag[0] = 0;
    ferry::forEach(busy, 1, SpinUntilSet{}, flag);
    Gate const gate(held);
    std::atomic<bool> done{false};
    std::thread maker([&] {
        {
            std::vector<ferry::Queue<Acc>> const queues(1000);
            for (std::size_t i = 0; i < 100; ++i) { // these get a stream
                queues[i].native();
            }
        }
        done = true;
    });
    CHECK(eventually([&] { return done.load(); }));
    ferry::atomicExchange(flag[0], 1, ferry::Scope::system);
    gate.open();
    maker.join();
}

ACCELERATOR_TEST("host memory that is registered in part is adopted and copied", "[gpu]") {
    constexpr std::size_t page = 65536 / sizeof(int); // whole pages on any host
    ferry::Queue<Acc> const queue;
    for (std::size_t const pages :
         {std::size_t{8}, std::size_t{128}}) { // the runtime copies one, and staging the other
        for (std::size_t const first : {std::size_t{0}, pages / 2, pages - 1}) {
            CAPTURE(pages, first);
            auto const size = static_cast<ferry::Index>(pages * page);
            std::unique_ptr<int, void (*)(void*)> const memory(
                static_cast<int*>(std::aligned_alloc(page * sizeof(int), pages * page * sizeof(int))), std::free);
            int* const values = memory.get();
            std::iota(values, values + size, 0);
            REQUIRE_NATIVE(HostRegister, values + first * page, page * sizeof(int), 0);
            auto const there = ferry::allocate<int>(queue.device(), size);
            auto const roundTrip = [&](auto const& here) {
                ferry::memcpy(queue, there, here);
                ferry::forEach(queue, size, AddConstant{}, there, 1);
                queue.wait();
                ferry::memcpy(queue, here, there);
                queue.wait();
            };
            roundTrip(ferry::adopt<ferry::HostMemory>(queue.device(), values, size, ferry::keep));
            roundTrip(ferry::view(values, size));
            CHECK_THROWS_AS(ferry::adopt<ferry::PinnedMemory<Acc>>(queue.device(), values, size, ferry::keep),
                            ferry::Error);
            REQUIRE_NATIVE(HostUnregister, values + first * page);
            std::vector<int> expected(pages * page);
            std::iota(expected.begin(), expected.end(), 2);
            CHECK(std::equal(expected.begin(), expected.end(), values));
        }
    }
}

ACCELERATOR_TEST("native events are reused, and timed ones stay timed", "[gpu]") {
    ferry::Queue<Acc> const queue;
    std::vector<ferry::NativeEvent<Acc>> seen;
    for (int i = 0; i < 200; ++i) {
        auto const plain = queue.record();
        auto const start = queue.record(ferry::timed);
        auto const end = queue.record(ferry::timed);
        queue.wait();
        REQUIRE(ferry::elapsed(start, end) >= 0);
        REQUIRE(plain.native() != start.native());
        seen.push_back(plain.native());
    }
    std::sort(seen.begin(), seen.end());
    CHECK(std::unique(seen.begin(), seen.end()) - seen.begin() < 10);
}

} // namespace
} // namespace test
