// Lists devices with their properties.
#include "support.hpp"

template <class Acc>
int list() {
    if (ferry::devices<Acc>().empty()) {
        std::printf("%s: no device\n", Acc::name.data());
    }
    for (auto const& device : ferry::devices<Acc>()) {
        ferry::DeviceProperties const facts = device.properties();
        std::printf("%s %d: %s\n    driver %s, %zu MiB, %d processors; a block has up to %d items and %zu KiB shared\n",
                    Acc::name.data(), device.index(), facts.name.c_str(), facts.driverVersion.c_str(),
                    facts.memoryBytes >> 20U, facts.processors, facts.maxItems, facts.maxSharedBytes >> 10U);
    }
    return 0;
}

int main(int argc, char** argv) {
    if (argc == 1) {
        ferry::forEachAccelerator([](auto acc) { list<decltype(acc)>(); });
        return 0;
    }
    return example::main(argc, argv, "Lists the devices of one accelerator, or with no option of all.", {},
                         [](auto acc) { return list<decltype(acc)>(); });
}
