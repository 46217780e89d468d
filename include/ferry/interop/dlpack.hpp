// Exchange with NumPy, PyTorch and others through DLPack. Include your own dlpack.h: both DLManagedTensor and
// DLManagedTensorVersioned are accepted.
#pragma once

#include <ferry/version.hpp>

#include <ferry/core/hide_macros.hpp>
#ifndef FERRY_DETAIL_REFUSED

#include <ferry/ferry.hpp>
#include <ferry/interop/python_deleters.hpp>

#include <algorithm>
#include <cfloat>

namespace ferry::inline FERRY_DETAIL_ABI {

/// `DLManagedTensor` or `DLManagedTensorVersioned`.
template <class M>
concept ManagedTensor = requires(M& tensor) {
    tensor.dl_tensor.byte_offset;
    tensor.deleter(&tensor);
};

namespace detail {

inline constexpr std::uint64_t dlpackReadOnly = 1;

/// DLPack's floating-point numbers are IEEE's or bfloat16, and fill their bytes. The long double of x86 and POWER is
/// neither.
template <class T>
inline constexpr bool dlpackCarries =
    Arithmetic<T> && (!std::same_as<T, long double> || LDBL_MANT_DIG == 53 || LDBL_MANT_DIG == 113);
template <class T>
inline constexpr bool dlpackCarries<Complex<T>> = std::floating_point<T> && sizeof(T) <= 8;

/// The DLDataTypeCode of `T`.
template <class T>
constexpr int dlpackCode() {
    static_assert(dlpackCarries<T>,
                  "ferry: DLPack carries integers, IEEE floating-point numbers, BFloat16, bool and Complex");
    switch (kindOf<T>) {
    case ScalarKind::signedInteger:
        return 0;
    case ScalarKind::unsignedInteger:
        return 1;
    case ScalarKind::floating:
        return std::same_as<T, BFloat16> ? 4 : 2;
    case ScalarKind::boolean:
        return 6;
    default:
        return 5; // Complex
    }
}

/// An element type as NumPy names it, such as float32.
inline std::string dlpackTypeName(int code, int bits, int lanes) {
    constexpr char const* names[] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
    std::string const name = code == 6 && bits == 8 ? "bool"
                             : code < 7             ? names[code] + std::to_string(bits)
                                                    : "an unknown type of " + std::to_string(bits) + " bits";
    return lanes == 1 ? name : name + "x" + std::to_string(lanes);
}

inline char const* dlpackDeviceName(int type) {
    switch (type) {
    case 1:
        return "CPU";
    case 2:
        return "CUDA";
    case 3:
        return "CUDA pinned";
    case 10:
        return "ROCm";
    case 11:
        return "ROCm pinned";
    case 13:
        return "CUDA managed";
    case 14:
        return "oneAPI";
    default:
        return "other";
    }
}

/// The DLDeviceType of `Space`.
template <class Space>
constexpr int dlpackDevice() {
    using Owner = typename Space::Owner;
    if constexpr (std::same_as<Owner, Sycl>) {
        return 14; // kDLOneAPI, for every kind of its memory
    } else if constexpr (std::same_as<NativeQueue<Owner>, void*>) {
        return Space::hostReachable ? 1 : 12; // kDLCPU, kDLExtDev
    } else if constexpr (std::same_as<NativeQueue<Owner>, NativeQueue<Cuda>>) {
        return Space::kind == MemoryKind::device ? 2 : Space::kind == MemoryKind::managed ? 13 : 3;
    } else {
        return Space::hostReachable ? 11 : 10; // kDLROCMHost, kDLROCM
    }
}

/// Whether a tensor in `Space` has the number of its device, and not 0.
template <class Space>
inline constexpr bool dlpackNumbered = Space::kind == MemoryKind::device || std::same_as<typename Space::Owner, Sycl>;

} // namespace detail

/// A new tensor that shares ownership of `buffer`, until its consumer calls its deleter. Nothing is copied and nothing
/// waits: order the consumer after the queues that write the buffer.
template <ManagedTensor M, class T, int Rank, MemorySpace Space>
M* toDLPack(StridedBuffer<T, Rank, Space> const& buffer) {
    struct Exported {
        M tensor;
        StridedBuffer<T, Rank, Space> owner;
        Vec<Rank> shape;
        Vec<Rank> strides;
    };
    int const device = detail::dlpackNumbered<Space> ? buffer.device().native() : 0;
    detail::Allocation* const allocation = detail::Internals::of<StridedView<T, Rank, Space>>(buffer).allocation;
    detail::Resource::requireLive(allocation);
    auto* const exported = new Exported{{}, buffer, buffer.extent(), buffer.strides()};
    if (allocation != nullptr && allocation->storage) {
        allocation->storage->exported = true;
    }
    M& managed = exported->tensor;
    managed.manager_ctx = exported;
    managed.deleter = [](M* self) { delete static_cast<Exported*>(self->manager_ctx); };
    if constexpr (requires { managed.version; }) {
        managed.version = {1, 0};
        managed.flags = std::is_const_v<T> ? detail::dlpackReadOnly : 0;
    }
    auto& tensor = managed.dl_tensor;
    tensor.data = const_cast<std::remove_const_t<T>*>(buffer.data());
    tensor.device = {static_cast<decltype(tensor.device.device_type)>(detail::dlpackDevice<Space>()), device};
    tensor.ndim = Rank;
    tensor.dtype = {detail::dlpackCode<std::remove_const_t<T>>(), 8 * sizeof(T), 1};
    tensor.shape = &exported->shape[0];
    tensor.strides = &exported->strides[0];
    return &managed;
}

/// The same for a plain buffer.
template <ManagedTensor M, class T, int Rank, MemorySpace Space>
M* toDLPack(Buffer<T, Rank, Space> const& buffer) {
    return ferry::toDLPack<M>(StridedBuffer<T, Rank, Space>(buffer));
}

namespace detail {

template <class Result, class M>
Result importTensor(M* managed) {
    using T = typename Result::Element;
    using Space = typename Result::Where;
    constexpr int rank = Result::rank;
    if (managed == nullptr) {
        detail::fail(ErrorCode::invalidArgument, "fromDLPack: the tensor is null");
    }
    if constexpr (requires { managed->version; }) {
        if (managed->version.major != 1) {
            detail::fail(ErrorCode::invalidArgument, "fromDLPack: version %u of DLPack is unknown",
                         managed->version.major);
        }
        if (!std::is_const_v<T> && (managed->flags & detail::dlpackReadOnly) != 0) {
            detail::fail(ErrorCode::invalidArgument, "fromDLPack: the tensor is read-only; ask for const elements");
        }
    }
    auto const& tensor = managed->dl_tensor;
    constexpr int code = detail::dlpackCode<std::remove_const_t<T>>();
    if (tensor.ndim != rank || tensor.dtype.code != code || tensor.dtype.bits != 8 * sizeof(T) ||
        tensor.dtype.lanes != 1) {
        detail::fail(ErrorCode::invalidArgument,
                     "fromDLPack: the tensor has rank %d and holds %s (type code %d); asked for were rank %d and %s",
                     tensor.ndim,
                     detail::dlpackTypeName(tensor.dtype.code, tensor.dtype.bits, tensor.dtype.lanes).c_str(),
                     tensor.dtype.code, rank, detail::dlpackTypeName(code, 8 * sizeof(T), 1).c_str());
    }
    auto const type = static_cast<int>(tensor.device.device_type);
    auto const all = devices<typename Space::Owner>();
    auto const device = std::find_if(all.begin(), all.end(), [&](auto const& one) {
        return !dlpackNumbered<Space> || one.native() == tensor.device.device_id;
    });
    bool const onHost = std::same_as<Space, HostMemory> && (type == 3 || type == 11 || type == 13);
    if ((type != detail::dlpackDevice<Space>() && !onHost) || device == all.end()) {
        detail::fail(ErrorCode::wrongDevice,
                     "fromDLPack: the tensor is on device %d of type %d (%s); the space asked for has type %d (%s) and "
                     "%zu devices",
                     tensor.device.device_id, type, detail::dlpackDeviceName(type), detail::dlpackDevice<Space>(),
                     detail::dlpackDeviceName(detail::dlpackDevice<Space>()), all.size());
    }
    Vec<rank> extent;
    for (int d = 0; d < rank; ++d) {
        extent[d] = tensor.shape[d];
    }
    detail::checkedProduct("fromDLPack", extent);
    Vec<rank> strides = detail::denseStrides(extent);
    for (int d = 0; d < rank && tensor.strides != nullptr; ++d) {
        strides[d] = extent[d] > 1 ? tensor.strides[d] : strides[d];
    }
    auto* const data = reinterpret_cast<T*>(static_cast<std::byte*>(tensor.data) + tensor.byte_offset);
    bool const fromPython = PythonDeleters::noteImport();
    auto const release = [managed, fromPython](T* /*data*/) {
        auto const call = [](void* self) {
            if (auto* const owner = static_cast<M*>(self); owner->deleter != nullptr) {
                owner->deleter(owner);
            }
        };
        fromPython ? PythonDeleters::release(call, managed) : call(managed);
    };
    if constexpr (StridedLike<Result>) {
        return ferry::adoptStrided<Space>(*device, data, extent, strides, transfer, release);
    } else {
        return ferry::adopt<Space>(*device, data, extent, strides, transfer, release);
    }
}

} // namespace detail

/// A buffer over the memory of `managed`, whose deleter is called once, after the last handle and the work that uses
/// it, on any thread. If a thread of Python's imports it, that is left to Python's threads, so a wait may hold the GIL.
/// Throws `Error`, and takes nothing over, where the type, rank, device or layout do not match.
template <class T, int Rank, MemorySpace Space = HostMemory, ManagedTensor M>
Buffer<T, Rank, Space> fromDLPack(M* managed) {
    return detail::importTensor<Buffer<T, Rank, Space>>(managed);
}

/// The same for a tensor with any strides, such as one in Fortran order or `a[:, ::2]`.
template <class T, int Rank, MemorySpace Space = HostMemory, ManagedTensor M>
StridedBuffer<T, Rank, Space> stridedFromDLPack(M* managed) {
    return detail::importTensor<StridedBuffer<T, Rank, Space>>(managed);
}

} // namespace ferry::inline FERRY_DETAIL_ABI

#endif
#include <ferry/core/restore_macros.hpp>
