// What kernels see of an image. Both types use the texture units where the image has them, and else plain memory.
#pragma once

#include <ferry/core/span.hpp>
#include <ferry/core/texel.hpp>
#include <ferry/kernel/math.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {

/// Exact access to the texels of an image. A texel written in a kernel can be read only by a later one.
template <class T, int Rank>
class ImageSpan {
    using Value = std::remove_const_t<T>;

public:
    /// \cond
    FERRY_FN ImageSpan(Span<T, Rank> const& memory, std::uint64_t surface, Vec<Rank> const& offset)
        : memory_(memory), surface_(surface), offset_(offset) {}
    /// \endcond

    /// Adds const to the texels.
    template <detail::AddsConst<T> U>
    FERRY_FN ImageSpan(ImageSpan<U, Rank> const& other) : ImageSpan(other.memory_, other.surface_, other.offset_) {}

    /// The number of texels in each dimension.
    FERRY_FN Vec<Rank> extent() const { return memory_.extent(); }
    /// Whether `position` is inside.
    FERRY_FN bool contains(Vec<Rank> const& position) const { return memory_.contains(position); }

    /// The texel at `position`.
    FERRY_FN Value read(Vec<Rank> const& position) const {
#if FERRY_DETAIL_GPU_PASS
        if (surface_ != 0) {
            return detail::gpuReadTexel<Rank, Value>(surface_, locate(position).at);
        }
#endif
        return memory_[position];
    }

    /// Sets the texel at `position`.
    FERRY_FN void write(Vec<Rank> const& position, Value const& value) const {
        static_assert(!std::is_const_v<T>, "ferry: these texels are const; take an ImageSpan<T, Rank> to write them");
#if FERRY_DETAIL_GPU_PASS
        if (surface_ != 0) {
            detail::gpuWriteTexel<Rank>(surface_, locate(position).at, value);
            return;
        }
#endif
        memory_[position] = value;
    }

    /// Sets an integer texel from a number of another type. Fails like an assertion where it cannot hold the value.
    template <Number U>
        requires(detail::WholeNumber<Value> && !std::same_as<U, Value>)
    FERRY_FN void write(Vec<Rank> const& position, U value) const {
        write(position, detail::exactly<Value>(value, "ImageSpan::write"));
    }

private:
    template <class, int>
    friend class ImageSpan;

    struct Coordinates {
        int at[3];
    };

    FERRY_FN Coordinates locate(Vec<Rank> const& position) const {
#ifdef FERRY_CHECK_BOUNDS
        if (!contains(position)) {
            detail::failIndex(position, extent());
        }
#endif
        Coordinates result{};
        for (int d = 0; d < Rank; ++d) {
            result.at[Rank - 1 - d] = static_cast<int>(offset_[d] + position[d]);
        }
        return result;
    }

    Span<T, Rank> memory_;
    std::uint64_t surface_;
    Vec<Rank> offset_;
};

/// An image with a sampler, whose samples have type `T`. Made by passing `sampled` or `sampledAsFloat` to a kernel.
template <class T, int Rank>
class Texture {
    using Channel = typename detail::TexelTraits<T>::Channel;
    static constexpr int channels = detail::TexelTraits<T>::channels;

public:
    /// \cond
    Texture(void const* memory, std::uint64_t texture, Vec<Rank> const& extent, Sampler const& sampler,
            detail::TexelFormat const& stored)
        : memory_(memory), texture_(texture), extent_(extent), sampler_(sampler), stored_(stored) {}
    /// \endcond

    /// The number of texels in each dimension.
    FERRY_FN Vec<Rank> extent() const { return extent_; }

    /// The sample at one coordinate per dimension, slowest first like every position. Texel `i` reaches from `i` to
    /// `i + 1`, before any normalisation.
    template <Number... C>
    FERRY_FN T operator()(C... coordinates) const {
        static_assert(sizeof...(C) == Rank, "ferry: wrong rank: give one coordinate for each dimension of the image");
        float const at[] = {static_cast<float>(coordinates)...};
#if FERRY_DETAIL_GPU_PASS
        if (texture_ != 0) {
            return byHardware(at);
        }
#endif
        return bySoftware(at);
    }

private:
    struct Channels {
        Channel value[static_cast<std::size_t>(channels)];
    };

#if FERRY_DETAIL_GPU_PASS
    FERRY_FN T byHardware(float const* at) const {
        using Wide = std::conditional_t<std::same_as<Channel, float>, float,
                                        std::conditional_t<std::is_signed_v<Channel>, int, unsigned>>;
        float fastestFirst[3]{};
        for (int d = 0; d < Rank; ++d) {
            fastestFirst[Rank - 1 - d] = at[d];
            if (sampler_.normalised && sampler_.filter == Filter::nearest) {
                // Hardware cuts normalised coordinates short, and now and then picks the neighbour: aim at the centre.
                Index const texel = address(static_cast<Index>(math::floor(inTexels(at[d], d))), extent_[d]);
                fastestFirst[Rank - 1 - d] = (static_cast<float>(texel) + 0.5F) / static_cast<float>(extent_[d]);
            }
        }
        Wide wide[4];
        detail::gpuSample<Rank>(texture_, fastestFirst, wide);
        Channels result;
        for (int c = 0; c < channels; ++c) {
            result.value[c] = static_cast<Channel>(wide[c]);
        }
        return detail::bitCast<T>(result);
    }
#endif

    FERRY_FN double inTexels(float coordinate, int dimension) const {
        double const scaled =
            static_cast<double>(coordinate) * static_cast<double>(sampler_.normalised ? extent_[dimension] : 1);
        return math::isnan(scaled) ? 0 : math::clamp(scaled, -0x1p52, 0x1p52);
    }

    /// The lowest texel that a sample reads. `weight` is set to the share of the next one.
    FERRY_FN Index firstTexel(float coordinate, int dimension, bool linear, float& weight) const {
#if FERRY_DETAIL_SYCL_PASS // whose devices may lack double, so the exact product is held as the sum of two floats
        auto const scale = static_cast<float>(sampler_.normalised ? extent_[dimension] : 1);
        float const high = math::isnan(coordinate) ? 0 : math::clamp(coordinate * scale, -0x1p52F, 0x1p52F);
        float const low = math::fabs(coordinate * scale) < 0x1p52F ? math::fma(coordinate, scale, -high) : 0;
        float const whole = math::floor(high);
        float const carry = high == whole ? math::floor(low) : 0;
        float const fraction = (high - whole) + (low - carry);
        bool const before = linear && fraction < 0.5F;
        weight = fraction + (before ? 0.5F : -0.5F);
        return static_cast<Index>(whole) + static_cast<Index>(carry) - (before ? 1 : 0);
#else
        double const x = inTexels(coordinate, dimension) - (linear ? 0.5 : 0);
        weight = static_cast<float>(x - math::floor(x));
        return static_cast<Index>(math::floor(x));
#endif
    }

    /// The texel that stands for number `i` of `count`, or -1 for the border.
    FERRY_FN Index address(Index i, Index count) const {
        if (i >= 0 && i < count) {
            return i;
        }
        if (sampler_.address == Address::border || sampler_.address == Address::clamp) {
            return sampler_.address == Address::border ? -1 : i < 0 ? 0 : count - 1;
        }
        Index const period = sampler_.address == Address::wrap ? count : 2 * count;
        Index const folded = (i % period + period) % period;
        return folded < count ? folded : period - 1 - folded;
    }

    template <class Stored>
    FERRY_FN float normalise(Index at, float largest) const {
        return math::max(static_cast<float>(static_cast<Stored const*>(memory_)[at]) / largest, -1.0F);
    }

    FERRY_FN Channel load(Index at) const {
        if constexpr (std::same_as<Channel, float>) {
            if (stored_.kind == detail::TexelFormat::Kind::unsignedInteger) {
                return stored_.channelBytes == 1 ? normalise<std::uint8_t>(at, 255)
                                                 : normalise<std::uint16_t>(at, 65535);
            }
            if (stored_.kind == detail::TexelFormat::Kind::signedInteger) {
                return stored_.channelBytes == 1 ? normalise<std::int8_t>(at, 127) : normalise<std::int16_t>(at, 32767);
            }
        }
        return static_cast<Channel const*>(memory_)[at];
    }

    FERRY_FN Channels fetch(Vec<Rank> position) const {
        Channels result{};
        for (int d = 0; d < Rank; ++d) {
            position[d] = address(position[d], extent_[d]);
            if (position[d] < 0) {
                return result;
            }
        }
        for (int c = 0; c < channels; ++c) {
            result.value[c] = load(detail::flatten(position, extent_) * channels + c);
        }
        return result;
    }

    FERRY_FN T bySoftware(float const* at) const {
        bool const linear = sampler_.filter == Filter::linear;
        Vec<Rank> first;
        float weight[static_cast<std::size_t>(Rank)];
        for (int d = 0; d < Rank; ++d) {
            first[d] = firstTexel(at[d], d, linear, weight[d]);
        }
        if constexpr (std::same_as<Channel, float>) {
            if (linear) {
                Channels sum{};
                for (int corner = 0; corner < 1 << Rank; ++corner) {
                    Vec<Rank> position = first;
                    float share = 1;
                    for (int d = 0; d < Rank; ++d) {
                        position[d] += corner >> d & 1;
                        share *= (corner >> d & 1) != 0 ? weight[d] : 1 - weight[d];
                    }
                    Channels const texel = share != 0 ? fetch(position) : Channels{};
                    for (int c = 0; c < channels; ++c) {
                        sum.value[c] += share * texel.value[c];
                    }
                }
                return detail::bitCast<T>(sum);
            }
        }
        return detail::bitCast<T>(fetch(first));
    }

    void const* memory_;
    std::uint64_t texture_;
    Vec<Rank> extent_;
    Sampler sampler_;
    detail::TexelFormat stored_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI
