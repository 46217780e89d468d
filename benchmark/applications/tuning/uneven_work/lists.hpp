// Kernels whose positions differ in work, since each goes through a list of its own length.
#pragma once

#include "../common.hpp"

#include <cstdint>

namespace apps::tuning::uneven_work::lists {

/// Light that reaches each depth of a medium: a deeper position has more layers above it.
template <class M>
struct Attenuate {
    FERRY_FN void operator()(Int<M> depth, Int<M> x, Out<M, float, 2> light, In<M, float> opacity,
                             In<M, float> slant) const {
        float left = 1;
        for (Int<M> layer = 0; layer < depth; ++layer) {
            left -= 1e-3F * left * opacity(layer) * slant(x);
        }
        light(depth, x) = left;
    }
};

/// The edit distance between each read of DNA and its place in a reference. The low two bits of a byte are its base.
template <class M>
struct EditDistance {
    FERRY_FN void operator()(Int<M> read, Out<M, int> edits, In<M, int> lengths, In<M, std::uint8_t, 2> bases,
                             In<M, std::uint8_t, 2> reference) const {
        int const length = lengths(read);
        int costs[41]; // no read is longer than 40
        for (int j = 0; j <= length; ++j) {
            costs[j] = j;
        }
        for (int i = 0; i < length; ++i) {
            int diagonal = costs[0]++;
            for (int j = 0; j < length; ++j) {
                int const replaced = diagonal + (bases(read, i) % 4 != reference(read, j) % 4 ? 1 : 0);
                diagonal = costs[j + 1];
                costs[j + 1] = ferry::math::min(replaced, ferry::math::min(costs[j], diagonal) + 1);
            }
        }
        edits(read) = costs[length];
    }
};

/// Trimming leaves 6 to 16 bases of most reads, but 24 to 40 in about a fifth of the batches of 3000.
struct ReadLengths {
    FERRY_FN int operator()(int read) const {
        return static_cast<int>(hash(read / 3000 + 1) % 5 == 0 ? 40 - hash(read) % 17 : 6 + hash(read) % 11);
    }
};

/// The rate of earthquakes at each event of a catalogue, which the earlier ones of its sequence raise by Omori's law.
template <class M>
struct Aftershocks {
    Out<M, double> logRate;
    In<M, int> mainShock;
    In<M, double> wait, productivity, east, north;

    FERRY_FN void operator()(Int<M> event) const {
        constexpr double background = 0.02, delay = 0.01, decay = 1.15, core = 0.04;
        double rate = background, elapsed = 0;
        for (Int<M> earlier = event - 1; earlier >= mainShock(event); --earlier) {
            elapsed += wait(earlier);
            double const dx = east(event) - east(earlier), dy = north(event) - north(earlier);
            double const squared = dx * dx + dy * dy + core;
            rate += productivity(earlier) * math::pow(elapsed + delay, -decay) * core / (squared * squared);
        }
        logRate(event) = math::log(rate);
    }
};

/// Sequences have up to 12 events, but about one stretch of 160 events in seven is a single sequence.
struct MainShocks {
    FERRY_FN int operator()(int event) const {
        constexpr int stretch = 160;
        unsigned const bits = hash(event / stretch + 1);
        int const length = bits % 7 == 0 ? stretch : 1 + static_cast<int>((bits >> 8U) % 12);
        return event - event % stretch % length;
    }
};

/// The distance from each house to the river of its district, which is a chain of straight segments.
template <class M>
struct RiverDistance {
    FERRY_FN void operator()(Int<M> house, Out<M, double> distance, In<M, double> east, In<M, double> north,
                             In<M, int> rivers, In<M, int> firstBend, In<M, double> bendEast,
                             In<M, double> bendNorth) const {
        int const river = rivers(house);
        double nearest = 1e30;
        for (Int<M> bend = firstBend(river); bend + 1 < firstBend(river + 1); ++bend) {
            double const dx = bendEast(bend + 1) - bendEast(bend), dy = bendNorth(bend + 1) - bendNorth(bend);
            double const px = east(house) - bendEast(bend), py = north(house) - bendNorth(bend);
            double const t = math::clamp((px * dx + py * dy) / (dx * dx + dy * dy), 0.0, 1.0);
            nearest = math::min(nearest, (px - t * dx) * (px - t * dx) + (py - t * dy) * (py - t * dy));
        }
        distance(house) = math::sqrt(nearest);
    }
};

/// Seven rivers in eight have 3 to 24 points, and the other has 192.
struct FirstBend {
    FERRY_FN int operator()(int river) const {
        constexpr int offsets[] = {0, 3, 8, 12, 20, 26, 40, 64};
        return 256 * (river / 8) + offsets[river % 8];
    }
};

/// The houses are listed by district, 450 to each.
struct Districts {
    unsigned rivers;

    FERRY_FN int operator()(int house) const { return static_cast<int>(hash(house / 450) % rivers); }
};

struct Track {
    using Scalar = float;
    float pt, eta, phi;
};

/// The two-point energy correlation of each jet of a collider: a sum over all pairs of its tracks.
template <class M>
struct Correlation {
    FERRY_FN void operator()(Int<M> jet, Out<M, float> correlation, In<M, int> counts, In<M, Track, 2> tracks) const {
        float momentum = 0;
        float sum = 0;
        for (Int<M> a = 0; a < counts(jet); ++a) {
            Track const one = tracks(jet, a);
            momentum += one.pt;
            for (Int<M> b = 0; b < a; ++b) {
                Track const other = tracks(jet, b);
                float const eta = one.eta - other.eta;
                float const phi = one.phi - other.phi;
                sum += one.pt * other.pt * ferry::math::sqrt(eta * eta + phi * phi);
            }
        }
        correlation(jet) = sum / (momentum * momentum);
    }
};

/// From 2 to 32 tracks, mostly few. The largest counts halve as the beams fade through the run.
struct TrackCounts {
    int jets;

    FERRY_FN int operator()(int jet) const {
        int const draw = static_cast<int>(hash(jet) % 64);
        return 2 + draw * draw * (32 - 16 * jet / jets) / 4096;
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("uneven work: a triangle")) {
        auto const light = s.template output<float>(Vec{200, s.work() / 30'000});
        auto const opacity = s.template input<float>(Vec{200});
        auto const slant = s.template input<float>(Vec{light.extent(1)});
        s.measure([&](auto const& on) { each<Attenuate>(on, inside(light.extent()), light, opacity, slant); });
    }
    if (s.row("uneven work: edit distances")) {
        Index const n = s.cells() / 160;
        auto const edits = s.template output<int>(Vec{n});
        auto const lengths = s.indices(Vec{n}, ReadLengths{});
        auto const bases = s.template input<std::uint8_t>(Vec{n, 40}), ref = s.template input<std::uint8_t>(Vec{n, 40});
        s.measure([&](auto const& on) { each<EditDistance>(on, inside(Vec{n}), edits, lengths, bases, ref); });
    }
    if (s.row("uneven work: aftershocks, captured")) {
        Vec const n{s.work() / 80};
        auto const logRate = s.template output<double>(n);
        auto const mainShock = s.indices(n, MainShocks{});
        auto const column = [&] { return s.template input<double>(n); };
        auto const wait = column(), size = column(), x = column(), y = column();
        s.measure([&](auto const& on) { each<Aftershocks>(on, inside(n), logRate, mainShock, wait, size, x, y); });
    }
    if (s.row("uneven work: distances to rivers")) {
        constexpr int count = 1600;
        Index const n = s.work() / 30, bends = FirstBend{}(count);
        auto const distance = s.template output<double>(Vec{n});
        auto const rivers = s.indices(Vec{n}, Districts{count}), first = s.indices(Vec{count + 1}, FirstBend{});
        auto const column = [&](Index size) { return s.template input<double>(Vec{size}); };
        auto const x = column(n), y = column(n), bendX = column(bends), bendY = column(bends);
        s.measure([&](auto const& on) {
            each<RiverDistance>(on, inside(Vec{n}), distance, x, y, rivers, first, bendX, bendY);
        });
    }
    if (s.row("uneven work: pairs of tracks")) {
        auto const n = static_cast<int>(s.cells() / 64);
        auto const correlation = s.template output<float>(Vec{n});
        auto const counts = s.indices(Vec{n}, TrackCounts{n});
        auto const tracks = s.template input<Track>(Vec{n, 32});
        s.measure([&](auto const& on) { each<Correlation>(on, inside(Vec{n}), correlation, counts, tracks); });
    }
}

} // namespace apps::tuning::uneven_work::lists
