// The types with which the drop-in headers describe vector operations to davsim.
#pragma once

#include <cstdint>

namespace davsim {

constexpr uint32_t kVectorBytes = 256;
constexpr uint32_t kBlockBytes = 32;

enum class DType : uint8_t {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    BF16,
    F32,
    F64,
    F8E4M3,
    F8E5M2,
    F8E8M0,
    F8E6M2,
    HiF8,
    F4E2M1x2,
    F4E1M2x2,
    I4x2,
    Complex32,
    Complex64,
    // Element pairs: the wide side of a cast to or from one byte of a 4-bit type.
    F16x2,
    BF16x2,
    I16x2,
    HiF4x2,     ///< two HiF4 elements, which have the codes of F4E1M2x2
    HiF4Scale,  ///< the scale of 64 HiF4 elements: an F8E6M2 byte, then 8 and 16 one-bit exponents
};
constexpr unsigned kDTypeCount = static_cast<unsigned>(DType::HiF4Scale) + 1;

constexpr uint32_t get_element_size(DType type) {
    constexpr uint8_t kSizes[kDTypeCount] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8, 1,
                                             1, 1, 1, 1, 1, 1, 1, 4, 8, 4, 4, 4, 1, 4};
    return kSizes[static_cast<unsigned>(type)];
}

constexpr bool is_four_bits(DType type) {
    return (type >= DType::F4E2M1x2 && type <= DType::I4x2) || type == DType::HiF4x2;
}

/// Returns the lane type of the `type` side of a cast between `type` and `other`.
constexpr DType get_cast_lane_type(DType type, DType other) {
    if (!is_four_bits(other) || get_element_size(type) != 2) return type;
    if (type == DType::I16) return DType::I16x2;
    return type == DType::F16 ? DType::F16x2 : DType::BF16x2;
}

constexpr DType get_unsigned_type(uint32_t byte_count) {
    if (byte_count <= 2) return byte_count == 1 ? DType::U8 : DType::U16;
    return byte_count == 4 ? DType::U32 : DType::U64;
}

enum class Opcode : uint8_t {
#define DAVSIM_OPCODE(name, ...) name,
#include "davsim/opcodes.def"
};

/// Element rearrangements, shared by loads, stores, register moves and mask moves. The source is two registers, or 512
/// consecutive bytes of UB.
enum class Shuffle : uint8_t {
    Copy,
    First,           ///< element 0 in every lane
    Last,            ///< the last element in every lane
    Block,           ///< the first 32 bytes, eight times
    ElementToBlock,  ///< element i fills block i
    Duplicate,       ///< each element of the low half, twice
    Even,
    Odd,
    ZipLow,
    ZipHigh,
    WidenLow,  ///< zero-extends half of the elements; the type is the narrow one
    WidenHigh,
    Widen4,
    NarrowLow,  ///< keeps the low half of each element; the type is the wide one
    NarrowHigh,
    Narrow4,
    UpperHalf,  ///< moves the upper 128 bytes down
};
constexpr unsigned kShuffleCount = static_cast<unsigned>(Shuffle::UpperHalf) + 1;

enum class Rounding : uint8_t { NearestEven, Floor, Ceil, NearestAway, Truncate, Odd, Hybrid };

/// The group of lanes that a reduction combines into one result.
enum class Group : uint8_t { Register, Block, Pair };

/// A register instruction without its operands.
struct Operation {
    enum Flag : uint8_t {
        kMerging = 1,          ///< masked-off lanes keep the destination's value
        kScalar = 2,           ///< the second source is the scalar operand, broadcast to every lane
        kUnaligned = 4,        ///< the address needs only the element's alignment
        kKeepSubnormals = 8,   ///< for instructions that otherwise flush subnormals to zero
        kSaturate = 16,        ///< the cast's own saturation mode; the control register may override it
        kPaired = 32,          ///< forms a single hardware instruction with the previous one
        kNewDestination = 64,  ///< set by the recorder: the destination register was newly allocated
        kWraps = 128,          ///< integers wrap regardless of the control register
        // These reuse bits that their instructions do not otherwise have.
        kFlushSubnormals = kWraps,  ///< a floating-point instruction flushes them whatever the build's options say
        kUniqueInCall = kSaturate,  ///< the indices of all Scatter instructions in the tensor call must be distinct
    };

    Opcode code;
    DType type;
    uint8_t variant = 0;  ///< a Shuffle, Rounding or Group, by opcode
    uint8_t flags = 0;
    uint32_t detail = 0;  ///< see opcodes.def
};

/// A cast's layout is the index of the narrow element within each wide lane, or this value if the narrow elements are
/// contiguous from byte 0.
constexpr uint32_t kDenseLayout = 0xff;
constexpr uint32_t encode_cast_detail(DType from, uint32_t layout) {
    return static_cast<uint32_t>(from) | layout << 8U;
}

/// Vector and mask registers share one ID space. A mask stores one byte, 0 or 0xff, for each hardware mask bit.
using RegisterId = uint16_t;
constexpr RegisterId kNoRegister = 0;         ///< never written, so its lanes are undefined
constexpr RegisterId kFirstWritable = 512;    ///< IDs below this are constant masks
constexpr RegisterId kCompareRegister = 512;  ///< CMPMASK, one bit per lane in its first bytes
constexpr RegisterId kFirstScratch = 516;     ///< for the expansion of tensor calls
constexpr RegisterId kFirstAllocated = 532;
constexpr RegisterId kRegisterCount = 4096;

/// Returns the constant mask that selects the first `get_lane_count` elements of `width` bytes.
constexpr RegisterId get_prefix_mask(uint32_t width, uint64_t lane_count) {
    constexpr uint16_t kBase[9] = {0, 1, 258, 0, 387, 0, 0, 0, 452};
    const uint32_t max_lane_count = kVectorBytes / width;
    return static_cast<RegisterId>(kBase[width] + (lane_count < max_lane_count ? lane_count : max_lane_count));
}
constexpr RegisterId kFullMask = get_prefix_mask(1, kVectorBytes);

/// Returns the constant mask that selects every `period`-th element of `width` bytes. `period` is 3 or 4.
constexpr RegisterId get_periodic_mask(uint32_t width, uint32_t period) {
    return static_cast<RegisterId>(485 + 2 * __builtin_ctz(width) + period - 3);
}

/// Which elements a tensor call covers: a count, or repeats under a mask.
struct Extent {
    enum Kind : uint32_t {
        kCount,      ///< mask[0] elements
        kLanes,      ///< the first mask[0] lanes of each repeat
        kBits,       ///< the lanes whose bits are set in `mask`
        kMaskState,  ///< the mask that SetVectorMask has set
    };
    Kind kind;
    uint32_t repeat_count;
    uint64_t mask[4];
};

struct TensorOperand {
    enum Role : uint8_t {
        kAbsent,
        kTensor,
        kScalar,       ///< `address` holds the value's bits
        kScalarInUb,   ///< the first element is broadcast to every lane
        kBitPerLane,   ///< a comparison result or selector whose bits are contiguous across repeats
        kSameBits,     ///< a selector whose first bits are reused for every repeat
        kCompareMask,  ///< the CMPMASK register
    };
    uint64_t address = 0;
    Role role = kAbsent;
    DType type = DType::U8;
    uint16_t block_stride = 1;
    int32_t repeat_stride = -1;  ///< in blocks; negative if the repeats are contiguous
};

/// An element-wise call on tensors. The first step reads the sources, and each later step reads the previous step's
/// result.
struct TensorCall {
    TensorOperand dst, a, b, selector;
    Extent extent;
    uint64_t step_count;
    Operation steps[3];
};

}  // namespace davsim
