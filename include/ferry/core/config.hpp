// What the compiler of this file can do. With requirements.hpp, the only place outside backend/ that asks.
#pragma once

#include <ferry/core/requirements.hpp>
#include <ferry/version.hpp>

#if defined(__HIP__) || (defined(__CUDACC__) && defined(__HIP_PLATFORM_NVIDIA__))
#include <hip/hip_runtime.h>
#define FERRY_DETAIL_HIP 1
#else
#define FERRY_DETAIL_HIP 0
#endif

#if defined(__CUDACC__) && !FERRY_DETAIL_HIP
#define FERRY_DETAIL_CUDA 1
#else
#define FERRY_DETAIL_CUDA 0
#endif

#define FERRY_DETAIL_GPU (FERRY_DETAIL_CUDA || FERRY_DETAIL_HIP)

// Of the implementations of SYCL, ferry knows DPC++.
#if defined(SYCL_LANGUAGE_VERSION) && !defined(__ACPP__) && !defined(__HIPSYCL__)
#include <sycl/sycl.hpp>
#define FERRY_DETAIL_SYCL 1
#else
#define FERRY_DETAIL_SYCL 0
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || (FERRY_DETAIL_SYCL && defined(__SYCL_DEVICE_ONLY__))
#define FERRY_DETAIL_DEVICE_PASS 1
#else
#define FERRY_DETAIL_DEVICE_PASS 0
#endif

#if FERRY_DETAIL_GPU
#define FERRY_FN __host__ __device__
#define FERRY_DETAIL_DEVICE __device__
#else
/// Marks a function or lambda that kernels call.
#define FERRY_FN
#define FERRY_DETAIL_DEVICE
#endif

// Whether this pass makes code for a device of CUDA or HIP, or for one of SYCL, which has none of their functions.
#define FERRY_DETAIL_GPU_PASS (FERRY_DETAIL_GPU && FERRY_DETAIL_DEVICE_PASS)
#define FERRY_DETAIL_SYCL_PASS (FERRY_DETAIL_SYCL && FERRY_DETAIL_DEVICE_PASS)

#if FERRY_DETAIL_SYCL_PASS
#define FERRY_DETAIL_PRINTF ::sycl::ext::oneapi::experimental::printf
#else
#define FERRY_DETAIL_PRINTF ::printf
#endif

// Whether the vendor has atomicMin and atomicMax of floating-point numbers that prefer a number to NaN.
#if defined(__HIP__) && HIP_VERSION >= 70200000
#define FERRY_DETAIL_FLOAT_EXTREMES 1
#else
#define FERRY_DETAIL_FLOAT_EXTREMES 0
#endif

// The instructions of this pass: the version of NVIDIA's, as in 900, and whether they are AMD's.
#ifdef __CUDA_ARCH__
#define FERRY_DETAIL_PTX __CUDA_ARCH__
#else
#define FERRY_DETAIL_PTX 0
#endif
#if defined(__AMDGCN__) && FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_AMDGCN 1
#else
#define FERRY_DETAIL_AMDGCN 0
#endif

// Whether kernels keep their launch and position in named registers: see device_fault.hpp. Under -G little is inlined.
#if defined(__NVCC__) && defined(__CUDA_ARCH__) && !defined(__CUDACC_DEBUG__)
#define FERRY_DETAIL_NOTES_IN_REGISTERS 1
#else
#define FERRY_DETAIL_NOTES_IN_REGISTERS 0
#endif

// Before sm_60 atomics have no scope but the device, and none adds doubles.
#if FERRY_DETAIL_PTX && FERRY_DETAIL_PTX < 600
#define FERRY_DETAIL_DEVICE_ATOMICS_ONLY 1
#else
#define FERRY_DETAIL_DEVICE_ATOMICS_ONLY 0
#endif

// An address that only the calling thread has. Before version 14 clang lacks the built-in on x86.
#if defined(__clang__) && __clang_major__ < 14
#define FERRY_DETAIL_THREAD_ADDRESS() static_cast<void*>(&errno)
#include <cerrno>
#else
#define FERRY_DETAIL_THREAD_ADDRESS() __builtin_thread_pointer()
#endif

// Whether the optimiser turns tests of a float's bits into tests of the float, which -ffinite-math-only then folds.
#if defined(__GNUC__) && !defined(__clang__)
#define FERRY_DETAIL_SEES_FLOATS_IN_BITS false
#else
#define FERRY_DETAIL_SEES_FLOATS_IN_BITS true
#endif

// SYCL's library has no nan and nanf, and clang declares them for CUDA without defining them.
#if FERRY_DETAIL_SYCL_PASS || (defined(__CUDA__) && FERRY_DETAIL_DEVICE_PASS)
#define FERRY_DETAIL_LACKS_NAN 1
#else
#define FERRY_DETAIL_LACKS_NAN 0
#endif

// The version of glibc, as in 236, where g++ can call its vector math library, and else 0. Linking libm brings that in.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__) && !defined(__NVCOMPILER) &&                       \
    __has_include(<gnu/libc-version.h>)
#include <features.h>
#define FERRY_DETAIL_LIBMVEC (__GLIBC_PREREQ(2, 22) ? __GLIBC__ * 100 + __GLIBC_MINOR__ : 0)
#else
#define FERRY_DETAIL_LIBMVEC 0
#endif

// Whether errno holds back the loops of this pass, and the compiler can be told to do without: see without_errno.hpp.
// Not under -frounding-math, where a call has to stay beside each change of the mode.
#if defined(__GNUC__) && __GNUC__ >= 12 && !defined(__clang__) && !defined(__NVCOMPILER) && defined(__OPTIMIZE__) &&   \
    !defined(__NO_MATH_ERRNO__) && !defined(__ROUNDING_MATH__) && !FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_DROPS_ERRNO 1
#else
#define FERRY_DETAIL_DROPS_ERRNO 0
#endif

// Whether the vectoriser gets an index wrong that is a condition: see row_offset.hpp.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCOMPILER) && defined(__OPTIMIZE__) &&                     \
    (__GNUC__ == 12 || (__GNUC__ == 13 && __GNUC_MINOR__ < 4) || (__GNUC__ == 14 && __GNUC_MINOR__ < 3) ||             \
     (__GNUC__ == 15 && __GNUC_MINOR__ < 1))
#define FERRY_DETAIL_MISREADS_CONDITIONS 1
#else
#define FERRY_DETAIL_MISREADS_CONDITIONS 0
#endif

// Whether offsets are kept out of the size of a kernel's short loops: see short_loops.hpp. That would bring more loops
// before a vectoriser that misreads conditions.
#if defined(__GNUC__) && __GNUC__ >= 13 && !defined(__clang__) && !defined(__NVCOMPILER) && defined(__OPTIMIZE__) &&   \
    !defined(__OPTIMIZE_SIZE__) && defined(__LP64__) && !FERRY_DETAIL_MISREADS_CONDITIONS && !FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_SPARES_SHORT_LOOPS 1
#else
#define FERRY_DETAIL_SPARES_SHORT_LOOPS 0
#endif

// Whether a CPU's loop may give the look-ups in a table offsets of 32 bits: see look_ups.hpp.
#if FERRY_DETAIL_SPARES_SHORT_LOOPS && defined(__x86_64__)
#define FERRY_DETAIL_NARROWS_LOOK_UPS 1
#else
#define FERRY_DETAIL_NARROWS_LOOK_UPS 0
#endif

// Whether timing chooses between the copies of a CPU's loop: see backend/cpu/copy_trials.hpp. Their arithmetic must be
// the same, so there is no FMA, and nothing that reorders it, as Intel's and NVIDIA's compilers do by default. Where
// g++ misreads conditions, the general copy of a kernel that has never needed it may be the wrong one.
#if defined(__x86_64__) && defined(__SSE2_MATH__) && !defined(__FMA__) && !defined(__FMA4__) &&                        \
    !defined(__AVX512F__) && !defined(__FAST_MATH__) && !__FINITE_MATH_ONLY__ &&                                       \
    (!defined(__GCC_IEC_559) || __GCC_IEC_559 > 0) && !defined(__INTEL_LLVM_COMPILER) && !defined(__NVCOMPILER) &&     \
    defined(__OPTIMIZE__) && !FERRY_DETAIL_MISREADS_CONDITIONS && !FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_TRIES_COPIES 1
#else
#define FERRY_DETAIL_TRIES_COPIES 0
#endif

// Whether the second copy works out both sides of a condition: see backend/cpu/speculation.hpp. Before g++ 14, a kernel
// might then stay outside its loop.
#if FERRY_DETAIL_TRIES_COPIES && !defined(__clang__) && __GNUC__ >= 14 && !defined(__NO_TRAPPING_MATH__) &&            \
    !defined(__ROUNDING_MATH__) && !defined(__SUPPORT_SNAN__)
#define FERRY_DETAIL_SPECULATES 1
#else
#define FERRY_DETAIL_SPECULATES 0
#endif

// Whether that copy is compiled for AVX2 too: see backend/cpu/wide.hpp. The sanitizers' checks would be calls.
#if FERRY_DETAIL_SPECULATES && defined(__ELF__) && !defined(__AVX__) && !defined(__SANITIZE_ADDRESS__) &&              \
    !defined(__SANITIZE_THREAD__)
#define FERRY_DETAIL_WIDE_LOOPS 1
#else
#define FERRY_DETAIL_WIDE_LOOPS 0
#endif

// Whether an unrolled vector loop that makes doubles of floats stalls: it stores half a register, and loads a whole
// one.
#if FERRY_DETAIL_MISREADS_CONDITIONS && __GNUC__ >= 13 && defined(__SSE2__) && !defined(__AVX__)
#define FERRY_DETAIL_STALLS_WIDENING 1
#else
#define FERRY_DETAIL_STALLS_WIDENING 0
#endif

// Whether a CPU's loop has a copy for the interior of its arrays: see backend/cpu/interior.hpp. Some kernels lose by
// it, so it takes trials, or the user's word. It would bring more loops before a vectoriser that misreads conditions,
// and not every index is ferry's to guard.
#if (defined(FERRY_INTERIOR_LOOPS) || FERRY_DETAIL_SPECULATES) && defined(__GNUC__) && !defined(__clang__) &&          \
    !defined(__NVCOMPILER) && __GNUC__ >= 13 && !FERRY_DETAIL_MISREADS_CONDITIONS && defined(__OPTIMIZE__) &&          \
    !defined(__OPTIMIZE_SIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) &&                  \
    !FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_INTERIOR_LOOPS 1
#else
#define FERRY_DETAIL_INTERIOR_LOOPS 0
#endif

// Whether the host has stores that pass the caches by. Sanitizers would not see them.
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define FERRY_DETAIL_STREAMING_STORES 1
#else
#define FERRY_DETAIL_STREAMING_STORES 0
#endif
// Whether the compiler tells which arrays a kernel only overwrites: see backend/cpu/output_proof.hpp.
#if FERRY_DETAIL_STREAMING_STORES && defined(__GNUC__) && __GNUC__ >= 12 && !defined(__clang__) &&                     \
    !defined(__NVCOMPILER) && defined(__OPTIMIZE__) && defined(__ELF__) && defined(__LP64__) &&                        \
    !defined(__code_model_large__) && !FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_PROVES_OUTPUTS 1
#else
#define FERRY_DETAIL_PROVES_OUTPUTS 0
#endif
#ifdef __AVX__ // mixing the two encodings is slow
#define FERRY_DETAIL_STREAMING_STORE "vmovntps {%1, %0|%0, %1}"
#else
#define FERRY_DETAIL_STREAMING_STORE "movntps {%1, %0|%0, %1}"
#endif

// Before version 22 clang takes a deduction guide for a host function; nvcc refuses to be told otherwise.
#if (defined(__HIP__) || defined(__CUDA__)) && __clang_major__ < 22
#define FERRY_DETAIL_GUIDE FERRY_FN
#else
#define FERRY_DETAIL_GUIDE
#endif

#if FERRY_DETAIL_DEVICE_PASS
#define FERRY_UNROLL _Pragma("unroll")
#else
/// Unrolls the loop that follows on a GPU, so that arrays it indexes can stay in registers. On a CPU the short loops of
/// a kernel are unrolled with no mark.
#define FERRY_UNROLL
#endif

// FERRY_UNROLL cannot become this: g++ refuses the pragma before `for (;;)`, and warns of it before some other loops.
#define FERRY_DETAIL_PRAGMA(text) _Pragma(#text)
#if FERRY_DETAIL_DEVICE_PASS || (defined(__clang__) && !defined(__NVCC__))
#define FERRY_UNROLL_BY(turns) FERRY_DETAIL_PRAGMA(unroll turns)
#elif defined(__NVCC__) // it hands the pragma on with a warning, and a push and pop around that can make it hang
#define FERRY_UNROLL_BY(turns) _Pragma("nv_diag_suppress 1675") FERRY_DETAIL_PRAGMA(GCC unroll(turns))
#else
/// Unrolls the loop that follows on every back end: wholly if it has at most `turns`, which is a plain number.
#define FERRY_UNROLL_BY(turns) FERRY_DETAIL_PRAGMA(GCC unroll(turns))
#endif

// nvcc drops a call of a host function from a FERRY_FN one, and the whole kernel with it. Code that calls the user's
// stands between these two, where that is an error that names the callee (20011), if the caller is used at all. Merely
// instantiating it (20014) is harmless, so the device pass leaves out whatever runs on a CPU: see compiledInThisPass.
#ifdef __NVCC__
#define FERRY_DETAIL_BEGIN_KERNEL_CODE                                                                                 \
    _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 20014") _Pragma("nv_diag_error 20011")
// For public functions that the host may call too, with types that only it can use.
#define FERRY_DETAIL_BEGIN_EITHER_SIDE_CODE                                                                            \
    _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 20014") _Pragma("nv_diag_warning 20011")
#define FERRY_DETAIL_END_KERNEL_CODE _Pragma("nv_diagnostic pop")
#else
#define FERRY_DETAIL_BEGIN_KERNEL_CODE
#define FERRY_DETAIL_BEGIN_EITHER_SIDE_CODE
#define FERRY_DETAIL_END_KERNEL_CODE
#endif

// nvcc hands g++ an attribute of a pointer's type, with a warning that it does not apply.
#ifdef __NVCC__
#define FERRY_DETAIL_BEGIN_HOST_ATTRIBUTES _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1835")
#define FERRY_DETAIL_END_HOST_ATTRIBUTES _Pragma("nv_diagnostic pop")
#else
#define FERRY_DETAIL_BEGIN_HOST_ATTRIBUTES
#define FERRY_DETAIL_END_HOST_ATTRIBUTES
#endif

#if defined(__NVCC__) && FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_NVCC_DEVICE_PASS 1
#else
#define FERRY_DETAIL_NVCC_DEVICE_PASS 0
#endif

// nvcc's device pass needs no more of the host's code than the kernels that it names, so it is spared the driver.
#define FERRY_DETAIL_GPU_HOST (FERRY_DETAIL_GPU && !FERRY_DETAIL_NVCC_DEVICE_PASS)

// In nvcc's host pass a FERRY_FN lambda is replaced by a wrapper, so only the device pass can judge it.
#if defined(__NVCC__) && !FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_SEES_LAMBDAS 0
#else
#define FERRY_DETAIL_SEES_LAMBDAS 1
#endif

// nvcc prints a text that is a template argument letter by letter.
#ifdef __NVCC__
#define FERRY_DETAIL_QUOTES_SENTENCES 0
#else
#define FERRY_DETAIL_QUOTES_SENTENCES 1
#endif
// Before version 12 clang takes no class as a template argument. It quotes the expression instead.
#if defined(__clang__) && __clang_major__ < 12
#define FERRY_DETAIL_SENTENCE(text) sizeof(text)
#else
// clang-format off
#define FERRY_DETAIL_SENTENCE(text) detail::Sentence{text}
// clang-format on
#endif

// For overloads beside the vendor's device functions. clang prefers the side that it compiles to a better match.
#if FERRY_DETAIL_GPU && !defined(__NVCC__)
#define FERRY_DETAIL_LIKE_VENDORS __device__
#else
#define FERRY_DETAIL_LIKE_VENDORS FERRY_FN
#endif

#ifdef __CUDACC_EXTENDED_LAMBDA__
#define FERRY_DETAIL_WRAPPED_LAMBDA(T) __nv_is_extended_host_device_lambda_closure_type(T)
#else
#define FERRY_DETAIL_WRAPPED_LAMBDA(T) false
#endif

// Keeps the loop that follows from being unrolled on a GPU.
#if FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_ROLLED _Pragma("unroll 1")
#else
#define FERRY_DETAIL_ROLLED
#endif

// A class that is the same in the whole process, even among shared libraries built with -fvisibility=hidden.
#define FERRY_DETAIL_SHARED __attribute__((visibility("default")))

// A variable with one copy in the process, or a function that holds one. The tag in their symbols lets a program export
// them to its plug-ins, and no other code: each library has to launch its kernels through its own copy of CUDA's
// runtime.
#define FERRY_DETAIL_STATE_TAG "ferry_state"
#define FERRY_DETAIL_STATE __attribute__((visibility("default"), abi_tag(FERRY_DETAIL_STATE_TAG)))

// Bookkeeping stands between these two, and is optimised lightly: that takes a third off the time to compile a program.
// Marking it cold would not do, as g++ then optimises the user's code after each call for size.
#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__) && !FERRY_DETAIL_DEVICE_PASS
// clang-format off
#define FERRY_DETAIL_LIGHTLY _Pragma("GCC optimize(\"O1,no-tree-pta,no-tree-dominator-opts,no-dse,no-tree-loop-optimize,no-move-loop-invariants,no-if-conversion,no-tree-bit-ccp,no-ipa-modref,no-thread-jumps,no-tree-ch,no-ivopts,no-forward-propagate,no-cprop-registers,no-shrink-wrap,no-dce,no-tree-dse,no-compare-elim,no-tree-sink,no-tree-reassoc,no-tree-copy-prop,no-tree-slsr,no-split-wide-types,no-combine-stack-adjustments,no-if-conversion2,ira-region=one\")")
// clang-format on
#ifdef __NVCC__ // its front end hands the pragma on to g++, with a warning that it does not know it
#define FERRY_DETAIL_BEGIN_BOOKKEEPING                                                                                 \
    _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1675") _Pragma("GCC push_options")                         \
        FERRY_DETAIL_LIGHTLY _Pragma("nv_diagnostic pop")
#else
#define FERRY_DETAIL_BEGIN_BOOKKEEPING _Pragma("GCC push_options") FERRY_DETAIL_LIGHTLY
#endif
#define FERRY_DETAIL_END_BOOKKEEPING _Pragma("GCC pop_options")
#else
#define FERRY_DETAIL_BEGIN_BOOKKEEPING
#define FERRY_DETAIL_END_BOOKKEEPING
#endif

// A loop that the compiler is to vectorise even at -O1, where g++ can be asked to.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCC__) && defined(__OPTIMIZE__)
#define FERRY_DETAIL_OPTIMISED __attribute__((optimize("O3")))
#else
#define FERRY_DETAIL_OPTIMISED
#endif

// Compiled once, however many templates call it.
#define FERRY_DETAIL_OUTLINE __attribute__((noinline))
// Around members that are defined so outside their class. nvcc 12 adds `inline` to their declarations, and g++ warns.
#define FERRY_DETAIL_BEGIN_LATE_DEFINITIONS                                                                            \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wattributes\"")
#define FERRY_DETAIL_END_LATE_DEFINITIONS _Pragma("GCC diagnostic pop")
#define FERRY_DETAIL_INLINE __attribute__((always_inline))
// For what lies between a flattened loop and the user's code. clang's `flatten` goes only one call deep. g++'s reaches
// all that it has optimised by then, but it does not wait for the callees of a function that is always inlined. Those
// may then stay outside the loop's function, and without its options.
#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__) && !FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_IN_LOOP
#else
#define FERRY_DETAIL_IN_LOOP FERRY_DETAIL_INLINE
#endif

// For small parts of bookkeeping that are more than an accessor. g++ would not inline them across the bounds above, but
// without optimisation their copies would take longer to compile than calls.
#ifdef __OPTIMIZE__
#define FERRY_DETAIL_SMALL FERRY_DETAIL_INLINE
#else
#define FERRY_DETAIL_SMALL
#endif

// Without optimisation, what a kernel does for each element takes a shorter way.
#if defined(__OPTIMIZE__) || FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_UNOPTIMISED 0
#define FERRY_DETAIL_ACCESSOR
#else
#define FERRY_DETAIL_UNOPTIMISED 1
#define FERRY_DETAIL_ACCESSOR FERRY_DETAIL_INLINE
#endif
