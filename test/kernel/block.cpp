#include "support/support.hpp"

namespace test {
namespace {

struct Transpose {
    using Items = ferry::Shape<8, 32>;
    struct Shared {
        float tile[32][33];
    };

    FERRY_FN void operator()(auto const& block, Shared& shared, Span<float const, 2> in, Span<float, 2> out) const {
        auto const from = block.index() * 32;
        auto const to = Vec{from[1], from[0]};
        block.forEach(ferry::Shape<32, 32>{}, in.extent() - from,
                      [&](Vec<2> i) { shared.tile[i[0]][i[1]] = in[from + i]; });
        block.sync();
        block.forEach(ferry::Shape<32, 32>{}, out.extent() - to,
                      [&](Vec<2> i) { out[to + i] = shared.tile[i[1]][i[0]]; });
    }
};

ACCELERATOR_TEST("the transpose handles whole and clipped tiles", "[kernel]") {
    ferry::Queue<Acc> const queue;
    Vec const extent{70, 101};
    auto const in = upload(queue, counting<float>(extent.product()));
    auto const out = ferry::allocate<float>(queue, Vec{101, 70});
    ferry::launch(queue, ferry::ceilDiv(extent, 32), Transpose{}, in.reshape(extent), out);
    std::vector<float> expected;
    for (Index n = 0; n < extent.product(); ++n) {
        Index const source = n % 70 * 101 + n / 70;
        expected.push_back(static_cast<float>(source));
    }
    CHECK(difference(contents(queue, out), expected) == "none");
}

struct Reverse {
    using Items = ferry::Shape<3, 10>;
    struct Shared {
        int cube[2][7][9];
    };

    FERRY_FN void operator()(auto const& block, Shared& shared, Span<int> values) const {
        auto const staged = block.template dynamicShared<int>();
        auto own = ferry::perItem<int>(block);
        block.forEach(staged.size(), [&](Index i) { staged[i] = values[i]; });
        block.forEach(ferry::Shape<2, 7, 9>{},
                      [&](Vec<3> i) { shared.cube[i[0]][i[1]][i[2]] = static_cast<int>(i[0] + i[1] + i[2]); });
        block.forEachItem([&](Vec<2> item) { own[item] = static_cast<int>(item[0] * 10 + item[1]); });
        block.sync();
        block.forEach(Vec{staged.size() / 2, 2},
                      [&](Vec<2> i) { values[2 * i[0] + i[1]] = staged[staged.size() - 1 - 2 * i[0] - i[1]]; });
        block.sync();
        block.forEachItem(
            [&](Vec<2> item) { ferry::atomicAdd(values[0], own[item] * shared.cube[1][6][8], ferry::Scope::block); });
    }
};

struct TooManyItems {
    using Items = ferry::Shape<64, 32>;
    FERRY_FN void operator()(auto const& /*block*/) const {}
};

ACCELERATOR_TEST("shared memory reaches the device's limit, and no further", "[kernel]") {
    ferry::Queue<Acc> const queue;
    std::size_t const limit = queue.device().properties().maxSharedBytes;
    std::size_t const dynamic = limit - 512;
    auto expected = counting(static_cast<Index>(dynamic / 4));
    auto const values = upload(queue, expected);
    std::string const number = std::to_string(limit);
    REQUIRE_REFUSED(ferry::launch(queue, ferry::Over{1}.sharedBytes(dynamic + 1), Reverse{}, values), limitExceeded,
                    number);
    REQUIRE_REFUSED(ferry::launch(queue, 1, TooManyItems{}), limitExceeded, "2048", "1024");
    ferry::launch(queue, ferry::Over{1}.sharedBytes(dynamic), Reverse{}, values);
    std::reverse(expected.begin(), expected.end());
    expected[0] += 435 * 15;
    CHECK(difference(contents(queue, values), expected) == "none");
}

/// x -> a x + b: composing these is associative, and does not commute.
struct Affine {
    unsigned a;
    unsigned b;
    bool operator==(Affine const&) const = default;
};

struct Compose {
    FERRY_FN Affine operator()(Affine f, Affine g) const { return {g.a * f.a, g.a * f.b + g.b}; }
};

struct Collected {
    Affine total, inclusive, exclusive, down, picked, flipped;
    float sum;
    bool any, all;
    std::uint64_t votes;
    bool operator==(Collected const&) const = default;
};

FERRY_FN Affine affineOf(Index i) {
    return {static_cast<unsigned>(2 * i + 3), static_cast<unsigned>(i * i)};
}

FERRY_FN float floatOf(Index i) {
    return 1.0F / static_cast<float>(i + 1);
}

/// `Width` is 0 for the whole block.
template <Index Count, int Width>
struct Collect {
    using Items = ferry::Shape<Count>;

    template <class Team, class Block>
    FERRY_FN static void over(Team const& team, Block const& block, Span<Collected> out) {
        auto maps = ferry::perItem<Affine>(block);
        auto floats = ferry::perItem<float>(block);
        auto flags = ferry::perItem<bool>(block);
        auto sources = ferry::perItem<int>(block);
        block.forEachItem([&](Index i) {
            maps[i] = affineOf(i);
            floats[i] = floatOf(i);
            flags[i] = i % 11 != 5;
            sources[i] = static_cast<int>(i * 7 % 13);
        });
        auto const spread = [&](auto const& result) {
            if constexpr (Width == 0) {
                return ferry::perItem(block, result);
            } else {
                return result;
            }
        };
        auto const total = spread(ferry::reduce(team, maps, Compose{}));
        auto const sum = spread(ferry::reduce(team, floats));
        auto const any = spread(ferry::any(team, flags));
        auto const all = spread(ferry::all(team, flags));
        auto const inclusive = ferry::inclusiveScan(team, maps, Compose{});
        auto const exclusive = ferry::exclusiveScan(team, maps, {5, 6}, Compose{});
        auto const down = ferry::shuffleDown(team, maps, 3);
        auto const picked = ferry::shuffle(team, maps, sources);
        auto const flipped = ferry::shuffleXor(team, maps, 1);
        auto votes = ferry::perItem<std::uint64_t>(block);
        if constexpr (Width != 0) {
            votes = ferry::ballot(team, flags);
        }
        block.forEachItem([&](Index i) {
            out[i] = {total[i],   inclusive[i], exclusive[i], down[i], picked[i],
                      flipped[i], sum[i],       any[i],       all[i],  votes[i]};
        });
    }

    FERRY_FN void operator()(auto const& block, Span<Collected> out) const {
        if constexpr (Width == 0) {
            over(block, block, out);
        } else {
            over(ferry::groups<Width>(block), block, out);
        }
    }
};

/// Neighbours first: the left part is the largest power of two.
float pairwise(Index first, Index count) {
    Index half = 1;
    while (2 * half < count) {
        half *= 2;
    }
    return count == 1 ? floatOf(first) : pairwise(first, half) + pairwise(first + half, count - half);
}

std::vector<Collected> collectInOrder(Index count, Index width, bool ballots) {
    std::vector<Collected> all;
    for (Index i = 0; i < count; ++i) {
        Index const lane = i % width;
        Index const first = i - lane;
        auto const of = [&](Index other) { return affineOf(other < width ? first + other : i); };
        Collected one{{1, 0}, {1, 0}, {5, 6}, of(lane + 3), of(i * 7 % 13), of(lane ^ 1), pairwise(first, width),
                      false,  true,   0};
        for (Index k = 0; k < width; ++k) {
            bool const flag = (first + k) % 11 != 5;
            one.total = Compose{}(one.total, of(k));
            one.inclusive = k <= lane ? one.total : one.inclusive;
            one.exclusive = k < lane ? Compose{}(one.exclusive, of(k)) : one.exclusive;
            one.any = one.any || flag;
            one.all = one.all && flag;
            one.votes |= ballots && flag ? std::uint64_t{1} << k : 0;
        }
        all.push_back(one);
    }
    return all;
}

template <Index Count, int Width, class Acc>
void checkCollectives(ferry::Queue<Acc> const& queue) {
    CAPTURE(Count, Width);
    auto const out = ferry::allocate<Collected>(queue, Count);
    ferry::launch(queue, 1, Collect<Count, Width>{}, out);
    CHECK(difference(contents(queue, out), collectInOrder(Count, Width == 0 ? Count : Width, Width != 0)) == "none");
}

ACCELERATOR_TEST("collectives give the results of plain loops, to the bit", "[kernel]") {
    ferry::Queue<Acc> const queue;
    checkCollectives<21, 0>(queue);
    checkCollectives<165, 0>(queue);
    checkCollectives<40, 8>(queue);
    checkCollectives<128, 64>(queue);
}

/// Too large for one value of each item to fit a GPU's static shared memory, and with no default constructor.
struct Wide {
    FERRY_FN explicit Wide(Index value) : first(value), last(-value) {}
    FERRY_FN Wide operator+(Wide const& other) const { return Wide(first - other.last); }

    Index first;
    Index unused[7]{};
    Index last;
};

struct ScanBesideShared {
    using Items = ferry::Shape<1024>;
    struct alignas(1024) Shared {
        Index tile[4096];
    };

    FERRY_FN void operator()(auto const& block, Shared& shared, Span<Index> sums) const {
        auto mine = ferry::perItem(block, Wide(1));
        block.forEachItem([&](Index i) { shared.tile[4 * i] = reinterpret_cast<std::intptr_t>(&shared) % 1024; });
        auto const before = ferry::exclusiveScan(block, mine, Wide(7));
        block.forEachItem([&](Index i) { sums[i] = shared.tile[4 * i] - before[i].last; });
    }
};

ACCELERATOR_TEST("32 KiB of Shared, aligned to 1,024 bytes, launches beside a collective", "[kernel]") {
    ferry::Queue<Acc> const queue;
    auto const sums = ferry::allocate<Index>(queue, 1024);
    ferry::launch(queue, 1, ScanBesideShared{}, sums);
    CHECK(difference(contents(queue, sums), counting<Index>(1024, 7)) == "none");
}

} // namespace
} // namespace test
