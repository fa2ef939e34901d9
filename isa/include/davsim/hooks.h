// The fast paths of the most frequently called hooks. They are small enough to be inlined into kernel loops.
#pragma once

#include "davsim/abi.h"

namespace davsim {

inline AccessCacheEntry& get_access_cache_entry(const SourceLocation* site, uint32_t kind) {
    const uintptr_t site_index = reinterpret_cast<uintptr_t>(site) / sizeof(SourceLocation);
    return davsim_context.access_cache[(site_index + (kind & kWrites) * (KernelContext::kAccessCacheSize / 2)) %
                                       KernelContext::kAccessCacheSize];
}

/// Packs `kind` and `byte_count` into the bits above `site`, since host addresses are below 2^47.
inline uint64_t make_access_cache_key(const SourceLocation* site, uint32_t kind, uint64_t byte_count) {
    return reinterpret_cast<uint64_t>(site) +
           ((kind << 6U |
             (byte_count < AccessCacheEntry::kAccessByteLimit ? byte_count : AccessCacheEntry::kAccessByteLimit))
            << 47U);
}

inline bool is_on_stack(const void* address) {
    return reinterpret_cast<uintptr_t>(address) - davsim_context.stack_low < davsim_context.stack_bytes;
}

/// Equivalent to `davsim_access`. Calls `slow_path` unless the access hits the inline access cache.
template <auto slow_path>
[[gnu::always_inline]] inline void* access_via_cache(void* address, uint64_t byte_count, uint32_t kind,
                                                     const SourceLocation* site) {
    if (site == nullptr) site = davsim_context.site;
    AccessCacheEntry& entry = get_access_cache_entry(site, kind);
    const auto address_value = reinterpret_cast<uint64_t>(address);
    if (__builtin_expect(entry.next_address != address_value ||
                             entry.key != make_access_cache_key(site, kind, byte_count) || entry.remaining_count == 0,
                         0))
        return slow_path(address, byte_count, kind, site);
    auto* const host_address = reinterpret_cast<char*>(address_value + entry.host_offset);
    --entry.remaining_count;
    entry.next_address = address_value + entry.stride;
    // One SIMT thread's stride is too large for the hardware prefetcher to predict that later threads access the
    // adjacent bytes.
    __builtin_prefetch(host_address + 128, 0, 2);
    return host_address;
}

}  // namespace davsim

/// Records one register instruction and returns its destination ID, which is newly allocated unless `dst` is writable.
inline davsim::RegisterId davsim_record_instruction(davsim::Operation operation, davsim::RegisterId dst,
                                                    davsim::RegisterId a, davsim::RegisterId b, davsim::RegisterId mask,
                                                    uint64_t operand, bool has_result = true) {
    davsim::InstructionBuffer& buffer = davsim_context.instruction_buffer;
    uint64_t* const words = buffer.next;
    if ((operation.flags & davsim::Operation::kScalar) != 0) {
        const uint64_t index = buffer.scalar_count++;
        buffer.scalars[index] = operand;
        operand = index;
    }
    buffer.next = words + 4;
    const bool is_full = words + 4 == buffer.limit;
    const uint64_t site = reinterpret_cast<uint64_t>(davsim_context.site) & buffer.site_mask;
    words[0] = __builtin_bit_cast(uint64_t, operation);
    words[1] = dst | uint64_t{a} << 16U | uint64_t{b} << 32U | uint64_t{mask} << 48U;
    words[2] = operand;
    words[3] = site;
    const bool needs_register = has_result && dst < davsim::kFirstWritable;
    return __builtin_expect(is_full || needs_register, 0) ? davsim_grow_instruction_buffer(needs_register) : dst;
}

inline void davsim_record_effect(davsim::Operation operation, davsim::RegisterId a, davsim::RegisterId b,
                                 davsim::RegisterId mask, uint64_t address) {
    davsim_record_instruction(operation, davsim::kNoRegister, a, b, mask, address, false);
}
