#include "sim/checkers/uninitialized_checker.h"

#include <atomic>
#include <mutex>

#include "isa/transfer.h"
#include "sim/checkers/register_taint.h"
#include "sim/machine/simt/thread_footprint.h"

namespace davsim::checkers {
namespace {

/// An allocation's undefined ranges during the launch. If threads access the same bytes the launch is redone serially,
/// so `mutex` guards only the containers.
struct GmShadow {
    explicit GmShadow(machine::Allocation& target)
        : allocation(target), is_imported(target.get_capacity() / machine::Allocation::kPageBytes + 1) {}

    /// Copies the allocation's undefined ranges page by page, so that pages which the launch does not access cost
    /// nothing.
    void import_pages(uint64_t begin, uint64_t end) {
        constexpr uint64_t kPageBytes = machine::Allocation::kPageBytes;
        for (uint64_t page = begin / kPageBytes; page * kPageBytes < std::min(end, allocation.get_capacity()); ++page) {
            if (is_imported[page]) continue;
            is_imported[page] = true;
            const uint64_t page_begin = page * kPageBytes;
            undefined_ranges.copy_range(allocation.undefined_ranges, page_begin, page_begin + kPageBytes);
            if (ranges.empty() || ranges.back().second != page_begin) ranges.emplace_back(page_begin, page_begin);
            ranges.back().second += kPageBytes;
        }
    }

    /// SIMT stores are scattered. Applying them in address order is much faster, so they are deferred until
    /// `flush_pending_marks`.
    void defer_mark_defined(uint64_t offset, uint8_t byte_count) { pending.push_back(offset << 8U | byte_count); }
    void flush_pending_marks() {
        if (pending.empty()) return;
        machine::sort_words(pending);
        for (const uint64_t word : std::exchange(pending, {}))
            undefined_ranges.mark_defined(word >> 8U, (word >> 8U) + (word & UINT8_MAX));
    }

    machine::Allocation& allocation;
    std::vector<bool> is_imported;
    std::vector<std::pair<uint64_t, uint64_t>> ranges;  ///< of the imported pages
    machine::UndefinedRanges undefined_ranges;
    std::vector<uint64_t> pending;
    /// False for fully defined inputs, which lets cores skip the lock.
    std::atomic<bool> may_have_undefined_bytes = allocation.undefined_ranges.overlaps(0, ~0ULL);
    std::mutex mutex;
};

struct Candidate {
    InstructionInfo load;
    TaintOrigin origin;
};

class UninitializedChecker : public ResultObserver {
public:
    UninitializedChecker(const machine::Launch& launch, FindingLog& findings, UninitializedResult& result)
        : log(findings), candidates(launch.block_count), result_(result) {}

    std::unique_ptr<machine::CoreObserver> create_core_observer(const machine::CoreView& core) override;

    GmShadow& get_shadow(machine::Allocation& allocation) {
        const std::scoped_lock lock(mutex_);
        return shadows_.try_emplace(allocation.get_index(), allocation).first->second;
    }

    void handle_launch_end(diagnostics::LaunchResult& /*result*/) override {
        // Undefined bytes that originate at these sites are a consequence of an error that is already reported.
        std::set<const SourceLocation*> error_sites = log.get_error_sites(finding_kind::kRace);
        error_sites.merge(log.get_error_sites(finding_kind::kOutOfBounds));
        error_sites.merge(log.get_error_sites(finding_kind::kMisaligned));
        for (auto& [index, shadow] : shadows_) {
            shadow.flush_pending_marks();
            machine::UndefinedRanges& undefined_ranges =
                result_.allocations.emplace_back(&shadow.allocation, std::move(shadow.ranges), shadow.undefined_ranges)
                    .undefined_ranges;
            shadow.undefined_ranges.for_each_range(
                0, ~0ULL, [&](uint64_t begin, uint64_t end, const machine::UndefinedRanges::OriginPointer& source) {
                    if (source != nullptr && error_sites.contains(get_taint_origin(source)->instruction_info.site))
                        undefined_ranges.mark_defined(begin, end);
                });
        }
        std::set<const SourceLocation*> seen_sites = error_sites;
        for (uint32_t block = 0; block < candidates.size(); ++block) {
            for (const Candidate& candidate : candidates[block]) {
                if (candidate.origin.is_padding())
                    result_.candidate_padding_sites.insert(candidate.origin.instruction_info.site);
                if (error_sites.contains(candidate.origin.instruction_info.site) ||
                    !seen_sites.insert(candidate.load.site).second)
                    continue;
                describe_use(result_.candidates.emplace_back(), candidate.origin, candidate.load, block,
                             RegisterTaintTracker::UseKind::ScalarLoad);
            }
        }
    }

    static void describe_use(diagnostics::Finding& finding, const TaintOrigin& origin, const InstructionInfo& use,
                             uint32_t block, RegisterTaintTracker::UseKind use_kind) {
        origin.classify_finding(finding);
        finding.message = select_message<note::kLoadsData, note::kIndexesWithData>(
            use_kind == RegisterTaintTracker::UseKind::Index ? 1 : 0,
            {{"actor", describe_actor(use)}, {"data", origin.describe_data()}});
        if (origin.instruction_info.site != use.site) finding.sites.push_back(origin.make_site());
        finding.sites.push_back(make_finding_site(
            use, block, finding.sites.empty() ? diagnostics::Message{} : make_message<note::kDataUsed>()));
    }

    FindingLog& log;
    std::vector<std::vector<Candidate>> candidates;

private:
    UninitializedResult& result_;
    std::mutex mutex_;
    std::map<uint32_t, GmShadow> shadows_;
};

class TaintTracker : public machine::CoreObserver {
public:
    TaintTracker(const machine::CoreView& core, UninitializedChecker& checker)
        : core_(core), checker_(checker), ub_(core), registers_(ub_, [this](auto... use) { handle_use(use...); }) {}

    uint8_t get_event_mask() const override { return kFinishedWork; }

    void handle_completion(const Instruction& instruction) override {
        const std::vector<Access>& accesses = instruction.footprint->accesses;
        const auto* const call = instruction.get_if<VectorCall>();
        const auto* const copy = instruction.get_if<Copy>();
        if (call == nullptr && copy == nullptr) return handle_scalar_accesses(instruction);

        const bool are_accesses_clean = std::ranges::all_of(accesses, [&](const Access& access) {
            if (access.mode != AccessMode::Write) return is_clean(access);
            return call == nullptr || ub_.is_within_buffer(access.address, access.byte_count);
        });
        if (call != nullptr &&
            !(are_accesses_clean && registers_.is_clean() && !get_traits(*call->program).reads_unwritten))
            return registers_.propagate_function(instruction, call->program->get_ops());
        if (copy != nullptr && (!are_accesses_clean || has_undefined_padding(copy->transfer)))
            return propagate_copy(instruction, copy->transfer);
        for (const Access& access : accesses) {
            if (access.mode == AccessMode::Write) mark_defined(access);
        }
    }

    std::vector<std::pair<uint64_t, uint64_t>> find_undefined_ranges(MemorySpace space, uint64_t address,
                                                                     uint64_t byte_count) {
        std::vector<std::pair<uint64_t, uint64_t>> found;
        if (is_clean(space, address, byte_count)) return found;
        for (const TaintedRange& range : read_tainted_ranges(space, address, byte_count, {}))
            found.emplace_back(range.offset, range.byte_count);
        return found;
    }

private:
    using UseKind = RegisterTaintTracker::UseKind;
    struct ProgramTraits {
        bool reads_unwritten;
    };
    struct TaintedRange {
        uint64_t offset;
        uint64_t byte_count;
        OriginId origin;
    };

    static const ProgramTraits& get_traits(const VectorProgram& program) {
        return program.get_or_compute<ProgramTraits>(
            [&] { return ProgramTraits{reads_unwritten_register(program.get_ops())}; });
    }

    static bool has_undefined_padding(const Transfer& transfer) {
        return transfer.fill == Transfer::kArbitrary ||
               (transfer.fill == Transfer::kFirstElement && transfer.burst_bytes % kBlockBytes != 0);
    }

    /// Returns null unless `address` is in an allocation or in the guard region after it.
    GmShadow* find_shadow(uint64_t address) {
        machine::Allocation* const allocation = core_.find_nearest_allocation(address);
        if (allocation == nullptr || address < allocation->get_address()) return nullptr;
        GmShadow*& shadow = shadows_[allocation];
        if (shadow == nullptr) shadow = &checker_.get_shadow(*allocation);
        return shadow;
    }

    /// Calls `visit(shadow, begin, end)` under the lock, unless the range cannot contain undefined bytes.
    template <typename Visit>
    void visit_gm_shadow(uint64_t address, uint64_t byte_count, Visit visit, bool is_lazy = false) {
        GmShadow* const shadow = find_shadow(address);
        if (shadow == nullptr || !shadow->may_have_undefined_bytes) return;
        const std::scoped_lock lock(shadow->mutex);
        if (!is_lazy) shadow->flush_pending_marks();
        const uint64_t begin = address - shadow->allocation.get_address();
        shadow->import_pages(begin, begin + byte_count);
        visit(*shadow, begin, begin + byte_count);
    }

    bool is_clean(MemorySpace space, uint64_t address, uint64_t byte_count) {
        if (space == MemorySpace::UB) return ub_.is_clean(address, byte_count);
        bool is_defined = true;
        visit_gm_shadow(address, byte_count, [&](GmShadow& gm, uint64_t begin, uint64_t end) {
            is_defined = !gm.undefined_ranges.overlaps(begin, end);
        });
        return is_defined;
    }

    bool is_clean(const Access& access) {
        if (access.pattern != nullptr) return ub_.is_clean(access);
        if (is_clean(access.space, access.get_begin_address(), access.get_end_address() - access.get_begin_address()))
            return true;
        for (uint32_t i = 0; i < access.count; ++i) {
            if (access.count == 1 || !is_clean(access.space, access.get_run_address(i), access.byte_count))
                return false;
        }
        return true;
    }

    void mark_defined(MemorySpace space, uint64_t address, uint64_t byte_count) {
        if (space == MemorySpace::UB) ub_.mark_defined(address, byte_count);
        else
            visit_gm_shadow(address, byte_count, [](GmShadow& gm, uint64_t begin, uint64_t end) {
                gm.undefined_ranges.mark_defined(begin, end);
            });
    }

    void mark_defined(const Access& access) {
        if (access.pattern != nullptr) return ub_.mark_defined(*access.pattern);
        if (access.sharing != 0 && access.count > 1 && access.byte_count <= UINT8_MAX) {
            const auto defer_ranges = [&](GmShadow& gm, uint64_t begin, uint64_t end) {
                if (!gm.undefined_ranges.overlaps(begin, end)) return;
                for (uint32_t i = 0; i < access.count; ++i)
                    gm.defer_mark_defined(access.get_run_address(i) - gm.allocation.get_address(), access.byte_count);
            };
            return visit_gm_shadow(access.get_begin_address(), access.get_end_address() - access.get_begin_address(),
                                   defer_ranges, true);
        }
        for (uint32_t i = 0; i < access.count; ++i)
            mark_defined(access.space, access.get_run_address(i), access.byte_count);
    }

    /// Returns the undefined parts of a range. The result is valid until the next call.
    std::vector<TaintedRange>& read_tainted_ranges(MemorySpace space, uint64_t address, uint64_t byte_count,
                                                   const InstructionInfo& reader) {
        tainted_ranges_.clear();
        if (space == MemorySpace::GM) {
            visit_gm_shadow(address, byte_count, [&](GmShadow& gm, uint64_t begin, uint64_t end) {
                gm.undefined_ranges.for_each_range(
                    begin, end, [&](uint64_t from, uint64_t to, const machine::UndefinedRanges::OriginPointer& source) {
                        const auto cause =
                            from >= gm.allocation.size() ? TaintOrigin::kOutOfBoundsRead : TaintOrigin::kUnwritten;
                        tainted_ranges_.push_back(
                            {from - begin, to - from,
                             source ? ub_.import_origin(source) : ub_.intern_gm_origin(cause, reader, gm.allocation)});
                    });
            });
            return tainted_ranges_;
        }
        for (uint64_t chunk_offset = 0; chunk_offset < std::min<uint64_t>(byte_count, core_.get_ub().size);
             chunk_offset += kVectorBytes) {
            const Taint taint = ub_.read_taint(address + chunk_offset,
                                               std::min<uint64_t>(byte_count - chunk_offset, kVectorBytes), reader);
            taint.bytes.for_each_run([&](uint32_t offset, uint32_t count) {
                tainted_ranges_.push_back({chunk_offset + offset, count, taint.origin});
            });
        }
        return tainted_ranges_;
    }

    void mark_undefined(MemorySpace space, uint64_t address, const TaintedRange& range, const InstructionInfo& writer) {
        if (space == MemorySpace::UB) return ub_.mark_undefined(address + range.offset, range.byte_count, range.origin);
        machine::UndefinedRanges::OriginPointer& source = stored_origins_[{range.origin, writer.site}];
        if (source == nullptr) {
            auto origin = std::make_shared<TaintOrigin>(ub_.get_origin(range.origin));
            origin->store = writer;
            origin->store_block = core_.get_block();
            source = std::move(origin);
        }
        if (GmShadow* const shadow = find_shadow(address + range.offset)) shadow->may_have_undefined_bytes = true;
        visit_gm_shadow(address + range.offset, range.byte_count, [&](GmShadow& gm, uint64_t begin, uint64_t end) {
            gm.undefined_ranges.mark_undefined(begin, std::min(end, gm.allocation.get_capacity()), source);
        });
    }

    void propagate_copy(const Instruction& instruction, const Transfer& transfer) {
        const InstructionInfo instruction_info = InstructionInfo::from_instruction(instruction);
        const MemorySpace from = std::get<Copy>(instruction.action).route.source;
        const MemorySpace to = std::get<Copy>(instruction.action).route.destination;
        for_each_burst(transfer, [&](uint64_t src, uint64_t dst, uint32_t tail) {
            const uint64_t data = dst + transfer.left_pad;
            if (transfer.atomic != Atomic::None) {
                for (const TaintedRange& range : read_tainted_ranges(to, data, transfer.burst_bytes, instruction_info))
                    mark_undefined(to, data, range, instruction_info);
            }
            const std::vector<TaintedRange>& tainted_ranges =
                read_tainted_ranges(from, src, transfer.burst_bytes, instruction_info);
            if (transfer.atomic == Atomic::None) mark_defined(to, dst, transfer.left_pad + transfer.burst_bytes + tail);
            if (has_undefined_padding(transfer)) {
                const auto cause =
                    transfer.fill == Transfer::kArbitrary ? TaintOrigin::kPadding : TaintOrigin::kFirstElement;
                const OriginId padding_origin = ub_.intern_ub_origin(cause, instruction_info, dst);
                ub_.mark_undefined(dst, transfer.left_pad, padding_origin);
                ub_.mark_undefined(data + transfer.burst_bytes, tail, padding_origin);
            }
            for (const TaintedRange& range : tainted_ranges) mark_undefined(to, data, range, instruction_info);
        });
    }

    /// Scalar stores count as defined. The accesses are sorted by first use of their site, which is accurate enough to
    /// find candidates.
    void handle_scalar_accesses(const Instruction& instruction) {
        for (const Access& access : instruction.footprint->accesses) {
            if (access.mode != AccessMode::Write && !is_clean(access))
                access.for_each_unpatterned_access([&](const Access& part) {
                    for (uint32_t i = 0; i < part.count; ++i)
                        check_scalar_load(InstructionInfo::from_instruction(instruction, part.site), part.space,
                                          part.get_run_address(i), part.byte_count);
                });
            if (access.is_write()) mark_defined(access);
        }
    }

    void check_scalar_load(const InstructionInfo& instruction_info, MemorySpace space, uint64_t address,
                           uint64_t byte_count) {
        const std::vector<TaintedRange>& tainted_ranges =
            read_tainted_ranges(space, address, byte_count, instruction_info);
        // The bounds checker already reports a scalar access that is itself outside its UB buffer.
        const auto is_unreported = [&](const TaintedRange& range) {
            const TaintOrigin& origin = ub_.get_origin(range.origin);
            return origin.cause != TaintOrigin::kOutOfBoundsRead ||
                   origin.instruction_info.site != instruction_info.site || !origin.buffer;
        };
        if (const auto range = std::ranges::find_if(tainted_ranges, is_unreported); range != tainted_ranges.end())
            handle_use(UseKind::ScalarLoad, instruction_info, range->origin);
    }

    void handle_use(UseKind use, const InstructionInfo& instruction_info, OriginId id) {
        const TaintOrigin& origin = ub_.get_origin(id);
        const bool can_rerun = origin.can_be_poisoned() || !origin.allocation.empty();
        if (use == UseKind::ScalarLoad && can_rerun) {
            std::vector<Candidate>& candidates = checker_.candidates[core_.get_block()];
            if (std::ranges::none_of(candidates, [&](const Candidate& candidate) {
                    return candidate.load.site == instruction_info.site;
                }))
                candidates.push_back({instruction_info, origin});
            return;
        }
        // A re-run cannot vary the other causes. A repeated first element is at least a valid index.
        const bool is_error =
            origin.is_out_of_bounds() || (use == UseKind::Index && origin.cause != TaintOrigin::kFirstElement);
        checker_.log.add(
            core_.get_block(), {origin.get_rule(), is_error, origin.instruction_info.site, instruction_info.site},
            [&](diagnostics::Finding& finding) {
                UninitializedChecker::describe_use(finding, origin, instruction_info, core_.get_block(), use);
            });
    }

    const machine::CoreView& core_;
    UninitializedChecker& checker_;
    UbShadow ub_;
    RegisterTaintTracker registers_;
    std::map<const machine::Allocation*, GmShadow*> shadows_;
    std::map<std::pair<OriginId, const SourceLocation*>, machine::UndefinedRanges::OriginPointer> stored_origins_;
    std::vector<TaintedRange> tainted_ranges_;
};

std::unique_ptr<machine::CoreObserver> UninitializedChecker::create_core_observer(const machine::CoreView& core) {
    auto tracker = std::make_unique<TaintTracker>(core, *this);
    if (result_.queries != nullptr)
        (*result_.queries)[core.get_block()] = std::bind_front(&TaintTracker::find_undefined_ranges, tracker.get());
    return tracker;
}

}  // namespace

std::unique_ptr<ResultObserver> create_uninitialized_checker(const machine::Launch& launch, FindingLog& log,
                                                             UninitializedResult& result) {
    return std::make_unique<UninitializedChecker>(launch, log, result);
}

}  // namespace davsim::checkers
