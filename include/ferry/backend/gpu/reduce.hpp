// Reductions on a GPU, in one launch. The grid depends only on the size and the device, so the bits repeat.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/executor.hpp>
#include <ferry/contract/algorithms.hpp>
#include <ferry/core/strider.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

/// Such a value fits a tile of shared memory, and several fit the registers of a thread.
template <class T>
concept SmallValue = sizeof(T) <= 128;

inline constexpr int reduceThreads = 512;

/// How many terms a thread asks for before it needs the first.
template <class T>
inline constexpr int termsInFlight = sizeof(T) <= 4    ? 8
                                     : sizeof(T) <= 32 ? 4
                                                       : 1;

/// Where a block leaves its total. Scratch memory is not cleared, so `mark` is a pattern that no data has by chance,
/// and whoever takes the total wipes it.
template <class T>
struct alignas(T) alignas(8) Letter {
    static constexpr unsigned long long posted = 0xF7A3'91C6'5D0E'B428;

    T total;
    unsigned long long mark;
};

template <class T>
struct Partial {
    T value;
    bool present; // an operation need have no identity
};

template <int Count, class T, class Op>
__device__ __forceinline__ T inPairs(T const* values, Op const& op) {
    if constexpr (Count == 1) {
        return values[0];
    } else {
        return op(FERRY_DETAIL_VENDOR::inPairs<Count / 2>(values, op),
                  FERRY_DETAIL_VENDOR::inPairs<Count / 2>(values + Count / 2, op));
    }
}

/// How many neighbours in the first dimension a thread takes together. They share most of the work of finding their
/// elements, which else takes longer than reading them.
template <class T, int Rank>
inline constexpr int runLength = Rank > 1 && termsInFlight<T> > 1 ? 4 : 1;

// Adds `Count` terms, of which term `k` is at `next`. A macro, since it notes their positions.
#define FERRY_DETAIL_ADD_TERMS(Count, next)                                                                            \
    T values[Count];                                                                                                   \
    FERRY_UNROLL                                                                                                       \
    for (int k = 0; k < (Count); ++k) {                                                                                \
        Vec<Rank> const at = next;                                                                                     \
        Vec<Rank> const given = detail::asGiven(at, terms.f);                                                          \
        FERRY_DETAIL_NOTE_POSITION(Rank, given, 0);                                                                    \
        values[k] = terms.at(at);                                                                                      \
    }                                                                                                                  \
    add(FERRY_DETAIL_VENDOR::inPairs<Count>(values, combine))

template <int Rank>
__device__ __forceinline__ Vec<Rank> planesOn(Vec<Rank> position, int planes) {
    position[0] += planes;
    return position;
}

/// The last block waits for the totals of the others, which wait for nothing.
template <class T, int Rank, class F, class Op>
__global__ void __launch_bounds__(reduceThreads)
    reduceKernel(LaunchNote const note, T* const result, Letter<T>* const letters, Vec<Rank> const stride,
                 Terms<T, Rank, F> const terms, T const init, Op const op) {
    FERRY_DETAIL_NOTE_LAUNCH(note);
    awaitEarlierKernels();
    auto const combine = [&](T const& a, T const& b) { return static_cast<T>(detail::applyOperation(op, a, b)); };
    auto const overBlock = [&](Partial<T> const& own) {
        return ThreadLanes<Shape<reduceThreads>>{}.template reduce<reduceThreads>(
            own, [&](Partial<T> const& a, Partial<T> const& b) {
                return a.present && b.present ? Partial<T>{combine(a.value, b.value), true} : a.present ? a : b;
            });
    };
    unsigned const thread = blockIdx.x * reduceThreads + threadIdx.x;
    Index const step = Index{gridDim.x} * reduceThreads;
    Strider<Rank> strider{terms.extent, stride, {}};
    unsigned number = thread;
#pragma unroll
    for (int d = Rank - 1; d > 0; --d) {
        auto const length = static_cast<unsigned>(lesser<Index>(terms.extent[d], INT32_MAX));
        strider.position[d] = number % length;
        number /= length;
    }
    strider.position[0] = number;

    Partial<T> own{init, false};
    auto const add = [&](T const& value) { own = {own.present ? combine(own.value, value) : value, true}; };
    Index left = terms.extent.product() - thread;
    if constexpr (constexpr int run = runLength<T, Rank>; run > 1) { // first those of whole runs, and then the rest
        Index const runs = terms.extent[0] / run;
#pragma unroll 1
        for (; strider.position[0] < runs; left -= step) {
            Vec<Rank> position = strider.next();
            position[0] *= run;
            FERRY_DETAIL_ADD_TERMS(run, FERRY_DETAIL_VENDOR::planesOn(position, k));
        }
        Index inPlane = 1;
#pragma unroll
        for (int d = 1; d < Rank; ++d) {
            inPlane *= terms.extent[d];
        }
        strider.position[0] += runs * (run - 1);
        left -= runs * (run - 1) * inPlane;
    }
    constexpr int batch = Rank > 1 ? runLength<T, Rank> : termsInFlight<T>;
    if constexpr (batch > 1) {
#pragma unroll 1
        for (; left > (batch - 1) * step; left -= batch * step) {
            FERRY_DETAIL_ADD_TERMS(batch, strider.next());
        }
    }
#pragma unroll 1
    for (; left > 0; left -= step) {
        FERRY_DETAIL_ADD_TERMS(1, strider.next());
    }

    if (blockIdx.x + 1 == gridDim.x) {
#pragma unroll 1
        for (unsigned block = threadIdx.x; block < blockIdx.x; block += reduceThreads) {
            unsigned long long volatile& mark = letters[block].mark;
            while (mark != Letter<T>::posted) {
            }
            __threadfence();
            add(letters[block].total);
            mark = 0;
        }
    }
    own = overBlock(own);
    if (threadIdx.x == 0 && blockIdx.x + 1 == gridDim.x) {
        *result = combine(init, own.value);
    } else if (threadIdx.x == 0) {
        letters[blockIdx.x].total = own.value;
        __threadfence();
        *static_cast<unsigned long long volatile*>(&letters[blockIdx.x].mark) = Letter<T>::posted;
    }
}

#undef FERRY_DETAIL_ADD_TERMS

struct Numeric {
    static constexpr bool wideAccesses = true;

    template <SmallValue T, int Rank, class F, class Op>
    static void reduce(backend::Target const& target, Scratch& scratch, T* result, Terms<T, Rank, F> const& terms,
                       T const& init, Op const& op) {
        Index const most = Index{target.driver.properties.processors} * 4;
        Index const blocks = lesser(ceilDiv(terms.extent.product(), reduceThreads * lesser(termsInFlight<T>, 4)), most);
        Letter<T>* letters = scratch.take<Letter<T>>(blocks);
        if (scratch.measuring()) {
            return;
        }
        Vec<Rank> stride = detail::unflatten(blocks * reduceThreads, terms.extent);
        LaunchNote note = faultRecords.noteFor(target);
        void* arguments[] = {&note,
                             &result,
                             &letters,
                             &stride,
                             FERRY_DETAIL_VENDOR::addressOf(terms),
                             FERRY_DETAIL_VENDOR::addressOf(init),
                             FERRY_DETAIL_VENDOR::addressOf(op)};
        static StartOf start(reinterpret_cast<void const*>(reduceKernel<T, Rank, F, Op>));
        FERRY_DETAIL_VENDOR::launchKernel(target, start.kernel(), dim3(static_cast<unsigned>(blocks)),
                                          dim3(reduceThreads), arguments,
                                          blocks < most ? start.earliest(target.driver) : Start{});
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_KERNEL_CODE

template <>
struct ferry::detail::NumericOf<ferry::detail::FERRY_DETAIL_VENDOR::Executor>
    : ferry::detail::FERRY_DETAIL_VENDOR::Numeric {};
#endif
