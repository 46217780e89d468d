// Hand-written CUDA for any body. Variant 0 is the plain one.
#pragma once

#include "model.hpp"

#include <cub/block/block_reduce.cuh>
#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <algorithm>
#include <string>
#include <vector>

namespace apps {

/// Ranks 2 and 3 get tiles of threads. Higher ranks have short rows, and are numbered through like rank 1.
template <int Rank>
inline constexpr bool tiled = Rank == 2 || Rank == 3;

template <class L, class... T>
__global__ void oneEach(L const loop, T* __restrict__... data) {
    int at[L::rank];
    int const x = blockIdx.x * blockDim.x + threadIdx.x;
    if constexpr (tiled<L::rank>) {
        at[0] = blockIdx.z;
        at[L::rank - 2] = blockIdx.y * blockDim.y + threadIdx.y;
        at[L::rank - 1] = x;
        if (x < loop.extent[L::rank - 1] && at[L::rank - 2] < loop.extent[L::rank - 2]) {
            loop(at, data...);
        }
    } else if (x < loop.size) {
        loop.template locate<L::rank>(x, at);
        loop(at, data...);
    }
}

/// In a tile a thread takes neighbouring rows or planes, so that a stencil can keep values in registers.
template <class L, class... T>
__global__ void severalEach(L const loop, int turns, T* __restrict__... data) {
    int at[L::rank];
    if constexpr (tiled<L::rank>) {
        at[0] = blockIdx.z;
        at[L::rank - 2] = blockIdx.y * blockDim.y + threadIdx.y;
        at[L::rank - 1] = blockIdx.x * blockDim.x + threadIdx.x;
        if (at[L::rank - 1] < loop.extent[L::rank - 1] && at[1] < loop.extent[1]) {
            at[0] *= turns;
            int const count = min(turns, loop.extent[0] - at[0]);
#pragma unroll 4
            for (int turn = 0; turn < count; ++turn, ++at[0]) {
                loop(at, data...);
            }
        }
    } else {
        int const step = blockDim.x;
        int const first = blockIdx.x * step * turns + threadIdx.x;
        int const count = first + (turns - 1) * step < loop.size ? turns : (loop.size - first + step - 1) / step;
#pragma unroll 4
        for (int turn = 0; turn < count; ++turn) {
            loop.template locate<L::rank>(first + turn * step, at);
            loop(at, data...);
        }
    }
}

template <class V, class Op>
__device__ void storeBlockTotal(V value, Op op, V* totals) {
    using Reduce = cub::BlockReduce<V, 256>;
    __shared__ typename Reduce::TempStorage storage;
    value = Reduce(storage).Reduce(value, op);
    if (threadIdx.x == 0) {
        totals[blockIdx.x] = value;
    }
}

/// Above rank 1 a warp takes a row at a time.
template <class L, class V, class Op, class... T>
__global__ void reduceToBlocks(L const loop, V value, Op op, V* totals, T* __restrict__... data) {
    int at[L::rank];
    int const thread = blockIdx.x * 256 + threadIdx.x;
    int const threads = gridDim.x * 256;
    if constexpr (L::rank == 1) {
#pragma unroll 4
        for (at[0] = thread; at[0] < loop.size; at[0] += threads) {
            value = op(value, loop(at, data...));
        }
    } else {
        for (int row = thread / 32; row < loop.rows(); row += threads / 32) {
            loop.template locate<L::rank - 1>(row, at);
#pragma unroll 4
            for (int column = thread % 32; column < loop.extent[L::rank - 1]; column += 32) {
                at[L::rank - 1] = column;
                value = op(value, loop(at, data...));
            }
        }
    }
    storeBlockTotal(value, op, totals);
}

template <class V, class Op>
__global__ void reduceBlocks(V value, Op op, V const* totals, int count, V* result) {
    for (int i = threadIdx.x; i < count; i += 256) {
        value = op(value, totals[i]);
    }
    storeBlockTotal(value, op, result);
}

/// The body as a function of a position's number, for CUB.
template <class V, class L, class... T>
struct Term {
    L loop;
    void const* data[sizeof...(T)];

    FERRY_FN V operator()(int number) const { return call(number, std::index_sequence_for<T...>{}); }

    template <std::size_t... K>
    FERRY_FN V call(int number, std::index_sequence<K...> /*arrays*/) const {
        int at[L::rank];
        loop.template locate<L::rank>(number, at);
        return loop(at, static_cast<T const*>(data[K])...);
    }
};

template <class T, class F>
__global__ void generateEach(T* data, int size, F f) {
    if (int const i = blockIdx.x * 256 + threadIdx.x; i < size) {
        data[i] = static_cast<T>(f(i));
    }
}

template <class T>
__global__ void compareEach(T const* a, T const* b, int size, int* wrong) {
    if (int const i = blockIdx.x * 256 + threadIdx.x; i < size && !agree(a[i], b[i])) {
        *wrong = 1;
    }
}

inline void require(cudaError_t status) {
    if (status != cudaSuccess) {
        throw std::runtime_error(cudaGetErrorString(status));
    }
}

template <class Acc>
struct Baseline;

template <>
struct Baseline<ferry::Cuda> {
    static constexpr Index cells = 48'000'000;
    static constexpr Index work = 400'000'000;

    static std::vector<std::string> variants(int rank, bool reduces) {
        std::vector<std::string> names;
        for (int v = 0; v < (reduces ? 6 : 12); ++v) {
            Shape const shape = shapeOf(v, rank == 2 || rank == 3);
            names.push_back(!reduces ? std::to_string(shape.x) + " x " + std::to_string(shape.y) + ", turns " +
                                           std::to_string(shape.turns)
                            : v == 0 ? "CUB"
                                     : std::to_string(blocksOf(v)) + " blocks");
        }
        return names;
    }

    static void wait() {
        require(cudaGetLastError());
        require(cudaStreamSynchronize(state().stream));
    }

    template <class L, class... T>
    static void forEach(int variant, L const& loop, T*... data) {
        auto const [x, y, turns] = shapeOf(variant, tiled<L::rank>);
        if (int const most = 65535 * turns * (L::rank == 2 ? y : 1); tiled<L::rank> && loop.extent[0] > most) {
            for (int first = 0; first < loop.extent[0]; first += most) { // a grid is only so high
                L band = loop;
                band.begin[0] += first;
                band.extent[0] = std::min(most, loop.extent[0] - first);
                forEach(variant, band, data...);
            }
            return;
        }
        dim3 grid(blocks(loop.size, x * turns));
        if constexpr (L::rank == 2) {
            grid = dim3(blocks(loop.extent[1], x), blocks(loop.extent[0], y * turns));
        } else if constexpr (L::rank == 3) {
            grid = dim3(blocks(loop.extent[2], x), blocks(loop.extent[1], y), blocks(loop.extent[0], turns));
        }
        if (variant != 0 && grid.y > 65535) { // too many flat blocks: that variant does as the plain one
            forEach(0, loop, data...);
        } else if (turns == 1) {
            oneEach<L, T...><<<grid, dim3(x, y), 0, state().stream>>>(loop, data...);
        } else {
            severalEach<L, T...><<<grid, dim3(x, y), 0, state().stream>>>(loop, turns, data...);
        }
        // A large block may need more registers than there are: that variant then does as the plain one.
        if (x * y > 256 && cudaPeekAtLastError() == cudaErrorLaunchOutOfResources) {
            cudaGetLastError();
            forEach(0, loop, data...);
        }
    }

    /// The last kernel writes the result to pinned memory, which saves a copy.
    template <class L, class V, class Op, class... T>
    static V reduce(int variant, L const& loop, V identity, Op op, T*... data) {
        State const& s = state();
        auto* const result = static_cast<V*>(s.pinned);
        if (variant == 0 || variant > 5) {
            std::size_t bytes = scratchBytes;
            auto const terms =
                thrust::make_transform_iterator(thrust::counting_iterator<int>(0), Term<V, L, T...>{loop, {data...}});
            require(cub::DeviceReduce::Reduce(s.scratch, bytes, terms, result, loop.size, op, identity, s.stream));
        } else {
            auto* const totals = static_cast<V*>(s.scratch);
            int const count = std::min(blocksOf(variant), blocks(loop.size, 256));
            reduceToBlocks<L, V, Op, T...><<<count, 256, 0, s.stream>>>(loop, identity, op, totals, data...);
            reduceBlocks<V, Op><<<1, 256, 0, s.stream>>>(identity, op, totals, count, result);
        }
        wait();
        return *result;
    }

    template <class T, class F>
    static void generate(T* data, int size, F f) {
        generateEach<<<blocks(size, 256), 256, 0, state().stream>>>(data, size, f);
        wait();
    }

    template <class T>
    static bool same(T const* a, T const* b, int size) {
        auto* const wrong = static_cast<int*>(state().pinned);
        *wrong = 0;
        compareEach<<<blocks(size, 256), 256, 0, state().stream>>>(a, b, size, wrong);
        wait();
        return *wrong == 0;
    }

private:
    static constexpr std::size_t scratchBytes = 4 << 20;

    struct Shape {
        int x, y, turns;
    };

    struct State {
        cudaStream_t stream;
        void* scratch;
        void* pinned;
        int processors;
    };

    static int blocks(int size, int each) { return (size + each - 1) / each; }
    static int blocksOf(int variant) { return state().processors << variant; }

    static Shape shapeOf(int variant, bool tile) {
        constexpr Shape lines[] = {{256, 1, 1}, {64, 1, 1},  {128, 1, 1}, {512, 1, 1}, {1024, 1, 1}, {256, 1, 2},
                                   {128, 1, 4}, {256, 1, 4}, {512, 1, 4}, {128, 1, 8}, {256, 1, 8},  {256, 1, 16}};
        constexpr Shape tiles[] = {{32, 8, 1}, {64, 4, 1}, {128, 1, 1}, {256, 1, 1}, {32, 16, 1}, {64, 4, 2},
                                   {32, 8, 4}, {64, 4, 4}, {128, 2, 4}, {32, 4, 8},  {128, 1, 8}, {64, 4, 16}};
        return tile ? tiles[variant] : lines[variant];
    }

    static State const& state() {
        static State const made = [] {
            State s{};
            require(cudaStreamCreateWithFlags(&s.stream, cudaStreamNonBlocking));
            require(cudaMalloc(&s.scratch, scratchBytes));
            require(cudaMallocHost(&s.pinned, 256));
            require(cudaDeviceGetAttribute(&s.processors, cudaDevAttrMultiProcessorCount, 0));
            return s;
        }();
        return made;
    }
};

} // namespace apps
