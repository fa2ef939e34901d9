// Executes register instructions. Masking, merging and layouts are implemented here, around the lane functions.
#pragma once

#include <memory>
#include <new>
#include <span>
#include <vector>

#include "isa/constant_masks.h"
#include "isa/lanes/lanes.h"
#include "isa/prefetcher.h"
#include "isa/register_op.h"
#include "isa/unified_buffer.h"
#include "isa/vector_plan.h"

namespace davsim {

class VectorUnit {
public:
    /// The values that an instruction captured from the scalar unit when it was issued.
    struct Arguments {
        std::span<const uint64_t> scalars;
        uint64_t control = ControlRegisters{}.control;
    };

    /// A Scatter has stored different values to one element, of which the chip keeps any one.
    struct ScatterConflict {
        const SourceLocation* site;  ///< null inside a tensor call
        uint64_t address;
    };

    explicit VectorUnit(UnifiedBuffer ub, const LaneTable& functions = get_lane_table());

    /// Overwrites the reserved registers with the poison value, to remove the state of earlier kernels.
    void reset();
    void execute_ops(std::span<const RegisterOp> ops, Arguments arguments, Trace& trace);
    /// The fast overload. `plan` must be built for `ops` and the modes in `arguments`, and `trace` must be empty.
    void execute_ops(std::span<const RegisterOp> ops, const VectorPlan& plan, Arguments arguments, Trace& trace,
                     Prefetcher& prefetcher);
    VectorPlan make_plan(std::span<const RegisterOp> ops, uint64_t control) const {
        return {ops, lanes_, ub_.size, control};
    }
    /// Ends a call, which may have been executed in parts. Its conflicts are available until the next one ends.
    void finish_call();
    std::span<const ScatterConflict> get_scatter_conflicts() const { return finished_conflicts_; }
    void write_register(RegisterId id, const uint8_t* bytes) {
        std::memcpy(get_register_data(id), bytes, kVectorBytes);
    }
    const uint8_t* read_register(RegisterId id) const {
        return id < kFirstWritable ? masks_.bytes[id] : get_register_data(id);
    }

private:
    struct alignas(64) Vector {
        uint8_t bytes[kVectorBytes];
    };

    struct Operands {
        uint8_t* dst;
        const uint8_t* a;
        const uint8_t* b;
        const uint8_t* old;  ///< the previous value of the destination
        const uint8_t* mask;
    };

    uint8_t* get_register_data(RegisterId id) const { return registers_[id - kFirstWritable].bytes; }
    uint8_t* get_host_address(VectorAddress address) const {
        return regions_[address / kRegionBytes] + address % kRegionBytes;
    }
    ByteSet get_mask_bits(const RegisterOp& op, const Operands& operands) const {
        return op.mask < kFirstWritable ? masks_.bits[op.mask] : lanes_.pack_mask(operands.mask);
    }
    void copy_vector(uint8_t* dst, const Vector& value) const {
        lanes_.get_shuffle_function(Shuffle::Copy, 1)(dst, value.bytes, nullptr);
    }
    void log_mask(const uint8_t* mask, uint64_t* trace) const { new (trace) ByteSet(lanes_.pack_mask(mask)); }

    void broadcast_scalar(VectorAddress splat, uint64_t bits, uint32_t width);
    void execute_iterations(const VectorPlan::Step& step, uint32_t batch, uint32_t iteration_count,
                            std::span<const RegisterOp> ops, const Arguments& arguments, uint64_t* trace);
    void interpret_op(const RegisterOp& op, const Operands& operands, const Arguments& arguments, uint64_t* trace);
    template <typename Compute>
    void execute_masked_op(const RegisterOp& op, const Operands& operands, uint32_t width, uint32_t mask_offset,
                           Compute compute);
    void execute_lanewise(const RegisterOp& op, const Operands& operands, const Arguments& arguments);
    void execute_cast(const RegisterOp& op, const Operands& operands, uint64_t control);
    void clamp_halves(const RegisterOp& op, uint64_t control, uint8_t* result) const;
    void execute_reduce(const RegisterOp& op, const Operands& operands, uint64_t control);
    void execute_count(const RegisterOp& op, const Operands& operands);
    void execute_permute(const RegisterOp& op, const Operands& operands);
    void convert_bits_to_mask(const RegisterOp& op, uint8_t* dst, const uint8_t* bits);
    void convert_mask_to_bits(const RegisterOp& op, const Operands& operands);
    void execute_store(const RegisterOp& op, const Operands& operands);
    IndexedAddressing make_gather_addressing(const RegisterOp& op, const Operands& operands) const;
    void execute_gather(const RegisterOp& op, const Operands& operands);
    void execute_scatter(const RegisterOp& op, const Operands& operands);
    void verify_scattered_elements(const SourceLocation* site);

    struct ScatteredElement {
        uint64_t address;
        uint64_t bits;
        uint32_t byte_count;
    };

    UnifiedBuffer ub_;
    const LaneTable& lanes_;
    const ConstantMasks& masks_ = get_constant_masks();
    std::unique_ptr<Vector[]> registers_;
    std::array<uint8_t*, 3> regions_;
    Vector zero_ = {};
    /// The scalar bits and the element width that each splat register holds.
    std::array<std::pair<uint64_t, uint32_t>, VectorPlan::kSplatCount> splats_{};
    std::vector<ScatteredElement> scattered_elements_;  ///< not yet verified
    std::vector<ScatterConflict> pending_conflicts_;
    std::vector<ScatterConflict> finished_conflicts_;
};

}  // namespace davsim
