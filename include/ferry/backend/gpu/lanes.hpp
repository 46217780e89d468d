// A block on a GPU: one thread for each item. Collectives work in waves of 32 even where the hardware's have 64, so
// nothing depends on the wave size.
#pragma once

#include <ferry/backend/gpu/launch_shape.hpp>
#include <ferry/core/block.hpp>
#include <ferry/core/operators.hpp>

#if FERRY_DETAIL_GPU || FERRY_DETAIL_SYCL
namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu {

/// `Threads` has the vendor's instructions. With `InWave` the items are no block but a group within one wave, whose
/// other threads may be anywhere else.
template <class Threads, class ItemShape, bool InWave = false>
class ThreadLanes {
public:
    using Items = ItemShape;
    static constexpr int slots = 1;
    static constexpr bool concurrent = true;
    template <int Width>
    static constexpr bool splitsInto = Threads::divergesIn(Width);

    FERRY_DETAIL_DEVICE static int item() {
        unsigned const thread = InWave ? Threads::inBlock() % count : Threads::inBlock();
        __builtin_assume(thread < count);
        return static_cast<int>(thread);
    }

    FERRY_FN static int slot(Vec<Items::rank> const& /*item*/) { return 0; }

    template <Index... E, class F>
    FERRY_DETAIL_DEVICE FERRY_DETAIL_INLINE void visit(Shape<E...> shape, F& f) const {
        visitInRounds<64>(shape, f);
    }

    template <unsigned MostUnrolled, Index... E, class F>
    FERRY_DETAIL_DEVICE FERRY_DETAIL_INLINE void visitInRounds(Shape<E...> shape, F& f) const {
        constexpr auto size = static_cast<unsigned>(Shape<E...>::size);
        constexpr unsigned rounds = (size + count - 1) / count;
        constexpr unsigned unrolled = lesser(rounds, MostUnrolled);
        auto const thread = static_cast<unsigned>(item());
#pragma unroll unrolled
        for (unsigned round = 0; round < rounds; ++round) {
            unsigned const first = round * count;
            if (first + count <= size || first + thread < size) {
                if constexpr (addsWithoutCarry<Shape<E...>>()) { // the round's part is then a constant
                    detail::callAt(f, unflatten(thread, shape.extent()) + unflatten(first, shape.extent()));
                } else {
                    detail::callAt(f, unflatten(first + thread, shape.extent()));
                }
            }
        }
    }

    template <int Rank, class F>
    FERRY_DETAIL_DEVICE FERRY_DETAIL_INLINE void visit(Vec<Rank> const& extent, F& f) const {
        for (Index n = item(), size = extent.product(); n < size; n += count) {
            detail::callAt(f, unflatten(n, extent));
        }
    }

    template <class S, class F>
    FERRY_DETAIL_DEVICE FERRY_DETAIL_INLINE void visitBelow(S shape, Vec<S::rank> const& limit, F& f) const {
        auto clipped = [&](Vec<S::rank> const& position) {
            if (isBelow(position, limit)) {
                detail::callAt(f, position);
            }
        };
        // Unrolled, DPC++ merges the last round with that of a whole tile, which a CPU then masks and gathers too.
        visitInRounds<FERRY_DETAIL_SYCL ? 1 : 64>(shape, clipped);
    }

    template <int Width, class F>
    FERRY_DETAIL_DEVICE FERRY_DETAIL_INLINE void visitGroups(F const& f) const {
        f(ThreadLanes<Threads, Shape<Width>, true>{}, item() / Width);
    }

    FERRY_DETAIL_DEVICE bool leads() const { return item() == 0; }

    FERRY_DETAIL_DEVICE void sync(Location /*where*/) const {
        if constexpr (InWave) {
            Wave::sync();
        } else {
            Threads::sync();
        }
    }

    template <int Width, class T>
    FERRY_DETAIL_DEVICE T exchange(T const& value, int source) const {
        int const from = item() - item() % Width + source;
        if constexpr (Width <= wave) {
            return fromLane(value, from % wave);
        } else if constexpr (sizeof(T) > sizeof(Quad)) { // a piece at a time, since shared memory is small
            Quad pieces[(sizeof(T) + 15) / 16]{};
            __builtin_memcpy(pieces, __builtin_addressof(value), sizeof(T));
            for (Quad& piece : pieces) {
                piece = exchange<Width>(piece, source);
            }
            T result = value;
            __builtin_memcpy(static_cast<void*>(__builtin_addressof(result)), pieces, sizeof(T));
            return result;
        } else {
            T* const all = scratch<T, count>();
            all[item()] = value;
            Threads::sync();
            T const result = all[from];
            Threads::sync();
            return result;
        }
    }

    template <int Width, class T, class Op>
    FERRY_DETAIL_DEVICE T reduce(T value, Op const& op) const {
        int const lane = item() % wave;
        constexpr bool whole = Width % wave == 0 || (Width & (Width - 1)) == 0;
        FERRY_UNROLL
        for (int step = 1; step < lesser(Width, wave); step *= 2) {
            if constexpr (whole) {
                T const other = fromLane<true>(value, step);
                constexpr bool commutes = std::same_as<Op, Plus> && std::is_arithmetic_v<T>;
                value = commutes || (lane & step) == 0 ? detail::applyOperation(op, value, other)
                                                       : detail::applyOperation(op, other, value);
            } else {
                bool const paired = item() + step < Width && lane % (2 * step) == 0;
                T const other = fromLane(value, paired ? lane + step : lane);
                value = paired ? detail::applyOperation(op, value, other) : value;
            }
        }
        if constexpr (Width <= wave) {
            return whole ? value : fromLane(value, 0);
        } else {
            T* const totals = scratch<T, waves>();
            if (lane == 0) {
                totals[item() / wave] = value;
            }
            Threads::sync();
            value = tree<(Width + wave - 1) / wave>(totals + (item() - item() % Width) / wave, op);
            Threads::sync();
            return value;
        }
    }

    template <int Width, class T, class Op>
    FERRY_DETAIL_DEVICE T scan(T value, Op const& op) const {
        FERRY_UNROLL
        for (int step = 1; step < lesser(Width, wave); step *= 2) {
            bool const upper = (item() & step) != 0;
            T const lower = fromLane(value, (upper ? (item() & -step) - 1 : item()) % wave);
            value = upper ? detail::applyOperation(op, lower, value) : value;
        }
        if constexpr (Width > wave) {
            T* const totals = scratch<T, waves>();
            FERRY_UNROLL
            for (int step = wave; step < Width; step *= 2) {
                if (item() % wave == wave - 1) {
                    totals[item() / wave] = value;
                }
                Threads::sync();
                if ((item() & step) != 0) {
                    value = op(totals[(item() & -step) / wave - 1], value);
                }
                Threads::sync();
            }
        }
        return value;
    }

    template <int Width>
    FERRY_DETAIL_DEVICE std::uint64_t ballot(bool vote) const {
        std::uint64_t const votes = Wave::ballot(vote);
        return votes >> (item() % wave - item() % Width) & ((std::uint64_t{1} << Width) - 1);
    }

private:
    static constexpr auto count = static_cast<unsigned>(Items::size);
    static constexpr unsigned waves = (count + wave - 1) / wave;
    using Wave = typename Threads::template Wave<count, InWave>;

    /// Whether one round covers whole rows, planes and so on of `S`, and evenly divides the next dimension.
    template <class S>
    FERRY_FN static constexpr bool addsWithoutCarry() {
        Index left = count;
        for (int d = S::rank - 1; d > 0; --d) {
            if (left % S::extent()[d] != 0) {
                return S::extent()[d] % left == 0;
            }
            left /= S::extent()[d];
        }
        return true;
    }

    /// The value of lane `source` of this wave or group, or with `Xor` of the lane that differs in those bits.
    template <bool Xor = false, class T>
    FERRY_DETAIL_DEVICE static T fromLane(T value, int source) {
        unsigned words[(sizeof(T) + 3) / 4]{};
        __builtin_memcpy(words, __builtin_addressof(value), sizeof(T));
        FERRY_UNROLL
        for (unsigned& word : words) {
            word = Wave::template shuffle<Xor>(word, source);
        }
        __builtin_memcpy(static_cast<void*>(__builtin_addressof(value)), words, sizeof(T));
        return value;
    }

    template <class T, unsigned N>
    FERRY_DETAIL_DEVICE static T* scratch() {
        struct alignas(T) Bytes {
            unsigned char bytes[N * sizeof(T)];
        };
        return reinterpret_cast<T*>(Threads::template shared<Bytes>());
    }

    template <int N, int Half = 16, class T, class Op>
    FERRY_DETAIL_DEVICE static T tree(T const* values, Op const& op) {
        if constexpr (N == 1) {
            return values[0];
        } else if constexpr (N <= Half) {
            return tree<N, Half / 2>(values, op);
        } else {
            return op(tree<Half>(values, op), tree<N - Half>(values + Half, op));
        }
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
#endif
