// The proof of outputs is written in assembly, which nvcc reads too. It exits with 0 if that finds the one output.
#include <ferry/ferry.hpp>

struct Twice {
    void operator()(ferry::Index i, ferry::Span<float> out, ferry::Span<float> in) const { out(i) = 2 * in(i); }
};

int main() {
#if FERRY_DETAIL_PROVES_OUTPUTS
    using Proof = ferry::detail::cpu::OutputProof<std::make_index_sequence<2>, ferry::detail::Dimensions<1>>;
    float cells[2] = {};
    return Proof(Twice{}, ferry::Span<float>(cells, 1), ferry::Span<float>(cells + 1, 1)).arrays().outputs == 1 ? 0 : 1;
#else
    return 1;
#endif
}
