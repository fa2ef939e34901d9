# find_package(davsim) gives davsim_add_tests, DAVSIM_EXECUTABLE, and the library davsim::runtime.
# cmake_minimum_required would also change the policies of the calling project.
if(CMAKE_VERSION VERSION_LESS 4.4)
    message(FATAL_ERROR "davsim's CMake packages require CMake 4.4 or later, but this is ${CMAKE_VERSION}")
endif()
file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}" DAVSIM_MODULES)
get_filename_component(DAVSIM_HOME "${DAVSIM_MODULES}" DIRECTORY)
set(DAVSIM_EXECUTABLE "${DAVSIM_HOME}/davsim")
include("${DAVSIM_MODULES}/DavsimTests.cmake")

if(NOT TARGET davsim::runtime)
    # The library is INTERFACE because CMake does not support SHARED libraries before project().
    add_library(davsim::runtime INTERFACE IMPORTED)
    set_target_properties(davsim::runtime PROPERTIES INTERFACE_LINK_LIBRARIES "${DAVSIM_HOME}/lib64/libdavsim.so")
endif()
