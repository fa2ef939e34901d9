// Operands of one instruction that must not overlap: the destinations of a scatter or a strided copy, and the source
// and destination of a high-level call. They are warnings, since public operators do all three where it is harmless.
#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "isa/transfer.h"
#include "sim/checkers/checks.h"

namespace davsim::checkers {
namespace {

/// The high-level calls whose page in the Ascend C API reference forbids a source to overlap the destination.
constexpr auto kOutOfPlaceCalls = std::to_array<std::string_view>(
    {"Acos",      "Acosh",      "Asin",       "Asinh",       "Atan",       "Atanh",     "BitwiseAnd", "BitwiseNot",
     "BitwiseOr", "BitwiseXor", "Broadcast",  "BroadCast",   "Ceil",       "Clamp",     "ClampMax",   "ClampMin",
     "Cos",       "Cosh",       "Digamma",    "Erf",         "Erfc",       "Floor",     "Fma",        "Fmod",
     "Frac",      "GeGLU",      "Hypot",      "IsFinite",    "IsInf",      "IsNan",     "Lgamma",     "Log",
     "Log10",     "Log2",       "LogicalAnd", "LogicalAnds", "LogicalNot", "LogicalOr", "LogicalOrs", "LogicalXor",
     "Mean",      "Power",      "ReGlu",      "Rint",        "Sigmoid",    "Sign",      "Silu",       "Sin",
     "SinCos",    "Sinh",       "Sum",        "SwiGLU",      "Swish",      "Tan",       "Tanh",       "Where",
     "Xor"});

/// Whether the instruction reads any byte of UB that it also writes.
bool reads_own_destination(const Footprint& footprint) {
    std::vector<std::pair<uint32_t, uint32_t>> ranges[2];
    for (const Access& access : footprint.accesses) {
        access.for_each_unpatterned_access([&](const Access& plain) {
            for (uint32_t i = 0; i < plain.count; ++i)
                ranges[plain.is_write() ? 1 : 0].emplace_back(
                    get_ub_offset(plain.get_run_address(i)),
                    get_ub_offset(plain.get_run_address(i) + plain.byte_count));
        });
    }
    auto& [reads, writes] = ranges;
    std::ranges::sort(reads);
    std::ranges::sort(writes);
    for (auto read = reads.begin(), write = writes.begin(); read != reads.end() && write != writes.end();) {
        if (read->second <= write->first) ++read;
        else if (write->second <= read->first) ++write;
        else return true;
    }
    return false;
}

class OverlapChecker : public machine::CoreObserver {
public:
    OverlapChecker(const machine::CoreView& core, FindingLog& log) : core_(core), log_(log) {}

    uint8_t get_event_mask() const override { return kFinishedWork; }

    void handle_completion(const Instruction& instruction) override {
        if (const auto* copy = instruction.get_if<Copy>()) {
            check_copy(instruction, copy->transfer);
        } else if (const auto* call = instruction.get_if<VectorCall>()) {
            check_scatters(instruction);
            if (call->program->is_tensor_call()) check_in_place_call(instruction);
        }
    }

private:
    void check_copy(const Instruction& instruction, const Transfer& transfer) {
        const std::optional<uint64_t> address = find_destination_overlap(transfer, core_.get_ub());
        if (!address) return;
        report_overlap(
            rule::kBadParameterBurstOverlapOffsets, InstructionInfo::from_instruction(instruction),
            [&](const diagnostics::Message& actor) {
                return select_message<rule::kBadParameterBurstOverlapOffsets, rule::kBadParameterBurstOverlapStrides>(
                    transfer.is_scatter ? 0 : 1,
                    {{"actor", actor}, {"offset", static_cast<int64_t>(*address - transfer.dst)}});
            });
    }

    void check_scatters(const Instruction& instruction) {
        for (const VectorUnit::ScatterConflict& conflict : core_.get_vector_unit().get_scatter_conflicts()) {
            report_overlap(
                rule::kBadParameterDuplicateIndices, InstructionInfo::from_instruction(instruction, conflict.site),
                [&](const diagnostics::Message& actor) {
                    const machine::UbBuffer* const buffer = core_.buffers.find_buffer(conflict.address);
                    return make_message<rule::kBadParameterDuplicateIndices>(
                        {{"actor", actor},
                         {"offset", get_ub_offset(conflict.address) - (buffer == nullptr ? 0 : buffer->begin)},
                         {"memory", describe_buffer(buffer)}});
                });
        }
    }

    void check_in_place_call(const Instruction& instruction) {
        const SourceLocation* const site = instruction.stack->site;
        const auto [entry, is_new] = is_out_of_place_.try_emplace(site, false);
        if (is_new) entry->second = site != nullptr && std::ranges::contains(kOutOfPlaceCalls, site->callee);
        if (entry->second && reads_own_destination(*instruction.footprint))
            report_overlap(rule::kBadParameterInPlace, InstructionInfo::from_instruction(instruction),
                           [](const diagnostics::Message& actor) {
                               return make_message<rule::kBadParameterInPlace>({{"actor", actor}});
                           });
    }

    template <typename Describe>
    void report_overlap(const MessageTemplate& rule, const InstructionInfo& mark, Describe describe) {
        log_.add(core_.get_block(), {rule, mark.site}, [&](diagnostics::Finding& finding) {
            finding.message = describe(describe_actor(mark));
            finding.sites.push_back(make_finding_site(mark, core_.get_block()));
        });
    }

    const machine::CoreView& core_;
    FindingLog& log_;
    std::unordered_map<const SourceLocation*, bool> is_out_of_place_;
};

}  // namespace

std::unique_ptr<machine::Observer> create_overlap_checker(FindingLog& log) {
    return create_per_core_observer<OverlapChecker>(log);
}

}  // namespace davsim::checkers
