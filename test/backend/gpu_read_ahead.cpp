// What a GPU's blocks ask the cache for. That is plain arithmetic with addresses, and so is tested on any machine.
#include "support/support.hpp"

#include <ferry/backend/gpu/each_patch.hpp>
#include <ferry/backend/gpu/read_ahead.hpp>

namespace test::ahead {
namespace {

namespace detail = ferry::detail;
namespace gpu = detail::gpu;
using gpu::Ahead;
using Kind = detail::Access::Kind;

/// The arrays of a launch, at addresses that nothing reads.
class Arrays {
public:
    /// Its rows are `pitch` elements apart, or dense.
    template <class T, int Rank>
    Span<T, Rank> add(Vec<Rank> const& extent, detail::Place const& place = {&detail::hostDriver(), device},
                      Index pitch = 0, bool adopted = false) {
        Vec<Rank> whole = extent;
        whole[Rank - 1] = std::max(pitch, extent[Rank - 1]);
        next_ += std::uintptr_t{1} << 32U;
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        Span<T, Rank> const span = Span<T, Rank>(reinterpret_cast<T*>(next_), whole).subView({}, extent);
        auto* const resource = new detail::Resource(detail::boxOf(span), place);
        resource->nameless = !adopted;
        work.kept.push(resource);
        work.access(resource, resource->box, detail::accessTo<T>);
        return span;
    }

    template <int Rank>
    gpu::Sweeps const* sweeps(Vec<Rank> const& loop, ferry::backend::Driver& on = detail::hostDriver()) {
        found_ = gpu::Sweeps::of(work, loop.product(), loop[0]);
        return gpu::Sweeps::at({.driver = on, .survey = found_.get()});
    }

    static constexpr ferry::MemoryKind device = ferry::MemoryKind::device;
    detail::Work work;

private:
    std::uintptr_t next_ = 8; // no multiple of 16
    detail::Ref<detail::Counted> found_;
};

TEST_CASE("a launch sweeps through its large arrays in the device's own memory, and the inputs first", "[core]") {
    Vec const grid{2000, 3000};
    ferry::backend::Driver& other = detail::Internals::of(ferry::Device<ferry::Checked>{});
    Arrays arrays;
    auto const written = arrays.add<float>(grid);
    CHECK(arrays.sweeps(grid) == nullptr); // too little
    auto const layers = arrays.add<float const>(Vec{2, 2004, 3000});
    arrays.work.access(arrays.work.kept[1].get(), detail::boxOf(layers), Kind::reads);
    arrays.add<float const>(Vec{3000});
    arrays.add<float const>(Vec{19, 2000, 3000});
    arrays.add<float const>(grid, {&detail::hostDriver(), ferry::MemoryKind::managed});
    arrays.add<float const>(grid, {&other, Arrays::device});
    arrays.add<float const>(grid, {&detail::hostDriver(), Arrays::device}, 6000);
    arrays.add<float const>(grid, {&detail::hostDriver(), Arrays::device}, 3008, true);
    auto const pitched = arrays.add<float const>(grid, {&detail::hostDriver(), Arrays::device}, 3008);
    arrays.work.access(nullptr, detail::boxOf(Span<float const, 2>(pitched.data() + 1, grid)), Kind::reads);

    CHECK(arrays.sweeps(grid, other) == nullptr);
    gpu::Sweeps const* const sweeps = arrays.sweeps(grid);
    REQUIRE(sweeps != nullptr);
    CHECK(sweeps->count(Ahead::inputs) == 3);
    REQUIRE(sweeps->count(Ahead::all) == 4);
    auto const is = [&](int i, float const* start, Index elements, Index halo) {
        gpu::Sweep const& sweep = (*sweeps)[i];
        return sweep.start == static_cast<void const*>(start) && sweep.bytes == 4 * elements && sweep.halo == 4 * halo;
    };
    CHECK(is(0, layers.data(), Index{2004} * 3000, Index{4} * 3000));
    CHECK(is(1, layers.slice(1).data(), Index{2004} * 3000, Index{4} * 3000));
    CHECK(is(2, pitched.data(), Index{1999} * 3008 + 3000, 0));
    CHECK(is(3, written.data(), grid.product(), 0));
    CHECK(sweeps->meant(Ahead::inputs) == Ahead::inputs);
    CHECK(sweeps->meant(Ahead::all) == Ahead::all);

    Arrays mutables;
    mutables.add<double>(grid);
    mutables.add<double>(grid);
    CHECK(mutables.sweeps(grid)->meant(Ahead::inputs) == Ahead::all);
    int const whole = mutables.sweeps(grid)->weight();
    CHECK(whole > 0);
    CHECK(mutables.sweeps(Vec{1000, 3000})->weight() > whole); // a window asks for more than it reads
}

/// Starts the blocks of a stencil over `array`, the last of two sweeps, in order. Most are to find what they read first
/// asked for, and not so long ago that it has left the cache.
template <int Turns, int Along = 0, class T, int Rank>
void checkRequests(gpu::Sweeps const& sweeps, Span<T, Rank> const& array, Index halo, gpu::LaunchShape const& shape,
                   bool backward) {
    auto const offsetOf = [&](void const* address) {
        return static_cast<Index>(reinterpret_cast<std::uintptr_t>(address) -
                                  reinterpret_cast<std::uintptr_t>(array.data()));
    };
    constexpr Index line = 256;
    Index const size = array.size() * Index{sizeof(T)};
    std::vector<Index> askedAt(static_cast<std::size_t>(size / line + 1), -1);
    ferry::Range<Rank> range({}, array.extent());
    range.begin[0] += halo;
    range.end[0] -= halo;
    bool valid = true;
    Index asked = 0;
    Index probes = 0;
    Index hits = 0;
    gpu::eachPatch(range, shape, [&](gpu::Patch<Rank>& patch, gpu::Triple grid, gpu::Triple threads) {
        patch.backward = backward ? ~0U : 0U;
        gpu::ReadAhead ahead;
        ahead.plan(sweeps, shape, patch, grid, threads);
        auto const ask = [&](void const* address, std::uint32_t bytes) {
            Index const first = offsetOf(address);
            valid = valid && first >= 0 && first + bytes <= size &&
                    (reinterpret_cast<std::uintptr_t>(address) | bytes) % 16 == 0;
            asked += bytes;
            if (valid) {
                std::fill(&askedAt[first / line], &askedAt[(first + bytes - 1) / line] + 1, asked);
            }
        };
        auto const probe = [&](Vec<Rank> position) {
            position[0] += backward ? -halo : halo;
            Index const when = askedAt[offsetOf(&array[position]) / line];
            ++probes;
            hits += when >= 0 && asked - when < 3 * gpu::ReadAhead::distance ? 1 : 0;
        };
        for (std::uint32_t n = 0; n < grid.x * grid.y * grid.z; ++n) {
            gpu::Triple const block{n % grid.x, n / grid.x % grid.y, n / grid.x / grid.y};
            gpu::Triple const at = patch.oriented(block, grid);
            patch.template visit<Turns, false, Along>({at.x * threads.x, at.y * threads.y, at.z * threads.z}, probe);
            constexpr std::uint32_t each = Rank >= 3 && Along == 0 ? Turns : 1;
            for (std::uint32_t thread = each; thread <= 2 * each; ++thread) {
                ahead.request<Turns, Along>(patch, block, grid, thread, ask);
            }
        }
    });
    CAPTURE(array.extent(), halo, shape.turns, shape.threads, shape.width, backward, hits, probes, asked);
    CHECK(valid);
    CHECK(hits > probes * 85 / 100); // the first blocks have none before them
    CHECK(asked < size * 21 / 20);
}

template <int Rank>
void checkShapes(Vec<Rank> const& extent, Index halo) {
    struct Cell {
        float parts[7];
    };
    Arrays arrays;
    arrays.add<char const>(extent);
    auto const array = arrays.add<Cell const>(extent);
    Vec<Rank> loop = extent;
    loop[0] -= 2 * halo;
    gpu::Sweeps const* const sweeps = arrays.sweeps(loop);
    REQUIRE(sweeps != nullptr);
    for (gpu::LaunchShape shape : gpu::shapesThatReadAhead(Rank)) {
        shape.ahead = Ahead::all;
        shape.inner = shape.turns == 4 && gpu::prefersInnerTurns(loop);
        for (bool const backward : {false, true}) {
            shape.turns == 1 ? checkRequests<1>(*sweeps, array, halo, shape, backward)
            : shape.inner    ? checkRequests<4, gpu::innerDimension(Rank)>(*sweeps, array, halo, shape, backward)
                             : checkRequests<4>(*sweeps, array, halo, shape, backward);
        }
    }
}

TEST_CASE("blocks ask for what later ones read, and for nothing outside an array", "[core]") {
    checkShapes(Vec{2'000'003}, 0);
    checkShapes(Vec{1501, 1333}, 3);
    checkShapes(Vec{200'001, 11}, 1);
    checkShapes(Vec{71, 163, 177}, 4);
    checkShapes(Vec{18, 410, 431}, 1);
    checkShapes(Vec{45, 91, 97, 5}, 1);
    checkShapes(Vec{10, 200, 211, 7}, 1);
    checkShapes(Vec{7, 121, 50, 53}, 0);
    checkShapes(Vec{3001, 5, 5, 5, 6}, 0);
}

} // namespace
} // namespace test::ahead
