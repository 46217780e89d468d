#!/usr/bin/env bash
# The compiler's own report must say that a kernel's inner loop is vectorised at -O2. usage: vectorised.sh COMPILER OPTION...
set -euo pipefail
report=-fopt-info-vec-optimized
if "$1" --version | grep -i clang >/dev/null; then report=-Rpass=loop-vectorize; fi
for kernel in 'forEach(queue, x.extent(), Stencil{}, x, x)' 'launch(queue, 1, Tile{}, x)'; do
    output=$("$@" -std=c++20 -O2 $report -S -o /dev/null -x c++ - 2>&1 <<CODE
#include <ferry/ferry.hpp>
using namespace ferry;
struct Stencil {
    void operator()(Vec<2> at, Span<float, 2> out, Span<float const, 2> in) const { out[at] = in[at - 1] + in[at + 1]; }
};
struct Tile {
    using Items = Shape<32>;
    void operator()(auto const& block, Span<float, 2> x) const { block.forEach(x.extent(), [&](Vec<2> at) { x[at] *= 3; }); }
};
void run(Queue<Serial> const& queue, HostView<float, 2> const& x) { $kernel; }
CODE
    )
    grep -E 'cpu/executor.hpp.*(loop vectorized|vectorized loop)' <<<"$output" || { echo "not vectorised: $kernel" && exit 1; }
done
