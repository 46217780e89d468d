// Memory that the application allocates with Level Zero. It runs on mock.cpp, which counts the calls of zeMemFree.
#include <catch2/generators/catch_generators.hpp>
#include <level_zero/ze_api.h>
#include <sycl/ext/oneapi/backend/level_zero.hpp>

#include "support/support.hpp"

#include <optional>

namespace {

using ferry::Index;
using ferry::MemoryKind;
using ferry::Sycl;

constexpr auto levelZero = sycl::backend::ext_oneapi_level_zero;
constexpr Index size = 50; // no whole number of pages

/// The application's side, which uses nothing of ferry's.
class Application {
public:
    explicit Application(sycl::queue queue) : queue_(std::move(queue)) {
        void* function = nullptr;
        REQUIRE(zeDriverGetExtensionFunctionAddress(sycl::get_native<levelZero>(queue_.get_device().get_platform()),
                                                    "mockCountFrees", &function) == ZE_RESULT_SUCCESS);
        frees = reinterpret_cast<decltype(frees)>(function);
    }

    /// Holds 0, 1, 2 and so on.
    int* allocate(MemoryKind kind) {
        ze_device_mem_alloc_desc_t const onDevice{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, nullptr, 0, 0};
        ze_host_mem_alloc_desc_t const onHost{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, nullptr, 0};
        auto* const device = sycl::get_native<levelZero>(queue_.get_device());
        void* memory = nullptr;
        ze_result_t const result =
            kind == MemoryKind::device    ? zeMemAllocDevice(context(), &onDevice, bytes, 64, device, &memory)
            : kind == MemoryKind::managed ? zeMemAllocShared(context(), &onDevice, &onHost, bytes, 64, device, &memory)
                                          : zeMemAllocHost(context(), &onHost, bytes, 64, &memory);
        REQUIRE(result == ZE_RESULT_SUCCESS);
        std::vector<int> const values = test::counting(size);
        queue_.memcpy(memory, values.data(), bytes).wait();
        return static_cast<int*>(memory);
    }

    std::vector<int> read(int const* memory) {
        std::vector<int> values(size);
        queue_.memcpy(values.data(), memory, bytes).wait();
        return values;
    }

    /// Frees `memory`, which nobody may have tried before.
    void freeOwn(int* memory) {
        CHECK(frees(memory) == 0);
        CHECK(zeMemFree(context(), memory) == ZE_RESULT_SUCCESS);
    }

    /// Waits for a call of zeMemFree, and returns their number.
    int awaitFrees(int const* memory) const {
        test::eventually([&] { return frees(memory) != 0; });
        return frees(memory);
    }

    int (*frees)(void const*) = nullptr;

private:
    static constexpr std::size_t bytes = size * sizeof(int);

    ze_context_handle_t context() const { return sycl::get_native<levelZero>(queue_.get_context()); }

    sycl::queue queue_;
};

struct Fixture {
    Application application{sycl::queue{}};
    ferry::Device<Sycl> const device;
    ferry::Queue<Sycl> const queue{device};

    /// Calls `f(Space{}, memory)` with new memory, once for each space that Level Zero has.
    template <class F>
    void inEachSpace(F const& f) {
        auto const kind = GENERATE(MemoryKind::device, MemoryKind::managed, MemoryKind::pinned, MemoryKind::mapped);
        CAPTURE(kind);
        int* const memory = application.allocate(kind);
        kind == MemoryKind::device    ? f(ferry::DeviceMemory<Sycl>{}, memory)
        : kind == MemoryKind::managed ? f(ferry::ManagedMemory<Sycl>{}, memory)
        : kind == MemoryKind::pinned  ? f(ferry::PinnedMemory<Sycl>{}, memory)
                                      : f(ferry::MappedMemory<Sycl>{}, memory);
    }

    /// Waits until ferry has freed some memory that is dropped now, and so has had its turn to free any other.
    void settle() {
        queue.wait();
        int* const last = application.allocate(MemoryKind::device);
        (void)ferry::adopt(device, last, size, ferry::transfer);
        REQUIRE(application.awaitFrees(last) == 1);
    }
};

} // namespace

TEST_CASE_METHOD(Fixture, "the last handle of kept memory waits, and frees nothing") {
    inEachSpace([&]<class Space>(Space, int* memory) {
        auto kept = std::optional(ferry::adopt<Space>(device, memory, size, ferry::keep));
        CHECK(test::contents(queue, *kept) == test::counting(size));

        std::atomic<bool> dropped = false;
        std::jthread dropping;
        test::Gate const gate(queue);
        ferry::memcpy(queue, *kept, test::counting(size, 5));
        dropping = std::jthread([&] { kept.reset(), dropped = true; });
        CHECK_FALSE(test::eventually([&] { return dropped.load(); }, std::chrono::milliseconds(30)));
        gate.open();
        dropping.join();
        CHECK(application.read(memory) == test::counting(size, 5));
        settle();
        application.freeOwn(memory);
    });
}

TEST_CASE_METHOD(Fixture, "transferred memory is dropped at once, and freed once after its work") {
    inEachSpace([&]<class Space>(Space, int* memory) {
        std::vector<int> copy(size);
        test::Gate const gate(queue);
        ferry::memcpy(queue, copy, ferry::adopt<Space>(device, memory, size, ferry::transfer));
        CHECK(test::staysHeld(queue));
        CHECK(application.frees(memory) == 0);
        gate.open();
        settle();
        CHECK(copy == test::counting(size));
        CHECK(application.awaitFrees(memory) == 1);
    });
}

TEST_CASE_METHOD(Fixture, "memory is freed once if it is transferred with no extent, or as host memory") {
    inEachSpace([&]<class Space>(Space, int* memory) {
        (void)ferry::adopt<Space>(device, memory, 0, ferry::transfer);
        settle();
        CHECK(application.awaitFrees(memory) == 1);
    });
    int* const pinned = application.allocate(MemoryKind::pinned);
    (void)ferry::adopt<ferry::HostMemory>(device, pinned, size, ferry::transfer);
    settle();
    CHECK(application.awaitFrees(pinned) == 1);
}

TEST_CASE_METHOD(Fixture, "the handles of a queue allocate what can be adopted") {
    auto* const context = sycl::get_native<sycl::backend::ext_oneapi_level_zero>(queue.native()->get_context());
    auto* const gpu = sycl::get_native<sycl::backend::ext_oneapi_level_zero>(queue.native()->get_device());
    ze_device_mem_alloc_desc_t const plain{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, nullptr, 0, 0};
    void* memory = nullptr;
    if (zeMemAllocDevice(context, &plain, size * sizeof(int), alignof(int), gpu, &memory) == ZE_RESULT_SUCCESS) {
        auto const values = ferry::adopt(queue.device(), static_cast<int*>(memory), size, ferry::transfer);
        ferry::fill(queue, values, 0);
    }
    settle();
    CHECK(application.awaitFrees(static_cast<int*>(memory)) == 1);
}

TEST_CASE_METHOD(Fixture, "a deleter takes the place of zeMemFree") {
    int* const memory = application.allocate(MemoryKind::device);
    auto const calls = std::make_shared<std::atomic<int>>(0);
    (void)ferry::adopt(device, memory, size, ferry::transfer, [calls](int*) { ++*calls; });
    test::eventually([&] { return *calls != 0; });
    settle();
    CHECK(*calls == 1);
    application.freeOwn(memory);
}

TEST_CASE_METHOD(Fixture, "memory of SYCL's own pool goes back to the pool") {
    auto* const memory = sycl::malloc_device<int>(size, sycl::queue{});
    (void)ferry::adopt(device, memory, size, ferry::transfer);
    settle();
    CHECK(application.frees(memory) == 0);
}

TEST_CASE_METHOD(Fixture, "a context writes the latest contents back to kept memory, and frees what is transferred") {
    ferry::Queue<ferry::Checked> const elsewhere;
    ferry::Context const context{device, elsewhere.device()};
    bool const kept = GENERATE(true, false);
    inEachSpace([&]<class Space>(Space, int* memory) {
        {
            auto const shared = kept ? context.adopt<Space>(device, memory, size, ferry::keep)
                                     : context.adopt<Space>(device, memory, size, ferry::transfer);
            std::vector<int> seen(size);
            ferry::memcpy(elsewhere, seen, ferry::readOnly(shared));
            elsewhere.wait();
            CHECK(seen == test::counting(size));
            ferry::memcpy(elsewhere, ferry::overwrite(shared), test::counting(size, 7));
        }
        if (kept) {
            CHECK(application.read(memory) == test::counting(size, 7));
        }
        elsewhere.wait();
        settle();
        if (kept) {
            application.freeOwn(memory);
        } else {
            CHECK(application.awaitFrees(memory) == 1);
        }
    });
}

TEST_CASE_METHOD(Fixture, "memory that is too short is refused, and stays the caller's") {
    inEachSpace([&]<class Space>(Space, int* memory) {
        REQUIRE_REFUSED(ferry::adopt<Space>(device, memory, size + 1, ferry::transfer), outOfBounds, "4 bytes past");
        REQUIRE_REFUSED(ferry::adopt<Space>(device, memory + 2, size, ferry::transfer), outOfBounds, "8 bytes past");
        REQUIRE_REFUSED(ferry::adopt<Space>(device, memory, {2, 10}, {size, 1}, ferry::transfer), outOfBounds, "past");
        CHECK(test::contents(queue, ferry::adopt<Space>(device, memory + 2, size - 2, ferry::keep)) ==
              test::counting(size - 2, 2));
        settle();
        application.freeOwn(memory);
    });
}

TEST_CASE_METHOD(Fixture, "memory of another kind is refused, and stays the caller's") {
    int* const onDevice = application.allocate(MemoryKind::device);
    int* const shared = application.allocate(MemoryKind::managed);
    int* const onHost = application.allocate(MemoryKind::pinned);
    std::vector<int> ordinary(size);
    REQUIRE_REFUSED(ferry::adopt(device, shared, size, ferry::transfer), invalidArgument, "is managed");
    REQUIRE_REFUSED(ferry::adopt(device, onHost, size, ferry::transfer), invalidArgument, "is pinned");
    REQUIRE_REFUSED(ferry::adopt(device, ordinary.data(), size, ferry::transfer), invalidArgument, "is ordinary");
    REQUIRE_REFUSED(ferry::adopt<ferry::HostMemory>(device, onDevice, size, ferry::transfer), invalidArgument,
                    "is device");
    REQUIRE_REFUSED(ferry::adopt<ferry::ManagedMemory<Sycl>>(device, onDevice, size, ferry::transfer), invalidArgument,
                    "is device");
    REQUIRE_REFUSED(ferry::adopt<ferry::MappedMemory<Sycl>>(device, shared, size, ferry::transfer), invalidArgument,
                    "is managed");
    settle();
    for (int* const memory : {onDevice, shared, onHost}) {
        application.freeOwn(memory);
    }
}

TEST_CASE_METHOD(Fixture, "memory of another context is refused, and stays the caller's") {
    sycl::device const gpu;
    Application stranger{sycl::queue{sycl::context{gpu}, gpu}};
    std::swap(application, stranger);
    inEachSpace([&]<class Space>(Space, int* memory) {
        std::swap(application, stranger);
        REQUIRE_REFUSED(ferry::adopt<Space>(device, memory, size, ferry::transfer), invalidArgument, "another context");
        settle();
        CHECK(stranger.read(memory) == test::counting(size));
        stranger.freeOwn(memory);
    });
}

TEST_CASE_METHOD(Fixture, "a kernel that needs double is an error on a device without it") {
    auto const values = ferry::allocate<float>(queue, 1);
    auto const tenth = [] FERRY_FN(Index i, ferry::Span<float> all) { all[i] = static_cast<float>(all[i] * 0.1); };
    REQUIRE_REFUSED((ferry::forEach(queue, 1, tenth, values), queue.wait()), limitExceeded, "no double");
}

// It needs a process in which ferry has no devices yet.
TEST_CASE("the application's Level Zero context becomes ferry's", "[.context]") {
    sycl::device const gpu;
    ze_context_desc_t const plain{ZE_STRUCTURE_TYPE_CONTEXT_DESC, nullptr, 0};
    ze_context_handle_t native = nullptr;
    REQUIRE(zeContextCreate(sycl::get_native<levelZero>(gpu.get_platform()), &plain, &native) == ZE_RESULT_SUCCESS);
    auto const context = sycl::make_context<levelZero>({native, {gpu}, sycl::ext::oneapi::level_zero::ownership::keep});
    ferry::adoptSyclContext(context);

    ferry::Queue<Sycl> const queue;
    Application application{sycl::queue{context, gpu}};
    int* const memory = application.allocate(MemoryKind::device);
    CHECK(test::contents(queue, ferry::adopt(queue.device(), memory, size, ferry::transfer)) == test::counting(size));
    CHECK(application.awaitFrees(memory) == 1);

    int* const foreign = Application{sycl::queue{}}.allocate(MemoryKind::device);
    REQUIRE_REFUSED(ferry::adopt(queue.device(), foreign, size, ferry::keep), invalidArgument, "another context");
}
