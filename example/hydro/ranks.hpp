// Who shares the box: one process alone, or those of MPI, each with a block. `World` is all that there are.
#pragma once

#include "solver.hpp"

#ifdef HYDRO_WITH_MPI
#include <ferry/interop/mpi.hpp>
#endif

#include <array>
#include <string>

namespace hydro {

struct OneRank {
    int rank() const { return 0; }
    int size() const { return 1; }
    Range<2> blockOf(int /*rank*/, Vec<2> cells) const { return {{0, 0}, cells}; }

    template <class Acc>
    ferry::Device<Acc> device() const {
        return {};
    }

    void exchange(auto const& /*queue*/, auto const& /*cells*/) const {}
    double greatest(auto const& /*queue*/, double value) const { return value; }

    void gather(auto const& queue, ferry::HostView<Conserved, 2> const& whole, auto const& block) const {
        ferry::memcpy(queue, whole, block);
    }
};

#ifdef HYDRO_WITH_MPI

/// A grid of ranks that is as square as their number allows: 2 x 2 for four.
class AllRanks {
public:
    int rank() const { return grid_.rank(); }
    int size() const { return grid_.size(); }

    /// Where some block would be too thin, all ranks throw.
    Range<2> blockOf(int rank, Vec<2> cells) const {
        Vec const blocks{counts_[0], counts_[1]};
        if (cells[0] < halo * blocks[0] || cells[1] < halo * blocks[1]) {
            throw std::invalid_argument(std::to_string(size()) + " ranks are too many for " + std::to_string(cells[0]) +
                                        " x " + std::to_string(cells[1]) + " cells: each needs 2 x 2");
        }
        Vec const place{rank / counts_[1], rank % counts_[1]};
        return {cells * place / blocks, cells * (place + 1) / blocks};
    }

    template <class Acc>
    ferry::Device<Acc> device() const {
        return ferry::mpi::localDevice<Acc>(grid_);
    }

    void exchange(auto const& queue, auto const& cells) const {
        ferry::mpi::exchangeHalo(queue, grid_, cells, {halo, halo}, 0);
    }

    double greatest(auto const& queue, double value) const {
        std::array values{value};
        ferry::mpi::allReduce(queue, grid_, values, values, ferry::Maximum{});
        queue.wait();
        return values[0];
    }

    /// Only rank 0 gets the whole.
    void gather(auto const& queue, ferry::HostView<Conserved, 2> const& whole, auto const& block) const {
        if (rank() != 0) {
            ferry::mpi::send(queue, grid_, block, 0, 0);
            return;
        }
        ferry::memcpy(queue, whole.subView({0, 0}, block.extent()), block);
        for (int other = 1; other < size(); ++other) {
            Range<2> const part = blockOf(other, whole.extent());
            ferry::mpi::receive(queue, grid_, whole.subView(part.begin, part.extent()), other, 0);
        }
    }

private:
    static ferry::mpi::Communicator makeGrid(std::array<int, 2>& counts) {
        int size = 0;
        MPI_Comm_size(MPI_COMM_WORLD, &size);
        MPI_Dims_create(size, 2, counts.data());
        int const periodic[] = {0, 0};
        MPI_Comm cartesian = MPI_COMM_NULL;
        MPI_Cart_create(MPI_COMM_WORLD, 2, counts.data(), periodic, 0, &cartesian);
        ferry::mpi::Communicator const grid{cartesian};
        MPI_Comm_free(&cartesian);
        return grid;
    }

    std::array<int, 2> counts_{};
    ferry::mpi::Communicator grid_ = makeGrid(counts_);
};

using World = AllRanks;
#else
using World = OneRank;
#endif

} // namespace hydro
