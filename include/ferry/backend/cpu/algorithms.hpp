// Algorithms on a CPU, over the parallel loop of its driver.
#pragma once

#include <ferry/backend/cpu/bin.hpp>
#include <ferry/backend/cpu/scan.hpp>
#include <ferry/backend/cpu/sort.hpp>
#include <ferry/backend/cpu/sort_segments.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <cpu::RunsOnHost Executor>
struct AlgorithmsOf<Executor> : AlgorithmDefaults, cpu::Scan, cpu::Sort, cpu::SortSegments, cpu::Bin {};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
