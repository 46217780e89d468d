#include "support/support.hpp"

namespace test {
namespace {

template <int Rank>
Index offsetIn(Vec<Rank> const& parent, Vec<Rank> const& corner, Vec<Rank> const& box, Index number) {
    Index offset = 0;
    Index stride = 1;
    for (int d = Rank - 1; d >= 0; --d) {
        offset += (corner[d] + number % box[d]) * stride;
        number /= box[d];
        stride *= parent[d];
    }
    return offset;
}

/// Copies and fills random boxes between unlike parents, for every pair of a few spaces.
template <class T, int Rank, class Acc>
void checkBoxes(ferry::Queue<Acc> const& queue, Index longest) {
    std::mt19937 random(Rank);
    for (int round = 0; round < 36; ++round) {
        CAPTURE(Rank, round);
        Vec<Rank> box;
        Vec<Rank> parents[2];
        Vec<Rank> corners[2];
        for (int d = 0; d < Rank; ++d) {
            box[d] = between(random, 0, 3) == 0 ? 1 : between(random, 2, d == Rank - 1 ? longest : 4);
            for (int side = 0; side < 2; ++side) {
                corners[side][d] = between(random, 0, 1);
                parents[side][d] = corners[side][d] + box[d] + between(random, 0, 1);
            }
        }
        auto const source = counting<T>(parents[1].product(), 1);
        std::vector<T> expected(static_cast<std::size_t>(parents[0].product()), 0);
        auto const in = [&](int space, Vec<Rank> const& extent, auto const& f) {
            space == 0   ? f(ferry::allocate<T>(queue, extent))
            : space == 1 ? f(ferry::HostBuffer<T, Rank>(ferry::allocate<T, ferry::PinnedMemory<Acc>>(queue, extent)))
                         : f(ferry::allocate<T>(ferry::host, extent));
        };
        in(round % 3, parents[0], [&](auto const& to) {
            in(round / 3 % 3, parents[1], [&](auto const& from) {
                ferry::memcpy(queue, from, ferry::view(source.data(), parents[1]));
                ferry::fill(queue, to, 0);
                ferry::memcpy(queue, to.subView(corners[0], box), from.subView(corners[1], box));
            });
            for (Index n = 0; n < box.product(); ++n) {
                expected[offsetIn(parents[0], corners[0], box, n)] = source[offsetIn(parents[1], corners[1], box, n)];
            }
            REQUIRE(difference(contents(queue, to), expected) == "none");
            ferry::fill(queue, to.subView(corners[0], box), 77);
            for (Index n = 0; n < box.product(); ++n) {
                expected[offsetIn(parents[0], corners[0], box, n)] = 77;
            }
            REQUIRE(difference(contents(queue, to), expected) == "none");
        });
    }
}

ACCELERATOR_TEST("boxes of every rank are copied and filled like a plain loop", "[memory]") {
    ferry::Queue<Acc> const queue;
    checkBoxes<int, 1>(queue, 100);
    checkBoxes<int, 2>(queue, 400);
    checkBoxes<unsigned char, 3>(queue, 2000);
    checkBoxes<double, 4>(queue, 6);
    checkBoxes<short, 5>(queue, 5);
}

ACCELERATOR_TEST("large pitched copies, columns and reversed rows are staged correctly, on any queue", "[memory]") {
    ferry::Queue<Acc> const queue;
    ferry::Queue<ferry::Serial> const cpu;
    Vec const extent{3000, 1500};
    auto const source = counting(extent.product());
    auto const device = ferry::allocate<int>(queue.device(), extent);
    ferry::memcpy(cpu, device, ferry::view(&source[2999 * 1500], extent, {-1500, 1}));
    queue.waitFor(cpu.record());
    for (Vec<2> const box : {Vec{2998, 1400}, Vec{2998, 1}}) {
        auto const part = contents(queue, device.subView({1, 7}, box));
        Index wrong = 0;
        for (Index n = 0; n < box.product(); ++n) {
            wrong += part[n] != (2998 - n / box[1]) * 1500 + 7 + n % box[1] ? 1 : 0;
        }
        CHECK(wrong == 0);
    }
    ferry::fill(cpu, device.slice(5), 3);
    CHECK(allEqual(contents(cpu, device.slice(5)), 3));
}

template <std::size_t N, class Acc>
void checkFillOf(ferry::Queue<Acc> const& queue) {
    std::array<unsigned char, N> value{};
    std::iota(value.begin(), value.end(), 1);
    auto const buffer = ferry::allocate<decltype(value)>(queue, 100'001 / (1 + N / 100));
    ferry::fill(queue, buffer, value);
    CHECK(allEqual(contents(queue, buffer), value));
}

ACCELERATOR_TEST("elements of any size are filled", "[memory]") {
    ferry::Queue<Acc> const queue;
    checkFillOf<3>(queue);
    checkFillOf<24>(queue);
    checkFillOf<701>(queue);
}

ACCELERATOR_TEST("a fill of 2^31 - 1 bytes is exact", "[memory]") {
    if (smallOnly()) {
        SKIP("too large");
    }
    ferry::Queue<Acc> const queue;
    constexpr Index size = (Index{1} << 31) - 1;
    auto const bytes = ferry::allocate<char>(queue.device(), size + 1);
    ferry::fill(queue, bytes.subView(size, 1), 'z');
    ferry::fill(queue, bytes.subView(0, size), 'a');
    CHECK(contents(queue, bytes.subView(size - 2, 3)) == std::vector{'a', 'a', 'z'});
    CHECK(allEqual(contents(queue, bytes.reshape(Vec{1 << 15, 1 << 16}).subView({0, 9}, {1 << 15, 2})), 'a'));
}

ACCELERATOR_TEST("bad copies and views are refused with their values, and write nothing", "[memory]") {
    ferry::Queue<Acc> const queue;
    auto const a = upload(queue, counting(12), "a");
    auto const b = upload(queue, counting(10), "b");
    auto const grid = a.reshape(Vec{3, 4});
    REQUIRE_REFUSED(ferry::memcpy(queue, a, b), invalidArgument, "'a'", "'b'", "{12}", "{10}");
    REQUIRE_REFUSED(ferry::makeAvailable(queue, a, a.subView(0, 5)), invalidArgument, "{12}", "{5}");
    REQUIRE_REFUSED(ferry::memcpy(queue, a.subView(0, 6), a.subView(5, 6)), invalidArgument, "overlap", "'a'");
    REQUIRE_REFUSED(grid.subView({1, 1}, {2, 4}), outOfBounds, "{1, 1}", "{2, 4}", "{3, 4}");
    REQUIRE_REFUSED(a.subView(1, INT64_MAX), outOfBounds, "subView");
    REQUIRE_REFUSED(a.subView(4, -1), outOfBounds, "{-1}");
    REQUIRE_REFUSED(grid.slice(3), outOfBounds, "slice");
    REQUIRE_REFUSED(grid.subView({0, 0}, {3, 2}).reshape(6), invalidArgument, "{4, 1}");
    REQUIRE_REFUSED(ferry::view(counting(4).data(), Vec{2, 2}, {1, 2}), invalidArgument, "must be 1");
    CHECK(contents(queue, a) == counting(12));
    ferry::memcpy(queue, grid.subView({0, 0}, {3, 2}), grid.subView({0, 2}, {3, 2})); // interleaved, and so apart
    CHECK(contents(queue, grid.slice(1)) == std::vector{6, 7, 6, 7});
}

struct NeverCalled {
    template <class Position, int Rank>
    FERRY_FN void operator()(Position /*at*/, Span<int, Rank> /*values*/) const {
        FERRY_ASSERT(false);
    }
};

ACCELERATOR_TEST("nothing happens over an empty extent", "[memory]") {
    ferry::Queue<Acc> const queue;
    ferry::Counters const before = ferry::counters();
    auto const use = [&](auto extent) {
        auto const a = ferry::allocate<int>(queue, extent);
        auto const b = ferry::makeAvailable(queue, ferry::allocate<int>(ferry::host, extent));
        ferry::fill(queue, a, 1);
        ferry::memcpy(queue, b, a);
        ferry::forEach(queue, extent, NeverCalled{}, a);
        CHECK(a.extent() == extent);
        CHECK(a.size() == 0);
    };
    use(Vec{0});
    use(Vec{0, 5});
    use(Vec{5, 0, 3});
    queue.record().wait();
    CHECK(ferry::counters().allocations == before.allocations);
    CHECK(ferry::counters().copies == before.copies);
}

} // namespace
} // namespace test
