#include "sim/runtime/reference/request.h"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>

#include "sim/runtime/components.h"
#include "sim/runtime/reference/python.h"

namespace davsim::runtime {
namespace {

/// The type of the array that Python sees. NumPy has complex64, but no other type whose element holds two numbers.
TensorType get_array_type(const TensorType& type) {
    return type.dtype == DType::Complex64 ? type : get_component_type(type);
}

DType get_wire_dtype(DType dtype) {
    if (dtype == DType::HiF4Scale) return DType::F32;
    const bool is_native = is_integer(dtype) || dtype == DType::F16 || dtype == DType::F64 || dtype == DType::Complex64;
    return is_native ? dtype : DType::F32;
}

/// Counts 4-bit elements individually, and not by the byte.
Shape get_logical_shape(const TensorType& type) {
    return is_four_bits(type.dtype) ? get_component_type(type).shape : type.shape;
}

/// For each input, returns the result of `describe_type` for its tensor, a list of such results, or null.
support::Json describe_inputs(const GoldenArguments& arguments, const auto& describe_type) {
    support::Json descriptions = support::Json::array();
    for (const GoldenArguments::Input& input : arguments.inputs) {
        support::Json list = support::Json::array();
        for (const auto& [name, tensor] : input.tensors) list.push_back(describe_type(tensor->type));
        descriptions.push_back(input.is_list ? list : list.empty() ? support::Json() : list[0]);
    }
    return descriptions;
}

/// JSON has no infinity or NaN.
void encode_non_finite(support::Json& json) {
    if (json.is_number_float() && !std::isfinite(json.get<double>()))
        json = {{"$float", std::format("{}", json.get<double>())}};
    else if (json.is_structured()) std::ranges::for_each(json, encode_non_finite);
}

void send_tensor(const PythonCall& python, std::vector<uint8_t> bytes, const TensorType& stored_type) {
    const TensorType type = get_array_type(stored_type);
    bytes = convert_bytes(std::move(bytes), type, get_wire_dtype(type.dtype));
    python.send_bytes(bytes.data(), bytes.size());
}

void send_inputs(const PythonCall& python, const GoldenArguments& arguments, uint64_t seed) {
    for (const GoldenArguments::Input& input : arguments.inputs) {
        for (const auto& [name, tensor] : input.tensors) {
            std::vector<uint8_t> bytes(tensor->type.get_byte_count());
            tensor->write_values(bytes.data(), seed, name);
            send_tensor(python, std::move(bytes), tensor->type);
        }
    }
}

std::optional<TensorSource> receive_tensor(const PythonCall& python, const support::JsonValue& description) {
    if (description.get_json().is_null()) return std::nullopt;
    const TensorType type{parse_dtype(description.at("dtype")), description.at("shape").get_json().get<Shape>()};
    std::vector<uint8_t> bytes(type.get_byte_count());
    python.receive_bytes(bytes.data(), bytes.size());
    return TensorSource{type, std::move(bytes)};
}

/// Returns the source roots in `options` that contain the test kit's package, which some goldens import.
std::vector<std::string> list_kit_directories(const Options& options) {
    std::vector<std::string> directories;
    for (const fs::path& source_root : options.source_roots) {
        if (fs::exists(source_root / "ttk/__init__.py")) directories.push_back(source_root);
    }
    return directories;
}

}  // namespace

support::Json make_golden_keywords(const GoldenArguments& arguments) {
    const support::Json formats = describe_inputs(arguments, [](const TensorType&) { return "ND"; });
    support::Json keywords = {
        {"input_dtypes", describe_inputs(arguments, [](const TensorType& type) { return get_name(type.dtype); })},
        {"input_ori_shapes", describe_inputs(arguments, get_logical_shape)},
        {"input_formats", formats},
        {"input_ori_formats", formats},
        {"output_dtypes", support::Json::array()}};
    for (const Output* output : arguments.outputs) {
        keywords["output_dtypes"].push_back(get_name(output->type.dtype));
        keywords["output_ori_shapes"].push_back(get_logical_shape(output->type));
        keywords["output_formats"].push_back("ND");
        keywords["output_ori_formats"].push_back("ND");
    }
    if (arguments.keywords) keywords.update(*arguments.keywords);
    return keywords;
}

PythonReply PythonRequest::send_to_server(int server, const support::Json& row_cells,
                                          const platform::Platform& platform, const Options& options) const {
    const auto describe_tensor = [&](TensorType stored_type) -> support::Json {
        if (arguments.is_table_row && stored_type.shape.empty()) stored_type.shape = {1};
        const TensorType type = get_array_type(stored_type);
        return {{"dtype", get_name(type.dtype)},
                {"sent_as", get_name(get_wire_dtype(type.dtype))},
                {"shape", type.shape},
                {"count", type.get_element_count()}};
    };
    const bool sends_inputs = action != "resolve";
    const uint64_t seed = options.seed.value_or(0);
    support::Json keywords = {{"full_soc_version", platform.name},
                              {"short_soc_version", platform.identity.short_name},
                              {"testcase_name", row_cells.value("testcase_name", support::Json(arguments.name))}};
    keywords.update(make_golden_keywords(arguments));
    encode_non_finite(keywords);
    support::Json request = {
        {"action", action},
        {"role", source.role},
        {"function", source.function_name},
        {"is_required", source.is_required},
        {"kit_directories", list_kit_directories(options)},
        {"operator", arguments.name},
        {"cells", row_cells},
        {"seed", seed},
        {"timeout", options.timeout_seconds.value_or(Options::kDefaultTimeoutSeconds)},
        {"promote", promotes_inputs},
        {"inputs", sends_inputs ? describe_inputs(arguments, describe_tensor) : support::Json::array()},
        {"input_names", support::Json::array()},
        {"outputs", support::Json::array()},
        {"keywords", keywords},
        {"result_names", result_names}};
    for (const fs::path& path : source.paths) request["sources"].push_back(fs::absolute(path).lexically_normal());
    for (const GoldenArguments::Input& input : arguments.inputs) request["input_names"].push_back(input.name);
    for (const Output& output : actual_outputs) request["outputs"].push_back(describe_tensor(output.type));

    std::string file = support::format_path(source.paths[0]);
    try {
        const PythonCall python(server);
        python.send_text(support::format_json(request));
        if (sends_inputs) send_inputs(python, arguments, seed);
        for (const Output& output : actual_outputs)
            send_tensor(python, {output.actual, output.actual + output.type.get_byte_count()}, output.type);
        const support::JsonValue json(support::Json::parse(python.receive_text()), file);
        if (json.at("file").is_string()) file = support::format_path(json.at("file").get_string());
        if (const auto error = json.find("error"))
            throw support::BadInput(std::format("{}: {}", file, error->get_string()));
        PythonReply reply{json, file, {}};
        for (const support::JsonValue& description : json.at("tensors").get_elements())
            reply.tensors.push_back(receive_tensor(python, description));
        return reply;
    } catch (const PythonCall::ConnectionClosed&) {
        throw support::BadInput(
            std::format("{}: Python exited without a reply; --python chooses one that has NumPy", file));
    }
}

TensorSource convert_result(TensorSource result, const TensorType& stored_type) {
    auto bytes = std::get<std::vector<uint8_t>>(std::move(result.contents));
    const DType dtype = stored_type.dtype;
    const bool is_packed =
        is_four_bits(dtype) && result.type.dtype == DType::U8 && bytes.size() == stored_type.get_byte_count();
    if (is_packed) return {{dtype, result.type.shape}, std::move(bytes)};
    const DType array_dtype = get_array_type(stored_type).dtype;
    if (array_dtype != DType::Complex64) result.type = get_component_type(result.type);
    bytes = convert_bytes(std::move(bytes), result.type, array_dtype);
    Shape shape = result.type.shape;
    if (array_dtype == dtype && !is_four_bits(dtype)) return {{dtype, shape}, std::move(bytes)};
    // Two components form one element, along the last dimension if its size is even.
    if (shape.empty() || shape.back() % 2 != 0) shape = {static_cast<int64_t>(result.type.get_element_count()) + 1};
    shape.back() /= 2;
    const TensorType type{dtype, shape};
    bytes.resize(type.get_byte_count());
    return {type, std::move(bytes)};
}

}  // namespace davsim::runtime
