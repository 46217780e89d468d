# Settings for ferry's own tests, examples and benchmarks. Consumers never see them.
set(FERRY_BACKENDS "auto" CACHE STRING "The back ends to build for: serial, checked, openmp, tbb, cuda, hip, sycl; or auto")
set(FERRY_SANITIZE "" CACHE STRING "The argument of -fsanitize")
option(FERRY_TEST_SIMULATED "Also run the tests on a simulated stream device, which compiles them once more" OFF)
option(FERRY_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set_target_properties(ferry::ferry PROPERTIES SYSTEM FALSE)

if(FERRY_BACKENDS STREQUAL "auto")
    _ferry_present(FERRY_BACKENDS)
endif()
message(STATUS "ferry: building for ${FERRY_BACKENDS}")
_ferry_plan(FERRY_BACKENDS ACCELERATORS ${FERRY_BACKENDS})
_ferry_enable_languages()

set(FERRY_GPUS ${FERRY_BACKENDS})
list(FILTER FERRY_GPUS INCLUDE REGEX "cuda|hip|sycl")
set(FERRY_CPUS ${FERRY_BACKENDS})
list(FILTER FERRY_CPUS EXCLUDE REGEX "cuda|hip|sycl")
get_target_property(FERRY_WITHOUT_MPI ferry::mpi FERRY_ADVICE)

set(FERRY_HOST_FLAGS OFF) # each language gets its flags here, and the host compiler reads the same code anyway
set(warnings -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion)
set(not_nvcc "$<OR:$<COMPILE_LANGUAGE:CXX,HIP>,$<COMPILE_LANG_AND_ID:CUDA,Clang>>")
add_compile_options("$<${not_nvcc}:${warnings}>" "$<$<COMPILE_LANGUAGE:CXX>:-Wpedantic>")
if(FERRY_WERROR)
    add_compile_options("$<${not_nvcc}:-Werror>" "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--Werror=all-warnings>")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "IntelLLVM") # it defaults to fast math, and its shared libraries need its own
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fp-model=precise;-Wno-overriding-option>")
    get_property(folder TARGET ferry::sycl_runtime PROPERTY FERRY_FOLDER)
    if(folder)
        add_link_options("LINKER:-rpath,${folder}")
    endif()
endif()
if(FERRY_SANITIZE)
    add_compile_options(-fsanitize=${FERRY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${FERRY_SANITIZE})
endif()

# A test labelled `backend`, for which status 77 means that a device is missing.
function(ferry_add_test backend name)
    add_test(NAME ${backend}.${name} COMMAND ${ARGN})
    set_tests_properties(${backend}.${name} PROPERTIES LABELS ${backend} SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

# The same, started as `ranks` local MPI processes.
function(ferry_add_mpi_test backend name ranks target)
    set(flags "")
    execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE version ERROR_QUIET)
    if(version MATCHES "Open MPI|OpenRTE")
        set(flags --oversubscribe --allow-run-as-root --bind-to none --mca btl self,vader --mca pml ob1 --mca oob_tcp_if_include lo
                  --mca mpi_yield_when_idle 1)
    endif()
    ferry_add_test(${backend} ${name}.${ranks} ${MPIEXEC_EXECUTABLE} ${flags} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${target} ${ARGN})
    set_tests_properties(${backend}.${name}.${ranks} PROPERTIES ENVIRONMENT OMP_NUM_THREADS=2 PROCESSORS ${ranks})
    if(backend STREQUAL "sycl") # see docs/sycl.md
        set_property(TEST ${backend}.${name}.${ranks} APPEND PROPERTY ENVIRONMENT HWLOC_PLUGINS_BLACKLIST=hwloc_opencl)
    endif()
endfunction()
