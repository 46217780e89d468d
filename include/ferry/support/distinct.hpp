// Removing duplicates from a List, in linear time.
#pragma once

#include <ferry/support/list.hpp>

#include <cstdint>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Keeps the first of values that are the same. `absorbs(first, other)` says whether they are, and may change `first`;
/// they then have one `key(value)`. Neither throws, and a `T` can be moved to itself.
template <class T, class Key, class Absorbs>
void keepDistinct(List<T>& values, Key const& key, Absorbs const& absorbs) {
    std::size_t const count = values.size();
    std::size_t const slots = 2 * count + 1;
    T** const table = new T*[slots]();
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
        T& value = values[i];
        std::size_t at = (static_cast<std::uint64_t>(key(value)) * 0x9E3779B97F4A7C15U >> 24U) % slots;
        while (table[at] != nullptr && !absorbs(*table[at], value)) {
            at = (at + 1) % slots;
        }
        if (table[at] == nullptr) {
            table[at] = &values[kept++];
            *table[at] = static_cast<T&&>(value);
        }
    }
    delete[] table;
    while (values.size() > kept) {
        values.take(values.size() - 1);
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
