// The kernels that a forEach is compiled to.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/early_start.hpp>
#include <ferry/backend/gpu/patch.hpp>
#include <ferry/backend/gpu/words.hpp>
#include <ferry/contract/accelerator.hpp>
#include <ferry/contract/work.hpp>
#include <ferry/core/call.hpp>

// NVIDIA's registers always suffice for 256 threads, and larger blocks are tried where they fit. AMD's compiler has to
// be told, or it spills.
//
// NVIDIA's compiler saves registers by having few loads in flight, unless it is told that a kernel may have them all.
// Neither way always wins, so one of a forEach's kernels is `roomy` where that often does, and the tuner chooses.
#ifdef __HIP__
#define FERRY_DETAIL_FOR_EACH_KERNEL(roomy) __global__ __launch_bounds__(256)
#else
#define FERRY_DETAIL_FOR_EACH_KERNEL(roomy) __global__ __launch_bounds__((roomy) ? 256 : 0, (roomy) ? 1 : 0)
#endif

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

/// The first parameter of a kernel.
template <class T>
struct Noted {
    LaunchNote note;
    T value;
};

template <int Rank>
__device__ __forceinline__ gpu::Triple placeInGrid(gpu::Patch<Rank> const& patch) {
    gpu::Triple const block = patch.oriented({blockIdx.x, blockIdx.y, blockIdx.z}, {gridDim.x, gridDim.y, gridDim.z});
    return {block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y, block.z * blockDim.z + threadIdx.z};
}

template <int Turns, int Rank, class Kernel, class... Args>
__device__ __forceinline__ void takeTurns(gpu::Patch<Rank> const& patch, Kernel const& kernel, Args const&... args) {
    patch.template visit<Turns>(FERRY_DETAIL_VENDOR::placeInGrid(patch),
                                [&](Vec<Rank> const& position)
                                    FERRY_DETAIL_INLINE { detail::callAt(kernel, gpu::narrowed(position), args...); });
}

// The body of the next two kernels. A macro, since it notes their positions.
#define FERRY_DETAIL_TAKE_ANY_TURNS(Rank)                                                                              \
    FERRY_DETAIL_NOTE_LAUNCH(first.note);                                                                              \
    awaitEarlierKernels();                                                                                             \
    gpu::Patch<Rank> const& patch = first.value;                                                                       \
    auto start = patch.startOf(FERRY_DETAIL_VENDOR::placeInGrid(patch), patch.turns);                                  \
    FERRY_DETAIL_ROLLED                                                                                                \
    for (std::uint32_t turn = 0; turn < patch.turns; ++turn, start.first += gpu::Patch<Rank>::step) {                  \
        if (start.first < start.limit) {                                                                               \
            Vec<Rank> const position = patch.at(start.first, 0, start.row, start.column);                              \
            constexpr Index width = elementsPerCall<Kernel>;                                                           \
            Vec<Rank> const given = position * width;                                                                  \
            FERRY_DETAIL_NOTE_POSITION(Rank, given, width - 1);                                                        \
            detail::callAt(kernel, position, args...);                                                                 \
        }                                                                                                              \
    }

/// For any arguments and any number of turns.
template <int Rank, class Kernel, class... Args>
FERRY_DETAIL_FOR_EACH_KERNEL(false)
void forEachKernel(Noted<gpu::Patch<Rank>> const first, Kernel const kernel, Args const... args) {
    FERRY_DETAIL_TAKE_ANY_TURNS(Rank)
}

#if defined(__NVCC__) && defined(__maxnreg__) // from CUDA 12.4 on
/// The same and roomy, at rank 1, where a position is often a sparse row. Launch bounds would rule out large blocks.
template <class Kernel, class... Args>
__global__ __maxnreg__(255) void lineKernel(Noted<gpu::Patch<1>> const first, Kernel const kernel, Args const... args) {
    FERRY_DETAIL_TAKE_ANY_TURNS(1)
}
#endif

template <int Rank, class Kernel, class... Args>
FERRY_DETAIL_INLINE inline void const* generalKernel() {
#if defined(__NVCC__) && defined(__maxnreg__)
    if constexpr (Rank == 1) {
        return reinterpret_cast<void const*>(lineKernel<Kernel, Args...>);
    } else
#endif
    {
        return reinterpret_cast<void const*>(forEachKernel<Rank, Kernel, Args...>);
    }
}

/// A value put together again from its words.
template <class T>
struct Rebuilt {
    __device__ __forceinline__ Rebuilt(char** pointers, gpu::Word const* numbers) {
        constexpr std::size_t front = gpu::pointersOf<T> * sizeof(char*);
        if constexpr (gpu::wideAlignment<T> > 1) {
            pointers[0] = static_cast<char*>(__builtin_assume_aligned(pointers[0], gpu::wideAlignment<T>));
        }
        if constexpr (front != 0) {
            __builtin_memcpy(bytes, pointers, front);
        }
        if constexpr (front != sizeof bytes) {
            __builtin_memcpy(bytes + front, numbers, sizeof bytes - front);
        }
    }

    __device__ __forceinline__ T const& value() const { return *reinterpret_cast<T const*>(bytes); }

    alignas(T) alignas(char*) unsigned char bytes[gpu::wordsOf<T> * sizeof(char*)];
};

template <std::size_t>
struct Parameter {
    using Type = char*;
};

template <std::size_t Count>
struct Numbers {
    gpu::Word words[Count == 0 ? 1 : Count];
};

template <int Count, class... Size>
FERRY_FN constexpr std::size_t sumOfFirst(Size... sizes) {
    std::size_t total = 0;
    int i = 0;
    ((total += i++ < Count ? sizes : 0), ...);
    return total;
}

template <class... T>
struct Rebuilder {
    template <std::size_t I>
    static constexpr std::size_t pointersBefore = FERRY_DETAIL_VENDOR::sumOfFirst<I>(gpu::pointersOf<T>...);
    template <std::size_t I>
    static constexpr std::size_t numbersBefore = FERRY_DETAIL_VENDOR::sumOfFirst<I>(gpu::numbersOf<T>...);

    template <int Turns, int Rank, std::size_t... I>
    __device__ __forceinline__ static void run(gpu::Patch<Rank> const& patch, char** pointers, gpu::Word const* numbers,
                                               std::index_sequence<I...> /*each*/) {
        FERRY_DETAIL_VENDOR::takeTurns<Turns>(
            patch, Rebuilt<T>(pointers + pointersBefore<I>, numbers + numbersBefore<I>).value()...);
    }

    using Each = std::index_sequence_for<T...>;
};

/// For arguments that are separate, and a range that `survivesNarrowing`. Compilers heed `restrict` only on a kernel's
/// own parameters.
///
/// They would then also move accesses across a fence. Whether the kernel has one, or stores through a pointer that it
/// found elsewhere, shows in whether the compiler can tell that `canary` keeps its value. If it cannot, `marker` stays,
/// and a kernel with shared memory is never launched. That also leaves each check that can fail to the general kernel,
/// which knows its position.
template <int Turns, int Rank, class Values, std::size_t Count, std::size_t... P>
FERRY_DETAIL_FOR_EACH_KERNEL(Rank == 3 && Turns > 1)
void separateKernel(Noted<gpu::Patch<Rank>> const first, char const* const canary, Numbers<Count> const numbers,
                    typename Parameter<P>::Type __restrict__... parameters) {
    __shared__ int marker;
    char const before = *canary;
    char* pointers[] = {parameters..., nullptr};
    Values::template run<Turns>(first.value, pointers, numbers.words, typename Values::Each{});
    if (*canary != before) {
        *static_cast<int volatile*>(&marker) = 1;
    }
}

template <class T>
inline constexpr std::size_t elementBytesOf = 0;
template <class T, int Rank>
inline constexpr std::size_t elementBytesOf<Span<T, Rank>> = sizeof(T);

template <class... Args>
// NOLINTNEXTLINE(misc-redundant-expression): two arguments may have one type
inline constexpr bool onlyNarrowElements = (isSpan<Args> || ...) && ((elementBytesOf<Args> < 8) && ...);

template <class Kernel, class... Args>
inline constexpr bool hasVariants =
    gainsFromRestrict<Kernel> && (gpu::wordsOf<Kernel> + ... + gpu::wordsOf<Args>) <= gpu::maxWords;

struct ForEachKernels {
    void const* general;
    void const* oneTurn; // these three are for separate arguments, or null
    void const* fourTurns;
    gpu::Form const* forms;
    char const* signature;
    bool narrow;
};

template <int Rank, class... T, std::size_t... P>
FERRY_DETAIL_INLINE inline void addVariants(ForEachKernels& kernels, std::index_sequence<P...> /*pointers*/) {
    constexpr std::size_t numbers = (gpu::numbersOf<T> + ...);
    kernels.oneTurn = reinterpret_cast<void const*>(separateKernel<1, Rank, Rebuilder<T...>, numbers, P...>);
    kernels.fourTurns = reinterpret_cast<void const*>(separateKernel<4, Rank, Rebuilder<T...>, numbers, P...>);
    kernels.forms = gpu::formsOf<T...>;
}

template <int Rank, class Kernel, class... Args>
FERRY_DETAIL_INLINE inline ForEachKernels kernelsOf() {
    ForEachKernels kernels{FERRY_DETAIL_VENDOR::generalKernel<Rank, Kernel, Args...>(),
                           nullptr,
                           nullptr,
                           nullptr,
                           signatureWith<Kernel>(),
                           onlyNarrowElements<Args...>};
    if constexpr (hasVariants<Kernel, Args...>) {
        using Pointers = std::make_index_sequence<(gpu::pointersOf<Kernel> + ... + gpu::pointersOf<Args>)>;
        FERRY_DETAIL_VENDOR::addVariants<Rank, Kernel, Args...>(kernels, Pointers{});
    }
    return kernels;
}

template <class T>
void* addressOf(T const& value) {
    return const_cast<void*>(static_cast<void const*>(__builtin_addressof(value)));
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_KERNEL_CODE
#undef FERRY_DETAIL_FOR_EACH_KERNEL
#undef FERRY_DETAIL_TAKE_ANY_TURNS
#endif
