#include "sim/checkers/coverage.h"

#include <mutex>
#include <set>

#include "sim/checkers/finding_log.h"
#include "sim/support/files.h"

namespace davsim::checkers {
namespace {

struct CoveredSite {
    /// The calls that lead to `site`, and the instruction's own line.
    const CallStack* stack;
    /// Null, or the line of an access or a register instruction.
    const SourceLocation* site;
    Pipe pipe;
    const machine::Allocation* written_allocation;

    auto operator<=>(const CoveredSite&) const = default;
};

class CoverageObserver : public ResultObserver {
public:
    std::unique_ptr<machine::CoreObserver> create_core_observer(const machine::CoreView& core) override {
        return std::make_unique<Collector>(*this, core);
    }

    void handle_launch_end(diagnostics::LaunchResult& result) override {
        const auto add = [&](const SourceLocation* site, std::string_view pipe, const machine::Allocation* allocation) {
            if (site == nullptr) return;
            result.executed_sites.insert({{support::format_path(site->file), site->line, site->column, site->function},
                                          site->callee,
                                          std::string(pipe),
                                          allocation == nullptr ? "" : allocation->get_name()});
        };
        for (const auto& [stack, site, pipe, allocation] : sites_) {
            add(site == nullptr ? stack->site : site, get_name(pipe), allocation);
            for (const CallStack* frame = stack; frame != nullptr; frame = frame->caller) add(frame->site, "", nullptr);
        }
    }

private:
    class Collector : public machine::CoreObserver {
    public:
        Collector(CoverageObserver& owner, const machine::CoreView& core) : owner_(owner), core_(core) {}

        /// An instruction that is issued to a blocked pipe never finishes, and no checker sees it.
        uint8_t get_event_mask() const override { return kFinished; }

        void handle_completion(const Instruction& instruction) override {
            // The machine drains the pipes after the kernel's last line.
            if (core_.has_returned() && !instruction.accesses_memory()) return;
            const auto add = [&](const SourceLocation* site, const machine::Allocation* allocation) {
                sites_.insert({instruction.stack, site, instruction.pipe, allocation});
            };
            add(nullptr, nullptr);
            for (const Access& access : instruction.footprint->accesses) {
                const bool writes_gm = access.space == MemorySpace::GM && access.is_write();
                if (writes_gm || access.site != nullptr)
                    add(access.site, writes_gm ? core_.find_nearest_allocation(access.address) : nullptr);
            }
        }

        void handle_allocation(const machine::UbBuffer& buffer) override {
            sites_.insert({buffer.stack, nullptr, Pipe::S, nullptr});
        }

        void handle_block_end() override {
            const std::scoped_lock lock(owner_.mutex_);
            owner_.sites_.merge(sites_);
        }

    private:
        CoverageObserver& owner_;
        const machine::CoreView& core_;
        std::set<CoveredSite> sites_;
    };

    std::mutex mutex_;
    std::set<CoveredSite> sites_;
};

}  // namespace

std::unique_ptr<ResultObserver> create_coverage_observer() { return std::make_unique<CoverageObserver>(); }

}  // namespace davsim::checkers
