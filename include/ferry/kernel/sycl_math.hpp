// The functions of `math` that DPC++ cannot be asked for. Its device library lacks those that round to an integer type,
// and its device for CPUs with AVX2 lacks `ldexp` and `ilogb` for sub-groups of 32.
#pragma once

#include <ferry/core/scalar.hpp>

#include <cmath>
#include <limits>

#if FERRY_DETAIL_SYCL_PASS
namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp {

// clang-format off
template <class F> long lrint(F x) { return static_cast<long>(std::rint(x)); }
template <class F> long lround(F x) { return static_cast<long>(std::round(x)); }
template <class F> long long llrint(F x) { return static_cast<long long>(std::rint(x)); }
template <class F> long long llround(F x) { return static_cast<long long>(std::round(x)); }
// clang-format on

template <class F>
int ilogb(F x) {
    auto const size = Encoding<F>::magnitude(x);
    int exponent = 0;
    (void)std::frexp(x, &exponent);
    return size == 0                       ? FP_ILOGB0
           : size < Encoding<F>::infinity  ? exponent - 1
           : size == Encoding<F>::infinity ? std::numeric_limits<int>::max()
                                           : FP_ILOGBNAN;
}

/// Two to the power `n`, where that is a normal number.
template <class F>
F powerOfTwo(int n) {
    auto const biased = static_cast<typename Encoding<F>::Bits>(n + std::numeric_limits<F>::max_exponent - 1);
    return __builtin_bit_cast(F, biased * Encoding<F>::leastNormal);
}

template <class F>
F scalbln(F x, long n) {
#pragma clang fp reassociate(off)
    using Limits = std::numeric_limits<F>;
    constexpr long lowest = Limits::min_exponent - Limits::digits - 1;
    constexpr long highest = Limits::max_exponent + 1;
    int own = 0;
    F const fraction = std::frexp(x, &own);
    auto const exponent = static_cast<int>(n < lowest - own ? lowest : n > highest - own ? highest : n + own);
    F const exact = fraction * dpcpp::powerOfTwo<F>(exponent / 2); // only the second product rounds
    return exact * dpcpp::powerOfTwo<F>(exponent - exponent / 2);
}

// clang-format off
template <class F> F scalbn(F x, int n) { return dpcpp::scalbln(x, n); }
template <class F> F ldexp(F x, int n) { return dpcpp::scalbln(x, n); }
// clang-format on

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp
#endif
