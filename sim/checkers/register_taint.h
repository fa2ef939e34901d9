// Propagates undefined bytes through the registers of a vector function, one instruction at a time.
#pragma once

#include <functional>

#include "sim/checkers/ub_shadow.h"

namespace davsim::checkers {

/// Whether any instruction in `ops` reads a register that was never written.
bool reads_unwritten_register(std::span<const RegisterOp> ops);

class RegisterTaintTracker {
public:
    enum class UseKind : uint8_t { Index, ScalarLoad };
    using ReportCallback = std::function<void(UseKind use, const InstructionInfo& instruction_info, OriginId origin)>;

    RegisterTaintTracker(UbShadow& ub, ReportCallback report) : ub_(ub), report_(std::move(report)) {}

    /// Propagates taint through `ops`, and applies their stores to the UB shadow memory.
    void propagate_function(const Instruction& instruction, std::span<const RegisterOp> ops);
    /// CMPMASK is the one register that carries a value from one call to the next.
    bool is_clean() const { return registers_.empty() || !registers_.front().bytes.any(); }

private:
    /// Fast path: most instructions have only defined inputs, even in a function that reads some undefined bytes.
    bool has_clean_result(const RegisterOp& op) const;
    void propagate_op(const RegisterOp& op, const ByteSet& mask, const uint8_t* indices);
    Taint get_taint(RegisterId id) const;
    Taint read_source_taint(RegisterId id);
    Taint read_destination_taint(const RegisterOp& op) {
        return read_source_taint(op.has_flag(Operation::kNewDestination) ? kNoRegister : op.dst);
    }
    void set_taint(const RegisterOp& op, const Taint& taint);
    void set_masked_taint(const RegisterOp& op, const Taint& result, const ByteSet& selected, uint32_t width);
    Taint compute_lanewise_taint(const RegisterOp& op);
    Taint compute_shuffle_taint(const RegisterOp& op);
    void propagate_cast(const RegisterOp& op, const ByteSet& mask);
    Taint compute_reduce_taint(const RegisterOp& op, const ByteSet& selected);
    Taint compute_count_taint(const RegisterOp& op, const ByteSet& selected);
    Taint compute_permute_taint(const RegisterOp& op, const ByteSet& mask, const uint8_t* indices);
    void propagate_gather_scatter(const RegisterOp& op, const ByteSet& mask, const uint8_t* indices);

    UbShadow& ub_;
    ReportCallback report_;
    InstructionInfo instruction_info_;
    std::vector<Taint> registers_;
};

}  // namespace davsim::checkers
