// The complex type and its operators.
#pragma once

#include <ferry/kernel/math.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {

/// A complex number with the interface of `std::complex`, as `Complex`, `cuda::std::complex` and `thrust::complex`
/// have.
template <class C>
concept ComplexLike = std::floating_point<typename C::value_type> && sizeof(C) == 2 * sizeof(typename C::value_type) &&
                      requires(C const& z) { C(z.real(), z.imag()); };

template <std::floating_point T>
struct Complex;

namespace detail {
template <class T>
FERRY_FN Complex<T> divide(Complex<T> a, Complex<T> b);
}

/// A complex number with the layout of `cuComplex` and `hipComplex`, and of `std::complex` but for its alignment.
template <std::floating_point T>
struct alignas(2 * sizeof(T)) Complex {
    using value_type = T; ///< The type of the parts.

    T re; ///< The real part.
    T im; ///< The imaginary part.

    /// Uninitialised, like a float; `Complex{}` is zero.
    Complex() = default;
    /// From its parts.
    FERRY_FN constexpr Complex(T real, T imaginary = 0) : re(real), im(imaginary) {}
    /// From a `std::complex` or another precision; explicit where precision is lost.
    template <ComplexLike C>
    FERRY_FN constexpr explicit(sizeof(C) > 2 * sizeof(T)) Complex(C const& z)
        : re(static_cast<T>(z.real())), im(static_cast<T>(z.imag())) {}

    /// To a `std::complex` of the same precision.
    template <ComplexLike C>
        requires(std::same_as<typename C::value_type, T> && !std::is_base_of_v<Complex, C>)
    FERRY_FN constexpr operator C() const {
        return C(re, im);
    }

    /// The real part.
    FERRY_FN constexpr T real() const { return re; }
    /// The imaginary part.
    FERRY_FN constexpr T imag() const { return im; }
    /// Sets the real part.
    FERRY_FN constexpr void real(T value) { re = value; }
    /// Sets the imaginary part.
    FERRY_FN constexpr void imag(T value) { im = value; }

    /// The number itself.
    FERRY_FN friend constexpr Complex operator+(Complex a) { return a; }
    /// The negative.
    FERRY_FN friend constexpr Complex operator-(Complex a) { return {-a.re, -a.im}; }
    /// The sum.
    FERRY_FN friend constexpr Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
    /// The sum with a real number.
    FERRY_FN friend constexpr Complex operator+(Complex a, T b) { return {a.re + b, a.im}; }
    /// The sum with a real number.
    FERRY_FN friend constexpr Complex operator+(T a, Complex b) { return b + a; }
    /// The difference with a real number.
    FERRY_FN friend constexpr Complex operator-(Complex a, T b) { return {a.re - b, a.im}; }
    /// The difference with a real number.
    FERRY_FN friend constexpr Complex operator-(T a, Complex b) { return {a - b.re, -b.im}; }
    /// The difference.
    FERRY_FN friend constexpr Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
    /// The product by the plain formula, which vectorises. Where it gives NaN in both parts, `std::complex` may give an
    /// infinity.
    FERRY_FN friend constexpr Complex operator*(Complex a, Complex b) {
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    }
    /// The product with a real number.
    FERRY_FN friend constexpr Complex operator*(Complex a, T b) { return {a.re * b, a.im * b}; }
    /// The product with a real number.
    FERRY_FN friend constexpr Complex operator*(T a, Complex b) { return b * a; }
    /// The quotient by a real number.
    FERRY_FN friend constexpr Complex operator/(Complex a, T b) { return {a.re / b, a.im / b}; }
    /// The quotient, with no overflow or underflow on the way, and zeros and infinities as in `std::complex`.
    FERRY_FN friend Complex operator/(Complex a, Complex b) { return detail::divide(a, b); }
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
    /// Adds a real number.
    FERRY_FN constexpr Complex& operator+=(T other) { return *this = *this + other; }
    /// Subtracts a real number.
    FERRY_FN constexpr Complex& operator-=(T other) { return *this = *this - other; }
    /// Multiplies by a real number.
    FERRY_FN constexpr Complex& operator*=(T other) { return *this = *this * other; }
    /// Divides by a real number.
    FERRY_FN constexpr Complex& operator/=(T other) { return *this = *this / other; }
};

/// `Complex{z}` has the precision of `z`.
template <ComplexLike C>
FERRY_DETAIL_GUIDE Complex(C const&) -> Complex<typename C::value_type>;

namespace detail {

template <class T>
FERRY_FN bool isInfinite(Complex<T> z) {
    return math::isinf(z.re) || math::isinf(z.im);
}

template <class T>
FERRY_FN bool isFinite(Complex<T> z) {
    return math::isfinite(z.re) && math::isfinite(z.im);
}

/// Where an infinite number points: 1 for an infinite part and 0 for another, each with its sign.
template <class T>
FERRY_FN Complex<T> direction(Complex<T> z) {
    return {math::copysign(T(math::isinf(z.re) ? 1 : 0), z.re), math::copysign(T(math::isinf(z.im) ? 1 : 0), z.im)};
}

/// The product, in which an infinity stays one.
template <class T>
FERRY_FN Complex<T> multiply(Complex<T> a, Complex<T> b) {
    Complex<T> const plain = a * b;
    if (!math::isnan(plain.re) || !math::isnan(plain.im) || !(detail::isInfinite(a) || detail::isInfinite(b))) {
        return plain;
    }
    auto const tame = [](Complex<T> z) {
        return detail::isInfinite(z) ? detail::direction(z)
                                     : Complex<T>{math::isnan(z.re) ? 0 : z.re, math::isnan(z.im) ? 0 : z.im};
    };
    return tame(a) * tame(b) * infinity<T>();
}

/// `fraction * 2^exponent`, with more range than a `T`.
template <class T>
struct Scaled {
    T fraction;
    int exponent;

    FERRY_FN static Scaled product(T a, T b) {
        int first = 0;
        int second = 0;
        T const value = math::frexp(a, &first) * math::frexp(b, &second);
        return {value, value == 0 ? -10'000 : first + second};
    }

    /// `a * b + c * d`.
    FERRY_FN static Scaled dot(T a, T b, T c, T d) {
        Scaled const x = product(a, b);
        Scaled const y = product(c, d);
        int const top = math::max(x.exponent, y.exponent);
        return {math::ldexp(x.fraction, x.exponent - top) + math::ldexp(y.fraction, y.exponent - top), top};
    }

    FERRY_FN T over(Scaled other) const { return math::ldexp(fraction / other.fraction, exponent - other.exponent); }
};

template <class T>
FERRY_DETAIL_OUTLINE FERRY_FN Complex<T> divideExtremes(Complex<T> a, Complex<T> b) {
    Complex<T> const conjugate{b.re, -b.im};
    if (detail::isFinite(b) && b == T{0}) {
        return a * math::copysign(infinity<T>(), b.re);
    }
    if (detail::isFinite(a) && detail::isFinite(b)) {
        auto const norm = Scaled<T>::dot(b.re, b.re, b.im, b.im);
        return {Scaled<T>::dot(a.re, b.re, a.im, b.im).over(norm), Scaled<T>::dot(a.im, b.re, -a.re, b.im).over(norm)};
    }
    if (detail::isInfinite(a) && detail::isFinite(b)) {
        return detail::direction(a) * conjugate * infinity<T>();
    }
    if (detail::isFinite(a) && detail::isInfinite(b)) {
        Complex<T> const signs = a * detail::direction(conjugate);
        return {math::copysign(T{0}, signs.re), math::copysign(T{0}, signs.im)};
    }
    return {notANumber<T>(), notANumber<T>()};
}

template <class T>
FERRY_FN Complex<T> divide(Complex<T> a, Complex<T> b) {
    auto const moderate = [](T x) { // products of such parts, and their differences, are normal numbers
        constexpr T bound = static_cast<T>(std::same_as<T, float> ? 0x1p50 : 0x1p480);
        return x == 0 || (math::fabs(x) < bound && math::fabs(x) > 1 / bound);
    };
    T const norm = b.re * b.re + b.im * b.im;
    if (moderate(a.re) && moderate(a.im) && moderate(b.re) && moderate(b.im) && norm != 0) {
        return a * Complex<T>{b.re, -b.im} / norm;
    }
    return detail::divideExtremes(a, b);
}

} // namespace detail

} // namespace ferry::inline FERRY_DETAIL_ABI
