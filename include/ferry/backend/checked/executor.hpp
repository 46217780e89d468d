// Kernels on Checked: in a shuffled order, and with the items of a block spread over lanes.
#pragma once

#include <ferry/backend/checked/crew.hpp>
#include <ferry/backend/checked/order.hpp>
#include <ferry/backend/cpu/executor.hpp>

namespace ferry::detail::checked {

/// Which lane has which items. Neighbours are scattered, and the first and last items, which kernels single out, are
/// on middle lanes: so whichever way a missing sync matters, some lane runs too early.
struct Roster {
    Roster(Index count, std::uint64_t seed) {
        for (Index item = 0; item < count; ++item) {
            auto const scattered = static_cast<int>(scramble(seed + static_cast<std::uint64_t>(item)) % Crew::lanes);
            constexpr int firstFew[] = {3, 0, 7, 1, 6, 2, 5};
            laneOf.push(item < 7 ? firstFew[item] : item == count - 1 ? 4 : scattered);
        }
        visitShuffled(count, seed, [&](Index item) { items[laneOf[static_cast<std::size_t>(item)]].push(item); });
    }

    List<int> laneOf;
    List<Index> items[Crew::lanes];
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
        Crew& crew;
        Roster const& roster;
        int lane;
        bool looped = false; // since the last sync
    };

    explicit ScatteredLanes(State& state, Index shift = 0) : state_(&state), shift_(shift) {}

    FERRY_FN static Index slot(Vec<Items::rank> const& item) { return flatten(item, Items::extent()); }

    template <Index... E, class F>
    void visit(Shape<E...> shape, F& f) const {
        visit(shape.extent(), f);
    }

    // As on a GPU, position n belongs to item n modulo the number of items.
    template <int Rank, class F>
    void visit(Vec<Rank> const& extent, F& f) const {
        state_->crew.countLoop();
        state_->looped = true;
        for (Index const item : state_->roster.items[state_->lane]) {
            for (Index n = (item + Items::size - shift_) % Items::size, count = extent.product(); n < count;
                 n += Items::size) {
                detail::callAt(f, unflatten(n, extent));
            }
        }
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
        for (Index const first : {1, 0}) {
            for (Index group = first; group < Items::size / Width; group += 2) {
                f(ScatteredLanes(*state_, (group * Width + 1) % Items::size), group);
            }
        }
    }

    // `once` runs too early for the loops before it, or else too late for those after it.
    bool leads() const { return state_->lane == (state_->looped ? 0 : Crew::lanes - 1); }

    void sync(Location where) const {
        state_->crew.meet(where);
        state_->looped = false;
    }

    template <class Values>
    Values gather(Values const& values) const {
        Crew& crew = state_->crew;
        crew.published[state_->lane] = &values;
        crew.meet({"a collective", 0});
        Values all = values;
        for (std::size_t item = 0; item < static_cast<std::size_t>(slots); ++item) {
            int const lane = state_->roster.laneOf[(item + static_cast<std::size_t>(shift_)) % slots];
            all.values[item] = static_cast<Values const*>(crew.published[lane])->values[item];
        }
        crew.meet({"the end of a collective", 0});
        return all;
    }

private:
    State* state_;
    Index shift_; // an item stands this much further on in the roster
};

class Executor {
public:
    static constexpr bool runsOnHost = true;
    static constexpr bool validates = true; // the offsets, keys and indices of algorithms

    template <class Items>
    using Lanes = ScatteredLanes<Items>;

    template <int Rank, class Kernel, class... Args>
    static void forEach(backend::Target const& /*target*/, Vec<Rank> const& extent, Kernel const& kernel,
                        Args const&... args) {
        using Order = Batches<std::conditional_t<Rank != 0, Ticket, void>>;
        for (Order batch(extent.product()); batch.next();) {
            callEach<Order::rounds>(extent, batch.first, batch.size, kernel, args...);
        }
    }

    template <int Rank, class Kernel, class... Args>
    static void launch(backend::Target const& /*target*/, Vec<Rank> const& grid, std::size_t dynamicBytes,
                       Kernel const& kernel, Args const&... args) {
        using Block = Lanes<typename Kernel::Items>;
        std::uint64_t const seed = Configuration::current().seed;
        std::size_t const bytes = staticSharedBytes<Kernel>() + dynamicBytes;
        SharedBytes const shared(bytes);
        Roster const roster(Kernel::Items::size, seed);
        using Watch = LoopWatch<std::conditional_t<Rank != 0, Ticket, void>>;
        Watch watch(grid.product(), Watch::Calls::blocks);
        Index started = 0;
        auto const body = [&](Index lane, Index /*end*/) {
            typename Block::State state{*Crew::active(), roster, static_cast<int>(lane)};
            Block const lanes(state);
            checked::visitShuffled(grid.product(), seed, [&](Index n) {
                if (lane == 0) {
                    watch.ran(detail::exchange(started, 1));
                }
                if (lane == 0 && bytes != 0) {
                    writePoison(shared.data, static_cast<Index>(bytes), Poison::pattern(Poison::ofShared, 8));
                }
                detail::runBlock(lanes, unflatten(n, grid), grid, shared.data, dynamicBytes, kernel, args...);
                lanes.sync({"the end of the kernel", 0});
            });
        };
        Crew::run(backend::Loop(body));
        watch.ran(1);
    }

private:
    template <Index Step, int Rank, class Kernel, class... Args>
    __attribute__((flatten, noinline)) static void callEach(Vec<Rank> const extent, Index first, Index count,
                                                            Kernel const& original, Args const... args) {
        Kernel const kernel = cpu::localCopy(original);
        for (Vec<Rank> row = detail::unflatten(first, extent); count > 0;) {
            Index const end = lesser(extent[Rank - 1], row[Rank - 1] + Step * count);
            Index i = row[Rank - 1];
            for (; i < end; i += Step, --count) {
                Vec<Rank> position = row;
                position[Rank - 1] = i;
                detail::callAt(kernel, position, args...);
            }
            row[Rank - 1] = i;
            for (int d = Rank - 1; d > 0; --d) {
                for (; row[d] >= extent[d]; row[d] -= extent[d]) {
                    ++row[d - 1];
                }
            }
        }
    }
};

} // namespace ferry::detail::checked
