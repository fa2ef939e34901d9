// The graph engine's plain types: statuses, element types, formats and strings.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "host_api/type_lists.h"

#define GE_FUNC_VISIBILITY
#define GE_FUNC_HOST_VISIBILITY
#define GE_FUNC_DEV_VISIBILITY
#define ATTRIBUTED_DEPRECATED(replacement)
#define VAR_UNUSED __attribute__((unused))

using UINT32 = unsigned int;

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;
using vector_bit_t = std::vector<bool>;
using graphStatus = uint32_t;
using Status = uint32_t;

constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_NOT_CHANGED = 1343242304;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus GRAPH_NODE_WITHOUT_CONST_INPUT = 50331648;
constexpr graphStatus GRAPH_NODE_NEED_REPASS = 50331647;
constexpr graphStatus GRAPH_INVALID_IR_DEF = 50331646;
constexpr graphStatus OP_WITHOUT_IR_DATATYPE_INFER_RULE = 50331645;
constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331644;
constexpr graphStatus GRAPH_MEM_OPERATE_FAILED = 50331539;
constexpr graphStatus GRAPH_NULL_PTR = 50331538;
constexpr graphStatus GRAPH_MEMCPY_FAILED = 50331537;
constexpr graphStatus GRAPH_MEMSET_FAILED = 50331536;
constexpr graphStatus GRAPH_MATH_CAL_FAILED = 50331429;
constexpr graphStatus GRAPH_ADD_OVERFLOW = 50331428;
constexpr graphStatus GRAPH_MUL_OVERFLOW = 50331427;
constexpr graphStatus GRAPH_RoundUp_Overflow = 50331426;
constexpr Status SUCCESS = 0;
constexpr Status FAILED = 0xFFFFFFFF;

constexpr int64_t SHAPE_RANGE_LOWER_LIMIT = 0;
constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;
inline const std::vector<int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM};
inline const std::vector<int64_t> UNKNOWN_RANK = {UNKNOWN_DIM_NUM};
inline const std::vector<int64_t> DUMMY_SHAPE = {-3};

// The underlying types are fixed because host code casts values outside the enumerators' range in constant expressions.
#define DAVSIM_ENUMERATOR(name, number, ...) name = number,
enum DataType : int32_t { DAVSIM_DATA_TYPES(DAVSIM_ENUMERATOR) };
#undef DAVSIM_ENUMERATOR
#define DAVSIM_ENUMERATOR(name, number) name = number,
enum Format : int32_t { DAVSIM_FORMATS(DAVSIM_ENUMERATOR) };
#undef DAVSIM_ENUMERATOR

enum UnknowShapeOpType { DEPEND_IN_SHAPE = 1, DEPEND_CONST_VALUE, DEPEND_SHAPE_RANGE, DEPEND_COMPUTE };
enum Placement { kPlacementHost, kPlacementDevice, kPlacementEnd };

struct StringHead {
    int64_t addr;
    int64_t len;
};

constexpr uint32_t kBitNumOfOneByte = 8;
constexpr uint32_t kBitThreeBytes = 24;
/// The size of a sub-byte type is encoded as this offset plus its bit width.
constexpr int32_t kDataTypeSizeBitOffset = 1000;

constexpr int GetSizeByDataType(DataType type) {
#define DAVSIM_SIZE(name, number, bits) \
    if (type == name && bits > 0) return bits % 8 == 0 ? bits / 8 : kDataTypeSizeBitOffset + bits;
    DAVSIM_DATA_TYPES(DAVSIM_SIZE)
#undef DAVSIM_SIZE
    return -1;
}

constexpr int64_t GetSizeInBytes(int64_t count, DataType type) {
    const int size = GetSizeByDataType(type);
    if (count < 0 || size < 0) return -1;
    return size > kDataTypeSizeBitOffset ? (count * (size - kDataTypeSizeBitOffset) + 7) / 8 : count * size;
}

// Bits 0-7 of `format` are the primary format, bits 8-23 the subformat, and bits 24-27 are log2(C0) + 1.
constexpr int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
constexpr int32_t GetSubFormat(int32_t format) { return (format & 0xffff00) >> 8; }
constexpr int32_t GetC0Format(int32_t format) { return (format >> 24) & 0xf; }
constexpr bool HasSubFormat(int32_t format) { return GetSubFormat(format) > 0; }
constexpr bool HasC0Format(int32_t format) { return GetC0Format(format) > 0; }
constexpr int64_t GetC0Value(int32_t format) { return HasC0Format(format) ? 1 << (GetC0Format(format) - 1) : -1; }
constexpr int32_t GetFormatFromSub(int32_t primary, int32_t sub) { return (primary & 0xff) | (sub & 0xffff) << 8; }
constexpr int32_t GetFormatFromC0(int32_t format, int32_t c0) { return (format & 0xffffff) | (c0 & 0xf) << 24; }
constexpr int32_t GetFormatFromSubAndC0(int32_t primary, int32_t sub, int32_t c0) {
    return GetFormatFromC0(GetFormatFromSub(primary, sub), c0);
}

inline const char* GetFormatName(Format format) {
#define DAVSIM_NAME(name, number) \
    if (format == name) return &#name[sizeof "FORMAT"];
    DAVSIM_FORMATS(DAVSIM_NAME)
#undef DAVSIM_NAME
    return "UNKNOWN";
}

template <typename A, typename B, typename Result>
bool AddOverflow(A a, B b, Result& result) {
    return __builtin_add_overflow(a, b, &result);
}

template <typename A, typename B, typename Result>
bool MulOverflow(A a, B b, Result& result) {
    return __builtin_mul_overflow(a, b, &result);
}

template <typename Target>
class IntegerChecker {
public:
    /// Returns whether `Target` can represent `value`.
    template <typename Source>
    static bool Compat(Source value) {
        Target result;
        return !__builtin_add_overflow(value, 0, &result);
    }
};

class AscendString {
public:
    AscendString() = default;
    AscendString(const char* text) : text_(text == nullptr ? "" : text) {}
    AscendString(const char* text, size_t length) : text_(text, length) {}

    const char* GetString() const { return text_.c_str(); }
    size_t GetLength() const { return text_.size(); }
    bool operator==(const AscendString& other) const { return text_ == other.text_; }
    bool operator!=(const AscendString& other) const { return text_ != other.text_; }
    bool operator<(const AscendString& other) const { return text_ < other.text_; }
    bool operator>(const AscendString& other) const { return text_ > other.text_; }
    bool operator<=(const AscendString& other) const { return text_ <= other.text_; }
    bool operator>=(const AscendString& other) const { return text_ >= other.text_; }
    size_t Find(const AscendString& substring) const { return text_.find(substring.text_); }
    size_t Hash() const { return std::hash<std::string>()(text_); }

private:
    std::string text_;
};

class TypeUtils {
public:
    static std::string DataTypeToSerialString(DataType type) {
#define DAVSIM_NAME(name, number, bits) \
    if (type == name) return type == DT_BF16 ? "DT_BFLOAT16" : #name;
        DAVSIM_DATA_TYPES(DAVSIM_NAME)
#undef DAVSIM_NAME
        return "UNDEFINED";
    }
    static std::string FormatToSerialString(Format format) { return GetFormatName(format); }
    static AscendString DataTypeToAscendString(DataType type) { return DataTypeToSerialString(type).c_str(); }
    static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }
    static DataType SerialStringToDataType(const std::string& name) {
        for (int32_t type = 0; type < DT_MAX; ++type) {
            if (GetSizeByDataType(DataType(type)) > 0 || type == DT_STRING || type == DT_STRING_REF) {
                if (DataTypeToSerialString(DataType(type)) == name) return DataType(type);
            }
        }
        return DT_UNDEFINED;
    }
    static Format SerialStringToFormat(const std::string& name) {
        for (int32_t format = 0; format < FORMAT_END; ++format) {
            if (GetFormatName(Format(format)) == name) return Format(format);
        }
        return FORMAT_RESERVED;
    }
    static DataType AscendStringToDataType(const AscendString& name) {
        return SerialStringToDataType(name.GetString());
    }
    static Format AscendStringToFormat(const AscendString& name) { return SerialStringToFormat(name.GetString()); }
    static Format DataFormatToFormat(const std::string& name);
    static Format DataFormatToFormat(const AscendString& name);
    static bool GetDataTypeLength(DataType type, uint32_t& length) {
        if (GetSizeByDataType(type) > 0) length = GetSizeByDataType(type);
        return GetSizeByDataType(type) > 0;
    }
};

/// The shape type of the scratch size helpers of the high-level API.
class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

    size_t GetDimNum() const { return dims_.size(); }
    int64_t GetDim(size_t index) const { return index < dims_.size() ? dims_[index] : 0; }
    std::vector<int64_t> GetDims() const { return dims_; }
    graphStatus SetDim(size_t index, int64_t value) {
        if (index < dims_.size()) dims_[index] = value;
        return index < dims_.size() ? GRAPH_SUCCESS : GRAPH_FAILED;
    }
    int64_t GetShapeSize() const {
        int64_t size = dims_.empty() ? 0 : 1;
        for (const int64_t dim : dims_) size = dim < 0 || size < 0 ? UNKNOWN_DIM : size * dim;
        return size;
    }

private:
    std::vector<int64_t> dims_;
};

// The graph compiler passes these classes to an operator's support checks, which davsim compiles and never calls. A
// method without a definition ends the run with exit status 3.

class TensorDesc {
public:
    TensorDesc();
    explicit TensorDesc(Shape shape, Format format = FORMAT_ND, DataType type = DT_FLOAT);

    void Update(const Shape& shape, Format format = FORMAT_ND, DataType type = DT_FLOAT);
    DataType GetDataType() const;
    void SetDataType(DataType type);
    DataType GetOriginDataType() const;
    void SetOriginDataType(DataType type);
    Format GetFormat() const;
    void SetFormat(Format format);
    Format GetOriginFormat() const;
    void SetOriginFormat(Format format);
    Shape GetShape() const;
    void SetShape(const Shape& shape);
    Shape GetOriginShape() const;
    void SetOriginShape(const Shape& shape);
    graphStatus SetUnknownDimNumShape();
    graphStatus GetShapeRange(std::vector<std::pair<int64_t, int64_t>>& range) const;
    graphStatus SetShapeRange(const std::vector<std::pair<int64_t, int64_t>>& range);
    std::string GetName() const;
    graphStatus GetName(AscendString& name) const;
    void SetName(const std::string& name);
    int64_t GetSize() const;
    void SetSize(int64_t size);
    int64_t GetRealDimCnt() const;
    void SetRealDimCnt(int64_t dim_count);
    Placement GetPlacement() const;
    void SetPlacement(Placement placement);
    bool GetConstData(uint8_t** data, size_t& size) const;
};

class Operator {
public:
    TensorDesc GetInputDesc(uint32_t index) const;
    TensorDesc GetOutputDesc(uint32_t index) const;
    TensorDesc GetInputDesc(const std::string& name) const;
    TensorDesc GetOutputDesc(const std::string& name) const;
    TensorDesc GetInputDescByName(const char* name) const;
    TensorDesc GetOutputDescByName(const char* name) const;
    TensorDesc GetDynamicInputDesc(const std::string& name, uint32_t index) const;
    TensorDesc GetDynamicOutputDesc(const std::string& name, uint32_t index) const;
    graphStatus TryGetInputDesc(const std::string& name, TensorDesc& description) const;
    graphStatus UpdateInputDesc(const std::string& name, const TensorDesc& description);
    graphStatus UpdateOutputDesc(const std::string& name, const TensorDesc& description);
    int32_t GetDynamicInputNum(const std::string& name) const;
    int32_t GetDynamicOutputNum(const std::string& name) const;
    size_t GetInputsSize() const;
    size_t GetOutputsSize() const;
    bool IsEmpty() const;
    std::string GetName() const;
    std::string GetOpType() const;
    graphStatus GetName(AscendString& name) const;
    graphStatus GetOpType(AscendString& type) const;
    /// `value` is a ge::Tensor. That class is not declared here, because it makes `Tensor` ambiguous in a source that
    /// uses both the ge and gert namespaces.
    template <typename Value>
    graphStatus GetInputConstData(const std::string& name, Value& value) const {
        return get_value(name, &value);
    }
    template <typename Value>
    graphStatus GetAttr(const std::string& name, Value& value) const {
        return get_value(name, &value);
    }

private:
    graphStatus get_value(const std::string& name, void* value) const;
};

}  // namespace ge

template <>
struct std::hash<ge::AscendString> {
    size_t operator()(const ge::AscendString& text) const { return text.Hash(); }
};
