// The rows that every back end has. `Hand` does the same work without ferry, on the same memory.
#pragma once

#include "../example/kernels/gravity.hpp"
#include "../example/kernels/histogram.hpp"
#include "../example/kernels/matrix_product.hpp"
#include "../example/kernels/transpose.hpp"
#include "harness.hpp"

#include <ferry/algorithm.hpp>

namespace bench {

using ferry::Index;
using ferry::Span;
using ferry::Vec;

enum class Stream { copy, mul, add, triad };

template <Stream Kind, class T>
FERRY_FN T streamed(T const* b, T const* c, Index i) {
    return Kind == Stream::copy  ? b[i]
           : Kind == Stream::mul ? 3 * b[i]
           : Kind == Stream::add ? b[i] + c[i]
                                 : static_cast<T>(b[i] + 3 * c[i]);
}

template <Stream Kind, class T>
struct Streaming {
    FERRY_FN void operator()(Index i, Span<T> a, Span<T const> b, Span<T const> c) const {
        a[i] = streamed<Kind>(b.data(), c.data(), i);
    }
};

struct Dot {
    FERRY_FN double operator()(Index i, Span<double const> a, Span<double const> b) const { return a[i] * b[i]; }
};

struct FivePoints {
    FERRY_FN void operator()(Vec<2> at, Span<double, 2> out, Span<double const, 2> in) const {
        auto const [i, j] = at;
        out(i, j) = 0.2 * (in(i, j) + in(i - 1, j) + in(i + 1, j) + in(i, j - 1) + in(i, j + 1));
    }
};

struct SevenPoints {
    FERRY_FN void operator()(Vec<3> at, Span<double, 3> out, Span<double const, 3> in) const {
        auto const [i, j, k] = at;
        out(i, j, k) = 0.125 * (in(i, j, k) + in(i - 1, j, k) + in(i + 1, j, k) + in(i, j - 1, k) + in(i, j + 1, k) +
                                in(i, j, k - 1) + in(i, j, k + 1));
    }
};

template <class T>
struct Scramble {
    FERRY_FN void operator()(Index i, Span<T> values, unsigned seed) const {
        std::uint32_t const bits = ferry::Philox(seed, i).bits();
        values[i] = std::is_floating_point_v<T> ? static_cast<T>(static_cast<float>(bits >> 8U) * 0x1p-24F)
                                                : static_cast<T>(bits);
    }
};

template <class T>
struct Weighted {
    FERRY_FN double operator()(Index i, Span<T const> values) const {
        Index const weight = i % 7 + i * 8 / values.size();
        return static_cast<double>(values[i]) * static_cast<double>(weight);
    }
};

/// A queue, and what rows do with it.
template <class Acc>
struct Bench {
    ferry::Queue<Acc> queue;

    template <class T>
    ferry::DeviceBuffer<T, 1, Acc> random(Index size, unsigned seed = 1) const {
        auto values = ferry::allocate<T>(queue.device(), size);
        scramble<T>(values, seed);
        return values;
    }

    template <class T>
    void scramble(ferry::DeviceView<T, 1, Acc> const& values, unsigned seed = 1) const {
        ferry::forEach(queue, values.extent(), Scramble<T>{}, values, seed);
        queue.wait();
    }

    /// Makes `contest` clear `out` before a checked run, and take its digest after.
    template <class T>
    Contest writing(ferry::DeviceBuffer<T, 1, Acc> const& out, Contest contest) const {
        contest.reset = [=, *this] { ferry::fill(queue, out, 0), queue.wait(); };
        contest.digest = [=, *this] {
            return ferry::transformReduce(queue, out.extent(), 0.0, ferry::Plus{}, Weighted<T>{}, ferry::readOnly(out));
        };
        return contest;
    }

    /// `f` a few times over on a GPU, so that the wait does not count.
    static constexpr int batch = Acc::usesHostMemory ? 1 : 4;

    template <class F>
    Run timed(F const& f) const {
        return repeated(batch, f, [*this] { queue.wait(); });
    }
};

template <class Acc, class Hand>
struct Kernels {
    static constexpr bool gpu = !Acc::usesHostMemory;
    static constexpr Index length = Index{1} << (gpu ? 28 : 27);

    /// `body(bench, contest)` calls `contest(out, amount, ferry, baselines)`, each a function that only enqueues.
    template <class Body>
    static void row(std::string const& name, char const* unit, double gpuTarget, Body const& body) {
        add(std::string(Acc::name) + " " + name, unit, gpu ? gpuTarget : 0.95, [=](Row& result) {
            Bench<Acc> const bench;
            body(bench, [&](auto const& out, double amount, Run const& own, std::vector<Run> baselines) {
                for (Run& baseline : baselines) {
                    baseline = repeated(bench.batch, baseline, Hand::wait);
                }
                result.measure(bench.writing(out, {bench.timed(own), baselines, amount * bench.batch}));
            });
        });
    }

    template <Stream Kind, class T>
    static void streamRow(char const* name, int arrays, double target) {
        row(name, "GB/s", target, [=](Bench<Acc> const& on, auto const& contest) {
            auto const a = on.template random<T>(length);
            auto const b = on.template random<T>(length, 2);
            auto const c = on.template random<T>(length, 3);
            contest(a, 1.0 * arrays * sizeof(T) * length,
                    [&] { ferry::forEach(on.queue, length, Streaming<Kind, T>{}, a, b, c); },
                    {[&] { Hand::template stream<Kind>(length, a.data(), b.data(), c.data()); }});
        });
    }

    static void addStreams() {
        streamRow<Stream::copy, double>("copy", 2, 0.98);
        streamRow<Stream::mul, double>("mul", 2, 0.98);
        streamRow<Stream::add, double>("add", 3, 0.98);
        streamRow<Stream::triad, double>("triad", 3, 0.98);
        streamRow<Stream::triad, float>("triad on floats", 3, 0.98);
        row("dot", "GB/s", 0.98, [](Bench<Acc> const& on, auto const& contest) {
            auto const a = on.template random<double>(length);
            auto const b = on.template random<double>(length, 2);
            auto const sum = on.template random<double>(2);
            contest(sum, 16.0 * length,
                    [&] {
                        ferry::transformReduce(on.queue, sum.subView(1, 1), length, 0.0, ferry::Plus{}, Dot{},
                                               ferry::readOnly(a), ferry::readOnly(b));
                    },
                    {[&] { Hand::dot(length, a.data(), b.data(), sum.data() + 1); }});
        });
    }

    static void addGrids() {
        row("5-point stencil", "GB/s", 0.95, [](Bench<Acc> const& on, auto const& contest) {
            constexpr Index n = 8192;
            auto const in = on.template random<double>(n * n);
            auto const out = on.template random<double>(n * n);
            contest(
                out, 16.0 * n * n,
                [&] {
                    ferry::forEach(on.queue, ferry::Range{{1, 1}, {n - 1, n - 1}}, FivePoints{}, out.reshape(Vec{n, n}),
                                   in.reshape(Vec{n, n}));
                },
                Hand::fivePoints(n, out.data(), in.data()));
        });
        row("7-point stencil", "GB/s", 0.95, [](Bench<Acc> const& on, auto const& contest) {
            constexpr Vec<3> n = Vec<3>::all(512);
            auto const in = on.template random<double>(n.product());
            auto const out = on.template random<double>(n.product());
            contest(
                out, 16.0 * 512 * 512 * 512,
                [&] {
                    ferry::forEach(on.queue, ferry::Range{{1, 1, 1}, n - 1}, SevenPoints{}, out.reshape(n),
                                   in.reshape(n));
                },
                Hand::sevenPoints(n[0], out.data(), in.data()));
        });
        row("transpose", "GB/s", 0.97, [](Bench<Acc> const& on, auto const& contest) {
            constexpr Index n = 8192;
            auto const in = on.template random<float>(n * n);
            auto const out = on.template random<float>(n * n);
            contest(out, 8.0 * n * n,
                    [&] {
                        ferry::launch(on.queue, Vec{n, n} / 32, Transpose{}, in.reshape(Vec{n, n}),
                                      out.reshape(Vec{n, n}));
                    },
                    {[&] { Hand::transpose(n, out.data(), in.data()); }});
        });
        row("transposing copy", "GB/s", 0.9, [](Bench<Acc> const& on, auto const& contest) {
            constexpr Index n = 8192;
            auto const in = on.template random<float>(n * n);
            auto const out = on.template random<float>(n * n);
            contest(out, 8.0 * n * n,
                    [&] { ferry::memcpy(on.queue, out.reshape({n, n}), ferry::permuted(in.reshape({n, n}), {1, 0})); },
                    {[&] { Hand::transpose(n, out.data(), in.data()); }});
        });
    }

    static void addBlocks() {
        row("matrix product", "GFLOP/s", 0.97, [](Bench<Acc> const& on, auto const& contest) {
            constexpr Index n = gpu ? 4096 : 1024;
            auto const a = on.template random<float>(n * n);
            auto const b = on.template random<float>(n * n, 2);
            auto const c = on.template random<float>(n * n);
            Vec const square{n, n};
            contest(c, 2.0 * n * n * n,
                    [&] {
                        ferry::launch(on.queue, square / 64, MatrixProduct{}, a.reshape(square), b.reshape(square),
                                      c.reshape(square));
                    },
                    {[&] { Hand::matrixProduct(n, a.data(), b.data(), c.data()); }});
        });
        row("histogram", "GB/s", 0.97, [](Bench<Acc> const& on, auto const& contest) {
            auto const bytes = on.template random<unsigned char>(2 * length);
            auto const bins = on.template random<unsigned>(256);
            contest(bins, 2.0 * length,
                    [&] { ferry::launch(on.queue, bytes.size() / Histogram::share, Histogram{}, bytes, bins); },
                    {[&] { Hand::histogram(bytes.size(), bytes.data(), bins.data()); }});
        });
        row("n-body", "GFLOP/s", 0.97, [](Bench<Acc> const& on, auto const& contest) {
            constexpr Index n = gpu ? 132 * 1024 : 8192;
            auto const in = on.template random<float>(4 * n);
            auto const out = on.template random<float>(3 * n);
            Span const bodies(reinterpret_cast<Body const*>(in.data()), Vec{n});
            Span const pulls(reinterpret_cast<Pull*>(out.data()), Vec{n});
            contest(out, 20.0 * n * n, [&] { ferry::launch(on.queue, n / Gravity::tile, Gravity{}, bodies, pulls); },
                    {[&] { Hand::gravity(n, bodies.data(), pulls.data()); }});
        });
    }

    static void addAlgorithms() {
        row("reduce", "GB/s", 0.97, [](Bench<Acc> const& on, auto const& contest) {
            auto const in = on.template random<double>(length);
            auto const sum = on.template random<double>(2);
            contest(
                sum, 8.0 * length, [&] { ferry::reduce(on.queue, sum.subView(1, 1), in, 0.0); },
                Hand::reduce(length, in.data(), sum.data() + 1));
        });
        row("scan", "GB/s", 0.97, [](Bench<Acc> const& on, auto const& contest) {
            auto const in = on.template random<unsigned>(length);
            auto const out = on.template random<unsigned>(length);
            contest(
                out, 8.0 * length, [&] { ferry::inclusiveScan(on.queue, out, in); },
                Hand::scan(length, in.data(), out.data()));
        });
        add(std::string(Acc::name) + " sort", "ms", gpu ? 0.97 : 0.95, [](Row& result) {
            Bench<Acc> const on;
            auto const keys = on.template random<unsigned>(gpu ? length / 2 : length / 16);
            Contest contest = on.writing(
                keys, {[&] { ferry::sort(on.queue, keys), on.queue.wait(); }, Hand::sort(keys.size(), keys.data())});
            contest.reset = [&] { on.template scramble<unsigned>(keys); };
            contest.resetsEachRun = true;
            contest.rounds = 7;
            result.measure(contest);
        });
        add(std::string(Acc::name) + " reproducible reduce, against reduce", "GB/s", 0, [](Row& result) {
            Bench<Acc> const on;
            auto const in = on.template random<double>(length);
            auto const sum = on.template random<double>(2);
            result.measure(on.writing(
                sum, {on.timed([&] { ferry::reduce(on.queue, sum.subView(1, 1), in, 0.0, ferry::reproducible()); }),
                      {on.timed([&] { ferry::reduce(on.queue, sum.subView(1, 1), in, 0.0); })},
                      8.0 * length * on.batch}));
        });
    }

    static void addAll() {
        addStreams();
        addGrids();
        addBlocks();
        addAlgorithms();
    }
};

} // namespace bench
