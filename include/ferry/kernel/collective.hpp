// Operations of all items of a block, or of each group of them. They stand between the loops, and are no substitute
// for sync(). Values are combined in one fixed tree, neighbours first, so every back end gives the same bits.
#pragma once

#include <ferry/core/block.hpp>
#include <ferry/core/exact.hpp>
#include <ferry/core/operators.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI {

/// The items of a block, taken row-major in groups of `Width`. Made by `groups`.
template <int Width, class Lanes>
struct Groups {
    /// The number of items in a group.
    static constexpr int width = Width;

    /// The number of the group of `item`.
    FERRY_FN static Index group(Vec<Lanes::Items::rank> const& item) { return number(item) / Width; }
    /// The position of `item` in its group.
    FERRY_FN static Index lane(Vec<Lanes::Items::rank> const& item) { return number(item) % Width; }

    /// \cond
    FERRY_FN static unsigned number(Vec<Lanes::Items::rank> const& item) {
        return static_cast<unsigned>(detail::flatten(item, Lanes::Items::extent()));
    }
    Lanes lanes;
    /// \endcond
};

/// The items of `block` in groups of `Width`, a power of two that divides their number.
template <int Width, class Lanes, int GridRank>
FERRY_FN Groups<Width, Lanes> groups(Block<Lanes, GridRank> const& block) {
    static_assert(Width > 0 && (Width & (Width - 1)) == 0 && Lanes::Items::size % Width == 0,
                  "ferry: the width of a group must be a power of two that divides the number of Items");
    return {block.lanes};
}

namespace detail {

template <class Team>
inline constexpr int widthOf = 0;
template <int Width, class Lanes>
inline constexpr int widthOf<Groups<Width, Lanes>> = Width;
template <class Lanes, int GridRank>
inline constexpr int widthOf<Block<Lanes, GridRank>> = static_cast<int>(Lanes::Items::size);

/// Gives each item the value of the item `source(lane, slot)` of its group, or its own where there is none.
template <int Width, class T, class Lanes, class Source>
FERRY_FN PerItem<T, Lanes> exchange(Lanes const& lanes, PerItem<T, Lanes> const& values, Source const& source) {
    auto const from = [&](int lane, int slot) {
        Index const wanted = source(lane, slot);
        return wanted >= 0 && wanted < Width ? static_cast<int>(wanted) : lane;
    };
    if constexpr (Lanes::concurrent) {
        return PerItem<T, Lanes>(lanes.template exchange<Width>(values.values[0], from(lanes.item() % Width, 0)));
    } else {
        PerItem<T, Lanes> const all = lanes.gather(values);
        PerItem<T, Lanes> result = all;
        for (int i = 0; i < Lanes::slots; ++i) {
            result.values[i] = all.values[i - i % Width + from(i % Width, i)];
        }
        return result;
    }
}

template <int Width, class T, class Lanes, class Op>
FERRY_FN PerItem<T, Lanes> reduceGroups(Lanes const& lanes, PerItem<T, Lanes> const& values, Op const& op) {
    if constexpr (Lanes::concurrent) {
        return PerItem<T, Lanes>(lanes.template reduce<Width>(values.values[0], op));
    } else {
        PerItem<T, Lanes> result = lanes.gather(values);
        for (T* group = result.values; group != result.values + Lanes::slots; group += Width) {
            for (int step = 1; step < Width; step *= 2) {
                for (int i = 0; i + step < Width; i += 2 * step) {
                    group[i] = op(group[i], group[i + step]);
                }
            }
            for (int i = 1; i < Width; ++i) {
                group[i] = group[0];
            }
        }
        return result;
    }
}

template <class T, class Lanes, class F>
FERRY_FN PerItem<std::invoke_result_t<F const&, T const&, int>, Lanes>
mapItems(Lanes const& lanes, PerItem<T, Lanes> const& values, F const& f) {
    PerItem<std::invoke_result_t<F const&, T const&, int>, Lanes> result(f(values.values[0], 0));
    for (int i = 0; i < Lanes::slots; ++i) {
        if constexpr (Lanes::concurrent) {
            result.values[i] = f(values.values[i], lanes.item());
        } else {
            result.values[i] = f(values.values[i], i);
        }
    }
    return result;
}

struct Either {
    FERRY_FN bool operator()(bool a, bool b) const { return a || b; }
};

struct Both {
    FERRY_FN bool operator()(bool a, bool b) const { return a && b; }
};

} // namespace detail

/// A `Block`, or its `Groups`.
template <class T>
concept Team = detail::widthOf<T> > 0;

/// The values of all items, combined in item order with the associative `op`.
template <class Lanes, int GridRank, class T, class Op = Plus>
FERRY_FN T reduce(Block<Lanes, GridRank> const& block, PerItem<T, Lanes> const& values, Op const& op = {}) {
    return detail::reduceGroups<static_cast<int>(Lanes::Items::size)>(block.lanes, values, op).values[0];
}

/// For each item, the values of its group combined in item order with the associative `op`.
template <int Width, class Lanes, class T, class Op = Plus>
FERRY_FN PerItem<T, Lanes> reduce(Groups<Width, Lanes> const& team, PerItem<T, Lanes> const& values,
                                  Op const& op = {}) {
    return detail::reduceGroups<Width>(team.lanes, values, op);
}

/// For each item, the values of its block or group up to and including its own, combined with the associative `op`.
template <Team G, class Lanes, class T, class Op = Plus>
FERRY_FN PerItem<T, Lanes> inclusiveScan(G const& team, PerItem<T, Lanes> const& values, Op const& op = {}) {
    constexpr int width = detail::widthOf<G>;
    if constexpr (Lanes::concurrent) {
        return PerItem<T, Lanes>(team.lanes.template scan<width>(values.values[0], op));
    } else {
        PerItem<T, Lanes> result = team.lanes.gather(values);
        for (int step = 1; step < width; step *= 2) {
            for (int i = 0; i < Lanes::slots; ++i) {
                if ((i % width & step) != 0) {
                    result.values[i] = op(result.values[(i & -step) - 1], result.values[i]);
                }
            }
        }
        return result;
    }
}

/// For each item, the value of the item `source` of its block or group, or its own where there is none.
template <Team G, class Lanes, class T, std::integral I>
FERRY_FN PerItem<T, Lanes> shuffle(G const& team, PerItem<T, Lanes> const& values, PerItem<I, Lanes> const& source) {
    return detail::exchange<detail::widthOf<G>>(
        team.lanes, values, [&](int /*lane*/, int slot) { return static_cast<Index>(source.values[slot]); });
}

/// The same with one `source` for all.
template <Team G, class Lanes, class T>
FERRY_FN PerItem<T, Lanes> shuffle(G const& team, PerItem<T, Lanes> const& values, Index source) {
    return detail::exchange<detail::widthOf<G>>(team.lanes, values, [=](int /*lane*/, int /*slot*/) { return source; });
}

/// For each item, the value of the item `distance` before it, or its own where there is none.
template <Team G, class Lanes, class T>
FERRY_FN PerItem<T, Lanes> shuffleUp(G const& team, PerItem<T, Lanes> const& values, Index distance) {
    return detail::exchange<detail::widthOf<G>>(team.lanes, values,
                                                [=](int lane, int /*slot*/) { return lane - distance; });
}

/// For each item, the value of the item `distance` after it, or its own where there is none.
template <Team G, class Lanes, class T>
FERRY_FN PerItem<T, Lanes> shuffleDown(G const& team, PerItem<T, Lanes> const& values, Index distance) {
    return ferry::shuffleUp(team, values, -distance);
}

/// For each item, the value of the item whose position differs in the bits of `mask`, or its own where there is none.
template <Team G, class Lanes, class T>
FERRY_FN PerItem<T, Lanes> shuffleXor(G const& team, PerItem<T, Lanes> const& values, Index mask) {
    return detail::exchange<detail::widthOf<G>>(team.lanes, values,
                                                [=](int lane, int /*slot*/) { return lane ^ mask; });
}

/// For each item, `init` combined with the values before it in its block or group.
template <Team G, class Lanes, class T, class Op = Plus, std::convertible_to<T> Init = T>
FERRY_FN PerItem<T, Lanes> exclusiveScan(G const& team, PerItem<T, Lanes> const& values, Init const& init = Init{},
                                         Op const& op = {}) {
    T const start = detail::exactly<T>(init, "exclusiveScan");
    return detail::mapItems(
        team.lanes, ferry::shuffleUp(team, ferry::inclusiveScan(team, values, op), 1),
        [&](T const& before, int item) -> T { return item % detail::widthOf<G> == 0 ? start : op(start, before); });
}

/// For each item, a mask with bit `i` set where item `i` of its block or group, of 64 at most, holds true.
template <Team G, class Lanes>
FERRY_FN PerItem<std::uint64_t, Lanes> ballot(G const& team, PerItem<bool, Lanes> const& votes) {
    constexpr int width = detail::widthOf<G>;
    static_assert(width <= 64, "ferry: a ballot has 64 bits; take it over groups<64>(block) or narrower ones");
    if constexpr (Lanes::concurrent && width <= 32) {
        return PerItem<std::uint64_t, Lanes>(team.lanes.template ballot<width>(votes.values[0]));
    } else {
        auto const bit = [](bool vote, int item) { return std::uint64_t{vote ? 1U : 0U} << (item % width); };
        return detail::reduceGroups<width>(team.lanes, detail::mapItems(team.lanes, votes, bit), Plus{});
    }
}

/// Whether any item of the block holds true.
template <class Lanes, int GridRank>
FERRY_FN bool any(Block<Lanes, GridRank> const& block, PerItem<bool, Lanes> const& votes) {
    return ferry::reduce(block, votes, detail::Either{});
}

/// Whether all items of the block hold true.
template <class Lanes, int GridRank>
FERRY_FN bool all(Block<Lanes, GridRank> const& block, PerItem<bool, Lanes> const& votes) {
    return ferry::reduce(block, votes, detail::Both{});
}

/// For each item, whether any item of its group holds true.
template <int Width, class Lanes>
FERRY_FN PerItem<bool, Lanes> any(Groups<Width, Lanes> const& team, PerItem<bool, Lanes> const& votes) {
    return ferry::reduce(team, votes, detail::Either{});
}

/// For each item, whether all items of its group hold true.
template <int Width, class Lanes>
FERRY_FN PerItem<bool, Lanes> all(Groups<Width, Lanes> const& team, PerItem<bool, Lanes> const& votes) {
    return ferry::reduce(team, votes, detail::Both{});
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_KERNEL_CODE
