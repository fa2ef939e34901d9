#include "sim/checkers/finding_log.h"

#include <fmt/core.h>

#include "sim/compiler/call_location.h"
#include "sim/diagnostics/text.h"
#include "sim/support/files.h"

namespace davsim::checkers {
namespace {

diagnostics::Frame make_frame(const SourceLocation& site) {
    return {support::format_path(site.file), site.line, site.column, site.function};
}

}  // namespace

std::string find_buffer_name(const machine::UbBuffer& buffer) {
    if (buffer.name != nullptr && *buffer.name != '\0') return buffer.name;
    return buffer.stack->site == nullptr ? "" : compiler::get_object_name(*buffer.stack->site);
}

diagnostics::FindingSite make_finding_site(const InstructionInfo& instruction_info, uint32_t block,
                                           diagnostics::Message note) {
    diagnostics::FindingSite result{
        {}, std::string(get_name(instruction_info.pipe)), block, instruction_info.seq, std::move(note)};
    result.core = get_name(instruction_info.core_kind);
    if (instruction_info.site != nullptr) {
        result.stack.push_back(make_frame(*instruction_info.site));
        result.callee = instruction_info.site->callee;
    }
    for (const CallStack* frame = instruction_info.stack; frame != nullptr; frame = frame->caller) {
        // The instruction's own location is a caller only if the access is located in a function that it called.
        const bool is_caller = frame != instruction_info.stack ||
                               (instruction_info.pipe == Pipe::V && frame->site != nullptr &&
                                std::string_view(frame->site->function) != instruction_info.site->function);
        if (frame->site != nullptr && is_caller) result.stack.push_back(make_frame(*frame->site));
    }
    return result;
}

diagnostics::Message describe_actor(const InstructionInfo& instruction_info) {
    if (instruction_info.is_simt) return make_message<phrase::kSimtCode>();
    const std::string_view callee = instruction_info.site == nullptr ? "" : instruction_info.site->callee;
    if (callee.empty() || callee == "operator()")
        return instruction_info.pipe == Pipe::S ? make_message<phrase::kScalarCode>()
                                                : make_message<phrase::kScalarCodeOnV>();
    return make_message<phrase::kCall>({{"call", callee}, {"pipe", get_name(instruction_info.pipe)}});
}

diagnostics::Message describe_buffer(const machine::UbBuffer* buffer) {
    if (buffer == nullptr) return make_message<phrase::kUb>();
    const std::string name = find_buffer_name(*buffer);
    if (name.empty()) return make_message<phrase::kUnnamedBuffer>({{"address", buffer->begin}});
    if (buffer->index <= 0) return make_message<phrase::kName>({{"name", name}});
    return make_message<phrase::kQueueBuffer>({{"name", name}, {"index", buffer->index}});
}

diagnostics::Message describe_gm(std::string_view tensor) { return make_message<phrase::kGm>({{"name", tensor}}); }

std::string make_buffer_id(const machine::UbBuffer* buffer) {
    return diagnostics::format_ub_id(buffer == nullptr ? "" : find_buffer_name(*buffer));
}

std::string format_event_name(Channel channel) {
    return fmt::format("{}_{}", get_name(channel.from), get_name(channel.to));
}

void FindingLog::report_message(uint32_t block, diagnostics::Message message, const InstructionInfo& instruction_info,
                                std::optional<bool> is_error) {
    const MessageTemplate& source = *message.source;
    add(block, {source, is_error.value_or(source.severity == Severity::Error), instruction_info.site},
        [&](diagnostics::Finding& finding) {
            finding.message = std::move(message);
            finding.sites.push_back(make_finding_site(instruction_info, block));
        });
}

std::set<const SourceLocation*> FindingLog::get_error_sites(std::string_view kind) const {
    std::set<const SourceLocation*> sites;
    for (const auto& block : blocks_) {
        for (const auto& [key, finding] : block) {
            if (finding.kind == kind && key.is_error) sites.insert({key.first, key.second});
        }
    }
    return sites;
}

std::vector<diagnostics::Finding> FindingLog::take_findings() {
    std::vector<diagnostics::Finding> findings;
    for (auto& block : blocks_) {
        for (auto& [key, finding] : block) diagnostics::merge_finding(findings, std::move(finding));
    }
    return findings;
}

}  // namespace davsim::checkers
