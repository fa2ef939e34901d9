// An operator's definition: its inputs, outputs and attributes, and the SoCs that it is registered for.
#pragma once

#include <deque>
#include <optional>

#include "host_api/op_impl.h"

namespace ops {
class OpDef;
}

namespace davsim {

void add_definition(const char* type, ops::OpDef* (*factory)(const char* type), RegistrationSite location);

/// Returns the entry called `name`, adding it if it is missing. A deque keeps earlier references valid.
template <typename T>
T& get_or_add_entry(std::deque<T>& entries, const char* name) {
    for (T& entry : entries) {
        if (entry.name == name) return entry;
    }
    entries.emplace_back().name = name;
    return entries.back();
}

}  // namespace davsim

/// Declares a setting for the graph compiler or the aclnn wrapper, which has no effect on a launch.
#define DAVSIM_UNUSED_SETTING(Name)           \
    template <typename... Values>             \
    auto& Name(const Values&... /*values*/) { \
        return *this;                         \
    }

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE, INVALID_TYPE };
enum class DependScope { ALL, TILING, INVALID_SCOPE };
enum class FormatCheckOption { DEFAULT, STRICT, MAX };
enum class InitValueType { INIT_VALUE_UINT64_T, INIT_VALUE_DEFAULT = 0xff };
enum class ScalarType { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16, INVALID_DTYPE };
enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT, SECTION_MAX };
enum class HcclServerType { AICPU, AICORE, CCU, MAX };

struct ScalarVar {
    ScalarVar() = default;
    template <typename T>
    ScalarVar(ScalarType /*type*/, T number) : value(static_cast<double>(number)) {}
    double value = 0;
};

class OpParamDef {
public:
    OpParamDef& ParamType(Option value) { return option = value, *this; }
    OpParamDef& DataType(std::vector<ge::DataType> values) { return types = std::move(values), *this; }
    OpParamDef& DataTypeList(std::vector<ge::DataType> values) {
        return allows_any_type = true, DataType(std::move(values));
    }
    OpParamDef& Format(std::vector<ge::Format> values) { return formats = std::move(values), *this; }
    OpParamDef& FormatList(std::vector<ge::Format> values) { return Format(std::move(values)); }
    OpParamDef& ValueDepend(Option value, DependScope /*scope*/ = DependScope::ALL) {
        return is_value_dependent = value != IGNORE, *this;
    }
    OpParamDef& OutputShapeDependOnCompute() { return shape_is_computed = true, *this; }
    OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL) {
        if (what == FollowType::ALL || what == FollowType::DTYPE) type_source_input = input;
        if (what == FollowType::ALL || what == FollowType::SHAPE) shape_source_input = input;
        return *this;
    }
    OpParamDef& InitValue(uint64_t value) { return initial_value = static_cast<double>(value), *this; }
    OpParamDef& InitValue(const ScalarVar& value) { return initial_value = value.value, *this; }
    OpParamDef& InitValue(const std::vector<ScalarVar>& values) { return InitValue(values.at(0)); }

    OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>& /*formats*/) { return *this; }
    OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>& /*types*/) { return *this; }
    OpParamDef& FormatForBinQuery(const std::vector<ge::Format>& /*formats*/) { return *this; }
    DAVSIM_UNUSED_SETTING(AutoContiguous)
    DAVSIM_UNUSED_SETTING(IgnoreContiguous)
    DAVSIM_UNUSED_SETTING(Scalar)
    DAVSIM_UNUSED_SETTING(ScalarList)
    DAVSIM_UNUSED_SETTING(To)
    DAVSIM_UNUSED_SETTING(Version)
    DAVSIM_UNUSED_SETTING(Comment)

    std::string name;
    Option option = REQUIRED;
    /// The nth types of all tensors form the nth supported combination, unless `allows_any_type` is set.
    std::vector<ge::DataType> types;
    bool allows_any_type = false;
    std::vector<ge::Format> formats;
    bool is_value_dependent = false;
    bool shape_is_computed = false;
    std::string type_source_input;
    std::string shape_source_input;
    std::optional<double> initial_value;
};

class OpAttrDef {
public:
    OpAttrDef& AttrType(Option option) { return is_required = option == REQUIRED, *this; }
#define DAVSIM_ATTRIBUTE_TYPE(Name, ...)                       \
    OpAttrDef& Name() { return value = __VA_ARGS__(), *this; } \
    OpAttrDef& Name(const __VA_ARGS__& given) { return has_default = true, value = given, *this; }
    DAVSIM_ATTRIBUTE_TYPE(Bool, bool)
    DAVSIM_ATTRIBUTE_TYPE(Int, int64_t)
    DAVSIM_ATTRIBUTE_TYPE(Float, float)
    DAVSIM_ATTRIBUTE_TYPE(String, std::string)
    DAVSIM_ATTRIBUTE_TYPE(ListBool, std::vector<bool>)
    DAVSIM_ATTRIBUTE_TYPE(ListInt, std::vector<int64_t>)
    DAVSIM_ATTRIBUTE_TYPE(ListFloat, std::vector<float>)
    DAVSIM_ATTRIBUTE_TYPE(ListListInt, std::vector<std::vector<int64_t>>)
#undef DAVSIM_ATTRIBUTE_TYPE
    ge::AscendString GetName() const { return name.c_str(); }
    bool IsRequired() const { return is_required; }
    DAVSIM_UNUSED_SETTING(Version)
    DAVSIM_UNUSED_SETTING(Comment)

    std::string name;
    bool is_required = true;
    bool has_default = false;
    davsim::AttributeValue value;
};

/// The inputs and outputs of an operator. A SoC configuration may override them.
class OpTensors {
public:
    OpParamDef& Input(const char* name) { return davsim::get_or_add_entry(inputs, name); }
    OpParamDef& Output(const char* name) { return davsim::get_or_add_entry(outputs, name); }

    std::deque<OpParamDef> inputs;
    std::deque<OpParamDef> outputs;
};

class OpAICoreConfig : public OpTensors {
public:
    OpAICoreConfig() = default;
    explicit OpAICoreConfig(const char* /*soc*/) {}

    OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) { return settings[key] = value, *this; }
    DAVSIM_UNUSED_SETTING(DynamicCompileStaticFlag)
    DAVSIM_UNUSED_SETTING(DynamicFormatFlag)
    DAVSIM_UNUSED_SETTING(DynamicRankSupportFlag)
    DAVSIM_UNUSED_SETTING(DynamicShapeSupportFlag)
    DAVSIM_UNUSED_SETTING(NeedCheckSupportFlag)
    DAVSIM_UNUSED_SETTING(PrecisionReduceFlag)

    std::map<std::string, std::string> settings;
    davsim::RegistrationSite location;  ///< of the AddConfig call
};

class OpAICoreDef {
public:
    OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config = {},
                           davsim::RegistrationSite location = davsim::RegistrationSite::current()) {
        return (configs[soc] = config).location = location, *this;
    }
    OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function,
                           davsim::RegistrationSite location = davsim::RegistrationSite::current()) {
        return gert::OpImplRegisterV2(type.c_str(), location).Tiling(function), *this;
    }
    gert::OpImplRegisterV2::TilingKernelFunc GetTiling() const {
        return davsim::get_implementation(type).tiling.function;
    }
    using Check = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);
    OpAICoreDef& SetCheckSupport(Check function) { return check_support = function, *this; }
    Check GetCheckSupport() const { return check_support; }
    DAVSIM_UNUSED_SETTING(SetGenSimplifiedKey)
    DAVSIM_UNUSED_SETTING(SetOpSelectFormat)
    DAVSIM_UNUSED_SETTING(SetOpSupportInfo)
    DAVSIM_UNUSED_SETTING(SetOpSpecInfo)
    DAVSIM_UNUSED_SETTING(SetParamGeneralize)
    OpAICoreDef& LaunchWithZeroEleOutputTensors(bool is_launched) {
        return launches_with_empty_outputs = is_launched, *this;
    }

    std::string type;
    bool launches_with_empty_outputs = false;
    std::map<std::string, OpAICoreConfig> configs;
    Check check_support = nullptr;  ///< for the graph compiler
};

/// The settings of an operator's AI CPU or host CPU implementation, which davsim does not run.
class OpAICPUDef {
public:
    DAVSIM_UNUSED_SETTING(Engine)
    DAVSIM_UNUSED_SETTING(FlagPartial)
    DAVSIM_UNUSED_SETTING(ComputeCost)
    DAVSIM_UNUSED_SETTING(FlagAsync)
    DAVSIM_UNUSED_SETTING(OpKernelLib)
    DAVSIM_UNUSED_SETTING(KernelSo)
    DAVSIM_UNUSED_SETTING(FunctionName)
    DAVSIM_UNUSED_SETTING(UserDefined)
    DAVSIM_UNUSED_SETTING(ExtendCfgInfo)
};
class OpHostCPUDef : public OpAICPUDef {};

/// The settings for collective communication, which the aclnn wrapper reads.
class OpMC2Def {
public:
    OpMC2Def& HcclGroup(const char* /*name*/) { return *this; }
    OpMC2Def& HcclGroup(const std::vector<const char*>& /*names*/) { return *this; }
    void HcclServerType(ops::HcclServerType /*type*/, const char* /*soc*/ = nullptr) {}
};

class OpDef : public OpTensors {
public:
    explicit OpDef(const char* type) { core.type = type; }

    OpAttrDef& Attr(const char* name) { return davsim::get_or_add_entry(attributes, name); }
    OpAICoreDef& AICore() { return core; }
    OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function,
                         davsim::RegistrationSite location = davsim::RegistrationSite::current()) {
        return gert::OpImplRegisterV2(core.type.c_str(), location).InferShape(function), *this;
    }
    OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function,
                            davsim::RegistrationSite location = davsim::RegistrationSite::current()) {
        return gert::OpImplRegisterV2(core.type.c_str(), location).InferDataType(function), *this;
    }
    auto GetInferShape() const { return davsim::get_implementation(core.type).infer_shape.function; }
    auto GetInferDataType() const { return davsim::get_implementation(core.type).infer_type.function; }
    OpAICPUDef& AICPU() { return cpu_settings; }
    OpHostCPUDef& HostCPU() { return cpu_settings; }
    OpMC2Def& MC2() { return mc2_settings; }
    DAVSIM_UNUSED_SETTING(SetInferSymbol)
    DAVSIM_UNUSED_SETTING(SetInferShapeRange)
    DAVSIM_UNUSED_SETTING(FormatMatchMode)
    DAVSIM_UNUSED_SETTING(EnableFallBack)
    DAVSIM_UNUSED_SETTING(Comment)

    std::deque<OpAttrDef> attributes;
    OpAICoreDef core;
    OpHostCPUDef cpu_settings;
    OpMC2Def mc2_settings;
};

}  // namespace ops

namespace davsim {

/// A SoC configuration that REGISTER_OP_AICORE_CONFIG adds to an operator from outside its definition.
struct RegisteredConfig {
    std::string operator_type;
    const char* soc;
    ops::OpAICoreConfig (*make_config)();
    RegistrationSite location;
};

inline std::vector<RegisteredConfig>& get_registered_configs() {
    static std::vector<RegisteredConfig> configs;
    return configs;
}

template <typename Definition>
ops::OpDef* make_definition(const char* type) {
    ops::OpDef* const definition = new Definition(type);
    for (const RegisteredConfig& config : get_registered_configs()) {
        if (config.operator_type == type) definition->core.AddConfig(config.soc, config.make_config(), config.location);
    }
    return definition;
}

}  // namespace davsim

#undef DAVSIM_UNUSED_SETTING

#define OP_ADD(Type, ...)                                          \
    static const bool DAVSIM_UNIQUE(davsim_definition_##Type##_) = \
        (::davsim::add_definition(#Type, ::davsim::make_definition<Type>, {__FILE__, __LINE__}), true)

#define REGISTER_OP_AICORE_CONFIG(Type, soc, ...)         \
    static const bool DAVSIM_UNIQUE(davsim_configured_) = \
        (::davsim::get_registered_configs().push_back({#Type, #soc, __VA_ARGS__, {__FILE__, __LINE__}}), true)

namespace optiling {

/// The type of the graph compiler's query callbacks, which a definition may register.
using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);

using PARAM_GENERALIZE_FUNC = ge::graphStatus (*)(const ge::Operator&, const ge::AscendString&, ge::AscendString&);

struct OpCheckFuncHelper {
    OpCheckFuncHelper(const ge::AscendString& /*type*/, PARAM_GENERALIZE_FUNC /*function*/) {}
    OpCheckFuncHelper(const ge::AscendString& /*check*/, const ge::AscendString& /*type*/, OP_CHECK_FUNC /*function*/) {
    }
};

}  // namespace optiling

#define FUNC_CHECK_SUPPORTED "check_supported"
#define FUNC_OP_SELECT_FORMAT "op_select_format"
#define FUNC_GET_OP_SUPPORT_INFO "get_op_support_info"
#define FUNC_GET_SPECIFIC_INFO "get_op_specific_info"
