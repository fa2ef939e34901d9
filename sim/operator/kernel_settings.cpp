#include "sim/operator/kernel_settings.h"

#include <boost/algorithm/string.hpp>
#include <format>
#include <nlohmann/json.hpp>
#include <ranges>

#include "sim/support/errors.h"
#include "sim/support/json_file.h"

namespace davsim::operators {
namespace {

struct KernelOption {
    std::string text;
    diagnostics::Frame location;
    /// The base directory of relative -I options.
    fs::path directory;
};
using KernelOptions = std::vector<KernelOption>;

/// The two settings that add_kernel_sources and the library's table both have. Each is merged separately.
struct OperatorOptions {
    std::optional<KernelSettings::BoolSetting> auto_sync;
    KernelOptions options;

    void apply_fallback(const OperatorOptions& fallback) {
        if (!auto_sync) auto_sync = fallback.auto_sync;
        if (options.empty()) options = fallback.options;
    }
};

std::vector<std::string> get_compute_units(const BuildCommand& command) {
    std::vector<std::string> units;
    for (const char* keyword : {"COMPUTE_UNITS", "COMPUTE_UNIT", "SOC_SERIES"})
        units.append_range(command.get_values(keyword));
    return units;
}

bool has_compute_unit_for_soc(const BuildFiles& build_files, const BuildCommand& command,
                              const platform::Platform::Identity& soc) {
    return std::ranges::any_of(get_compute_units(command),
                               [&](const std::string& unit) { return build_files.is_compute_unit_of(unit, soc); });
}

bool is_operator_named(const BuildFiles& build_files, const std::string& type, const std::string& name) {
    return type.empty() ? is_same_name(name, build_files.get_directory().filename().native()) : name == type;
}

KernelOptions get_options(const BuildCommand& command) {
    KernelOptions options;
    for (const std::string& text : command.get_values("OPTIONS"))
        options.push_back({text, command.find_location(text), command.directory});
    return options;
}

/// Returns the options of add_ops_compile_options and npu_op_kernel_options. A command replaces any earlier one with
/// the same scope, and the four scopes are concatenated in the order of `Scope`.
KernelOptions collect_command_options(const BuildFiles& build_files, const std::string& type) {
    enum Scope : uint8_t { kAllOperatorsThisSoc, kAllOperatorsAllSocs, kThisOperatorThisSoc, kThisOperatorAllSocs };
    std::array<KernelOptions, 4> options_by_scope;
    for (const BuildCommand& command :
         build_files.find_commands({"add_ops_compile_options", "npu_op_kernel_options"})) {
        const size_t name_index = command.name == "npu_op_kernel_options" ? 1 : 0;
        if (command.arguments.size() <= name_index || command.get_values("OPTIONS").empty()) continue;
        const std::string name = command.get_value("OP_NAME").value_or(command.arguments[name_index]);
        const bool is_for_all_operators = boost::iequals(name, "ALL");
        const bool is_for_all_socs = get_compute_units(command).empty();
        if ((!is_for_all_operators && !is_operator_named(build_files, type, name)) ||
            (!is_for_all_socs && !has_compute_unit_for_soc(build_files, command, build_files.get_soc())))
            continue;
        const Scope scope = is_for_all_operators ? (is_for_all_socs ? kAllOperatorsAllSocs : kAllOperatorsThisSoc)
                                                 : (is_for_all_socs ? kThisOperatorAllSocs : kThisOperatorThisSoc);
        options_by_scope[scope] = get_options(command);
    }
    return options_by_scope | std::views::join | std::ranges::to<KernelOptions>();
}

void report_unknown_keywords(const BuildCommand& command, diagnostics::Report& report) {
    constexpr std::array<std::string_view, 6> kKeywords = {"AUTO_SYNC",  "COMPUTE_UNITS", "IMPL_MODE",
                                                           "KERNEL_SRC", "OPTIONS",       "SIMPLIFIED_KEY"};
    std::string_view previous;
    for (const std::string& argument : command.arguments) {
        const bool is_value = previous == "AUTO_SYNC" || previous == "SIMPLIFIED_KEY";
        if (is_keyword(argument) && !is_value && !std::ranges::contains(kKeywords, argument))
            report.findings.push_back(make_build_warning(
                command.find_location(argument),
                make_message<rule::kSocUnknownKeyword>({{"keyword", argument}, {"command", command.name}})));
        previous = argument;
    }
}

/// Returns the settings of the add_kernel_sources commands that name `soc`, or else of those that name no SoC.
OperatorOptions collect_source_options(const BuildFiles& build_files, const platform::Platform::Identity& soc,
                                       diagnostics::Report& report) {
    OperatorOptions for_soc;
    OperatorOptions for_all_socs;
    for (const BuildCommand& command : build_files.find_commands({"add_kernel_sources"})) {
        const bool is_for_all_socs = get_compute_units(command).empty();
        if (!is_for_all_socs && !has_compute_unit_for_soc(build_files, command, soc)) continue;
        report_unknown_keywords(command, report);
        OperatorOptions& merged = is_for_all_socs ? for_all_socs : for_soc;
        if (KernelOptions options = get_options(command); !options.empty()) merged.options = std::move(options);
        const std::optional<std::string> value = command.get_value("AUTO_SYNC");
        if (!value) continue;
        // The vendor's scripts record only the value `false`, so `true` does not override the library's table.
        const diagnostics::Frame location = command.find_location("AUTO_SYNC");
        if (boost::iequals(*value, "false")) merged.auto_sync = {false, location};
        else if (!boost::iequals(*value, "true"))
            report.findings.push_back(
                make_build_warning(location, make_message<rule::kSocAutoSyncValue>({{"value", *value}})));
    }
    return for_soc.auto_sync || !for_soc.options.empty() ? for_soc : for_all_socs;
}

/// Reads the operator's entry for `soc` in the library's ascendc_config.json.
OperatorOptions read_table_options(const BuildFiles& build_files, const std::string& type,
                                   const platform::Platform::Identity& soc) {
    OperatorOptions merged;
    if (!build_files.get_library()) return merged;
    const fs::path file = *build_files.get_library() / "scripts/kernel/binary_config/ascendc_config.json";
    if (!fs::exists(file)) return merged;
    const std::string text = support::read_file(file);
    const auto is_this_soc = [&](const std::string& unit) { return build_files.is_compute_unit_of(unit, soc); };
    size_t offset = 0;
    for (const support::JsonValue& entry : support::JsonValue::load_file(file).get_elements()) {
        offset = text.find("\"name\"", offset + 1);
        if (!is_operator_named(build_files, type, entry.at("name").get_string())) continue;
        // The scripts select an entry that has the SoC's name anywhere, not only among its compute units.
        bool is_selected =
            std::ranges::any_of(entry.at("compute_units").get_elements(), is_this_soc, &support::JsonValue::get_string);
        const auto find_for_soc = [&](std::string_view key) -> std::optional<support::JsonValue> {
            std::optional<support::JsonValue> value = entry.find(key);
            if (!value || !value->is_object()) return value;
            for (const auto& [unit, member] : value->get_members()) {
                if (is_this_soc(unit)) return is_selected = true, member;
            }
            return value->find("__ALL__");
        };
        const std::optional<support::JsonValue> auto_sync = find_for_soc("auto_sync");
        const std::optional<support::JsonValue> options = find_for_soc("compile_options");
        if (!is_selected) continue;
        const auto line = static_cast<uint32_t>(1 + std::ranges::count(text.substr(0, offset), '\n'));
        const diagnostics::Frame location = {support::format_path(file), line, 1, ""};
        if (auto_sync) merged.auto_sync = {auto_sync->get_bool(), location};
        if (!options || !merged.options.empty()) continue;
        for (const support::JsonValue& option : options->get_elements())
            merged.options.push_back({option.get_string(), location, build_files.get_directory()});
    }
    return merged;
}

/// Options that change neither a value nor an ordering that davsim models.
bool is_ignorable_option(std::string_view option) {
    constexpr auto kPrefixes = std::to_array<std::string_view>(
        {// Diagnostics, the language dialect and the packaging of the binary.
         "-W", "-g", "-std=", "-fpermissive", "-fvisibility", "-fPI", "-fpi", "-fdiagnostics", "-ftemplate-",
         "-fconstexpr-", "-fno-exceptions", "-fno-rtti", "-fstack-protector", "-fno-strict-aliasing", "--op_", "--oom",
         "--save", "--tiling_key", "-cce-res-usage", "-cce-aicore-input-parameter-size", "-cce-aicore-stack-size",
         "-cce-aicore-function-stack-size",
         // Optimizations and code layout.
         "-finline", "-fno-inline", "-funroll", "-fno-unroll", "-cce-simd-vf-fusion", "-cce-simd-at-voss", "-cce-long-",
         "-cce-aicore-jump-expand", "-cce-aicore-hoist-movemask", "-cce-aicore-ldst-pair-opt",
         "-cce-aicore-addr-transform", "-cce-aicore-record-overflow", "-cce-vf-remove-membar", "--licm-",
         "-trunc-to-buildin-type-only",
         // These only release reserved UB, so without them a kernel can fail but cannot wrongly pass.
         "-cce-disable-asc-reserved-ubuf", "-cce-disable-vf-stack-reserved-ubuf",
         // Either setting allows the correctly rounded result, which davsim gives.
         "-cce-prec-div=", "-cce-prec-sqrt=",
         // What davsim does in any case.
         "-ffp-contract=off", "-fno-fast-math", "-cce-aicore-dcci-insert-for-scalar=false"});
    return option.empty() || option == "-w" || (option.starts_with("-O") && option != "-Ofast") ||
           std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return option.starts_with(prefix); });
}

/// Removes `-mllvm`, which may also be an option of its own, and the second dash of `--cce-`.
std::string_view normalize_option(std::string_view option) {
    if (constexpr std::string_view kPrefix = "-mllvm"; option.starts_with(kPrefix))
        option.remove_prefix(std::min(option.find_first_not_of(" =", kPrefix.size()), option.size()));
    return option.starts_with("--cce-") ? option.substr(1) : option;
}

/// The value of `option` if it is `name`, `name=true` or `name=false`.
std::optional<bool> parse_boolean_option(std::string_view option, std::string_view name) {
    if (!option.starts_with(name)) return std::nullopt;
    const std::string_view value = option.substr(name.size());
    if (value.empty() || value == "=true" || value == "=false") return value != "=false";
    return std::nullopt;
}

/// Returns false if davsim does not model `option`.
bool apply_option(const KernelOption& option, KernelSettings& settings) {
    const std::string_view text = normalize_option(option.text);
    const auto get_directory = [&](size_t offset) { return (option.directory / text.substr(offset)).string(); };
    if (text.starts_with("-cce-auto-sync")) settings.auto_sync = {!text.ends_with("=off"), option.location};
    else if (const auto skips_flush = parse_boolean_option(text, "-cce-no-dcache-flush"))
        settings.cache_flush = {!*skips_flush, option.location};
    // `true` is the default, and is assumed not to override --cce-no-dcache-flush.
    else if (const auto flushes = parse_boolean_option(text, "-cce-aicore-dcci-before-kernel-end"))
        settings.cache_flush = *flushes ? settings.cache_flush : KernelSettings::BoolSetting{false, option.location};
    else if (const auto ftz = parse_boolean_option(text, "-cce-ftz")) settings.flushes_subnormals = ftz;
    else if (const auto is_fast = parse_boolean_option(text, "-cce-use-fast-math")) settings.uses_fast_math = *is_fast;
    else if (text.starts_with("-D") || text.starts_with("-U")) settings.flags.emplace_back(text);
    else if (text.starts_with("-I")) settings.flags.push_back("-I" + get_directory(2));
    else if (text.starts_with("-iquote")) settings.flags.push_back("-I" + get_directory(7));
    else return is_ignorable_option(text);
    return true;
}

/// Returns the last command that specifies the entry file for `soc`. A command that names `soc` overrides one that
/// names no SoC.
std::optional<BuildCommand> find_entry_command(const BuildFiles& build_files, const std::string& type,
                                               const platform::Platform::Identity& soc) {
    std::optional<BuildCommand> for_soc;
    std::optional<BuildCommand> for_all_socs;
    for (const BuildCommand& command : build_files.find_commands({"add_kernel_sources", "npu_op_kernel_sources"})) {
        if (command.get_value("OP_TYPE").value_or(type) != type) continue;
        if (has_compute_unit_for_soc(build_files, command, soc)) for_soc = command;
        else if (get_compute_units(command).empty()) for_all_socs = command;
    }
    return for_soc ? for_soc : for_all_socs;
}

/// Returns the entry file that `command` specifies, relative to the kernel directory; empty if it specifies only a
/// directory or options.
fs::path get_listed_entry(const BuildCommand& command) {
    if (const auto name = command.get_value("KERNEL_SRC")) return name->ends_with(".cpp") ? *name : *name + ".cpp";
    const auto name = command.get_value("KERNEL_FILE");
    return name ? fs::path(command.get_value("KERNEL_DIR").value_or("")) / *name : "";
}

fs::path get_kernel_directory(const BuildFiles& build_files) {
    for (const BuildCommand& command : build_files.find_commands({"npu_op_kernel_library"})) {
        if (const auto base = command.get_value("SRC_BASE")) return command.directory / *base;
    }
    return build_files.get_directory() / "op_kernel";
}

}  // namespace

bool apply_command_line_option(const std::string& option, KernelSettings& settings) {
    return apply_option({option, {}, {}}, settings);
}

KernelSettings resolve_kernel_settings(const BuildFiles& build_files, const std::string& type, bool has_user_settings,
                                       diagnostics::Report& report) {
    for (const std::string& failure : build_files.get_trace().failures) {
        if (!has_user_settings)
            throw Unsupported(std::format(
                "the kernel's build settings, which cannot be resolved; give --auto-sync to run without them\n{}",
                failure));
        report.notes.push_back(failure);
    }
    OperatorOptions merged = collect_source_options(build_files, build_files.get_soc(), report);
    merged.apply_fallback(read_table_options(build_files, type, build_files.get_soc()));

    // The command line has the commands' options, then --cce-auto-sync unless it is disabled, then the operator's
    // options. The last option takes precedence.
    KernelSettings settings;
    settings.auto_sync = merged.auto_sync.value_or(settings.auto_sync);
    KernelOptions options = collect_command_options(build_files, type);
    options.append_range(merged.options);
    for (const KernelOption& option : options) {
        if (apply_option(option, settings)) continue;
        const std::string location = std::format("{}:{}", option.location.file, option.location.line);
        if (!has_user_settings)
            throw Unsupported(std::format(
                "the kernel option {} ({}), which may change values or ordering; give --auto-sync to run without it",
                option.text, location));
        report.notes.push_back(
            std::format("{}: the kernel option {} is not modeled, so it has no effect", location, option.text));
    }
    return settings;
}

fs::path resolve_entry_file(const BuildFiles& build_files, const std::string& type, const std::string& default_name,
                            diagnostics::Report& report) {
    const platform::Platform::Identity& soc = build_files.get_soc();
    const std::optional<BuildCommand> command = find_entry_command(build_files, type, soc);
    fs::path directory = get_kernel_directory(build_files);
    if (command && !get_listed_entry(*command).empty()) {
        const fs::path file = (directory / get_listed_entry(*command)).lexically_normal();
        if (fs::exists(file)) return file;
        const diagnostics::Frame location = command->find_location("KERNEL_");
        throw support::BadInput(std::format("{}:{}: the kernel's entry file {} does not exist", location.file,
                                            location.line, support::format_path(file)));
    }
    if (command) directory /= command->get_value("KERNEL_DIR").value_or("");

    const std::optional<BuildCommand> baseline =
        command ? std::nullopt : find_entry_command(build_files, type, get_baseline_soc());
    const fs::path baseline_entry = baseline ? get_listed_entry(*baseline) : "";
    // The vendor's build uses the first two candidates. The others let a kernel run before its build files have been
    // written.
    std::vector<fs::path> candidates = {default_name, build_files.get_directory().filename() += ".cpp"};
    for (const std::string& name : soc.operator_directories)
        candidates.push_back(name / (baseline_entry.empty() ? fs::path(default_name) : baseline_entry.filename()));
    candidates.push_back(baseline_entry);
    const auto entry_file =
        std::ranges::find_if(candidates, [&](const fs::path& name) { return fs::is_regular_file(directory / name); });
    if (entry_file == candidates.end())
        throw support::BadInput(
            std::format("{}: no such file; it is the kernel's entry, since no build file names another for {}",
                        support::format_path(directory / default_name), soc.build_name));
    if (!baseline_entry.empty() && baseline_entry != candidates[0])
        report.findings.push_back(make_build_warning(
            baseline->find_location("COMPUTE_UNIT"),
            make_message<rule::kSocKernelNotBuilt>(
                {{"soc", soc.build_name}, {"kernel", baseline_entry.string()}, {"substitute", entry_file->string()}})));
    return (directory / *entry_file).lexically_normal();
}

}  // namespace davsim::operators
