// Compiled by the host compiler alone, this makes queues and buffers for every accelerator that is linked in.
#include "one_binary/squares.hpp"
#include "support.hpp"

template <class Acc>
int run() {
    auto const queue = example::announce<Acc>();
    std::vector values{1, 2, 3, 4};
    auto const available = ferry::makeAvailable(queue, values);
    square<Acc>(queue, available);
    ferry::makeAvailable(queue, values, available);
    queue.wait();
    return example::verdict(values == std::vector{1, 4, 9, 16});
}

int main(int argc, char** argv) {
    return example::main<ferry::LinkedAccelerators>(argc, argv,
                                                    "Chooses at run time among kernels from several compilers.", {},
                                                    [](auto acc) { return run<decltype(acc)>(); });
}
