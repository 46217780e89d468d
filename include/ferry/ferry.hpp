// All of ferry but the algorithms and the headers under interop/.
#pragma once

#include <ferry/core/hide_macros.hpp>
#ifndef FERRY_DETAIL_REFUSED

// These come first, since a compiler prints the chain of includes that leads to a message.
// clang-format off
#include <ferry/kernel/refuse.hpp>
#include <ferry/memory/view.hpp>
#include <ferry/mistakes.hpp>
// clang-format on

#include <ferry/accelerators.hpp>
#include <ferry/context/context.hpp>
#include <ferry/core/print.hpp>
#include <ferry/core/short_float.hpp>
#include <ferry/image/copy.hpp>
#include <ferry/kernel/atomic.hpp>
#include <ferry/kernel/collective.hpp>
#include <ferry/kernel/complex.hpp>
#include <ferry/kernel/debug.hpp>
#include <ferry/kernel/fast_math.hpp>
#include <ferry/kernel/launch.hpp>
#include <ferry/kernel/native.hpp>
#include <ferry/kernel/random.hpp>
#include <ferry/kernel/team_loops.hpp>
#include <ferry/kernel/up_to.hpp>
#include <ferry/memory/adopt.hpp>
#include <ferry/memory/make_available.hpp>
#include <ferry/memory/permuted.hpp>
#include <ferry/memory/resize.hpp>
#include <ferry/runtime/graph.hpp>
#include <ferry/runtime/join.hpp>

// ferry has no use for these, but has always brought them in, and programs may rely on that.
#include <map>
#include <tuple>

/// The public interface. What is in `ferry::detail` is no part of it.
namespace ferry {}

#endif
#include <ferry/core/restore_macros.hpp>
