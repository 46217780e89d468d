# A project of its own, for pip:  CMAKE_PREFIX_PATH=<where ferry is installed> pip install .
# For a GPU, add:                 -C cmake.define.SCALE_ACCELERATORS=cuda
cmake_minimum_required(VERSION 3.25)
project(scale LANGUAGES CXX)

set(SCALE_ACCELERATORS serial CACHE STRING "serial, cuda or hip")

find_package(ferry REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(scale NOMINSIZE scale.cpp) # nanobind's default, -Os, would slow the kernels down
set_target_properties(scale PROPERTIES CUDA_VISIBILITY_PRESET hidden HIP_VISIBILITY_PRESET hidden)
ferry_enable(scale ACCELERATORS ${SCALE_ACCELERATORS})
install(TARGETS scale LIBRARY DESTINATION .)
