// Stands for a source with kernels. It prints its name, and whether a GPU compiler has read it.
extern "C" int puts(char const* text);

#if defined(__CUDACC__) || defined(__HIP__)
#define WHO "gpu"
#else
#define WHO "host"
#endif

namespace {
[[maybe_unused]] int const printed = puts("@name@:" WHO);
}
