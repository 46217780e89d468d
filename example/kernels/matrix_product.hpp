// C = A B. A block makes a tile of 64 by 64, and each item keeps 4 by 4 of it in registers.
#pragma once

#include <ferry/ferry.hpp>

struct MatrixProduct {
    static constexpr int tile = 64;
    static constexpr int depth = 16;

    using Items = ferry::Shape<16, 16>;
    struct Shared {
        float a[depth][tile + 4]; // transposed, and padded against bank conflicts
        float b[depth][tile];
    };
    struct Patch {
        float sum[4][4];
    };

    FERRY_FN void operator()(auto const& block, Shared& shared, ferry::Span<float const, 2> a,
                             ferry::Span<float const, 2> b, ferry::Span<float, 2> c) const {
        ferry::Vec<2> const corner = block.index() * tile;
        auto patch = ferry::perItem<Patch>(block);
        auto const addSlab = [&](ferry::Index k0, auto const& load) {
            block.forEach(ferry::Shape<tile, depth>{},
                          [&](ferry::Vec<2> i) { shared.a[i[1]][i[0]] = load(a, i + ferry::Vec{corner[0], k0}); });
            block.forEach(ferry::Shape<depth, tile>{},
                          [&](ferry::Vec<2> i) { shared.b[i[0]][i[1]] = load(b, i + ferry::Vec{k0, corner[1]}); });
            block.sync();
            block.forEachItem([&](ferry::Vec<2> item) { accumulate(patch[item], shared, item * 4); });
            block.sync();
        };
        ferry::Index const whole = c.contains(corner + (tile - 1)) ? a.extent(1) / depth * depth : 0;
        for (ferry::Index k0 = 0; k0 < whole; k0 += depth) {
            addSlab(k0, [](ferry::Span<float const, 2> const& from, ferry::Vec<2> at) { return from[at]; });
        }
        for (ferry::Index k0 = whole; k0 < a.extent(1); k0 += depth) { // at the edges, what lies outside counts as zero
            addSlab(k0, [](ferry::Span<float const, 2> const& from, ferry::Vec<2> at) {
                return from.contains(at) ? from[at] : 0;
            });
        }
        block.forEachItem([&](ferry::Vec<2> item) {
            FERRY_UNROLL
            for (int n = 0; n < 16; ++n) {
                if (ferry::Vec<2> const at = corner + item * 4 + ferry::Vec{n / 4, n % 4}; c.contains(at)) {
                    c[at] = patch[item].sum[n / 4][n % 4];
                }
            }
        });
    }

    FERRY_FN static void accumulate(Patch& patch, Shared const& shared, ferry::Vec<2> first) {
        Patch local = patch;
        FERRY_UNROLL
        for (int k = 0; k < depth; ++k) {
            for (int i = 0; i < 4; ++i) {
                for (int j = 0; j < 4; ++j) {
                    local.sum[i][j] += shared.a[k][first[0] + i] * shared.b[k][first[1] + j];
                }
            }
        }
        patch = local;
    }
};
