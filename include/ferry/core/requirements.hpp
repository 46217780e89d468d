// One message for a compiler that cannot build ferry, in place of thousands.
#pragma once

#if defined(__HIP__) && __has_include(<hip/hip_version.h>)
#include <hip/hip_version.h>
#endif

#define FERRY_DETAIL_REFUSED
#ifdef FERRY_DETAIL_DOCUMENTATION
#undef FERRY_DETAIL_REFUSED
#elif defined(__NVCC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1204
#error "ferry needs nvcc 12.4 or later"
#elif defined(__clang__) && __clang_major__ < 10
#error "ferry needs clang 10 or later"
#elif defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 11
#error "ferry needs g++ 11 or later"
#elif defined(__HIP__) && defined(HIP_VERSION) && HIP_VERSION < 50500000
#error "ferry needs a later HIP: use ROCm 6 or later"
#elif __cplusplus <= 201703L
#error "ferry needs C++20: compile with -std=c++20"
#elif !defined(__cpp_exceptions) && !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
#error "ferry needs exceptions: compile without -fno-exceptions"
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 500
#error "ferry needs a GPU of compute capability 5.0 or later: compile for sm_50 or above"
#else
#undef FERRY_DETAIL_REFUSED
#endif

// A compiler goes on after an #error, but not after a missing file. So it stops where the program first names ferry.
#ifdef FERRY_DETAIL_REFUSED
#define FERRY_FN
#define ferry _Pragma("GCC dependency \"stopping here, for the reason above\"")
#endif
