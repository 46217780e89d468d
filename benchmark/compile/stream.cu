// The kernels of BabelStream: five loops and one reduction.
#include <ferry/numeric.hpp>

using ferry::Index;
using In = ferry::Span<double const>;
using Out = ferry::Span<double>;

struct Start {
    FERRY_FN void operator()(Index i, Out a, Out b, Out c) const { a[i] = b[i] = c[i] = 0.1; }
};
struct Copy {
    FERRY_FN void operator()(Index i, In a, Out c) const { c[i] = a[i]; }
};
struct Mul {
    FERRY_FN void operator()(Index i, Out b, In c) const { b[i] = 0.4 * c[i]; }
};
struct Add {
    FERRY_FN void operator()(Index i, In a, In b, Out c) const { c[i] = a[i] + b[i]; }
};
struct Triad {
    FERRY_FN void operator()(Index i, Out a, In b, In c) const { a[i] = b[i] + 0.4 * c[i]; }
};
struct Dot {
    FERRY_FN double operator()(Index i, In a, In b) const { return a[i] * b[i]; }
};

double stream(Index n) {
    ferry::Queue<ferry::Cuda> const queue;
    auto const a = ferry::allocate<double>(queue, n);
    auto const b = ferry::allocate<double>(queue, n);
    auto const c = ferry::allocate<double>(queue, n);
    ferry::forEach(queue, n, Start{}, a, b, c);
    ferry::forEach(queue, n, Copy{}, a, c);
    ferry::forEach(queue, n, Mul{}, b, c);
    ferry::forEach(queue, n, Add{}, a, b, c);
    ferry::forEach(queue, n, Triad{}, a, b, c);
    return ferry::transformReduce(queue, n, 0.0, ferry::Plus{}, Dot{}, a, b);
}
