#include "sim/compiler/extensions.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/support/files.h"
#include "sim/support/process.h"

namespace davsim::compiler {
namespace {

fs::path get_extension_directory() { return support::get_resource_directory() / "include/basic_api/extensions"; }
std::string make_extension_flag(const std::string& extension) { return "-DDAVSIM_HAS_" + extension; }

}  // namespace

std::vector<std::string> make_extension_flags(const platform::Platform& platform) {
    std::vector<std::string> flags;
    for (const std::string& extension : platform.extensions) {
        if (!fs::exists(get_extension_directory() / (extension + ".h")))
            throw support::BadInput(fmt::format("{}: core.extensions names '{}', but {} has no such header",
                                                platform.name, extension, get_extension_directory().string()));
        flags.push_back(make_extension_flag(extension));
    }
    return flags;
}

bool is_caused_by_missing_extension(const SourceError& error, std::vector<std::string> command,
                                    const fs::path& error_file) {
    const auto defines_architecture = [](const std::string& argument) {
        return argument.starts_with("-D__NPU_ARCH__=");
    };
    // The extensions' headers cannot be mixed with the vendor's library.
    if (std::ranges::none_of(command, defines_architecture) || std::ranges::contains(command, "-DDAVSIM_DEVKIT"))
        return false;
    const size_t original_size = command.size();
    for (const fs::path& header : fs::directory_iterator(get_extension_directory())) {
        if (!std::ranges::contains(command, make_extension_flag(header.stem())))
            command.insert(command.end(), {"-include", header});
    }
    if (command.size() == original_size) return false;
    command.insert(command.end(), {"-fsyntax-only", "-ferror-limit=0"});
    fs::remove(error_file);
    const support::ProcessResult result = support::run_command(command);
    const std::vector<SourceError> errors = read_source_errors(error_file);
    if (errors.empty()) return result.is_success();
    return result.signal == 0 && !std::ranges::contains(errors, error) &&
           std::ranges::none_of(errors, &SourceError::is_fatal);
}

}  // namespace davsim::compiler
