// The results of a run. docs/formats.md describes their JSON format.
#pragma once

#include <any>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "isa/instruction.h"
#include "sim/diagnostics/message.h"
#include "sim/support/errors.h"

namespace davsim::diagnostics {

struct Frame {
    std::string file;
    uint32_t line = 0;
    uint32_t column = 0;
    std::string function;

    auto operator<=>(const Frame&) const = default;
};

struct FindingSite {
    std::vector<Frame> stack;  ///< Innermost frame first. Empty if the source location is unknown.
    std::string pipe;
    uint32_t block = 0;
    uint32_t instruction = 0;   ///< The instruction's position in the block's program order, or 0.
    Message note = {};          ///< Describes the event at this site.
    std::string core = "host";  ///< For kernel code, the name of its CoreKind.
    std::string callee = {};    ///< the API function that the innermost line calls, if any
};

/// A legal schedule under which a race changes the launch's output.
struct Witness {
    std::string schedule;
    uint64_t differing_byte_count = 0;
    Message message;  ///< What the schedule changes.
};

/// Synchronization that removes a race, confirmed by a rerun that completed without it.
struct Fix {
    std::string event;
    Message message;     ///< What to add, and where.
    int64_t cycles = 0;  ///< The cycles that the fix adds to the launch.
};

/// How much of a tensor is wrong.
struct WrongExtent {
    uint64_t count = 0;  ///< of elements for a mismatch, otherwise of bytes
    uint64_t first_index = 0;
    double max_error = 0;
};

/// A source line at which an instruction finished or a buffer was allocated, or that called such a line.
struct ExecutedSite {
    Frame frame;
    std::string callee;
    std::string pipe;            ///< empty for a caller
    std::string written_tensor;  ///< empty unless the line wrote GM

    auto operator<=>(const ExecutedSite&) const = default;
};

/// Values of `Finding::memory`.
inline std::string format_gm_id(const std::string& name) { return "GM " + name; }
inline std::string format_ub_id(const std::string& name) { return name.empty() ? "UB" : "UB " + name; }

struct Finding {
    std::string kind = {};
    /// The ID of a rule in davsim/rules.def, such as "race.raw". A report that has none gives the kind.
    std::string rule = {};
    bool is_error = true;
    Message message = {};
    std::vector<FindingSite> sites = {};
    uint32_t launch = 0;
    uint64_t count = 1;
    std::optional<Witness> witness = {};
    std::optional<Fix> fix = {};
    /// The reason that the case gives for suppressing this finding.
    std::optional<std::string> suppression_reason = {};
    std::vector<Message> remarks = {};
    /// What the checker keeps for re-runs. It is not serialized.
    std::any checker_data = {};
    /// The buffer or tensor concerned, if there is one.
    std::string memory = {};
    /// Each further rule and memory among the repeats at the same lines. Only those of a race differ in the rule.
    std::set<std::pair<std::string, std::string>> variants = {};
    std::optional<WrongExtent> extent = {};

    /// Sets `kind` and `rule`.
    void set_rule(const MessageTemplate& source);
    void add_variant(const std::string& other_rule, const std::string& other_memory) {
        if (other_rule != rule || other_memory != memory) variants.emplace(other_rule, other_memory);
    }
};

/// Returns a finding of the rule of `message`. `is_error` overrides that rule's default severity.
Finding make_finding(Message message, std::vector<FindingSite> sites = {}, std::optional<bool> is_error = {});

/// Whether a flag or barrier can be removed without introducing a race.
struct SyncAnalysis {
    std::string description;
    std::vector<FindingSite> sites;
    bool is_redundant = false;
    int64_t cycles_saved = 0;
};

/// Returns whether `a` and `b` are the same defect at the same source locations, in any block, tile or launch.
bool is_duplicate(const Finding& a, const Finding& b);
/// Appends `finding` to `findings`, or only adds its count if it is a duplicate.
void merge_finding(std::vector<Finding>& findings, Finding finding);

struct LaunchSummary {
    std::string kernel;
    uint32_t block_count = 0;
    uint64_t cycles = 0;
    double time_us = 0;
    PerPipe<uint64_t> busy_cycles{};
    uint64_t instruction_count = 0;  ///< The instructions issued by all blocks.
    std::vector<Pipe> pipes = {};    ///< The pipes of the launch's cores.
};

struct Profile {
    std::string text;
    std::vector<std::pair<std::string, std::string>> files;  ///< Pairs of file name and contents.
};

/// The core and start time that the timing model assigns to a block.
struct BlockPlacement {
    uint32_t core;
    double start_cycle;
};

/// The combined results of one launch's observers.
struct LaunchResult {
    LaunchSummary summary;
    std::vector<Finding> findings;
    std::optional<Profile> profile;
    std::set<ExecutedSite> executed_sites;
    std::vector<BlockPlacement> placements = {};
    /// Lines for Report::notes.
    std::set<std::string> notes = {};
    /// A remark for each DataCopy that was rounded down to whole blocks, for the findings that it may explain. The key
    /// is the source location.
    std::map<std::string, Message> truncated_copies = {};
};

struct OutputSummary {
    std::string name;
    /// Nullopt if the output has no reference.
    std::optional<bool> matches;
};

/// The result of an operator's tiling, after the case's overrides.
struct TilingSummary {
    uint64_t key = 0;
    uint32_t block_count = 0;
    uint64_t workspace_bytes = 0;  ///< The requested size, including the system workspace.
    uint32_t ub_bytes = 0;         ///< The UB capacity that remains for the kernel's buffers.
    /// Pairs of field name and JSON value.
    std::vector<std::pair<std::string, std::string>> fields = {};
};

/// A condition on the SoC's identity that evaluates differently on Ascend950.
struct SocCondition {
    std::string side;  ///< "host" or "kernel"
    std::string file;
    uint32_t line = 0;
    std::string text;
};

struct Report {
    std::string soc;
    /// The path of the asc-devkit checkout that the kernels were compiled against, if any.
    std::string devkit;
    bool calibrated = false;
    bool strict = false;
    std::vector<LaunchSummary> launches;
    std::vector<Finding> findings;
    std::vector<OutputSummary> outputs;
    std::optional<TilingSummary> tiling;
    /// Whether the operator's definition, shape inference or tiling rejected the input.
    bool is_rejected = false;
    /// Listed only when an operator fails.
    std::vector<SocCondition> soc_conditions;
    /// Set only if the synchronization analysis was requested.
    std::optional<std::vector<SyncAnalysis>> sync_analyses;
    /// Only on request.
    std::set<ExecutedSite> executed_sites;
    /// Informational messages about the run, one line each.
    std::vector<std::string> notes;
    std::optional<std::string> unsupported;
    /// An input error that did not prevent the kernel from running, such as a golden that raised an exception.
    std::optional<std::string> input_error;
    /// The return value of a program's `main`.
    int exit_code = 0;

    bool is_failed_by(const Finding& finding) const {
        return finding.is_error || (strict && !finding.suppression_reason);
    }
    support::ExitStatus get_exit_status() const;
    std::string_view get_verdict() const;
    /// Merges `other`, the report of a later phase of the same run, into this one.
    void merge_report(Report other);
};

}  // namespace davsim::diagnostics
