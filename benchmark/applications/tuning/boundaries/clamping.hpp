// Kernels over whole arrays that clamp, mirror or cut their stencils at the edges.
#pragma once

#include "../common.hpp"

#include <algorithm>
#include <cstdint>

namespace apps::tuning::boundaries::clamping {

/// A synthetic seismogram: the reflectivity, which is zero outside the record, convolved with a centred wavelet.
template <class M>
struct Seismogram {
    Out<M, float> trace;
    In<M, float> reflectivity;
    In<M, float> wavelet;

    FERRY_FN void operator()(Int<M> t) const {
        Int<M> const half = wavelet.extent(0) / 2;
        float sum = 0;
        for (Int<M> k = 0; k < wavelet.extent(0); ++k) {
            Int<M> const source = t + half - k;
            if (source >= 0 && source < reflectivity.extent(0)) {
                sum += wavelet(k) * reflectivity(source);
            }
        }
        trace(t) = sum;
    }
};

/// The strength of edges by Sobel's operator, with the outermost pixels repeated.
template <class M>
struct Sobel {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, std::uint8_t, 2> dst, In<M, std::uint8_t, 2> src) const {
        auto const pixel = [&](int dy, int dx) -> int {
            return src(std::clamp<Int<M>>(y + dy, 0, src.extent(0) - 1),
                       std::clamp<Int<M>>(x + dx, 0, src.extent(1) - 1));
        };
        int const gx = pixel(-1, 1) + 2 * pixel(0, 1) + pixel(1, 1) - pixel(-1, -1) - 2 * pixel(0, -1) - pixel(1, -1);
        int const gy = pixel(1, -1) + 2 * pixel(1, 0) + pixel(1, 1) - pixel(-1, -1) - 2 * pixel(-1, 0) - pixel(-1, 1);
        dst(y, x) = static_cast<std::uint8_t>(math::min(math::abs(gx) + math::abs(gy), 255));
    }
};

/// Blurs an RGB image with a table of weights, mirroring it about its outermost pixels.
template <class M>
struct Blur {
    FERRY_FN static int reflect(int p, int size) {
        if (p < 0) {
            return -p;
        }
        if (p >= size) {
            return 2 * size - 2 - p;
        }
        return p;
    }

    FERRY_FN void operator()(Int<M> row, Int<M> col, Out<M, float, 3> blurred, In<M, float, 3> image,
                             In<M, float, 2> weights) const {
        int const height = static_cast<int>(image.extent(0));
        int const width = static_cast<int>(image.extent(1));
        int const radius = static_cast<int>(weights.extent(0)) / 2;
        float rgb[3] = {};
        float norm = 0;
        for (int dy = -radius; dy <= radius; ++dy) {
            for (int dx = -radius; dx <= radius; ++dx) {
                int const y = reflect(static_cast<int>(row) + dy, height);
                int const x = reflect(static_cast<int>(col) + dx, width);
                float const w = weights(dy + radius, dx + radius);
                for (int c = 0; c < 3; ++c) {
                    rgb[c] += w * image(y, x, c);
                }
                norm += w;
            }
        }
        for (int c = 0; c < 3; ++c) {
            blurred(row, col, c) = rgb[c] / norm;
        }
    }
};

/// Denoises a depth map with a bilateral filter whose window ends where the map does.
template <class M>
struct Bilateral {
    Out<M, float, 2> smooth;
    In<M, float, 2> depth;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        Int<M> const top = math::max<Int<M>>(y - 2, 0);
        Int<M> const bottom = math::min<Int<M>>(y + 3, depth.extent(0));
        Int<M> const left = math::max<Int<M>>(x - 2, 0);
        Int<M> const right = math::min<Int<M>>(x + 3, depth.extent(1));
        float sum = 0;
        float weights = 0;
        for (Int<M> v = top; v < bottom; ++v) {
            for (Int<M> u = left; u < right; ++u) {
                auto const distance = static_cast<float>((v - y) * (v - y) + (u - x) * (u - x));
                float const step = depth(v, u) - depth(y, x);
                float const weight = math::exp(-0.2F * distance - 8 * step * step);
                sum += weight * depth(v, u);
                weights += weight;
            }
        }
        smooth(y, x) = sum / weights;
    }
};

/// The slope of terrain, by central differences inside and one-sided ones at the rim.
template <class M>
struct Slope {
    FERRY_FN void operator()(Int<M> r, Int<M> c, Out<M, double, 2> slope, In<M, double, 2> z) const {
        constexpr double spacing = 30;
        double dzdx;
        double dzdy;
        if (c == 0) {
            dzdx = (z(r, 1) - z(r, 0)) / spacing;
        } else if (c == z.extent(1) - 1) {
            dzdx = (z(r, c) - z(r, c - 1)) / spacing;
        } else {
            dzdx = (z(r, c + 1) - z(r, c - 1)) / (2 * spacing);
        }
        if (r == 0) {
            dzdy = (z(1, c) - z(0, c)) / spacing;
        } else if (r == z.extent(0) - 1) {
            dzdy = (z(r, c) - z(r - 1, c)) / spacing;
        } else {
            dzdy = (z(r + 1, c) - z(r - 1, c)) / (2 * spacing);
        }
        slope(r, c) = 100 * math::sqrt(dzdx * dzdx + dzdy * dzdy);
    }
};

/// A step of heat conduction in a block whose faces keep their temperatures.
template <class M>
struct Heat {
    FERRY_FN void operator()(Int<M> i, Int<M> j, Int<M> k, Out<M, double, 3> next, In<M, double, 3> t) const {
        if (i == 0 || j == 0 || k == 0 || i == t.extent(0) - 1 || j == t.extent(1) - 1 || k == t.extent(2) - 1) {
            next(i, j, k) = t(i, j, k);
            return;
        }
        next(i, j, k) = t(i, j, k) + 0.1 * (t(i - 1, j, k) + t(i + 1, j, k) + t(i, j - 1, k) + t(i, j + 1, k) +
                                            t(i, j, k - 1) + t(i, j, k + 1) - 6 * t(i, j, k));
    }
};

/// Dilates a scanned volume: the brightest of the 27 voxels around each, leaving out those outside.
template <class M>
struct Dilate {
    FERRY_FN static bool contains(In<M, std::uint8_t, 3> const& volume, Int<M> z, Int<M> y, Int<M> x) {
        return z >= 0 && z < volume.extent(0) && y >= 0 && y < volume.extent(1) && x >= 0 && x < volume.extent(2);
    }

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, std::uint8_t, 3> dilated,
                             In<M, std::uint8_t, 3> volume) const {
        std::uint8_t brightest = 0;
        for (int dz = -1; dz <= 1; ++dz) {
            for (int dy = -1; dy <= 1; ++dy) {
                for (int dx = -1; dx <= 1; ++dx) {
                    if (!contains(volume, z + dz, y + dy, x + dx)) {
                        continue;
                    }
                    brightest = math::max(brightest, volume(z + dz, y + dy, x + dx));
                }
            }
        }
        dilated(z, y, x) = brightest;
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("seismogram, zero outside, captured")) {
        auto const trace = s.template output<float>(Vec{s.work() / 16});
        auto const reflectivity = s.template input<float>(trace.extent());
        auto const wavelet = s.template input<float>(Vec{25});
        s.measure([&](auto const& on) { each<Seismogram>(on, inside(trace.extent()), trace, reflectivity, wavelet); });
    }
    if (s.row("bytes: Sobel, clamped")) {
        Index const n = s.side(s.cells() / 24, 2);
        auto const dst = s.template output<std::uint8_t>(Vec{3 * n, 4 * n});
        auto const src = s.template input<std::uint8_t>(dst.extent());
        s.measure([&](auto const& on) { each<Sobel>(on, inside(dst.extent()), dst, src); });
    }
    if (s.row("RGB blur, mirrored")) {
        Index const n = s.side(s.work() / 24, 2);
        auto const blurred = s.template output<float>(Vec{n, n, 3});
        auto const image = s.template input<float>(blurred.extent());
        auto const weights = s.template input<float>(Vec{5, 5});
        s.measure([&](auto const& on) { each<Blur>(on, inside(Vec{n, n}), blurred, image, weights); });
    }
    if (s.row("bilateral, cut window, captured")) {
        auto const box = Vec<2>::all(s.side(s.work() / 60, 2));
        auto const smooth = s.template output<float>(box);
        auto const depth = s.template input<float>(box);
        s.measure([&](auto const& on) { each<Bilateral>(on, inside(box), smooth, depth); });
    }
    if (s.row("terrain slope, one-sided")) {
        auto const box = Vec<2>::all(s.side(s.cells() / 2, 2));
        auto const slope = s.template output<double>(box);
        auto const z = s.template input<double>(box);
        s.measure([&](auto const& on) { each<Slope>(on, inside(box), slope, z); });
    }
    if (s.row("heat in a block, fixed walls")) {
        auto const box = Vec<3>::all(s.side(s.cells(), 3));
        auto const next = s.template output<double>(box);
        auto const t = s.template input<double>(box);
        s.measure([&](auto const& on) { each<Heat>(on, inside(box), next, t); });
    }
    if (s.row("bytes: dilation of a volume")) {
        auto const box = Vec<3>::all(s.side(s.work() / 12, 3));
        auto const dilated = s.template output<std::uint8_t>(box);
        auto const volume = s.template input<std::uint8_t>(box);
        s.measure([&](auto const& on) { each<Dilate>(on, inside(box), dilated, volume); });
    }
}

} // namespace apps::tuning::boundaries::clamping
