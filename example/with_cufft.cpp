// cuFFT between ferry kernels, on a stream and memory that the application owns.
#include "support.hpp"

#include <cufft.h>

using Complex = ferry::Complex<float>;

struct Wave {
    FERRY_FN void operator()(ferry::Index i, ferry::Span<Complex> signal) const {
        signal[i] = ferry::math::polar(1.0F, 2 * ferry::math::pi<float> * static_cast<float>(5 * i % signal.size()) /
                                                 static_cast<float>(signal.size()));
    }
};

struct Amplitude {
    FERRY_FN void operator()(ferry::Index i, ferry::Span<float> amplitude, ferry::Span<Complex const> spectrum) const {
        amplitude[i] = ferry::math::abs(spectrum[i]) / static_cast<float>(spectrum.size());
    }
};

void require(int status, char const* call) {
    if (status != 0) {
        throw std::runtime_error(std::string(call) + " failed with status " + std::to_string(status));
    }
}

int run() {
    constexpr int size = 4096;
    ferry::Device<ferry::Cuda> const device;
    cudaStream_t stream = nullptr;
    Complex* memory = nullptr;
    cufftHandle plan = 0;
    require(cudaStreamCreate(&stream), "cudaStreamCreate");
    require(cudaMalloc(&memory, size * sizeof(Complex)), "cudaMalloc");
    require(cufftPlan1d(&plan, size, CUFFT_C2C, 1), "cufftPlan1d");
    std::vector<float> amplitudes(size);
    {
        // [native]
        auto const queue = ferry::adoptQueue(device, stream, ferry::keep);
        auto const signal = ferry::adopt(device, memory, size, ferry::keep);
        ferry::forEach(queue, size, Wave{}, signal);
        auto const transform = [plan](cudaStream_t native, ferry::Span<Complex> data) {
            auto* const raw = reinterpret_cast<cufftComplex*>(data.data());
            require(cufftSetStream(plan, native), "cufftSetStream");
            require(cufftExecC2C(plan, raw, raw, CUFFT_FORWARD), "cufftExecC2C");
        };
        ferry::enqueueNative(queue, "cuFFT", transform, signal);
        // [native]
        auto const out = ferry::makeAvailable(queue, amplitudes, ferry::overwrite);
        ferry::forEach(queue, size, Amplitude{}, out, signal);
        ferry::makeAvailable(queue, amplitudes, out);
        queue.wait();
    }
    require(cufftDestroy(plan), "cufftDestroy");
    require(cudaFree(memory), "cudaFree");
    require(cudaStreamDestroy(stream), "cudaStreamDestroy");
    bool right = true;
    for (std::size_t k = 0; k < size; ++k) {
        right = right && std::abs(amplitudes[k] - (k == 5 ? 1.0F : 0.0F)) < 1e-4F;
    }
    return example::verdict(right);
}

int main(int argc, char** argv) {
    return example::main<boost::mp11::mp_list<ferry::Cuda>>(argc, argv, "Finds the frequency of a wave with cuFFT.", {},
                                                            [](ferry::Cuda /*acc*/) { return run(); });
}
