#include "sim/operator/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "davsim/entry.h"
#include "sim/compiler/module.h"

namespace davsim::operators {
namespace {

using Addresses = std::vector<uint64_t>;

/// The number of 64-bit words in the record of an output shape that the kernel computes: the rank, then the dimensions.
constexpr size_t kShapeRecordWordCount = 9;

/// Uploads the descriptor of a tensor list and returns its address. The layout is: the byte offset of the address
/// table; each tensor's rank and dimensions; the address table. The upper 32 bits of a rank hold the tensor count for
/// the first tensor, and the tensor's index for the others.
uint64_t upload_tensor_list(const Operand& operand, const Addresses& addresses, runtime::Device& device) {
    std::vector<uint64_t> descriptor(1);
    for (const CallTensor& tensor : operand.tensors) {
        const uint64_t tag = descriptor.size() == 1 ? operand.tensors.size() : &tensor - operand.tensors.data();
        descriptor.push_back(tag << 32U | tensor.shape->size());
        descriptor.insert(descriptor.end(), tensor.shape->begin(), tensor.shape->end());
        if (tensor.shape->empty()) descriptor.push_back(UINT32_MAX);
    }
    descriptor[0] = descriptor.size() * sizeof(uint64_t);
    descriptor.insert(descriptor.end(), addresses.begin(), addresses.end());
    const auto* const bytes = reinterpret_cast<const uint8_t*>(descriptor.data());
    const runtime::TensorType type{DType::U64, {std::ssize(descriptor)}};
    return device
        .upload_tensor({type, std::vector(bytes, bytes + type.get_byte_count())}, "the list " + operand.get_name())
        .get_address();
}

/// Returns the kernel argument for `operand`. An absent operand keeps its argument position and is passed as null.
uint64_t make_operand_argument(const Operand& operand, const Addresses& addresses, runtime::Device& device) {
    if (addresses.empty()) return 0;
    return operand.is_list() ? upload_tensor_list(operand, addresses, device) : addresses[0];
}

runtime::TensorSource make_initial_output_source(const Operand& output, const CallTensor& tensor) {
    runtime::TensorSource source{tensor.get_storage_type(), {}};
    if (const auto value = output.definition->initial_value)
        source.contents = runtime::TensorSource::RandomRange{*value, *value};
    return source;
}

/// Sets the shape of `output` from `shape_record`, or returns a finding if it exceeds the allocation. The upper bits of
/// the rank only encode the width of the dimensions, and are masked off.
std::optional<diagnostics::Finding> apply_computed_shape(runtime::Output& output, const uint64_t* shape_record) {
    const uint64_t rank = shape_record[0] & 0x7fffffffU;
    const runtime::Shape shape(shape_record + 1,
                               shape_record + 1 + std::min<uint64_t>(rank, kShapeRecordWordCount - 1));
    double element_count = 1;
    for (const int64_t dimension : shape) element_count *= static_cast<double>(static_cast<uint64_t>(dimension));
    if (rank >= kShapeRecordWordCount || element_count > static_cast<double>(output.type.get_element_count()))
        return diagnostics::make_finding(
            make_message<rule::kOutOfBoundsOutputShape>({{"tensor", output.name}, {"type", output.type.to_string()}}));
    output.type.shape = shape;
    return std::nullopt;
}

}  // namespace

void launch_operator(const fs::path& module, const std::string& function_name, const OperatorCall& call,
                     const Tiling& tiling, std::vector<runtime::Output> outputs, runtime::Device& device,
                     const runtime::Options& options) {
    Addresses arguments;
    std::map<std::string, uint64_t> input_addresses;
    for (const Operand& input : call.inputs) {
        Addresses addresses;
        for (const CallTensor& tensor : input.tensors)
            addresses.push_back(input_addresses[tensor.name] =
                                    device.upload_tensor(tensor.source, tensor.name).get_address());
        arguments.push_back(make_operand_argument(input, addresses, device));
    }
    Addresses result_addresses;
    std::vector<size_t> computed_shape_indices;
    for (const Operand& output : call.outputs) {
        Addresses addresses;
        for (const CallTensor& tensor : output.tensors)
            addresses.push_back(
                tensor.aliased_input_name.empty()
                    ? device.upload_tensor(make_initial_output_source(output, tensor), tensor.name).get_address()
                    : input_addresses.at(tensor.aliased_input_name));
        if (output.definition->shape_is_computed) {
            // Each tensor of a list has its own shape record. An absent output has one that is never read.
            if (addresses.empty()) computed_shape_indices.push_back(outputs.size());
            for (size_t i = 0; i < addresses.size(); ++i) computed_shape_indices.push_back(result_addresses.size() + i);
        }
        result_addresses.insert(result_addresses.end(), addresses.begin(), addresses.end());
        arguments.push_back(make_operand_argument(output, addresses, device));
    }
    for (const Operand& input : call.modified_inputs)
        result_addresses.push_back(input_addresses.at(input.tensors.at(0).aliased_input_name));
    const auto append_buffer_argument = [&](const char* name, uint64_t byte_count,
                                            decltype(runtime::TensorSource::contents) contents) {
        arguments.push_back(
            device.upload_tensor({{DType::U8, {static_cast<int64_t>(byte_count)}}, std::move(contents)}, name)
                .get_address());
        return reinterpret_cast<uint8_t*>(arguments.back());
    };
    const uint8_t* const shape_records =
        computed_shape_indices.empty()
            ? nullptr
            : append_buffer_argument("the output shapes", computed_shape_indices.size() * kShapeRecordWordCount * 8,
                                     {});
    // The kernel's argument points past the system workspace, which is not allocated. A workspace smaller than the
    // system workspace is allocated in full, since the kernel can then access it only through GetSysWorkSpacePtr.
    constexpr uint64_t kSystemWorkspaceByteCount = platform_ascendc::PlatformAscendC::kSystemWorkspaceBytes;
    const uint64_t omitted_byte_count =
        tiling.workspace_bytes >= kSystemWorkspaceByteCount ? kSystemWorkspaceByteCount : 0;
    append_buffer_argument("workspace", tiling.workspace_bytes - omitted_byte_count, {});
    if (tiling.workspace_bytes > 0) arguments.back() += kSystemWorkspaceByteCount - omitted_byte_count;
    auto* const workspace = reinterpret_cast<uint8_t*>(arguments.back());
    // The runtime sends only the data size. The rest of the buffer stays uninitialized, so that a read of it is a fault
    // only if the value matters.
    machine::Allocation& tiling_buffer = device.upload_tensor({{DType::U8, {std::ssize(tiling.data)}}, {}}, "tiling");
    tiling_buffer.record_host_write(0, tiling.data_byte_count);
    std::ranges::copy(std::span(tiling.data).first(tiling.data_byte_count), tiling_buffer.data());
    arguments.push_back(tiling_buffer.get_address());

    const Entry& entry = *static_cast<const Entry*>(compiler::SharedObject(module).find_symbol("davsim_entry"));
    if (entry.parameter_count != arguments.size())
        throw support::BadInput(fmt::format(
            "{} takes {} arguments, but the definition gives it {}: the inputs, the outputs, {}the workspace and the "
            "tiling",
            function_name, entry.parameter_count, arguments.size(),
            computed_shape_indices.empty() ? "" : "their shapes, "));
    std::vector<Argument> values;
    for (const uint64_t address : arguments) values.push_back({address, 0});
    const auto run_block = [&] { entry.call(values.data()); };
    machine::Launch launch = device.prepare_launch(function_name, tiling.block_count, run_block);
    launch.workspace = workspace;
    launch.ub_bytes = tiling.ub_bytes;
    launch.has_batch_mode = tiling.has_batch_mode;
    launch.tiling = &tiling_buffer;
    launch.tiling_byte_count = tiling.data_byte_count;
    for (const auto& [name, address] : input_addresses) {
        if (!std::ranges::contains(result_addresses, address))
            launch.inputs.push_back(device.get_memory().find_nearest_allocation(address));
    }
    if (!device.run_launch(launch)) return;

    for (size_t i = 0; i < outputs.size(); ++i) {
        const size_t record_index = std::ranges::find(computed_shape_indices, i) - computed_shape_indices.begin();
        const auto fault = record_index < computed_shape_indices.size()
                               ? apply_computed_shape(outputs[i], reinterpret_cast<const uint64_t*>(shape_records) +
                                                                      record_index * kShapeRecordWordCount)
                               : std::nullopt;
        diagnostics::Report partial_report;
        outputs[i].may_be_unused = i > 0;
        if (fault) partial_report.findings.push_back(*fault);
        if (fault) device.publish_report(partial_report);
        else outputs[i].actual = reinterpret_cast<const uint8_t*>(result_addresses[i]);
    }
    runtime::publish_outputs(outputs, device, options);
}

}  // namespace davsim::operators
