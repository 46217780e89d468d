// The main example: one kernel, and memory that is copied only where there is something to cross.
#include "support.hpp"

struct Saxpy {
    FERRY_FN void operator()(ferry::Index i, float a, ferry::Span<float const> x, ferry::Span<float> y) const {
        y[i] += a * x[i];
    }
};

template <class Acc>
int run(ferry::Index size) {
    auto const queue = example::announce<Acc>();
    std::vector<float> x(static_cast<std::size_t>(size));
    std::vector<float> y(x.size(), 2.0F);
    for (std::size_t i = 0; i < x.size(); ++i) {
        x[i] = static_cast<float>(i % 1000);
    }

    auto const dx = ferry::makeAvailable(queue, x, ferry::readOnly);
    auto const dy = ferry::makeAvailable(queue, y);
    ferry::forEach(queue, dy.extent(), Saxpy{}, 2.0F, dx, dy);
    ferry::makeAvailable(queue, y, dy);
    queue.wait();

    bool right = true;
    for (std::size_t i = 0; i < x.size(); ++i) {
        right = right && y[i] == 2 + 2 * x[i];
    }
    std::printf("y = 2 x + y over %zu floats; bytes copied: %lld\n", x.size(),
                static_cast<long long>(ferry::counters().bytesCopied));
    return example::verdict(right);
}

int main(int argc, char** argv) {
    ferry::Index size = 1 << 20;
    return example::main(argc, argv, "Computes y = 2 x + y, and counts the bytes copied.",
                         {{"--size", "elements", &size}}, [&](auto acc) { return run<decltype(acc)>(size); });
}
