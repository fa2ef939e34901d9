// The contexts of callbacks that only the graph compiler calls. davsim compiles these callbacks and never calls them,
// so the methods have no definitions.
#pragma once

#include "host_api/context.h"

namespace gert {

class InferShapeRangeContext : public ExtendedKernelContext {
public:
    const Range<Shape>* GetInputShapeRange(size_t index) const;
    const Range<Shape>* GetRequiredInputShapeRange(size_t ir_index) const;
    const Range<Shape>* GetOptionalInputShapeRange(size_t ir_index) const;
    const Range<Shape>* GetDynamicInputShapeRange(size_t ir_index, size_t relative_index) const;
    const TensorRange* GetInputTensorRange(size_t index) const;
    const TensorRange* GetRequiredInputTensorRange(size_t ir_index) const;
    const TensorRange* GetOptionalInputTensorRange(size_t ir_index) const;
    const TensorRange* GetDynamicInputTensorRange(size_t ir_index, size_t relative_index) const;
    Range<Shape>* GetOutputShapeRange(size_t index);
};

class InferFormatContext : public InferShapeContext {
public:
    StorageFormat* GetInputFormat(size_t index);
    StorageFormat* GetRequiredInputFormat(size_t ir_index);
    StorageFormat* GetOptionalInputFormat(size_t ir_index);
    StorageFormat* GetDynamicInputFormat(size_t ir_index, size_t relative_index);
    StorageFormat* GetOutputFormat(size_t index);
    StorageFormat* GetRequiredOutputFormat(size_t ir_index);
    StorageFormat* GetDynamicOutputFormat(size_t ir_index, size_t relative_index);
};

class OpCheckContext : public ExtendedKernelContext {
public:
    bool IsConstInput(const ge::AscendString& name) const;
    const StorageShape* GetInputShape(int64_t index) const;
    const StorageShape* GetOutputShape(int64_t index) const;
};

enum class ExecuteMode { kStaticOffloadExecute, kDynamicExecute, kEnd };
enum class SyncResType { SYNC_RES_EVENT, SYNC_RES_NOTIFY, END };

struct StreamInfo {
    ge::AscendString name;
    ge::AscendString reuse_key;
    std::vector<int64_t> depend_value_input_indices;
    bool required = true;
    bool is_valid = false;
    int64_t stream_id = -1;
};

struct SyncResInfo {
    SyncResType type;
    ge::AscendString name;
    ge::AscendString reuse_key;
    bool required = true;
    bool is_valid = false;
    int32_t sync_res_id = -1;
};

class ExeResGenerationContext : public OpCheckContext {
public:
    ExecuteMode GetExecuteMode() const;
    int64_t GetOpId() const;
    int64_t GetStreamId() const;
    std::vector<StreamInfo> GetAttachedStreamInfos() const;
    ge::graphStatus SetAttachedStreamInfos(std::vector<StreamInfo>& streams) const;
    std::vector<SyncResInfo> GetSyncResInfos() const;
    ge::graphStatus SetSyncResInfos(std::vector<SyncResInfo>& resources) const;
    std::vector<int64_t> GetWorkspaceBytes() const;
    void SetWorkspaceBytes(const std::vector<int64_t>& sizes) const;
    ge::graphStatus SetListStr(const std::string& name, const std::vector<std::string>& values) const;
    bool GetStrAttrVal(const char* name, ge::AscendString& value) const;
    bool SetStrAttrVal(const char* name, const char* value) const;
    bool GetIntAttrVal(const char* name, int64_t& value) const;
    bool SetIntAttrVal(const char* name, int64_t value) const;
};

class InferSymbolContext;
class OpExecuteContext;
class OpExecutePrepareContext;
class OpExecuteLaunchContext;

}  // namespace gert
