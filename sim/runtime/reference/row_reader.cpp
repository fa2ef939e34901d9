#include "sim/runtime/reference/row_reader.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <nlohmann/json.hpp>
#include <regex>
#include <set>

#include "sim/runtime/reference/python_literal.h"
#include "sim/runtime/tensor.h"
#include "sim/support/errors.h"

namespace davsim::runtime {
namespace {

/// Columns that the caller or the Python functions read, or that only describe or schedule a row.
constexpr auto kOtherKnownColumns = std::to_array<std::string_view>(
    {"testcase_name", "op_name", "is_enabled", "test_options", "output_shape_unknown_indexes", "network_name", "remark",
     "priority", "device_ids", "dump_file_prefix"});

/// Records which columns are read, so that the others can be reported.
class CellReader {
public:
    explicit CellReader(const RowCells& cells) : cells_(cells) {}

    std::string read_text(const std::string& column) {
        read_columns_.insert(column);
        return cells_.contains(column) ? cells_.at(column) : "";
    }

    support::Json read_literal(const std::string& column) {
        try {
            return parse_python_literal(read_text(column));
        } catch (const support::BadInput& error) {
            throw support::BadInput(std::format("{}: {}", column, error.what()));
        }
    }

    /// A single name may be written without quotes.
    support::Json read_names(const std::string& column) {
        const std::string text = read_text(column);
        if (text.empty() || text == "None" || text.find_first_of("([{\"'") != std::string::npos)
            return read_literal(column);
        support::Json names = support::Json::array();
        std::istringstream stream(text);
        for (std::string name; std::getline(stream >> std::ws, name, ',');) names.push_back(name);
        return names;
    }

    /// Null for a rule such as ELEWISE, whose result the operator's own shape inference gives too.
    support::Json read_shapes(const std::string& column) {
        const std::string text = read_text(column);
        if (text.starts_with("ELEWISE") || text.starts_with("REDUCE")) return nullptr;
        return read_literal(column);
    }

    std::vector<std::string> list_ignored_columns() const {
        std::vector<std::string> columns;
        for (const auto& [column, text] : cells_) {
            if (!read_columns_.contains(column) && !std::ranges::contains(kOtherKnownColumns, column) && text != "()" &&
                text != "None")
                columns.push_back(column);
        }
        return columns;
    }

private:
    const RowCells& cells_;
    std::set<std::string> read_columns_;
};

/// A scalar applies to every index, and the last entry of a short list to the remaining indices.
support::Json get_entry(const support::Json& list, size_t index) {
    if (!list.is_array()) return list;
    return list.empty() ? support::Json() : list[std::min(index, list.size() - 1)];
}

bool is_nested(const support::Json& list) {
    return list.is_array() && std::ranges::any_of(list, &support::Json::is_array);
}

support::Json wrap_in_list(const support::Json& value) {
    return value.is_array() ? value : value.is_null() ? support::Json::array() : support::Json::array({value});
}

/// A range or a pair of tolerances may be wrapped in a list of one.
support::Json unwrap_pair(const support::Json& cell) { return is_nested(cell) ? cell[0] : cell; }

/// Without a trailing comma, `((2, 3))` is one shape and not a tuple of shapes.
support::Json normalize_shapes(const support::Json& cell) {
    if (cell.is_null()) return support::Json::array();
    if (!cell.is_array() && !cell.is_number()) throw support::BadInput("shapes must be a tuple of tuples");
    return !cell.empty() && std::ranges::all_of(cell, &support::Json::is_number) ? support::Json::array({cell}) : cell;
}

/// If `cell` has one entry per tensor and not per operand, groups the entries of each tensor list in `shapes`.
support::Json group_by_operand(const support::Json& shapes, const support::Json& cell) {
    if (!cell.is_array() || cell.size() <= shapes.size()) return cell;
    support::Json groups = support::Json::array();
    size_t next_index = 0;
    for (const support::Json& shape : shapes) {
        support::Json group = support::Json::array();
        for (size_t i = 0; is_nested(shape) && i < shape.size(); ++i) group.push_back(get_entry(cell, next_index++));
        groups.push_back(is_nested(shape) ? group : get_entry(cell, next_index++));
    }
    return next_index == cell.size() ? groups : cell;
}

/// The cells that describe all inputs or all outputs, or their entries for one operand or tensor.
struct OperandCells {
    support::Json shape;
    support::Json dtype;
    support::Json format;
    support::Json origin_shape;
    support::Json origin_format;
    support::Json range = {};
    support::Json precision = {};  ///< (rtol, mismatch fraction)
    support::Json atol = {};

    OperandCells operator[](size_t index) const {
        const auto select_entry = [&](const support::Json& cell) {
            return get_entry(group_by_operand(shape, cell), index);
        };
        const auto select_pair = [&](const support::Json& cell) { return is_nested(cell) ? select_entry(cell) : cell; };
        // The test kit pads a list of several ranges with its default range.
        const bool lacks_range = is_nested(range) && range.size() > 1 && index >= range.size();
        return {shape[index],
                select_entry(dtype),
                select_entry(format),
                select_pair(origin_shape),
                select_entry(origin_format),
                lacks_range ? support::Json() : select_pair(range),
                select_pair(precision),
                select_entry(atol)};
    }
};

OperandCells read_operand_cells(CellReader& reader, const std::string& prefix) {
    return {normalize_shapes(reader.read_shapes(prefix + "shapes")), reader.read_names(prefix + "dtypes"),
            reader.read_names(prefix + "formats"), reader.read_shapes(prefix + "ori_shapes"),
            reader.read_names(prefix + "ori_formats")};
}

/// Null if the row gives no dtype.
support::Json convert_dtype(const support::Json& cell) {
    const support::Json name = get_entry(cell, 0);
    if (!name.is_null() && !name.is_string())
        throw support::BadInput(std::format("{} is not a dtype", support::format_json(name)));
    return name.is_null() ? name : support::Json(normalize_dtype_name(name));
}

/// Both ends, of which either may be null, followed by further values that the data must contain.
support::Json convert_range(const support::Json& cell) {
    support::Json range = wrap_in_list(unwrap_pair(cell));
    while (range.size() < 2) range.push_back(get_entry(range, 0));
    for (support::Json& value : range) {
        if (value.is_string()) value = parse_python_literal(value.get<std::string>());
        if (value.is_boolean()) value = value.get<bool>() ? 1 : 0;
        if (!value.is_null() && !value.is_number()) throw support::BadInput("it contains a value that is not a number");
        if (value.is_number() && !std::isfinite(value.get<double>())) value = std::format("{}", value.get<double>());
    }
    return range;
}

/// The keys `rtol`, `atol` and `share`, as far as the row gives them.
support::Json convert_tolerance(const support::Json& precision_cell, const support::Json& atol_cell) {
    const support::Json precision = wrap_in_list(unwrap_pair(precision_cell));
    support::Json tolerance = support::Json::object();
    for (const auto& [key, value] : {std::pair{"rtol", get_entry(precision, 0)},
                                     {"share", precision.size() > 1 ? precision[1] : support::Json()},
                                     {"atol", get_entry(atol_cell, 0)}}) {
        if (value.is_null()) continue;
        if (!value.is_number() || !std::isfinite(value.get<double>()) || value < 0)
            throw support::BadInput(
                std::format("the tolerance {} is not a finite, non-negative number", support::format_json(value)));
        tolerance[key] = value;
    }
    return tolerance;
}

/// A tensor, a list of tensors, or null for an absent operand. `tolerances` is null for an input, and otherwise
/// receives one entry for each tensor.
support::Json convert_operand(const OperandCells& cells, support::Json* tolerances) {
    support::Json tensor;
    if (cells.shape.is_null()) return tensor;
    if (is_nested(cells.shape)) {
        for (size_t i = 0; i < cells.shape.size(); ++i) tensor.push_back(convert_operand(cells[i], tolerances));
        return tensor;
    }
    if (const support::Json dtype = convert_dtype(cells.dtype); !dtype.is_null()) tensor["dtype"] = dtype;
    tensor["shape"] = wrap_in_list(cells.shape);
    if (const support::Json format = get_entry(cells.format, 0); !format.is_null() && format != "ND")
        tensor["format"] = format;
    // Equal formats imply equal shapes, whatever original shape the row gives.
    if (const support::Json origin = get_entry(cells.origin_format, 0);
        !origin.is_null() && origin != tensor.value("format", support::Json("ND"))) {
        tensor["origin_format"] = origin;
        if (cells.origin_shape.is_array()) tensor["origin_shape"] = cells.origin_shape;
    }
    if (tolerances != nullptr) {
        tolerances->push_back(convert_tolerance(cells.precision, cells.atol));
        return tensor;
    }
    try {
        tensor["range"] = convert_range(cells.range);
    } catch (const support::BadInput&) {
        throw support::BadInput(std::format("input_data_ranges: {} is not a range", support::format_json(cells.range)));
    }
    tensor["distribution"] = "test_kit";
    return tensor;
}

support::Json convert_operands(const OperandCells& cells, support::Json* tolerances) {
    support::Json operands = support::Json::array();
    for (size_t i = 0; i < cells.shape.size(); ++i) operands.push_back(convert_operand(cells[i], tolerances));
    return operands;
}

/// The leaves of the nested list `list`, including nulls.
std::vector<support::Json*> collect_leaves(support::Json& list) {
    if (!list.is_array()) return {&list};
    std::vector<support::Json*> leaves;
    for (support::Json& entry : list) std::ranges::copy(collect_leaves(entry), std::back_inserter(leaves));
    return leaves;
}

/// Sets `key` of the n-th tensor of `operands` to the n-th leaf of `values`, unless either is null.
void assign_to_tensors(support::Json& operands, const char* key, support::Json values) {
    const std::vector<support::Json*> tensors = collect_leaves(operands);
    const std::vector<support::Json*> leaves = collect_leaves(values);
    for (size_t i = 0; i < std::min(tensors.size(), leaves.size()); ++i) {
        if (tensors[i]->is_null() || leaves[i]->is_null() || *leaves[i] == "None") continue;
        (*tensors[i])[key] = *leaves[i];
        tensors[i]->erase("range");
        tensors[i]->erase("distribution");
    }
}

/// The test kit's `indices` count operands, but a case's count tensors. They are returned unchanged if they are valid
/// only as tensor indices.
support::Json expand_in_place_indices(const support::Json& indices, support::Json inputs, size_t output_tensor_count) {
    std::vector<size_t> starts = {0};
    for (support::Json& input : inputs) starts.push_back(starts.back() + collect_leaves(input).size());
    support::Json expanded = support::Json::array();
    for (const support::Json& index : indices) {
        if (index.is_null()) {
            expanded.push_back(index);
            continue;
        }
        if (!index.is_number_integer() || index < 0 || index >= inputs.size()) return indices;
        for (size_t i = starts[index]; i < starts[index.get<size_t>() + 1]; ++i) expanded.push_back(i);
    }
    return expanded.size() <= output_tensor_count ? expanded : indices;
}

support::Json read_attributes(CellReader& reader) {
    support::Json attributes = support::Json::object();
    for (int i = 0; i <= 9; ++i) {
        const std::string column = i == 0 ? "attributes" : std::format("attributes{}", i);
        const support::Json cell = reader.read_literal(column);
        if (cell.is_object()) attributes.update(cell);
        else if (!cell.empty()) throw support::BadInput(std::format("{}: it is not a dictionary", column));
    }
    return attributes;
}

/// Python would read `1,00E-08` as the tuple (1, 0.0).
void reject_decimal_comma(CellReader& reader, const std::string& column) {
    static const std::regex decimal_comma(R"(\d+,\d+([eE][-+]?\d+)?)");
    const std::string text = reader.read_text(column);
    if (text.size() < 64 && std::regex_match(text, decimal_comma))
        throw support::BadInput(std::format("{}: '{}' has a decimal comma; write a decimal point", column, text));
}

}  // namespace

bool is_row_enabled(const RowCells& cells) {
    const support::Json cell = CellReader(cells).read_literal("is_enabled");
    return cell != false && cell != 0;
}

support::Json convert_row_to_case(const RowCells& cells) {
    CellReader reader(cells);
    if (!cells.contains("input_shapes") && cells.contains("stc_inputs"))
        throw support::BadInput(
            "it has stc_inputs for input_shapes: this is an older form of table, which is not read");
    if (reader.read_literal("input_shapes").is_null())
        throw support::BadInput(
            "input_shapes is empty, and a test spec's describe function is not called to compute it");
    OperandCells input_cells = read_operand_cells(reader, "input_");
    input_cells.range = reader.read_literal("input_data_ranges");
    OperandCells output_cells = read_operand_cells(reader, "output_");
    for (const char* column : {"precision_tolerances", "absolute_precision"}) reject_decimal_comma(reader, column);
    output_cells.precision = reader.read_literal("precision_tolerances");
    output_cells.atol = reader.read_literal("absolute_precision");

    support::Json row = {{"cells", cells}, {"soc_series", wrap_in_list(reader.read_names("soc_series"))}};
    support::Json tolerances = support::Json::array();
    support::Json inputs = convert_operands(input_cells, nullptr);
    support::Json outputs = convert_operands(output_cells, &tolerances);
    if (outputs.empty()) {  // shape inference decides how many tensors there are
        const support::Json& precision = output_cells.precision;
        for (size_t i = 0; i < std::max({precision.size(), output_cells.atol.size(), size_t{1}}); ++i)
            tolerances.push_back(convert_tolerance(is_nested(precision) ? get_entry(precision, i) : precision,
                                                   get_entry(output_cells.atol, i)));
        for (const support::Json& dtype : wrap_in_list(output_cells.dtype))
            row["output_dtypes"].push_back(convert_dtype(dtype));
    }
    row["tolerances"] = tolerances;
    assign_to_tensors(outputs, "in_place",
                      expand_in_place_indices(wrap_in_list(reader.read_literal("output_inplace_indexes")), inputs,
                                              collect_leaves(outputs).size()));
    const auto read_files = [&](const char* column) {
        const support::Json files = reader.read_names(column);
        return files.empty() ? support::Json::array() : files;
    };
    assign_to_tensors(inputs, "file", read_files("manual_input_binaries"));
    const support::Json golden_files = read_files("manual_golden_binaries");
    if (outputs.empty() && !golden_files.empty())
        throw support::BadInput("manual_golden_binaries needs explicit output_shapes");
    assign_to_tensors(outputs, "expect", golden_files);
    const support::Json attributes = read_attributes(reader);
    row["ignored_columns"] = reader.list_ignored_columns();
    return {{"inputs", inputs}, {"outputs", outputs}, {"attrs", attributes}, {"table_row", row}};
}

}  // namespace davsim::runtime
