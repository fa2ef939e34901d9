// The contexts of tiling, tiling parse and shape inference. Each context is a view of one OperatorNode.
#pragma once

#include "host_api/platform.h"
#include "host_api/tensor.h"
#include "host_api/tiling_fields.h"

namespace gert {

/// The range of tensor indices that belongs to one input or output of the definition.
class AnchorInstanceInfo {
public:
    AnchorInstanceInfo(size_t start, size_t count) : start_(start), count_(count) {}
    size_t GetInstanceStart() const { return start_; }
    size_t GetInstanceNum() const { return count_; }

private:
    size_t start_;
    size_t count_;
};

// clang-format off
enum class AttrDataType : int32_t {
    kBool, kString, kInt32, kInt64, kUint32, kFloat32, kFloat16, kListBool, kListString, kListInt32, kListInt64,
    kListUint32, kListFloat32, kListFloat16, kListListInt32, kListListInt64, kBfloat16, kInt8, kInt16, kListInt8,
    kListInt16, kListListBool, kListListFloat16, kListBfloat16, kListListBfloat16, kListListFloat32, kListListInt8,
    kListListInt16, kUint8, kListUint8, kListListUint8, kUint16, kListUint16, kListListUint16, kListListUint32, kUint64,
    kListUint64, kListListUint64, kTypeEnd
};
// clang-format on

struct Dim3 {
    Dim3(uint32_t size_x, uint32_t size_y = 1, uint32_t size_z = 1) : x(size_x), y(size_y), z(size_z) {}
    uint32_t x, y, z;
};

class TilingData {
public:
    static std::unique_ptr<uint8_t[]> CreateCap(size_t capacity);
    static ge::graphStatus CalcTotalSize(size_t capacity, size_t& total_size);
    void Init(size_t capacity, void* data);
    ge::graphStatus AppendConvertedAttrVal(const RuntimeAttrs* attributes, size_t index, AttrDataType source_type,
                                           AttrDataType target_type);

    size_t GetCapacity() const { return bytes_.size() - kGuardByteCount; }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }
    void* GetData() { return bytes_.data(); }
    const void* GetData() const { return bytes_.data(); }
    void* Expand(size_t size) {
        if (size_ + size > GetCapacity()) return nullptr;
        return bytes_.data() + (size_ += size) - size;
    }
    template <typename T>
    ge::graphStatus Append(const T* values, size_t count) {
        void* const end = Expand(count * sizeof(T));
        if (end != nullptr) std::memcpy(end, values, count * sizeof(T));
        return end != nullptr ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
    }
    template <typename T>
    ge::graphStatus Append(const T& value) {
        return Append(&value, 1);
    }

    /// This many zeros follow the capacity, so that davsim can detect a write past it.
    static constexpr size_t kGuardByteCount = 128 * 1024;

private:
    std::vector<uint8_t> bytes_ = std::vector<uint8_t>(128 * 1024 + kGuardByteCount);
    size_t size_ = 0;
};

template <typename T>
TilingData& operator<<(TilingData& data, const T& value) {
    data.Append(value);
    return data;
}

}  // namespace gert

namespace davsim {

/// The inputs or the outputs of a node. `index` counts the tensors that are present; `ir_index` counts the entries of
/// the definition.
struct NodeOperands {
    std::vector<gert::Tensor> tensors;
    std::vector<gert::AnchorInstanceInfo> instances;

    gert::Tensor* find_tensor(size_t index) { return index < tensors.size() ? &tensors[index] : nullptr; }
    const gert::AnchorInstanceInfo* find_instance_info(size_t ir_index) const {
        return ir_index < instances.size() ? &instances[ir_index] : nullptr;
    }
    gert::Tensor* find_tensor(size_t ir_index, size_t relative_index) {
        const bool exists = ir_index < instances.size() && relative_index < instances[ir_index].GetInstanceNum();
        return exists ? find_tensor(instances[ir_index].GetInstanceStart() + relative_index) : nullptr;
    }
};

/// One invocation of an operator, and the results of its tiling.
struct OperatorNode {
    static constexpr size_t kMaxWorkspaceCount = 16;

    std::string type;
    NodeOperands inputs;
    NodeOperands outputs;
    gert::RuntimeAttrs attrs;
    void* compile_info = nullptr;
    int32_t deterministic = 0;

    uint64_t tiling_key = 0;
    uint32_t block_count = 0;
    uint32_t ub_bytes = 0;
    uint32_t schedule_mode = 0;
    int32_t condition = 0;
    bool needs_atomic = false;
    size_t workspace_count = 0;
    size_t workspaces[kMaxWorkspaceCount] = {};
    gert::TilingData data;
};

}  // namespace davsim

/// Defines the four getters for an input. Each returns `part` applied to the input's tensor.
#define DAVSIM_INPUT_GETTERS(Type, What, part)                                                      \
    Type GetInput##What(size_t index) const { return part(node_->inputs.find_tensor(index)); }      \
    Type GetRequiredInput##What(size_t ir) const { return part(node_->inputs.find_tensor(ir, 0)); } \
    Type GetOptionalInput##What(size_t ir) const { return part(node_->inputs.find_tensor(ir, 0)); } \
    Type GetDynamicInput##What(size_t ir, size_t index) const { return part(node_->inputs.find_tensor(ir, index)); }

namespace gert {

class ComputeNodeInfo {
public:
    explicit ComputeNodeInfo(davsim::OperatorNode& node) : node_(&node) {}

    const char* GetNodeType() const { return node_->type.c_str(); }
    const char* GetNodeName() const { return node_->type.c_str(); }
    const RuntimeAttrs* GetAttrs() const { return &node_->attrs; }
    size_t GetInputsNum() const { return node_->inputs.tensors.size(); }
    size_t GetOutputsNum() const { return node_->outputs.tensors.size(); }
    size_t GetIrInputsNum() const { return node_->inputs.instances.size(); }
    size_t GetIrOutputsNum() const { return node_->outputs.instances.size(); }
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t ir) const { return node_->inputs.find_instance_info(ir); }
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t ir) const { return node_->outputs.find_instance_info(ir); }
    const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return node_->inputs.find_tensor(index); }
    const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return node_->outputs.find_tensor(index); }
    CompileTimeTensorDesc* MutableInputTdInfo(size_t index) const { return node_->inputs.find_tensor(index); }
    CompileTimeTensorDesc* MutableOutputTdInfo(size_t index) const { return node_->outputs.find_tensor(index); }

protected:
    davsim::OperatorNode* node_;
};

/// The untyped inputs and outputs of the graph engine's own nodes. Every call ends the run with exit status 3.
class KernelContext {
public:
    size_t GetInputNum() const;
    size_t GetOutputNum() const;
    const void* GetInput(size_t index) const;
    void* GetOutput(size_t index) const;
    const char* GetInputStrPointer(size_t index) const;
    template <typename T>
    const T* GetInputPointer(size_t index) const {
        return static_cast<const T*>(GetInput(index));
    }
    template <typename T>
    T GetInputValue(size_t index) const {
        return *GetInputPointer<T>(index);
    }
    template <typename T>
    T* GetOutputPointer(size_t index) const {
        return static_cast<T*>(GetOutput(index));
    }
};

class ExtendedKernelContext : public ComputeNodeInfo, protected KernelContext {
public:
    using ComputeNodeInfo::ComputeNodeInfo;

    const ComputeNodeInfo* GetComputeNodeInfo() const { return this; }
    size_t GetComputeNodeInputNum() const { return GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return GetOutputsNum(); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t ir) const { return GetInputInstanceInfo(ir); }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t ir) const { return GetOutputInstanceInfo(ir); }
    DAVSIM_INPUT_GETTERS(const CompileTimeTensorDesc*, Desc, )
    DAVSIM_INPUT_GETTERS(const Tensor*, Tensor, )
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return node_->outputs.find_tensor(index); }
    const char* GetKernelName() const;
    const char* GetKernelType() const;
};

class TilingParseContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    fe::PlatFormInfos* GetPlatformInfo() const { return &davsim::get_host_platform(); }
    const char* GetCompiledJson() const { return "{}"; }
    template <typename T>
    T* GetCompiledInfo() const {
        return static_cast<T*>(node_->compile_info);
    }
};

class TilingContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    DAVSIM_INPUT_GETTERS(const StorageShape*, Shape, get_tensor_shape)
    const StorageShape* GetOutputShape(size_t index) const {
        return get_tensor_shape(node_->outputs.find_tensor(index));
    }

    // Every tensor is contiguous.
    DAVSIM_INPUT_GETTERS(const Stride*, Stride, get_view_stride)
    const Stride* GetOutputStride(size_t /*index*/) const { return nullptr; }
    bool InputIsView(size_t /*index*/) const { return false; }
    bool OutputIsView(size_t /*index*/) const { return false; }
    bool RequiredInputIsView(size_t /*ir*/) const { return false; }
    bool OptionalInputIsView(size_t /*ir*/) const { return false; }
    bool DynamicInputIsView(size_t /*ir*/, size_t /*index*/) const { return false; }
    DAVSIM_INPUT_GETTERS(int64_t, Offset, get_view_offset)
    int64_t GetOutputOffset(size_t index) const { return get_view_offset(node_->outputs.find_tensor(index)); }
    /// Every tensor is in device memory, and none is accessed through PCIe.
    bool GetPcieThroughFlag() const { return false; }

    fe::PlatFormInfos* GetPlatformInfo() const { return &davsim::get_host_platform(); }
    template <typename T = void>
    const T* GetCompileInfo() const {
        return static_cast<const T*>(node_->compile_info);
    }
    int32_t GetDeterministic() const { return node_->deterministic; }
    int32_t GetDeterministicLevel() const { return node_->deterministic; }

#define DAVSIM_DECISION(Name, member)                                         \
    auto Get##Name() const { return node_->member; }                          \
    ge::graphStatus Set##Name(decltype(davsim::OperatorNode::member) value) { \
        node_->member = value;                                                \
        return ge::GRAPH_SUCCESS;                                             \
    }
    DAVSIM_DECISION(TilingKey, tiling_key)
    DAVSIM_DECISION(BlockDim, block_count)
    DAVSIM_DECISION(SimdNumBlocks, block_count)
    DAVSIM_DECISION(LocalMemorySize, ub_bytes)
    DAVSIM_DECISION(DynUBufSize, ub_bytes)
    DAVSIM_DECISION(ScheduleMode, schedule_mode)
    DAVSIM_DECISION(TilingCond, condition)
    DAVSIM_DECISION(NeedAtomic, needs_atomic)
#undef DAVSIM_DECISION
    bool NeedAtomic() const { return node_->needs_atomic; }

    // A launch does not use these dimensions, so a call ends the run with exit status 3.
    ge::graphStatus SetSimtGridDim(const Dim3& dimensions);
    ge::graphStatus SetSimtBlockDim(const Dim3& dimensions);
    const Dim3* GetSimtGridDim() const;
    const Dim3* GetSimtBlockDim() const;
    ge::graphStatus SetAicpuBlockDim(uint32_t block_count);
    ge::graphStatus SetAicpuNumBlocks(uint32_t block_count);
    uint32_t GetAicpuBlockDim() const;
    uint32_t GetAicpuNumBlocks() const;

    size_t GetWorkspaceNum() const { return node_->workspace_count; }
    size_t* GetWorkspaceSizes(size_t count) {
        if (count > davsim::OperatorNode::kMaxWorkspaceCount) return nullptr;
        node_->workspace_count = count;
        return node_->workspaces;
    }
    TilingData* GetRawTilingData() const { return &node_->data; }
    template <typename T>
    T* GetTilingData() {
        if (sizeof(T) > node_->data.GetCapacity()) return nullptr;
        node_->data.SetDataSize(sizeof(T));
        auto* const data = static_cast<T*>(node_->data.GetData());
        davsim::FieldCollector().add_fields("", *data);
        return data;
    }

private:
    static const StorageShape* get_tensor_shape(const Tensor* tensor) { return tensor ? &tensor->GetShape() : nullptr; }
    /// The vendor's value for a tensor that is not a view.
    static int64_t get_view_offset(const Tensor* /*tensor*/) { return -1; }
    static const Stride* get_view_stride(const Tensor* /*tensor*/) { return nullptr; }
};

class InferShapeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    DAVSIM_INPUT_GETTERS(const Shape*, Shape, get_tensor_shape)
    Shape* GetOutputShape(size_t index) const { return get_tensor_shape(node_->outputs.find_tensor(index)); }

private:
    static Shape* get_tensor_shape(Tensor* tensor) { return tensor ? &tensor->MutableOriginShape() : nullptr; }
};

class InferDataTypeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    DAVSIM_INPUT_GETTERS(ge::DataType, DataType, get_tensor_type)
    ge::DataType GetOutputDataType(size_t index) const { return get_tensor_type(node_->outputs.find_tensor(index)); }
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type) {
        Tensor* const tensor = node_->outputs.find_tensor(index);
        if (tensor != nullptr) tensor->SetDataType(type);
        return tensor != nullptr ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
    }

private:
    static ge::DataType get_tensor_type(const Tensor* tensor) {
        return tensor ? tensor->GetDataType() : ge::DT_UNDEFINED;
    }
};

}  // namespace gert

#undef DAVSIM_INPUT_GETTERS
