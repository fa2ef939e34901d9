# With CMAKE_UNITY_BUILD, each directory of a target is compiled as one file. The compiler and the linter then read
# its headers once. Names with internal linkage must therefore be unique within a directory.
function(compile_by_directory target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        # Highway re-includes such a source once per SIMD target, so it cannot be part of a unity file.
        file(STRINGS "${source}" highway_marker REGEX "^#define HWY_TARGET_INCLUDE")
        cmake_path(GET source PARENT_PATH directory)
        cmake_path(GET directory FILENAME group)
        # A nested directory's group includes its parent's name, as in machine_core, so that it is unique.
        cmake_path(RELATIVE_PATH directory OUTPUT_VARIABLE relative_directory)
        if(relative_directory MATCHES "/")
            string(MAKE_C_IDENTIFIER "${relative_directory}" group)
        endif()
        if(NOT highway_marker)
            set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
        endif()
    endforeach()
endfunction()
