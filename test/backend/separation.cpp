// A CPU has a copy of each loop for arguments that are separate. Whatever aliases must give what plain loops give.
#include "support/support.hpp"

namespace test {
namespace {

using ferry::Serial;
using Numbers = ferry::Array<int, 1, Serial>;

constexpr Index length = 1000;
constexpr int rounds = 5;

int* globalPointer = nullptr;
int globalArray[length];

/// Each round reads what the last one wrote, if `from` leads to `to`.
template <class To, class From>
void accumulate(Index i, To const& to, From const& from, Index count) {
    for (Index k = 0; k < count; ++k) {
        to[i] += from[i] + 1;
    }
}

struct Accumulate {
    void operator()(Index i, Span<int> to, Span<int const> from, Span<int const> counter) const {
        accumulate(i, to, from, counter.extent(0));
    }
};

struct Fixture {
    ferry::Queue<Serial> const queue{ferry::Device<Serial>{}, ferry::blocking};
    Numbers a = numbers(length);
    Numbers b = numbers(length);
    Numbers counter = numbers(rounds);

    Numbers numbers(Index size) const {
        Numbers array = ferry::allocate<int>(queue, size);
        std::iota(array.begin(), array.end(), 0);
        return array;
    }

    /// What `to` should hold after it has taken from itself, or from another array.
    static std::vector<int> expected(bool aliased, Index count = rounds) {
        std::vector<int> to = counting<int>(length);
        std::vector<int> const other = to;
        for (Index i = 0; i < length; ++i) {
            accumulate(i, to.data(), aliased ? to.data() : other.data(), count);
        }
        return to;
    }
};

TEST_CASE_METHOD(Fixture, "arguments on a CPU may be separate or alias", "[core][separation]") {
    SECTION("separate") {
        ferry::forEach(queue, length, Accumulate{}, a, b, counter);
        CHECK(contents(queue, a) == expected(false));
    }
    SECTION("one buffer twice") {
        ferry::forEach(queue, length, Accumulate{}, a, a, counter);
        CHECK(contents(queue, a) == expected(true));
    }
    SECTION("a bare Span of an argument") {
        ferry::forEach(queue, length, Accumulate{}, a, a.span(), counter);
        CHECK(contents(queue, a) == expected(true));
    }
    SECTION("views that start apart") {
        auto const kernel = [](Index i, Span<int> to, Span<int> from, Span<int> count) {
            accumulate(i, to.data() + 1, from, count.extent(0));
        };
        ferry::forEach(queue, length - 1, kernel, a, a.subView(1, length - 1), counter);
        std::vector<int> wanted = expected(true);
        wanted[0] = 0;
        CHECK(contents(queue, a) == wanted);
    }
    SECTION("an empty argument") {
        ferry::forEach(queue, length, Accumulate{}, a, b, counter.subView(0, 0));
        CHECK(contents(queue, a) == expected(false, 0));
    }
    SECTION("counts of any sign") {
        for (int const count : {0, -2, rounds}) {
            ferry::forEach(
                queue, length, [](Index i, Span<int> to, Span<int> from, int n) { accumulate(i, to, from, n); }, a, b,
                count);
        }
        CHECK(contents(queue, a) == expected(false));
    }
}

TEST_CASE_METHOD(Fixture, "separate arguments on a CPU may have rows of any length", "[core][separation]") {
    for (Index columns = 1; columns <= 8; ++columns) {
        Numbers const to = numbers(length);
        ferry::Range<2> const range{{1, 2}, {100, 2 + columns}};
        auto const add = [](Index i, Index j, Span<int> sums, Span<int const> from) { sums[10 * i + j] += from[i]; };
        ferry::forEach(queue, range, add, to, b);
        std::vector<int> wanted = counting<int>(length);
        for (int n = 0; n < length; ++n) {
            wanted[n] += n % 10 >= 2 && n % 10 < 2 + columns ? n / 10 : 0;
        }
        CHECK(contents(queue, to) == wanted);
    }
}

TEST_CASE_METHOD(Fixture, "Arrays on a CPU may be separate or alias", "[core][separation]") {
    auto const run = [&](Numbers const& to, Numbers const& from, Numbers const& count) {
        ferry::forEach(queue, length, [=](Index i) { accumulate(i, to, from, count.extent(0)); });
        return contents(queue, to);
    };
    SECTION("separate") {
        CHECK(run(a, b, counter) == expected(false));
    }
    SECTION("one Array twice") {
        CHECK(run(a, a, counter) == expected(true));
    }
    SECTION("an empty one") {
        CHECK(run(a, b, Numbers{}) == expected(false, 0));
    }
    SECTION("captured and passed") {
        ferry::forEach(
            queue, length, [to = a](Index i, Span<int> from, Span<int> n) { accumulate(i, to, from, n.extent(0)); }, a,
            counter);
        CHECK(contents(queue, a) == expected(true));
    }
}

TEST_CASE_METHOD(Fixture, "a kernel on a CPU may reach an argument in ways that no test sees", "[core][separation]") {
    // `from()` leads to `a`, once for reading and once for writing.
    auto const check = [&](auto from) {
        ferry::forEach(
            queue, length, [from](Index i, Span<int> to, Span<int> n) { accumulate(i, to, from(), n.extent(0)); }, a,
            counter);
        CHECK(contents(queue, a) == expected(true));
        ferry::forEach(queue, length, [from, to = a, n = counter](Index i) { accumulate(i, from(), to, n.extent(0)); });
        CHECK(contents(queue, a) == expected(true, Index{2} * rounds));
    };
    int* const pointer = a.data();
    SECTION("a global pointer") {
        globalPointer = pointer;
        check([] { return globalPointer; });
    }
    SECTION("a captured pointer") {
        check([pointer] { return pointer; });
    }
    SECTION("a captured reference") {
        check([&pointer] { return pointer; });
    }
    SECTION("an address in a number") {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        check([address = reinterpret_cast<std::uintptr_t>(pointer)] { return reinterpret_cast<int*>(address); });
    }
    SECTION("the name of a global array") {
        std::iota(std::begin(globalArray), std::end(globalArray), 0);
        a = ferry::HostView<int>(globalArray);
        check([] { return static_cast<int*>(globalArray); });
    }
    SECTION("a buffer of Spans") {
        auto const spans = ferry::allocate<Span<int>>(queue, 1);
        spans.data()[0] = a.span();
        auto const kernel = [](Index i, Span<int> to, Span<Span<int>> from, Span<int> n) {
            accumulate(i, to, from[0], n.extent(0));
        };
        ferry::forEach(queue, length, kernel, a, spans, counter);
        CHECK(contents(queue, a) == expected(true));
    }
}

TEST_CASE_METHOD(Fixture, "a kernel's only array may be reached by its name", "[core][separation]") {
    std::iota(globalArray, globalArray + length, 0);
    auto const byName = [](Index i, Span<int> to, Index count) { accumulate(i, to, globalArray, count); };
    ferry::forEach(queue, length, byName, ferry::view(globalArray, Vec{length}), Index{rounds});
    CHECK(std::vector<int>(globalArray, globalArray + length) == expected(true));
}

TEST_CASE_METHOD(Fixture, "a second copy gets positions on both sides of the limits of int", "[core][separation]") {
    auto const seen = ferry::allocate<Index>(queue, length);
    constexpr Index narrow = ferry::detail::cpu::narrowLimit;
    for (Index const limit : {Index{INT32_MIN}, -narrow, narrow, Index{INT32_MAX}, Index{1} << 32}) {
        for (Index const before : {Index{-1}, Index{0}, Index{1}, length - 1, length, length + 1}) {
            Index const begin = limit - before;
            ferry::fill(queue, seen, 0);
            ferry::forEach(
                queue, ferry::Range<1>(begin, begin + length),
                [begin](Index i, Span<Index> to, Span<int const> from) { to[i - begin] = i + from[0]; }, seen, a);
            CAPTURE(begin);
            REQUIRE(contents(queue, seen) == counting<Index>(length, begin));

            ferry::forEach(queue, ferry::Range<1>(begin, begin + length),
                           [begin, to = seen.span()](Index i) { to[i - begin] += 1 - i; });
            REQUIRE(allEqual(contents(queue, seen), 1));
        }
    }
}

TEST_CASE_METHOD(Fixture, "separate arguments get large positions in every dimension", "[core][separation]") {
    constexpr Index large = Index{1} << 33;
    auto const seen = ferry::allocate<Index>(queue, Vec{2, 20});
    for (Vec<2> const begin : {Vec<2>{large, -7}, Vec<2>{-7, large}}) {
        auto const kernel = [begin](Index j, Index i, Span<Index, 2> to, Span<int const> from) {
            to(j - begin[0], i - begin[1]) = 20 * j + i + from[0];
        };
        ferry::forEach(queue, ferry::Range<2>(begin, begin + seen.extent()), kernel, seen, a);
        CHECK(contents(queue, seen) == counting<Index>(40, 20 * begin[0] + begin[1]));
    }
}

using Grid = ferry::Array<int, 2, Serial>;
using Layers = ferry::Array<int, 3, Serial>;

/// Has enough arrays for the loop that takes them to be of one shape.
struct Blend {
    Grid sum;
    Grid first;
    Grid second;
    Layers layers;
    Numbers weights;

    void operator()(Index i, Index j) const {
        sum(i, j) = first(i, j) + weights(1) * second(i, j) + layers(1, i, j) +
                    static_cast<int>(1000 * second.extent(0) + 100000 * second.extent(1));
    }
};

struct Shapes : Fixture {
    static constexpr Vec<2> extent{5, 21};

    /// The corner of an array of its own, which counts from 0.
    Grid corner(Vec<2> const& part, Index stride) const {
        return numbers(9 * stride).reshape({9, stride}).subView({0, 0}, part);
    }

    Blend blend(Grid const& second, Index layerStride) const {
        Layers const layers = numbers(Index{2} * 9 * layerStride).reshape({2, 9, layerStride});
        return {corner(extent, 24), corner(extent, 24), second, layers.subView({0, 0, 0}, {2, 5, 21}), b};
    }
};

TEST_CASE_METHOD(Shapes, "many arrays on a CPU may differ in an extent or a stride", "[core][separation]") {
    static_assert(ferry::detail::cpu::hasOneShapeLoop<2, Blend>() == !FERRY_DETAIL_MISREADS_CONDITIONS);
    struct Case {
        Vec<2> second;
        Index stride;
        Index layerStride;
    };
    for (Case const c : {Case{extent, 24, 24}, Case{{6, 21}, 24, 24}, Case{{5, 22}, 24, 24}, Case{extent, 25, 24},
                         Case{extent, 24, 21}}) {
        CAPTURE(c.second[0], c.second[1], c.stride, c.layerStride);
        std::vector<int> wanted;
        for (Index i = 0; i < extent[0]; ++i) {
            for (Index j = 0; j < extent[1]; ++j) {
                wanted.push_back(static_cast<int>(24 * i + c.stride * i + c.layerStride * (9 + i) + 3 * j +
                                                  1000 * c.second[0] + 100000 * c.second[1]));
            }
        }
        Blend const captured = blend(corner(c.second, c.stride), c.layerStride);
        ferry::forEach(queue, extent, captured);
        CHECK(difference(contents(queue, captured.sum), wanted) == "none");

        Blend const passed = blend(corner(c.second, c.stride), c.layerStride);
        auto const kernel = [](Index i, Index j, Span<int, 2> sum, Span<int, 2> x, Span<int, 2> y, Span<int, 3> z) {
            sum(i, j) = x(i, j) + y(i, j) + z(1, i, j) + static_cast<int>(1000 * y.extent(0) + 100000 * y.extent(1));
        };
        ferry::forEach(queue, extent, kernel, passed.sum, passed.first, passed.second, passed.layers);
        CHECK(difference(contents(queue, passed.sum), wanted) == "none");
    }
}

TEST_CASE_METHOD(Shapes, "no copy of a kernel sees another array's shape in its own", "[core][separation]") {
    struct Watched {
        Watched(Blend const& kernel, Index& least) : blend(kernel), fewestRows(&least) {}
        Watched(Watched const& other) noexcept : blend(other.blend), fewestRows(other.fewestRows) {
            *fewestRows = std::min(*fewestRows, blend.second.extent(0));
        }
        Watched& operator=(Watched const&) = delete;
        ~Watched() = default;
        void operator()(Index i, Index j) const { blend(i, j); }

        Blend blend;
        Index* fewestRows;
    };
    Index fewestRows = 100;
    ferry::forEach(queue, extent, Watched(blend(corner({8, 21}, 24), 24), fewestRows));
    CHECK(fewestRows == 8);
}

} // namespace
} // namespace test
