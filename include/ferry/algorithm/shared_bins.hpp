// Accumulators on a GPU: a few blocks go through all positions, and add up in shared memory first.
#pragma once

#include <ferry/algorithm/accumulator.hpp>
#include <ferry/core/strider.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail {

inline constexpr Index binItems = 512;

/// An odd number of elements for each copy puts the same bin of different copies in different banks.
FERRY_FN inline Index binPitch(Index size) {
    return size | 1;
}

/// Which of `N` arguments get bins. Each block has `copies` of them, so that neighbouring threads seldom meet.
template <std::size_t N>
class BinPlan {
public:
    template <class... Args>
    BinPlan(DeviceProperties const& device, Index positions, Args const&... args)
        : blocks(lesser(ceilDiv(positions, binItems), Index{device.processors} * 4)),
          room_(lesser(static_cast<Index>(device.maxSharedBytes) * 3 / 4, Index{96} << 10)), each_(positions / blocks),
          mostBins_(blocks < device.processors ? positions / 256 : INT64_MAX) {
        std::size_t i = 0;
        ((offsets[i++] = place(args)), ...);
        while (copies < 32 && 2 * copies * taken_ <= Index{32} << 10 && 2 * copies * elements_ <= each_) {
            copies *= 2;
        }
    }

    std::size_t bytes() const { return static_cast<std::size_t>(taken_ * copies); }

    Index blocks;
    int copies = 1;
    int offsets[N]; // in bytes, were there one copy; negative for an argument with no bins

private:
    /// A block has to clear and hand in its bins, which pays where they are few or it has far more positions. Blocks
    /// that leave processors idle lose to the device's own atomics, unless hundreds of positions meet in a bin.
    template <class T>
    int place([[maybe_unused]] T const& argument) {
        if constexpr (isAccumulator<T>) {
            auto const& sums = AccumulatorAccess::sums(argument);
            Index const bytes = ceilDiv(detail::binPitch(sums.size()) * Index{sizeof *sums.data()}, 16) * 16;
            if (sums.size() != 0 && taken_ + bytes <= room_ && 2 * sums.size() <= greater(each_, 4 * binItems) &&
                each_ > 32 && sums.size() <= mostBins_) {
                elements_ += sums.size();
                return static_cast<int>(std::exchange(taken_, taken_ + bytes));
            }
        }
        return -1;
    }

    Index room_;
    Index each_;
    Index mostBins_;
    Index taken_ = 0;
    Index elements_ = 0;
};

template <class... Args>
BinPlan(DeviceProperties const&, Index, Args const&...) -> BinPlan<sizeof...(Args)>;

template <class T>
struct Placed {
    T value;
    int offset;
};

/// The bins of one argument in one block.
template <class T>
struct Bins {
    Placed<T> const& argument;

    FERRY_FN Bins(Placed<T> const& placed, std::byte* /*shared*/, int /*copies*/, bool /*sure*/) : argument(placed) {}
    FERRY_FN void clear(auto const& /*block*/) const {}
    FERRY_FN T const& of(Index /*item*/) const { return argument.value; }
    FERRY_FN void handIn(auto const& /*block*/) const {}
};

template <class T, int Rank>
struct Bins<Accumulator<T, Rank>> {
    Accumulator<T, Rank> const& whole;
    T* bins;
    int copies; // 0 where it has none

    /// Where it is `sure` to have bins, the compiler can use the instructions for shared memory.
    FERRY_FN Bins(Placed<Accumulator<T, Rank>> const& placed, std::byte* shared, int count, bool sure)
        : whole(placed.value), bins(reinterpret_cast<T*>(shared + Index{greater(placed.offset, 0)} * count)),
          copies(sure || placed.offset >= 0 ? count : 0), present_(sure || placed.offset >= 0) {}

    FERRY_FN void clear(auto const& block) const {
        block.forEach(copies * detail::binPitch(whole.size()), [&](Index i) {
            detail::eachPart(bins[i], bins[i], [](auto& part, auto const& /*old*/) { part = 0; });
        });
    }

    FERRY_FN Accumulator<T, Rank> of(Index item) const {
        Span<T, Rank> const own(bins + (item & (copies - 1)) * detail::binPitch(whole.size()), whole.extent());
        return present_ ? AccumulatorAccess::over(own, Sharing::shared) : whole;
    }

    FERRY_FN void handIn(auto const& block) const {
        block.forEach(present_ ? whole.size() : 0, [&](Index i) {
            for (int copy = 1; copy < copies; ++copy) {
                detail::eachPart(bins[i], bins[copy * detail::binPitch(whole.size()) + i],
                                 [](auto& sum, auto part) { sum = detail::combine<AtomicOp::add>(sum, part); });
            }
            detail::eachPart(AccumulatorAccess::sums(whole)[detail::unflatten(i, whole.extent())], bins[i],
                             [](auto& place, auto sum) {
                                 if (sum != 0) {
                                     ferry::atomicAdd(place, sum);
                                 }
                             });
        });
    }

private:
    bool present_;
};

template <int Rank, class Kernel, class... Args>
struct InSharedBins {
    using Items = Shape<binItems>;

    Range<Rank> range;
    Vec<Rank> stride;
    int copies;
    Kernel kernel;

    template <class Block>
    FERRY_FN void operator()(Block const& block, Placed<Args> const&... args) const {
        constexpr bool single = (int{isAccumulator<Args>} + ...) == 1;
        run(block, Bins<Args>(args, block.template dynamicShared<std::byte>().data(), copies, single)...);
    }

    template <class Block>
    FERRY_DETAIL_INLINE FERRY_FN void run(Block const& block, Bins<Args> const&... bins) const {
        (bins.clear(block), ...);
        block.sync();
        block.forEachItem([&](Index item) {
            Vec<Rank> const extent = range.extent();
            Strider<Rank> strider{extent, stride, detail::unflatten(block.index()[0] * Items::size + item, extent)};
            while (strider.position[0] < extent[0]) {
                detail::callAt(kernel, strider.next() + range.begin, bins.of(item)...);
            }
        });
        block.sync();
        (bins.handIn(block), ...);
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_KERNEL_CODE
