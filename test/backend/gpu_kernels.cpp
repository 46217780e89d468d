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

/// No two sets of terms are likely to have one sum of these.
FERRY_FN unsigned scrambled(Index number) {
    auto const bits = static_cast<unsigned>(number + 1) * 0x9E3779B9U;
    return (bits ^ bits >> 15U) * 0x85EBCA6BU;
}

template <class T>
struct Scrambled {
    FERRY_FN T operator()(Index i) const { return T{scrambled(i)}; }
};

ACCELERATOR_TEST("a reduction of rank 1 takes each term once, in runs and behind them", "[gpu]") {
    ferry::Queue<Acc> const queue;
    Index const wide = Index{queue.device().properties().processors} * 256; // where threads begin to take several
    for (Index const near :
         {Index{256}, Index{512}, Index{640}, Index{1024}, 2 * wide, 4 * wide, 8 * wide, 37 * wide}) {
        for (Index const size : {near - 33, near, near + 1}) {
            CAPTURE(size);
            Index expected = 0;
            for (Index i = 0; i < size; ++i) {
                expected += scrambled(i - 5);
            }
            ferry::Range<1> const range(-5, size - 5);
            CHECK(ferry::transformReduce(queue, range, 0U, ferry::Plus{}, Scrambled<unsigned>{}) ==
                  static_cast<unsigned>(expected));
            CHECK(ferry::transformReduce(queue, range, Index{0}, ferry::Plus{}, Scrambled<Index>{}) == expected);
            CHECK(ferry::transformReduce(queue, range, FiveSums{}, ferry::Plus{}, Scrambled<FiveSums>{}).of[0] ==
                  expected);
        }
    }
}

template <class T>
struct Always {
    T term;
    FERRY_FN T operator()(Index /*position*/) const { return term; }
};

struct Padded {
    int count;
    char flags;

    FERRY_FN Padded operator+(Padded other) const {
        return {count + other.count, static_cast<char>(flags | other.flags)};
    }
};

ACCELERATOR_TEST("a reduction meets no total of the one before, whatever its bits or size", "[gpu]") {
    ferry::Queue<Acc> const queue;
    constexpr std::uint64_t postmark = ferry::detail::FERRY_DETAIL_VENDOR::postmark;
    for (int const size : {5001, 300'001}) {
        auto const largest = [&]<class T>(T term) {
            return ferry::transformReduce(queue, size, T{0}, ferry::Maximum{}, Always<T>{term});
        };
        for (std::uint64_t const bits : {postmark, postmark ^ 7U, std::uint64_t{0}, ~std::uint64_t{0}}) {
            CAPTURE(size, bits);
            CHECK(largest(bits) == bits);
            CHECK(largest(std::uint64_t{7}) == 7);
            CHECK(largest(bits) == bits);
            CHECK(ferry::transformReduce(queue, size, FiveSums{}, ferry::Plus{}, Always<FiveSums>{{{0, 0, 0, 0, 2}}})
                      .of[4] == 2 * Index{size});
            CHECK(largest(std::uint8_t{3}) == 3);
            Padded const padded = ferry::transformReduce(queue, size, Padded{}, ferry::Plus{}, Always<Padded>{{1, 5}});
            CHECK((padded.count == size && padded.flags == 5));
        }
    }
}

struct MaskedProduct {
    FERRY_FN Index operator()(Index i, Index j, Span<int const, 2> a, Span<int const, 2> b) const {
        return a(i, j) % 3 != 0 ? Index{a(i, j)} * b(i, j) + b.extent(0) - a.extent(1) : 0;
    }
};

ACCELERATOR_TEST("a reduction over arrays of one shape or of two uses the shape of each", "[gpu]") {
    ferry::Queue<Acc> const queue;
    Vec const extent{603, 301};
    auto const a = upload(queue, counting(extent.product()));
    for (Vec<2> const other : {extent, Vec{604, 301}, Vec{603, 302}}) {
        CAPTURE(other);
        Index expected = 0;
        for (Index n = 0; n < extent.product(); ++n) {
            expected += n % 3 != 0 ? n * (n / 301 * other[1] + n % 301) + other[0] - 301 : 0;
        }
        auto const b = upload(queue, counting(other.product()));
        CHECK(ferry::transformReduce(queue, extent, Index{0}, ferry::Plus{}, MaskedProduct{}, a.reshape(extent),
                                     b.reshape(other)) == expected);
    }
}

struct AddSlope {
    FERRY_FN void operator()(Index z, Index y, Index x, Span<int, 3> sum, Span<int const, 3> field) const {
        sum(z, y, x) += field(z + 1, y, x) - field(z - 1, y, x);
    }
};

ACCELERATOR_TEST("the launches that try reading ahead run each position once", "[gpu]") {
    ferry::Queue<Acc> const queue;
    Vec const extent{103, 251, 253};
    Index const plane = extent[1] * extent[2];
    auto const field = upload(queue, counting(extent.product()));
    auto const sum = upload(queue, counting(extent.product()));
    ferry::Range<3> const inside({1, 0, 0}, {extent[0] - 1, extent[1], extent[2]});
    for (int launch = 0; launch < 20; ++launch) {
        ferry::forEach(queue, inside, AddSlope{}, sum.reshape(extent), ferry::readOnly(field.reshape(extent)));
    }
    std::vector<int> expected = counting(extent.product());
    std::for_each(expected.begin() + plane, expected.end() - plane, [&](int& x) { x += static_cast<int>(40 * plane); });
    CHECK((contents(queue, sum) == expected));
}

struct AddNumber {
    template <int Rank>
    FERRY_FN void operator()(Vec<Rank> const& at, Span<int, Rank> sum, Span<int const, Rank> numbers) const {
        sum[at] += numbers[at];
    }
};

/// Over all but the first index of each dimension.
template <class Acc, int Rank>
void checkTrials(ferry::Queue<Acc> const& queue, Vec<Rank> const& extent) {
    constexpr int launches = 21;
    auto const numbers = upload(queue, counting(extent.product()));
    auto const sum = upload(queue, counting(extent.product()));
    for (int launch = 0; launch < launches; ++launch) {
        ferry::forEach(queue, ferry::Range<Rank>(Vec<Rank>::all(1), extent), AddNumber{}, sum.reshape(extent),
                       ferry::readOnly(numbers.reshape(extent)));
    }
    std::vector<int> expected = counting(extent.product());
    for (int& number : expected) {
        bool inside = true;
        for (Index rest = number, d = Rank - 1; d >= 0; rest /= extent[static_cast<int>(d--)]) {
            inside = inside && rest % extent[static_cast<int>(d)] != 0;
        }
        number *= inside ? launches + 1 : 1;
    }
    CAPTURE(extent);
    CHECK((contents(queue, sum) == expected));
}

ACCELERATOR_TEST("above rank 3, turns along either dimension run each position once", "[gpu]") {
    ferry::Queue<Acc> const queue;
    checkTrials(queue, Vec{4, 123, 118, 121}); // large enough to read ahead
    checkTrials(queue, Vec{1002, 7, 6, 4});
    checkTrials(queue, Vec{3, 4, 15, 30, 9});
}

} // namespace
} // namespace test
