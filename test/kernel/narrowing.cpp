#include "support/support.hpp"

#include <climits>

namespace test {
namespace {

namespace math = ferry::math;

template <class Wanted, class Got>
constexpr bool gives(Got got, std::type_identity_t<Wanted> wanted) {
    return std::same_as<Got, Wanted> && got == static_cast<Got>(wanted);
}

enum Plain { seven = 7 };
constexpr Index beyondInt = Index{1} << 40;

static_assert(gives<double>(math::max(0, 0.75), 0.75));
static_assert(gives<float>(math::min(1, 0.5F), 0.5F));
static_assert(gives<Index>(math::max(1, beyondInt), beyondInt));
static_assert(gives<Index>(math::min(1, -beyondInt), -beyondInt));
static_assert(gives<Index>(math::max(1, Vec{beyondInt}), beyondInt));
static_assert(gives<double>(math::clamp(0, 0.5F, 1.5), 0.5));
static_assert(gives<double>(math::clamp(3, 0, 1.5), 1.5));
static_assert(gives<int>(math::clamp(std::uint8_t{200}, -1, 300), 200));
static_assert(gives<float>(math::max(1.0F, 0.5), 1));
static_assert(gives<Index>(math::max(Index{-1}, 0), 0));
static_assert(gives<double>(math::max<double>(0, 1), 1));
static_assert(gives<int>(math::min<int>(seven, beyondInt), 7));
static_assert(gives<Index>(math::clamp<Index>(seven, 0, Vec{3}), 3));
static_assert(gives<int>(math::max(1, seven), 7));
static_assert(gives<int>(math::max(-1, {}), 0));
static_assert(gives<bool>(math::max(false, true), true));
static_assert(gives<std::size_t>(math::max(-1, std::size_t{3}), 3));
static_assert(gives<unsigned>(math::max(0U, -1), 0));
static_assert(gives<int>(math::min(-1, SIZE_MAX), -1));
static_assert(gives<std::size_t>(math::min(SIZE_MAX, 5), 5));
static_assert(gives<int>(math::clamp(-4, -2, std::size_t{9}), -2));
static_assert(gives<unsigned>(math::clamp(4U, -2, 9), 4));
static_assert(gives<double>(math::lerp(0, 3, 0.5), 1.5));
static_assert(gives<float>(math::lerp(0.0F, 3, 0.5), 1.5F));
static_assert(gives<double>(math::lerp(0.1, 0.1, 0.3), 0.1));
static_assert(ferry::ceilDiv(10.5, 5) == 3 && ferry::ceilDiv(10, 2.5) == 4 && ferry::ceilDiv(1e6, 256) == 3907);
static_assert(ferry::ceilDiv(INT64_MAX / 2, 1.0) == INT64_MAX / 2);
static_assert(ferry::ceilDiv(Vec{10, 11}, 2.5) == Vec{4, 5});

ACCELERATOR_TEST("fill refuses a value that its integers cannot hold", "[kernel]") {
    struct Pair {
        float first;
        float second;
    };
    ferry::Queue<Acc> const queue;
    auto const ints = ferry::allocate<int>(queue, 3);
    auto const bytes = ferry::allocate<std::uint8_t>(queue, 3);
    auto const pairs = ferry::allocate<Pair>(queue, 3);
    ferry::fill(queue, ints, 1e3);
    ferry::fill(queue, bytes, -1);
    ferry::fill(queue, pairs, {1, 2});
    REQUIRE_REFUSED(ferry::fill(queue, ints, 0.5), invalidArgument, "fill", "0.5");
    REQUIRE_REFUSED(ferry::fill(queue, ints, NAN), invalidArgument, "nan");
    REQUIRE_REFUSED(ferry::fill(queue, ints, 0x1p31), invalidArgument, "2147483648");
    REQUIRE_REFUSED(ferry::fill(queue, ints, Vec{beyondInt}), invalidArgument, "1099511627776");
    REQUIRE_REFUSED(ferry::fill(queue, bytes, 300), invalidArgument, "300", "8 bits");
    CHECK(allEqual(contents(queue, ints), 1000));
    CHECK(allEqual(contents(queue, bytes), 255));
    CHECK(contents(queue, pairs)[2].second == 2);
    ferry::fill(queue, ints, {});
    CHECK(allEqual(contents(queue, ints), 0));
}

struct OtherTypes {
    FERRY_FN void operator()(Index /*i*/, Span<int> ints, Span<unsigned> words, Index huge, int minusOne) const {
        ferry::atomicAdd(ints[0], huge >> 38);
        ferry::atomicSub(ints[1], 2.0);
        ferry::atomicMin(ints[2], huge);
        ferry::atomicMax(ints[3], -huge);
        ferry::atomicMax(ints[4], 0.5);
        ferry::atomicCompareExchange(ints[5], Index{10}, seven);
        ferry::atomicAnd(ints[6], ~std::size_t{2});
        ferry::atomicExchange(ints[7], math::max(1, huge) >> 39);
        ferry::atomicMax(words[0], minusOne);
        ferry::atomicAdd(words[1], minusOne);
        ferry::atomicAdd(words[2], huge + 1);
        ferry::atomicOr(words[3], Index{1} << 31);
        ferry::atomicExchange(words[4], math::max(3U, minusOne));
    }
};

ACCELERATOR_TEST("atomics take values of other types", "[kernel]") {
    ferry::Queue<Acc> const queue;
    auto const ints = upload(queue, std::vector(8, 10));
    auto const words = upload(queue, std::vector(5, 10U));
    ferry::forEach(queue, 1, OtherTypes{}, ints, words, beyondInt, -1);
    CHECK(contents(queue, ints) == std::vector{14, 8, 10, 10, 10, 7, 8, 2});
    CHECK(contents(queue, words) == std::vector{10U, 9U, 11U, 0x8000000AU, 3U});
}

struct Narrow {
    FERRY_FN void operator()(Index /*i*/, Span<int> ints, ferry::ImageSpan<std::uint8_t, 2> image, int which) const {
        switch (which) {
        case 0:
            ferry::atomicAdd(ints[0], 0.5);
            break;
        case 1:
            ferry::atomicMax(ints[0], beyondInt);
            break;
        case 2:
            ferry::atomicExchange(ints[0], beyondInt);
            break;
        case 3:
            ints[0] = static_cast<int>(math::min(std::size_t{5}, 2 - which));
            break;
        case 4:
            ints[0] = static_cast<int>(ferry::Philox(0.5).bits());
            break;
        default:
            image.write({0, 0}, 60 * which);
        }
    }
};

ACCELERATOR_TEST("a kernel fails where an integer cannot hold a value", "[kernel]") {
    if constexpr (onGpu<Acc>) {
        SKIP("a trap would end the use of the GPU by this process");
    }
    ferry::Queue<Acc> const queue;
    auto const ints = upload(queue, std::vector{1});
    auto const image = ferry::allocateImage<std::uint8_t>(queue.device(), Vec{2, 2});
    REQUIRE_REFUSED(ferry::fill(queue, image, 256), invalidArgument, "fill", "256");
    int which = 0;
    for (char const* const call : {"atomicAdd", "atomicMax", "atomicExchange", "math::min", "Philox", "write"}) {
        REQUIRE_REFUSED((ferry::forEach(queue, 1, Narrow{}, ints, image, which++), queue.wait()), assertion, call);
    }
    CHECK(contents(queue, ints)[0] == 1);
}

struct RestOfCmath {
    FERRY_FN void operator()(Index /*i*/, Span<double> out, double one) const {
        double const values[] = {math::hypot(one, 2, 2.0F),
                                 math::hypot(3e300 * one, 0, 4e300) / 1e300,
                                 math::isinf(math::hypot(one, math::nan(""), HUGE_VAL)) ? 1.0 : 0.0,
                                 (math::nexttoward(1.0F, one + 1e-12) - one) * 0x1p23,
                                 math::fpclassify(1e-310 * one) == FP_SUBNORMAL && math::isnormal(one) ? 1.0 : 0.0,
                                 math::isunordered(one, math::nanf("")) && math::isgreater(2, one) ? 1.0 : 0.0,
                                 math::lerp(1e308, 1e308, 3 * one) / 1e308};
        for (Index k = 0; k < out.size(); ++k) {
            out[k] = values[k];
        }
    }
};

ACCELERATOR_TEST("hypot of three, nexttoward, lerp and the classes of floats", "[kernel]") {
    ferry::Queue<Acc> const queue;
    std::vector const wanted{3.0, 5.0, 1.0, 1.0, 1.0, 1.0, 1.0};
    auto const out = ferry::allocate<double>(queue, wanted.size());
    ferry::forEach(queue, 1, RestOfCmath{}, out, 1.0);
    auto const got = contents(queue, out);
    for (std::size_t k = 0; k < wanted.size(); ++k) {
        CAPTURE(k);
        CHECK(std::abs(got[k] - wanted[k]) < 1e-14);
    }
}

} // namespace
} // namespace test
