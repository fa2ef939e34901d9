#include "sim/checkers/scalar_code.h"

#include <algorithm>

#include "sim/checkers/finding_log.h"
#include "sim/diagnostics/text.h"
#include "sim/machine/scalar_faults.h"

namespace davsim::checkers {
namespace {

/// The variable's name in quotes, or `fallback`.
diagnostics::Message describe_variable(const ScalarCheck& check, const diagnostics::Message& fallback) {
    return check.site.line == 0 || *check.name == '\0' ? fallback : make_message<phrase::kName>({{"name", check.name}});
}

bool is_out_of_bounds(const ScalarCheck& check) {
    return check.kind == ScalarCheck::kIndex || check.kind == ScalarCheck::kOffset;
}

diagnostics::Message describe_fault(const machine::ScalarFault& fault) {
    const ScalarCheck& check = *fault.check;
    const diagnostics::Message actor =
        fault.stack == nullptr ? make_message<phrase::kHostCode>() : make_message<phrase::kScalarCode>();
    const diagnostics::Message verb = diagnostics::describe_access(fault.has_written());
    const diagnostics::Message variable =
        describe_variable(check, check.kind == ScalarCheck::kIndex ? make_message<phrase::kArray>()
                                                                   : make_message<phrase::kLocalVariable>());
    switch (check.kind) {
        case ScalarCheck::kMissingReturn:
            return make_message<rule::kUninitialisedMissingReturn>({{"function", check.site.function}});
        case ScalarCheck::kIndex:
            return make_message<rule::kOutOfBoundsLocalIndex>({{"actor", actor},
                                                               {"verb", verb},
                                                               {"index", fault.index},
                                                               {"variable", variable},
                                                               {"size", check.bound}});
        case ScalarCheck::kOffset:
            return make_message<rule::kOutOfBoundsLocalOffset>({{"actor", actor},
                                                                {"verb", verb},
                                                                {"variable", variable},
                                                                {"size", check.bound},
                                                                {"offset", fault.index}});
        case ScalarCheck::kPoisonRead: break;
    }
    return make_message<rule::kUninitialisedVariable>({{"actor", actor}, {"variable", variable}});
}

class ScalarCodeChecker : public machine::CoreObserver {
public:
    ScalarCodeChecker(const machine::CoreView& core, FindingLog& log, FindingLog& candidates)
        : core_(core), log_(log), candidates_(candidates) {}

    uint8_t get_event_mask() const override { return core_.get_launch().inputs.empty() ? 0 : kFinishedWork; }

    /// A warning, since shipped optimizer operators update inputs that their definitions do not declare as outputs.
    void handle_completion(const Instruction& instruction) override {
        if (is_load_pipe(instruction.pipe) || instruction.get_if<VectorCall>() != nullptr) return;
        for (const Access& access : instruction.footprint->accesses) {
            if (access.space != MemorySpace::GM || !access.is_write()) continue;
            const machine::Allocation* const allocation = core_.find_nearest_allocation(access.address);
            if (!std::ranges::contains(core_.get_launch().inputs, allocation)) continue;
            const InstructionInfo mark = InstructionInfo::from_instruction(instruction, access.site);
            log_.add(core_.get_block(), {rule::kBadParameterInputWritten, mark.site},
                     [&](diagnostics::Finding& finding) {
                         finding.message = make_message<rule::kBadParameterInputWritten>(
                             {{"actor", describe_actor(mark)}, {"tensor", allocation->get_name()}});
                         finding.sites.push_back(make_finding_site(mark, core_.get_block()));
                     });
        }
    }

    void handle_block_end() override {
        for (const machine::ScalarFault& fault : core_.scalar_faults) {
            const diagnostics::Message message = describe_fault(fault);
            const auto describe = [&](diagnostics::Finding& finding) {
                finding.message = message;
                finding.sites.push_back(
                    make_finding_site(InstructionInfo::from_call_stack(core_, fault.stack), core_.get_block()));
            };
            const bool is_write = fault.has_written();
            if (!is_write) candidates_.add(core_.get_block(), {*message.source, true, fault.site}, describe);
            if (fault.check->kind != ScalarCheck::kPoisonRead)
                log_.add(core_.get_block(), {*message.source, is_write, fault.site}, describe);
        }
    }

private:
    const machine::CoreView& core_;
    FindingLog& log_;
    FindingLog& candidates_;
};

class ScalarCodeObserver : public ResultObserver {
public:
    ScalarCodeObserver(const machine::Launch& launch, FindingLog& log, std::vector<diagnostics::Finding>& candidates)
        : log_(log), candidate_log_(launch.block_count), candidates_(candidates) {}

    std::unique_ptr<machine::CoreObserver> create_core_observer(const machine::CoreView& core) override {
        return std::make_unique<ScalarCodeChecker>(core, log_, candidate_log_);
    }
    void handle_launch_end(diagnostics::LaunchResult& /*result*/) override {
        candidates_ = candidate_log_.take_findings();
    }

private:
    FindingLog& log_;
    FindingLog candidate_log_;
    std::vector<diagnostics::Finding>& candidates_;
};

}  // namespace

std::unique_ptr<ResultObserver> create_scalar_code_checker(const machine::Launch& launch, FindingLog& log,
                                                           std::vector<diagnostics::Finding>& candidates) {
    return std::make_unique<ScalarCodeObserver>(launch, log, candidates);
}

std::vector<diagnostics::Finding> take_host_code_findings() {
    std::vector<diagnostics::Finding> findings;
    for (const machine::ScalarFault& fault : machine::take_host_scalar_faults()) {
        const CallStack stack{fault.site, nullptr};
        diagnostics::FindingSite site;
        site.stack = make_finding_site(InstructionInfo{&stack, stack.site, 0, {}}, 0).stack;
        findings.push_back(diagnostics::make_finding(describe_fault(fault), {site},
                                                     fault.is_write || !is_out_of_bounds(*fault.check)));
    }
    return findings;
}

}  // namespace davsim::checkers
