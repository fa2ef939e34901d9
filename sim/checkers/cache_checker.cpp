// Checks the scalar unit's write-back GM cache and the NDDMA read cache. Neither is coherent with any other agent. A
// line may be evicted at any time or never, so a kernel must be correct in both cases.
#include <functional>
#include <list>

#include "sim/checkers/checks.h"

namespace davsim::checkers {
namespace {

constexpr uint64_t kLineBytes = 64;
constexpr uint32_t kNever = ~0U;
constexpr size_t kMaxResidenciesPerClass = 128;

using Event = GmLogEntry;

/// A cache clean that immediately precedes instruction `seq`.
struct CleanOperation {
    CacheClean scope;
    uint64_t line;
    uint32_t seq;
    uint32_t fence_seq = kNever;  ///< the DataSyncBarrier that waits for it
};

struct CacheBlockLog {
    std::vector<Event> preloads;
    std::list<Access> preload_accesses;  ///< which `preloads` point to
    std::vector<CleanOperation> cleans;
    bool is_finished = false;
};

class CacheControlLogger : public machine::CoreObserver {
public:
    CacheControlLogger(const machine::CoreView& core, const HappensBefore& happens_before, CacheBlockLog& log)
        : core_(core), happens_before_(happens_before), log_(log) {}

    uint8_t get_event_mask() const override { return kFinishedWork | kFinishedSync; }

    void handle_cache_control(const machine::CacheControl& control) override {
        const uint32_t seq = core_.get_issued_count() + 1;
        if (!control.is_preload) return log_.cleans.push_back({control.scope, control.address / kLineBytes, seq});
        InstructionInfo instruction_info = InstructionInfo::from_call_stack(core_, control.stack);
        instruction_info.seq = seq;
        log_.preload_accesses.push_back({MemorySpace::GM, AccessMode::Read, 1, control.address, 1});
        log_.preloads.push_back({&log_.preload_accesses.back(), instruction_info, last_scalar_clock_, core_.get_block(),
                                 0, 0, GmAccessPath::ScalarCache});
    }

    void handle_completion(const Instruction& instruction) override {
        if (instruction.pipe != Pipe::S) return;
        last_scalar_clock_ = happens_before_.get_start_clock(core_.get_block(), instruction);
        for (; instruction.get_if<Barrier>() != nullptr && fenced_count_ < log_.cleans.size(); ++fenced_count_)
            log_.cleans[fenced_count_].fence_seq = instruction.seq;
    }

    void handle_block_end() override { log_.is_finished = core_.get_state() == machine::CoreView::State::Finished; }

private:
    const machine::CoreView& core_;
    const HappensBefore& happens_before_;
    CacheBlockLog& log_;
    VectorClock last_scalar_clock_;
    size_t fenced_count_ = 0;
};

/// The residency of one line in one cache, from the access that fills it to the clean that evicts it.
struct CacheResidency {
    const Event* fill;
    const CleanOperation* clean;  ///< null if the line stays resident until the kernel ends
    /// The last event that read, or stored, each byte mask. Bit i is byte i of the line.
    std::map<uint64_t, const Event*> hits = {};
    std::map<uint64_t, const Event*> stores = {};
    uint64_t dirty_mask = 0;
};

/// Calls `visit(line, byte mask)` for the lines of `access`. `get_next_line(line)` returns the first relevant line at
/// or after `line`.
template <typename Next, typename Visit>
void for_each_line(const Access& access, Next get_next_line, Visit visit) {
    for (uint32_t i = 0; i < access.count; ++i) {
        const uint64_t begin = access.get_run_address(i);
        const uint64_t end = begin + access.byte_count;
        for (uint64_t line = get_next_line(begin / kLineBytes); line <= (end - 1) / kLineBytes;
             line = get_next_line(line + 1)) {
            const uint64_t from = std::max(begin, line * kLineBytes);
            const uint64_t count = std::min(end, (line + 1) * kLineBytes) - from;
            visit(line, ~0ULL >> (kLineBytes - count) << from % kLineBytes);
        }
    }
}

/// Whether the scalar unit of `block` has reached instruction `seq` before the event starts.
bool has_reached(uint32_t block, uint32_t seq, const Event& event) {
    if (block == event.block) return seq <= event.instruction_info.seq;
    return get_pipe_clock(event.clock.remote, block)[Pipe::S] >= seq;
}

bool is_ordered_before(const Event& a, const Event& b) {
    if (a.block == b.block && a.instruction_info.seq >= b.instruction_info.seq) return false;
    return get_ordering({a.instruction_info, a.block, AccessMode::Read}, {b.instruction_info, b.block, b.access->mode},
                        b.clock) == Ordering::Ordered;
}

class CacheChecker : public ResultObserver {
public:
    CacheChecker(const machine::Launch& launch, const HappensBefore& happens_before, const GmHistory& accesses,
                 FindingLog& log)
        : launch_(launch),
          happens_before_(happens_before),
          accesses_(accesses),
          log_(log),
          blocks_(launch.block_count) {}

    std::unique_ptr<machine::CoreObserver> create_core_observer(const machine::CoreView& core) override {
        return std::make_unique<CacheControlLogger>(core, happens_before_, blocks_[core.get_block()]);
    }

    void handle_launch_end(diagnostics::LaunchResult& /*result*/) override {
        const bool has_preloads =
            std::ranges::any_of(blocks_, [](const CacheBlockLog& block) { return !block.preloads.empty(); });
        for (const GmHistory::WrittenAllocation& written : accesses_.get_written_allocations()) {
            if (!written.has_cached_access && !has_preloads) continue;
            allocation_ = written.allocation;
            residencies_.clear();
            representatives_.clear();
            std::vector<std::vector<Event>> logs;
            for (size_t block = 0; block < blocks_.size(); ++block) {
                if (auto events = merge_in_program_order(blocks_[block].preloads, written.blocks[block]);
                    !events.empty())
                    logs.push_back(std::move(events));
            }
            find_shared_lines(logs);
            for (const std::vector<Event>& events : logs) collect_residencies(events);
            check_residencies(logs);
        }
    }

private:
    std::vector<Event> merge_in_program_order(std::span<const Event> preloads, std::span<const Event> accesses) const {
        std::multimap<uint32_t, const Event*> by_seq;
        for (const auto part : {preloads, accesses}) {
            for (const Event& event : part) {
                if (allocation_->contains(event.access->get_begin_address(),
                                          event.access->get_end_address() - event.access->get_begin_address()))
                    by_seq.emplace_hint(by_seq.end(), event.instruction_info.seq, &event);
            }
        }
        std::vector<Event> events;
        events.reserve(by_seq.size());
        for (const auto& [seq, event] : by_seq) events.push_back(*event);
        return events;
    }

    /// Only a line with two different accessors (block and path) can be incoherent, so most lines are skipped. If the
    /// cache is not flushed at the end, every dirty line is checked.
    void find_shared_lines(const std::vector<std::vector<Event>>& logs) {
        struct LineSpan {
            uint64_t begin;
            uint64_t end;
            std::pair<uint32_t, GmAccessPath> accessor;
        };
        std::vector<LineSpan> spans;
        for (const std::vector<Event>& events : logs) {
            for (const Event& event : events) {
                for (uint32_t i = 0; i < event.access->count; ++i) {
                    const uint64_t first = event.access->get_run_address(i) / kLineBytes;
                    const uint64_t end =
                        (event.access->get_run_address(i) + event.access->byte_count - 1) / kLineBytes + 1;
                    spans.push_back({first, end, {event.block, event.path}});
                    if (!launch_.flushes_cache && event.path == GmAccessPath::ScalarCache && event.access->is_write())
                        spans.push_back({first, end, {event.block, GmAccessPath::Direct}});
                }
            }
        }
        std::ranges::sort(spans, {}, &LineSpan::begin);
        shared_lines_.clear();
        LineSpan furthest{0, 0, {}};
        for (const LineSpan& span : spans) {
            if (span.begin < furthest.end && span.accessor != furthest.accessor) {
                const uint64_t end = std::min(span.end, furthest.end);
                if (shared_lines_.empty() || shared_lines_.back().second < span.begin)
                    shared_lines_.emplace_back(span.begin, end);
                else shared_lines_.back().second = std::max(shared_lines_.back().second, end);
            }
            if (span.end > furthest.end) furthest = span;
        }
    }

    uint64_t find_next_shared_line(uint64_t line) const {
        const auto found = std::ranges::upper_bound(shared_lines_, line, {}, &LineRange::second);
        return found == shared_lines_.end() ? ~0ULL : std::max(line, found->first);
    }

    void collect_residencies(const std::vector<Event>& events) {
        // For each line, and for the whole of each cache, the cleans in program order.
        std::map<std::pair<CacheClean, uint64_t>, std::vector<const CleanOperation*>> cleans;
        for (const CleanOperation& clean : blocks_[events.front().block].cleans)
            cleans[{clean.scope, clean.scope == CacheClean::kOneLine ? clean.line : 0}].push_back(&clean);
        const auto find_next_clean = [&](CacheClean scope, uint64_t line, uint32_t seq) -> const CleanOperation* {
            const auto list = cleans.find({scope, line});
            if (list == cleans.end()) return nullptr;
            const auto found = std::ranges::upper_bound(list->second, seq, {}, &CleanOperation::seq);
            return found == list->second.end() ? nullptr : *found;
        };

        for (const Event& event : events) {
            if (event.path == GmAccessPath::Direct) continue;
            const bool is_scalar = event.path == GmAccessPath::ScalarCache;
            const CleanOperation* const full_clean =
                find_next_clean(is_scalar ? CacheClean::kAllLines : CacheClean::kNdDma, 0, event.instruction_info.seq);
            for_each_line(
                *event.access, std::bind_front(&CacheChecker::find_next_shared_line, this),
                [&](uint64_t line, uint64_t byte_mask) {
                    const CleanOperation* const line_clean =
                        is_scalar ? find_next_clean(CacheClean::kOneLine, line, event.instruction_info.seq) : nullptr;
                    const CleanOperation* const clean =
                        line_clean != nullptr && (full_clean == nullptr || line_clean < full_clean) ? line_clean
                                                                                                    : full_clean;
                    record_access(get_or_create_residency(line, event, clean), event, byte_mask);
                });
        }
    }

    static bool is_unused(const CacheResidency& residency) {
        return residency.hits.empty() && residency.dirty_mask == 0;
    }

    CacheResidency& get_or_create_residency(uint64_t line, const Event& event, const CleanOperation* clean) {
        std::vector<CacheResidency>& residencies = residencies_[line];
        for (auto residency = residencies.rbegin();
             residency != residencies.rend() && residency->fill->block == event.block; ++residency) {
            if (residency->fill->path != event.path) continue;
            if (residency->clean == clean) return *residency;
            break;
        }
        return residencies.emplace_back(CacheResidency{&event, clean});
    }

    static void record_access(CacheResidency& residency, const Event& event, uint64_t byte_mask) {
        if (event.access->is_write()) {
            residency.stores[byte_mask] = &event;
            residency.dirty_mask |= byte_mask;
        } else if (event.instruction_info.seq != residency.fill->instruction_info.seq &&
                   (byte_mask & ~residency.dirty_mask) != 0) {
            residency.hits[byte_mask & ~residency.dirty_mask] = &event;
        }
    }

    void check_residencies(const std::vector<std::vector<Event>>& logs) {
        // A line that is only read once can be neither stale nor written back.
        for (auto& [line, residencies] : residencies_) std::erase_if(residencies, is_unused);
        std::erase_if(residencies_, [](const auto& entry) { return entry.second.empty(); });
        const auto find_next_resident_line = [&](uint64_t line) {
            const auto found = residencies_.lower_bound(line);
            return found == residencies_.end() ? ~0ULL : found->first;
        };
        for (const std::vector<Event>& events : logs) {
            for (const Event& event : events) {
                for_each_line(*event.access, find_next_resident_line, [&](uint64_t line, uint64_t byte_mask) {
                    for_each_relevant_residency(line, event, [&](const CacheResidency& residency) {
                        if (event.block == residency.fill->block && event.path == residency.fill->path) return;
                        if (event.access->is_write()) check_write(residency, line, event, byte_mask);
                        else check_read(residency, line, event, byte_mask);
                    });
                });
            }
        }
        if (launch_.flushes_cache) return;
        for (const auto& [line, residencies] : residencies_) {
            for (const CacheResidency& residency : residencies) {
                if (residency.dirty_mask == 0 || residency.clean != nullptr ||
                    !blocks_[residency.fill->block].is_finished)
                    continue;
                const auto& [byte_mask, store] = *residency.stores.begin();
                report_finding<rule::kCacheLostStore>(line, byte_mask, {{store, &phrase::kCacheStores}});
            }
        }
    }

    /// Calls `visit(residency)` for the residencies of `line` that can produce a distinct finding for `event`. If
    /// `event` has acquired no other core's clock, `select_representatives` covers all other blocks' residencies.
    template <typename Visit>
    void for_each_relevant_residency(uint64_t line, const Event& event, Visit visit) {
        const std::vector<CacheResidency>& residencies = residencies_[line];
        if (residencies.size() <= kMaxResidenciesPerClass || event.clock.remote != nullptr)
            return static_cast<void>(std::ranges::for_each(residencies, visit));
        const auto [entry, is_new] = representatives_.try_emplace(line);
        if (is_new) entry->second = select_representatives(residencies);
        for (const CacheResidency* residency : entry->second) {
            if (residency->fill->block != event.block) visit(*residency);
        }
        const auto get_block = [](const CacheResidency& residency) { return residency.fill->block; };
        std::ranges::for_each(std::ranges::equal_range(residencies, event.block, {}, get_block), visit);
    }

    /// Drops residencies that duplicate the store location and dirty bytes of many others, and whose reads are not
    /// ordered after another core.
    static std::vector<const CacheResidency*> select_representatives(const std::vector<CacheResidency>& residencies) {
        std::vector<const CacheResidency*> representatives;
        std::map<std::pair<const SourceLocation*, uint64_t>, std::set<uint32_t>> blocks_by_class;
        for (const CacheResidency& residency : residencies) {
            const SourceLocation* const store_site =
                residency.stores.empty() ? nullptr : residency.stores.begin()->second->instruction_info.site;
            std::set<uint32_t>& blocks = blocks_by_class[{store_site, residency.dirty_mask}];
            const bool is_synchronized =
                residency.fill->clock.remote != nullptr || std::ranges::any_of(residency.hits, [](const auto& hit) {
                    return hit.second->clock.remote != nullptr;
                });
            if (is_synchronized ||
                (blocks.size() < kMaxResidenciesPerClass && blocks.insert(residency.fill->block).second))
                representatives.push_back(&residency);
        }
        return representatives;
    }

    static bool is_cleaned_before(const CacheResidency& residency, const Event& event) {
        return residency.clean != nullptr && has_reached(residency.fill->block, residency.clean->seq, event);
    }

    void check_write(const CacheResidency& residency, uint64_t line, const Event& write, uint64_t byte_mask) {
        if (is_ordered_before(write, *residency.fill) || is_cleaned_before(residency, write)) return;
        for (const auto& [read_mask, hit] : residency.hits) {
            if ((read_mask & byte_mask) == 0 || !is_ordered_before(write, *hit)) continue;
            const std::initializer_list<FindingPart> parts = {
                {residency.fill, &phrase::kCacheFills}, {&write, &phrase::kCacheChangesGm}, {hit, &phrase::kCacheHits}};
            if (hit->path == GmAccessPath::ScalarCache)
                report_finding<rule::kCacheStaleScalarRead>(line, read_mask & byte_mask, parts);
            else report_finding<rule::kCacheStaleNddmaRead>(line, read_mask & byte_mask, parts);
        }
        for (const auto& [stored_mask, store] : residency.stores) {
            // Two unordered writes of the same bytes are reported as a race, and a later scalar store is intended to
            // overwrite.
            const uint64_t overwritten_mask = is_ordered_before(*store, write)
                                                  ? (byte_mask & ~residency.dirty_mask) | (byte_mask & stored_mask)
                                                  : byte_mask & ~residency.dirty_mask;
            if (overwritten_mask == 0) continue;
            return report_finding<rule::kCacheWriteBack>(
                line, overwritten_mask, {{store, &phrase::kCacheDirties}, {&write, &phrase::kCacheWritesLine}});
        }
    }

    void check_read(const CacheResidency& residency, uint64_t line, const Event& read, uint64_t byte_mask) {
        for (const auto& [stored_mask, store] : residency.stores) {
            // A polling read is ordered after the store that it waits for, whenever that store becomes visible.
            if ((stored_mask & byte_mask) == 0 || !has_reached(store->block, store->instruction_info.seq + 1, read))
                continue;
            if (!is_cleaned_before(residency, read)) {
                report_finding<rule::kCacheUnflushedStore>(
                    line, stored_mask & byte_mask, {{store, &phrase::kCacheStores}, {&read, &phrase::kCacheReadsGm}});
            } else if (!has_reached(store->block, residency.clean->fence_seq, read)) {
                report_finding<rule::kCacheMissingBarrier>(
                    line, stored_mask & byte_mask, {{store, &phrase::kCacheStores}, {&read, &phrase::kCacheReadsGm}});
            }
        }
    }

    /// An event, and the phrase without parameters that says what it does.
    using FindingPart = std::pair<const Event*, const MessageTemplate*>;

    template <const MessageTemplate& kRule>
    void report_finding(uint64_t line, uint64_t byte_mask, std::initializer_list<FindingPart> parts) {
        const Event& last = *std::data(parts)[parts.size() - 1].first;
        log_.add(last.block, {kRule, parts.begin()->first->instruction_info.site, last.instruction_info.site},
                 [&](diagnostics::Finding& finding) {
                     const uint64_t byte = line * kLineBytes + std::countr_zero(byte_mask) - allocation_->get_address();
                     finding.memory = diagnostics::format_gm_id(allocation_->get_name());
                     finding.message = make_message<kRule>({{"offset", byte}, {"tensor", allocation_->get_name()}});
                     for (const auto& [event, action] : parts) {
                         finding.sites.push_back(make_finding_site(
                             event->instruction_info, event->block,
                             make_message<note::kCacheAccess>({{"actor", describe_actor(event->instruction_info)},
                                                               {"block", event->block},
                                                               {"action", diagnostics::Message{action}}})));
                     }
                 });
    }

    const machine::Launch& launch_;
    const HappensBefore& happens_before_;
    const GmHistory& accesses_;
    FindingLog& log_;
    std::vector<CacheBlockLog> blocks_;
    const machine::Allocation* allocation_ = nullptr;
    using LineRange = std::pair<uint64_t, uint64_t>;
    std::vector<LineRange> shared_lines_;
    std::map<uint64_t, std::vector<CacheResidency>> residencies_;  ///< by line, in order of blocks
    std::map<uint64_t, std::vector<const CacheResidency*>> representatives_;
};

}  // namespace

std::unique_ptr<ResultObserver> create_cache_checker(const machine::Launch& launch, const HappensBefore& happens_before,
                                                     const GmHistory& accesses, FindingLog& log) {
    return std::make_unique<CacheChecker>(launch, happens_before, accesses, log);
}

}  // namespace davsim::checkers
