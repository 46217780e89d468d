// An index may be a condition, or a sum with one. In a vector loop, some versions of g++ take a true one for -1.
#include "support/support.hpp"

#include <ferry/algorithm.hpp>

#include <catch2/catch_template_test_macros.hpp>

namespace test {
namespace {

using ferry::Serial;

constexpr Index length = 203;
constexpr Index margin = 8; // before the table, so that a wrong index finds a wrong value

struct Pair {
    int first;
    int second;
};

template <class T>
ferry::Array<T, 1, Serial> arrayOf(ferry::Queue<Serial> const& queue, std::vector<T> values) {
    return upload(queue, std::move(values));
}

/// Compares `pick` of a table of `T` with the element at `index`, in both copies of a loop and in a reduction.
template <class T, class Pick, class Reference>
void checkPick(Pick pick, Reference index) {
    ferry::Queue<Serial> const queue{ferry::Device<Serial>{}, ferry::blocking};
    std::vector<T> signs;
    std::vector<int> wanted;
    for (Index i = 0; i < length; ++i) {
        signs.push_back(static_cast<T>(i * 7 % 5 - 2));
        wanted.push_back(static_cast<int>(margin) + index(i * 7 % 5 - 2 > 0));
    }
    auto const x = arrayOf(queue, signs);
    auto const whole = arrayOf(queue, counting<T>(3 * margin));
    auto const table = whole.subView(margin, 2 * margin);
    auto const kernel = [=](Index i, Span<T> to, Span<T const> from, Span<T const> values) {
        to(i) = pick(values, from(i));
    };
    auto const asInts = [&](auto const& array) { return std::vector<int>(array.begin(), array.end()); };

    auto const separate = arrayOf(queue, std::vector<T>(length));
    ferry::forEach(queue, length, kernel, separate, x, table);
    CHECK(difference(asInts(separate), wanted) == "none");

    auto const general = arrayOf(queue, std::vector<T>(length));
    ferry::forEach(queue, length, kernel, general, x.span(), table.span());
    CHECK(difference(asInts(general), wanted) == "none");

    auto const term = [=](Index i, Span<T const> from, Span<T const> values) {
        return static_cast<int>(pick(values, from(i)));
    };
    CHECK(ferry::transformReduce(queue, length, 0, ferry::Plus{}, term, x, table) ==
          std::accumulate(wanted.begin(), wanted.end(), 0));
}

TEMPLATE_TEST_CASE("an index may be a condition", "[core][conditions]", float, short) {
    using T = TestType;
    using Table = Span<T const>;
    SECTION("by itself") {
        checkPick<T>([](Table t, T x) { return t(x > 0 ? 1 : 0); }, [](bool on) { return on ? 1 : 0; });
    }
    SECTION("after a branch") {
        auto const pick = [](Table t, T x) {
            int k = 0;
            if (x > 0) {
                k = 1;
            }
            return t[k];
        };
        checkPick<T>(pick, [](bool on) { return on ? 1 : 0; });
    }
    SECTION("added to a size") {
        checkPick<T>([](Table t, T x) { return t(t.extent(0) / 4 + Index{x > 0}); },
                     [](bool on) { return on ? 5 : 4; });
    }
    SECTION("taken from a constant") {
        checkPick<T>([](Table t, T x) { return t(1 - int{x > 0}); }, [](bool on) { return on ? 0 : 1; });
    }
    SECTION("of a StridedSpan") {
        checkPick<T>([](Table t, T x) { return ferry::StridedSpan<T const>(t)(x > 0 ? 1 : 0); },
                     [](bool on) { return on ? 1 : 0; });
    }
    SECTION("of a slice of a column-major table") {
        auto const pick = [](Table t, T x) {
            return ferry::StridedSpan<T const, 2>(t.data(), {2, 3}, {1, 2}).slice(x > 0 ? 1 : 0)(1);
        };
        checkPick<T>(pick, [](bool on) { return on ? 3 : 2; });
    }
    SECTION("of a slice along the last dimension") {
        auto const pick = [](Table t, T x) {
            return ferry::sliceAlong(Span<T const, 2>(t.data(), {3, 2}), 1, x > 0 ? 1 : 0)(1);
        };
        checkPick<T>(pick, [](bool on) { return on ? 3 : 2; });
    }
    SECTION("as the last of two") {
        checkPick<T>([](Table t, T x) { return Span<T const, 2>(t.data(), {3, 2})(1, x > 0 ? 1 : 0); },
                     [](bool on) { return on ? 3 : 2; });
    }
    SECTION("as the start of a view") {
        checkPick<T>([](Table t, T x) { return t.subView(Index{x > 0}, 4)(2); }, [](bool on) { return on ? 3 : 2; });
    }
}

TEST_CASE("a condition may pick a struct, or the last index of several", "[core][conditions]") {
    ferry::Queue<Serial> const queue{ferry::Device<Serial>{}, ferry::blocking};
    auto const x = arrayOf(queue, counting<int>(length));
    auto const pairs = arrayOf(queue, std::vector<Pair>{{1, 2}, {3, 4}, {5, 6}}).subView(1, 2);
    auto const grid = arrayOf(queue, counting<int>(6)).reshape({3, 2});
    auto const found = arrayOf(queue, std::vector<int>(length));
    std::vector<int> wanted(length, 6);
    std::fill_n(wanted.begin(), 71, 4);
    ferry::forEach(queue, length, [=](Index i) { found(i) = pairs(x(i) > 70 ? 1 : 0).second; });
    CHECK(difference(contents(queue, found), wanted) == "none");

    wanted.assign(length, 2);
    std::fill(wanted.begin() + 51, wanted.begin() + 150, 3);
    ferry::forEach(queue, length, [=](Index i) { found(i) = grid(1, x(i) > 50 && x(i) < 150 ? 1 : 0); });
    CHECK(difference(contents(queue, found), wanted) == "none");
}

TEST_CASE("a kernel's own loop may add a condition to an index", "[core][conditions]") {
    ferry::Queue<Serial> const queue{ferry::Device<Serial>{}, ferry::blocking};
    auto const x = arrayOf(queue, counting<int>(length));
    auto const found = arrayOf(queue, std::vector<int>(100));
    ferry::forEach(queue, 100, [=](Index i) {
        int sum = 0;
        for (Index k = 0; k < x.extent(0); ++k) {
            sum += x(i + 1 + Index{x(k) >= 3});
        }
        found(i) = sum;
    });
    std::vector<int> wanted;
    for (int i = 0; i < 100; ++i) {
        wanted.push_back(3 * (i + 1) + static_cast<int>(length - 3) * (i + 2));
    }
    CHECK(difference(contents(queue, found), wanted) == "none");
}

} // namespace
} // namespace test
