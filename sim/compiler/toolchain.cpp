#include "sim/compiler/toolchain.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <cstring>
#include <iterator>
#include <regex>
#include <sstream>

#include "sim/compiler/compile_error.h"
#include "sim/support/errors.h"
#include "sim/support/process.h"

namespace davsim::compiler {
namespace {

/// Throws if the compiler failed for a reason that is not in the source.
void check_environment_failure(const support::ProcessResult& result, const fs::path& output) {
    constexpr uint64_t kMinFreeDiskBytes = 64U << 20U;
    if (fs::space(output.parent_path()).available < kMinFreeDiskBytes)
        throw support::BadInput(fmt::format("cannot compile: the disk of {} is full\n{}", output.parent_path().string(),
                                            result.output.substr(0, result.output.find("PLEASE submit a bug report"))));
    if (result.signal != 0)
        throw std::runtime_error(
            fmt::format("the compiler was terminated by a signal ({})\n{}", strsignal(result.signal), result.output));
}

/// Returns the NUL-terminated paths in `file`.
std::vector<fs::path> read_paths(const fs::path& file) {
    std::vector<fs::path> paths;
    std::istringstream stream(support::read_file(file));
    for (std::string path; std::getline(stream, path, '\0');) paths.emplace_back(path);
    return paths;
}

}  // namespace

std::string get_file_version(const fs::path& tool) {
    if (!fs::exists(tool))
        throw support::BadInput(fmt::format("{} is missing; davsim needs it to compile kernels", tool.string()));
    return fmt::format("{} {}", fs::file_size(tool), fs::last_write_time(tool).time_since_epoch().count());
}

std::string get_compiler_version() {
    std::string version = get_file_version(DAVSIM_CLANG);
    for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
        if (const char* const value = std::getenv(name)) version += fmt::format(" {}={}", name, value);
    }
    return version;
}

std::string get_davsim_version() { return get_file_version("/proc/self/exe"); }

fs::path get_llvm_tool_path(const std::string& name) { return fs::canonical(DAVSIM_CLANG).parent_path() / name; }

std::string get_gcc_install_option() {
    if (!fs::is_directory(DAVSIM_GCC_DIRECTORY))
        throw support::BadInput(DAVSIM_GCC_DIRECTORY
                                " is missing; davsim needs that GCC's libstdc++ to compile kernels");
    return "--gcc-install-dir=" DAVSIM_GCC_DIRECTORY;
}

fs::path get_plugin_path() { return support::get_resource_directory() / "davsim-pass.so"; }

std::string make_plugin_argument(std::string_view action, std::string_view argument) {
    return fmt::format("-fplugin-arg-{}-{}", action, argument);
}

std::vector<fs::path> run_compiler(std::vector<std::string> command, const fs::path& output) {
    const ScratchFiles scratch(output.string() + ".records");
    const std::string prefix = scratch.get_directory() / "source";
    command.push_back("-fplugin=" + get_plugin_path().string());
    spdlog::debug("{}", fmt::join(command, " "));
    command.insert(command.end(),
                   {make_plugin_argument(kSourceLoader, "records=" + prefix), "-fno-crash-diagnostics", "-o", output});
    if (const support::ProcessResult result = support::run_command(command); !result.is_success()) {
        check_environment_failure(result, output);
        throw_compile_error(command, result.output, prefix + ".errors");
    }
    std::set<fs::path> inputs;
    for (const fs::path& path : read_paths(prefix + ".lookups")) inputs.insert(fs::absolute(path));
    for (const fs::path& path : read_paths(prefix + ".inputs")) {
        // A symbolic link is added together with its target, because it may be retargeted.
        if (const fs::path& target = *inputs.insert(fs::weakly_canonical(path)).first;
            target != path.lexically_normal())
            inputs.insert(path);
    }
    return {inputs.begin(), inputs.end()};
}

std::set<std::string> list_defined_symbols(const fs::path& object) {
    const support::ProcessResult result =
        support::run_command({"nm", "--defined-only", "--format=just-symbols", object});
    if (!result.is_success()) throw std::runtime_error("nm cannot list an object's symbols\n" + result.output);
    std::istringstream lines(result.output);
    return {std::istream_iterator<std::string>(lines), {}};
}

std::vector<std::string> link_for_host(const std::vector<fs::path>& objects, const std::string& extra_source,
                                       const fs::path& output) {
    ScratchFiles scratch(output);
    // No symbol is exported, so the linker keeps only the code reachable from registrations and reports only its
    // undefined symbols.
    std::vector<std::string> command = {
        DAVSIM_CLANG,
        get_gcc_install_option(),
        "-shared",
        "-fPIC",
        "-fuse-ld=lld",
        "-Wl,--gc-sections,-z,defs,--warn-unresolved-symbols,--no-demangle,--error-limit=0",
        "-Wl,--version-script=" + scratch.add_file("{ local: *; };").string(),
        "-o",
        output};
    command.insert(command.end(), objects.begin(), objects.end());
    if (!extra_source.empty()) command.push_back(scratch.add_file(extra_source));
    const support::ProcessResult result = support::run_command(command);
    if (!result.is_success()) {
        check_environment_failure(result, output);
        throw support::BadInput("the host sources do not link\n" + result.output);
    }
    static const std::regex undefined(R"(undefined symbol: (\S+))");
    std::vector<std::string> missing_symbols;
    std::istringstream lines(result.output);
    for (std::string line; std::getline(lines, line);) {
        std::smatch match;
        if (std::regex_search(line, match, undefined) && dlsym(RTLD_DEFAULT, match.str(1).c_str()) == nullptr)
            missing_symbols.push_back(match[1]);
    }
    return missing_symbols;
}

ScratchFiles::ScratchFiles(const fs::path& output_path) : directory_(output_path.string() + ".dir") {
    fs::create_directories(directory_);
}

ScratchFiles::~ScratchFiles() {
    std::error_code ignored;
    fs::remove_all(directory_, ignored);
}

fs::path ScratchFiles::add_file(std::string_view contents) {
    fs::path file = directory_ / fmt::format("{}.cpp", file_count_++);
    support::write_file(file, contents);
    return file;
}

}  // namespace davsim::compiler
