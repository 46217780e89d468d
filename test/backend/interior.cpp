// Under FERRY_INTERIOR_LOOPS the interior of arrays of one shape always runs in its own loop, where a kernel's tests of
// the edges are gone. Every position must still get what those tests ask for.
#include "support/neighbours.hpp"
#include "support/support.hpp"

#include <boost/mp11/algorithm.hpp>

namespace test {
namespace {

using ferry::Range;
using ferry::Serial;

constexpr int untouched = -7;
constexpr int reach = 5; // one more than the margin
constexpr Index offsets = 2 * reach + 1;

/// Writes down the neighbours in the last dimension, found in several ways.
template <class Int>
struct Neighbours {
    void operator()(Int i, Int j, Span<int, 4> found, Span<int const, 2> numbers) const {
        auto const n = static_cast<Int>(numbers.extent(1));
        // With no loop, which the compiler might unroll too late to use what it has been told.
        boost::mp11::mp_for_each<boost::mp11::mp_iota_c<offsets>>([&](auto offset) {
            constexpr Int step = static_cast<Int>(offset) - reach;
            Int const at = j + step;
            auto const note = [&](Index way, Int column) { found(way, step + reach, i, j) = numbers(i, column); };
            note(0, (at + n) % n);
            note(1, step < 0 ? (j + n + step) % n : at % n);
            note(2, at < 0 ? at + n : at >= n ? at - n : at);
            note(3, ferry::math::clamp(at, Int{0}, n - 1));
            found(4, step + reach, i, j) = at >= 0 && at < n ? numbers(i, at) : outside;
            found(5, step + reach, i, j) = j < -step || j > n - 1 - step ? outside : numbers(i, at);
        });
    }
};

template <class Acc, int Rank>
ferry::Array<int, Rank, Acc> filled(ferry::Queue<Acc> const& queue, Vec<Rank> const& extent, int value) {
    ferry::Array<int, Rank, Acc> array = ferry::allocate<int>(queue, extent);
    ferry::fill(queue, array, value);
    return array;
}

template <class Int, class Acc>
void checkNeighbours(ferry::Queue<Acc> const& queue, Vec<2> const& extent, Range<2> const& range) {
    CAPTURE(sizeof(Int), extent[0], extent[1], range.begin[0], range.begin[1], range.end[0], range.end[1]);
    auto const found = filled(queue, Vec{ways, offsets, extent[0], extent[1]}, untouched);
    std::vector<int> columns = counting<int>(extent.product());
    std::ranges::for_each(columns, [&](int& number) { number %= static_cast<int>(extent[1]); });
    ferry::forEach(queue, range, Neighbours<Int>{}, found, upload(queue, columns).reshape(extent));

    std::vector<int> wanted;
    for (Index k = 0; k < found.size(); ++k) {
        Vec<4> const at = ferry::detail::unflatten(k, found.extent());
        bool const visited =
            at[2] >= range.begin[0] && at[2] < range.end[0] && at[3] >= range.begin[1] && at[3] < range.end[1];
        wanted.push_back(visited ? neighbour(at[0], at[3], at[1] - reach, extent[1]) : untouched);
    }
    REQUIRE(difference(contents(queue, found), wanted) == "none");
}

ACCELERATOR_TEST("a kernel wraps, clamps and skips at the ends of rows, however the positions are cut",
                 "[kernel][interior]") {
    ferry::Queue<Acc> const queue;
    std::mt19937 random(5);
    for (int round = 0; round < 60; ++round) {
        Vec<2> const extent{between(random, 1, 7), between(random, 30, 80)};
        Range<2> range({}, extent);
        if (round % 2 == 1) {
            range.begin = {between(random, 0, extent[0] / 2), between(random, 0, 7)};
            range.end[1] -= between(random, 0, 7);
        }
        checkNeighbours<Index>(queue, extent, range);
        checkNeighbours<int>(queue, extent, range);
    }
}

struct InteriorFixture {
    ferry::Queue<Serial> const queue{ferry::Device<Serial>{}, ferry::blocking};
};

/// Two bits for each dimension, which say whether a position is the first or the last in it.
template <int Rank>
int faces(Vec<Rank> const& position, Vec<Rank> const& extent) {
    int bits = 0;
    for (int d = 0; d < Rank; ++d) {
        bits = 4 * bits + (position[d] == 0 ? 2 : 0) + (position[d] + 1 == extent[d] ? 1 : 0);
    }
    return bits;
}

template <int Rank>
void checkFaces(ferry::Queue<Serial> const& queue, Vec<Rank> const& extent) {
    CAPTURE(Rank, extent[0]);
    auto const found = filled(queue, extent, 0);
    auto const visits = filled(queue, extent, 0);
    // As on a GPU, the range is larger than the arrays, and the kernel returns outside them.
    ferry::forEach(queue, Range<Rank>(Vec<Rank>::all(-2), extent + 3), [=](Vec<Rank> position) {
        if (found.contains(position)) {
            found[position] = faces(position, visits.extent());
            ++visits[position];
        }
    });
    std::vector<int> wanted;
    for (Index k = 0; k < found.size(); ++k) {
        wanted.push_back(faces(ferry::detail::unflatten(k, extent), extent));
    }
    CHECK(difference(contents(queue, found), wanted) == "none");
    CHECK(allEqual(contents(queue, visits), 1));
}

TEST_CASE_METHOD(InteriorFixture, "captured Arrays have their faces at every rank", "[core][interior]") {
    checkFaces(queue, Vec{100});
    for (Index const outer : {1, 2, 3, 5}) {
        checkFaces(queue, Vec{outer, 37});
        checkFaces(queue, Vec{outer, 4, 37});
        checkFaces(queue, Vec{3, outer, 4, 37});
    }
}

TEST_CASE_METHOD(InteriorFixture, "each array keeps its own extents and strides", "[core][interior]") {
    auto const kernel = [](Index i, Index j, Span<int, 2> to, Span<int const, 2> from) {
        to(i, j) = from((i + 1) % from.extent(0), (j + 1) % from.extent(1));
    };
    Vec<2> const extent{6, 50};
    auto const whole = upload(queue, counting<int>(Index{8} * 64));
    for (Vec<2> const other : {extent, Vec{6, 49}, Vec{6, 51}, Vec{6, 20}, Vec{4, 50}, Vec{8, 50}}) {
        CAPTURE(other[0], other[1]);
        auto const to = filled(queue, extent, untouched);
        ferry::forEach(queue, extent, kernel, to, whole.reshape({8, 64}).subView({0, 0}, other));
        std::vector<int> wanted;
        for (Index k = 0; k < extent.product(); ++k) {
            wanted.push_back(static_cast<int>((k / 50 + 1) % other[0] * 64 + (k % 50 + 1) % other[1]));
        }
        CHECK(difference(contents(queue, to), wanted) == "none");
    }
}

// In an interior the test falls away, which leaves the load of conditions.cpp.
TEST_CASE_METHOD(InteriorFixture, "an index that is a condition is below the extent", "[core][interior]") {
    auto const found = upload(queue, std::vector<unsigned>(100, 1));
    auto const kernel = [](int i, Span<unsigned> to, Span<unsigned const> from) {
        Index const x{i * 2 < static_cast<int>(to.extent(0))};
        to(i) = x < from.extent(0) ? from(x) : 0;
    };
    ferry::forEach(queue, 100, kernel, found, upload(queue, std::vector<unsigned>(100, 7)));
    CHECK(allEqual(contents(queue, found), 7));
}

TEST_CASE_METHOD(InteriorFixture, "a failure in the interior names its position", "[core][interior]") {
    auto const a = filled(queue, Vec{5, 40}, 0);
    auto const b = filled(queue, Vec{5, 40}, 1);
    b(2, 21) = 0;
    auto const run = [&] {
        ferry::forEach(queue, a.extent(), [=](Index i, Index j) {
            a(i, j) = b(i, (j + 1) % b.extent(1));
            FERRY_ASSERT(a(i, j) == 1);
        });
        queue.wait();
    };
    CHECK(refusal(run, ErrorCode::assertion, {"position {2, 20}"}) == "ok");
}

} // namespace
} // namespace test
