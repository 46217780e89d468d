#include "support/support.hpp"

#include <cmath>

namespace test::everyFunction {

// clang-format off
#define TEST_EACH_FUNCTION(f) \
    f(acos(x)) f(acosh(y)) f(asin(x)) f(asinh(x)) f(atan(x)) f(atanh(x)) f(cbrt(x)) f(ceil(y)) f(cos(x)) f(cosh(x)) \
    f(erf(x)) f(erfc(x)) f(exp(x)) f(exp2(x)) f(expm1(x)) f(fabs(x)) f(floor(y)) f(lgamma(y + 2)) f(log(y)) f(log10(y)) \
    f(log1p(x)) f(log2(y)) f(logb(y)) f(rint(y)) f(nearbyint(y)) f(round(y)) f(sin(x)) f(sinh(x)) f(sqrt(y)) f(tan(x)) \
    f(tanh(x)) f(tgamma(y)) f(trunc(y)) f(ilogb(y)) f(lrint(y)) f(lround(y)) f(llrint(y)) f(llround(y)) f(atan2(x, y)) \
    f(copysign(y, x)) f(fdim(y, x)) f(fmax(x, -x)) f(fmin(x, -x)) f(fmod(y, x)) f(hypot(x, y)) f(nextafter(x, y)) \
    f(pow(y, x)) f(remainder(y, x)) f(frexp(y, &whole)) f(ldexp(x, n)) f(ldexp(x, 3)) f(modf(y, &part)) f(scalbn(x, n)) \
    f(scalbln(x, n)) f(fma(x, y, x)) f(remquo(y, x, &whole))
// clang-format on

#define TEST_NAME(call) #call,
constexpr char const* names[] = {TEST_EACH_FUNCTION(TEST_NAME)};
constexpr Index functions = std::size(names);
constexpr Index points = 64;

template <class T>
struct Arguments {
    FERRY_FN explicit Arguments(Index i)
        : x(static_cast<T>(2 * i - 63) / 64), y(static_cast<T>(i + 5) / 4), n(static_cast<int>(i - 32)) {}
    T x;
    T y;
    int n;
};

#define TEST_STORE(space, call) *out++ = static_cast<T>(space::call);
#define TEST_BY_FERRY(call) TEST_STORE(ferry::math, call)
#define TEST_BY_STD(call) TEST_STORE(std, call)

template <class T>
struct AtPoint {
    FERRY_FN void operator()(Index i, Span<T, 2> values) const {
        auto const [x, y, n] = Arguments<T>(i);
        int whole = 0;
        T part = 0;
        T* out = &values(i, 0);
        TEST_EACH_FUNCTION(TEST_BY_FERRY)
    }
};

template <class T>
struct InBlock {
    using Items = ferry::Shape<points>;
    FERRY_FN void operator()(auto const& block, Span<T, 2> values) const {
        block.forEach(points, [&](Index i) { AtPoint<T>{}(i, values); });
    }
};

/// The calls whose values differ from those of the standard library by more than any vendor's bound.
template <class T>
std::string wrongCalls(std::vector<T> const& values) {
    std::vector<T> wanted(values.size());
    T* out = wanted.data();
    for (Index i = 0; i < points; ++i) {
        auto const [x, y, n] = Arguments<T>(i);
        int whole = 0;
        T part = 0;
        TEST_EACH_FUNCTION(TEST_BY_STD)
    }
    std::string wrong;
    for (std::size_t k = 0; k < values.size(); ++k) {
        if (!(std::abs(values[k] - wanted[k]) <= 32 * std::numeric_limits<T>::epsilon() * std::abs(wanted[k]))) {
            wrong += std::string(names[k % functions]) + " at " + std::to_string(k / functions) + "; ";
        }
    }
    return wrong;
}

template <class T, class Acc>
void check(ferry::Queue<Acc> const& queue) {
    auto const values = ferry::allocate<T>(queue, Vec{points, functions});
    ferry::forEach(queue, points, AtPoint<T>{}, values);
    CHECK(wrongCalls(contents(queue, values)) == "");
    ferry::fill(queue, values, 0);
    ferry::launch(queue, 1, InBlock<T>{}, values);
    CHECK(wrongCalls(contents(queue, values)) == "");
}

ACCELERATOR_TEST("each function of math agrees with the standard library, in a block kernel too", "[kernel]") {
    ferry::Queue<Acc> const queue;
    check<float>(queue);
    check<double>(queue);
}

template <class T>
struct Scale {
    using Items = ferry::Shape<64>;
    FERRY_FN void operator()(auto const& block, Span<T> values, Span<int> exponents) const {
        block.forEach(values.size(), [&](Index i) {
            T const x = values[i];
            values[i] = ferry::math::ldexp(x, exponents[i]);
            exponents[i] = x == 0 ? 0 : ferry::math::ilogb(x); // that of 0 differs between vendors
        });
    }
};

template <class T, class Acc>
void checkScaling(ferry::Queue<Acc> const& queue) {
    using Limits = std::numeric_limits<T>;
    constexpr int range = Limits::max_exponent - Limits::min_exponent + Limits::digits;
    std::vector<int> shifts = counting(2 * range + 5, -range - 2);
    shifts.insert(shifts.end(), {std::numeric_limits<int>::min(), std::numeric_limits<int>::max()});
    std::vector<T> values, scaled;
    std::vector<int> exponents, own;
    for (T const x : {T{0}, T{1}, T{-3} / 2, 1 + Limits::epsilon(), 3 * Limits::denorm_min(), Limits::min(),
                      Limits::max(), -Limits::infinity()}) {
        for (int const n : shifts) {
            values.push_back(x);
            exponents.push_back(n);
            scaled.push_back(std::ldexp(x, n));
            own.push_back(x == 0 ? 0 : std::ilogb(x));
        }
    }
    auto const valuesThere = upload(queue, values);
    auto const exponentsThere = upload(queue, exponents);
    ferry::launch(queue, 1, Scale<T>{}, valuesThere, exponentsThere);
    CHECK(difference(contents(queue, valuesThere), scaled) == "none");
    CHECK(difference(contents(queue, exponentsThere), own) == "none");
}

ACCELERATOR_TEST("ldexp and ilogb are exact up to overflow, and among the subnormal numbers", "[kernel]") {
    ferry::Queue<Acc> const queue;
    checkScaling<float>(queue);
    checkScaling<double>(queue);
}

} // namespace test::everyFunction
