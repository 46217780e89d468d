// A copy of memory that a kernel may write, and which of its bytes have been seen to change.
#pragma once

#include <ferry/backend/checked/poison.hpp>

// The host may be using mapped memory at the same time, and the sanitizers would make these loops very slow.
#define FERRY_DETAIL_SCAN                                                                                              \
    __attribute__((noinline, no_sanitize("address", "thread", "undefined"))) FERRY_DETAIL_OPTIMISED

namespace ferry::inline FERRY_DETAIL_ABI::detail::checked {

#if !FERRY_DETAIL_DEVICE_PASS
using Quarter __attribute__((vector_size(16), may_alias, aligned(1))) = signed char; // of a chunk
#endif

/// Offsets count the bytes of the box as if it had no gaps. A chunk is 8 words, and a mask has a bit for each of its
/// bytes: 8 b + 7 - w for byte b of word w.
template <class Deferred = Ticket>
class Shadow {
public:
    static constexpr Index chunk = 64;
    static constexpr Index nothing = -1;

    static Index wordsFor(Box const& box) { return ceilDiv(box.bytes(), chunk) * 10; }

    /// `box` is normalised, and `memory` has `wordsFor` it. Without any, all bytes count as changed.
    Shadow(Box const& box, Word* memory)
        : bytes(box.bytes()), box_(box), low_(box.low()), high_(box.high()), chunks_(ceilDiv(bytes, chunk)),
          seen_(memory), changed_(memory != nullptr ? memory + 8 * chunks_ : nullptr),
          atomic_(memory != nullptr ? changed_ + chunks_ : nullptr) {
        if (memory != nullptr) {
            std::memset(changed_, 0, static_cast<std::size_t>(2 * chunks_) * sizeof(Word));
            eachRun(0, chunks_,
                    [&](Index first, LooseWord const* now, Index count) { copy(seen_ + 8 * first, now, 8 * count); });
        }
    }

    struct Sight {
        Index changedChunks = 0;
        Index changedTwice = nothing; // and by no atomic
    };

    /// Notes what has changed from `from` up to `to` since it was last looked at.
    Sight look(Index from, Index to) {
        Sight sight;
        eachRun(from / chunk, ceilDiv(to, chunk),
                [&](Index first, LooseWord const* now, Index count) { absorb(first, now, count, sight); });
        return sight;
    }

    /// Whether `place` is inside.
    bool noteAtomic(void const* place, std::size_t size) {
        Index const offset = offsetOf(reinterpret_cast<std::uintptr_t>(place));
        for (Index i = offset; offset != nothing && i < lesser(bytes, offset + static_cast<Index>(size)); i += 4) {
            atomic_[i / chunk] |= maskOfFour(i);
        }
        return offset != nothing;
    }

    /// Calls `f(offset, bits)` for each four bytes that have changed to what may be poison: all ones where a float has
    /// its exponent. Returns about how many changed at all.
    template <class F>
    Index visitSuspects(F const& f) const {
        Index changed = 0;
        eachRun(0, chunks_, [&](Index first, LooseWord const* now, Index count) {
            for (Index c = 0; (c = nextSuspect(first, now, c, count, changed)) < count; ++c) {
                Word words[8];
                copy(words, now + 8 * c, 8);
                for (Index i = 0; i < 16; ++i) {
                    auto const bits = static_cast<std::uint32_t>(words[i / 2] >> i % 2 * 32);
                    if ((~bits & 0x7F80'0000U) == 0 && (changedIn(first + c) & maskOfFour(4 * i)) != 0) {
                        f((first + c) * chunk + 4 * i, bits);
                    }
                }
            }
        });
        return lesser(changed * 16, ceilDiv(bytes, 4));
    }

    std::byte* addressOf(Index offset) const { return box_.row(offset / box_.rowBytes) + offset % box_.rowBytes; }

    Index bytes;

private:
    static Word maskOfFour(Index offset) { return Word{0x8080'8080U} << offset % 8 * 8 >> offset % chunk / 8; }

    FERRY_DETAIL_INLINE Word changedIn(Index number) const { return changed_ != nullptr ? changed_[number] : ~Word{0}; }

    Index offsetOf(std::uintptr_t address) const {
        if (address < low_ || address >= high_) {
            return nothing;
        }
        auto rest = static_cast<Index>(address - low_);
        Index row = 0;
        for (int d = 0; d < box_.rank; ++d) {
            if (rest / box_.stride[d] >= box_.extent[d]) {
                return nothing;
            }
            row = row * box_.extent[d] + rest / box_.stride[d];
            rest %= box_.stride[d];
        }
        return rest < box_.rowBytes ? row * box_.rowBytes + rest : nothing;
    }

    /// Calls `f(first, words, count)` for chunks that follow each other in memory, or for one that has been gathered.
    template <class F>
    void eachRun(Index first, Index last, F const& f) const {
        while (first < last) {
            Index const offset = first * chunk;
            Index const whole = lesser(last - first, (box_.rowBytes - offset % box_.rowBytes) / chunk);
            Word gathered[8]{};
            for (Index done = 0, size = whole == 0 ? lesser(chunk, bytes - offset) : 0; done < size;) {
                Index const part = lesser(size - done, box_.rowBytes - (offset + done) % box_.rowBytes);
                copyBytes(reinterpret_cast<std::byte*>(gathered) + done, addressOf(offset + done), part);
                done += part;
            }
            f(first,
              reinterpret_cast<LooseWord const*>(whole == 0 ? reinterpret_cast<std::byte*>(gathered)
                                                            : addressOf(offset)),
              greater<Index>(whole, 1));
            first += greater<Index>(whole, 1);
        }
    }

    FERRY_DETAIL_SCAN static void copy(Word* to, LooseWord const* from, Index words) {
        for (Index i = 0; i < words; ++i) {
            to[i] = from[i];
        }
    }

    FERRY_DETAIL_SCAN static void copyBytes(std::byte* to, std::byte const* from, Index count) {
        for (Index i = 0; i < count; ++i) {
            to[i] = from[i];
        }
    }

    FERRY_DETAIL_SCAN void absorb([[maybe_unused]] Index first, [[maybe_unused]] LooseWord const* now,
                                  [[maybe_unused]] Index count, [[maybe_unused]] Sight& sight) {
#if !FERRY_DETAIL_DEVICE_PASS
        // NOLINTBEGIN(modernize-use-auto): it would drop the attributes
        Quarter const* at = reinterpret_cast<Quarter const*>(now);
        Quarter* seen = reinterpret_cast<Quarter*>(seen_ + 8 * first);
        // NOLINTEND(modernize-use-auto)
        for (Index number = first; number < first + count; ++number, at += 4, seen += 4) {
            Quarter const a = at[0];
            Quarter const b = at[1];
            Quarter const c = at[2];
            Quarter const d = at[3];
            using Pair = Word __attribute__((vector_size(16)));
            auto const same = reinterpret_cast<Pair>(((a == seen[0]) & 0x40) | ((b == seen[1]) & 0x10) |
                                                     ((c == seen[2]) & 4) | ((d == seen[3]) & 1));
            Word const mask = ~(same[0] << 1U | same[1]);
            if (mask == 0) {
                continue;
            }
            seen[0] = a;
            seen[1] = b;
            seen[2] = c;
            seen[3] = d;
            if (Word const again = mask & changed_[number]; again != 0 && (again & ~atomic_[number]) != 0) {
                int const bit = __builtin_ctzll(again & ~atomic_[number]);
                sight.changedTwice = number * chunk + (7 - bit % 8) * 8 + bit / 8;
            }
            changed_[number] |= mask;
            ++sight.changedChunks;
        }
#endif
    }

    FERRY_DETAIL_SCAN Index nextSuspect(Index first, LooseWord const* now, Index c, Index count, Index& changed) const {
        for (; c < count; ++c) {
            if (changedIn(first + c) != 0) {
                ++changed;
                Word carries = 0;
                for (int w = 0; w < 8; ++w) {
                    carries |= (now[8 * c + w] & 0x7F80'0000'7F80'0000U) + 0x0080'0000'0080'0000U;
                }
                if ((carries & 0x8000'0000'8000'0000U) != 0) {
                    break;
                }
            }
        }
        return c;
    }

    Box box_;
    std::uintptr_t low_;
    std::uintptr_t high_;
    Index chunks_;
    Word* seen_;
    Word* changed_;
    Word* atomic_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::checked
#undef FERRY_DETAIL_SCAN
