// Merges the CallNotes of all blocks into the launch's result.
#include <format>
#include <mutex>
#include <set>

#include "sim/checkers/checks.h"
#include "sim/support/files.h"

namespace davsim::checkers {
namespace {

class NoteCollector : public ResultObserver {
public:
    std::unique_ptr<machine::CoreObserver> create_core_observer(const machine::CoreView& core) override {
        return std::make_unique<BlockCollector>(*this, core);
    }

    void handle_launch_end(diagnostics::LaunchResult& result) override {
        for (const SourceLocation* site : clock_reads_)
            result.notes.insert(format_location(*site) +
                                ": the cycle counter advances with the instruction count, not at the chip's 1 GHz, so "
                                "durations measured with it are not the chip's; use --profile for times");
        for (const auto& [site, first] : truncated_copies_)
            result.truncated_copies.emplace(
                format_location(*site), make_message<note::kTruncatedCopy>({{"location", format_location(*site)},
                                                                            {"copied_count", first.copy.copied_count},
                                                                            {"count", first.copy.count}}));
    }

private:
    struct BlockCollector : machine::CoreObserver {
        BlockCollector(NoteCollector& collector, const machine::CoreView& core) : collector_(collector), core_(core) {}
        void handle_block_end() override { collector_.add_notes(core_); }

        NoteCollector& collector_;
        const machine::CoreView& core_;
    };
    struct FirstTruncation {
        uint32_t block;
        machine::CallNotes::TruncatedCopy copy;
    };

    static std::string format_location(const SourceLocation& site) {
        return std::format("{}:{}", support::format_path(site.file), site.line);
    }

    /// Keeps the lowest block's counts, so that the order in which threads end does not matter.
    void add_notes(const machine::CoreView& core) {
        const std::scoped_lock lock(mutex_);
        if (core.call_notes.clock_read != nullptr) clock_reads_.insert(core.call_notes.clock_read);
        for (const auto& [site, copy] : core.call_notes.truncated_copies) {
            if (site == nullptr) continue;
            FirstTruncation& first = truncated_copies_.try_emplace(site, core.get_block(), copy).first->second;
            if (core.get_block() < first.block) first = {core.get_block(), copy};
        }
    }

    std::mutex mutex_;
    std::set<const SourceLocation*> clock_reads_;
    std::map<const SourceLocation*, FirstTruncation> truncated_copies_;
};

}  // namespace

std::unique_ptr<ResultObserver> create_note_collector() { return std::make_unique<NoteCollector>(); }

}  // namespace davsim::checkers
