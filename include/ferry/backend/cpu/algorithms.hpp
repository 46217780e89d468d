// Algorithms on a CPU, over the parallel loop of OpenMP or oneTBB. The parts depend only on the size and the device,
// so floating-point results repeat.
#pragma once

#include <ferry/backend/cpu/executor.hpp>
#include <ferry/core/terms.hpp>

#include <algorithm>
#include <cstring>

namespace ferry::detail {

/// A range cut into one part for each thread, or into fewer where it is small.
class Parts {
public:
    Parts(backend::Target const& target, Index size, Index perThread = 1)
        : driver_(target.driver), size_(size),
          count_(driver_.properties.processors == 1
                     ? 1
                     : std::clamp<Index>(size / 4096, 1, driver_.properties.processors * perThread)) {}

    Index count() const { return count_; }
    Index start(Index part) const { return shareStart(size_, count_, lesser(part, count_)); }

    /// Calls `f(part, begin, end)` for each.
    template <class F>
    void each(F const& f) const {
        auto const body = [&](Index first, Index last) {
            for (Index part = first; part < last; ++part) {
                f(part, start(part), start(part + 1));
            }
        };
        driver_.parallelFor(count_, backend::Loop(body));
    }

private:
    backend::Driver& driver_;
    Index size_;
    Index count_;
};

template <class Executor>
struct AlgorithmsOf {
    static constexpr bool wideAccesses = false; // the compiler vectorises

    template <class T, int Rank, class F, class Op>
    static void reduce(backend::Target const& target, Scratch& scratch, T* result, Terms<T, Rank, F> const& terms,
                       T const& init, Op const& op) {
        Parts const parts(target, terms.extent.product(), 32);
        if (T* const totals = claim<T>(scratch, parts.count())) {
            parts.each([&](Index part, Index begin, Index end) { totals[part] = total(terms, begin, end, op); });
            T sum = init;
            for (Index part = 0; part < parts.count(); ++part) {
                sum = op(sum, totals[part]);
            }
            *result = sum;
        }
    }

    /// Exclusive where there is an `init`. Unlike in a reduction, the order of operands is kept.
    template <bool Exclusive, class T, class S, class Op>
    static void scan(backend::Target const& target, Scratch& scratch, T* dst, S const* src, Index size, T const& init,
                     Op const& op) {
        Parts const parts(target, size);
        T* const before = claim<T>(scratch, parts.count() + 1);
        if (before == nullptr) {
            return;
        }
        if (parts.count() > 1) {
            parts.each([&](Index part, Index begin, Index end) {
                before[part + 1] = totalInOrder<T>(src + begin, end - begin, op);
            });
        }
        before[0] = init;
        for (Index part = Exclusive ? 1 : 2; part < parts.count(); ++part) {
            before[part] = op(before[part - 1], before[part]);
        }
        parts.each([&](Index part, Index begin, Index end) {
            T sum = before[part];
            if (!Exclusive && part == 0) {
                dst[0] = sum = static_cast<T>(src[begin++]);
            }
            for (Index i = begin; i < end; ++i) {
                T const next = op(sum, static_cast<T>(src[i]));
                dst[i] = Exclusive ? sum : next;
                sum = next;
            }
        });
    }

    template <class K, class Compare>
    static void sort(backend::Target const& target, Scratch& scratch, K* keys, Index size, Compare const& compare) {
        Parts const parts(target, size);
        if (K* const spare = claim<K>(scratch, parts.count() > 1 ? size : 1)) {
            parts.each([&](Index /*part*/, Index begin, Index end) { std::sort(keys + begin, keys + end, compare); });
            if (K const* const sorted = mergeParts(parts, keys, spare, compare); sorted != keys) {
                parts.each([&](Index /*part*/, Index begin, Index end) {
                    std::copy(sorted + begin, sorted + end, keys + begin);
                });
            }
        }
    }

    template <class K, class V, class Compare>
    static void sortByKey(backend::Target const& target, Scratch& scratch, K* keys, V* values, Index size,
                          Compare const& compare) {
        struct Pair {
            K key;
            V value;
        };
        Parts const parts(target, size);
        Pair* const pairs = claim<Pair>(scratch, 2 * size);
        if (pairs == nullptr) {
            return;
        }
        auto const byKey = [&](Pair const& a, Pair const& b) { return compare(a.key, b.key); };
        parts.each([&](Index /*part*/, Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                pairs[i] = {keys[i], values[i]};
            }
            sortStably(pairs + begin, pairs + size + begin, end - begin, byKey);
        });
        Pair const* const sorted = mergeParts(parts, pairs, pairs + size, byKey);
        parts.each([&](Index /*part*/, Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                keys[i] = sorted[i].key;
                values[i] = sorted[i].value;
            }
        });
    }

    template <class T, class Count, class Predicate>
    static void copyIf(backend::Target const& target, Scratch& scratch, Span<T> dst, Count* count, Span<T const> src,
                       Predicate const& predicate) {
        Parts const parts(target, src.size());
        auto* const before = claim<Index>(scratch, parts.count() + 1);
        if (before == nullptr) {
            return;
        }
        before[0] = 0;
        if (parts.count() > 1) {
            parts.each([&](Index part, Index begin, Index end) {
                before[part + 1] = std::count_if(src.data() + begin, src.data() + end, predicate);
            });
        }
        for (Index part = 1; part < parts.count(); ++part) {
            before[part] += before[part - 1];
        }
        parts.each([&](Index part, Index begin, Index end) {
            Index at = before[part];
            for (Index i = begin; i < end; ++i) {
                if (predicate(src[i]) && at++ < dst.size()) {
                    dst[at - 1] = src[i];
                }
            }
            if (part + 1 == parts.count()) {
                *count = static_cast<Count>(at);
            }
        });
    }

private:
    /// Null in the call that only asks for the size.
    template <class T>
    static T* claim(Scratch& scratch, Index count) {
        scratch.bytes = static_cast<std::size_t>(count) * sizeof(T);
        return static_cast<T*>(scratch.data);
    }

    template <class T, class S, class Op>
    FERRY_DETAIL_HOT_LOOP static T totalInOrder(S const* src, Index size, Op const op) {
        auto sum = static_cast<T>(src[0]);
        for (Index i = 1; i < size; ++i) {
            sum = op(sum, static_cast<T>(src[i]));
        }
        return sum;
    }

    /// Numbers are added up in several chains, since a compiler may not reorder floating-point sums to vectorise them.
    template <class T, int Rank, class F, class Op>
    FERRY_DETAIL_HOT_LOOP static T total(Terms<T, Rank, F> const terms, Index first, Index last, Op const op) {
        T sum = terms(first);
        if (first + 1 == last) {
            return sum;
        }
        visitRows(terms.extent, first + 1, last, [&](Vec<Rank> position, Index begin, Index end) {
            auto const term = [&](Index i) {
                position[Rank - 1] = i;
                return terms.at(position);
            };
            if constexpr (std::floating_point<T>) {
                constexpr Index chains = 64 / sizeof(T);
                if (end - begin >= 2 * chains) {
                    T chain[chains];
                    for (Index k = 0; k < chains; ++k) {
                        chain[k] = term(begin + k);
                    }
                    for (begin += chains; begin + chains <= end; begin += chains) {
                        FERRY_DETAIL_UNROLL_ON_HOST
                        for (Index k = 0; k < chains; ++k) {
                            chain[k] = op(chain[k], term(begin + k));
                        }
                    }
                    for (T const value : chain) {
                        sum = op(sum, value);
                    }
                }
            }
            for (Index i = begin; i < end; ++i) {
                sum = op(sum, term(i));
            }
        });
        return sum;
    }

    /// As std::stable_sort, but with scratch memory from the pool.
    template <class E, class Compare>
    static void sortStably(E* data, E* spare, Index size, Compare const& compare) {
        if (size <= 16) {
            for (E* next = data; next != data + size; ++next) {
                std::rotate(std::upper_bound(data, next, *next, compare), next, next + 1);
            }
            return;
        }
        Index const half = size / 2;
        sortStably(data, spare, half, compare);
        sortStably(data + half, spare, size - half, compare);
        std::copy(spare, std::merge(data, data + half, data + half, data + size, spare, compare), data);
    }

    /// How many of the first `taken` elements of the stable merge of `a` and `b` come from `a`.
    template <class E, class Compare>
    static Index split(Span<E> a, Span<E> b, Index taken, Compare const& compare) {
        Index low = greater<Index>(0, taken - b.size());
        for (Index high = lesser(taken, a.size()); low < high;) {
            Index const middle = low + (high - low) / 2;
            if (compare(b[taken - middle - 1], a[middle])) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    /// Merges sorted parts pairwise, with every thread making one part of each round's output. Returns where it ends
    /// up.
    template <class E, class Compare>
    static E* mergeParts(Parts const& parts, E* from, E* to, Compare const& compare) {
        for (Index width = 1; width < parts.count(); width *= 2, std::swap(from, to)) {
            parts.each([&](Index part, Index begin, Index end) {
                Index const group = part - part % (2 * width);
                Index const base = parts.start(group);
                Span<E> const a(from + base, parts.start(group + width) - base);
                Span<E> const b(a.end(), parts.start(group + 2 * width) - base - a.size());
                Index const firstOfA = split(a, b, begin - base, compare);
                Index const lastOfA = split(a, b, end - base, compare);
                E const* x = a.data() + firstOfA;
                E const* y = b.data() + (begin - base - firstOfA);
                E const* const endOfX = a.data() + lastOfA;
                E const* const endOfY = b.data() + (end - base - lastOfA);
                E* out = to + begin;
                while (x != endOfX && y != endOfY) { // with no branch to mispredict
                    bool const second = compare(*y, *x);
                    *out++ = *(second ? y : x);
                    y += second;
                    x += !second;
                }
                std::copy(y, endOfY, std::copy(x, endOfX, out));
            });
        }
        return from;
    }
};

} // namespace ferry::detail
