// What a block kernel is handed. A back end supplies `Lanes`: how the items of a block are shared out among threads.
#pragma once

#include <ferry/core/call.hpp>
#include <ferry/core/span.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI {

template <class Lanes, int GridRank>
class Block;

namespace detail {
template <class = void>
FERRY_DETAIL_OUTLINE FERRY_FN void failNarrowIndex() {
#if FERRY_DETAIL_DEVICE_PASS
    FERRY_DETAIL_PRINTF("ferry: block.forEach: the index parameter is too narrow for the range; take a ferry::Index\n");
    gpuTrap();
#else
    fail(ErrorCode::invalidArgument,
         "block.forEach: the index parameter is too narrow for the range; take a ferry::Index");
#endif
}

template <class F, class... Args, int Rank>
FERRY_DETAIL_INLINE FERRY_FN inline void requireIndicesHold(Range<Rank> const& range) {
    constexpr Range<Rank> limits = detail::indexLimits<Rank, std::remove_reference_t<F>, Args...>();
    if (!detail::covers(limits, range)) {
        detail::failNarrowIndex();
    }
}

/// Whether one thread does all items, and visits positions in row-major order.
template <class Lanes>
inline constexpr bool isSerial = false;

template <class T, std::size_t N>
struct Slots {
    T values[N];
};

template <class T, std::size_t N>
    requires(std::is_trivially_copyable_v<T> && !std::is_trivially_default_constructible_v<T>)
struct Slots<T, N> {
    FERRY_FN Slots() {} // NOLINT(*-equals-default): constructs no T
    union {
        T values[N];
    };
};
} // namespace detail

/// One value for each work item of a block, kept across `sync()`: registers on a GPU. Made by `perItem`.
template <class T, class Lanes>
class PerItem : public detail::Slots<T, static_cast<std::size_t>(Lanes::slots)> {
public:
    /// The type of the values.
    using Value = T;
    /// The shape of the block.
    using Items = typename Lanes::Items;

    /// Gives every item `value`.
    FERRY_FN explicit PerItem(T const& value) {
        for (T& slot : this->values) {
            slot = value;
        }
    }

    /// The value of `item`, which is the one that `forEachItem` is visiting.
    FERRY_DETAIL_INLINE FERRY_FN T& operator[](Vec<Items::rank> const& item) { return this->values[Lanes::slot(item)]; }
    /// The value of `item`, which is the one that `forEachItem` is visiting.
    FERRY_DETAIL_INLINE FERRY_FN T const& operator[](Vec<Items::rank> const& item) const {
        return this->values[Lanes::slot(item)];
    }
};

/// One block of a `launch`. Kernels take it as `auto const& block`.
template <class Lanes, int GridRank>
class Block {
public:
    /// The shape of the block's work items.
    using Items = typename Lanes::Items;

    /// \cond
    FERRY_FN Block(Lanes const& threads, Vec<GridRank> const& index, Vec<GridRank> const& grid, Span<std::byte> dynamic)
        : lanes(threads), index_(index), grid_(grid), dynamic_(dynamic) {}
    Lanes lanes;
    /// \endcond

    /// The position of this block in the grid.
    FERRY_FN Vec<GridRank> index() const { return index_; }
    /// The number of blocks in each dimension.
    FERRY_FN Vec<GridRank> gridExtent() const { return grid_; }

    /// The shared memory that `Over::sharedBytes` asked for: uninitialised, and aligned to 16 bytes.
    template <class T>
    FERRY_FN Span<T> dynamicShared() const {
        return {reinterpret_cast<T*>(dynamic_.data()), dynamic_.size() / static_cast<Index>(sizeof(T))};
    }

    /// Calls `f(position)` for each position of `shape`.
    template <Index... E, class F>
    FERRY_DETAIL_IN_LOOP FERRY_FN void forEach(Shape<E...> shape, F&& f) const {
        detail::requireIndicesHold<F>(Range<Shape<E...>::rank>({}, shape.extent()));
        lanes.visit(shape, f);
    }

    /// Calls `f(position)` for each position of `shape` below `limit`. A whole tile runs with no test per position.
    template <Index... E, class F>
    FERRY_DETAIL_IN_LOOP FERRY_FN void forEach(Shape<E...> shape,
                                               std::type_identity_t<Vec<Shape<E...>::rank>> const& limit, F&& f) const {
        if (detail::isBelow(shape.extent() - 1, limit)) {
            forEach(shape, f);
        } else {
            lanes.visitBelow(shape, limit, f);
        }
    }

    /// Calls `f(position)` for each position of an extent that is known only at run time. It is taken by value,
    /// since nvcc binds no reference to a global constant.
    template <Extent E, class F>
    FERRY_DETAIL_IN_LOOP FERRY_FN void forEach(E extent, F&& f) const {
        Vec<detail::rankOf<E>> const box = extent;
        if (detail::isBelow(Vec<detail::rankOf<E>>{}, box)) {
            detail::requireIndicesHold<F>(Range<detail::rankOf<E>>({}, box));
            lanes.visit(box, f);
        }
    }

    /// The same for an extent in braces.
    template <int N, class F>
    FERRY_DETAIL_IN_LOOP FERRY_FN void forEach(detail::Braces<N> const& extent, F&& f) const {
        forEach(detail::vecOf(extent), f);
    }

    /// Calls `f(position)` for each position of `range`.
    template <int N, class F>
    FERRY_DETAIL_IN_LOOP FERRY_FN void forEach(Range<N> const& range, F&& f) const {
        detail::requireIndicesHold<F>(range);
        forEach(range.extent(), detail::Shifted<N, F&>{range.begin, f});
    }

    /// Calls `f(item)` for each work item. Only here may `PerItem` values be indexed.
    template <class F>
    FERRY_DETAIL_IN_LOOP FERRY_FN void forEachItem(F&& f) const {
        lanes.visit(Items{}, f);
    }

    /// Calls `f()` once for the block. It does not synchronise.
    template <class F>
    FERRY_DETAIL_IN_LOOP FERRY_FN void once(F&& f) const {
        if (lanes.leads()) {
            f();
        }
    }

    /// Makes everything that the block wrote before visible to all of it after. Stands outside the loops.
    FERRY_DETAIL_INLINE FERRY_FN void sync(detail::Location where = detail::Location::current()) const {
        lanes.sync(where);
    }

private:
    Vec<GridRank> index_;
    Vec<GridRank> grid_;
    Span<std::byte> dynamic_;
};

/// A value of type `T` for each item of `block`, all equal to `value` at first.
template <class T, class Lanes, int GridRank>
FERRY_FN PerItem<T, Lanes> perItem(Block<Lanes, GridRank> const& /*block*/, T const& value = T{}) {
    return PerItem<T, Lanes>(value);
}

namespace detail {

template <class Kernel>
concept HasShared = requires { typename Kernel::Shared; };

/// Where the run-time part of a block's shared memory starts.
template <class Kernel>
FERRY_FN constexpr std::size_t staticSharedBytes() {
    if constexpr (HasShared<Kernel>) {
        return (sizeof(typename Kernel::Shared) + 15) / 16 * 16;
    } else {
        return 0;
    }
}

/// What the start of a block's shared memory is a multiple of.
template <class Kernel>
FERRY_FN constexpr std::size_t sharedAlignment() {
    if constexpr (HasShared<Kernel>) {
        return greater<std::size_t>(alignof(typename Kernel::Shared), 128);
    } else {
        return 128;
    }
}

/// Runs the body of a block kernel over `shared`, which holds `Shared` and then `dynamicBytes` more.
template <class Lanes, int Rank, class Kernel, class... Args>
FERRY_DETAIL_IN_LOOP FERRY_FN inline void runBlock(Lanes const& lanes, Vec<Rank> const& index, Vec<Rank> const& grid,
                                                   std::byte* shared, std::size_t dynamicBytes, Kernel const& kernel,
                                                   Args const&... args) {
    Block<Lanes, Rank> const block(lanes, index, grid, {shared + staticSharedBytes<Kernel>(), dynamicBytes});
    if constexpr (HasShared<Kernel>) {
        FERRY_DETAIL_AT(block, index, kernel(block, *reinterpret_cast<typename Kernel::Shared*>(shared), args...));
    } else {
        FERRY_DETAIL_AT(block, index, kernel(block, args...));
    }
}

} // namespace detail
} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_KERNEL_CODE
