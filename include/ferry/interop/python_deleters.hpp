// The deleter of a tensor from Python takes the GIL. On a thread of ferry's that would deadlock with a wait that holds
// the GIL, and abort the process once Python has begun to exit. So such deleters are left to Python's own threads.
#pragma once

#include <ferry/runtime/running.hpp>

#include <dlfcn.h>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

class PythonDeleters {
public:
    /// Whether the calling thread is one of Python's. If so it calls the deleters that wait, since Python's main thread
    /// may be blocked for long.
    static bool noteImport() {
        Python const& python = interpreter();
        if (!python.alive() || python.threadState() == nullptr) {
            return false;
        }
        if (running == nullptr) {
            callWaiting();
        }
        return true;
    }

    /// Has `deleter(tensor)` called, and never waits for the GIL. Once Python exits the tensor is left alone.
    static void release(void (*deleter)(void*), void* tensor) {
        Python const& python = interpreter();
        if (!python.alive()) {
            return;
        }
        if (python.threadState() != nullptr && python.holdsGil() != 0) {
            deleter(tensor);
            return;
        }
        auto* const added = new Waiting{deleter, tensor, waiting().load()};
        while (!waiting().compareExchange(added->next, added)) {
        }
        if (!scheduled().exchange(true) && python.addPendingCall(onMainThread, nullptr) != 0) {
            scheduled() = false; // Python's list is full, and the next import or release makes up for it
        }
    }

private:
    /// Python's functions, where the process has them. None of them needs the GIL.
    struct Python {
        template <class F>
        static F* find(char const* name) {
            return reinterpret_cast<F*>(dlsym(RTLD_DEFAULT, name));
        }

        bool alive() const {
            return initialised != nullptr && threadState != nullptr && holdsGil != nullptr &&
                   addPendingCall != nullptr && initialised() != 0;
        }

        int (*initialised)() = find<int()>("Py_IsInitialized");
        void* (*threadState)() = find<void*()>("PyGILState_GetThisThreadState");
        int (*holdsGil)() = find<int()>("PyGILState_Check");
        int (*addPendingCall)(int (*)(void*), void*) = find<int(int (*)(void*), void*)>("Py_AddPendingCall");
    };

    struct Waiting {
        void (*deleter)(void*);
        void* tensor;
        Waiting* next;
    };

    static Python const& interpreter() {
        static Python const python;
        return python;
    }

    static Atomic<Waiting*>& waiting() {
        static Atomic<Waiting*> latest{nullptr};
        return latest;
    }

    static Atomic<bool>& scheduled() {
        static Atomic<bool> flag{false};
        return flag;
    }

    static int onMainThread(void* /*unused*/) {
        scheduled() = false;
        callWaiting();
        return 0;
    }

    static void callWaiting() {
        for (Waiting* next = waiting().exchange(nullptr); next != nullptr;) {
            Waiting const taken = *next;
            delete next;
            taken.deleter(taken.tensor);
            next = taken.next;
        }
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
