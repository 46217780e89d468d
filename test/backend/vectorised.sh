#!/usr/bin/env bash
# The compiler's own report must say that a kernel's inner loop is vectorised at -O2. usage: vectorised.sh COMPILER OPTION...
set -euo pipefail
report=-fopt-info-vec-optimized
if "$1" --version | grep -i clang >/dev/null; then report=-Rpass=loop-vectorize; fi
for kernel in 'forEach(queue, x.extent(), Stencil{}, x, x)' 'launch(queue, 1, Tile{}, x)' \
    'forEach(queue, h.extent(), [](Index i, Span<Half> v, Span<BFloat16> w) { v[i] *= w[i] += 0.5; }, h, b)'; do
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
void run(Queue<Serial> const& queue, HostView<float, 2> const& x, HostView<Half> const& h, HostView<BFloat16> const& b) {
    $kernel;
}
CODE
    )
    grep -E 'cpu/(loops|lanes).hpp.*(loop vectorized|vectorized loop)' <<<"$output" || { echo "not vectorised: $kernel" && exit 1; }
done

# Under g++ the loop over the positions is vectorised around a loop of the kernel's own, which takes `restrict`, and
# around copies of Arrays and short loops, which it has to unroll. So do roots and coordinates, and unchanging calls leave.
for kernel in 'Taps{}, out, in, taps' 'Holder{out, in, taps}' '[=](Index i) { Taps{}(i, out, in, taps); }' \
    '[=](Index i) { auto const copy = out; copy(i) *= 3; }' \
    '[=](Index i) { out(i) = math::sqrt(in(i)) + math::exp(taps(0)) * math::log(taps(1)) * math::pow(taps(2), 0.3F); }' \
    '[=](Index i) { out(i) = in(i) * static_cast<float>(i); }' \
    '[=](Index i) { FERRY_UNROLL for (int r = 0; r < 9; ++r) out(i) += taps(r) * (in(i - r) + in(i + r)); }' \
    '[=](Index i) { FERRY_UNROLL_BY(19) for (int q = 0; q < 19; ++q) out(i + 1000 * q) = in(i + 2000 * (q % 3)); }'; do
    if [[ $report != -fopt-info* ]]; then break; fi
    output=$("$@" -std=c++20 -O2 $report -S -o /dev/null -x c++ - 2>&1 <<CODE
#include <ferry/ferry.hpp>
using namespace ferry;
struct Taps {
    void operator()(Index i, Span<float> out, Span<float const> in, Span<float const> taps) const {
        for (Index k = 0; k < taps.extent(0); ++k) out(i) += taps(k) * in(i + k);
    }
};
struct Holder {
    Array<float, 1, Serial> out;
    Array<float const, 1, Serial> in, taps;
    void operator()(Index i) const { for (Index k = 0; k < taps.extent(0); ++k) out(i) += taps(k) * in(i + k); }
};
void run(Queue<Serial> const& queue, Array<float, 1, Serial> out, Array<float const, 1, Serial> in,
         Array<float const, 1, Serial> taps) { forEach(queue, out.extent(), $kernel); }
CODE
    )
    grep -E 'cpu/loops.hpp.*loop vectorized' <<<"$output" || { echo "not vectorised: $kernel" && exit 1; }
done

# What guards the indices of floats must not take a stencil's loop past the size that g++ unrolls.
if [[ $report == -fopt-info* ]]; then
    output=$("$@" -std=c++20 -O2 $report -S -o /dev/null -x c++ - 2>&1 <<CODE
#include <ferry/ferry.hpp>
using namespace ferry;
void run(Queue<Serial> const& queue, Array<float, 3, Serial> a, Array<float, 3, Serial> b, Array<float, 3, Serial> out) {
    forEach(queue, Range<3>{{5, 5, 5}, out.extent() - 5}, [=](Index i, Index j, Index k) {
        float sum = 0;
        for (int r = 1; r <= 5; ++r) {
            sum += a(i + r, j, k) - a(i - r, j, k) + b(i, j + r, k) - b(i, j - r, k) + a(i, j, k + r) - a(i, j, k - r);
        }
        out(i, j, k) = sum;
    });
}
CODE
    )
    grep -E 'cpu/loops.hpp.*loop vectorized' <<<"$output" || { echo "not vectorised: a wide stencil" && exit 1; }
fi

# The second copy of a loop knows a Span's last stride, and so loads whole vectors through a StridedSpan of it.
if [[ $report == -fopt-info* && $("$1" -dumpmachine) == x86_64* ]]; then
    output=$("$@" -std=c++20 -O2 -S -o - -x c++ - <<CODE
#include <ferry/ferry.hpp>
using namespace ferry;
void run(Queue<Serial> const& queue, Array<float, 1, Serial> a, Array<float, 1, Serial> b) {
    forEach(queue, a.extent(), [](Index i, Span<float> to, Span<float> from) { to(i) = 3 * StridedSpan<float>(from)(i); }, a, b);
}
CODE
    )
    awk '/^_Z.*:$/ { second = /8separate/ } second && /mulps/ { vectors = 1 } second && /unpcklps|insertps/ { pieces = 1 }
        END { exit pieces || !vectors }' <<<"$output" || { echo "a StridedSpan of a Span is read one by one" && exit 1; }
fi

# g++ must leave no part of a block kernel or of a sum outside the function that has the options for loops.
if [[ $report == -fopt-info* ]]; then
    terms=$(for k in {1..40}; do printf 's += x(i + %d) * x(i - %d) - s / 3; ' $((k % 5)) $((k % 7)); done)
    output=$("$@" -std=c++20 -O2 -S -o - -I"$(dirname "$0")/../../example" -x c++ - <<CODE
#include <ferry/numeric.hpp>
#include <kernels/matrix_product.hpp>
using namespace ferry;
double run(Queue<Serial> const& queue, Array<float, 2, Serial> a, Array<float, 1, Serial> x) {
    launch(queue, ceilDiv(a.extent(), 64), MatrixProduct{}, a, a, a);
    auto const square = [](Index i, Span<float const> v) { return v(i) * v(i); };
    auto const lengthy = [=](Index i) { float s = 0; $terms return int{s > 0}; };
    return transformReduce(queue, x.extent(), 0.0F, Plus{}, square, x) + transformReduce(queue, x.extent(), 0, Plus{}, lengthy);
}
CODE
    )
    ! grep -E '^_Z(Z?NK13MatrixProduct|ZN5ferry.*cpu7TileSum|Z3run.*cl).*:$' <<<"$output" || { echo "these are not inlined" && exit 1; }
fi

# Under g++ with glibc on x86-64, math::fast calls the vector forms, and the program links with no flag.
if [[ $report != -fopt-info* || $("$1" -dumpmachine) != x86_64*-gnu ]]; then exit 0; fi
functions='exp log pow sin cos' erf=0
glibc=$(getconf GNU_LIBC_VERSION | cut -d. -f2)
if ((glibc >= 35)); then functions+=' erf' erf='fast::erf(x)'; fi
program=$(mktemp)
trap 'rm -f "$program"' EXIT
"$@" -std=c++20 -O2 -o "$program" -x c++ - <<CODE
#include <ferry/ferry.hpp>
using namespace ferry;
namespace fast = math::fast;
template <class T>
void run(Queue<Serial> const& queue, Index count) {
    forEach(queue, count, [](Index i, Span<T> values) {
        T const x = values[i]; // the roots would keep the whole loop scalar if they branched
        values[i] = fast::exp(x) + fast::log(x) + fast::pow(x, x) + fast::sin(x) + fast::cos(x) + $erf +
                    fast::sqrt(x) + fast::rsqrt(x);
    }, allocate<T>(queue, count));
}
int main(int count, char**) {
    Queue<Serial> const queue;
    run<float>(queue, count);
    run<double>(queue, count);
}
CODE
symbols=$(nm -u "$program")
for name in $functions; do
    for form in "$name" "${name}f"; do
        grep -E "_ZGV[a-z]N[0-9]+v+_$form(@|\$)" <<<"$symbols" || { echo "no vector form of $form" && exit 1; }
    done
done
