// The items of a block on Checked, spread over the lanes of a crew.
#pragma once

#include <ferry/backend/checked/crew.hpp>
#include <ferry/backend/checked/order.hpp>
#include <ferry/core/block.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::checked {

/// Which lane has which items. Neighbours are scattered, and the first and last items, which kernels single out, are
/// on middle lanes: so whichever way a missing sync matters, some lane runs too early.
template <int Count>
struct Roster final : Counted {
    /// The items of one lane in rising order, and then the same plus `Count`.
    struct Share {
        int items[2 * std::size_t{Count}];
        int below[2 * std::size_t{Count} + 1]; // how many of them are below each number
        bool backwards;
    };

    __attribute__((noinline)) explicit Roster(std::uint64_t seed) {
        for (int item = 0; item < Count; ++item) {
            auto const scattered = static_cast<int>(scramble(seed + static_cast<std::uint64_t>(item)) % laneCount);
            constexpr int firstFew[] = {3, 0, 7, 1, 6, 2, 5};
            laneOf[item] = item < 7 ? firstFew[item] : item == Count - 1 ? 4 : scattered;
        }
        for (int lane = 0; lane < laneCount; ++lane) {
            Share& share = shares[lane];
            int size = 0;
            for (int n = 0; n < 2 * Count; ++n) {
                share.below[n] = size;
                share.items[size] = n;
                size += laneOf[n < Count ? n : n - Count] == lane ? 1 : 0;
            }
            share.below[2 * Count] = size;
            share.backwards = (scramble(~seed) + static_cast<std::uint64_t>(lane)) % 2 == 0;
        }
    }

    int laneOf[std::size_t{Count}];
    Share shares[laneCount];
};

template <class ItemShape>
class ScatteredLanes {
public:
    using Items = ItemShape;
    static constexpr int slots = static_cast<int>(Items::size);
    static constexpr bool concurrent = false;
    template <int>
    static constexpr bool splitsInto = true;

    struct State {
        Crew<std::conditional_t<slots != 0, Ticket, void>>& crew;
        Roster<slots> const& roster;
        int lane;
        Index loops = 0;
        bool looped = false; // since the last sync
    };

    explicit ScatteredLanes(State& state, int shift = 0) : state_(&state), shift_(shift) {}

    FERRY_FN static Index slot(Vec<Items::rank> const& item) { return flatten(item, Items::extent()); }

    template <Index... E, class F>
    void visit(Shape<E...> /*shape*/, F& f) const {
        visitNumbers(Shape<E...>::size, [&](std::uint64_t n) {
            auto const position = detail::unflatten(n, Shape<E...>::extent());
            FERRY_DETAIL_AT(position, position, detail::callAt(f, position));
        });
    }

    template <int Rank, class F>
    void visit(Vec<Rank> const extent, F& f) const {
        Index const count = extent.product();
        visitNumbers(count, [&](std::uint64_t n) {
            Vec<Rank> const position = Rank > 1 && count <= UINT32_MAX
                                           ? detail::unflatten(static_cast<std::uint32_t>(n), extent)
                                           : detail::unflatten(n, extent);
            FERRY_DETAIL_AT(position, position, detail::callAt(f, position));
        });
    }

    template <class S, class F>
    void visitBelow(S shape, Vec<S::rank> const& limit, F& f) const {
        auto clipped = [&](Vec<S::rank> const& position) {
            if (isBelow(position, limit)) {
                detail::callAt(f, position);
            }
        };
        visit(shape, clipped);
    }

    // Groups take turns, the odd ones first, each with its positions on other lanes than the block has them.
    template <int Width, class F>
    void visitGroups(F const& f) const {
        for (int first = 1; first >= 0; --first) {
            for (int group = first; group < slots / Width; group += 2) {
                f(ScatteredLanes(*state_, (group * Width + 1) % slots), Index{group});
            }
        }
    }

    // `once` runs too early for the loops before it, or else too late for those after it.
    bool leads() const { return state_->lane == (state_->looped ? 0 : laneCount - 1); }

    void sync(Location where) const {
        state_->crew.meet(state_->lane, where, state_->loops);
        state_->looped = false;
    }

    // Lane 0 leaves a meeting first, and completes the values of all while they wait.
    template <class Values>
    Values gather(Values const& values) const {
        Values all = values;
        void** const published = state_->crew.published;
        published[state_->lane] = &all;
        state_->crew.meet(state_->lane, {"a collective", -static_cast<int>(sizeof(Values))}, state_->loops);
        if (state_->lane == 0) {
            for (int item = 0; item < slots; ++item) {
                int const lane = state_->roster.laneOf[item + shift_ - (item + shift_ < slots ? 0 : slots)];
                all.values[item] = static_cast<Values const*>(published[lane])->values[item];
            }
            for (int lane = 1; lane < laneCount; ++lane) {
                *static_cast<Values*>(published[lane]) = all;
            }
        }
        return all;
    }

private:
    // As on a GPU, position n belongs to item n modulo the number of items.
    template <class F>
    void visitNumbers(Index count, F const& f) const {
        ++state_->loops;
        state_->looped = true;
        auto const& share = state_->roster.shares[state_->lane];
        Index const shift = shift_;
        Index const step = share.backwards ? -1 : 1;
        Index const low = share.below[shift];
        for (Index done = 0; done < count; done += slots) {
            Index const high = share.below[shift + lesser<Index>(count - done, slots)];
            for (Index i = step < 0 ? high - 1 : low, end = i + step * (high - low); i != end; i += step) {
                f(static_cast<std::uint64_t>(done - shift + share.items[i]));
            }
        }
    }

    State* state_;
    int shift_; // an item stands this much further on in the roster
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::checked
