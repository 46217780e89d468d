// Where large arrays begin in host memory.
#include "support/support.hpp"

#include <set>

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" __attribute__((weak)) int __asan_address_is_poisoned(void const volatile* address);

namespace test {
namespace {

constexpr Index staggeredSizes[] = {128 << 10, 1'000'000, (4 << 20) - 1, 4 << 20, 40 << 20};

TEST_CASE("arrays of one size begin in different sets of a cache", "[memory]") {
    ferry::Queue<ferry::Serial> const queue;
    for (Index const bytes : staggeredSizes) {
        for (bool const pooled : {false, true}) {
            CAPTURE(bytes, pooled);
            ferry::trimPool(queue.device());
            std::size_t const count = bytes < 4 << 20 ? 16 : 40;
            std::vector<ferry::HostBuffer<char, 1>> arrays;
            std::set<std::uintptr_t> inPage;
            std::set<std::uintptr_t> inSecondLevel;
            while (arrays.size() < count) {
                arrays.push_back(pooled ? ferry::allocate<char>(queue, bytes)
                                        : ferry::allocate<char>(ferry::host, bytes));
                auto const address = reinterpret_cast<std::uintptr_t>(arrays.back().data());
                REQUIRE(address % 256 == 0);
                inPage.insert(address % 4096);
                inSecondLevel.insert(address % (64 << 10));
                arrays.back()[0] = arrays.back()[bytes - 1] = 'x';
            }
            CHECK(inPage.size() == 16);
            CHECK(inSecondLevel.size() == count);
        }
    }
    ferry::trimPool(queue.device());
}

TEST_CASE("adopted memory is freed at its own address, wherever in a page that is", "[memory]") {
    for (Index const bytes : {Index{24}, Index{1000}, staggeredSizes[0], staggeredSizes[4]}) {
        auto* const memory = static_cast<char*>(std::malloc(static_cast<std::size_t>(bytes)));
        auto const array = ferry::adopt(ferry::host, memory, bytes, ferry::transfer);
        CHECK(array.data() == memory); // the C library ends a process that frees another address
    }
}

TEST_CASE("AddressSanitizer guards both ends of a large array", "[memory]") {
    if (__asan_address_is_poisoned == nullptr) {
        SKIP("AddressSanitizer is not linked");
    }
    for (Index const bytes : staggeredSizes) {
        CAPTURE(bytes);
        auto const array = ferry::allocate<char>(ferry::host, bytes);
        CHECK(__asan_address_is_poisoned(array.data() - 1) == 1);
        CHECK(__asan_address_is_poisoned(array.data()) == 0);
        CHECK(__asan_address_is_poisoned(array.data() + bytes - 1) == 0);
        CHECK(__asan_address_is_poisoned(array.data() + bytes) == 1);
    }
}

} // namespace
} // namespace test
