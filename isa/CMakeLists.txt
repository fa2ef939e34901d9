file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(davsim_isa STATIC ${sources})
compile_by_directory(davsim_isa)
# GCC's code for the lane loops is 2 to 8 times slower than Clang's; see docs/architecture.md.
file(GLOB lane_sources CONFIGURE_DEPENDS lanes/*.cpp)
add_clang_sources(davsim_isa ${lane_sources})
target_link_libraries(davsim_isa PUBLIC fmt::fmt hwy::hwy "${XXHASH_LIBRARY}")
# Hosts without AVX2 take the portable target, so the ones between are not worth their build time.
target_compile_definitions(davsim_isa PUBLIC "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4)")

# The vendor spreads its API over many headers. Each line of header_names.txt becomes one that forwards to ours.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS header_names.txt)
file(STRINGS header_names.txt lines REGEX "^[^#]")
foreach(line IN LISTS lines)
    string(REGEX REPLACE " +" ";" names "${line}")
    list(POP_FRONT names ours)
    foreach(name IN LISTS names)
        file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/include-names/${name}" CONTENT "#include \"${ours}\"\n")
    endforeach()
endforeach()
configure_file(vendor_names.txt "${PROJECT_BINARY_DIR}/vendor_names.txt" COPYONLY)
