// The hook through which a profiler learns the names of operations.
#pragma once

#include <ferry/contract/observer.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {

/// Two functions that bracket each operation, on the thread that runs it or hands it to a GPU.
struct Profiler {
    void (*begin)(char const* name) = nullptr; ///< Opens a range. `name` lasts for the call.
    void (*end)() = nullptr;                   ///< Closes the calling thread's latest range.
};

namespace detail {

FERRY_DETAIL_STATE inline Atomic<Profiler const*> profiler{nullptr};

/// Set before any profiler, so that programs with none do not compile the making of titles.
FERRY_DETAIL_STATE inline Atomic<void (*)(Profiler const&, Caption const&)> beginRange{nullptr};

class ProfiledRange {
public:
    /// An operation with no verb has no range.
    explicit ProfiledRange(Caption const& caption) : profiler_(*caption.verb != '\0' ? profiler.load() : nullptr) {
        if (profiler_ != nullptr) {
            beginRange.load()(*profiler_, caption);
        }
    }
    ProfiledRange(ProfiledRange const&) = delete;
    ProfiledRange& operator=(ProfiledRange const&) = delete;
    ~ProfiledRange() {
        if (profiler_ != nullptr) {
            profiler_->end();
        }
    }

private:
    Profiler const* profiler_;
};

} // namespace detail

/// A named range of the calling thread, for as long as it lives. It ends in the profiler in which it began, on the
/// same thread, and does not wait for queued work.
class ProfileRegion {
public:
    /// Opens the range, if a profiler is set.
    [[nodiscard]] explicit ProfileRegion(char const* name) : profiler_(detail::profiler.load()) {
        if (profiler_ != nullptr) {
            profiler_->begin(name != nullptr ? name : "");
        }
    }

    /// The same for a string, or a part of one.
    template <std::convertible_to<std::string_view> Name>
        requires(!std::convertible_to<Name const&, char const*>)
    [[nodiscard]] explicit ProfileRegion(Name const& name) : profiler_(detail::profiler.load()) {
        if (profiler_ != nullptr) {
            profiler_->begin(std::string(std::string_view(name)).c_str());
        }
    }

    ProfileRegion(ProfileRegion const&) = delete;
    ProfileRegion& operator=(ProfileRegion const&) = delete;

    /// Closes the range.
    ~ProfileRegion() {
        if (profiler_ != nullptr) {
            profiler_->end();
        }
    }

private:
    Profiler const* profiler_;
};

/// Sends the names of operations and regions to `profiler`, which must outlive them. Null switches that off.
inline void setProfiler(Profiler const* profiler) {
    detail::beginRange = [](Profiler const& in, detail::Caption const& caption) { in.begin(caption.title().c_str()); };
    detail::profiler = profiler;
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
