// What the threads of a block do together under CUDA and HIP.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/api.hpp>
#include <ferry/backend/gpu/launch_shape.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

using gpu::wave;

struct Threads {
    /// Whether groups of `width` threads may each take a path of their own, and shuffle there.
    FERRY_FN static constexpr bool divergesIn(int width) { return width <= wave; }

    __device__ __forceinline__ static unsigned inBlock() { return threadIdx.x; }
    __device__ __forceinline__ static void sync() { __syncthreads(); }

    template <class T>
    __device__ static T* shared() {
        __shared__ T memory;
        return &memory;
    }

    /// The caller's wave in a block of `Count` threads, or with `InWave` its group of so many.
    template <unsigned Count, bool InWave>
    struct Wave {
        __device__ static void sync() {
#ifndef __HIP__
            __syncwarp(activeMask());
#else // a wave runs in step, so only the order of its accesses is at stake
            __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
            __builtin_amdgcn_wave_barrier();
            __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#endif
        }

        template <bool Xor>
        __device__ static unsigned shuffle(unsigned word, int source) {
            constexpr int lanes = InWave ? static_cast<int>(Count) : wave;
#ifndef __HIP__
            return Xor ? __shfl_xor_sync(activeMask(), word, source, lanes)
                       : __shfl_sync(activeMask(), word, source, lanes);
#else
            return Xor ? __shfl_xor(word, source, lanes) : __shfl(word, source, lanes);
#endif
        }

        __device__ static std::uint64_t ballot(bool vote) {
#ifndef __HIP__
            return __ballot_sync(activeMask(), vote);
#else
            return __ballot(vote) >> (__lane_id() & wave);
#endif
        }

        __device__ static unsigned activeMask() {
            if constexpr (InWave && Count < wave) {
                return ((1U << Count) - 1) << (threadIdx.x % wave / Count * Count);
            } else {
                bool const whole = Count % wave == 0 || (Count > wave && threadIdx.x / wave != Count / wave);
                return whole ? ~0U : (1U << Count % wave) - 1;
            }
        }
    };
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
#endif
