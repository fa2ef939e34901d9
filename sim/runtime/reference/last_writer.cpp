#include "sim/runtime/reference/last_writer.h"

#include <unistd.h>

#include "sim/checkers/finding_log.h"
#include "sim/diagnostics/json.h"
#include "sim/machine/chip.h"
#include "sim/support/process.h"

namespace davsim::runtime {
namespace {

bool contains_address(const Access& access, uint64_t address) {
    if (address < access.get_begin_address() || address >= access.get_end_address()) return false;
    if (access.addresses != nullptr)
        return address - std::upper_bound(access.addresses, access.addresses + access.count, address)[-1] <
               access.byte_count;
    const uint64_t stride = std::abs(access.stride);
    return stride <= access.byte_count || (address - access.get_begin_address()) % stride < access.byte_count;
}

class WriteWatchpoint : public machine::CoreObserver {
public:
    WriteWatchpoint(const machine::CoreView& core, uint64_t address, std::vector<diagnostics::FindingSite>& last_sites)
        : block_(core.get_block()), address_(address), last_sites_(last_sites) {}

    uint8_t get_event_mask() const override { return kFinishedWork; }
    void handle_completion(const Instruction& instruction) override {
        for (const Access& access : instruction.footprint->accesses) {
            if (access.space != MemorySpace::GM || !access.is_write() || !contains_address(access, address_)) continue;
            const checkers::InstructionInfo mark =
                checkers::InstructionInfo::from_instruction(instruction, access.site);
            last_sites_ = {checkers::make_finding_site(
                mark, block_, make_message<note::kLastWriter>({{"actor", checkers::describe_actor(mark)}}))};
        }
    }

private:
    uint32_t block_;
    uint64_t address_;
    std::vector<diagnostics::FindingSite>& last_sites_;
};

}  // namespace

std::optional<diagnostics::FindingSite> find_last_writer(const machine::Launch& launch, uint64_t address) {
    const support::ProcessResult result = support::run_in_child_process([&](int output) {
        diagnostics::Report report;
        const auto watchpoint =
            checkers::create_per_core_observer<WriteWatchpoint>(address, report.findings.emplace_back().sites);
        machine::Launch rerun = launch;
        // No deadline is needed, because the launch has already completed once.
        rerun.deadline = {};
        rerun.memory->roll_back();
        machine::execute_launch_serially(rerun, std::array{watchpoint.get()});
        const std::string text = diagnostics::format_report_json(report, false);
        return write(output, text.data(), text.size()) == std::ssize(text) ? 0 : 1;
    });
    if (!result.is_success())
        throw Unsupported("finding the instruction that wrote a wrong element: the replay failed");
    const std::vector<diagnostics::FindingSite> sites =
        diagnostics::parse_report_json(result.output).findings.at(0).sites;
    return sites.empty() ? std::nullopt : std::optional(sites[0]);
}

}  // namespace davsim::runtime
