// Images: memory laid out for sampling.
#pragma once

#include <ferry/contract/images.hpp>
#include <ferry/core/scalar.hpp>
#include <ferry/image/texels.hpp>
#include <ferry/kernel/argument.hpp>
#include <ferry/memory/adopt.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

template <class T>
constexpr bool isTexel() {
    using Traits = TexelTraits<T>;
    using Channel = typename Traits::Channel;
    return (Traits::channels == 1 || Traits::channels == 2 || Traits::channels == 4) &&
           (std::same_as<Channel, float> ||
            (std::integral<Channel> && !std::same_as<Channel, bool> && sizeof(Channel) <= 4));
}

template <class T>
constexpr TexelFormat formatOf() {
    using Channel = typename TexelTraits<std::remove_const_t<T>>::Channel;
    return {Floating<Channel> ? TexelFormat::Kind::floating
            : Signed<Channel> ? TexelFormat::Kind::signedInteger
                              : TexelFormat::Kind::unsignedInteger,
            sizeof(Channel), TexelTraits<std::remove_const_t<T>>::channels};
}

template <int Rank>
Vec<3> padded(Vec<Rank> const& vec, Index filler) {
    Vec<3> result = Vec<3>::all(filler);
    for (int d = 0; d < Rank; ++d) {
        result[3 - Rank + d] = vec[d];
    }
    return result;
}

/// A region of an image. With an array, `memory` has an extent and no address.
template <class T, int Rank>
struct ImageParts {
    Span<T, Rank> memory;
    Allocation* allocation = nullptr;
    NativeArray* array = nullptr;
    Vec<Rank> offset;

    /// Declares the region as an argument of a kernel.
    template <class Acc, class Owner>
    void track(Submission& submission) const {
        static_assert(std::same_as<Acc, Owner> || (Acc::usesHostMemory && Owner::usesHostMemory),
                      "ferry: this image is out of reach where the work runs; memcpy it to a buffer or an image there");
        if (array == nullptr) {
            submission.argument(allocation, detail::boxOf(memory), accessTo<T>, Acc::usesHostMemory);
            return;
        }
        if (allocation->place.driver != &submission.queue.driver) {
            requireSameState(*allocation->place.driver, submission.queue.driver);
            fail(ErrorCode::wrongDevice, "%s: %s cannot reach the image %s; memcpy it to an image there",
                 submission.caption.verb, submission.queue.driver.title(), Resource::describe(allocation).c_str());
        }
        submission.work.accesses.push({allocation, {}});
    }
};

/// Lets tests run on a GPU with texture units what one without them runs.
FERRY_DETAIL_STATE inline Atomic<bool> softwareImagesOnly{false};

} // namespace detail

/// A region of an image. It owns nothing, and is valid while its image lives. Kernels get it as an `ImageSpan`.
template <class T, int Rank, Accelerator Acc>
class ImageView : public detail::SelfConverting {
    static_assert(detail::isTexel<std::remove_const_t<T>>(),
                  "ferry: a texel is an 8-, 16- or 32-bit integer or a float, or a Texel<Channel, 2> or "
                  "Texel<Channel, 4> of those: 1, 2 or 4 channels");
    static_assert(Rank <= 3, "ferry: images have rank 1, 2 or 3; use a buffer for more");

public:
    /// The texel type, with its const.
    using Element = T;
    /// The number of dimensions.
    static constexpr int rank = Rank;

    /// Empty.
    ImageView() = default;
    /// The same region.
    ImageView(ImageView const& other) noexcept : parts_(other.parts_) {} // NOLINT(*-equals-default): as for a View
    /// Becomes the same region.
    ImageView& operator=(ImageView const&) = default;

    /// Adds const to the texels.
    template <detail::AddsConst<T> U>
    ImageView(ImageView<U, Rank, Acc> const& other)
        : parts_{other.parts_.memory, other.parts_.allocation, other.parts_.array, other.parts_.offset} {}

    /// The number of texels in each dimension.
    Vec<Rank> extent() const { return parts_.memory.extent(); }
    /// The number of texels.
    Index size() const { return parts_.memory.size(); }
    /// The name that errors give the image.
    std::string label() const { return parts_.allocation != nullptr ? parts_.allocation->label : std::string(); }

    /// The device that the image belongs to.
    Device<Acc> device() const {
        return parts_.allocation == nullptr || Acc::usesHostMemory
                   ? Device<Acc>{}
                   : detail::Internals::make<Device<Acc>>(*parts_.allocation->place.driver);
    }

    /// The native array of the whole image, or null where the device keeps images in plain memory.
    NativeImage<Acc> native() const {
        return static_cast<NativeImage<Acc>>(parts_.array != nullptr ? parts_.array->native() : nullptr);
    }

    /// The box of `extent` texels from `offset` on. Throws `Error` where that is not inside.
    ImageView subView(Vec<Rank> const& offset, Vec<Rank> const& extent) const {
        detail::checkRegion("subView", offset, extent, this->extent(), parts_.allocation);
        ImageView result = *this;
        bool const addressed = parts_.array == nullptr && extent.product() != 0;
        result.parts_.memory = {addressed ? &parts_.memory[offset] : nullptr, extent, parts_.memory.strides()};
        result.parts_.offset += offset;
        return result;
    }

    /// \cond
    template <class Where>
    ImageSpan<T, Rank> convert(detail::Submission& submission) const {
        parts_.template track<Where, Acc>(submission);
        return {parts_.memory, parts_.array != nullptr ? parts_.array->surface() : 0, parts_.offset};
    }

protected:
    explicit ImageView(detail::ImageParts<T, Rank> const& parts) : parts_(parts) {}
    /// \endcond

private:
    friend detail::Internals;
    template <class, int, Accelerator>
    friend class ImageView;
    detail::ImageParts<T, Rank> const& internals() const { return parts_; }

    detail::ImageParts<T, Rank> parts_;
};

/// Shares ownership of an image. Dropping it is safe whatever is queued.
template <class T, int Rank, Accelerator Acc>
class Image : public ImageView<T, Rank, Acc> {
public:
    /// Empty.
    Image() = default;
    /// Shares the image. There is no move, so a handle never points to an image that it does not keep.
    Image(Image const&) = default;
    /// Drops this image, and shares the other.
    Image& operator=(Image const&) = default;

private:
    friend detail::Internals;
    Image(detail::Internals /*key*/, detail::ImageParts<T, Rank> const& parts)
        : ImageView<T, Rank, Acc>(parts), handle_(parts.allocation) {}

    detail::AllocationHandle handle_;
};

/// An uninitialised image, which any queue can use at once. Throws `Error` for an extent past the device's limit.
template <class T, Accelerator Acc, Extent E>
Image<T, detail::rankOf<E>, Acc> allocateImage(Device<Acc> const& device, E const& extent,
                                               std::string_view label = {}) {
    constexpr int rank = Image<T, detail::rankOf<E>, Acc>::rank;
    backend::Driver& driver = detail::Internals::of(device);
    Vec<rank> const shape = extent;
    Index const bytes = detail::checkedProduct("allocateImage", shape, sizeof(T));
    Index const limit = driver.properties.maxImageSide[rank - 1];
    if (!detail::isBelow(shape, Vec<rank>::all(limit + 1))) {
        detail::fail(ErrorCode::limitExceeded, "allocateImage: the extent %s exceeds the limit of %lld a side on %s",
                     detail::AnyVec(shape).text(), static_cast<long long>(limit), driver.title());
    }
    detail::Place const place = detail::placeOf<DeviceMemory<Acc>, Acc>(driver);
    detail::ImageUnits* const units = driver.hasStreams() ? driver.streams->imageUnits() : nullptr;
    if (bytes == 0 || units == nullptr || detail::softwareImagesOnly) {
        auto const memory = detail::allocateBound<T>(place, nullptr, shape, label, "allocateImage", {});
        return detail::Internals::make<Image<T, rank, Acc>>(
            detail::ImageParts<T, rank>{memory.span, memory.allocation.get(), nullptr, {}});
    }
    auto const create = [&] { return units->createArray(detail::formatOf<T>(), rank, detail::padded(shape, 1)); };
    detail::beforeNewMemory(place);
    detail::Ref<detail::NativeArray> array = create();
    if (!array && static_cast<std::size_t>(bytes) <= driver.properties.memoryBytes) {
        detail::trimPoolsOn(driver);
        array = create();
    }
    if (!array && static_cast<std::size_t>(bytes) <= driver.properties.memoryBytes) {
        detail::awaitDroppedOn(driver, static_cast<std::size_t>(bytes));
        array = create();
    }
    if (!array) {
        detail::fail(ErrorCode::outOfMemory, "allocateImage: out of memory on %s for %lld bytes (extent %s)",
                     driver.title(), static_cast<long long>(bytes), detail::AnyVec(shape).text());
    }
    ++detail::processTotals.allocations;
    detail::Ref<detail::Allocation> const allocation = new detail::Allocation(
        detail::boxOf(nullptr, bytes), place, new detail::ForeignStorage(driver, array, bytes, detail::FreedBy::ferry));
    allocation->owned = false;
    allocation->label = detail::stringOf(label);
    return detail::Internals::make<Image<T, rank, Acc>>(
        detail::ImageParts<T, rank>{{nullptr, shape}, allocation.get(), array.get(), {}});
}

/// The same for an extent in braces.
template <class T, Accelerator Acc, int N>
Image<T, N, Acc> allocateImage(Device<Acc> const& device, detail::Braces<N> const& extent,
                               std::string_view label = {}) {
    return ferry::allocateImage<T>(device, detail::vecOf(extent), label);
}

/// An image with a sampler, as an argument. Kernels get it as a `Texture<T, Rank>`.
template <class T, class Stored, int Rank, Accelerator Acc>
class Sampled : public detail::SelfConverting {
public:
    /// \cond
    Sampled(Image<Stored, Rank, Acc> const& image, Sampler const& sampler) : image_(image), sampler_(sampler) {
        auto const refuse = [&](char const* why) {
            detail::fail(ErrorCode::invalidArgument, "sampled: %s: %s",
                         detail::Resource::describe(detail::Internals::of<Whole>(image).allocation).c_str(), why);
        };
        if (image.size() == 0) {
            refuse("an empty image has nothing to sample");
        }
        if (!sampler.normalised && (sampler.address == Address::wrap || sampler.address == Address::mirror)) {
            refuse("wrap and mirror need normalised coordinates; hardware would clamp instead");
        }
        if (sampler.filter == Filter::linear && detail::formatOf<T>().kind != detail::TexelFormat::Kind::floating) {
            refuse("linear filtering gives floats; use sampledAsFloat for integer texels");
        }
        if (!std::same_as<T, Stored> && detail::formatOf<Stored>().channelBytes == 4) {
            refuse("only 8- and 16-bit integers can be read as normalised floats");
        }
    }

    template <class Where>
    Texture<T, Rank> convert(detail::Submission& submission) const {
        ImageView<Stored const, Rank, Acc> const reading = image_;
        auto const& parts = detail::Internals::of(reading);
        parts.template track<Where, Acc>(submission);
        return {parts.memory.data(),
                parts.array != nullptr ? parts.array->texture(sampler_, !std::same_as<T, Stored>) : 0, image_.extent(),
                sampler_, detail::formatOf<Stored>()};
    }
    /// \endcond

private:
    using Whole = ImageView<Stored, Rank, Acc>;
    Image<Stored, Rank, Acc> image_;
    Sampler sampler_;
};

/// `image` as an argument that is sampled in its own type. Throws `Error` for what hardware would silently change:
/// wrap or mirror with plain coordinates, and linear filtering of integers.
template <class T, int Rank, Accelerator Acc>
Sampled<T, T, Rank, Acc> sampled(Image<T, Rank, Acc> const& image, Sampler const& sampler = {}) {
    return {image, sampler};
}

/// The same with float channels: unsigned 8- and 16-bit integers become 0 to 1, and signed ones -1 to 1.
template <class T, int Rank, Accelerator Acc>
Sampled<typename detail::TexelTraits<T>::template With<float>, T, Rank, Acc>
sampledAsFloat(Image<T, Rank, Acc> const& image, Sampler const& sampler = {}) {
    return {image, sampler};
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
