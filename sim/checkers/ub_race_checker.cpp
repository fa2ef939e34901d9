// Detects UB races between the pipes of one core.
#include "sim/checkers/checks.h"
#include "sim/checkers/race.h"
#include "sim/checkers/range_map.h"

namespace davsim::checkers {
namespace {

class UbRaceChecker : public machine::CoreObserver {
public:
    UbRaceChecker(const machine::CoreView& core, const HappensBefore& happens_before, FindingLog& log)
        : core_(core), happens_before_(happens_before), log_(log) {}

    uint8_t get_event_mask() const override { return kFinishedWork; }

    void handle_completion(const Instruction& instruction) override {
        const VectorClock& clock = happens_before_.get_start_clock(core_.get_block(), instruction);
        for (const Access& access : instruction.footprint->accesses) {
            if (access.space != MemorySpace::UB) continue;
            const RaceAccess race_access{InstructionInfo::from_instruction(instruction, access.site), core_.get_block(),
                                         access.mode};
            for (uint32_t i = 0; i < access.count; ++i) {
                const uint64_t begin = get_ub_offset(access.get_run_address(i));
                const CurrentAccess current{
                    race_access, clock, access.get_run_address(i), begin, begin + access.byte_count, access.pattern};
                if (!scattered_.empty()) check_scattered_conflicts(current);
                if (current.pattern == nullptr) check_and_record_access(current);
                else check_and_record_scattered_access(current);
            }
        }
    }

private:
    /// A pipe's clock covers a prefix of its instructions, so its latest read represents all earlier ones.
    struct History {
        InstructionInfo write;
        PerPipe<InstructionInfo> reads;
    };
    /// A patterned access would fragment the range map, so it is stored separately. Bytes that a later access
    /// supersedes are removed from it.
    struct ScatteredAccess {
        InstructionInfo instruction_info;
        bool is_write;
        ByteMap byte_map;
    };
    static constexpr size_t kMaxScatteredCount = 64;
    struct CurrentAccess {
        const RaceAccess& race_access;
        const VectorClock& clock;
        uint64_t pointer;
        uint64_t begin;
        uint64_t end;
        const ByteMap* pattern;

        bool is_write() const { return race_access.mode != AccessMode::Read; }
    };

    /// `find_overlap()` returns the first run of bytes that both accesses cover. It is called only if they are not
    /// ordered.
    template <typename Overlap>
    void check_conflict(const InstructionInfo& earlier, bool earlier_writes, const CurrentAccess& current,
                        Overlap find_overlap) {
        if (earlier.seq == 0 || earlier.seq == current.race_access.instruction_info.seq) return;
        const Ordering ordering =
            get_ordering(earlier, earlier_writes, current.race_access.instruction_info, current.clock);
        if (ordering == Ordering::Ordered) return;
        if (const auto [begin, end] = find_overlap(); begin < end) {
            report_race(log_, ordering,
                        {earlier, core_.get_block(), earlier_writes ? AccessMode::Write : AccessMode::Read},
                        current.race_access, begin, end, [&] { return make_ub_region(core_, current.pointer); });
        }
    }

    void check_conflict(const History& history, const CurrentAccess& current, uint64_t begin, uint64_t end) {
        const auto is_completed = [&](const InstructionInfo& instruction_info) {
            return current.clock.local[instruction_info.pipe] >= instruction_info.seq ||
                   (instruction_info.pipe == Pipe::V && current.race_access.instruction_info.pipe == Pipe::V);
        };
        if (is_completed(history.write) && (!current.is_write() || std::ranges::all_of(history.reads, is_completed)))
            return;
        const auto find_overlap = [&] {
            return current.pattern == nullptr ? std::pair(begin, end) : current.pattern->find_first_run(begin, end);
        };
        check_conflict(history.write, true, current, find_overlap);
        if (!current.is_write()) return;
        for (const InstructionInfo& read : history.reads) check_conflict(read, false, current, find_overlap);
    }

    static void record_read(History& history, const InstructionInfo& instruction_info) {
        if (InstructionInfo& read = history.reads[instruction_info.pipe]; read.seq < instruction_info.seq)
            read = instruction_info;
    }

    void check_and_record_access(const CurrentAccess& current) {
        const auto visit = [&](uint64_t begin, uint64_t end, History& history) {
            check_conflict(history, current, begin, end);
            if (!current.is_write()) record_read(history, current.race_access.instruction_info);
        };
        if (current.is_write())
            histories_.replace(current.begin, current.end, {current.race_access.instruction_info, {}}, visit);
        else histories_.update(current.begin, current.end, visit);
    }

    void check_scattered_conflicts(const CurrentAccess& current) {
        std::erase_if(scattered_, [&](ScatteredAccess& earlier) {
            if (earlier.byte_map.end() <= current.begin || current.end <= earlier.byte_map.begin()) return false;
            if (earlier.is_write || current.is_write()) {
                check_conflict(earlier.instruction_info, earlier.is_write, current, [&] {
                    return current.pattern == nullptr
                               ? earlier.byte_map.find_first_run(current.begin, current.end)
                               : (earlier.byte_map & *current.pattern).find_first_run(current.begin, current.end);
                });
            }
            if (!current.is_write() &&
                (earlier.is_write || earlier.instruction_info.pipe != current.race_access.instruction_info.pipe))
                return false;
            if (current.pattern == nullptr) earlier.byte_map.remove(current.begin, current.end);
            else earlier.byte_map.remove(*current.pattern);
            return earlier.byte_map.empty();
        });
    }

    void check_and_record_scattered_access(const CurrentAccess& current) {
        histories_.update(current.begin, current.end, [&](uint64_t begin, uint64_t end, const History& history) {
            check_conflict(history, current, begin, end);
        });
        scattered_.push_back({current.race_access.instruction_info, current.is_write(), *current.pattern});
        if (scattered_.size() <= kMaxScatteredCount) return;
        const ScatteredAccess& oldest = scattered_.front();
        oldest.byte_map.for_each_run([&](uint64_t begin, uint64_t end) {
            histories_.update(begin, end, [&](uint64_t /*begin*/, uint64_t /*end*/, History& history) {
                if (oldest.is_write) history.write = oldest.instruction_info;
                else record_read(history, oldest.instruction_info);
            });
        });
        scattered_.erase(scattered_.begin());
    }

    const machine::CoreView& core_;
    const HappensBefore& happens_before_;
    FindingLog& log_;
    RangeMap<History> histories_;
    std::vector<ScatteredAccess> scattered_;
};

}  // namespace

std::unique_ptr<machine::Observer> create_ub_race_checker(const HappensBefore& happens_before, FindingLog& log) {
    return create_per_core_observer<UbRaceChecker>(happens_before, log);
}

}  // namespace davsim::checkers
