// Registration of an operator's tiling and inference functions.
#pragma once

#include <map>
#include <set>
#include <variant>

#include "host_api/graph_compiler_contexts.h"

namespace davsim {

struct RegistrationSite {
    const char* file = "";
    uint32_t line = 0;

    static constexpr RegistrationSite current(const char* file = __builtin_FILE(), uint32_t line = __builtin_LINE()) {
        return {file, line};
    }
};

using AttributeValue = std::variant<bool, int64_t, float, std::string, std::vector<bool>, std::vector<int64_t>,
                                    std::vector<float>, std::vector<std::vector<int64_t>>>;

/// All registrations for one operator type, merged across source files.
struct OperatorImplementation {
    template <typename Context>
    struct Callback {
        ge::graphStatus (*function)(Context*) = nullptr;
        std::vector<RegistrationSite> locations;  ///< of the registrations; the first one takes effect

        void register_function(ge::graphStatus (*candidate)(Context*), RegistrationSite location) {
            if (candidate == nullptr || candidate == function) return;
            if (function == nullptr) function = candidate;
            locations.push_back(location);
        }
    };

    Callback<gert::TilingContext> tiling;
    Callback<gert::TilingParseContext> parse;
    Callback<gert::InferShapeContext> infer_shape;
    Callback<gert::InferDataTypeContext> infer_type;
    void* (*make_compile_info)() = nullptr;
    std::set<size_t> value_dependent_inputs;  ///< indices of the inputs whose values host code reads
    std::set<size_t> computed_shape_outputs;
    std::vector<std::pair<std::string, AttributeValue>> private_attributes;
};

OperatorImplementation& get_implementation(const std::string& type);

}  // namespace davsim

namespace gert {

enum class TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
public:
    using Self = OpImplRegisterV2;
    using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
    using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);
    using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
    using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);
    using KernelFunc = ge::graphStatus (*)(KernelContext*);
    using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
    using InferFormatFunc = ge::graphStatus (*)(InferFormatContext*);
    using InferSymbolKernelFunc = ge::graphStatus (*)(InferSymbolContext*);
    using GenSimplifiedKeyKernelFunc = ge::graphStatus (*)(TilingContext*, char*);
    using OpExecFunc = ge::graphStatus (*)(OpExecuteContext*);
    using OpExecPrepareFunc = ge::graphStatus (*)(OpExecutePrepareContext*);
    using OpExecLaunchFunc = ge::graphStatus (*)(OpExecuteLaunchContext*);
    using OpCalcParamKernelFunc = ge::graphStatus (*)(ExeResGenerationContext*);
    using OpGenTaskKernelFunc = ge::graphStatus (*)(const ExeResGenerationContext*, std::vector<std::vector<uint8_t>>&);
    using OP_CHECK_FUNC_V2 = ge::graphStatus (*)(const OpCheckContext*, ge::AscendString&);

    explicit OpImplRegisterV2(const char* type, davsim::RegistrationSite location = davsim::RegistrationSite::current())
        : implementation_(&davsim::get_implementation(type)), location_(location) {}

    Self& Tiling(TilingKernelFunc function, size_t /*most bytes*/ = 0) {
        return implementation_->tiling.register_function(function, location_), *this;
    }
    template <typename CompileInfo>
    Self& TilingParse(TilingParseFunc function) {
        if (implementation_->parse.function == nullptr)
            implementation_->make_compile_info = []() -> void* { return new CompileInfo(); };
        return implementation_->parse.register_function(function, location_), *this;
    }
    template <typename CompileInfo>
    Self& TilingParse(KernelFunc function) {
        return TilingParse<CompileInfo>(reinterpret_cast<TilingParseFunc>(function));
    }
    Self& InferShape(InferShapeKernelFunc function) {
        return implementation_->infer_shape.register_function(function, location_), *this;
    }
    Self& InferDataType(InferDataTypeKernelFunc function) {
        return implementation_->infer_type.register_function(function, location_), *this;
    }
    Self& InferOutDataTypeSameWithFirstInput() {
        return InferDataType([](InferDataTypeContext* context) {
            for (size_t i = 0; i < context->GetOutputsNum(); ++i)
                context->SetOutputDataType(i, context->GetInputDataType(0));
            return ge::GRAPH_SUCCESS;
        });
    }
    Self& InputsDataDependency(std::initializer_list<int32_t> inputs) {
        return implementation_->value_dependent_inputs.insert(inputs.begin(), inputs.end()), *this;
    }
    Self& TilingInputsDataDependency(std::initializer_list<int32_t> inputs,
                                     std::initializer_list<TilingPlacement> /*placements*/ = {}) {
        return InputsDataDependency(inputs);
    }
    Self& OutputShapeDependOnCompute(std::initializer_list<int32_t> outputs) {
        return implementation_->computed_shape_outputs.insert(outputs.begin(), outputs.end()), *this;
    }
    template <typename T = int64_t>
    Self& PrivateAttr(const char* name, const T& value = {}) {
        using Stored = std::conditional_t<std::is_integral_v<T> && !std::is_same_v<T, bool>, int64_t,
                                          std::conditional_t<std::is_array_v<T>, std::string, T>>;
        return implementation_->private_attributes.emplace_back(name, Stored(value)), *this;
    }

    // These registrations are for the graph compiler and for binary selection. They do not affect a launch.
    Self& InferShapeRange(InferShapeRangeKernelFunc /*function*/) { return *this; }
    Self& InferFormat(InferFormatFunc /*function*/) { return *this; }
    Self& InferSymbol(InferSymbolKernelFunc /*function*/) { return *this; }
    Self& GenSimplifiedKey(GenSimplifiedKeyKernelFunc /*function*/) { return *this; }
    Self& OpExecuteFunc(OpExecFunc /*function*/) { return *this; }
    Self& Op2StageExecuteFuncs(OpExecPrepareFunc /*prepare*/, OpExecLaunchFunc /*launch*/) { return *this; }
    Self& CalcOpParam(OpCalcParamKernelFunc /*function*/) { return *this; }
    Self& GenerateTask(OpGenTaskKernelFunc /*function*/) { return *this; }
    Self& CheckSupport(OP_CHECK_FUNC_V2 /*function*/) { return *this; }
    Self& OpSelectFormat(OP_CHECK_FUNC_V2 /*function*/) { return *this; }
    Self& GetOpSpecificInfo(OP_CHECK_FUNC_V2 /*function*/) { return *this; }
    template <typename Function>
    Self& ExceptionDumpParseFunc(Function /*function*/) {
        return *this;
    }
    Self& SetSupportPcieThrough() { return *this; }
    Self& NullableOutputs(std::initializer_list<int32_t> /*outputs*/) { return *this; }
    Self& HostInputs(std::initializer_list<int32_t> /*inputs*/) { return *this; }

private:
    davsim::OperatorImplementation* implementation_;
    davsim::RegistrationSite location_;
};

}  // namespace gert

#define DAVSIM_JOIN_NOW(a, b) a##b
#define DAVSIM_JOIN(a, b) DAVSIM_JOIN_NOW(a, b)
#define DAVSIM_UNIQUE(prefix) DAVSIM_JOIN(prefix, __COUNTER__)

// The variable's name encodes `role` and `type`, so that davsim can find an object file's registrations in its symbol
// table.
#define DAVSIM_REGISTER(role, type) \
    static ::gert::OpImplRegisterV2 DAVSIM_UNIQUE(davsim_##role##_##type##_) = ::gert::OpImplRegisterV2(#type)
#define IMPL_OP(type) DAVSIM_REGISTER(tiling, type)
#define IMPL_OP_OPTILING(type) IMPL_OP(type)
#define IMPL_OP_INFERSHAPE(type) DAVSIM_REGISTER(inference, type)
#define IMPL_OP_INFERSYMBOL(type) IMPL_OP_INFERSHAPE(type)
#define IMPL_OP_CT(type) DAVSIM_REGISTER(compile_time, type)
#define DEVICE_IMPL_OP_OPTILING(type) IMPL_OP(type##OnDevice)
