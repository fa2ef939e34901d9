// The masks with IDs below `kFirstWritable`. UpdateMask and CreateMask only select one, so they record no instruction.
#pragma once

#include "isa/byte_set.h"

namespace davsim {

struct ConstantMasks {
    /// One extra row, because a cast reads past the end of its mask.
    alignas(64) uint8_t bytes[kFirstWritable + 1][kVectorBytes];
    ByteSet bits[kFirstWritable];
    /// Indexed by mask and log2 of the element width: the number of selected bytes if they form a prefix, else -1.
    int16_t leading_bytes[kFirstWritable][4];

    int get_leading_bytes(RegisterId mask, uint32_t width) const {
        return mask < kFirstWritable ? leading_bytes[mask][std::countr_zero(width)] : -1;
    }
    bool is_full(RegisterId mask, uint32_t width) const { return get_leading_bytes(mask, width) == kVectorBytes; }
};

const ConstantMasks& get_constant_masks();

}  // namespace davsim
