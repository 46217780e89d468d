# A user's project, made of the programs of a released commit in RELEASE, and built by check.sh against today's package.
cmake_minimum_required(VERSION 3.25)
project(released LANGUAGES CXX)
find_package(ferry REQUIRED)
enable_testing()

# What the release's example/CMakeLists.txt expects of the project around it.
set(FERRY_BACKENDS serial checked openmp tbb)
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/development.cmake)

# A project of its own, since the examples look for their scripts under PROJECT_SOURCE_DIR.
file(WRITE ${RELEASE}/CMakeLists.txt "project(release LANGUAGES CXX)\nadd_subdirectory(example)\n")
add_subdirectory(${RELEASE} release)
target_compile_options(nbody PRIVATE -O1) # the one that runs for longer than it compiles

file(GLOB manual ${RELEASE}/docs/code/*.cpp)
foreach(source IN LISTS manual)
    get_filename_component(name ${source} NAME_WE)
    add_executable(docs_${name} ${source})
    target_link_libraries(docs_${name} PRIVATE ferry::ferry)
    ferry_add_test(serial docs.${name} docs_${name})
endforeach()

file(READ ${RELEASE}/docs/back-ends.md page)
string(REGEX MATCH "```cpp\n([^`]*)```" block "${page}")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/manual_back_end.hpp "${CMAKE_MATCH_1}")
add_executable(docs_back_end back_end.cpp)
target_include_directories(docs_back_end PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(docs_back_end PRIVATE ferry::ferry)
ferry_add_test(serial docs.back_end docs_back_end)

if(WITH_CUDA)
    add_executable(saxpy_nvcc ${RELEASE}/example/saxpy.cpp)
    ferry_enable(saxpy_nvcc ACCELERATORS cuda openmp)
    foreach(backend serial openmp cuda)
        ferry_add_test(${backend} example.saxpy_nvcc saxpy_nvcc --accelerator ${backend})
    endforeach()
endif()
