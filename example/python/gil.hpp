// Lets other Python threads run while ferry waits.
#pragma once

#include <Python.h>
#include <unistd.h>

namespace example {

/// Releases the GIL for its lifetime. Declare it before queues and buffers, since dropping those may wait too.
class ReleasedGil {
public:
    ReleasedGil() = default;
    ReleasedGil(ReleasedGil const&) = delete;
    ReleasedGil& operator=(ReleasedGil const&) = delete;
    ~ReleasedGil() { take(); }

    /// Calls `f()` with the GIL.
    template <class F>
    auto retakenFor(F const& f) const {
        struct ReleaseAgain {
            ~ReleaseAgain() { PyEval_SaveThread(); }
        };
        take();
        ReleaseAgain const again;
        return f();
    }

private:
    // At exit, Python before 3.14 ends a daemon thread here by unwinding it. Out of a destructor, such as that of
    // nanobind's gil_scoped_release, that aborts the process. So the thread stays here, as it does from 3.14.
    void take() const {
        try {
            PyEval_RestoreThread(thread_);
        } catch (...) {
            for (;;) {
                pause();
            }
        }
    }

    PyThreadState* thread_ = PyEval_SaveThread();
};

} // namespace example
