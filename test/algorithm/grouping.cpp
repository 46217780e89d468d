// binBy, gather, scatter, iota, transformScan and the sorts within segments, against plain loops.
#include "support/support.hpp"

#include <ferry/algorithm.hpp>

#include <cmath>

namespace test::grouping {

using Ints = std::vector<int>;

Ints randomInts(std::mt19937& random, Index size, Index low, Index high) {
    Ints values;
    for (Index i = 0; i < size; ++i) {
        values.push_back(static_cast<int>(between(random, low, high)));
    }
    return values;
}

/// Too large to be moved by a sort, and with no default constructor.
struct Parcel {
    FERRY_FN explicit Parcel(int value) : number(value), rest{value} {}
    bool operator==(Parcel const&) const = default;

    int number;
    int rest[9];
};

template <class Acc>
void checkBins(ferry::Queue<Acc> const& queue, Ints const& keys, Index bins) {
    Ints starts(bins + 1);
    for (int const key : keys) {
        ++starts[key + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    Ints expected(keys.size());
    Ints next = starts;
    for (std::size_t i = 0; i < keys.size(); ++i) {
        expected[next[keys[i]]++] = static_cast<int>(i);
    }
    auto const offsets = upload(queue, Ints(bins + 1, -1));
    auto const order = upload(queue, Ints(keys.size(), -1));
    ferry::binBy(queue, offsets, order, upload(queue, keys));
    REQUIRE(difference(contents(queue, offsets), starts) == "none");
    REQUIRE(difference(contents(queue, order), expected) == "none");
}

ACCELERATOR_TEST("binBy is a stable counting sort, however the keys are spread", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    std::mt19937 random(1);
    checkBins(queue, {}, 0);
    for (Index const bins : {1, 2, 257, 600, 9000, tooSlow<Acc>() ? 270'001 : 3'000'001}) {
        for (Index const size : {0, 1, 201, 1000, tooSlow<Acc>() ? 20'011 : 200'003}) {
            CAPTURE(bins, size);
            Ints keys = randomInts(random, size, 0, bins - 1);
            checkBins(queue, keys, bins);
            for (int& key : keys) {
                key = key % 8 == 7 ? key : static_cast<int>(bins / 2 + key % 3) % static_cast<int>(bins);
            }
            checkBins(queue, keys, bins);
            checkBins(queue, Ints(size, static_cast<int>(bins - 1)), bins);
        }
    }
}

ACCELERATOR_TEST("a CPU bins a few thousand keys on one thread, with no scratch memory", "[algorithm]") {
    if (!Acc::usesHostMemory) {
        SKIP("this is no CPU");
    }
    ferry::Queue<Acc> const queue;
    std::mt19937 random(1);
    for (Index const bins : {512, 600, 100'000}) {
        CAPTURE(bins);
        Ints const keys = randomInts(random, 9001, 0, bins - 1);
        checkBins(queue, keys, bins);
        ferry::detail::Scratch measured;
        ferry::detail::cpu::Bin::binBy<int, int, int>({*Acc::drivers()[0]}, measured, nullptr, nullptr,
                                                      std::ssize(keys), {keys.data(), bins});
        CHECK(measured.taken() == 0);
    }
}

ACCELERATOR_TEST("gather and scatter copy through indices", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    std::mt19937 random(2);
    for (int const size : {0, 1, 9001}) {
        auto places = counting<std::uint16_t>(size + 5);
        std::shuffle(places.begin(), places.end(), random);
        places.resize(size);
        std::vector<Parcel> all;
        for (int const value : randomInts(random, size + 5, 0, 1'000'000)) {
            all.emplace_back(value);
        }
        std::vector<Parcel> taken;
        std::vector<Parcel> returned(size + 5, Parcel(-1));
        auto const back = upload(queue, returned);
        for (int const place : places) {
            taken.push_back(all[place]);
            returned[place] = all[place];
        }
        auto const indices = upload(queue, places);
        auto const some = ferry::allocate<Parcel>(queue, size);
        ferry::gather(queue, some, upload(queue, all), indices);
        ferry::scatter(queue, back, some, indices);
        ferry::memcpy(queue, all, back);
        queue.wait();
        CHECK(difference(all, returned) == "none");
        all.resize(size, Parcel(0));
        ferry::memcpy(queue, all, some);
        queue.wait();
        CHECK(difference(all, taken) == "none");
    }
    auto const chain = upload(queue, Ints{2, 2, 0});
    ferry::gather(queue, chain, upload(queue, Ints{7, 8, 9}), chain);
    CHECK(contents(queue, chain) == Ints{9, 9, 7});
}

ACCELERATOR_TEST("iota counts row-major, and only as far as the type goes", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    auto const grid = ferry::allocate<int>(queue, {2, 3});
    ferry::iota(queue, ferry::permuted(grid, {1, 0}), 4, -2);
    CHECK(contents(queue, grid) == Ints{4, 0, -4, 2, -2, -6});
    auto const bytes = ferry::allocate<std::uint8_t>(queue, 256);
    ferry::iota(queue, bytes);
    CHECK(difference(contents(queue, bytes), counting<std::uint8_t>(256)) == "none");
    ferry::iota(queue, bytes, 255, -1);
    CHECK(contents(queue, bytes)[254] == 1);
    REQUIRE_REFUSED(ferry::iota(queue, bytes, 1), invalidArgument, "iota", "256 values", "8 bits");
    REQUIRE_REFUSED(ferry::iota(queue, bytes, 254, -1), invalidArgument, "do not fit");
    REQUIRE_REFUSED(ferry::iota(queue, bytes, -1, 0), invalidArgument, "do not fit");
    REQUIRE_REFUSED(ferry::iota(queue, bytes, 0, 0.5), invalidArgument, "steps of 0.5");
    auto const reals = ferry::allocate<float>(queue, 3);
    ferry::iota(queue, reals, 1, 0.25);
    CHECK(contents(queue, reals) == std::vector{1.0F, 1.25F, 1.5F});
}

/// Associative, but not commutative.
struct LastOdd {
    FERRY_FN int operator()(int a, int b) const { return b % 2 != 0 ? b : a; }
};

struct CountedRead {
    FERRY_FN int operator()(Index i, Span<int const> values, Span<int> calls) const {
        ferry::atomicAdd(calls[i], 1);
        return values[i];
    }
};

ACCELERATOR_TEST("transformScan calls its function once for each element, and gives the total", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    std::mt19937 random(3);
    for (Index const size : {0, 1, 2, 17, tooSlow<Acc>() ? 9001 : 300'007}) {
        Ints const values = randomInts(random, size + 1, 0, 999);
        Ints expected{-2};
        for (Index i = 0; i < size; ++i) {
            expected.push_back(LastOdd{}(expected.back(), values[i]));
        }
        auto const all = upload(queue, values);
        auto const dst = all.subView(0, size);
        auto const calls = upload(queue, Ints(size));
        ferry::transformScan(queue, dst, all.subView(size, 1), -2, LastOdd{}, CountedRead{}, dst, calls);
        CHECK(difference(contents(queue, all), expected) == "none");
        CHECK(difference(contents(queue, calls), Ints(size, 1)) == "none");
        ferry::memcpy(queue, all, values);
        CHECK(ferry::transformScan(queue, dst, -2, LastOdd{}, CountedRead{}, dst, calls) == expected.back());
    }
}

/// Segments of up to `longest` elements, with some elements before and after them all.
Ints randomOffsets(std::mt19937& random, Index size, Index longest) {
    Ints offsets;
    for (Index at = size / 50; at < size - size / 40; at += between(random, 0, longest)) {
        offsets.push_back(static_cast<int>(at));
    }
    offsets.push_back(static_cast<int>(size - size / 40));
    return offsets;
}

ACCELERATOR_TEST("segments are sorted each on its own, stably and with NaN last", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    std::mt19937 random(4);
    for (Index const size : {0, 1, 30, 1793, tooSlow<Acc>() ? 20'011 : 150'001}) {
        for (Index const longest : {Index{3}, Index{70}, Index{5000}, size + 1, 1000 * size + 1}) {
            CAPTURE(size, longest);
            Ints const ranks = randomInts(random, size, 0, 300);
            Ints const starts = randomOffsets(random, size, longest);
            Ints expected = counting(size);
            for (std::size_t s = 1; s < starts.size(); ++s) {
                std::sort(expected.begin() + starts[s - 1], expected.begin() + starts[s],
                          [&](int a, int b) { return ranks[a] != ranks[b] ? ranks[a] < ranks[b] : a < b; });
            }
            std::vector<float> numbers;
            for (int const rank : ranks) {
                numbers.push_back(rank == 300 ? -NAN : static_cast<float>(rank - 100));
            }
            auto const offsets = upload(queue, starts);
            auto const keys = upload(queue, numbers);
            auto const alone = upload(queue, numbers);
            auto const positions = upload(queue, counting(size));
            ferry::sortSegmentsByKey(queue, keys, positions, offsets);
            ferry::sortSegments(queue, alone, offsets);
            REQUIRE(difference(contents(queue, positions), expected) == "none");
            for (auto const& sorted : {contents(queue, keys), contents(queue, alone)}) {
                REQUIRE(std::equal(sorted.begin(), sorted.end(), expected.begin(), [&](float key, int from) {
                    return ranks[from] == 300 ? std::isnan(key) : key == numbers[from];
                }));
            }
        }
    }
}

/// Descending, but wrong for about one pair in `lies`.
struct Unreliable {
    unsigned lies;

    FERRY_FN bool operator()(Parcel const& a, Parcel const& b) const {
        unsigned const hash = (static_cast<unsigned>(a.number) * 7919U + static_cast<unsigned>(b.number)) * 2654435761U;
        return (a.number > b.number) != (lies != 0 && (hash >> 12U) % lies == 0);
    }
};

ACCELERATOR_TEST("whatever the comparator, every element stays in its segment", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    Ints const starts{3, 9, 9, 1800, 6000, 6001, 23'000};
    for (unsigned const lies : {0U, 2U, 3000U}) {
        Ints expected = counting(23'010);
        std::vector<Parcel> parcels(expected.begin(), expected.end());
        auto const keys = upload(queue, parcels);
        ferry::sortSegments(queue, keys, upload(queue, starts), Unreliable{lies});
        ferry::memcpy(queue, parcels, keys);
        queue.wait();
        Ints found;
        for (Parcel const& parcel : parcels) {
            found.push_back(parcel.number);
        }
        for (std::size_t s = 1; s < starts.size(); ++s) {
            std::reverse(expected.begin() + starts[s - 1], expected.begin() + starts[s]);
            if (lies != 0) {
                std::sort(found.begin() + starts[s - 1], found.begin() + starts[s], std::greater{});
            }
        }
        CHECK(difference(found, expected) == "none");
    }
}

struct IsOccupied {
    FERRY_FN int operator()(Index cell, Span<int const> offsets) const {
        return offsets[cell + 1] > offsets[cell] ? 1 : 0;
    }
};

ACCELERATOR_TEST("a step that bins Arrays can be replayed", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    if (bareStreams<Acc>()) {
        SKIP("there is no capture");
    }
    Index const cells = 3;
    ferry::Array<int, 1, Acc> const cellOf = upload(queue, Ints(5));
    ferry::Array<int, 1, Acc> const offsets = ferry::allocate<int>(queue, cells + 1);
    ferry::Array<int, 1, Acc> const order = ferry::allocate<int>(queue, 5);
    auto const masses = upload(queue, std::vector{5.0F, 4.0F, 3.0F, 2.0F, 1.0F});
    auto const massesByCell = ferry::allocate<float>(queue, 5);
    auto const slots = ferry::allocate<int>(queue, cells + 1);
    auto const step = ferry::capture(queue, [&] {
        ferry::binBy(queue, offsets, order, cellOf);
        ferry::gather(queue, massesByCell, masses, order);
        ferry::sortSegmentsByKey(queue, massesByCell, order, offsets);
        ferry::transformScan(queue, slots.subView(0, cells), slots.subView(cells, 1), 0, ferry::Plus{}, IsOccupied{},
                             offsets);
    });
    ferry::replay(queue, step);
    CHECK(contents(queue, order) == Ints{4, 3, 2, 1, 0});
    ferry::memcpy(queue, cellOf, Ints{2, 0, 2, 0, 0});
    ferry::replay(queue, step);
    CHECK(contents(queue, order) == Ints{4, 3, 1, 2, 0});
    CHECK(contents(queue, slots) == Ints{0, 1, 1, 2});
}

ACCELERATOR_TEST("sizes, types and overlaps that cannot be grouped are refused", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    auto const a = upload(queue, Ints(200));
    auto const b = upload(queue, Ints(200));
    auto const few = upload(queue, Ints(3));
    auto const keys = ferry::allocate<float>(queue, 3);
    REQUIRE_REFUSED(ferry::binBy(queue, a, few, b), invalidArgument, "binBy", "extents differ");
    REQUIRE_REFUSED(ferry::binBy(queue, few, a, a), invalidArgument, "binBy", "overlap");
    REQUIRE_REFUSED(ferry::binBy(queue, a.subView(0, 3), a, b), invalidArgument, "overlap");
    REQUIRE_REFUSED(ferry::binBy(queue, few.subView(0, 1), a, b), invalidArgument, "no bin");
    REQUIRE_REFUSED(ferry::binBy(queue, ferry::allocate<std::int8_t>(queue, 3), a, b), invalidArgument, "offsets",
                    "200");
    REQUIRE_REFUSED(ferry::gather(queue, a, b, few), invalidArgument, "gather", "3 indices", "200");
    REQUIRE_REFUSED(ferry::gather(queue, a, a, b), invalidArgument, "overlap");
    REQUIRE_REFUSED(ferry::scatter(queue, a, b, a), invalidArgument, "scatter", "overlap");
    REQUIRE_REFUSED(ferry::sortSegmentsByKey(queue, keys, a, few), invalidArgument, "extents differ");
    REQUIRE_REFUSED(ferry::sortSegmentsByKey(queue, keys, few, few), invalidArgument, "overlap");
    REQUIRE_REFUSED(
        ferry::transformScan(queue, few.subView(0, 3), few.subView(2, 1), 0, ferry::Plus{}, IsOccupied{}, a),
        invalidArgument, "total", "overlap");
}

ACCELERATOR_TEST("bad keys, indices and offsets are reported, or else stay inside the buffers", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    auto const bad = upload(queue, Ints{1, -1, 3});
    auto const all = upload(queue, Ints(9, 7));
    auto const three = all.subView(3, 3);
    auto const other = upload(queue, Ints{4, 5, 6});
    if constexpr (!ferry::detail::Validating<typename Acc::Executor>) {
        ferry::scatter(queue, three, other, bad);
        CHECK(contents(queue, all) == Ints{7, 7, 7, 7, 4, 7, 7, 7, 7});
        ferry::binBy(queue, three, other, bad);
        CHECK(contents(queue, all) == Ints{7, 7, 7, 0, 0, 3, 7, 7, 7});
        CHECK(contents(queue, other) == Ints{0, 1, 2});
    } else if constexpr (!onGpu<Acc>) { // a GPU would trap
        auto const keys = upload(queue, std::vector{3.0F, 2.0F, 1.0F});
        REQUIRE_REFUSED((ferry::binBy(queue, three, other, bad), queue.wait()), outOfBounds, "binBy: keys[");
        REQUIRE_REFUSED((ferry::gather(queue, three, other, bad), queue.wait()), outOfBounds, "gather: indices[");
        REQUIRE_REFUSED((ferry::scatter(queue, three, other, bad), queue.wait()), outOfBounds, "scatter: indices[");
        REQUIRE_REFUSED((ferry::sortSegments(queue, keys, bad), queue.wait()), outOfBounds, "offsets[1] is -1");
        CHECK(contents(queue, all) == Ints(9, 7));
    }
}

} // namespace test::grouping
