// The kernels that a forEach is compiled to.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/early_start.hpp>
#include <ferry/backend/gpu/read_ahead.hpp>
#include <ferry/backend/gpu/rebuilt.hpp>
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

/// Only NVIDIA's GPUs from compute capability 9.0 on take a request for many lines.
template <int Turns, int Along, int Rank>
__device__ __forceinline__ void readAhead([[maybe_unused]] gpu::ReadAhead const& ahead,
                                          [[maybe_unused]] gpu::Patch<Rank> const& patch) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    if (ahead.sweeps != 0) {
        ahead.request<Turns, Along>(patch, {blockIdx.x, blockIdx.y, blockIdx.z}, {gridDim.x, gridDim.y, gridDim.z},
                                    (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x,
                                    [](void const* address, std::uint32_t bytes) {
                                        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(address),
                                                     "r"(bytes));
                                    });
    }
#endif
}

struct Assumed {
    __device__ __forceinline__ static void that(bool fact) { __builtin_assume(fact); }
};

/// `extent` is the one that the Spans share, if they do.
template <int Turns, gpu::Assumes Assumes, int Along, int Rank, class Kernel, class... Args>
__device__ __forceinline__ void takeTurns(gpu::Patch<Rank> const& patch, [[maybe_unused]] Vec<Rank> const& extent,
                                          Kernel const& kernel, Args const&... args) {
    gpu::Triple const place = FERRY_DETAIL_VENDOR::placeInGrid(patch);
    auto const call = [&](Vec<Rank> const& position) FERRY_DETAIL_INLINE { detail::callAt(kernel, position, args...); };
    if constexpr (Turns == 4 && Assumes == gpu::Assumes::oneShape) {
        using Facts = gpu::Inside<Assumed, std::conditional_t<takesIndex<Rank, Kernel, Args...>, Index, int>>;
        gpu::visitWithInterior<Facts>(patch, place, extent, call);
    } else {
        patch.template visit<Turns, true, Along>(place, call);
    }
}

// The body of the next two kernels. A macro, since it notes their positions.
#define FERRY_DETAIL_TAKE_ANY_TURNS(Rank)                                                                              \
    FERRY_DETAIL_NOTE_LAUNCH(first.note);                                                                              \
    awaitEarlierKernels();                                                                                             \
    gpu::Patch<Rank> const& patch = first.value;                                                                       \
    constexpr int along = gpu::generalWay(Rank);                                                                       \
    auto start = patch.template startOf<along>(FERRY_DETAIL_VENDOR::placeInGrid(patch), patch.turns);                  \
    FERRY_DETAIL_ROLLED                                                                                                \
    for (std::uint32_t turn = 0; turn < patch.turns; ++turn, start.first += gpu::Patch<Rank>::template step<along>) {  \
        if (start.first < start.limit) {                                                                               \
            Vec<Rank> const position = patch.template at<along>(start, start.first);                                   \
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

/// `Value` is a `Rebuilt` for the kernel, and one for each argument.
template <class... Value>
struct Rebuilder {
    template <std::size_t I>
    static constexpr std::size_t pointersBefore = FERRY_DETAIL_VENDOR::sumOfFirst<I>(Value::pointers...);
    template <std::size_t I>
    static constexpr std::size_t numbersBefore = FERRY_DETAIL_VENDOR::sumOfFirst<I>(Value::numbers...);

    template <int Turns, gpu::Assumes Assumes, int Along, int Rank, std::size_t... I>
    __device__ __forceinline__ static void run(gpu::Patch<Rank> const& patch, char** pointers, gpu::Word const* numbers,
                                               std::index_sequence<I...> /*each*/) {
        runWith<Turns, Assumes, Along>(patch, Value(pointers + pointersBefore<I>, numbers + numbersBefore<I>)...);
    }

    template <int Turns, gpu::Assumes Assumes, int Along, int Rank>
    __device__ __forceinline__ static void runWith(gpu::Patch<Rank> const& patch, Value&&... values) {
        if constexpr (Rank > 3) {
            (values.widenStrides(), ...);
        }
        gpu::SharedShape<Rank> shape;
        if constexpr (Assumes == gpu::Assumes::oneShape) {
            (values.share(shape), ...);
        }
        FERRY_DETAIL_VENDOR::takeTurns<Turns, Assumes, Along>(patch, shape.extent, values.value()...);
    }

    using Each = std::index_sequence_for<Value...>;
};

/// For arguments that are separate. Compilers heed `restrict` only on a kernel's own parameters.
///
/// They would then also move accesses across a fence. Whether the kernel has one, or stores through a pointer that it
/// found elsewhere, shows in whether the compiler can tell that `canary` keeps its value. If it cannot, `marker` stays,
/// and a kernel with shared memory is never launched. That also leaves each check that can fail to the general kernel,
/// which knows its position.
template <int Turns, gpu::Assumes Assumes, int Along, int Rank, class Values, std::size_t Count, std::size_t... P>
FERRY_DETAIL_FOR_EACH_KERNEL(Rank == 3 && Turns > 1 && Assumes == gpu::Assumes::separate)
void separateKernel(Noted<gpu::Patch<Rank>> const first, gpu::ReadAhead const ahead, char const* const canary,
                    Numbers<Count> const numbers, typename Parameter<P>::Type __restrict__... parameters) {
    __shared__ int marker;
    FERRY_DETAIL_VENDOR::readAhead<Turns, Along>(ahead, first.value);
    char const before = *canary;
    char* pointers[] = {parameters..., nullptr};
    Values::template run<Turns, Assumes, Along>(first.value, pointers, numbers.words, typename Values::Each{});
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
inline constexpr bool hasVariants = gpu::compilesVariants && gainsFromRestrict<Kernel> &&
                                    (gpu::wordsOf<Kernel> + ... + gpu::wordsOf<Args>) <= gpu::maxWords;

struct ForEachKernels {
    void const* general;
    char const* signature;
    bool narrow;
    gpu::Form const* forms = nullptr; // where there are variants
    void const* separate[2] = {};     // for one turn, and for four
    void const* oneShape[2] = {};
    void const* inner = nullptr; // for separate arguments, and four turns along the inner dimension

    /// For a shape that assumes no more than there are kernels for, and then has one turn or four.
    void const* of(gpu::LaunchShape const& shape) const {
        return shape.assumes == gpu::Assumes::nothing ? general
               : shape.inner
                   ? inner
                   : (shape.assumes == gpu::Assumes::separate ? separate : oneShape)[shape.turns == 1 ? 0 : 1];
    }
};

template <int Rank, class... T, std::size_t... P>
FERRY_DETAIL_INLINE inline void addVariants(ForEachKernels& to, std::index_sequence<P...> /*pointers*/) {
    constexpr gpu::Assumes separate = gpu::Assumes::separate;
    [[maybe_unused]] constexpr gpu::Assumes oneShape = gpu::Assumes::oneShape;
    constexpr std::size_t numbers = (gpu::numbersOf<T> + ...);
    using Values = Rebuilder<gpu::Rebuilt<T>...>;
    to.forms = gpu::formsOf<T...>;
    to.separate[0] = reinterpret_cast<void const*>(separateKernel<1, separate, 0, Rank, Values, numbers, P...>);
    to.separate[1] = reinterpret_cast<void const*>(separateKernel<4, separate, 0, Rank, Values, numbers, P...>);
    if constexpr (gpu::canShareShape(Rank) && (spansOfRank<Rank, SpansIn<T>> + ...) > 0) {
        to.oneShape[0] = reinterpret_cast<void const*>(separateKernel<1, oneShape, 0, Rank, Values, numbers, P...>);
        to.oneShape[1] = reinterpret_cast<void const*>(separateKernel<4, oneShape, 0, Rank, Values, numbers, P...>);
    }
    if constexpr (constexpr int along = gpu::innerDimension(Rank); along != 0) {
        to.inner = reinterpret_cast<void const*>(separateKernel<4, separate, along, Rank, Values, numbers, P...>);
    }
}

template <int Rank, class Kernel, class... Args>
FERRY_DETAIL_INLINE inline ForEachKernels kernelsOf() {
    ForEachKernels kernels{FERRY_DETAIL_VENDOR::generalKernel<Rank, Kernel, Args...>(), signatureWith<Kernel>(),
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
