#include <ferry/algorithm.hpp>

#include <cstdio>
#include <vector>

struct Blur {
    FERRY_FN void operator()(ferry::Vec<2> at, ferry::Span<float, 2> out, ferry::Span<float const, 2> in) const {
        auto const [i, j] = at + 1; // the border is left alone
        out(i, j) = (in(i - 1, j) + in(i + 1, j) + in(i, j - 1) + in(i, j + 1)) / 4;
    }
};

template <class Acc>
double blur(std::vector<float>& cells, ferry::Vec<2> extent) {
    ferry::Queue<Acc> const queue;
    auto const grid = ferry::view(cells.data(), extent);
    auto const field = ferry::makeAvailable(queue, grid);
    auto const spare = ferry::allocate<float>(queue, extent, "spare");
    ferry::fill(queue, spare, 0.0F);
    for (int step = 0; step < 5; ++step) {
        ferry::forEach(queue, extent - 2, Blur{}, spare, field);
        ferry::forEach(queue, extent - 2, Blur{}, field, spare);
    }
    ferry::makeAvailable(queue, grid, field);
    return ferry::reduce(queue, field, 0.0); // returns a value, and so waits
}

int main(int argc, char** argv) {
    std::vector<float> cells(64 * 64);
    cells[32 * 64 + 32] = 1;
    double const total = ferry::withAccelerator(argc > 1 ? argv[1] : "auto",
                                                [&](auto acc) { return blur<decltype(acc)>(cells, {64, 64}); });
    std::printf("the centre is %g, and the total %g\n", cells[32 * 64 + 32], total);
    return total == 1 ? 0 : 1;
}
