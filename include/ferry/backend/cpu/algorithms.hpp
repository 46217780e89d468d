// Algorithms on a CPU, over the parallel loop of its driver.
#pragma once

#include <ferry/backend/cpu/bin.hpp>
#include <ferry/backend/cpu/reduce.hpp>
#include <ferry/backend/cpu/scan.hpp>
#include <ferry/backend/cpu/sort.hpp>
#include <ferry/backend/cpu/sort_segments.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// The executor does its work during the call, on memory that the host can address. No other gets these algorithms.
template <class Executor>
concept RunsOnHost = Executor::runsOnHost;

template <RunsOnHost Executor>
struct AlgorithmsOf<Executor> : AlgorithmDefaults, cpu::Reduce, cpu::Scan, cpu::Sort, cpu::SortSegments, cpu::Bin {};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
