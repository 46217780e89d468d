// Which arrays g++ proves to be outputs. One that is wrongly taken for an output would give wrong results.
#include "support/support.hpp"

#include <atomic>
#include <cmath>

#if FERRY_DETAIL_PROVES_OUTPUTS
namespace test::outputProof {

using ferry::Serial;
using Out = Span<double, 2>;
using In = Span<double const, 2>;

template <class... T>
std::uint32_t outputsOf(T const&... values) {
    namespace cpu = ferry::detail::cpu;
    auto const launch = cpu::makeLaunch({ferry::detail::hostDriver()}, ferry::Range<2>({0, 0}, {2, 2}), values...);
    return cpu::OutputProof{launch}.find(cpu::ProverOf<2, T...>::prove).outputs;
}

constexpr std::uint32_t none = 0;
constexpr std::uint32_t first = 1;
constexpr std::uint32_t second = 2;

/// For a kernel `(i, j, a, b, in)`.
template <class Kernel>
std::uint32_t outputs(Kernel const& kernel) {
    double cells[3][4] = {};
    return outputsOf(kernel, Out(cells[0], {2, 2}), Out(cells[1], {2, 2}), In(cells[2], {2, 2}));
}

/// For `body(i, j, a, b)`, in a kernel that holds two Arrays.
template <class T, class Body>
struct Holder {
    ferry::Array<T, 2, Serial> a;
    ferry::Array<T, 2, Serial> b;

    void operator()(int i, int j) const { Body{}(i, j, a, b); }
};

template <class T, class Body>
std::uint32_t heldOutputs(Body /*body*/) {
    ferry::Device<Serial> const device;
    return outputsOf(Holder<T, Body>{ferry::allocate<T>(device, Vec{2, 2}), ferry::allocate<T>(device, Vec{2, 2})});
}

inline double* global = nullptr;
inline std::atomic<int> flag;

__attribute__((noipa)) inline void unseen() {}
__attribute__((noinline, pure)) inline double corner(Out const array) {
    return array(0, 0);
}

struct Point {
    float x, y, z;
};

struct State {
    double density, px, py, pz, energy;
};

struct Padded {
    double value;
    char kind;
};

TEST_CASE("an array whose own element is always set is an output", "[core][outputs]") {
    CHECK(outputs([](Index i, Index j, Out a, Out b, In in) { a(i, j) = in(i, j + 1) + b(i - 1, j); }) == first);
    CHECK(outputs([](Vec<2> at, Out a, Out b, In in) {
              a[at] = in[at];
              b[at] = 2 * a[at];
          }) == (first | second));
    CHECK(outputs([](Index i, Index j, Out a, Out b, In in) {
              if (i == 0 || j == 0) {
                  b(i, j) = 0;
                  return;
              }
              b(i, j) = std::exp(in(i - 1, j)) + a(i, j - 1);
          }) == second);
    CHECK(outputs([](unsigned i, std::size_t j, Out a, Out, In in) { a(i, j) = in(i, j); }) == first);
    CHECK(heldOutputs<std::uint8_t>([](int i, int j, auto const& a, auto const& b) { a(i, j) = b(j, i); }) == first);
    CHECK(heldOutputs<Point>([](int i, int j, auto const& a, auto const& b) {
              Point const p = a(i, j);
              b(i, j) = {p.y, p.z, 2 * p.x};
          }) == second);
    CHECK(heldOutputs<State>([](int i, int j, auto const& a, auto const& b) {
              State const s = b(i, j);
              a(i, j) = {s.px, s.px * s.px / s.density, 2 * s.py, 2 * s.pz, s.energy + 1};
          }) == first);
}

TEST_CASE("an array whose old values may count is no output", "[core][outputs]") {
    CHECK(outputs([](Index, Index, Out, Out, In) {}) == none);
    CHECK(outputs([](Index i, Index j, Out a, Out, In in) { a(i, j) += in(i, j); }) == none);
    CHECK(outputs([](Index i, Index j, Out a, Out, In in) {
              if (in(i, j) > 0) {
                  a(i, j) = 1;
              }
          }) == none);
    CHECK(outputs([](Index i, Index j, Out a, Out b, In) {
              b(i, j) = a(i, j);
              a(i, j) = 1;
          }) == second);
    CHECK(outputs([](Index i, Index j, Out a, Out, In in) {
              for (int k = 0; k < static_cast<int>(in(i, j)); ++k) {
                  a(i, j) = k;
              }
          }) == none);
    CHECK(heldOutputs<std::uint8_t>([](int i, int j, auto const& a, auto const&) { a(i, j) ^= 1U; }) == none);
    CHECK(heldOutputs<Point>([](int i, int j, auto const& a, auto const& b) {
              a(i, j).x = a(i, j).y = 1;
              b(i, j).y = b(i, j).z = 1;
          }) == none);
}

TEST_CASE("bytes that no store sets keep an array from being an output", "[core][outputs]") {
    CHECK(heldOutputs<Padded>([](int i, int j, auto const& a, auto const&) {
              a(i, j).value = i;
              a(i, j).kind = 'a';
          }) == none);
    CHECK(heldOutputs<long double>([](int i, int j, auto const& a, auto const&) { a(i, j) = i; }) == none);
}

TEST_CASE("an array that is used elsewhere than at the position is no output", "[core][outputs]") {
    CHECK(outputs([](Index i, Index j, Out a, Out, In) { a(j, i) = 1; }) == none);
    CHECK(outputs([](Index i, Index j, Out a, Out, In) { a(i, j) = a(i, j + 1000) = 1; }) == none);
    CHECK(outputs([](Index i, Index j, Out a, Out, In) { a(i, j) = a(i - 1, j); }) == none);
    CHECK(outputs([](Index i, Index j, Out a, Out, In) { a(i, static_cast<short>(j)) = 1; }) == none);
    CHECK(outputs([](Index i, Index j, Out a, Out, In) { // the loop does not know the positions to be small
              double const far = a(0, 0);
              a(i, j) = i < 0 ? far : 1;
          }) == none);
    CHECK(outputs([](Index i, Index j, Out a, Out, In in) {
              a(i, j) = 1;
              if (in(i, j) == 77) {
                  a(0, 0) = 2;
              }
          }) == none);
    CHECK(outputs([](Index i, Index j, Out a, Out b, In) { b(i, j) = (a(i, j) = 1) + a(0, 0); }) == second);
    CHECK((outputs([](Index i, Index j, Out a, Out b, In) { b(i, j) = (a(i, j) = 1) + corner(a); }) & first) == none);
    CHECK(outputs([](Index i, Index j, Out a, Out b, In) {
              a(i, j) = 1;
              b(i, j) = static_cast<double>(reinterpret_cast<std::uintptr_t>(&a(i, j)));
          }) == second);
    CHECK(heldOutputs<Point>([](int i, int j, auto const& a, auto const&) { a(i, j) = a(0, 0); }) == none);
}

TEST_CASE("there is no output where anything else may see it early", "[core][outputs]") {
    double* const pointer = global;
    Out const span(global, {2, 2});
    CHECK(outputs([](Index i, Index j, Out a, Out, In) { a(i, j) = *global; }) == none);
    CHECK(outputs([pointer](Index i, Index j, Out a, Out, In) { a(i, j) = pointer[j]; }) == none);
    CHECK(outputs([&pointer](Index i, Index j, Out a, Out, In) { a(i, j) = pointer[j]; }) == none);
    CHECK(outputs([span](Index i, Index j, Out a, Out, In) { a(i, j) = span(i, j); }) == none);
    CHECK(outputs([pointer](Index i, Index j, Out a, Out, In) {
              a(i, j) = 1;
              pointer[j] = 2;
          }) == none);
    CHECK(outputs([](Index i, Index j, Out a, Out, In) {
              a(i, j) = 1;
              flag.store(1, std::memory_order_release);
          }) == none);
    CHECK(outputs([](Index i, Index j, Out a, Out, In) {
              a(i, j) = 1;
              unseen();
          }) == none);
    CHECK(outputs([](Index i, Index j, Out a, Out, In in) {
              if (in(i, j) < 0) {
                  throw std::runtime_error("the positions before this one have been stored");
              }
              a(i, j) = 1;
          }) == none);
}

} // namespace test::outputProof
#else
TEST_CASE("the compiler proves which arrays are outputs", "[core][outputs]") {
    SKIP("this build proves none");
}
#endif
