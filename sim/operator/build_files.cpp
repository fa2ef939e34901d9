#include "sim/operator/build_files.h"

#include <boost/algorithm/string.hpp>
#include <format>
#include <ranges>
#include <regex>

#include "sim/support/errors.h"

namespace davsim::operators {
namespace {

std::optional<fs::path> find_library(const fs::path& directory) {
    for (fs::path parent = directory.parent_path(); parent.has_relative_path(); parent = parent.parent_path()) {
        if (fs::exists(parent / "build.sh") && fs::is_directory(parent / "cmake")) return parent;
    }
    return std::nullopt;
}

}  // namespace

const platform::Platform::Identity& get_baseline_soc() {
    static const platform::Platform::Identity identity = platform::load_platform("950").identity;
    return identity;
}

BuildFiles::BuildFiles(const fs::path& directory, platform::Platform::Identity soc)
    : directory_(fs::weakly_canonical(fs::absolute(directory))),
      library_(find_library(directory_)),
      soc_(std::move(soc)) {
    if (fs::is_directory(directory_))
        trace_ = trace_build_files(directory_, library_, {soc_.build_name, get_baseline_soc().build_name});
    // A custom-operator project names its sources in its build files, so it may have any layout.
    if (!find_commands({"npu_op_library"}).empty() && !find_commands({"npu_op_kernel_sources"}).empty()) return;
    for (const char* name : {"op_host", "op_kernel"}) {
        if (!fs::is_directory(directory_ / name))
            throw support::BadInput(std::format("{}: is not an operator's directory, as it has no {}/",
                                                support::format_path(directory_), name));
    }
}

std::vector<BuildCommand> BuildFiles::find_commands(std::initializer_list<std::string_view> names) const {
    return trace_.commands |
           std::views::filter([&](const BuildCommand& command) { return std::ranges::contains(names, command.name); }) |
           std::ranges::to<std::vector>();
}

std::string BuildFiles::get_architecture(const platform::Platform::Identity& soc) const {
    const auto entry = trace_.architectures.find(soc.build_name);
    return entry != trace_.architectures.end() ? entry->second : std::format("dav_{}", soc.npu_arch);
}

bool BuildFiles::is_compute_unit_of(const std::string& unit, const platform::Platform::Identity& soc) const {
    // A bin's name is the SoC name plus a suffix that contains '_', as in Ascend950PR_9599 and Ascend960DT_968B7.
    return boost::iequals(unit, soc.build_name) || boost::iequals(unit, get_architecture(soc)) ||
           (boost::istarts_with(unit, soc.build_name) && unit.contains('_'));
}

bool BuildFiles::has_architecture_of(const std::string& unit, const platform::Platform::Identity& soc) const {
    const auto entry = trace_.architectures.find(boost::to_lower_copy(unit));
    return is_compute_unit_of(unit, soc) ||
           (entry != trace_.architectures.end() && entry->second == get_architecture(soc));
}

bool BuildFiles::is_known_unit(const std::string& unit) const {
    // A library's map omits bins and the SoCs that it no longer builds, so those are recognized by their form.
    static const std::regex soc_name(R"((ascend\d{3}|kirin|mc\d\d)\w*)", std::regex::icase);
    static const std::regex architecture_name(R"(dav_\d{4})", std::regex::icase);
    const bool lists_architectures = trace_.architectures.contains(get_architecture(get_baseline_soc()));
    return trace_.architectures.contains(boost::to_lower_copy(unit)) || is_compute_unit_of(unit, soc_) ||
           std::regex_match(unit, soc_name) || (!lists_architectures && std::regex_match(unit, architecture_name));
}

void BuildFiles::report_unknown_names(diagnostics::Report& report) const {
    for (const std::string& message : trace_.unknown_calls) report.notes.push_back(message + ", so it has no effect");
    for (const BuildCommand& command : trace_.commands) {
        for (const char* keyword : {"COMPUTE_UNIT", "COMPUTE_UNITS", "SOC_SERIES"}) {
            for (const std::string& unit : command.get_values(keyword)) {
                if (!is_known_unit(unit))
                    report.findings.push_back(make_build_warning(
                        command.find_location(unit), make_message<rule::kSocUnknownComputeUnit>({{"unit", unit}})));
            }
        }
    }
}

diagnostics::Finding make_build_warning(const diagnostics::Frame& location, diagnostics::Message message) {
    diagnostics::Finding warning = diagnostics::make_finding(std::move(message));
    warning.sites.emplace_back().stack = {location};
    return warning;
}

bool is_same_name(std::string_view a, std::string_view b) {
    return boost::iequals(boost::erase_all_copy(std::string(a), "_"), boost::erase_all_copy(std::string(b), "_"));
}

}  // namespace davsim::operators
