// Sorting and merging of 8-byte records, each with a score in the low half and an index in the high half. No register
// instruction sorts, so these intrinsics wait until the V pipe reaches them, then access UB directly.
#pragma once

#include <initializer_list>

#include "intrinsics/core/operands.h"
#include "intrinsics/recording.h"

namespace davsim {

constexpr uint32_t kRecordBytes = 8;
constexpr uint32_t kSortedPerCycle = 2;

/// An array in host memory, which the checkers do not track.
template <typename T>
class HostArray {
public:
    explicit HostArray(uint32_t count) : data_(new T[count]()), count_(count) {}
    /// Copies `count` elements from UB at `address`, as the V pipe sees them at this point of the vector function.
    HostArray(uint64_t address, uint32_t count) : HostArray(count) {
        __builtin_memcpy(data_, access_ub(address, 0), get_byte_count());
    }
    ~HostArray() { delete[] data_; }
    HostArray(const HostArray&) = delete;

    void store(uint64_t address) const { __builtin_memcpy(access_ub(address, 1), data_, get_byte_count()); }
    T& operator[](uint32_t index) const { return data_[index]; }

private:
    uint64_t get_byte_count() const { return uint64_t{count_} * sizeof(T); }
    void* access_ub(uint64_t address, uint32_t is_write) const {
        return davsim_access(reinterpret_cast<void*>(restore_ub_pointer(address)), get_byte_count(), is_write, nullptr);
    }

    T* data_;
    uint32_t count_;
};

/// Records `cycles` dummy instructions to model the time that the work takes on the chip.
inline void add_cycle_cost(uint32_t cycles) {
    for (uint32_t i = 0; i < cycles; ++i)
        record_to_new_register(make_move_operation(Opcode::Splat, 4, 0, Operation::kScalar), kNoRegister);
}

/// Returns a key for the total order of `value`: -0 before +0, and NaNs at either end according to their sign.
template <typename T>
uint64_t make_total_order_key(T value) {
    constexpr uint64_t kSign = 1ULL << (8 * sizeof(T) - 1);
    const uint64_t bits = get_bits(value);
    if constexpr (!std::is_integral_v<T>) return (bits & kSign) != 0 ? bits ^ (2 * kSign - 1) : bits | kSign;
    else return std::is_signed_v<T> ? bits ^ kSign : bits;
}

/// Returns a key for the sort unit's order: NaNs first, then descending values. -0 and +0 are assumed to be equal.
template <typename T>
uint64_t make_descending_key(T value) {
    return value != value ? 0 : ~make_total_order_key(value == 0 ? T{} : value);
}

template <typename T>
uint64_t make_record_key(uint64_t record) {
    return make_descending_key(
        __builtin_bit_cast(T, static_cast<std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>>(record)));
}

/// Sorts each group of 32 scores, and writes one record for each score.
template <typename T>
void sort_groups(uint64_t dst, uint64_t score_address, uint64_t index_address, uint32_t group_count) {
    for (const uint64_t address : {dst, score_address, index_address}) require_alignment(address, kBlockBytes);
    const VectorScope scope(true);
    const uint32_t count = 32 * group_count;
    const HostArray<T> scores(score_address, count);
    const HostArray<uint32_t> indices(index_address, count);
    const HostArray<uint64_t> records(count);
    for (uint32_t first = 0; first < count; first += 32) {
        uint64_t keys[32];
        uint32_t sorted_indices[32];
        for (uint32_t i = 0; i < 32; ++i) keys[i] = make_descending_key(scores[first + i]);
        davsim_sort_indices(keys, 32, sorted_indices);
        for (uint32_t i = 0; i < 32; ++i)
            records[first + i] =
                uint64_t{indices[first + sorted_indices[i]]} << 32U | get_bits(scores[first + sorted_indices[i]]);
    }
    add_cycle_cost(count / kSortedPerCycle);
    records.store(dst);
}

/// Merges the sorted lists whose bits are set in `valid_lists`. Each repeat advances by their total length.
template <typename T>
void merge_lists(uint64_t dst, const uint64_t (&list_addresses)[4], const uint16_t (&list_lengths)[4],
                 uint32_t valid_lists, bool stops_when_exhausted, uint32_t repeat_count) {
    uint32_t lengths[4], total_count = 0;
    for (uint32_t list = 0; list < 4; total_count += lengths[list++]) {
        lengths[list] = (valid_lists >> list & 1) != 0 ? list_lengths[list] : 0;
        if (lengths[list] > 0) require_alignment(list_addresses[list], kRecordBytes);
    }
    require_alignment(dst, kBlockBytes);
    const VectorScope scope(true);
    uint16_t* const consumed_counts = davsim_get_registers()->merged_counts;
    for (uint32_t repeat = 0; repeat < repeat_count; ++repeat) {
        const uint32_t byte_offset = repeat * total_count * kRecordBytes;
        const auto read_list = [&](uint32_t list) {
            return HostArray<uint64_t>(list_addresses[list] + byte_offset, lengths[list]);
        };
        const HostArray<uint64_t> lists[] = {read_list(0), read_list(1), read_list(2), read_list(3)},
                                  merged(total_count);
        const auto get_head_key = [&](uint32_t list) { return make_record_key<T>(lists[list][consumed_counts[list]]); };
        consumed_counts[0] = consumed_counts[1] = consumed_counts[2] = consumed_counts[3] = 0;
        uint32_t count = 0;
        while (count < total_count) {
            int best_list = -1;
            for (uint32_t list = 0; list < 4; ++list) {
                if (consumed_counts[list] < lengths[list] &&
                    (best_list < 0 || get_head_key(list) < get_head_key(best_list)))
                    best_list = list;
            }
            merged[count++] = lists[best_list][consumed_counts[best_list]++];
            if (stops_when_exhausted && consumed_counts[best_list] == lengths[best_list]) break;
        }
        add_cycle_cost(count / kSortedPerCycle);
        const HostArray<uint64_t> result(count);
        for (uint32_t i = 0; i < count; ++i) result[i] = merged[i];
        result.store(dst + byte_offset);
    }
}

}  // namespace davsim

template <typename T>
void vbitsort(__ubuf__ T* dst, __ubuf__ T* scores, __ubuf__ uint32_t* indices, uint8_t repeat) {
    DAVSIM_REQUIRE_TYPE(vbitsort, T, half, float);
    using davsim::get_address;
    davsim::sort_groups<T>(get_address(dst), get_address(scores), get_address(indices), repeat);
}

/// The top byte of `config` is the repeat count.
template <typename T>
void vbs(__ubuf__ T* dst, __ubuf__ T* scores, __ubuf__ uint32_t* indices, uint64_t config) {
    vbitsort(dst, scores, indices, config >> 56U);
}

/// `lists` needs an element only for each bit of `valid_lists`.
template <typename T>
void vmrgsort4(__ubuf__ T* dst, __ubuf__ T* const* lists, uint8_t repeat, uint16_t length0, uint16_t length1,
               uint16_t length2, uint16_t length3, bool stops_when_exhausted, uint8_t valid_lists) {
    DAVSIM_REQUIRE_TYPE(vmrgsort4, T, half, float);
    uint64_t addresses[4] = {};
    for (uint32_t i = 0; i < 4; ++i) {
        if ((valid_lists >> i & 1) != 0) addresses[i] = davsim::get_address(lists[i]);
    }
    davsim::merge_lists<T>(davsim::get_address(dst), addresses, {length0, length1, length2, length3}, valid_lists,
                           stops_when_exhausted, repeat);
}

/// `lengths` has 16 bits for each list.
template <typename T>
void vmrgsort4(__ubuf__ T* dst, __ubuf__ T* const* lists, uint64_t lengths, uint64_t config) {
    using davsim::extract_field;
    vmrgsort4(dst, lists, extract_field(config, 0, 8), lengths, lengths >> 16U, lengths >> 32U, lengths >> 48U,
              extract_field(config, 12, 1), extract_field(config, 8, 4));
}

/// Returns the number of records that the last merge consumed from each list, in 16 bits each.
inline int64_t get_vms4_sr() { return __builtin_bit_cast(int64_t, davsim_get_registers()->merged_counts); }
