// accumulateInto, against the better of atomics and private copies.
#pragma once

#include "../kernels.hpp"

#ifndef __CUDACC__
#include <omp.h>
#endif

namespace bench::accumulate {

/// What a particle adds, given as `add(cell, weight)`: to one bin, or to the 8 corners of its cell in a cube.
template <int Side>
struct Particle {
    static constexpr int cells = Side == 0 ? 256 : Side * Side * Side;

    template <class Add>
    FERRY_FN static void deposit(unsigned bits, Add const& add) {
        double const weight = bits >> 28U;
        if constexpr (Side == 0) {
            add(bits % cells, weight);
        } else {
            unsigned const first = bits % (cells - Side * Side - Side - 1);
            for (unsigned corner = 0; corner < 8; ++corner) {
                add(first + corner / 4 * Side * Side + corner / 2 % 2 * Side + corner % 2, weight);
            }
        }
    }

    FERRY_FN void operator()(Index i, ferry::Accumulator<double> grid, Span<unsigned const> particles) const {
        deposit(particles[i], [&](unsigned cell, double weight) { grid.add(cell, weight); });
    }
};

#ifdef __CUDACC__
template <class P>
__global__ void withAtomics(int size, double* __restrict__ grid, unsigned const* __restrict__ particles) {
    if (int const i = blockIdx.x * 256 + threadIdx.x; i < size) {
        P::deposit(particles[i], [&](unsigned cell, double weight) { atomicAdd(grid + cell, weight); });
    }
}

template <class P>
__global__ void withBins(int size, double* __restrict__ grid, unsigned const* __restrict__ particles) {
    __shared__ double bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * 256 + threadIdx.x; i < size; i += gridDim.x * 256) {
        P::deposit(particles[i], [&](unsigned cell, double weight) { atomicAdd(bins + cell, weight); });
    }
    __syncthreads();
    atomicAdd(grid + threadIdx.x, bins[threadIdx.x]);
}

template <class P, class Acc>
std::vector<Run> baselines(Bench<Acc> const& on, int size, double* grid, unsigned const* particles) {
    auto const wait = [] { cudaDeviceSynchronize(); };
    std::vector<Run> runs{
        repeated(on.batch, [=] { withAtomics<P><<<(size + 255) / 256, 256>>>(size, grid, particles); }, wait)};
    if constexpr (P::cells == 256) {
        int const blocks = 8 * on.queue.device().properties().processors;
        runs.push_back(repeated(on.batch, [=] { withBins<P><<<blocks, 256>>>(size, grid, particles); }, wait));
    }
    return runs;
}
#else
template <class P, class Acc>
std::vector<Run> baselines(Bench<Acc> const& on, int size, double* grid, unsigned const* particles) {
    auto const withAtomics = [=] {
#pragma omp parallel for
        for (int i = 0; i < size; ++i) {
            P::deposit(particles[i], [&](unsigned cell, double weight) {
#pragma omp atomic
                grid[cell] += weight;
            });
        }
    };
    int const threads = omp_get_max_threads();
    constexpr Index pitch = P::cells + 32;
    auto const withCopies = [=, copies = ferry::allocate<double>(on.queue.device(), threads * pitch)] {
        double* const all = copies.data();
#pragma omp parallel
        {
            double* const own = all + omp_get_thread_num() * pitch;
            std::fill_n(own, P::cells, 0.0);
#pragma omp for
            for (int i = 0; i < size; ++i) {
                P::deposit(particles[i], [&](unsigned cell, double weight) { own[cell] += weight; });
            }
#pragma omp for
            for (int cell = 0; cell < P::cells; ++cell) {
                for (int thread = 0; thread < threads; ++thread) {
                    grid[cell] += all[thread * pitch + cell];
                }
            }
        }
    };
    return {withAtomics, withCopies};
}
#endif

template <class Acc, class P>
void addRow(std::string const& name, int size) {
    add(std::string(Acc::name) + " accumulateInto, " + name + ", against atomics and private copies", "ms", 0.9,
        [=](Row& row) {
            Bench<Acc> const on;
            auto const particles = on.template random<unsigned>(size);
            auto const grid = on.template random<double>(P::cells);
            Run const own =
                on.timed([&] { ferry::forEach(on.queue, size, P{}, ferry::accumulateInto(grid), particles); });
            row.measure(on.writing(grid, {own, baselines<P>(on, size, grid.data(), particles.data()), 1.0 * on.batch}));
        });
}

template <class Acc>
void addRows() {
    addRow<Acc, Particle<0>>("256 bins", 1 << 24);
    addRow<Acc, Particle<128>>("4 Mi particles on 128^3", 1 << 22);
    addRow<Acc, Particle<128>>("64 Ki particles on 128^3", 1 << 16);
}

} // namespace bench::accumulate
