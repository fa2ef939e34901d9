cmake_minimum_required(VERSION 4.4)
project(unit_test LANGUAGES CXX)
find_package(GTest REQUIRED)
find_package(tikicpulib REQUIRED)

# This one is no unit test, and stays with the project's own compiler.
add_library(reference reference.cpp)

add_executable(shift_test shift_test.cpp shift.cpp)
target_compile_definitions(shift_test PRIVATE DTYPE_X=int32_t)
target_link_libraries(shift_test PRIVATE reference tikicpulib::ascend950pr_9599 GTest::gtest_main)
