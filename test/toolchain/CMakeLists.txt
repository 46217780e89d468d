# cut.cpp for CUDA, as a consumer's project. check.sh chooses the compilers.
cmake_minimum_required(VERSION 3.25)
project(cut LANGUAGES CXX)
find_package(ferry REQUIRED)
add_executable(cut cut.cpp)
ferry_enable(cut ACCELERATORS cuda)
