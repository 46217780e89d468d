// Runs the back end that a release's docs/back-ends.md prints.
#include <ferry/ferry.hpp>

#include "manual_back_end.hpp"

#include <vector>

int main() {
    std::vector<int> order(4);
    int next = 0;
    ferry::Queue<Halves> const queue;
    auto const device = ferry::makeAvailable(queue, order);
    ferry::forEach(queue, 4, [&next](ferry::Index i, ferry::Span<int> out) { out[i] = next++; }, device);
    ferry::makeAvailable(queue, order, device);
    queue.wait();
    return order == std::vector{2, 3, 0, 1} ? 0 : 1;
}
