// A CPU's loop may give the look-ups in a small table offsets of 32 bits. They must find the same elements.
#include "support/support.hpp"

#include <ferry/numeric.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <ranges>

namespace test::lookUps {

using ferry::Plus;
using ferry::Serial;

constexpr int launches = 6; // enough for trials of the other copies

struct Fixture {
    ferry::Queue<Serial> const queue{ferry::Device<Serial>{}, ferry::blocking};

    /// An array that counts from 0.
    template <class T, int Rank>
    ferry::Array<T, Rank, Serial> counting(Vec<Rank> const& extent) const {
        auto const array = ferry::allocate<T>(queue, extent);
        std::iota(array.data(), array.data() + array.size(), T{0});
        return array;
    }

    /// Runs `launch` several times, and counts the elements of `out` that are then not `wanted(n)`.
    template <class T, int Rank, class Launch, class Wanted>
    Index wrong(ferry::Array<T, Rank, Serial> const& out, Launch const& launch, Wanted const& wanted) const {
        Index count = 0;
        for (int turn = 0; turn < launches; ++turn) {
            std::fill_n(out.data(), out.size(), T{-1});
            launch();
            for (Index n = 0; n < out.size(); ++n) {
                count += out.data()[n] == static_cast<T>(wanted(n)) ? 0 : 1;
            }
        }
        return count;
    }
};

TEMPLATE_TEST_CASE("look-ups find their elements in a pitched table", "[core][copies]", float, Index) {
    using T = TestType;
    Fixture const with;
    auto const keys = with.counting<int>(Vec{333});
    auto const out = with.counting<T>(Vec{333});
    ferry::Array<T, 3, Serial> const table = with.counting<T>(Vec{7, 20, 50}).subView({1, 2, 3}, {5, 13, 41});
    auto const wanted = [](Index n) { return (n % 5 + 1) * 1000 + (n % 13 + 2) * 50 + n % 41 + 3; };
    auto const find = [=](int key) { return table(key % 5, key % 13, key % 41); };

    auto const captured = [=](Index n) { out[n] = find(keys[n]); };
    CHECK(with.wrong(out, [&] { ferry::forEach(with.queue, 333, captured); }, wanted) == 0);
    CHECK(with.wrong(out, [&] { ferry::transform(with.queue, out, find, keys); }, wanted) == 0);

    auto const passed = [](Index n, Span<T> to, Span<int const> key, Span<T const, 3> from) {
        to[n] = from(static_cast<std::uint8_t>(key[n] % 5), static_cast<short>(key[n] % 13),
                     static_cast<unsigned>(key[n]) % 41);
    };
    CHECK(with.wrong(out, [&] { ferry::forEach(with.queue, 333, passed, out, keys, table); }, wanted) == 0);

    auto const inParts = [=](Index n) {
        out[n] = table.slice(keys[n] % 5).subView({0, 1}, {13, 40})(keys[n] % 13, keys[n] % 40);
    };
    auto const shifted = [&](Index n) { return wanted(n) - n % 41 + n % 40 + 1; };
    CHECK(with.wrong(out, [&] { ferry::forEach(with.queue, 333, inParts); }, shifted) == 0);

    Index sum = 0;
    for (Index n = 0; n < 333; ++n) {
        sum += wanted(n);
    }
    CHECK(ferry::transformReduce(with.queue, 333, T{0}, Plus{}, [=](Index n) { return find(keys[n]); }) ==
          static_cast<T>(sum));
}

TEST_CASE("a kernel sees the true strides of a table, and so does whoever it gives the table to", "[core][copies]") {
    Fixture const with;
    auto const table = with.counting<float>(Vec{6, 40});
    auto const out = with.counting<Index>(Vec{64});
    std::vector<Span<float const, 2>> kept(64);
    auto const kernel = [=, keep = kept.data()](Index n) {
        keep[n] = table.span();
        out[n] = table.strides()[0] + table.strides()[1] + table.slice(2).strides()[0] + (table.contiguous() ? 100 : 0);
    };
    CHECK(with.wrong(out, [&] { ferry::forEach(with.queue, 64, kernel); }, [](Index) { return 142; }) == 0);
    for (Span<float const, 2> const& span : kept) {
        CHECK((span.strides() == Vec{40, 1} && span.contiguous() && span(5, 39) == 239));
    }
}

TEST_CASE("a kernel sees the last stride that a single column was given", "[core][copies]") {
    Fixture const with;
    auto const cells = with.counting<float>(Vec{64});
    Span<float const, 2> const column(cells.data(), {8, 1}, {8, 7});
    auto const stride = [](Index, Span<float const, 2> from) { return from.strides()[1]; };
    CHECK(ferry::transformReduce(with.queue, 64, Index{0}, Plus{}, stride, column) == 64 * 7);
}

TEST_CASE("look-ups reach beyond 2^31 elements", "[core][copies]") {
    if (!FERRY_DETAIL_NARROWS_LOOK_UPS) {
        SKIP("this compiler narrows no offsets");
    }
    Fixture const with;
    ferry::Array<int, 2, Serial> whole;
    try { // only a few pages are touched
        whole = ferry::allocate<int>(with.queue.device(), Vec{9, Index{1} << 28});
    } catch (ferry::Error const&) {
        SKIP("there is no room for 9 GiB");
    }
    auto const table = whole.subView({0, 0}, {9, 64});
    auto const wanted = [](Index n) { return (8 - n / 64 % 9) * 64 + n % 64; };
    for (Index n = 0; n < table.size(); ++n) {
        whole.data()[(n / 64 << 28) + n % 64] = static_cast<int>(n);
    }
    auto const find = [=](int key) { return table(8 - key / 64, key % 64); };
    int const sum = 576 * 575 / 2;

    auto const line = with.counting<int>(Vec{576});
    auto const keys = with.counting<int>(Vec{576});
    auto const inLine = [=](Index n) { line[n] = find(keys[n]); };
    CHECK(with.wrong(line, [&] { ferry::forEach(with.queue, 576, inLine); }, wanted) == 0);
    CHECK(with.wrong(line, [&] { ferry::transform(with.queue, line, find, keys); }, wanted) == 0);
    CHECK(ferry::transformReduce(with.queue, 576, 0, Plus{}, [=](Index n) { return find(keys[n]); }) == sum);

    auto const grid = line.reshape({9, 64});
    auto const places = keys.reshape({9, 64});
    auto const inGrid = [=](Index i, Index j) { grid(i, j) = find(places(i, j)); };
    CHECK(with.wrong(grid, [&] { ferry::forEach(with.queue, grid.extent(), inGrid); }, wanted) == 0);

    auto const beside = [&](Index column) { return whole.subView({0, column}, {9, 64}); };
    auto const ofOneShape = [find, a = beside(64), b = beside(128), c = beside(192)](Index i, Index j) {
        return c(i, j) = find(a(i, j) + b(i, j));
    };
    ferry::memcpy(with.queue, beside(64), places);
    ferry::fill(with.queue, beside(128), 0);
    ferry::forEach(with.queue, grid.extent(), ofOneShape);
    ferry::memcpy(with.queue, grid, beside(192));
    CHECK(std::ranges::all_of(std::views::iota(0, 576), [&](int n) { return grid.data()[n] == wanted(n); }));
    CHECK(ferry::transformReduce(with.queue, grid.extent(), 0, Plus{}, ofOneShape) == sum);
}

} // namespace test::lookUps
