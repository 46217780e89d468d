// reduceAlong and reduceSegments, against plain loops.
#include "support/support.hpp"

#include <ferry/algorithm.hpp>

#include <cmath>

namespace test::partial_sums {

/// Whole numbers, whose sums are exact in any order.
inline std::vector<float> smallNumbers(std::mt19937& random, Index size) {
    std::vector<float> values(static_cast<std::size_t>(size));
    for (float& value : values) {
        value = static_cast<float>(random() % 15) - 7;
    }
    return values;
}

/// Too large for shared memory, with no default constructor.
struct Tally {
    FERRY_FN explicit Tally(float value) : sum(value) {}

    double sum;
    Index terms[5] = {1, 0, 0, 0, 0};
};

struct AddTallies {
    FERRY_FN Tally operator()(Tally a, Tally const& b) const {
        a.sum += b.sum;
        a.terms[0] += b.terms[0];
        return a;
    }
};

/// Reduces a random part of an array, with its dimensions and those of the destination in a random order.
template <class Acc>
void checkAlong(ferry::Queue<Acc> const& queue, std::mt19937& random, Vec<3> const& extent, int dimension, bool dense) {
    Vec<3> const whole = extent + Vec{0, dense ? 0 : between(random, 0, 1), dense ? 0 : between(random, 0, 2)};
    int const turn = dense ? 0 : static_cast<int>(between(random, 0, 2));
    Vec<3> const order{turn, (turn + 1) % 3, (turn + 2) % 3};
    auto const values = smallNumbers(random, whole.product());
    auto const buffer = upload(queue, values);
    auto const src = ferry::permuted(buffer.reshape(whole).subView(whole - extent, extent), order);
    int const a = dimension == 0 ? 1 : 0;
    int const b = dimension == 2 ? 1 : 2;
    bool const flipped = !dense && between(random, 0, 1) == 1;
    Vec<2> const kept{src.extent(flipped ? b : a), src.extent(flipped ? a : b)};
    Vec<2> const room = kept + Vec{0, dense ? 0 : 1};
    std::vector<float> expected(static_cast<std::size_t>(room.product()), -1);
    auto const out = upload(queue, expected);
    auto const dst = ferry::permuted(out.reshape(room).subView({0, 0}, kept), flipped ? Vec{1, 0} : Vec{0, 1});
    ferry::reduceAlong(queue, dst, src, dimension, 100.0F);

    Vec<3> const strides = src.strides();
    for (Index i = 0; i < src.extent(a); ++i) {
        for (Index j = 0; j < src.extent(b); ++j) {
            float sum = 100;
            for (Index k = 0; k < src.extent(dimension); ++k) {
                sum += values[(src.data() - buffer.data()) + i * strides[a] + j * strides[b] + k * strides[dimension]];
            }
            expected[flipped ? j * room[1] + i : i * room[1] + j] = sum;
        }
    }
    CAPTURE(extent[0], extent[1], extent[2], dimension, turn, dense, flipped);
    CHECK(std::ranges::equal(contents(queue, out), expected));
}

ACCELERATOR_TEST("reduceAlong agrees with plain loops on every shape and layout", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    std::mt19937 random(17);
    Index const most = tooSlow<Acc>() ? 40'000 : 600'000;
    for (int round = 0; round < 150; ++round) {
        Vec<3> extent;
        Index left = most;
        for (int d = 0; d < 3; ++d) {
            Index const bound = std::min(left, Index{1} << between(random, 0, d == 0 ? 20 : 9));
            extent[(round + d) % 3] = between(random, round % 25 == 0 && d == 1 ? 0 : (bound + 1) / 2, bound);
            left /= std::max<Index>(extent[(round + d) % 3], 1);
        }
        checkAlong(queue, random, extent, round / 3 % 3, round % 2 == 0);
    }
    for (int dimension = 0; dimension < 3; ++dimension) {
        checkAlong(queue, random, {3, 0, 5}, dimension, true);
        checkAlong(queue, random, {1, 1, 1}, dimension, true);
        checkAlong(queue, random, {2, most, 3}, dimension, true);
    }
    for (Index const length : {2, 3, 4, 8, 20, 64, 1028, 20'000}) { // rows that are read several elements at a time
        checkAlong(queue, random, {3, most / length / 2, length}, 2, true);
    }
}

struct Weigh {
    FERRY_FN float operator()(Index s, Index k, Span<float const> values, Span<int> calls) const {
        ferry::atomicAdd(calls[k], 1);
        return values[k] * static_cast<float>(s % 3 + 1);
    }
};

ACCELERATOR_TEST("reduceSegments calls f once for each term, however the lengths are skewed", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    std::mt19937 random(18);
    Index const most = tooSlow<Acc>() ? 60'000 : onGpu<Acc> ? 12'000'000 : 400'000;
    for (int round = 0; round < 36; ++round) {
        Index const usual = std::array{0, 1, 8, 40, 700, 5000}[round % 6];
        std::vector<int> offsets{static_cast<int>(between(random, 0, 9))};
        for (Index left = between(random, 0, most >> (round / 12 * 4)) / (usual + 1); left > 0; --left) {
            Index const length = round / 6 % 2 == 1 && left % 2000 == 1
                                     ? between(random, 0, std::min<Index>(most / 8, 20'000))
                                 : round % 5 == 0 ? usual / 2 + usual % 2
                                                  : between(random, 0, usual);
            offsets.push_back(offsets.back() + static_cast<int>(length));
        }
        if (round % 4 == 3) {
            offsets.push_back(offsets.back() + static_cast<int>(most / 2));
            offsets.push_back(offsets.back());
        }
        auto const values = smallNumbers(random, offsets.back() + 3);
        std::vector<float> expected(offsets.size() - 1, 100);
        std::vector<int> once(values.size());
        for (std::size_t s = 0; s < expected.size(); ++s) {
            for (int k = offsets[s]; k < offsets[s + 1]; ++k) {
                expected[s] += values[k] * static_cast<float>(s % 3 + 1);
                once[k] = 1;
            }
        }
        auto const sums = upload(queue, std::vector<float>(expected.size(), -1));
        auto const calls = upload(queue, std::vector<int>(values.size()));
        ferry::reduceSegments(queue, sums, upload(queue, offsets), 100.0F, ferry::Plus{}, Weigh{},
                              ferry::readOnly(upload(queue, values)), calls);
        CAPTURE(round);
        CHECK(std::ranges::equal(contents(queue, sums), expected));
        CHECK(std::ranges::equal(contents(queue, calls), once));
    }
}

ACCELERATOR_TEST("long partial sums of floats are accurate", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    int const length = smallOnly() ? 200'000 : 4'000'000; // a plain loop is off by 0.2% and by 4%
    auto const tenths = upload(queue, std::vector<float>(2 * static_cast<std::size_t>(length), 0.1F));
    auto const sums = ferry::allocate<float>(queue, 2);
    auto const error = [&] { return std::abs(contents(queue, sums)[0] / (0.1 * length) - 1); };
    ferry::reduceAlong(queue, sums.reshape(Vec{1, 2}), tenths.reshape(Vec{1, length, 2}), 1, 0.0F);
    CHECK(error() < 1e-5);
    ferry::reduceAlong(queue, sums.reshape(Vec{1, 2}), tenths.reshape(Vec{1, 2, length}), 2, 0.0F);
    CHECK(error() < 1e-5);
    ferry::reduceSegments(queue, sums, upload(queue, std::vector{0, length, length}), 0.0F, ferry::Plus{}, Weigh{},
                          ferry::readOnly(tenths), upload(queue, std::vector<int>(length)));
    CHECK(error() < 1e-5);
}

struct Position {
    FERRY_FN float operator()(Index /*s*/, Index k) const { return static_cast<float>(k % 4); }
};

ACCELERATOR_TEST("partial sums take large values, and offsets beyond 2^32", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    auto const tallies = ferry::allocate<Tally>(queue, 3);
    auto const check = [&](Index at, double sum, Index terms) {
        std::vector<Tally> found(3, Tally(0));
        ferry::memcpy(queue, found, tallies);
        queue.wait();
        CHECK(found[at].sum == sum);
        CHECK(found[at].terms[0] == terms);
    };
    ferry::reduceAlong(queue, tallies, upload(queue, counting<float>(15'000)).reshape(Vec{5000, 3}), 0, Tally(1),
                       AddTallies{});
    check(2, 1 + 5000 * 2 + 3 * 4999 * 2500, 5001);
    constexpr std::uint64_t far = std::uint64_t{1} << 40U;
    ferry::reduceSegments(queue, tallies, upload(queue, std::vector{far, far + 3, far + 3, far + 20'003}), Tally(1),
                          AddTallies{}, Position{});
    check(0, 4, 4);
    check(1, 1, 1);
    check(2, 30'001, 20'001);
}

template <class Acc>
void sumColumns(ferry::Queue<Acc> const& queue, ferry::Array<float, 1, Acc> const& columnSums,
                ferry::Array<float const, 2, Acc> const& matrix) {
    ferry::reduceAlong(queue, columnSums, matrix, 0, 0.0F);
}

template <class Acc>
void multiply(ferry::Queue<Acc> const& queue, ferry::Array<float, 1, Acc> const& y,
              ferry::Array<int const, 1, Acc> const& rowStarts, ferry::Array<int const, 1, Acc> const& columns,
              ferry::Array<float const, 1, Acc> const& values, ferry::Array<float const, 1, Acc> const& x) {
    ferry::reduceSegments(queue, y, rowStarts, 0.0F, ferry::Plus{},
                          [=] FERRY_FN(Index /*row*/, Index k) { return values[k] * x[columns[k]]; });
}

ACCELERATOR_TEST("partial sums take Arrays, and a graph reads the offsets anew", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    auto const values = upload(queue, counting<float>(6, 1));
    auto const offsets = upload(queue, std::vector{0, 2, 6});
    auto const columns = upload(queue, std::vector{0, 1, 2, 0, 1, 2});
    auto const x = ferry::allocate<float>(queue, 3);
    auto const y = ferry::allocate<float>(queue, 2);
    auto const total = ferry::allocate<float>(queue, 1);
    auto const graph = ferry::capture(queue, [&] {
        sumColumns<Acc>(queue, x, values.reshape(Vec{2, 3}));
        multiply<Acc>(queue, y, offsets, columns, values, x);
        ferry::reduceAlong(queue, total, y, 0, 1.0F);
    });
    ferry::replay(queue, graph);
    CHECK(contents(queue, y) == std::vector<float>{19, 136});
    ferry::memcpy(queue, offsets, std::vector{1, 1, 3});
    ferry::replay(queue, graph);
    CHECK(contents(queue, y) == std::vector<float>{0, 41});
    CHECK(contents(queue, total)[0] == 42);
}

ACCELERATOR_TEST("partial sums refuse what does not fit", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    auto const values = upload(queue, counting<float>(6));
    auto const matrix = values.reshape(Vec{2, 3});
    auto const sums = upload(queue, std::vector<float>{7, 7}, "sums");
    REQUIRE_REFUSED(ferry::reduceAlong(queue, sums, matrix, 2, 0.0F), invalidArgument, "no dimension 2");
    REQUIRE_REFUSED(ferry::reduceAlong(queue, sums, matrix, 0, 0.0F), invalidArgument, "sums", "without dimension 0");
    REQUIRE_REFUSED(ferry::reduceAlong(queue, sums, values, 0, 0.0F), invalidArgument, "must have 1");
    REQUIRE_REFUSED(ferry::reduceAlong(queue, values.subView(1, 2), matrix, 1, 0.0F), invalidArgument, "overlap");
    auto const columns = upload(queue, counting(6));
    REQUIRE_REFUSED(multiply<Acc>(queue, sums, columns, columns, values, values), invalidArgument, "one more", "sums");
    if constexpr (std::same_as<Acc, ferry::Checked>) {
        multiply<Acc>(queue, sums, upload(queue, std::vector{0, 4, 3}), columns, values, values);
        REQUIRE_REFUSED(queue.wait(), outOfBounds, "reduceSegments: offsets[2] is 3");
        CHECK(allEqual(contents(queue, sums), 7));
    }
}

} // namespace test::partial_sums
