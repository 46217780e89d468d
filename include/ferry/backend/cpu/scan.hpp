// Scans and filters on a CPU: each part learns its total, and then goes over its elements again.
#pragma once

#include <ferry/backend/cpu/reduce.hpp>

#include <cstring>

namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// Unlike in a reduction, the order of operands is kept.
template <bool Exclusive, class T, class S, class Op>
struct ScanJob {
    static constexpr Index tile = 1024;

    T* dst;
    S const* src;
    T const& init;
    Op const& op;

    T total(Index first, Index last) const {
        return cpu::inPairs<T>(first, last, tile, op,
                               [&](Index begin, Index end) { return totalOfTile(src + begin, end - begin, op); });
    }

    /// Scans a range after `before`, which is null at the very start, and returns its total. Small terms would be
    /// lost on a large running sum, so each tile has a sum of its own.
    T run(Index first, Index last, T const* before) const {
        if (isExact<T, Op> || (before == nullptr && last - first <= tile)) {
            return inOneChain(dst + first, src + first, last - first, before == nullptr && Exclusive ? &init : before,
                              op);
        }
        if (last - first <= tile) {
            return afterBase(dst + first, src + first, last - first, *before, op);
        }
        Index const middle = first + ceilDiv(last - first, tile) / 2 * tile;
        T const left = run(first, middle, before);
        T const reached = before != nullptr ? op(*before, left) : left;
        return op(left, run(middle, last, &reached));
    }

private:
    FERRY_DETAIL_HOT_LOOP static T totalOfTile(S const* in, Index size, Op const combine) {
        auto sum = static_cast<T>(in[0]);
        for (Index i = 1; i < size; ++i) {
            sum = combine(sum, static_cast<T>(in[i]));
        }
        return sum;
    }

    FERRY_DETAIL_HOT_LOOP static T inOneChain(T* out, S const* in, Index size, T const* start, Op const combine) {
        T sum = start != nullptr ? *start : static_cast<T>(in[0]);
        if (start == nullptr) {
            out[0] = sum;
        }
        for (Index i = start == nullptr ? 1 : 0; i < size; ++i) {
            T const next = combine(sum, static_cast<T>(in[i]));
            out[i] = Exclusive ? sum : next;
            sum = next;
        }
        return sum;
    }

    FERRY_DETAIL_HOT_LOOP static T afterBase(T* out, S const* in, Index size, T const& before, Op const combine) {
        T const base = before; // NOLINT(performance-unnecessary-copy-initialization): no store can change a copy
        auto sum = static_cast<T>(in[0]);
        out[0] = Exclusive ? base : combine(base, sum);
        for (Index i = 1; i < size; ++i) {
            T const next = combine(sum, static_cast<T>(in[i]));
            out[i] = combine(base, Exclusive ? sum : next);
            sum = next;
        }
        return sum;
    }
};

struct Scan {
    template <bool Exclusive, class T, class S, class Op>
    static void scan(backend::Target const& target, Scratch& scratch, T* dst, S const* src, Index size, T const& init,
                     Op const& op) {
        Parts const parts(target, size);
        T* const upTo = scratch.take<T>(parts.count());
        if (scratch.measuring()) {
            return;
        }
        ScanJob<Exclusive, T, S, Op> const job{dst, src, init, op};
        if (parts.count() > 1) {
            parts.each([&](Index part, Index begin, Index end) { upTo[part] = job.total(begin, end); });
            if constexpr (Exclusive) {
                upTo[0] = op(init, upTo[0]);
            }
            for (Index part = 1; part + 1 < parts.count(); ++part) {
                upTo[part] = op(upTo[part - 1], upTo[part]);
            }
        }
        parts.each(
            [&](Index part, Index begin, Index end) { job.run(begin, end, part > 0 ? upTo + part - 1 : nullptr); });
    }

    template <class T, class Count, class Predicate>
    static void copyIf(backend::Target const& target, Scratch& scratch, Span<T> dst, Count* count, Span<T const> src,
                       Predicate const& predicate) {
        Parts const parts(target, src.size());
        auto* const before = scratch.take<Index>(parts.count() + 1);
        if (scratch.measuring()) {
            return;
        }
        before[0] = 0;
        if (parts.count() > 1) {
            parts.each([&](Index part, Index begin, Index end) {
                before[part + 1] = countKept(src.data() + begin, end - begin, predicate);
            });
        }
        for (Index part = 1; part < parts.count(); ++part) {
            before[part] += before[part - 1];
        }
        parts.each([&](Index part, Index begin, Index end) {
            Index const at = copyKept(dst, before[part], src.data() + begin, end - begin, predicate);
            if (part + 1 == parts.count()) {
                *count = static_cast<Count>(at);
            }
        });
    }

private:
    template <class T, class Predicate>
    FERRY_DETAIL_HOT_LOOP static Index countKept(T const* in, Index size, Predicate const predicate) {
        Index kept = 0;
        for (Index i = 0; i < size; ++i) {
            kept += predicate(in[i]) ? 1 : 0;
        }
        return kept;
    }

    /// Appends at `at`, as far as `dst` has room, and returns where the next would go. A branch for each element would
    /// often be mispredicted, so small ones all go to a tile, where the next overwrites one that is not kept.
    template <class T, class Predicate>
    FERRY_DETAIL_HOT_LOOP static Index copyKept(Span<T> const dst, Index at, T const* in, Index size,
                                                Predicate const predicate) {
        if constexpr (sizeof(T) <= 32) {
            constexpr Index tileSize = 256;
            alignas(64) std::byte tile[tileSize][sizeof(T)];
            for (Index begin = 0; begin < size; begin += tileSize) {
                Index const end = lesser(begin + tileSize, size);
                Index kept = 0;
                for (Index i = begin; i < end; ++i) {
                    std::memcpy(tile[kept], in + i, sizeof(T));
                    kept += static_cast<Index>(static_cast<bool>(predicate(in[i])));
                }
                if (Index const fitting = lesser(kept, dst.size() - at); fitting > 0) {
                    std::memcpy(static_cast<void*>(dst.data() + at), tile,
                                static_cast<std::size_t>(fitting) * sizeof(T));
                }
                at += kept;
            }
        } else {
            for (Index i = 0; i < size; ++i) {
                if (predicate(in[i]) && at++ < dst.size()) {
                    dst[at - 1] = in[i];
                }
            }
        }
        return at;
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
