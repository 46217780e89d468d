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

function(_ferry_define_targets)
    find_path(FERRY_BOOST_INCLUDE_DIR boost/mp11/list.hpp
        HINTS ${Boost_INCLUDE_DIRS} ${Boost_INCLUDE_DIR} ${Boost_ROOT} ${BOOST_ROOT} ENV Boost_ROOT ENV BOOST_ROOT
        PATH_SUFFIXES include)
    if(NOT FERRY_BOOST_INCLUDE_DIR)
        set(FERRY_MISSING "ferry needs Boost's headers: install libboost-dev, or set Boost_ROOT" PARENT_SCOPE)
        return()
    endif()
    find_package(Threads REQUIRED)

    add_library(ferry::ferry INTERFACE IMPORTED GLOBAL)
    target_include_directories(ferry::ferry INTERFACE "${FERRY_INCLUDE_DIR}")
    if(NOT FERRY_BOOST_INCLUDE_DIR STREQUAL "/usr/include") # naming that again reorders the system's headers
        target_include_directories(ferry::ferry SYSTEM INTERFACE "${FERRY_BOOST_INCLUDE_DIR}")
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
        string(REPLACE " " "," flags "${OpenMP_CXX_FLAGS}")
        target_link_libraries(ferry::openmp INTERFACE OpenMP::OpenMP_CXX)
        target_compile_options(ferry::openmp INTERFACE
            "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${flags}>" "$<$<COMPILE_LANGUAGE:HIP>:SHELL:-Xarch_host -fopenmp>")
        target_link_options(ferry::openmp INTERFACE "$<$<LINK_LANGUAGE:HIP>:-fopenmp>")
        string(REPLACE " " ";" flags "${OpenMP_CXX_FLAGS}")
        set_target_properties(ferry::openmp PROPERTIES FERRY_FLAGS "${flags}" FERRY_LIBRARIES "${OpenMP_CXX_LIBRARIES}")
    endif()

    find_package(TBB 2021 CONFIG QUIET GLOBAL COMPONENTS tbb)
    _ferry_optional_target(tbb "${TBB_FOUND}" "needs oneTBB - install libtbb-dev, or set TBB_DIR")
    if(TBB_FOUND)
        target_link_libraries(ferry::tbb INTERFACE TBB::tbb)
        target_compile_definitions(ferry::tbb INTERFACE FERRY_ENABLE_TBB)
        set_target_properties(ferry::tbb PROPERTIES FERRY_LIBRARIES TBB::tbb)
    endif()

    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI QUIET COMPONENTS CXX)
    _ferry_optional_target(mpi "${MPI_CXX_FOUND}" "needs an MPI library - install libopenmpi-dev, or set MPI_HOME")
    if(MPI_CXX_FOUND)
        target_link_libraries(ferry::mpi INTERFACE MPI::MPI_CXX)
        target_compile_definitions(ferry::mpi INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
    endif()
endfunction()

set(FERRY_MISSING "")
if(NOT TARGET ferry::ferry)
    _ferry_define_targets()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/ferry-enable.cmake")

cmake_policy(POP)
