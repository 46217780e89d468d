// A CPU has up to three copies of a reduction's loop. All must take the same terms, in the same order.
#include "support/support.hpp"

#include <ferry/numeric.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <cfenv>

namespace test::tileCopies {

using ferry::Plus;
using ferry::Range;
using ferry::Serial;
using Grid = ferry::Array<int, 2, Serial>;

struct Fixture {
    ferry::Queue<Serial> const queue{ferry::Device<Serial>{}, ferry::blocking};

    /// The corner of an array that counts from 0.
    Grid corner(Vec<2> const& extent, Index stride) const {
        Grid const whole = ferry::allocate<int>(queue, Vec{9, stride});
        std::iota(whole.data(), whole.data() + whole.size(), 0);
        return whole.subView({0, 0}, extent);
    }
};

TEMPLATE_TEST_CASE("terms get positions on both sides of the limits of int", "[core][copies]", float, double, Index) {
    using T = TestType;
    Fixture const with;
    for (Index const length : {1, 5, 8, 40, 333}) {
        Index const top = ferry::detail::cpu::narrowLimit - length;
        for (Index const begin : {Index{0}, Index{-17}, top - 1, top, top + 1, INT32_MAX - length + 1, Index{1} << 32,
                                  Index{INT32_MIN}, Index{INT32_MIN} - 1, INT64_MAX - length}) {
            CAPTURE(length, begin);
            auto const place = [=](Index k) {
                return static_cast<T>(k >= begin && k - begin < length ? k - begin : -9);
            };
            auto const ofRow = static_cast<T>(length * (length - 1)) / 2;
            CHECK(ferry::transformReduce(with.queue, Range<1>(begin, begin + length), T{0}, Plus{}, place) == ofRow);

            Index const far = Index{1} << 40;
            auto const term = [=](Index i, Index j, Index k) { return place(k) + static_cast<T>((i + 1) * (j - far)); };
            Range<3> const box({-1, far, begin}, {2, far + 30, begin + length});
            CHECK(ferry::transformReduce(with.queue, box, T{0}, Plus{}, term) ==
                  90 * ofRow + static_cast<T>(3 * 435 * length));
        }
    }
}

TEMPLATE_TEST_CASE("a sum has the same bits under traps, and its terms keep their conditions", "[core][copies]", float,
                   double) {
    using T = TestType;
    Fixture const with;
    std::mt19937 random(4);
    std::vector<T> values(70000);
    std::generate(values.begin(), values.end(), [&] { return std::uniform_real_distribution<T>(-1, 3)(random); });
    auto const line = upload(with.queue, values);
    auto const term = [zero = T{0}](Index i, Index j, Span<T const, 2> x) { // hidden, as in without_errno.cpp
        return x(i, j) > zero ? ferry::math::sqrt(x(i, j)) : 0;
    };
    double wanted = 0;
    for (T const value : values) {
        wanted += value > 0 ? std::sqrt(value) : 0;
    }
    for (Index const length : {4, 10, 35, 140, 700, 70000}) {
        CAPTURE(length);
        auto const grid = line.reshape({70000 / length, length});
        T const sum = ferry::transformReduce(with.queue, grid.extent(), T{0}, Plus{}, term, grid);
        CHECK(std::abs(sum - wanted) < 1e-6 * wanted);

        std::feclearexcept(FE_ALL_EXCEPT);
        if (!FERRY_DETAIL_DROPS_ERRNO || feenableexcept(FE_INVALID) == -1) {
            SKIP("this compiler or processor does not heed traps");
        }
        T const trapped = ferry::transformReduce(with.queue, grid.extent(), T{0}, Plus{}, term, grid);
        fedisableexcept(FE_INVALID);
        CHECK(trapped == sum);
    }
}

/// Has enough arrays for the loop that takes them to be of one shape.
struct Blend {
    Grid first;
    Grid second;
    Grid third;

    double operator()(Index i, Index j) const { return of(i, j, first, second, third); }

    static double of(Index i, Index j, Span<int, 2> a, Span<int, 2> b, Span<int, 2> c) {
        return static_cast<double>(a(i, j) + b(i, j) + c(i, j) + 1000 * c.extent(0) + 100000 * c.extent(1));
    }
};

TEST_CASE_METHOD(Fixture, "the arrays of a sum may differ in an extent or a stride", "[core][copies]") {
    struct Case {
        Vec<2> third;
        Index stride;
    };
    constexpr Vec<2> extent{5, 21};
    for (Case const c : {Case{extent, 24}, Case{{6, 21}, 24}, Case{{5, 22}, 24}, Case{extent, 25}}) {
        CAPTURE(c.third[0], c.third[1], c.stride);
        double wanted = 0;
        for (Index i = 0; i < extent[0]; ++i) {
            for (Index j = 0; j < extent[1]; ++j) {
                wanted += static_cast<double>((48 + c.stride) * i + 3 * j + 1000 * c.third[0] + 100000 * c.third[1]);
            }
        }
        Blend const blend{corner(extent, 24), corner(extent, 24), corner(c.third, c.stride)};
        CHECK(ferry::transformReduce(queue, extent, 0.0, Plus{}, blend) == wanted);

        auto const term = [](Index i, Index j, auto... arrays) { return Blend::of(i, j, arrays...); };
        CHECK(ferry::transformReduce(queue, extent, 0.0, Plus{}, term, blend.first, blend.second, blend.third) ==
              wanted);
    }
}

TEST_CASE_METHOD(Fixture, "the terms of a sum may have empty arrays, and numbers below 1", "[core][copies]") {
    Grid const empty = corner({0, 3}, 4);
    CHECK(ferry::transformReduce(queue, 100, Index{0}, Plus{}, [=](Index) { return empty.extent(0); }) == 0);

    auto const term = [](Index, Span<int, 2> grid, int shift, Index none) { return grid.extent(0) + shift + none; };
    CHECK(ferry::transformReduce(queue, 100, Index{0}, Plus{}, term, empty, -1, Index{0}) == -100);
    CHECK(ferry::transformReduce(queue, 100, Index{0}, Plus{}, term, corner({3, 3}, 4), -1, Index{0}) == 200);
}

TEST_CASE_METHOD(Fixture, "no copy of a term sees other extents than its arrays have", "[core][copies]") {
    struct Watched {
        Watched(Blend const& term, bool& flag) : blend(term), rows(term.third.extent(0)), changed(&flag) {}
        Watched(Watched const& other) noexcept : blend(other.blend), rows(other.rows), changed(other.changed) {
            *changed = *changed || blend.third.extent(0) != rows;
        }
        Watched& operator=(Watched const&) = delete;
        ~Watched() = default;
        int operator()(Index i, Index j) const { return blend.first(i, j); }

        Blend blend;
        Index rows;
        bool* changed;
    };
    constexpr Vec<2> extent{5, 21};
    for (Index const rows : {0, 8}) {
        bool changed = false;
        Watched const term({corner(extent, 21), corner(extent, 21), corner({rows, 21}, 21)}, changed);
        CHECK(ferry::transformReduce(queue, extent, 0, Plus{}, term) == 105 * 104 / 2);
        CHECK_FALSE(changed);
    }
}

} // namespace test::tileCopies
