// A plug-in for loader.cpp and program.cpp.
#include <ferry/ferry.hpp>

#include <cstdio>

namespace {

struct Count {
    FERRY_FN void operator()(ferry::Index i, ferry::Span<int> values) const { values[i] = static_cast<int>(i); }
};

#ifdef __CUDACC__
using Acc = ferry::Cuda;
#else
using Acc = ferry::Checked;
#endif

template <class A>
bool counts(ferry::Queue<A> const& queue) {
    auto const values = ferry::allocate<int>(ferry::Device<A>{}, 100);
    std::vector<int> result(100);
    ferry::forEach(queue, 100, Count{}, values);
    ferry::memcpy(queue, result, values);
    queue.wait();
    return result[99] == 99;
}

} // namespace

/// Works by itself. Each result here is 0 for success.
extern "C" __attribute__((visibility("default"))) int work() {
    return counts(ferry::Queue<ferry::OpenMp>{}) && counts(ferry::Queue<Acc>{}) ? 0 : 1;
}

extern "C" __attribute__((visibility("default"))) void* makeQueue() {
    return new ferry::Queue<Acc>;
}

/// Uses memory of its own on a queue of someone else's.
extern "C" __attribute__((visibility("default"))) int workOn(void* given) try {
    auto const& queue = *static_cast<ferry::Queue<Acc>*>(given);
    return counts(queue) && queue.device() == ferry::Device<Acc>{} ? 0 : 1;
} catch (ferry::Error const& error) {
    std::puts(error.what());
    return 1;
}
