// Some options bring calls into a loop, which keeps its copy for AVX2 from running, and others make calls harder to
// notice. This prints what has gone wrong.
#include "../backend/wide_kernels.hpp"

#include <cstdio>

#if FERRY_DETAIL_WIDE_LOOPS
#include <immintrin.h>

namespace {

using ferry::Index;

/// Has one word of its arguments on the stack, and needs no more alignment than that.
__attribute__((noinline)) Index sum(Index a, Index b, Index c, Index d, Index e, Index f, Index g) {
    return a + b + c + d + e + f + g;
}

bool callsWithAvx2() {
    ferry::Queue<ferry::Serial> const queue;
    auto const out = ferry::allocate<Index>(queue, 20);
    auto const kernel = [](Index i, ferry::Span<Index> to) {
        to[i] = sum(i, i, i, i, i, i, i) + static_cast<Index>(test::wide::withAvx2());
    };
    ferry::forEach(queue, 20, kernel, out);
    return ferry::valueAt(queue, out, 5) != 35;
}

} // namespace

/// The program's own moves still assemble, with masks too.
__attribute__((target("avx512f"))) void moveSome(float* to, float const* from, __mmask16 which) {
    _mm512_mask_store_ps(to, which, _mm512_maskz_load_ps(which, from));
}

int main() {
    if (ferry::detail::cpu::hasWideVectors()) {
        std::fputs(test::wide::kindsWithoutAvx2().c_str(), stdout);
        std::fputs(callsWithAvx2() ? "a kernel with a call runs with AVX2" : "", stdout);
    }
}
#else
int main() {
    std::fputs("there are no wide copies", stdout);
}
#endif
