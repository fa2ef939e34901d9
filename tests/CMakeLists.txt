find_package(Catch2 REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(davsim_test_support OBJECT ${support})
target_link_libraries(davsim_test_support PUBLIC davsim_isa Catch2::Catch2 nlohmann_json::nlohmann_json)
if(TARGET Catch2::Catch2WithMain AND Catch2_VERSION VERSION_GREATER_EQUAL 3)
    target_link_libraries(davsim_test_support PUBLIC Catch2::Catch2WithMain)
endif()
target_compile_definitions(davsim_test_support PUBLIC DAVSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}" DAVSIM_BUILD_DIR="${PROJECT_BINARY_DIR}")
# The tests spend their time in davsim, so optimizing them would only slow the build.
target_compile_options(davsim_test_support PUBLIC -O0)
set_target_properties(davsim_test_support PROPERTIES UNITY_BUILD OFF)

# isa/ and sim/ call the code directly; property/ compares it with brute-force models; cli/ runs the built program as a user would.
file(GLOB sources CONFIGURE_DEPENDS isa/*.cpp sim/*.cpp property/*.cpp cli/*.cpp)
add_executable(davsim-tests ${sources})
compile_by_directory(davsim-tests)
target_link_libraries(davsim-tests PRIVATE davsim_test_support davsim_sim)
set_target_properties(davsim-tests PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(davsim-tests davsim)

# The tests that need neither the program nor the later layers, whose sanitized build is too slow for CI.
if(DAVSIM_SANITIZE)
    add_executable(davsim-unit-tests EXCLUDE_FROM_ALL support/main.cpp isa/arithmetic.cpp isa/casts.cpp isa/movement.cpp
                   isa/reference.cpp isa/vector_plan.cpp property/cross_core_clock.cpp property/intervals.cpp
                   property/memory_model.cpp)
    compile_by_directory(davsim-unit-tests)
    target_link_libraries(davsim-unit-tests PRIVATE Catch2::Catch2
                          davsim_support davsim_diagnostics davsim_platform davsim_machine davsim_checkers davsim_timing)
    set_target_properties(davsim-unit-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()

# Every build compiles the fuzz targets, so that they keep up with the parsers.
add_library(davsim_fuzz_targets OBJECT fuzz/parsers.cpp)
target_link_libraries(davsim_fuzz_targets PUBLIC davsim_frontend)
target_compile_definitions(davsim_fuzz_targets PRIVATE DAVSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(DAVSIM_SANITIZE STREQUAL "address")
    add_executable(davsim-fuzz)
    target_link_libraries(davsim-fuzz PRIVATE davsim_fuzz_targets davsim_frontend davsim_sim)
    target_link_options(davsim-fuzz PRIVATE -fsanitize=fuzzer)
    set_target_properties(davsim-fuzz PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
    add_dependencies(davsim-fuzz davsim-pass)
endif()

include(Catch)
# A test case or section that makes no assertion fails.
catch_discover_tests(davsim-tests EXTRA_ARGS --warn NoAssertions PROPERTIES ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache" TIMEOUT 600)

include("${PROJECT_SOURCE_DIR}/tools/cmake/DavsimTests.cmake")
davsim_add_tests(CASES ../configs/programs ../configs/gallery SOCS all)
# The example operators must not even trigger a warning. Their own directories hold case tables.
foreach(operator modulate embedding_bag rotary_position_embedding rotary_position_embedding_grad apply_rotary_pos_emb
                 inplace_partial_rotary_mul inplace_partial_rotary_mul_grad)
    davsim_add_tests(CASES ../configs/${operator} ../kernels/${operator} SOCS all OPTIONS --strict)
endforeach()

find_package(Python3 REQUIRED)
add_test(NAME "the commands of the manual" COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/docs/commands.py" "${PROJECT_BINARY_DIR}")
# It is the longest test, so it starts first.
set_tests_properties("the commands of the manual" PROPERTIES COST 1000)

# Each kernel file is a test, whose comments give the expected findings.
configure_file(kernels/register_tests.cmake.in kernel_tests.cmake @ONLY)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_BINARY_DIR}/kernel_tests.cmake")
add_test(NAME "the runner of kernel tests" COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/kernels/run_test.py" $<TARGET_FILE:davsim>)
add_test(NAME "the driver of --devkit" COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/devkit/driver_test.py" $<TARGET_FILE:davsim>)

get_property(other_tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${other_tests} PROPERTIES ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache")
