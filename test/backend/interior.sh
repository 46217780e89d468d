#!/usr/bin/env bash
# By g++'s own report, the interior of a kernel that tests its edges is vectorised at -O2. usage: interior.sh COMPILER OPTION...
set -euo pipefail
set -- "$@" -DFERRY_INTERIOR_LOOPS
if ! "$@" -std=c++20 -O2 -dM -E -include ferry/core/config.hpp -x c++ /dev/null | grep 'DETAIL_INTERIOR_LOOPS 1' >/dev/null; then
    echo "this compiler has no loops for the interior" && exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Kernels that stay scalar unless the compiler knows where the interior is.
edges=(
    'out(i, j) = a(i, j == 0 ? n - 1 : j - 1) + a(i, j == n - 1 ? 0 : j + 1)'
    'out(i, j) = a(i > 0 ? i - 1 : m - 1, j) + a(i + 1 < m ? i + 1 : 0, j + 1 < n ? j + 1 : 0)'
    'out(i, j) = a(i, (j + n - 1) % n) + a(i, (j - 2 + n) % n) + a((i + 1) % m, (j + 1) % n)'
    'out(i, j) = a(i, math::max(j - 1, Int{0})) + a(i, math::min(j + 1, n - 1)) + a(i, std::min(n - 1, j + 4))'
    'if (i > 0 && j > 0 && i < m - 1 && j < n - 1) out(i, j) = a(i - 1, j) + a(i, j + 1)'
    'if (i >= m || j >= n) return; out(i, j) = 2 * a(i, j)'
    'float s = 0; for (Int d = -2; d <= 2; ++d) s += a(i, (j + d + n) % n); out(i, j) = s'
    'float const l = a(i, (j + n - 1) % n), r = a(i, (j + 1) % n); out(i, j) = l * r > 0 ? 2 * l * r / (l + r) : 0'
)
{
    cat <<CODE
#include <ferry/ferry.hpp>
#include <algorithm>
using namespace ferry;
using Out = Array<float, 2, Serial>;
using In = Array<float const, 2, Serial>;
#define SIZES [[maybe_unused]] auto const m = static_cast<Int>(out.extent(0)), n = static_cast<Int>(a.extent(1))
void run(Queue<Serial> const& queue, Out out, In a, Array<char, 1, Serial> to, Array<char, 1, Serial> from) {
    // These three read no last extent. The fourth would be out of bounds in an interior, which must cause no warning.
    forEach(queue, out.extent(), [=](Index i, Index j) { out(i, j) = 2 * a(a.extent(0) - 1 - i, j); });
    forEach(queue, out.extent(), [=](Index i, Index j) { for (int d = -4; d <= 4; ++d) out(i, j) += a(i, j + d); });
    forEach(queue, to.extent(), [](Index i, Span<char> x, Span<char> y) { x(i) = y(i); }, to, from);
    static constexpr char three[] = {1, 2, 3};
    forEach(queue, 3, [=](Index i) { to(i) = static_cast<char>(three[i] % from.extent(0)); });
CODE
    for body in "${edges[@]}"; do
        echo "    { using Int = Index; forEach(queue, out.extent(), [=](Int i, Int j) { SIZES; $body; }); }"
        echo "    { using Int = int; forEach(queue, out.extent(),"
        echo "        [](Int i, Int j, Span<float, 2> out, Span<float const, 2> a) { SIZES; $body; }, out, a); }"
    done
    echo '}'
} >"$work/edges.cpp"
"$@" -std=c++20 -O2 -Wall -Wextra -Werror -fdump-tree-vect-optimized="$work/report" -S -o "$work/edges.s" "$work/edges.cpp"

# The interior is the last loop of its function, and the report names it by a line from its start on.
header=$(grep -o -m1 '^[^:]*cpu/interior\.hpp' "$work/report") || { echo "nothing was vectorised" && exit 1; }
start=$(grep -n 'Inside<margin> inside' "$header" | cut -d: -f1)
read -r loops vectorised < <(awk -F: -v start="$start" '
    /^;; Function/ { interior = /8Interior.*9positions/ && !/10wideInside/; loops += interior; seen = 0 }
    interior && !seen && /interior\.hpp.*loop vectorized/ && $2 >= start { seen = 1; ++vectorised }
    END { print loops + 0, vectorised + 0 }' "$work/report")
wanted=$((2 * ${#edges[@]}))
((loops == wanted + 1)) || { echo "$loops kernels have a loop for the interior, and not $((wanted + 1))" && exit 1; }
((vectorised == wanted)) || { echo "$vectorised of $wanted interiors are vectorised" && exit 1; }
! grep -E 'extentReads.*\(%rip\)|(call|bl)\s.*hiddenFalse' "$work/edges.s" || { echo "the watch is left in the program" && exit 1; }
