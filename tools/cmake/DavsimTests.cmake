# davsim_add_tests(CASES <file, directory or glob>... [SOCS <name>...] [OPTIONS <argument>...])
#
# Registers a CTest test for each match and SoC. An unsupported case fails its test.
# The program is the `davsim` target if there is one, or else DAVSIM_EXECUTABLE, which is looked up on the PATH.
function(davsim_add_tests)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "CASES;SOCS;OPTIONS")
    if(TARGET davsim)
        set(DAVSIM_EXECUTABLE davsim)
    else()
        find_program(DAVSIM_EXECUTABLE davsim REQUIRED)
    endif()
    file(GLOB cases RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS ${arg_CASES})
    if(NOT cases)
        message(FATAL_ERROR "davsim_add_tests: nothing matches ${arg_CASES}")
    endif()
    foreach(case IN LISTS cases)
        if(NOT arg_SOCS)
            add_test(NAME "${case}" COMMAND ${DAVSIM_EXECUTABLE} test "${case}" ${arg_OPTIONS}
                     WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
        endif()
        foreach(soc IN LISTS arg_SOCS)
            add_test(NAME "${case} on ${soc}" COMMAND ${DAVSIM_EXECUTABLE} test "${case}" --soc "${soc}" ${arg_OPTIONS}
                     WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
        endforeach()
    endforeach()
endfunction()
