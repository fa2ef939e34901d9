# GCC builds davsim, and Clang compiles kernels. Their code shares C++ objects and exceptions in one process, so both
# must use one shared libstdc++. Clang can also build davsim, for the sanitizers and the fuzzers.
if(NOT (CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 16) AND
   NOT (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
    message(FATAL_ERROR "davsim requires GCC 16 or Clang 22, but CMAKE_CXX_COMPILER (${CMAKE_CXX_COMPILER}) is "
                        "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. To change it, delete "
                        "${PROJECT_BINARY_DIR} and configure again.")
endif()

# The pass plugin only loads into the major version of Clang whose headers it was built with.
set(llvm_version 22)
find_program(DAVSIM_CLANG NAMES clang++-${llvm_version} REQUIRED
             DOC "The Clang ${llvm_version} that compiles kernels and operators' host code")
file(REAL_PATH "${DAVSIM_CLANG}" llvm_bin_directory)
cmake_path(GET llvm_bin_directory PARENT_PATH llvm_bin_directory)

# Sets `output` to the GCC installation that `compiler` takes libstdc++ from. The directory's name is GCC's version.
function(query_gcc_directory output compiler)
    execute_process(COMMAND "${compiler}" -print-libgcc-file-name
                    OUTPUT_VARIABLE libgcc_file OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    cmake_path(GET libgcc_file PARENT_PATH directory)
    file(REAL_PATH "${directory}" ${output})
    return(PROPAGATE ${output})
endfunction()

query_gcc_directory(gcc_install_directory "${CMAKE_CXX_COMPILER}")
cmake_path(GET gcc_install_directory FILENAME gcc_version)
# Clang defaults to the distribution's GCC, whatever is on PATH.
if(gcc_version VERSION_LESS 16)
    find_program(DAVSIM_GCC NAMES g++-16 g++ REQUIRED DOC "The GCC whose libstdc++ a build with Clang uses")
    query_gcc_directory(gcc_install_directory "${DAVSIM_GCC}")
    cmake_path(GET gcc_install_directory FILENAME gcc_version)
    if(gcc_version VERSION_LESS 16)
        message(FATAL_ERROR "davsim requires the libstdc++ of GCC 16, but DAVSIM_GCC (${DAVSIM_GCC}) is ${gcc_version}")
    endif()
    string(APPEND CMAKE_CXX_FLAGS " \"--gcc-install-dir=${gcc_install_directory}\"")
endif()

# -B lets GCC find the ld.lld of that Clang, which is not on PATH.
add_link_options(-fuse-ld=lld "-B${llvm_bin_directory}")

# Adds the sources in ARGN to `target`, compiled by DAVSIM_CLANG even if CMAKE_CXX_COMPILER is GCC.
# They get the include directories, definitions and options of `target`, and their own COMPILE_OPTIONS.
function(add_clang_sources target)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
        target_sources(${target} PRIVATE ${ARGN})
        set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
        target_compile_options(${target} PRIVATE -Wno-pass-failed)
        return()
    endif()

    set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
    set(include_directories "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")

    # Never built. It puts the sources into compile_commands.json, for clang-tidy and editors.
    add_library(${target}_clang_sources OBJECT EXCLUDE_FROM_ALL ${ARGN})
    target_compile_definitions(${target}_clang_sources PRIVATE "${definitions}")
    target_include_directories(${target}_clang_sources PRIVATE "${include_directories}")
    set_target_properties(${target}_clang_sources PROPERTIES UNITY_BUILD OFF)

    string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
    separate_arguments(build_type_options NATIVE_COMMAND "${CMAKE_CXX_FLAGS_${build_type}}")
    foreach(source IN LISTS ARGN)
        get_property(source_options SOURCE "${source}" PROPERTY COMPILE_OPTIONS)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(GET source FILENAME name)
        set(object "${CMAKE_CURRENT_BINARY_DIR}/${name}.o")
        add_custom_command(
            OUTPUT "${object}"
            COMMAND "${DAVSIM_CLANG}" "--gcc-install-dir=${gcc_install_directory}"
                    -std=c++${CMAKE_CXX_STANDARD} -fPIC ${build_type_options}
                    "$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>" ${source_options} -Wno-pass-failed
                    "$<$<BOOL:${CMAKE_COMPILE_WARNING_AS_ERROR}>:-Werror>"
                    "$<LIST:TRANSFORM,${definitions},PREPEND,-D>" "$<LIST:TRANSFORM,${include_directories},PREPEND,-I>"
                    -MD -MF "${object}.d" -c "${source}" -o "${object}"
            DEPENDS "${source}"
            DEPFILE "${object}.d"
            COMMENT "Building ${name} with Clang"
            COMMAND_EXPAND_LISTS VERBATIM)
        target_sources(${target} PRIVATE "${object}")
    endforeach()
endfunction()
