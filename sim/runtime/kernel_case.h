// A standalone kernel with the arguments of one launch.
#pragma once

#include "davsim/entry.h"
#include "sim/runtime/output.h"
#include "sim/runtime/reference/function_source.h"

namespace davsim::runtime {

/// A tensor, a null pointer or a scalar.
struct KernelArgument {
    /// The argument's entry in the case, which locates an error that only the kernel's signature reveals.
    support::JsonValue json;
    std::string name;
    Argument value{};
    std::optional<TensorSource> tensor;
    std::optional<Output> output;
    bool is_null = false;
    bool is_integral = false;
};

struct KernelArgumentList {
    support::JsonValue json;
    std::vector<KernelArgument> arguments;
};

struct KernelCase {
    fs::path file;
    std::string entry_name;
    uint32_t block_count = 1;
    /// Required.
    std::optional<KernelArgumentList> argument_list;
    ReferenceSettings references;
};

/// Reads a case's `args` list. Throws BadInput.
KernelArgumentList parse_kernel_arguments(const support::JsonValue& json);

diagnostics::Report run_kernel_case(const KernelCase& kernel, const platform::Platform& platform,
                                    const Options& options);

}  // namespace davsim::runtime
