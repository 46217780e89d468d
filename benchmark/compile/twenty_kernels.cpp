// Twenty kernels of five kinds. With WITHOUT_VARIANTS, each is compiled only once: for arguments that may alias.
#include <ferry/ferry.hpp>

#include <array>

using ferry::Index;
using ferry::Span;

struct Marked {};

#ifdef WITHOUT_VARIANTS
template <std::derived_from<Marked> Kernel>
inline constexpr bool ferry::detail::gainsFromRestrict<Kernel> = false;
#endif

template <int N>
struct Triad : Marked {
    FERRY_FN void operator()(Index i, Span<double> a, Span<double const> b, Span<double const> c, double s) const {
        a(i) = N * b(i) + s * c(i);
    }
};

template <int N>
struct Decay : Marked {
    FERRY_FN void operator()(Index i, Span<double> a, Span<double const> b, Span<double const> c) const {
        double const ratio = b(i) / c(i);
        a(i) = ratio > N ? ferry::math::sqrt(ratio) : ferry::math::exp(-ratio) * c(i);
    }
};

template <int N>
struct RowProduct : Marked {
    FERRY_FN void operator()(Index i, Span<double> y, Span<double const, 2> matrix, Span<double const> x) const {
        double sum = N;
        for (Index j = 0; j < matrix.extent(1); ++j) {
            sum += matrix(i, j) * x(j);
        }
        y(i) = sum;
    }
};

template <int N>
struct FivePoints : Marked {
    FERRY_FN void operator()(Index i, Index j, Span<double, 2> out, Span<double const, 2> u) const {
        out(i, j) = N * u(i, j) + u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1);
    }
};

template <int N>
struct SevenPoints : Marked {
    FERRY_FN void operator()(Index i, Index j, Index k, Span<double, 3> out, Span<double const, 3> u,
                             Span<double const, 3> c) const {
        out(i, j, k) = N * c(i, j, k) * u(i, j, k) + u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                       u(i, j, k - 1) + u(i, j, k + 1);
    }
};

template <int... N>
void run(Index n) {
    ferry::Queue<ferry::DefaultAccelerator> const queue;
    auto const make = [&](auto... extents) { return ferry::allocate<double>(queue, ferry::Vec{extents...}); };
    std::array const lines{make(n), make(n), make(n)};
    std::array const squares{make(n, n), make(n, n)};
    std::array const cubes{make(n, n, n), make(n, n, n), make(n, n, n)};
    ferry::Range<2> const square({1, 1}, {n - 1, n - 1});
    ferry::Range<3> const cube({1, 1, 1}, {n - 1, n - 1, n - 1});
    (ferry::forEach(queue, n, Triad<N>{}, lines[0], lines[1], lines[2], 0.5), ...);
    (ferry::forEach(queue, n, Decay<N>{}, lines[0], lines[1], lines[2]), ...);
    (ferry::forEach(queue, n, RowProduct<N>{}, lines[0], squares[0], lines[1]), ...);
    (ferry::forEach(queue, square, FivePoints<N>{}, squares[0], squares[1]), ...);
    (ferry::forEach(queue, cube, SevenPoints<N>{}, cubes[0], cubes[1], cubes[2]), ...);
}

int main(int count, char** /*arguments*/) {
    run<2, 3, 4, 5>(Index{100} * count);
}
