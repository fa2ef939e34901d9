# All layers. They are object libraries, since kernels call functions that nothing in davsim calls.
add_library(davsim_sim INTERFACE)

# Adds the directory `name` as the library davsim_${name}, which may use only the layers added before it. To enforce
# that, those layers are also linked on their own, with no undefined symbol allowed.
function(add_layer name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/sim/compiler/pass/[^/]*$")
    add_library(davsim_${name} OBJECT ${sources})
    compile_by_directory(davsim_${name})
    target_link_libraries(davsim_${name} PUBLIC davsim_isa Boost::context hwy::hwy_contrib nlohmann_json::nlohmann_json
                          spdlog::spdlog Threads::Threads ${CMAKE_DL_LIBS})
    target_link_libraries(davsim_sim INTERFACE davsim_${name} $<TARGET_OBJECTS:davsim_${name}>)

    list(APPEND layers davsim_${name})
    if(NOT DAVSIM_SANITIZE)
        add_library(davsim_${name}_link_check MODULE)
        target_link_libraries(davsim_${name}_link_check PRIVATE ${layers})
        target_link_options(davsim_${name}_link_check PRIVATE LINKER:--no-undefined)
    endif()
    return(PROPAGATE layers)
endfunction()

foreach(name support diagnostics platform compiler machine checkers timing trace analysis runtime operator session suite search)
    add_layer(${name})
endforeach()
target_compile_definitions(davsim_compiler PRIVATE DAVSIM_CLANG="${DAVSIM_CLANG}" DAVSIM_GCC_DIRECTORY="${gcc_install_directory}")

# The pass is loaded into that same Clang, so it is built against the LLVM beside it.
find_path(LLVM_INCLUDE_DIR llvm/Plugins/PassPlugin.h HINTS "${llvm_bin_directory}/../include" REQUIRED)
find_path(CLANG_INCLUDE_DIR clang/Basic/ParsedAttrInfo.h HINTS "${LLVM_INCLUDE_DIR}" REQUIRED)
file(GLOB pass_sources CONFIGURE_DEPENDS compiler/pass/*.cpp)
add_library(davsim-pass MODULE ${pass_sources})
target_include_directories(davsim-pass SYSTEM PRIVATE "${LLVM_INCLUDE_DIR}" "${CLANG_INCLUDE_DIR}")
# GCC sees a null `this` on a path of Clang's lazy pointers that cannot run.
set_source_files_properties(compiler/pass/queries.cpp PROPERTIES COMPILE_OPTIONS -Wno-nonnull)
target_compile_options(davsim-pass PRIVATE -fno-rtti -O1 -fno-sanitize=all)
target_link_options(davsim-pass PRIVATE -fno-sanitize=all)
set_target_properties(davsim-pass PROPERTIES PREFIX "" UNITY_BUILD OFF CXX_STANDARD 17 LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
