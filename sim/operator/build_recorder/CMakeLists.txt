# Evaluates one operator's build files with no toolkit and no side effect. davsim reads the calls from CMake's trace, so
# the commands that it records need no body.
#
# Inputs: DAVSIM_OPERATOR (its directory), DAVSIM_LIBRARY (its library's root, or empty), DAVSIM_SOCS (the chosen SoC's
# build name, then others whose architecture is needed), DAVSIM_RECORDED and DAVSIM_UNKNOWN (command names).
cmake_minimum_required(VERSION 4.4)
project(davsim_build_recorder NONE)
cmake_policy(VERSION 3.16)

function(davsim_define_empty_commands)
    foreach(name IN LISTS ARGV)
        function(${name})
        endfunction()
    endforeach()
endfunction()

# Commands that run programs, write files, or need a toolkit or real targets.
davsim_define_empty_commands(
    add_custom_command add_custom_target add_dependencies add_executable add_library add_test cmake_minimum_required
    configure_file enable_language execute_process export FetchContent_Declare FetchContent_MakeAvailable
    FetchContent_Populate find_package get_target_property install message project set_target_properties
    target_compile_features target_link_directories target_link_libraries target_link_options)
foreach(module CPack ExternalProject FetchContent)
    file(WRITE "${CMAKE_BINARY_DIR}/modules/${module}.cmake" "")
endforeach()
set(CMAKE_MODULE_PATH "${CMAKE_BINARY_DIR}/modules")
macro(file mode)
    if("${mode}" MATCHES "^(GLOB|GLOB_RECURSE|READ|STRINGS|SIZE|REAL_PATH|RELATIVE_PATH|TO_CMAKE_PATH)$")
        _file(${ARGV})
    endif()
endmacro()

# The variables of a library's default build for one SoC.
list(GET DAVSIM_SOCS 0 ASCEND_COMPUTE_UNIT)
set(BUILD_OPEN_PROJECT ON)
set(BUILD_WITH_INSTALLED_DEPENDENCY_CANN_PKG ON)
set(OPHOST_NAME ophost)
get_filename_component(OP_NAME "${DAVSIM_OPERATOR}" NAME)
_add_library(ophost_tiling_obj INTERFACE)
_add_library(ophost_infer_obj INTERFACE)
foreach(name CMAKE_SOURCE PROJECT_SOURCE OPS_ADV OPS_CV OPS_MATH OPS_NN OPS_TRANSFORMER)
    if(DAVSIM_LIBRARY)
        set(${name}_DIR "${DAVSIM_LIBRARY}")
    else()
        set(${name}_DIR "${DAVSIM_OPERATOR}")
    endif()
endforeach()

# The library's architecture map, its helper commands, and the revision of opbase that it pins.
foreach(name soc_arch_variables func third_party/opbase)
    if(DAVSIM_LIBRARY)
        include("${DAVSIM_LIBRARY}/cmake/${name}.cmake" OPTIONAL)
    endif()
endforeach()

# A library that defines add_kernel_sources reaches op_kernel/ only through the operator's own add_subdirectory, unless
# it also defines add_op_subdirectory.
set(entry_directories . op_host op_kernel)
if(COMMAND add_kernel_sources AND NOT COMMAND add_op_subdirectory)
    list(REMOVE_ITEM entry_directories op_kernel)
endif()

# The vendor's commands for the parts of an operator that davsim does not run.
davsim_define_empty_commands(
    add_aicpu_cust_kernel_modules add_aicpu_kernel_modules add_all_ut_sources add_framework_ut_modules
    add_graph_plugin_sources add_infer_modules add_modules_ut_sources add_onnx_plugin_sources add_op_to_compiled_list
    add_opapi_modules add_tf_plugin_sources add_tiling_modules AddAicpuOpTestCase AddOpTestCase
    check_aicpu_builtin_pkg_allowed npu_op_code_gen npu_op_device_tiling_library npu_op_package npu_op_package_add
    skip_aicpu_kernel davsim_record_architecture davsim_record_opbase_revision ${DAVSIM_UNKNOWN})

# Any argument may be a compute unit, whose architecture is recorded at the end.
foreach(name IN LISTS DAVSIM_RECORDED)
    function(${name})
        _set_property(GLOBAL APPEND PROPERTY davsim_arguments ${ARGV})
    endfunction()
endforeach()

# Evaluates each directory of the operator once, and no directory that has only tests, examples or other back ends.
macro(add_subdirectory directory)
    get_filename_component(davsim_directory "${directory}" REALPATH)
    cmake_path(IS_PREFIX DAVSIM_OPERATOR "${davsim_directory}" davsim_is_inside_operator)
    cmake_path(RELATIVE_PATH davsim_directory BASE_DIRECTORY "${DAVSIM_OPERATOR}" OUTPUT_VARIABLE davsim_relative)
    get_property(davsim_is_visited GLOBAL PROPERTY "davsim_visited ${davsim_relative}" SET)
    if(davsim_is_inside_operator AND NOT davsim_is_visited AND EXISTS "${davsim_directory}/CMakeLists.txt" AND
       NOT davsim_relative MATCHES "^(tests?|examples?|framework|op_graph|op_kernel_aicpu|torch_extension)(/|$)")
        _set_property(GLOBAL PROPERTY "davsim_visited ${davsim_relative}" ON)
        _add_subdirectory("${davsim_directory}" "${CMAKE_BINARY_DIR}/operator/${davsim_relative}")
    endif()
endmacro()

foreach(name IN LISTS entry_directories)
    add_subdirectory("${DAVSIM_OPERATOR}/${name}")
endforeach()

get_property(arguments GLOBAL PROPERTY davsim_arguments)
list(FILTER arguments INCLUDE REGEX "^[A-Za-z]+[0-9][A-Za-z0-9_]*$")
list(APPEND arguments ${DAVSIM_SOCS})
list(REMOVE_DUPLICATES arguments)
foreach(unit IN LISTS arguments)
    if(COMMAND get_npu_arch_by_soc_version)
        get_npu_arch_by_soc_version("${unit}" architecture)
        davsim_record_architecture("${unit}" ${architecture})
    endif()
endforeach()
foreach(architecture IN LISTS SOC_TO_ARCH_VALUES)
    davsim_record_architecture(${architecture} ${architecture})
endforeach()
davsim_record_opbase_revision(${OPBASE_TAG_ID})
