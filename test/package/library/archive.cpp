// Needs the GPU's runtime and OpenMP's at link time, which shows that `auto` has taken both.
#include <omp.h>

__global__ void kernel() {}

bool works() {
    int version = 0;
    return cudaRuntimeGetVersion(&version) != cudaErrorInvalidValue && omp_get_max_threads() > 0;
}
