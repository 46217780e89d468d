// A loop whose outputs bypass the caches, and so are not read before they are overwritten. It is the ordinary second
// copy, and runs in batches, with the pointers of the outputs moved so that their elements land in small buffers.
#pragma once

#include <ferry/backend/cpu/outputs.hpp>

#include <new>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// The positions that are to run next. It offers the pointers for them in `slots`.
class Batches {
public:
    Index first;
    Index last;

    /// Without memory for the buffers, one batch has all positions, and `slots` stay as they are.
    FERRY_DETAIL_OUTLINE Batches(Outputs const& outputs, Rebinding::Slot* slots, Index begin, Index end)
        : first(begin), last(end), outputs_(&outputs), slots_(slots), end_(end), runEnd_(begin),
          writers_(new(std::nothrow) LineWriter[static_cast<std::size_t>(outputs.count)]) {
        if (writers_ != nullptr) {
            prepare();
        }
    }
    Batches(Batches const&) = delete;
    Batches& operator=(Batches const&) = delete;
    FERRY_DETAIL_INLINE ~Batches() {
        if (writers_ != nullptr) {
            finish();
        }
    }

    /// After a batch has run: moves on, or says that all have.
    FERRY_DETAIL_INLINE bool next() { return writers_ != nullptr && advance(); }

private:
    FERRY_DETAIL_INLINE std::size_t bytes(int k, Index positions) const {
        return static_cast<std::size_t>(positions * outputs_->arrays[k].elementBytes);
    }

    FERRY_DETAIL_INLINE void beginRun() {
        Outputs const& outputs = *outputs_;
        runEnd_ = lesser(end_, first - first % outputs.run + outputs.run);
        Index offsets[Outputs::most] = {};
        Index number = first;
        for (int d = outputs.rank - 1; d >= 0; --d) {
            Index const index = outputs.begin[d] + number % outputs.extent[d];
            number /= outputs.extent[d];
            for (int k = 0; k < outputs.count; ++k) {
                offsets[k] += index * outputs.arrays[k].strides[d];
            }
        }
        for (int k = 0; k < outputs.count; ++k) {
            writers_[k].moveTo(outputs.arrays[k].data + offsets[k], bytes(k, runEnd_ - first));
        }
    }

    FERRY_DETAIL_OUTLINE void prepare() {
        Outputs const& outputs = *outputs_;
        if (first == runEnd_) {
            beginRun();
        }
        last = first + outputs.batch;
        last = runEnd_ - last <= outputs.batch / 2 ? runEnd_ : last - last % outputs.slice;
        for (int k = 0; k < outputs.count; ++k) {
            if (!outputs.arrays[k].takesAnyBits) { // `if (!flag) flag = true` sets only a valid bool
                writers_[k].clear(bytes(k, last - first));
            }
            auto const moved = reinterpret_cast<std::uintptr_t>(outputs.arrays[k].data) + writers_[k].shift();
            // NOLINTNEXTLINE(performance-no-int-to-ptr): it lies outside any object
            slots_[outputs.arrays[k].slot].offered = reinterpret_cast<void*>(moved);
        }
    }

    FERRY_DETAIL_OUTLINE bool advance() {
        for (int k = 0; k < outputs_->count; ++k) {
            writers_[k].advance(bytes(k, last - first));
        }
        first = last;
        if (first < end_) {
            prepare();
        }
        return first < end_;
    }

    FERRY_DETAIL_OUTLINE void finish() {
        for (int k = 0; k < outputs_->count; ++k) {
            writers_[k].finish();
        }
        detail::endStreaming();
        delete[] writers_;
    }

    Outputs const* outputs_;
    Rebinding::Slot* slots_;
    Index end_;
    Index runEnd_;
    LineWriter* writers_; // one for each output; null where they go through the caches
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
FERRY_DETAIL_END_BOOKKEEPING
