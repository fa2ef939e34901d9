// Completes a row of a case table from the operator's definition.
#pragma once

#include "host_api/op_def.h"
#include "sim/operator/operator_case.h"

namespace davsim::operators {

/// If `operator_case` is a table row, returns it with these additions: its attributes under the names in `definition`,
/// the types of inputs that support only one type, and the values of inputs that are given as attributes. Any other
/// case is returned unchanged.
OperatorCase complete_table_row(OperatorCase operator_case, const ops::OpDef& definition);

}  // namespace davsim::operators
