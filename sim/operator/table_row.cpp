#include "sim/operator/table_row.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <nlohmann/json.hpp>

#include "sim/operator/element_types.h"
#include "sim/runtime/reference/case_table.h"
#include "sim/support/errors.h"

namespace davsim::operators {
namespace {

/// The vendor's test kit treats `axis` and `axes` as aliases, and its Python parameters have the suffix `_in__`.
const support::Json* find_attribute(const support::Json& attributes, const std::string& name) {
    const std::string alias = name == "axis" ? "axes" : name == "axes" ? "axis" : name;
    for (const std::string& spelling : {name, name + "_in__", alias}) {
        if (attributes.contains(spelling)) return &attributes[spelling];
    }
    return nullptr;
}

void append_leaves(const support::Json& value, support::Json& leaves) {
    if (!value.is_array() && !value.is_null()) leaves.push_back(value);
    for (size_t i = 0; value.is_array() && i < value.size(); ++i) append_leaves(value[i], leaves);
}

/// Broadcasts `values`, the attribute `name`, over the leading dimensions of `tensor`.
void assign_values(support::Json& tensor, const support::Json& values, const std::string& name) {
    support::Json leaves = support::Json::array();
    append_leaves(values, leaves);
    const support::Json shape = tensor.value("shape", support::Json());
    if (leaves.empty() || tensor.contains("file") || !shape.is_array() ||
        !std::ranges::all_of(shape, &support::Json::is_number_integer))
        return;
    const uint64_t element_count = runtime::TensorType{DType::U8, shape.get<runtime::Shape>()}.get_element_count();
    if (element_count == 0) return;
    if (leaves.size() != 1 && leaves.size() != element_count && (shape.empty() || shape.back() != leaves.size()))
        throw support::BadInput(std::format("the row's attribute '{}' has {} values, but that input has the shape {}",
                                            name, leaves.size(), support::format_json(shape)));
    tensor.erase("range");
    tensor.erase("distribution");
    // NumPy truncates a floating-point value that is assigned to an integer array.
    const auto dtype = find_dtype_by_name(tensor.value("dtype", ""));
    for (support::Json& leaf : leaves) {
        if (dtype && is_integer(*dtype) && leaf.is_number_float() && std::abs(leaf.get<double>()) < 0x1p63)
            leaf = leaf.get<int64_t>();
    }
    support::Json& target = tensor["values"] = support::Json::array();
    for (uint64_t i = 0; i < element_count; ++i) target.push_back(leaves[i % leaves.size()]);
}

void complete_input(support::Json& input, const ops::OpParamDef& definition, const support::Json& attributes) {
    const support::Json* const values = find_attribute(attributes, definition.name);
    const std::vector<ge::DataType>& types = definition.types;
    const auto complete_tensor = [&](support::Json& tensor, const support::Json* tensor_values) {
        if (!tensor.is_object()) return;
        if (!tensor.contains("dtype") && !tensor.contains("file") && !types.empty() &&
            std::ranges::count(types, types[0]) == std::ssize(types))
            tensor["dtype"] = get_host_type_name(types[0]);
        if (tensor_values != nullptr) assign_values(tensor, *tensor_values, definition.name);
    };
    if (!input.is_array()) return complete_tensor(input, values);
    const bool has_entry_per_tensor = values != nullptr && values->is_array() && values->size() == input.size();
    for (size_t i = 0; i < input.size(); ++i) complete_tensor(input[i], has_entry_per_tensor ? &(*values)[i] : values);
}

void check_operator_name(const support::JsonValue& table_row, const fs::path& directory, const ops::OpDef& definition) {
    const auto cell = table_row.at("cells").find("op_name");
    if (!cell) return;
    const std::string name = runtime::normalize_operator_name(cell->get_string());
    if (name != runtime::normalize_operator_name(definition.core.type) &&
        name != runtime::normalize_operator_name(fs::weakly_canonical(directory).filename()))
        throw support::BadInput(
            std::format("{}: the row's op_name is '{}', but this operator is {}, and no neighboring "
                        "directory has that name",
                        table_row.get_file().string(), cell->get_string(), definition.core.type));
}

/// Gives the row's `output_dtypes` to outputs whose shapes are left to inference.
void add_output_dtypes(support::Json& row, const support::JsonValue& table_row, const ops::OpDef& definition) {
    const support::Json dtypes = table_row.get_json().value("output_dtypes", support::Json::array());
    const auto is_list = [](const ops::OpParamDef& output) { return output.option == ops::DYNAMIC; };
    if (dtypes.empty() || !row["outputs"].empty() || std::ranges::any_of(definition.outputs, is_list)) return;
    for (size_t i = 0; i < std::min(dtypes.size(), definition.outputs.size()); ++i)
        row["outputs"].push_back(dtypes[i].is_null() ? support::Json::object() : support::Json{{"dtype", dtypes[i]}});
}

}  // namespace

OperatorCase complete_table_row(OperatorCase operator_case, const ops::OpDef& definition) {
    if (!operator_case.is_table_row()) return operator_case;
    // The values are rebuilt under their keys, so that error messages have the same locations.
    support::Json row = {{"inputs", operator_case.inputs->get_json()}};
    if (operator_case.outputs) row["outputs"] = operator_case.outputs->get_json();
    if (operator_case.attributes) row["attrs"] = operator_case.attributes->get_json();
    const support::Json attributes = row.value("attrs", support::Json::object());
    for (const ops::OpAttrDef& attribute : definition.attributes) {
        if (const support::Json* value = find_attribute(attributes, attribute.name))
            row["attrs"][attribute.name] = *value;
    }
    for (size_t i = 0; i < std::min(row["inputs"].size(), definition.inputs.size()); ++i)
        complete_input(row["inputs"][i], definition.inputs[i], attributes);
    if (const std::optional<support::JsonValue>& table_row = operator_case.references.table_row) {
        check_operator_name(*table_row, operator_case.directory, definition);
        add_output_dtypes(row, *table_row, definition);
    }
    const support::JsonValue completed_row(std::move(row), operator_case.inputs->get_file());
    operator_case.inputs = completed_row.at("inputs");
    operator_case.outputs = completed_row.find("outputs");
    operator_case.attributes = completed_row.find("attrs");
    return operator_case;
}

}  // namespace davsim::operators
