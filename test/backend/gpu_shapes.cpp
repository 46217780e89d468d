// What a GPU's kernels are told of extents, strides and positions must be true. That is tested on any machine.
#include "support/support.hpp"

#include <ferry/backend/gpu/each_patch.hpp>
#include <ferry/backend/gpu/rebuilt.hpp>
#include <ferry/backend/gpu/span_shapes.hpp>

namespace test::shapes {
namespace {

namespace gpu = ferry::detail::gpu;
using ferry::detail::SpanAt;
using ferry::detail::SpanPlaces;
using ferry::detail::SpansIn;
using gpu::Assumes;
using Grid = Span<float, 2>;

TEST_CASE("Spans are found at any depth of structs and captures", "[core]") {
    struct Fields {
        char tag;
        Grid pair[2];
        double scale;
        struct {
            Span<int const, 8> table;
        } inner;
    };
    struct Far {
        double before[120];
        Span<char> last;
    };
    struct LooksAlike {
        float* data;
        Vec<2> extent, strides;
    };
    using Volume = ferry::Array<float, 3, ferry::Serial>;
    auto const kernel = [dt = 0.5F, volume = Volume{}, grid = Grid{}] { return dt * volume(0, 0, 0) * grid(0, 0); };
    constexpr int behindVolume = 1 + sizeof(Volume) / sizeof(gpu::Word);
    STATIC_CHECK(std::same_as<SpansIn<Grid>, SpanPlaces<SpanAt<0, 2>>>);
    STATIC_CHECK(std::same_as<SpansIn<Fields>, SpanPlaces<SpanAt<1, 2>, SpanAt<6, 2>, SpanAt<12, 8>>>);
    STATIC_CHECK(std::same_as<SpansIn<Far>, SpanPlaces<SpanAt<120, 1>>>);
    STATIC_CHECK(std::same_as<SpansIn<decltype(kernel)>, SpanPlaces<SpanAt<1, 3>, SpanAt<behindVolume, 2>>>);
    STATIC_CHECK(std::same_as<SpansIn<LooksAlike>, SpanPlaces<>>);
    STATIC_CHECK(std::same_as<SpansIn<int>, SpanPlaces<>>);
    STATIC_CHECK(sizeof(Grid) == sizeof(LooksAlike));
}

template <int Rank, class... T>
Assumes mayAssume(ferry::Range<Rank> const& range, T... values) {
    void* const addresses[] = {static_cast<void*>(&values)...};
    return gpu::mayAssume(gpu::formsOf<T...>, addresses, range.begin, range.end);
}

TEST_CASE("a kernel assumes small numbers and one shape only of Spans that have them", "[core]") {
    constexpr Index large = Index{1} << 31;
    ferry::Range<2> const range({0, 1}, {5, 6});
    Grid const grid(nullptr, {5, 7}, {8, 1});
    auto const beside = [&](auto const& other) { return mayAssume(range, 1.5, grid, std::pair{'x', other}); };
    CHECK(beside(grid) == Assumes::oneShape);
    CHECK(beside(Span<int, 3>(nullptr, {9, 5, 7}, {64, 8, 1})) == Assumes::oneShape);
    CHECK(beside(Span<int>(nullptr, large - 1)) == Assumes::oneShape);
    CHECK(beside(Grid(nullptr, {4, 7}, {8, 1})) == Assumes::separate);
    CHECK(beside(Grid(nullptr, {5, 8}, {8, 1})) == Assumes::separate);
    CHECK(beside(Grid(nullptr, {5, 7})) == Assumes::separate);
    CHECK(beside(Span<int, 3>(nullptr, {5, 7, 9})) == Assumes::separate);
    CHECK(beside(Span<int>(nullptr, large)) == Assumes::nothing);
    CHECK(beside(Span<int, 3>(nullptr, {9, 5, 7}, {large, 8, 1})) == Assumes::nothing);
    CHECK(beside(Grid(nullptr, {5, 7}, {-8, 1})) == Assumes::nothing);

    CHECK(mayAssume(range, Grid(nullptr, {1, gpu::largestShared})) == Assumes::oneShape);
    CHECK(mayAssume(range, Grid(nullptr, {1, gpu::largestShared + 1})) == Assumes::separate);
    CHECK(mayAssume(range, Span<int>(nullptr, 5)) == Assumes::separate);
    CHECK(mayAssume<1>({0, large}, grid) == Assumes::separate);
    CHECK(mayAssume<1>({0, large + 1}, grid) == Assumes::nothing);
    CHECK(mayAssume<2>({{0, -1}, {5, 6}}, grid) == Assumes::nothing);
}

TEST_CASE("a value that is rebuilt with a shared shape has the same bytes", "[core]") {
    struct Mixed {
        Index before;
        Span<int, 4> deep;
        Span<char> line;
        Span<float, 3> volume;
        Index behind;
    };
    Mixed mixed{-1,
                {nullptr, {INT32_MAX, 3, 5, gpu::largestShared}, {7, INT32_MAX, 11, 1}},
                {nullptr, INT32_MAX},
                {nullptr, {3, 5, gpu::largestShared}, {INT32_MAX, 11, 1}},
                -2};
    REQUIRE(mayAssume<3>({{}, {1, 1, 1}}, mixed) == Assumes::oneShape);
    auto words = std::bit_cast<std::array<char*, gpu::wordsOf<Mixed>>>(mixed);
    gpu::Rebuilt<Mixed> rebuilt(words.data(), nullptr);
    gpu::SharedShape<3> shape;
    rebuilt.share(shape);
    CHECK(shape.extent == mixed.volume.extent());
    using Words = std::array<gpu::Word, gpu::wordsOf<Mixed>>;
    CHECK(std::bit_cast<Words>(rebuilt) == std::bit_cast<Words>(mixed));
}

struct Counted {
    static inline Index truths = 0;
    static inline Index lies = 0;

    static void that(bool fact) { ++(fact ? truths : lies); }
};

template <class Int, int Rank>
void checkInterior(ferry::Range<Rank> const& range, Vec<Rank> const& extent, gpu::LaunchShape const& shape) {
    CAPTURE(range.begin, range.end, extent, shape.threads, shape.width);
    std::vector<int> visits(static_cast<std::size_t>(range.size()));
    Span<int, Rank> const at(visits.data(), range.extent());
    bool inRange = true;
    gpu::eachPatch(range, shape, [&](gpu::Patch<Rank> const& patch, gpu::Triple blocks, gpu::Triple threads) {
        Vec<3> const grid{blocks.z * threads.z, blocks.y * threads.y, blocks.x * threads.x};
        for (Index n = 0; n < grid.product(); ++n) {
            auto const place = [&](int d) { return static_cast<std::uint32_t>(ferry::detail::unflatten(n, grid)[d]); };
            gpu::visitWithInterior<gpu::Inside<Counted, Int>>(
                patch, {place(2), place(1), place(0)}, extent,
                [&](Vec<Rank> const& p) { inRange = inRange && range.contains(p) && ++at[p - range.begin] == 1; });
        }
    });
    REQUIRE(Counted::lies == 0);
    REQUIRE((inRange && allEqual(visits, 1)));
}

template <class Int, int Rank>
void checkInteriors(std::mt19937& random, Vec<Rank> const& longest) {
    for (Index const far : {Index{0}, gpu::largestShared - 150, Index{INT32_MAX} - 160}) {
        ferry::Range<Rank> range;
        Vec<Rank> extent;
        for (int d = 0; d < Rank; ++d) {
            range.begin[d] = far + between(random, 0, 4);
            range.end[d] = range.begin[d] + between(random, 1, longest[d]);
            extent[d] = std::clamp<Index>(range.end[d] + between(random, -6, 6), 0, gpu::largestShared);
        }
        checkInterior<Int>(range, extent, {4, 128, 32 << between(random, 0, 2)});
    }
}

TEST_CASE("the facts about an interior are true, and each position is visited once", "[core]") {
    std::mt19937 random(3);
    for (int round = 0; round < 150; ++round) {
        checkInteriors<Index>(random, Vec{16, 150});
        checkInteriors<int>(random, Vec{16, 150});
        checkInteriors<Index>(random, Vec{16, 9, 5});
    }
    CHECK(Counted::truths > 100'000);
}

TEST_CASE("a launch shape falls back to the kernels that can run", "[core]") {
    using Shape = gpu::LaunchShape;
    gpu::BlockLimits const all{1024, {768, 256}, {512, 128}};
    CHECK(all.fitted({4, 256, 256}, Assumes::oneShape) == Shape{4, 128, 128, Assumes::oneShape});
    CHECK(all.fitted({1, 1024}, Assumes::separate) == Shape{1, 768, 0, Assumes::separate});
    CHECK(all.fitted({4, 512, 0, Assumes::separate}, Assumes::oneShape) == Shape{4, 256, 0, Assumes::separate});
    CHECK(all.fitted({4, 512}, Assumes::nothing) == Shape{4, 512, 0, Assumes::nothing});
    CHECK(all.fitted({8, 64}, Assumes::oneShape) == Shape{8, 64, 0, Assumes::nothing});
    CHECK(all.fitted({4, 64, 0, Assumes::oneShape, gpu::Ahead::all}, Assumes::separate).ahead == gpu::Ahead::all);
    CHECK(all.fitted({4, 64, 0, Assumes::oneShape, gpu::Ahead::all}, Assumes::nothing).ahead == gpu::Ahead::none);
    auto const inner = [](int turns, int threads, Assumes assumes) {
        return Shape{turns, threads, 0, assumes, gpu::Ahead::none, true};
    };
    gpu::BlockLimits const high{1024, {768, 256}, {0, 0}, 128};
    CHECK(high.fitted(inner(4, 256, Assumes::oneShape), Assumes::separate) == inner(4, 128, Assumes::separate));
    CHECK(!high.fitted(inner(4, 128, Assumes::oneShape), Assumes::nothing).inner);
    CHECK(!high.fitted(inner(1, 128, Assumes::oneShape), Assumes::separate).inner);
    CHECK(!all.fitted(inner(4, 128, Assumes::oneShape), Assumes::separate).inner);
    CHECK(gpu::BlockLimits{1024, {768, 256}, {512, 0}}.fitted({4, 64}, Assumes::oneShape) ==
          Shape{4, 64, 0, Assumes::separate});
    CHECK(gpu::BlockLimits{1024, {768, 0}, {0, 0}}.fitted({4, 64}, Assumes::oneShape) ==
          Shape{1, 64, 0, Assumes::separate});
    CHECK(gpu::BlockLimits{1024, {0, 256}, {512, 128}}.fitted({4, 64}, Assumes::oneShape) ==
          Shape{4, 64, 0, Assumes::nothing});
}

} // namespace
} // namespace test::shapes
