// The time to compile, and whether bookkeeping stays linear.
#include "harness.hpp"

#include <ferry/ferry.hpp>

#include <cstdlib>

namespace bench {
namespace {

using ferry::Index;

void addCompile(char const* name, std::string const& command, char const* baseline) {
    add(name, "ms", 1 / 3.0, [=](Row& row) {
        auto const compile = [&](std::string const& file) -> Run {
            return [line = command + " -std=c++20 " FERRY_INCLUDE_FLAGS " -c -o /dev/null '" FERRY_SOURCE_DIR "/" +
                           file + "'"] {
                if (std::system(line.c_str()) != 0) { // NOLINT(concurrency-mt-unsafe)
                    throw std::runtime_error("the compiler failed: " + line);
                }
            };
        };
        row.measure({.ferry = compile("docs/code/first.cpp"), .baselines = {compile(baseline)}, .rounds = 3});
    });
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

} // namespace

void addCosts() {
    addLinearCosts<ferry::Serial>();
    addLinearCosts<ferry::Checked>();
    addCompile("compile, against the standard headers", "'" FERRY_CXX "' -O2 -fopenmp",
               "benchmark/compile/headers.cpp");
#ifdef FERRY_BENCHMARK_CUDA
    addCompile("compile with nvcc, against CUDA", "'" FERRY_NVCC "' -x cu", "benchmark/compile/vector_add.cu");
#endif
}

} // namespace bench
