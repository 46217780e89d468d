#include <ferry/ferry.hpp>

#include <cstdio>
#include <vector>

struct Square {
    FERRY_FN void operator()(ferry::Index i, ferry::Span<int> values) const { values[i] *= values[i]; }
};

template <class Acc>
void process() {
    ferry::Queue<Acc> const upload;
    ferry::Queue<Acc> const compute;
    for (int batch = 1; batch <= 3; ++batch) {
        auto const values = ferry::makeAvailable(upload, std::vector<int>(1000, batch));
        compute.waitFor(upload.record());
        ferry::forEach(compute, values.extent(), Square{}, values);
        auto const onHost = ferry::makeAvailable(compute, ferry::host, values, ferry::readOnly);
        auto const print = [batch](ferry::Span<int const> x) { std::printf("batch %d gives %d\n", batch, x[0]); };
        ferry::hostTask(compute, print, onHost);
    }
    compute.wait();
}

int main(int argc, char** argv) {
    try {
        ferry::withAccelerator(argc > 1 ? argv[1] : "auto", [](auto acc) { process<decltype(acc)>(); });
    } catch (ferry::Error const& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
