// The kernels of a time step, on one block of a box with walls. Row i lies along y, and column j along x.
#pragma once

#include "physics.hpp"

#include <ferry/numeric.hpp>

#include <stdexcept>

namespace hydro {

using ferry::Index;
using ferry::Range;
using ferry::Vec;

/// The rim of cells around a block. A face needs the profile of the cell behind it, and that its neighbours.
inline constexpr Index halo = 2;

/// A box of square cells, and the block of it that one solver has.
struct Domain {
    Vec<2> cells;
    double cellWidth;
    Range<2> block{{0, 0}, cells};
};

template <class Acc>
class Solver {
public:
    template <class T>
    using Field = ferry::Array<T, 2, Acc>;

    Solver(ferry::Queue<Acc> const& queue, Domain const& domain) : queue_(queue), domain_(domain) {}

    /// The block with its halo.
    Field<Conserved> const& cells() const { return cells_; }

    /// The block alone.
    Field<Conserved> block() const { return cells_.subView(inside_.begin, inside_.extent()); }

    /// `initial(position)` gives the gas in a cell of the whole box.
    template <class Initial>
    void start(Initial const& initial) const {
        Field<Conserved> const cells = cells_;
        Vec<2> const corner = domain_.block.begin - halo;
        ferry::forEach(queue_, extent_, [=] FERRY_FN(Vec<2> at) { cells[at] = conservedOf(initial(corner + at)); });
    }

    /// Advances by the longest stable time, or by `atMost`, and returns that time. `ranks` is one of ranks.hpp.
    template <class Ranks>
    double step(Ranks const& ranks, double atMost) const {
        ranks.exchange(queue_, cells_);
        mirrorAtWalls();
        findGas();
        double const speed = ranks.greatest(queue_, fastestSignal());
        if (speed == infinity) {
            throw std::runtime_error("a density or a pressure is no longer positive");
        }
        double const time = math::min(courant * domain_.cellWidth / speed, atMost);
        predict(time / domain_.cellWidth);
        findFluxes();
        update(time / domain_.cellWidth);
        return time;
    }

    // The parts of a step are public, since nvcc takes no kernel lambda in a private function. Each copies the members
    // that it needs, so as not to capture `this`, and adds const to those that it only reads.

    void mirrorAtWalls() const {
        Field<Conserved> const cells = cells_;
        Domain const domain = domain_;
        Vec<2> const end = inside_.end;
        ferry::forEach(queue_, Vec{halo, extent_[1]}, [=] FERRY_FN(Index depth, Index j) {
            if (domain.block.begin[0] == 0) {
                cells(halo - 1 - depth, j) = mirroredY(cells(halo + depth, j));
            }
            if (domain.block.end[0] == domain.cells[0]) {
                cells(end[0] + depth, j) = mirroredY(cells(end[0] - 1 - depth, j));
            }
        });
        ferry::forEach(queue_, Vec{extent_[0], halo}, [=] FERRY_FN(Index i, Index depth) {
            if (domain.block.begin[1] == 0) {
                cells(i, halo - 1 - depth) = mirroredX(cells(i, halo + depth));
            }
            if (domain.block.end[1] == domain.cells[1]) {
                cells(i, end[1] + depth) = mirroredX(cells(i, end[1] - 1 - depth));
            }
        });
    }

    void findGas() const {
        Field<Conserved const> const cells = cells_;
        Field<Gas> const gas = gas_;
        ferry::forEach(queue_, extent_, [=] FERRY_FN(Index i, Index j) { gas(i, j) = gasOf(cells(i, j)); });
    }

    /// The one place where the host waits.
    double fastestSignal() const {
        Field<Gas const> const gas = gas_;
        return ferry::transformReduce(queue_, inside_, 0.0, ferry::Maximum{},
                                      [=] FERRY_FN(Index i, Index j) { return signalSpeed(gas(i, j)); });
    }

    void predict(double ratio) const {
        Field<Gas const> const gas = gas_;
        Field<Profile> const profiles = profiles_;
        ferry::forEach(queue_, Range{inside_.begin - 1, inside_.end + 1}, [=] FERRY_FN(Index i, Index j) {
            profiles(i, j) = predicted(gas(i, j), gas(i, j - 1), gas(i, j + 1), gas(i - 1, j), gas(i + 1, j), ratio);
        });
    }

    /// A cell keeps the fluxes through its west and south faces, so there is one more of those than of cells.
    void findFluxes() const {
        Field<Profile const> const profiles = profiles_;
        Field<Conserved> const west = west_;
        Field<Conserved> const south = south_;
        ferry::forEach(queue_, Range{inside_.begin, inside_.end + Vec{0, 1}},
                       [=] FERRY_FN(Index i, Index j) { west(i, j) = fluxX(profiles(i, j - 1), profiles(i, j)); });
        ferry::forEach(queue_, Range{inside_.begin, inside_.end + Vec{1, 0}},
                       [=] FERRY_FN(Index i, Index j) { south(i, j) = fluxY(profiles(i - 1, j), profiles(i, j)); });
    }

    void update(double ratio) const {
        Field<Conserved const> const west = west_;
        Field<Conserved const> const south = south_;
        Field<Conserved> const cells = cells_;
        ferry::forEach(queue_, inside_, [=] FERRY_FN(Index i, Index j) {
            cells(i, j) = updated(cells(i, j), west(i, j), west(i, j + 1), south(i, j), south(i + 1, j), ratio);
        });
    }

private:
    ferry::Queue<Acc> queue_;
    Domain domain_;
    Vec<2> extent_ = domain_.block.extent() + 2 * halo;
    Range<2> inside_{{halo, halo}, extent_ - halo};
    Field<Conserved> cells_ = ferry::allocate<Conserved>(queue_, extent_, "cells");
    Field<Gas> gas_ = ferry::allocate<Gas>(queue_, extent_, "gas");
    Field<Profile> profiles_ = ferry::allocate<Profile>(queue_, extent_, "profiles");
    Field<Conserved> west_ = ferry::allocate<Conserved>(queue_, extent_, "west fluxes");
    Field<Conserved> south_ = ferry::allocate<Conserved>(queue_, extent_, "south fluxes");
};

} // namespace hydro
