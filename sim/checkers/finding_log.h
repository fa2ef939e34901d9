// The log to which checkers add findings, and the formatting helpers that they share.
#pragma once

#include <optional>
#include <set>

#include "sim/diagnostics/report.h"
#include "sim/machine/core_view.h"

namespace davsim::checkers {

/// Identifies an instruction, and remains valid after the instruction has completed.
struct InstructionInfo {
    const CallStack* stack = nullptr;
    const SourceLocation* site = nullptr;  ///< the location of the access within a vector function or a scalar run
    uint32_t seq = 0;
    PipePosition position;
    Pipe pipe = Pipe::S;
    bool is_simt = false;
    bool is_pre_read = false;
    CoreKind core_kind = CoreKind::Vector;

    static InstructionInfo from_instruction(const Instruction& instruction, const SourceLocation* site = nullptr) {
        return {instruction.stack,         site != nullptr ? site : instruction.stack->site,
                instruction.seq,           instruction.position,
                instruction.pipe,          instruction.get_if<SimtCall>() != nullptr,
                instruction.is_pre_read(), instruction.core_kind};
    }
    /// For scalar code of `core` that issues no instruction.
    static InstructionInfo from_call_stack(const machine::CoreView& core, const CallStack* stack) {
        return {stack, stack->site, 0, {}, Pipe::S, false, false, core.get_kind()};
    }
};

diagnostics::FindingSite make_finding_site(const InstructionInfo& instruction_info, uint32_t block,
                                           diagnostics::Message note = {});
/// Returns a description such as "DataCopy on MTE2" or "scalar code".
diagnostics::Message describe_actor(const InstructionInfo& instruction_info);
/// Returns the buffer's name in the source, such as "'inQueue' (buffer 1)", or "UB" if `buffer` is null.
diagnostics::Message describe_buffer(const machine::UbBuffer* buffer);
/// Returns a description such as "GM 'y'".
diagnostics::Message describe_gm(std::string_view tensor);
/// Returns the variable that holds `buffer` in the source, or an empty string.
std::string find_buffer_name(const machine::UbBuffer& buffer);
/// The value of `Finding::memory`. It has no address and no index in a queue, since unrelated edits change those.
std::string make_buffer_id(const machine::UbBuffer* buffer);
/// Returns a name such as "MTE2_V".
std::string format_event_name(Channel channel);

class FindingLog {
public:
    struct Key {
        Key(const MessageTemplate& key_rule, bool has_error_severity, const SourceLocation* first_site,
            const SourceLocation* second_site = nullptr)
            : rule(&key_rule), is_error(has_error_severity), first(first_site), second(second_site) {}
        /// Uses the default severity of `key_rule`.
        Key(const MessageTemplate& key_rule, const SourceLocation* first_site,
            const SourceLocation* second_site = nullptr)
            : Key(key_rule, key_rule.severity == Severity::Error, first_site, second_site) {}
        bool operator==(const Key&) const = default;

        const MessageTemplate* rule;
        bool is_error;
        const SourceLocation* first;
        const SourceLocation* second;
    };

    explicit FindingLog(uint32_t block_count) : blocks_(block_count) {}

    /// Counts one occurrence of `key`. On its first occurrence in `block`, calls `describe(finding)` to add the message
    /// and sites. Each block has its own list, so its thread needs no lock.
    template <typename Describe>
    diagnostics::Finding& add(uint32_t block, Key key, Describe describe) {
        for (auto& [known_key, finding] : blocks_[block]) {
            if (known_key != key) continue;
            ++finding.count;
            return finding;
        }
        diagnostics::Finding& finding = blocks_[block].emplace_back(key, diagnostics::Finding{}).second;
        finding.set_rule(*key.rule);
        finding.is_error = key.is_error;
        describe(finding);
        return finding;
    }

    /// Counts one occurrence of the rule of `message` at `instruction_info`. `is_error` overrides its default severity.
    void report_message(uint32_t block, diagnostics::Message message, const InstructionInfo& instruction_info,
                        std::optional<bool> is_error = {});

    std::set<const SourceLocation*> get_error_sites(std::string_view kind) const;

    /// Moves out the findings in block order, with duplicates merged.
    std::vector<diagnostics::Finding> take_findings();

private:
    std::vector<std::vector<std::pair<Key, diagnostics::Finding>>> blocks_;
};

/// Returns an observer that only constructs a `Check(core, context...)` for each block.
template <typename Check, typename... Context>
std::unique_ptr<machine::Observer> create_per_core_observer(Context&... context) {
    struct Factory : machine::Observer {
        explicit Factory(Context&... arguments) : arguments_(arguments...) {}
        std::unique_ptr<machine::CoreObserver> create_core_observer(const machine::CoreView& core) override {
            return std::apply([&](Context&... argument) { return std::make_unique<Check>(core, argument...); },
                              arguments_);
        }
        std::tuple<Context&...> arguments_;
    };
    return std::make_unique<Factory>(context...);
}

}  // namespace davsim::checkers
