// A block on a GPU: one thread for each item. Collectives work in waves of 32 even where the hardware's have 64, so
// nothing depends on the wave size.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/api.hpp>
#include <ferry/backend/gpu/launch_shape.hpp>
#include <ferry/core/block.hpp>
#include <ferry/core/operators.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

using gpu::wave;

/// With `InWave` the items are no block but a group within one wave, whose other threads may be anywhere else.
template <class ItemShape, bool InWave = false>
class ThreadLanes {
public:
    using Items = ItemShape;
    static constexpr int slots = 1;
    static constexpr bool concurrent = true;
    template <int Width>
    static constexpr bool splitsInto = Width <= wave;

    __device__ static int item() {
        unsigned const thread = InWave ? threadIdx.x % count : threadIdx.x;
        __builtin_assume(thread < count);
        return static_cast<int>(thread);
    }

    FERRY_FN static int slot(Vec<Items::rank> const& /*item*/) { return 0; }

    template <Index... E, class F>
    __device__ __forceinline__ void visit(Shape<E...> shape, F& f) const {
        constexpr auto size = static_cast<unsigned>(Shape<E...>::size);
        constexpr unsigned rounds = (size + count - 1) / count;
        constexpr unsigned unrolled = lesser(rounds, 64U);
        auto const thread = static_cast<unsigned>(item());
#pragma unroll unrolled
        for (unsigned round = 0; round < rounds; ++round) {
            unsigned const first = round * count;
            if (first + count <= size || first + thread < size) {
                if constexpr (addsWithoutCarry<Shape<E...>>()) { // the round's part is then a constant
                    detail::callAt(f, unflatten(thread, shape.extent()) + unflatten(first, shape.extent()));
                } else {
                    detail::callAt(f, unflatten(first + thread, shape.extent()));
                }
            }
        }
    }

    template <int Rank, class F>
    __device__ __forceinline__ void visit(Vec<Rank> const& extent, F& f) const {
        for (Index n = item(), size = extent.product(); n < size; n += count) {
            detail::callAt(f, unflatten(n, extent));
        }
    }

    template <class S, class F>
    __device__ __forceinline__ void visitBelow(S shape, Vec<S::rank> const& limit, F& f) const {
        auto clipped = [&](Vec<S::rank> const& position) {
            if (isBelow(position, limit)) {
                detail::callAt(f, position);
            }
        };
        visit(shape, clipped);
    }

    template <int Width, class F>
    __device__ __forceinline__ void visitGroups(F const& f) const {
        f(ThreadLanes<Shape<Width>, true>{}, item() / Width);
    }

    __device__ bool leads() const { return item() == 0; }

    __device__ void sync(Location /*where*/) const {
        if constexpr (InWave) {
#ifndef __HIP__
            __syncwarp(activeMask());
#else // a wave runs in step, so only the order of its accesses is at stake
            __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
            __builtin_amdgcn_wave_barrier();
            __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#endif
        } else {
            __syncthreads();
        }
    }

    template <int Width, class T>
    __device__ T exchange(T const& value, int source) const {
        int const from = item() - item() % Width + source;
        if constexpr (Width <= wave) {
            return fromLane(value, from % wave);
        } else if constexpr (sizeof(T) > sizeof(uint4)) { // a piece at a time, since shared memory is small
            uint4 pieces[(sizeof(T) + 15) / 16]{};
            ::memcpy(pieces, __builtin_addressof(value), sizeof(T));
            for (uint4& piece : pieces) {
                piece = exchange<Width>(piece, source);
            }
            T result = value;
            ::memcpy(static_cast<void*>(__builtin_addressof(result)), pieces, sizeof(T));
            return result;
        } else {
            T* const all = scratch<T, count>();
            all[item()] = value;
            __syncthreads();
            T const result = all[from];
            __syncthreads();
            return result;
        }
    }

    template <int Width, class T, class Op>
    __device__ T reduce(T value, Op const& op) const {
        int const lane = item() % wave;
        constexpr bool whole = Width % wave == 0 || (Width & (Width - 1)) == 0;
#pragma unroll
        for (int step = 1; step < lesser(Width, wave); step *= 2) {
            if constexpr (whole) {
                T const other = fromLane<true>(value, step);
                constexpr bool commutes = std::same_as<Op, Plus> && std::is_arithmetic_v<T>;
                value = commutes || (lane & step) == 0 ? detail::applyOperation(op, value, other)
                                                       : detail::applyOperation(op, other, value);
            } else {
                bool const paired = item() + step < Width && lane % (2 * step) == 0;
                T const other = fromLane(value, paired ? lane + step : lane);
                value = paired ? detail::applyOperation(op, value, other) : value;
            }
        }
        if constexpr (Width <= wave) {
            return whole ? value : fromLane(value, 0);
        } else {
            T* const totals = scratch<T, waves>();
            if (lane == 0) {
                totals[item() / wave] = value;
            }
            __syncthreads();
            value = tree<(Width + wave - 1) / wave>(totals + (item() - item() % Width) / wave, op);
            __syncthreads();
            return value;
        }
    }

    template <int Width, class T, class Op>
    __device__ T scan(T value, Op const& op) const {
#pragma unroll
        for (int step = 1; step < lesser(Width, wave); step *= 2) {
            bool const upper = (item() & step) != 0;
            T const lower = fromLane(value, (upper ? (item() & -step) - 1 : item()) % wave);
            value = upper ? detail::applyOperation(op, lower, value) : value;
        }
        if constexpr (Width > wave) {
            T* const totals = scratch<T, waves>();
#pragma unroll
            for (int step = wave; step < Width; step *= 2) {
                if (item() % wave == wave - 1) {
                    totals[item() / wave] = value;
                }
                __syncthreads();
                if ((item() & step) != 0) {
                    value = op(totals[(item() & -step) / wave - 1], value);
                }
                __syncthreads();
            }
        }
        return value;
    }

    template <int Width>
    __device__ std::uint64_t ballot(bool vote) const {
#ifndef __HIP__
        std::uint64_t const votes = __ballot_sync(activeMask(), vote);
#else
        std::uint64_t const votes = __ballot(vote) >> (__lane_id() & wave);
#endif
        return votes >> (item() % wave - item() % Width) & ((std::uint64_t{1} << Width) - 1);
    }

private:
    static constexpr auto count = static_cast<unsigned>(Items::size);
    static constexpr unsigned waves = (count + wave - 1) / wave;

    /// Whether one round covers whole rows, planes and so on of `S`, and evenly divides the next dimension.
    template <class S>
    FERRY_FN static constexpr bool addsWithoutCarry() {
        Index left = count;
        for (int d = S::rank - 1; d > 0; --d) {
            if (left % S::extent()[d] != 0) {
                return S::extent()[d] % left == 0;
            }
            left /= S::extent()[d];
        }
        return true;
    }

    __device__ static unsigned activeMask() {
        if constexpr (InWave && count < wave) {
            return ((1U << count) - 1) << (threadIdx.x % wave / count * count);
        } else {
            return count % wave == 0 || item() < static_cast<int>(count / wave * wave) ? ~0U : (1U << count % wave) - 1;
        }
    }

    /// The value of lane `source` of this wave or group, or with `Xor` of the lane that differs in those bits.
    template <bool Xor = false, class T>
    __device__ static T fromLane(T value, int source) {
        constexpr int lanes = InWave ? static_cast<int>(count) : wave;
        unsigned words[(sizeof(T) + 3) / 4]{};
        ::memcpy(words, __builtin_addressof(value), sizeof(T));
#pragma unroll
        for (unsigned& word : words) {
#ifndef __HIP__
            word = Xor ? __shfl_xor_sync(activeMask(), word, source, lanes)
                       : __shfl_sync(activeMask(), word, source, lanes);
#else
            word = Xor ? __shfl_xor(word, source, lanes) : __shfl(word, source, lanes);
#endif
        }
        ::memcpy(static_cast<void*>(__builtin_addressof(value)), words, sizeof(T));
        return value;
    }

    template <class T, unsigned N>
    __device__ static T* scratch() {
        struct alignas(T) Bytes {
            unsigned char bytes[N * sizeof(T)];
        };
        __shared__ Bytes memory;
        return reinterpret_cast<T*>(&memory);
    }

    template <int N, int Half = 16, class T, class Op>
    __device__ static T tree(T const* values, Op const& op) {
        if constexpr (N == 1) {
            return values[0];
        } else if constexpr (N <= Half) {
            return tree<N, Half / 2>(values, op);
        } else {
            return op(tree<Half>(values, op), tree<N - Half>(values + Half, op));
        }
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
#endif
