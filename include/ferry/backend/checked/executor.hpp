// Kernels on Checked: in a shuffled order, and with the items of a block spread over lanes.
#pragma once

#include <ferry/backend/checked/lanes.hpp>
#include <ferry/backend/cpu/executor.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::checked {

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
        using Deferred = std::conditional_t<Rank != 0, Ticket, void>;
        std::uint64_t const seed = Configuration::current().seed;
        std::size_t const bytes = staticSharedBytes<Kernel>() + dynamicBytes;
        SharedBytes const shared(bytes);
        SharedBytes const poison(bytes);
        if (bytes != 0) {
            writePoison(poison.data, static_cast<Index>(bytes), Poison::pattern(Poison::ofShared, 8));
        }
        Ref<Roster<Block::slots>> const roster = new Roster<Block::slots>(seed);
        LoopWatch<Deferred> watch(grid.product(), LoopWatch<Deferred>::Calls::blocks, Block::slots, bytes != 0);
        Index started = 0;
        Vec<Rank> index;
        auto const begin = [&](Index n) __attribute__((noinline)) {
            watch.ran(detail::exchange(started, 1));
            if (bytes != 0) {
                std::memcpy(shared.data, poison.data, bytes);
            }
            index = detail::unflatten(n, grid);
        };
        auto const body = [&](Index lane, Index /*end*/) __attribute__((flatten)) {
            typename Block::State state{*Crew<Deferred>::active(), *roster, static_cast<int>(lane)};
            Block const lanes(state);
            [&](Kernel const& ownKernel, Args const... ownArgs) {
                checked::visitShuffled(grid.product(), seed, [&](Index n) {
                    if (lane == 0) {
                        begin(n);
                    }
                    detail::runBlock(lanes, index, grid, shared.data, dynamicBytes, ownKernel, ownArgs...);
                    lanes.sync({"the end of the kernel", 0});
                });
            }(cpu::localCopy(kernel), args...);
        };
        Crew<Deferred>::run(backend::Loop(body));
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
                FERRY_DETAIL_AT(position, position, detail::callAt(kernel, position, args...));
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

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::checked
