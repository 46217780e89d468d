// Loops whose outputs bypass the caches. The choice is tested with made-up times.
#include "support/support.hpp"

#include <random>

namespace test::bypass {

using namespace ferry::detail::cpu;
using ferry::detail::OutputLayout;
using Slot = ferry::detail::Rebinding::Slot;

/// An array of rank 3 in a vector of bytes.
struct Bytes {
    Bytes(Vec<3> const& extent, Index element, Index offset)
        : layout{true, false, {extent[1] * extent[2] * element, extent[2] * element, element}}, start(offset),
          memory(static_cast<std::size_t>(offset + extent.product() * element + 70), '-'), wanted(memory) {}

    Slot slot() {
        return {memory.data() + start, memory.data() + start, static_cast<Index>(memory.size()) - start - 70};
    }

    /// As a loop does, through the pointer that it is offered.
    void set(void* offered, Vec<3> const& at) {
        Index const offset = at[0] * layout.strides[0] + at[1] * layout.strides[1] + at[2] * layout.strides[2];
        for (Index b = offset; b < offset + layout.strides[2]; ++b) {
            auto const value = static_cast<char>('a' + b % 23);
            // NOLINTNEXTLINE(performance-no-int-to-ptr): the pointer alone may lie outside any object
            char& byte = *reinterpret_cast<char*>(reinterpret_cast<std::uintptr_t>(offered) + b);
            stale = stale || (byte != 0 && byte != '-');
            byte = value;
            wanted[start + b] = value;
        }
    }

    OutputLayout layout;
    Index start;
    std::string memory;
    std::string wanted;
    bool stale = false; // whether a loop could have met what is no valid element
};

TEST_CASE("batches store just the elements of their positions", "[core][outputs]") {
    std::mt19937 random(7); // NOLINT(cert-msc*)
    auto const below = [&](Index n) { return static_cast<Index>(random() % n); };
    int bypassed = 0;
    for (int round = 0; round < 150; ++round) {
        Vec<3> const size{1 + below(3), 1 + below(12), 1 + below(round % 3 == 0 ? 9 : 300)};
        Vec<3> const begin{below(2), below(2), below(2) * below(4)};
        ferry::Range<3> const range(begin, begin + size);
        constexpr Index widths[] = {1, 3, 8, 40, 128};
        Bytes arrays[] = {{range.end, widths[2 + below(3)], below(64)},
                          {range.end + Vec<3>{0, below(2), below(4) / 3}, widths[below(5)], below(64)}};
        Slot slots[] = {arrays[0].slot(), arrays[1].slot()};
        OutputLayout const layouts[] = {arrays[0].layout, arrays[1].layout};
        Outputs outputs(range);
        if (!outputs.find({slots, 2, layouts, static_cast<std::uint32_t>(1 + below(3))}, 0)) {
            continue;
        }
        ++bypassed;
        Index const first = below(2) * below(range.size());
        Index const last = range.size() - below(2) * below(range.size() - first);
        Index next = first;
        {
            Batches batch(outputs, slots, first, last);
            do {
                REQUIRE(batch.first == next);
                REQUIRE(slots[outputs.arrays[0].slot].offered != slots[outputs.arrays[0].slot].found);
                for (; next < batch.last; ++next) {
                    Vec<3> const at = begin + ferry::detail::unflatten(next, size);
                    arrays[0].set(slots[0].offered, at);
                    arrays[1].set(slots[1].offered, at);
                }
            } while (batch.next());
        }
        CAPTURE(round);
        REQUIRE(next == last);
        REQUIRE_FALSE((arrays[0].stale || arrays[1].stale));
        REQUIRE(arrays[0].memory.compare(arrays[0].wanted) == 0);
        REQUIRE(arrays[1].memory.compare(arrays[1].wanted) == 0);
    }
    CHECK(bypassed > 60);
}

TEST_CASE("only a loop that uses more than the caches hold has outputs that bypass", "[core][outputs]") {
    constexpr Index output = 8 * 100 * 100 * 100;
    auto const bypasses = [](ferry::Range<3> const& range, Index input, Index cached) {
        Slot const slots[] = {{nullptr, nullptr, output}, {nullptr, nullptr, input}};
        OutputLayout const layouts[] = {{true, true, {80'000, 800, 8}}, {}};
        return Outputs(range).find({slots, 2, layouts, 1}, cached);
    };
    ferry::Range<3> const all({}, {100, 100, 100});
    CHECK(bypasses(all, 2 * output, 3 * output - 1));
    CHECK_FALSE(bypasses(all, 2 * output, 3 * output));
    CHECK_FALSE(bypasses({{}, {50, 100, 100}}, 2 * output, 2 * output));
    CHECK_FALSE(bypasses(all, 1000 * output, 10 * output)); // a table
    CHECK_FALSE(bypasses({{}, {100, 100, 63}}, output, 0)); // short rows
}

TEST_CASE("outputs bypass the caches while that is faster", "[core][outputs]") {
    BypassTrials trials;
    auto const bypassing = [&](int launches, Index through, Index past) {
        int count = 0;
        for (int i = 0; i < launches; ++i) {
            bool const bypasses = trials.wanted();
            Index const positions = 1000 + i % 2 * 900;
            trials.note(bypasses, (bypasses ? past : through) * positions, positions, nullptr);
            count += bypasses ? 1 : 0;
        }
        return count;
    };
    SECTION("by a quarter, and then no more") {
        CHECK(bypassing(3, 125, 100) == 0);
        bypassing(2, 125, 100);
        CHECK(bypassing(1000, 125, 100) == 1000 - 3 - 1005 / 59);
        CHECK(bypassing(1000, 100, 125) < 130);
    }
    SECTION("but not by noise") {
        CHECK(bypassing(1000, 103, 100) == 4 + 1000 / 59);
    }
}

struct Pair {
    float low, high;
};

template <class Acc>
Index cachedOrSkip(ferry::Queue<Acc> const& queue) {
    Index const cached = cachedBytes(queue.device().properties().processors);
    if (!FERRY_DETAIL_PROVES_OUTPUTS || cached > Index{1} << 30) {
        SKIP("no outputs bypass the caches here");
    }
    return cached;
}

// The fourth launch of a kernel bypasses, whatever the times are.
ACCELERATOR_TEST("a loop beyond the caches has the same results in every launch", "[kernel][outputs]") {
    if constexpr (!std::same_as<typename Acc::Executor, ferry::backend::HostExecutor>) {
        SKIP("this is no plain CPU");
    } else {
        ferry::Queue<Acc> const queue;
        Index const cached = cachedOrSkip(queue);
        Vec<2> const extent{cached / 100 / 700 + 3, 703};
        auto const sums = ferry::allocate<int>(queue, extent);
        auto const pairs = ferry::allocate<Pair>(queue, extent + 1);
        auto const table = ferry::allocate<int>(queue, 2 * cached / 4); // of which little is touched
        ferry::Range<2> const range({1, 2}, extent - 1);
        ferry::fill(queue, sums, -1);
        ferry::fill(queue, pairs, Pair{-1, -1});
        for (int launch = 1; launch <= 5; ++launch) {
            ferry::fill(queue, table.subView(0, 1), launch);
            ferry::forEach(
                queue, range,
                [](Index i, Index j, Span<int, 2> sum, Span<Pair, 2> pair, Span<int const> offsets) {
                    sum(i, j) = static_cast<int>(1000 * i + j) + offsets(0);
                    pair(i, j) = {static_cast<float>(i), static_cast<float>(j + offsets(0))};
                },
                sums, pairs, table);
            queue.wait();
            Span<int, 2> const sum = sums.span();
            Span<Pair, 2> const pair = pairs.span();
            Index wrong = 0;
            for (Index i = 0; i < extent[0]; ++i) {
                for (Index j = 0; j < extent[1]; ++j) {
                    bool const inside = i >= 1 && i < extent[0] - 1 && j >= 2 && j < extent[1] - 1;
                    wrong += sum(i, j) == (inside ? 1000 * i + j + launch : -1) ? 0 : 1;
                    wrong += pair(i, j).low == static_cast<float>(inside ? i : -1) ? 0 : 1;
                    wrong += pair(i, j).high == static_cast<float>(inside ? j + launch : -1) ? 0 : 1;
                }
            }
            CAPTURE(launch);
            REQUIRE(wrong == 0);
        }
    }
}

/// Has five launches of `kernel(i, out, table)` from position 1 on, and counts the elements that are not `wanted`.
template <class T, class Kernel>
Index wrongElements(ferry::Queue<ferry::Serial> const& queue, Index cached, T wanted, Kernel const& kernel) {
    auto const out = ferry::allocate<T>(queue, cached / 8 / Index{sizeof(T)});
    auto const table = ferry::allocate<float>(queue, cached / 2);
    ferry::fill(queue, table.subView(0, 3), 1);
    Index wrong = 0;
    for (int launch = 1; launch <= 5; ++launch) {
        std::memset(out.data(), 0, out.size() * sizeof(T));
        std::vector<std::string> junk(8, std::string(sizeof(LineWriter), '?')); // for the buffers to be made of
        junk.clear();
        ferry::forEach(queue, ferry::Range<1>(1, out.size()), kernel, out, table);
        for (Index i = 1; i < out.size(); ++i) {
            wrong +=
                std::memcmp(out.data() + i, &wanted, sizeof(T)) == 0 ? 0 : 1; // NOLINT(*-memory-comparison, cert-*)
        }
    }
    return wrong;
}

TEST_CASE("a kernel may read an output where that makes no difference", "[core][outputs]") {
    ferry::Queue<ferry::Serial> const queue{ferry::Device<ferry::Serial>{}, ferry::blocking};
    Index const cached = cachedOrSkip(queue);
    CHECK(wrongElements(queue, cached, true, [](Index i, Span<bool> out, Span<float const> /*table*/) {
              if (!out[i]) {
                  out[i] = true;
              }
          }) == 0);
    CHECK(wrongElements(queue, cached, 2.0F, [](Index i, Span<float> out, Span<float const> table) {
              float const edge = out[0];
              auto const at = [&](Index k) { return k < 0 ? edge : table[k & 1]; };
              out[i] = at(i) + at(i + 1);
          }) == 0);
    CHECK(wrongElements(queue, cached, 1.0F, [](Index i, Span<float> out, Span<float const> table) {
              out[i] = table[0] + static_cast<float>(static_cast<int>(out[0]) * int{i < 0});
          }) == 0);
}

} // namespace test::bypass
