// Optimised, and linked without OpenMP, this must call nothing of OpenMP's. It exits with 0 if all is right.
#include <ferry/support/linked_openmp.hpp>

namespace omp = ferry::detail::omp;

int main(int count, char** /*words*/) {
    int seen = 0;
    for (int i = 0; i < count; ++i) {
        omp::bindNow();
        seen += omp::insideRegion() ? 1 : 0;
        seen += omp::bindsThreads() ? omp::visitPlaces([&](int) { ++seen; }) : 0;
    }
    return omp::insideRegion() ? 1 : seen;
}
