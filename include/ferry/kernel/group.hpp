// Groups of a block's items that each go their own way.
#pragma once

#include <ferry/kernel/collective.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI {

/// One group of a `forEachGroup`. Take it as `auto const& group`. Its loops work like those of a `Block`.
template <class Lanes>
class ItemGroup : Block<Lanes, 1> {
public:
    /// \cond
    FERRY_FN ItemGroup(Lanes const& threads, Index number, Index count) : Block<Lanes, 1>(threads, number, count, {}) {}
    using Block<Lanes, 1>::lanes;
    /// \endcond

    /// The number of this group in its block.
    FERRY_FN Index index() const { return Block<Lanes, 1>::index()[0]; }

    using Block<Lanes, 1>::forEach;
    using Block<Lanes, 1>::once;
    using Block<Lanes, 1>::sync;
};

/// Calls `f(group)` for each group of `team`. Groups are unsequenced, and may take different paths. `f` uses the loops
/// and the `sync` of its group, and not those of the block.
template <int Width, class Lanes, class F>
FERRY_DETAIL_IN_LOOP FERRY_FN inline void forEachGroup(Groups<Width, Lanes> const& team, F&& f) {
    constexpr Index count = Lanes::Items::size / Width;
    auto const run = [&]<class Own>(Own const& lanes, Index number) {
        ItemGroup<Own> const group(lanes, number, count);
        f(group);
    };
    if constexpr (requires { requires Lanes::template splitsInto<Width>; }) {
        team.lanes.template visitGroups<Width>(run);
    } else { // they take turns, each with all of the block's threads
        for (Index number = 0; number < count; ++number) {
            run(team.lanes, number);
        }
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_KERNEL_CODE
