#include "squares.hpp"

// [instantiation]
template <class Acc>
void square(ferry::Queue<Acc> const& queue, ferry::DeviceView<int, 1, Acc> const& values) {
    ferry::forEach(
        queue, values.extent(), [] FERRY_FN(ferry::Index i, ferry::Span<int> all) { all[i] *= all[i]; }, values);
}

using Current = ferry::CurrentAccelerator;
template void square<Current>(ferry::Queue<Current> const&, ferry::DeviceView<int, 1, Current> const&);
// [instantiation]
