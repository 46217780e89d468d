#include <ferry/ferry.hpp>

static_assert(std::same_as<ferry::DefaultAccelerator, ferry::Sycl>);

/// Half of `value`, from a kernel.
float half(float value) {
    ferry::Queue<ferry::Sycl> const queue;
    float values[] = {value};
    auto const available = ferry::makeAvailable(queue, values);
    ferry::forEach(queue, 1, [] FERRY_FN(ferry::Index i, ferry::Span<float> all) { all[i] /= 2; }, available);
    ferry::makeAvailable(queue, values, available);
    queue.wait();
    return values[0];
}
