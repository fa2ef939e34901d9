#include "sim/operator/operator_case.h"

#include <fmt/format.h>

#include "sim/compiler/compile_error.h"
#include "sim/compiler/module.h"
#include "sim/operator/gates.h"
#include "sim/operator/golden_arguments.h"
#include "sim/operator/host_library.h"
#include "sim/operator/host_run.h"
#include "sim/operator/kernel_build.h"
#include "sim/operator/launch.h"
#include "sim/operator/registry.h"
#include "sim/operator/table_row.h"
#include "sim/runtime/isolate.h"
#include "sim/runtime/soc_finding.h"

namespace davsim::operators {
namespace {

bool is_in_directory(const RegistrationSite& location, const fs::path& directory) {
    return is_under_directory(fs::path(location.file).lexically_normal(), directory);
}

/// Returns the definition that the case's `op` (`requested`) names, or else the only one in the operator's directory.
/// The linked sources of other operators may have definitions too.
ops::OpDef& select_definition(const BuildFiles& build_files, const std::optional<support::JsonValue>& requested) {
    const fs::path& directory = build_files.get_directory();
    std::vector<std::string_view> types;
    for (const auto& [type, definition] : get_host_registry().definitions) {
        if (is_in_directory(definition.location, directory)) types.push_back(type);
    }
    if (types.empty())
        throw support::BadInput(
            fmt::format("{}: no source defines an operator with OP_ADD", support::format_path(directory)));
    // A library's build selects the operator whose name matches the directory's name.
    const std::string name = requested ? requested->get_string() : directory.filename().string();
    auto selected = std::ranges::find(types, name);
    if (selected == types.end()) selected = std::ranges::find_if(types, std::bind_front(is_same_name, name));
    if (requested && selected == types.end())
        requested->throw_error(fmt::format("no operator '{}'; the directory has: {}", name, fmt::join(types, ", ")));
    if (types.size() == 1) selected = types.begin();
    else if (!requested && (selected == types.end() || !build_files.get_library()))
        throw support::BadInput(fmt::format("{} has several operators; choose one with --op: {}",
                                            support::format_path(directory), fmt::join(types, ", ")));
    const std::string type(*selected);
    return *get_host_registry().definitions.at(type).factory(type.c_str());
}

void override_parameters(std::deque<ops::OpParamDef>& parameters, const std::deque<ops::OpParamDef>& soc_parameters) {
    for (const ops::OpParamDef& tensor : soc_parameters) get_or_add_entry(parameters, tensor.name.c_str()) = tensor;
}

diagnostics::Finding make_unregistered_finding(const ops::OpDef& definition, const BuildFiles& build_files) {
    const platform::Platform::Identity& soc = build_files.get_soc();
    diagnostics::Finding finding = diagnostics::make_finding(
        make_message<rule::kSocNotRegistered>({{"operator", definition.core.type}, {"soc", soc.build_name}}));
    const auto& configs = definition.core.configs;
    const auto example_config =
        configs.contains(get_baseline_soc().build_name) ? configs.find(get_baseline_soc().build_name) : configs.begin();
    // AddConfigByArch calls AddConfig from opbase, which is not the location that the user has to edit.
    if (example_config != configs.end() &&
        is_in_directory(example_config->second.location, build_files.get_directory()))
        finding.sites.push_back(make_finding_site(example_config->second.location,
                                                  make_message<note::kAddConfig>({{"soc", soc.build_name}})));
    else
        finding.sites.push_back(
            make_finding_site(get_host_registry().definitions.at(definition.core.type).location,
                              make_message<note::kAddConfigByArch>(
                                  {{"soc", soc.build_name}, {"architecture", fmt::to_string(soc.npu_arch)}})));
    if (configs.contains(get_baseline_soc().build_name)) finding.remarks.push_back(make_message<note::kTryAs950>());
    return finding;
}

std::string format_missing_tiling_error(const std::string& type, const fs::path& directory) {
    for (const auto& [registered_type, implementation] : get_host_registry().implementations) {
        for (const RegistrationSite& location : implementation.tiling.locations) {
            if (const fs::path file = fs::path(location.file).lexically_normal(); is_under_directory(file, directory))
                return fmt::format("{}:{}: registers tiling for {}, but OP_ADD defines {}; the names must be the same",
                                   support::format_path(file), location.line, registered_type, type);
        }
    }
    return fmt::format("no source has IMPL_OP_OPTILING({}); pass the source root that defines it with --with DIR",
                       type);
}

std::vector<runtime::Output> make_call_outputs(const OperatorCall& call) {
    std::vector<runtime::Output> outputs;
    for (const Operand& output : call.get_result_operands()) {
        for (const CallTensor& tensor : output.tensors)
            outputs.push_back(runtime::Output::from_json(*tensor.json, tensor.name, tensor.get_storage_type()));
    }
    return outputs;
}

/// Returns the advice to append to the message of `error` if it is about a missing header, or else an empty string.
std::string format_missing_header_advice(const support::BadInput& error) {
    const auto* const compile_error = dynamic_cast<const compiler::CompileError*>(&error);
    if (compile_error == nullptr || !compile_error->has_error(compiler::ErrorKind::MissingHeader)) return "";
    return "\nIf the header is in another source root, pass it with --with DIR. The vendor's operators need a "
           "checkout of opbase.";
}

/// Builds and runs one operator case. `run_case` loads the operator's host code, so it must run in a separate process.
class OperatorDriver {
public:
    OperatorDriver(const OperatorCase& operator_case, const platform::Platform& platform,
                   const runtime::Options& options)
        : case_(operator_case),
          platform_(platform),
          options_(options),
          project_(operator_case.directory, platform.identity, options.source_roots, operator_case.uses_pin, report_),
          reference_(operator_case.references, options,
                     options.reference_directory.value_or(project_.build_files.get_directory())),
          library_(build_host_library(project_, options.compiler_flags, !has_explicit_outputs(operator_case),
                                      options.compilation_database)) {}

    void run_case(const runtime::Device& device) {
        const compiler::SharedObject loaded_module(library_.file);
        ops::OpDef& definition = select_definition(project_.build_files, case_.name);
        const auto& configs = definition.core.configs;
        const bool is_registered = configs.contains(platform_.identity.build_name);
        const auto config = configs.find(is_registered ? platform_.identity.build_name : get_baseline_soc().build_name);
        if (config != configs.end())
            kernel_.emplace(project_, definition.core.type, config->second, platform_, options_, report_);
        if (options_.comparison_soc) {
            report_.soc_conditions = find_soc_conditions(platform::load_platform(*options_.comparison_soc).identity);
            return device.publish_report(report_);
        }
        try {
            if (!is_registered) throw HostFault{make_unregistered_finding(definition, project_.build_files)};
            override_parameters(definition.inputs, config->second.inputs);
            override_parameters(definition.outputs, config->second.outputs);
            check_tiling_functions(definition.core.type);
            if (case_.is_build_only) build_kernel_only(OperatorCall(definition));
            else run_call(definition, device);
        } catch (const InputRejected& rejection) {
            report_.is_rejected = true;
            report_.findings.push_back(rejection.finding);
        } catch (const HostFault& fault) {
            report_.findings.push_back(fault.finding);
        } catch (const compiler::UnavailableOnSoc& error) {
            report_.findings.push_back(runtime::make_soc_finding(error));
        } catch (const Unsupported& error) {
            report_.unsupported = error.what();
        } catch (const support::BadInput& error) {
            // A SoC gate may have selected another SoC's code for compilation.
            std::string message = error.what();
            for (const diagnostics::SocCondition& gate :
                 report_.tiling ? find_soc_conditions() : std::vector<diagnostics::SocCondition>{})
                message += fmt::format("\n{}:{}: {} gate, which evaluates differently on Ascend950: {}", gate.file,
                                       gate.line, gate.side, gate.text);
            throw support::BadInput(message + format_missing_header_advice(error));
        }
        if (report_.get_exit_status() != support::ExitStatus::Pass) report_.soc_conditions = find_soc_conditions();
        device.publish_report(report_);
    }

private:
    std::vector<diagnostics::SocCondition> find_soc_conditions(
        const platform::Platform::Identity& other_soc = get_baseline_soc()) const {
        if (platform_.identity.npu_arch == other_soc.npu_arch) return {};
        std::vector<diagnostics::SocCondition> gates = find_host_soc_conditions(library_.inputs, platform_, other_soc);
        if (kernel_)
            std::ranges::move(find_kernel_soc_conditions(kernel_->get_source(), platform_, other_soc),
                              std::back_inserter(gates));
        return gates;
    }

    void check_tiling_functions(const std::string& type) {
        const std::vector<RegistrationSite>& locations = get_implementation(type).tiling.locations;
        if (locations.empty())
            throw support::BadInput(format_missing_tiling_error(type, project_.build_files.get_directory()));
        if (locations.size() < 2) return;
        report_.findings.push_back(
            diagnostics::make_finding(make_message<rule::kTilingDuplicateFunction>(),
                                      {make_finding_site(locations[1], make_message<note::kRegistrationIgnored>()),
                                       make_finding_site(locations[0], make_message<note::kRegistrationUsed>())}));
    }

    /// Returns `options_` with the build files' auto-sync and cache flush settings, except where the user has
    /// overridden them.
    runtime::Options resolve_kernel_options() {
        const KernelSettings& settings = kernel_->get_settings();
        const auto format_switch = [](std::optional<bool> requested, const KernelSettings::BoolSetting& setting) {
            const std::optional<diagnostics::Frame>& location = setting.location;
            return fmt::format("{} {}", requested.value_or(setting.is_enabled) ? "on" : "off",
                               requested  ? "(set by the user)"
                               : location ? fmt::format("(set in {}:{})", location->file, location->line)
                                          : "(default)");
        };
        runtime::Options options = options_;
        options.auto_sync = options_.auto_sync.value_or(settings.auto_sync.is_enabled);
        options.dcache_flush = options_.dcache_flush.value_or(settings.cache_flush.is_enabled);
        options.subnormals = settings.get_subnormal_mode();
        report_.notes.push_back(fmt::format("{} in {}; auto-sync is {}", kernel_->get_function_name(),
                                            support::format_path(kernel_->get_source().file),
                                            format_switch(options_.auto_sync, settings.auto_sync)));
        if (!*options.dcache_flush)
            report_.notes.push_back("the cache flush at the end is " +
                                    format_switch(options_.dcache_flush, settings.cache_flush));
        return options;
    }

    fs::path compile_kernel(const OperatorCall& call, uint64_t key) {
        auto module = kernel_->compile_kernel(call, key, report_.notes);
        if (const auto* finding = std::get_if<diagnostics::Finding>(&module)) throw HostFault{*finding};
        return std::get<fs::path>(module);
    }

    void build_kernel_only(const OperatorCall& call) {
        resolve_kernel_options();
        const uint64_t key = kernel_->find_first_tiling_key(call);
        const compiler::SharedObject loaded_module(compile_kernel(call, key));
        report_.notes.push_back(
            fmt::format("the host side and the kernel for the tiling key {} build; nothing was run", key));
    }

    void run_call(ops::OpDef& definition, const runtime::Device& device) {
        const OperatorImplementation& implementation = get_implementation(definition.core.type);
        for (const size_t index : implementation.computed_shape_outputs) {
            if (index < definition.outputs.size()) definition.outputs[index].shape_is_computed = true;
        }
        const OperatorCase completed_case = complete_table_row(case_, definition);
        OperatorCall call(definition, completed_case);
        const Attributes attributes(definition, implementation, completed_case.attributes);
        reference_.make_inputs(make_golden_arguments(call, attributes, completed_case), device);

        HostRunner host(call, attributes, implementation, options_, report_.findings);
        host.infer_outputs(report_.notes);
        Tiling tiling = host.run_tiling();
        tiling.apply_overrides(case_.tiling, report_.notes);
        report_.tiling = tiling.make_summary();
        if (tiling.ub_bytes > platform_.ub_physical_bytes)
            throw HostFault{diagnostics::make_finding(
                make_message<rule::kTilingUbSize>({{"size", tiling.ub_bytes}, {"capacity", platform_.ub_bytes}}))};

        std::vector<runtime::Output> outputs = make_call_outputs(call);
        // The vendor's runtime skips any launch whose outputs are all empty. davsim still checks it if its block count
        // is not 0.
        const auto is_empty = [](const runtime::Output& output) { return output.type.get_element_count() == 0; };
        if (tiling.block_count == 0 && !definition.core.launches_with_empty_outputs && !outputs.empty() &&
            std::ranges::all_of(outputs, is_empty)) {
            report_.notes.emplace_back("every output is empty and the block count is 0, so nothing is launched");
            return;
        }
        const runtime::Options options = resolve_kernel_options();
        const fs::path module = compile_kernel(call, tiling.key);
        runtime::GoldenArguments golden_arguments = make_golden_arguments(call, attributes, completed_case);
        for (runtime::Output& output : outputs) golden_arguments.outputs.push_back(&output);
        reference_.compute_outputs(golden_arguments, device);
        report_.merge_report(runtime::run_in_isolated_process(platform_, options, [&](runtime::Device& launch_device) {
            launch_operator(module, kernel_->get_function_name(), call, tiling, std::move(outputs), launch_device,
                            options);
            return 0;
        }));
    }

    const OperatorCase& case_;
    const platform::Platform& platform_;
    const runtime::Options& options_;
    diagnostics::Report report_;
    const OperatorProject project_;
    const runtime::PythonReference reference_;
    const compiler::BuildArtifact library_;
    std::optional<KernelBuilder> kernel_;
};

}  // namespace

diagnostics::Report run_operator_case(const OperatorCase& operator_case, const platform::Platform& platform,
                                      const runtime::Options& options) {
    // The user's timeout applies to host code and to the launch separately. Compilation has no timeout.
    runtime::Options options_without_timeout = options;
    options_without_timeout.timeout_seconds = runtime::Options::kMaxTimeoutSeconds;
    try {
        OperatorDriver driver(operator_case, platform, options);
        return runtime::run_in_isolated_process(platform, options_without_timeout, [&](runtime::Device& device) {
            driver.run_case(device);
            return 0;
        });
    } catch (const compiler::CompileError& error) {
        throw support::BadInput(error.what() + format_missing_header_advice(error));
    }
}

}  // namespace davsim::operators
