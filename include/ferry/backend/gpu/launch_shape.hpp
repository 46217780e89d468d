// The ways to spread a forEach over a GPU's threads. Each suits any kernel; docs/gpu-loops.md gives the reasons.
#pragma once

#include <ferry/core/error.hpp>
#include <ferry/core/range.hpp>

#include <span>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu {

/// Collectives and launches work in waves of 32 even where the hardware's have 64.
inline constexpr int wave = 32;

/// The widest access of a thread.
struct alignas(16) Quad {
    std::uint32_t words[4];
};

/// What a copy of a kernel relies on. Each includes those before it.
enum class Assumes : std::uint8_t {
    nothing,
    separate, // the arguments are, and the indices, extents and strides are from 0 to INT32_MAX
    oneShape, // all Spans of at least the loop's rank end in the same extents and strides
};

/// Whether loops of this rank have copies for `oneShape`.
FERRY_FN constexpr bool canShareShape(int rank) {
    return rank == 2 || rank == 3;
}

/// Which arrays a launch reads ahead. One that is not const may be only written, and then that is wasted.
enum class Ahead : std::uint8_t { none, inputs, all };

/// Whether a block's threads are numbered through the positions, as they are where the grid has too few dimensions.
FERRY_FN constexpr bool isOneLine(int rank) {
    return rank == 1 || rank > 3;
}

/// A thread's turns mostly follow one dimension. They then share most of the work of finding their elements, and a
/// stencil finds those again. This stands for it where a wave's turns follow each other in row-major order.
inline constexpr int inOrder = -1;

/// What the turns of the general kernel follow, which has to suit any extents.
FERRY_FN constexpr int generalWay(int rank) {
    return isOneLine(rank) ? inOrder : 0;
}

/// Above rank 3 the first dimension is often too short for a thread's turns, as where it counts components.
FERRY_FN constexpr int innerDimension(int rank) {
    return rank > 3 ? rank - 3 : 0;
}

struct LaunchShape {
    int turns = 1;                       // positions for each thread
    int threads = 256;                   // in a block
    int width = 0;                       // threads along a row, unless a block `isOneLine`
    Assumes assumes = Assumes::oneShape; // at most
    Ahead ahead = Ahead::none;           // which the general kernel cannot
    bool inner = false;                  // whether the turns follow the `innerDimension`, and not the first

    /// What the turns follow.
    int along(int rank) const {
        return assumes == Assumes::nothing ? generalWay(rank) : inner && turns > 1 ? innerDimension(rank) : 0;
    }

    bool operator==(LaunchShape const&) const = default;
};

/// How well a loop's dimension `d` suits turns of four, in percent. Indices that are left over run one after the other,
/// and with few positions behind each, a wave's accesses lie apart.
FERRY_DETAIL_OUTLINE inline Index suitsTurns(AnyVec const& extent, int d) {
    Index behind = 1;
    for (int later = d + 1; later < extent.rank(); ++later) {
        behind *= extent[later];
    }
    return behind < 8 ? 0 : extent[d] < 4 ? 15 * extent[d] : 100 - 100 * (extent[d] % 4) / extent[d];
}

/// Whether a loop's turns are likely to do better along its inner dimension.
inline bool prefersInnerTurns(AnyVec const& extent) {
    return gpu::suitsTurns(extent, 0) < lesser<Index>(83, gpu::suitsTurns(extent, gpu::innerDimension(extent.rank())));
}

/// The shapes to try, in order, for as many as there is room. Blocks of 32 and of 768 leave a processor part empty,
/// which suits threads whose accesses lie apart, as in arrays of structs.
inline auto candidateShapes(int rank) -> LaunchShape const (&)[10] {
    static constexpr LaunchShape line[] = {
        {1, 256}, {4, 256},  {1, 32}, {1, 768}, {1, 128}, {1, 768, 0, Assumes::nothing},
        {8, 64},  {1, 1024}, {4, 64}, {1, 512}};
    static constexpr LaunchShape tiled[] = {{1, 256, 128},
                                            {4, 128, 64},
                                            {1, 128, 32},
                                            {4, 128, 64, Assumes::separate},
                                            {4, 128, 128},
                                            {1, 256, 8},
                                            {1, 256, 256, Assumes::nothing},
                                            {4, 128, 32},
                                            {8, 128, 32},
                                            {4, 256, 64}};
    static constexpr LaunchShape flat[] = {{1, 256}, {4, 128},  {4, 64},  {1, 128}, {1, 256, 0, Assumes::nothing},
                                           {8, 64},  {16, 128}, {4, 256}, {1, 768}, {1, 64}};
    return rank == 1 ? line : isOneLine(rank) ? flat : tiled;
}

/// The shapes in which to try reading ahead.
inline auto shapesThatReadAhead(int rank) -> LaunchShape const (&)[5] {
    constexpr Assumes most = Assumes::oneShape;
    constexpr Ahead inputs = Ahead::inputs;
    constexpr Ahead all = Ahead::all;
    static constexpr LaunchShape line[] = {{4, 256, 0, most, inputs},
                                           {1, 128, 0, most, all},
                                           {4, 128, 0, most, all},
                                           {1, 768, 0, most, inputs},
                                           {1, 32, 0, most, all}};
    static constexpr LaunchShape tiled[] = {{4, 128, 32, most, inputs},
                                            {1, 256, 128, most, all},
                                            {4, 128, 64, Assumes::separate, all},
                                            {1, 128, 32, most, inputs},
                                            {4, 256, 64, most, inputs}};
    static constexpr LaunchShape flat[] = {{4, 128, 0, most, inputs},
                                           {4, 128, 0, most, all},
                                           {4, 64, 0, most, all},
                                           {1, 256, 0, most, all},
                                           {4, 256, 0, most, all}};
    return rank == 1 ? line : isOneLine(rank) ? flat : tiled;
}

/// The most threads in a block of each copy of a kernel, or 0 where that is missing or not fit to run.
struct BlockLimits {
    int general;
    int separate[2]; // for one turn, and for four
    int oneShape[2];
    int inner = 0;

    /// The nearest shape that can run, where a launch allows no more than `offered`.
    FERRY_DETAIL_OUTLINE LaunchShape fitted(LaunchShape shape, Assumes offered) const {
        bool const varies = separate[0] != 0 && (shape.turns == 1 || shape.turns == 4);
        shape.assumes = varies ? lesser(shape.assumes, offered) : Assumes::nothing;
        shape.ahead = shape.assumes == Assumes::nothing ? Ahead::none : shape.ahead;
        shape.inner = shape.inner && shape.turns > 1 && shape.assumes != Assumes::nothing && inner != 0;
        int limit = shape.assumes == Assumes::nothing ? general : 0;
        if (shape.inner) {
            shape.assumes = Assumes::separate;
            limit = inner;
        } else if (shape.assumes == Assumes::oneShape) {
            limit = oneShape[shape.turns / 4];
        }
        if (limit == 0) {
            shape.assumes = Assumes::separate;
            shape.turns = separate[1] == 0 ? 1 : shape.turns;
            limit = separate[shape.turns / 4];
        }
        if (shape.threads > limit) {
            shape.threads = limit / wave * wave;
            shape.width = lesser(shape.width, shape.threads);
        }
        return shape;
    }
};

/// Whether so many positions fill the device many times over.
inline bool isLarge(Index positions, int processors) {
    return positions >= Index{processors} * 2048 * 16;
}

/// For the first launch, and where nothing may be tried. Small launches keep all their parallelism, and so do long
/// lines unless their elements are `narrow`: one of those does not keep a thread's share of the memory busy. In
/// between, the data is in the cache and starting a block takes longer than running it, so blocks are larger for a
/// kernel that is known to be `light` in registers.
FERRY_DETAIL_OUTLINE inline LaunchShape defaultShape(AnyVec const& extent, Index positions, int processors, bool narrow,
                                                     bool light = false) {
    int const rank = extent.rank();
    bool const large = isLarge(positions, processors);
    if (large && rank > 3) {
        bool const inner = gpu::prefersInnerTurns(extent);
        bool const suits = gpu::suitsTurns(extent, inner ? gpu::innerDimension(rank) : 0) > 45;
        return {4, 128, 0, suits ? Assumes::oneShape : Assumes::nothing, Ahead::none, inner && suits};
    }
    if (large && rank > 1) {
        return {4, 128, 32};
    }
    int const threads = light && !large && positions > Index{processors} * 2048 ? 512 : 256;
    if (isOneLine(rank)) {
        return {large && narrow ? 4 : 1, positions < Index{processors} * 128 ? 64 : threads};
    }
    return {1, threads, 128};
}

/// The threads of a block over planes, rows and columns, of which `needed` would cover the whole range.
FERRY_DETAIL_OUTLINE inline Vec<3> blockFor(LaunchShape const& shape, Vec<3> const& needed) {
    Index const widest = greater<Index>(shape.width, shape.threads / (lesser<Index>(needed[0], 64) * needed[1]));
    Index const step = lesser<Index>(shape.width, wave);
    Index const even = ceilDiv(needed[2], ceilDiv(needed[2], widest));
    Index const columns = needed[2] <= widest ? needed[2] : lesser<Index>(ceilDiv(even, step) * step, shape.threads);
    Index const rows = lesser(shape.threads / columns, needed[1]);
    return {lesser(lesser<Index>(shape.threads / (columns * rows), 64), needed[0]), rows, columns};
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
FERRY_DETAIL_END_BOOKKEEPING
