// The tensors that a case declares as outputs, and their verdicts.
#pragma once

#include <functional>

#include "sim/runtime/comparison.h"
#include "sim/runtime/device.h"

namespace davsim::runtime {

struct Output;

/// The result of a test spec's `pre_compare` or `compare` function for one output.
struct HookResult {
    /// From `pre_compare`: the actual and the expected tensor to compare instead of the originals.
    std::optional<std::pair<TensorSource, TensorSource>> replacements;
    /// From `compare`, which replaces davsim's comparison.
    std::optional<bool> matches;
    std::string failure_message;
};

/// Returns one result for each of `outputs`. Throws BadInput if the Python function fails.
using ComparisonHook = std::function<std::vector<HookResult>(std::span<const Output> outputs)>;

/// The comparison that the vendor's test kit applies to an output.
struct KitStandard {
    std::string name;
    Tolerance tolerance;
};

struct Output {
    std::string name;
    TensorType type;
    std::optional<TensorSource> expected;
    Tolerance tolerance;
    bool has_explicit_tolerance = false;
    /// If set, mismatches within `tolerance.max_mismatch_fraction` must also satisfy it, and a differing verdict is
    /// reported.
    std::optional<KitStandard> kit_standard = {};
    /// Identical for all outputs of a launch, because the hook receives them together.
    ComparisonHook comparison_hook = {};
    /// Set for outputs that a kernel need not write: an operator's definition also lists outputs of other modes, and
    /// some that only a framework needs.
    bool may_be_unused = false;
    /// The tensor in GM after the launch, or null if the launch gave it no valid shape.
    const uint8_t* actual = nullptr;

    /// Reads the keys `expect`, `rtol`, `atol` and `share`.
    static Output from_json(const support::JsonValue& json, std::string name, TensorType type);
};

/// Whether `report` has a launch, and no output or one without a reference. A launch that was aborted does not count.
bool has_uncompared_output(const diagnostics::Report& report);

/// Publishes the comparison of each output of the device's latest launch, and saves it if `options` ask for that.
void publish_outputs(std::span<const Output> outputs, const Device& device, const Options& options);

}  // namespace davsim::runtime
