#include "sim/operator/build_trace.h"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <fstream>
#include <nlohmann/json.hpp>
#include <ranges>
#include <regex>
#include <set>

#include "sim/compiler/cache.h"
#include "sim/compiler/toolchain.h"
#include "sim/support/errors.h"
#include "sim/support/json_file.h"
#include "sim/support/process.h"

namespace davsim::operators {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuildCommand, name, arguments, directory, file, first_line, last_line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuildTrace, commands, architectures, opbase_revision, unknown_calls, failures)

namespace {

constexpr auto kKernelCommands =
    std::to_array<std::string_view>({"add_kernel_sources", "add_ops_compile_options", "enable_pypto_kernel",
                                     "npu_op_kernel_library", "npu_op_kernel_options", "npu_op_kernel_sources"});
constexpr auto kHostCommands = std::to_array<std::string_view>(
    {"add_all_modules_sources", "add_mc2_modules_sources", "add_modules_sources", "add_modules_sources_with_soc",
     "npu_op_library", "set_property", "set_source_files_properties", "target_compile_definitions",
     "target_compile_options", "target_include_directories", "target_sources"});
constexpr std::array kBuildDirectories = {"", "op_host", "op_kernel"};
constexpr double kCMakeTimeoutSeconds = 60;

/// Runs the recorder project, and extracts a BuildTrace from CMake's trace and messages.
class BuildTracer {
public:
    BuildTracer(std::vector<std::string> command, const fs::path& output)
        : command_(std::move(command)), scratch_(output) {}

    BuildTrace run_trace() {
        // CMake stops at an unknown command, so it runs again with that command defined as empty.
        static const std::regex unknown_command(R"re(Unknown CMake command\s+"(\w+)")re");
        support::ProcessResult result = run_cmake();
        for (std::smatch match; std::regex_search(result.output, match, unknown_command) &&
                                unknown_commands_.insert(boost::to_lower_copy(match.str(1))).second;)
            result = run_cmake();

        std::ifstream events(get_trace_file());
        for (std::string line; std::getline(events, line);) {
            if (const support::Json event = support::Json::parse(line); event.contains("cmd")) handle_event(event);
        }
        find_undefined_variables(result.output);
        if (!result.is_success())
            trace_.failures.push_back("CMake cannot evaluate the build files\n" +
                                      boost::trim_copy(result.output.substr(
                                          std::min(result.output.find("CMake Error"), result.output.size()))));
        return trace_;
    }

    const std::set<fs::path>& get_evaluated_files() const { return evaluated_files_; }

private:
    fs::path get_trace_file() const { return scratch_.get_directory() / "trace.json"; }

    support::ProcessResult run_cmake() const {
        std::vector<std::string> command = command_;
        command.append_range(std::vector<std::string>{
            "--fresh", "-B", scratch_.get_directory() / "build", "--trace-redirect=" + get_trace_file().string(),
            fmt::format("-DDAVSIM_UNKNOWN={}", fmt::join(unknown_commands_, ";"))});
        support::ProcessResult result = support::run_command(command, kCMakeTimeoutSeconds);
        if (result.timed_out)
            throw support::BadInput(
                fmt::format("CMake was still evaluating the build files after {} s", kCMakeTimeoutSeconds));
        if (result.signal != 0 || !fs::exists(get_trace_file()))
            throw Unsupported("build files without CMake 4.4 or newer, which evaluates them\n" + result.output);
        return result;
    }

    void handle_event(const support::Json& event) {
        BuildCommand command = {.name = boost::to_lower_copy(event.at("cmd").get<std::string>()),
                                .arguments = {},
                                .directory = {},
                                .file = event.at("file").get<std::string>(),
                                .first_line = event.at("line"),
                                .last_line = event.value("line_end", event.at("line"))};
        for (const std::string list : event.at("args")) {
            for (const auto element : std::views::split(list, ';')) {
                if (!element.empty()) command.arguments.emplace_back(std::string_view(element));
            }
        }
        evaluated_files_.insert(command.file);
        if (command.file.filename() == "CMakeLists.txt") directory_ = command.file.parent_path();
        command.directory = directory_;

        const std::vector<std::string>& arguments = command.arguments;
        if (command.name == "davsim_record_architecture" && arguments.size() == 2)
            trace_.architectures[boost::to_lower_copy(arguments[0])] = arguments[1];
        else if (command.name == "davsim_record_opbase_revision" && arguments.size() == 1)
            trace_.opbase_revision = arguments[0];
        else if (unknown_commands_.contains(command.name)) handle_unknown_call(command);
        else if (std::ranges::contains(kKernelCommands, command.name) ||
                 std::ranges::contains(kHostCommands, command.name) ||
                 (command.name == "set" && !arguments.empty() && arguments[0].ends_with("_depends")))
            trace_.commands.push_back(std::move(command));
    }

    void handle_unknown_call(const BuildCommand& command) {
        const bool has_kernel_setting = std::ranges::any_of(command.arguments, [](const std::string& argument) {
            return argument.contains("-cce-") || argument == "AUTO_SYNC" || argument.starts_with("KERNEL_");
        });
        (has_kernel_setting ? trace_.failures : trace_.unknown_calls)
            .push_back(fmt::format("{}:{}: the command {} is not defined by CMake, the operator or its library",
                                   command.file.string(), command.first_line, command.name));
    }

    /// Records a failure for each undefined variable that CMake's `messages` report in a kernel command. A variable set
    /// by an ancestor directory expands to an empty string here, which would silently drop a kernel setting.
    void find_undefined_variables(const std::string& messages) {
        static const std::regex warning(R"( at ([^\n]+):(\d+) \(\w+\):\s+uninitialized variable '([^']+)')");
        for (const std::smatch& match : std::ranges::subrange(
                 std::sregex_iterator(messages.begin(), messages.end(), warning), std::sregex_iterator())) {
            if (std::ranges::any_of(trace_.commands, [&](const BuildCommand& command) {
                    return std::ranges::contains(kKernelCommands, command.name) && command.file == match.str(1) &&
                           command.first_line == std::stoul(match.str(2));
                }))
                trace_.failures.push_back(fmt::format("{}:{}: the operator's build files do not set the variable {}",
                                                      match.str(1), match.str(2), match.str(3)));
        }
    }

    std::vector<std::string> command_;
    compiler::ScratchFiles scratch_;
    std::set<std::string> unknown_commands_;
    std::set<fs::path> evaluated_files_;
    fs::path directory_;
    BuildTrace trace_;
};

/// Returns the paths that build files commonly test for or glob: the subdirectories and .cpp files of `directory`, and
/// everything in op_host/.
std::set<std::string> list_globbed_paths(const fs::path& directory) {
    std::set<std::string> paths;
    for (auto entry = fs::recursive_directory_iterator(directory); entry != fs::end(entry); ++entry) {
        if (entry->is_directory() || entry.depth() > 0 || support::has_extension(entry->path(), ".cpp"))
            paths.insert(entry->path());
        if (entry.depth() == 0 && entry->path().filename() != "op_host") entry.disable_recursion_pending();
    }
    return paths;
}

}  // namespace

bool is_keyword(std::string_view argument) {
    // ALLOW_HF32 is a keyword, and DAV_3510 is a value.
    static const std::regex keyword("[A-Z][A-Z_]*[0-9]{0,2}");
    return std::regex_match(argument.begin(), argument.end(), keyword);
}

std::vector<std::string> BuildCommand::get_values(std::string_view keyword) const {
    return std::ranges::subrange(std::ranges::find(arguments, keyword), arguments.end()) | std::views::drop(1) |
           std::views::take_while(std::not_fn(is_keyword)) | std::ranges::to<std::vector>();
}

std::optional<std::string> BuildCommand::get_value(std::string_view keyword) const {
    const auto keyword_iterator = std::ranges::find(arguments, keyword);
    return arguments.end() - keyword_iterator > 1 ? std::optional(keyword_iterator[1]) : std::nullopt;
}

diagnostics::Frame BuildCommand::find_location(std::string_view token) const {
    std::ifstream lines(file);
    uint32_t line_number = 1;
    for (std::string line; line_number <= last_line && std::getline(lines, line); ++line_number) {
        if (line_number >= first_line && line.contains(token)) break;
    }
    return {support::format_path(file), line_number <= last_line ? line_number : first_line, 1, ""};
}

BuildTrace trace_build_files(const fs::path& directory, const std::optional<fs::path>& library,
                             const std::vector<std::string>& soc_names) {
    std::vector<fs::path> inputs;
    for (const char* name : kBuildDirectories) inputs.push_back(directory / name / "CMakeLists.txt");
    if (!library && std::ranges::none_of(inputs, [](const fs::path& file) { return fs::exists(file); })) return {};

    const std::vector<std::string> command = {
        "cmake", "-S", support::get_resource_directory() / "build_recorder",
        // Nothing is built, so any existing program can serve as the build tool.
        "-GUnix Makefiles", "-DCMAKE_MAKE_PROGRAM=/bin/true", "--trace-expand", "--trace-format=json-v1",
        "-Wuninitialized", "--check-system-vars", "-DDAVSIM_OPERATOR=" + directory.string(),
        "-DDAVSIM_LIBRARY=" + library.value_or("").string(), fmt::format("-DDAVSIM_SOCS={}", fmt::join(soc_names, ";")),
        fmt::format("-DDAVSIM_RECORDED={};{}", fmt::join(kKernelCommands, ";"), fmt::join(kHostCommands, ";"))};
    std::vector<std::string> cache_key = command;
    cache_key.push_back(compiler::get_davsim_version());
    cache_key.append_range(list_globbed_paths(directory));
    const compiler::BuildArtifact artifact = compiler::get_or_build(cache_key, ".json", [&](const fs::path& output) {
        BuildTracer tracer(command, output);
        support::write_file(
            output, nlohmann::json(tracer.run_trace()).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
        // Excludes the files that CMake generates for the recorder project, since they are deleted after this run.
        std::ranges::copy_if(tracer.get_evaluated_files(), std::back_inserter(inputs),
                             [&](const fs::path& file) { return !file.native().starts_with(output.native()); });
        return inputs;
    });
    return nlohmann::json::parse(support::read_file(artifact.file));
}

}  // namespace davsim::operators
