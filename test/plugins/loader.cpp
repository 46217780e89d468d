// A program that knows nothing of ferry. usage: loader A B local|global STEP...
// A step is a letter and a plug-in, as in lA: load it, call its work, unload it, or have it use a queue of the other's.
#include <cstdio>
#include <cstring>
#include <dlfcn.h>

int main(int count, char** arguments) {
    void* plugins[2]{};
    for (int i = 4; i < count; ++i) {
        char const step = arguments[i][0];
        int const which = arguments[i][1] - 'A';
        void*& plugin = plugins[which];
        int status = 0;
        if (step == 'l') {
            int const scope = std::strcmp(arguments[3], "global") == 0 ? RTLD_GLOBAL : RTLD_LOCAL;
            plugin = dlopen(arguments[1 + which], RTLD_NOW | scope);
            status = plugin == nullptr ? 1 : 0;
        } else if (step == 'w') {
            status = reinterpret_cast<int (*)()>(dlsym(plugin, "work"))();
        } else if (step == 'u') {
            status = dlclose(plugin);
        } else {
            void* const queue = reinterpret_cast<void* (*)()>(dlsym(plugins[1 - which], "makeQueue"))();
            status = reinterpret_cast<int (*)(void*)>(dlsym(plugin, "workOn"))(queue);
        }
        if (status != 0) {
            std::printf("step %s failed\n", arguments[i]);
            return 1;
        }
    }
}
