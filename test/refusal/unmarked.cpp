// Each place where FERRY_FN can be forgotten. With no macro everything runs on a CPU, and must compile with no word
// from a GPU's compiler. With ON_GPU, there must be an error for each name that starts with `unmarked`.
#include <ferry/algorithm.hpp>

#include <functional>

using ferry::Index;
using ferry::Span;

#ifdef ON_GPU
using Acc = ferry::DefaultAccelerator;
#else
using Acc = ferry::Serial;
#endif

// NOLINTBEGIN(readability-identifier-naming)
#define FUNCTOR(name, Result, body, ...)                                                                               \
    struct name {                                                                                                      \
        Result operator()(__VA_ARGS__) const {                                                                         \
            return body;                                                                                               \
        }                                                                                                              \
    }

#define VALUE(name)                                                                                                    \
    struct name {                                                                                                      \
        int value;                                                                                                     \
        name operator+(name other) const {                                                                             \
            return {value + other.value};                                                                              \
        }                                                                                                              \
        bool operator<(name other) const {                                                                             \
            return value < other.value;                                                                                \
        }                                                                                                              \
    }

FUNCTOR(unmarkedKernel, void, void(x[i] = 1), Index i, Span<int> x);
FUNCTOR(unmarkedCounted, void, void(x[i] = 1), Index i, Span<int> x);
FUNCTOR(unmarkedLoopBody, void, (void)i, Index i);
FUNCTOR(unmarkedOnce, void, void());
FUNCTOR(unmarkedTransform, int, a + 1, int a);
FUNCTOR(unmarkedTerm, int, static_cast<int>(i), Index i);
FUNCTOR(unmarkedReduction, int, a + b, int a, int b);
FUNCTOR(unmarkedReproducible, int, a + b, int a, int b);
FUNCTOR(unmarkedScan, int, a + b, int a, int b);
FUNCTOR(unmarkedCollective, int, a + b, int a, int b);
FUNCTOR(unmarkedPredicate, bool, a > 0, int a);
FUNCTOR(unmarkedComparator, bool, a < b, int a, int b);
VALUE(unmarkedPlus);
VALUE(unmarkedMinimum);
VALUE(unmarkedLess);
VALUE(unmarkedStdPlus);
VALUE(unmarkedInBlock);

struct unmarkedBlock {
    using Items = ferry::Shape<32>;
    void operator()(auto const& block, Span<int> x) const {
        block.forEach(x.extent(), [&](Index i) { x[i] = 1; });
    }
};
// NOLINTEND(readability-identifier-naming)

inline int unmarkedHelper(int value) {
    return value + 1;
}

struct CallsHelper {
    FERRY_FN void operator()(Index i, Span<int> x) const { x[i] = unmarkedHelper(x[i]); }
};

struct HandsOn {
    using Items = ferry::Shape<32>;
    FERRY_FN void operator()(auto const& block) const {
        block.forEachItem(unmarkedLoopBody{});
        block.once(unmarkedOnce{});
        ferry::reduce(block, ferry::perItem<int>(block), unmarkedCollective{});
        ferry::inclusiveScan(block, ferry::perItem<unmarkedInBlock>(block));
    }
};

int main() {
    ferry::Queue<Acc> const queue;
    auto const x = ferry::allocate<int>(queue, 4);
    ferry::forEach(queue, 4, unmarkedKernel{}, x);
    ferry::forEach(queue, ferry::upTo(x.subView(0, 1), 4), unmarkedCounted{}, x);
    ferry::forEach(queue, 4, CallsHelper{}, x);
    ferry::launch(queue, 1, unmarkedBlock{}, x);
    ferry::launch(queue, 1, HandsOn{});
    ferry::transform(queue, x, unmarkedTransform{}, x);
    ferry::transformReduce(queue, 4, 0, ferry::Plus{}, unmarkedTerm{});
    ferry::reduce(queue, x, 0, unmarkedReduction{});
    ferry::reduce(queue, x, 0, ferry::reproducible(unmarkedReproducible{}));
    ferry::inclusiveScan(queue, x, x, unmarkedScan{});
    ferry::copyIf(queue, ferry::allocate<int>(queue, 4), x, unmarkedPredicate{});
    ferry::sort(queue, x, unmarkedComparator{});
    ferry::reduce(queue, ferry::allocate<unmarkedPlus>(queue, 4), unmarkedPlus{});
    ferry::reduce(queue, ferry::allocate<unmarkedMinimum>(queue, 4), unmarkedMinimum{}, ferry::Minimum{});
    ferry::reduce(queue, ferry::allocate<unmarkedStdPlus>(queue, 4), unmarkedStdPlus{}, std::plus<>{});
    ferry::sort(queue, ferry::allocate<unmarkedLess>(queue, 4));
}
