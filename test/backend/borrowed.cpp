// Vectors, and parts of one allocation, count as separate on a CPU where they lie apart. No other foreign memory does.
#include "support/support.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace test::borrowed {

using ferry::Serial;

constexpr Index length = 1024;
constexpr int rounds = 5;

int global[length];
int initialised[length] = {1};
thread_local int ofThread[length];

inline int* ofFunction() {
    static int values[length];
    return values;
}

/// Whether a launch with these arguments may run the copy with `restrict` pointers.
template <class... A>
bool separate(A&&... arguments) {
    namespace detail = ferry::detail;
    ferry::Queue<Serial> const queue;
    detail::Submission submission(detail::Internals::of(queue), "test", detail::Location::current());
    detail::cpu::Pointers<sizeof...(A)> pointers(detail::Converter<Serial>(submission)(std::forward<A>(arguments))...);
    return detail::cpu::separate(submission.work, pointers.slots, pointers.count);
}

TEST_CASE("vectors and slices are separate on a CPU where they lie apart", "[core][separation]") {
    bool const counts = !FERRY_DETAIL_MISREADS_CONDITIONS;
    ferry::Queue<Serial> const queue;
    std::vector<int> one(100);
    std::vector<int> const other(100);
    auto const grid = ferry::allocate<int>(queue, Vec{10, 10});
    auto const lent = ferry::makeAvailable(queue, one);
    CHECK(separate(one, other, grid) == counts);
    CHECK(separate(lent, ferry::borrow(other)) == counts);
    CHECK(separate(lent.subView(0, 50), lent.subView(50, 50)) == counts);
    CHECK(separate(grid.slice(9), grid.slice(0), grid.slice(1)) == counts);

    CHECK(!separate(one, grid, one));
    CHECK(!separate(one, lent.subView(99, 1)));
    CHECK(!separate(lent.subView(50, 50), lent.subView(0, 51)));
    CHECK(!separate(grid.subView({0, 0}, {3, 5}), grid.slice(2)));
    CHECK(!separate(grid, ferry::view(one.data(), Vec{100})));
    CHECK(!separate(grid, ferry::borrow(std::span(one))));
}

struct Fixture {
    ferry::Queue<ferry::Serial> const queue{ferry::Device<ferry::Serial>{}, ferry::blocking};
    std::vector<int> counter = std::vector<int>(rounds);

    /// Each round adds 1 and what `from()` leads to. From 1, that gives 63 if it is `to`, and 11 if it is other ones.
    template <class From>
    std::vector<int> accumulate(int* to, From from) {
        std::fill_n(to, length, 1);
        auto const kernel = [from](Index i, Span<int> sums, Span<int const> count) {
            for (Index k = 0; k < count.extent(0); ++k) {
                sums[i] += from()[i] + 1;
            }
        };
        ferry::forEach(queue, length, kernel, ferry::view(to, Vec{length}), counter);
        return {to, to + length};
    }
};

TEST_CASE_METHOD(Fixture, "a kernel may use a borrowed array by its name, or through a pointer", "[core][separation]") {
    CHECK(allEqual(accumulate(global, [] { return +global; }), 63));
    CHECK(allEqual(accumulate(initialised, [] { return +initialised; }), 63));
    CHECK(allEqual(accumulate(ofThread, [] { return +ofThread; }), 63));
    CHECK(allEqual(accumulate(ofFunction(), [] { return ofFunction(); }), 63));

    std::vector<int> heap(length);
    int stack[length];
    CHECK(allEqual(accumulate(heap.data(), [&heap] { return heap.data(); }), 63));
    CHECK(allEqual(accumulate(stack, [&stack] { return +stack; }), 63));
}

/// Each round adds 1 and the element of `from` that is as far from its end.
struct AddUpperPart {
    void operator()(Index i, Span<int> sums, Span<int const> from, Span<int const> count) const {
        for (Index k = 0; k < count.extent(0); ++k) {
            sums[i] += from[from.extent(0) - length + i] + 1;
        }
    }
};

TEST_CASE_METHOD(Fixture, "parts of a vector may be separate or alias", "[core][separation]") {
    std::vector<int> values(2 * length);
    auto const lent = ferry::borrow(values);
    auto const upperHalfAfter = [&](Index begin, Index end) {
        std::ranges::fill(values, 1);
        ferry::forEach(queue, length, AddUpperPart{}, lent.subView(length, length), lent.subView(begin, end - begin),
                       counter);
        return std::vector(values.begin() + length, values.end());
    };
    CHECK(allEqual(upperHalfAfter(0, length), 11));
    CHECK(allEqual(upperHalfAfter(length, 2 * length), 63));
    CHECK(allEqual(upperHalfAfter(0, 2 * length), 63));
}

TEST_CASE_METHOD(Fixture, "a kernel may be given two mappings of one file", "[core][separation]") {
    constexpr std::size_t bytes = length * sizeof(int);
    int const file = memfd_create("twice", 0);
    REQUIRE(ftruncate(file, bytes) == 0);
    auto const map = [&] {
        return static_cast<int*>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
    };
    int* const to = map();
    int* const from = map();
    close(file);
    std::fill_n(to, length, 1);
    ferry::forEach(queue, length, AddUpperPart{}, ferry::view(to, Vec{length}), ferry::view(from, Vec{length}),
                   counter);
    CHECK(allEqual(std::vector(to, to + length), 63));
    munmap(to, bytes);
    munmap(from, bytes);
}

TEST_CASE_METHOD(Fixture, "another thread's variable is not separate", "[core][separation]") {
    bool found = true;
    std::thread([&, mine = +ofThread] { found = separate(ferry::view(mine, Vec{length}), counter); }).join();
    CHECK(!found);
}

} // namespace test::borrowed
