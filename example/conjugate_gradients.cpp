// Solves the 3-D Poisson equation with a sparse matrix. The scalars stay on the device, so an iteration is one graph.
#include "support.hpp"

#include <ferry/algorithm.hpp>

using ferry::Index;
using ferry::Span;

/// Compressed rows.
template <class Indices, class Values>
struct Matrix {
    Indices starts;
    Indices columns;
    Values values;

    auto kernelArgument(auto convert) const {
        return Matrix<Span<Index const>, Span<double const>>{convert(starts), convert(columns), convert(values)};
    }
};

struct Multiply {
    template <class M>
    FERRY_FN void operator()(Index row, Span<double> out, M const& matrix, Span<double const> in) const {
        double sum = 0;
        for (Index k = matrix.starts.data()[row]; k < matrix.starts.data()[row + 1]; ++k) {
            sum += matrix.values.data()[k] * in[matrix.columns.data()[k]];
        }
        out[row] = sum;
    }
};

struct Product {
    FERRY_FN double operator()(Index i, Span<double const> a, Span<double const> b) const { return a[i] * b[i]; }
};

/// target += sign * top / bottom * other; with `scalesTarget`, target = other + top / bottom * target.
struct Update {
    double sign;
    bool scalesTarget;

    FERRY_FN void operator()(Index i, Span<double> target, Span<double const> other, Span<double const> top,
                             Span<double const> bottom) const {
        double const factor = bottom[0] != 0 ? sign * top[0] / bottom[0] : 0; // zero once it has converged exactly
        target[i] = scalesTarget ? other[i] + factor * target[i] : target[i] + factor * other[i];
    }
};

Matrix<std::vector<Index>, std::vector<double>> poisson(Index n) {
    Matrix<std::vector<Index>, std::vector<double>> matrix{{0}, {}, {}};
    auto const add = [&](bool inside, Index column, double value) {
        if (inside) {
            matrix.columns.push_back(column);
            matrix.values.push_back(value);
        }
    };
    for (Index row = 0; row < n * n * n; ++row) {
        add(true, row, 6);
        for (Index const stride : {Index{1}, n, n * n}) {
            add(row / stride % n > 0, row - stride, -1);
            add(row / stride % n < n - 1, row + stride, -1);
        }
        matrix.starts.push_back(std::ssize(matrix.columns));
    }
    return matrix;
}

template <class Acc>
int run(Index n) {
    auto const queue = example::announce<Acc>();
    Index const size = n * n * n;
    auto const onHost = poisson(n);
    std::vector<double> exact(static_cast<std::size_t>(size));
    std::vector<double> solution(exact.size());
    std::vector<double> residual(exact.size());
    ferry::Philox random(1);
    for (double& value : exact) {
        value = random.uniform();
    }
    for (Index row = 0; row < size; ++row) {
        Multiply{}(row, {residual.data(), size}, onHost, {exact.data(), size});
    }

    Matrix<ferry::DeviceBuffer<Index const, 1, Acc>, ferry::DeviceBuffer<double const, 1, Acc>> const matrix{
        ferry::makeAvailable(queue, onHost.starts), ferry::makeAvailable(queue, onHost.columns),
        ferry::makeAvailable(queue, onHost.values)};
    auto const x = ferry::makeAvailable(queue, solution);
    auto const r = ferry::makeAvailable(queue, residual);
    auto const p = ferry::allocate<double>(queue, size, "direction");
    auto const q = ferry::allocate<double>(queue, size, "A p");
    auto const scalars = ferry::allocate<double>(queue, 3, "scalars");
    auto const rr = scalars.subView(0, 1);
    auto const pq = scalars.subView(1, 1);
    auto const next = scalars.subView(2, 1);
    auto const dot = [&](auto const& into, auto const& a, auto const& b) {
        ferry::transformReduce(queue, into, size, 0.0, ferry::Plus{}, Product{}, a, b);
    };
    ferry::memcpy(queue, p, r);
    dot(rr, r, r);

    // [iteration]
    auto const iteration = ferry::capture(queue, [&] {
        ferry::forEach(queue, size, Multiply{}, q, matrix, p);
        dot(pq, p, q);
        ferry::forEach(queue, size, Update{1, false}, x, p, rr, pq);
        ferry::forEach(queue, size, Update{-1, false}, r, q, rr, pq);
        dot(next, r, r);
        ferry::forEach(queue, size, Update{1, true}, p, r, next, rr);
        ferry::memcpy(queue, rr, next);
    });
    // [iteration]
    double squared[] = {1};
    Index iterations = 0;
    for (; squared[0] > 1e-20 && iterations < 100 * n; iterations += 10) { // the host looks only now and then
        for (int i = 0; i < 10; ++i) {
            ferry::replay(queue, iteration);
        }
        ferry::memcpy(queue, squared, rr);
        queue.wait();
    }
    ferry::makeAvailable(queue, solution, x);
    queue.wait();

    bool right = true;
    for (std::size_t i = 0; i < exact.size(); ++i) {
        right = right && std::abs(solution[i] - exact[i]) < 1e-6;
    }
    std::printf("%lld unknowns, %lld iterations, residual %.1e\n", static_cast<long long>(size),
                static_cast<long long>(iterations), std::sqrt(squared[0]));
    return example::verdict(right);
}

int main(int argc, char** argv) {
    Index n = 24;
    return example::main(argc, argv, "Solves a 3-D Poisson problem by conjugate gradients.",
                         {{"--size", "points a side", &n, 1, 500}}, [&](auto acc) { return run<decltype(acc)>(n); });
}
