// A reduction along one dimension on a CPU. Whichever dimension it is, the inner loop runs along memory.
#pragma once

#include <ferry/backend/cpu/algorithms.hpp>
#include <ferry/contract/along.hpp>

FERRY_DETAIL_BEGIN_HOST_PRAGMAS
namespace ferry::inline FERRY_DETAIL_ABI::detail {
namespace cpu {

/// One pass. A task is one chunk of a strip of neighbouring outputs.
template <class T, class E, int N, class Op>
struct StripsAlong {
    static constexpr Index room = greater<Index>(16384 / sizeof(T), 1); // sums that stay in the first cache
    static constexpr Index chains = Arithmetic<T> ? 64 / sizeof(T) : 1;

    T* dst;
    E const* src;
    Pass<N> pass;
    T init;
    Op op;

    static bool byRows(Pass<N> const& pass) { return pass.alongRows() && (pass.length > 8 || pass.width() < 8); }

    /// How many short rows with no gap between them are taken as one, to fill the vectors.
    static Index joined(Pass<N> const& pass) {
        bool const dense = pass.from[N - 1] == 1 && pass.stride == pass.width();
        Index rows = 1;
        while (dense && 2 * rows * pass.width() <= room / 32 && 16 * rows <= pass.length) {
            rows *= 2;
        }
        return rows;
    }

    static Index stripWidth(Pass<N> const& pass) {
        Index const most = byRows(pass) ? 4096 / pass.chunk : pass.alongRows() ? room / 16 : room;
        return ceilDiv(pass.width(), ceilDiv(pass.width(), greater<Index>(most, 1)));
    }

    static Index tasks(Pass<N> const& pass) {
        return pass.outputs() / pass.width() * pass.chunks * ceilDiv(pass.width(), stripWidth(pass));
    }

    static void plan(Pass<N>& pass, Index threads) {
        Index const unit = byRows(pass) ? 64 : 4 * joined(pass);
        Index most = 64 * unit;
        pass.cut(most, unit);
        while (threads > 1 && tasks(pass) < 4 * threads && most > 4 * unit && most * stripWidth(pass) > 8192) {
            most /= 2;
            pass.cut(most, unit);
        }
        pass.chunk = lesser(pass.chunk, pass.length);
    }

    FERRY_DETAIL_HOT_LOOP void operator()(Index first, Index last) const {
        Index const width = stripWidth(pass);
        Index const strips = ceilDiv(pass.width(), width);
        // In the order of memory: the chunks of a row follow each other, and else the strips do.
        bool const rows = byRows(pass);
        Index const inner = rows ? pass.chunks : strips;
        Index const outer = rows ? strips : pass.chunks;
        for (Index task = first; task < last; ++task) {
            Index const chunk = rows ? task % inner : task / inner % outer;
            Index const column = (rows ? task / inner % outer : task % inner) * width;
            Index const output = task / inner / outer * pass.width() + column;
            T* const to = dst + pass.distance(output, pass.to) + chunk * pass.chunkStride;
            E const* const from = src + pass.distance(output, pass.from) + chunk * pass.chunk * pass.stride;
            Index const count = lesser(width, pass.width() - column);
            if (rows) {
                sumRows(to, from, count, pass.termsOf(chunk));
            } else {
                sumColumns(to, from, count, pass.termsOf(chunk));
            }
        }
    }

private:
    void sumRows(T* to, E const* from, Index count, Index terms) const {
        for (Index j = 0; j < count; ++j) {
            E const* const row = from + j * pass.from[N - 1];
            T sum = static_cast<T>(*row);
            Index k = 1;
            if (chains > 1 && pass.stride == 1 && terms >= chains) {
                k = terms / chains * chains;
                sum = inChains(row, k);
            }
            for (; k + 4 <= terms; k += 4) {
                sum = op(sum, detail::combineRun<T, 4>(row + k * pass.stride, pass.stride, op));
            }
            for (; k < terms; ++k) {
                sum = op(sum, static_cast<T>(row[k * pass.stride]));
            }
            to[j * pass.to[N - 1]] = pass.chunks == 1 ? op(init, sum) : sum;
        }
    }

    T inChains(E const* row, Index terms) const {
        T chain[chains];
        FERRY_DETAIL_ROLLED_ON_HOST
        for (Index c = 0; c < chains; ++c) {
            chain[c] = static_cast<T>(row[c]);
        }
        for (Index k = chains; k < terms; k += chains) {
            FERRY_DETAIL_ROLLED_ON_HOST
            for (Index c = 0; c < chains; ++c) {
                chain[c] = op(chain[c], static_cast<T>(row[k + c]));
            }
        }
        return halve<chains / 2>(chain);
    }

    template <Index Half>
    T halve(T* chain) const {
        if constexpr (Half == 0) {
            return chain[0];
        } else {
            FERRY_DETAIL_ROLLED_ON_HOST
            for (Index c = 0; c < Half; ++c) {
                chain[c] = op(chain[c], chain[c + Half]);
            }
            return halve<Half / 2>(chain);
        }
    }

    void sumColumns(T* to, E const* from, Index count, Index terms) const {
        alignas(64) alignas(T) T sums[room];
        Index rows = joined(pass);
        rows = terms < rows ? 1 : rows;
        Index const whole = terms / rows;
        if (pass.from[N - 1] == 1) {
            addRows(sums, from, count * rows, 1, whole, pass.stride * rows);
        } else if (!sumTuples<2>(sums, from, count, terms) && !sumTuples<3>(sums, from, count, terms) &&
                   !sumTuples<4>(sums, from, count, terms)) {
            addRows(sums, from, count, pass.from[N - 1], whole, pass.stride);
        }
        for (Index j = 0; j < terms % rows * count; ++j) {
            sums[j] = op(sums[j], static_cast<T>(from[whole * rows * count + j]));
        }
        while ((rows /= 2) != 0) {
            for (Index j = 0; j < rows * count; ++j) {
                sums[j] = op(sums[j], sums[j + rows * count]);
            }
        }
        bool const last = pass.chunks == 1;
        T const start = init;
        for (Index j = 0, step = pass.to[N - 1]; j < count; ++j) {
            to[j * step] = last ? op(start, sums[j]) : sums[j];
        }
    }

    /// Sums dense rows of `Length`, if that is what they are. They vectorise only where the compiler knows it.
    template <int Length>
    FERRY_DETAIL_INLINE bool sumTuples(T* sums, E const* from, Index count, Index terms) const {
        bool const dense = chains > 1 && terms == Length && pass.stride == 1 && pass.from[N - 1] == Length;
        if (dense) {
            addRuns<Length, true>(sums, from, count, Length, 1);
        }
        return dense;
    }

    FERRY_DETAIL_INLINE void addRows(T* sums, E const* from, Index count, Index step, Index rows, Index stride) const {
        Index k = rows >= 4 ? 4 : 1;
        if (rows >= 4) {
            addRuns<4, true>(sums, from, count, step, stride);
        } else {
            addRuns<1, true>(sums, from, count, step, stride);
        }
        for (; k + 4 <= rows; k += 4) {
            addRuns<4, false>(sums, from + k * stride, count, step, stride);
        }
        for (; k < rows; ++k) {
            addRuns<1, false>(sums, from + k * stride, count, step, stride);
        }
    }

    template <int Rows, bool First>
    FERRY_DETAIL_INLINE void addRuns(T* sums, E const* from, Index count, Index step, Index stride) const {
        FERRY_DETAIL_INDEPENDENT
        for (Index j = 0; j < count; ++j) {
            T const run = detail::combineRun<T, Rows>(from + j * step, stride, op);
            sums[j] = First ? run : op(sums[j], run);
        }
    }
};

} // namespace cpu

template <cpu::RunsOnHost Executor>
struct ReduceAlongOf<Executor> {
    template <class T, class E, int N, class Op>
    static void run(backend::Target const& target, Scratch& scratch, T* dst, E const* src, Pass<N> const& whole,
                    T const& init, Op const& op) {
        auto const plan = [&]<class S>(Pass<N>& pass, S const* /*terms*/) {
            cpu::StripsAlong<T, S, N, Op>::plan(pass, target.driver.properties.processors);
            return pass.alongRows();
        };
        detail::inPasses(scratch, dst, src, whole, plan, [&]<class S>(T* sums, S const* terms, Pass<N> const& pass) {
            using Strips = cpu::StripsAlong<T, S, N, Op>;
            Strips const strips{sums, terms, pass, init, op};
            target.driver.parallelFor(Strips::tasks(pass),
                                      backend::Loop(strips, detail::costOf<Strips>(pass.outputs() * pass.length)));
        });
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_HOST_PRAGMAS
