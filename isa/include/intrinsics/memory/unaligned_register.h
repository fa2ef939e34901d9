// The register that buffers one 32-byte block for unaligned accesses: a load takes its first bytes from it, and a store
// leaves its last bytes in it. Both are resolved while the vector function is recorded.
#pragma once

#include "intrinsics/recording.h"

namespace davsim {

/// Counts a variable against the hardware's unaligned registers, from its first use to the end of its scope.
template <bool is_for_stores>
class UnalignedRegisterUse {
public:
    UnalignedRegisterUse() = default;
    /// A copy, such as an argument passed by value, is the same hardware register.
    UnalignedRegisterUse(const UnalignedRegisterUse& other) : is_used_(other.is_used_) {}
    UnalignedRegisterUse& operator=(const UnalignedRegisterUse& /*other*/) { return *this; }
    ~UnalignedRegisterUse() {
        if (count_ != nullptr && *count_ > 0) --*count_;
    }

    /// A warning only: the vendor's compiler may give one register to variables whose uses do not interleave.
    void mark_used() {
        if (is_used_) return;
        is_used_ = true;
        count_ = &davsim_get_registers()->unaligned_register_counts[is_for_stores];
        if (++*count_ == kMaxCount + 1)
            report_rule<rule::kBadParameterUnalignedRegisterCount>(
                *count_, is_for_stores ? "UnalignRegForStore" : "UnalignRegForLoad", kMaxCount);
    }

private:
    static constexpr int32_t kMaxCount = 4;
    bool is_used_ = false;
    int32_t* count_ = nullptr;
};

class UnalignedRegister {
public:
    UnalignedRegister() = default;
    /// The C API passes the register by value to the call that finishes a store, so a copy can write the buffered
    /// bytes on behalf of `other`.
    UnalignedRegister(const UnalignedRegister& other) : load_use_(other.load_use_), store_use_(other.store_use_) {
        copy_state(other);
        if (pending_count_ > 0) original_ = &other;
    }
    UnalignedRegister(UnalignedRegister&& other) noexcept : load_use_(other.load_use_), store_use_(other.store_use_) {
        take_state(other);
    }
    UnalignedRegister& operator=(UnalignedRegister other) {
        take_state(other);
        return *this;
    }
    ~UnalignedRegister() {
        if (original_ == nullptr) discard_pending_bytes(false);
    }

    void preload_block(uint64_t address) { first_block_ = last_block_ = get_block_index(address); }

    /// The next load may start `min_step` to `max_step` bytes after `address` without another `preload_block`.
    void load(Register& dst, uint64_t address, uint32_t width, uint32_t min_step, uint32_t max_step) {
        load_use_.mark_used();
        const uint32_t block = get_block_index(address);
        if (address % kBlockBytes != 0 && (block < first_block_ || block > last_block_)) {
            report_rule<rule::kBadParameterUnalignedLoad>();
        }
        dst.id =
            davsim_record_instruction(make_move_operation(Opcode::Load, width, Shuffle::Copy, Operation::kUnaligned),
                                      dst.id, kNoRegister, kNoRegister, kFullMask, address);
        first_block_ = get_block_index(address + min_step);
        last_block_ = get_block_index(address + (max_step < kVectorBytes ? max_step : kVectorBytes));
    }

    void store(uint64_t address, RegisterId src, uint32_t width, uint32_t byte_count) {
        store_use_.mark_used();
        if (byte_count > kVectorBytes) {
            report_rule<rule::kBadParameterUnalignedStoreSize>(byte_count);
            byte_count = kVectorBytes;
        }
        if (get_ub_offset(address) != end_offset_) discard_pending_bytes(address % kBlockBytes != 0);
        end_offset_ = get_ub_offset(address) + byte_count;
        const uint32_t written_bytes =
            byte_count > end_offset_ % kBlockBytes ? byte_count - end_offset_ % kBlockBytes : 0;
        if (written_bytes > 0) flush_pending_bytes(Operation::kPaired);
        davsim_record_effect(make_move_operation(Opcode::Store, width, Shuffle::Copy, Operation::kUnaligned), src,
                             kNoRegister, get_prefix_mask(width, written_bytes / width), address);
        if (written_bytes == byte_count) return;
        pending_[pending_count_++] = {record_shuffle(1, Shuffle::Copy, src), static_cast<uint16_t>(written_bytes),
                                      static_cast<uint16_t>(byte_count), address};
    }

    void finish_store(uint64_t address) {
        if (get_block_index(address) != end_offset_ / kBlockBytes) discard_pending_bytes(true);
        flush_pending_bytes(0);
    }

private:
    /// Bytes [`begin`, `end`) of the register `data`, whose byte 0 maps to `address`.
    struct PendingBytes {
        Register data;
        uint16_t begin;
        uint16_t end;
        uint64_t address;
    };

    static uint32_t get_block_index(uint64_t address) { return get_ub_offset(address) / kBlockBytes; }

    void copy_state(const UnalignedRegister& other) {
        first_block_ = other.first_block_;
        last_block_ = other.last_block_;
        end_offset_ = other.end_offset_;
        pending_count_ = other.pending_count_;
        for (uint32_t i = 0; i < pending_count_; ++i) {
            const PendingBytes& pending = other.pending_[i];
            pending_[i] = {record_shuffle(1, Shuffle::Copy, pending.data.id), pending.begin, pending.end,
                           pending.address};
        }
    }

    void take_state(UnalignedRegister& other) {
        copy_state(other);
        original_ = other.original_ == this ? nullptr : other.original_;
        other.pending_count_ = 0;
    }

    void clear_pending_bytes() {
        for (const UnalignedRegister* holder = this; holder != nullptr; holder = holder->original_)
            holder->pending_count_ = 0;
        original_ = nullptr;
    }

    void flush_pending_bytes(uint8_t flags) {
        for (uint32_t i = 0; i < pending_count_; ++i, flags = Operation::kPaired) {
            PendingBytes& pending = pending_[i];
            davsim_record_effect(
                make_move_operation(Opcode::StoreBlocks, 1, pending.begin, flags | Operation::kUnaligned, 1),
                pending.data.id, kNoRegister, get_prefix_mask(1, pending.end), pending.address);
            pending.data = Register();
        }
        clear_pending_bytes();
    }

    /// Reports buffered bytes that were not flushed. Dropping them is a warning, because they may be padding; writing
    /// them to another address is an error.
    void discard_pending_bytes(bool is_error) {
        if (pending_count_ == 0) return;
        clear_pending_bytes();
        if (is_error) report_rule<rule::kBadParameterUnalignedStoreMisplaced>(end_offset_);
        else report_rule<rule::kBadParameterUnalignedStoreIncomplete>(end_offset_);
    }

    UnalignedRegisterUse<false> load_use_;
    UnalignedRegisterUse<true> store_use_;
    uint32_t first_block_ = 1;
    uint32_t last_block_ = 0;
    uint32_t end_offset_ = 0;
    /// The register whose buffered bytes this one has copied, until they are written.
    const UnalignedRegister* original_ = nullptr;
    mutable uint32_t pending_count_ = 0;
    PendingBytes pending_[kBlockBytes];
};

}  // namespace davsim
