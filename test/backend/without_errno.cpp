// In a CPU's loops g++ calls some functions of `math` as if they had no effects. Nothing but the speed may show it.
#include "support/support.hpp"

#include <ferry/numeric.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <cerrno>
#include <cfenv>
#include <cmath>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace test::withoutErrno {

namespace math = ferry::math;

/// Runs `kernel(i, out, in)` on this thread, over numbers from -100 on: with separate arrays, with captured spans, and
/// then in place.
template <class T, class Kernel>
void onNegatives(Kernel const& kernel) {
    ferry::Queue<ferry::Serial> const queue(ferry::Device<ferry::Serial>{}, ferry::blocking);
    auto const in = upload(queue, counting<T>(200, -100));
    auto const out = ferry::allocate<T>(queue, in.extent());
    ferry::forEach(queue, in.extent(), kernel, out, in);
    ferry::forEach(queue, in.extent(), [kernel, to = out.span(), from = in.span()](Index i) { kernel(i, to, from); });
    ferry::forEach(queue, in.extent(), kernel, in, in);
}

TEMPLATE_TEST_CASE("a kernel's root of a negative number is an invalid operation", "[core][errno]", float, double) {
    using T = TestType;
    std::feclearexcept(FE_ALL_EXCEPT);
    onNegatives<T>([](Index i, Span<T> out, Span<T const> in) { out[i] = math::sqrt(in[i]); });
    CHECK(std::fetestexcept(FE_INVALID) != 0);
}

TEMPLATE_TEST_CASE("a call that a kernel's condition rules out does not trap", "[core][errno]", float, double) {
    using T = TestType;
    std::feclearexcept(FE_ALL_EXCEPT);
    if (!FERRY_DETAIL_DROPS_ERRNO || feenableexcept(FE_INVALID) == -1) {
        SKIP("this compiler or processor does not heed traps");
    }
    // Where g++ 14 sees that a condition rules out errno, it takes the root for all, in a plain loop too.
    onNegatives<T>([zero = T{0}](Index i, Span<T> out, Span<T const> in) {
        T const x = in[i];
        out[i] = x > zero ? math::sqrt(x) : 0;
    });
    onNegatives<T>([negative = -static_cast<T>(fegetexcept())](Index i, Span<T> out, Span<T const> in) {
        out[i] = in[i] > 1000 ? math::log(negative) : 0;
    });
    fedisableexcept(FE_INVALID);
    CHECK(std::fetestexcept(FE_INVALID) == 0);
}

TEMPLATE_TEST_CASE("a kernel's math has the bits of the C library", "[core][errno]", float, double) {
    using T = TestType;
    using Limits = std::numeric_limits<T>;
    std::vector<T> values;
    for (T const edge : {T{0}, T{1}, Limits::denorm_min(), Limits::min(), Limits::max(), Limits::infinity()}) {
        values.insert(values.end(), {edge, -edge, edge / 3, Limits::quiet_NaN()});
    }
    std::mt19937 random(1);
    while (values.size() < 1000) {
        values.push_back(std::uniform_real_distribution<T>(0, 50)(random));
    }
    auto const size = static_cast<Index>(values.size());
    ferry::Queue<ferry::Serial> const queue;
    auto const in = upload(queue, values);
    auto const results = ferry::allocate<T>(queue, Vec{4, size});
    ferry::forEach(
        queue, size, [](Index i, Span<T, 2> out, Span<T const> x) { out(0, i) = math::sqrt(x[i]); }, results, in);
    ferry::forEach(
        queue, size,
        [](Index i, Span<T, 2> out, Span<T const> x) {
            out(1, i) = math::exp(x[i]);
            out(2, i) = math::log(x[i]);
            out(3, i) = math::pow(x[i], T{3});
        },
        results, in);
    std::vector<T> const found = contents(queue, results);
    for (std::size_t i = 0; i < found.size(); ++i) {
        T const x = values[i % values.size()];
        T const all[] = {std::sqrt(x), std::exp(x), std::log(x), std::pow(x, T{3})};
        T const wanted = all[i / values.size()];
        CAPTURE(i, x, found[i], wanted);
        REQUIRE((std::isnan(wanted) ? std::isnan(found[i])
                                    : found[i] == wanted && std::signbit(found[i]) == std::signbit(wanted)));
    }
}

#ifdef __x86_64__ // which can flush results to zero, and still read subnormal operands
TEST_CASE("flush-to-zero leaves the argument of a kernel's math alone", "[core][errno]") {
    ferry::Queue<ferry::Serial> const queue(ferry::Device<ferry::Serial>{}, ferry::blocking);
    auto const in = upload(queue, std::vector<double>(64, 0x1p-1040));
    auto const out = ferry::allocate<double>(queue, 64);
    auto const term = [](Index i, Span<double const> x) { return math::sqrt(x[i]); };
    auto const kernel = [term](Index i, Span<double> to, Span<double const> x) { to[i] = term(i, x); };
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    double const sum = ferry::transformReduce(queue, 64, 0.0, ferry::Plus{}, term, in);
    ferry::forEach(queue, 64, kernel, out, in);
    ferry::forEach(queue, 64, kernel, in, in);
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_OFF);
    CHECK(sum == 0x1p-514);
    CHECK(allEqual(contents(queue, out), 0x1p-520));
    CHECK(allEqual(contents(queue, in), 0x1p-520));
}
#endif

TEST_CASE("outside a kernel math sets errno", "[core][errno]") {
    if ((math_errhandling & MATH_ERRNO) == 0) {
        SKIP("this C library does not");
    }
    double const volatile negative = -1;
    errno = 0;
    CHECK(std::isnan(math::sqrt(negative)));
    CHECK(errno == EDOM);
}

} // namespace test::withoutErrno
