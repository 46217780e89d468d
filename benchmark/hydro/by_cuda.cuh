// The time step of example/hydro in plain CUDA: one cell a thread, in blocks of 32 x 8.
#pragma once

#include "../cuda_baselines.cuh"
#include "rows.hpp"

namespace bench::flow {

static __global__ void mirrorRows(int n, Conserved* cells) {
    if (int const j = blockIdx.x * 256 + threadIdx.x; j < n) {
        for (int depth = 0; depth < halo; ++depth) {
            cells[(halo - 1 - depth) * n + j] = hydro::mirroredY(cells[(halo + depth) * n + j]);
            cells[(n - halo + depth) * n + j] = hydro::mirroredY(cells[(n - halo - 1 - depth) * n + j]);
        }
    }
}

static __global__ void mirrorColumns(int n, Conserved* cells) {
    if (int const i = blockIdx.x * 256 + threadIdx.x; i < n) {
        for (int depth = 0; depth < halo; ++depth) {
            cells[i * n + halo - 1 - depth] = hydro::mirroredX(cells[i * n + halo + depth]);
            cells[i * n + n - halo + depth] = hydro::mirroredX(cells[i * n + n - halo - 1 - depth]);
        }
    }
}

/// This thread's cell among the rows and columns from `first` up to their ends, or -1.
__device__ inline int cellOfThread(int n, int first, int rowEnd, int columnEnd) {
    int const i = first + blockIdx.y * 8 + threadIdx.y;
    int const j = first + blockIdx.x * 32 + threadIdx.x;
    return i < rowEnd && j < columnEnd ? i * n + j : -1;
}

static __global__ void findGas(int n, Gas* __restrict__ gas, Conserved const* __restrict__ cells) {
    if (int const at = cellOfThread(n, 0, n, n); at >= 0) {
        gas[at] = hydro::gasOf(cells[at]);
    }
}

struct Faster {
    __device__ double operator()(double a, double b) const { return fmax(a, b); }
};

/// Doubles that are not negative are ordered as their bits are.
static __global__ void findSpeed(int n, unsigned long long* __restrict__ fastest, Gas const* __restrict__ gas) {
    using Reduce = cub::BlockReduce<double, 32, cub::BLOCK_REDUCE_WARP_REDUCTIONS, 8>;
    __shared__ Reduce::TempStorage scratch;
    int const at = cellOfThread(n, halo, n - halo, n - halo);
    double const speed = Reduce(scratch).Reduce(at >= 0 ? hydro::signalSpeed(gas[at]) : 0.0, Faster{});
    if (threadIdx.x == 0 && threadIdx.y == 0) {
        atomicMax(fastest, static_cast<unsigned long long>(__double_as_longlong(speed)));
    }
}

static __global__ void predict(int n, double ratio, Profile* __restrict__ profiles, Gas const* __restrict__ gas) {
    if (int const at = cellOfThread(n, halo - 1, n - halo + 1, n - halo + 1); at >= 0) {
        profiles[at] = hydro::predicted(gas[at], gas[at - 1], gas[at + 1], gas[at - n], gas[at + n], ratio);
    }
}

static __global__ void findFluxX(int n, Conserved* __restrict__ west, Profile const* __restrict__ profiles) {
    if (int const at = cellOfThread(n, halo, n - halo, n - halo + 1); at >= 0) {
        west[at] = hydro::fluxX(profiles[at - 1], profiles[at]);
    }
}

static __global__ void findFluxY(int n, Conserved* __restrict__ south, Profile const* __restrict__ profiles) {
    if (int const at = cellOfThread(n, halo, n - halo + 1, n - halo); at >= 0) {
        south[at] = hydro::fluxY(profiles[at - n], profiles[at]);
    }
}

static __global__ void update(int n, double ratio, Conserved* __restrict__ cells, Conserved const* __restrict__ west,
                              Conserved const* __restrict__ south) {
    if (int const at = cellOfThread(n, halo, n - halo, n - halo); at >= 0) {
        cells[at] = hydro::updated(cells[at], west[at], west[at + 1], south[at], south[at + n], ratio);
    }
}

class ByCuda {
public:
    static void wait() { InCuda::wait(); }

    void step(Fields const& fields) const {
        int const n = fields.side;
        cudaStream_t const stream = rawStream();
        dim3 const block(32, 8);
        auto const grid = [](int rows, int columns) { return dim3((columns + 31) / 32, (rows + 7) / 8); };
        int const size = n - 2 * halo;

        mirrorRows<<<(n + 255) / 256, 256, 0, stream>>>(n, fields.cells);
        mirrorColumns<<<(n + 255) / 256, 256, 0, stream>>>(n, fields.cells);
        findGas<<<grid(n, n), block, 0, stream>>>(n, fields.gas, fields.cells);
        cudaMemsetAsync(fastest_.data(), 0, sizeof(double), stream);
        findSpeed<<<grid(size, size), block, 0, stream>>>(n, fastest_.data(), fields.gas);
        cudaMemcpyAsync(speed_.data(), fastest_.data(), sizeof(double), cudaMemcpyDeviceToHost, stream);
        wait();
        double const ratio = hydro::courant * fields.cellWidth / *speed_.data() / fields.cellWidth;
        predict<<<grid(size + 2, size + 2), block, 0, stream>>>(n, ratio, fields.profiles, fields.gas);
        findFluxX<<<grid(size, size + 1), block, 0, stream>>>(n, fields.west, fields.profiles);
        findFluxY<<<grid(size + 1, size), block, 0, stream>>>(n, fields.south, fields.profiles);
        update<<<grid(size, size), block, 0, stream>>>(n, ratio, fields.cells, fields.west, fields.south);
    }

private:
    using Pinned = ferry::PinnedMemory<ferry::Cuda>;

    ferry::Device<ferry::Cuda> device_;
    ferry::DeviceBuffer<unsigned long long, 1, ferry::Cuda> fastest_ = ferry::allocate<unsigned long long>(device_, 1);
    ferry::Buffer<double, 1, Pinned> speed_ = ferry::allocate<double, Pinned>(device_, 1);
};

inline void addCudaRows() {
    addRow<ferry::Cuda, ByCuda>(256, 200);
    addRow<ferry::Cuda, ByCuda>(3840, 10);
}

} // namespace bench::flow
