// Compiles source files with Clang, through the build cache.
#pragma once

#include "sim/compiler/cache.h"
#include "sim/compiler/includes.h"
#include "sim/platform/platform.h"

namespace davsim::compiler {

struct TranslationUnit {
    fs::path file;
    /// The davsim header that is precompiled and included first.
    std::string prelude;
    /// Code appended to the file, such as a kernel's entry point.
    std::string epilogue;
    /// The -D and -I options.
    std::vector<std::string> flags;
    /// Code between the prelude and the file.
    std::string preamble = {};
    HeaderLocator locate_header = {};
    /// The absolute path of the compile_commands.json that receives the compile command.
    std::optional<fs::path> compilation_database = {};
    /// The checkout of asc-devkit whose library replaces davsim's Ascend C headers.
    std::optional<fs::path> devkit = {};
};

/// Returns the path of the shared object. Throws CompileError, or Unsupported if `source`
/// uses a part of the vendor's API that davsim lacks.
fs::path compile_shared_object(const TranslationUnit& source, const platform::Platform& platform);

/// Compiles an object file that links against libdavsim. `dialect_flags` also apply to the precompiled prelude.
BuildArtifact compile_object(const TranslationUnit& source, const platform::Platform& platform,
                             const std::vector<std::string>& dialect_flags);

/// Compiles C++ that has no kernel, as the host's compiler would. It may include the ACL headers.
BuildArtifact compile_plain_source(const fs::path& file, const std::vector<std::string>& dialect_flags,
                                   const std::vector<std::string>& flags);

/// Returns the output of the plugin's action `query` (pass/queries.cpp) on `source`, without its prelude.
std::string run_query(const TranslationUnit& source, const platform::Platform& platform, const std::string& query,
                      const std::vector<std::string>& arguments = {});

/// Compiles one of an operator's host sources to an object file.
BuildArtifact compile_for_host(const fs::path& file, const std::vector<std::string>& flags,
                               const HeaderLocator& locate_header, const std::optional<fs::path>& compilation_database);
/// Returns the path of the precompiled host prelude, which changes whenever davsim's host headers do.
fs::path get_host_prelude();

}  // namespace davsim::compiler
