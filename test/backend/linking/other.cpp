#include "other.hpp"

struct Increment {
    FERRY_FN void operator()(ferry::Index i, ferry::Span<int> values) const { ++values[i]; }
};

template <class Acc>
std::array<std::size_t, 6> Other<Acc>::layouts() {
    return ::layouts<Acc>;
}

template <class Acc>
ferry::Device<Acc> Other<Acc>::device() {
    return {};
}

template <class Acc>
ferry::DeviceBuffer<int, 1, Acc> Other<Acc>::next(ferry::Queue<Acc> const& queue,
                                                  ferry::DeviceView<int, 1, Acc> const& values) {
    auto result = ferry::allocate<int>(queue, values.extent());
    ferry::memcpy(queue, result, values);
    ferry::forEach(queue, result.extent(), Increment{}, result);
    ferry::hostTask(queue, [queue] { queue.wait(); });
    return result;
}

template struct Other<ferry::CurrentAccelerator>;
