// A library routine that is handed the application's queues: a batched radix-2 FFT between producers and consumers.
#include "support.hpp"

using Complex = ferry::Complex<double>;
using ferry::Index;
using ferry::Span;
using ferry::Vec;

FERRY_FN inline Complex rootOfUnity(Index k, Index n) {
    return ferry::math::polar(1.0, -2 * ferry::math::pi<double> * static_cast<double>(k % n) / static_cast<double>(n));
}

FERRY_FN inline Complex signalAt(Index row, Index i, int round) {
    ferry::Philox random(static_cast<std::uint64_t>(round), row, static_cast<std::uint64_t>(i));
    return {random.uniform(), random.uniform()};
}

struct Produce {
    FERRY_FN void operator()(Vec<2> at, Span<Complex, 2> rows, Index firstRow, Span<int const> round) const {
        rows[at] = signalAt(firstRow + at[0], at[1], round[0]);
    }
};

/// One Stockham pass, which joins transforms of length `span`.
struct Pass {
    FERRY_FN void operator()(Vec<2> at, Span<Complex, 2> out, Span<Complex const, 2> in, Index span) const {
        auto const [row, j] = at;
        Index const k = j % span;
        Complex const even = in(row, j);
        Complex const odd = in(row, j + in.extent(1) / 2) * rootOfUnity(k, 2 * span);
        out(row, 2 * j - k) = even + odd;
        out(row, 2 * j - k + span) = even - odd;
    }
};

// [routine]
/// Transforms each row. It starts after the work of all queues, and their later work follows it; nothing blocks.
template <class Acc>
void fft(std::vector<ferry::Queue<Acc>> const& queues, ferry::DeviceView<Complex, 2, Acc> const& data) {
    ferry::runJoined(queues, [&](ferry::Queue<Acc> const& queue) {
        auto const spare = ferry::allocate<Complex>(queue, data.extent());
        ferry::DeviceView<Complex, 2, Acc> from = data;
        ferry::DeviceView<Complex, 2, Acc> to = spare;
        for (Index span = 1; span < data.extent(1); span *= 2, std::swap(from, to)) {
            ferry::forEach(queue, data.extent() / Vec{1, 2}, Pass{}, to, from, span);
        }
        ferry::makeAvailable(queue, data, from);
    });
}
// [routine]

double errorAgainstDft(ferry::HostView<Complex, 2> const& result, int round) {
    auto const [rows, length] = result.extent();
    double worst = 0;
    for (Index row = rows - 1; row >= 0; row -= 1 + rows / 16) {
        for (Index k = 0; k < length; ++k) {
            Complex sum{};
            for (Index i = 0; i < length; ++i) {
                sum += signalAt(row, i, round) * rootOfUnity(i * k, length);
            }
            double const error = ferry::math::abs(sum - result(row, k));
            worst = error <= worst ? worst : std::isnan(error) ? HUGE_VAL : error;
        }
    }
    return worst;
}

template <class Acc>
bool transformBatch(std::vector<ferry::Queue<Acc>> const& queues, Vec<2> extent) {
    auto const data = ferry::allocate<Complex>(queues[0].device(), extent, "data");
    auto const result = ferry::allocate<Complex>(ferry::host, extent, "result");
    auto const round = ferry::allocate<int>(queues[0].device(), 1, "round");
    auto const eachQuarter = [&](auto const& f) {
        for (Index i = 0; i < 4; ++i) {
            Index const first = extent[0] * i / 4;
            f(queues[static_cast<std::size_t>(i)], Vec{first, 0}, Vec{extent[0] * (i + 1) / 4 - first, extent[1]});
        }
    };
    auto const pipeline = [&] {
        ferry::fork(queues[0], queues);
        eachQuarter([&](auto const& queue, Vec<2> at, Vec<2> part) {
            ferry::forEach(queue, part, Produce{}, data.subView(at, part), at[0], ferry::readOnly(round));
        });
        fft<Acc>(queues, data);
        eachQuarter([&](auto const& queue, Vec<2> at, Vec<2> part) {
            ferry::memcpy(queue, result.subView(at, part), data.subView(at, part));
        });
        ferry::join(queues[0], queues);
    };
    auto const graph = ferry::capture(queues[0], pipeline);
    bool right = true;
    for (int number = 0; number < 3; ++number) {
        ferry::fill(queues[0], round, number);
        number == 0 ? pipeline() : ferry::replay(queues[0], graph);
        queues[0].wait();
        double const error = errorAgainstDft(result, number);
        std::printf("%lld transforms of length %lld, %s: error %.1e\n", static_cast<long long>(extent[0]),
                    static_cast<long long>(extent[1]), number == 0 ? "directly" : "replayed", error);
        right = right && error < 1e-11 * static_cast<double>(extent[1]);
    }
    return right;
}

int main(int argc, char** argv) {
    Index power = 8;
    Index batch = 10;
    return example::main(
        argc, argv, "Runs FFTs between four queues, directly and as a graph, and checks them against a DFT.",
        {{"--power", "the length is 2 to this power", &power, 1, 12}, {"--batch", "transforms", &batch, 1, 1'000'000}},
        [&]<class Acc>(Acc /*acc*/) {
            std::vector<ferry::Queue<Acc>> const queues{example::announce<Acc>(), {}, {}, {}};
            return example::verdict(transformBatch(queues, {batch, Index{1} << power}) &&
                                    transformBatch(queues, {70'000, 8}));
        });
}
