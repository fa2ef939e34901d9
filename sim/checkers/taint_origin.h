// The origin of an undefined value, and the text that describes it in findings.
#pragma once

#include <optional>

#include "sim/checkers/finding_log.h"

namespace davsim::checkers {

/// It can outlive its launch, so it holds no references into a core.
struct TaintOrigin {
    enum Cause : uint8_t {
        kUnwritten,
        kOutOfBoundsRead,  ///< read from outside its buffer or tensor
        kOverrunStore,     ///< written by a store that overran the preceding buffer
        kPadding,          ///< a copy's padding, with no pad value
        kFirstElement,     ///< a copy's padding that repeats the first element
        kRegister,         ///< a register that was never written
    };

    Cause cause;
    InstructionInfo instruction_info;  ///< the first instruction that accessed the bytes
    uint32_t block;
    std::optional<machine::UbBuffer> buffer = {};
    std::string allocation = {};  ///< its name, if the bytes were in GM
    InstructionInfo store = {};   ///< the last copy that stored the value to GM
    uint32_t store_block = 0;
    /// Re-runs with other poison patterns produced the same bytes, as when an integer is multiplied by zero.
    bool is_benign = false;

    bool is_out_of_bounds() const { return cause == kOutOfBoundsRead || cause == kOverrunStore; }
    bool is_padding() const { return cause == kPadding || cause == kFirstElement; }
    /// Whether a re-run can replace the bytes with another poison pattern.
    bool can_be_poisoned() const { return cause == kUnwritten || is_padding(); }
    const MessageTemplate& get_rule() const;
    /// Returns a noun phrase that describes the undefined bytes.
    diagnostics::Message describe_data() const;
    diagnostics::FindingSite make_site() const;
    /// Sets the kind, the rule and the memory of a finding about these bytes.
    void classify_finding(diagnostics::Finding& finding) const;
};

/// Every origin of an undefined range is a TaintOrigin, or null.
inline const TaintOrigin* get_taint_origin(const machine::UndefinedRanges::OriginPointer& origin) {
    return static_cast<const TaintOrigin*>(origin.get());
}

/// Returns the findings for undefined bytes in [begin, end) of `allocation`. Only a declared output must be fully
/// defined.
std::vector<diagnostics::Finding> find_undefined_bytes(const machine::Allocation& allocation, uint64_t begin,
                                                       uint64_t end, bool is_declared_output);

}  // namespace davsim::checkers
