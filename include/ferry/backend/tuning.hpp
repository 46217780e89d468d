// The one switch for all that ferry chooses by timing a kernel, or by the processor that it finds.
#pragma once

#include <ferry/core/error.hpp>

#include <cstdlib>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

enum class Tuning { on, off, show };

FERRY_DETAIL_OUTLINE inline Tuning parseTuning(char const* setting) {
    std::string_view const text = setting == nullptr || *setting == '\0' ? "on" : setting;
    if (text != "on" && text != "off" && text != "show") {
        fail(ErrorCode::invalidArgument, "FERRY_TUNING is '%s', and must be on, off or show", setting);
    }
    return text == "on" ? Tuning::on : text == "off" ? Tuning::off : Tuning::show;
}

inline Tuning tuning() {
    static Tuning const setting = parseTuning(std::getenv("FERRY_TUNING")); // NOLINT(concurrency-mt-unsafe)
    return setting;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
