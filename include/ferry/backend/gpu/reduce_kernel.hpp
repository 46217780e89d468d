// The kernel of a reduction on a GPU. The order of its terms depends only on the slab and the grid.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/executor.hpp>
#include <ferry/backend/gpu/letters.hpp>
#include <ferry/backend/gpu/rebuilt.hpp>
#include <ferry/backend/gpu/slab.hpp>
#include <ferry/contract/algorithms.hpp>

// A `roomy` kernel may have all registers, as in backend/gpu/for_each_kernels.hpp.
#ifdef __HIP__
#define FERRY_DETAIL_REDUCE_KERNEL(roomy) __global__ __launch_bounds__(reduceThreads)
#else
#define FERRY_DETAIL_REDUCE_KERNEL(roomy) __global__ __launch_bounds__(reduceThreads, (roomy) ? 1 : 0)
#endif

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

/// Such a value fits a tile of shared memory, and several fit the registers of a thread.
template <class T>
concept SmallValue = sizeof(T) <= 128;

inline constexpr int reduceThreads = 256;

/// Such terms go into a thread's total one after the other, with no test for the first between them. The compiler then
/// need not keep a whole one in registers.
template <class T>
concept BulkyValue = sizeof(T) > 32;

/// How many terms a thread asks for before it needs the first. More large ones would leave room for few threads.
template <class T>
inline constexpr int termsInFlight = BulkyValue<T>    ? 2
                                     : sizeof(T) <= 4 ? 8
                                                      : 4;

/// The first thread of each wave gets the total of its first `count`.
template <class T, class Op>
__device__ __forceinline__ T overWave(T value, int count, Op const& op) {
    auto const lane = static_cast<int>(threadIdx.x % wave);
#pragma unroll 1
    for (int step = 1; step < count; step *= 2) {
        T const other = ThreadLanes<Shape<reduceThreads>>{}.template exchange<wave>(value, (lane + step) % wave);
        if (lane + step < count) {
            value = op(value, other);
        }
    }
    return value;
}

/// The first thread gets the total of those that have a value, which come before those that have none. A block's own
/// `reduce` would need an identity or a flag beside each value, and more registers than the loop over the terms.
template <class T, class Op>
__device__ __forceinline__ T overBlock(T value, bool present, Op const& op) {
    struct alignas(T) Bytes {
        unsigned char bytes[reduceThreads / wave * sizeof(T)];
    };
    T* const totals = reinterpret_cast<T*>(Threads::shared<Bytes>());
    auto const thread = static_cast<int>(threadIdx.x);
    int const count = __syncthreads_count(present);
    int const waves = (count + wave - 1) / wave;
    value = FERRY_DETAIL_VENDOR::overWave(value, lesser(count - thread / wave * wave, int{wave}), op);
    if (thread % wave == 0) {
        totals[thread / wave] = value;
    }
    __syncthreads();
    return thread < wave ? FERRY_DETAIL_VENDOR::overWave(totals[lesser(thread, waves - 1)], waves, op) : value;
}

template <int Count, class T, class Op>
__device__ __forceinline__ T inPairs(T const* values, Op const& op) {
    if constexpr (Count == 1) {
        return values[0];
    } else {
        return op(FERRY_DETAIL_VENDOR::inPairs<Count / 2>(values, op),
                  FERRY_DETAIL_VENDOR::inPairs<Count / 2>(values + Count / 2, op));
    }
}

/// How many positions along the first dimension a thread takes together. They share most of the work of finding their
/// elements, which else takes longer than reading them.
template <class T, int Rank>
inline constexpr int runLength = Rank == 1       ? termsInFlight<T>
                                 : BulkyValue<T> ? 1
                                                 : 4;

// Does `action` with the position `next` as `at`. A macro, since it notes that position.
#define FERRY_DETAIL_AT_TERM(next, action)                                                                             \
    {                                                                                                                  \
        Vec<Rank> const at = next;                                                                                     \
        Vec<Rank> const given = detail::asGiven(at, terms.f);                                                          \
        FERRY_DETAIL_NOTE_POSITION(Rank, given, 0);                                                                    \
        action;                                                                                                        \
    }

// Adds `Count` terms, of which term `k` is at `next`.
#define FERRY_DETAIL_ADD_TERMS(Count, next)                                                                            \
    T values[Count];                                                                                                   \
    FERRY_UNROLL                                                                                                       \
    for (int k = 0; k < (Count); ++k) {                                                                                \
        FERRY_DETAIL_AT_TERM(next, values[k] = terms.at(at))                                                           \
    }                                                                                                                  \
    add(FERRY_DETAIL_VENDOR::inPairs<Count>(values, combine))

template <int Rank>
__device__ __forceinline__ Vec<Rank> inRun(Vec<Rank> position, int k) {
    position[0] += k * Index{gpu::Slab<Rank>::step};
    return position;
}

/// The first parameter of the kernel.
template <int Rank>
struct Pass {
    gpu::Slab<Rank> slab;
    void* letters;
    void const* before; // the total of the earlier slabs, or null
    void* total;
};

/// The terms, where the indices fit an `int`, and so do the extents and strides of the Spans at these `Places`.
template <class AnyTerms, class Places>
struct TermsFor : gpu::Rebuilt<AnyTerms, Places> {
    using gpu::Rebuilt<AnyTerms, Places>::Rebuilt;

    /// The same position. It is the one that the user's function is given which is narrowed.
    template <int Rank>
    __device__ __forceinline__ Vec<Rank> place(Vec<Rank> const& position) const {
        Vec<Rank> const origin = detail::asGiven(Vec<Rank>{}, this->value().f);
        return gpu::narrowed(position + origin) - origin;
    }
};

/// With no places, nothing is assumed.
template <class AnyTerms>
struct TermsFor<AnyTerms, SpanPlaces<>> {
    AnyTerms const& given;

    __device__ __forceinline__ AnyTerms const& value() const { return given; }

    template <int Rank>
    __device__ __forceinline__ Vec<Rank> place(Vec<Rank> const& position) const {
        return position;
    }
};

/// The last block waits for the totals of the others, which wait for nothing. Of `Assumes`, only what concerns sizes
/// counts: nothing is `restrict`.
template <gpu::Assumes Assumes, class Narrowed, class T, int Rank, class F, class Op>
FERRY_DETAIL_REDUCE_KERNEL(Assumes == gpu::Assumes::separate)
void reduceKernel(Noted<Pass<Rank>> const first, Terms<T, Rank, F> const whole, T const init, Op const op) {
    FERRY_DETAIL_NOTE_LAUNCH(first.note);
    awaitEarlierKernels();
    TermsFor<Terms<T, Rank, F>, Narrowed> held{whole};
    if constexpr (Assumes == gpu::Assumes::oneShape) {
        gpu::SharedShape<Rank> shape;
        held.share(shape);
    }
    Terms<T, Rank, F> const& terms = held.value();
    auto const combine = [&](T const& a, T const& b) { return static_cast<T>(detail::applyOperation(op, a, b)); };
    gpu::Slab<Rank> const& slab = first.value.slab;
    auto* const letters = static_cast<Letter<T>*>(first.value.letters);
    std::uint32_t number = blockIdx.x * reduceThreads + threadIdx.x;
    std::uint32_t const step = gridDim.x * reduceThreads;

    T own = init;
    bool present = false; // an operation need have no identity
    auto const add = [&](T const& value) {
        own = present ? combine(own, value) : value;
        present = true;
    };
    constexpr int run = runLength<T, Rank>;
    if constexpr (!BulkyValue<T>) { // first the terms of whole runs, and then the rest
#pragma unroll 1
        for (; number < slab.runs; number += step) {
            Vec<Rank> const position = held.place(slab.at(number, run));
            FERRY_DETAIL_ADD_TERMS(run, FERRY_DETAIL_VENDOR::inRun(position, k));
        }
        number += slab.runs * (run - 1);
        if constexpr (Rank > 1) { // where the rest may be several planes
            constexpr int batch = termsInFlight<T> / 2;
#pragma unroll 1
            for (; number + (batch - 1) * step < slab.size; number += batch * step) {
                FERRY_DETAIL_ADD_TERMS(batch, held.place(slab.at(number + k * step)));
            }
        }
#pragma unroll 1
        for (; number < slab.size; number += step) {
            FERRY_DETAIL_ADD_TERMS(1, held.place(slab.at(number)));
        }
    } else if (std::uint32_t single = slab.runs * run + number; single < slab.size) { // for all, if there are runs
        FERRY_DETAIL_AT_TERM(held.place(slab.at(single)), add(terms.at(at)))
#pragma unroll 1
        for (; run > 1 && number < slab.runs; number += step) {
            Vec<Rank> const position = slab.at(number, run);
            FERRY_UNROLL
            for (int k = 0; k < run; ++k) {
                FERRY_DETAIL_AT_TERM(FERRY_DETAIL_VENDOR::inRun(position, k), add(terms.at(at)))
            }
        }
        [[maybe_unused]] constexpr int unrolled = run > 1 ? 1 : 2;
#pragma unroll unrolled
        for (std::uint32_t left = (slab.size - 1 - single) / step; left != 0; --left) {
            single += step;
            FERRY_DETAIL_AT_TERM(held.place(slab.at(single)), add(terms.at(at)))
        }
    }

    if (blockIdx.x + 1 == gridDim.x && threadIdx.x < blockIdx.x) {
        Letter<T>::template collect<reduceThreads>(letters, threadIdx.x, blockIdx.x, add);
    }
    own = FERRY_DETAIL_VENDOR::overBlock(own, present, combine);
    if (threadIdx.x == 0 && blockIdx.x + 1 == gridDim.x) {
        auto const* const before = static_cast<T const*>(first.value.before);
        *static_cast<T*>(first.value.total) = combine(before != nullptr ? T(*before) : T(init), own);
    } else if (threadIdx.x == 0) {
        letters[blockIdx.x].post(own);
    }
}

#undef FERRY_DETAIL_ADD_TERMS
#undef FERRY_DETAIL_AT_TERM
#undef FERRY_DETAIL_REDUCE_KERNEL

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_KERNEL_CODE
#endif
