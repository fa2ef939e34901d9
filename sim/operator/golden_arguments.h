// Converts an operator call to the arguments of a case's Python functions.
#pragma once

#include "sim/operator/attributes.h"
#include "sim/operator/call.h"
#include "sim/runtime/reference/reference.h"

namespace davsim::operators {

/// The result points into the inputs of `call`. Its keyword arguments describe the outputs as far as they are resolved.
runtime::GoldenArguments make_golden_arguments(OperatorCall& call, const Attributes& attributes,
                                               const OperatorCase& operator_case);

}  // namespace davsim::operators
