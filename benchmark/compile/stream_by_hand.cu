// The baseline for stream.cu: CUDA, with the reduction from CUB.
#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>

template <class F, class... Args>
__global__ void each(int n, F f, Args... args) {
    if (int const i = blockIdx.x * 256 + threadIdx.x; i < n) {
        f(i, args...);
    }
}

struct Start {
    __device__ void operator()(int i, double* a, double* b, double* c) const { a[i] = b[i] = c[i] = 0.1; }
};
struct Copy {
    __device__ void operator()(int i, double const* a, double* c) const { c[i] = a[i]; }
};
struct Mul {
    __device__ void operator()(int i, double* b, double const* c) const { b[i] = 0.4 * c[i]; }
};
struct Add {
    __device__ void operator()(int i, double const* a, double const* b, double* c) const { c[i] = a[i] + b[i]; }
};
struct Triad {
    __device__ void operator()(int i, double* a, double const* b, double const* c) const { a[i] = b[i] + 0.4 * c[i]; }
};
struct Dot {
    double const* a;
    double const* b;
    __device__ double operator()(int i) const { return a[i] * b[i]; }
};

void stream(int n, double* a, double* b, double* c, double* sum, void* scratch, std::size_t bytes) {
    int const blocks = (n + 255) / 256;
    each<<<blocks, 256>>>(n, Start{}, a, b, c);
    each<<<blocks, 256>>>(n, Copy{}, a, c);
    each<<<blocks, 256>>>(n, Mul{}, b, c);
    each<<<blocks, 256>>>(n, Add{}, a, b, c);
    each<<<blocks, 256>>>(n, Triad{}, a, b, c);
    cub::DeviceReduce::TransformReduce(scratch, bytes, thrust::counting_iterator(0), sum, n, cuda::std::plus{},
                                       Dot{a, b}, 0.0);
}
