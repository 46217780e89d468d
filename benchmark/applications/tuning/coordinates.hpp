// Light kernels that compute with the coordinates of each cell.
#pragma once

#include "common.hpp"

namespace apps::tuning::coordinates {

template <class M>
struct InitialBump {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, float, 2> u) const {
        float const s = 1e-4F * static_cast<float>(x), t = 1e-4F * static_cast<float>(y);
        u(y, x) = s * (1 - s) * t * (1 - t);
    }
};

/// The first column is a ghost cell.
template <class M>
struct RadialWeight {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, float, 2> weighted, In<M, float, 2> u) const {
        weighted(y, x) = 0.01F * static_cast<float>(x - 1) * u(y, x);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    auto const box = Vec<2>::all(s.side(s.cells() / 2, 2));
    if (s.row("coordinates: an initial field")) {
        auto const u = s.template output<float>(box);
        s.measure([&](auto const& on) { each<InitialBump>(on, inside(box), u); });
    }
    if (s.row("coordinates: past a ghost cell")) {
        auto const weighted = s.template output<float>(box);
        auto const u = s.template input<float>(box);
        s.measure([&](auto const& on) { each<RadialWeight>(on, inside(box, 1), weighted, u); });
    }
}

} // namespace apps::tuning::coordinates
