cmake_minimum_required(VERSION 4.4)
project(davsim VERSION 0.1.0 LANGUAGES CXX)

include(tools/toolchain.cmake)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Results must be the same bits on every host, and registers are punned between types.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno -fwrapv -fno-strict-aliasing)
include_directories("${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/isa/include")
include(tools/sanitizers.cmake)

find_package(Boost REQUIRED COMPONENTS context program_options)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

include(tools/cmake/ByDirectory.cmake)
add_subdirectory(isa)
add_subdirectory(sim)
add_subdirectory(tools)

include(CTest)
if(BUILD_TESTING)
    add_subdirectory(tests)
endif()

# What davsim reads at run time.
set(resources isa/include sim/operator/build_recorder tools/page platforms sim/runtime/reference/davsim_reference)
include(tools/install.cmake)
