// Options that bring calls into a loop would keep its copy for AVX2 from running. This prints the kernels that lose it.
#include "../backend/wide_kernels.hpp"

#include <cstdio>

int main() {
#if FERRY_DETAIL_WIDE_LOOPS
    std::fputs(ferry::detail::cpu::hasWideVectors() ? test::wide::kindsWithoutAvx2().c_str() : "", stdout);
#else
    std::fputs("all", stdout);
#endif
}
