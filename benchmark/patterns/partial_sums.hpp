// reduceAlong against a reduce of the whole array, and reduceSegments against a sparse product by other means.
#pragma once

#include "../kernels.hpp"

namespace bench {

template <class Acc>
void addReduceAlong(Vec<2> extent, int dimension) {
    std::string const name = std::string(Acc::name) + " reduceAlong, " + (dimension == 1 ? "rows" : "columns") +
                             " of " + std::to_string(extent[0]) + " x " + std::to_string(extent[1]);
    add(name + ", against reduce of as many bytes", "GB/s", Acc::usesHostMemory ? 0 : 0.85, [=](Row& row) {
        Bench<Acc> const on;
        Index const moved = extent.product() + extent[1 - dimension];
        auto const values = on.template random<float>(moved);
        auto const matrix = values.subView(0, extent.product()).reshape(extent);
        auto const sums = on.template random<float>(extent[1 - dimension]);
        row.measure({on.timed([&] { ferry::reduceAlong(on.queue, sums, matrix, dimension, 0.0F); }),
                     {on.timed([&] { ferry::reduce(on.queue, sums.subView(0, 1), values, 0.0F); })},
                     4.0 * static_cast<double>(moved) * on.batch});
    });
}

/// A square matrix in compressed rows, whose entries lie near the diagonal, with a vector and room for the product.
template <class Acc>
struct Sparse {
    ferry::DeviceBuffer<int, 1, Acc> offsets, columns;
    ferry::DeviceBuffer<double, 1, Acc> values, x, y;

    Sparse(Bench<Acc> const& on, int rows, int length, int middleLength) {
        std::vector<int> starts{0};
        std::vector<int> places;
        for (int row = 0; row < rows; ++row) {
            for (int k = 0; k < (row == rows / 2 ? middleLength : length); ++k) {
                places.push_back((row + k / 3 * 64 + k % 3) % rows);
            }
            std::sort(places.begin() + starts.back(), places.end());
            starts.push_back(static_cast<int>(places.size()));
        }
        offsets = ferry::allocate<int>(on.queue.device(), rows + 1);
        columns = ferry::allocate<int>(on.queue.device(), starts.back());
        ferry::memcpy(on.queue, offsets, starts);
        ferry::memcpy(on.queue, columns, places);
        values = on.template random<double>(starts.back());
        x = on.template random<double>(rows, 2);
        y = on.template random<double>(rows, 3);
    }
};

struct SparseTerm {
    FERRY_FN double operator()(Index /*row*/, Index k, Span<int const> columns, Span<double const> values,
                               Span<double const> x) const {
        return values[k] * x[columns[k]];
    }
};

template <class Acc>
void addReduceAlong() {
    for (Index const rows : {1 << 24, 1 << 20, 1 << 13, 64, 4}) {
        addReduceAlong<Acc>({rows, (1 << 26) / rows}, 1);
        addReduceAlong<Acc>({rows, (1 << 26) / rows}, 0);
    }
}

/// `baselines(matrix)` gives runs that compute the product as often as `Bench::timed` does, and wait.
template <class Acc>
void addReduceSegments(char const* against, double target, std::vector<Run> (*baselines)(Sparse<Acc> const&)) {
    for (int const length : {7, 27, 500, 0}) {
        std::string const rows = length == 0 ? "one row of 10^7 among 10^6 of 7" : "rows of " + std::to_string(length);
        add(std::string(Acc::name) + " reduceSegments, " + rows + ", against " + against, "GFLOP/s",
            length == 0 ? 0 : target, [=](Row& row) {
                Bench<Acc> const on;
                auto const a = length == 0 ? Sparse<Acc>(on, 1'000'000, 7, 10'000'000)
                                           : Sparse<Acc>(on, 50'000'000 / length, length, length);
                Run const own = on.timed([&] {
                    ferry::reduceSegments(on.queue, a.y, a.offsets, 0.0, ferry::Plus{}, SparseTerm{},
                                          ferry::readOnly(a.columns), ferry::readOnly(a.values), ferry::readOnly(a.x));
                });
                row.measure(
                    on.writing(a.y, {own, baselines(a), 2.0 * static_cast<double>(a.values.size()) * on.batch}));
            });
    }
}

#ifdef _OPENMP
inline std::vector<Run> productByOpenMp(Sparse<ferry::OpenMp> const& a) {
    return {[rows = a.y.size(), offsets = a.offsets.data(), columns = a.columns.data(), values = a.values.data(),
             x = a.x.data(), y = a.y.data()] {
#pragma omp parallel for schedule(static)
        for (Index row = 0; row < rows; ++row) {
            double sum = 0;
            for (int k = offsets[row]; k < offsets[row + 1]; ++k) {
                sum += values[k] * x[columns[k]];
            }
            y[row] = sum;
        }
    }};
}
#endif

} // namespace bench
