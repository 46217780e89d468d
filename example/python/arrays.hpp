// Arrays of NumPy, PyTorch, CuPy and others as ferry's buffers, and back, through the DLPack protocol.
#pragma once

#include "gil.hpp"

#include <ferry/interop/dlpack.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <functional>

namespace example {

namespace nb = nanobind;

/// DLManagedTensor, as dlpack.h has it. nanobind declares only its first part.
struct Tensor {
    static constexpr char const* capsule = "dltensor";
    static constexpr char const* usedCapsule = "used_dltensor";

    nb::dlpack::dltensor dl_tensor;
    void* manager_ctx;
    void (*deleter)(Tensor*);
};

/// DLManagedTensorVersioned, which can also say that an array is read-only.
struct VersionedTensor {
    static constexpr char const* capsule = "dltensor_versioned";
    static constexpr char const* usedCapsule = "used_dltensor_versioned";

    struct {
        std::uint32_t major;
        std::uint32_t minor;
    } version;
    void* manager_ctx;
    void (*deleter)(VersionedTensor*);
    std::uint64_t flags;
    nb::dlpack::dltensor dl_tensor;
};

/// Where an array lives: a DLDeviceType, and the number of the device.
struct Location {
    enum : int { cpu = 1, cuda = 2, cudaPinned = 3, rocm = 10, rocmPinned = 11 };

    int type = cpu;
    int number = 0;

    bool onHost() const { return type == cpu || type == cudaPinned || type == rocmPinned; }
};

inline Location locationOf(nb::handle array) {
    if (!nb::hasattr(array, "__dlpack_device__")) {
        throw nb::type_error(nb::str("expected an array with __dlpack__, not {}").format(nb::inst_name(array)).c_str());
    }
    nb::object const device = array.attr("__dlpack_device__")();
    return {nb::cast<int>(nb::int_(nb::object(device[0]))), nb::cast<int>(device[1])};
}

/// Asks for the capsule of `array`. Its library makes `stream` wait for the work that is pending on its current one.
inline nb::object capsuleOf(nb::handle array, void* stream) {
    nb::object const number = stream == nullptr ? nb::none() : nb::cast(reinterpret_cast<std::uintptr_t>(stream));
    try {
        return array.attr("__dlpack__")(nb::arg("stream") = number, nb::arg("max_version") = nb::make_tuple(1, 0));
    } catch (nb::python_error const& error) {
        if (!error.matches(PyExc_TypeError)) {
            throw;
        }
    }
    return array.attr("__dlpack__")(nb::arg("stream") = number); // a library from before DLPack 1.0
}

/// Takes over the tensor of a capsule, or gives null where it is no `M`.
template <class M>
M* takeTensor(nb::handle capsule) {
    if (PyCapsule_IsValid(capsule.ptr(), M::capsule) == 0) {
        return nullptr;
    }
    auto* const tensor = static_cast<M*>(PyCapsule_GetPointer(capsule.ptr(), M::capsule));
    PyCapsule_SetName(capsule.ptr(), M::usedCapsule);
    return tensor;
}

/// A buffer over the memory of `array`, with any strides. Work on `queue` comes after the work that wrote it.
template <class T, int Rank, class Acc>
ferry::StridedBuffer<T, Rank, ferry::DeviceMemory<Acc>> bufferOf(ReleasedGil const& gil, ferry::Queue<Acc> const& queue,
                                                                 nb::handle array) {
    void* const stream = queue.native(); // null on a CPU
    VersionedTensor* versioned = nullptr;
    Tensor* plain = nullptr;
    gil.retakenFor([&] {
        nb::object const capsule = capsuleOf(array, stream);
        versioned = takeTensor<VersionedTensor>(capsule);
        plain = takeTensor<Tensor>(capsule);
    });
    auto const adopt = [&](auto* tensor) {
        try {
            return ferry::stridedFromDLPack<T, Rank, ferry::DeviceMemory<Acc>>(tensor);
        } catch (ferry::Error const&) { // the tensor is still ours
            if (tensor != nullptr && tensor->deleter != nullptr) {
                gil.retakenFor([&] { tensor->deleter(tensor); });
            }
            throw;
        }
    };
    return versioned != nullptr ? adopt(versioned) : adopt(plain);
}

/// A buffer whose work is done, as what `from_dlpack` takes.
class Exported {
public:
    template <class Buffer>
    Exported(Buffer const& buffer, Location location)
        : location_(location), capsule_([buffer](bool versioned) {
              return versioned ? wrap(ferry::toDLPack<VersionedTensor>(buffer)) : wrap(ferry::toDLPack<Tensor>(buffer));
          }) {}

    static void bind(nb::module_& extension) {
        nb::class_<Exported>(extension, "Exported")
            .def("__dlpack_device__",
                 [](Exported const& self) { return nb::make_tuple(self.location_.type, self.location_.number); })
            .def("__dlpack__", [](Exported const& self, nb::kwargs const& options) {
                return self.capsule_(options.contains("max_version") && !options["max_version"].is_none());
            });
    }

    /// An array of the same library as `model`, or else this object.
    nb::object like(nb::handle model) const {
        nb::object self = nb::cast(*this);
        for (nb::handle const base : model.type().attr("__mro__")) {
            nb::object const package = base.attr("__module__").attr("partition")(".")[0];
            nb::object const library = nb::module_::import_("sys").attr("modules").attr("get")(package);
            if (nb::hasattr(library, "from_dlpack")) {
                return library.attr("from_dlpack")(self);
            }
        }
        return self;
    }

private:
    template <class M>
    static nb::object wrap(M* tensor) {
        return nb::steal(PyCapsule_New(tensor, M::capsule, [](PyObject* capsule) {
            if (M* const unused = takeTensor<M>(capsule)) {
                unused->deleter(unused);
            }
        }));
    }

    Location location_;
    std::function<nb::object(bool)> capsule_;
};

} // namespace example
