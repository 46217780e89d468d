#include <ferry/algorithm.hpp>

#include <cstdio>
#include <utility>

template <class Acc>
void blur() {
    ferry::Queue<Acc> const queue;
    ferry::Array<float, 2, Acc> now = ferry::allocate<float>(queue, {64, 64}, "first");
    ferry::Array<float, 2, Acc> next = ferry::allocate<float>(queue, {64, 64}, "second");
    ferry::fill(queue, now, 0.0F);
    ferry::fill(queue, next, 0.0F);
    ferry::fill(queue, now.subView({32, 32}, {1, 1}), 1.0F);

    for (int step = 0; step < 10; ++step) {
        ferry::forEach(queue, ferry::Range{{1, 1}, {63, 63}}, [=] FERRY_FN(ferry::Index i, ferry::Index j) {
            next(i, j) = (now(i - 1, j) + now(i + 1, j) + now(i, j - 1) + now(i, j + 1)) / 4;
        });
        std::swap(now, next);
    }

    float const centre = ferry::valueAt(queue, now, {32, 32});
    double const total = ferry::reduce(queue, now, 0.0);
    std::printf("the centre is %g, and the total %g\n", centre, total);
}

int main(int argc, char** argv) {
    ferry::withAccelerator(argc > 1 ? argv[1] : "auto", [](auto acc) { blur<decltype(acc)>(); });
}
