#include "sim/runtime/output.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <format>
#include <limits>

#include "sim/runtime/components.h"
#include "sim/runtime/npy.h"
#include "sim/runtime/reference/last_writer.h"
#include "sim/support/run_status.h"

namespace davsim::runtime {
namespace {

std::string format_index(uint64_t flat_index, const Shape& shape) {
    Shape index(shape.size());
    for (size_t i = shape.size(); i-- > 0; flat_index /= shape[i])
        index[i] = static_cast<int64_t>(flat_index % shape[i]);
    return fmt::format("[{}]", fmt::join(index, ","));
}

diagnostics::Message describe_mismatches(const Comparison& comparison, const std::string& name,
                                         const TensorType& stored_type) {
    if (comparison.mismatch_count == 0 && comparison.exceeded_limit)
        return make_message<rule::kMismatchValuesLimit>({{"tensor", name}, {"reason", *comparison.exceeded_limit}});
    const TensorType type = get_component_type(stored_type);
    const ElementError& worst = comparison.worst_mismatch;
    return make_message<rule::kMismatchValues>(
        {{"count", comparison.mismatch_count},
         {"total", type.get_element_count()},
         {"tensor", name},
         {"first_index", format_index(comparison.first_mismatch_index, type.shape)},
         {"worst_index", format_index(worst.index, type.shape)},
         {"actual", worst.actual},
         {"expected", worst.expected}});
}

diagnostics::Finding& add_mismatch(diagnostics::Report& report, const Output& output, diagnostics::Message message) {
    diagnostics::Finding& finding = report.findings.emplace_back(diagnostics::make_finding(std::move(message)));
    finding.memory = diagnostics::format_gm_id(output.name);
    return finding;
}

void add_last_writer(diagnostics::Finding& mismatch, const machine::Launch& launch, const uint8_t* address) {
    if (const auto writer = find_last_writer(launch, reinterpret_cast<uint64_t>(address)))
        mismatch.sites.push_back(*writer);
    else mismatch.remarks.push_back(make_message<note::kNoWriter>());
}

/// Compares `actual`, a tensor of `type`, with `reference` under the tolerances of `output`.
bool check_values(const Output& output, const TensorType& type, const uint8_t* actual, const TensorSource& reference,
                  const machine::Launch& launch, diagnostics::Report& report) {
    if (reference.type.dtype != type.dtype || !is_reshape_compatible(reference.type.shape, type.shape)) {
        add_mismatch(
            report, output,
            make_message<rule::kMismatchType>(
                {{"tensor", output.name}, {"actual", type.to_string()}, {"expected", reference.type.to_string()}}));
        return false;
    }
    const auto expected = std::make_unique_for_overwrite<uint8_t[]>(type.get_byte_count());
    reference.write_values(expected.get(), 0, output.name);
    const Tolerance& tolerance = output.tolerance;
    const Comparison comparison = compare_elements(actual, expected.get(), type, tolerance);
    const std::optional<KitStandard>& standard = output.kit_standard;
    const Comparison kit_comparison =
        standard ? compare_elements(actual, expected.get(), type, standard->tolerance) : comparison;

    if (comparison.is_accepted && (comparison.mismatch_count == 0 || kit_comparison.is_accepted)) {
        if (comparison.mismatch_count > 0)
            report.notes.push_back(std::format("{}; the case allows a share of {}",
                                               describe_mismatches(comparison, output.name, type).to_string(),
                                               tolerance.max_mismatch_fraction));
        if (!kit_comparison.is_accepted)
            report.notes.push_back(std::format(
                "'{}' matches only with the table row's tolerances, which the test kit's {} standard ignores: {}",
                output.name, standard->name, describe_mismatches(kit_comparison, output.name, type).to_string()));
        if (const auto reason = explain_vacuous_match(actual, expected.get(), type, tolerance))
            add_mismatch(report, output,
                         make_message<rule::kMismatchVacuous>({{"tensor", output.name}, {"reason", *reason}}));
        return true;
    }
    diagnostics::Finding& mismatch = add_mismatch(report, output, describe_mismatches(comparison, output.name, type));
    // JSON has no infinity.
    mismatch.extent = {comparison.mismatch_count, comparison.first_mismatch_index,
                       std::clamp(comparison.worst_mismatch.error, 0.0, std::numeric_limits<double>::max())};
    if (standard && kit_comparison.is_accepted)
        mismatch.remarks.push_back(
            make_message<note::kKitAccepts>({{"standard", standard->name},
                                             {"rtol", standard->tolerance.rtol},
                                             {"atol", standard->tolerance.atol},
                                             {"percent", 100 * standard->tolerance.max_mismatch_fraction}}));
    else if (comparison.is_accepted)
        mismatch.remarks.push_back(make_message<note::kKitRejects>(
            {{"share", tolerance.max_mismatch_fraction}, {"standard", standard->name}}));
    if (type.get_byte_count() == output.type.get_byte_count() &&
        std::memcmp(actual, output.actual, type.get_byte_count()) == 0)
        add_last_writer(
            mismatch, launch,
            output.actual + get_component_offset(get_component_type(type).dtype, comparison.first_mismatch_index));
    return false;
}

/// Returns whether `output` matches its reference, or nothing if it has none.
std::optional<bool> check_output(const Output& output, const HookResult* hook_result, const machine::Launch& launch,
                                 diagnostics::Report& report) {
    if (!output.expected) return std::nullopt;
    if (hook_result == nullptr)
        return check_values(output, output.type, output.actual, *output.expected, launch, report);
    if (hook_result->matches == false)
        add_mismatch(report, output,
                     make_message<rule::kMismatchCompareFunction>(
                         {{"tensor", output.name}, {"reason", hook_result->failure_message}}));
    if (!hook_result->replacements) return hook_result->matches;
    const auto& [actual, expected] = *hook_result->replacements;
    return check_values(output, actual.type, std::get<std::vector<uint8_t>>(actual.contents).data(), expected, launch,
                        report);
}

std::vector<HookResult> run_comparison_hook(std::span<const Output> outputs, const Device& device) {
    if (outputs.empty() || !outputs[0].comparison_hook || !std::ranges::all_of(outputs, &Output::actual)) return {};
    try {
        return outputs[0].comparison_hook(outputs);
    } catch (const support::BadInput& error) {
        diagnostics::Report partial_report;
        partial_report.input_error = error.what();
        device.publish_report(partial_report);
        return std::vector<HookResult>(outputs.size());
    }
}

/// A .npy file may have more precision than the output; it is then rounded, as a golden's result is.
TensorSource load_expected_tensor(const fs::path& file, const TensorType& type) {
    const TensorType stored_type = support::has_extension(file, ".npy") ? read_npy_type(file) : type;
    const bool is_convertible = get_element_size(stored_type.dtype) > get_element_size(type.dtype) &&
                                get_component_type(stored_type.dtype) == stored_type.dtype &&
                                get_component_type(type) == type && !is_integer(stored_type.dtype) &&
                                !is_integer(type.dtype);
    if (!is_convertible) return TensorSource::from_file(file, type);
    const TensorSource source = TensorSource::from_file(file, TensorType{stored_type.dtype, type.shape});
    std::vector<uint8_t> bytes(source.type.get_byte_count());
    source.write_values(bytes.data(), 0, "");
    return {type, convert_bytes(std::move(bytes), source.type, type.dtype)};
}

}  // namespace

Output Output::from_json(const support::JsonValue& json, std::string name, TensorType type) {
    Output output{std::move(name), std::move(type), std::nullopt, {}};
    output.tolerance = Tolerance::get_default(get_component_type(output.type).dtype);
    const auto read_limit = [&](std::string_view key, double& limit) {
        const auto value = json.find(key);
        if (!value) return;
        limit = value->get_number();
        output.has_explicit_tolerance = true;
        if (limit < 0) value->throw_error("must not be negative");
    };
    read_limit("rtol", output.tolerance.rtol);
    read_limit("atol", output.tolerance.atol);
    read_limit("share", output.tolerance.max_mismatch_fraction);
    if (output.tolerance.max_mismatch_fraction > 1)
        json.at("share").throw_error("must be from 0 to 1, such as 0.001 for one in a thousand");
    if (const auto expect = json.find("expect"))
        output.expected = load_expected_tensor(expect->get_path(), output.type);
    return output;
}

bool has_uncompared_output(const diagnostics::Report& report) {
    if (report.launches.empty()) return false;
    if (report.outputs.empty())
        return std::ranges::none_of(report.findings, &diagnostics::Finding::is_error) && !report.unsupported;
    return std::ranges::any_of(report.outputs,
                               [](const diagnostics::OutputSummary& output) { return !output.matches; });
}

void publish_outputs(std::span<const Output> outputs, const Device& device, const Options& options) {
    const support::SimulatorScope scope;
    const std::vector<HookResult> hook_results = run_comparison_hook(outputs, device);
    for (size_t i = 0; i < outputs.size(); ++i) {
        const Output& output = outputs[i];
        if (output.actual == nullptr) continue;
        diagnostics::Report partial_report;
        const std::optional<bool> matches = check_output(output, hook_results.empty() ? nullptr : &hook_results[i],
                                                         device.get_latest_launch(), partial_report);
        partial_report.outputs.push_back({output.name, matches});
        machine::GlobalMemory& memory = *device.get_latest_launch().memory;
        const bool is_unused =
            output.may_be_unused && !output.expected &&
            std::ranges::count(memory.get_written_allocations(),
                               memory.find_nearest_allocation(reinterpret_cast<uint64_t>(output.actual))) == 0;
        std::vector<diagnostics::Finding> undefined =
            device.find_uninitialized_data(output.actual, output.type.get_byte_count(), GmConsumer::DeclaredOutput);
        for (diagnostics::Finding& finding : undefined) finding.is_error = finding.is_error && !is_unused;
        std::ranges::move(undefined, std::inserter(partial_report.findings, partial_report.findings.begin()));
        device.publish_report(partial_report);
        if (options.output_directory)
            write_npy(*options.output_directory / (output.name + ".npy"), output.type, output.actual);
    }
}

}  // namespace davsim::runtime
