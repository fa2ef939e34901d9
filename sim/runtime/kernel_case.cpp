#include "sim/runtime/kernel_case.h"

#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>
#include <nlohmann/json.hpp>

#include "sim/compiler/compiler.h"
#include "sim/compiler/module.h"
#include "sim/runtime/isolate.h"
#include "sim/runtime/reference/reference.h"

namespace davsim::runtime {
namespace {

KernelArgument read_argument(const support::JsonValue& json) {
    json.reject_unknown_keys({"name", "dtype", "shape", "file", "values", "range", "distribution", "value", "null",
                              "output", "expect", "rtol", "atol", "share"});
    KernelArgument argument{.json = json, .name = json.at("name").get_string(), .tensor = {}, .output = {}};
    if (argument.name.empty() || argument.name.find('/') != std::string::npos)
        json.at("name").throw_error("must not be empty or contain '/', since it names a file");
    argument.is_null = json.find("null") && json.at("null").get_bool();
    if (argument.is_null) return argument;
    if (const auto value = json.find("value")) {
        const DType dtype = parse_dtype(json.at("dtype"));
        std::array<uint8_t, 8> bytes{};
        store_number(bytes.data(), dtype, *value);
        argument.is_integral = is_integer(dtype);
        convert_elements(&argument.value.floating_point, DType::F64, bytes.data(), dtype, 1);
        convert_elements(&argument.value.integer, dtype == DType::U64 ? dtype : DType::I64, bytes.data(), dtype, 1);
        return argument;
    }
    TensorSource& tensor = argument.tensor.emplace(TensorSource::from_json(json));
    if (json.find("expect") || (json.find("output") && json.at("output").get_bool()))
        argument.output = Output::from_json(json, argument.name, tensor.type);
    else if (!tensor.has_contents()) tensor.contents = TensorSource::get_default_range(tensor.type.dtype);
    return argument;
}

void check_argument_type(const KernelArgument& argument, Entry::ParameterKind parameter, uint32_t size) {
    const bool is_pointer = argument.tensor || argument.is_null;
    if (parameter == Entry::kStruct) {
        if (!argument.tensor || argument.tensor->type.get_byte_count() != size)
            argument.json.throw_error(
                fmt::format("the kernel takes a struct here, so give a tensor of its {} bytes", size));
    } else if (is_pointer != (parameter == Entry::kPointer)) {
        argument.json.throw_error(is_pointer ? "the kernel takes a number here, so give a 'value'"
                                             : "the kernel takes a pointer here, so give a tensor");
    } else if (parameter == Entry::kInteger && !argument.is_integral) {
        argument.json.throw_error("the kernel takes an integer here");
    }
}

/// Input tensors and null pointers become the golden's inputs, and scalars become its keyword arguments.
GoldenArguments make_golden_arguments(const std::string& kernel, std::vector<KernelArgument>& arguments) {
    GoldenArguments golden_arguments{kernel, {}, {}, {}};
    support::Json keywords = support::Json::object();
    for (KernelArgument& argument : arguments) {
        if (argument.output) golden_arguments.outputs.push_back(&*argument.output);
        if (argument.is_null) golden_arguments.inputs.push_back({argument.name, {}});
        else if (!argument.tensor) keywords[argument.name] = argument.json.at("value").get_json();
        else if (argument.tensor->has_contents())
            golden_arguments.inputs.push_back({argument.name, {{argument.name, &*argument.tensor}}});
    }
    golden_arguments.keywords = std::make_shared<support::Json>(std::move(keywords));
    return golden_arguments;
}

}  // namespace

KernelArgumentList parse_kernel_arguments(const support::JsonValue& json) {
    std::vector<KernelArgument> arguments;
    for (const support::JsonValue& argument_json : json.get_elements()) {
        arguments.push_back(read_argument(argument_json));
        if (std::ranges::count(arguments, arguments.back().name, &KernelArgument::name) > 1)
            argument_json.at("name").throw_error("is the name of an earlier argument too");
    }
    return {json, std::move(arguments)};
}

diagnostics::Report run_kernel_case(const KernelCase& kernel, const platform::Platform& platform,
                                    const Options& options) {
    const std::string& name = kernel.entry_name;
    const support::JsonValue& arguments_json = kernel.argument_list.value().json;
    std::vector<KernelArgument> arguments = kernel.argument_list->arguments;
    const bool has_output =
        std::ranges::any_of(arguments, [](const KernelArgument& argument) { return bool(argument.output); });
    if (!has_output && kernel.references.golden && kernel.references.golden->text != "none")
        arguments_json.throw_error(R"(none has "output": true, so the golden would check nothing)");
    const PythonReference reference(kernel.references, options);
    const std::string entry_point =
        fmt::format("\nextern \"C\" const davsim::Entry davsim_entry = davsim::EntryOf<&{}>::kEntry;\n", name);
    const fs::path library = compiler::compile_shared_object({.file = kernel.file,
                                                              .prelude = "davsim/kernel_prelude.h",
                                                              .epilogue = entry_point,
                                                              .flags = options.compiler_flags,
                                                              .compilation_database = options.compilation_database,
                                                              .devkit = options.devkit},
                                                             platform);

    return run_in_isolated_process(platform, options, [&](Device& device) {
        const Entry& entry = *static_cast<const Entry*>(compiler::SharedObject(library).find_symbol("davsim_entry"));
        if (entry.parameter_count != arguments.size())
            arguments_json.throw_error(
                fmt::format("lists {} arguments, but {} takes {}", arguments.size(), name, entry.parameter_count));
        for (size_t i = 0; i < arguments.size(); ++i)
            check_argument_type(arguments[i], entry.parameters[i], entry.sizes[i]);
        const GoldenArguments golden_arguments = make_golden_arguments(name, arguments);
        reference.make_inputs(golden_arguments, device);
        reference.compute_outputs(golden_arguments, device);
        std::vector<Argument> values;
        for (KernelArgument& argument : arguments) {
            if (argument.tensor)
                argument.value.integer = device.upload_tensor(*argument.tensor, argument.name).get_address();
            values.push_back(argument.value);
        }
        const auto run_block = [&] { entry.call(values.data()); };
        machine::Launch launch = device.prepare_launch(name, kernel.block_count, run_block);
        for (const KernelArgument& argument : arguments) {
            // A case has no other way to mark a workspace than its name.
            if (has_output && argument.tensor && !argument.output && !boost::icontains(argument.name, "workspace"))
                launch.inputs.push_back(device.get_memory().find_nearest_allocation(argument.value.integer));
        }
        if (!device.run_launch(launch)) return 0;
        if (!has_output) {
            diagnostics::Report partial_report;
            partial_report.notes.emplace_back(R"(values were not compared, as no argument has "output": true)");
            device.publish_report(partial_report);
        }
        std::vector<Output> outputs;
        for (KernelArgument& argument : arguments) {
            if (!argument.output) continue;
            argument.output->actual = reinterpret_cast<const uint8_t*>(argument.value.integer);
            outputs.push_back(std::move(*argument.output));
        }
        publish_outputs(outputs, device, options);
        return 0;
    });
}

}  // namespace davsim::runtime
