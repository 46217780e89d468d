#pragma once

#include <ferry/ferry.hpp>

/// Squares each element. Defined in squares.cpp, which is compiled once for each accelerator.
template <class Acc>
void square(ferry::Queue<Acc> const& queue, ferry::DeviceView<int, 1, Acc> const& values);
