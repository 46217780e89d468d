#!/usr/bin/env bash
# Under g++, kernels that interpolate in a table must be vectorised, with no gather instruction.
# usage: look_ups.sh COMPILER OPTION...
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
calls=(
    'forEach(queue, x.size(), [=](Index i) { out(i) = find(table, x(i), y(i)); })'
    'forEach(queue, x.size(), [](Index i, Span<float> to, Span<float const> a, Span<float const, 2> in) { to(i) = find(in, a(i), -a(i)); }, out, x, table)'
    'forEach(queue, to.extent(), [=](Index i, Index j) { to(i, j) = find(table, u(i, j), v(i, j)); })'
    'transform(queue, out, [=](float a, float b) { return find(table, a, b); }, x, y)'
    'out(0) = transformReduce(queue, x.size(), 0.0F, Plus{}, [=](Index i) { return find(table, x(i), y(i)); })'
)
{
    cat <<CODE
#include <ferry/numeric.hpp>
using namespace ferry;
using Line = Array<float, 1, Serial>;
using Grid = Array<float, 2, Serial>;
template <class Table>
float find(Table const& table, float a, float b) {
    int const i = static_cast<int>(a), j = static_cast<int>(b);
    return (table(i, j) * (a - i) + table(i + 1, j) * (b - j)) / (a * a + b * b + table(i, j + 1));
}
CODE
    for i in "${!calls[@]}"; do
        echo "void call$i(Queue<Serial> const& queue, Line out, Line x, Line y, Grid table, Grid to, Grid u, Grid v) { ${calls[i]}; }"
    done
} >"$work/kernels.cpp"
for target in x86-64 x86-64-v3; do
    "$@" -std=c++20 -march=$target -mno-gather -S -o "$work/kernels.s" "$work/kernels.cpp"
    for i in "${!calls[@]}"; do
        awk -v call="5call$i" '/^_Z.*:$/ { wanted = index($0, call) } wanted && /vdivps.*ymm/ { found = 1 } END { exit !found }' \
            "$work/kernels.s" || { echo "for $target, this is not vectorised: ${calls[i]}" && exit 1; }
    done
done
