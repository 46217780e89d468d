#!/usr/bin/env bash
# Under g++, each kind of second copy must vectorise a division that stands under a condition. usage: speculation.sh COMPILER OPTION...
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
terms=$(for k in {1..40}; do printf 's = s * in(0, j + %d) + 1; ' "$k"; done)
calls=(
    'forEach(queue, out.extent(), [=](Index i, Index j) { out(i, j) = mean(in(i, j), in(i, j + 1)); })'
    'forEach(queue, out.extent(), [=](int i, int j) { out(i, j) = mean(in(i, j), in(i, j + 1)) * a(i, j) + b(i, j); })'
    'forEach(queue, out.extent(), [](Vec<2> at, Span<float, 2> to, Span<float const, 2> x) { to[at] = mean(x[at], 1); }, out, in)'
    'forEach(queue, out.size(), [to = out.data()](Index i) { to[i] = mean(to[i], 2); })'
    "forEach(queue, out.extent(), [=](Index i, Index j) { float s = 0; $terms out(i, j) = mean(s, in(i, j)); })"
    'forEach(queue, out.extent(), [=](Index i, Index j) { if (in(i, j) < 1) out(i, j) = 0; else if (in(i, j) < 2) out(i, j) = 1 / in(i, j); else out(i, j) = 2; })'
    'transform(queue, out, [](float x, float y) { return mean(x, y); }, a, b)'
)
copies=(1 2 1 1 1 1 3) # the second has one for arrays of one shape; a transform has rows, a dense line, and streaming
{
    cat <<CODE
#include <ferry/numeric.hpp>
using namespace ferry;
using Out = Array<float, 2, Serial>;
using In = Array<float const, 2, Serial>;
inline float mean(float x, float y) { return x * y > 0 ? 2 * x * y / (x + y) : 0; }
CODE
    for i in "${!calls[@]}"; do echo "void call$i(Queue<Serial> const& queue, Out out, In in, In a, In b) { ${calls[i]}; }"; done
} >"$work/kernels.cpp"
"$@" -std=c++20 -S -o "$work/kernels.s" "$work/kernels.cpp"
for i in "${!calls[@]}"; do
    found=$(awk -v call="5call$i" '/^_Z.*:$/ { wanted = /11speculating/ && index($0, call) } wanted && /divps/ { ++count; wanted = 0 }
        END { print count + 0 }' "$work/kernels.s")
    ((found == copies[i])) || { echo "$found of ${copies[i]} copies are vectorised: ${calls[i]}" && exit 1; }
done

# No macro tells of a pragma that lets the copies round differently.
for pragma in 'target("fma")' 'optimize("unroll-loops")'; do
    if [[ $pragma == target* ]] && ! grep -qw fma /proc/cpuinfo; then continue; fi
    "$@" -std=c++20 -static-libstdc++ -o "$work/probe" -x c++ - <<CODE
#pragma GCC $pragma
#include <ferry/backend/cpu/copy_trials.hpp>
int main() { return ferry::detail::cpu::roundsAsWritten<int>() ? 0 : 1; }
CODE
    if "$work/probe"; then found=same; else found=other; fi
    [[ $found == $([[ $pragma == *unroll* ]] && echo same || echo other) ]] || { echo "$pragma is taken to give $found bits" && exit 1; }
done
