// A builder for tiling contexts, with which one operator's tiling function calls another's.
#pragma once

#include "host_api/context.h"

namespace gert {

/// A built context is intentionally never freed. Tiling code may keep a pointer after the holder is destroyed, and
/// would otherwise read nondeterministic bytes.
template <typename Context>
class ContextHolder {
public:
    ContextHolder() = default;
    explicit ContextHolder(const davsim::OperatorNode& node) : context_(new Context(*new davsim::OperatorNode(node))) {}

    Context* GetContext() { return context_; }

private:
    Context* context_ = nullptr;
};

class OpTilingContextBuilder {
public:
    using Self = OpTilingContextBuilder;

    Self& OpType(const ge::AscendString& type) { return node_.type = type.GetString(), *this; }
    Self& IONum(size_t inputs, size_t outputs) {
        return IOInstanceNum(std::vector<uint32_t>(inputs, 1), std::vector<uint32_t>(outputs, 1));
    }
    Self& IOInstanceNum(const std::vector<uint32_t>& inputs, const std::vector<uint32_t>& outputs) {
        return set_instance_counts(node_.inputs, inputs), set_instance_counts(node_.outputs, outputs), *this;
    }
    Self& InputTensors(const std::vector<Tensor*>& tensors) { return copy_tensors(node_.inputs, tensors), *this; }
    Self& OutputTensors(const std::vector<Tensor*>& tensors) { return copy_tensors(node_.outputs, tensors), *this; }
    Self& CompileInfo(const void* info) { return node_.compile_info = const_cast<void*>(info), *this; }
    Self& Deterministic(int32_t level) { return node_.deterministic = level, *this; }
    Self& DeterministicLevel(int32_t level);
    Self& SetPcieThroughFlag(bool is_enabled);
    Self& TilingData(const gert::TilingData* data, void (*deleter)(void*) = nullptr);
    Self& SimtBlockDim(const Dim3* dimensions);
    Self& SimtGridDim(const Dim3* dimensions);

    Self& AppendAttr(bool value) { return add_attribute(new bool(value)); }
    Self& AppendAttr(int64_t value) { return add_attribute(new int64_t(value)); }
    Self& AppendAttr(float value) { return add_attribute(new float(value)); }
    Self& AppendAttr(const ge::AscendString& value) {
        return add_attribute((new ge::AscendString(value))->GetString());
    }
    Self& AppendAttr(const std::vector<ge::AscendString>& values);
    Self& AppendAttr(const std::vector<std::vector<int64_t>>& values);
    template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
    Self& AppendAttr(const std::vector<T>& values) {
        auto* const list =
            reinterpret_cast<TypedContinuousVector<T>*>(ContinuousVector::Create<T>(values.size()).release());
        list->SetSize(values.size());
        std::copy(values.begin(), values.end(), list->MutableData());
        return add_attribute(list);
    }

    // These setters have no effect: a node is named after its type, uses the selected platform, and owns its tiling
    // data and workspace sizes.
    Self& OpName(const ge::AscendString& /*name*/) { return *this; }
    Self& PlatformInfo(const void* /*platform*/) { return *this; }
    Self& TilingDataSize(size_t /*bytes*/) { return *this; }
    Self& Workspace(const ContinuousVector* /*sizes*/) { return *this; }

    ContextHolder<TilingContext> Build() { return ContextHolder<TilingContext>(node_); }

private:
    static void set_instance_counts(davsim::NodeOperands& operands, const std::vector<uint32_t>& counts) {
        operands.instances.clear();
        for (size_t i = 0, start = 0; i < counts.size(); start += counts[i++])
            operands.instances.emplace_back(start, counts[i]);
    }
    static void copy_tensors(davsim::NodeOperands& operands, const std::vector<Tensor*>& tensors) {
        operands.tensors.clear();
        for (const Tensor* tensor : tensors) operands.tensors.push_back(*tensor);
    }
    Self& add_attribute(const void* attribute) { return node_.attrs.values.push_back(attribute), *this; }

    davsim::OperatorNode node_;
};

}  // namespace gert
