// A plug-in whose kernel has the name of another's, and with SETS=2 another body. Without SETS, the program that loads
// two of them.
#ifdef SETS
#include <ferry/ferry.hpp>

struct Set {
    void operator()(ferry::Index i, ferry::Span<int> values) const { values[i] = SETS; }
};

extern "C" int valueSet() {
    ferry::Queue<ferry::Serial> const queue;
    auto const values = ferry::allocate<int>(queue, 100);
    ferry::forEach(queue, 100, Set{}, values);
    return ferry::valueAt(queue, values, 5);
}
#else
#include <dlfcn.h>

int main(int count, char** paths) {
    for (int i = 1; i < count; ++i) {
        void* const plugin = dlopen(paths[i], RTLD_NOW | RTLD_LOCAL);
        if (plugin == nullptr || reinterpret_cast<int (*)()>(dlsym(plugin, "valueSet"))() != i) {
            return 1;
        }
    }
    return 0;
}
#endif
