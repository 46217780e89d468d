// With no macro, trials bring a kernel that wraps into its copy for the interior. This prints what has gone wrong.
#include "../backend/wide_kernels.hpp"

#include <cstdio>
#include <set>

#if FERRY_DETAIL_WIDE_LOOPS
namespace {

using ferry::Index;
using Grid = ferry::Array<float, 2, ferry::Serial>;

constexpr Index rows = 40;
constexpr Index columns = 50;

/// Another number for each place that this is inlined into, and a half more where that has AVX2.
float place(Index j) {
    int number = 0;
    __asm__("mov $%=, %0" : "=r"(number) : "r"(j));
    return static_cast<float>(number) + test::wide::withAvx2() / 2;
}

// Under -flto, g++ must not warn that an interior would be outside this.
char seen[3];

} // namespace

int main() {
    ferry::Queue<ferry::Serial> const queue{ferry::Device<ferry::Serial>{}, ferry::blocking};
    auto const grid = [&]() -> Grid { return ferry::allocate<float>(queue, ferry::Vec{rows, columns}); };
    Grid const out = grid();
    Grid const in = grid();
    Grid const places = grid();
    std::set<float> plain;
    std::set<float> wide;
    Index wrong = 0;
    for (int launch = 0; launch < 200; ++launch) {
        for (Index k = 0; k < rows * columns; ++k) {
            in.data()[k] = static_cast<float>(k % columns + launch);
        }
        ferry::forEach(queue, out.extent(), [=](Index i, Index j) {
            out(i, j) = in(i, (j + 1) % in.extent(1));
            places(i, j) = place(j);
        });
        for (Index k = 0; k < rows * columns; ++k) {
            wrong += out.data()[k] == static_cast<float>((k + 1) % columns + launch) ? 0 : 1;
            float const found = places.data()[k];
            (found == std::floor(found) ? plain : wide).insert(found);
        }
    }
    auto const few = [](Index j, ferry::Span<float> to, ferry::Span<float const> from) {
        seen[j] = 3;
        to(j) = from((j + 1) % from.size());
    };
    ferry::forEach(queue, sizeof seen, few, out.slice(0), in.slice(0));
    std::fputs(wrong == 0 && seen[2] == 3 ? "" : "the results are wrong; ", stdout);

    // The general copy has one place, the second another, and the interior two.
    bool const tunes = ferry::detail::tuning() != ferry::detail::Tuning::off;
    std::fputs(plain.size() + wide.size() == (tunes ? 4 : 1) ? "" : "other copies have run; ", stdout);
    std::fputs(tunes && ferry::detail::cpu::hasWideVectors() && wide.size() != 3 ? "some had no AVX2" : "", stdout);
}
#else
int main() {
    std::fputs("there are no wide copies", stdout);
}
#endif
