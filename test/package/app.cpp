// Prints the accelerators that it was compiled for, and runs a kernel on each that has a device.
#include <ferry/ferry.hpp>

struct Double {
    FERRY_FN void operator()(ferry::Index i, ferry::Span<int> values) const { values[i] *= 2; }
};

int main() {
    bool right = true;
    ferry::forEachAccelerator([&]<class Acc>(Acc /*acc*/) {
        std::printf("%s ", Acc::name.data());
        for (auto const& device : ferry::devices<Acc>()) {
            int values[] = {1, 2};
            ferry::Queue<Acc> const queue{device};
            auto const available = ferry::makeAvailable(queue, values);
            ferry::forEach(queue, 2, Double{}, available);
            ferry::makeAvailable(queue, values, available);
            queue.wait();
            right = right && values[1] == 4;
        }
    });
    return right ? 0 : 1;
}
