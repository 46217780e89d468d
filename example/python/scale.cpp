// The Python module `scale`, which multiplies 2-D float32 arrays wherever they live. docs/interop.md has the rules.
#include "arrays.hpp"

namespace nb = nanobind;
using example::Location;

struct Scale {
    FERRY_FN void operator()(ferry::Vec<2> at, ferry::StridedSpan<float, 2> out, ferry::StridedSpan<float const, 2> in,
                             float factor) const {
        out[at] = in[at] * factor;
    }
};

/// Calls `f(gil, queue)` without the GIL, with a new queue of the device at `location`.
template <class Gpu = ferry::DefaultAccelerator, class F>
auto withQueue(Location location, F const& f) {
    example::ReleasedGil const gil;
    if (location.onHost()) {
        return f(gil, ferry::Queue<ferry::Serial>{});
    }
    if constexpr (!Gpu::usesHostMemory) {
        auto const gpus = ferry::devices<Gpu>();
        if (location.type == (Gpu::name == "cuda" ? Location::cuda : Location::rocm) &&
            static_cast<std::size_t>(location.number) < gpus.size()) {
            return f(gil, ferry::Queue<Gpu>{gpus[static_cast<std::size_t>(location.number)]});
        }
    }
    throw std::invalid_argument("the array is on device " + std::to_string(location.number) + " of DLPack's type " +
                                std::to_string(location.type) + ", which this module cannot use: it was built for " +
                                std::string(Gpu::name));
}

void scaleBy(nb::handle array, float factor) {
    withQueue(example::locationOf(array), [&](example::ReleasedGil const& gil, auto const& queue) {
        auto const values = example::bufferOf<float, 2>(gil, queue, array);
        for (int d = 0; d < 2; ++d) {
            if (values.size() > 0 && values.strides()[d] == 0 && values.extent()[d] > 1) {
                throw std::invalid_argument("the array is broadcast, so it cannot be changed in place");
            }
        }
        ferry::forEach(queue, values.extent(), Scale{}, values, values, factor);
        queue.wait(); // DLPack has no way to make the caller's stream wait
    });
}

nb::object scaled(nb::handle array, float factor) {
    Location const location = example::locationOf(array);
    auto const compute = [&](example::ReleasedGil const& gil, auto const& queue) {
        auto const in = example::bufferOf<float const, 2>(gil, queue, array);
        // Not from the queue's pool, which would hand it out again while the caller's kernels may still read it.
        auto const out = ferry::allocate<float>(queue.device(), in.extent());
        ferry::forEach(queue, in.extent(), Scale{}, out, in, factor);
        queue.wait();
        return example::Exported(out, location.onHost() ? Location{} : location);
    };
    return withQueue(location, compute).like(array);
}

void translate(std::exception_ptr const& exception, void* /*unused*/) {
    try {
        std::rethrow_exception(exception);
    } catch (ferry::Error const& error) {
        using ferry::ErrorCode;
        bool const badValue = error.code() == ErrorCode::invalidArgument || error.code() == ErrorCode::wrongDevice;
        PyObject* const other = error.code() == ErrorCode::outOfMemory ? PyExc_MemoryError : PyExc_RuntimeError;
        PyErr_SetString(badValue ? PyExc_ValueError : other, error.what());
    }
}

NB_MODULE(scale, extension) { // NOLINT
    nb::register_exception_translator(translate);
    example::Exported::bind(extension);
    extension.attr("accelerator") = std::string(ferry::DefaultAccelerator::name).c_str();
    extension.def("by", scaleBy, nb::arg("array"), nb::arg("factor"), "Multiplies a 2-D float32 array in place.");
    extension.def("scaled", scaled, nb::arg("array"), nb::arg("factor"),
                  "The product, as a new array of the same library on the same device.");
}
