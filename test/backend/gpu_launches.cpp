// The parts of a GPU launch that are plain arithmetic, and so are tested on any machine.
#include "support/support.hpp"

#include <ferry/backend/gpu/each_patch.hpp>
#include <ferry/backend/gpu/fan_out.hpp>
#include <ferry/backend/gpu/separation.hpp>
#include <ferry/backend/gpu/slab.hpp>
#include <ferry/backend/gpu/tuner.hpp>

namespace test {
namespace {

namespace gpu = ferry::detail::gpu;

template <int Turns, int Along, int Rank>
bool visitsEachOnce(ferry::Range<Rank> const& range, gpu::LaunchShape const& shape) {
    std::vector<int> visits(static_cast<std::size_t>(range.size()));
    Span<int, Rank> const at(visits.data(), range.extent());
    bool valid = true;
    gpu::eachPatch(range, shape, [&](gpu::Patch<Rank> const& patch, gpu::Triple blocks, gpu::Triple threads) {
        valid = valid && std::cmp_less_equal(threads.x * threads.y * threads.z, shape.threads) && threads.z <= 64;
        std::uint32_t const columns = blocks.x * threads.x;
        std::uint32_t const rows = blocks.y * threads.y;
        for (std::uint32_t n = 0; n < columns * rows * blocks.z * threads.z; ++n) {
            patch.template visit<Turns, false, Along>(
                {n % columns, n / columns % rows, n / columns / rows},
                [&](Vec<Rank> const& p) { valid = valid && range.contains(p) && ++at[p - range.begin] == 1; });
        }
    });
    return valid && allEqual(visits, 1);
}

template <int Rank>
void checkShapes(std::mt19937& random, Index longest) {
    ferry::Range<Rank> range;
    Index const stretched = between(random, 0, Rank - 1);
    for (int d = 0; d < Rank; ++d) {
        range.begin[d] = between(random, -40, 40);
        range.end[d] = range.begin[d] + between(random, 1, d == stretched ? longest : 6);
    }
    for (gpu::LaunchShape shape : gpu::candidateShapes(Rank)) {
        CAPTURE(range.begin, range.end, shape.turns, shape.threads, shape.width);
        for (bool const inner : {false, true}) {
            constexpr int other = gpu::innerDimension(Rank);
            shape.inner = inner;
            shape.assumes = gpu::Assumes::nothing;
            REQUIRE(visitsEachOnce<0, gpu::generalWay(Rank)>(range, shape));
            REQUIRE((shape.turns != 1 || visitsEachOnce<1, 0>(range, shape))); // as under SYCL
            shape.assumes = gpu::Assumes::separate;
            if (shape.turns == 1) {
                REQUIRE(visitsEachOnce<1, 0>(range, shape));
            } else if (shape.turns == 4) {
                REQUIRE((inner ? visitsEachOnce<4, other>(range, shape) : visitsEachOnce<4, 0>(range, shape)));
            }
        }
    }
}

TEST_CASE("every launch shape covers a range exactly", "[kernel]") {
    std::mt19937 random(16);
    for (int round = 0; round < 25; ++round) {
        checkShapes<1>(random, 3000);
        checkShapes<2>(random, 700);
        checkShapes<3>(random, 300);
        checkShapes<4>(random, 200);
        checkShapes<5>(random, 40);
    }
}

template <int Rank>
void checkCuts(Vec<Rank> const& extent, int along = 0) {
    for (gpu::LaunchShape shape : gpu::candidateShapes(Rank)) {
        shape.inner = along > 0;
        shape.assumes = along == gpu::inOrder ? gpu::Assumes::nothing : gpu::Assumes::separate;
        Index covered = 0;
        bool fits = true;
        gpu::eachPatch(
            ferry::Range<Rank>({}, extent), shape, [&](auto& patch, gpu::Triple blocks, gpu::Triple threads) {
                covered += Index{patch.extent.x} * patch.extent.y * patch.extent.z;
                fits = fits && blocks.y <= 65535 && blocks.z <= 65535 && Index{blocks.x} * threads.x <= INT32_MAX;
            });
        CHECK(covered == extent.product());
        CHECK(fits);
    }
}

TEST_CASE("huge ranges are cut to the grid's limits", "[kernel]") {
    checkCuts(Vec{Index{5} << 32});
    checkCuts(Vec{Index{3} << 32, 2});
    checkCuts(Vec{3, Index{3} << 32});
    checkCuts(Vec{300001, 300001, 3});
    for (int const along : {gpu::inOrder, 0, 1}) {
        checkCuts(Vec{3, 70000, 70000, 2}, along);
        checkCuts(Vec{Index{3} << 32, 1, 2, 1}, along);
        checkCuts(Vec{1, Index{1} << 32, 1, 1}, along);
        checkCuts(Vec{300001, 100, 100, 90}, along);
        checkCuts(Vec{300001, 1000, 1000, 300}, along);
    }
}

TEST_CASE("turns follow an inner dimension where the first is too short", "[kernel]") {
    CHECK(gpu::prefersInnerTurns(Vec{3, 100, 100, 100}));
    CHECK(gpu::prefersInnerTurns(Vec{6, 2, 101, 100, 100}));
    CHECK(!gpu::prefersInnerTurns(Vec{4, 100, 100, 100}));
    CHECK(!gpu::prefersInnerTurns(Vec{31, 100, 100, 100}));
    CHECK(!gpu::prefersInnerTurns(Vec{5, 3, 100, 100}));
    CHECK(!gpu::prefersInnerTurns(Vec{3, 100, 100}));
    CHECK(gpu::prefersInnerTurns(Vec{1, 3, 2000, 2000}));
    CHECK(!gpu::prefersInnerTurns(Vec{3, 1'000'000, 2, 2}));
}

TEST_CASE("above rank 3 a large launch begins with turns along a dimension, unless none suits them", "[kernel]") {
    auto const usual = [](Vec<4> const& extent) { return gpu::defaultShape(extent, extent.product(), 132, true); };
    CHECK(usual({200, 200, 200, 3}) == gpu::LaunchShape{.turns = 4, .threads = 128});
    CHECK(usual({3, 200, 200, 200}) == gpu::LaunchShape{.turns = 4, .threads = 128, .inner = true});
    CHECK(usual({1, 1, 4000, 4000}).along(4) == gpu::inOrder);
    CHECK(usual({4'000'000, 1, 1, 3}).along(4) == gpu::inOrder);
}

template <int Rank>
void checkTurnedRound(gpu::Triple const& expected) {
    gpu::Patch<Rank> patch;
    auto const same = [](gpu::Triple const& a, gpu::Triple const& b) { return a.x == b.x && a.y == b.y && a.z == b.z; };
    CHECK(same(patch.oriented({0, 1, 2}, {10, 20, 30}), {0, 1, 2}));
    patch.backward = ~0U;
    CHECK(same(patch.oriented({0, 1, 2}, {10, 20, 30}), expected));
}

TEST_CASE("a backward launch turns its slowest dimension round", "[kernel]") {
    checkTurnedRound<1>({9, 1, 2});
    checkTurnedRound<2>({0, 18, 2});
    checkTurnedRound<3>({0, 1, 27});
    checkTurnedRound<4>({0, 18, 2});
}

TEST_CASE("slabs number a box in order, and their runs make up whole planes", "[kernel]") {
    std::mt19937 random(4);
    for (int round = 0; round < 100; ++round) {
        Vec<3> const extent{between(random, 1, 11), between(random, 1, 5), between(random, 1, 9)};
        Index const most = between(random, 1, round % 2 == 0 ? 8 : 500);
        Index next = 0;
        bool right = true;
        auto const number = [&](Vec<3> const& at) { return (at[0] * extent[1] + at[1]) * extent[2] + at[2]; };
        auto const check = [&](gpu::Slab<3> const& slab) {
            Index const first = next;
            Index const plane = Index{slab.lengths[1].value()} * slab.lengths[2].value();
            right = right && slab.size <= most && slab.runs == slab.size / plane / 4 * plane;
            for (std::uint32_t n = 0; n < slab.size; ++n) {
                right = right && number(slab.at(n)) == next++;
                right = right && (n >= slab.runs || number(slab.at(n, 4)) == first + n / plane * 4 * plane + n % plane);
            }
        };
        gpu::eachSlab(ferry::Range<3>({}, extent), 4, check, most);
        REQUIRE(right);
        REQUIRE(next == extent.product());
    }
}

TEST_CASE("at rank 1 the runs of a slab are its first positions, and a wave's lie side by side", "[kernel]") {
    for (Index const size : {127, 128, 1000}) {
        gpu::eachSlab(ferry::Range<1>(0, size), 4, [&](gpu::Slab<1> const& slab) {
            std::vector<int> taken;
            for (std::uint32_t first = 0; first < slab.runs; first += 32) {
                for (std::uint32_t n = 0; n < 4 * 32; ++n) {
                    Index const start = slab.at(first + n % 32, 4)[0];
                    taken.push_back(static_cast<int>(start + Index{n / 32 * gpu::Slab<1>::step}));
                }
            }
            CHECK(taken == counting(size / 128 * 128));
        });
    }
}

TEST_CASE("the runs of a grid are about even, and leave a term for each block", "[kernel]") {
    std::mt19937 random(5);
    for (int round = 0; round < 3000; ++round) {
        Index const length = Index{2} << round % 3;
        bool const alone = length == 2;
        Index const size = between(random, 1, 30'000);
        Index const blocks = between(random, 1, ferry::ceilDiv(size, alone ? 512 : 1024));
        Index const threads = 256 * blocks;
        CAPTURE(length, size, blocks);
        gpu::eachSlab(ferry::Range<1>(0, size), length, [&](gpu::Slab<1> const& slab) {
            Index const runs = gpu::evenRuns(slab, length, threads, 256, alone);
            Index const rest = size - runs * length;
            REQUIRE((runs % 32 == 0 && rest >= 0 && rest < (length + 2) * threads));
            REQUIRE(runs + rest > threads - 256);
            REQUIRE((!alone || runs == 0 || rest >= threads));
            REQUIRE((runs % threads == 0 || runs % threads >= threads * 3 / 4));
        });
    }
}

TEST_CASE("a Divisor divides", "[kernel]") {
    std::mt19937 random(3);
    for (int round = 0; round < 2000; ++round) {
        auto const divisor = static_cast<std::uint32_t>(between(random, 1, Index{1} << round % 31));
        auto const number = static_cast<std::uint32_t>(round % 2 == 0 ? between(random, 0, INT32_MAX) : INT32_MAX);
        REQUIRE(gpu::Divisor(divisor).quotient(number) == number / divisor);
    }
}

/// Its clock advances only as the test says, and its fences are done only once `reached` has passed them.
struct PaperStream final : ferry::detail::Stream {
    struct Point final : ferry::detail::Fence {
        explicit Point(PaperStream& owner) : stream(owner), time(owner.now) {}
        bool done() override { return time <= stream.reached; }
        void wait() override { FAIL("the tuner waits"); }
        double secondsSince(Fence& start) override { return time - static_cast<Point&>(start).time; }
        void* native() const override { return nullptr; }

        PaperStream& stream;
        double time;
    };

    ferry::detail::Ref<ferry::detail::Fence> record(ferry::detail::Timing /*timing*/) override {
        return new Point(*this);
    }
    void waitFor(ferry::detail::Fence& /*fence*/) override { FAIL("the tuner waits"); }
    void wait() override { FAIL("the tuner waits"); }
    bool idle() override { return now <= reached; }
    void submit(ferry::detail::Transfer const& /*transfer*/) override { FAIL("the tuner copies"); }

    double now = 0;
    double reached = -1;
};

TEST_CASE("the tuner finds the quickest shape within 20 launches, however late the times come", "[kernel]") {
    for (int const round : {0, 1, 2, 3}) {
        bool const late = round % 2 == 1;
        bool const readsAhead = round >= 2;
        PaperStream stream;
        gpu::Tuner tuner;
        tuner.add({3, 128});
        for (gpu::LaunchShape const& shape : gpu::candidateShapes(1)) {
            tuner.add(shape);
        }
        for (gpu::LaunchShape const& shape : std::span(gpu::shapesThatReadAhead(1)).first(readsAhead ? 5 : 0)) {
            tuner.add(shape);
        }
        gpu::LaunchShape const quickest = readsAhead ? gpu::shapesThatReadAhead(1)[4] : gpu::candidateShapes(1)[3];
        int launches = 0;
        auto const launch = [&](gpu::LaunchShape const& shape) {
            ++launches;
            stream.now += shape == quickest ? 1e-3 : 2e-3;
            stream.reached = late && launches < 19 ? -1 : stream.now;
        };
        for (int i = 0; i < 20; ++i) {
            tuner.launchOn(stream, launch);
        }
        CHECK(launches == 20);
        CHECK(tuner.settled());
        CHECK((tuner.best() == quickest));
    }
}

TEST_CASE("the general kernel wins a near tie in the default shape, and only that", "[kernel]") {
    for (double const behind : {1e-6, 1e-5}) {
        PaperStream stream;
        gpu::Tuner tuner;
        tuner.add({.turns = 4, .threads = 256, .inner = true});
        tuner.add({4, 256, 0, gpu::Assumes::nothing});
        tuner.add({1, 768, 0, gpu::Assumes::nothing});
        for (int i = 0; i < 8; ++i) {
            tuner.launchOn(stream, [&](gpu::LaunchShape const& shape) {
                stream.reached = stream.now += 1e-5 + (shape.assumes == gpu::Assumes::nothing ? behind : 0);
            });
        }
        REQUIRE(tuner.settled());
        CHECK((tuner.best().assumes == gpu::Assumes::nothing) == (behind < 2e-6));
        CHECK(tuner.best().threads == 256);
    }
}

TEST_CASE("only a light kernel starts in blocks of over 256, which other launches cannot count on", "[kernel]") {
    using ferry::detail::AnyVec;
    for (AnyVec const& extent : std::vector<AnyVec>{Vec{8}, Vec{8, 8}, Vec{8, 8, 8}, Vec{8, 8, 8, 8}}) {
        for (Index positions = 1; positions < Index{1} << 40; positions *= 2) {
            REQUIRE(gpu::defaultShape(extent, positions, 132, false).threads <= 256);
        }
        CHECK(gpu::defaultShape(extent, 1'000'000, 132, false, true).threads == 512);
        CHECK(gpu::defaultShape(extent, 100'000, 132, false, true).threads == 256);
    }
}

TEST_CASE("the threads of copies do each share once, for several callers, and pass an error on", "[memory]") {
    constexpr int shares = 5;
    constexpr int rounds = 50;
    std::atomic<int> runs[shares]{};
    auto const count = [&](Index share, Index /*end*/) { ++runs[share]; };
    auto const caller = [&] {
        for (int round = 0; round < rounds; ++round) {
            ferry::detail::fanOut(shares, ferry::backend::Loop(count));
        }
    };
    std::thread other(caller);
    caller();
    other.join();
    for (std::atomic<int> const& share : runs) {
        CHECK(share == 2 * rounds);
    }

    std::atomic<int> arrived{0};
    auto const meet = [&](Index share, Index /*end*/) {
        ++arrived;
        if (eventually([&] { return arrived == shares; }) && share == shares - 1) {
            throw std::runtime_error("side by side");
        }
    };
    CHECK_THROWS_AS(ferry::detail::fanOut(shares, ferry::backend::Loop(meet)), std::runtime_error);
}

template <class... T>
gpu::Words wordsOf(T... values) {
    void* const addresses[] = {static_cast<void*>(&values)...};
    return {gpu::formsOf<T...>, addresses};
}

TEST_CASE("the words of a launch are its possible pointers, and then its numbers", "[kernel]") {
    struct Pair {
        float x, y;
    };
    struct Empty {};
    alignas(8) Pair pairs[3]{};
    Span<Pair, 2> const span(pairs, {1, 2}, {3, 1});
    gpu::Words const given = wordsOf(Empty{}, Index{5}, span, std::array<gpu::Word, 2>{6, 7}, std::uint8_t{8});
    CHECK(std::vector(given.words, given.words + given.size) ==
          std::vector<gpu::Word>{reinterpret_cast<gpu::Word>(pairs), 6, 7, 0, 5, 1, 2, 3, 1, 8});
    CHECK(given.pointers == 3);
    CHECK(given.opaque);
    CHECK(given.aligned);
    CHECK_FALSE(wordsOf(Empty{}, span, 1.5).opaque);
    CHECK_FALSE(wordsOf(1, Span<Pair>(reinterpret_cast<Pair*>(&pairs[0].y), 1)).aligned);
}

TEST_CASE("arguments are separate only where no word leads to what another writes", "[kernel]") {
    using Kind = ferry::detail::Access::Kind;
    std::vector<int> memory(300);
    Span<int> const a(memory.data(), 100);
    Span<int> const b(memory.data() + 100, 100);
    Span<int> const across(memory.data() + 99, 2);
    auto const separate = [](Span<int> const& written, Span<int> const& read, auto const&... more) {
        ferry::detail::Work work;
        work.access(nullptr, ferry::detail::boxOf(written), Kind::writes);
        work.access(nullptr, ferry::detail::boxOf(read), Kind::reads);
        return gpu::separate(work, wordsOf(written, read, more...));
    };
    struct __attribute__((packed)) Packed {
        char before;
        int* pointer;
    };
    CHECK(separate(a, b));
    CHECK(separate(a, b, 1.5, -1, Index{1} << 31, std::array{640, 70000}));
    CHECK_FALSE(separate(a, a));
    CHECK_FALSE(separate(a, across));
    CHECK_FALSE(separate(a, b, a.data()));
    CHECK_FALSE(separate(a, b, b.data()));
    CHECK_FALSE(separate(a, b, a.data() + 7));
    CHECK_FALSE(separate(a, b, &memory));
    CHECK_FALSE(separate(a, b, reinterpret_cast<std::uintptr_t>(a.data() + 7)));
    CHECK_FALSE(separate(a, b, Packed{0, a.data() + 7}));
    STATIC_CHECK(ferry::detail::PointerFree<std::array<double, 3>>);
    STATIC_CHECK_FALSE(ferry::detail::PointerFree<std::array<int*, 3>>);
    STATIC_CHECK_FALSE(ferry::detail::PointerFree<Span<int>>);
}

} // namespace
} // namespace test
