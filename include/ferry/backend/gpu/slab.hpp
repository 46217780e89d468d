// Which positions the threads of a GPU's reduction take. A box is cut into slabs whose positions are numbered in 32
// bits.
#pragma once

#include <ferry/backend/gpu/divisor.hpp>
#include <ferry/backend/gpu/launch_shape.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu {

template <int Rank>
struct Slab {
    /// From one position of a run to the next. At rank 1 a wave's runs then lie side by side.
    static constexpr std::uint32_t step = Rank == 1 ? wave : 1;

    Vec<Rank> begin;
    std::uint32_t size = 0;
    std::uint32_t runs = 0; // how many whole runs it has: lines of some positions along the first dimension
    Divisor lengths[Rank];

    /// The position with this number; or, where runs have `length` positions, the first of the run with this number.
    FERRY_DETAIL_INLINE FERRY_FN Vec<Rank> at(std::uint32_t number, std::uint32_t length = 1) const {
        Vec<Rank> position = begin;
        std::uint32_t const plane = gpu::advanceInPlane(position, lengths, number);
        position[0] += plane * length - plane % step * (length - 1);
        return position;
    }
};

/// How many runs of this `length` a grid of so many `threads` is to take at rank 1, where it can be any multiple of a
/// wave. A last round for only some of them would make costly terms uneven, and must leave no `block` without a term.
/// If `threadsBeginAlone`, each has a position that is in no run.
inline std::uint32_t evenRuns(Slab<1> const& slab, Index length, Index threads, Index block, bool threadsBeginAlone) {
    Index const runs = greater<Index>(slab.runs - (threadsBeginAlone ? threads / length : 0), 0);
    Index const partial = runs % threads;
    bool const keeps = 4 * partial >= 3 * threads && slab.size - runs * (length - 1) > threads - block;
    return static_cast<std::uint32_t>(keeps ? runs : runs - partial);
}

/// Calls `launch(slab)` for slabs that make up `range`, which is not empty, in row-major order.
template <int Rank, class Launch>
void eachSlab(Range<Rank> const& range, Index runLength, Launch const& launch, Index most = Index{1} << 30) {
    Vec<Rank> const extent = range.extent();
    Index const size = extent.product();
    if (size > most) {
        int cut = 0;
        while (extent[cut] == 1) {
            ++cut;
        }
        Range<Rank> low = range;
        Range<Rank> high = range;
        low.end[cut] = high.begin[cut] = range.begin[cut] + extent[cut] / 2;
        gpu::eachSlab(low, runLength, launch, most);
        gpu::eachSlab(high, runLength, launch, most);
        return;
    }
    constexpr Index step = Slab<Rank>::step;
    Slab<Rank> slab{range.begin,
                    static_cast<std::uint32_t>(size),
                    static_cast<std::uint32_t>(size / extent[0] * (extent[0] / (runLength * step) * step)),
                    {}};
    for (int d = 1; d < Rank; ++d) {
        slab.lengths[d] = Divisor(static_cast<std::uint32_t>(extent[d]));
    }
    launch(slab);
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
FERRY_DETAIL_END_KERNEL_CODE
