#include "sim/operator/golden_arguments.h"

#include <nlohmann/json.hpp>

namespace davsim::operators {
namespace {

/// Adds the keyword arguments of the vendor's test kit, such as `input_formats`, to `keywords`. `prefix` is "input" or
/// "output". Each has one entry per operand: a value, a list of values for a tensor list, or null.
void add_operand_keywords(const std::string& prefix, const std::vector<Operand>& operands, support::Json& keywords) {
    const auto add_keyword = [&](const char* suffix, support::Json (*get_property)(const CallTensor&)) {
        support::Json operand_values = support::Json::array();
        for (const Operand& operand : operands) {
            support::Json tensor_values = support::Json::array();
            for (const CallTensor& tensor : operand.tensors) tensor_values.push_back(get_property(tensor));
            operand_values.push_back(operand.is_list()       ? tensor_values
                                     : tensor_values.empty() ? support::Json()
                                                             : tensor_values[0]);
        }
        keywords.emplace(prefix + suffix, std::move(operand_values));
    };
    add_keyword("_dtypes", [](const CallTensor& tensor) {
        return tensor.dtype ? support::Json(get_host_type_name(*tensor.dtype)) : support::Json();
    });
    add_keyword("_formats", [](const CallTensor& tensor) { return support::Json(ge::GetFormatName(tensor.format)); });
    add_keyword("_ori_formats", [](const CallTensor& tensor) {
        return support::Json(ge::GetFormatName(tensor.origin_format.value_or(tensor.format)));
    });
    add_keyword("_ori_shapes", [](const CallTensor& tensor) {
        return tensor.shape ? support::Json(tensor.origin_shape.value_or(*tensor.shape)) : support::Json();
    });
    if (prefix != "input") return;
    add_keyword("_ranges", [](const CallTensor& tensor) {
        const auto* const range = std::get_if<runtime::TensorSource::RandomRange>(&tensor.source.contents);
        if (range == nullptr) return support::Json::array({nullptr, nullptr});
        if (!range->has_kit_distribution) return support::Json::array({range->low, range->high});
        // The test kit passes the row's own values, which may be integers or None.
        support::Json values = support::Json::array();
        for (const support::JsonValue& value : tensor.json->at("range").get_elements())
            values.push_back(value.is_string() ? support::Json(runtime::parse_range_value(value)) : value.get_json());
        return values;
    });
}

}  // namespace

runtime::GoldenArguments make_golden_arguments(OperatorCall& call, const Attributes& attributes,
                                               const OperatorCase& operator_case) {
    auto keywords = std::make_shared<support::Json>(*attributes.get_json());
    // A table row's attributes are passed unchanged, and may include keywords that only its Python functions accept.
    if (operator_case.attributes && call.is_table_row) {
        for (const auto& [name, value] : operator_case.attributes->get_members()) {
            const bool is_default = value.get_json().is_null() && keywords->contains(name);
            if (call.find_input_by_name(name) == nullptr && !is_default) (*keywords)[name] = value.get_json();
        }
    }
    add_operand_keywords("input", call.inputs, *keywords);
    add_operand_keywords("output", call.get_result_operands(), *keywords);
    runtime::GoldenArguments golden_arguments{call.type, {}, {}, keywords, call.is_table_row};
    for (Operand& input : call.inputs) {
        golden_arguments.inputs.push_back({input.get_name(), {}, input.is_list()});
        for (CallTensor& tensor : input.tensors)
            golden_arguments.inputs.back().tensors.emplace_back(tensor.name, &tensor.source);
    }
    return golden_arguments;
}

}  // namespace davsim::operators
