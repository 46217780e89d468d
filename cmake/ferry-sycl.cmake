# SYCL is no language of CMake's. The project's C++ compiler compiles it, and makes the kernels when it links.

# Defines ferry::sycl_runtime, which whatever holds SYCL objects must be linked with. It never names libsycl, so that a link
# by another compiler fails, and does not give a program without kernels.
function(_ferry_define_sycl)
    # Indices may pass 2^31. A device refuses a whole module for one kernel that it cannot run, as for lack of double.
    set(flags -fsycl -fno-sycl-id-queries-fit-in-int -fsycl-device-code-split=per_kernel)
    separate_arguments(compiler UNIX_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")
    list(PREPEND compiler "${CMAKE_CXX_COMPILER}")
    execute_process(COMMAND ${compiler} ${flags} -fsyntax-only -x c++ -include sycl/version.hpp /dev/null
        RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    add_library(ferry::sycl_runtime INTERFACE IMPORTED GLOBAL)
    if(failed)
        string(CONCAT advice "ferry::sycl needs a C++ compiler that compiles and links with -fsycl - install oneAPI DPC++, "
                             "and configure a new build folder with -DCMAKE_CXX_COMPILER=icpx, or with the clang++ of DPC++")
        set_target_properties(ferry::sycl_runtime PROPERTIES FERRY_ADVICE "${advice}" INTERFACE_LINK_LIBRARIES "${advice}")
        return()
    endif()
    set_target_properties(ferry::sycl_runtime PROPERTIES FERRY_FLAGS "${flags}" INTERFACE_LINK_LIBRARIES -fsycl)

    # The compiler sets no search path, and CMake none for the compiler's own folders.
    execute_process(COMMAND ${compiler} -print-file-name=libsycl.so OUTPUT_VARIABLE library OUTPUT_STRIP_TRAILING_WHITESPACE)
    get_filename_component(folder "${library}" DIRECTORY)
    file(REAL_PATH "${CMAKE_CXX_COMPILER}" program)
    get_filename_component(beside "${program}/../../lib" ABSOLUTE)
    unset(runtime)
    find_library(runtime sycl NO_CACHE NO_DEFAULT_PATH PATHS ${folder} "${beside}" ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
    if(runtime AND NOT CMAKE_SKIP_RPATH)
        get_filename_component(folder "${runtime}" DIRECTORY)
        file(REAL_PATH "${folder}" folder)
        set_property(TARGET ferry::sycl_runtime PROPERTY FERRY_FOLDER "${folder}")
        set_property(TARGET ferry::sycl_runtime APPEND PROPERTY INTERFACE_LINK_LIBRARIES "-Wl,-rpath,\"${folder}\"")
    endif()
endfunction()

# Notes the flags of a target that has SYCL sources: ferry's, and FERRY_SYCL_FLAGS as the caller sees it.
function(_ferry_register_sycl target)
    get_property(flags TARGET ferry::sycl_runtime PROPERTY FERRY_FLAGS)
    list(APPEND flags ${FERRY_SYCL_FLAGS})
    list(JOIN flags " " flags)
    set_property(TARGET ${target} PROPERTY FERRY_SYCL_FLAGS "${flags}")
endfunction()

# Sets `result` to the options that compile a source of `target` for SYCL.
function(_ferry_sycl_options result target)
    get_property(flags TARGET ${target} PROPERTY FERRY_SYCL_FLAGS)
    separate_arguments(options UNIX_COMMAND "${flags}")
    set(${result} ${options} -Wno-unused-command-line-argument PARENT_SCOPE) # some are for the link alone
endfunction()

# Makes `target`, and whatever takes in its objects, link with `flags`. The link drops kernels that were compiled for other
# devices than it is told of, so CMake is asked to compare.
function(_ferry_link_sycl target flags)
    get_target_property(type ${target} TYPE)
    set(prefixes "")
    if(NOT type STREQUAL "INTERFACE_LIBRARY")
        list(APPEND prefixes LINK)
        get_property(own TARGET ${target} PROPERTY FERRY_SYCL_FLAGS)
        if(own AND NOT own STREQUAL flags)
            message(FATAL_ERROR "ferry: ${target} holds objects with different FERRY_SYCL_FLAGS: '${own}' and '${flags}'.")
        endif()
        set_property(TARGET ${target} PROPERTY FERRY_SYCL_FLAGS "${flags}")
    endif()
    if(type MATCHES "^(STATIC|OBJECT|INTERFACE)_LIBRARY$")
        list(APPEND prefixes INTERFACE_LINK)
        set_property(TARGET ${target} PROPERTY INTERFACE_FERRY_SYCL_FLAGS "${flags}")
        set_property(TARGET ${target} APPEND PROPERTY COMPATIBLE_INTERFACE_STRING FERRY_SYCL_FLAGS)
    else()
        set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE CXX)
    endif()
    string(REPLACE , "$<COMMA>" flags "${flags}")
    foreach(prefix IN LISTS prefixes)
        set_property(TARGET ${target} APPEND PROPERTY ${prefix}_LIBRARIES ferry::sycl_runtime)
        set_property(TARGET ${target} APPEND PROPERTY ${prefix}_OPTIONS "$<HOST_LINK:SHELL:${flags}>")
    endforeach()
endfunction()

# Runs after _ferry_set_flags, which notes the project's flags.
function(_ferry_finish_sycl target)
    get_property(flags TARGET ${target} PROPERTY FERRY_SYCL_FLAGS)
    if(NOT flags)
        return()
    endif()
    _ferry_link_sycl(${target} "${flags}")

    # Left alone, icpx uses fast math. The files that stay with the host share inline functions with the others.
    string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)
    foreach(property FERRY_CXX_FLAGS FERRY_CXX_FLAGS_${configuration} COMPILE_FLAGS COMPILE_OPTIONS)
        get_property(more TARGET ${target} PROPERTY ${property})
        string(APPEND flags " ${more}")
    endforeach()
    if(CMAKE_CXX_COMPILER_ID STREQUAL "IntelLLVM" AND NOT flags MATCHES "fp-model|-ffast-math|-Ofast")
        target_compile_options(${target} BEFORE PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fp-model=precise>")
    endif()

    # TARGET_OBJECTS brings no link options along.
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "OBJECT_LIBRARY")
        get_property(flags TARGET ${target} PROPERTY FERRY_SYCL_FLAGS)
        _ferry_list_targets(users "${CMAKE_SOURCE_DIR}")
        foreach(user IN LISTS users)
            foreach(property SOURCES LINK_LIBRARIES INTERFACE_SOURCES INTERFACE_LINK_LIBRARIES)
                get_property(items TARGET ${user} PROPERTY ${property})
                string(REGEX MATCHALL "TARGET_OBJECTS:[^<>]+" names "${items}")
                list(TRANSFORM names REPLACE "^TARGET_OBJECTS:" "")
                foreach(name IN LISTS names)
                    if(TARGET ${name})
                        _ferry_resolve(name ${name})
                    endif()
                    if(name STREQUAL target)
                        _ferry_link_sycl(${user} "${flags}")
                    endif()
                endforeach()
            endforeach()
        endforeach()
    endif()
endfunction()

# The targets of `folder` and of all below it.
function(_ferry_list_targets result folder)
    get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
    get_directory_property(folders DIRECTORY "${folder}" SUBDIRECTORIES)
    foreach(below IN LISTS folders)
        _ferry_list_targets(more "${below}")
        list(APPEND targets ${more})
    endforeach()
    set(${result} "${targets}" PARENT_SCOPE)
endfunction()
