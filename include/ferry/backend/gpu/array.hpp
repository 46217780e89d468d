// Images in the GPU's own layout, with their texture and surface objects.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU_HOST
#include <ferry/backend/gpu/stream.hpp>
#include <ferry/contract/images.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

class GpuArray final : public NativeArray {
public:
    FERRY_DETAIL_OUTLINE static Ref<NativeArray> create(Opening const& opening, TexelFormat const& format, int rank,
                                                        Vec<3> const& extent) {
        OutsideCapture const scope(opening.device);
        scope.require();
        int const bits = 8 * format.channelBytes;
        FERRY_DETAIL_API(ChannelFormatDesc)
        const channels{bits, format.channels > 1 ? bits : 0, format.channels > 2 ? bits : 0,
                       format.channels > 2 ? bits : 0,
                       format.kind == TexelFormat::Kind::floating        ? FERRY_DETAIL_API(ChannelFormatKindFloat)
                       : format.kind == TexelFormat::Kind::signedInteger ? FERRY_DETAIL_API(ChannelFormatKindSigned)
                                                                         : FERRY_DETAIL_API(ChannelFormatKindUnsigned)};
        Ref<GpuArray> const array = new GpuArray(opening, format.bytes());
        Status const status = FERRY_DETAIL_API(Malloc3DArray)(
            &array->raw_, &channels, {size(extent[2]), rank > 1 ? size(extent[1]) : 0, rank > 2 ? size(extent[0]) : 0},
            FERRY_DETAIL_API(ArraySurfaceLoadStore));
        if (status == Api::outOfMemory && !succeeded(status)) {
            return {};
        }
        check(status, "Malloc3DArray");
        return array;
    }

    FERRY_DETAIL_OUTLINE ~GpuArray() override {
        if (opening_.gone()) {
            return;
        }
        OutsideCapture const scope(opening_.device);
        for (auto const object : textures_) {
            if (object != Texture{}) {
                succeeded(FERRY_DETAIL_API(DestroyTextureObject)(object));
            }
        }
        if (surface_ != Surface{}) {
            succeeded(FERRY_DETAIL_API(DestroySurfaceObject)(surface_));
        }
        succeeded(FERRY_DETAIL_API(FreeArray)(raw_));
    }

    // Always the 3-D call: the one for rank 1 has no stream, and is out of order.
    FERRY_DETAIL_OUTLINE void copy(Stream& stream, Side const& to, Side const& from,
                                   Vec<3> const& extent) const override {
        FERRY_DETAIL_API(Memcpy3DParms) all{};
        describe(to, extent, all.dstArray, all.dstPos, all.dstPtr);
        describe(from, extent, all.srcArray, all.srcPos, all.srcPtr);
        all.extent = {size(extent[2]), size(extent[1]), size(extent[0])};
        all.kind = static_cast<decltype(all.kind)>(FERRY_DETAIL_API(MemcpyDefault));
        OnDevice const scope(opening_.device);
        FERRY_DETAIL_CALL(Memcpy3DAsync, &all, rawStream(stream));
    }

    FERRY_DETAIL_OUTLINE std::uint64_t surface() override {
        opening_.require();
        Lock const lock(mutex_);
        if (surface_ == Surface{}) {
            OutsideCapture const scope(opening_.device);
            auto const source = resource();
            FERRY_DETAIL_CALL(CreateSurfaceObject, &surface_, &source);
        }
        return bitCast<std::uint64_t>(surface_);
    }

    FERRY_DETAIL_OUTLINE std::uint64_t texture(Sampler const& sampler, bool normalisedTexels) override {
        opening_.require();
        bool const linear = sampler.filter == Filter::linear;
        Lock const lock(mutex_);
        Texture& object = textures_[8 * static_cast<int>(sampler.address) + (linear ? 4 : 0) +
                                    (sampler.normalised ? 2 : 0) + (normalisedTexels ? 1 : 0)];
        if (object == Texture{}) {
            OutsideCapture const scope(opening_.device);
            FERRY_DETAIL_API(TextureDesc) how{};
            for (auto& mode : how.addressMode) {
                mode = sampler.address == Address::clamp    ? FERRY_DETAIL_API(AddressModeClamp)
                       : sampler.address == Address::border ? FERRY_DETAIL_API(AddressModeBorder)
                       : sampler.address == Address::wrap   ? FERRY_DETAIL_API(AddressModeWrap)
                                                            : FERRY_DETAIL_API(AddressModeMirror);
            }
            how.filterMode = linear ? FERRY_DETAIL_API(FilterModeLinear) : FERRY_DETAIL_API(FilterModePoint);
            how.readMode =
                normalisedTexels ? FERRY_DETAIL_API(ReadModeNormalizedFloat) : FERRY_DETAIL_API(ReadModeElementType);
            how.normalizedCoords = sampler.normalised ? 1 : 0;
            auto const source = resource();
            FERRY_DETAIL_CALL(CreateTextureObject, &object, &source, &how, nullptr);
        }
        return bitCast<std::uint64_t>(object);
    }

    void* native() const override {
        opening_.require();
        return raw_;
    }

private:
    using Texture = FERRY_DETAIL_API(TextureObject_t);
    using Surface = FERRY_DETAIL_API(SurfaceObject_t);
    using Raw = FERRY_DETAIL_API(Array_t);

    GpuArray(Opening const& opening, Index texelBytes) : opening_(opening), texelBytes_(texelBytes) {}

    static std::size_t size(Index value) { return static_cast<std::size_t>(value); }

    FERRY_DETAIL_OUTLINE void describe(Side const& side, Vec<3> const& extent, Raw& array,
                                       FERRY_DETAIL_API(Pos) & position, FERRY_DETAIL_API(PitchedPtr) & linear) const {
        if (side.array != nullptr) {
            array = static_cast<Raw>(side.array->native());
            position = {size(side.offset[2]), size(side.offset[1]), size(side.offset[0])};
            return;
        }
        Box const& box = side.box;
        Index const pitch = box.rank > 0 ? box.stride[box.rank - 1] : box.rowBytes;
        linear = {box.data, size(pitch), size(pitch / texelBytes_),
                  size(box.rank > 1 ? box.stride[0] / pitch : extent[1])};
    }

    FERRY_DETAIL_API(ResourceDesc) resource() const {
        FERRY_DETAIL_API(ResourceDesc) source{};
        source.resType = FERRY_DETAIL_API(ResourceTypeArray);
        source.res.array.array = raw_;
        return source;
    }

    Opening const& opening_;
    Index texelBytes_;
    Raw raw_ = nullptr;
    Mutex mutex_{locks::driverObject};
    Surface surface_{};
    Texture textures_[32]{};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_BOOKKEEPING
#endif
