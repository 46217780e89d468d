// The proof of outputs is written in assembly, which nvcc reads too. It exits with 0 if that finds the one output.
#include <ferry/ferry.hpp>

struct Twice {
    void operator()(ferry::Index i, ferry::Span<float> out, ferry::Span<float> in) const { out(i) = 2 * in(i); }
};

int main() {
#if FERRY_DETAIL_PROVES_OUTPUTS
    namespace cpu = ferry::detail::cpu;
    using Floats = ferry::Span<float>;
    float cells[2] = {};
    auto const launch = cpu::makeLaunch({ferry::detail::hostDriver()}, ferry::Range<1>(0, 1), Twice{}, Floats(cells, 1),
                                        Floats(cells + 1, 1));
    return cpu::OutputProof{launch}.find(cpu::ProverOf<1, Twice, Floats, Floats>::prove).outputs == 1 ? 0 : 1;
#else
    return 1;
#endif
}
