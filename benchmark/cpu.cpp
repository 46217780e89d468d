// OpenMp against hand-written OpenMP, and Tbb against hand-written oneTBB.
#include "captures.hpp"
#include "hydro/by_openmp.hpp"
#include "particles/rows.hpp"
#include "patterns/accumulate.hpp"
#include "patterns/partial_sums.hpp"
#include "patterns/team_loops.hpp"

#include <omp.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <numeric>

#ifdef __GLIBCXX__
#include <parallel/algorithm>
#endif
#ifdef FERRY_ENABLE_TBB
#include <oneapi/tbb.h>
#endif

namespace bench {
namespace {

/// `ranges(n, f)` calls `f(begin, end)` in parallel, and `sum(n, f)` adds up what it returns.
struct WithOpenMp {
    template <class F>
    static double sum(Index n, F const& f) {
        double total = 0;
#pragma omp parallel reduction(+ : total)
        total +=
            f(n * omp_get_thread_num() / omp_get_num_threads(), n * (omp_get_thread_num() + 1) / omp_get_num_threads());
        return total;
    }

    template <class F>
    static void ranges(Index n, F const& f) {
#pragma omp parallel
        f(n * omp_get_thread_num() / omp_get_num_threads(), n * (omp_get_thread_num() + 1) / omp_get_num_threads());
    }
};

#ifdef FERRY_ENABLE_TBB
struct WithTbb {
    using Range = tbb::blocked_range<Index>;

    template <class F>
    static double sum(Index n, F const& f) {
        return tbb::parallel_reduce(
            Range(0, n), 0.0, [&](Range const& r, double before) { return before + f(r.begin(), r.end()); },
            std::plus<>{});
    }

    template <class F>
    static void ranges(Index n, F const& f) {
        tbb::parallel_for(Range(0, n), [&](Range const& r) { f(r.begin(), r.end()); });
    }
};
#endif

template <class With>
double sumOf(Index n, double const* in) {
    return With::sum(n, [=](Index begin, Index end) {
        double total = 0;
#pragma omp simd reduction(+ : total)
        for (Index i = begin; i < end; ++i) {
            total += in[i];
        }
        return total;
    });
}

void scanWithOpenMp(Index n, unsigned const* in, unsigned* out) {
    std::vector<unsigned> totals(static_cast<std::size_t>(omp_get_max_threads()));
    WithOpenMp::ranges(n, [&](Index begin, Index end) {
        totals[omp_get_thread_num()] = std::accumulate(in + begin, in + end, 0U);
#pragma omp barrier
        std::inclusive_scan(in + begin, in + end, out + begin, std::plus<>{},
                            std::accumulate(totals.begin(), totals.begin() + omp_get_thread_num(), 0U));
    });
}

__attribute__((flatten)) void multiplyTile(Index n, float const* a, float const* b, float* c) {
    MatrixProduct::Shared shared;
    MatrixProduct::Patch patches[256] = {};
    for (Index k0 = 0; k0 < n; k0 += 16) {
        for (Index i = 0; i < 64; ++i) {
            for (Index k = 0; k < 16; ++k) {
                shared.a[k][i] = a[i * n + k0 + k];
            }
        }
        for (Index k = 0; k < 16; ++k) {
            std::memcpy(shared.b[k], b + (k0 + k) * n, sizeof shared.b[k]);
        }
        for (Index item = 0; item < 256; ++item) {
            MatrixProduct::accumulate(patches[item], shared, {item / 16 * 4, item % 16 * 4});
        }
    }
    for (Index i = 0; i < 64; ++i) {
        for (Index j = 0; j < 64; ++j) {
            c[i * n + j] = patches[i / 4 * 16 + j / 4].sum[i % 4][j % 4];
        }
    }
}

__attribute__((flatten)) void pullOnTile(Index n, Body const* bodies, Body const* own, Pull* pulls) {
    Gravity::Shared shared;
    Pull sums[256] = {};
    for (Index start = 0; start < n; start += 256) {
        std::memcpy(shared.bodies, bodies + start, sizeof shared);
        for (Index i = 0; i < 256; ++i) {
            sums[i] = Gravity::addTile(sums[i], own[i], shared);
        }
    }
    std::memcpy(pulls, sums, sizeof sums);
}

template <class With>
struct ByHand {
    static void wait() {}

    template <class F>
    static void each(Index n, F const& f) {
        With::ranges(n, [&](Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                f(i);
            }
        });
    }

    template <Stream Kind, class T>
    static void stream(Index n, T* a, T const* b, T const* c) {
        With::ranges(n, [=](Index begin, Index end) {
#pragma omp simd
            for (Index i = begin; i < end; ++i) {
                a[i] = streamed<Kind>(b, c, i);
            }
        });
    }

    static void dot(Index n, double const* a, double const* b, double* result) {
        *result = With::sum(n, [=](Index begin, Index end) {
            double total = 0;
#pragma omp simd reduction(+ : total)
            for (Index i = begin; i < end; ++i) {
                total += a[i] * b[i];
            }
            return total;
        });
    }

    static std::vector<Run> fivePoints(Index n, double* out, double const* in) {
        return {[=] {
            each(n - 2, [=](Index row) {
#pragma omp simd
                for (Index i = (row + 1) * n + 1; i < (row + 2) * n - 1; ++i) {
                    out[i] = 0.2 * (in[i] + in[i - n] + in[i + n] + in[i - 1] + in[i + 1]);
                }
            });
        }};
    }

    static std::vector<Run> sevenPoints(Index n, double* out, double const* in) {
        return {[=] {
            each((n - 2) * (n - 2), [=](Index line) {
                Index const start = ((line / (n - 2) + 1) * n + line % (n - 2) + 1) * n;
#pragma omp simd
                for (Index i = start + 1; i < start + n - 1; ++i) {
                    out[i] =
                        0.125 * (in[i] + in[i - n * n] + in[i + n * n] + in[i - n] + in[i + n] + in[i - 1] + in[i + 1]);
                }
            });
        }};
    }

    static void transpose(Index n, float* out, float const* in) {
        each(n / 32 * (n / 32), [=](Index number) {
            Index const row = number / (n / 32) * 32;
            Index const column = number % (n / 32) * 32;
            float tile[32][33];
            for (Index i = 0; i < 32; ++i) {
                std::memcpy(tile[i], in + (row + i) * n + column, 32 * sizeof(float));
            }
            for (Index i = 0; i < 32; ++i) {
                for (Index j = 0; j < 32; ++j) {
                    out[(column + i) * n + row + j] = tile[j][i];
                }
            }
        });
    }

    static void matrixProduct(Index n, float const* a, float const* b, float* c) {
        each(n / 64 * (n / 64), [=](Index number) {
            Index const row = number / (n / 64) * 64;
            Index const column = number % (n / 64) * 64;
            multiplyTile(n, a + row * n, b + column, c + row * n + column);
        });
    }

    static void histogram(Index n, unsigned char const* bytes, unsigned* bins) {
        each(n / Histogram::share, [=](Index share) {
            unsigned own[256] = {};
            for (Index i = 0; i < Histogram::share; ++i) {
                ++own[bytes[share * Histogram::share + i]];
            }
            for (int bin = 0; bin < 256; ++bin) {
#pragma omp atomic
                bins[bin] += own[bin];
            }
        });
    }

    static void gravity(Index n, Body const* bodies, Pull* pulls) {
        each(n / 256, [=](Index block) { pullOnTile(n, bodies, bodies + block * 256, pulls + block * 256); });
    }

    // The algorithms are measured against the faster of both libraries.
    static std::vector<Run> reduce(Index n, double const* in, double* result) {
        std::vector<Run> runs{[=] { *result = sumOf<WithOpenMp>(n, in); }};
#ifdef FERRY_ENABLE_TBB
        runs.emplace_back([=] { *result = sumOf<WithTbb>(n, in); });
#endif
        return runs;
    }

    static std::vector<Run> scan(Index n, unsigned const* in, unsigned* out) {
        std::vector<Run> runs{[=] { scanWithOpenMp(n, in, out); }};
#ifdef FERRY_ENABLE_TBB
        auto const part = [=](WithTbb::Range const& r, unsigned before, bool last) {
            return last ? *(std::inclusive_scan(in + r.begin(), in + r.end(), out + r.begin(), std::plus<>{}, before) -
                            1)
                        : std::accumulate(in + r.begin(), in + r.end(), before);
        };
        runs.emplace_back([=] { tbb::parallel_scan(WithTbb::Range(0, n), 0U, part, std::plus<>{}); });
#endif
        return runs;
    }

    static std::vector<Run> sort(Index n, unsigned* keys) {
        std::vector<Run> runs{[=] { std::sort(keys, keys + n); }};
#ifdef __GLIBCXX__
        runs = {[=] { __gnu_parallel::sort(keys, keys + n); }};
#endif
#ifdef FERRY_ENABLE_TBB
        runs.emplace_back([=] { tbb::parallel_sort(keys, keys + n); });
#endif
        return runs;
    }
};

template <class Acc, class With>
void addLaunches() {
    for (bool const blocks : {true, false}) {
        add(std::string(Acc::name) + (blocks ? " launch, blocking queue" : " launch with a wait"), "us",
            blocks ? 1 / 1.15 : 1 / 1.5, [=](Row& row) {
                Bench<Acc> const on{blocks ? ferry::Queue<Acc>{{}, ferry::blocking} : ferry::Queue<Acc>{}};
                auto const a = on.template random<double>(1024);
                auto const b = on.template random<double>(1024, 2);
                auto const own = [&] {
                    ferry::forEach(on.queue, 1024, Streaming<Stream::triad, double>{}, a, b, b);
                    blocks ? void() : on.queue.wait();
                };
                auto const region = [&] {
                    ByHand<With>::template stream<Stream::triad>(1024, a.data(), b.data(), b.data());
                };
                row.measure(on.writing(a, {repeated(2000, own, [] {}), {repeated(2000, region, [] {})}, 2000}));
            });
    }
    Kernels<Acc, ByHand<With>>::row("memcpy", "GB/s", 0, [](Bench<Acc> const& on, auto const& contest) {
        constexpr Index n = Index{1} << 27;
        auto const from = on.template random<double>(n);
        auto const to = on.template random<double>(n);
        contest(to, 16.0 * n, [&] { ferry::memcpy(on.queue, to, from); }, {[&] {
                    With::ranges(
                        n, [&](Index begin, Index end) { std::memcpy(&to[begin], &from[begin], 8 * (end - begin)); });
                }});
    });
}

double peakMegabytes(Run const& run) {
    auto const read = [](std::string const& key) {
        std::ifstream status("/proc/self/status");
        double kilobytes = 0;
        for (std::string word; status >> word && word != key;) {
        }
        status >> kilobytes;
        return kilobytes / 1024;
    };
    ferry::trimPool(ferry::host);
    std::ofstream("/proc/self/clear_refs") << "5"; // resets the peak
    double const before = read("VmRSS:");
    run();
    return read("VmHWM:") - before;
}

/// The first program of the README, with or without copies.
void firstProgram(std::vector<float>& x, std::vector<float>& y, bool copies) {
    ferry::Queue<ferry::OpenMp> const queue;
    auto const dx = copies ? ferry::allocate<float>(queue, x.size()) : ferry::makeAvailable(queue, x);
    auto const dy = copies ? ferry::allocate<float>(queue, y.size()) : ferry::makeAvailable(queue, y);
    ferry::makeAvailable(queue, dx, x);
    ferry::makeAvailable(queue, dy, y);
    ferry::forEach(queue, dy.extent(), Streaming<Stream::triad, float>{}, dy, dy, dx);
    ferry::makeAvailable(queue, y, dy);
    queue.wait();
}

void addZeroCopy() {
    constexpr std::size_t size = 1 << 26;
    add("openmp makeAvailable, against memcpy: time", "ms", 0, [](Row& row) {
        std::vector<float> x(size, 1);
        std::vector<float> y(size);
        row.measure({[&] { firstProgram(x, y, false); },
                     {[&] { firstProgram(x, y, true); }},
                     1,
                     [&] { y.assign(size, 2); },
                     [&] { return y.back(); }});
    });
    add("openmp makeAvailable, against memcpy: peak memory", "MiB", 1.95, [](Row& row) {
        for (bool const copies : {false, true}) {
            (copies ? row.baseline : row.ferry) = peakMegabytes([&] {
                std::vector<float> x(size, 1);
                std::vector<float> y(size, 2);
                firstProgram(x, y, copies);
            });
        }
        row.ratio = row.baseline / row.ferry;
    });
}

} // namespace

void addCpu() {
    Kernels<ferry::OpenMp, ByHand<WithOpenMp>>::addAll();
    addLaunches<ferry::OpenMp, WithOpenMp>();
    addCaptures<ferry::OpenMp>();
    accumulate::addRows<ferry::OpenMp>();
    addReduceAlong<ferry::OpenMp>();
    addReduceSegments<ferry::OpenMp>("an OpenMP loop", 0.95, productByOpenMp);
    dynamics::addRows<ferry::OpenMp, dynamics::WithOpenMp>();
    addZeroCopy();
    flow::addOpenMpRows();
    teams::addPlainLoops<ferry::OpenMp, ByHand<WithOpenMp>, WithOpenMp>();
    teams::addValues<ferry::OpenMp>();
#ifdef FERRY_ENABLE_TBB
    Kernels<ferry::Tbb, ByHand<WithTbb>>::addAll();
    addLaunches<ferry::Tbb, WithTbb>();
#endif
}

} // namespace bench
