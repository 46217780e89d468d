// Time that never goes back.
#pragma once

#include <ferry/version.hpp>

#include <cstdint>
#include <ctime>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

using Nanoseconds = std::int64_t;
inline constexpr Nanoseconds microsecond = 1000;
inline constexpr Nanoseconds millisecond = 1000 * microsecond;
inline constexpr Nanoseconds oneSecond = 1000 * millisecond;

inline Nanoseconds now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * oneSecond + time.tv_nsec;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
