#include "sim/operator/call.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace davsim::operators {
namespace {

std::vector<std::string_view> collect_definition_names(const auto& definitions) {
    std::vector<std::string_view> names;
    for (const auto& definition : definitions) names.emplace_back(definition.name);
    return names;
}

/// Returns the entry in `json` for each of `definitions`, or nullopt where it has none. If `json` is an array, the
/// result may be longer than `definitions`.
std::vector<std::optional<support::JsonValue>> get_operand_entries(const std::deque<ops::OpParamDef>& definitions,
                                                                   const std::optional<support::JsonValue>& json) {
    std::vector<std::optional<support::JsonValue>> entries;
    if (json && json->is_array()) {
        std::ranges::move(json->get_elements(), std::back_inserter(entries));
    } else if (json) {
        json->reject_unknown_keys(collect_definition_names(definitions));
        for (const ops::OpParamDef& definition : definitions) entries.push_back(json->find(definition.name));
    }
    entries.resize(std::max(entries.size(), definitions.size()));
    return entries;
}

[[noreturn]] void reject_extra_tensors(const support::JsonValue& list, const std::deque<ops::OpParamDef>& definitions) {
    list.throw_error(fmt::format("lists {} tensors, but the operator has {}: {}", list.get_json().size(),
                                 definitions.size(), fmt::join(collect_definition_names(definitions), ", ")));
}

std::vector<support::JsonValue> get_tensor_entries(const support::JsonValue& entry) {
    return entry.is_array() ? entry.get_elements() : std::vector{entry};
}

runtime::Shape parse_tensor_shape(const support::JsonValue& json) {
    runtime::Shape shape;
    for (const support::JsonValue& size : json.get_elements()) shape.push_back(size.get_integer(0, INT64_MAX));
    if (shape.size() > gert::Shape::kMaxDimNum) json.throw_error("has more dimensions than the runtime allows");
    return shape;
}

ge::Format get_default_format(const ops::OpParamDef& definition) {
    const std::vector<ge::Format>& formats = definition.formats;
    return formats.empty() || std::ranges::count(formats, ge::FORMAT_ND) > 0 ? ge::FORMAT_ND : formats[0];
}

Operand parse_operand(const ops::OpParamDef& definition, const std::optional<support::JsonValue>& json) {
    Operand operand{&definition, {}};
    if (!json || json->get_json().is_null()) return operand;
    for (const support::JsonValue& tensor_json : get_tensor_entries(*json)) {
        tensor_json.reject_unknown_keys({"dtype", "shape", "format", "origin_shape", "origin_format", "file", "values",
                                         "range", "distribution", "in_place", "expect", "rtol", "atol", "share"});
        CallTensor tensor{definition.name, tensor_json, {}, {}, get_default_format(definition)};
        if (operand.is_list()) tensor.name += fmt::format("[{}]", operand.tensors.size());
        if (const auto dtype = tensor_json.find("dtype")) tensor.dtype = parse_host_type(*dtype);
        if (const auto shape = tensor_json.find("shape")) tensor.shape = parse_tensor_shape(*shape);
        if (const auto format = tensor_json.find("format")) tensor.format = parse_tensor_format(*format);
        if (const auto shape = tensor_json.find("origin_shape")) tensor.origin_shape = parse_tensor_shape(*shape);
        if (const auto format = tensor_json.find("origin_format")) tensor.origin_format = parse_tensor_format(*format);
        operand.tensors.push_back(std::move(tensor));
    }
    if (operand.tensors.size() > 1 && !operand.is_list()) json->throw_error("must be one tensor, not a list");
    return operand;
}

/// Creates the source of a `uint1` tensor as packed bytes, which are random unless the case gives `file` or `values`.
runtime::TensorSource make_bit_tensor_source(const CallTensor& tensor) {
    if (!tensor.shape) tensor.json->throw_error("needs a shape");
    support::Json byte_tensor_json = tensor.json->get_json();
    byte_tensor_json.update({{"dtype", "uint8"}, {"shape", tensor.get_storage_type().shape}});
    byte_tensor_json.erase("distribution");
    if (!byte_tensor_json.contains("file") && !byte_tensor_json.contains("values"))
        byte_tensor_json["range"] = {0, UINT8_MAX};
    return runtime::TensorSource::from_json({byte_tensor_json, tensor.json->get_file()});
}

void load_input_source(CallTensor& tensor) {
    if (tensor.dtype == ge::DT_UINT1) {
        tensor.source = make_bit_tensor_source(tensor);
        return;
    }
    tensor.source = runtime::TensorSource::from_json(*tensor.json);
    tensor.dtype = to_host_type(tensor.source.type.dtype);
    tensor.shape = tensor.source.type.shape;
    if (tensor.shape->size() > gert::Shape::kMaxDimNum)
        tensor.json->throw_error("has more dimensions than the runtime allows");
    if (!tensor.source.has_contents())
        tensor.source.contents = runtime::TensorSource::get_default_range(tensor.source.type.dtype);
    if (std::holds_alternative<runtime::TensorSource::RandomRange>(tensor.source.contents))
        tensor.source.type = tensor.get_storage_type();
}

void alias_output_to_input(CallTensor& output, const CallTensor& input) {
    output.aliased_input_name = input.name;
    if (!output.dtype) output.dtype = input.dtype;
    if (!output.shape) output.shape = input.shape;
    if (output.get_storage_type().get_byte_count() > input.get_storage_type().get_byte_count())
        output.json->throw_error(fmt::format("is a {}, so it does not fit in its input '{}', a {}",
                                             output.get_storage_type().to_string(), input.name,
                                             input.get_storage_type().to_string()));
}

bool matches_type_combination(const Operand& operand, size_t combination_index) {
    const std::vector<ge::DataType>& types = operand.definition->types;
    if (operand.tensors.empty() || !operand.tensors[0].dtype || types.empty()) return true;
    const ge::DataType type = *operand.tensors[0].dtype;
    if (operand.definition->allows_any_type) return std::ranges::count(types, type) > 0;
    return types[std::min(combination_index, types.size() - 1)] == type;
}

}  // namespace

OperatorCall::OperatorCall(const ops::OpDef& definition, const OperatorCase& operator_case)
    : type(definition.core.type),
      is_table_row(operator_case.is_table_row()),
      is_deterministic(operator_case.is_deterministic) {
    if (operator_case.attributes && !is_table_row)
        operator_case.attributes->reject_unknown_keys(collect_definition_names(definition.attributes));

    for (const auto& entry : get_operand_entries(definition.inputs, operator_case.inputs)) {
        if (inputs.size() == definition.inputs.size()) reject_extra_tensors(*operator_case.inputs, definition.inputs);
        Operand& input = inputs.emplace_back(parse_operand(definition.inputs[inputs.size()], entry));
        if (input.tensors.empty() && input.definition->option == ops::REQUIRED)
            throw support::BadInput(fmt::format(
                "{0} needs the input '{1}'; give it as in --input {1}={2}[8,64]. Its inputs are {3}", type,
                input.get_name(),
                get_host_type_name(input.definition->types.empty() ? ge::DT_FLOAT : input.definition->types[0]),
                fmt::join(collect_definition_names(definition.inputs), ", ")));
        std::ranges::for_each(input.tensors, load_input_source);
    }

    const auto is_in_place = [](const support::JsonValue& tensor) { return tensor.get_json().contains("in_place"); };
    for (const auto& entry : get_operand_entries(definition.outputs, operator_case.outputs)) {
        if (outputs.size() < definition.outputs.size()) add_output(definition.outputs[outputs.size()], entry);
        else if (entry->get_json().is_null()) continue;
        else if (std::ranges::all_of(get_tensor_entries(*entry), is_in_place)) add_modified_input(*entry);
        else reject_extra_tensors(*operator_case.outputs, definition.outputs);
    }
}

void OperatorCall::add_output(const ops::OpParamDef& definition, const std::optional<support::JsonValue>& entry) {
    Operand& output = outputs.emplace_back(parse_operand(definition, entry));
    const Operand* const same_name_input = find_input_by_name(output.get_name());
    if (output.tensors.empty() && (!entry || definition.option == ops::REQUIRED)) {
        const auto first_list = std::ranges::find_if(inputs, &Operand::is_list);
        const size_t tensor_count = output.is_list() && first_list != inputs.end() ? first_list->tensors.size() : 1;
        const support::Json empty_entries(same_name_input != nullptr ? same_name_input->tensors.size() : tensor_count,
                                          support::Json::object());
        output = parse_operand(definition, support::JsonValue(empty_entries, output.get_name()));
    }
    for (size_t i = 0; i < output.tensors.size(); ++i) {
        CallTensor& tensor = output.tensors[i];
        if (const auto index = tensor.json->find("in_place"))
            alias_output_to_input(tensor, *find_input_by_index(*index).second);
        else if (same_name_input != nullptr && i < same_name_input->tensors.size())
            alias_output_to_input(tensor, same_name_input->tensors[i]);
    }
}

void OperatorCall::add_modified_input(const support::JsonValue& entry) {
    for (const support::JsonValue& tensor_json : get_tensor_entries(entry)) {
        const auto [input, input_tensor] = find_input_by_index(tensor_json.at("in_place"));
        CallTensor& tensor = modified_inputs.emplace_back(parse_operand(*input->definition, tensor_json)).tensors.at(0);
        tensor.name = input_tensor->name;
        alias_output_to_input(tensor, *input_tensor);
    }
}

std::pair<const Operand*, const CallTensor*> OperatorCall::find_input_by_index(const support::JsonValue& index) const {
    auto remaining_count = static_cast<size_t>(index.get_integer(0, INT32_MAX));
    for (const Operand& input : inputs) {
        if (remaining_count < input.tensors.size()) return {&input, &input.tensors[remaining_count]};
        if (remaining_count == 0) break;
        remaining_count -= std::max<size_t>(input.tensors.size(), 1);
    }
    index.throw_error("is not the index of a present input tensor");
}

OperatorCall::OperatorCall(const ops::OpDef& definition) : type(definition.core.type) {
    const auto make_default_operand = [](const ops::OpParamDef& parameter) {
        const ge::DataType dtype = parameter.types.empty() ? ge::DT_FLOAT : parameter.types[0];
        return Operand{&parameter, {{parameter.name, {}, dtype, {}, get_default_format(parameter)}}};
    };
    std::ranges::transform(definition.inputs, std::back_inserter(inputs), make_default_operand);
    std::ranges::transform(definition.outputs, std::back_inserter(outputs), make_default_operand);
}

std::vector<Operand> OperatorCall::get_result_operands() const {
    std::vector<Operand> operands = outputs;
    operands.insert(operands.end(), modified_inputs.begin(), modified_inputs.end());
    return operands;
}

const Operand* OperatorCall::find_input_by_name(std::string_view name) const {
    const auto input = std::ranges::find(inputs, name, &Operand::get_name);
    return input == inputs.end() ? nullptr : &*input;
}

void OperatorCall::resolve_output_types(std::vector<std::string>& notes) {
    std::vector<Operand> operands = inputs;
    operands.insert(operands.end(), outputs.begin(), outputs.end());
    size_t combination_count = 1;
    for (const Operand& operand : operands)
        combination_count = std::max(combination_count, operand.definition->types.size());
    size_t combination_index = 0;
    while (combination_index < combination_count &&
           !std::ranges::all_of(
               operands, [&](const Operand& operand) { return matches_type_combination(operand, combination_index); }))
        ++combination_index;
    if (combination_index == combination_count) {
        std::vector<std::string> given_types;
        for (const Operand& operand : operands) {
            if (!operand.tensors.empty() && operand.tensors[0].dtype)
                given_types.push_back(
                    fmt::format("{} {}", operand.get_name(), get_host_type_name(*operand.tensors[0].dtype)));
        }
        const diagnostics::Message message = make_message<rule::kTilingUnsupportedTypes>(
            {{"operator", type}, {"types", fmt::to_string(fmt::join(given_types, ", "))}});
        // The vendor's test kit builds the kernel for any types that a table row specifies.
        if (!is_table_row) throw InputRejected{diagnostics::make_finding(message)};
        notes.push_back(message.to_string());
    }
    for (Operand& output : outputs) {
        const std::vector<ge::DataType>& types = output.definition->types;
        const Operand* const type_source = find_input_by_name(output.definition->type_source_input);
        for (CallTensor& tensor : output.tensors) {
            if (!tensor.dtype && type_source != nullptr && !type_source->tensors.empty())
                tensor.dtype = type_source->tensors[0].dtype;
            if (!tensor.dtype && types.empty())
                throw support::BadInput(
                    fmt::format("the type of '{0}' is not specified; give it with --out {0}=SPEC", output.get_name()));
            if (!tensor.dtype) tensor.dtype = types[std::min(combination_index, types.size() - 1)];
        }
    }
}

bool has_explicit_outputs(const OperatorCase& operator_case) {
    const std::optional<support::JsonValue>& outputs = operator_case.outputs;
    if (!outputs || !outputs->is_array()) return false;
    const std::function<bool(const support::Json&)> is_fully_specified = [&](const support::Json& entry) {
        if (entry.is_array()) return std::ranges::all_of(entry, is_fully_specified);
        return entry.is_null() || (entry.contains("dtype") && entry.contains("shape"));
    };
    return !outputs->get_json().empty() && is_fully_specified(outputs->get_json());
}

}  // namespace davsim::operators
