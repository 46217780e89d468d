// What only the second copy of a loop vectorises: sums of doubles, and kernels on floats. check.sh reads the assembly.
#include <ferry/numeric.hpp>

#include <cstdio>

using ferry::Index;
using Queue = ferry::Queue<ferry::Serial>;
using Field = ferry::Array<double const, 2, ferry::Serial>;

double fastestWave(Queue const& queue, Field const& depth) {
    return ferry::transformReduce(queue, depth.extent(), 0.0, ferry::Maximum{},
                                  [=](Index i, Index j) { return ferry::math::sqrt(9.81 * depth(i, j)); });
}

double moment(Queue const& queue, Field const& mass) {
    return ferry::transformReduce(
        queue, ferry::Range<2>({1, 1}, mass.extent() - 1), 0.0, ferry::Plus{},
        [](Index i, Index j, ferry::Span<double const, 2> m) { return m(i, j) * static_cast<double>(j); }, mass);
}

void ramp(Queue const& queue, ferry::Array<float, 3, ferry::Serial> const& u, float step) {
    ferry::forEach(queue, u.extent(),
                   [=](Index i, Index j, Index k) { u(i, j, k) = step * static_cast<float>(k - 1); });
}

void roots(Queue const& queue, ferry::Span<float> from, ferry::Span<float> to) {
    ferry::forEach(queue, to.extent(), [=](Index i) { to(i) = ferry::math::sqrt(from(i)); });
}

/// A round of terms is longer than the table, which must cause no warning.
double weights(Queue const& queue, Index count) {
    double const table[] = {1, 2, 3, 4, 5, 6};
    return ferry::transformReduce(queue, count, 0.0, ferry::Plus{}, [=](int i) { return table[i]; }) +
           ferry::transformReduce(queue, count, 0.0, ferry::Plus{}, [=](Index i) { return table[i]; });
}

/// Two positions have no interior, where the name would be null. That must cause no warning.
void copyEnds(Queue const& queue, ferry::Span<float const> from, ferry::Span<float> to) {
    auto const kernel = [](Index i, ferry::Span<float const> x, ferry::Span<float> y) {
        char const* const names[] = {"left", "right"};
        char const* const name = i < 2 ? names[i] : nullptr;
        y(i) = x(i * (x.size() - 1));
        if (y(i) < 0) {
            std::puts(name);
        }
    };
    ferry::forEach(queue, to.extent(), kernel, from, to);
}
