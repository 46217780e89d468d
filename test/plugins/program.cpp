// Hands a queue to a plug-in. usage: program PLUGIN [deep]
#include <ferry/ferry.hpp>

#include <dlfcn.h>

#ifdef __CUDACC__
using Acc = ferry::Cuda;
#else
using Acc = ferry::Checked;
#endif

int main(int count, char** arguments) {
    ferry::Queue<Acc> queue;
    void* const plugin = count > 1 ? dlopen(arguments[1], RTLD_NOW | (count > 2 ? RTLD_DEEPBIND : 0)) : nullptr;
    if (plugin == nullptr) {
        return 2;
    }
    int const status = reinterpret_cast<int (*)(void*)>(dlsym(plugin, "workOn"))(&queue);
    dlclose(plugin);
    queue.wait();
    return status;
}
