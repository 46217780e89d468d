#include "support/support.hpp"

#include <ferry/algorithm.hpp>

namespace test {
namespace {

constexpr Index sizes[] = {0, 1, 2, 255, 4097, 70'001};

template <class T>
std::vector<T> randomValues(Index size, Index most) {
    std::mt19937 random(static_cast<unsigned>(size));
    std::vector<T> values(static_cast<std::size_t>(size));
    for (T& value : values) {
        value = static_cast<T>(between(random, 0, most));
    }
    return values;
}

/// A view of `values` on the device that starts `skip` elements into its buffer.
template <class T, class Acc>
struct Shifted {
    Shifted(ferry::Queue<Acc> const& queue, std::vector<T> const& values, Index skip)
        : buffer(ferry::allocate<T>(queue, std::ssize(values) + skip)), view(buffer.subView(skip, values.size())) {
        ferry::memcpy(queue, view, std::vector(values));
    }
    ferry::DeviceBuffer<T, 1, Acc> buffer;
    ferry::DeviceView<T, 1, Acc> view;
};

struct Weigh {
    FERRY_FN int operator()(int a, unsigned char b) const { return 3 * a + b; }
};

ACCELERATOR_TEST("transform works in place, misaligned and pitched", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    for (Index const size : sizes) {
        for (Index const skip : {0, 1}) {
            auto a = randomValues<int>(size, 1000);
            auto const b = randomValues<unsigned char>(size, 255);
            Shifted const first(queue, a, 0);
            Shifted const second(queue, b, skip);
            ferry::transform(queue, first.view, Weigh{}, first.view, second.view);
            std::transform(a.begin(), a.end(), b.begin(), a.begin(), Weigh{});
            REQUIRE(difference(contents(queue, first.view), a) == "none");
        }
    }
    auto const grid = upload(queue, counting(6));
    auto const bytes = upload(queue, counting<unsigned char>(4));
    auto const columns = grid.reshape(Vec{2, 3}).subView({0, 1}, {2, 2});
    ferry::transform(queue, columns, Weigh{}, columns, bytes.reshape(Vec{2, 2}));
    REQUIRE_REFUSED(ferry::transform(queue, grid.subView(0, 4), Weigh{}, grid.subView(1, 4), bytes), invalidArgument,
                    "overlap");
    REQUIRE_REFUSED(ferry::transform(queue, grid, Weigh{}, grid, bytes), invalidArgument, "{6}", "{4}");
    CHECK(contents(queue, grid) == std::vector{0, 3, 7, 3, 14, 18});
}

struct Moments {
    Index count;
    double sum;
    FERRY_FN Moments operator+(Moments const& other) const { return {count + other.count, sum + other.sum}; }
};

struct MomentsAt {
    FERRY_FN Moments operator()(Vec<2> at, Span<unsigned char const, 2> values, double factor) const {
        return {1, factor * values[at]};
    }
};

ACCELERATOR_TEST("reductions widen their elements and apply init once", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    for (Index const size : sizes) {
        auto const values = randomValues<unsigned char>(3 * size, 255);
        Shifted const device(queue, values, 1);
        auto const columns = device.view.reshape(Vec{size, 3}).subView({0, 1}, {size, 2});
        auto const inColumns = contents(queue, columns);
        Index const sum = std::accumulate(inColumns.begin(), inColumns.end(), Index{0});
        CHECK(ferry::reduce(queue, device.view, Index{7}) == std::accumulate(values.begin(), values.end(), Index{7}));
        CHECK(ferry::reduce(queue, columns, Index{7}) == sum + 7);
        Moments const moments =
            ferry::transformReduce(queue, columns.extent(), Moments{5, 0}, ferry::Plus{}, MomentsAt{}, columns, 2.0);
        CHECK(moments.count == 2 * size + 5);
        CHECK(moments.sum == 2 * static_cast<double>(sum));
    }
}

struct Product {
    FERRY_FN float operator()(Index i, Span<float const> x) const { return x[i] * x[x.size() - 1 - i]; }
};

/// The documented order: item k of a tile of 4096 adds terms k, k + 256 and so on; neighbours are added first; and
/// the same again over the sums of the tiles.
float reproducibleSum(std::vector<float> const& terms) {
    std::vector<float> tiles;
    for (std::size_t first = 0; first < terms.size(); first += 4096) {
        std::vector<float> items(std::min<std::size_t>(256, terms.size() - first));
        for (std::size_t i = first; i < std::min(terms.size(), first + 4096); ++i) {
            items[i % 256] += terms[i];
        }
        for (std::size_t step = 1; step < items.size(); step *= 2) {
            for (std::size_t i = 0; i + step < items.size(); i += 2 * step) {
                items[i] += items[i + step];
            }
        }
        tiles.push_back(items[0]);
    }
    return tiles.size() == 1 ? tiles[0] : reproducibleSum(tiles);
}

ACCELERATOR_TEST("floating-point sums repeat, and reproducible ones are the same everywhere", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    for (Index const size : {1, 300, 4096, 300'007}) {
        auto values = randomValues<float>(size, 1'000'000);
        std::vector<float> terms;
        for (float& value : values) {
            value = value / 977 - 500;
        }
        for (Index i = 0; i < size; ++i) {
            terms.push_back(Product{}(i, {values.data(), size}));
        }
        auto const device = upload(queue, values);
        CHECK(ferry::transformReduce(queue, size, 0.5F, ferry::reproducible(), Product{}, device) ==
              0.5F + reproducibleSum(terms));
        float const sum = ferry::reduce(queue, device, 0.0F);
        CHECK(ferry::reduce(queue, device, 0.0F) == sum);
        CHECK(std::abs(sum - std::accumulate(values.begin(), values.end(), 0.0)) < 1e-3 * static_cast<double>(size));
    }
}

/// Keeps the later of two values unless it is zero, so it does not commute.
struct LastSet {
    FERRY_FN int operator()(int a, int b) const { return b != 0 ? b : a; }
};

ACCELERATOR_TEST("scans match the standard library", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    for (Index const size : sizes) {
        auto values = randomValues<int>(size, 3);
        Shifted const device(queue, values, 1);
        auto const wide = ferry::allocate<Index>(queue, size);
        std::vector<Index> expected(values.size());
        ferry::exclusiveScan(queue, wide, device.view, Index{1} << 40);
        std::exclusive_scan(values.begin(), values.end(), expected.begin(), Index{1} << 40);
        ferry::inclusiveScan(queue, device.view, device.view, LastSet{});
        std::partial_sum(values.begin(), values.end(), values.begin(), LastSet{});
        REQUIRE(difference(contents(queue, wide), expected) == "none");
        REQUIRE(difference(contents(queue, device.view), values) == "none");
    }
}

struct ByLastDigit {
    FERRY_FN bool operator()(short a, short b) const { return a % 10 < b % 10; }
};

ACCELERATOR_TEST("sorts match the standard library, and sortByKey is stable", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    for (Index const size : sizes) {
        auto bytes = randomValues<unsigned char>(size, 255);
        Shifted const device(queue, bytes, 1);
        ferry::sort(queue, device.view, ferry::Greater{});
        std::sort(bytes.rbegin(), bytes.rend());
        REQUIRE(difference(contents(queue, device.view), bytes) == "none");

        auto const check = [&](auto compare) {
            auto const keys = randomValues<short>(size, 999);
            auto order = counting(size);
            auto const deviceKeys = upload(queue, keys);
            auto const deviceOrder = upload(queue, order);
            ferry::sortByKey(queue, deviceKeys, deviceOrder, compare);
            std::sort(order.begin(), order.end(),
                      [&](int a, int b) { return compare(keys[a], keys[b]) || (!compare(keys[b], keys[a]) && a < b); });
            auto const sorted = contents(queue, deviceKeys);
            REQUIRE(difference(contents(queue, deviceOrder), order) == "none");
            REQUIRE(std::is_sorted(sorted.begin(), sorted.end(), compare));
        };
        check(ferry::Less{});
        check(ByLastDigit{});
    }
}

struct IsOdd {
    FERRY_FN bool operator()(int value) const { return value % 2 != 0; }
};

ACCELERATOR_TEST("copyIf stays inside its destination and gives the full count", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    for (Index const size : sizes) {
        auto const values = randomValues<int>(size, 1000);
        std::vector<int> odd;
        std::copy_if(values.begin(), values.end(), std::back_inserter(odd), IsOdd{});
        Index const count = std::ssize(odd);
        auto const out = upload(queue, std::vector<int>(odd.size() / 2 + 1, -1));
        CHECK(ferry::copyIf(queue, out.subView(0, count / 2), upload(queue, values), IsOdd{}) == count);
        odd.resize(odd.size() / 2);
        odd.push_back(-1);
        REQUIRE(difference(contents(queue, out), odd) == "none");
    }
}

ACCELERATOR_TEST("a filter, its consumer and a reduction are captured with no wait", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    auto const values = ferry::allocate<int>(queue, 100);
    auto const kept = ferry::allocate<int>(queue, 100);
    auto const count = ferry::allocate<Index>(queue, 1);
    auto const total = ferry::allocate<int>(queue, 1);
    auto const graph = ferry::capture(queue, [&] {
        ferry::fill(queue, kept, 0);
        ferry::copyIf(queue, kept, count, values, IsOdd{});
        ferry::forEach(queue, ferry::upTo(count, 100), AddConstant{}, kept, 1000);
        ferry::reduce(queue, total, kept, 0);
    });
    ferry::memcpy(queue, values, counting(100));
    ferry::replay(queue, graph);
    CHECK(contents(queue, total)[0] == 52'500);
    ferry::fill(queue, values, 3);
    ferry::replay(queue, graph);
    CHECK(contents(queue, total)[0] == 100'300);
    REQUIRE_REFUSED(ferry::capture(queue, [&] { ferry::reduce(queue, values, 0); }), invalidCapture, "reduce");
}

struct SumOfIndices {
    FERRY_FN Index operator()(Index i, Index j) const { return i + j; }
};

ACCELERATOR_TEST("algorithms take more than 2^32 elements", "[algorithm]") {
    if (tooSlow<Acc>()) {
        SKIP("too large");
    }
    ferry::Queue<Acc> const queue;
    constexpr Index size = (Index{1} << 32) + 5;
    auto const bytes = ferry::allocate<unsigned char>(queue.device(), size);
    ferry::fill(queue, bytes, 1);
    ferry::fill(queue, bytes.subView(size - 1, 1), 2);
    CHECK(ferry::reduce(queue, bytes, Index{0}) == size + 1);
    if constexpr (onGpu<Acc>) { // minutes on a small CPU, where the same 64-bit code serves every size
        constexpr Index length = size / 2;
        CHECK(ferry::transformReduce(queue, Vec{3, length}, Index{7}, ferry::Plus{}, SumOfIndices{}) ==
              7 + 3 * length + length / 2 * (length - 1) * 3);
        auto const few = ferry::allocate<unsigned char>(queue, 4);
        CHECK(ferry::copyIf(queue, few, bytes, IsOdd{}) == size - 1);
        ferry::sort(queue, bytes, ferry::Greater{});
        ferry::inclusiveScan(queue, bytes, bytes);
        CHECK(contents(queue, bytes.subView(size - 2, 2)) == std::vector<unsigned char>{5, 6});
    }
}

} // namespace
} // namespace test
