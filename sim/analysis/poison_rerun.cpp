#include "sim/analysis/poison_rerun.h"

#include <xxhash.h>

#include <cstring>
#include <ranges>
#include <set>

#include "isa/transfer.h"
#include "sim/analysis/launch_rerunner.h"
#include "sim/checkers/taint_origin.h"
#include "sim/machine/core_view.h"
#include "sim/machine/scalar_faults.h"
#include "sim/support/run_status.h"

namespace davsim::analysis {
namespace {

/// Together, these patterns give every number both signs and zero, and every float a NaN.
enum class PoisonPattern : uint8_t { Same, Zero, Ones, Inverted };

void apply_poison_pattern(uint8_t* data, uint64_t count, PoisonPattern pattern) {
    if (pattern == PoisonPattern::Zero) std::memset(data, 0, count);
    if (pattern == PoisonPattern::Ones) std::memset(data, 0xff, count);
    if (pattern == PoisonPattern::Inverted) std::transform(data, data + count, data, std::bit_not<uint8_t>());
}

/// The location that first accessed undefined bytes, and the location that stored them to GM.
using TaintFlow = std::pair<const SourceLocation*, const SourceLocation*>;

TaintFlow get_taint_flow(const checkers::TaintOrigin& origin) {
    return {origin.instruction_info.site, origin.store.site};
}

/// Calls `visit(allocation, its undefined ranges, begin, end, origin)` for each range outside the workspace that this
/// launch has tainted with uninitialized data.
template <typename Visit>
void for_each_tainted_output(const machine::Launch& launch, checkers::UninitializedResult& uninitialized, Visit visit) {
    for (checkers::AccessedPages& pages : uninitialized.allocations) {
        const machine::Allocation& allocation = *pages.allocation;
        if (&allocation == launch.memory->find_nearest_allocation(reinterpret_cast<uint64_t>(launch.workspace)))
            continue;
        std::set<const checkers::TaintOrigin*> initial_origins;
        pages.for_each_initial_undefined_range(
            [&](uint64_t, uint64_t, auto& source) { initial_origins.insert(checkers::get_taint_origin(source)); });
        machine::UndefinedRanges(pages.undefined_ranges)
            .for_each_range(0, allocation.size(), [&](uint64_t begin, uint64_t end, const auto& source) {
                const checkers::TaintOrigin* const origin = checkers::get_taint_origin(source);
                if (origin != nullptr && origin->can_be_poisoned() && !initial_origins.contains(origin))
                    visit(allocation, pages.undefined_ranges, begin, end, *origin);
            });
    }
}

/// Hashes of the behavior of one run.
struct RunSignature {
    uint64_t instruction_hash = 0;
    uint64_t value_hash = 0;  ///< of the bytes that count as defined
    std::map<TaintFlow, uint64_t> flow_hashes;
    bool is_complete = false;
};

/// Applies a poison pattern to each UB, and to the padding of the copies at `padding_sites`.
class PatternPoisoner final : public machine::UbPoisoner {
public:
    PatternPoisoner(PoisonPattern pattern, const std::set<const SourceLocation*>& padding_sites)
        : pattern_(pattern), padding_sites_(padding_sites) {}

    void poison_initial_contents(UnifiedBuffer ub) const override { apply_poison_pattern(ub.data, ub.size, pattern_); }

    void poison_copy_padding(const Transfer& transfer, const SourceLocation* site, UnifiedBuffer ub) const override {
        if (!padding_sites_.contains(site)) return;
        // Padding that repeats the first element is a valid value of the row, so a NaN pattern would cause false
        // findings.
        if (transfer.fill == Transfer::kFirstElement && pattern_ == PoisonPattern::Ones) return;
        if (transfer.fill != Transfer::kFirstElement && transfer.fill != Transfer::kArbitrary) return;
        for_each_burst(transfer, [&](uint64_t /*src*/, uint64_t dst, uint32_t tail) {
            if (!ub.contains(dst, transfer.left_pad + transfer.burst_bytes + tail)) return;
            apply_poison_pattern(ub.get_host_address(dst), transfer.left_pad, pattern_);
            apply_poison_pattern(ub.get_host_address(dst) + transfer.left_pad + transfer.burst_bytes, tail, pattern_);
        });
    }

private:
    PoisonPattern pattern_;
    const std::set<const SourceLocation*>& padding_sites_;
};

/// Hashes the addresses that instructions access into `signature`. It requires serial execution.
class AddressHasher : public machine::Observer {
public:
    explicit AddressHasher(RunSignature& signature) : signature_(signature) {}

    std::unique_ptr<machine::CoreObserver> create_core_observer(const machine::CoreView& /*core*/) override {
        return std::make_unique<CoreAddressHasher>(signature_);
    }

private:
    struct CoreAddressHasher : machine::CoreObserver {
        explicit CoreAddressHasher(RunSignature& run_signature) : signature(run_signature) {}
        uint8_t get_event_mask() const override { return kFinished; }
        void handle_completion(const Instruction& instruction) override {
            const auto hash_range = [&](uint64_t address, uint64_t extent) {
                const std::array words = {reinterpret_cast<uint64_t>(instruction.stack), address, extent};
                signature.instruction_hash += XXH3_64bits(words.data(), sizeof words);
            };
            hash_range(0, instruction.seq);
            for (const Access& access : instruction.footprint->accesses) {
                // A gather's addresses may depend on tainted lanes that are never used.
                if (instruction.get_if<VectorCall>() == nullptr || access.is_write())
                    hash_range(access.get_begin_address(), access.get_end_address());
            }
        }
        RunSignature& signature;
    };

    RunSignature& signature_;
};

/// Hashes the pages that the latest run wrote, excluding their undefined ranges.
uint64_t hash_defined_bytes(const checkers::AccessedPages& pages, uint64_t hash) {
    const machine::Allocation& allocation = *pages.allocation;
    for (const std::span<uint8_t> page : allocation.get_written_pages()) {
        uint64_t offset = page.data() - allocation.data();
        const uint64_t page_end = std::min(offset + page.size(), allocation.size());
        const auto hash_up_to = [&](uint64_t undefined_begin, uint64_t undefined_end, const auto& /*source*/) {
            hash = XXH3_64bits_withSeed(allocation.data() + offset, undefined_begin - offset, hash);
            offset = undefined_end;
        };
        pages.undefined_ranges.for_each_range(offset, page_end, hash_up_to);
        hash_up_to(page_end, 0, nullptr);
    }
    return hash;
}

RunSignature run_with_poison_pattern(const machine::Launch& launch, checkers::UninitializedResult& uninitialized,
                                     PoisonPattern pattern) {
    launch.memory->roll_back();
    for (const checkers::AccessedPages& pages : uninitialized.allocations) {
        machine::Allocation& allocation = *pages.allocation;
        pages.for_each_initial_undefined_range([&](uint64_t begin, uint64_t end, const auto& /*source*/) {
            allocation.record_kernel_write(begin, end - begin);
            apply_poison_pattern(allocation.data() + begin, end - begin, pattern);
        });
    }
    RunSignature signature;
    const PatternPoisoner poisoner(pattern, uninitialized.candidate_padding_sites);
    machine::Launch poisoned_launch = launch;
    poisoned_launch.ub_poisoner = &poisoner;
    AddressHasher observer(signature);
    signature.is_complete =
        machine::execute_launch_serially(poisoned_launch, std::array<machine::Observer*, 1>{&observer}).is_complete;

    for (const checkers::AccessedPages& pages : uninitialized.allocations) {
        if (pages.allocation != launch.memory->find_nearest_allocation(reinterpret_cast<uint64_t>(launch.workspace)))
            signature.value_hash = hash_defined_bytes(pages, signature.value_hash);
    }
    for_each_tainted_output(launch, uninitialized,
                            [&](auto& allocation, machine::UndefinedRanges&, uint64_t begin, uint64_t end,
                                const checkers::TaintOrigin& origin) {
                                uint64_t& hash = signature.flow_hashes[get_taint_flow(origin)];
                                hash = XXH3_64bits_withSeed(allocation.data() + begin, end - begin, hash);
                            });
    return signature;
}

/// Taint tracking ignores values, so it cannot detect that undefined bits are multiplied by zero or shifted out.
void downgrade_benign_flows(const machine::Launch& launch, checkers::UninitializedResult& uninitialized,
                            const RunSignature& baseline, std::span<const RunSignature> variants) {
    std::map<TaintFlow, machine::UndefinedRanges::OriginPointer> benign_origins;
    for_each_tainted_output(launch, uninitialized,
                            [&](auto&, machine::UndefinedRanges& undefined_ranges, uint64_t begin, uint64_t end,
                                const checkers::TaintOrigin& origin) {
                                const TaintFlow flow = get_taint_flow(origin);
                                if (std::ranges::any_of(variants, [&](auto& variant) {
                                        return variant.flow_hashes.at(flow) != baseline.flow_hashes.at(flow);
                                    }))
                                    return;
                                if (!benign_origins.contains(flow)) {
                                    auto copy = std::make_shared<checkers::TaintOrigin>(origin);
                                    copy->is_benign = true;
                                    benign_origins[flow] = std::move(copy);
                                }
                                undefined_ranges.mark_undefined(begin, end, benign_origins[flow]);
                            });
}

/// Adds a finding for `candidates` if one of `variants`, in which they read other values, differs from `baseline`.
void confirm_uninitialized_reads(std::vector<diagnostics::Finding> candidates, const RunSignature& baseline,
                                 std::span<const RunSignature> variants, std::vector<diagnostics::Finding>& findings) {
    const auto changes_values = [&](const RunSignature& variant) { return variant.value_hash != baseline.value_hash; };
    const auto changes_path = [&](const RunSignature& variant) {
        return variant.instruction_hash != baseline.instruction_hash || variant.is_complete != baseline.is_complete;
    };
    const bool affects_control_flow = std::ranges::any_of(variants, changes_path);
    if (candidates.empty() || (!affects_control_flow && std::ranges::none_of(variants, changes_values))) return;

    diagnostics::Finding finding = std::move(candidates.front());
    // The error replaces the warning that an out-of-bounds read or a missing return got at once.
    std::erase_if(findings, [&](const diagnostics::Finding& warning) {
        return !warning.is_error && warning.message == finding.message && warning.sites.size() == 1 &&
               warning.sites[0].stack == finding.sites.back().stack;
    });
    finding.message = select_message<note::kAffectsOutput, note::kAffectsControlFlow>(affects_control_flow ? 1 : 0,
                                                                                      {{"read", finding.message}});
    for (diagnostics::Finding& candidate : std::span(candidates).subspan(1)) {
        candidate.sites.back().note = make_message<note::kOtherCause>({{"read", candidate.message}});
        finding.sites.insert(finding.sites.end() - 1, std::move(candidate.sites.back()));
    }
    findings.push_back(std::move(finding));
}

/// Varies the `poison_byte` that the scalar candidates of `kind` have read, and nothing else.
void confirm_scalar_candidates(std::string_view kind, uint8_t machine::ScalarPoison::* poison_byte,
                               const LaunchRerunner& limits, const RunSignature& baseline,
                               SimulationResult& simulation) {
    const auto has_kind = [&](const diagnostics::Finding& candidate) { return candidate.kind == kind; };
    std::vector<diagnostics::Finding> candidates(
        std::from_range, simulation.uninitialized.scalar_candidates | std::views::filter(has_kind));
    if (candidates.empty()) return;
    std::vector<RunSignature> variants;
    for (const PoisonPattern pattern : {PoisonPattern::Zero, PoisonPattern::Ones, PoisonPattern::Inverted}) {
        machine::ScalarPoison poison;
        apply_poison_pattern(&(poison.*poison_byte), 1, pattern);
        machine::set_scalar_poison(poison);
        if (!limits.is_past_deadline())
            variants.push_back(
                run_with_poison_pattern(limits.get_launch(), simulation.uninitialized, PoisonPattern::Same));
        machine::set_scalar_poison({});
    }
    if (!limits.is_past_deadline())
        confirm_uninitialized_reads(std::move(candidates), baseline, variants, simulation.result.findings);
}

/// A read of poison may be why a launch timed out, and then no time is left to confirm it.
void report_unconfirmed_candidates(SimulationResult& simulation) {
    const checkers::UninitializedResult& uninitialized = simulation.uninitialized;
    if (simulation.execution.is_complete) {
        if (uninitialized.candidates.empty() && uninitialized.scalar_candidates.empty()) return;
        support::get_run_status().is_out_of_time = true;
        simulation.execution.missing_feature =
            "the effect of a scalar read of uninitialized bytes, since --timeout left no time for the re-runs";
        return;
    }
    for (diagnostics::Finding candidate : uninitialized.scalar_candidates) {
        candidate.is_error = false;
        diagnostics::merge_finding(simulation.result.findings, std::move(candidate));
    }
}

}  // namespace

void rerun_with_poison_patterns(const machine::Launch& launch, SimulationResult& simulation) {
    checkers::UninitializedResult& uninitialized = simulation.uninitialized;
    bool needs_rerun = !uninitialized.candidates.empty();
    for_each_tainted_output(
        launch, uninitialized,
        [&](auto&, machine::UndefinedRanges&, uint64_t, uint64_t, const checkers::TaintOrigin& origin) {
            needs_rerun = true;
            if (origin.is_padding()) uninitialized.candidate_padding_sites.insert(origin.instruction_info.site);
        });
    if (!needs_rerun && uninitialized.scalar_candidates.empty()) return;
    if (simulation.execution.missing_feature) return;
    if (simulation.execution.is_cut_short) return report_unconfirmed_candidates(simulation);

    // An uninitialized value can be a loop's bound, so the runs with other values have a tighter limit.
    const LaunchRerunner limits(launch, 1, simulation);
    const RunSignature baseline = run_with_poison_pattern(launch, uninitialized, PoisonPattern::Same);
    std::vector<RunSignature> variants;
    for (const PoisonPattern pattern : {PoisonPattern::Zero, PoisonPattern::Ones, PoisonPattern::Inverted}) {
        if (needs_rerun && !limits.is_past_deadline())
            variants.push_back(run_with_poison_pattern(limits.get_launch(), uninitialized, pattern));
    }
    confirm_scalar_candidates(finding_kind::kUninitialised, &machine::ScalarPoison::uninitialized, limits, baseline,
                              simulation);
    confirm_scalar_candidates(finding_kind::kOutOfBounds, &machine::ScalarPoison::out_of_bounds, limits, baseline,
                              simulation);
    // Uninitialized bytes in an output stay errors. Scalar reads of such bytes are only candidates so far.
    if (limits.is_past_deadline()) return report_unconfirmed_candidates(simulation);
    downgrade_benign_flows(launch, uninitialized, baseline, variants);
    confirm_uninitialized_reads(uninitialized.candidates, baseline, variants, simulation.result.findings);
}

}  // namespace davsim::analysis
