// math::fast keeps the bounds that docs/math.md states.
#include "support/support.hpp"

#include <limits>

namespace test::approximations {
namespace {

namespace fast = ferry::math::fast;

static_assert(std::same_as<decltype(fast::exp(1.0F)), float>);
static_assert(std::same_as<decltype(fast::log(1)), double>);
static_assert(std::same_as<decltype(fast::pow(1.0F, 2)), double>);

/// A result may be off by the greater of the two.
struct Bound {
    double ulps = 0;
    double absolute = 0;
};

// `onUnits` is the bound for floats on a GPU.
#define FERRY_TEST_UNARY(Name, function, exact, ulps, ...)                                                             \
    struct Name {                                                                                                      \
        static constexpr char const* name = #function;                                                                 \
        static constexpr Bound usual{ulps};                                                                            \
        static Bound onUnits([[maybe_unused]] double x, double /*y*/) {                                                \
            return __VA_ARGS__;                                                                                        \
        }                                                                                                              \
        static long double reference(long double x, long double /*y*/) {                                               \
            return exact;                                                                                              \
        }                                                                                                              \
        template <class T>                                                                                             \
        FERRY_FN static T of(T x, T /*y*/) {                                                                           \
            return fast::function(x);                                                                                  \
        }                                                                                                              \
    };
FERRY_TEST_UNARY(Exp, exp, std::exp(x), 4, {3 + 1.25 * std::abs(x)})
FERRY_TEST_UNARY(Log, log, std::log(x), 4, {4, x >= 0.5 && x <= 2 ? 0x1p-21 : 0})
FERRY_TEST_UNARY(Sin, sin, std::sin(x), 4, {0, 0x1p-20})
FERRY_TEST_UNARY(Cos, cos, std::cos(x), 4, {0, 0x1p-20})
FERRY_TEST_UNARY(Erf, erf, std::erf(x), 4, {4})
FERRY_TEST_UNARY(Rsqrt, rsqrt, 1 / std::sqrt(x), 2, {2})
FERRY_TEST_UNARY(Sqrt, sqrt, std::sqrt(x), 3, {3})
#undef FERRY_TEST_UNARY

struct Pow {
    static constexpr char const* name = "pow";
    static constexpr Bound usual{4};
    static Bound onUnits(double x, double y) {
        return {4 + 3 * std::abs(y) + 5 * std::abs(y * std::log2(std::abs(x)))};
    }
    static long double reference(long double x, long double y) { return std::pow(x, y); }
    template <class T>
    FERRY_FN static T of(T x, T y) {
        return fast::pow(x, y);
    }
};

/// A kernel for each function, so that each loop vectorises.
template <class F, class T>
struct Apply {
    FERRY_FN void operator()(Index i, Span<T> out, Span<T const> x, Span<T const> y) const {
        out[i] = F::of(x[i], y[i]);
    }
};

template <class T>
bool within(T got, T wanted, Bound bound) {
    if (std::isnan(wanted)) {
        return std::isnan(got);
    }
    if (std::isinf(wanted) || !std::isfinite(bound.ulps) || (wanted == 0 && bound.absolute == 0)) {
        return got == wanted && std::signbit(got) == std::signbit(wanted);
    }
    T const size = std::abs(wanted);
    double const ulp = std::nextafter(size, std::numeric_limits<T>::infinity()) - size;
    return std::abs(static_cast<double>(got) - wanted) <= std::max(bound.ulps * ulp, bound.absolute);
}

/// The first call that is out of bounds, or nothing.
template <class F, class Acc, class T>
std::string firstMiss(ferry::Queue<Acc> const& queue, std::vector<T> const& x, std::vector<T> const& y) {
    auto const out = ferry::allocate<T>(queue, x.size());
    auto const first = upload(queue, x);
    auto const second = upload(queue, y);
    ferry::forEach(queue, out.extent(), Apply<F, T>{}, out, first, second);
    std::vector<T> const got = contents(queue, out);
    for (std::size_t i = 0; i < x.size(); ++i) {
        auto const wanted = static_cast<T>(F::reference(x[i], y[i]));
        if (!within(got[i], wanted, onGpu<Acc> && std::same_as<T, float> ? F::onUnits(x[i], y[i]) : F::usual)) {
            return ferry::detail::format("%s of %a (and %a) in %zu bytes is %a, not %a", F::name, double{x[i]},
                                         double{y[i]}, sizeof(T), double{got[i]}, double{wanted});
        }
    }
    return {};
}

template <class F, class Acc, class T>
std::string firstMiss(ferry::Queue<Acc> const& queue, std::vector<T> const& x) {
    return firstMiss<F>(queue, x, x);
}

/// Draws an odd number of values, so that the scalar end of a vector loop runs too.
template <class T>
struct Draws {
    template <class F>
    std::vector<T> mapped(double low, double high, F const& f) {
        std::vector<T> values(4099);
        for (T& value : values) {
            value = static_cast<T>(f(std::uniform_real_distribution<double>(low, high)(random)));
        }
        return values;
    }
    std::vector<T> even(double low, double high) {
        return mapped(low, high, [](double x) { return x; });
    }
    std::vector<T> whole(double low, double high) {
        return mapped(low, high, [](double x) { return std::round(x); });
    }
    std::vector<T> powersOfTwo(double low, double high) {
        return mapped(low, high, [](double x) { return std::exp2(x); });
    }

    std::mt19937 random{16};
};

template <class T, class Acc>
void checkDomains(ferry::Queue<Acc> const& queue) {
    constexpr double top = std::numeric_limits<T>::max_exponent - 2; // 2 to the power of -top is the least normal
    Draws<T> draw;
    CHECK(firstMiss<Exp>(queue, draw.even(-0.69 * top, 0.69 * top)) == "");
    CHECK(firstMiss<Exp>(queue, draw.even(-2, 2)) == "");
    for (auto const& x : {draw.powersOfTwo(-top, top), draw.even(0.25, 4), draw.even(0.999, 1.001)}) {
        CHECK(firstMiss<Log>(queue, x) == "");
        CHECK(firstMiss<Sqrt>(queue, x) == "");
        CHECK(firstMiss<Rsqrt>(queue, x) == "");
    }
    for (auto const& x : {draw.even(-4, 4), draw.even(-1e5, 1e5), draw.powersOfTwo(-100, 0)}) {
        CHECK(firstMiss<Sin>(queue, x) == "");
        CHECK(firstMiss<Cos>(queue, x) == "");
        CHECK(firstMiss<Erf>(queue, x) == "");
    }
    if (!onGpu<Acc> || std::same_as<T, double>) {
        CHECK(firstMiss<Sin>(queue, draw.powersOfTwo(0, top)) == "");
        CHECK(firstMiss<Cos>(queue, draw.powersOfTwo(0, top)) == "");
        for (auto const& x : {draw.powersOfTwo(-top - 60, 2 - top), draw.powersOfTwo(top, top + 1.99)}) {
            CHECK(firstMiss<Log>(queue, x) == "");
            CHECK(firstMiss<Sqrt>(queue, x) == "");
            CHECK(firstMiss<Rsqrt>(queue, x) == "");
        }
        CHECK(firstMiss<Exp>(queue, draw.even(-top, -0.69 * top)) == "");
    }
    auto const exponents = draw.even(-1, 1);
    auto const wholeExponents = draw.whole(-30, 30);
    CHECK(firstMiss<Pow>(queue, draw.powersOfTwo(1 - top, top - 1), exponents) == "");
    CHECK(firstMiss<Pow>(queue, draw.even(0.1, 10), wholeExponents) == "");
    CHECK(firstMiss<Pow>(queue, draw.even(-10, -0.1), wholeExponents) == "");
    auto const largeExponents = draw.even(-1000, 1000);
    CHECK(firstMiss<Pow>(queue, draw.even(0.95, 1.05), largeExponents) == "");
}

template <class T, class Acc>
void checkEdges(ferry::Queue<Acc> const& queue) {
    using Limits = std::numeric_limits<T>;
    std::vector<T> edges{0, T(0.5), 1, 2, 3, 1000, Limits::infinity(), Limits::quiet_NaN()};
    for (T const edge : std::vector<T>(edges)) {
        edges.push_back(-edge);
    }
    std::vector<T> x;
    std::vector<T> y;
    for (T const edge : edges) {
        x.insert(x.end(), edges.begin(), edges.end());
        y.insert(y.end(), edges.size(), edge);
    }
    CHECK(firstMiss<Exp>(queue, x) == "");
    CHECK(firstMiss<Log>(queue, x) == "");
    CHECK(firstMiss<Sin>(queue, x) == "");
    CHECK(firstMiss<Cos>(queue, x) == "");
    CHECK(firstMiss<Erf>(queue, x) == "");
    CHECK(firstMiss<Sqrt>(queue, x) == "");
    CHECK(firstMiss<Rsqrt>(queue, x) == "");
    CHECK(firstMiss<Pow>(queue, x, y) == "");
}

ACCELERATOR_TEST("Fast functions stay within their bounds", "[kernel]") {
    ferry::Queue<Acc> const queue;
    checkDomains<float>(queue);
    checkDomains<double>(queue);
}

ACCELERATOR_TEST("Fast functions treat NaN, infinities, zeros and negative arguments as <cmath> does", "[kernel]") {
    ferry::Queue<Acc> const queue;
    checkEdges<float>(queue);
    checkEdges<double>(queue);
}

} // namespace
} // namespace test::approximations
