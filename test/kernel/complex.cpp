#include "support/support.hpp"

#include <complex>
#include <limits>

namespace test {
namespace {

using ferry::Complex;

#define FERRY_TEST_FUNCTIONS(F)                                                                                        \
    F(sqrt)                                                                                                            \
    F(log) F(exp) F(sin) F(cos) F(tan) F(sinh) F(cosh) F(tanh) F(asin) F(acos) F(atan) F(asinh) F(acosh) F(atanh)

/// Each function twice: as users call it, and by the formula that a GPU uses, so that CPUs test that too.
template <class T>
struct Elementary {
    FERRY_FN void operator()(Index i, Span<Complex<T>, 2> out, Span<Complex<T> const> in) const {
        int k = 0;
#define FERRY_TEST_CALL(name)                                                                                          \
    out(i, k++) = ferry::math::name(in[i]);                                                                            \
    out(i, k++) = ferry::detail::ComplexFormulas<T>::name(in[i]);
        FERRY_TEST_FUNCTIONS(FERRY_TEST_CALL)
#undef FERRY_TEST_CALL
        out(i, k++) = ferry::math::log10(in[i]);
        out(i, k++) = ferry::math::proj(in[i]);
    }
};

template <class T>
struct Quotients {
    FERRY_FN void operator()(Vec<2> at, Span<Complex<T>, 2> out, Span<Complex<T> const> in) const {
        out[at] = in[at[0]] / in[at[1]];
    }
};

/// Every pair of the edges of `T` and of `parts`, with either sign.
template <class T>
std::vector<Complex<T>> complexGrid(std::vector<T> parts) {
    using Limits = std::numeric_limits<T>;
    parts.insert(parts.end(), {0, 1, Limits::denorm_min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()});
    std::vector<Complex<T>> grid;
    for (T const x : parts) {
        for (T const y : parts) {
            grid.insert(grid.end(), {{x, y}, {-x, y}, {x, -y}, {-x, -y}});
        }
    }
    return grid;
}

template <class T>
bool partAgrees(T got, T wanted, T size, bool signs) {
    using Limits = std::numeric_limits<T>;
    if (std::isnan(wanted) || std::isnan(got)) {
        return std::isnan(wanted) && std::isnan(got);
    }
    if (!signs) {
        got = std::abs(got);
        wanted = std::abs(wanted);
    }
    T const slack = 32 * Limits::epsilon() * std::min(size, Limits::max()) + 4 * Limits::denorm_min();
    return std::signbit(got) == std::signbit(wanted) && (got == wanted || std::abs(got - wanted) <= slack);
}

template <class T>
std::string textOf(std::complex<T> z) {
    return ferry::detail::format("(%.17g, %.17g)", static_cast<double>(z.real()), static_cast<double>(z.imag()));
}

template <class T, class Acc>
void checkElementary(ferry::Queue<Acc> const& queue) {
    using Limits = std::numeric_limits<T>;
    T const overflowing = std::log(Limits::max()) + T{1} / 4;
    auto const grid = complexGrid<T>({Limits::min(), T(1e-20), T(1e-5), T(0.3), 1 - Limits::epsilon(),
                                      1 + Limits::epsilon(), T(1.5), 4, 15, 30, overflowing, T(1e6), T(1e20)});
    constexpr Index columns = 32;
    auto const out = ferry::allocate<Complex<T>>(queue, Vec{grid.size(), columns});
    ferry::forEach(queue, grid.size(), Elementary<T>{}, out, upload(queue, grid));
    auto const results = contents(queue, out);
    auto next = results.begin();
    std::string wrong;
    for (std::complex<T> const z : grid) {
        // C leaves some signs open where the argument has NaN, or an infinity that a sine would be taken of.
        bool const finite = std::isfinite(z.real()) && std::isfinite(z.imag());
        auto const compare = [&](std::string const& name, std::complex<T> wanted) {
            std::complex<T> const got = *next++;
            bool const open = !finite && (std::isnan(std::abs(z.real()) + std::abs(z.imag())) ||
                                          std::isnan(wanted.real()) || std::isnan(wanted.imag()) ||
                                          (std::isinf(z.real()) && std::isinf(z.imag()) && name == "exp"));
#ifdef __INTEL_LLVM_COMPILER // its library follows C99, and not the later corrections that keep one part from NaN
            if (!finite && (z.real() == 0 || z.imag() == 0) && std::isnan(wanted.real()) && std::isnan(wanted.imag())) {
                return;
            }
#endif
            if (!partAgrees(got.real(), wanted.real(), std::abs(wanted.real()), !open) ||
                !partAgrees(got.imag(), wanted.imag(), std::abs(wanted.imag()), !open)) {
                wrong += name + textOf(z) + " is " + textOf(got) + ", not " + textOf(wanted) + "\n";
            }
        };
#define FERRY_TEST_COMPARE(name)                                                                                       \
    compare(#name, std::name(z));                                                                                      \
    compare(#name, std::name(z));
        FERRY_TEST_FUNCTIONS(FERRY_TEST_COMPARE)
#undef FERRY_TEST_COMPARE
        compare("log10", std::log10(z));
        compare("proj", std::proj(z));
    }
    CHECK(wrong.substr(0, 2000) == "");
}

#undef FERRY_TEST_FUNCTIONS

ACCELERATOR_TEST("complex functions agree with std::complex in each part, at every edge", "[kernel]") {
#if defined(__CUDA__) && !defined(__NVCC__)
    SKIP("clang gives CUDA a std::complex with textbook formulas, which is no reference");
#endif
    ferry::Queue<Acc> const queue;
    checkElementary<float>(queue);
    checkElementary<double>(queue);
}

/// The reference divides in `Wide`, where nothing overflows.
template <class T, class Wide, class Acc>
void checkQuotients(ferry::Queue<Acc> const& queue) {
    auto const grid = complexGrid<T>({T(1e-25), 3, std::numeric_limits<T>::max() / 7});
    auto const out = ferry::allocate<Complex<T>>(queue, Vec{grid.size(), grid.size()});
    ferry::forEach(queue, out.extent(), Quotients<T>{}, out, upload(queue, grid));
    auto const results = contents(queue, out);
    auto next = results.begin();
    std::string wrong;
    for (std::complex<T> const a : grid) {
        for (std::complex<T> const b : grid) {
            std::complex<T> const got = *next++;
            std::complex<Wide> const wide = std::complex<Wide>(a) / std::complex<Wide>(b);
            std::complex<T> const wanted(wide);
            T const size = std::abs(wanted);
            bool const near =
                std::abs(std::complex<Wide>(got) - wide) <=
                8 * std::numeric_limits<T>::epsilon() * std::abs(wide) + 2 * std::numeric_limits<T>::denorm_min();
            if (!(std::isnan(size) ? std::isnan(std::abs(got))
                                   : near || (std::isinf(size) && std::isinf(std::abs(got))))) {
                wrong += textOf(a) + " / " + textOf(b) + " is " + textOf(got) + ", not " + textOf(wanted) + "\n";
            }
        }
    }
    CHECK(wrong.substr(0, 2000) == "");
}

ACCELERATOR_TEST("complex division neither overflows nor underflows on the way", "[kernel]") {
    ferry::Queue<Acc> const queue;
    checkQuotients<float, double>(queue);
    checkQuotients<double, long double>(queue);
}

struct Mixed {
    FERRY_FN void operator()(Index /*i*/, Span<Complex<double>> out, double infinity) const {
        namespace math = ferry::math;
        using C = Complex<double>;
        C scaled{infinity, 1};
        scaled *= 2;
        C const values[] = {scaled,
                            math::sqrt(C{-3, -0.0} - 1),
                            math::sqrt(-5 + C{1, -0.0}),
                            math::pow(C{1, 1}, 8),
                            math::pow(C{0, 2}, -2),
                            math::pow(C{0}, C{0}),
                            math::pow(C{0}, C{2, 1}),
                            math::abs(math::pow(C{0}, -1.5)),
                            math::abs(math::pow(C{0}, C{-1})),
                            math::pow(2, C{3}),
                            math::polar(3, 0.0),
                            +C{1, 2} * Complex<float>{0, 1},
                            math::real(C{4, 5}) + math::imag(C{4, 5}) + math::norm(3) + math::conj(1.0)};
        for (Index k = 0; k < out.size(); ++k) {
            out[k] = values[k];
        }
    }
};

ACCELERATOR_TEST("real operands, powers and conversions of complex numbers", "[kernel]") {
    using C = Complex<double>;
    ferry::Queue<Acc> const queue;
    double const inf = std::numeric_limits<double>::infinity();
    std::vector<C> const wanted{{inf, 2}, {0, -2}, {0, -2}, 16, -0.25, 1, 0, inf, inf, 8, 3, {-2, 1}, 19};
    auto const out = ferry::allocate<C>(queue, wanted.size());
    ferry::forEach(queue, 1, Mixed{}, out, inf);
    auto const got = contents(queue, out);
    for (std::size_t k = 0; k < wanted.size(); ++k) {
        CAPTURE(k, got[k].re, got[k].im);
        CHECK((got[k] == wanted[k] || ferry::math::abs(got[k] - wanted[k]) < 1e-14));
    }
    std::complex const z{-0.7, 2.0};
    CHECK(ferry::math::abs(ferry::math::pow(C{z}, 0.3) - std::pow(z, 0.3)) < 1e-14);
    CHECK(ferry::math::abs(ferry::math::pow(-3.0, C{z}) - std::pow(-3.0, z)) < 1e-14);
    CHECK(ferry::math::abs(ferry::math::pow(Complex{z}, {1, 2}) - std::pow(z, std::complex{1.0, 2.0})) < 1e-14);
    CHECK(std::complex<double>(C{z}) == z);
    CHECK(std::complex<float>(Complex<float>(z)) == std::complex<float>(z));
    static_assert(!std::is_convertible_v<C, Complex<float>> && std::is_trivial_v<C>);
    static_assert(std::same_as<decltype(ferry::math::pow(Complex<float>{}, 0.5)), Complex<float>>);
    static_assert(std::same_as<decltype(ferry::math::pow(Complex<float>{}, C{})), C>);
    static_assert(std::same_as<decltype(ferry::math::polar(1.0F, 0.5)), Complex<float>>);
    static_assert(std::same_as<decltype(ferry::math::polar<float>(1, 2)), Complex<float>>);
}

} // namespace
} // namespace test
