// Pairs of kernels, ferry_NAME and hip_NAME, whose assembly amd_atomics.sh compares.
#include <ferry/ferry.hpp>

using ferry::Scope;
using U64 = unsigned long long;
using I64 = long long;

#define KERNEL(name, T, call)                                                                                          \
    extern "C" __global__ void name(T* all, T const* values, T* old) {                                                 \
        unsigned const lane = __builtin_amdgcn_workitem_id_x();                                                        \
        T* const place = all + lane;                                                                                   \
        T const value = values[lane];                                                                                  \
        old[lane] = call;                                                                                              \
    }

// HIP has no atomics for a block.
#define SCOPES(ours, theirs, T, ...)                                                                                   \
    KERNEL(ferry_##ours##_##T##_block, T, ferry::ours(*place, __VA_ARGS__, Scope::block))                              \
    KERNEL(hip_##ours##_##T##_block, T, theirs(place, __VA_ARGS__))                                                    \
    KERNEL(ferry_##ours##_##T##_device, T, ferry::ours(*place, __VA_ARGS__))                                           \
    KERNEL(hip_##ours##_##T##_device, T, theirs(place, __VA_ARGS__))                                                   \
    KERNEL(ferry_##ours##_##T##_system, T, ferry::ours(*place, __VA_ARGS__, Scope::system))                            \
    KERNEL(hip_##ours##_##T##_system, T, theirs##_system(place, __VA_ARGS__))

#define ARITHMETIC(T)                                                                                                  \
    SCOPES(atomicAdd, atomicAdd, T, value)                                                                             \
    SCOPES(atomicSub, atomicSub, T, value)                                                                             \
    SCOPES(atomicExchange, atomicExch, T, value)                                                                       \
    SCOPES(atomicCompareExchange, atomicCAS, T, value, T{1})

#define EXTREMES(T)                                                                                                    \
    SCOPES(atomicMin, atomicMin, T, value)                                                                             \
    SCOPES(atomicMax, atomicMax, T, value)

#define BITS(T)                                                                                                        \
    SCOPES(atomicAnd, atomicAnd, T, value)                                                                             \
    SCOPES(atomicOr, atomicOr, T, value)                                                                               \
    SCOPES(atomicXor, atomicXor, T, value)

ARITHMETIC(int)
ARITHMETIC(unsigned)
ARITHMETIC(U64)
ARITHMETIC(float)
ARITHMETIC(double)
EXTREMES(int)
EXTREMES(unsigned)
EXTREMES(U64)
EXTREMES(I64)
EXTREMES(float)
EXTREMES(double)
BITS(int)
BITS(unsigned)
BITS(U64)
