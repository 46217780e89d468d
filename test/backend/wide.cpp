// The copy of a CPU's loop for AVX2: where it runs, and that it changes no result.
#include "backend/wide_kernels.hpp"
#include "support/support.hpp"

#include <catch2/matchers/catch_matchers_string.hpp>

#include <cmath>

#if FERRY_DETAIL_WIDE_LOOPS
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpsabi"
namespace test::wide {

using ferry::Serial;

void requireAvx2() {
    if (!ferry::detail::cpu::hasWideVectors() || ferry::detail::tuning() == ferry::detail::Tuning::off) {
        SKIP("this processor has no AVX2, or tuning is off");
    }
}

TEST_CASE("each kind of kernel that calls nothing runs with AVX2", "[core][wide]") {
    requireAvx2();
    CHECK(kindsWithoutAvx2() == ""); // NOLINT(*-size-empty): this prints them
}

using Four = double __attribute__((vector_size(32)));

struct Wrapped {
    Four values;
};

struct Unaligned {
    Four values __attribute__((packed));
};

// These have no effects, so nothing but the call itself tells of them.
__attribute__((noipa, const)) double sumOf(Four v) {
    return v[0] + 2 * v[1] + 3 * v[2] + 4 * v[3];
}
__attribute__((noipa, const)) double sumOf(Unaligned v) {
    return v.values[0] + 2 * v.values[1] + 3 * v.values[2] + 4 * v.values[3];
}
__attribute__((noipa, const)) Wrapped ramp(double x) {
    return {Four{x, x + 1, x + 2, x + 3}};
}

[[noreturn]] __attribute__((noipa)) void report(Wrapped v) {
    throw std::runtime_error("reached " + std::to_string(v.values[3]));
}

/// Counts the elements for which `out[i] = f(in[i])` is not `wanted(i)`.
template <class F, class Wanted>
Index wrongCalls(F const& f, Wanted const& wanted) {
    ferry::Queue<Serial> const queue{ferry::Device<Serial>{}, ferry::blocking};
    auto const out = ferry::allocate<double>(queue, 100);
    auto const in = ferry::allocate<double>(queue, 100);
    std::iota(in.data(), in.data() + 100, 0.0);
    ferry::forEach(queue, 100, [f](Index i, Span<double> to, Span<double const> from) { to[i] = f(from[i]); }, out, in);
    queue.wait();
    Index wrong = 0;
    for (Index i = 0; i < 100; ++i) {
        wrong += out.data()[i] == wanted(static_cast<double>(i)) ? 0 : 1;
    }
    return wrong;
}

TEST_CASE("a kernel may pass vectors of 32 bytes to functions that are not inlined", "[core][wide]") {
    requireAvx2();
    auto const weighted = [](double x) { return 3 * x + 11; };
    CHECK(wrongCalls([](double x) { return sumOf(Four{x, x, 1, 2}); }, weighted) == 0);
    CHECK(wrongCalls([](double x) { return sumOf(Unaligned{Four{x, x, 1, 2}}); }, weighted) == 0);
    CHECK(wrongCalls([](double x) { return ramp(x).values[3]; }, [](double x) { return x + 3; }) == 0);
    CHECK(wrongCalls([](double x) { return x == 77 ? sumOf(Four{}) : x; }, [](double x) { return x == 77 ? 0 : x; }) ==
          0);
    auto const failing = [](double x) { return x < 50 ? x : (report({Four{1, 2, 3, x}}), 0); };
    CHECK_THROWS_WITH(wrongCalls(failing, weighted), Catch::Matchers::ContainsSubstring("reached 50"));
}

TEST_CASE("vectors of 32 bytes need no more alignment than alignof says", "[core][wide]") {
    requireAvx2();
    static_assert(alignof(Wrapped) == 16);
    alignas(32) std::byte memory[16 + 40 * sizeof(Wrapped)];
    auto* const in = reinterpret_cast<Wrapped*>(memory + 16);
    Wrapped* const out = in + 20;
    for (int i = 0; i < 40; ++i) {
        std::construct_at(in + i, ramp(i));
    }
    ferry::Queue<Serial> const queue;
    ferry::forEach(queue, 20, [in, out](Index i) { out[i].values = in[i].values + in[i].values + withAvx2(); });
    queue.wait();
    for (int i = 0; i < 20; ++i) {
        CHECK(out[i].values[3] == 2 * (i + 3) + 1);
    }
}

struct Mixed {
    float operator()(Index j, Index n, Span<float const> x) const {
        float const left = x[j == 0 ? n - 1 : j - 1];
        float const limited = left * x[j] > 0 ? 2 * left * x[j] / (left + x[j]) : ferry::math::floor(left);
        return limited * x[j] + ferry::math::sqrt(left * left + 1) * static_cast<float>(j);
    }
};

__attribute__((noipa)) float oneByOne(Index j, Index n, Span<float const> x) {
    return Mixed{}(j, n, x);
}

TEST_CASE("wide vectors give the bits of scalar code, in rows of any length", "[core][wide]") {
    requireAvx2();
    ferry::Queue<Serial> const queue{ferry::Device<Serial>{}, ferry::blocking};
    std::mt19937 random(32);
    std::normal_distribution<float> noise(0, 3);
    for (Index n = 1; n <= 70; ++n) {
        auto const out = ferry::allocate<float>(queue, Vec<2>{3, n + 1});
        auto const in = ferry::allocate<float>(queue, Vec<2>{3, n});
        std::generate_n(in.data(), in.size(), [&] { return noise(random); });
        ferry::fill(queue, out, -1);
        auto const kernel = [](Index i, Index j, Span<float, 2> to, Span<float const, 2> from) {
            to(i, j) = Mixed{}(j, from.extent(1), from.slice(i));
        };
        ferry::forEach(queue, in.extent(), kernel, out, in);
        std::vector<float> wanted;
        for (Index i = 0; i < 3; ++i) {
            for (Index j = 0; j <= n; ++j) {
                wanted.push_back(j < n ? oneByOne(j, n, in.span().slice(i)) : -1);
            }
        }
        CAPTURE(n);
        CHECK(difference(contents(queue, out), wanted) == "none");
    }
}

} // namespace test::wide
#pragma GCC diagnostic pop
#else
TEST_CASE("loops have a copy for AVX2", "[core][wide]") {
    SKIP("this build has none");
}
#endif
