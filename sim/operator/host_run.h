// Runs an operator's own shape inference and tiling on a call.
#pragma once

#include "sim/operator/attributes.h"
#include "sim/operator/call.h"
#include "sim/operator/tiling.h"

namespace davsim::operators {

/// Exception thrown when host code crashes or produces an invalid result.
struct HostFault {
    diagnostics::Finding finding;
};

/// `infer_outputs` and `run_tiling` throw InputRejected or HostFault on failure.
class HostRunner {
public:
    /// Faults after which host code can continue are added to `findings`.
    HostRunner(OperatorCall& call, const Attributes& attributes, const OperatorImplementation& implementation,
               const runtime::Options& options, std::vector<diagnostics::Finding>& findings);

    /// Resolves the type and shape of each output. Appends any assumptions to `notes`.
    void infer_outputs(std::vector<std::string>& notes);
    Tiling run_tiling();

private:
    void describe_operands(const std::vector<Operand>& operands, NodeOperands& anchors);
    void check_tiling_buffer();
    template <typename Context>
    void run_hook(const OperatorImplementation::Callback<Context>& hook, const diagnostics::Message& stage);
    template <typename Visitor>
    void for_each_output(Visitor visitor);

    OperatorCall& call_;
    const OperatorImplementation& implementation_;
    const runtime::Options& options_;
    std::vector<diagnostics::Finding>& findings_;
    OperatorNode node_;
    std::deque<std::vector<uint8_t>> input_buffers_;
};

}  // namespace davsim::operators
