// Host-side tensor types, and the sources of their values.
#pragma once

#include <span>
#include <variant>

#include "isa/dtype.h"
#include "sim/support/json_file.h"

namespace davsim::runtime {

using Shape = std::vector<int64_t>;

struct TensorType {
    DType dtype = DType::F32;
    Shape shape;

    /// Throws BadInput, with `error_prefix` at the start of the message, if a dimension is negative or the count
    /// exceeds 2^38.
    uint64_t get_element_count(std::string_view error_prefix = "") const;
    uint64_t get_byte_count() const;
    /// Example: "float16[32,4096]".
    std::string to_string() const;
    bool operator==(const TensorType&) const = default;
};

/// Describes how to generate a tensor. The values are written directly to their destination, which avoids a copy.
struct TensorSource {
    struct RandomRange {
        double low;
        double high;
        bool has_kit_distribution = false;
        std::vector<double> extra_values = {};  ///< only for the test kit's distribution
    };

    TensorType type;
    /// No contents, seeded random values, a file, or literal bytes.
    std::variant<std::monostate, RandomRange, fs::path, std::vector<uint8_t>> contents;

    /// Reads the key `file`, or `dtype` with `shape`, `range` or `values`. Without `file`, `range` or `values`, the
    /// tensor has no contents.
    static TensorSource from_json(const support::JsonValue& json);
    /// `type` is required for a raw .bin file. A .npy file must match it, if it is given.
    static TensorSource from_file(const fs::path& file, const std::optional<TensorType>& type);
    static RandomRange get_default_range(DType dtype);

    bool has_contents() const { return contents.index() != 0; }
    /// `name` is hashed into `seed`, so that different tensors get different random values.
    void write_values(uint8_t* bytes, uint64_t seed, std::string_view name) const;
};

/// Whether the shapes differ only in dimensions of size 1, or in adjacent dimensions that one of them merges.
/// [4,16] is compatible with [64] and [2,2,16], but not with [16,4].
bool is_reshape_compatible(const Shape& first, const Shape& second);
/// Converts the numbers of a tensor of `type` to `target_dtype`, rounding to nearest even.
std::vector<uint8_t> convert_bytes(std::vector<uint8_t> bytes, const TensorType& type, DType target_dtype);

/// Replaces an alias such as "fp16" with NumPy's name. Any other `name` is returned unchanged.
std::string normalize_dtype_name(const std::string& name);
/// A value of a `range`: a number, "inf", "-inf" or "nan".
double parse_range_value(const support::JsonValue& json);
DType parse_dtype(const support::JsonValue& json);
/// Stores the number `json` in `bytes` as `dtype`. Throws BadInput if an integer type cannot represent it.
void store_number(uint8_t* bytes, DType dtype, const support::JsonValue& json);

}  // namespace davsim::runtime
