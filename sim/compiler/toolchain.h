// Runs Clang and its linker, and classifies their failures.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "sim/support/files.h"

namespace davsim::compiler {

/// Returns the size and modification time of `tool`, for a cache key. Throws BadInput if the file is missing.
std::string get_file_version(const fs::path& tool);
/// The result includes the environment variables that extend the compiler's include path.
std::string get_compiler_version();
/// Returns the version of the running executable, for the cache keys of artifacts that davsim itself generates.
std::string get_davsim_version();

/// Returns the path of the program `name` in Clang's directory.
fs::path get_llvm_tool_path(const std::string& name);
/// The option that makes Clang use the libstdc++ that davsim was built with. Every Clang command needs it.
/// Throws BadInput if that GCC installation is missing.
std::string get_gcc_install_option();

fs::path get_plugin_path();
/// The plugin's action that runs in every compiler process (pass/source_loader.cpp).
constexpr std::string_view kSourceLoader = "davsim_sources";
/// Returns the Clang option that passes `argument` to the plugin's `action`.
std::string make_plugin_argument(std::string_view action, std::string_view argument);

/// Runs `command` with the plugin. Returns the files that the compiler read, and the paths at which it searched for a
/// header in vain. Throws as `throw_compile_error` does.
std::vector<fs::path> run_compiler(std::vector<std::string> command, const fs::path& output);

/// The mangled names of the functions and variables that `object` defines, local ones included.
std::set<std::string> list_defined_symbols(const fs::path& object);

/// Returns the mangled names that neither the objects nor davsim define.
std::vector<std::string> link_for_host(const std::vector<fs::path>& objects, const std::string& extra_source,
                                       const fs::path& output);

/// Temporary files of one build, which the destructor removes.
class ScratchFiles {
public:
    explicit ScratchFiles(const fs::path& output_path);
    ~ScratchFiles();
    ScratchFiles(const ScratchFiles&) = delete;
    ScratchFiles& operator=(const ScratchFiles&) = delete;

    const fs::path& get_directory() const { return directory_; }
    fs::path add_file(std::string_view contents);

private:
    fs::path directory_;
    int file_count_ = 0;
};

}  // namespace davsim::compiler
