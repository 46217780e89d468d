// A reduction along one dimension as one block kernel for all shapes: only the seating of its items differs.
#pragma once

#include <ferry/algorithm/portable/initial.hpp>
#include <ferry/contract/along.hpp>
#include <ferry/core/block.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::portable {

/// A block is `lanes()` items along the reduced dimension by `across()` items over the outputs, and each item has
/// `rounds` outputs. Neighbouring items take neighbouring elements: first 2^groupBits outputs, and then the lanes.
struct Seating {
    static constexpr int itemBits = 8;
    static constexpr int items = 1 << itemBits;
    static constexpr int rounds = 4;
    static constexpr int batch = 4; // terms of one output that an item asks for at once

    int groupBits = 0;
    int laneBits = 0;

    Seating() = default;

    template <int N>
    Seating(Pass<N> const& pass, Index processors)
        : groupBits(pass.alongRows() ? 0 : lesser(bitsFor(pass.width()), 5)) {
        int const toFillASector = lesser(3 - groupBits, bitsFor(pass.length / batch + 1) - 1);
        int const toShareLongOnes = lesser(itemBits - groupBits, bitsFor(pass.length) - 6);
        int const toLeaveNoneIdle = itemBits - bitsFor(ceilDiv(pass.outputs(), rounds));
        laneBits = greater(greater(toFillASector, toShareLongOnes), greater(toLeaveNoneIdle, 0));
        // Smaller tiles, where there are too few or the last is mostly empty.
        while (laneBits < itemBits - lesser(groupBits, 3) && Index{batch} * lanes() < pass.length &&
               (pass.outputs() * pass.length < processors * tile() * lanes() * 32 ||
                tiles(pass) * tile() > pass.outputs() + pass.outputs() / 4)) {
            ++laneBits;
        }
        groupBits = lesser(groupBits, itemBits - laneBits);
    }

    template <int N>
    Index tiles(Pass<N> const& pass) const {
        return ceilDiv(pass.outputs(), tile());
    }

    FERRY_FN int lanes() const { return 1 << laneBits; }
    FERRY_FN int across() const { return items >> laneBits; }
    FERRY_FN int tile() const { return rounds * across(); }
    FERRY_FN int lane(int item) const { return (item >> groupBits) & (lanes() - 1); }
    FERRY_FN int output(int item) const {
        return (item >> (groupBits + laneBits) << groupBits) + (item & ((1 << groupBits) - 1));
    }

    static int bitsFor(Index count) {
        return count <= 1 ? 0 : 64 - __builtin_clzll(static_cast<unsigned long long>(count - 1));
    }
};

/// The grid is chunks by tiles of outputs.
template <class T, class E, int N, class Op>
struct TileAlong {
    using Items = Shape<Seating::items>;
    static constexpr int rounds = Seating::rounds;
    static constexpr int fan = 16; // how many sums of lanes one item combines

    static constexpr bool packable = Arithmetic<E> && sizeof(E) <= 8;

    /// Terms that one access reads.
    struct alignas(packable ? lesser<std::size_t>(Seating::batch * sizeof(E), 16) : alignof(E)) Batch {
        E terms[Seating::batch];
    };

    struct Shared {
        T sums[rounds * Seating::items * 3 / 2];
    };

    T* dst;
    E const* src;
    Pass<N> pass;
    Seating seating;
    Initial<T> init;
    Op op;
    bool packed; // an item's terms are then whole batches

    static bool canPack(E const* src, Pass<N> const& pass) {
        Index all = pass.length;
        for (int d = 0; d < N; ++d) {
            all |= pass.from[d];
        }
        return packable && pass.stride == 1 && all % Seating::batch == 0 &&
               reinterpret_cast<std::uintptr_t>(src) % alignof(Batch) == 0;
    }

    template <class B>
    FERRY_FN void operator()(B const& block, Shared& shared) const {
        Index const first = block.index()[1] * seating.tile();
        Index const chunk = block.index()[0];
        auto const outputs = static_cast<int>(lesser<Index>(seating.tile(), pass.outputs() - first));
        int const terms = static_cast<int>(pass.termsOf(chunk)) / (packed ? Seating::batch : 1);
        int const busy = lesser(seating.lanes(), terms);
        auto const finish = [&](int output, T const& sum) {
            dst[pass.distance(first + output, pass.to) + chunk * pass.chunkStride] =
                pass.chunks == 1 ? op(*init, sum) : sum;
        };
        block.forEachItem([&](Index number) {
            auto const item = static_cast<int>(number);
            int const lane = seating.lane(item);
            if (lane >= busy) {
                return;
            }
            E const* const start = src + (chunk * pass.chunk + (packed ? lane * Seating::batch : lane)) * pass.stride;
            E const* at[rounds];
            FERRY_UNROLL
            for (int r = 0; r < rounds; ++r) { // past the end, the last output again: a test would hold up the loads
                int const output = lesser(seating.output(item) + r * seating.across(), outputs - 1);
                at[r] = start + pass.distance(first + output, pass.from);
            }
            T sums[rounds];
            sumLane(sums, at, (terms - lane + seating.lanes() - 1) >> seating.laneBits);
            FERRY_UNROLL
            for (int r = 0; r < rounds; ++r) {
                int const output = seating.output(item) + r * seating.across();
                if (seating.laneBits != 0) {
                    shared.sums[slot(output, lane)] = sums[r];
                } else if (output < outputs) {
                    finish(output, sums[r]);
                }
            }
        });
        if (seating.laneBits == 0) {
            return;
        }
        block.sync();
        if (busy > fan) {
            block.forEachItem([&](Index item) {
                for (auto n = static_cast<int>(item); n < outputs * fan; n += Seating::items) {
                    shared.sums[slot(n / fan, n % fan)] = sumSlots(shared, n / fan, n % fan, busy, fan);
                }
            });
            block.sync();
        }
        block.forEachItem([&](Index item) {
            for (auto output = static_cast<int>(item); output < outputs; output += Seating::items) {
                finish(output, sumSlots(shared, output, 0, lesser(busy, int{fan}), 1));
            }
        });
    }

    /// With a gap after each output, against bank conflicts.
    FERRY_FN int slot(int output, int lane) const { return (output << seating.laneBits) + output + lane; }

    FERRY_FN T sumSlots(Shared const& shared, int output, int lane, int end, int step) const {
        T sum = shared.sums[slot(output, lane)];
        while ((lane += step) < end) {
            sum = op(sum, shared.sums[slot(output, lane)]);
        }
        return sum;
    }

    FERRY_DETAIL_INLINE FERRY_FN void sumLane(T (&sums)[rounds], E const* const (&at)[rounds], int count) const {
        constexpr int batch = Seating::batch;
        Index const step = pass.stride * seating.lanes();
        int done = 0;
        for (T& sum : sums) {
            sum = *init; // only so that it has a value
        }
        if constexpr (packable) {
            FERRY_DETAIL_ROLLED
            for (; packed && done < count; ++done) {
                add(sums, done, [&](int r) {
                    Batch const loaded = reinterpret_cast<Batch const*>(at[r])[done << seating.laneBits];
                    return detail::combineRun<T, batch>(loaded.terms, 1, op);
                });
            }
        }
        if (done + batch <= count) {
            // Terms are read in one turn and added in the next, or the compiler would wait for each few of them.
            T terms[rounds][batch];
            auto const read = [&] {
                FERRY_UNROLL
                for (int n = 0; n < rounds * batch; ++n) {
                    terms[n % rounds][n / rounds] = static_cast<T>(at[n % rounds][(done + n / rounds) * step]);
                }
            };
            auto const combine = [&](int r) { return detail::combineRun<T, batch>(terms[r], 1, op); };
            read();
            FERRY_DETAIL_ROLLED
            while (done + 2 * batch <= count) {
                add(sums, done, combine);
                done += batch;
                read();
            }
            add(sums, done, combine);
            done += batch;
        }
        if (done + 2 <= count) {
            add(sums, done, [&](int r) { return detail::combineRun<T, 2>(at[r] + done * step, step, op); });
            done += 2;
        }
        if (done < count) {
            add(sums, done, [&](int r) { return static_cast<T>(at[r][done * step]); });
        }
    }

    template <class Run>
    FERRY_DETAIL_INLINE FERRY_FN void add(T (&sums)[rounds], int done, Run const& run) const {
        T runs[rounds];
        FERRY_UNROLL
        for (int r = 0; r < rounds; ++r) {
            runs[r] = run(r);
        }
        FERRY_UNROLL
        for (int r = 0; r < rounds; ++r) {
            sums[r] = done == 0 ? runs[r] : op(sums[r], runs[r]);
        }
    }
};

/// For values too large for that: a position for each chunk of each output.
template <class T, class E, int N, class Op>
struct ChunkAlong {
    T* dst;
    E const* src;
    Pass<N> pass;
    Initial<T> init;
    Op op;

    FERRY_FN void operator()(Index number) const {
        Index const chunk = number / pass.outputs();
        Index const output = number % pass.outputs();
        E const* const terms = src + pass.distance(output, pass.from) + chunk * pass.chunk * pass.stride;
        T sum = static_cast<T>(*terms);
        for (Index k = 1; k < pass.termsOf(chunk); ++k) {
            sum = op(sum, static_cast<T>(terms[k * pass.stride]));
        }
        dst[pass.distance(output, pass.to) + chunk * pass.chunkStride] = pass.chunks == 1 ? op(*init, sum) : sum;
    }
};

template <class Executor, class T, class E, int N, class Op>
void reduceAlong(backend::Target const& target, Scratch& scratch, T* dst, E const* src, Pass<N> const& whole,
                 T const& init, Op const& op) {
    Initial<T> const start = portable::initial<Executor>(target, scratch, init);
    Seating seating;
    auto const plan = [&](Pass<N>& pass, void const* /*terms*/) {
        if constexpr (Shareable<T>) {
            seating = Seating(pass, target.driver.properties.processors);
            Index const blocks = Index{target.driver.properties.processors} * 8;
            Index const chunks = greater<Index>(blocks / seating.tiles(pass), 1);
            Index const perLane = ceilDiv(pass.length, chunks * seating.lanes());
            pass.cut(lesser<Index>(greater<Index>(perLane, 32), 512) * seating.lanes(),
                     Index{Seating::batch} * seating.lanes());
        } else {
            pass.cut(64, 1);
        }
        return true;
    };
    detail::inPasses(scratch, dst, src, whole, plan, [&]<class S>(T* sums, S const* terms, Pass<N> const& pass) {
        if constexpr (Shareable<T>) {
            using Kernel = TileAlong<T, S, N, Op>;
            Executor::launch(target, Vec{pass.chunks, seating.tiles(pass)}, 0,
                             Kernel{sums, terms, pass, seating, start, op, Kernel::canPack(terms, pass)});
        } else {
            Executor::forEach(target, Vec{pass.chunks * pass.outputs()},
                              ChunkAlong<T, S, N, Op>{sums, terms, pass, start, op});
        }
    });
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::portable
FERRY_DETAIL_END_KERNEL_CODE
