// Built with flags that let the compiler assume finite values. A program of its own, since such flags reach the whole
// process. The status is the number of wrong answers.
#include "short_float_reference.hpp"

#include <ferry/kernel/atomic.hpp>
#include <ferry/kernel/math.hpp>

#include <cstdio>

namespace {

int wrong = 0;

void expect(bool right, char const* what, int kind) {
    if (!right) {
        std::printf("%s is wrong for the class %d\n", what, kind);
        ++wrong;
    }
}

/// The compiler learns nothing of the value from here.
template <class T, class Bits>
T fromBits(Bits bits) {
    Bits const volatile hidden = bits;
    return ferry::detail::bitCast<T>(Bits{hidden});
}

template <class T>
void classify(T x, int kind, bool negative) {
    namespace math = ferry::math;
    bool const nan = kind == FP_NAN;
    expect(math::fpclassify(x) == kind, "fpclassify", kind);
    expect(math::isnan(x) == nan, "isnan", kind);
    expect(math::isinf(x) == (kind == FP_INFINITE), "isinf", kind);
    expect(math::isfinite(x) == (!nan && kind != FP_INFINITE), "isfinite", kind);
    expect(math::isnormal(x) == (kind == FP_NORMAL), "isnormal", kind);
    expect(math::signbit(x) == negative, "signbit", kind);
    expect(math::isunordered(1, x) == nan, "isunordered", kind);
    expect(math::islessequal(x, x) == !nan, "islessequal", kind);
    expect(math::islessgreater(x, 2) == !nan, "islessgreater", kind);
    T place = x;
    ferry::atomicMax(place, 1);
    ferry::atomicMin(place, x);
    expect(!math::isnan(place), "atomicMax or atomicMin", kind);
}

template <class T, class Bits>
void classifyAll(Bits one, Bits infinity) {
    for (Bits const sign : {Bits{0}, static_cast<Bits>(~(~Bits{0} >> 1U))}) {
        classify(fromBits<T>(sign), FP_ZERO, sign != 0);
        classify(fromBits<T>(sign | 1U), FP_SUBNORMAL, sign != 0);
        classify(fromBits<T>(sign | one), FP_NORMAL, sign != 0);
        classify(fromBits<T>(sign | infinity), FP_INFINITE, sign != 0);
        classify(fromBits<T>(sign | infinity | infinity >> 1U), FP_NAN, sign != 0);
    }
    T const zero = fromBits<T>(Bits{0});
    expect(ferry::math::isnan(fromBits<T>(Bits{0}) / zero), "isnan of 0 / 0", FP_NAN);
    expect(ferry::math::isinf(fromBits<T>(one) / zero), "isinf of 1 / 0", FP_INFINITE);
}

static_assert(!ferry::detail::isNaN(1.0) && ferry::math::isnormal(1.0F));

} // namespace

int main() {
    classifyAll<float, std::uint32_t>(0x3F800000, 0x7F800000);
    classifyAll<double, std::uint64_t>(0x3FF0000000000000, 0x7FF0000000000000);
    expect(test::shortFloats::wrongConversions<ferry::Half>(1) == 0, "a conversion of Half", 0);
    expect(test::shortFloats::wrongConversions<ferry::BFloat16>(1) == 0, "a conversion of BFloat16", 0);
    expect(ferry::math::isnan(ferry::Half(fromBits<float>(0xFF800001U))), "isnan of a Half", FP_NAN);
    return wrong;
}
