# A project as users write them: kernels in a static and a shared library, and host code in plain C++.
# The vendor's samples declare this version, so davsim's packages must work under its policies.
cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES dav-3510 CACHE STRING "")
find_package(ASC REQUIRED)
project(program LANGUAGES ASC CXX)

foreach(kind STATIC SHARED)
    add_library(negate_${kind} ${kind} negate.asc)
    target_compile_options(negate_${kind} PRIVATE -Wall -O3 $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=dav-3510>)
    add_executable(with_${kind} main.cpp)
    target_link_libraries(with_${kind} PRIVATE negate_${kind} ascendcl m)
endforeach()
