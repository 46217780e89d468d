// Texels, their formats, and how they are sampled.
#pragma once

#include <ferry/core/vec.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {

/// How a sample is made from texels.
enum class Filter {
    nearest, ///< The texel that contains the coordinate.
    linear,  ///< A weighted mean of the nearest 2, 4 or 8 texels, whose centres lie at halves.
};

/// What a sample outside the image gives.
enum class Address {
    clamp,  ///< The texel at the edge.
    border, ///< Zero.
    wrap,   ///< The image repeats.
    mirror, ///< The image repeats, every other copy reversed.
};

/// How a kernel samples an image.
struct Sampler {
    Filter filter = Filter::nearest;  ///< How texels are combined.
    Address address = Address::clamp; ///< What lies outside, in every dimension.
    bool normalised = false;          ///< Whether coordinates run from 0 to 1, and not from 0 to the extent.
};

/// A texel of `N` channels, 2 or 4.
template <class Channel, int N>
struct alignas(N == 2 || N == 4 ? sizeof(Channel) * static_cast<std::size_t>(N) : alignof(Channel)) Texel {
    Channel channels[static_cast<std::size_t>(N)]; ///< In the order of memory.

    /// One channel.
    FERRY_FN constexpr Channel& operator[](int channel) { return channels[channel]; }
    /// One channel.
    FERRY_FN constexpr Channel operator[](int channel) const { return channels[channel]; }

    /// Whether all channels are equal.
    FERRY_FN friend constexpr bool operator==(Texel const& a, Texel const& b) {
        bool equal = true;
        for (int c = 0; c < N; ++c) {
            equal = equal && a[c] == b[c];
        }
        return equal;
    }
};

namespace detail {

template <class T>
struct TexelTraits {
    using Channel = T;
    static constexpr int channels = 1;
    template <class Other>
    using With = Other;
};

template <class C, int N>
struct TexelTraits<Texel<C, N>> {
    using Channel = C;
    static constexpr int channels = N == 1 ? 0 : N;
    template <class Other>
    using With = Texel<Other, N>;
};

struct TexelFormat {
    enum class Kind { signedInteger, unsignedInteger, floating };
    Kind kind = Kind::floating;
    int channelBytes = 4;
    int channels = 1;

    Index bytes() const { return Index{channelBytes} * channels; }
};

} // namespace detail
} // namespace ferry::inline FERRY_DETAIL_ABI
