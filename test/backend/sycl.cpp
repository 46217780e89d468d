// What only SYCL has: its handles, its kinds of memory, and proof that work runs on the device.
#include "support/support.hpp"
#include "support/watchdog.hpp"

#include <ferry/algorithm.hpp>

namespace test {
namespace {

using ferry::Sycl;
namespace experimental = sycl::ext::oneapi::experimental;

/// Whether the caller is code that was compiled for the device.
bool inKernel() {
    return FERRY_DETAIL_SYCL_PASS;
}

ACCELERATOR_TEST("the functions given to algorithms run in SYCL kernels", "[sycl]") {
    ferry::Queue<Acc> const queue;
    auto const values = upload(queue, counting(5000));
    auto const out = ferry::allocate<int>(queue, 5000);
    auto const add = [](int a, int b) { return inKernel() ? a + b : -1; };
    CHECK(ferry::reduce(queue, values, 0, add) == 4999 * 2500);
    ferry::inclusiveScan(queue, out, values, add);
    CHECK(ferry::valueAt(queue, out, 4999) == 4999 * 2500);
    CHECK(ferry::copyIf(queue, out, values, [](int value) { return inKernel() && value % 10 == 0; }) == 500);
    ferry::sort(queue, values, [](int a, int b) { return inKernel() ? b < a : a < b; });
    CHECK(ferry::valueAt(queue, values, 0) == 4999);
}

// While a queue records, SYCL runs nothing and refuses to wait, and ferry refuses whatever needs the host.
ACCELERATOR_TEST("algorithms and patterns are nothing but commands of the SYCL queue", "[sycl]") {
    ferry::Queue<Acc> const queue;
    auto const keys = upload(queue, std::vector{2, 0, 1, 2, 0, 2});
    auto const offsets = upload(queue, std::vector(4, -1));
    auto const order = upload(queue, std::vector(6, -1));
    auto const sorted = upload(queue, std::vector(6, -1));
    auto const sums = upload(queue, std::vector(3, -1));
    auto const total = upload(queue, std::vector{-1});
    queue.wait();

    sycl::queue& native = *queue.native();
    experimental::command_graph graph(native);
    graph.begin_recording(native);
    ferry::binBy(queue, offsets, order, keys);
    ferry::gather(queue, sorted, keys, order);
    ferry::reduceAlong(queue, sums, sorted.reshape({3, 2}), 1, 0);
    ferry::reduce(queue, total, sums, 0, ferry::Plus{});
    REQUIRE_REFUSED(ferry::hostTask(queue, [] {}), invalidCapture, "hostTask");
    graph.end_recording();
    CHECK(contents(queue, offsets) == std::vector(4, -1));
    CHECK(contents(queue, total) == std::vector{-1});

    native.ext_oneapi_graph(graph.finalize()).wait();
    CHECK(contents(queue, offsets) == std::vector{0, 2, 3, 6});
    CHECK(contents(queue, order) == std::vector{1, 4, 2, 0, 3, 5});
    CHECK(contents(queue, sums) == std::vector{0, 3, 4});
    CHECK(contents(queue, total) == std::vector{7});
}

ACCELERATOR_TEST("the memory spaces are the kinds of unified shared memory", "[sycl]") {
    using Usm = sycl::usm::alloc;
    ferry::Queue<Acc> const queue;
    auto const kindOf = [&](auto const& buffer) {
        return sycl::get_pointer_type(buffer.data(), queue.native()->get_context());
    };
    CHECK(kindOf(ferry::allocate<int>(queue, 9)) == Usm::device);
    CHECK(kindOf(ferry::allocate<int, ferry::PinnedMemory<Acc>>(queue, 9)) == Usm::host);
    CHECK(kindOf(ferry::allocate<int, ferry::MappedMemory<Acc>>(queue, 9)) == Usm::host);
    CHECK(kindOf(ferry::allocate<int, ferry::ManagedMemory<Acc>>(queue, 9)) == Usm::shared);
    CHECK(kindOf(ferry::allocate<int, ferry::HostMemory>(queue, 9)) == Usm::unknown);
    CHECK(sycl::device::get_devices().at(queue.device().native()) == queue.native()->get_device());
}

ACCELERATOR_TEST("the application's memory is adopted, unless it has another kind or context", "[sycl]") {
    ferry::Queue<Acc> const queue;
    sycl::queue own;
    int* const memory = sycl::malloc_device<int>(4, own);
    own.fill(memory, 5, 4).wait();
    REQUIRE_REFUSED(ferry::adopt<ferry::ManagedMemory<Acc>>(queue.device(), memory, 4, ferry::transfer),
                    invalidArgument, "is device memory");
    {
        auto const buffer = ferry::adopt(queue.device(), memory, 4, ferry::transfer);
        ferry::forEach(queue, 4, AddConstant{}, buffer, 2);
        CHECK(contents(queue, buffer) == std::vector(4, 7));
    }
    queue.wait();
    CHECK(eventually([&] { return sycl::get_pointer_type(memory, own.get_context()) == sycl::usm::alloc::unknown; }));

    sycl::context const other(own.get_device());
    int* const foreign = sycl::malloc_device<int>(4, own.get_device(), other);
    REQUIRE_REFUSED(ferry::adopt(queue.device(), foreign, 4, ferry::transfer), invalidArgument, "not device memory");
    sycl::free(foreign, other);
}

ACCELERATOR_TEST("an adopted queue keeps the application's commands and ferry's in order", "[sycl]") {
    sycl::queue own(sycl::property::queue::in_order{});
    int* const data = sycl::malloc_device<int>(100, own);
    own.parallel_for(100, [=](sycl::id<1> i) { data[i] = 1; });

    ferry::Queue const queue = ferry::adoptQueue(ferry::Device<Sycl>(), &own, ferry::keep);
    auto const values = ferry::adopt(queue.device(), data, 100, ferry::transfer);
    ferry::forEach(queue, 100, [] FERRY_FN(Index i, Span<int> x) { x[i] += 2; }, values);

    Gate const gate(queue);
    std::vector<int> seen(100);
    ferry::memcpy(queue, seen, values);
    sycl::event const doubled = own.parallel_for(100, [=](sycl::id<1> i) { data[i] *= 2; });
    CHECK(staysHeld(queue));
    CHECK(doubled.get_info<sycl::info::event::command_execution_status>() !=
          sycl::info::event_command_status::complete);
    gate.open();
    own.wait();
    CHECK(seen == std::vector(100, 3));
    CHECK(contents(queue, values) == std::vector(100, 6));
}

ACCELERATOR_TEST("a queue that is out of order, or of another context, is refused", "[sycl]") {
    ferry::Device<Acc> const device;
    sycl::queue unordered;
    sycl::context const other(unordered.get_device());
    sycl::queue foreign(other, unordered.get_device(), sycl::property::queue::in_order{});
    REQUIRE_REFUSED(ferry::adoptQueue(device, &unordered, ferry::keep), invalidArgument, "in_order");
    REQUIRE_REFUSED(ferry::adoptQueue(device, nullptr, ferry::keep), invalidArgument, "in_order");
    REQUIRE_REFUSED(ferry::adoptQueue(device, &foreign, ferry::keep), wrongDevice, "adoptSyclContext");
    REQUIRE_REFUSED(ferry::adoptSyclContext(other), wrongDevice, "already");
    CHECK_NOTHROW(ferry::adoptSyclContext(unordered.get_context()));
}

TEST_CASE("the application's own context becomes ferry's", "[.sycl-context]") {
    if (sycl::device::get_devices().empty()) {
        SKIP("there is no device");
    }
    sycl::device const device;
    sycl::context const context(device);
    sycl::queue own(context, device, sycl::property::queue::in_order{});
    ferry::adoptSyclContext(context);
    auto const queue = ferry::adoptQueue(ferry::Device<Sycl>(), &own, ferry::keep);
    auto const values = ferry::adopt(queue.device(), sycl::malloc_device<int>(3, own), 3, ferry::transfer);
    ferry::fill(queue, values, 4);
    CHECK(contents(queue, values) == std::vector(3, 4));
    CHECK(ferry::Queue<Sycl>().native()->get_context() == context);
}

ACCELERATOR_TEST("native calls and events get SYCL's handles", "[sycl]") {
    ferry::Queue<Acc> const queue;
    auto const values = upload(queue, counting(4));
    ferry::enqueueNative(
        queue, "triple",
        [](sycl::queue* native, Span<int> x) { native->parallel_for(4, [=](sycl::id<1> i) { x.data()[i] *= 3; }); },
        values);
    auto const done = queue.record();
    std::vector<int> seen(4);
    sycl::queue().copy(values.data(), seen.data(), 4, *done.native()).wait();
    CHECK(seen == std::vector{0, 3, 6, 9});
}

ACCELERATOR_TEST("a held queue may wait for the work behind another's host task", "[sycl]") {
    Watchdog const watchdog("two held queues");
    ferry::Queue<Acc> const first;
    ferry::Queue<Acc> const second;
    auto const count = upload(second, std::vector{0});
    first.native();
    second.native();
    Gate const gate(first);
    gate.awaitEntry();
    ferry::hostTask(second, [] {});
    ferry::forEach(second, 1, AddConstant{}, count, 1);
    CHECK(contents(second, count) == std::vector{1});
}

struct LookUp {
    int table[5000];
    FERRY_FN void operator()(Index i, Span<int> out) const { out[i] += table[i]; }
};

ACCELERATOR_TEST("a kernel may be larger than the device's parameters", "[sycl]") {
    ferry::Queue<Acc> const queue;
    auto const out = upload(queue, std::vector(5000, 0));
    LookUp kernel{};
    std::iota(std::begin(kernel.table), std::end(kernel.table), 0);
    ferry::forEach(queue, 5000, kernel, out);
    std::fill(std::begin(kernel.table), std::end(kernel.table), 7);
    ferry::forEach(queue, 5000, kernel, out);
    CHECK(contents(queue, out) == counting(5000, 7));
}

/// No device is both, so each lacks an aspect, as an Arc lacks double.
[[sycl::device_has(sycl::aspect::cpu, sycl::aspect::gpu)]] int impossible() {
    return 1;
}

ACCELERATOR_TEST("a kernel that the device cannot run is an error that names it, and others go on", "[sycl]") {
    ferry::Queue<Acc> const queue;
    auto const out = upload(queue, std::vector{0});
    queue.wait();
    auto const launch = [&] {
        ferry::forEach(queue, ferry::Over(1).name("needy"), [](Index i, Span<int> x) { x[i] = impossible(); }, out);
        queue.wait();
    };
    CHECK(refusal(launch, ErrorCode::limitExceeded, {"'needy'", "aspect"}) == "ok");
    ferry::forEach(queue, 1, AddConstant{}, out, 5);
    CHECK(contents(queue, out) == std::vector{5});
}

void enqueueFailure(ferry::Queue<Sycl> const& queue) {
    ferry::enqueueNative(queue, "fails", [](sycl::queue* native) {
        native->submit([](sycl::handler& handler) {
            handler.host_task([] { throw sycl::exception(sycl::errc::runtime, "the task gave up"); });
        });
    });
}

ACCELERATOR_TEST("a wait throws SYCL's asynchronous error once, though the work was seen to be done", "[sycl]") {
    ferry::Queue<Acc> const queue;
    enqueueFailure(queue);
    SECTION("the queue's") {
        REQUIRE(eventually([&] { return queue.idle(); }));
        REQUIRE_REFUSED(queue.wait(), driver, "the task gave up");
    }
    SECTION("an event's") {
        auto const event = queue.record();
        REQUIRE(eventually([&] { return event.done(); }));
        REQUIRE_REFUSED(event.wait(), driver, "the task gave up");
    }
    CHECK_NOTHROW(queue.wait());
}

ACCELERATOR_TEST("the wait that ends a borrow leaves SYCL's asynchronous error to the queue", "[sycl]") {
    ferry::Queue<Acc> const queue;
    std::vector<int> const values = counting(4);
    {
        auto const borrowed = ferry::makeAvailable(queue, values);
        auto const copy = ferry::allocate<int>(queue, 4);
        queue.wait();
        enqueueFailure(queue);
        ferry::transform(queue, copy, [](int value) { return value + 1; }, borrowed);
    }
    REQUIRE_REFUSED(queue.wait(), driver, "the task gave up");
    CHECK_NOTHROW(queue.wait());
}

} // namespace
} // namespace test
