#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "sim/compiler/api_index.h"
#include "sim/compiler/supported_forms.h"
#include "sim/support/json_file.h"
#include "tools/davsim/commands.h"

namespace davsim {
namespace {

/// The architectures on which an API is modeled.
using Architectures = std::set<uint32_t>;

struct ApiEntry {
    Architectures architectures;
    std::map<std::string, Architectures> declarations;
};
using ApiEntries = std::map<std::string, ApiEntry>;

ApiEntries collect_api_entries(const std::vector<platform::Platform>& platforms) {
    ApiEntries entries;
    Architectures visited_architectures;
    for (const platform::Platform& platform : platforms) {
        const uint32_t architecture = platform.identity.npu_arch;
        if (!visited_architectures.insert(architecture).second) continue;
        for (const auto& [name, declarations] : compiler::build_api_index(platform)) {
            ApiEntry& entry = entries[name];
            for (const compiler::Declaration& declaration : declarations) {
                Architectures& declaration_architectures = entry.declarations[declaration.text];
                if (!declaration.is_modeled) continue;
                declaration_architectures.insert(architecture);
                entry.architectures.insert(architecture);
            }
        }
    }
    return entries;
}

std::string format_architectures(const Architectures& architectures) {
    std::string text;
    for (const uint32_t architecture : architectures) text += fmt::format(" {}", architecture);
    return text.empty() ? "not modelled" : text.substr(1);
}

std::string_view get_unqualified_name(std::string_view name) { return name.substr(name.rfind(':') + 1); }

/// Prints the types and modes that `call` supports on `platforms`. `architectures` are those that model `call`.
void print_supported_forms(const std::string& call, const std::vector<platform::Platform>& platforms,
                           const Architectures& architectures) {
    const char* heading = "  Supported types and modes:\n";
    for (const compiler::SupportedForm& form : compiler::find_supported_forms(call)) {
        Architectures supporting;
        for (const platform::Platform& platform : platforms) {
            if (form.extension.empty() ? architectures.contains(platform.identity.npu_arch)
                                       : std::ranges::contains(platform.extensions, form.extension))
                supporting.insert(platform.identity.npu_arch);
        }
        const std::string list = supporting.empty() ? "not on this SoC" : format_architectures(supporting);
        fmt::print("{}    {}{}\n", std::exchange(heading, ""), form.text,
                   supporting == architectures ? "" : fmt::format("  [{}]", list));
    }
}

/// Prints the entries that match `requested_name`, and returns whether any of them is modeled.
bool print_api_entries(const ApiEntries& entries, const std::vector<platform::Platform>& platforms,
                       std::string requested_name) {
    if (requested_name.starts_with("AscendC::")) requested_name.erase(0, requested_name.find(':') + 2);
    if (requested_name.starts_with("MicroAPI::")) requested_name.replace(0, requested_name.find(':'), "Reg");
    bool is_found = false;
    bool is_modeled = false;
    std::vector<std::string_view> known_names;
    for (const auto& [name, entry] : entries) {
        known_names.push_back(get_unqualified_name(name));
        if (name != requested_name && !name.ends_with("::" + requested_name)) continue;
        is_found = true;
        is_modeled = is_modeled || !entry.architectures.empty();
        fmt::print("{}: {}\n", name, format_architectures(entry.architectures));
        if (entry.architectures.empty()) continue;
        for (const auto& [text, declaration_architectures] : entry.declarations)
            fmt::print("  {}{}\n", text,
                       declaration_architectures == entry.architectures
                           ? ""
                           : fmt::format("  [{}]", format_architectures(declaration_architectures)));
        print_supported_forms(name, platforms, entry.architectures);
    }
    if (is_found) return is_modeled;
    if (!compiler::get_vendor_names().contains(std::string(get_unqualified_name(requested_name))))
        throw support::BadInput(
            fmt::format("unknown API name '{}'{}", requested_name,
                        support::format_suggestion(get_unqualified_name(requested_name), known_names)));
    fmt::print("{}: {}\n", requested_name, format_architectures({}));
    return false;
}

}  // namespace

support::ExitStatus handle_api_command(const Arguments& arguments) {
    po::options_description description("Options");
    description.add_options()("soc", po::value<std::string>()->value_name("NAME"), "only this SoC or platform file");
    const CommandLine command_line(arguments, "davsim api [NAME...]", description);
    const auto soc = command_line.get_option<std::string>("soc");
    const std::vector<platform::Platform> platforms =
        soc ? std::vector{platform::load_platform(*soc)} : platform::load_shipped_platforms();
    const ApiEntries entries = collect_api_entries(platforms);
    if (command_line.get_operands().empty()) {
        for (const auto& [name, entry] : entries)
            fmt::print("{:48} {}\n", name, format_architectures(entry.architectures));
    }
    bool is_modeled = true;
    for (const std::string& name : command_line.get_operands())
        is_modeled = print_api_entries(entries, platforms, name) && is_modeled;
    return is_modeled ? support::ExitStatus::Pass : support::ExitStatus::Inconclusive;
}

}  // namespace davsim
