#include "tools/davsim/output_files.h"

#include <format>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "sim/session/case_file.h"
#include "sim/support/errors.h"

namespace davsim {
namespace {

struct OutputFormat {
    std::string_view description;
    bool has_verdict;
    /// A file has this format if it is a JSON object with one of these keys.
    std::vector<std::string_view> json_keys;
    /// If not empty, a file has this format if its first 512 bytes contain this text.
    std::string_view marker;
};

const OutputFormat& get_output_format(OutputKind kind) {
    static const std::array<OutputFormat, 7> formats = {{
        {"a case", false, {"program", "operator", "kernel"}, ""},
        {"a report of `davsim run`", true, {"verdict"}, ""},
        {"a report of `davsim test`", true, {"cases"}, ""},
        {"a JUnit report", true, {}, "<testsuite"},
        {"a SARIF log", true, {"runs"}, ""},
        {"a trace", false, {}, R"({"displayTimeUnit")"},
        {"a page of davsim", false, {}, "<title>davsim"},
    }};
    return formats.at(std::to_underlying(kind));
}

bool has_format(const fs::path& file, const OutputFormat& format) {
    if (!format.marker.empty()) {
        std::string header(512, '\0');
        std::ifstream(file).read(header.data(), std::ssize(header));
        return header.contains(format.marker);
    }
    try {
        const support::JsonValue json = support::JsonValue::load_file(file);
        return std::ranges::any_of(format.json_keys, [&](std::string_view key) { return json.find(key).has_value(); });
    } catch (const support::BadInput&) {
        return false;
    }
}

}  // namespace

void prepare_output_files(const CommandLine& command_line, std::initializer_list<OutputOption> options) {
    std::map<fs::path, std::string> roles_by_file;
    for (const std::string& operand : command_line.get_operands())
        roles_by_file[fs::weakly_canonical(fs::absolute(operand))] = "the target";
    if (const auto baseline = command_line.get_option<std::string>("baseline"))
        roles_by_file[fs::weakly_canonical(fs::absolute(*baseline))] = "the --baseline file";

    std::vector<fs::path> stale_verdict_files;
    for (const auto& [name, kind] : options) {
        const std::optional<std::string> path = command_line.get_option<std::string>(name);
        // Paths such as /dev/stdout refer to a file that the shell has already opened for writing.
        if (!path || (path->starts_with("/dev/") && !path->starts_with("/dev/shm/"))) continue;
        const fs::path file = fs::weakly_canonical(fs::absolute(*path));
        if (const auto [role, is_new] = roles_by_file.try_emplace(file, std::format("the --{} file", name)); !is_new)
            throw support::BadInput(
                std::format("--{} {} would overwrite {}; choose another name", name, *path, role->second));
        if (!fs::is_regular_file(file) || fs::is_empty(file)) continue;
        const OutputFormat& format = get_output_format(kind);
        if (!has_format(file, format))
            throw support::BadInput(
                std::format("--{} {} would overwrite a file that is not {}; choose another name, or remove it", name,
                            *path, format.description));
        if (format.has_verdict) stale_verdict_files.push_back(file);
    }
    for (const fs::path& file : stale_verdict_files) fs::remove(file);
}

void protect_case_inputs(const support::JsonValue& json) {
    support::protect_input_file(json.get_file());
    session::map_case_paths(json, [](const fs::path& path, bool /*is_source*/) {
        support::protect_input_file(path);
        return path;
    });
}

}  // namespace davsim
