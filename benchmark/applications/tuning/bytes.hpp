// Kernels on integers of 8 and 16 bits.
#pragma once

#include "common.hpp"

#include <cstdint>

namespace apps::tuning::bytes {

template <class M>
struct Blur {
    FERRY_FN void operator()(Int<M> i, Int<M> j, Out<M, std::uint8_t, 2> out, In<M, std::uint8_t, 2> in) const {
        int sum = 8;
        for (int di = -1; di <= 1; ++di) {
            sum += (di == 0 ? 2 : 1) * (in(i + di, j - 1) + 2 * in(i + di, j) + in(i + di, j + 1));
        }
        out(i, j) = static_cast<std::uint8_t>(sum / 16);
    }
};

struct Pixel {
    using Scalar = std::uint8_t;
    std::uint8_t red, green, blue;
};

template <class M>
struct Grey {
    FERRY_FN void operator()(Int<M> i, Out<M, std::uint8_t> grey, In<M, Pixel> image) const {
        grey(i) = static_cast<std::uint8_t>((77 * image(i).red + 150 * image(i).green + 29 * image(i).blue) >> 8);
    }
};

/// Marks what moves in a frame of video, against sigma-delta estimates of the background and of its noise.
template <class M>
struct DetectMotion {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, std::uint8_t, 2> moving, Out<M, std::uint8_t, 2> background,
                             Out<M, std::uint8_t, 2> noise, In<M, std::uint8_t, 2> frame) const {
        auto const towards = [](int from, int to) { return from + (from < to) - (from > to); };
        background(y, x) = static_cast<std::uint8_t>(towards(background(y, x), frame(y, x)));
        int const change = ferry::math::abs(frame(y, x) - background(y, x));
        noise(y, x) = static_cast<std::uint8_t>(ferry::math::clamp(towards(noise(y, x), 3 * change), 2, 255));
        moving(y, x) = change > noise(y, x) ? 255 : 0;
    }
};

/// Decodes each block of 4 x 4 pixels of a video: scales its coefficients, transforms them, and adds the prediction.
template <class M>
struct DecodeBlock {
    Out<M, std::uint8_t, 2> picture;
    In<M, std::uint8_t, 2> prediction;
    In<M, std::int16_t, 3> levels;
    In<M, std::uint8_t> scales;

    FERRY_FN static void butterfly(int& a, int& b, int& c, int& d) {
        int const sum = a + c, difference = a - c;
        int const low = (b >> 1) - d, high = b + (d >> 1);
        a = sum + high;
        b = difference + low;
        c = difference - low;
        d = sum - high;
    }

    FERRY_FN void operator()(Int<M> row, Int<M> column) const {
        int block[4][4];
        for (int y = 0; y < 4; ++y) {
            for (int x = 0; x < 4; ++x) {
                block[y][x] = (levels(row, column, 4 * y + x) * scales(4 * y + x)) >> 12;
            }
            butterfly(block[y][0], block[y][1], block[y][2], block[y][3]);
        }
        for (int x = 0; x < 4; ++x) {
            butterfly(block[0][x], block[1][x], block[2][x], block[3][x]);
        }
        for (int y = 0; y < 4; ++y) {
            for (int x = 0; x < 4; ++x) {
                int const value = prediction(4 * row + y, 4 * column + x) + ((block[y][x] + 32) >> 6);
                picture(4 * row + y, 4 * column + x) = static_cast<std::uint8_t>(math::clamp(value, 0, 255));
            }
        }
    }
};

/// Merges the two reads of each fragment of DNA, one from either end. A byte has a base in two bits, and its quality.
template <class M>
struct MergeReads {
    FERRY_FN void operator()(Int<M> fragment, Int<M> position, Out<M, std::uint8_t, 2> merged,
                             In<M, std::uint8_t, 2> forward, In<M, std::uint8_t, 2> reverse) const {
        constexpr int worst = 2, best = 63;
        int const one = forward(fragment, position), other = reverse(fragment, reverse.extent(1) - 1 - position);
        int const oneBase = one & 3, otherBase = 3 - (other & 3);
        int const oneQuality = one >> 2, otherQuality = other >> 2;
        int const base = oneQuality >= otherQuality ? oneBase : otherBase;
        int const quality = oneBase == otherBase ? oneQuality + otherQuality : math::abs(oneQuality - otherQuality);
        merged(fragment, position) = static_cast<std::uint8_t>(math::clamp(quality, worst, best) << 2 | base);
    }
};

/// The two parity blocks of each stripe of a RAID 6 array. The second is a polynomial over GF(256).
template <class M>
struct Parity {
    FERRY_FN void operator()(Int<M> stripe, Int<M> byte, Out<M, std::uint8_t, 2> p, Out<M, std::uint8_t, 2> q,
                             In<M, std::uint8_t, 3> data) const {
        std::uint8_t plain = 0;
        std::uint8_t weighted = 0;
        for (Int<M> disk = data.extent(1) - 1; disk >= 0; --disk) {
            std::uint8_t const value = data(stripe, disk, byte);
            plain ^= value;
            weighted = static_cast<std::uint8_t>((weighted << 1) ^ ((weighted & 0x80) != 0 ? 0x1d : 0) ^ value);
        }
        p(stripe, byte) = plain;
        q(stripe, byte) = weighted;
    }
};

/// Adds a shortcut to a layer of a network of 8 bits, each with its own scale and zero, and cuts off what is negative.
template <class M>
struct AddShortcut {
    FERRY_FN void operator()(Int<M> pixel, Int<M> channel, Out<M, std::int8_t, 2> result, In<M, std::int8_t, 2> layer,
                             In<M, std::int8_t, 2> shortcut, In<M, std::uint8_t> layerScale,
                             In<M, std::int16_t> bias) const {
        constexpr int layerZero = -7, shortcutZero = -90, resultZero = -110, shortcutScale = 181, shift = 9;
        int const sum = (layer(pixel, channel) - layerZero) * (256 + layerScale(channel)) +
                        (shortcut(pixel, channel) - shortcutZero) * shortcutScale + bias(channel);
        int const level = resultZero + ((sum + (1 << (shift - 1))) >> shift);
        result(pixel, channel) = static_cast<std::int8_t>(math::clamp(level, resultZero, 127));
    }
};

/// Writes each three bytes as four letters of an alphabet of 64.
template <class M>
struct Base64 {
    Out<M, std::uint8_t> text;
    In<M, std::uint8_t> data, alphabet;

    FERRY_FN void operator()(Int<M> group) const {
        int const bits = (data(3 * group) << 16) | (data(3 * group + 1) << 8) | data(3 * group + 2);
        for (int k = 0; k < 4; ++k) {
            text(4 * group + k) = alphabet((bits >> (18 - 6 * k)) & 63);
        }
    }
};

/// Applies Paeth's filter to the rows of an RGB image, as a PNG encoder does before it compresses them.
template <class M>
struct Paeth {
    static constexpr int channels = 3;

    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, std::uint8_t, 2> filtered, In<M, std::uint8_t, 2> image) const {
        int const left = x >= channels ? image(y, x - channels) : 0;
        int const above = y > 0 ? image(y - 1, x) : 0;
        int const corner = x >= channels && y > 0 ? image(y - 1, x - channels) : 0;
        int const estimate = left + above - corner;
        int const toLeft = math::abs(estimate - left), toAbove = math::abs(estimate - above);
        int const toCorner = math::abs(estimate - corner);
        int predicted = corner;
        if (toLeft <= toAbove && toLeft <= toCorner) {
            predicted = left;
        } else if (toAbove <= toCorner) {
            predicted = above;
        }
        filtered(y, x) = static_cast<std::uint8_t>(image(y, x) - predicted);
    }
};

/// Splits the rows of an image into two bands by the reversible 5/3 wavelet, with mirrored edges.
template <class M>
struct Wavelet : MixedShapes {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, std::int16_t, 2> low, Out<M, std::int16_t, 2> high,
                             In<M, std::uint8_t, 2> image) const {
        auto const detail = [&](Int<M> at) {
            Int<M> const after = math::min<Int<M>>(2 * at + 2, image.extent(1) - 2);
            return image(y, 2 * at + 1) - ((image(y, 2 * at) + image(y, after)) >> 1);
        };
        int const own = detail(x);
        int const before = x > 0 ? detail(x - 1) : own;
        high(y, x) = static_cast<std::int16_t>(own);
        low(y, x) = static_cast<std::int16_t>(image(y, 2 * x) + ((before + own + 2) >> 2));
    }
};

/// Mixes a frame of each telephone call with an announcement, and compresses it to bytes by the mu-law.
template <class M>
struct EncodeCalls {
    FERRY_FN void operator()(Int<M> call, Int<M> sample, Out<M, std::uint8_t, 2> encoded, In<M, std::int16_t, 2> voice,
                             In<M, std::int16_t> announcement, In<M, std::uint8_t> volume) const {
        constexpr int bias = 132, loudest = 32767;
        int const mixed = voice(call, sample) * volume(call) / 256 + announcement(sample) / 8;
        int const magnitude = math::min(math::abs(mixed) + bias, loudest);
        int segment = 0;
        for (int limit = 256; limit <= loudest; limit *= 2) {
            segment += magnitude >= limit ? 1 : 0;
        }
        int const sign = mixed < 0 ? 128 : 0, step = (magnitude >> (segment + 3)) & 15;
        encoded(call, sample) = static_cast<std::uint8_t>(~(sign | segment << 4 | step));
    }
};

/// Evens out the pixels of a thermal camera, and replaces each dead one by the median of its four neighbours.
template <class M>
struct ThermalCamera {
    Out<M, std::uint16_t, 2> image;
    In<M, std::uint16_t, 2> raw;
    In<M, std::int16_t, 2> offset;
    In<M, std::uint8_t, 2> gain;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr int weakest = 3;
        auto const corrected = [&](Int<M> j, Int<M> i) {
            return math::clamp(raw(j, i) * (384 + gain(j, i)) / 512 + offset(j, i) / 16, 0, 65535);
        };
        int level = corrected(y, x);
        if (gain(y, x) < weakest) {
            int const a = corrected(y, x - 1), b = corrected(y, x + 1);
            int const c = corrected(y - 1, x), d = corrected(y + 1, x);
            level = (math::max(math::min(a, b), math::min(c, d)) + math::min(math::max(a, b), math::max(c, d))) / 2;
        }
        image(y, x) = static_cast<std::uint16_t>(level);
    }
};

/// The green plane of a Bayer sensor, interpolated along edges rather than across them.
template <class M>
struct Demosaic {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, std::uint16_t, 2> green, In<M, std::uint16_t, 2> raw) const {
        if ((x + y) % 2 == 1) {
            green(y, x) = raw(y, x);
            return;
        }
        int const across = ferry::math::abs(raw(y, x - 1) - raw(y, x + 1));
        int const down = ferry::math::abs(raw(y - 1, x) - raw(y + 1, x));
        int const sum = across < down ? raw(y, x - 1) + raw(y, x + 1) : raw(y - 1, x) + raw(y + 1, x);
        green(y, x) = static_cast<std::uint16_t>((sum + 1) / 2);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("blur of bytes")) {
        auto const box = Vec<2>::all(s.side(4 * s.cells(), 2));
        auto const out = s.template output<std::uint8_t>(box);
        auto const in = s.template input<std::uint8_t>(box);
        s.measure([&](auto const& on) { each<Blur>(on, inside(box, 1), out, in); });
    }
    if (s.row("bytes: colour to grey")) {
        auto const grey = s.template output<std::uint8_t>(Vec{3 * s.cells()});
        auto const image = s.template input<Pixel>(grey.extent());
        s.measure([&](auto const& on) { each<Grey>(on, inside(grey.extent()), grey, image); });
    }
    if (s.row("bytes: motion detection")) {
        auto const frame = s.template input<std::uint8_t>(Vec<2>::all(s.side(s.cells(), 2)));
        auto const plane = [&] { return s.template output<std::uint8_t>(frame.extent()); };
        auto const moving = plane(), mean = plane(), noise = plane();
        s.measure([&](auto const& on) { each<DetectMotion>(on, inside(frame.extent()), moving, mean, noise, frame); });
    }
    if (s.row("bytes: decoding video, captured")) {
        Index const n = s.side(s.cells() / 8, 2);
        Vec const blocks{n, 7 * n / 4};
        auto const picture = s.template output<std::uint8_t>(Vec{4 * blocks[0], 4 * blocks[1]});
        auto const prediction = s.template input<std::uint8_t>(picture.extent());
        auto const levels = s.template input<std::int16_t>(Vec{blocks[0], blocks[1], 16});
        auto const scales = s.template input<std::uint8_t>(Vec{16});
        s.measure([&](auto const& on) { each<DecodeBlock>(on, inside(blocks), picture, prediction, levels, scales); });
    }
    if (s.row("bytes: merging reads of DNA")) {
        constexpr int bases = 151;
        Vec const box{3 * s.cells() / bases, bases};
        auto const merged = s.template output<std::uint8_t>(box);
        auto const forward = s.template input<std::uint8_t>(box), reverse = s.template input<std::uint8_t>(box);
        s.measure([&](auto const& on) { each<MergeReads>(on, inside(box), merged, forward, reverse); });
    }
    if (s.row("bytes: parity of six disks")) {
        constexpr int block = 4096;
        Index const stripes = 3 * s.cells() / 2 / block;
        auto const p = s.template output<std::uint8_t>(Vec{stripes, block});
        auto const q = s.template output<std::uint8_t>(p.extent());
        auto const data = s.template input<std::uint8_t>(Vec{stripes, 6, block});
        s.measure([&](auto const& on) { each<Parity>(on, inside(p.extent()), p, q, data); });
    }
    if (s.row("bytes: a network's shortcut")) {
        constexpr int channels = 96;
        Vec const box{2 * s.cells() / channels, channels};
        auto const result = s.template output<std::int8_t>(box);
        auto const layer = s.template input<std::int8_t>(box), shortcut = s.template input<std::int8_t>(box);
        auto const scale = s.template input<std::uint8_t>(Vec{channels});
        auto const bias = s.template input<std::int16_t>(Vec{channels});
        s.measure([&](auto const& on) { each<AddShortcut>(on, inside(box), result, layer, shortcut, scale, bias); });
    }
    if (s.row("bytes: Base64, captured")) {
        Index const groups = s.cells();
        auto const text = s.template output<std::uint8_t>(Vec{4 * groups});
        auto const data = s.template input<std::uint8_t>(Vec{3 * groups});
        auto const alphabet = s.template input<std::uint8_t>(Vec{64});
        s.measure([&](auto const& on) { each<Base64>(on, inside(Vec{groups}), text, data, alphabet); });
    }
    if (s.row("bytes: Paeth's filter")) {
        Index const n = s.side(s.cells(), 2);
        Vec const box{n, Paeth<ByHand>::channels * n};
        auto const filtered = s.template output<std::uint8_t>(box);
        auto const image = s.template input<std::uint8_t>(box);
        s.measure([&](auto const& on) { each<Paeth>(on, inside(box), filtered, image); });
    }
    if (s.row("bytes to 16 bits: a wavelet")) {
        Index const n = s.side(2 * s.cells(), 2);
        auto const low = s.template output<std::int16_t>(Vec{n, n / 2});
        auto const high = s.template output<std::int16_t>(low.extent());
        auto const image = s.template input<std::uint8_t>(Vec{n, n});
        s.measure([&](auto const& on) { each<Wavelet>(on, inside(low.extent()), low, high, image); });
    }
    if (s.row("16 bits to bytes: telephone calls")) {
        constexpr int samples = 160;
        Vec const box{2 * s.cells() / samples, samples};
        auto const encoded = s.template output<std::uint8_t>(box);
        auto const voice = s.template input<std::int16_t>(box);
        auto const announcement = s.template input<std::int16_t>(Vec{samples});
        auto const volume = s.template input<std::uint8_t>(Vec{box[0]});
        s.measure([&](auto const& on) { each<EncodeCalls>(on, inside(box), encoded, voice, announcement, volume); });
    }
    if (s.row("16 bits: a thermal camera, captured")) {
        Index const n = s.side(s.cells() / 20, 2);
        Vec const box{4 * n, 5 * n};
        auto const image = s.template output<std::uint16_t>(box);
        auto const raw = s.template input<std::uint16_t>(box);
        auto const offset = s.template input<std::int16_t>(box);
        auto const gain = s.template input<std::uint8_t>(box);
        s.measure([&](auto const& on) { each<ThermalCamera>(on, inside(box, 1), image, raw, offset, gain); });
    }
    if (s.row("16-bit integers: demosaicing")) {
        auto const green = s.template output<std::uint16_t>(Vec<2>::all(s.side(2 * s.cells(), 2)));
        auto const raw = s.template input<std::uint16_t>(green.extent());
        s.measure([&](auto const& on) { each<Demosaic>(on, inside(raw.extent(), 1), green, raw); });
    }
}

} // namespace apps::tuning::bytes
