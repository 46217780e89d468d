// Kernels that hold Arrays.
#include "support/support.hpp"

#include <ferry/algorithm.hpp>

namespace test {
namespace {

using ferry::Array;
using ferry::Range;

template <class Acc>
void smooth(ferry::Queue<Acc> const& queue, Array<int, 2, Acc> const& next, Array<int const, 2, Acc> const& now) {
    ferry::forEach(queue, Range{{1, 1}, now.extent() - 1}, [=] FERRY_FN(Index i, Index j) {
        next(i, j) = now(i - 1, j) + now(i + 1, j) + now(i, j - 1) + now(i, j + 1);
    });
}

ACCELERATOR_TEST("a lambda's Arrays stay alive after their handles are gone", "[kernel]") {
    ferry::Queue<Acc> const queue;
    ferry::Queue<Acc> const other;
    Array<int, 2, Acc> const next = ferry::allocate<int>(queue, {5, 100}, "next");
    ferry::fill(queue, next, -1);
    auto field = upload(other, counting(500));
    other.wait();
    {
        Gate const gate(queue);
        smooth<Acc>(queue, next, field.reshape({5, 100}));
        field = {};
        contents(other, upload(other, std::vector(500, -7)));
    }
    auto expected = counting(500);
    for (int& cell : expected) {
        cell = cell < 100 || cell >= 400 || cell % 100 == 0 || cell % 100 == 99 ? -1 : 4 * cell;
    }
    CHECK(difference(contents(queue, next), expected) == "none");
}

ACCELERATOR_TEST("a queued lambda holds no handle, so the last of the user's is the one that waits", "[kernel]") {
    ferry::Queue<Acc> const queue;
    Array<int, 2, Acc> next = ferry::allocate<int>(queue, {3, 3});
    Array<int, 2, Acc> const now = upload(queue, counting(9)).reshape({3, 3});
    using Whole = ferry::DeviceView<int, 2, Acc>;
    ferry::detail::Ref<ferry::detail::Allocation> const memory = ferry::detail::Internals::of<Whole>(next).allocation;
    Gate const gate(queue);
    for (int launch = 0; launch < 2 * ferry::detail::BiasedCount::callsToFavour; ++launch) {
        smooth<Acc>(queue, next, now);
    }
    CHECK(memory->hasHandles());
    next = {};
    CHECK_FALSE(memory->hasHandles());
}

template <class Acc>
struct Mesh {
    struct Level {
        Array<int, 2, Acc> cells;
    };
    Level levels[2];
    Array<int const, 1, Acc> weights;
};

FERRY_FN inline int sumOf(Span<int const> values) {
    return values[0] + values[values.size() - 1];
}

template <class Acc>
struct Weighted {
    Mesh<Acc> mesh;

    FERRY_FN int operator()(Index row) const {
        auto const cells = mesh.levels[1].cells.slice(row).subView(1, 2);
        return sumOf(cells) * mesh.weights[row];
    }
    FERRY_FN bool operator()(int a, int b) const { return mesh.weights[a] < mesh.weights[b]; }
};

template <class Acc>
struct ScaleInBlock {
    using Items = ferry::Shape<32>;
    FERRY_FN void operator()(auto const& block, Mesh<Acc> const& mesh) const {
        block.forEach(Range{{1, 1}, {3, 4}}, [&](int i, int j) { mesh.levels[1].cells(i, j) *= 10; });
    }
};

ACCELERATOR_TEST("structs hold Arrays at any depth, in launches, algorithms and graphs", "[kernel]") {
    ferry::Queue<Acc> const queue;
    Mesh<Acc> mesh;
    mesh.levels[1].cells = upload(queue, counting(12)).reshape({3, 4});
    mesh.weights = upload(queue, std::vector{3, 1, 2});
    auto const order = upload(queue, counting(3));
    auto const sum = ferry::allocate<int>(queue, 1);
    auto const graph = ferry::capture(queue, [&] {
        ferry::launch(queue, 1, ScaleInBlock<Acc>{}, mesh);
        ferry::transformReduce(queue, sum, 3, 0, ferry::Plus{}, Weighted<Acc>{mesh});
        ferry::sort(queue, order, Weighted<Acc>{mesh});
    });
    mesh = {};
    contents(queue, upload(queue, std::vector(12, -1)));
    ferry::replay(queue, graph);
    CHECK(ferry::valueAt(queue, sum, 0) == 3 * 3 + 110 + 2 * 190);
    CHECK(contents(queue, order) == std::vector{1, 2, 0});
}

template <class Acc>
struct Increment {
    Array<int, 1, Acc> values;
    FERRY_FN void operator()(Index i) const { ++values[i]; }
};

ACCELERATOR_TEST("an Array is a buffer to every call, and threads copy it freely", "[kernel]") {
    ferry::Queue<Acc> const queue;
    std::vector<int> values(8, 1);
    Array<int, 1, Acc> array = ferry::makeAvailable(queue, values);
    auto const launches = [&] {
        for (int i = 0; i < 200; ++i) {
            ferry::forEach(queue, 8, Increment<Acc>{array});
        }
    };
    std::thread other(launches);
    launches();
    other.join();
    ferry::forEach(queue, 8, AddInto{}, array, ferry::readOnly(array));
    ferry::makeAvailable(queue, values, array);
    array = {}; // the last handle of borrowed memory waits
    CHECK(allEqual(values, 802));
}

ACCELERATOR_TEST("an Array that is out of reach is an error from the call", "[kernel]") {
    ferry::Queue<ferry::Checked> const simulated;
    Array<int, 1, ferry::Checked> const far = ferry::allocate<int>(simulated, 4, "far");
    REQUIRE_REFUSED(far[0] = 1, wrongDevice, "'far'", "valueAt");
    std::vector<int> values(4);
    Array<int, 1, ferry::Serial> const near = ferry::view(values.data(), 4);
    REQUIRE_REFUSED(ferry::forEach(simulated, 4, Increment<ferry::Serial>{near}), wrongDevice, "cannot reach");
    ferry::Queue<ferry::Checked> const second{ferry::devices<ferry::Checked>()[1]};
    REQUIRE_REFUSED(ferry::forEach(second, 4, Increment<ferry::Checked>{far}), wrongDevice, "'far'");
    ferry::Queue<ferry::Checked> const racing;
    REQUIRE_REFUSED(ferry::forEach(racing, 4, Increment<ferry::Checked>{far}), race, "'far'");
    if constexpr (!Acc::usesHostMemory) {
        ferry::Queue<Acc> const queue;
        Array<int, 1, Acc> const own = upload(queue, counting(4), "own");
        ferry::Queue<ferry::Serial> const cpu;
        REQUIRE_REFUSED(ferry::forEach(cpu, 4, Increment<Acc>{own}), wrongDevice, "'own'");
    }
}

template <class S>
struct TwoSpans {
    S first;
    S second;
};

template <class Acc>
struct TwoBuffers {
    ferry::DeviceBuffer<int, 1, Acc> first;
    ferry::DeviceBuffer<int, 1, Acc> second;
    auto kernelArgument(auto convert) const {
        return TwoSpans<decltype(convert(first))>{convert(first), convert(second)};
    }
};

struct AddBoth {
    FERRY_FN void operator()(Index i, Span<int> sum, TwoSpans<Span<int const>> const& two) const {
        sum[i] = two.first[i] + two.second[i];
    }
};

ACCELERATOR_TEST("two queues read one struct through readOnly", "[kernel]") {
    ferry::Queue<Acc> const queues[2];
    TwoBuffers<Acc> const two{upload(queues[0], counting(3)), upload(queues[0], counting(3, 10))};
    queues[0].wait();
    auto const sums = ferry::allocate<int>(queues[0].device(), {2, 3});
    ferry::forEach(queues[0], 3, AddBoth{}, sums.slice(0), ferry::readOnly(two));
    ferry::forEach(queues[1], 3, AddBoth{}, sums.slice(1), ferry::readOnly(TwoBuffers<Acc>{two}));
    queues[1].wait();
    CHECK(contents(queues[0], sums) == std::vector{10, 12, 14, 10, 12, 14});
}

ACCELERATOR_TEST("resize keeps what both extents contain, and leaves other handles alone", "[kernel]") {
    ferry::Queue<Acc> const queue;
    Array<int, 2, Acc> grid = upload(queue, counting(6), "grid").reshape({2, 3});
    auto const old = grid;
    ferry::resize(queue, grid, {4, 2});
    CHECK(grid.extent() == Vec{4, 2});
    CHECK(grid.label() == "grid");
    CHECK(contents(queue, grid.subView({0, 0}, {2, 2})) == std::vector{0, 1, 3, 4});
    ferry::fill(queue, grid, 9);
    CHECK(ferry::valueAt(queue, old, {1, 2}) == 5);
    REQUIRE_REFUSED(ferry::valueAt(queue, old, {2, 0}), outOfBounds, "{2, 0}", "'grid'");
    REQUIRE_REFUSED(ferry::resize(queue, grid, {-1, 2}), invalidArgument, "{-1, 2}");
    CHECK(ferry::valueAt(queue, grid, {3, 1}) == 9);
    ferry::DeviceBuffer<int, 1, Acc> empty;
    ferry::resize(queue, empty, 3);
    CHECK(empty.size() == 3);
}

} // namespace
} // namespace test
