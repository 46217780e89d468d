// A Python module that never releases the GIL, as binding libraries have it by default. use_held_gil.py runs it.
#include <Python.h>

#include <ferry/interop/dlpack.hpp>

#include <dlpack/dlpack.h>

#include <atomic>
#include <thread>

namespace {

std::atomic<bool> entered{false};
std::atomic<bool> opened{false};

ferry::Queue<ferry::Serial> const& queue() {
    static ferry::Queue<ferry::Serial> const only;
    return only;
}

/// Returns once the queue's own thread stands in a task that has the only handle on the array.
PyObject* start(PyObject* /*module*/, PyObject* capsule) {
    auto* const tensor = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, "dltensor"));
    PyCapsule_SetName(capsule, "used_dltensor");
    entered = opened = false;
    auto const task = [](ferry::Span<float> values) {
        for (entered = true; !opened;) {
            std::this_thread::yield();
        }
        values[0] = 1;
    };
    ferry::hostTask(queue(), task, ferry::fromDLPack<float, 1>(tensor));
    while (!entered) {
        std::this_thread::yield();
    }
    Py_RETURN_NONE;
}

void finishNow() {
    opened = true;
    queue().wait();
}

PyObject* finish(PyObject* /*module*/, PyObject* /*nothing*/) {
    finishNow();
    Py_RETURN_NONE;
}

PyObject* finishAfterPython(PyObject* /*module*/, PyObject* /*nothing*/) {
    Py_AtExit(finishNow);
    Py_RETURN_NONE;
}

} // namespace

PyMODINIT_FUNC PyInit_held_gil() { // NOLINT(readability-identifier-naming)
    static PyMethodDef methods[] = {{"start", start, METH_O, nullptr},
                                    {"finish", finish, METH_NOARGS, nullptr},
                                    {"finish_after_python", finishAfterPython, METH_NOARGS, nullptr},
                                    {}};
    static PyModuleDef definition{
        PyModuleDef_HEAD_INIT, "held_gil", nullptr, -1, methods, nullptr, nullptr, nullptr, nullptr};
    return PyModule_Create(&definition);
}
