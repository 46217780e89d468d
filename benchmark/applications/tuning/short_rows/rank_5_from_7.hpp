// Kernels of rank 5 whose rows have 7 elements or more.
#pragma once

#include "../common.hpp"

#include <algorithm>

namespace apps::tuning::short_rows::rank_5_from_7 {

/// New coupled-cluster amplitudes of each fragment of a molecule, from a symmetrised residual and orbital energies.
template <class M>
struct Amplitudes {
    Out<M, double, 5> t;
    In<M, double, 5> residual;
    In<M, double, 2> energy; // magnitudes, with the occupied orbitals first

    FERRY_FN void operator()(Int<M> f, Int<M> a, Int<M> b, Int<M> i, Int<M> j) const {
        Int<M> const occupied = t.extent(4);
        double const gap = energy(f, occupied + a) + energy(f, occupied + b) + energy(f, i) + energy(f, j);
        t(f, a, b, i, j) -= (residual(f, a, b, i, j) + residual(f, b, a, j, i)) / gap;
    }
};

/// Fills the fine blocks of an adaptive mesh from coarse ones. Both have one layer of ghost cells.
template <class M>
struct Prolong : MixedShapes {
    FERRY_FN void operator()(Int<M> b, Int<M> v, Int<M> z, Int<M> y, Int<M> x, Out<M, double, 5> fine,
                             In<M, double, 5> coarse) const {
        Int<M> const k = (z + 1) / 2;
        Int<M> const j = (y + 1) / 2;
        Int<M> const i = (x + 1) / 2;
        auto const weight = [](Int<M> at) { return at % 2 == 0 ? 0.125 : -0.125; };
        fine(b, v, z, y, x) = coarse(b, v, k, j, i) +
                              weight(z) * (coarse(b, v, k + 1, j, i) - coarse(b, v, k - 1, j, i)) +
                              weight(y) * (coarse(b, v, k, j + 1, i) - coarse(b, v, k, j - 1, i)) +
                              weight(x) * (coarse(b, v, k, j, i + 1) - coarse(b, v, k, j, i - 1));
    }
};

/// What each size of order is worth to a shop, given its stock and the two deliveries that are on their way.
template <class M>
struct Restock {
    FERRY_FN void operator()(Int<M> product, Int<M> stock, Int<M> soon, Int<M> later, Int<M> order,
                             Out<M, float, 5> worth, In<M, float, 4> value, In<M, float> price) const {
        constexpr float chance[] = {0.15F, 0.4F, 0.3F, 0.15F};
        constexpr float wholesale = 0.7F, shipping = 0.5F, storage = 0.02F, discount = 0.98F;
        Int<M> const shelf = value.extent(1) - 1;
        float expected = 0;
        for (Int<M> demand = 0; demand < 4; ++demand) {
            Int<M> const sold = math::min(demand, stock), left = stock - sold;
            float const profit = price(product) * static_cast<float>(sold) - storage * static_cast<float>(left);
            expected +=
                chance[demand] * (profit + discount * value(product, math::min(left + soon, shelf), later, order));
        }
        float const bill = order > 0 ? shipping + wholesale * static_cast<float>(order) : 0;
        worth(product, stock, soon, later, order) = expected - bill;
    }
};

/// The chance that each state of five reacting species has next, by the chemical master equation. A gene's RNA makes
/// a protein, which an enzyme binds and turns into a product. Index n stands for n - 1 molecules.
template <class M>
struct MasterEquation {
    Out<M, double, 5> next;
    In<M, double, 5> p;

    FERRY_FN void operator()(Int<M> product, Int<M> protein, Int<M> enzyme, Int<M> bound, Int<M> rna) const {
        constexpr double transcribe = 2, decay = 0.5, translate = 1.5, bind = 0.05, convert = 0.8;
        auto const r = static_cast<double>(rna - 1);
        auto const s = static_cast<double>(protein - 1);
        auto const e = static_cast<double>(enzyme - 1);
        auto const b = static_cast<double>(bound - 1);
        double const gain = transcribe * p(product, protein, enzyme, bound, rna - 1) +
                            decay * (r + 1) * p(product, protein, enzyme, bound, rna + 1) +
                            translate * r * p(product, protein - 1, enzyme, bound, rna) +
                            bind * (s + 1) * (e + 1) * p(product, protein + 1, enzyme + 1, bound - 1, rna) +
                            convert * (b + 1) * p(product - 1, protein, enzyme - 1, bound + 1, rna);
        double const loss = transcribe + (decay + translate) * r + bind * s * e + convert * b;
        next(product, protein, enzyme, bound, rna) =
            (1 - 0.01 * loss) * p(product, protein, enzyme, bound, rna) + 0.01 * gain;
    }
};

struct Phasor {
    using Scalar = float;
    float re, im;
};

/// What each antenna of a base station sends on each subcarrier: a mix of the layers, with weights for each block.
template <class M>
struct Precode : MixedShapes {
    FERRY_FN void operator()(Int<M> slot, Int<M> antenna, Int<M> symbol, Int<M> block, Int<M> carrier,
                             Out<M, Phasor, 5> sent, In<M, Phasor, 5> layers, In<M, Phasor, 4> weights,
                             In<M, float> gain) const {
        float re = 0, im = 0;
        for (Int<M> layer = 0; layer < layers.extent(1); ++layer) {
            Phasor const w = weights(slot, block, antenna, layer);
            Phasor const data = layers(slot, layer, symbol, block, carrier);
            re += w.re * data.re - w.im * data.im;
            im += w.re * data.im + w.im * data.re;
        }
        sent(slot, antenna, symbol, block, carrier) = Phasor{gain(antenna) * re, gain(antenna) * im};
    }
};

/// The scores of attention within windows of 4 x 4 patches: cosines over a temperature, and a bias for each offset.
template <class M>
struct WindowScores {
    static constexpr int side = 4;

    FERRY_FN void operator()(Int<M> image, Int<M> window, Int<M> head, Int<M> query, Int<M> key, Out<M, float, 5> score,
                             In<M, float, 5> product, In<M, float, 4> queryLength, In<M, float, 4> keyLength,
                             In<M, float, 3> bias, In<M, float> temperature) const {
        float const cosine = product(image, window, head, query, key) /
                             (queryLength(image, window, head, query) * keyLength(image, window, head, key));
        Int<M> const down = query / side - key / side + side - 1, across = query % side - key % side + side - 1;
        score(image, window, head, query, key) = cosine / temperature(head) + bias(head, down, across);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("rank 5, rows of 7, captured")) {
        Index const fragments = s.cells() / 2 / (22 * 22 * 7 * 7);
        auto const t = s.template output<double>(Vec{fragments, 22, 22, 7, 7});
        auto const residual = s.template input<double>(t.extent());
        auto const energy = s.template input<double>(Vec{fragments, 7 + 22});
        s.measure([&](auto const& on) { each<Amplitudes>(on, inside(t.extent()), t, residual, energy); });
    }
    if (s.row("rank 5, rows of 8: prolongation")) {
        Index const blocks = s.cells() / 4000;
        auto const fine = s.template output<double>(Vec{blocks, 4, 10, 10, 10});
        auto const coarse = s.template input<double>(Vec{blocks, 4, 6, 6, 6});
        Range<5> const range{Vec{0, 0, 1, 1, 1}, Vec{blocks, 4, 9, 9, 9}};
        s.measure([&](auto const& on) { each<Prolong>(on, range, fine, coarse); });
    }
    if (s.row("rank 5, rows of 9: restocking")) {
        constexpr int stocks = 21, orders = 9;
        Index const products = std::max<Index>(1, s.cells() / (stocks * orders * orders * orders));
        auto const worth = s.template output<float>(Vec{products, stocks, orders, orders, orders});
        auto const value = s.template input<float>(Vec{products, stocks, orders, orders});
        auto const price = s.template input<float>(Vec{products});
        s.measure([&](auto const& on) { each<Restock>(on, inside(worth.extent()), worth, value, price); });
    }
    if (s.row("rank 5, rows of 10, captured")) {
        Index const products = s.cells() / 2 / (30 * 12 * 12 * 10) + 1;
        auto const next = s.template output<double>(Vec{products, 30, 12, 12, 10} + 2);
        auto const p = s.template input<double>(next.extent());
        s.measure([&](auto const& on) { each<MasterEquation>(on, inside(p.extent(), 1), next, p); });
    }
    if (s.row("rank 5, rows of 12: precoding")) {
        constexpr int antennas = 8, streams = 3, symbols = 14, blocks = 52, carriers = 12;
        Index const slots = std::max<Index>(1, 2 * s.cells() / 3 / (antennas * symbols * blocks * carriers));
        auto const sent = s.template output<Phasor>(Vec{slots, antennas, symbols, blocks, carriers});
        auto const layers = s.template input<Phasor>(Vec{slots, streams, symbols, blocks, carriers});
        auto const weights = s.template input<Phasor>(Vec{slots, blocks, antennas, streams});
        auto const gain = s.template input<float>(Vec{antennas});
        s.measure([&](auto const& on) { each<Precode>(on, inside(sent.extent()), sent, layers, weights, gain); });
    }
    if (s.row("rank 5, rows of 16: attention")) {
        constexpr int side = WindowScores<ByHand>::side, patches = side * side, windows = 49, heads = 6;
        Index const images = std::max<Index>(1, s.cells() / (windows * heads * patches * patches));
        Vec const box{images, windows, heads, patches, patches};
        Vec const tokens{images, windows, heads, patches};
        auto const score = s.template output<float>(box);
        auto const product = floats(s, box);
        auto const queries = floats(s, tokens), keys = floats(s, tokens);
        auto const bias = floats(s, Vec{heads, 2 * side - 1, 2 * side - 1});
        auto const temperature = floats(s, Vec{heads});
        s.measure([&](auto const& on) {
            each<WindowScores>(on, inside(box), score, product, queries, keys, bias, temperature);
        });
    }
}

} // namespace apps::tuning::short_rows::rank_5_from_7
