// Optional: texture units, and images in the layout that they need.
#pragma once

#include <ferry/contract/stream.hpp>
#include <ferry/core/texel.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// An image in a GPU's opaque layout. Positions and extents have rank 3, with unused leading dimensions 0 and 1.
class NativeArray : public Counted {
public:
    /// A region of an array, or else linear memory that the stream can copy, with one dimension for each of the image.
    struct Side {
        NativeArray const* array = nullptr;
        Vec<3> offset;
        Box box{};
    };

    /// Enqueues a copy of which this array is one side.
    virtual void copy(Stream& stream, Side const& to, Side const& from, Vec<3> const& extent) const = 0;
    virtual std::uint64_t surface() = 0;
    virtual std::uint64_t texture(Sampler const& sampler, bool normalisedTexels) = 0;
    virtual void* native() const = 0;
};

class ImageUnits {
public:
    /// Null where there is no memory left.
    virtual Ref<NativeArray> createArray(TexelFormat const& format, int rank, Vec<3> const& extent) = 0;

protected:
    ~ImageUnits() = default;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
