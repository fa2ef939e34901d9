// A case's Python functions: a golden that computes the outputs, and an input generator that makes inputs valid.
#pragma once

#include "sim/runtime/reference/request.h"

namespace davsim::runtime {

class PythonReference {
public:
    /// Starts Python if the case has any function. Construct it before `run_in_isolated_process`, so that one Python
    /// process serves every run.
    PythonReference(const ReferenceSettings& settings, const Options& options,
                    const std::optional<fs::path>& operator_directory = {});

    /// Replaces the random inputs, or any input of a table row, with the input generator's. Throws BadInput.
    void make_inputs(const GoldenArguments& arguments, const Device& device) const;
    /// Sets each output's tolerance, and its expected values unless it has an `expect` file. A failure of the golden
    /// is published and not thrown, so that the kernel is still checked. This object and the input tensors must
    /// outlive the comparison of the outputs.
    void compute_outputs(const GoldenArguments& arguments, const Device& device) const;

private:
    PythonReply send_request(const PythonRequest& request, const platform::Platform& platform) const;
    std::vector<std::string> list_row_notes(const platform::Platform& platform) const;
    /// Returns whether the golden needs inputs of higher precision.
    bool apply_standards(const GoldenArguments& arguments, const support::Json& spec_tolerance,
                         diagnostics::Report& report) const;
    void run_golden(const GoldenArguments& arguments, const platform::Platform& platform,
                    diagnostics::Report& report) const;
    std::vector<HookResult> run_hooks(PythonRequest request, const platform::Platform& platform,
                                      std::span<const Output> outputs) const;

    std::optional<support::JsonValue> table_row_;
    Options options_;
    FunctionSources sources_;
    int server_ = -1;
};

}  // namespace davsim::runtime
