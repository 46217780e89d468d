// The instructions for images that core/intrinsics.hpp declares.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/api.hpp>
#include <ferry/core/intrinsics.hpp>
#include <ferry/core/texel.hpp>

#if FERRY_DETAIL_DEVICE_PASS

// GPUs without texture units, such as gfx942, keep images in plain memory and never get here.
#if defined(__HIP_NO_IMAGE_SUPPORT) && __HIP_NO_IMAGE_SUPPORT
#define FERRY_DETAIL_TEXTURES 0
#else
#define FERRY_DETAIL_TEXTURES 1
#endif

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Four channels of 32 bits, as texture units give and take them.
template <class Channel>
using WideTexel = std::conditional_t<std::same_as<Channel, float>, float4,
                                     std::conditional_t<std::is_signed_v<Channel>, int4, uint4>>;

template <int Rank, class Channel>
FERRY_FN void gpuSample([[maybe_unused]] std::uint64_t texture, [[maybe_unused]] float const (&at)[3],
                        Channel (&result)[4]) {
    using Four = WideTexel<Channel>;
    Four texel{};
#if FERRY_DETAIL_TEXTURES
    auto const object = bitCast<FERRY_DETAIL_API(TextureObject_t)>(texture);
    if constexpr (Rank == 1) {
#ifndef __HIP__ // tex1D samples the edge of the only row, where linear filtering mixes in half of the border
        texel = tex2D<Four>(object, at[0], 0.5F);
#else
        texel = tex1D<Four>(object, at[0]);
#endif
    } else if constexpr (Rank == 2) {
        texel = tex2D<Four>(object, at[0], at[1]);
    } else {
        texel = tex3D<Four>(object, at[0], at[1], at[2]);
    }
#endif
    result[0] = texel.x;
    result[1] = texel.y;
    result[2] = texel.z;
    result[3] = texel.w;
}

#ifndef __HIP__
// In PTX, since clang 19 lacks CUDA's functions for surfaces. A texel is up to four words, %0 to %3.
#define FERRY_DETAIL_SURFACE_LOAD(form, place, texel) "suld.b." form ".trap " texel ", " place ";"
#define FERRY_DETAIL_SURFACE_STORE(form, place, texel) "sust.b." form ".trap " place ", " texel ";"
#define FERRY_DETAIL_SURFACE_ASM(text)                                                                                 \
    asm volatile(text                                                                                                  \
                 : "+r"(words[0]), "+r"(words[1]), "+r"(words[2]), "+r"(words[3])                                      \
                 : "l"(surface), "r"(at[0] * static_cast<int>(sizeof(T))), "r"(at[1]), "r"(at[2]))
#define FERRY_DETAIL_SURFACE_BY_SIZE(access, geometry, place)                                                          \
    if constexpr (sizeof(T) == 1) {                                                                                    \
        FERRY_DETAIL_SURFACE_ASM(access(geometry ".b8", place, "{%0}"));                                               \
    } else if constexpr (sizeof(T) == 2) {                                                                             \
        FERRY_DETAIL_SURFACE_ASM(access(geometry ".b16", place, "{%0}"));                                              \
    } else if constexpr (sizeof(T) == 4) {                                                                             \
        FERRY_DETAIL_SURFACE_ASM(access(geometry ".b32", place, "{%0}"));                                              \
    } else if constexpr (sizeof(T) == 8) {                                                                             \
        FERRY_DETAIL_SURFACE_ASM(access(geometry ".v2.b32", place, "{%0, %1}"));                                       \
    } else {                                                                                                           \
        FERRY_DETAIL_SURFACE_ASM(access(geometry ".v4.b32", place, "{%0, %1, %2, %3}"));                               \
    }
#define FERRY_DETAIL_SURFACE(access)                                                                                   \
    if constexpr (Rank == 1) {                                                                                         \
        FERRY_DETAIL_SURFACE_BY_SIZE(access, "1d", "[%4, {%5}]")                                                       \
    } else if constexpr (Rank == 2) {                                                                                  \
        FERRY_DETAIL_SURFACE_BY_SIZE(access, "2d", "[%4, {%5, %6}]")                                                   \
    } else {                                                                                                           \
        FERRY_DETAIL_SURFACE_BY_SIZE(access, "3d", "[%4, {%5, %6, %7, %7}]")                                           \
    }

template <int Rank, class T>
FERRY_FN T gpuReadTexel(std::uint64_t surface, int const (&at)[3]) {
    std::uint32_t words[4]{};
    FERRY_DETAIL_SURFACE(FERRY_DETAIL_SURFACE_LOAD)
    T value;
    __builtin_memcpy(&value, words, sizeof(T));
    return value;
}

template <int Rank, class T>
FERRY_FN void gpuWriteTexel(std::uint64_t surface, int const (&at)[3], T const& value) {
    std::uint32_t words[4]{};
    __builtin_memcpy(words, &value, sizeof(T));
    FERRY_DETAIL_SURFACE(FERRY_DETAIL_SURFACE_STORE)
}

#undef FERRY_DETAIL_SURFACE
#undef FERRY_DETAIL_SURFACE_BY_SIZE
#undef FERRY_DETAIL_SURFACE_ASM
#undef FERRY_DETAIL_SURFACE_STORE
#undef FERRY_DETAIL_SURFACE_LOAD
#else
// AMD's surfaces move channels and not bytes, and convert them to the image's format. HIP takes only some of the narrow
// types, so all channels go as 32 bits.
template <class T>
using SurfaceTexel = WideTexel<typename TexelTraits<T>::Channel>;

template <class T>
FERRY_FN SurfaceTexel<T> toSurface(T const& value) {
    typename TexelTraits<T>::Channel channels[4]{};
    __builtin_memcpy(channels, &value, sizeof(T));
    using Wide = typename SurfaceTexel<T>::value_type;
    return {static_cast<Wide>(channels[0]), static_cast<Wide>(channels[1]), static_cast<Wide>(channels[2]),
            static_cast<Wide>(channels[3])};
}

template <class T>
FERRY_FN T fromSurface(SurfaceTexel<T> const& texel) {
    using Channel = typename TexelTraits<T>::Channel;
    Channel const channels[] = {static_cast<Channel>(texel.x), static_cast<Channel>(texel.y),
                                static_cast<Channel>(texel.z), static_cast<Channel>(texel.w)};
    T value;
    __builtin_memcpy(&value, channels, sizeof(T));
    return value;
}

template <int Rank, class T>
FERRY_FN T gpuReadTexel([[maybe_unused]] std::uint64_t surface, [[maybe_unused]] int const (&at)[3]) {
    SurfaceTexel<T> texel{};
#if FERRY_DETAIL_TEXTURES
    auto const object = bitCast<FERRY_DETAIL_API(SurfaceObject_t)>(surface);
    int const x = at[0] * static_cast<int>(sizeof(T));
    if constexpr (Rank == 1) {
        surf1Dread(&texel, object, x);
    } else if constexpr (Rank == 2) {
        surf2Dread(&texel, object, x, at[1]);
    } else {
        surf3Dread(&texel, object, x, at[1], at[2]);
    }
#endif
    return detail::fromSurface<T>(texel);
}

template <int Rank, class T>
FERRY_FN void gpuWriteTexel([[maybe_unused]] std::uint64_t surface, [[maybe_unused]] int const (&at)[3],
                            [[maybe_unused]] T const& value) {
#if FERRY_DETAIL_TEXTURES
    auto const texel = detail::toSurface(value);
    auto const object = bitCast<FERRY_DETAIL_API(SurfaceObject_t)>(surface);
    int const x = at[0] * static_cast<int>(sizeof(T));
    if constexpr (Rank == 1) {
        surf1Dwrite(texel, object, x);
    } else if constexpr (Rank == 2) {
        surf2Dwrite(texel, object, x, at[1]);
    } else {
        surf3Dwrite(texel, object, x, at[1], at[2]);
    }
#endif
}
#endif

} // namespace ferry::inline FERRY_DETAIL_ABI::detail

#undef FERRY_DETAIL_TEXTURES
#endif
#endif
