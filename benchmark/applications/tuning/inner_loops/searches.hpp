// Kernels that compare candidates, or match a pattern, in a loop at each position.
#pragma once

#include "../common.hpp"

namespace apps::tuning::inner_loops::searches {

/// The squared distance from each colour to the nearest of a palette, by which k-means++ draws the next entries.
template <class M>
struct NearestColour {
    Out<M, float> distance;
    In<M, float, 2> colours, palette;

    FERRY_FN void operator()(Int<M> i) const {
        float nearest = 1e30F;
        for (Int<M> k = 0; k < palette.extent(0); ++k) {
            auto const gap = [&](int channel) { return colours(i, channel) - palette(k, channel); };
            nearest = ferry::math::min(nearest, gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2));
        }
        distance(i) = nearest;
    }
};

/// The share of the sky that is seen from each point of a terrain, from the horizon in eight directions.
template <class M>
struct SkyView {
    Out<M, float, 2> visible;
    In<M, float, 2> elevation;

    static constexpr int radius = 14;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr int dx[] = {1, 1, 0, -1, -1, -1, 0, 1}, dy[] = {0, 1, 1, 1, 0, -1, -1, -1};
        float hidden = 0;
        for (int d = 0; d < 8; ++d) {
            float const stride = d % 2 == 0 ? 0.5F : 0.7071068F;
            float steepest = 0;
            for (int step = 1; step <= radius; ++step) {
                float const rise = elevation(y + step * dy[d], x + step * dx[d]) - elevation(y, x);
                steepest = math::max(steepest, rise / (static_cast<float>(step) * stride));
            }
            hidden += steepest / math::sqrt(1 + steepest * steepest);
        }
        visible(y, x) = 1 - hidden / 8;
    }
};

/// The shift at which a window of 3 x 3 pixels of the left view best matches the right view.
template <class M>
struct Stereo {
    static constexpr int shifts = 16;

    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, int, 2> disparity, In<M, float, 2> left,
                             In<M, float, 2> right) const {
        float least = 1e30F;
        int best = 0;
        for (int shift = 0; shift < shifts; ++shift) {
            float cost = 0;
            for (int dy = -1; dy <= 1; ++dy) {
                for (int dx = -1; dx <= 1; ++dx) {
                    cost += math::abs(left(y + dy, x + dx) - right(y + dy, x + dx - shift));
                }
            }
            if (cost < least) {
                least = cost;
                best = shift;
            }
        }
        disparity(y, x) = best;
    }
};

/// The chance that each payment is a fraud, by boosted decision trees that are complete and stored level by level.
template <class M>
struct FraudScore : MixedShapes {
    static constexpr int depth = 5;
    static constexpr int splits = (1 << depth) - 1;

    FERRY_FN void operator()(Int<M> payment, Out<M, float> chance, In<M, float, 2> features, In<M, int, 2> asked,
                             In<M, float, 2> thresholds, In<M, float, 2> leaves) const {
        float score = 0;
        for (Int<M> tree = 0; tree < leaves.extent(0); ++tree) {
            int node = 0;
            for (int level = 0; level < depth; ++level) {
                node = 2 * node + (features(payment, asked(tree, node)) < thresholds(tree, node) ? 1 : 2);
            }
            score += leaves(tree, node - splits) - 1.6F;
        }
        chance(payment) = 1 / (1 + math::exp(-score));
    }
};

struct AnyBelow {
    unsigned count;

    FERRY_FN int operator()(int i) const { return static_cast<int>(hash(i) % count); }
};

/// How well each patch of a circuit board's picture matches a mark, by normalised cross-correlation.
template <class M>
struct FindMark : MixedShapes {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, float, 2> score, In<M, float, 2> board,
                             In<M, float, 2> mark) const {
        constexpr float grey = 1.5F, noise = 1e-3F;
        float sum = 0, squares = 0, product = 0;
        for (Int<M> j = 0; j < mark.extent(0); ++j) {
            for (Int<M> i = 0; i < mark.extent(1); ++i) {
                float const pixel = board(y + j, x + i) - grey;
                sum += pixel;
                squares += pixel * pixel;
                product += pixel * (mark(j, i) - grey);
            }
        }
        auto const count = static_cast<float>(mark.extent(0) * mark.extent(1));
        score(y, x) = product / math::sqrt(squares - sum * sum / count + noise);
    }
};

/// Mann and Kendall's test for a trend in the yearly harvests at each place of a map.
template <class M>
struct Trend {
    Out<M, float, 2> significance;
    In<M, float, 3> harvest;

    static constexpr int years = 20;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr float variance = years * (years - 1) * (2 * years + 5) / 18.0F;
        int rises = 0;
        for (int later = 1; later < years; ++later) {
            float const now = harvest(later, y, x);
            for (int earlier = 0; earlier < later; ++earlier) {
                float const then = harvest(earlier, y, x);
                rises += (now > then) - (now < then);
            }
        }
        int const corrected = rises - (rises > 0) + (rises < 0);
        significance(y, x) = static_cast<float>(corrected) / math::sqrt(variance);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("nearest of 48 colours, captured")) {
        auto const error = s.template output<float>(Vec{s.cells() / 12});
        auto const rgb = s.template input<float>(Vec{error.extent(0), 3}), table = s.template input<float>(Vec{48, 3});
        s.measure([&](auto const& on) { each<NearestColour>(on, inside(error.extent()), error, rgb, table); });
    }
    if (s.row("horizons of a terrain, captured")) {
        constexpr int radius = SkyView<ByHand>::radius;
        Index const n = s.side(s.work() / 50, 2) + 2 * radius;
        auto const visible = s.template output<float>(Vec{n, n});
        auto const elevation = s.template input<float>(visible.extent());
        s.measure([&](auto const& on) { each<SkyView>(on, inside(Vec{n, n}, radius), visible, elevation); });
    }
    if (s.row("stereo matching over 16 shifts")) {
        constexpr int shifts = Stereo<ByHand>::shifts;
        Index const n = s.side(s.work() / 24, 2);
        auto const disparity = s.template output<int>(Vec{n, 2 * n});
        auto const left = s.template input<float>(disparity.extent());
        auto const right = s.template input<float>(disparity.extent());
        Range<2> const pixels{Vec{1, shifts}, disparity.extent() - 1};
        s.measure([&](auto const& on) { each<Stereo>(on, pixels, disparity, left, right); });
    }
    if (s.row("20 decision trees of depth 5")) {
        constexpr int trees = 20, columns = 12, splits = FraudScore<ByHand>::splits;
        Index const n = s.work() / 100;
        auto const chance = s.template output<float>(Vec{n});
        auto const features = s.template input<float>(Vec{n, columns});
        auto const asked = s.indices(Vec{trees, splits}, AnyBelow{columns});
        auto const thresholds = s.template input<float>(asked.extent());
        auto const leaves = s.template input<float>(Vec{trees, splits + 1});
        s.measure(
            [&](auto const& on) { each<FraudScore>(on, inside(Vec{n}), chance, features, asked, thresholds, leaves); });
    }
    if (s.row("a mark of 9 x 9 on a circuit board")) {
        constexpr int width = 9;
        auto const places = Vec<2>::all(s.side(s.work() / 60, 2));
        auto const score = s.template output<float>(places);
        auto const board = floats(s, places + (width - 1)), mark = floats(s, Vec<2>::all(width));
        s.measure([&](auto const& on) { each<FindMark>(on, inside(places), score, board, mark); });
    }
    if (s.row("trends over 20 years, captured")) {
        Index const n = s.side(s.work() / 50, 2);
        Vec const box{n, 2 * n};
        auto const significance = s.template output<float>(box);
        auto const harvest = s.template input<float>(Vec{Trend<ByHand>::years, box[0], box[1]});
        s.measure([&](auto const& on) { each<Trend>(on, inside(box), significance, harvest); });
    }
}

} // namespace apps::tuning::inner_loops::searches
