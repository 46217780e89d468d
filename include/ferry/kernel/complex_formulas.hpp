// The elementary complex functions from the real ones, for devices that have no C library. Zeros, infinities and NaN
// follow Annex G of the C standard.
#pragma once

#include <ferry/kernel/complex_type.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <class T>
class ComplexFormulas {
    using C = Complex<T>;

public:
    FERRY_FN static C sqrt(C z) {
        if (math::isinf(z.im)) {
            return {infinity<T>(), z.im};
        }
        if (z == T{0}) {
            return {0, z.im};
        }
        T const size = math::fmax(math::fabs(z.re), math::fabs(z.im));
        T const root = size > huge ? epsilon : size < epsilon ? huge : 1; // its square scales z into range
        C const scaled = z * root * root;
        T const larger = math::isinf(z.re)
                             ? infinity<T>()
                             : math::sqrt((math::hypot(scaled.re, scaled.im) + math::fabs(scaled.re)) / 2) / root;
        T const smaller = math::fabs(z.im) / (2 * larger);
        return z.re >= 0 ? C{larger, math::copysign(smaller, z.im)} : C{smaller, math::copysign(larger, z.im)};
    }

    FERRY_FN static C log(C z) { return {logMagnitude(z), math::atan2(z.im, z.re)}; }

    FERRY_FN static C exp(C z) {
        if (z.im == 0) {
            return {math::exp(z.re), z.im};
        }
        if (math::isinf(z.re) && !math::isfinite(z.im)) {
            return z.re < 0 ? C{0} : C{z.re, notANumber<T>()};
        }
        C const turn{math::cos(z.im), math::sin(z.im)};
        return z.re > expLimit ? timesExp(turn, z.re, 1) : turn * math::exp(z.re);
    }

    FERRY_FN static C sinh(C z) {
        if (z.im == 0) {
            return {math::sinh(z.re), z.im};
        }
        if (!math::isfinite(z.im) && (z.re == 0 || math::isinf(z.re))) {
            return {z.re, notANumber<T>()};
        }
        return hyperbolic(z.re, math::cos(z.im), math::sin(z.im));
    }

    FERRY_FN static C cosh(C z) {
        if (z.im == 0) {
            return {math::cosh(z.re), z.im * math::copysign(T{1}, z.re)};
        }
        if (!math::isfinite(z.im) && (z.re == 0 || math::isinf(z.re))) {
            return z.re == 0 ? C{notANumber<T>(), 0} : C{infinity<T>(), notANumber<T>()};
        }
        return swapped(hyperbolic(z.re, math::sin(z.im), math::cos(z.im)));
    }

    FERRY_FN static C tanh(C z) {
        if (z.im == 0) {
            return {math::tanh(z.re), z.im};
        }
        if (!math::isfinite(z.im)) {
            return math::isinf(z.re) ? C{math::copysign(T{1}, z.re), math::copysign(T{0}, z.im)}
                                     : C{z.re == 0 ? z.re : notANumber<T>(), notANumber<T>()};
        }
        if (math::fabs(z.re) > (single ? 10 : 20)) { // the real part rounds to 1
            T const decay = math::exp(-math::fabs(z.re));
            return {math::copysign(T{1}, z.re), 4 * math::sin(z.im) * math::cos(z.im) * decay * decay};
        }
        T const s = math::sinh(z.re);
        T const c = math::cos(z.im);
        return C{s * math::cosh(z.re), c * math::sin(z.im)} / (s * s + c * c);
    }

    FERRY_FN static C sin(C z) { return swapped(sinh(swapped(z))); }
    FERRY_FN static C cos(C z) { return cosh({-z.im, z.re}); }
    FERRY_FN static C tan(C z) { return swapped(tanh(swapped(z))); }

    // asin and acos take the roots of 1 - z and 1 + z apart, as Kahan does, so that nothing cancels near the cuts.
    FERRY_FN static C asin(C z) {
        if (isHuge(z)) {
            return {math::atan2(z.re, math::fabs(z.im)), math::copysign(logMagnitude(z) + ln2, z.im)};
        }
        if (z.re == 0) {
            return {z.re, math::asinh(z.im)};
        }
        C const a = sqrt(T{1} - z);
        C const b = sqrt(T{1} + z);
        return {math::atan2(z.re, a.re * b.re - a.im * b.im), math::asinh(a.re * b.im - a.im * b.re)};
    }

    FERRY_FN static C acos(C z) {
        if (isHuge(z)) {
            return {math::atan2(math::fabs(z.im), z.re), -math::copysign(logMagnitude(z) + ln2, z.im)};
        }
        if (z.re == 0) {
            return {halfPi, -math::asinh(z.im)};
        }
        C const a = sqrt(T{1} - z);
        C const b = sqrt(T{1} + z);
        return {2 * math::atan2(a.re, b.re), math::asinh(b.re * a.im - b.im * a.re)};
    }

    FERRY_FN static C atan(C z) { return swapped(atanh(swapped(z))); }
    FERRY_FN static C asinh(C z) { return swapped(asin(swapped(z))); }

    FERRY_FN static C acosh(C z) {
        C const w = acos(z);
        return {math::fabs(w.im), math::copysign(w.re, z.im)};
    }

    FERRY_FN static C atanh(C z) {
        if (z.re == 0) {
            return {z.re, math::atan(z.im)};
        }
        if (detail::isInfinite(z)) {
            return {math::copysign(T{0}, z.re), math::isnan(z.im) ? z.im : math::copysign(halfPi, z.im)};
        }
        if (isHuge(z) && detail::isFinite(z)) { // the real part is that of 1 / z
            T const half = math::hypot(z.re / 2, z.im / 2);
            return {z.re / half / 4 / half, math::copysign(halfPi, z.im)};
        }
        T const x = math::fabs(z.re);
        T const y = math::fabs(z.im);
        T const re =
            x == 1 && y < epsilon ? (ln2 - math::log(y)) / 2 : math::log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
        return {math::copysign(re, z.re), math::atan2(2 * z.im, (1 - x) * (1 + x) - y * y) / 2};
    }

private:
    static constexpr bool single = std::same_as<T, float>;
    static constexpr T epsilon = static_cast<T>(single ? 0x1p-24 : 0x1p-53);
    static constexpr T huge = 1 / epsilon;
    static constexpr T expLimit = single ? 88 : 709;
    static constexpr T ln2 = static_cast<T>(0.69314718055994530942);
    static constexpr T halfPi = math::pi<T> / 2;

    FERRY_FN static C swapped(C z) { return {z.im, z.re}; }

    /// Whether 1 is lost beside `z`.
    FERRY_FN static bool isHuge(C z) { return math::fabs(z.re) > huge || math::fabs(z.im) > huge; }

    FERRY_FN static T logMagnitude(C z) {
        bool const steep = math::fabs(z.re) < math::fabs(z.im);
        T const larger = math::fabs(steep ? z.im : z.re);
        T const smaller = math::fabs(steep ? z.re : z.im);
        if (larger > T{1} / 2 && larger < 2 && smaller < 2) {
            return math::log1p(math::fma(smaller, smaller, (larger - 1) * (larger + 1))) / 2;
        }
        T const scale = larger > huge ? T{1} / 2 : larger < epsilon * epsilon ? huge : 1;
        return math::log(math::hypot(larger * scale, smaller * scale)) - math::log(scale);
    }

    /// `z * exp(x) * share`, where `exp(x)` alone may overflow.
    FERRY_FN static C timesExp(C z, T x, T share) {
        T const quarter = math::exp(x / 4);
        return z * quarter * (quarter * share) * quarter * quarter;
    }

    /// `{a * sinh(x), b * cosh(x)}`.
    FERRY_FN static C hyperbolic(T x, T a, T b) {
        return math::fabs(x) > expLimit ? timesExp({x < 0 ? -a : a, b}, math::fabs(x), T{1} / 2)
                                        : C{a * math::sinh(x), b * math::cosh(x)};
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
