// One problem split over all devices of a context: each multiplies some rows of a matrix by a vector that all share.
#include "support.hpp"

#include <functional>

using ferry::Index;
using ferry::Span;

FERRY_FN inline Index entry(Index row, Index column) {
    return (row * 7 + column * 3) % 5;
}

struct MultiplyRows {
    FERRY_FN void operator()(Index i, Span<Index> part, Span<Index const> vector, Index firstRow) const {
        Index sum = 0;
        for (Index column = 0; column < vector.size(); ++column) {
            sum += entry(firstRow + i, column) * vector[column];
        }
        part[i] = sum % 1009 + firstRow + i;
    }
};

template <class Acc>
int run(Index size) {
    ferry::Context const context{ferry::devices<Acc>(), ferry::devices<ferry::Serial>(),
                                 ferry::devices<ferry::Checked>()};
    std::vector<Index> values(static_cast<std::size_t>(size), 1);
    std::vector<Index> expected = values;
    auto const vector = context.adopt(ferry::borrow(values, "vector"));

    std::vector<std::function<void()>> multiplications;
    std::vector<std::pair<Index, ferry::CoherentBuffer<Index>>> parts;
    auto const giveRowsTo = [&](auto const& devices) {
        for (auto const& device : devices) {
            Index const first = size * std::ssize(parts) / context.size();
            auto const part = context.allocate<Index>(size * (std::ssize(parts) + 1) / context.size() - first, "part");
            parts.emplace_back(first, part);
            multiplications.emplace_back([=, queue = example::announce(device)] {
                ferry::forEach(queue, part.extent(), MultiplyRows{}, ferry::overwrite(part), ferry::readOnly(vector),
                               first);
            });
        }
    };
    if constexpr (!std::is_same_v<Acc, ferry::Serial> && !std::is_same_v<Acc, ferry::Checked>) {
        giveRowsTo(context.devices<Acc>());
    }
    giveRowsTo(context.devices<ferry::Serial>());
    giveRowsTo(context.devices<ferry::Checked>());

    ferry::Queue<Acc> const gatherer;
    for (int step = 0; step < 3; ++step) { // no wait and no event in sight: the modes say it all
        for (auto const& multiply : multiplications) {
            multiply();
        }
        auto const whole = ferry::makeAvailable(gatherer, vector, ferry::overwrite);
        for (auto const& [first, part] : parts) {
            ferry::memcpy(gatherer, whole.subView(first, part.size()), ferry::readOnly(part));
        }
        std::vector<Index> const before = expected;
        for (Index i = 0; i < size; ++i) {
            MultiplyRows{}(i, {expected.data(), size}, {before.data(), size}, 0);
        }
    }
    vector.release();
    return example::verdict(values == expected);
}

int main(int argc, char** argv) {
    Index size = 2000;
    return example::main(argc, argv,
                         "Splits a problem over the devices of an accelerator, the CPU and those of Checked.",
                         {{"--size", "rows", &size, 1, 100'000}}, [&](auto acc) { return run<decltype(acc)>(size); });
}
