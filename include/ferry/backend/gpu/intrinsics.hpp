// The instructions that core/intrinsics.hpp declares.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/api.hpp>
#include <ferry/core/intrinsics.hpp>

#if FERRY_DETAIL_DEVICE_PASS

#ifndef __HIP__
#define FERRY_DETAIL_SCOPED(nvidia, amd, ...)                                                                          \
    (scope == Scope::block    ? ::nvidia##_block(__VA_ARGS__)                                                          \
     : scope == Scope::device ? ::nvidia(__VA_ARGS__)                                                                  \
                              : ::nvidia##_system(__VA_ARGS__))
#else
#define FERRY_DETAIL_SCOPED(nvidia, amd, ...)                                                                          \
    (scope == Scope::block    ? amd(__VA_ARGS__, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP)                       \
     : scope == Scope::device ? amd(__VA_ARGS__, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)                           \
                              : amd(__VA_ARGS__, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM))
#endif

// GPUs without texture units, such as gfx942, keep images in plain memory and never get here.
#if defined(__HIP_NO_IMAGE_SUPPORT) && __HIP_NO_IMAGE_SUPPORT
#define FERRY_DETAIL_TEXTURES 0
#else
#define FERRY_DETAIL_TEXTURES 1
#endif

namespace ferry::detail {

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
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicAdd, __hip_atomic_fetch_add, at, operand));
    } else if constexpr (Op == AtomicOp::min) {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicMin, __hip_atomic_fetch_min, at, operand));
    } else if constexpr (Op == AtomicOp::max) {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicMax, __hip_atomic_fetch_max, at, operand));
    } else if constexpr (Op == AtomicOp::exchange) {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicExch, __hip_atomic_exchange, at, operand));
    } else if constexpr (Op == AtomicOp::bitAnd) {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicAnd, __hip_atomic_fetch_and, at, operand));
    } else if constexpr (Op == AtomicOp::bitOr) {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicOr, __hip_atomic_fetch_or, at, operand));
    } else {
        return static_cast<T>(FERRY_DETAIL_SCOPED(atomicXor, __hip_atomic_fetch_xor, at, operand));
    }
}

template <class Bits>
FERRY_FN Bits gpuCompareExchange(Bits* place, Bits expected, Bits desired, Scope scope) {
#ifndef __HIP__
    return FERRY_DETAIL_SCOPED(atomicCAS, , place, expected, desired);
#else
    FERRY_DETAIL_SCOPED(, __hip_atomic_compare_exchange_strong, place, &expected, desired, __ATOMIC_RELAXED);
    return expected;
#endif
}

template <int Rank, class Channel>
FERRY_FN void gpuSample([[maybe_unused]] std::uint64_t texture, [[maybe_unused]] float const (&at)[3],
                        Channel (&result)[4]) {
    using Four = std::conditional_t<std::same_as<Channel, float>, float4,
                                    std::conditional_t<std::same_as<Channel, int>, int4, uint4>>;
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
#else
// AMD's surfaces move channels and not bytes, so the type has to be the image's own.
template <class T>
using SurfaceTexel = HIP_vector_type<typename TexelTraits<T>::Channel, TexelTraits<T>::channels>;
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
    return bitCast<T>(texel);
}

template <int Rank, class T>
FERRY_FN void gpuWriteTexel([[maybe_unused]] std::uint64_t surface, [[maybe_unused]] int const (&at)[3],
                            [[maybe_unused]] T const& value) {
#if FERRY_DETAIL_TEXTURES
    auto const texel = bitCast<SurfaceTexel<T>>(value);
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

} // namespace ferry::detail

#undef FERRY_DETAIL_SCOPED
#undef FERRY_DETAIL_TEXTURES
#endif
#endif
