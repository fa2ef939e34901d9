// Factories for the checkers. Each checker is an observer in its own source file.
#pragma once

#include "sim/checkers/gm_history.h"
#include "sim/checkers/result_observer.h"

namespace davsim::checkers {

std::unique_ptr<machine::Observer> create_ub_race_checker(const HappensBefore& happens_before, FindingLog& log);
std::unique_ptr<ResultObserver> create_gm_race_checker(const machine::Launch& launch,
                                                       const HappensBefore& happens_before, const GmHistory& accesses,
                                                       FindingLog& log);
std::unique_ptr<machine::Observer> create_vf_race_checker(FindingLog& log);
std::unique_ptr<ResultObserver> create_cache_checker(const machine::Launch& launch, const HappensBefore& happens_before,
                                                     const GmHistory& accesses, FindingLog& log);
std::unique_ptr<machine::Observer> create_exit_state_checker(FindingLog& log);
std::unique_ptr<machine::Observer> create_thread_race_checker(FindingLog& log);
std::unique_ptr<machine::Observer> create_flag_checker(FindingLog& log);
std::unique_ptr<machine::Observer> create_cross_core_flag_checker(FindingLog& log);
/// A race checker that also compares values. `written_allocations` are the allocations that the launch will write.
std::unique_ptr<machine::Observer> create_benign_race_checker(const HappensBefore& happens_before,
                                                              std::span<machine::Allocation* const> written_allocations,
                                                              FindingLog& log);
std::unique_ptr<machine::Observer> create_bounds_checker(FindingLog& log);
std::unique_ptr<machine::Observer> create_overlap_checker(FindingLog& log);
std::unique_ptr<machine::Observer> create_parameter_checker();
std::unique_ptr<ResultObserver> create_note_collector();
std::unique_ptr<machine::Observer> create_deadlock_checker(FindingLog& log);

}  // namespace davsim::checkers
