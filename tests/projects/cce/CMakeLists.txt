# A project of CCE code, which calls the vendor's compiler by name for its kernels and for its GoogleTest host code.
cmake_minimum_required(VERSION 3.16)
project(cce CXX)
set(CMAKE_LINK_DEPENDS_USE_LINKER FALSE)
set(CMAKE_CXX_COMPILER "${CMAKE_PREFIX_PATH}/compiler/bisheng")
set(CMAKE_CXX_STANDARD 17)
find_package(GTest REQUIRED)

add_library(kernels SHARED square.cpp)
target_compile_options(kernels PRIVATE -xcce -Xhost-start -Xhost-end --cce-aicore-arch=dav-920r1-vec)
target_link_options(kernels PRIVATE --cce-fatobj-link)

add_executable(square_test square_test.cpp)
target_compile_options(square_test PRIVATE -xc++)
target_link_libraries(square_test PRIVATE kernels runtime ascendcl GTest::gtest_main)
