// Calls of CUDA or HIP, whichever the test is compiled for.
#pragma once

#include "support.hpp"

#define NATIVE(name) FERRY_DETAIL_API(name)
#define REQUIRE_NATIVE(name, ...) REQUIRE(static_cast<int>(NATIVE(name)(__VA_ARGS__)) == 0)
