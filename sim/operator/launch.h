// Passes arguments to an operator's kernel in the vendor runtime's layout, launches it and publishes its outputs.
#pragma once

#include "sim/operator/call.h"
#include "sim/operator/tiling.h"

namespace davsim::operators {

/// `outputs` has one entry for each tensor of `call.get_result_operands()`, in the same order.
void launch_operator(const fs::path& module, const std::string& function_name, const OperatorCall& call,
                     const Tiling& tiling, std::vector<runtime::Output> outputs, runtime::Device& device,
                     const runtime::Options& options);

}  // namespace davsim::operators
