// Removing duplicates from a List, in linear time.
#pragma once

#include <ferry/support/list.hpp>

#include <cstdint>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::detail {

/// Keeps the first of values that are the same. `absorbs(first, other)` says whether they are, and may change `first`;
/// they then have one `key(value)`.
template <class T, class Key, class Absorbs>
void keepDistinct(List<T>& values, Key const& key, Absorbs const& absorbs) {
    List<std::size_t> table; // numbers in `kept`, from 1
    while (table.size() <= 2 * values.size()) {
        table.push(0);
    }
    List<T> kept;
    for (T& value : values) {
        std::size_t at = (static_cast<std::uint64_t>(key(value)) * 0x9E3779B97F4A7C15U >> 24U) % table.size();
        while (table[at] != 0 && !absorbs(kept[table[at] - 1], value)) {
            at = (at + 1) % table.size();
        }
        if (table[at] == 0) {
            kept.push(std::move(value));
            table[at] = kept.size();
        }
    }
    values = std::move(kept);
}

} // namespace ferry::detail
FERRY_DETAIL_END_BOOKKEEPING
