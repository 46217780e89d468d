#include "support/support.hpp"

#include <complex>

namespace test {
namespace {

template <class T>
struct Contend {
    FERRY_FN void operator()(Index i, Span<T> cells, Span<T> olds, ferry::Scope scope) const {
        auto const value = static_cast<T>(i);
        olds[i] = ferry::atomicAdd(cells[0], 1, scope);
        ferry::atomicSub(cells[1], 1, scope);
        ferry::atomicMin(cells[2], value - static_cast<T>(std::is_signed_v<T> ? 5 : 0), scope);
        ferry::atomicMax(cells[3], value, scope);
        ferry::atomicAdd(cells[5], ferry::atomicExchange(cells[4], 2, scope), scope);
        ferry::memoryFence(scope);
        for (T seen = ferry::atomicLoad(cells[6]), old = seen + 1; old != seen;) {
            old = seen;
            seen = ferry::atomicCompareExchange(cells[6], old, old + 3, scope);
        }
        if constexpr (std::is_integral_v<T>) {
            ferry::atomicOr(cells[7], T{1} << i % 8, scope);
            ferry::atomicAnd(cells[8], ~(T{1} << i % 4), scope);
            ferry::atomicXor(cells[9], value, scope);
        }
    }
};

template <class T, class Acc>
void checkAtomics(ferry::Queue<Acc> const& queue, ferry::Scope scope) {
    auto const cells = upload(queue, std::vector<T>{0, 3000, 50, 50, 0, 0, 0, 0, 255, 0});
    auto const olds = ferry::allocate<T>(queue, 1001);
    ferry::forEach(queue, 1001, Contend<T>{}, cells, olds, scope);
    constexpr bool bits = std::is_integral_v<T>;
    CHECK(contents(queue, cells) == std::vector<T>{1001, 1999, static_cast<T>(std::is_signed_v<T> ? -5 : 0), 1000, 2,
                                                   2000, 3003, bits ? 255 : 0, bits ? 240 : 255, bits ? 1000 : 0});
    auto tickets = contents(queue, olds);
    std::sort(tickets.begin(), tickets.end());
    CHECK(difference(tickets, counting<T>(1001)) == "none");
}

struct FloatingMax {
    FERRY_FN void operator()(Index i, Span<float> places, Span<float> values) const {
        values[i] = ferry::atomicMax(places[i], values[i]);
    }
};

ACCELERATOR_TEST("atomics lose no update, and return the old value", "[kernel]") {
    ferry::Queue<Acc> const queue;
    checkAtomics<int>(queue, ferry::Scope::device);
    checkAtomics<std::uint64_t>(queue, ferry::Scope::system);
    checkAtomics<double>(queue, ferry::Scope::device);
    auto const places = upload(queue, std::vector{-1.0F, NAN, 3.0F, NAN});
    auto const values = upload(queue, std::vector{2.0F, 1.0F, NAN, NAN});
    ferry::forEach(queue, 4, FloatingMax{}, places, values);
    auto const stored = contents(queue, places);
    CHECK(stored[0] == 2);
    CHECK(contents(queue, values)[0] == -1);
    CHECK(stored[1] == 1);
    CHECK(stored[2] == 3);
    CHECK(std::isnan(stored[3]));
}

struct Evaluate {
    FERRY_FN void operator()(Index /*i*/, Span<double> real, Span<ferry::Complex<double>> complex, double x) const {
        namespace math = ferry::math;
        if (x < 0) {
            ferry::printf("%g is negative\n", x);
        }
        int exponent = 0;
        double const values[] = {math::sqrt(2),
                                 math::pow(1.5F, 3),
                                 math::erf(x),
                                 math::atan2(x, -1),
                                 math::frexp(10 * x, &exponent),
                                 math::fma(x, 2, 1),
                                 math::rsqrt(x),
                                 math::clamp(x, 1, 2),
                                 math::tgamma(x),
                                 math::isnan(x) ? 1.0 : 0.0};
        for (Index k = 0; k < real.size(); ++k) {
            real[k] = values[k];
        }
        ferry::Complex<double> const z{-x, 2};
        complex[0] = (z * z - 1.0) / ferry::Complex{x, 3.0};
        complex[1] = math::sqrt(z);
        complex[2] = math::pow(math::conj(z), z);
    }
};

ACCELERATOR_TEST("math and complex numbers agree with the standard library", "[kernel]") {
    ferry::Queue<Acc> const queue;
    auto const real = ferry::allocate<double>(queue, 10);
    auto const complex = ferry::allocate<ferry::Complex<double>>(queue, 3);
    double const x = 0.7;
    ferry::forEach(queue, 1, Evaluate{}, real, complex, x);
    std::complex const z{-x, 2.0};
    std::vector const reals{std::sqrt(2.0), 3.375, std::erf(x), std::atan2(x, -1), 0.875, 2.4, 1 / std::sqrt(x), 1.0,
                            std::tgamma(x), 0.0};
    std::vector const complexes{(z * z - 1.0) / std::complex{x, 3.0}, std::sqrt(z), std::pow(std::conj(z), z)};
    for (std::size_t k = 0; k < reals.size(); ++k) {
        CHECK(std::abs(contents(queue, real)[k] - reals[k]) < 1e-13);
        auto const got = contents(queue, complex)[k % 3];
        CHECK(std::abs(std::complex{got.re, got.im} / complexes[k % 3] - 1.0) < 1e-13);
    }
}

struct Draw {
    FERRY_FN void operator()(Index i, Span<std::uint32_t, 2> known, Span<double> uniform, Span<float> normal) const {
        if (i == 0) {
            ferry::Philox sequences[] = {ferry::Philox(0), ferry::Philox(~0ULL, ~0ULL, ~0ULL),
                                         ferry::Philox(0x299f31d0a4093822, 0x0370734413198a2eULL, 0x85a308d3243f6a88)};
            for (int n = 0; n < 12; ++n) {
                known(n / 4, n % 4) = sequences[n / 4].bits();
            }
        }
        ferry::Philox random(7, i);
        uniform[i] = random.uniform();
        normal[i] = random.normal<float>();
    }
};

ACCELERATOR_TEST("Philox gives the published values, and the right moments", "[kernel]") {
    ferry::Queue<Acc> const queue;
    constexpr Index size = 100'000;
    auto const known = ferry::allocate<std::uint32_t>(queue, Vec{3, 4});
    auto const uniform = ferry::allocate<double>(queue, size);
    auto const normal = ferry::allocate<float>(queue, size);
    ferry::forEach(queue, size, Draw{}, known, uniform, normal);
    // The known-answer vectors of Random123 for philox4x32 with 10 rounds.
    CHECK(contents(queue, known) == std::vector<std::uint32_t>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8,
                                                               0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd,
                                                               0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
    auto const u = contents(queue, uniform);
    auto const n = contents(queue, normal);
    CHECK(u[77] == ferry::Philox(7, 77).uniform());
    CHECK(std::abs(std::accumulate(u.begin(), u.end(), 0.0) / size - 0.5) < 0.004);
    CHECK(std::abs(std::accumulate(n.begin(), n.end(), 0.0) / size) < 0.013);
    CHECK(std::abs(std::inner_product(n.begin(), n.end(), n.begin(), 0.0) / size - 1) < 0.02);
}

} // namespace
} // namespace test
