#include "support/support.hpp"

#include <ferry/algorithm.hpp>

namespace test {
namespace {

using ferry::permuted;
using ferry::sliceAlong;
using ferry::StridedSpan;

/// Strides in a random order, with gaps and reversals, for memory of `size` elements.
template <int Rank>
struct Layout {
    Layout(std::mt19937& random, Vec<Rank> const& shape) : extent(shape) {
        auto order = counting(Rank);
        std::shuffle(order.begin(), order.end(), random);
        for (int const d : order) {
            size *= between(random, 0, 2 * Rank) == 0 ? 2 : 1;
            bool const reversed = between(random, 0, 4) == 0;
            strides[d] = reversed ? -size : size;
            first += reversed ? (extent[d] - 1) * size : 0;
            size *= extent[d] + (between(random, 0, Rank) == 0 ? 1 : 0);
        }
    }

    /// Where the element with the row-major `number` is.
    std::size_t offsetOf(Index number) const {
        Index offset = first;
        for (int d = Rank - 1; d >= 0; --d) {
            offset += number % extent[d] * strides[d];
            number /= extent[d];
        }
        return static_cast<std::size_t>(offset);
    }

    template <class T, class Space, class Acc>
    ferry::StridedBuffer<T, Rank, Space> over(ferry::Queue<Acc> const& queue,
                                              ferry::Buffer<T, 1, Space> const& memory) const {
        return ferry::adoptStrided<Space>(queue.device(), memory.data() + first, extent, strides, ferry::keep);
    }

    Vec<Rank> extent;
    Vec<Rank> strides;
    Index first = 0;
    Index size = 1;
};

template <int Size>
struct Bytes {
    Bytes() = default;
    explicit Bytes(Index number) {
        for (int i = 0; i < Size; ++i) {
            values[i] = static_cast<unsigned char>((number >> (8 * (i % 3))) + i);
        }
    }
    bool operator==(Bytes const&) const = default;
    unsigned char values[Size]{};
};

template <class T>
std::vector<T> numbered(Index size, Index first) {
    std::vector<T> values;
    for (Index i = 0; i < size; ++i) {
        values.push_back(static_cast<T>(first + i));
    }
    return values;
}

template <class Acc, class T, int Rank>
void checkCopies(Index longest, int rounds) {
    ferry::Queue<Acc> const queue;
    std::mt19937 random(Rank);
    for (int round = 0; round < rounds; ++round) {
        CAPTURE(Rank, sizeof(T), round);
        Vec<Rank> extent;
        for (int d = 0; d < Rank; ++d) {
            extent[d] = between(random, 1, longest);
        }
        Layout const to(random, extent);
        Layout const from(random, extent);
        auto const source = numbered<T>(from.size, 1);
        auto target = numbered<T>(to.size, 1000000);
        auto expected = target;
        for (Index i = 0; i < extent.product(); ++i) {
            expected[to.offsetOf(i)] = source[from.offsetOf(i)];
        }
        auto const sourceThere = upload(queue, source);
        auto const targetThere = upload(queue, target);
        auto const sourceHere = ferry::stridedView(source.data() + from.first, extent, from.strides);
        auto const targetHere = ferry::stridedView(target.data() + to.first, extent, to.strides);
        switch (round % 5) {
        case 0:
            ferry::memcpy(queue, to.over(queue, targetThere), from.over(queue, sourceThere));
            ferry::memcpy(queue, target, targetThere);
            break;
        case 1:
            ferry::memcpy(queue, to.over(queue, targetThere), sourceHere);
            ferry::memcpy(queue, target, targetThere);
            break;
        case 2:
            ferry::memcpy(queue, targetHere, from.over(queue, sourceThere));
            break;
        case 3:
            ferry::memcpy(queue, targetHere, sourceHere);
            break;
        default:
            auto const lent = ferry::makeAvailable(queue, targetHere, ferry::overwrite);
            ferry::memcpy(queue, lent, ferry::makeAvailable(queue, sourceHere));
            ferry::makeAvailable(queue, targetHere, lent);
        }
        queue.wait();
        bool const equal = target == expected;
        REQUIRE(equal);
    }
}

ACCELERATOR_TEST("copies between any two layouts and spaces agree with a plain loop", "[memory][strided]") {
    checkCopies<Acc, int, 1>(100, 10);
    checkCopies<Acc, int, 2>(100, 60);
    checkCopies<Acc, Bytes<3>, 3>(36, 40);
    checkCopies<Acc, Bytes<40>, 2>(40, 20);
    checkCopies<Acc, double, 8>(3, 30);
}

struct Subtract {
    FERRY_FN int operator()(int a, int b) const { return a - b; }
};

struct Weighted {
    FERRY_FN Index operator()(Vec<3> const& i, StridedSpan<int const, 3> values) const { return values[i] * i[1]; }
};

ACCELERATOR_TEST("fills, transforms and reductions of any layout agree with a plain loop", "[memory][strided]") {
    ferry::Queue<Acc> const queue;
    std::mt19937 random(7);
    for (int round = 0; round < 30; ++round) {
        CAPTURE(round);
        Vec const extent{between(random, 1, 9), between(random, 1, 9), between(random, 1, 40)};
        Layout const to(random, extent);
        Layout const from = round % 2 == 0 ? to : Layout(random, extent);
        auto expected = counting(to.size);
        Index sum = 0;
        Index weighted = 0;
        for (Index i = 0; i < extent.product(); ++i) {
            auto const value = static_cast<int>(from.offsetOf(i));
            expected[to.offsetOf(i)] = 1000 - value;
            sum += value;
            weighted += value * (i / extent[2] % extent[1]);
        }
        auto const target = upload(queue, counting(to.size));
        auto const source = upload(queue, counting(from.size));
        auto const dst = to.over(queue, target);
        auto const src = from.over(queue, source);
        ferry::fill(queue, dst, 1000);
        ferry::transform(queue, dst, Subtract{}, dst, src);
        CHECK(contents(queue, target) == expected);
        CHECK(ferry::reduce(queue, src, Index{0}) == sum);
        CHECK(ferry::transformReduce(queue, extent, Index{0}, ferry::Plus{}, Weighted{}, src) == weighted);
        CHECK(ferry::valueAt(queue, src, extent - 1) == static_cast<int>(from.offsetOf(extent.product() - 1)));
    }
}

struct AddColumn {
    FERRY_FN void operator()(Index i, auto sums, Span<int const, 2> matrix) const {
        sums[i] += sliceAlong(matrix, 1, 0)[i] + permuted(matrix, {1, 0}).slice(1).subView(i, 1)[0];
    }
};

template <class Acc>
struct Doubling {
    ferry::StridedArray<int, 2, Acc> values;
    FERRY_FN void operator()(Index i) const { sliceAlong(values, 0, 2)[i] = 2 * values(2, i); }
};

ACCELERATOR_TEST("kernels take and hold columns and column-major arrays, in graphs too", "[memory][strided]") {
    ferry::Queue<Acc> const queue;
    auto const matrix = ferry::allocate<int>(queue, {2, 3}, "matrix");
    auto const columnMajor = ferry::permuted(matrix, {1, 0}); // extent {3, 2}, strides {1, 3}
    auto const lastColumn = ferry::sliceAlong(matrix, 1, 2);  // extent 2, stride 3
    std::vector<int> const values{0, 3, 1, 4, 2, 5};
    ferry::memcpy(queue, columnMajor, ferry::view(values.data(), {3, 2})); // a transpose
    CHECK(contents(queue, matrix) == counting(6));
    ferry::forEach(queue, 2, AddColumn{}, lastColumn, matrix);
    CHECK(contents(queue, lastColumn) == std::vector{3, 12});
    ferry::Array<int, 2, Acc> const array = matrix;
    ferry::forEach(queue, 2, Doubling<Acc>{permuted(array, {1, 0})});
    CHECK(contents(queue, ferry::readOnly(columnMajor).slice(2)) == std::vector{6, 24});

    auto const pinned = ferry::allocate<int, ferry::PinnedMemory<Acc>>(queue, {3, 2});
    auto const graph = ferry::capture(queue, [&] { ferry::memcpy(queue, pinned, columnMajor); });
    ferry::fill(queue, lastColumn, 7);
    ferry::replay(queue, graph);
    CHECK(contents(queue, pinned) == std::vector{0, 3, 1, 4, 7, 7});
}

ACCELERATOR_TEST("transposing copies meet coherent buffers, short pixels and repeated rows", "[memory][strided]") {
    ferry::Queue<Acc> const queue;
    auto values = counting(12);
    auto const shared = ferry::Context{queue.device(), ferry::host}.template allocate<int>(Vec{2, 3, 2});
    ferry::memcpy(queue, ferry::overwrite(shared), permuted(ferry::view(values.data(), {3, 2, 2}), {1, 0, 2}));
    std::vector<int> result(12);
    ferry::memcpy(queue, ferry::view(result.data(), {2, 3, 2}), ferry::readOnly(shared));
    queue.wait();
    CHECK(result == std::vector{0, 1, 4, 5, 8, 9, 2, 3, 6, 7, 10, 11});

    auto const repeated = ferry::makeAvailable(queue, ferry::stridedView(&values[4], {2, 3}, {0, -2}), ferry::readOnly);
    CHECK(contents(queue, repeated) == std::vector{4, 2, 0, 4, 2, 0});
    CHECK(ferry::reduce(queue, repeated, 0, ferry::reproducible(ferry::Plus{})) == 12);
}

ACCELERATOR_TEST("bad orders, slices and overlaps are refused", "[memory][strided]") {
    ferry::Queue<Acc> const queue;
    auto const memory = upload(queue, counting(9), "square");
    auto const square = memory.reshape({3, 3});
    ferry::Array<int, 2, Acc> const array = square;
    REQUIRE_REFUSED(permuted(square, {1, 1}), invalidArgument, "{1, 1}");
    REQUIRE_REFUSED(permuted(array, {0, 2}), invalidArgument, "{0, 2}");
    REQUIRE_REFUSED(sliceAlong(square, 2, 0), invalidArgument, "dimension 2");
    REQUIRE_REFUSED(sliceAlong(square, 1, 3), outOfBounds, "square");
    REQUIRE_REFUSED(sliceAlong(array, 1, -1), outOfBounds, "square");
    REQUIRE_REFUSED(ferry::memcpy(queue, square, permuted(square, {1, 0})), invalidArgument, "overlap");
    REQUIRE_REFUSED(ferry::memcpy(queue, square.slice(0), sliceAlong(square, 1, 2)), invalidArgument, "overlap");
    int one = 0;
    REQUIRE_REFUSED(ferry::memcpy(queue, ferry::stridedView(&one, 3, 0), square.slice(0)), invalidArgument, "itself");
    ferry::memcpy(queue, sliceAlong(square, 1, 0), sliceAlong(square, 1, 1));
    ferry::memcpy(queue, square.subView({}, {0, 3}), permuted(square, {1, 0}).subView({3, 0}, {0, 3}));
    CHECK(contents(queue, memory) == std::vector{1, 1, 2, 4, 4, 5, 7, 7, 8});
}

ACCELERATOR_TEST("Checked tells columns apart", "[memory][strided]") {
    if constexpr (std::same_as<Acc, ferry::Checked>) {
        ferry::Queue<Acc> const first;
        ferry::Queue<Acc> const second;
        ferry::Array<int, 2, Acc> const array = ferry::allocate<int>(first.device(), {4, 3}, "columns");
        ferry::fill(first, sliceAlong(array, 1, 0), 1);
        ferry::fill(second, sliceAlong(array, 1, 2), 2);
        ferry::forEach(second, 1, [column = sliceAlong(array, 1, 1)](Index i) { column[i] = 3; });
        REQUIRE_REFUSED(ferry::forEach(first, 1, [column = sliceAlong(array, 1, 1)](Index i) { column[i] = 4; }), race,
                        "columns");
    } else {
        SKIP("only Checked finds races");
    }
}

} // namespace
} // namespace test
