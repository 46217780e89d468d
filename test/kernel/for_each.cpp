#include "support/support.hpp"

namespace test {
namespace {

struct CountVisits {
    template <int Rank>
    FERRY_FN void operator()(Vec<Rank> at, Span<unsigned char, Rank> cells) const {
        ++cells[at];
    }
};

struct CountBlocks {
    using Items = ferry::Shape<1>;

    template <int Rank>
    FERRY_FN void operator()(auto const& block, Span<unsigned char, Rank> cells) const {
        block.once([&] { cells[block.index()] += block.gridExtent() == cells.extent(); });
    }
};

template <class Acc, int Rank>
void checkVisits(Vec<Rank> const& extent, bool asBlocks = false) {
    CAPTURE(ferry::detail::AnyVec(extent).text(), asBlocks);
    ferry::Queue<Acc> const queue;
    auto const cells = ferry::allocate<unsigned char>(queue, extent);
    ferry::fill(queue, cells, 0);
    if constexpr (Rank % 2 == 0) {
        if (asBlocks) {
            ferry::launch(queue, extent, CountBlocks{}, cells);
        }
    }
    if (!asBlocks) {
        ferry::forEach(queue, extent, CountVisits{}, cells);
    }
    CHECK(allEqual(contents(queue, cells), 1));
}

ACCELERATOR_TEST("every position is visited once", "[kernel]") {
    std::mt19937 random(3);
    for (int round = 0; round < 10; ++round) {
        auto const upTo = [&](Index most) { return between(random, 1, most); };
        checkVisits<Acc>(Vec{upTo(5000)});
        checkVisits<Acc>(Vec{upTo(70), upTo(600)});
        checkVisits<Acc>(Vec{upTo(90), upTo(9), upTo(40)});
        checkVisits<Acc>(Vec{upTo(4), upTo(5), upTo(6), upTo(7)}, round % 2 == 0);
        checkVisits<Acc>(Vec{upTo(3), upTo(4), upTo(5), upTo(3), upTo(4)});
    }
}

ACCELERATOR_TEST("the limits of a grid never show", "[kernel]") {
    if (smallOnly()) {
        SKIP("too large");
    }
    checkVisits<Acc>(Vec{(1 << 25) + 3});
    checkVisits<Acc>(Vec{2, 1 << 24});
    checkVisits<Acc>(Vec{1 << 24, 2});
    checkVisits<Acc>(Vec{600'000, 130});
    checkVisits<Acc>(Vec{5'000'000, 2, 1, 2});
    checkVisits<Acc>(Vec{70'000, 1}, true);
    checkVisits<Acc>(Vec{2, 35'000, 1, 1}, true);
}

struct CountMarks {
    FERRY_FN void operator()(Index i, Span<Index> sums) const {
        if (i % (1 << 20) < 5) {
            ferry::atomicAdd(sums[0], 1);
            ferry::atomicMax(sums[1], i);
        }
    }
};

ACCELERATOR_TEST("an extent past 2^32 is exact", "[kernel]") {
    if (smallOnly()) {
        SKIP("too large");
    }
    ferry::Queue<Acc> const queue;
    constexpr Index size = (Index{1} << 32) + 5;
    auto const sums = upload(queue, std::vector<Index>{0, 0});
    ferry::forEach(queue, size, CountMarks{}, sums);
    CHECK(contents(queue, sums) == std::vector<Index>{5 * 4097, size - 1});
}

struct ManyRegisters {
    FERRY_FN void operator()(Index i, Span<Index> values) const {
        Index live[100];
        FERRY_UNROLL_BY(100)
        for (int k = 0; k < 100; ++k) {
            live[k] = values[i] * k;
        }
        for (Index round = 0; round < values[i] % 3; ++round) {
            FERRY_UNROLL
            for (int k = 0; k < 100; ++k) {
                live[k] ^= live[(k + 37) % 100] + 1;
            }
        }
        values[i] = 0;
        FERRY_UNROLL
        for (Index const value : live) {
            values[i] += value;
        }
    }
};

ACCELERATOR_TEST("a kernel that needs many registers launches", "[kernel]") {
    ferry::Queue<Acc> const queue;
    auto expected = counting<Index>(3000);
    auto const values = upload(queue, expected);
    ferry::forEach(queue, 3000, ManyRegisters{}, values);
    for (Index i = 0; i < 3000; ++i) {
        ManyRegisters{}(i, {expected.data(), 3000});
    }
    CHECK(difference(contents(queue, values), expected) == "none");
}

struct ScaleSpan {
    Span<int> values;
    int factor;
    FERRY_FN void operator()(Index i) const { values[i] *= factor; }
};

template <class Acc>
struct ScaleBuffer {
    ferry::DeviceBuffer<int, 1, Acc> values;
    auto kernelArgument(auto convert) const { return ScaleSpan{convert(values), 2}; }
};

template <class Acc>
void addByLambda(ferry::Queue<Acc> const& queue, ferry::DeviceView<int, 1, Acc> const& values, int amount) {
    ferry::forEach(
        queue, values.extent(),
        [amount] FERRY_FN(Index i, Span<int> a, Span<int const> same) { a[i] = same[i] + amount; }, values, values);
}

ACCELERATOR_TEST("lambdas, functors that hold buffers, and counts on the device", "[kernel]") {
    ferry::Queue<Acc> const queue;
    auto const values = upload(queue, counting(4));
    addByLambda<Acc>(queue, values, 10);
    ferry::forEach(queue, 4, ScaleBuffer<Acc>{values});
    for (int const count : {2, 99, -1}) {
        ferry::forEach(queue, ferry::upTo(upload(queue, std::vector{count}), 3), AddConstant{}, values, 100);
    }
    CHECK(contents(queue, values) == std::vector{220, 222, 124, 26});
    REQUIRE_REFUSED(ferry::forEach(queue, -3, AddConstant{}, values, 1), invalidArgument, "{-3}");
}

struct AssertsBelow {
    FERRY_FN void operator()(Index i, Index limit) const { FERRY_ASSERT(i < limit); }
};

ACCELERATOR_TEST("a failed assertion is an error from the next wait", "[kernel]") {
    ferry::Queue<Acc> const queue;
    ferry::forEach(queue, 1000, AssertsBelow{}, Index{1000});
    CHECK_NOTHROW(queue.wait());
    if constexpr (!onGpu<Acc>) { // a trap ends the context, so the GPU's case is a process of its own
        ferry::forEach(queue, 1000, AssertsBelow{}, Index{500});
        REQUIRE_REFUSED(queue.wait(), assertion, "i < limit");
    }
}

/// ranges.cpp, which is compiled apart, has another.
struct Namesake {
    FERRY_FN void operator()(Index i, Span<int> out) const { out[i] = 1; }
};

ACCELERATOR_TEST("a kernel of for_each.cpp is not taken for its namesake", "[kernel]") {
    ferry::Queue<Acc> const queue;
    auto const out = ferry::allocate<int>(queue, 1);
    ferry::forEach(queue, 1, Namesake{}, out);
    CHECK(contents(queue, out) == std::vector{1});
}

} // namespace
} // namespace test
