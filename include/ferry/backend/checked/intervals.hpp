// Values found by the address ranges that they cover.
#pragma once

#include <ferry/contract/observer.hpp>
#include <ferry/support/map.hpp>

#include <compare>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::checked {

/// Ranges are filed by the power of two of their length, so a search looks back no further than that in each file.
template <class T>
class Intervals {
public:
    struct Key {
        std::uintptr_t low = 0;
        std::uintptr_t high = 0;
        Timeline owner = 0;
        std::uint64_t serial = 0;

        auto operator<=>(Key const&) const = default;
    };

    Key insert(Box const& box, Timeline owner, std::uint64_t serial, T value) {
        Key const key{box.low(), box.high(), owner, serial};
        files_[fileOf(key)].insert(key, std::move(value));
        return key;
    }

    void erase(Key const& key) {
        if (auto const file = files_.find(fileOf(key)); file != files_.end()) {
            file->value.erase(key);
        }
    }

    /// Calls `f(key, value)` for those whose range meets that of `box`, and removes them where it returns true.
    template <class F>
    void visit(Box const& box, F const& f) {
        std::uintptr_t const low = box.low();
        std::uintptr_t const high = box.high();
        for (auto& [bits, file] : files_) {
            auto at = file.lowerBound({low - lesser(low, std::uintptr_t{1} << bits)});
            while (at != file.end() && at->key.low < high) {
                at = at->key.high > low && f(at->key, at->value) ? file.erase(at) : at.next();
            }
        }
    }

    /// The same for those of `owner` with exactly the range of `box`.
    template <class F>
    void visitEqual(Box const& box, Timeline owner, F const& f) {
        Key const first{box.low(), box.high(), owner, 0};
        auto& file = files_[fileOf(first)];
        for (auto at = file.lowerBound(first);
             at != file.end() && at->key < Key{first.low, first.high, owner + 1, 0};) {
            at = f(at->key, at->value) ? file.erase(at) : at.next();
        }
    }

private:
    static int fileOf(Key const& key) { return 64 - __builtin_clzll(key.high - key.low); }

    Map<int, Map<Key, T>> files_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::checked
FERRY_DETAIL_END_BOOKKEEPING
