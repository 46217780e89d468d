#include <ferry/ferry.hpp>

#include <cstdio>
#include <vector>

struct Square {
    FERRY_FN void operator()(ferry::Index i, ferry::Span<int> values) const { values[i] *= values[i]; }
};

int main() {
    std::vector<int> numbers{1, 2, 3, 4};
    ferry::Queue<ferry::DefaultAccelerator> const queue;
    auto const buffer = ferry::makeAvailable(queue, numbers); // 1
    ferry::forEach(queue, buffer.extent(), Square{}, buffer); // 2
    ferry::makeAvailable(queue, numbers, buffer);             // 3
    queue.wait();
    std::printf("the squares are %d %d %d %d\n", numbers[0], numbers[1], numbers[2], numbers[3]);
}
