// Copies and fills of images.
#pragma once

#include <ferry/image/image.hpp>
#include <ferry/memory/copy.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

template <class T, int Rank, class Acc>
ImageView<T, Rank, Acc> asImageView(ImageView<T, Rank, Acc> const& image);

template <class I>
concept ImageLike = requires(I const& image) { detail::asImageView(image); };

template <ImageLike I>
struct OperandTraits<I> {
    using Element = typename std::remove_cvref_t<I>::Element;
    static constexpr int rank = std::remove_cvref_t<I>::rank;
};

/// A side of a copy: linear memory, or else a region of `array`.
struct ImageSide {
    Region region;
    Ref<Allocation> allocation;
    NativeArray* array = nullptr;
    Vec<3> offset{};
};

template <class R>
ImageSide imageSide(Submission& submission, R&& operand, bool onHost) {
    if constexpr (ImageLike<R>) {
        auto const& parts = Internals::of<decltype(detail::asImageView(operand))>(operand);
        return {BoundOf<R>{parts.memory, parts.allocation}, parts.allocation, parts.array, padded(parts.offset, 0)};
    } else {
        auto const bound = detail::bindOperand(submission, std::forward<R>(operand), onHost);
        return {bound, bound.allocation};
    }
}

inline Vec<3> extentOf(Region const& region) {
    Vec<3> extent = Vec<3>::all(1);
    for (int d = 0; d < region.extent.rank(); ++d) {
        extent[3 - region.extent.rank() + d] = region.extent[d];
    }
    return extent;
}

/// One native copy. It is a host step where the stream is another device's, or the memory is ordinary host memory.
class ArrayCopy final : public Operation {
public:
    ArrayCopy(backend::Driver& queueDevice, ImageSide const& to, ImageSide const& from)
        : device_(*(to.array != nullptr ? to : from).allocation->place.driver), to_{to.array, to.offset, to.region.box},
          from_{from.array, from.offset, from.region.box}, extent_(extentOf(to.region)) {
        hostStep = &queueDevice != &device_ || to.region.place().kind == MemoryKind::host ||
                   from.region.place().kind == MemoryKind::host;
    }

    void run(backend::Target const& target) override {
        Ref<Stream> const stream = hostStep ? device_.streams->createStream() : target.stream;
        copyOn(*stream);
        if (hostStep) {
            stream->wait();
        }
    }

    bool canIssue(backend::Target const& target) override {
        return !hostStep || (&target.driver == &device_ && !target.stream->captured() && target.stream->idle());
    }

    void issue(backend::Target const& target) override { copyOn(*target.stream); }
    bool needsDriver() const override { return true; }

private:
    void copyOn(Stream& stream) const {
        (to_.array != nullptr ? to_.array : from_.array)->copy(stream, to_, from_, extent_);
    }

    backend::Driver& device_;
    NativeArray::Side to_;
    NativeArray::Side from_;
    Vec<3> extent_;
};

/// Whether one native call does the copy between `image`, which has an array, and `other`.
FERRY_DETAIL_OUTLINE inline bool copiesDirectly(QueueState const& queue, ImageSide const& image,
                                                ImageSide const& other) {
    Place const place = other.region.place();
    backend::Driver const* const device = image.allocation->place.driver;
    if (other.array != nullptr) {
        return place.driver == device;
    }
    Box const& box = other.region.box;
    Index const pitch = box.rank > 0 ? box.stride[box.rank - 1] : box.rowBytes;
    bool const regular = pitch >= box.rowBytes && pitch < 0x7FFFFFFF &&
                         (box.rank < 2 || (box.stride[0] % pitch == 0 && box.stride[0] >= pitch * box.extent[1]));
    if (place.kind == MemoryKind::host) { // larger ones are faster staged
        return regular && box.bytes() <= Index{1} << 20 && !queue.shared();
    }
    return regular && (place.kind == MemoryKind::device ? place.driver == device
                                                        : place.driver->accelerator() == device->accelerator());
}

FERRY_DETAIL_OUTLINE inline Work arrayCopy(Submission const& submission, ImageSide const& to, ImageSide const& from) {
    Work work = submission.part(new ArrayCopy(submission.queue.driver, to, from));
    for (ImageSide const* side : {&to, &from}) {
        work.accesses.push({side->allocation.get(), side->array != nullptr ? Box{} : side->region.box,
                            side == &to ? Access::Kind::writes : Access::Kind::reads});
    }
    return work;
}

/// Linear memory on the device of `image`, to stand between it and what it cannot be copied to directly.
FERRY_DETAIL_OUTLINE inline ImageSide goBetween(Submission& submission, ImageSide const& image) {
    ImageSide side{image.region, allocateBytes(image.allocation->place, &submission.queue,
                                               {Vec{image.region.box.bytes()}, 1, 1, image.allocation->label,
                                                submission.caption.verb})};
    side.region.allocation = side.allocation.get();
    side.region.box = image.region.box.packedAt(side.allocation->box.data);
    return side;
}

/// Runs `write(region)`, which puts the contents of `to` into linear memory, and moves them on where `to` has an array.
template <class Write>
void writeImage(Submission& submission, ImageSide const& to, Write const& write) {
    if (to.array == nullptr) {
        write(to.region);
        return;
    }
    ImageSide const linear = goBetween(submission, to);
    submission.after.push(arrayCopy(submission, to, linear));
    write(linear.region);
}

FERRY_DETAIL_OUTLINE inline void submitImageCopy(Submission& submission, ImageSide const& to, ImageSide const& from) {
    requireEqualExtents("memcpy", to.region, from.region);
    if (to.region.box.bytes() == 0) {
        return;
    }
    Vec<3> const extent = extentOf(to.region);
    if (to.array != nullptr && to.array == from.array && isBelow(to.offset, from.offset + extent) &&
        isBelow(from.offset, to.offset + extent)) {
        fail(ErrorCode::invalidArgument,
             "memcpy: the source and the destination, of extent %s, overlap in %s; go through another image",
             to.region.extent.text(), Resource::describe(to.allocation.get()).c_str());
    }
    if (to.array != nullptr ? copiesDirectly(submission.queue, to, from)
                            : from.array != nullptr && copiesDirectly(submission.queue, from, to)) {
        Work direct = arrayCopy(submission, to, from);
        submission.work.accesses = std::move(direct.accesses);
        submission.work.copies = 1;
        submission.work.bytesCopied = to.region.box.bytes();
        submission.submit(direct.operation);
        return;
    }
    ImageSide const source = from.array != nullptr ? goBetween(submission, from) : from;
    if (from.array != nullptr) {
        submission.before.push(arrayCopy(submission, source, from));
    }
    writeImage(submission, to, [&](Region const& region) { submitCopy(submission, region, source.region); });
}

} // namespace detail

/// An image or a region of one, or any other `Operand`.
template <class R>
concept ImageOperand = detail::ImageLike<R> || Operand<R>;

/// Copies to, from or between images, on any devices, in the order of `queue`. Throws `Error`, with nothing written,
/// where the extents differ or the two overlap.
template <Accelerator Acc, ImageOperand Dst, ImageOperand Src>
    requires(detail::ImageLike<Dst> || detail::ImageLike<Src>)
void memcpy(Queue<Acc> const& queue, Dst&& dst, Src&& src, detail::Location where = detail::Location::current()) {
    if constexpr (detail::copyable<Dst, Src>()) {
        detail::Submission submission(detail::Internals::of(queue), "memcpy", where);
        detail::ImageSide const to = detail::imageSide(submission, std::forward<Dst>(dst), Acc::usesHostMemory);
        detail::submitImageCopy(submission, to,
                                detail::imageSide(submission, std::forward<Src>(src), Acc::usesHostMemory));
    }
}

/// Sets every texel of `dst` to `value`, in the order of `queue`. Throws `Error` where the texels are integers that
/// cannot hold it.
template <Accelerator Acc, class T, int Rank, Accelerator Owner>
void fill(Queue<Acc> const& queue, ImageView<T, Rank, Owner> const& dst, detail::Exact<T> const& value,
          detail::Location where = detail::Location::current()) {
    static_assert(!std::is_const_v<T>, "ferry: fill needs writable texels; these are const");
    auto const& element = detail::exactValue(value, "fill");
    detail::Submission submission(detail::Internals::of(queue), "fill", where);
    if (dst.size() != 0) {
        detail::writeImage(submission, detail::imageSide(submission, dst, false), [&](detail::Region const& region) {
            detail::submitFill(submission, region, detail::patternOf(element));
        });
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
