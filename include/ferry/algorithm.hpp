// Parallel algorithms. They are apart from ferry.hpp, so that only their users pay to compile them.
#pragma once

#include <ferry/algorithm/reduce.hpp>
#include <ferry/algorithm/sequence.hpp>
#include <ferry/algorithm/transform.hpp>
#include <ferry/backend/cpu/algorithms.hpp>
#include <ferry/backend/gpu/algorithms.hpp>
#include <ferry/ferry.hpp>
