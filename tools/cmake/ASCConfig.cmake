# find_package(ASC), ahead of project(... LANGUAGES ASC), makes davsim the compiler of Ascend C sources.
include("${CMAKE_CURRENT_LIST_DIR}/davsimConfig.cmake")
list(APPEND CMAKE_MODULE_PATH "${DAVSIM_MODULES}")
set(DAVSIM_SOC "" CACHE STRING "The SoC that davsim compiles for; overrides --npu-arch")

# Projects link to the toolkit's libraries by name without a path, and their plain C++ sources include acl/acl.h.
link_directories("${DAVSIM_HOME}/lib64")
include_directories(SYSTEM "$<$<NOT:$<COMPILE_LANGUAGE:ASC>>:${DAVSIM_HOME}/include>")
