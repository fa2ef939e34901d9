#pragma once

#include "davsim/abi.h"

namespace davsim {

/// One core's UB. The checkers report out-of-bounds accesses; this class only keeps them from corrupting host memory.
template <typename Byte>
struct BasicUnifiedBuffer {
    /// The allocation extends this many bytes past `size`. Out-of-bounds accesses are redirected there.
    static constexpr uint32_t kPaddingBytes = 4 * kVectorBytes;

    Byte* data;
    uint32_t size;

    /// The result is valid for accesses of up to two vectors.
    Byte* get_host_address(uint64_t pointer) const {
        return data + (get_ub_offset(pointer) < size ? get_ub_offset(pointer) : size);
    }
    bool contains(uint64_t pointer, uint64_t length) const { return get_ub_offset(pointer) + length <= size; }
    BasicUnifiedBuffer<const uint8_t> as_const() const { return {data, size}; }
};

using UnifiedBuffer = BasicUnifiedBuffer<uint8_t>;
using ConstUnifiedBuffer = BasicUnifiedBuffer<const uint8_t>;

}  // namespace davsim
