find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
    message(FATAL_ERROR "The benchmarks need Google Benchmark: install libbenchmark-dev, or use ./run benchmark.")
endif()

# SYCL has a build folder to itself, as its compiler takes the place of the host's.
if("sycl" IN_LIST FERRY_BACKENDS)
    add_executable(ferry_benchmark sycl.cpp harness.cpp)
    set_source_files_properties(harness.cpp PROPERTIES LANGUAGE CXX COMPILE_DEFINITIONS FERRY_BENCHMARK_SYCL)
    target_link_libraries(ferry_benchmark PRIVATE benchmark::benchmark)
    ferry_enable(ferry_benchmark ACCELERATORS sycl)
    return()
endif()

# The CPU rows come from the host compiler, as they should in an application.
add_library(benchmark_cpu OBJECT harness.cpp cpu.cpp costs.cpp)
target_link_libraries(benchmark_cpu PRIVATE ferry::openmp benchmark::benchmark)
target_compile_options(benchmark_cpu PRIVATE -falign-loops=32) # as ferry does for its own
get_target_property(without_tbb ferry::tbb FERRY_ADVICE)
if(NOT without_tbb)
    target_link_libraries(benchmark_cpu PRIVATE ferry::tbb)
endif()
target_compile_definitions(benchmark_cpu PRIVATE
    FERRY_SOURCE_DIR="${PROJECT_SOURCE_DIR}" FERRY_CXX="${CMAKE_CXX_COMPILER}" FERRY_NVCC="${CMAKE_CUDA_COMPILER}"
    "FERRY_INCLUDE_FLAGS=\"'-I${FERRY_INCLUDE_DIR}' '-I${FERRY_BOOST_INCLUDE_DIR}'\"")

add_executable(ferry_benchmark)
target_link_libraries(ferry_benchmark PRIVATE benchmark_cpu)
if("cuda" IN_LIST FERRY_BACKENDS)
    target_compile_definitions(benchmark_cpu PRIVATE FERRY_BENCHMARK_CUDA)
    target_sources(ferry_benchmark PRIVATE cuda.cu)
    ferry_enable(ferry_benchmark ACCELERATORS cuda)
    find_package(CUDAToolkit QUIET)
    if(TARGET CUDA::cusparse)
        target_compile_definitions(ferry_benchmark PRIVATE FERRY_BENCHMARK_CUSPARSE)
        target_link_libraries(ferry_benchmark PRIVATE CUDA::cusparse)
    endif()
endif()

# Each set of application kernels is a program of its own, so that they compile side by side.
foreach(set IN ITEMS tuning held_out edges)
    add_executable(ferry_${set} applications/${set}.cpp)
    target_link_libraries(ferry_${set} PRIVATE ferry::openmp)
    target_compile_options(ferry_${set} PRIVATE -falign-loops=32)
    if(NOT without_tbb)
        target_link_libraries(ferry_${set} PRIVATE ferry::tbb)
    endif()
    if("cuda" IN_LIST FERRY_BACKENDS)
        add_executable(ferry_${set}_cuda applications/${set}.cpp)
        ferry_enable(ferry_${set}_cuda ACCELERATORS cuda)
    endif()
endforeach()
