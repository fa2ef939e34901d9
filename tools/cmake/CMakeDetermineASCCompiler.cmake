# CMake reads this file, CMakeASCInformation.cmake and CMakeTestASCCompiler.cmake when a project enables the language
# ASC. The compiler is always DAVSIM_EXECUTABLE, so no detection is needed.
file(WRITE "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" "
set(CMAKE_ASC_COMPILER [[${DAVSIM_EXECUTABLE}]])
set(CMAKE_ASC_COMPILER_LOADED 1)
set(CMAKE_ASC_COMPILER_WORKS TRUE)
set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS asc)
set(CMAKE_ASC_OUTPUT_EXTENSION .o)
set(CMAKE_ASC_LINKER_PREFERENCE 40)
set(CMAKE_ASC_LINKER_PREFERENCE_PROPAGATES 1)
")
set(CMAKE_ASC_COMPILER "${DAVSIM_EXECUTABLE}")
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
include(CMakeFindBinUtils)
