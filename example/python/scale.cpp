// The Python module `scale`: scale.by(array, factor) multiplies a 2-D float32 array in place, wherever it lives.
#include <Python.h>

#include <ferry/interop/dlpack.hpp>

#include <dlpack/dlpack.h>

struct Scale {
    FERRY_FN void operator()(ferry::Vec<2> at, ferry::Span<float, 2> values, float factor) const {
        values[at] *= factor;
    }
};

/// Returns an error message, or nothing.
template <class Acc>
std::string scaleOn(PyObject* capsule, DLManagedTensor* tensor, float factor) {
    PyThreadState* released = nullptr;
    std::string problem;
    try {
        // [import]
        auto const values = ferry::fromDLPack<float, 2, ferry::DeviceMemory<Acc>>(tensor);
        PyCapsule_SetName(capsule, "used_dltensor"); // the buffer owns the tensor now
        released = PyEval_SaveThread();
        // Given no stream, the producer has ordered its work before the default one.
        auto const queue = ferry::adoptQueue(values.device(), nullptr, ferry::keep);
        ferry::forEach(queue, values.extent(), Scale{}, values, factor);
        queue.wait();
        // [import]
    } catch (std::exception const& error) {
        problem = error.what();
    }
    if (released != nullptr) {
        PyEval_RestoreThread(released);
    }
    return problem;
}

PyObject* scaleBy(PyObject* /*module*/, PyObject* arguments) {
    PyObject* array = nullptr;
    float factor = 0;
    PyObject* const capsule = PyArg_ParseTuple(arguments, "Of", &array, &factor) != 0
                                  ? PyObject_CallMethod(array, "__dlpack__", nullptr)
                                  : nullptr;
    auto* const tensor =
        capsule != nullptr ? static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, "dltensor")) : nullptr;
    if (tensor != nullptr) {
        bool const onHost = tensor->dl_tensor.device.device_type == kDLCPU;
        std::string const problem = onHost ? scaleOn<ferry::Serial>(capsule, tensor, factor)
                                           : scaleOn<ferry::DefaultAccelerator>(capsule, tensor, factor);
        if (!problem.empty()) {
            PyErr_SetString(PyExc_ValueError, problem.c_str());
        }
    }
    Py_XDECREF(capsule);
    return PyErr_Occurred() != nullptr ? nullptr : Py_BuildValue("");
}

PyMODINIT_FUNC PyInit_scale() { // NOLINT(readability-identifier-naming)
    static PyMethodDef methods[] = {{"by", scaleBy, METH_VARARGS, "Multiplies a 2-D float32 array in place."}, {}};
    static PyModuleDef definition{
        PyModuleDef_HEAD_INIT, "scale", nullptr, -1, methods, nullptr, nullptr, nullptr, nullptr};
    return PyModule_Create(&definition);
}
