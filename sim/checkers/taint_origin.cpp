#include "sim/checkers/taint_origin.h"

namespace davsim::checkers {
namespace {

/// The undefined ranges that have one origin.
struct UndefinedSummary {
    const TaintOrigin* origin;
    uint64_t first_offset;
    uint64_t byte_count = 0;
    /// Whether each range is only the tail of a block that starts with defined bytes.
    bool are_all_block_tails = true;
};

bool is_same_origin(const TaintOrigin* a, const TaintOrigin* b) {
    if (a == nullptr || b == nullptr) return a == b;
    return a->cause == b->cause && a->instruction_info.site == b->instruction_info.site &&
           a->store.site == b->store.site;
}

diagnostics::Finding make_output_finding(const UndefinedSummary& summary, const machine::Allocation& allocation,
                                         uint64_t total_bytes, bool is_declared_output) {
    diagnostics::Finding finding;
    finding.extent = {summary.byte_count, summary.first_offset};
    const TaintOrigin* const origin = summary.origin;
    if (origin == nullptr) {
        finding.is_error = is_declared_output;
        finding.memory = diagnostics::format_gm_id(allocation.get_name());
        finding.message = select_message<rule::kUnwrittenOutputBytes, rule::kUnwrittenOutputBytesHostCopy>(
            is_declared_output ? 0 : 1, {{"count", summary.byte_count},
                                         {"total", total_bytes},
                                         {"tensor", allocation.get_name()},
                                         {"offset", summary.first_offset}});
        finding.set_rule(*finding.message.source);
        return finding;
    }
    origin->classify_finding(finding);
    finding.is_error = is_declared_output || !summary.are_all_block_tails || origin->is_out_of_bounds();
    if (origin->is_benign) {
        finding.is_error = false;
        finding.remarks.push_back(make_message<note::kBenignFlow>());
    }
    finding.message = select_message<note::kReachOutput, note::kReachHostCopy>(is_declared_output ? 0 : 1,
                                                                               {{"data", origin->describe_data()},
                                                                                {"count", summary.byte_count},
                                                                                {"total", total_bytes},
                                                                                {"tensor", allocation.get_name()},
                                                                                {"offset", summary.first_offset}});
    if (origin->instruction_info.seq != origin->store.seq || origin->instruction_info.site != origin->store.site)
        finding.sites.push_back(origin->make_site());
    finding.sites.push_back(
        make_finding_site(origin->store, origin->store_block,
                          make_message<note::kStoresToGm>({{"actor", describe_actor(origin->store)}})));
    return finding;
}

}  // namespace

const MessageTemplate& TaintOrigin::get_rule() const {
    constexpr std::array kRuleByCause = {&rule::kUninitialisedUnwritten, &rule::kOutOfBoundsReadUsed,
                                         &rule::kOutOfBoundsOverwritten, &rule::kUninitialisedPadding,
                                         &rule::kUninitialisedPadding,   &rule::kUninitialisedRegister};
    return *kRuleByCause.at(cause);
}

diagnostics::Message TaintOrigin::describe_data() const {
    const diagnostics::Message memory =
        allocation.empty() ? describe_buffer(buffer ? &*buffer : nullptr) : describe_gm(allocation);
    if (cause == kUnwritten) return make_message<rule::kUninitialisedUnwritten>({{"memory", memory}});
    if (cause == kRegister) return make_message<rule::kUninitialisedRegister>();
    if (cause == kOverrunStore) return make_message<rule::kOutOfBoundsOverwritten>({{"memory", memory}});
    if (cause != kOutOfBoundsRead) return make_message<rule::kUninitialisedPadding>({{"memory", memory}});
    if (buffer) return make_message<rule::kOutOfBoundsReadUsed>({{"size", buffer->byte_count}, {"memory", memory}});
    return make_message<rule::kOutOfBoundsReadUsedPastEnd>({{"memory", memory}});
}

void TaintOrigin::classify_finding(diagnostics::Finding& finding) const {
    finding.set_rule(get_rule());
    if (cause != kRegister)
        finding.memory =
            allocation.empty() ? make_buffer_id(buffer ? &*buffer : nullptr) : diagnostics::format_gm_id(allocation);
}

diagnostics::FindingSite TaintOrigin::make_site() const {
    // The notes are in the order of `Cause`.
    return make_finding_site(
        instruction_info, block,
        select_message<note::kReadsThem, note::kReadsThem, note::kOverruns, note::kPads, note::kPadsWithFirstElement,
                       note::kReadsThem>(cause, {{"actor", describe_actor(instruction_info)}}));
}

std::vector<diagnostics::Finding> find_undefined_bytes(const machine::Allocation& allocation, uint64_t begin,
                                                       uint64_t end, bool is_declared_output) {
    std::vector<UndefinedSummary> summaries;
    allocation.undefined_ranges.for_each_range(
        begin, end, [&](uint64_t from, uint64_t to, const machine::UndefinedRanges::OriginPointer& source) {
            auto summary = std::ranges::find_if(
                summaries, [&](auto& candidate) { return is_same_origin(candidate.origin, get_taint_origin(source)); });
            if (summary == summaries.end()) summary = summaries.insert(summary, {get_taint_origin(source), from});
            summary->byte_count += to - from;
            summary->are_all_block_tails =
                summary->are_all_block_tails && to - from < kBlockBytes && to % kBlockBytes == 0;
        });
    std::vector<diagnostics::Finding> findings;
    for (const UndefinedSummary& summary : summaries)
        findings.push_back(make_output_finding(summary, allocation, end - begin, is_declared_output));
    return findings;
}

}  // namespace davsim::checkers
