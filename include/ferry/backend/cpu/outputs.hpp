// The outputs of a launch that are worth bypassing the caches, and how its positions are then cut.
#pragma once

#include <ferry/backend/cpu/lead.hpp>
#include <ferry/backend/cpu/line_writer.hpp>
#include <ferry/core/range.hpp>
#include <ferry/core/rebinding.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// What is known of the arrays of a kernel, by their slots in a rebinding.
struct ProvenArrays {
    Rebinding::Slot const* slots;
    int count;
    OutputLayout const* layouts;
    std::uint32_t outputs; // a bit for each
};

/// How much a loop may use and still leave its outputs in the caches for the next. The system tells of one last-level
/// cache, but many processors have several, with about 4 MiB for each core.
inline Index cachedBytes(int processors) {
    return lesser(greater<Index>(detail::lastLevelCache(), Index{greater(processors, 8)} << 22), Index{1} << 60) / 4 *
           5;
}

struct Outputs {
    static constexpr int most = 8;

    struct Array {
        int slot;
        std::byte* data;
        Index const* strides;
        Index elementBytes;
        bool takesAnyBits;
    };

    int rank;
    Index begin[maxRank];
    Index extent[maxRank];
    int count;
    Array arrays[most];
    Index run;   // so many positions have consecutive elements in every output
    Index slice; // a batch that ends at a multiple of this is few boxes
    Index batch;

    template <int Rank>
    FERRY_DETAIL_OUTLINE explicit Outputs(Range<Rank> const& range) : rank(Rank) {
        for (int d = 0; d < Rank; ++d) {
            begin[d] = range.begin[d];
            extent[d] = range.end[d] - range.begin[d];
        }
    }

    /// Sets the members from `count` on, or says that no output is to bypass.
    FERRY_DETAIL_OUTLINE bool find(ProvenArrays const& proven, Index cached) {
        count = 0;
        Index all = 0;
        Index written = 0; // at one position
        Index widest = 0;
        for (int slot = 0; slot < proven.count; ++slot) {
            Rebinding::Slot const& array = proven.slots[slot];
            all += greater<Index>(array.bytes, 0);
            if ((proven.outputs >> slot & 1U) != 0 && array.bytes > 0 && count < most) {
                Index const* const strides = proven.layouts[slot].strides;
                Index const elementBytes = strides[rank - 1];
                arrays[count++] = {slot, static_cast<std::byte*>(const_cast<void*>(array.found)), strides, elementBytes,
                                   proven.layouts[slot].takesAnyBits};
                written += elementBytes;
                widest = greater(widest, elementBytes);
            }
        }
        if (count == 0) {
            return false;
        }
        // A range that covers a part of an output is taken to use that part of every array. But far larger ones are
        // likely to be tables or histories, of which it reads little.
        Index const elements = greater<Index>(proven.slots[arrays[0].slot].bytes / arrays[0].elementBytes, 1);
        Index used = lesser(all / elements, 10 * written);
        for (int d = 0; d < rank; ++d) {
            used *= extent[d];
        }
        cut(widest);
        return used > cached && run * widest >= 8 * Index{cacheLine};
    }

private:
    FERRY_DETAIL_INLINE void cut(Index widest) {
        batch = LineWriter::usualBytes / widest / 16 * 16;
        run = 1;
        slice = 1;
        for (int d = rank - 1; d >= 0; --d) {
            for (int k = 0; k < count; ++k) {
                if (arrays[k].strides[d] != run * arrays[k].elementBytes) {
                    return;
                }
            }
            run *= extent[d];
            slice = run <= batch ? run : slice;
        }
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
FERRY_DETAIL_END_BOOKKEEPING
