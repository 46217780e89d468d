// The instructions that core/intrinsics.hpp declares.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/api.hpp>
#include <ferry/core/intrinsics.hpp>
#include <ferry/core/texel.hpp>

#if FERRY_DETAIL_DEVICE_PASS

// The vendor's own functions, and not the compiler's built-ins: on AMD only they know which instructions work on mapped
// and managed memory. HIP has none for a block, where those of the device serve.
#ifndef __HIP__
#define FERRY_DETAIL_IN_BLOCK(name) name##_block
#else
#define FERRY_DETAIL_IN_BLOCK(name) name
#endif
#if FERRY_DETAIL_DEVICE_ATOMICS_ONLY
#define FERRY_DETAIL_SCOPED(name, ...) ((void)scope, ::name(__VA_ARGS__))
#else
#define FERRY_DETAIL_SCOPED(name, ...)                                                                                 \
    (scope == Scope::system  ? ::name##_system(__VA_ARGS__)                                                            \
     : scope == Scope::block ? ::FERRY_DETAIL_IN_BLOCK(name)(__VA_ARGS__)                                              \
                             : ::name(__VA_ARGS__))
#endif

// GPUs without texture units, such as gfx942, keep images in plain memory and never get here.
#if defined(__HIP_NO_IMAGE_SUPPORT) && __HIP_NO_IMAGE_SUPPORT
#define FERRY_DETAIL_TEXTURES 0
#else
#define FERRY_DETAIL_TEXTURES 1
#endif

namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <class>
FERRY_FN void gpuTrap() {
#ifndef __HIP__
    __trap();
#else
    __builtin_trap();
#endif
}

template <class>
FERRY_FN void gpuFence(Scope scope) {
    if (scope == Scope::block) {
        __threadfence_block();
    } else if (scope == Scope::device) {
        __threadfence();
    } else {
        __threadfence_system();
    }
}

template <AtomicOp Op, class T>
FERRY_FN T gpuAtomic(T* place, T value, Scope scope) {
    using Unsigned = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
    constexpr bool keepsSign = std::is_signed_v<T> && (Op == AtomicOp::min || Op == AtomicOp::max);
    using Native = std::conditional_t<std::floating_point<T>, T,
                                      std::conditional_t<keepsSign, std::make_signed_t<Unsigned>, Unsigned>>;
    auto* const at = reinterpret_cast<Native*>(place);
    auto const operand = static_cast<Native>(value);
    if constexpr (Op == AtomicOp::add) {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicAdd, at, operand));
    } else if constexpr (Op == AtomicOp::min) {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicMin, at, operand));
    } else if constexpr (Op == AtomicOp::max) {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicMax, at, operand));
    } else if constexpr (Op == AtomicOp::exchange) {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicExch, at, operand));
    } else if constexpr (Op == AtomicOp::bitAnd) {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicAnd, at, operand));
    } else if constexpr (Op == AtomicOp::bitOr) {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicOr, at, operand));
    } else {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicXor, at, operand));
    }
}

template <class Bits>
FERRY_FN Bits gpuCompareExchange(Bits* place, Bits expected, Bits desired, Scope scope) {
    return FERRY_DETAIL_SCOPED(atomicCAS, place, expected, desired);
}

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
template <class T, std::size_t Bytes = sizeof(T)>
using SurfaceTexel = std::conditional_t<
    Bytes == 1, unsigned char,
    std::conditional_t<Bytes == 2, unsigned short,
                       std::conditional_t<Bytes == 4, unsigned, std::conditional_t<Bytes == 8, uint2, uint4>>>>;

template <class T>
FERRY_FN SurfaceTexel<T> toSurface(T const& value) {
    return detail::bitCast<SurfaceTexel<T>>(value);
}

template <class T>
FERRY_FN T fromSurface(SurfaceTexel<T> const& texel) {
    return detail::bitCast<T>(texel);
}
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
#endif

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

} // namespace ferry::inline FERRY_DETAIL_ABI::detail

#undef FERRY_DETAIL_IN_BLOCK
#undef FERRY_DETAIL_SCOPED
#undef FERRY_DETAIL_TEXTURES
#endif
#endif
