// Fills and transforms whose stores pass the caches by.
#include "support/support.hpp"

#include <ferry/numeric.hpp>

namespace test {
namespace {

TEST_CASE("a streaming fill writes just its bytes, at any alignment", "[core][streaming]") {
    std::string const text = "abcdefghijklmnopqrstuvwx";
    for (std::size_t const width : {2, 3, 8, 24}) {
        for (std::size_t const count : {1, 100, 20'001}) {
            for (std::size_t const offset : {0, 1, 17, 63}) {
                std::string memory(offset + width * count + 70, '-');
                std::string wanted = memory;
                for (std::size_t i = 0; i < width * count; ++i) {
                    wanted[offset + i] = text[i % width];
                }
                ferry::detail::fillRowStreaming(reinterpret_cast<std::byte*>(&memory[offset]), width * count,
                                                {text.data(), width});
                ferry::detail::endStreaming();
                CAPTURE(width, count, offset);
                REQUIRE(memory.compare(wanted) == 0);
            }
        }
    }
}

TEST_CASE("a transform beyond the last-level cache writes just its elements", "[core][streaming]") {
    Index size = Index{1} << 22;
    while (size < Index{1} << 27 && !ferry::detail::worthStreaming(size * 8)) {
        size += size / 8;
    }
    if (!ferry::detail::worthStreaming(size * 8)) {
        SKIP("this host has no streaming stores");
    }
    size |= 5;
    ferry::Queue<ferry::Serial> const queue;
    auto const source = ferry::allocate<unsigned char>(queue, size);
    auto const all = ferry::allocate<Index>(queue, size + 4);
    ferry::forEach(
        queue, size, [](Index i, Span<unsigned char> bytes) { bytes[i] = static_cast<unsigned char>(i % 251); },
        source);
    ferry::fill(queue, all, -7);
    ferry::transform(queue, all.subView(3, size), [](Index value) { return 3 * value; }, source);
    queue.wait();
    Span<Index> const results = all.span();
    Index wrong = 0;
    for (Index i = 0; i < size + 4; ++i) {
        wrong += results[i] == (i < 3 || i == size + 3 ? -7 : 3 * ((i - 3) % 251)) ? 0 : 1;
    }
    CHECK(wrong == 0);
}

} // namespace
} // namespace test
