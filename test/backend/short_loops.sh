#!/usr/bin/env bash
# Under g++, kernels whose short loops are near its limit for unrolling must lose them before the vectoriser comes, and
# other code must keep nothing of what does that. usage: short_loops.sh COMPILER OPTION...
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
bodies=( # of a loop of 8 turns: the first is mostly offsets, and the second has next to none
    's += a(q, i + q, j, k) + a(q, i, j + q, k) + a(q, i - q, j, k) + a(q, i, j - q, k) + b(q, i + q, j - q, k) + b(q, i - q, j + q, k)'
    "float const x = a(q, i, j, k) * b(0, i, j, k); $(for n in {1..11}; do printf 's = s * x + %d; ' "$n"; done)"
)
{
    cat <<CODE
#include <ferry/ferry.hpp>
using namespace ferry;
using In = Array<float const, 4, Serial>;
float element(Span<float, 3> const& a, Index i, Index j, Index k) { return a(i, j, k); }
CODE
    for n in "${!bodies[@]}"; do
        echo "void call$n(Queue<Serial> const& queue, Array<float, 3, Serial> out, In a, In b) {"
        echo "    forEach(queue, out.extent(), [=](Index i, Index j, Index k) { float s = 0;"
        echo "        for (int q = 0; q < 8; ++q) { ${bodies[n]}; } out(i, j, k) = s; }); }"
    done
    echo "void call2(Queue<Serial> const& queue, Array<float, 3, Serial> out, In a, In b) {" # whose indices are no look-ups
    echo "    forEach(queue, out.extent(), [=](int i, int j, int k) { float s = 0;"
    echo "        for (int q = 0; q < 8; ++q) { ${bodies[0]}; } out(i, j, k) = s; }); }"
} >"$work/kernels.cpp"
"$@" -std=c++20 -Wall -Wextra -Werror -fdump-tree-cunrolli-optimized="$work/report" -S -o "$work/kernels.s" "$work/kernels.cpp"
for n in 0 1 2; do
    awk -v call="5call$n" '/^;; Function/ { wanted = /11speculating/ && index($0, call) }
        wanted && /loop with 8 iterations completely unrolled/ { found = 1 } END { exit !found }' "$work/report" ||
        { echo "this is not unrolled in time: call$n, ${bodies[n % 2]}" && exit 1; }
done
awk '/^_Z.*:$/ { wanted = /7element|11speculating/ } /innerLoop/ || (wanted && /\t(jn?o|setn?o)\t/) { print; left = 1 }
    END { exit left }' "$work/kernels.s" || { echo "that is left in the program" && exit 1; }

sed '/^void call/,$d' "$work/kernels.cpp" >"$work/host.cpp"
"$@" -std=c++20 -Og -S -o "$work/host.s" "$work/host.cpp"
! sed -n '/^_Z7element/,/cfi_endproc/p' "$work/host.s" | grep -P '^\tj' || { echo "at -Og an access has a loop" && exit 1; }
"$@" -std=c++20 --coverage -S -o "$work/host.s" "$work/host.cpp"
! grep 'gcov.*innerLoop' "$work/host.s" || { echo "for coverage, the turns of that loop are counted" && exit 1; }
