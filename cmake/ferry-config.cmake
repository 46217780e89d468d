# find_package(ferry). The file is the same on every machine: back ends are looked for now.
get_filename_component(FERRY_INCLUDE_DIR "${CMAKE_CURRENT_LIST_DIR}/../../../include" ABSOLUTE)
include("${CMAKE_CURRENT_LIST_DIR}/ferry-targets.cmake")

if(FERRY_MISSING)
    set(ferry_FOUND FALSE)
    set(ferry_NOT_FOUND_MESSAGE "${FERRY_MISSING}")
endif()
