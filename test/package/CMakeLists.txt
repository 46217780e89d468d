# A user's project, built by check.sh in each of the ways that ferry can be consumed.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(WAY STREQUAL "installed")
    find_package(ferry REQUIRED)
elseif(WAY STREQUAL "fetched")
    include(FetchContent)
    FetchContent_Declare(ferry GIT_REPOSITORY "${SOURCE}" GIT_TAG main)
    FetchContent_MakeAvailable(ferry)
else()
    add_subdirectory("${SOURCE}" ferry)
endif()

add_executable(plain app.cpp)
target_link_libraries(plain PRIVATE ferry::ferry ${TARGETS})

if(ACCELERATORS)
    add_executable(enabled)
    ferry_enable(enabled ACCELERATORS ${ACCELERATORS})
    target_sources(enabled PRIVATE app.cpp)
endif()

if(PER_ACCELERATOR)
    add_executable(one_binary ${EXAMPLES}/one_binary.cpp)
    ferry_add_per_accelerator(one_binary ACCELERATORS ${PER_ACCELERATOR} SOURCES ${EXAMPLES}/one_binary/squares.cpp)
endif()
