#include "sim/operator/host_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "sim/checkers/scalar_code.h"
#include "sim/operator/crash_guard.h"
#include "sim/operator/registry.h"

namespace davsim::operators {
namespace {

/// Creates the finding for a failed `stage`. The first logged error is the cause; later errors only propagate it.
diagnostics::Finding make_rejection_finding(const diagnostics::Message& stage, const RegistrationSite& registration) {
    const std::vector<HostRegistry::LoggedError>& errors = get_host_registry().errors;
    if (errors.empty())
        return diagnostics::make_finding(make_message<rule::kTilingRejectedNoReason>({{"stage", stage}}),
                                         {make_finding_site(registration, make_message<note::kNoReason>())});
    diagnostics::Finding finding =
        diagnostics::make_finding(make_message<rule::kTilingRejected>({{"stage", stage}, {"reason", errors[0].text}}));
    if (errors[0].location.line != 0) finding.sites.emplace_back().stack = {errors[0].location};
    for (size_t i = 1; i < std::min<size_t>(errors.size(), 4); ++i)
        finding.remarks.push_back(make_message<note::kLaterError>({{"reason", errors[i].text}}));
    return finding;
}

}  // namespace

HostRunner::HostRunner(OperatorCall& call, const Attributes& attributes, const OperatorImplementation& implementation,
                       const runtime::Options& options, std::vector<diagnostics::Finding>& findings)
    : call_(call), implementation_(implementation), options_(options), findings_(findings) {
    node_.type = call.type;
    node_.deterministic = call.is_deterministic ? 1 : 0;
    node_.attrs = attributes.get_runtime_attrs();
    describe_operands(call.inputs, node_.inputs);
}

void HostRunner::describe_operands(const std::vector<Operand>& operands, NodeOperands& anchors) {
    anchors = {};
    for (const Operand& operand : operands) {
        const bool is_read_on_host =
            &operands == &call_.inputs && (operand.definition->is_value_dependent ||
                                           implementation_.value_dependent_inputs.contains(anchors.instances.size()));
        anchors.instances.emplace_back(anchors.tensors.size(), operand.tensors.size());
        for (const CallTensor& tensor : operand.tensors) {
            gert::StorageShape shape;
            const runtime::Shape dimensions = tensor.shape.value_or(runtime::Shape{});
            for (const int64_t dimension : dimensions) shape.MutableStorageShape().AppendDim(dimension);
            for (const int64_t dimension : tensor.origin_shape.value_or(dimensions))
                shape.MutableOriginShape().AppendDim(dimension);
            // The buffer is padded, since host code may read a narrow scalar as a wider type.
            uint8_t* const values = is_read_on_host
                                        ? input_buffers_.emplace_back(tensor.source.type.get_byte_count() + 64).data()
                                        : nullptr;
            if (is_read_on_host) tensor.source.write_values(values, options_.seed.value_or(0), tensor.name);
            const gert::StorageFormat format(tensor.origin_format.value_or(tensor.format), tensor.format, {});
            anchors.tensors.emplace_back(shape, format, gert::kOnHost, tensor.dtype.value_or(ge::DT_UNDEFINED), values);
        }
    }
}

template <typename Context>
void HostRunner::run_hook(const OperatorImplementation::Callback<Context>& hook, const diagnostics::Message& stage) {
    if (hook.function == nullptr) return;
    get_host_registry().errors.clear();
    Context context(node_);
    ge::graphStatus status = ge::GRAPH_FAILED;
    auto fault =
        run_with_crash_guard(stage, options_.timeout_seconds.value_or(runtime::Options::kDefaultTimeoutSeconds),
                             [&] { status = hook.function(&context); });
    findings_.append_range(checkers::take_host_code_findings());
    if (fault) throw HostFault{std::move(*fault)};
    if (status != ge::GRAPH_SUCCESS) throw InputRejected{make_rejection_finding(stage, hook.locations[0])};
}

template <typename Visitor>
void HostRunner::for_each_output(Visitor visitor) {
    size_t index = 0;
    for (Operand& output : call_.outputs) {
        for (CallTensor& tensor : output.tensors) visitor(output, tensor, node_.outputs.tensors[index++]);
    }
}

void HostRunner::infer_outputs(std::vector<std::string>& notes) {
    bool has_types = true;
    bool has_shapes = true;
    describe_operands(call_.outputs, node_.outputs);
    for_each_output([&](const Operand& /*output*/, const CallTensor& tensor, const gert::Tensor& /*inferred*/) {
        has_types = has_types && tensor.dtype;
        has_shapes = has_shapes && tensor.shape;
    });
    if (!has_types) run_hook(implementation_.infer_type, make_message<phrase::kTypeInference>());
    for_each_output([](const Operand& /*output*/, CallTensor& tensor, const gert::Tensor& inferred) {
        if (!tensor.dtype && inferred.GetDataType() != ge::DT_UNDEFINED) tensor.dtype = inferred.GetDataType();
    });
    call_.resolve_output_types(notes);

    describe_operands(call_.outputs, node_.outputs);
    if (!has_shapes) run_hook(implementation_.infer_shape, make_message<phrase::kShapeInference>());
    for_each_output([&](const Operand& output, CallTensor& tensor, const gert::Tensor& inferred) {
        if (tensor.shape) return;
        const gert::Shape& shape = inferred.GetOriginShape();
        tensor.shape = runtime::Shape(&shape[0], &shape[0] + std::min(shape.GetDimNum(), gert::Shape::kMaxDimNum));
        const Operand* const declared_source = call_.find_input_by_name(output.definition->shape_source_input);
        const Operand* const shape_source =
            declared_source != nullptr || call_.inputs.empty() ? declared_source : call_.inputs.data();
        if (implementation_.infer_shape.function == nullptr && shape_source != nullptr &&
            !shape_source->tensors.empty()) {
            tensor.shape =
                shape_source
                    ->tensors[std::min<size_t>(&tensor - output.tensors.data(), shape_source->tensors.size() - 1)]
                    .shape;
            if (declared_source == nullptr && &tensor == output.tensors.data())
                notes.push_back(fmt::format(
                    "{0} has no shape inference, so '{1}' takes the shape of '{2}'; --out {1}=SPEC gives another",
                    call_.type, output.get_name(), shape_source->get_name()));
        }
        if (std::ranges::any_of(*tensor.shape, [](int64_t dimension) { return dimension < 0; }))
            throw support::BadInput(fmt::format(
                "shape inference leaves '{0}' with the dynamic shape [{1}]; give its largest shape with --out {0}=SPEC",
                output.get_name(), fmt::join(*tensor.shape, ",")));
    });
    describe_operands(call_.outputs, node_.outputs);
}

Tiling HostRunner::run_tiling() {
    if (implementation_.make_compile_info != nullptr) node_.compile_info = implementation_.make_compile_info();
    run_hook(implementation_.parse, make_message<phrase::kTilingParse>());
    get_host_registry().tiling_fields.clear();
    run_hook(implementation_.tiling, make_message<phrase::kTiling>());
    if (node_.tiling_key == ~0ULL)
        throw HostFault{
            make_rejection_finding(make_message<phrase::kKeyPacking>(), implementation_.tiling.locations[0])};
    if (node_.data.GetDataSize() > node_.data.GetCapacity())
        throw HostFault{diagnostics::make_finding(make_message<rule::kTilingDataSize>())};
    check_tiling_buffer();
    return {node_, get_host_registry().tiling_fields};
}

void HostRunner::check_tiling_buffer() {
    const gert::TilingData& data = node_.data;
    const std::span bytes(static_cast<const uint8_t*>(data.GetData()),
                          data.GetCapacity() + gert::TilingData::kGuardByteCount);
    const auto last = std::ranges::find_if(bytes.rbegin(), bytes.rend(), [](uint8_t byte) { return byte != 0; });
    const size_t end = bytes.rend() - last;
    if (end <= data.GetDataSize()) return;
    // Within the capacity the bytes are merely lost, and tiling may have tried a larger struct first.
    const bool is_error = end > data.GetCapacity();
    findings_.push_back(diagnostics::make_finding(
        select_message<rule::kOutOfBoundsTilingCapacity, rule::kOutOfBoundsTilingDataSize>(
            is_error ? 0 : 1, {{"offset", end - 1}, {"size", is_error ? data.GetCapacity() : data.GetDataSize()}}),
        {make_finding_site(implementation_.tiling.locations[0], make_message<note::kTilingRegistered>())}));
}

}  // namespace davsim::operators
