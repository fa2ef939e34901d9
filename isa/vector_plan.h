// The execution plan of a vector function, built once and reused for every call. Most instructions become one call of a
// lane function. Plain loads and stores are eliminated: the lane function accesses UB directly.
#pragma once

#include <span>
#include <vector>

#include "isa/lanes/lanes.h"
#include "isa/register_op.h"

namespace davsim {

/// A byte address in UB, the register file or the constant masks. The top bits select the region.
using VectorAddress = uint32_t;
constexpr VectorAddress kRegionBytes = 1U << 30U;
constexpr VectorAddress kRegisterFile = kRegionBytes;
constexpr VectorAddress kConstantMasks = 2 * kRegionBytes;

struct VectorPlan {
    /// The number of loop iterations that a step executes at once, if there is no loop-carried dependence.
    static constexpr uint32_t kBatchSize = 8;

    /// After the architectural registers, the register file holds a poison value, broadcast scalars, and per-iteration
    /// temporaries.
    static constexpr RegisterId kPoisonRegister = kRegisterCount;
    static constexpr RegisterId kFirstSplat = kPoisonRegister + 1;
    static constexpr uint32_t kSplatCount = 16;
    static constexpr RegisterId kFirstTemporary = kFirstSplat + kSplatCount;
    static constexpr uint32_t kTemporaryCount = 32;
    static constexpr RegisterId kRegisterFileEnd = kFirstTemporary + kTemporaryCount * kBatchSize;

    static constexpr VectorAddress get_register_address(RegisterId id) {
        return id < kFirstWritable ? kConstantMasks + id * kVectorBytes
                                   : kRegisterFile + (id - kFirstWritable) * kVectorBytes;
    }

    /// The addresses of a step's operands, followed by indices into the call's instructions, scalars and trace.
    enum Field : uint8_t {
        kDst,
        kA,
        kB,
        kOld,
        kMask,
        kAddressFieldCount,
        kOp = kAddressFieldCount,
        kScalar,
        kTrace,
        kFieldCount
    };
    using Fields = std::array<uint32_t, kFieldCount>;
    /// Returns the operand addresses of `op` without load or store forwarding.
    static Fields get_operand_addresses(const RegisterOp& op);

    /// If both functions are null, the instruction is interpreted.
    struct Action {
        LaneFunction lane_function = nullptr;
        ShuffleFunction shuffle = nullptr;
        uint8_t splat_width = 0;    ///< if not 0, `b` is a broadcast of the step's scalar, with this element width
        bool logs_mask = false;     ///< the mask is appended to the trace before the lane function runs
        bool may_alias_ub = false;  ///< it may access UB at addresses other than its operands'
        bool operator==(const Action&) const = default;
    };
    struct Step {
        Action action;
        Fields first;
        Fields iteration_stride = {};
        Fields batch_stride = {};
    };
    /// Straight-line code is a loop with one iteration.
    struct Loop {
        std::vector<Step> body;
        uint32_t iteration_count = 1;
        uint32_t batch_size = 1;
    };

    VectorPlan(std::span<const RegisterOp> ops, const LaneTable& lanes, uint32_t ub_bytes, uint64_t control);
    bool is_valid_for(uint64_t control) const;

    std::vector<Loop> loops;
    uint32_t trace_word_count = 0;
    uint64_t modes;
};

/// Finds the loops in the unrolled `steps`, and batches their iterations where that cannot change a result.
std::vector<VectorPlan::Loop> reroll_loops(std::span<const VectorPlan::Step> steps);

}  // namespace davsim
