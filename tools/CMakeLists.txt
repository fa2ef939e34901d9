# What davsim and libdavsim share: option parsing, the views of a recorded run and the stepper.
set(option_sources davsim/command_line.cpp davsim/output_files.cpp)
file(GLOB sources CONFIGURE_DEPENDS debugger/*.cpp timeline/*.cpp)
add_library(davsim_frontend OBJECT ${option_sources} ${sources})
compile_by_directory(davsim_frontend)
find_library(EDIT_LIBRARY edit REQUIRED)
target_link_libraries(davsim_frontend PUBLIC davsim_sim Boost::program_options ${EDIT_LIBRARY})

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" davsim/*.cpp)
list(REMOVE_ITEM sources davsim/main.cpp ${option_sources})
add_library(davsim_commands OBJECT ${sources})
compile_by_directory(davsim_commands)
target_link_libraries(davsim_commands PUBLIC davsim_frontend)
target_compile_definitions(davsim_commands PRIVATE DAVSIM_SANITIZERS="${sanitizers}")

add_executable(davsim davsim/main.cpp)
target_link_libraries(davsim PRIVATE davsim_commands davsim_frontend davsim_sim)
target_compile_definitions(davsim PRIVATE DAVSIM_VERSION="${PROJECT_VERSION}")
set_target_properties(davsim PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(davsim davsim-pass davsim-runtime)

# What the executables of `davsim cc` link to. Their own copies of inline functions must not replace its own.
file(GLOB sources CONFIGURE_DEPENDS runtime/*.cpp)
add_library(davsim-runtime SHARED ${sources})
target_link_libraries(davsim-runtime PRIVATE davsim_frontend davsim_sim)
target_link_options(davsim-runtime PRIVATE LINKER:-Bsymbolic,-z,nodelete)
set_target_properties(davsim-runtime PROPERTIES OUTPUT_NAME davsim LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib64")

add_executable(davsim-bench bench/bench.cpp ../sim/support/files.cpp ../sim/support/process.cpp)
target_link_libraries(davsim-bench PRIVATE fmt::fmt Threads::Threads)
target_compile_definitions(davsim-bench PRIVATE DAVSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_source_files_properties(bench/native.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast;-fstrict-aliasing")
# The baseline loops get the same compiler as the kernels and the lane loops that they are compared with.
add_clang_sources(davsim-bench bench/native.cpp)
set_target_properties(davsim-bench PROPERTIES UNITY_BUILD OFF RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
