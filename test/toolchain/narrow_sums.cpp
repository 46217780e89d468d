// Sums that only the second copy of a reduction's loop vectorises. check.sh reads the assembly.
#include <ferry/numeric.hpp>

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
