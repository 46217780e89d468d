// Reductions and scans of a group, against loops written for the device; and Values, against a struct.
#pragma once

#include "../kernels.hpp"

namespace bench::teams {

struct RowSums {
    using Items = ferry::Shape<256>;

    FERRY_FN void operator()(auto const& block, Span<float> sums, Span<float const, 2> matrix) const {
        ferry::forEachGroup(ferry::groups<32>(block), [&](auto const& group) {
            Index const row = block.index() * 8 + group.index();
            if (row < matrix.extent(0)) {
                float const sum = ferry::transformReduce(group, matrix.extent(1), 0.0F, ferry::Plus{},
                                                         [&](Index j) { return matrix(row, j); });
                group.once([&] { sums[row] = sum; });
            }
        });
    }
};

struct RowScans {
    using Items = ferry::Shape<256>;

    FERRY_FN void operator()(auto const& block, Span<float, 2> out, Span<float const, 2> matrix) const {
        ferry::forEachGroup(ferry::groups<32>(block), [&](auto const& group) {
            Index const row = block.index() * 8 + group.index();
            ferry::transformScan(
                group, matrix.extent(1), 0.0F, ferry::Plus{}, [&](Index j) { return matrix(row, j); },
                [&](Index j, float before) { out(row, j) = before; });
        });
    }
};

/// `baseline(rows, columns, out, matrix)` enqueues the same work. `rows` is a multiple of 8.
template <class Acc, class Hand, bool Scan = false, class Baseline>
void addRows(Index columns, char const* against, Baseline const& baseline) {
    std::string const name = std::string(Acc::name) + (Scan ? " group scans" : " group sums") + " of rows of " +
                             std::to_string(columns) + ", against " + against;
    add(name, "GB/s", 0.9, [=](Row& row) {
        Bench<Acc> const on;
        Index const rows = (Index{1} << 23) / columns * 8;
        auto const matrix = on.template random<float>(rows * columns);
        auto const out = on.template random<float>(Scan ? matrix.size() : rows);
        auto const own = [&] {
            if constexpr (Scan) {
                ferry::launch(on.queue, rows / 8, RowScans{}, out.reshape(Vec{rows, columns}),
                              matrix.reshape(Vec{rows, columns}));
            } else {
                ferry::launch(on.queue, rows / 8, RowSums{}, out, matrix.reshape(Vec{rows, columns}));
            }
        };
        auto const byHand = [&] { baseline(rows, columns, out.data(), matrix.data()); };
        row.measure(on.writing(out, {on.timed(own),
                                     {repeated(on.batch, byHand, Hand::wait)},
                                     4.0 * static_cast<double>(matrix.size() + out.size()) * on.batch}));
    });
}

/// `With::ranges(n, f)` calls `f(begin, end)` in parallel.
template <class Acc, class Hand, class With>
void addPlainLoops() {
    for (Index const length : {7, 27, 500}) {
        addRows<Acc, Hand>(length, "a plain loop", [](Index rows, Index columns, float* sums, float const* matrix) {
            With::ranges(rows, [=](Index begin, Index end) {
                for (Index i = begin; i < end; ++i) {
                    float sum = 0;
                    for (Index j = 0; j < columns; ++j) {
                        sum += matrix[i * columns + j];
                    }
                    sums[i] = sum;
                }
            });
        });
    }
    addRows<Acc, Hand, true>(27, "a plain loop", [](Index rows, Index columns, float* out, float const* matrix) {
        With::ranges(rows, [=](Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                float sum = 0;
                for (Index j = 0; j < columns; ++j) {
                    float const next = matrix[i * columns + j];
                    out[i * columns + j] = sum;
                    sum += next;
                }
            }
        });
    });
}

struct SumAndTop {
    double sum;
    float top;
};

struct MergeSumAndTop {
    FERRY_FN SumAndTop operator()(SumAndTop const& a, SumAndTop const& b) const {
        return {a.sum + b.sum, ferry::Maximum{}(a.top, b.top)};
    }
};

template <class Pair>
struct Twice {
    FERRY_FN Pair operator()(Index i, Span<float const> x) const { return {x[i], x[i]}; }
};

template <class Acc>
void addValues() {
    add(std::string(Acc::name) + " sum and maximum as Values, against a struct", "GB/s", 0.95, [](Row& row) {
        Bench<Acc> const on;
        auto const x = on.template random<float>(Index{1} << 27);
        double digest = 0;
        auto const run = [&]<class Pair>(Pair const& init, auto const& op) {
            auto const [sum, top] = ferry::transformReduce(on.queue, x.extent(), init, op, Twice<Pair>{}, x);
            digest = sum * top;
        };
        row.measure({[&] { run(ferry::Values{0.0, -1.0F}, ferry::Combined{ferry::Plus{}, ferry::Maximum{}}); },
                     {[&] { run(SumAndTop{0, -1}, MergeSumAndTop{}); }},
                     4.0 * static_cast<double>(x.size()),
                     [&] { digest = 0; },
                     [&] { return digest; }});
    });
}

} // namespace bench::teams
