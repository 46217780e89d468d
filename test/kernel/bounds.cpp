// A program of its own, since FERRY_CHECK_BOUNDS holds for a whole program and a trap ends a GPU's context.
// So on a GPU each test with a tag is run alone.
#include "support/support.hpp"

#include <ferry/algorithm.hpp>

namespace test {
namespace {

struct Shift {
    FERRY_FN void operator()(Vec<2> at, Span<int, 2> cells, int by) const { cells(at[0], at[1] + by) = 1; }
};

TEST_CASE("a Span whose last stride is not 1 is refused, unless that stride is never used") {
    auto values = counting(8);
    REQUIRE_REFUSED(Span<int>(values.data(), Vec{4}, Vec{2}), invalidArgument, "must be 1");
    REQUIRE_REFUSED((Span<int, 2>(values.data(), {2, 4}, {1, 2})), invalidArgument, "{1, 2}", "must be 1");
    CHECK(Span<int, 2>(values.data(), {4, 1}, {2, 7})(3, 0) == 6);
    CHECK(Span<int, 2>(values.data(), {0, 4}, {0, 0}).size() == 0);
}

/// Requires that `f` throws for a check that failed in the launch on `line`.
template <class Acc, class F>
void requireFault(F const& f, ErrorCode code, int line, std::string_view cause, std::string_view kernel,
                  std::string_view place, std::string_view buffer = "") {
    std::string const source = "bounds.cpp:" + std::to_string(line) + ",";
#if defined(__CUDA__) && !defined(__NVCC__) // clang's kernels only print the cause
    if (onGpu<Acc>) {
        CHECK(refusal(f, ErrorCode::driver, {Acc::name}) == "ok");
        return;
    }
#endif
#ifdef __HIP__
    bool const hasPlace = !onGpu<Acc>;
#else
    bool const hasPlace = true;
#endif
    CHECK(refusal(f, onGpu<Acc> ? ErrorCode::driver : code,
                  {cause, kernel, source, hasPlace ? place : "thread", onGpu<Acc> ? Acc::name : buffer}) == "ok");
}

ACCELERATOR_TEST("an index outside a Span is an error from the next wait", "[index]") {
    ferry::Queue<Acc> const queue;
    auto const other = ferry::allocate<int>(queue, Vec{4, 9}, "other");
    auto const grid = ferry::allocate<int>(queue, Vec{4, 8}, "grid");
    ferry::forEach(queue, Vec{4, 7}, Shift{}, grid, 1);
    CHECK_NOTHROW(queue.wait());
    auto const launches = [&] {
        ferry::forEach(queue, Vec{1, 8}, Shift{}, other, 1);
        ferry::forEach(queue, Vec{1, 8}, Shift{}, grid, 1); // inside the allocation, and outside the row
        queue.wait();
    };
    requireFault<Acc>(launches, ErrorCode::outOfBounds, __LINE__ - 3, "the index {0, 8} is outside the extent {4, 8}",
                      "Shift", "position {0, 7}", "of 'grid'");
}

template <class Acc>
struct ReadsRow {
    ferry::Array<int, 1, Acc> out;
    ferry::Array<int const, 2, Acc> table;
    FERRY_FN void operator()(Index i) const { out[i] = table.slice(2)[i == 70'001 ? 5 : 0]; }
};

ACCELERATOR_TEST("a fault in a graph names its launch, the position in a range, and an Array's buffer", "[graph]") {
    ferry::Queue<Acc> const queue;
    auto const table = ferry::allocate<int>(queue, Vec{4, 8}, "table");
    ferry::fill(queue, table, 0);
    ReadsRow<Acc> const kernel{ferry::allocate<int>(queue, 80'000, "out"), table.subView({1, 1}, {3, 5})};
    auto const graph = ferry::capture(queue, [&] {
        ferry::forEach(queue, 100, kernel);
        ferry::forEach(queue, ferry::Over(ferry::Range{1000, 80'000}).name("rows"), kernel);
        ferry::forEach(queue, 100, kernel);
    });
    int const line = __LINE__ - 3;
    auto const replay = [&] {
        ferry::replay(queue, graph);
        queue.wait();
    };
    requireFault<Acc>(replay, ErrorCode::outOfBounds, line, "{5}", "forEach 'rows'", "position {70001}", "of 'table'");
}

struct AssertsInBlock {
    using Items = ferry::Shape<64>;
    FERRY_FN void operator()(auto const& block) const {
        block.forEachItem([&](Index item) { FERRY_ASSERT(item != 37 || block.index() != Vec{2, 1}); });
    }
};

ACCELERATOR_TEST("a failed assertion names its block", "[block]") {
    ferry::Queue<Acc> const queue;
    auto const launch = [&] {
        ferry::launch(queue, Vec{3, 4}, AssertsInBlock{});
        queue.wait();
    };
    int const line = __LINE__ - 3;
    requireFault<Acc>(launch, ErrorCode::assertion, line, "the assertion 'item != 37", "AssertsInBlock",
                      onGpu<Acc> ? "block {2, 1}, item 37" : "block {2, 1}, at position {37}");
}

struct Term {
    FERRY_FN float operator()(Index i, Index j, Span<float const> x) const { return x[i == 77 && j == -3 ? -1 : 0]; }
};

ACCELERATOR_TEST("a fault in a reduction names the position of the term", "[term]") {
    ferry::Queue<Acc> const queue;
    auto const x = upload(queue, counting<float>(4), "x");
    ferry::Range<2> const range({10, -5}, {300, 40});
    auto const sum = [&] { (void)ferry::transformReduce(queue, range, 0.0F, ferry::Plus{}, Term{}, x); };
    requireFault<Acc>(sum, ErrorCode::outOfBounds, __LINE__ - 1, "{-1}", "Term", "position {77, -3}", "of 'x'");
}

struct Bulky {
    double values[6];
    FERRY_FN Bulky operator+(Bulky const& other) const { return {{values[0] + other.values[0]}}; }
};

struct BulkyTerm {
    FERRY_FN Bulky operator()(Index i, Span<float const> x) const { return {{x[i == 1'234'567 ? -1 : 0]}}; }
};

ACCELERATOR_TEST("a fault in a sum of large structs names the position of the term", "[bulky]") {
    ferry::Queue<Acc> const queue;
    auto const x = upload(queue, counting<float>(4), "x");
    auto const sum = [&] { (void)ferry::transformReduce(queue, 1'500'000, Bulky{}, ferry::Plus{}, BulkyTerm{}, x); };
    requireFault<Acc>(sum, ErrorCode::outOfBounds, __LINE__ - 1, "{-1}", "BulkyTerm", "position {1234567}", "of 'x'");
}

struct Halve {
    FERRY_FN int operator()(int value) const {
        FERRY_ASSERT(value < 4321);
        return value / 2;
    }
};

ACCELERATOR_TEST("a fault in a transform names the element", "[element]") {
    ferry::Queue<Acc> const queue;
    std::vector<int> values(9000);
    values[5003] = 4321;
    auto const x = upload(queue, values);
    auto const halve = [&] {
        ferry::transform(queue, x, Halve{}, x);
        queue.wait();
    };
    requireFault<Acc>(halve, ErrorCode::assertion, __LINE__ - 3, "value < 4321", "Halve",
                      onGpu<Acc> ? "position {5000} or one of the next 3" : "position {5003}");
}

} // namespace
} // namespace test
