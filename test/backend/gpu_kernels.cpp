// How a GPU runs ferry's kernels: when they start, and which thread takes a reduction's terms.
#include "support/native.hpp"

#include <ferry/numeric.hpp>

#include <algorithm>

namespace test {
namespace {

/// Where the GPU can, it lets the next kernel start long before it has written.
__global__ void doubleLate(int* values) {
#if FERRY_DETAIL_PTX >= 900
    asm volatile("griddepcontrol.launch_dependents;");
    for (long long const start = clock64(); clock64() - start < 200'000;) {
    }
#endif
    values[threadIdx.x] *= 2;
}

ACCELERATOR_TEST("a kernel that starts early sees all that came before it, in a graph too", "[gpu]") {
    ferry::Queue<Acc> const queue;
    ferry::Queue<Acc> const side;
    auto const a = ferry::allocate<int>(queue.device(), 64);
    auto const b = ferry::allocate<int>(queue.device(), 64);
    auto const sum = ferry::allocate<int>(queue.device(), 1);
    auto const numbers = upload(queue, counting(64));
    auto const twice = [](ferry::NativeQueue<Acc> stream, Span<int> all) {
        doubleLate<<<1, 64, 0, stream>>>(all.data());
    };
    auto const step = [&] {
        ferry::memcpy(queue, a, numbers);
        ferry::forEach(queue, 64, AddConstant{}, a, 1);
        ferry::fill(queue, b, 0);
        ferry::forEach(queue, 64, AddConstant{}, b, 3);
        ferry::enqueueNative(queue, "twice", twice, b);
        ferry::fork(queue, {side});
        ferry::forEach(side, 64, AddConstant{}, b, 1);
        ferry::enqueueNative(side, "twice", twice, b);
        ferry::enqueueNative(queue, "twice", twice, a);
        ferry::forEach(queue, 64, AddConstant{}, a, 1);
        ferry::enqueueNative(side, "twice", twice, b);
        ferry::join(queue, {side});
        ferry::forEach(queue, 64, AddInto{}, a, b);
        ferry::enqueueNative(queue, "twice", twice, a);
        ferry::reduce(queue, sum, a, 0);
    };
    int expected = 0;
    for (int const number : counting(64)) {
        expected += 2 * (2 * (number + 1) + 1 + 28);
    }
    auto const graph = ferry::capture(queue, step);
    for (int round = 0; round < 10; ++round) {
        CAPTURE(round);
        round % 2 == 0 ? step() : ferry::replay(queue, graph);
        CHECK(contents(queue, sum)[0] == expected);
    }
}

#if FERRY_DETAIL_CUDA && CUDART_VERSION >= 13000
/// How many kernels start early in the graph that `stream` is capturing, or -1.
std::ptrdiff_t earlyStarts(cudaStream_t stream) {
    cudaStreamCaptureStatus status{};
    cudaGraph_t graph = nullptr;
    std::size_t count = 8;
    cudaGraphNode_t ends[2][8]{};
    cudaGraphEdgeData edges[8]{};
    if (cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph) != cudaSuccess ||
        cudaGraphGetEdges(graph, ends[0], ends[1], edges, &count) != cudaSuccess) {
        return -1;
    }
    return std::count_if(edges, edges + count,
                         [](auto edge) { return edge.type == cudaGraphDependencyTypeProgrammatic; });
}

ACCELERATOR_TEST("kernels start early in ferry's graphs, and not in the application's", "[gpu]") {
    ferry::Queue<Acc> const queue;
    cudaFuncAttributes attributes{};
    REQUIRE_NATIVE(FuncGetAttributes, &attributes, doubleLate);
    if (attributes.ptxVersion < 90) {
        SKIP("early starts need code for compute capability 9.0");
    }
    auto const values = upload(queue, counting(64));
    auto const three = [&] {
        for (int i = 0; i < 3; ++i) {
            ferry::forEach(queue, 64, AddConstant{}, values, 1);
        }
    };
    std::ptrdiff_t found = -1;
    ferry::capture(queue, [&] {
        three();
        ferry::enqueueNative(queue, "look", [&](cudaStream_t stream) { found = earlyStarts(stream); });
    });
    CHECK(found == 2);

    auto* const stream = queue.native();
    REQUIRE_NATIVE(StreamBeginCapture, stream, cudaStreamCaptureModeGlobal);
    three();
    CHECK(earlyStarts(stream) == 0);
    cudaGraph_t graph = nullptr;
    REQUIRE_NATIVE(StreamEndCapture, stream, &graph);
    REQUIRE_NATIVE(GraphDestroy, graph);
}
#endif

struct BlockNumber {
    template <int Rank>
    FERRY_FN unsigned operator()(Vec<Rank> const& /*position*/) const {
#if FERRY_DETAIL_DEVICE_PASS
        return blockIdx.x;
#else
        return 0;
#endif
    }
};

ACCELERATOR_TEST("a reduction of few terms gives each a thread", "[gpu]") {
    ferry::Queue<Acc> const queue;
    CHECK(ferry::transformReduce(queue, 8 * 256, 0U, ferry::Maximum{}, BlockNumber{}) == 7);
    CHECK(ferry::transformReduce(queue, Vec{8, 256}, 0U, ferry::Maximum{}, BlockNumber{}) == 7);
}

/// A thread has fewer of these in flight than of small values.
struct FiveSums {
    Index of[5];

    FERRY_FN FiveSums operator+(FiveSums other) const {
        for (int k = 0; k < 5; ++k) {
            other.of[k] += of[k];
        }
        return other;
    }
};

struct SumsAt {
    FERRY_FN FiveSums operator()(Index i, Index j, Span<int const, 2> values) const {
        return {{1, i, j, i * j, values(i, j)}};
    }
};

ACCELERATOR_TEST("a reduction of large values takes each term once", "[gpu]") {
    ferry::Queue<Acc> const queue;
    for (Vec<2> const extent : {Vec{1, 700}, Vec{3, 5}, Vec{1001, 333}, Vec{7, 100'003}}) {
        Index const rows = extent[0];
        Index const columns = extent[1];
        CAPTURE(rows, columns);
        auto const values = upload(queue, std::vector<int>(static_cast<std::size_t>(rows * columns), 3));
        FiveSums const sums =
            ferry::transformReduce(queue, extent, FiveSums{}, ferry::Plus{}, SumsAt{}, values.reshape(extent));
        Index const down = rows * (rows - 1) / 2;
        Index const across = columns * (columns - 1) / 2;
        CHECK(std::vector(sums.of, sums.of + 5) ==
              std::vector{rows * columns, down * columns, across * rows, down * across, 3 * rows * columns});
    }
}

} // namespace
} // namespace test
