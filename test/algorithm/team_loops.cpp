// Reductions and scans inside a block kernel, positions of extremes, and several reductions in one pass.
#include "support/support.hpp"

#include <ferry/numeric.hpp>

#include <bit>
#include <cmath>

namespace test::teams {

using ferry::Combined;
using ferry::Located;
using ferry::Values;

/// x -> a x + b. Composing them is associative and does not commute.
struct Affine {
    FERRY_FN Affine(unsigned factor, unsigned offset) : a(factor), b(offset) {}
    bool operator==(Affine const&) const = default;

    unsigned a;
    unsigned b;
};

struct Then {
    FERRY_FN Affine operator()(Affine const& f, Affine const& g) const { return {f.a * g.a, f.b * g.a + g.b}; }
};

FERRY_FN inline Affine mapOf(unsigned value) {
    return {2 * value + 1, value + 3};
}

struct Summary {
    bool operator==(Summary const&) const = default;

    unsigned sum;
    unsigned least;
    Index whereLeast;
    unsigned scanned;
    unsigned last;
};

/// A segment for each group, or with `Width` 0 for each block. Scans `values` in place, and counts the calls.
template <int Width, Index... Sides>
struct Segments {
    using Items = ferry::Shape<Sides...>;
    static constexpr Index perBlock = Width == 0 ? 1 : Items::size / (Width == 0 ? 1 : Width);

    FERRY_FN void operator()(auto const& block, Span<Summary> out, Span<unsigned> values, Span<int> calls,
                             Span<Index const> offsets) const {
        auto const work = [&](auto const& team, Index segment) {
            if (segment >= out.size()) {
                return;
            }
            ferry::Range const range{offsets[segment], offsets[segment + 1]};
            auto const read = [&](Index i) { return ferry::atomicAdd(calls[i], 1), values[i]; };
            unsigned const sum = ferry::transformReduce(team, range, 5U, ferry::Plus{}, read);
            auto const both = ferry::transformReduce(team, range, Values{7U, Located<unsigned>{}},
                                                     Combined{ferry::Plus{}, ferry::ArgMin{}}, [&](Index i) {
                                                         unsigned const value = read(i);
                                                         return Values{value, Located{value, i}};
                                                     });
            team.sync();
            Affine const total = ferry::transformScan(
                team, range, Affine{3, 4}, Then{}, [&](Index i) { return mapOf(read(i)); },
                [&](Index i, Affine const& before) { values[i] = before.b; });
            team.sync();
            team.once([&] {
                auto const [again, least] = both;
                out[segment] = {sum + again, least.value, least.found() ? least.position[0] : -1, total.b,
                                range.empty() ? 0 : values[range.end - 1]};
            });
        };
        if constexpr (Width == 0) {
            work(block, block.index());
        } else {
            ferry::forEachGroup(ferry::groups<Width>(block),
                                [&](auto const& group) { work(group, block.index() * perBlock + group.index()); });
        }
    }
};

template <class Kernel, class Acc>
void checkSegments(ferry::Queue<Acc> const& queue) {
    std::mt19937 random(17);
    std::vector<Index> offsets{0};
    for (Index const length : {0, 1, 3, 4, 5, 31, 32, 33, 0, 63, 64, 65, 69, 70, 71, 128, 129, 500}) {
        offsets.push_back(offsets.back() + length);
        offsets.push_back(offsets.back() + between(random, 0, 40));
    }
    offsets.push_back(offsets.back() + 9); // so that the last block has groups with nothing to do
    std::vector<unsigned> values(offsets.back());
    std::generate(values.begin(), values.end(), [&] { return static_cast<unsigned>(between(random, 1, 20)); });
    auto const onDevice = upload(queue, values);
    std::vector<Summary> expected;
    for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
        Summary summary{12, 0, -1, 4, 0};
        for (Index i = offsets[s]; i < offsets[s + 1]; ++i) {
            unsigned const value = values[i];
            summary.sum += 2 * value;
            if (summary.whereLeast < 0 || value < summary.least) {
                summary.least = value;
                summary.whereLeast = i;
            }
            summary.last = values[i] = summary.scanned;
            summary.scanned = summary.scanned * (2 * value + 1) + value + 3;
        }
        expected.push_back(summary);
    }
    auto const out = ferry::allocate<Summary>(queue, expected.size());
    auto const calls = upload(queue, std::vector<int>(values.size()));
    ferry::launch(queue, ferry::ceilDiv(out.size(), Kernel::perBlock), Kernel{}, out, onDevice, calls,
                  upload(queue, offsets));
    CHECK(contents(queue, out) == expected);
    CHECK(contents(queue, onDevice) == values);
    CHECK(allEqual(contents(queue, calls), 3));
}

ACCELERATOR_TEST("blocks and groups reduce and scan segments of any length", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    checkSegments<Segments<0, 7, 10>>(queue);
    checkSegments<Segments<4, 40>>(queue);
    checkSegments<Segments<32, 128>>(queue);
    checkSegments<Segments<64, 128>>(queue);
}

struct Plane {
    using Items = ferry::Shape<8>;

    FERRY_FN void operator()(auto const& block, Span<int, 2> out, Index rows) const {
        int const total = ferry::transformScan(
            block, ferry::Range{{-1, 2}, {rows - 1, 7}}, 0, ferry::Plus{}, [](Vec<2> /*at*/) { return 1; },
            [&](Index i, Index j, int before) { out(i + 1, j - 2) = before; });
        Index const top = ferry::transformReduce(block, {rows, 5}, Index{-1}, ferry::Maximum{},
                                                 [](std::int8_t i, int j) { return 10 * i + j; });
        block.once([&] { out(out.extent(0) - 1, 0) = total, out(out.extent(0) - 1, 1) = static_cast<int>(top); });
    }
};

ACCELERATOR_TEST("a block scans a plane in row-major order", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    auto const out = ferry::allocate<int>(queue, {201, 5});
    ferry::fill(queue, out, 0);
    ferry::launch(queue, 1, Plane{}, out, 3);
    CHECK(contents(queue, out.subView({0, 0}, {3, 5})) == counting(15));
    CHECK(contents(queue, out.slice(200)) == std::vector{15, 24, 0, 0, 0});
    ferry::launch(queue, 1, Plane{}, out, -2);
    CHECK(contents(queue, out.slice(200)) == std::vector{0, -1, 0, 0, 0});
    if constexpr (!onStreams<Acc>) {
        REQUIRE_REFUSED((ferry::launch(queue, 1, Plane{}, out, 200), queue.wait()), invalidArgument, "too narrow");
    }
}

struct Forgetful {
    using Items = ferry::Shape<64>;
    struct Shared {
        int ones[64];
        int counts[2][64];
    };

    FERRY_FN void operator()(auto const& block, Shared& shared, Span<int> out, int forgotten) const {
        block.forEach(64, [&](Index i) { shared.ones[i] = 1; });
        if (forgotten != 1) {
            block.sync();
        }
        ferry::forEachGroup(ferry::groups<32>(block), [&](auto const& group) {
            int* const counts = shared.counts[group.index()];
            ferry::transformScan(
                group, 64, 0U, ferry::Plus{}, [&](Index i) { return shared.ones[i] == 1; },
                [&](Index i, unsigned before) { counts[i] = static_cast<int>(before); });
            if (forgotten != 2) {
                group.sync();
            }
            int const right =
                ferry::transformReduce(group, 64, 0, ferry::Plus{}, [&](Index i) { return counts[63 - i] == 63 - i; });
            group.once([&] { out[group.index()] = right; });
        });
    }
};

ACCELERATOR_TEST("Checked shows a missing sync before and after the scan of a group", "[algorithm]") {
    if constexpr (std::same_as<Acc, ferry::Checked>) {
        ferry::Queue<Acc> const queue;
        auto const out = ferry::allocate<int>(queue, 2);
        for (int const forgotten : {0, 1, 2}) {
            ferry::launch(queue, 1, Forgetful{}, out, forgotten);
            CHECK(allEqual(contents(queue, out), 64) == (forgotten == 0));
        }
    } else {
        SKIP("only Checked scatters the items");
    }
}

/// The number of the first least of `sign * values`, or of the first NaN if there is nothing else.
inline Index firstExtreme(std::vector<float> const& values, float sign) {
    std::size_t best = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (!std::isnan(values[i]) && (std::isnan(values[best]) || sign * values[i] < sign * values[best])) {
            best = i;
        }
    }
    return static_cast<Index>(best);
}

ACCELERATOR_TEST("argMin and argMax find the first extreme, and prefer a number to NaN", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    std::mt19937 random(3);
    auto const result = ferry::allocate<Located<float, 2>>(queue, 1);
    for (int round = 0; round < 24; ++round) {
        Vec const extent{between(random, 1, round < 12 ? 5 : 60), between(random, 1, tooSlow<Acc>() ? 60 : 3000)};
        std::vector<float> values(extent.product());
        for (float& value : values) {
            Index const drawn = between(random, -30, 30);
            value = round % 6 == 0 || drawn % 3 == 0 ? NAN
                    : round % 6 == 1                 ? INFINITY
                                                     : static_cast<float>(drawn + round % 3 * 40 - 40);
        }
        ferry::Array<float, 2, Acc> const matrix = upload(queue, values).reshape(extent);
        auto const [least, where] = ferry::argMin(queue, matrix);
        CHECK(where[0] * extent[1] + where[1] == firstExtreme(values, 1));
        CHECK(std::bit_cast<unsigned>(least) == std::bit_cast<unsigned>(values[firstExtreme(values, 1)]));

        auto const turned = ferry::permuted(matrix, {1, 0});
        ferry::replay(queue, ferry::capture(queue, [&] { ferry::argMax(queue, result, turned); }));
        Vec<2> const top = contents(queue, result)[0].position;
        CHECK(top[0] * extent[0] + top[1] == firstExtreme(contents(queue, turned), -1));
    }
    auto const none = ferry::allocate<float>(queue, {0, 4});
    CHECK_FALSE(ferry::argMin(queue, none).found());
    REQUIRE_REFUSED(ferry::argMin(queue, ferry::allocate<Located<float, 2>>(queue, 2), none), invalidArgument, "argMin",
                    "must have 1");
}

static_assert(std::is_trivial_v<Values<double, int>> && sizeof(Values<double, int, float>) == 16);
static_assert(std::is_convertible_v<Values<float, Located<short>>, Values<double, Located<int>>>);
static_assert(!std::is_constructible_v<Values<double, float>, Values<double, double>>);
static_assert(!std::is_constructible_v<Values<int, int>, Values<int, int, int>>);
static_assert(!std::is_constructible_v<Located<float>, Located<double>>);
static_assert(!std::is_constructible_v<Located<float>, float>);
static_assert(ferry::ArgMax{}(Located{1, {-1, 2}}, Located{1, {-1, 1}}).position[1] == 1);

struct Statistics {
    FERRY_FN auto operator()(Index i, Span<float const> x) const { return Values{x[i], x[i], Located{x[i], i}}; }
};

template <class Acc>
void checkStatistics(ferry::Queue<Acc> const& queue, std::vector<float> const& values) {
    ferry::Array<float const, 1, Acc> const x = upload(queue, values);
    auto const [sum, top, least] =
        ferry::transformReduce(queue, x.extent(), ferry::Values{0.0, -INFINITY, ferry::Located<float>{}},
                               ferry::Combined{ferry::Plus{}, ferry::Maximum{}, ferry::ArgMin{}},
                               [=] FERRY_FN(Index i) { return ferry::Values{x[i], x[i], ferry::Located{x[i], i}}; });
    CHECK(sum == std::accumulate(values.begin(), values.end(), 0.0));
    CHECK(top == *std::max_element(values.begin(), values.end()));
    CHECK(least.position[0] == firstExtreme(values, 1));

    auto const dst = ferry::allocate<Values<double, float, Located<double>>>(queue, 1);
    ferry::transformReduce(queue, dst, x.extent(), {1.0, 1e6F, {}},
                           ferry::reproducible(Combined{ferry::Plus{}, ferry::Minimum{}, ferry::ArgMax{}}),
                           Statistics{}, x);
    auto const [more, bottom, greatest] = contents(queue, dst)[0];
    CHECK(more == sum + 1);
    CHECK(bottom == least.value);
    CHECK(greatest.position[0] == firstExtreme(values, -1));
}

ACCELERATOR_TEST("several reductions share one pass", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    std::mt19937 random(5);
    for (Index const size : {1, 33, 4097, tooSlow<Acc>() ? 9000 : 300'000}) {
        std::vector<float> values(size);
        std::generate(values.begin(), values.end(), [&] { return static_cast<float>(between(random, -900, -1)); });
        checkStatistics(queue, values);
    }
}

constexpr Index globalLength = 100;

struct OverGlobalLength {
    using Items = ferry::Shape<64>;
    FERRY_FN void operator()(auto const& block, Span<Index> totals) const {
        auto const own = [](Index i) { return i; };
        Index const sum = ferry::transformReduce(block, globalLength, Index{0}, ferry::Plus{}, own);
        Index const total =
            ferry::transformScan(block, globalLength, Index{1}, ferry::Plus{}, own, [](Index, Index) {});
        block.forEach(globalLength, [&](Index i) { totals[i] = sum + total; });
    }
};

ACCELERATOR_TEST("a block's loops take a global constant as their extent", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    auto const totals = ferry::allocate<Index>(queue, globalLength);
    ferry::launch(queue, 1, OverGlobalLength{}, totals);
    CHECK(difference(contents(queue, totals), std::vector<Index>(100, 99 * 100 + 1)) == "none");
}

} // namespace test::teams
