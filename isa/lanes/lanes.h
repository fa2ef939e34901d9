// The computation of each instruction, on whole registers and without masks. Each function is written once and compiled
// for every SIMD target; all targets produce identical bits.
#pragma once

#include <bit>

#include "isa/byte_set.h"
#include "isa/opcodes.h"

namespace davsim {

/// The iteration count of a loop, and the stride in bytes of each operand between iterations.
struct LoopStrides {
    uint32_t count = 1;
    int32_t dst = 0;
    int32_t a = 0;
    int32_t b = 0;
    int32_t c = 0;
};

/// Computes one instruction on whole registers. `dst` may alias a source.
class LaneFunction {
public:
    using Pointer = void (*)(uint8_t* dst, const uint8_t* a, const uint8_t* b, const uint8_t* c,
                             const LoopStrides& strides);

    constexpr LaneFunction(Pointer pointer = nullptr) : pointer_(pointer) {}
    void operator()(uint8_t* dst, const uint8_t* a, const uint8_t* b, const uint8_t* c,
                    const LoopStrides& strides = kSingleIteration) const {
        pointer_(dst, a, b, c, strides);
    }
    bool operator==(const LaneFunction&) const = default;

private:
    static constexpr LoopStrides kSingleIteration = {};
    Pointer pointer_;
};

using ShuffleFunction = void (*)(uint8_t* dst, const uint8_t* a, const uint8_t* b);

struct Conversion {
    DType from;
    DType to;
    Rounding rounding = Rounding::NearestEven;
    bool saturate = false;
    bool round_to_integer = false;
    bool float8_keeps_nan = false;  ///< even when saturating
};

/// A gather or scatter accesses each element at offset `start + index * step`, clamped to `limit`.
struct IndexedAddressing {
    const uint8_t* indices;
    uint32_t index_bytes;
    uint32_t start;
    uint32_t step;
    uint32_t element_bytes;
    uint32_t limit;
};
using IndexedFunction = void (*)(uint8_t* dst, const uint8_t* src, const uint8_t* mask, IndexedAddressing addressing);
/// Reduces adjacent lanes pairwise until each group of `get_group_bytes` bytes has become one lane. The remaining lanes
/// of `dst` are zeroed.
using ReduceFunction = void (*)(uint8_t* dst, const uint8_t* src, uint32_t group_bytes);

struct LaneTable {
    /// Indexed by opcode, type and variant. In the alternate variant (1), floats keep subnormals and integers saturate.
    /// Select takes its mask as the third source.
    LaneFunction arithmetic[kOpcodes.size()][kDTypeCount][2];
    ReduceFunction reductions[3][kDTypeCount];  ///< indexed by the opcode's offset from ReduceSum
    ShuffleFunction shuffles[kShuffleCount][4];
    std::array<IndexedFunction, 4> gathers;  ///< indexed by log2 of the lane width
    std::array<IndexedFunction, 4> scatters;
    std::array<ShuffleFunction, 4> lookups;       ///< the second source holds the indices
    std::array<ShuffleFunction, 4> compressions;  ///< the second source is the mask
    void (*splats[4])(uint8_t* dst, uint64_t bits);
    ByteSet (*pack_mask)(const uint8_t* mask);
    /// Converts `count` (at most 256) contiguous elements; 4-bit elements are packed two per byte. Throws Unsupported
    /// if the type pair is not modeled.
    void (*convert_elements)(uint8_t* dst, const uint8_t* src, uint32_t count, Conversion conversion);
    /// Returns a function that converts one register and zeroes the rest of `dst`, or null if the type pair has no fast
    /// path.
    ShuffleFunction (*find_fast_cast)(Conversion conversion);

    LaneFunction find_function(Opcode opcode, DType type, bool use_alternate) const {
        return arithmetic[static_cast<size_t>(opcode)][static_cast<size_t>(type)][use_alternate ? 1 : 0];
    }
    /// Throws Unsupported if `opcode` is not modeled for `type`.
    LaneFunction get_function(Opcode opcode, DType type, bool use_alternate = false) const {
        const LaneFunction found = find_function(opcode, type, use_alternate);
        if (found == nullptr) throw_unsupported(opcode, type);
        return found;
    }
    ReduceFunction get_reduce_function(Opcode opcode, DType type) const {
        const ReduceFunction found =
            reductions[static_cast<size_t>(opcode) - static_cast<size_t>(Opcode::ReduceSum)][static_cast<size_t>(type)];
        if (found == nullptr) throw_unsupported(opcode, type);
        return found;
    }
    LaneFunction get_select_function(uint32_t width) const {
        return get_function(Opcode::Select, get_unsigned_type(width));
    }
    ShuffleFunction get_shuffle_function(Shuffle kind, uint32_t width) const {
        return shuffles[static_cast<size_t>(kind)][std::countr_zero(width)];
    }
    void fill_register(uint8_t* dst, uint32_t width, uint64_t bits) const {
        splats[std::countr_zero(width)](dst, bits);
    }

private:
    [[noreturn]] static void throw_unsupported(Opcode opcode, DType type);
};

/// Builds the function table for the best SIMD target that Highway currently enables.
LaneTable make_lane_table();
const LaneTable& get_lane_table();

void add_arithmetic(LaneTable& table);
void add_shuffles(LaneTable& table);
void add_gathers(LaneTable& table);
void add_conversions(LaneTable& table);

}  // namespace davsim
