// Reports buffers that exceed UB, accesses outside their buffer or tensor, and misaligned addresses.
#include <optional>
#include <set>
#include <tuple>

#include "isa/liveness.h"
#include "sim/checkers/checks.h"

namespace davsim::checkers {
namespace {

class BoundsChecker : public machine::CoreObserver {
public:
    BoundsChecker(const machine::CoreView& core, FindingLog& log) : core_(core), log_(log) {}

    uint8_t get_event_mask() const override { return kFinishedWork; }

    void handle_allocation(const machine::UbBuffer& buffer) override {
        const uint64_t end = buffer.begin + buffer.byte_count;
        const uint64_t capacity = core_.get_launch().platform->ub_bytes;
        // Only the first buffer that overflows is reported, since all later ones overflow too.
        if (end <= std::min<uint64_t>(core_.get_launch().ub_bytes, buffer.limit) || has_overflowed_) return;
        if (end > capacity) {
            // A manually addressed tensor reserves no memory, so only its accesses can be errors.
            has_overflowed_ = !buffer.is_manually_addressed() || (buffer.name != nullptr && end > core_.get_ub().size);
            const bool is_reserved = !has_overflowed_ && end <= core_.get_ub().size;
            report_finding(is_reserved ? rule::kUbOverflowReserved : rule::kUbOverflowCapacity, has_overflowed_,
                           InstructionInfo::from_call_stack(core_, buffer.stack), [&] {
                               if (is_reserved)
                                   return make_message<rule::kUbOverflowReserved>(
                                       {{"memory", describe_buffer(&buffer)}, {"byte_count", end - capacity}});
                               return make_message<rule::kUbOverflowCapacity>(
                                   {{"memory", describe_buffer(&buffer)}, {"end", end}, {"capacity", capacity}});
                           });
        } else if (end > buffer.limit) {
            has_overflowed_ = true;
            report_finding(rule::kUbOverflowPool, true, InstructionInfo::from_call_stack(core_, buffer.stack), [&] {
                return make_message<rule::kUbOverflowPool>(
                    {{"memory", describe_buffer(&buffer)}, {"byte_count", end - buffer.limit}});
            });
        } else if (!first_unrequested_buffer_) {
            first_unrequested_buffer_ = buffer;
        }
    }

    /// The runtime enforces the UB size that the tiling requested only for a kernel with SIMT code, whose cache uses
    /// the rest.
    void handle_block_end() override {
        if (!first_unrequested_buffer_ || has_overflowed_) return;
        const uint64_t requested_bytes = core_.get_launch().ub_bytes;
        const machine::UbBuffer& buffer = *first_unrequested_buffer_;
        report_finding(
            rule::kUbOverflowRequestedSize, has_simt_call_ && accessed_end_ > requested_bytes,
            InstructionInfo::from_call_stack(core_, buffer.stack), [&] {
                return make_message<rule::kUbOverflowRequestedSize>({{"memory", describe_buffer(&buffer)},
                                                                     {"end", buffer.begin + buffer.byte_count},
                                                                     {"capacity", requested_bytes}});
            });
    }

    void handle_completion(const Instruction& instruction) override {
        has_simt_call_ = has_simt_call_ || instruction.get_if<SimtCall>() != nullptr;
        for (const Misalignment& misalignment : instruction.footprint->misalignments) {
            const InstructionInfo instruction_info = InstructionInfo::from_instruction(instruction, misalignment.site);
            const machine::UbBuffer* const buffer = core_.buffers.find_buffer(misalignment.address);
            diagnostics::Finding& finding = report_finding(rule::kMisalignedAccess, true, instruction_info, [&] {
                return make_message<rule::kMisalignedAccess>(
                    {{"actor", describe_actor(instruction_info)},
                     {"alignment", misalignment.alignment},
                     {"offset", static_cast<int32_t>(get_ub_offset(misalignment.address) -
                                                     (buffer == nullptr ? 0 : buffer->begin))},
                     {"memory", describe_buffer(buffer)}});
            });
            classify_finding(finding, instruction_info, buffer, nullptr);
        }
        if (const auto* call = instruction.get_if<VectorCall>()) {
            for (const Access& load : get_out_of_bounds_loads(*call->program)) check_ub_access(instruction, load);
        }
        for (const Access& access : instruction.footprint->accesses) {
            if (access.space == MemorySpace::UB) check_ub_access(instruction, access);
            else check_gm_access(instruction, access);
        }
    }

private:
    /// A load has no mask, so it traps if it extends past UB even when none of its lanes is used.
    const std::vector<Access>& get_out_of_bounds_loads(const VectorProgram& program) const {
        struct OutOfBoundsLoads : std::vector<Access> {};
        return program.get_or_compute<OutOfBoundsLoads>([&] {
            OutOfBoundsLoads loads;
            for (const RegisterOp& op : program.get_ops()) {
                if (op.get_dataflow_kind() != DataflowKind::Load || op.has_flag(Operation::kUnaligned) ||
                    core_.get_ub().contains(op.operand, 2 * kVectorBytes))
                    continue;
                if (const uint32_t byte_count = compute_load_extent(op);
                    loads.empty() && !core_.get_ub().contains(op.operand, byte_count))
                    loads.push_back({MemorySpace::UB, AccessMode::Read, 1, op.operand, byte_count, 0, op.site});
            }
            return loads;
        });
    }

    /// An interleaving store writes two registers, whatever its mask.
    static uint32_t get_max_store_bytes(const VectorProgram& program, const SourceLocation* site) {
        struct InterleavingStoreSites : std::set<const SourceLocation*> {};
        const auto& sites = program.get_or_compute<InterleavingStoreSites>([&] {
            InterleavingStoreSites found;
            for (const RegisterOp& op : program.get_ops()) {
                if (op.get_dataflow_kind() == DataflowKind::Store && op.get_shuffle() == Shuffle::ZipHigh)
                    found.insert(op.site);
            }
            return found;
        });
        return (sites.contains(site) ? 2 : 1) * kVectorBytes;
    }

    template <typename Describe>
    diagnostics::Finding& report_finding(const MessageTemplate& rule, bool is_error,
                                         const InstructionInfo& instruction_info, Describe describe) {
        return log_.add(core_.get_block(), {rule, is_error, instruction_info.site}, [&](diagnostics::Finding& finding) {
            finding.message = describe();
            finding.sites.push_back(make_finding_site(instruction_info, core_.get_block()));
        });
    }

    /// Records the memory, which is `allocation` unless that is null. One line can access several memories.
    void classify_finding(diagnostics::Finding& finding, const InstructionInfo& instruction_info,
                          const machine::UbBuffer* buffer, const machine::Allocation* allocation) {
        const CallStack* const declaration = buffer == nullptr ? nullptr : buffer->stack;
        if (!classified_
                 .insert({instruction_info.site, finding.is_error, finding.message.source, declaration, allocation})
                 .second &&
            finding.count > 1)
            return;
        const std::string memory =
            allocation != nullptr ? diagnostics::format_gm_id(allocation->get_name()) : make_buffer_id(buffer);
        if (finding.count > 1) return finding.add_variant(finding.rule, memory);
        finding.memory = memory;
    }

    /// `begin` counts from the start of `allocation`, or of `buffer` if that is null.
    void report_overrun(bool is_error, const Instruction& instruction, const Access& access, int64_t begin,
                        uint64_t size, const machine::UbBuffer* buffer, const machine::Allocation* allocation) {
        const InstructionInfo instruction_info = InstructionInfo::from_instruction(instruction, access.site);
        const MessageTemplate& overrun_rule = access.is_write() ? rule::kOutOfBoundsWrite : rule::kOutOfBoundsRead;
        diagnostics::Finding& finding = report_finding(overrun_rule, is_error, instruction_info, [&] {
            return select_message<rule::kOutOfBoundsRead, rule::kOutOfBoundsWrite>(
                access.is_write() ? 1 : 0,
                {{"actor", describe_actor(instruction_info)},
                 {"first_byte", begin},
                 {"last_byte", begin + static_cast<int64_t>(access.get_end_address() - access.get_begin_address()) - 1},
                 {"memory", allocation != nullptr ? describe_gm(allocation->get_name()) : describe_buffer(buffer)},
                 {"size", size}});
        });
        classify_finding(finding, instruction_info, buffer, allocation);
    }

    void check_ub_access(const Instruction& instruction, const Access& access) {
        const uint64_t byte_count = access.get_end_address() - access.get_begin_address();
        accessed_end_ = std::max(accessed_end_, get_ub_offset(access.get_begin_address()) + byte_count);
        const machine::UbBuffer* buffer = core_.buffers.find_buffer(access.address);
        // A buffer that extends past UB provides no usable bounds.
        if (buffer != nullptr && buffer->begin + buffer->byte_count > core_.get_ub().size && !has_overflowed_)
            buffer = nullptr;
        const uint64_t size = buffer == nullptr ? core_.get_ub().size : buffer->byte_count;
        const int64_t begin =
            static_cast<int32_t>(get_ub_offset(access.get_begin_address()) - (buffer == nullptr ? 0 : buffer->begin));
        if (begin >= 0 && begin + byte_count <= size) return;
        // Bytes that a copy or a vector load reads from an adjacent buffer are tainted, and are an error only where
        // they are used. The same applies to bytes that a register's excess lanes store there.
        const auto* const call = instruction.get_if<VectorCall>();
        const bool is_partial_overrun = access.is_write() && call != nullptr && !call->program->is_tensor_call() &&
                                        begin >= 0 &&
                                        begin + byte_count < size + get_max_store_bytes(*call->program, access.site);
        const bool is_taint_tracked =
            access.is_write() ? is_partial_overrun : call != nullptr || instruction.get_if<Copy>() != nullptr;
        const bool is_error = !is_taint_tracked || !core_.get_ub().contains(access.get_begin_address(), byte_count);
        report_overrun(is_error, instruction, access, begin, size, buffer, nullptr);
    }

    void check_gm_access(const Instruction& instruction, const Access& access) {
        const machine::Allocation* allocation = core_.find_nearest_allocation(access.address);
        if (allocation == nullptr) {
            const InstructionInfo instruction_info = InstructionInfo::from_instruction(instruction, access.site);
            return log_.report_message(
                core_.get_block(),
                select_message<rule::kOutOfBoundsReadNoAllocation, rule::kOutOfBoundsWriteNoAllocation>(
                    access.is_write() ? 1 : 0, {{"actor", describe_actor(instruction_info)}}),
                instruction_info);
        }
        // The chip rounds an allocation up to a block. Reading that padding is a common idiom, and writing it corrupts
        // no other data.
        const bool is_in_bounds =
            allocation->contains(access.get_begin_address(), access.get_end_address() - access.get_begin_address());
        if (is_in_bounds &&
            (!access.is_write() || access.get_end_address() <= allocation->get_address() + allocation->size()))
            return;
        report_overrun(!is_in_bounds, instruction, access,
                       static_cast<int64_t>(access.get_begin_address() - allocation->get_address()), allocation->size(),
                       nullptr, allocation);
    }

    const machine::CoreView& core_;
    FindingLog& log_;
    bool has_overflowed_ = false;
    /// The first buffer beyond the UB size that the tiling requested.
    std::optional<machine::UbBuffer> first_unrequested_buffer_;
    bool has_simt_call_ = false;
    uint64_t accessed_end_ = 0;
    std::set<
        std::tuple<const SourceLocation*, bool, const MessageTemplate*, const CallStack*, const machine::Allocation*>>
        classified_;
};

}  // namespace

std::unique_ptr<machine::Observer> create_bounds_checker(FindingLog& log) {
    return create_per_core_observer<BoundsChecker>(log);
}

}  // namespace davsim::checkers
