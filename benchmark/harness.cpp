#include "harness.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <stdexcept>

namespace bench {
namespace {

bool failed = false;

double secondsOf(Run const& run) {
    auto const start = std::chrono::steady_clock::now();
    run();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

class Table : public benchmark::BenchmarkReporter {
public:
    bool ReportContext(Context const& /*context*/) override {
        std::puts("| Work | Unit | ferry | Baseline | Ratio | Target |\n|---|---|--:|--:|--:|--:|");
        return true;
    }

    void ReportRuns(std::vector<Run> const& runs) override {
        for (Run const& run : runs) {
            char const* const name = run.run_name.function_name.c_str();
            if (run.counters.count("ratio") == 0) {
                std::printf("| %s | failed: %s |\n", name, run.report_label.c_str());
                continue;
            }
            double const ratio = run.counters.at("ratio");
            double const target = run.counters.at("target");
            std::printf("| %s | %s | %.4g | %.4g | %.2f | ", name, run.report_label.c_str(),
                        run.counters.at("ferry").value, run.counters.at("baseline").value, ratio);
            target == 0 ? std::puts("|") : std::printf("%.2f%s |\n", target, ratio < target ? " **missed**" : "");
            (void)std::fflush(stdout);
        }
    }
};

} // namespace

void Row::measure(Contest const& contest) {
    std::vector<Run> runs = contest.baselines;
    runs.push_back(contest.ferry);
    double expected = 0;
    for (Run const& run : runs) { // also the warm-up
        contest.reset();
        run();
        double const digest = contest.digest ? contest.digest() : 0;
        expected = &run == runs.data() ? digest : expected;
        if (!(std::abs(digest - expected) <= 1e-5 * std::abs(expected)) || (contest.digest && digest == 0)) {
            throw std::runtime_error("the results are " + std::to_string(expected) + " and " + std::to_string(digest));
        }
    }
    std::vector<std::vector<double>> times(runs.size());
    for (int round = 0; round < contest.rounds; ++round) {
        for (std::size_t i = 0; i < runs.size(); ++i) {
            if (contest.resetsEachRun) {
                contest.reset();
            }
            times[i].push_back(secondsOf(runs[i]));
        }
    }
    std::vector<double> medians;
    for (std::vector<double>& samples : times) {
        std::sort(samples.begin(), samples.end());
        medians.push_back(samples[samples.size() / 2]);
    }
    double const own = medians.back();
    double const best = *std::min_element(medians.begin(), medians.end() - 1);
    auto const inUnit = [&](double seconds) {
        return unit == "us"   ? seconds / contest.amount * 1e6
               : unit == "ms" ? seconds / contest.amount * 1e3
                              : contest.amount / seconds / 1e9;
    };
    ferry = inUnit(own);
    baseline = inUnit(best);
    ratio = best / own;
}

void add(std::string const& name, std::string const& unit, double target, std::function<void(Row&)> const& body) {
    auto const run = [=](benchmark::State& state) {
        Row row;
        row.unit = unit;
        state.SetLabel(unit);
        for ([[maybe_unused]] auto const once : state) {
            try {
                body(row);
                state.counters = {
                    {"ferry", row.ferry}, {"baseline", row.baseline}, {"ratio", row.ratio}, {"target", target}};
            } catch (std::exception const& error) {
                failed = true;
                state.SetLabel(error.what());
            }
        }
    };
    benchmark::RegisterBenchmark(name.c_str(), run)->Iterations(1);
}

} // namespace bench

int main(int argc, char** argv) {
    std::vector<std::string> words;
    for (int i = 0; i < argc; ++i) {
        std::string const word = argv[i];
        bool const valued = (word == "--json" || word == "--filter") && i + 1 < argc;
        words.push_back(
            valued ? (word == "--json" ? "--benchmark_out=" : "--benchmark_filter=") + std::string(argv[++i]) : word);
    }
    std::vector<char*> arguments;
    arguments.reserve(words.size());
    for (std::string& word : words) {
        arguments.push_back(word.data());
    }
    int count = static_cast<int>(arguments.size());
    benchmark::Initialize(&count, arguments.data(),
                          [] { std::puts("usage: ferry_benchmark [--filter REGEX] [--json FILE]"); });
    if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) {
        return 2;
    }
#ifdef FERRY_BENCHMARK_SYCL
    bench::addSycl();
#else
#ifdef FERRY_BENCHMARK_CUDA
    bench::addCuda();
#endif
    bench::addCpu();
    bench::addCosts();
#endif
    bench::Table table;
    return benchmark::RunSpecifiedBenchmarks(&table) == 0 || bench::failed ? 1 : 0;
}
