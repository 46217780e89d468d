// Parallel algorithms. They are apart from ferry.hpp, so that only their users pay to compile them.
#pragma once

#include <ferry/core/hide_macros.hpp>
#ifndef FERRY_DETAIL_REFUSED

// These come first, since a compiler prints the chain of includes that leads to a message.
// clang-format off
#include <ferry/kernel/refuse.hpp>
#include <ferry/memory/view.hpp>
#include <ferry/mistakes.hpp>
// clang-format on

#include <ferry/algorithm/bin.hpp>
#include <ferry/algorithm/gather.hpp>
#include <ferry/algorithm/iota.hpp>
#include <ferry/algorithm/reduce_along.hpp>
#include <ferry/algorithm/reduce_segments.hpp>
#include <ferry/algorithm/sequence.hpp>
#include <ferry/algorithm/sort_segments.hpp>
#include <ferry/algorithm/transform_scan.hpp>
#include <ferry/algorithm/validate.hpp>
#include <ferry/backend/cpu/algorithms.hpp>
#include <ferry/backend/cpu/reduce_along.hpp>
#include <ferry/backend/cpu/reduce_segments.hpp>
#include <ferry/backend/gpu/algorithms.hpp>
#include <ferry/numeric.hpp>

#endif
#include <ferry/core/restore_macros.hpp>
