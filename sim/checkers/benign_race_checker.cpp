// A value-aware race checker: a race whose bytes are the same in either order is only a warning. It compares each write
// with a copy of memory, so it runs only in a serial re-run.
#include "sim/checkers/access_set.h"
#include "sim/checkers/checks.h"
#include "sim/checkers/race.h"
#include "sim/checkers/range_map.h"

namespace davsim::checkers {
namespace {

/// The accesses during which a byte range kept one value.
using ValueEpoch = AccessSet;

struct ValueHistory {
    ValueEpoch current;
    ValueEpoch previous;
    /// The value was written in this launch, so a read must be ordered after one of those writes.
    bool has_changed = false;
};

struct ValueShadow {
    std::vector<uint8_t> data;
    RangeMap<ValueHistory> histories;
};
using GmValueShadows = std::map<const machine::Allocation*, ValueShadow>;

class BenignRaceCoreChecker : public machine::CoreObserver {
public:
    BenignRaceCoreChecker(const machine::CoreView& core, const HappensBefore& happens_before, GmValueShadows& gm,
                          FindingLog& log)
        : core_(core), happens_before_(happens_before), gm_(gm), log_(log) {
        ub_.data.assign(core.get_ub().data, core.get_ub().data + core.get_ub().size);
    }

    uint8_t get_event_mask() const override { return kFinishedWork; }

    void handle_completion(const Instruction& instruction) override {
        const VectorClock& clock = happens_before_.get_start_clock(core_.get_block(), instruction);
        // Reads are processed first, because an in-place instruction reads the old values.
        for (const bool is_write : {false, true}) {
            for (const Access& access : instruction.footprint->accesses) {
                if (access.is_write() != is_write) continue;
                const RaceAccess race_access{
                    .instruction_info = InstructionInfo::from_instruction(instruction, access.site),
                    .block = core_.get_block(),
                    .mode = access.mode,
                    .sharing = access.sharing};
                access.for_each_unpatterned_access([&](const Access& part) {
                    for (uint32_t i = 0; i < part.count; ++i)
                        check_access(race_access, clock, part, part.get_run_address(i));
                });
            }
        }
    }

private:
    void check_access(const RaceAccess& race_access, const VectorClock& clock, const Access& access, uint64_t address) {
        const machine::Allocation* allocation =
            access.space == MemorySpace::GM ? core_.find_nearest_allocation(address) : nullptr;
        if (access.space == MemorySpace::GM && !gm_.contains(allocation)) return;
        ValueShadow& shadow = allocation != nullptr ? gm_[allocation] : ub_;
        const uint8_t* const memory = allocation != nullptr ? allocation->data() : core_.get_ub().data;
        const uint64_t start = allocation != nullptr ? address - allocation->get_address() : get_ub_offset(address);

        const auto visit = [&](uint64_t begin, uint64_t end, ValueHistory& history) {
            const auto get_ordering_with = [&](const RaceAccess& other) {
                const bool is_polled =
                    allocation != nullptr && other.block != race_access.block &&
                    happens_before_.get_gm_flags().is_intended_conflict(
                        other, race_access, allocation->get_address() + begin, allocation->get_address() + end);
                return is_polled ? Ordering::Ordered : get_ordering(other, race_access, clock);
            };
            const auto compare_epoch = [&](const ValueEpoch& epoch, bool is_benign) {
                epoch.compare_conflicts(race_access.mode, [&](const RaceAccess& other) {
                    if (get_ordering_with(other) != Ordering::Unordered) return false;
                    const Ordering ordering = is_benign ? Ordering::Tolerated : Ordering::Unordered;
                    report_race(log_, ordering, other, race_access, begin, end, [&] {
                        return allocation != nullptr ? make_gm_region(*allocation, 0) : make_ub_region(core_, address);
                    });
                    return true;
                });
            };
            // Out-of-bounds bytes have no value to compare, and an atomic update is not idempotent.
            const bool is_inside = end <= shadow.data.size() && begin < end;
            const bool keeps_value = is_inside && race_access.mode == AccessMode::Write &&
                                     std::equal(memory + begin, memory + end, &shadow.data[begin]);
            if (race_access.mode == AccessMode::Read) {
                compare_epoch(history.current,
                              !history.has_changed || history.current.any_of(AccessMode::Write, [&](const auto& other) {
                                  return get_ordering_with(other) != Ordering::Unordered;
                              }));
            } else if (keeps_value && !history.current.contains(AccessMode::Atomic)) {
                compare_epoch(history.current, true);
                compare_epoch(history.previous, false);
            } else {
                compare_epoch(history.current, false);
                const bool joins_updates =
                    race_access.mode == AccessMode::Atomic && history.current.contains(AccessMode::Atomic);
                if (joins_updates) compare_epoch(history.previous, false);
                else history = {{}, std::move(history.current), true};
                if (is_inside) std::copy(memory + begin, memory + end, &shadow.data[begin]);
            }
            history.current.insert(race_access);
        };
        if (start + access.byte_count > start) shadow.histories.update(start, start + access.byte_count, visit);
    }

    const machine::CoreView& core_;
    const HappensBefore& happens_before_;
    GmValueShadows& gm_;
    FindingLog& log_;
    ValueShadow ub_;
};

class BenignRaceChecker : public machine::Observer {
public:
    BenignRaceChecker(const HappensBefore& happens_before, std::span<machine::Allocation* const> written_allocations,
                      FindingLog& log)
        : happens_before_(happens_before), log_(log) {
        for (const machine::Allocation* allocation : written_allocations)
            gm_[allocation].data.assign(allocation->data(), allocation->data() + allocation->get_capacity());
    }

    std::unique_ptr<machine::CoreObserver> create_core_observer(const machine::CoreView& core) override {
        return std::make_unique<BenignRaceCoreChecker>(core, happens_before_, gm_, log_);
    }

private:
    const HappensBefore& happens_before_;
    FindingLog& log_;
    GmValueShadows gm_;
};

}  // namespace

std::unique_ptr<machine::Observer> create_benign_race_checker(const HappensBefore& happens_before,
                                                              std::span<machine::Allocation* const> written_allocations,
                                                              FindingLog& log) {
    return std::make_unique<BenignRaceChecker>(happens_before, written_allocations, log);
}

}  // namespace davsim::checkers
