// Shadow memory for one core's UB: an undefined bit for each byte, and an origin for each 32-byte block.
#pragma once

#include "sim/checkers/taint_origin.h"

namespace davsim::checkers {

/// An index into a core's table of origins.
using OriginId = uint32_t;

/// The undefined bytes of a register. Masks disable lanes from the top, so the origin of the lowest byte represents all
/// of them.
struct Taint {
    ByteSet bytes;
    OriginId origin = 0;

    Taint operator&(const ByteSet& mask) const { return {bytes & mask, origin}; }
    Taint operator|(const Taint& other) const {
        if (origin == other.origin || !other.bytes.any()) return {bytes | other.bytes, origin};
        return {bytes | other.bytes, other.bytes.find_next(0) < bytes.find_next(0) ? other.origin : origin};
    }
};

class UbShadow {
public:
    explicit UbShadow(const machine::CoreView& core);

    bool is_within_buffer(uint64_t pointer, uint64_t byte_count) const;
    /// Whether every byte lies within the pointer's buffer and is defined.
    bool is_clean(uint64_t pointer, uint64_t byte_count) const;
    bool is_clean(const Access& access) const;
    /// `byte_count` must be at most one vector.
    Taint read_taint(uint64_t pointer, uint32_t byte_count, const InstructionInfo& reader);
    void mark_defined(uint64_t pointer, uint64_t byte_count);
    void mark_defined(const ByteMap& pattern);
    void mark_undefined(uint64_t pointer, uint64_t byte_count, OriginId origin);
    void write_taint(uint64_t pointer, const ByteSet& written, const Taint& taint, const InstructionInfo& writer);

    OriginId intern_ub_origin(TaintOrigin::Cause cause, const InstructionInfo& instruction_info, uint64_t pointer);
    OriginId intern_gm_origin(TaintOrigin::Cause cause, const InstructionInfo& instruction_info,
                              const machine::Allocation& allocation);
    OriginId import_origin(const machine::UndefinedRanges::OriginPointer& source);
    const TaintOrigin& get_origin(OriginId id) const { return *get_taint_origin(origins_[id]); }

private:
    static constexpr OriginId kNeverWritten = 0;

    template <typename Visit>
    void for_each_word(uint64_t pointer, uint64_t byte_count, Visit visit) const;
    template <typename Visit>
    void for_each_word(const ByteMap& pattern, Visit visit) const;
    /// Returns the bytes of the vector at `pointer` that are outside its buffer.
    ByteSet get_out_of_bounds_bytes(uint64_t pointer) const;
    ByteSet get_undefined_bytes(uint32_t offset) const;

    const machine::CoreView& core_;
    uint32_t size_;
    std::vector<uint64_t> undefined_;
    std::vector<OriginId> block_origins_;
    std::vector<machine::UndefinedRanges::OriginPointer> origins_{1};
    std::map<std::tuple<TaintOrigin::Cause, const SourceLocation*, MemorySpace, uint32_t>, OriginId> origin_ids_;
    std::map<const TaintOrigin*, OriginId> imported_ids_;
};

}  // namespace davsim::checkers
