// The time to compile, whether bookkeeping stays linear, and what Checked adds to a kernel.
#include "kernels.hpp"

#include <ferry/ferry.hpp>

#include <cstdlib>
#include <fstream>

namespace bench {
namespace {

/// Both files are named from the root of the tree. `baselineOptions` are added for the second.
void addCompile(char const* name, double target, std::string const& command, char const* file, char const* baseline,
                char const* baselineOptions = "") {
    add(name, "ms", target, [=](Row& row) {
        auto const compile = [&](char const* source, char const* options) -> Run {
            return [line = command + " -std=c++20 " FERRY_INCLUDE_FLAGS " -c -o /dev/null '" FERRY_SOURCE_DIR "/" +
                           source + "' " + options] {
                if (std::system(line.c_str()) != 0) { // NOLINT(bugprone-command-processor)
                    throw std::runtime_error("the compiler failed: " + line);
                }
            };
        };
        row.measure({.ferry = compile(file, ""), .baselines = {compile(baseline, baselineOptions)}, .rounds = 3});
    });
}

void addCompileRows() {
    char const* const first = "docs/code/first.cpp";
    char const* const twenty = "benchmark/compile/twenty_kernels.cpp";
    std::string const host = "'" FERRY_CXX "' -O2 -fopenmp";
    addCompile("compile, against the standard headers", 1 / 3.0, host, first, "benchmark/compile/headers.cpp");
    addCompile("compile 20 kernels, against no variants", 1 / 1.2, host, twenty, twenty, "-DWITHOUT_VARIANTS");
#ifdef FERRY_BENCHMARK_CUDA
    std::string const nvcc = "'" FERRY_NVCC "' -x cu";
    std::string const optimising = nvcc + " -O3 -arch=sm_90 --extended-lambda --expt-relaxed-constexpr";
    addCompile("compile with nvcc, against CUDA", 1 / 3.0, nvcc, first, "benchmark/compile/vector_add.cu");
    addCompile("compile BabelStream with nvcc, against CUDA and CUB", 1, optimising, "benchmark/compile/stream.cu",
               "benchmark/compile/stream_by_hand.cu");
    addCompile("compile 20 kernels with nvcc, against no variants", 1 / 1.2, optimising, twenty, twenty,
               "-DWITHOUT_VARIANTS");
#endif
}

/// `work(n)` does n operations. The baseline is ten runs with a tenth as many.
void addLinear(std::string const& name, int count, std::function<void(int)> const& work) {
    add("ten times the " + name, "us", 0.67, [=](Row& row) {
        row.measure({.ferry = [&] { work(count); },
                     .baselines = {repeated(
                         10, [&] { work(count / 10); }, [] {})},
                     .amount = 1.0 * count,
                     .rounds = 5});
    });
}

template <class Acc>
void addLinearCosts() {
    std::string const on = " on " + std::string(Acc::name);
    addLinear("operations" + on, 50'000, [](int count) {
        ferry::Queue<Acc> const queues[2];
        auto const values = ferry::allocate<int>(queues[0].device(), count);
        for (int i = 0; i < count; ++i) {
            ferry::fill(queues[i % 2], values.subView(i, 1), i);
        }
    });
    addLinear("buffers" + on, 20'000, [](int count) {
        ferry::Queue<Acc> const queue;
        std::vector<ferry::DeviceBuffer<int, 1, Acc>> buffers;
        for (int i = 0; i < count; ++i) {
            ferry::fill(queue, buffers.emplace_back(ferry::allocate<int>(queue, 1)), i);
        }
    });
    addLinear("queues" + on, 1000, [](int count) {
        std::vector<ferry::Queue<Acc>> const queues(static_cast<std::size_t>(count));
        auto const value = ferry::allocate<int>(queues[0].device(), 1);
        for (int i = 1; i < count; ++i) {
            queues[i].waitFor(queues[i - 1].record());
            ferry::fill(queues[i], value, i);
        }
    });
    addLinear("captured operations" + on, 20'000, [](int count) {
        ferry::Queue<Acc> const queue;
        auto const values = ferry::allocate<int>(queue, count);
        ferry::replay(queue, ferry::capture(queue, [&] {
                          for (int i = 0; i < count; ++i) {
                              ferry::fill(queue, values.subView(i, 1), i);
                          }
                      }));
    });
}

constexpr Vec<2> square{4096, 4096};

/// 2^24 floats to read, and as many to write.
template <class Acc>
struct Squares {
    Bench<Acc> on;
    ferry::DeviceBuffer<float, 1, Acc> in = on.template random<float>(square.product());
    ferry::DeviceBuffer<float, 1, Acc> out = on.template random<float>(square.product(), 2);

    /// `enqueue(queue, in, out)`, and the wait.
    template <class Enqueue>
    Contest running(Enqueue const& enqueue) const {
        return on.writing(out, {[this, enqueue] {
                                    enqueue(on.queue, ferry::readOnly(in.reshape(square)), out.reshape(square));
                                    on.queue.wait();
                                },
                                {}});
    }
};

template <class Enqueue>
void addAgainstSerial(std::string const& name, Enqueue const& enqueue) {
    add("checked " + name + ", against serial", "ms", 0.1, [=](Row& row) {
        Squares<ferry::Checked> const checked;
        Squares<ferry::Serial> const serial;
        Contest const slow = checked.running(enqueue);
        Contest const quick = serial.running(enqueue);
        row.measure({.ferry = slow.ferry,
                     .baselines = {quick.ferry},
                     .reset = [&] { slow.reset(), quick.reset(); },
                     .digest = [&] { return slow.digest() + quick.digest(); }, // of which one has been cleared
                     .resetsEachRun = true,
                     .rounds = 7});
    });
}

/// In MiB, the most that the process has had in memory since `resetPeakMemory`.
double peakMemory() {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;) {
        if (double kibibytes = 0; word == "VmHWM:" && status >> kibibytes) {
            return kibibytes / 1024;
        }
    }
    throw std::runtime_error("/proc/self/status has no VmHWM");
}

void resetPeakMemory() {
    if (!(std::ofstream("/proc/self/clear_refs") << 5 << std::flush)) {
        throw std::runtime_error("the peak of memory cannot be reset through /proc/self/clear_refs");
    }
}

void addCheckedCosts() {
    using In = Span<float const, 2>;
    using Out = Span<float, 2>;
    auto const saxpy = [](auto const& queue, auto const& in, auto const& out) {
        ferry::forEach(
            queue, square.product(), [](Index i, Span<float const> x, Span<float> y) { y[i] += 2 * x[i]; },
            in.reshape(square.product()), out.reshape(square.product()));
    };
    addAgainstSerial("saxpy", saxpy);
    addAgainstSerial("stencil", [](auto const& queue, auto const& in, auto const& out) {
        ferry::forEach(
            queue, ferry::Range{{1, 1}, square - 1},
            [](Index i, Index j, In x, Out y) { y(i, j) = x(i - 1, j) + x(i + 1, j) + x(i, j - 1) + x(i, j + 1); }, in,
            out);
    });
    addAgainstSerial("transpose", [](auto const& queue, auto const& in, auto const& out) {
        ferry::launch(queue, square / 32, Transpose{}, in, out);
    });
    add("checked extra peak memory, against what a kernel writes", "MiB", 1 / 3.0, [=](Row& row) {
        ferry::Queue<ferry::Checked> const queue;
        auto const in = ferry::allocate<float>(queue.device(), square);
        auto const out = ferry::allocate<float>(queue.device(), square);
        ferry::fill(queue, in, 1); // no kernel, so Checked has made no copy yet
        ferry::fill(queue, out, 1);
        queue.wait();
        resetPeakMemory();
        double const before = peakMemory();
        saxpy(queue, ferry::readOnly(in), out);
        queue.wait();
        row.ferry = peakMemory() - before;
        row.baseline = static_cast<double>(out.size()) * sizeof(float) / (1 << 20);
        row.ratio = row.baseline / row.ferry;
    });
}

} // namespace

void addCosts() {
    addCheckedCosts();
    addLinearCosts<ferry::Serial>();
    addLinearCosts<ferry::Checked>();
    addCompileRows();
}

} // namespace bench
