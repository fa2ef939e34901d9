// One request to the Python server: encodes a call's tensors and keywords, and decodes the reply.
#pragma once

#include "sim/runtime/output.h"
#include "sim/runtime/reference/function_source.h"

namespace davsim::runtime {

/// The arguments of a golden or an input generator.
struct GoldenArguments {
    struct Input {
        std::string name;
        /// Empty if the input is absent. Random values must be those that `fill` gives for the name of each tensor.
        std::vector<std::pair<std::string, TensorSource*>> tensors;
        bool is_list = false;
    };

    std::string name;  ///< of the operator or kernel
    std::vector<Input> inputs;
    std::vector<Output*> outputs;
    /// An object: attributes, or a kernel's scalar arguments. It may also override the test kit's keywords.
    std::shared_ptr<const support::Json> keywords;
    /// The test kit has no tensors of rank 0, and drops the results that a row does not list.
    bool is_table_row = false;
};

struct PythonReply {
    support::JsonValue json;
    std::string file;  ///< The file that defines the function, for error messages.
    std::vector<std::optional<TensorSource>> tensors;
};

struct PythonRequest {
    std::string action;  ///< a key of ACTIONS in davsim_reference/actions.py
    FunctionSource source;
    GoldenArguments arguments;
    std::vector<std::string> result_names = {};
    bool promotes_inputs = false;
    std::span<const Output> actual_outputs = {};  ///< for the comparison hooks

    /// `row_cells` are those of the case's table row. Throws BadInput if the function fails or Python ends.
    PythonReply send_to_server(int server, const support::Json& row_cells, const platform::Platform& platform,
                               const Options& options) const;
};

/// The attributes, and the keywords in which the test kit describes the tensors.
support::Json make_golden_keywords(const GoldenArguments& arguments);

/// Rounds `result` to the dtype of `stored_type` and packs it in the same way. The shape is derived from `result`, not
/// from `stored_type`.
TensorSource convert_result(TensorSource result, const TensorType& stored_type);

}  // namespace davsim::runtime
