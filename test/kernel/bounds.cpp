// A program of its own, since FERRY_CHECK_BOUNDS holds for a whole program and a trap ends a GPU's context.
#include "support/support.hpp"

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

ACCELERATOR_TEST("an index outside a Span is an error from the next wait") {
    ferry::Queue<Acc> const queue;
    auto const grid = ferry::allocate<int>(queue, Vec{4, 8});
    ferry::forEach(queue, Vec{4, 7}, Shift{}, grid, 1);
    CHECK_NOTHROW(queue.wait());
    ferry::forEach(queue, Vec{1, 8}, Shift{}, grid, 1); // inside the allocation, and outside the row
    if constexpr (onGpu<Acc>) {
        REQUIRE_REFUSED(queue.wait(), driver, Acc::name);
    } else {
        REQUIRE_REFUSED(queue.wait(), outOfBounds, "{0, 8}", "{4, 8}");
    }
}

} // namespace
} // namespace test
