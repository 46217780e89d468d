#!/usr/bin/env bash
# Conversions that would misread memory must not compile. usage: refusals.sh COMPILER OPTION...
set -euo pipefail
output=$("$@" -std=c++20 -fsyntax-only -x c++ - 2>&1 <<'CODE' || true
#include <ferry/interop/dlpack.hpp>
#include <ferry/interop/mdspan.hpp>
#include <cuda/std/mdspan>
#include <dlpack/dlpack.h>
template <class Reference>
struct Doubled {
    using element_type = double const;
    using reference = Reference;
    using data_handle_type = double const*;
    using offset_policy = Doubled;
    Reference access(double const* data, std::size_t i) const { return {2 * data[i]}; }
    double const* offset(double const* data, std::size_t i) const { return data + i; }
};
struct Proxy { double value; };
struct Base { int a; };
struct Derived : Base { int b; };
using Line = cuda::std::dextents<int, 1>;
template <class Reference>
using Twice = cuda::std::mdspan<double const, Line, cuda::std::layout_right, Doubled<Reference>>;
void mistakes(Twice<double> twice, ferry::Span<double> span, ferry::Span<Derived> derived, DLManagedTensor* tensor) {
    ferry::view(twice);
    ferry::toMdspan<Twice<Proxy>>(span);
    ferry::toMdspan<cuda::std::mdspan<Base, Line>>(derived);
#if LDBL_MANT_DIG == 64
    ferry::fromDLPack<long double, 1>(tensor);
#else
    ferry::fromDLPack<Base, 1>(tensor);
#endif
}
CODE
)
expect() { [ "$(grep -c "error.*ferry: .*$2" <<<"$output")" = "$1" ] || { echo "expected $1 of '$2' in: $output" && exit 1; }; }
expect 2 "values or proxies"
expect 1 "element types differ"
expect 1 "DLPack carries"
