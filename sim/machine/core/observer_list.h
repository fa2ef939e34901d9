// The observers of one core, and the dispatch of events to those that subscribe to them.
#pragma once

#include <array>
#include <bit>
#include <memory>
#include <vector>

#include "sim/machine/observer.h"

namespace davsim::machine {

class ObserverList {
public:
    void add_observer(std::unique_ptr<CoreObserver> observer) {
        for (size_t bit = 0; bit < subscribers_.size(); ++bit) {
            if ((observer->get_event_mask() >> bit & 1U) != 0) subscribers_[bit].push_back(observer.get());
        }
        observers_.push_back(std::move(observer));
    }

    void notify_issue(const Instruction& instruction) const {
        for (CoreObserver* observer : get_subscribers(instruction, CoreObserver::kIssuedWork))
            observer->handle_issue(instruction);
    }
    void notify_start(const Instruction& instruction) const {
        for (CoreObserver* observer : subscribers_[std::countr_zero<uint8_t>(CoreObserver::kStarted)])
            observer->handle_start(instruction);
    }
    void notify_completion(const Instruction& instruction) const {
        for (CoreObserver* observer : get_subscribers(instruction, CoreObserver::kFinishedWork))
            observer->handle_completion(instruction);
    }
    const std::vector<CoreObserver*>& get_tensor_call_subscribers() const {
        return subscribers_[std::countr_zero<uint8_t>(CoreObserver::kTensorCalls)];
    }

    /// Iterates over all observers, for the rare events that have no bit in CoreObserver::EventMask.
    auto begin() const { return observers_.begin(); }
    auto end() const { return observers_.end(); }

private:
    /// Returns the observers of `instruction`. `work_event` is `kIssuedWork` or `kFinishedWork`, and selects the stage.
    const std::vector<CoreObserver*>& get_subscribers(const Instruction& instruction,
                                                      CoreObserver::EventMask work_event) const {
        const size_t sync_offset = instruction.is_queue_sync() ? 2 : 1;
        return subscribers_[std::countr_zero<uint8_t>(work_event) + (instruction.accesses_memory() ? 0 : sync_offset)];
    }

    std::vector<std::unique_ptr<CoreObserver>> observers_;
    /// Indexed by the bit position in CoreObserver::EventMask.
    std::array<std::vector<CoreObserver*>, std::bit_width(unsigned{CoreObserver::kAllEvents})> subscribers_;
};

}  // namespace davsim::machine
