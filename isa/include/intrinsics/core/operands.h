// Decoding and checks of instruction operands. A build for the chip checks no field's range, and the Ascend C API
// reference does not define out-of-range behavior, so davsim reports the value and continues with it unchanged.
#pragma once

#include "davsim/language.h"
#include "davsim/rules.h"

namespace davsim {

/// Returns the `bit_count` bits of `config` that start at `first_bit`.
constexpr uint64_t extract_field(uint64_t config, uint32_t first_bit, uint32_t bit_count) {
    return config >> first_bit & ((1ULL << bit_count) - 1);
}

/// The top four bits of a GM pointer are an L2 cache hint, and not part of the address.
template <typename T>
uint64_t get_gm_address(T* pointer) {
    return extract_field(reinterpret_cast<uint64_t>(pointer), 0, 60);
}

/// Returns a UB pointer for `address`, which may have lost its buffer ID in a cast to 32 bits.
constexpr uint64_t restore_ub_pointer(uint64_t address) {
    return get_ub_buffer_id(address) != 0 ? address : make_ub_pointer(kAnonymousBuffer, get_ub_offset(address));
}

inline void require_range(const char* field, int64_t value, int64_t min_value, int64_t max_value,
                          bool is_error = true) {
    if (value >= min_value && value <= max_value) return;
    report_rule_as<rule::kBadParameterRange>(is_error, field, value, min_value, max_value);
}

inline void require_block_alignment(const char* operand, uint64_t pointer) {
    if (pointer % kBlockBytes == 0) return;
    report_rule<rule::kMisalignedOperand>(operand, get_ub_offset(pointer));
}

/// Checks an `address` that is not passed to an aligned load or store, which would check it.
inline void require_alignment(uint64_t address, uint32_t byte_count) {
    if (address % byte_count != 0) report_rule<rule::kMisalignedUbAddress>(get_ub_offset(address), byte_count);
}

template <typename T>
T read_scalar(uint64_t address, uint32_t kind = 0) {
    T value;
    __builtin_memcpy(&value, davsim_access(reinterpret_cast<void*>(address), sizeof(T), kind, nullptr), sizeof(T));
    return value;
}

template <typename T>
void write_scalar(uint64_t address, T value, uint32_t kind = 0) {
    __builtin_memcpy(davsim_access(reinterpret_cast<void*>(address), sizeof(T), kind | kWrites, nullptr), &value,
                     sizeof(T));
}

}  // namespace davsim
