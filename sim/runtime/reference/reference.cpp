#include "sim/runtime/reference/reference.h"

#include <fmt/format.h>

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>

#include "sim/runtime/reference/case_table.h"
#include "sim/runtime/reference/kit_standard.h"
#include "sim/runtime/reference/python.h"

namespace davsim::runtime {
namespace {

bool is_random(const TensorSource* tensor) {
    return tensor != nullptr && std::holds_alternative<TensorSource::RandomRange>(tensor->contents);
}

void add_reply_notes(const PythonReply& reply, diagnostics::Report& report) {
    for (const support::JsonValue& note : reply.json.at("notes").get_elements())
        report.notes.push_back(std::format("{}: {}", reply.file, note.get_string()));
}

void remove_trailing_none(std::vector<std::optional<TensorSource>>& tensors) {
    while (!tensors.empty() && !tensors.back()) tensors.pop_back();
}

/// `failures` has a message or null for each verdict of a `compare` function. Unless there is one verdict per output,
/// every failure applies to every output.
std::vector<HookResult> convert_verdicts(const std::vector<support::JsonValue>& failures, size_t output_count) {
    std::vector<HookResult> results(output_count);
    for (size_t i = 0; i < output_count; ++i) {
        std::vector<std::string> messages;
        for (size_t j = 0; j < failures.size(); ++j) {
            if (failures[j].is_string() && (j == i || failures.size() != output_count))
                messages.push_back(failures[j].get_string());
        }
        results[i].matches = messages.empty();
        results[i].failure_message = fmt::format("{}", fmt::join(messages, "; "));
    }
    return results;
}

}  // namespace

PythonReference::PythonReference(const ReferenceSettings& settings, const Options& options,
                                 const std::optional<fs::path>& operator_directory)
    : table_row_(settings.table_row), options_(options), sources_(find_function_sources(settings, operator_directory)) {
    if (sources_.golden || sources_.input_generator) server_ = PythonCall::start_server(options.python);
}

PythonReply PythonReference::send_request(const PythonRequest& request, const platform::Platform& platform) const {
    return request.send_to_server(server_, table_row_ ? table_row_->at("cells").get_json() : support::Json::object(),
                                  platform, options_);
}

std::vector<std::string> PythonReference::list_row_notes(const platform::Platform& platform) const {
    if (!table_row_) return {};
    std::vector<std::string> notes;
    std::vector<std::string> columns;
    for (const support::JsonValue& column : table_row_->at("ignored_columns").get_elements())
        columns.push_back(column.get_string());
    if (!columns.empty()) notes.push_back(fmt::format("ignored table columns: {}", fmt::join(columns, ", ")));
    if (is_row_excluded_on_soc(*table_row_, platform.identity.short_name))
        notes.push_back(std::format("the row's soc_series {} excludes {}, so the test kit would skip it",
                                    support::format_json(table_row_->at("soc_series").get_json()),
                                    platform.identity.short_name));
    return notes;
}

void PythonReference::make_inputs(const GoldenArguments& arguments, const Device& device) const {
    std::vector<std::string> names;
    std::vector<TensorSource*> tensors;
    for (const GoldenArguments::Input& input : arguments.inputs) {
        if (input.tensors.empty() && !input.is_list) tensors.push_back(nullptr);
        for (const auto& [name, tensor] : input.tensors) tensors.push_back(tensor);
        names.resize(tensors.size(), input.name);
    }
    // The test kit lets a generator replace the values that a row gives among its attributes, but not files.
    const auto is_replaceable = [&](const TensorSource* tensor) {
        return is_random(tensor) ||
               (arguments.is_table_row && tensor != nullptr && !std::holds_alternative<fs::path>(tensor->contents));
    };
    const bool has_replaceable_input = std::ranges::any_of(tensors, is_replaceable);
    diagnostics::Report partial_report;
    partial_report.notes = list_row_notes(device.get_platform());
    if (has_replaceable_input && sources_.is_input_generator_suppressed)
        partial_report.notes.emplace_back("the operator's input generator was not run, because of --golden none");
    device.publish_report(std::exchange(partial_report, {}));
    if (!has_replaceable_input || !sources_.input_generator) return;

    PythonRequest request{"resolve", *sources_.input_generator, arguments, names};
    const PythonReply resolution = send_request(request, device.get_platform());
    if (!resolution.json.at("has_function").get_bool()) return;
    add_reply_notes(resolution, partial_report);
    device.publish_report(partial_report);
    request.action = "generate";
    PythonReply reply = send_request(request, device.get_platform());
    remove_trailing_none(reply.tensors);
    if (reply.tensors.size() > tensors.size())
        throw support::BadInput(
            std::format("{}: the input generator returned {} tensors, but {} has {} input tensor(s)", reply.file,
                        reply.tensors.size(), arguments.name, tensors.size()));
    for (size_t i = 0; i < reply.tensors.size(); ++i) {
        if (reply.tensors[i] && is_replaceable(tensors[i]))
            *tensors[i] = convert_result(std::move(*reply.tensors[i]), tensors[i]->type);
    }
}

bool PythonReference::apply_standards(const GoldenArguments& arguments, const support::Json& spec_tolerance,
                                      diagnostics::Report& report) const {
    if (!table_row_ && spec_tolerance.is_null()) return false;
    const std::vector<support::JsonValue> row_tolerances =
        table_row_ ? table_row_->at("tolerances").get_elements() : std::vector<support::JsonValue>{};
    bool needs_promotion = false;
    for (size_t i = 0; i < arguments.outputs.size(); ++i) {
        const support::Json row_tolerance = row_tolerances.empty()
                                                ? support::Json::object()
                                                : row_tolerances[std::min(i, row_tolerances.size() - 1)].get_json();
        needs_promotion |= apply_kit_standard(*arguments.outputs[i], spec_tolerance, row_tolerance, report.notes);
    }
    return needs_promotion;
}

void PythonReference::run_golden(const GoldenArguments& arguments, const platform::Platform& platform,
                                 diagnostics::Report& report) const {
    PythonRequest request{"resolve", *sources_.golden, arguments};
    for (const Output* output : arguments.outputs) request.result_names.push_back(output->name);
    const PythonReply resolution = send_request(request, platform);
    add_reply_notes(resolution, report);
    request.promotes_inputs =
        apply_standards(arguments, resolution.json.get_json().value("tolerance", support::Json()), report);
    if (!resolution.json.at("has_function").get_bool()) return;

    request.action = "compute";
    PythonReply reply = send_request(request, platform);
    remove_trailing_none(reply.tensors);
    const size_t output_count = arguments.outputs.size();
    if (reply.tensors.size() > output_count) {
        const std::string message = std::format("{}: it returned {} tensors, but {} has {} output(s)", reply.file,
                                                reply.tensors.size(), arguments.name, output_count);
        if (!arguments.is_table_row) throw support::BadInput(message);
        report.notes.push_back(message + "; the rest are ignored");
    }
    const bool has_expect_file =
        std::ranges::any_of(arguments.outputs, [](const Output* output) { return output->expected.has_value(); });
    reply.tensors.resize(output_count);
    for (size_t i = 0; i < output_count; ++i) {
        if (Output& output = *arguments.outputs[i]; reply.tensors[i] && !output.expected)
            output.expected = convert_result(std::move(*reply.tensors[i]), output.type);
    }

    for (const support::Json& hook : resolution.json.get_json().value("hooks", support::Json::array()))
        report.notes.push_back(std::format(
            "{}: the test spec's {} function {}", reply.file, hook.get<std::string>(),
            has_expect_file ? "is not called, because an output has an expect file" : "takes part in the comparison"));
    if (has_expect_file || resolution.json.get_json().value("hooks", support::Json()).empty()) return;
    request.action = "compare";
    request.arguments.outputs.clear();  // they are moved before the hook runs
    request.arguments.keywords = std::make_shared<support::Json>(make_golden_keywords(arguments));
    for (Output* output : arguments.outputs)
        output->comparison_hook = [this, request, &platform](std::span<const Output> outputs) {
            return run_hooks(request, platform, outputs);
        };
}

std::vector<HookResult> PythonReference::run_hooks(PythonRequest request, const platform::Platform& platform,
                                                   std::span<const Output> outputs) const {
    request.actual_outputs = outputs;
    PythonReply reply = send_request(request, platform);
    if (const auto failures = reply.json.find("failures"))
        return convert_verdicts(failures->get_elements(), outputs.size());
    std::vector<HookResult> results(outputs.size());
    for (size_t i = 0; i < outputs.size(); ++i) {
        std::optional<TensorSource>& actual = reply.tensors.at(i);
        std::optional<TensorSource>& expected = reply.tensors.at(outputs.size() + i);
        if (actual && expected)
            results[i].replacements.emplace(convert_result(std::move(*actual), outputs[i].type),
                                            convert_result(std::move(*expected), outputs[i].type));
    }
    return results;
}

void PythonReference::compute_outputs(const GoldenArguments& arguments, const Device& device) const {
    const auto lacks_reference = [](const Output* output) { return !output->expected; };
    diagnostics::Report partial_report;
    try {
        if (sources_.golden && std::ranges::any_of(arguments.outputs, lacks_reference))
            run_golden(arguments, device.get_platform(), partial_report);
        else apply_standards(arguments, support::Json(), partial_report);
    } catch (const support::BadInput& error) {
        partial_report.input_error = error.what();
        if (sources_.golden && !sources_.golden->is_required)
            *partial_report.input_error += "\n--golden none skips the golden";
    }
    device.publish_report(partial_report);
}

}  // namespace davsim::runtime
