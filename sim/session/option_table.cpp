#include "sim/session/option_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sim/compiler/devkit.h"
#include "sim/platform/platform.h"
#include "sim/session/option_values.h"
#include "sim/support/errors.h"

namespace davsim::session {
namespace {

using support::Json;
using support::JsonValue;

constexpr std::string_view kOperatorOnly = "{0} is for an operator, and {1} is not one";
constexpr std::string_view kTimeoutRange = "must be above 0 and at most 1000000";

runtime::CaseOptions& get_options(Case& result) { return result.settings.options; }
runtime::ProgramCase& get_program(Case& result) { return std::get<runtime::ProgramCase>(result.target); }
runtime::KernelCase& get_kernel(Case& result) { return std::get<runtime::KernelCase>(result.target); }
operators::OperatorCase& get_operator(Case& result) { return std::get<operators::OperatorCase>(result.target); }
bool is_kernel(const Case& result) { return std::holds_alternative<runtime::KernelCase>(result.target); }

runtime::ReferenceSettings& get_references(Case& result) {
    return is_kernel(result) ? get_kernel(result).references : get_operator(result).references;
}

bool is_override(const JsonValue& value) { return value.get_file() == JsonValue::kCommandLine; }

/// A path on the command line is not normalized, because "link/.." and "." may be different directories.
fs::path resolve_path(const JsonValue& value) {
    return is_override(value) ? fs::path(value.get_string()) : value.get_path();
}

std::string resolve_soc(const JsonValue& name) {
    return platform::is_platform_path(name.get_string()) ? resolve_path(name).string() : name.get_string();
}

bool is_valid_timeout(double seconds) { return seconds > 0 && seconds <= runtime::CaseOptions::kMaxTimeoutSeconds; }

Json convert_timeout(const Option& option, const Json& seconds) {
    if (!is_valid_timeout(seconds.get<double>()))
        throw support::BadInput(fmt::format("{} {}", option.format_name(), kTimeoutRange));
    return seconds;
}

void read_timeout(const JsonValue& value, Case& result) {
    if (!is_valid_timeout(value.get_number())) value.throw_error(kTimeoutRange);
    get_options(result).timeout_seconds = value.get_number();
}

void read_source_roots(const JsonValue& value, Case& result) {
    for (const JsonValue& directory : value.get_elements())
        get_options(result).source_roots.push_back(fs::absolute(resolve_path(directory)));
}

/// Prepends each definition, because the compiler uses the last definition of a macro, which must be the override.
void read_defines(const JsonValue& value, Case& result) {
    std::vector<std::string>& flags = get_options(result).compiler_flags;
    for (const auto& [name, definition] : value.get_members()) {
        const std::string text = definition.is_string() ? definition.get_string() : definition.get_json().dump();
        flags.insert(flags.begin(), fmt::format("-D{}={}", name, text));
    }
}

void read_include_directories(const JsonValue& value, Case& result) {
    for (const JsonValue& directory : value.get_elements())
        get_options(result).compiler_flags.push_back("-I" + fs::absolute(resolve_path(directory)).string());
}

void read_seed(const JsonValue& value, Case& result) {
    const Json& seed = value.get_json();
    get_options(result).seed = seed.is_number_unsigned() ? seed.get<uint64_t>() : value.get_integer(0, INT64_MAX);
}

runtime::FunctionSpec parse_function_spec(const JsonValue& value) {
    return {value.get_string(), value.get_file().parent_path()};
}

void read_golden(const JsonValue& value, Case& result) {
    get_references(result).golden = parse_function_spec(value);
    get_references(result).suppresses_input_generator = is_override(value) && value.get_string() == "none";
}

void read_operator_name(const JsonValue& value, Case& result) {
    if (!value.is_string()) value.throw_error("must be a string");
    get_operator(result).name = value;
}

void read_tiling_key(const JsonValue& value, Case& result) {
    runtime::store_number(reinterpret_cast<uint8_t*>(&get_operator(result).tiling.key.emplace()), DType::U64, value);
}

void read_block_count(const JsonValue& value, Case& result) {
    const auto block_count = static_cast<uint32_t>(value.get_integer(1, 65535));
    if (is_kernel(result)) get_kernel(result).block_count = block_count;
    else get_operator(result).tiling.block_count = block_count;
}

/// A kernel's `args` has an option of its own.
void read_program_arguments(const JsonValue& value, Case& result) {
    for (const JsonValue& argument : value.get_elements())
        get_program(result).arguments.push_back(argument.get_string());
}

void read_thread_count(const Json& argument, runtime::RunOptions& options) {
    if (argument < 1) throw support::BadInput("--threads must be at least 1");
    options.thread_count = argument.get<uint32_t>();
}

using enum ArgumentType;

// clang-format off
constexpr Option kOptions[] = {
    // The target.
    {.key = "program", .targets = kProgram, .path_kind = PathKind::Source,
     .read_key = [](const JsonValue& value, Case& result) { get_program(result).file = value.get_path(); }},
    {.key = "kernel", .targets = kKernel, .path_kind = PathKind::Source,
     .read_key = [](const JsonValue& value, Case& result) { get_kernel(result).file = value.get_path(); }},
    {.key = "operator", .targets = kOperator, .path_kind = PathKind::Source,
     .read_key = [](const JsonValue& value, Case& result) { get_operator(result).directory = value.get_path(); }},

    // The options of every command that runs a target.
    {.name = "soc", .key = "soc", .group = OptionGroup::Run, .argument_type = String, .value_name = "NAME",
     .help = "950 (default), 960DT, 960PR, a vendor's spelling, or a platform file", .path_kind = PathKind::Platform,
     .read_key = [](const JsonValue& value, Case& result) { result.settings.soc = resolve_soc(value); }},
    {.name = "as", .key = "as", .group = OptionGroup::Build, .argument_type = String, .value_name = "SOC",
     .help = "use another SoC's identity and registration, to try a port", .path_kind = PathKind::Platform,
     .read_key = [](const JsonValue& value, Case& result) { result.settings.identity_soc = resolve_soc(value); }},
    {.name = "with", .key = "with", .group = OptionGroup::Build, .argument_type = List, .value_name = "DIR",
     .help = "an additional source root for an operator's includes",
     .path_kind = PathKind::Source, .merge_rule = MergeRule::Prepend, .read_key = read_source_roots},
    {.name = "devkit", .key = "devkit", .group = OptionGroup::Build, .argument_type = String, .value_name = "DIR",
     .help = "compile against the library of this asc-devkit checkout", .path_kind = PathKind::Data,
     .read_key = [](const JsonValue& value, Case& result) { get_options(result).devkit = compiler::resolve_devkit(resolve_path(value)); }},
    {.name = "-D", .key = "defines", .group = OptionGroup::Build, .argument_type = List, .value_name = "NAME[=VALUE]",
     .help = "define a macro", .merge_rule = MergeRule::UpdateMembers, .convert_argument = convert_macros,
     .read_key = read_defines},
    {.name = "-I", .key = "include", .group = OptionGroup::Build, .argument_type = List, .value_name = "DIR",
     .help = "search a directory for headers", .path_kind = PathKind::Source, .merge_rule = MergeRule::Prepend,
     .read_key = read_include_directories},
    {.name = "auto-sync", .key = "auto_sync", .group = OptionGroup::Run, .argument_type = String,
     .value_name = "on|off", .help = "the compiler option of that name", .convert_argument = convert_on_off,
     .read_key = [](const JsonValue& value, Case& result) { get_options(result).auto_sync = value.get_bool(); }},
    {.name = "no-dcache-flush", .key = "dcache_flush", .group = OptionGroup::Run,
     .help = "as the compiler's --cce-no-dcache-flush", .convert_argument = convert_negated_switch,
     .read_key = [](const JsonValue& value, Case& result) { get_options(result).dcache_flush = value.get_bool(); }},
    {.name = "schedule", .key = "schedule", .group = OptionGroup::Run, .argument_type = String, .value_name = "S",
     .help = "issue (default), timed, random:SEED, or a witness's text",
     .read_key = [](const JsonValue& value, Case& result) { get_options(result).schedule = value.get_string(); }},
    {.name = "golden", .key = "golden", .group = OptionGroup::Build, .argument_type = String,
     .value_name = "FILE:FUNCTION", .help = "a Python reference for the outputs, or 'none'",
     .targets = kKernel | kOperator, .rejection = "{0} is for operators and kernels; a program checks its own results",
     .path_kind = PathKind::Function, .read_key = read_golden},
    {.name = "python", .group = OptionGroup::Run, .argument_type = String, .value_name = "PROGRAM",
     .help = "the Python that runs references",
     .read_argument = [](const Json& argument, runtime::RunOptions& options) { options.python = argument.get<std::string>(); }},
    {.name = "strict", .key = "strict", .group = OptionGroup::Run, .help = "warnings fail the run",
     .read_key = [](const JsonValue& value, Case& result) { get_options(result).strict = value.get_bool(); }},
    {.name = "zero-allocations", .key = "zero_allocations", .group = OptionGroup::Run,
     .help = "aclrtMalloc returns zeros; this hides outputs that a kernel never writes",
     .read_key = [](const JsonValue& value, Case& result) { get_options(result).zero_allocations = value.get_bool(); }},
    {.name = "no-proof", .group = OptionGroup::Run,
     .help = "skip the re-runs that look for each race's witness and fix",
     .read_argument = [](const Json& /*argument*/, runtime::RunOptions& options) { options.find_witnesses = false; }},
    {.name = "needless-sync", .group = OptionGroup::Run,
     .help = "list the flags and barriers that are redundant in this run",
     .read_argument = [](const Json& /*argument*/, runtime::RunOptions& options) { options.analyze_redundant_sync = true; }},
    {.name = "threads", .group = OptionGroup::Run, .argument_type = Integer, .value_name = "N",
     .help = "host threads; they never change a result", .read_argument = read_thread_count},
    {.name = "seed", .key = "seed", .group = OptionGroup::Run, .argument_type = Unsigned, .value_name = "N",
     .help = "seed for random data and uninitialized memory", .read_key = read_seed},
    {.name = "timeout", .key = "timeout", .group = OptionGroup::Run, .argument_type = Number, .value_name = "SECONDS",
     .help = "time limit, not counting load or suspension (default 60)", .convert_argument = convert_timeout,
     .read_key = read_timeout},

    // The options of an operator's call.
    {.name = "op", .key = "op", .group = OptionGroup::Operator, .argument_type = String, .value_name = "NAME",
     .help = "one of several operators in the directory", .targets = kOperator, .rejection = kOperatorOnly,
     .read_key = read_operator_name},
    {.name = "input", .key = "inputs", .group = OptionGroup::Operator, .argument_type = List, .value_name = "NAME=SPEC",
     .help = "FILE.npy, float16[32,4096], int32[8]:0..99 or int32[3]:0,2,5; repeat a name for a list",
     .targets = kOperator, .rejection = kOperatorOnly, .path_kind = PathKind::Tensors,
     .merge_rule = MergeRule::UpdateMembers, .convert_argument = convert_named_tensors,
     .read_key = [](const JsonValue& value, Case& result) { get_operator(result).inputs = value; }},
    {.name = "attr", .key = "attrs", .group = OptionGroup::Operator, .argument_type = List, .value_name = "NAME=VALUE",
     .help = "an attribute", .targets = kOperator, .rejection = kOperatorOnly, .merge_rule = MergeRule::UpdateMembers,
     .convert_argument = convert_named_values,
     .read_key = [](const JsonValue& value, Case& result) { get_operator(result).attributes = value; }},
    {.name = "out", .key = "outputs", .group = OptionGroup::Operator, .argument_type = List, .value_name = "NAME=SPEC",
     .help = "an output's type and shape, instead of inference", .targets = kOperator, .rejection = kOperatorOnly,
     .path_kind = PathKind::Tensors, .merge_rule = MergeRule::UpdateMembers, .convert_argument = convert_named_tensors,
     .read_key = [](const JsonValue& value, Case& result) { get_operator(result).outputs = value; }},
    // It selects the case, so it has no key.
    {.name = "case", .group = OptionGroup::Operator, .argument_type = String, .value_name = "NAME",
     .help = "a row of the operator's own case table"},
    {.name = "tiling", .key = "tiling", .group = OptionGroup::Operator, .argument_type = List,
     .value_name = "FIELD=VALUE", .help = "override a field of the tiling data", .targets = kOperator,
     .rejection = kOperatorOnly, .merge_rule = MergeRule::UpdateMembers, .convert_argument = convert_named_values,
     .read_key = [](const JsonValue& value, Case& result) { get_operator(result).tiling.fields = value; }},
    {.name = "tiling-key", .key = "tiling_key", .group = OptionGroup::Operator, .argument_type = String,
     .value_name = "N", .help = "override the tiling key", .targets = kOperator, .rejection = kOperatorOnly,
     .convert_argument = convert_literal, .read_key = read_tiling_key},
    {.name = "blocks", .key = "blocks", .group = OptionGroup::Operator, .argument_type = String, .value_name = "N",
     .help = "override the number of blocks", .targets = kKernel | kOperator,
     .rejection = "{0} is for operators and kernels; a program sets the block count of each launch itself",
     .convert_argument = convert_literal, .read_key = read_block_count},
    {.name = "deterministic", .key = "deterministic", .group = OptionGroup::Operator,
     .help = "tell tiling and the kernel that results must not vary from run to run", .targets = kOperator,
     .rejection = kOperatorOnly,
     .read_key = [](const JsonValue& value, Case& result) { get_operator(result).is_deterministic = value.get_bool(); }},
    {.name = "no-pin", .key = "pin", .group = OptionGroup::Operator,
     .help = "use a --with checkout of opbase as it is, and not the revision that the library pins",
     .targets = kOperator, .rejection = kOperatorOnly, .convert_argument = convert_negated_switch,
     .read_key = [](const JsonValue& value, Case& result) { get_operator(result).uses_pin = value.get_bool(); }},
    {.name = "build-only", .key = "build_only", .group = OptionGroup::Operator,
     .help = "compile the host side, and the kernel for its first types and key", .targets = kOperator,
     .rejection = kOperatorOnly,
     .read_key = [](const JsonValue& value, Case& result) { get_operator(result).is_build_only = value.get_bool(); }},

    // The options of single commands.
    {.name = "profile", .group = OptionGroup::Single, .argument_type = String, .value_name = "DIR",
     .help = "print the cycle breakdown, and write the vendor's CSV files",
     .read_argument = [](const Json& argument, runtime::RunOptions& options) { options.profile_directory = argument.get<std::string>(); }},
    {.name = "debug", .group = OptionGroup::Single,
     .help = "for gdb: compile without optimisation, and run the kernel in this process",
     .read_argument = [](const Json& /*argument*/, runtime::RunOptions& options) { options.debug = true; }},
    {.name = "output", .group = OptionGroup::Single, .argument_type = String, .value_name = "DIR",
     .help = "save each output tensor as NAME.npy",
     .read_argument = [](const Json& argument, runtime::RunOptions& options) { options.output_directory = argument.get<std::string>(); }},
    // The arguments after "--".
    {.key = "args", .group = OptionGroup::Single, .targets = kProgram,
     .rejection = "only a program takes arguments after --", .read_key = read_program_arguments},

    // The keys that only a case has.
    {.key = "entry", .targets = kKernel, .is_required = true,
     .read_key = [](const JsonValue& value, Case& result) { get_kernel(result).entry_name = value.get_string(); }},
    {.key = "args", .targets = kKernel, .is_required = true, .path_kind = PathKind::Tensors,
     .read_key = [](const JsonValue& value, Case& result) { get_kernel(result).argument_list = runtime::parse_kernel_arguments(value); }},
    {.key = "make_inputs", .targets = kKernel | kOperator, .path_kind = PathKind::Function,
     .read_key = [](const JsonValue& value, Case& result) { get_references(result).input_generator = parse_function_spec(value); }},
    {.key = "table_row", .targets = kOperator,
     .read_key = [](const JsonValue& value, Case& result) { get_references(result).table_row = value; }},
    {.key = "cores",
     .read_key = [](const JsonValue& value, Case& result) { result.settings.core_count = value.get_integer(1, 1024); }},
    {.key = "accept",
     .read_key = [](const JsonValue& value, Case& result) { get_options(result).suppressions = analysis::parse_suppressions(value); }},
    {.key = "version"},
    // The suite reads `expect`. A sweep replaces its variables before the case is parsed; their values may be tensors.
    {.key = "expect"},
    {.key = "sweep", .targets = kNoTarget, .path_kind = PathKind::Tensors},
};
// clang-format on

}  // namespace

std::span<const Option> get_option_table() { return kOptions; }

const Option* find_overridable_option(std::string_view key) {
    const auto* const option = std::ranges::find_if(
        kOptions, [&](const Option& row) { return !key.empty() && row.key == key && row.group != OptionGroup::None; });
    return option == std::end(kOptions) ? nullptr : option;
}

TargetKinds find_target_kinds(const support::JsonValue& json) {
    return (json.find("program") ? kProgram : kNoTarget) | (json.find("kernel") ? kKernel : kNoTarget) |
           (json.find("operator") ? kOperator : kNoTarget);
}

}  // namespace davsim::session
