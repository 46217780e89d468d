// Sorts on a CPU. The standard library's run past the ends of their range under an inconsistent comparator; every loop
// here is bounded by counts alone.
#pragma once

#include <ferry/backend/cpu/parts.hpp>

#include <algorithm>

namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// Stable, and with no branch to mispredict.
template <class E, class Compare>
void merge(E const* x, E const* endOfX, E const* y, E const* endOfY, E* out, Compare const& compare) {
    while (x != endOfX && y != endOfY) {
        bool const second = compare(*y, *x);
        *out++ = *(second ? y : x);
        y += second;
        x += !second;
    }
    std::copy(y, endOfY, std::copy(x, endOfX, out));
}

/// Sorts `data` on one thread. The result lies in `spare` where `moves`.
template <class E, class Compare>
void sortPart(E* data, E* spare, Index size, bool moves, Compare const& compare) {
    if (size <= 8) {
        detail::insertionSort(data, size, compare);
        std::copy(data, data + (moves ? size : 0), spare);
        return;
    }
    Index const half = size / 2;
    cpu::sortPart(data, spare, half, !moves, compare);
    cpu::sortPart(data + half, spare + half, size - half, !moves, compare);
    E const* const from = moves ? data : spare;
    cpu::merge(from, from + half, from + half, from + size, moves ? spare : data, compare);
}

/// An unsigned number with the place of `key` in the order of `Compare`.
template <class Compare, class K>
auto rankOfKey(K key) {
    using Bits = std::conditional_t<sizeof(K) <= 4, std::uint32_t, std::uint64_t>;
    constexpr Bits sign = Bits{1} << (8 * sizeof(K) - 1);
    Bits bits = 0;
    if constexpr (Floating<K>) {
        bits = detail::bitCast<std::conditional_t<sizeof(K) == 2, std::uint16_t, Bits>>(key);
        bits = detail::isNaN(key) ? ~Bits{0} : (bits & sign) != 0 ? sign - (bits & ~sign) : sign + bits;
    } else {
        bits = static_cast<Bits>(static_cast<std::make_unsigned_t<K>>(key)) ^ (Signed<K> ? sign : 0);
    }
    return std::same_as<Compare, Less> ? bits : ~bits;
}

struct Sort {
    template <class E, class Compare>
    static void mergeSort(backend::Target const& target, Scratch& scratch, E* data, Index size,
                          Compare const& compare) {
        Parts const parts(target, size);
        E* const spare = scratch.take<E>(size);
        auto* const splits = scratch.take<Index>(parts.count());
        if (scratch.measuring()) {
            return;
        }
        bool moves = false; // so that the last round ends in `data`
        for (Index width = 1; width < parts.count(); width *= 2) {
            moves = !moves;
        }
        parts.each([&](Index /*part*/, Index begin, Index end) {
            cpu::sortPart(data + begin, spare + begin, end - begin, moves, compare);
        });
        for (Index width = 1; width < parts.count(); width *= 2, moves = !moves) {
            mergeRuns(parts, width, moves ? spare : data, moves ? data : spare, splits, compare);
        }
    }

    /// A byte at a time, lowest first.
    template <class K, class V, class Compare>
        requires RadixOrder<K, Compare>
    static void radixSort(backend::Target const& target, Scratch& scratch, K* keys, V* values, Index size,
                          Compare /*order*/) {
        Parts const parts(target, size);
        Records<K, V> from{keys, values};
        Records<K, V> to{scratch.take<K>(size), scratch.take<V>(Records<K, V>::alone ? 0 : size)};
        auto* const places = scratch.take<Index>(digits * parts.count());
        for (unsigned shift = 0; !scratch.measuring() && shift < 8 * sizeof(K); shift += 8) {
            auto const digitOf = [shift](K key) { return cpu::rankOfKey<Compare>(key) >> shift & (digits - 1); };
            parts.each([=](Index part, Index begin, Index end) {
                Index counts[digits] = {};
                for (Index i = begin; i < end; ++i) {
                    ++counts[digitOf(from.keys[i])];
                }
                std::copy(counts, counts + digits, places + digits * part);
            });
            if (countsToPlaces(places, parts.count(), size)) {
                parts.each([=](Index part, Index begin, Index end) {
                    distribute(to, from, begin, end, places + digits * part, digitOf);
                });
                std::swap(from, to);
            }
        }
        if (from.keys != keys) {
            parts.each([=](Index /*part*/, Index begin, Index end) { to.copy(begin, from, begin, end - begin); });
        }
    }

private:
    static constexpr int digits = 256;

    template <class K, class V>
    struct Records {
        static constexpr bool alone = std::same_as<V, NoValues>;
        K* keys;
        V* values;

        FERRY_DETAIL_INLINE void copy(Index at, Records const& from, Index first, Index count) const {
            __builtin_memcpy(keys + at, from.keys + first, static_cast<std::size_t>(count) * sizeof(K));
            if constexpr (!alone) {
                __builtin_memcpy(values + at, from.values + first, static_cast<std::size_t>(count) * sizeof(V));
            }
        }
    };

    /// False where all keys have one digit, and so stay where they are.
    static bool countsToPlaces(Index* places, Index parts, Index size) {
        for (Index digit = 0, before = 0; digit < digits; ++digit) {
            Index const start = before;
            for (Index part = 0; part < parts; ++part) {
                before += std::exchange(places[digits * part + digit], before);
            }
            if (before - start == size) {
                return false;
            }
        }
        return true;
    }

    /// Records wait in a short line for each digit: written one by one, 256 streams evict each other from the cache.
    template <class K, class V, class DigitOf>
    static void distribute(Records<K, V> const to, Records<K, V> const from, Index begin, Index end, Index* places,
                           DigitOf const digitOf) {
        constexpr Index line = 64 / greater<Index>(sizeof(K), 4);
        K waitingKeys[digits * line];
        V waitingValues[Records<K, V>::alone ? 1 : digits * line];
        Records<K, V> const waiting{waitingKeys, waitingValues};
        int filled[digits] = {};
        for (Index i = begin; i < end; ++i) {
            auto const digit = static_cast<Index>(digitOf(from.keys[i]));
            int const count = filled[digit] + 1;
            waiting.copy(digit * line + count - 1, from, i, 1);
            filled[digit] = count % line;
            if (count == line) {
                to.copy(std::exchange(places[digit], places[digit] + line), waiting, digit * line, line);
            }
        }
        for (Index digit = 0; digit < digits; ++digit) {
            to.copy(places[digit], waiting, digit * line, filled[digit]);
        }
    }

    /// Merges neighbouring runs of `width` parts, with every thread making one part of the result.
    template <class E, class Compare>
    static void mergeRuns(Parts const& parts, Index width, E const* from, E* to, Index* splits,
                          Compare const& compare) {
        struct Runs {
            Index start, middle, end;
        };
        auto const runsOf = [&](Index part) {
            Index const group = part - part % (2 * width);
            return Runs{parts.start(group), parts.start(group + width), parts.start(group + 2 * width)};
        };
        for (Index part = 0; part < parts.count(); ++part) {
            auto const [start, middle, end] = runsOf(part);
            splits[part] = detail::splitMerge(from + start, middle - start, from + middle, end - middle,
                                              parts.start(part) - start, compare);
            if (parts.start(part) != start) { // it has to fit to the one before
                splits[part] = std::clamp(splits[part], splits[part - 1],
                                          splits[part - 1] + parts.start(part) - parts.start(part - 1));
            }
        }
        parts.each([&](Index part, Index begin, Index end) {
            Runs const runs = runsOf(part);
            Index const first = splits[part];
            Index const last = end == runs.end ? runs.middle - runs.start : splits[part + 1];
            cpu::merge(from + runs.start + first, from + runs.start + last,
                       from + runs.middle + (begin - runs.start - first),
                       from + runs.middle + (end - runs.start - last), to + begin, compare);
        });
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
