// The short pieces of code in the manual.
#include <ferry/algorithm.hpp>

using Acc = ferry::Checked;

struct RowSums {
    using Items = ferry::Shape<256>; // eight groups of 32, with a row for each

    FERRY_FN void operator()(auto const& block, ferry::Span<int> sums, ferry::Span<int const, 2> matrix) const {
        ferry::forEachGroup(ferry::groups<32>(block), [&](auto const& group) {
            ferry::Index const row = block.index() * 8 + group.index();
            if (row < matrix.extent(0)) {
                int const sum = ferry::transformReduce(group, matrix.extent(1), 0, ferry::Plus{},
                                                       [&](ferry::Index j) { return matrix(row, j); });
                group.once([&] { sums[row] = sum; });
            }
        });
    }
};

struct IsPositive {
    FERRY_FN bool operator()(int value) const { return value > 0; }
};

struct Negate {
    FERRY_FN void operator()(ferry::Index i, ferry::Span<int> values) const { values[i] = -values[i]; }
};

bool collectives() {
    ferry::Queue<Acc> const queue;
    auto const matrix = ferry::allocate<int>(queue, ferry::Vec{16, 100});
    auto const sums = ferry::allocate<int>(queue, 16);
    ferry::fill(queue, matrix, 1);
    ferry::launch(queue, 2, RowSums{}, sums, matrix);
    return ferry::reduce(queue, sums, 0) == 1600;
}

bool events() {
    ferry::Queue<Acc> const upload;
    ferry::Queue<Acc> const compute;
    auto const values = ferry::makeAvailable(upload, std::vector{1, 2, 3}); // the temporary is moved in
    compute.waitFor(upload.record());
    ferry::forEach(compute, values.extent(), Negate{}, values);
    return ferry::reduce(compute, values, 0) == -6;
}

bool filter() {
    ferry::Queue<Acc> const queue;
    auto const values = ferry::makeAvailable(queue, std::vector{3, -1, 4});
    auto const kept = ferry::allocate<int>(queue, 3);
    auto const count = ferry::allocate<ferry::Index>(queue, 1);
    ferry::copyIf(queue, kept, count, values, IsPositive{});
    ferry::forEach(queue, ferry::upTo(count, kept.extent()), Negate{}, kept);
    return ferry::reduce(queue, kept.subView(0, 2), 0) == -7;
}

bool context() {
    ferry::Queue<Acc> const gpu;
    ferry::Queue<ferry::Serial> const cpu;
    ferry::Context const context{gpu.device(), cpu.device()};
    auto const values = context.allocate<int>(100, "values");
    ferry::fill(cpu, ferry::overwrite(values), 1);
    ferry::forEach(gpu, 100, Negate{}, ferry::readWrite(values));   // one copy there
    int const sum = ferry::reduce(cpu, ferry::readOnly(values), 0); // and one back
    return sum == -100;
}

bool captures() {
    using ferry::Index;
    Index const n = 4;
    Index const m = 5;
    ferry::Queue<Acc> const queue;
    auto const field = ferry::allocate<double>(queue, {n, m});
    ferry::fill(queue, field, 3.0);
    ferry::Array<double, 2, Acc> next = ferry::allocate<double>(queue, {n, m}, "next");
    ferry::Array<double const, 2, Acc> now = field; // const elements: only read
    ferry::forEach(queue, ferry::Range{{1, 1}, {n - 1, m - 1}}, [=] FERRY_FN(Index i, Index j) {
        next(i, j) = (now(i - 1, j) + now(i + 1, j) + now(i, j - 1) + now(i, j + 1)) / 4;
    });
    return ferry::valueAt(queue, next, {2, 3}) == 3;
}

bool settings() {
    ferry::Checked::configure({.devices = 4, .memoryBytes = 1 << 30, .peerAccess = true, .seed = 7});
    return ferry::devices<ferry::Checked>().size() == 4;
}

int main() {
    return captures() && collectives() && events() && filter() && context() && settings() ? 0 : 1;
}
