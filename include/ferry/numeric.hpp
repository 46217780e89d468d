// Transforms and reductions alone. On a GPU they need no CUB, so this compiles sooner than algorithm.hpp.
#pragma once

#include <ferry/core/hide_macros.hpp>
#ifndef FERRY_DETAIL_REFUSED

// These come first, since a compiler prints the chain of includes that leads to a message.
// clang-format off
#include <ferry/kernel/refuse.hpp>
#include <ferry/memory/view.hpp>
#include <ferry/mistakes.hpp>
// clang-format on

#include <ferry/algorithm/accumulate.hpp>
#include <ferry/algorithm/combined.hpp>
#include <ferry/algorithm/located.hpp>
#include <ferry/algorithm/reduce.hpp>
#include <ferry/algorithm/transform.hpp>
#include <ferry/backend/cpu/reduce.hpp>
#include <ferry/backend/gpu/reduce.hpp>
#include <ferry/ferry.hpp>

#endif
#include <ferry/core/restore_macros.hpp>
