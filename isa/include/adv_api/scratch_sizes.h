// The number of scratch bytes that the vendor's calls write. davsim's calls poison that many bytes, and the host
// helpers request them.
#pragma once

#include "adv_api/configs.h"

namespace davsim::library {

constexpr uint32_t round_up(uint32_t count, uint32_t unit) { return (count + unit - 1) / unit * unit; }

constexpr uint32_t compute_sort_scratch_bytes(uint32_t count, uint32_t value_bytes, uint32_t index_bytes,
                                              bool reuses_source, AscendC::SortType type, bool has_src_index,
                                              bool has_dst_index) {
    if (type == AscendC::SortType::MERGE_SORT) return 8 * count;
    const bool generates_indices = has_dst_index && !has_src_index;
    uint32_t bytes_per_element = generates_indices ? 5 : 7;
    if (value_bytes > 1) {
        bytes_per_element = generates_indices ? 11 : 7;
        if (!reuses_source) bytes_per_element += value_bytes + (has_src_index ? index_bytes : 0);
    }
    return round_up(count, 32) * bytes_per_element + 512;
}

constexpr uint32_t compute_merge_top_k_scratch_bytes(uint32_t inner, uint32_t outer, bool has_indices,
                                                     AscendC::TopKMode mode) {
    const uint32_t index_bytes = has_indices ? 0 : 4;
    return mode == AscendC::TopKMode::TOPK_NORMAL ? inner * (16 + index_bytes) : inner * outer * (8 + index_bytes);
}

/// Excludes the scratch memory of the optional final sort.
constexpr uint32_t compute_radix_top_k_scratch_bytes(uint32_t inner, uint32_t value_bytes) {
    return value_bytes * (value_bytes == 8 && inner < 256 ? 256 : inner) + (inner < 128 ? 512 : 4 * inner);
}

}  // namespace davsim::library
