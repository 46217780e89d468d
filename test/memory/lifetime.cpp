#include "support/support.hpp"

#include <fstream>
#include <optional>

namespace test {
namespace {

ACCELERATOR_TEST("a dropped source and a temporary container still arrive", "[memory]") {
    ferry::Queue<Acc> const queue;
    auto const first = ferry::allocate<int>(queue, 5000);
    ferry::DeviceBuffer<int, 1, Acc> second;
    {
        Gate const gate(queue);
        auto source = ferry::allocate<int>(ferry::host, 5000);
        std::fill(source.begin(), source.end(), 1);
        ferry::memcpy(queue, first, source.subView(0, 5000));
        source = {};
        second = ferry::makeAvailable(queue, std::vector<int>(5000, 2));
        auto const scribble = ferry::allocate<int>(ferry::host, 5000);
        std::fill(scribble.begin(), scribble.end(), -1);
        std::vector<int> const more(5000, -1);
    }
    CHECK(allEqual(contents(queue, first), 1));
    CHECK(allEqual(contents(queue, second), 2));
}

ACCELERATOR_TEST("memory in use on a second queue is not reused on the first", "[memory]") {
    ferry::Queue<Acc> const first;
    ferry::Queue<Acc> const second;
    auto const result = ferry::allocate<int>(second, 4096);
    auto shared = upload(first, std::vector<int>(4096, 1));
    second.waitFor(first.record());
    Gate const gate(second);
    ferry::memcpy(second, result, shared);
    shared = {};
    CHECK(allEqual(contents(first, upload(first, std::vector<int>(4096, 2))), 2));
    gate.open();
    CHECK(allEqual(contents(second, result), 1));
}

ACCELERATOR_TEST("a plain allocation is never memory that a busy queue still writes", "[memory]") {
    ferry::Queue<Acc> const queue;
    Gate const gate(queue);
    ferry::fill(queue, ferry::allocate<int, ferry::PinnedMemory<Acc>>(queue, 64), -1);
    ferry::fill(queue, ferry::allocate<int, ferry::PinnedMemory<Acc>>(queue.device(), 64), -1);
    auto const pinned = ferry::allocate<int, ferry::PinnedMemory<Acc>>(queue.device(), 64);
    pinned[0] = 7;
    gate.open();
    queue.wait();
    CHECK(pinned[0] == 7);
}

ACCELERATOR_TEST("dropping borrowed memory waits for the queues that used it", "[memory]") {
    for (int form = 0; form < 3; ++form) {
        ferry::Queue<Acc> const queue;
        std::vector<int> values(100, 1);
        std::atomic<bool> passed{false};
        Gate const gate(queue);
        ferry::hostTask(queue, [&] { passed = true; });
        Index const waits = ferry::counters().hostWaits;
        std::thread opener([&] {
            eventually([&] { return ferry::counters().hostWaits > waits; }, std::chrono::seconds(2));
            gate.open();
        });
        auto const failing = [&] {
            auto const borrowed = ferry::borrow(values);
            auto const available =
                form == 0 ? ferry::makeAvailable(queue, values) : ferry::makeAvailable(queue, borrowed);
            form == 2 ? ferry::fill(queue, borrowed, 2) : ferry::forEach(queue, 100, AddConstant{}, available, 1);
            throw std::domain_error("between the launch and the wait");
        };
        CHECK_THROWS_AS(failing(), std::domain_error);
        CHECK(passed);
        opener.join();
    }
}

struct EightSpans {
    std::array<Span<int>, 8> fields;
};

template <class Acc>
struct EightBuffers {
    std::array<ferry::DeviceBuffer<int, 1, Acc>, 8> fields;
    auto kernelArgument(auto convert) const { return EightSpans{convert(fields)}; }
};

struct SumFields {
    FERRY_FN void operator()(Index i, Span<int> sum, EightSpans const& all) const {
        sum[i] = 0;
        for (std::size_t k = 0; k < 8; ++k) {
            sum[i] += all.fields[k][i];
        }
    }
};

ACCELERATOR_TEST("a struct of buffers is kept alive like a single one", "[memory]") {
    ferry::Queue<Acc> const queue;
    ferry::Queue<Acc> const other;
    EightBuffers<Acc> all;
    for (auto& field : all.fields) {
        field = upload(other, std::vector<int>(64, 3));
    }
    other.wait();
    auto const sum = ferry::allocate<int>(queue, 64);
    {
        Gate const gate(queue);
        ferry::forEach(queue, 64, SumFields{}, sum, all);
        for (auto& field : all.fields) {
            field = {};
            field = upload(other, std::vector<int>(64, -1));
        }
        other.wait();
    }
    CHECK(allEqual(contents(queue, sum), 24));
}

struct OwnsVector {
    std::vector<int> values;
    auto kernelArgument(auto convert) const { return convert(values); }
};

ACCELERATOR_TEST("containers inside a temporary argument are moved in too", "[memory]") {
    ferry::Queue<Acc> const queue;
    int sum = 0;
    Gate const gate(queue);
    ferry::hostTask(
        queue, [&](Span<int const> a, std::array<Span<int const>, 1> b) { sum = a[50] + b[0][50]; },
        OwnsVector{std::vector<int>(100, 7)}, std::array{std::vector<int>(100, 8)});
    std::vector<std::vector<int>> const scribbles(4, std::vector<int>(100, -1));
    gate.open();
    queue.wait();
    CHECK(sum == 15);
}

ACCELERATOR_TEST("last handles may be dropped inside queued work, and after main", "[memory]") {
    static std::optional<ferry::Queue<Acc>> lasting;
    static ferry::DeviceBuffer<int, 1, Acc> lastingBuffer;
    lastingBuffer = ferry::allocate<int>(lasting.emplace(), 64);
    ferry::fill(*lasting, lastingBuffer, 1);
    if constexpr (std::is_same_v<Acc, ferry::Checked>) {
        lasting.reset(); // or it would have every later test observed
    }

    std::vector<int> values(64, 0);
    std::optional<ferry::Queue<Acc>> queue(std::in_place);
    Gate const gate(*queue);
    {
        auto const borrowed = ferry::borrow(values);
        ferry::hostTask(*queue, [self = *queue, borrowed] {});
        ferry::fill(*queue, borrowed, 9);
    }
    auto const end = queue->record();
    queue.reset();
    gate.open();
    end.wait();
    CHECK(allEqual(values, 9));
}

Index residentBytes() {
    Index pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * sysconf(_SC_PAGESIZE);
}

struct StoreOne {
    FERRY_FN void operator()(Index i, Span<int> values) const { values[i] = 1; }
};

ACCELERATOR_TEST("memory stays flat over a million cycles with no wait", "[memory]") {
    if (tooSlow<Acc>()) {
        SKIP("too slow, and sanitizers keep freed memory");
    }
    ferry::Queue<Acc> const queue;
    ferry::trimPool(queue.device());
    Index const before = residentBytes();
    Index most = 0;
    for (int i = 0; i < 1'000'000; ++i) {
        ferry::forEach(queue, 1, StoreOne{}, ferry::allocate<int>(queue, 1024));
        most = i % 50'000 == 0
                   ? std::max(most, residentBytes() + static_cast<Index>(ferry::pooledBytes(queue.device())))
                   : most;
    }
    queue.wait();
    CHECK(most - before < Index{400} << 20); // the bound on the backlog, against 4 GB in all
}

ACCELERATOR_TEST("the pool keeps dropped memory until it is trimmed", "[memory]") {
    ferry::Queue<Acc> const queue;
    auto const pooled = [&] { return ferry::pooledBytes(queue.device()); };
    ferry::trimPool(queue.device());
    auto const* const address = ferry::allocate<char>(queue, 1 << 20).data();
    queue.wait();
    CHECK(eventually([&] { return pooled() >= 1 << 20; }));
    CHECK(ferry::allocate<char>(queue, (1 << 20) - 100).data() == address);
    queue.wait();
    ferry::trimPool(queue.device());
    CHECK(pooled() == 0);
    if constexpr (!std::is_same_v<Acc, ferry::Checked>) {
        ferry::allocate<char>(queue.device(), 1 << 20);
        CHECK(eventually([&] { return pooled() == 0; }));
    }
}

ACCELERATOR_TEST("an impossible allocation is an error, and later calls succeed", "[memory]") {
    ferry::Queue<Acc> const queue;
    Gate const gate(queue);
    REQUIRE_REFUSED(ferry::allocate<char>(queue, Index{1} << 50, "huge"), outOfMemory, "'huge'", "1125899906842624");
    REQUIRE_REFUSED((ferry::allocate<char, ferry::PinnedMemory<Acc>>(queue.device(), INT64_MAX)), outOfMemory,
                    "allocate");
    REQUIRE_REFUSED(ferry::allocate<int>(queue, Vec{4, -2}), invalidArgument, "{4, -2}");
    REQUIRE_REFUSED(ferry::allocate<double>(queue, Vec{Index{1} << 31, Index{1} << 31}), invalidArgument, "overflow");
    gate.open();
    CHECK(contents(queue, upload(queue, counting(9))) == counting(9));
}

ACCELERATOR_TEST("the pool gives way to an allocation that would not fit beside it", "[memory]") {
    if (Acc::usesHostMemory || (onGpu<Acc> && tooSlow<Acc>())) {
        SKIP("host memory is overcommitted");
    }
    CheckedAs const small({.memoryBytes = 10 << 20});
    ferry::Queue<Acc> const queue;
    ferry::trimPool(queue.device());
    auto const tenth = static_cast<Index>(queue.device().properties().memoryBytes / 10);
    auto const pinned = ferry::allocate<char, ferry::PinnedMemory<Acc>>(queue, 8 << 20);
    {
        auto const dropped = ferry::allocate<char>(queue, 5 * tenth);
        ferry::fill(queue, dropped, 'a');
        ferry::hostTask(queue, [] {});
    }
    auto const large = ferry::allocate<char>(queue.device(), 7 * tenth);
    REQUIRE_REFUSED(ferry::allocate<char>(queue, 5 * tenth), outOfMemory, "allocate");
    CHECK(large.size() == 7 * tenth);
}

} // namespace
} // namespace test
