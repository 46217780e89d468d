// Complex numbers for kernels, with the functions of <complex>.
#pragma once

#include <ferry/kernel/complex_formulas.hpp>

// A CPU calls the C library, as std::complex does. No GPU has one.
#if FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_COMPLEX(name, z) detail::ComplexFormulas<T>::name(z)
#else
#define FERRY_DETAIL_COMPLEX(name, z)                                                                                  \
    detail::throughC(z, [](auto c) {                                                                                   \
        if constexpr (std::same_as<T, float>) {                                                                        \
            return __builtin_c##name##f(c);                                                                            \
        } else {                                                                                                       \
            return __builtin_c##name(c);                                                                               \
        }                                                                                                              \
    })
#endif

namespace ferry::inline FERRY_DETAIL_ABI {

#if !FERRY_DETAIL_DEVICE_PASS
namespace detail {

__extension__ using CFloat = __complex__ float;
__extension__ using CDouble = __complex__ double;

template <Number T, class F>
Complex<T> throughC(Complex<T> z, F const& f) {
    auto const result = f(detail::bitCast<std::conditional_t<std::same_as<T, float>, CFloat, CDouble>>(z));
    return detail::bitCast<Complex<T>>(result);
}

} // namespace detail
#endif

namespace math {

/// The real part.
template <std::floating_point T>
FERRY_FN constexpr T real(Complex<T> z) {
    return z.re;
}

/// The imaginary part.
template <std::floating_point T>
FERRY_FN constexpr T imag(Complex<T> z) {
    return z.im;
}

/// The conjugate.
template <std::floating_point T>
FERRY_FN constexpr Complex<T> conj(Complex<T> z) {
    return {z.re, -z.im};
}

/// The squared magnitude.
template <std::floating_point T>
FERRY_FN constexpr T norm(Complex<T> z) {
    return z.re * z.re + z.im * z.im;
}

/// The magnitude.
template <std::floating_point T>
FERRY_FN T abs(Complex<T> z) {
    return math::hypot(z.re, z.im);
}

/// The angle, from -pi to pi.
template <std::floating_point T>
FERRY_FN T arg(Complex<T> z) {
    return math::atan2(z.im, z.re);
}

/// The projection onto the Riemann sphere, where all infinities are one.
template <std::floating_point T>
FERRY_FN Complex<T> proj(Complex<T> z) {
    return detail::isInfinite(z) ? Complex<T>{detail::infinity<T>(), math::copysign(T{0}, z.im)} : z;
}

/// `real` of a real number.
template <Number T>
FERRY_FN constexpr Real<T> real(T x) {
    return math::real(Complex{static_cast<Real<T>>(x)});
}

/// `imag` of a real number.
template <Number T>
FERRY_FN constexpr Real<T> imag(T x) {
    return math::imag(Complex{static_cast<Real<T>>(x)});
}

/// `norm` of a real number.
template <Number T>
FERRY_FN constexpr Real<T> norm(T x) {
    return math::norm(Complex{static_cast<Real<T>>(x)});
}

/// `arg` of a real number.
template <Number T>
FERRY_FN Real<T> arg(T x) {
    return math::arg(Complex{static_cast<Real<T>>(x)});
}

/// `conj` of a real number.
template <Number T>
FERRY_FN constexpr Complex<Real<T>> conj(T x) {
    return math::conj(Complex{static_cast<Real<T>>(x)});
}

/// `proj` of a real number.
template <Number T>
FERRY_FN Complex<Real<T>> proj(T x) {
    return math::proj(Complex{static_cast<Real<T>>(x)});
}

/// The number with this magnitude and angle. It has the precision of `magnitude`, or where that is an integer, of
/// `angle`.
template <class Named = void, class T = Named, class U = T,
          std::floating_point R = detail::NamedOr<Named, detail::FloatingOr<double, detail::NumberOf<T, Named>, U>>>
    requires detail::Arguments<Named, T, U>
FERRY_FN Complex<R> polar(T magnitude, U angle = {}) {
    return Complex<R>{math::cos(static_cast<R>(angle)), math::sin(static_cast<R>(angle))} * static_cast<R>(magnitude);
}

/// The exponential.
template <std::floating_point T>
FERRY_FN Complex<T> exp(Complex<T> z) {
    return FERRY_DETAIL_COMPLEX(exp, z);
}

/// The principal logarithm.
template <std::floating_point T>
FERRY_FN Complex<T> log(Complex<T> z) {
    return FERRY_DETAIL_COMPLEX(log, z);
}

/// The principal square root.
template <std::floating_point T>
FERRY_FN Complex<T> sqrt(Complex<T> z) {
    return FERRY_DETAIL_COMPLEX(sqrt, z);
}

/// The sine.
template <std::floating_point T>
FERRY_FN Complex<T> sin(Complex<T> z) {
    return FERRY_DETAIL_COMPLEX(sin, z);
}

/// The cosine.
template <std::floating_point T>
FERRY_FN Complex<T> cos(Complex<T> z) {
    return FERRY_DETAIL_COMPLEX(cos, z);
}

/// The tangent.
template <std::floating_point T>
FERRY_FN Complex<T> tan(Complex<T> z) {
    return FERRY_DETAIL_COMPLEX(tan, z);
}

/// The hyperbolic sine.
template <std::floating_point T>
FERRY_FN Complex<T> sinh(Complex<T> z) {
    return FERRY_DETAIL_COMPLEX(sinh, z);
}

/// The hyperbolic cosine.
template <std::floating_point T>
FERRY_FN Complex<T> cosh(Complex<T> z) {
    return FERRY_DETAIL_COMPLEX(cosh, z);
}

/// The hyperbolic tangent.
template <std::floating_point T>
FERRY_FN Complex<T> tanh(Complex<T> z) {
    return FERRY_DETAIL_COMPLEX(tanh, z);
}

/// The principal inverse sine.
template <std::floating_point T>
FERRY_FN Complex<T> asin(Complex<T> z) {
    return FERRY_DETAIL_COMPLEX(asin, z);
}

/// The principal inverse cosine.
template <std::floating_point T>
FERRY_FN Complex<T> acos(Complex<T> z) {
    return FERRY_DETAIL_COMPLEX(acos, z);
}

/// The principal inverse tangent.
template <std::floating_point T>
FERRY_FN Complex<T> atan(Complex<T> z) {
    return FERRY_DETAIL_COMPLEX(atan, z);
}

/// The principal inverse hyperbolic sine.
template <std::floating_point T>
FERRY_FN Complex<T> asinh(Complex<T> z) {
    return FERRY_DETAIL_COMPLEX(asinh, z);
}

/// The principal inverse hyperbolic cosine.
template <std::floating_point T>
FERRY_FN Complex<T> acosh(Complex<T> z) {
    return FERRY_DETAIL_COMPLEX(acosh, z);
}

/// The principal inverse hyperbolic tangent.
template <std::floating_point T>
FERRY_FN Complex<T> atanh(Complex<T> z) {
    return FERRY_DETAIL_COMPLEX(atanh, z);
}

/// The principal logarithm to base 10.
template <std::floating_point T>
FERRY_FN Complex<T> log10(Complex<T> z) {
    return math::log(z) / static_cast<T>(2.30258509299404568402);
}

/// The principal power. Anything to the power of zero is 1.
template <std::floating_point T>
FERRY_FN Complex<T> pow(Complex<T> z, std::type_identity_t<Complex<T>> exponent) {
    return exponent == T{0} ? Complex<T>{1} : math::exp(detail::multiply(exponent, math::log(z)));
}

/// The principal power, in the greater of two precisions.
template <std::floating_point T, std::floating_point U>
    requires(!std::same_as<T, U>)
FERRY_FN Complex<Real<T, U>> pow(Complex<T> z, Complex<U> exponent) {
    return math::pow(Complex<Real<T, U>>(z), Complex<Real<T, U>>(exponent));
}

/// A real power, in the precision of `z`. An integer power is made of products, and so is exact where they are.
template <std::floating_point T, Number U>
FERRY_FN Complex<T> pow(Complex<T> z, U exponent) {
    if constexpr (std::integral<U>) {
        auto const bits = static_cast<std::uint64_t>(exponent);
        std::uint64_t left = detail::isNegative(exponent) ? 0 - bits : bits;
        Complex<T> power = left % 2 != 0 ? z : Complex<T>{1};
        while ((left /= 2) != 0) {
            z = detail::multiply(z, z);
            power = left % 2 != 0 ? detail::multiply(power, z) : power;
        }
        return detail::isNegative(exponent) ? T{1} / power : power;
    } else {
        auto const y = static_cast<T>(exponent);
        if (y == 0 || (z.im == 0 && z.re > 0)) {
            return math::pow(z.re, y);
        }
        return math::exp(math::log(z) * y);
    }
}

/// A complex power of a real number, in the precision of `exponent` or of a double `x`.
template <Number U, std::floating_point T, class R = detail::FloatingOr<T, int, U, T>>
FERRY_FN Complex<R> pow(U x, Complex<T> exponent) {
    auto const base = static_cast<R>(x);
    Complex<R> const w = exponent;
    return base > 0 && w.im == 0 ? Complex<R>{math::pow(base, w.re)} : math::pow(Complex<R>{base}, w);
}

} // namespace math
} // namespace ferry::inline FERRY_DETAIL_ABI

#undef FERRY_DETAIL_COMPLEX
