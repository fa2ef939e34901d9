# davsim locates its resources relative to its executable. The build directory and an installed lib/davsim therefore
# have the same layout, and each is relocatable and usable as a CMake prefix.
set(install_directory lib/davsim)

function(davsim_create_symlink target link)
    cmake_path(GET link PARENT_PATH directory)
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${directory}")
    file(CREATE_LINK "${target}" "${PROJECT_BINARY_DIR}/${link}" SYMBOLIC)
endfunction()

foreach(resource IN LISTS resources)
    cmake_path(GET resource FILENAME name)
    davsim_create_symlink("${PROJECT_SOURCE_DIR}/${resource}" "${name}")
    if(IS_DIRECTORY "${PROJECT_SOURCE_DIR}/${resource}")
        install(DIRECTORY "${resource}" DESTINATION ${install_directory})
    else()
        install(FILES "${resource}" DESTINATION ${install_directory})
    endif()
endforeach()

# The CMake modules derive DAVSIM_HOME from their real path, so they are copied instead of symlinked.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/cmake")
file(GLOB modules CONFIGURE_DEPENDS tools/cmake/*.cmake)
foreach(module IN LISTS modules)
    configure_file("${module}" "${PROJECT_BINARY_DIR}/cmake/" COPYONLY)
endforeach()

# Each toolkit library that projects link to by name is a symlink to libdavsim.so.
foreach(name acl_rt ascendc_runtime ascendcl c_sec graph_base msprofiler nnopbase platform register runtime
             runtime_camodel tiling_api unified_dlog)
    davsim_create_symlink(libdavsim.so lib64/lib${name}.so)
endforeach()

# For projects that call the vendor's compiler by name. It stays out of the prefix's bin, where it could hide that one.
davsim_create_symlink(../davsim compiler/bisheng)

davsim_create_symlink(../${install_directory}/davsim links/bin/davsim)
foreach(package ASC davsim tikicpulib)
    davsim_create_symlink(../davsim/cmake links/lib/cmake/${package})
endforeach()

install(TARGETS davsim davsim-pass DESTINATION ${install_directory})
install(TARGETS davsim-runtime DESTINATION ${install_directory}/lib64)
install(DIRECTORY "${PROJECT_BINARY_DIR}/cmake" "${PROJECT_BINARY_DIR}/include-names" "${PROJECT_BINARY_DIR}/lib64"
                  "${PROJECT_BINARY_DIR}/compiler" DESTINATION ${install_directory} PATTERN libdavsim.so EXCLUDE)
install(FILES "${PROJECT_BINARY_DIR}/vendor_names.txt" DESTINATION ${install_directory})
install(DIRECTORY "${PROJECT_BINARY_DIR}/links/" DESTINATION .)
install(DIRECTORY kernels configs DESTINATION share/davsim PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/davsim)
install(FILES README.md README.zh.md CHANGELOG.md LICENSE DESTINATION share/doc/davsim)

# The pass plugin loads only into the Clang version that it was built for, so the package depends on that version.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The davsim maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Simulator of the Ascend 950 and 960 vector core")
set(CPACK_PACKAGE_DESCRIPTION "Runs unchanged Ascend C kernels, and reports their values, faults and cycles.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${llvm_version}, lld-${llvm_version}, llvm-${llvm_version}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-numpy, git")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, gdb, make")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_POST_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/installed_size.cmake")
include(CPack)
