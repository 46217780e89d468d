// The baseline for the time to compile with nvcc.
#include <vector>

__global__ void saxpy(int n, float a, float const* x, float* y) {
    if (int const i = blockIdx.x * 256 + threadIdx.x; i < n) {
        y[i] += a * x[i];
    }
}

int main() {
    std::vector<float> x(1 << 20, 1.0F);
    std::vector<float> y(1 << 20, 2.0F);
    float* dx = nullptr;
    float* dy = nullptr;
    cudaMalloc(&dx, 4 << 20);
    cudaMalloc(&dy, 4 << 20);
    cudaMemcpy(dx, x.data(), 4 << 20, cudaMemcpyHostToDevice);
    cudaMemcpy(dy, y.data(), 4 << 20, cudaMemcpyHostToDevice);
    saxpy<<<4096, 256>>>(1 << 20, 2.0F, dx, dy);
    cudaMemcpy(y.data(), dy, 4 << 20, cudaMemcpyDeviceToHost);
    cudaFree(dx);
    cudaFree(dy);
}
