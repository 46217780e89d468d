#include <ferry/ferry.hpp>

#include <cstdio>
#include <vector>

struct Saxpy {
    FERRY_FN void operator()(ferry::Index i, float a, ferry::Span<const float> x, ferry::Span<float> y) const {
        y[i] += a * x[i];
    }
};

int main() {
    std::vector<float> x(1 << 20, 1.0F), y(1 << 20, 2.0F);
    ferry::Queue<ferry::DefaultAccelerator> queue;
    auto dx = ferry::makeAvailable(queue, x, ferry::readOnly); // CPU: the same memory. GPU: a copy.
    auto dy = ferry::makeAvailable(queue, y);
    ferry::forEach(queue, dy.extent(), Saxpy{}, 2.0F, dx, dy);
    ferry::makeAvailable(queue, y, dy); // CPU: nothing to do. GPU: copied back.
    queue.wait();
    std::printf("y[0] is %g\n", y[0]);
}
