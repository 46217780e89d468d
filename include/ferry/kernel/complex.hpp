// Complex numbers for kernels.
#pragma once

#include <ferry/kernel/math.hpp>

namespace ferry {

/// A complex number with the layout of `cuComplex` and `hipComplex`, and of `std::complex` but for its alignment.
template <std::floating_point T>
struct alignas(2 * sizeof(T)) Complex {
    T re; ///< The real part.
    T im; ///< The imaginary part.

    /// Uninitialised, like a float; `Complex{}` is zero.
    Complex() = default;
    /// From its parts.
    FERRY_FN constexpr Complex(T real, T imaginary = 0) : re(real), im(imaginary) {}

    /// The real part.
    FERRY_FN constexpr T real() const { return re; }
    /// The imaginary part.
    FERRY_FN constexpr T imag() const { return im; }

    /// The negative.
    FERRY_FN friend constexpr Complex operator-(Complex a) { return {-a.re, -a.im}; }
    /// The sum.
    FERRY_FN friend constexpr Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
    /// The difference.
    FERRY_FN friend constexpr Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
    /// The product, with no special treatment of infinities.
    FERRY_FN friend constexpr Complex operator*(Complex a, Complex b) {
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    }
    /// The product with a real number.
    FERRY_FN friend constexpr Complex operator*(Complex a, T b) { return {a.re * b, a.im * b}; }
    /// The product with a real number.
    FERRY_FN friend constexpr Complex operator*(T a, Complex b) { return b * a; }
    /// The quotient by a real number.
    FERRY_FN friend constexpr Complex operator/(Complex a, T b) { return {a.re / b, a.im / b}; }
    /// The quotient, scaled so that it does not overflow on the way.
    FERRY_FN friend Complex operator/(Complex a, Complex b) {
        T const scale = math::fmax(math::fabs(b.re), math::fabs(b.im));
        Complex const unit = b / scale;
        return a / scale * Complex{unit.re, -unit.im} / (unit.re * unit.re + unit.im * unit.im);
    }
    /// Whether both parts are equal.
    FERRY_FN friend constexpr bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }

    /// Adds.
    FERRY_FN constexpr Complex& operator+=(Complex other) { return *this = *this + other; }
    /// Subtracts.
    FERRY_FN constexpr Complex& operator-=(Complex other) { return *this = *this - other; }
    /// Multiplies.
    FERRY_FN constexpr Complex& operator*=(Complex other) { return *this = *this * other; }
    /// Divides.
    FERRY_FN Complex& operator/=(Complex other) { return *this = *this / other; }
};

namespace math {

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

/// The number with this magnitude and angle.
template <std::floating_point T>
FERRY_FN Complex<T> polar(T magnitude, std::type_identity_t<T> angle) {
    return {magnitude * math::cos(angle), magnitude * math::sin(angle)};
}

/// The exponential.
template <std::floating_point T>
FERRY_FN Complex<T> exp(Complex<T> z) {
    return math::polar(math::exp(z.re), z.im);
}

/// The principal logarithm.
template <std::floating_point T>
FERRY_FN Complex<T> log(Complex<T> z) {
    return {math::log(math::abs(z)), math::arg(z)};
}

/// The principal square root.
template <std::floating_point T>
FERRY_FN Complex<T> sqrt(Complex<T> z) {
    T const larger = math::sqrt(math::abs(z) / 2 + math::fabs(z.re) / 2);
    T const smaller = larger == 0 ? T{0} : math::fabs(z.im) / (2 * larger);
    return z.re >= 0 ? Complex<T>{larger, math::copysign(smaller, z.im)}
                     : Complex<T>{smaller, math::copysign(larger, z.im)};
}

/// The principal power.
template <std::floating_point T>
FERRY_FN Complex<T> pow(Complex<T> z, std::type_identity_t<Complex<T>> exponent) {
    return z == T{0} ? Complex<T>(exponent == T{0} ? T{1} : T{0}) : math::exp(exponent * math::log(z));
}

} // namespace math
} // namespace ferry
