#include "sim/operator/host_settings.h"

#include <format>
#include <ranges>
#include <regex>

namespace davsim::operators {
namespace {

using StringList = std::vector<std::string>;

/// Returns the TILING_DIR entries of `command` whose COMPUTE_UNIT entry has the architecture of `soc`.
StringList select_tiling_directories(const BuildFiles& build_files, const BuildCommand& command,
                                     const platform::Platform::Identity& soc) {
    StringList directories;
    for (const auto& [unit, directory] :
         std::views::zip(command.get_values("COMPUTE_UNIT"), command.get_values("TILING_DIR"))) {
        if (build_files.has_architecture_of(unit, soc)) directories.push_back(directory);
    }
    return directories;
}

StringList resolve_tiling_directories(const BuildFiles& build_files, const std::vector<BuildCommand>& modules,
                                      diagnostics::Report& report) {
    const platform::Platform::Identity& soc = build_files.get_soc();
    const auto has_host_directory = [&](const std::string& name) {
        return fs::is_directory(build_files.get_directory() / "op_host" / name) ||
               fs::is_directory(build_files.get_directory() / "op_host/op_tiling" / name);
    };
    StringList directories;
    for (const BuildCommand& command : modules)
        directories.append_range(select_tiling_directories(build_files, command, soc));
    if (!directories.empty()) return directories;

    for (const BuildCommand& command : modules) {
        if (std::ranges::any_of(select_tiling_directories(build_files, command, get_baseline_soc()),
                                has_host_directory))
            report.findings.push_back(
                make_build_warning(command.find_location("COMPUTE_UNIT"),
                                   make_message<rule::kSocTilingNotBuilt>({{"soc", soc.build_name}})));
    }
    directories = soc.operator_directories | std::views::filter(has_host_directory) | std::ranges::to<StringList>();
    // Only add_modules_sources_with_soc builds an older architecture's directory beside the newest one.
    if (directories.size() > 1 && build_files.find_commands({"add_modules_sources_with_soc"}).empty())
        directories.resize(1);
    return directories;
}

/// Returns the arguments after the target name, each with its base directory, of every `name` command on the library's
/// tiling or inference target.
auto get_host_target_arguments(const BuildFiles& build_files, std::string_view name) {
    std::vector<std::pair<fs::path, std::string>> arguments;
    for (const BuildCommand& command : build_files.find_commands({name})) {
        if (command.arguments.empty() ||
            !(command.arguments[0].ends_with("_tiling_obj") || command.arguments[0].ends_with("_infer_obj")))
            continue;
        for (const std::string& argument : command.arguments | std::views::drop(1)) {
            if (argument != "PRIVATE" && argument != "PUBLIC" && argument != "INTERFACE" && !argument.contains("$<"))
                arguments.emplace_back(command.directory, argument);
        }
    }
    return arguments;
}

/// Appends to `flags` the -D, -U and -I options for `value` of the CMake `property`. Other options affect only warnings
/// and optimizations, and are dropped.
void add_property_flags(StringList& flags, std::string_view property, const std::string& value, const fs::path& base) {
    if (property == "COMPILE_DEFINITIONS") flags.push_back(value.starts_with("-D") ? value : "-D" + value);
    if (property == "INCLUDE_DIRECTORIES") flags.push_back("-I" + (base / value).lexically_normal().string());
    if (property != "COMPILE_OPTIONS" && property != "COMPILE_FLAGS") return;
    for (const auto token : std::views::split(value, ' ')) {
        if (const std::string option(std::from_range, token);
            option.size() > 2 && (option.starts_with("-D") || option.starts_with("-U") || option.starts_with("-I")))
            flags.push_back(option);
    }
}

StringList collect_target_flags(const BuildFiles& build_files) {
    StringList flags;
    for (const auto& [command, property] : {std::pair("target_compile_definitions", "COMPILE_DEFINITIONS"),
                                            {"target_compile_options", "COMPILE_OPTIONS"},
                                            {"target_include_directories", "INCLUDE_DIRECTORIES"}}) {
        for (const auto& [base, value] : get_host_target_arguments(build_files, command))
            add_property_flags(flags, property, value, base);
    }
    return flags;
}

StringList collect_source_flags(const BuildFiles& build_files, const fs::path& source) {
    constexpr auto kProperties = std::to_array<std::string_view>(
        {"COMPILE_DEFINITIONS", "COMPILE_FLAGS", "COMPILE_OPTIONS", "GENERATED", "INCLUDE_DIRECTORIES", "LANGUAGE"});
    StringList flags;
    for (const BuildCommand& command : build_files.find_commands({"set_property", "set_source_files_properties"})) {
        bool applies_to_source = false;
        std::string_view property;
        for (const std::string& argument : command.arguments) {
            if (std::ranges::contains(kProperties, argument)) property = argument;
            else if (property.empty())
                applies_to_source = applies_to_source || (command.directory / argument).lexically_normal() == source;
            else if (applies_to_source && !argument.contains("$<"))
                add_property_flags(flags, property, argument, command.directory);
        }
    }
    return flags;
}

std::vector<fs::path> list_operator_sources(const BuildFiles& build_files, const StringList& tiling_directories) {
    std::vector<fs::path> sources;
    for (const BuildCommand& command : build_files.find_commands({"npu_op_library"})) {
        for (const std::string& name : command.get_values("TILING"))
            sources.push_back((command.directory / name).lexically_normal());
    }
    const fs::path& directory = build_files.get_directory();
    if (fs::is_directory(directory / "op_host") && sources.empty()) {
        for (const fs::path& file : fs::recursive_directory_iterator(directory / "op_host")) {
            if (is_host_source(file.lexically_relative(directory), tiling_directories)) sources.push_back(file);
        }
    }
    // If two sources register the same function, the first in link order is used.
    std::ranges::sort(sources, {}, [&](const fs::path& file) {
        return std::pair(std::ranges::find(tiling_directories, file.parent_path().filename().native()), file);
    });
    for (const auto& [base, name] : get_host_target_arguments(build_files, "target_sources")) {
        // A listed source that does not exist is generated by the vendor's build.
        if (const fs::path file = (base / name).lexically_normal();
            fs::exists(file) && is_host_source(file.filename(), {}) && !std::ranges::contains(sources, file))
            sources.push_back(file);
    }
    return sources;
}

}  // namespace

bool is_host_source(const fs::path& relative_path, const StringList& tiling_directories) {
    static const std::regex excluded(R"(op_api|op_graph|op_kernel.*|config|fallback.*|aclnn_.*|arch\d+|ascend\d\w*)");
    return (relative_path.extension() == ".cpp" || relative_path.extension() == ".cc") &&
           std::ranges::none_of(relative_path, [&](const fs::path& component) {
               const auto contains_component = [&](const fs::path& directory) {
                   return std::ranges::contains(directory, component);
               };
               return std::regex_match(component.native(), excluded) &&
                      std::ranges::none_of(tiling_directories, contains_component);
           });
}

HostSettings resolve_host_settings(const BuildFiles& build_files, diagnostics::Report& report) {
    const std::vector<BuildCommand> modules = build_files.find_commands(
        {"add_all_modules_sources", "add_mc2_modules_sources", "add_modules_sources", "add_modules_sources_with_soc"});
    HostSettings settings;
    settings.tiling_directories = resolve_tiling_directories(build_files, modules, report);
    settings.sources = list_operator_sources(build_files, settings.tiling_directories);
    for (const BuildCommand& command : modules) settings.dependencies.append_range(command.get_values("DEPENDENCIES"));
    // The trace has only the `set` commands of the form set(<operator>_depends <directory>...).
    for (const BuildCommand& command : build_files.find_commands({"set"})) {
        for (const fs::path directory : command.get_values(command.arguments[0]))
            settings.dependencies.push_back(directory.filename());
    }
    for (const fs::path& source : settings.sources) {
        StringList& flags = settings.flags_by_source[source] = collect_target_flags(build_files);
        flags.append_range(collect_source_flags(build_files, source));
    }
    return settings;
}

}  // namespace davsim::operators
