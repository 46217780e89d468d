// Runs ferry and its baselines in alternation, checks that they agree, and makes one row of the table.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace bench {

using Run = std::function<void()>;

/// One comparison. Each run does its work and waits for it.
struct Contest {
    Run ferry;
    std::vector<Run> baselines; // the fastest counts
    double amount = 1;          // of one run: bytes for GB/s, operations for GFLOP/s, and calls for us and ms
    Run reset = [] {};          // before each run that is checked
    /// A digest of the result, on which all runs have to agree.
    std::function<double()> digest{};
    bool resetsEachRun = false;
    int rounds = 15;
};

class Row {
public:
    /// Takes the median times of `contest`.
    void measure(Contest const& contest);

    std::string unit;
    double ferry = 0;
    double baseline = 0;
    double ratio = 0; // above 1, ferry is better
};

/// Registers a row. `target` is the least ratio that ferry aims for, or 0 for a figure that is only reported.
void add(std::string const& name, std::string const& unit, double target, std::function<void(Row&)> const& body);

/// `f`, `count` times, and then `wait`.
template <class F, class Wait>
Run repeated(int count, F f, Wait wait) {
    return [=] {
        for (int i = 0; i < count; ++i) {
            f();
        }
        wait();
    };
}

void addCpu();
void addCuda();
void addSycl();
void addCosts();

} // namespace bench
