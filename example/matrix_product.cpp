// Two block kernels: the product of a matrix with its transpose.
#include "kernels/matrix_product.hpp"
#include "kernels/transpose.hpp"
#include "support.hpp"

using ferry::Index;
using ferry::Vec;

template <class Acc>
int run(Index rows, Index columns) {
    auto const queue = example::announce<Acc>();
    auto const a = ferry::allocate<float>(ferry::host, Vec{rows, columns}, "a");
    ferry::Philox random(1);
    for (float& value : a.reshape(a.size())) {
        value = static_cast<float>(random.bits() % 7) - 3; // small whole numbers, so that sums are exact
    }
    auto const left = ferry::makeAvailable(queue, a, ferry::readOnly);
    auto const right = ferry::allocate<float>(queue, Vec{columns, rows}, "transpose");
    auto const product = ferry::allocate<float>(queue, Vec{rows, rows}, "product");
    ferry::launch(queue, ferry::ceilDiv(a.extent(), 32), Transpose{}, left, right);
    ferry::launch(queue, ferry::ceilDiv(product.extent(), MatrixProduct::tile), MatrixProduct{}, left, right, product);
    auto const result = ferry::makeAvailable(queue, ferry::host, product, ferry::readOnly);
    queue.wait();

    bool same = true;
    for (Index n = rows * rows - 1; n >= 0; n -= 1 + rows * rows / 100'000) {
        float sum = 0;
        for (Index k = 0; k < columns; ++k) {
            sum += a(n / rows, k) * a(n % rows, k);
        }
        same = same && result(n / rows, n % rows) == sum;
    }
    return example::verdict(same);
}

int main(int argc, char** argv) {
    Index rows = 200;
    Index columns = 150;
    return example::main(argc, argv, "Multiplies a matrix by its transpose, with tiles in shared memory and registers.",
                         {{"--rows", "rows", &rows, 1, 30'000}, {"--columns", "columns", &columns, 1, 30'000}},
                         [&](auto acc) { return run<decltype(acc)>(rows, columns); });
}
