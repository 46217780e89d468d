// The CPU and a device each smooth one half of a line at the same time, and swap their edges through events.
#include "support.hpp"

using ferry::Index;

struct Smooth {
    FERRY_FN void operator()(Index i, ferry::Span<int> out, ferry::Span<int const> in) const {
        out[i + 1] = (in[i] + 2 * in[i + 1] + in[i + 2]) / 4;
    }
};

#ifdef _OPENMP
using Cpu = ferry::OpenMp;
#else
using Cpu = ferry::Serial;
#endif

/// Half of the line, with one more cell at each end.
template <class Acc>
struct Half {
    explicit Half(ferry::HostView<int> const& cells) {
        for (auto* buffer : {&now, &next}) {
            *buffer = ferry::allocate<int>(queue, cells.size());
            ferry::memcpy(queue, *buffer, cells);
        }
    }

    void smooth() {
        ferry::forEach(queue, now.size() - 2, Smooth{}, next, ferry::readOnly(now));
        std::swap(now, next);
    }

    ferry::Queue<Acc> queue = example::announce<Acc>();
    ferry::DeviceBuffer<int, 1, Acc> now;
    ferry::DeviceBuffer<int, 1, Acc> next;
};

template <class Acc>
int run(Index half, Index steps) {
    std::vector<int> cells(static_cast<std::size_t>(2 * half + 2));
    cells[static_cast<std::size_t>(half)] = 1 << 28;
    std::vector<int> expected = cells;
    ferry::HostView<int> const line = cells;
    Half<Cpu> left(line.subView(0, half + 2));
    Half<Acc> right(line.subView(half, half + 2));
    for (Index step = 0; step < steps; ++step) {
        left.smooth();
        right.smooth();
        right.queue.waitFor(left.queue.record());
        ferry::memcpy(right.queue, right.now.subView(0, 1), left.now.subView(half, 1));
        ferry::memcpy(right.queue, left.now.subView(half + 1, 1), right.now.subView(1, 1));
        left.queue.waitFor(right.queue.record());
    }
    ferry::memcpy(left.queue, line.subView(1, half), left.now.subView(1, half));
    ferry::memcpy(left.queue, line.subView(half + 1, half), right.now.subView(1, half));
    left.queue.wait();

    for (Index step = 0; step < steps; ++step) {
        std::vector<int> const before = expected;
        for (std::size_t i = 1; i + 1 < before.size(); ++i) {
            expected[i] = (before[i - 1] + 2 * before[i] + before[i + 1]) / 4;
        }
    }
    return example::verdict(cells == expected);
}

int main(int argc, char** argv) {
    Index half = 100'000;
    Index steps = 50;
    std::string_view const best =
        ferry::withAccelerator("auto", [](auto acc) { return acc.usesHostMemory ? ferry::Checked::name : acc.name; });
    return example::main(
        argc, argv, "Has the CPU and a GPU, or Checked where there is none, work on one problem.",
        {{"--size", "cells of each half", &half}, {"--steps", "steps", &steps}},
        [&](auto acc) { return run<decltype(acc)>(half, steps); }, std::string(best));
}
