// Shared memory and atomics.
#include "kernels/histogram.hpp"
#include "support.hpp"

template <class Acc>
int run(ferry::Index size) {
    auto const queue = example::announce<Acc>();
    std::vector<unsigned char> bytes(static_cast<std::size_t>(size));
    std::vector<unsigned> bins(256);
    std::vector<unsigned> expected(256);
    ferry::Philox random(1);
    for (unsigned char& byte : bytes) {
        byte = static_cast<unsigned char>(random.bits() & random.bits());
        ++expected[byte];
    }
    auto const deviceBins = ferry::makeAvailable(queue, bins);
    ferry::launch(queue, ferry::ceilDiv(size, Histogram::share), Histogram{},
                  ferry::makeAvailable(queue, std::move(bytes)), deviceBins);
    ferry::makeAvailable(queue, bins, deviceBins);
    queue.wait();
    std::printf("%u bytes are 0, and %u are 255\n", bins.front(), bins.back());
    return example::verdict(bins == expected);
}

int main(int argc, char** argv) {
    ferry::Index size = 3'000'000;
    return example::main(argc, argv, "Counts random bytes.", {{"--size", "bytes", &size}},
                         [&](auto acc) { return run<decltype(acc)>(size); });
}
