// Half and BFloat16.
#include "short_float_reference.hpp"
#include "support/support.hpp"

#include <ferry/algorithm.hpp>
#include <ferry/interop/dlpack.hpp>

#include <cfenv>
#include <sstream>

#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#endif

namespace test::shortFloats {

using ferry::BFloat16;
using ferry::Half;
namespace math = ferry::math;
using Bits = std::vector<std::uint16_t>;

static_assert(std::is_trivial_v<Half> && std::is_standard_layout_v<Half> && sizeof(Half) == 2 && alignof(Half) == 2);
static_assert(Half(0.1F).bits() == 0x2E66 && BFloat16(0.1).bits() == 0x3DCD && Half(-0.0).bits() == 0x8000);
static_assert(Half(65519) == 65504 && Half(65520U).bits() == 0x7C00 && Half(true) == 1 && Half(BFloat16(3)) == 3);
static_assert(Half(0x1p-24) == 0x1p-24F && (Half(2) += 1) * 2 == 6 && Half(Vec{7}) == 7 && Half(INT64_MIN) < -65504);
static_assert(std::numeric_limits<Half>::lowest() == -65504 && std::numeric_limits<Half>::min() == 0x1p-14F);
static_assert(std::numeric_limits<BFloat16>::max() == 0x1.FEp127F &&
              std::numeric_limits<BFloat16>::epsilon() == 0x1p-7F);
static_assert(std::numeric_limits<Half>::min_exponent == -13 && std::numeric_limits<BFloat16>::max_exponent == 128);
static_assert(std::same_as<decltype(Half{} * BFloat16{}), float> && std::same_as<decltype(math::sqrt(Half{})), float>);
static_assert(math::max(Half(1), 1e5F) == 1e5F && math::min(1, Half(0.5)) == 0.5F && math::clamp(Half(3), 0, 2) == 2);
static_assert(ferry::detail::narrows<BFloat16, Half>() && ferry::detail::narrows<Half, BFloat16>() &&
              ferry::detail::narrows<Half, int>() && !ferry::detail::narrows<BFloat16, float>());

template <class T>
Bits bitsOf(std::vector<T> const& values) {
    Bits bits;
    for (T const value : values) {
        bits.push_back(value.bits());
    }
    return bits;
}

TEST_CASE("conversions to 16 bits round to nearest even in every rounding mode", "[kernel]") {
    for (int const mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST}) {
        CAPTURE(mode);
        std::fesetround(mode);
        int const step = smallOnly() ? 31 : 1;
        int const wrong = wrongConversions<Half>(step) + wrongConversions<BFloat16>(step);
        std::fesetround(FE_TONEAREST);
        CHECK(wrong == 0);
    }
}

/// Counts the encodings at which a kernel's conversions differ from the reference.
struct WrongAt {
    FERRY_FN int operator()(Index i) const {
        return wrongAround<Half>(static_cast<int>(i)) + wrongAround<BFloat16>(static_cast<int>(i));
    }
};

/// Compares with the portable conversions, which the host uses.
struct UnlikeHost {
    FERRY_FN int operator()(Index i, Index step) const {
        using HalfOnHost = ferry::detail::PortableConversions<11>;
        auto const x = ferry::detail::bitCast<float>(static_cast<std::uint32_t>(i * step));
        auto const low = static_cast<std::uint16_t>(i);
        bool const same =
            Half(x).bits() == HalfOnHost::narrow(x) &&
            BFloat16(x).bits() == ferry::detail::PortableConversions<8>::narrow(x) &&
            ferry::detail::bitCast<int>(+Half::fromBits(low)) == ferry::detail::bitCast<int>(HalfOnHost::widen(low));
        return same ? 0 : 1;
    }
};

ACCELERATOR_TEST("kernels convert to and from 16 bits as the host does", "[kernel]") {
    ferry::Queue<Acc> const queue;
    CHECK(ferry::transformReduce(queue, 65536, 0, ferry::Plus{}, WrongAt{}) == 0);
    if constexpr (onGpu<Acc>) {
        Index const step = tooSlow<Acc>() ? 4099 : 1;
        CHECK(ferry::transformReduce(queue, (Index{1} << 32) / step, Index{0}, ferry::Plus{}, UnlikeHost{}, step) == 0);
    }
}

struct SetToOne {
    FERRY_FN void operator()(Index i, Span<Half> values) const { values[i] = 1; }
};

struct Root {
    FERRY_FN float operator()(Half x) const {
        Half whole = 0;
        float const rest = math::modf(x, &whole);
        return math::isnan(x) ? -1 : math::round(math::fast::sqrt(math::abs(whole)) + math::rsqrt(Half(1))) + rest;
    }
};

ACCELERATOR_TEST("floats of 16 bits serve in buffers, kernels, sums and scans", "[kernel]") {
    ferry::Queue<Acc> const queue;
    ferry::Array<ferry::Half, 1, Acc> const x = ferry::allocate<ferry::Half>(queue, 5000);
    ferry::fill(queue, x, 1.5);
    ferry::forEach(queue, x.extent(), [=] FERRY_FN(ferry::Index i) { x[i] = 2 * x[i] + 0.25F; });
    float const sum = ferry::reduce(queue, x, 0.0F);
    CHECK(sum == 16250);

    auto const sums = ferry::allocate<float>(queue, 5000);
    ferry::inclusiveScan(queue, sums, x);
    CHECK(contents(queue, sums)[4000] == 4001 * 3.25F);

    auto const some = upload(queue, std::vector<Half>{std::numeric_limits<Half>::quiet_NaN(), 9.5, -16, 4});
    CHECK(ferry::reduce(queue, some, std::numeric_limits<Half>::quiet_NaN(), ferry::Minimum{}) == -16);
    auto const roots = ferry::allocate<BFloat16>(queue, 4);
    ferry::transform(queue, roots, Root{}, some);
    CHECK(bitsOf(contents(queue, roots)) == bitsOf<BFloat16>({-1, 4.5, 5, 3}));

    if constexpr (std::same_as<Acc, ferry::Checked>) {
        auto const fresh = ferry::allocate<Half>(queue, 2);
        ferry::forEach(queue, 1, SetToOne{}, fresh);
        Half const poison = contents(queue, fresh)[1];
        CHECK(math::isnan(poison));
        CHECK(math::isnan(BFloat16::fromBits(poison.bits())));
    }
}

TEST_CASE("floats of 16 bits are classified, stepped and printed in their own format", "[kernel]") {
    CHECK(math::fpclassify(Half(1e-6)) == FP_SUBNORMAL);
    CHECK(math::isnormal(BFloat16(1e-6)));
    CHECK(math::isinf(Half(1e6)));
    CHECK(math::signbit(Half::fromBits(0xFE00)));
    CHECK(math::nextafter(Half(2048), 3000) == 2050);
    CHECK(math::nextafter(BFloat16(-256), BFloat16(0)) == -255);
    CHECK(math::nexttoward(Half(0), -1e-300).bits() == 0x8001);
    CHECK(math::lerp(Half(1), Half(3), 0.25) == 1.5F);
    CHECK(math::pow(Half(2), BFloat16(20)) == 0x1p20F);
    Half h = 0.1F;
    h = 3;
    CHECK(h++ == 3);
    CHECK((((h *= h) -= 1) /= 2.0) == 7.5);
    std::ostringstream text;
    text << h << ' ' << BFloat16(-3);
    CHECK(text.str() == "7.5 -3");
}

/// Among the keys are NaNs of every kind, and many zeros of both signs.
template <class T, class Acc, class Compare>
void checkSort(ferry::Queue<Acc> const& queue, Index size, Compare compare) {
    std::mt19937 random(17);
    std::vector<T> keys;
    for (Index i = 0; i < size; ++i) {
        keys.push_back(T::fromBits(static_cast<std::uint16_t>(random() & (i % 5 == 0 ? 0x8000U : 0xFFFFU))));
    }
    std::vector<int> order = counting(size);
    std::sort(order.begin(), order.end(),
              [&](int a, int b) { return a < b ? !compare(+keys[b], +keys[a]) : compare(+keys[a], +keys[b]); });
    Bits expected;
    for (int const i : order) {
        expected.push_back(keys[i].bits());
    }
    auto const sorted = upload(queue, keys);
    if constexpr (std::same_as<T, Half>) {
        auto const values = upload(queue, counting(size));
        ferry::sortByKey(queue, sorted, values, compare);
        CHECK(contents(queue, values) == order);
    } else {
        ferry::sort(queue, sorted, compare);
    }
    CHECK(bitsOf(contents(queue, sorted)) == expected);
}

ACCELERATOR_TEST("floats of 16 bits sort as floats do, and keep their bits", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    for (Index const size : {1, 300, smallOnly() ? 9000 : 200'000}) {
        CAPTURE(size);
        checkSort<Half>(queue, size, ferry::Less{});
        checkSort<BFloat16>(queue, size, ferry::Greater{});
    }
}

ACCELERATOR_TEST("DLPack tells Half from BFloat16", "[interop]") {
#if __has_include(<dlpack/dlpack.h>)
    using Space = ferry::DeviceMemory<Acc>;
    ferry::Queue<Acc> const queue;
    auto* const halves = ferry::toDLPack<DLManagedTensor>(upload(queue, std::vector<Half>(1, 1.5)));
    auto* const brains = ferry::toDLPack<DLManagedTensor>(upload(queue, std::vector<BFloat16>(1, 2.5)));
    CHECK(halves->dl_tensor.dtype.code == kDLFloat);
    CHECK(halves->dl_tensor.dtype.bits == 16);
    CHECK(brains->dl_tensor.dtype.code == kDLBfloat);
    REQUIRE_REFUSED((ferry::fromDLPack<Half, 1, Space>(brains)), invalidArgument, "type code 4");
    CHECK(contents(queue, ferry::fromDLPack<Half, 1, Space>(halves))[0] == 1.5);
    CHECK(contents(queue, ferry::fromDLPack<BFloat16, 1, Space>(brains))[0] == 2.5);
#else
    SKIP("dlpack.h was not found");
#endif
}

} // namespace test::shortFloats
