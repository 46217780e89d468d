// Sums whose terms make doubles of floats. check.sh reads the assembly.
#include <ferry/numeric.hpp>

using ferry::Index;
using Field = ferry::Array<float const, 3, ferry::Serial>;
using Line = ferry::Array<float const, 1, ferry::Serial>;

double energy(ferry::Queue<ferry::Serial> const& queue, Field const& mass, Field const& u, Field const& v) {
    return ferry::transformReduce(queue, mass.extent(), 0.0, ferry::Plus{}, [=](Index i, Index j, Index k) {
        return 0.5 * mass(i, j, k) * u(i, j, k) * v(i, j, k);
    });
}

float blend(ferry::Queue<ferry::Serial> const& queue, Line const& a, Line const& b) {
    return ferry::transformReduce(queue, a.extent(), 0.0F, ferry::Plus{},
                                  [=](Index i) { return static_cast<float>(0.3 * a(i) + b(i)); });
}

double total(ferry::Queue<ferry::Serial> const& queue, Line const& a) {
    return ferry::reduce(queue, a, 0.0);
}
