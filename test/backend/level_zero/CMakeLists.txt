# Level Zero memory, through SYCL's own adapter and the real loader, on a mock driver.
get_property(runtime TARGET ferry::sycl_runtime PROPERTY FERRY_FOLDER)
get_filename_component(toolchain "${CMAKE_CXX_COMPILER}/../.." ABSOLUTE)
find_path(FERRY_LEVEL_ZERO_INCLUDE_DIR level_zero/ze_ddi.h HINTS "${toolchain}/include")
find_library(FERRY_LEVEL_ZERO_LOADER NAMES libze_loader.so.1 HINTS ${runtime})
find_library(FERRY_LEVEL_ZERO_ADAPTER NAMES libur_adapter_level_zero.so.0 HINTS ${runtime})
if(NOT (FERRY_LEVEL_ZERO_INCLUDE_DIR AND FERRY_LEVEL_ZERO_LOADER AND FERRY_LEVEL_ZERO_ADAPTER))
    ferry_add_test(sycl level_zero sh -c "echo skipped: the headers, loader or adapter of Level Zero are missing && exit 77")
    return()
endif()
include_directories(SYSTEM ${FERRY_LEVEL_ZERO_INCLUDE_DIR})

add_library(level_zero_mock MODULE mock.cpp)
target_link_libraries(level_zero_mock PRIVATE ferry::ferry) # for C++20 and Boost
target_compile_options(level_zero_mock PRIVATE -O0 -Wno-missing-field-initializers)

add_executable(test_level_zero adopt.cpp)
target_compile_options(test_level_zero PRIVATE -O0)
target_link_libraries(test_level_zero PRIVATE test_main test_support ${FERRY_LEVEL_ZERO_LOADER})
block()
    set(FERRY_SYCL_FLAGS "") # the mock is none of the devices that those may name
    ferry_enable(test_level_zero ACCELERATORS sycl)
endblock()
add_dependencies(test_level_zero level_zero_mock)

# DPC++ has two adapters, for older and newer GPUs. Only these tests see the mock, which would outrank the CPU device.
function(add_mock_test name second)
    ferry_add_test(sycl ${name} test_level_zero ${ARGN})
    set_property(TEST sycl.${name} PROPERTY ENVIRONMENT ZE_ENABLE_ALT_DRIVERS=$<TARGET_FILE:level_zero_mock>
        ONEAPI_DEVICE_SELECTOR=level_zero:* SYCL_UR_USE_LEVEL_ZERO_V2=${second})
endfunction()

add_mock_test(level_zero 0)
add_mock_test(level_zero.context 0 [context])
find_library(FERRY_LEVEL_ZERO_SECOND_ADAPTER NAMES libur_adapter_level_zero_v2.so.0 HINTS ${runtime})
file(STRINGS "${FERRY_LEVEL_ZERO_INCLUDE_DIR}/level_zero/ze_ddi.h" recent REGEX CommandListHostSynchronize)
if(FERRY_LEVEL_ZERO_SECOND_ADAPTER AND recent)
    add_mock_test(level_zero.second 1)
else()
    ferry_add_test(sycl level_zero.second sh -c "echo skipped: it needs the second adapter, and the headers of Level Zero 1.6 && exit 77")
endif()
