// Which memory a large forEach is likely to sweep through, as its first index rises. That is a guess from the shapes of
// its arrays. A wrong one costs a trial of backend/gpu/read_ahead.hpp, and no result.
#pragma once

#include <ferry/backend/gpu/launch_shape.hpp>
#include <ferry/contract/work.hpp>

#include <bit>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu {

/// An array, or one layer of an array such as `velocity(component, z, y, x)`.
struct Sweep {
    std::byte const* start;
    Index bytes;
    Index halo; // how many of them lie in planes beyond the number that the loop has
};

/// Kernels with more have enough loads in flight anyway.
inline constexpr int mostSweeps = 16;

#if !FERRY_DETAIL_NVCC_DEVICE_PASS
class Sweeps : public Counted {
public:
    /// A launch with less is short, and may find it all in the cache.
    static constexpr Index leastBytes = Index{48} << 20;

    /// Of a loop with this `length` in its first dimension; or null.
    FERRY_DETAIL_OUTLINE static Ref<Counted> of(Work const& work, Index positions, Index length) {
        Index total = 0;
        for (Access const& access : work.accesses) {
            total += access.box.bytes();
        }
        if (total < leastBytes) {
            return {};
        }
        auto* const found = new Sweeps;
        Ref<Counted> const kept = found;
        for (int pass = 0; pass < 2; ++pass) {
            found->inputs_ = found->count_;
            for (Access const& access : work.accesses) {
                if ((access.kind == Access::Kind::reads) == (pass == 0) && found->counts(access, positions)) {
                    found->owner_ = access.resource->place.driver;
                    found->add(access.box, length);
                }
            }
        }
        Index swept = 0;
        for (int i = 0; i < found->count_; ++i) {
            swept += found->sweeps_[i].bytes;
        }
        found->weight_ = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(swept / positions + 1)));
        return found->count_ != 0 ? kept : Ref<Counted>{};
    }

    /// Those of an operation, unless they lie on another device than it runs on.
    FERRY_DETAIL_INLINE static Sweeps const* at(backend::Target const& target) {
        auto const* const found = static_cast<Sweeps const*>(target.survey);
        return found != nullptr && found->owner_ == &target.driver ? found : nullptr;
    }

    /// Launches that sweep about as many bytes for each position have the same, which is not 0.
    int weight() const { return weight_; }

    /// The one name for what reads the same sweeps as `which`, or all where that reads none.
    Ahead meant(Ahead which) const { return inputs_ == 0 ? Ahead::all : inputs_ == count_ ? Ahead::inputs : which; }

    /// The inputs come first.
    int count(Ahead which) const { return which == Ahead::all ? count_ : which == Ahead::inputs ? inputs_ : 0; }
    Sweep const& operator[](int i) const { return sweeps_[i]; }

private:
    /// Only one device's own memory counts, since reading managed memory could move it. Nor may a gap be unmapped.
    bool counts(Access const& access, Index positions) const {
        Box const& box = access.box;
        if (access.resource == nullptr || access.resource->place.kind != MemoryKind::device ||
            (owner_ != nullptr && access.resource->place.driver != owner_) || box.bytes() < positions / 2 ||
            box.low() != reinterpret_cast<std::uintptr_t>(box.data)) {
            return false;
        }
        Index const gaps = static_cast<Index>(box.high() - box.low()) - box.bytes();
        return gaps == 0 || (access.resource->nameless && gaps > 0 && gaps < box.bytes() / 4);
    }

    /// Leading dimensions that are much shorter than the loop's first are layers.
    void add(Box const& box, Index length) {
        int d = 0;
        Index layers = 1;
        for (; d < box.rank && 2 * box.extent[d] <= length && layers <= mostSweeps; ++d) {
            layers *= box.extent[d];
        }
        for (int i = 0; i < count_; ++i) { // an Array is noted each time that it is copied
            layers = sweeps_[i].start == box.data ? 0 : layers;
        }
        if (count_ + layers > mostSweeps) {
            return;
        }
        Index bytes = box.rowBytes;
        Index rows = 1;
        for (int inner = d; inner < box.rank; ++inner) {
            bytes += (box.extent[inner] - 1) * box.stride[inner];
            rows *= box.extent[inner];
        }
        Index const beyond = d < box.rank ? box.extent[d] - length : 0;
        for (Index layer = 0; layer < layers; ++layer) {
            sweeps_[count_++] = {box.row(layer * rows), bytes,
                                 beyond > 0 && beyond <= widestHalo ? beyond * box.stride[d] : 0};
        }
    }

    static constexpr Index widestHalo = 32;

    backend::Driver const* owner_ = nullptr;
    Sweep sweeps_[mostSweeps];
    int count_ = 0;
    int inputs_ = 0;
    int weight_ = 0;
};
#endif

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
FERRY_DETAIL_END_BOOKKEEPING
