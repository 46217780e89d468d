# Puts the user's own files into compile_commands.json, as plain C++. Editors know neither ferry's wrappers nor nvcc's
# options, so the commands come from a twin of the target that is never built.

function(_ferry_add_index target index)
    get_target_property(wanted ${target} EXPORT_COMPILE_COMMANDS)
    if(NOT wanted OR TARGET ${index})
        return()
    endif()
    add_library(${index} OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
    set(not_clang "^(SHELL:)?(-X(compiler|ptxas|cudafe)|--?(use_fast_math|lineinfo|expt-|extended-|diag-|gencode|generate-|arch=|rdc=|maxrreg|Werror=all-|fp-model))")
    set_target_properties(${index} PROPERTIES
        EXPORT_COMPILE_COMMANDS TRUE LINKER_LANGUAGE CXX UNITY_BUILD FALSE CXX_SCAN_FOR_MODULES FALSE
        AUTOMOC FALSE AUTOUIC FALSE AUTORCC FALSE LINK_LIBRARIES "" COMPILE_FEATURES cxx_std_20
        COMPILE_OPTIONS "$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>,EXCLUDE,${not_clang}>"
        COMPILE_DEFINITIONS "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>"
        INCLUDE_DIRECTORIES "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
endfunction()

# Lists the files in the property `list` of `target`.
function(_ferry_fill_index target index list)
    if(NOT TARGET ${index})
        return()
    endif()
    set_property(TARGET ${target} PROPERTY EXPORT_COMPILE_COMMANDS FALSE)
    foreach(property CXX_STANDARD CXX_EXTENSIONS COMPILE_FEATURES COMPILE_FLAGS)
        get_property(value TARGET ${target} PROPERTY ${property})
        if(property STREQUAL "COMPILE_FEATURES")
            list(APPEND value cxx_std_20)
        endif()
        if(NOT "${value}" STREQUAL "")
            set_property(TARGET ${index} PROPERTY ${property} "${value}")
        endif()
    endforeach()
    get_property(languages TARGET ${target} PROPERTY FERRY_LANGUAGES)
    if("CUDA" IN_LIST languages)
        target_include_directories(${index} SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
    endif()

    get_target_property(home ${target} BINARY_DIR)
    get_target_property(here ${index} BINARY_DIR)
    get_property(sources TARGET ${target} PROPERTY ${list})
    list(REMOVE_DUPLICATES sources)
    foreach(source IN LISTS sources)
        get_property(generated SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY GENERATED)
        if(EXISTS "${source}" OR (generated AND here STREQUAL home))
            set_property(TARGET ${index} APPEND PROPERTY SOURCES "${source}")
        endif()
    endforeach()
endfunction()
