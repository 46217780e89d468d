// The kernels of kernels.hpp in hand-written CUDA.
#pragma once

#include "kernels.hpp"

#include <cub/cub.cuh>

#include <memory>

namespace bench {

inline cudaStream_t rawStream() {
    static cudaStream_t const stream = [] {
        cudaStream_t made = nullptr;
        cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking);
        return made;
    }();
    return stream;
}

template <Stream Kind, class T>
__global__ void streamKernel(Index n, T* __restrict__ a, T const* __restrict__ b, T const* __restrict__ c) {
    if (Index const i = Index{blockIdx.x} * 256 + threadIdx.x; i < n) {
        a[i] = streamed<Kind>(b, c, i);
    }
}

static __global__ void floatTriadKernel(Index quads, float4* __restrict__ a, float4 const* __restrict__ b,
                                        float4 const* __restrict__ c) {
    if (Index const i = Index{blockIdx.x} * 256 + threadIdx.x; i < quads) {
        float4 const x = b[i];
        float4 const y = c[i];
        a[i] = {x.x + 3 * y.x, x.y + 3 * y.y, x.z + 3 * y.z, x.w + 3 * y.w};
    }
}

static __global__ void dotKernel(Index pairs, double2 const* __restrict__ a, double2 const* __restrict__ b,
                                 double* result) {
    double sum = 0;
#pragma unroll 4
    for (Index i = Index{blockIdx.x} * 256 + threadIdx.x; i < pairs; i += Index{gridDim.x} * 256) {
        sum += a[i].x * b[i].x + a[i].y * b[i].y;
    }
    __shared__ cub::BlockReduce<double, 256>::TempStorage scratch;
    if (sum = cub::BlockReduce<double, 256>(scratch).Sum(sum); threadIdx.x == 0) {
        atomicAdd(result, sum);
    }
}

template <int Rows>
__global__ void fivePointsKernel(int n, double* __restrict__ out, double const* __restrict__ in) {
    int const column = blockIdx.x * blockDim.x + threadIdx.x;
    int const first = (blockIdx.y * blockDim.y + threadIdx.y) * Rows;
#pragma unroll
    for (int row = first; row < first + Rows; ++row) {
        if (int const i = row * n + column; column > 0 && column < n - 1 && row > 0 && row < n - 1) {
            out[i] = 0.2 * (in[i] + in[i - n] + in[i + n] + in[i - 1] + in[i + 1]);
        }
    }
}

template <int Planes>
__global__ void sevenPointsKernel(int n, double* __restrict__ out, double const* __restrict__ in) {
    int const column = blockIdx.x * blockDim.x + threadIdx.x;
    int const row = blockIdx.y * blockDim.y + threadIdx.y;
#pragma unroll
    for (int k = 0; k < Planes; ++k) {
        int const plane = blockIdx.z * Planes + k;
        if (int const i = (plane * n + row) * n + column;
            min(column, min(row, plane)) > 0 && max(column, max(row, plane)) < n - 1) {
            out[i] = 0.125 * (in[i] + in[i - n * n] + in[i + n * n] + in[i - n] + in[i + n] + in[i - 1] + in[i + 1]);
        }
    }
}

static __global__ void transposeKernel(int n, float* __restrict__ out, float const* __restrict__ in) {
    __shared__ float tile[32][33];
    for (int i = 0; i < 32; i += 8) {
        tile[threadIdx.y + i][threadIdx.x] =
            in[(blockIdx.y * 32 + threadIdx.y + i) * n + blockIdx.x * 32 + threadIdx.x];
    }
    __syncthreads();
    for (int i = 0; i < 32; i += 8) {
        out[(blockIdx.x * 32 + threadIdx.y + i) * n + blockIdx.y * 32 + threadIdx.x] =
            tile[threadIdx.x][threadIdx.y + i];
    }
}

static __global__ void __launch_bounds__(256)
    productKernel(int n, float const* __restrict__ a, float const* __restrict__ b, float* __restrict__ c) {
    __shared__ __align__(16) MatrixProduct::Shared shared;
    MatrixProduct::Patch patch{};
    unsigned const t = threadIdx.x;
    for (int k0 = 0; k0 < n; k0 += 16) {
        for (unsigned i = 0; i < 4; ++i) {
            shared.a[t % 16][t / 16 + 16 * i] = a[(blockIdx.y * 64 + t / 16 + 16 * i) * n + k0 + t % 16];
            shared.b[t / 64 + 4 * i][t % 64] = b[(k0 + t / 64 + 4 * i) * n + blockIdx.x * 64 + t % 64];
        }
        __syncthreads();
        MatrixProduct::accumulate(patch, shared, {t / 16 * 4, t % 16 * 4});
        __syncthreads();
    }
    for (int i = 0; i < 16; ++i) {
        c[(blockIdx.y * 64 + t / 16 * 4 + i / 4) * n + blockIdx.x * 64 + t % 16 * 4 + i % 4] = patch.sum[i / 4][i % 4];
    }
}

static __global__ void histogramKernel(unsigned char const* __restrict__ bytes, unsigned* bins) {
    __shared__ unsigned own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
#pragma unroll 16
    for (int i = 0; i < Histogram::share; i += 256) {
        atomicAdd(&own[bytes[blockIdx.x * Histogram::share + i + threadIdx.x]], 1);
    }
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

static __global__ void __launch_bounds__(256)
    gravityKernel(int n, Body const* __restrict__ bodies, Pull* __restrict__ pulls) {
    __shared__ Gravity::Shared shared;
    Body const own = bodies[blockIdx.x * 256 + threadIdx.x];
    Pull pull{};
    for (int start = 0; start < n; start += 256) {
        shared.bodies[threadIdx.x] = bodies[start + threadIdx.x];
        __syncthreads();
        pull = Gravity::addTile(pull, own, shared);
        __syncthreads();
    }
    pulls[blockIdx.x * 256 + threadIdx.x] = pull;
}

struct InCuda {
    static void wait() {
        if (cudaError_t const status = cudaStreamSynchronize(rawStream()); status != cudaSuccess) {
            throw std::runtime_error(cudaGetErrorString(status));
        }
    }

    template <Stream Kind, class T>
    static void stream(Index n, T* a, T const* b, T const* c) {
        if constexpr (std::same_as<T, float>) { // one float a thread would leave the memory waiting
            static_assert(Kind == Stream::triad);
            floatTriadKernel<<<ferry::ceilDiv(n / 4, 256), 256, 0, rawStream()>>>(n / 4, reinterpret_cast<float4*>(a),
                                                                                  reinterpret_cast<float4 const*>(b),
                                                                                  reinterpret_cast<float4 const*>(c));
        } else {
            streamKernel<Kind><<<ferry::ceilDiv(n, 256), 256, 0, rawStream()>>>(n, a, b, c);
        }
    }

    static void dot(Index n, double const* a, double const* b, double* result) {
        cudaMemsetAsync(result, 0, sizeof(double), rawStream());
        dotKernel<<<8192, 256, 0, rawStream()>>>(n / 2, reinterpret_cast<double2 const*>(a),
                                                 reinterpret_cast<double2 const*>(b), result);
    }

    // Tuned: the best of several shapes counts.
    static std::vector<Run> fivePoints(int n, double* out, double const* in) {
        std::vector<Run> runs;
        for (dim3 const block : {dim3(256, 1), dim3(128, 1), dim3(64, 4)}) {
            runs.push_back([=] {
                fivePointsKernel<2><<<dim3(n / block.x, n / block.y / 2), block, 0, rawStream()>>>(n, out, in);
            });
            runs.push_back([=] {
                fivePointsKernel<4><<<dim3(n / block.x, n / block.y / 4), block, 0, rawStream()>>>(n, out, in);
            });
        }
        return runs;
    }

    static std::vector<Run> sevenPoints(int n, double* out, double const* in) {
        std::vector<Run> runs;
        for (dim3 const block : {dim3(256, 1), dim3(128, 2), dim3(64, 4)}) {
            runs.push_back([=] {
                sevenPointsKernel<1><<<dim3(n / block.x, n / block.y, n), block, 0, rawStream()>>>(n, out, in);
            });
            runs.push_back([=] {
                sevenPointsKernel<2><<<dim3(n / block.x, n / block.y, n / 2), block, 0, rawStream()>>>(n, out, in);
            });
            runs.push_back([=] {
                sevenPointsKernel<4><<<dim3(n / block.x, n / block.y, n / 4), block, 0, rawStream()>>>(n, out, in);
            });
        }
        return runs;
    }

    static void transpose(int n, float* out, float const* in) {
        transposeKernel<<<dim3(n / 32, n / 32), dim3(32, 8), 0, rawStream()>>>(n, out, in);
    }
    static void matrixProduct(int n, float const* a, float const* b, float* c) {
        productKernel<<<dim3(n / 64, n / 64), 256, 0, rawStream()>>>(n, a, b, c);
    }
    static void histogram(Index n, unsigned char const* bytes, unsigned* bins) {
        histogramKernel<<<n / Histogram::share, 256, 0, rawStream()>>>(bytes, bins);
    }
    static void gravity(int n, Body const* bodies, Pull* pulls) {
        gravityKernel<<<n / 256, 256, 0, rawStream()>>>(n, bodies, pulls);
    }

    /// A call of CUB whose scratch memory is allocated beforehand.
    template <class Call>
    static std::vector<Run> withScratch(Call const& call) {
        std::size_t bytes = 0;
        call(nullptr, bytes);
        auto const scratch = ferry::allocate<char>(ferry::Device<ferry::Cuda>{}, bytes);
        return {[=]() mutable { call(scratch.data(), bytes); }};
    }

    static std::vector<Run> reduce(int n, double const* in, double* result) {
        return withScratch([=](void* scratch, std::size_t& bytes) {
            cub::DeviceReduce::Sum(scratch, bytes, in, result, n, rawStream());
        });
    }

    static std::vector<Run> scan(int n, unsigned const* in, unsigned* out) {
        return withScratch([=](void* scratch, std::size_t& bytes) {
            cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, n, rawStream());
        });
    }

    /// With a count of 32 bits and one of 64, for which CUB has different kernels.
    static std::vector<Run> sort(int n, unsigned* keys) {
        auto const spare = ferry::allocate<unsigned>(ferry::Device<ferry::Cuda>{}, n);
        auto const counted = [&](auto count) {
            return withScratch([=](void* scratch, std::size_t& bytes) {
                cub::DoubleBuffer<unsigned> both(keys, spare.data()); // four passes end where they began
                cub::DeviceRadixSort::SortKeys(scratch, bytes, both, count, 0, 32, rawStream());
                wait();
            })[0];
        };
        return {counted(n), counted(Index{n})};
    }
};

} // namespace bench
