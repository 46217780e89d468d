# The ways in which projects name sources and flags. cases.sh builds it for the accelerator GPU.
cmake_minimum_required(VERSION 3.25)
project(cases LANGUAGES CXX)
find_package(ferry 0.1 REQUIRED COMPONENTS openmp ${GPU} OPTIONAL_COMPONENTS sycl)
if(ferry_sycl_FOUND OR NOT ferry_openmp_FOUND)
    message(FATAL_ERROR "the components are wrong")
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
string(APPEND CMAKE_CXX_FLAGS " -march=native -funsigned-char -DFROM_VARIABLE '-DWITH_COMMA=\"a, b\"'")
foreach(name expression unchosen configured template kept library late)
    configure_file(probe.cpp ${name}.cpp @ONLY)
endforeach()
set(made ${PROJECT_BINARY_DIR})

add_library(warnings INTERFACE)
target_compile_options(warnings INTERFACE -Wall -Wextra -Wpedantic -Werror $<$<COMPILE_LANGUAGE:CXX>:-Wshadow -DFROM_LIBRARY>)
add_library(brings_source INTERFACE)
target_sources(brings_source INTERFACE $<BUILD_INTERFACE:${made}/library.cpp>)

add_subdirectory(early)
add_subdirectory(inner)

add_custom_command(OUTPUT generated.cpp COMMAND sed s/template/generated/ template.cpp > generated.cpp)
add_executable(sources flags.cpp "$<$<PLATFORM_ID:Linux>:expression.cpp;kept.cpp>" $<IF:$<BOOL:>,unchosen.cpp,configured.cpp> generated.cpp)
target_link_libraries(sources PRIVATE warnings brings_source)
ferry_enable(sources ACCELERATORS ${GPU} openmp)
set_source_files_properties(kept.cpp PROPERTIES LANGUAGE CXX)
set_source_files_properties(flags.cpp PROPERTIES COMPILE_FLAGS -DFROM_SOURCE)
add_subdirectory(later)

add_executable(on_host early/main.cpp configured.cpp)
target_link_libraries(on_host PRIVATE brings_source)

add_library(shadow OBJECT EXCLUDE_FROM_ALL flags.cpp)
target_compile_definitions(shadow PRIVATE SHADOW)
target_link_libraries(shadow PRIVATE warnings)
ferry_enable(shadow ACCELERATORS ${GPU} openmp)

if(UNKNOWN_SOURCES)
    target_sources(sources PRIVATE $<TARGET_PROPERTY:on_host,SOURCES>)
endif()
