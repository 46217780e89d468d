// Ranges, one index for each dimension, braces, and high ranks.
#include "support/support.hpp"

#include <ferry/algorithm.hpp>

namespace test {
namespace {

using ferry::Range;

static_assert(std::is_same_v<decltype(Range{1, std::size_t{5}}), Range<1>>);
static_assert(Range{{1, -1}, {std::size_t{4}, 1U}}.size() == 6);
static_assert(Range{Vec{1, 5}, {3, 2}}.empty());
static_assert(ferry::ceilDiv({5, 64}, 32) == Vec{1, 2});
static_assert(ferry::ceilDiv({5, 64}, {2, 8}) == Vec{3, 8});
static_assert(std::is_same_v<decltype(ferry::Over{2, 3, 4}), ferry::Over<3>>);
static_assert(std::is_same_v<decltype(ferry::Over{{2, 3}}), ferry::Over<2>>);
static_assert(std::is_same_v<decltype(ferry::Over{Range{2, 3}}), ferry::Over<1>>);

/// The cells have a margin of one around the range.
template <int Rank>
struct Mark {
    Vec<Rank> begin;
    Span<int, Rank> cells;

    template <std::integral... I>
    FERRY_FN int operator()(I... indices) const {
        return ++cells[Vec<Rank>(indices...) - begin + 1];
    }
};

template <int Rank, class Acc>
void checkRange(ferry::Queue<Acc> const& queue, std::mt19937& random, Index longest) {
    Range<Rank> range;
    for (int d = 0; d < Rank; ++d) {
        range.begin[d] = between(random, -70, 70) + (between(random, 0, 7) == 0 ? Index{1} << 40 : 0);
        range.end[d] = range.begin[d] + between(random, 1, d + 1 == Rank ? longest : Rank < 4 ? 9 : 2);
    }
    CAPTURE(ferry::detail::AnyVec(range.begin).text(), ferry::detail::AnyVec(range.end).text());
    auto const cells = ferry::allocate<int>(queue, range.extent() + 2);
    ferry::fill(queue, cells, 0);
    Mark<Rank> const mark{range.begin, cells.span()};
    ferry::forEach(queue, range, mark);
    CHECK(ferry::transformReduce(queue, range, 0, ferry::Plus{}, mark) == 2 * range.size());
    CHECK(allEqual(contents(queue, cells.subView(Vec<Rank>::all(1), range.extent())), 2));
    auto const all = contents(queue, cells);
    CHECK(std::accumulate(all.begin(), all.end(), 0) == 2 * range.size());
}

ACCELERATOR_TEST("every position of a range is visited once, at ranks up to 8", "[kernel]") {
    ferry::Queue<Acc> const queue;
    std::mt19937 random(11);
    for (int round = 0; round < 12; ++round) {
        checkRange<1>(queue, random, 3000);
        checkRange<2>(queue, random, 300);
        checkRange<3>(queue, random, 150);
        checkRange<8>(queue, random, 3);
    }
}

/// On a GPU every other launch of so many runs backward, and each of the first 19 may have another shape.
template <class Acc, int Rank>
void checkLargeRange(ferry::Queue<Acc> const& queue, Vec<Rank> const& extent) {
    int const launches = onGpu<Acc> && !tooSlow<Acc>() ? 22 : 2;
    auto const cells = ferry::allocate<int>(queue, extent + 2);
    ferry::fill(queue, cells, 0);
    Range<Rank> const range{Vec<Rank>::all(-3), extent - 3};
    for (int launch = 0; launch < launches; ++launch) {
        ferry::forEach(queue, range, Mark<Rank>{range.begin, cells.span()});
    }
    CHECK(allEqual(contents(queue, cells.subView(Vec<Rank>::all(1), extent)), launches));
    auto const all = contents(queue, cells);
    CHECK(std::accumulate(all.begin(), all.end(), 0) == launches * range.size());
}

ACCELERATOR_TEST("large ranges are visited once in each launch", "[kernel]") {
    ferry::Queue<Acc> const queue;
    checkLargeRange(queue, Vec{270'001});
    checkLargeRange(queue, Vec{523, 517});
    checkLargeRange(queue, Vec{67, 29, 141});
}

struct AddIndices {
    FERRY_FN void operator()(Index i, Index j, Index k, Index l, Span<Index, 4> sums, Span<Index const> begin) const {
        sums(i - begin[0], j - begin[1], k - begin[2], l - begin[3]) += i + j + k + l;
    }
};

ACCELERATOR_TEST("indices keep their values on both sides of the limits of 32 bits", "[kernel]") {
    ferry::Queue<Acc> const queue;
    constexpr Index side = 6;
    constexpr Index limit = Index{1} << 32;
    constexpr int launches = 3; // which have other shapes on a GPU
    for (Index const first : {Index{0}, Index{-1}, limit / 2 - 2, limit - side, limit - side + 1, limit}) {
        for (int d = 0; d < 4; ++d) {
            CAPTURE(first, d);
            std::vector<Index> begin(4);
            begin[d] = first;
            Vec<4> const corner{begin[0], begin[1], begin[2], begin[3]};
            auto const sums = ferry::allocate<Index>(queue, Vec<4>::all(side));
            ferry::fill(queue, sums, 0);
            for (int launch = 0; launch < launches; ++launch) {
                ferry::forEach(queue, Range<4>{corner, corner + side}, AddIndices{}, sums, upload(queue, begin));
            }
            std::vector<Index> expected;
            for (Index n = 0; n < sums.size(); ++n) {
                expected.push_back(launches * (first + n % side + n / side % side + n / 36 % side + n / 216));
            }
            REQUIRE(difference(contents(queue, sums), expected) == "none");
        }
    }
}

template <class I>
struct CountRows {
    FERRY_FN void operator()(Index /*i*/, I j, auto count) const { ferry::atomicAdd(count[0], j != 0 ? 1 : 0); }
};

struct IntOrIndex {
    template <class = void> // never called
    FERRY_FN int operator()(int /*i*/) const {
        return 0;
    }
    FERRY_FN int operator()(Index /*i*/) const { return 1; }
};

struct ShortTerm {
    FERRY_FN int operator()(short i) const { return i; }
};

ACCELERATOR_TEST("an index parameter that is too narrow for its range is refused", "[kernel]") {
    ferry::Queue<Acc> const queue;
    auto const count = upload(queue, std::vector{0});
    constexpr Index limit = Index{1} << 31;
    ferry::forEach(queue, Range{{limit, limit - 2}, {limit + 3, limit}}, CountRows<int>{}, count);
    ferry::forEach(queue, Range{{0, 5}, {2, -limit * 2}}, CountRows<int>{}, count);
    ferry::forEach(queue, {2, std::size_t{3}}, CountRows<std::size_t>{}, count);
    CHECK(contents(queue, count)[0] == 10);
    REQUIRE_REFUSED(ferry::forEach(queue, Vec(1, limit + 1), CountRows<int>{}, count), invalidArgument, "index 1",
                    "2147483647", "ferry::Index");
    REQUIRE_REFUSED(ferry::forEach(queue, Range(Vec(0, -1), Vec(1, 1)), CountRows<std::size_t>{}, count),
                    invalidArgument, "from -1");
    REQUIRE_REFUSED(ferry::transformReduce(queue, 40'000, 0, ferry::Plus{}, ShortTerm{}), invalidArgument, "32767");
    CHECK(ferry::transformReduce(queue, Range{limit, limit + 2}, 0, ferry::Plus{}, IntOrIndex{}) == 2);
    REQUIRE_REFUSED(ferry::forEach(queue, Range(INT64_MIN, 5), IntOrIndex{}), invalidArgument, "63 bits");
}

ACCELERATOR_TEST("braces stand wherever an extent does", "[kernel]") {
    ferry::Queue<Acc> const queue;
    std::vector<int> values = counting(6);
    std::size_t const rows = 2;
    CHECK(ferry::view(values.data(), {rows, 3})(1, 0) == 3);
    CHECK(ferry::view(values.data(), {rows, 2}, {3, 1})[{1, 1}] == 4);
    CHECK(ferry::adopt(ferry::host, values.data(), {rows, 3}, ferry::keep).extent() == Vec{2, 3});
    CHECK(ferry::adopt(ferry::host, values.data(), {rows, 2}, {3, 1}, ferry::keep).strides() == Vec{3, 1});
    CHECK(ferry::allocate<int>(queue, {rows}).size() == 2);
    CHECK(ferry::allocateImage<float>(queue.device(), {rows, 3}).extent() == Vec{2, 3});
    ferry::Context const context{queue.device()};
    CHECK(context.allocate<int>({rows, 3, 4}).size() == 24);
    CHECK(context.adopt(ferry::host, values.data(), {rows, 2}, {3, 1}, ferry::keep).size() == 4);
}

/// for_each.cpp, which is compiled apart, has another.
struct Namesake {
    FERRY_FN void operator()(Index i, Span<int> out) const { out[i] = 2; }
};

ACCELERATOR_TEST("a kernel of ranges.cpp is not taken for its namesake", "[kernel]") {
    ferry::Queue<Acc> const queue;
    auto const out = ferry::allocate<int>(queue, 1);
    ferry::forEach(queue, 1, Namesake{}, out);
    CHECK(contents(queue, out) == std::vector{2});
}

} // namespace
} // namespace test
