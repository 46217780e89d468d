# Defines ferry's targets over FERRY_INCLUDE_DIR, for an installed package and a source tree alike.
# Sets FERRY_MISSING to a message where ferry cannot be used at all.
cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

# The target `name`. Where `found` is false, linking it fails with the advice as the name of a missing target.
function(_ferry_optional_target name found advice)
    add_library(ferry::${name} INTERFACE IMPORTED GLOBAL)
    if(found)
        target_link_libraries(ferry::${name} INTERFACE ferry::ferry)
    else()
        set_target_properties(ferry::${name} PROPERTIES
            FERRY_ADVICE "ferry::${name} ${advice}" INTERFACE_LINK_LIBRARIES "ferry::${name} ${advice}")
    endif()
endfunction()

# A conda compiler keeps Boost beside itself, and its environment may confine searches to a sysroot that has none.
function(_ferry_find_boost)
    get_filename_component(toolchain "${CMAKE_CXX_COMPILER}/../.." ABSOLUTE)
    set(hints ${Boost_INCLUDE_DIRS} ${Boost_INCLUDE_DIR} ${Boost_ROOT} ${BOOST_ROOT} ENV Boost_ROOT ENV BOOST_ROOT)
    if(EXISTS "${toolchain}/conda-meta")
        find_path(FERRY_BOOST_INCLUDE_DIR boost/mp11/list.hpp HINTS ${hints} "${toolchain}" ENV CONDA_PREFIX
            PATH_SUFFIXES include NO_CMAKE_FIND_ROOT_PATH)
    endif()
    find_path(FERRY_BOOST_INCLUDE_DIR boost/mp11/list.hpp HINTS ${hints} PATHS ENV CONDA_PREFIX PATH_SUFFIXES include)
endfunction()

# Where the GPU runtimes are on this machine, for installed archives with kernels.
function(_ferry_define_gpu_runtimes)
    add_library(ferry::gpu_runtimes INTERFACE IMPORTED GLOBAL)
    unset(cuda)
    unset(hip)
    _ferry_find_nvcc()
    get_filename_component(toolkit "${FERRY_NVCC}/../.." ABSOLUTE)
    find_library(cuda cudadevrt NO_CACHE HINTS "${toolkit}" PATHS /usr/local/cuda PATH_SUFFIXES lib64 lib)
    find_library(hip amdhip64 NO_CACHE HINTS ENV HIP_PATH ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES lib)
    foreach(library IN ITEMS "${cuda}" "${hip}")
        if(library)
            get_filename_component(folder "${library}" DIRECTORY)
            target_link_libraries(ferry::gpu_runtimes INTERFACE "-L${folder}")
        endif()
    endforeach()
endfunction()

function(_ferry_define_targets)
    _ferry_find_boost()
    if(NOT FERRY_BOOST_INCLUDE_DIR)
        set(FERRY_MISSING "ferry needs Boost's headers: install libboost-dev, or set Boost_ROOT" PARENT_SCOPE)
        return()
    endif()
    find_package(Threads REQUIRED)

    add_library(ferry::ferry INTERFACE IMPORTED GLOBAL)
    target_include_directories(ferry::ferry INTERFACE "${FERRY_INCLUDE_DIR}")
    if(NOT FERRY_BOOST_INCLUDE_DIR STREQUAL "/usr/include") # naming that again reorders the system's headers
        target_include_directories(ferry::ferry SYSTEM INTERFACE "${FERRY_BOOST_INCLUDE_DIR}")
    elseif(NOT "/usr/include" IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES) # a compiler with its own C library gets Boost alone
        set(folder "${CMAKE_BINARY_DIR}/ferry-boost")
        file(MAKE_DIRECTORY "${folder}")
        file(CREATE_LINK /usr/include/boost "${folder}/boost" SYMBOLIC)
        target_include_directories(ferry::ferry SYSTEM INTERFACE "${folder}")
    endif()
    target_compile_features(ferry::ferry INTERFACE cxx_std_20)
    target_link_libraries(ferry::ferry INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

    # A plug-in has the program's devices only if the program exports the variables that hold them.
    include(CheckLinkerFlag)
    set(CMAKE_REQUIRED_QUIET ON)
    set(export_state "LINKER:--export-dynamic-symbol=*ferry_state*")
    if(CMAKE_CXX_COMPILER_LOADED)
        check_linker_flag(CXX "${export_state}" FERRY_LINKER_EXPORTS_STATE)
    endif()
    if(FERRY_LINKER_EXPORTS_STATE)
        target_link_options(ferry::ferry INTERFACE "$<HOST_LINK:${export_state}>")
    endif()

    find_package(OpenMP QUIET COMPONENTS CXX)
    _ferry_optional_target(openmp "${OpenMP_CXX_FOUND}" "needs a compiler with OpenMP - install g++, or libomp-dev for clang")
    if(OpenMP_CXX_FOUND)
        add_library(ferry::openmp_runtime INTERFACE IMPORTED GLOBAL)
        target_link_libraries(ferry::openmp_runtime INTERFACE ${OpenMP_CXX_LIBRARIES})
        target_link_libraries(ferry::openmp INTERFACE ferry::openmp_runtime)
        target_include_directories(ferry::openmp INTERFACE ${OpenMP_CXX_INCLUDE_DIRS})
        string(REPLACE " " "," flags "${OpenMP_CXX_FLAGS}")
        target_compile_options(ferry::openmp INTERFACE
            "$<$<COMPILE_LANGUAGE:CXX>:SHELL:${OpenMP_CXX_FLAGS}>" "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=${flags}>"
            "$<$<OR:$<COMPILE_LANGUAGE:HIP>,$<COMPILE_LANG_AND_ID:CUDA,Clang>>:SHELL:-Xarch_host -fopenmp>")
        target_link_options(ferry::openmp INTERFACE "$<$<LINK_LANGUAGE:HIP>:-fopenmp>")
        string(REPLACE " " ";" flags "${OpenMP_CXX_FLAGS}")
        set_target_properties(ferry::openmp PROPERTIES FERRY_FLAGS "${flags}")
    endif()

    find_package(TBB 2021 CONFIG QUIET GLOBAL COMPONENTS tbb)
    _ferry_optional_target(tbb "${TBB_FOUND}" "needs oneTBB - install libtbb-dev, or set TBB_DIR")
    if(TBB_FOUND)
        target_link_libraries(ferry::tbb INTERFACE TBB::tbb)
        target_compile_definitions(ferry::tbb INTERFACE FERRY_ENABLE_TBB)
    endif()

    _ferry_define_gpu_runtimes()
    _ferry_define_sycl()

    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI QUIET COMPONENTS CXX)
    _ferry_optional_target(mpi "${MPI_CXX_FOUND}" "needs an MPI library - install libopenmpi-dev, or set MPI_HOME")
    if(MPI_CXX_FOUND)
        target_link_libraries(ferry::mpi INTERFACE MPI::MPI_CXX)
        target_compile_definitions(ferry::mpi INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
    endif()
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/ferry-enable.cmake")
set(FERRY_MISSING "")
if(NOT TARGET ferry::ferry)
    _ferry_define_targets()
endif()

cmake_policy(POP)
