// Memory that is not ferry's, and parts of one allocation, count as separate on a CPU where their addresses say so.
#include "support/support.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstddef>

namespace test::borrowed {

namespace cpu = ferry::detail::cpu;
namespace loader = ferry::detail::loader;

static_assert(sizeof(loader::Segment) == sizeof(Elf64_Phdr) && loader::Segment::loaded == PT_LOAD &&
              loader::Segment::threadLocal == PT_TLS);
static_assert(offsetof(loader::Segment, address) == offsetof(Elf64_Phdr, p_vaddr) &&
              offsetof(loader::Segment, bytes) == offsetof(Elf64_Phdr, p_memsz));
static_assert(offsetof(loader::Object, segments) == offsetof(dl_phdr_info, dlpi_phdr) &&
              offsetof(loader::Object, count) == offsetof(dl_phdr_info, dlpi_phnum) &&
              offsetof(loader::Object, threadLocals) == offsetof(dl_phdr_info, dlpi_tls_data));

constexpr Index length = cpu::positionsForLoader;
constexpr int rounds = 5;

int global[length];
int initialised[length] = {1};
thread_local int ofThread[length];

inline int* ofFunction() {
    static int values[length];
    return values;
}

template <class... T>
bool separate(Index positions, T const&... spans) {
    cpu::Pointers<sizeof...(T)> pointers(spans...);
    return cpu::separate(ferry::detail::Work{}, positions, pointers.slots, pointers.count);
}

TEST_CASE("Spans on a CPU are separate where they lie apart, and are no variables", "[core][separation]") {
    if (FERRY_DETAIL_MISREADS_CONDITIONS) {
        SKIP("this compiler is not given more to vectorise");
    }
    std::vector<int> heap(100);
    int stack[10] = {};
    Span<int, 2> const grid(heap.data(), {10, 10});
    Span<int> const local(stack, 10);
    CHECK(separate(length, grid, local));
    CHECK(separate(length, grid.slice(0), grid.slice(1), grid.slice(9)));
    CHECK(separate(length, grid.subView({0, 0}, {3, 5}), Span<int>(&grid(2, 5), 1)));

    CHECK(!separate(length - 1, grid, local));
    CHECK(!separate(length, local, grid, local));
    CHECK(!separate(length, grid.subView({0, 0}, {3, 5}), Span<int>(&grid(2, 4), 1)));
    CHECK(!separate(length, Span<char>(reinterpret_cast<char*>(&grid(9, 9)) + 3, 1), grid));
    CHECK(!separate(length, Span<int, 2>(&grid(9, 0), {10, 10}, {-10, 1}), grid.slice(0)));
    CHECK(!separate(length, Span<int>(heap.data(), INT64_MAX), grid.slice(1)));
    for (int* const variable : {+global, +initialised, +ofThread, ofFunction()}) {
        CHECK(!separate(length, grid, Span<int>(variable, 1)));
        CHECK(!separate(length, Span<int>(variable + length - 1, 1), grid));
    }
}

TEST_CASE("the variables of a library count from the time that it is loaded", "[core][separation]") {
    loader::Variables variables;
    auto const meet = [&](void const* byte) {
        variables.refresh();
        return variables.meet(reinterpret_cast<std::uintptr_t>(byte), reinterpret_cast<std::uintptr_t>(byte) + 1);
    };
    void* const earlier = dlopen("libresolv.so.2", RTLD_NOW);
    if (earlier == nullptr) {
        SKIP("there is no such library");
    }
    void const* const table = dlsym(earlier, "_res_opcodes");
    REQUIRE(table != nullptr);
    dlclose(earlier);
    bool const whileGone = meet(table);
    void* const library = dlopen("libresolv.so.2", RTLD_NOW);
    bool const moved = dlsym(library, "_res_opcodes") != table;
    bool const whileLoaded = meet(table);
    dlclose(library);
    if (whileGone || moved) {
        SKIP("the library stayed loaded, or has moved");
    }
    CHECK(whileLoaded);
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

TEST_CASE_METHOD(Fixture, "borrowed arguments may be separate or alias", "[core][separation]") {
    std::vector<int> values(2 * length);
    auto const kernel = [](Index i, Span<int> sums, Span<int const> from, Span<int const> count) {
        for (Index k = 0; k < count.extent(0); ++k) {
            sums[i] += from[from.extent(0) - length + i] + 1;
        }
    };
    auto const upperHalfAfter = [&](Index begin, Index end) {
        std::ranges::fill(values, 1);
        ferry::forEach(queue, length, kernel, ferry::view(&values[length], Vec{length}),
                       ferry::view(&values[begin], Vec{end - begin}), counter);
        return std::vector(values.begin() + length, values.end());
    };
    CHECK(allEqual(upperHalfAfter(0, length), 11));
    CHECK(allEqual(upperHalfAfter(length, 2 * length), 63));
    CHECK(allEqual(upperHalfAfter(0, 2 * length), 63));
}

} // namespace test::borrowed
