// One call of an operator: a case's tensors, matched to the operator's definition.
#pragma once

#include "host_api/op_def.h"
#include "sim/operator/element_types.h"
#include "sim/operator/operator_case.h"
#include "sim/runtime/output.h"

namespace davsim::operators {

/// Exception thrown when the operator rejects the input.
struct InputRejected {
    diagnostics::Finding finding;
};

struct CallTensor {
    std::string name;  ///< "x", or "x[0]" in a list
    std::optional<support::JsonValue> json;
    /// If the case omits an output's `dtype` or `shape`, inference sets it.
    std::optional<ge::DataType> dtype;
    std::optional<runtime::Shape> shape;
    ge::Format format = ge::FORMAT_ND;
    /// The framework's format and shape, before conversion to the device layout.
    std::optional<ge::Format> origin_format = {};
    std::optional<runtime::Shape> origin_shape = {};
    runtime::TensorSource source = {};  ///< inputs only; has the storage type
    /// Outputs only: the name of the input tensor that shares this tensor's memory, or empty.
    std::string aliased_input_name = {};

    runtime::TensorType get_storage_type() const { return compute_storage_type(*dtype, *shape); }
};

/// An input or output of the operator definition. `tensors` is empty if the operand is absent.
struct Operand {
    const ops::OpParamDef* definition;
    std::vector<CallTensor> tensors;

    const std::string& get_name() const { return definition->name; }
    bool is_list() const { return definition->option == ops::DYNAMIC; }
};

struct OperatorCall {
    /// Throws BadInput if `operator_case` does not match `definition`.
    OperatorCall(const ops::OpDef& definition, const OperatorCase& operator_case);
    /// Creates a call in which every tensor is present, with its first supported type and no shape.
    explicit OperatorCall(const ops::OpDef& definition);

    /// Returns the operands to compare with the reference: `outputs`, followed by `modified_inputs`.
    std::vector<Operand> get_result_operands() const;
    /// Returns null if no input is called `name`. An output with the name of an input is that input, modified in place.
    const Operand* find_input_by_name(std::string_view name) const;
    /// Assigns a type to each untyped output, from the first type combination in the definition that matches all typed
    /// operands. If none matches, throws InputRejected; for a row of a case table, appends to `notes` instead.
    void resolve_output_types(std::vector<std::string>& notes);

    std::string type;
    bool is_table_row = false;
    bool is_deterministic = false;
    std::vector<Operand> inputs;
    std::vector<Operand> outputs;
    /// Inputs that the kernel modifies in place and that have no corresponding output. They are compared with the
    /// reference, but are not passed as additional kernel arguments.
    std::vector<Operand> modified_inputs;

private:
    void add_output(const ops::OpParamDef& definition, const std::optional<support::JsonValue>& entry);
    void add_modified_input(const support::JsonValue& entry);
    /// Returns the input operand and tensor at `index`, the value of an output's `aliased_input_name` key.
    std::pair<const Operand*, const CallTensor*> find_input_by_index(const support::JsonValue& index) const;
};

/// Whether `operator_case` specifies the type and shape of every output.
bool has_explicit_outputs(const OperatorCase& operator_case);

}  // namespace davsim::operators
