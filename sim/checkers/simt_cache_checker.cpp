// The SIMT cache of GM is coherent only with its own core's threads. A line that they have read may stay cached, and
// hide a later write by a copy, by scalar code or by another core.
#include "sim/checkers/gm_history.h"

namespace davsim::checkers {
namespace {

/// A `read` that may hit the line that the earlier read `fill` loaded.
struct CacheHit {
    const GmLogEntry* fill;
    const GmLogEntry* read;
};

bool has_sharing_flag(const GmLogEntry& entry, uint8_t sharing) { return (entry.access->sharing & sharing) != 0; }

bool is_cached_read(const GmLogEntry& entry) {
    return entry.access->mode == AccessMode::Read && has_sharing_flag(entry, SharingFlags::kByThreads) &&
           !has_sharing_flag(entry, SharingFlags::kSignals) && entry.generation != GmLogEntry::kNoGeneration;
}

/// Within one function, the only known order is whether each access is before or after an acquiring read.
bool precedes_in_block(const GmLogEntry& a, const GmLogEntry& b) {
    if (a.generation != b.generation) return false;
    return a.instruction_info.seq < b.instruction_info.seq ||
           (!has_sharing_flag(a, SharingFlags::kAfterAcquire) && has_sharing_flag(b, SharingFlags::kAfterAcquire));
}

bool is_ordered_after(const GmLogEntry& read, const GmLogEntry& write) {
    if (write.block == read.block && write.instruction_info.seq > read.instruction_info.seq) return false;
    return get_ordering(write.to_race_access(), read.to_race_access(), read.clock) == Ordering::Ordered;
}

void find_cache_hits(std::span<const GmLogEntry> entries, uint64_t line_bytes, RangeMap<std::vector<CacheHit>>& hits) {
    std::vector<const GmLogEntry*> reads;
    for (const GmLogEntry& entry : entries) {
        if (is_cached_read(entry)) reads.push_back(&entry);
    }
    const auto get_logical_time = [](const GmLogEntry* read) {
        return std::pair(read->instruction_info.seq, has_sharing_flag(*read, SharingFlags::kAfterAcquire));
    };
    std::ranges::sort(reads, {}, [&](const GmLogEntry* read) { return std::pair(get_logical_time(read), read); });
    if (reads.empty() || get_logical_time(reads.front()) == get_logical_time(reads.back())) return;

    RangeMap<const GmLogEntry*> fills;
    for (const GmLogEntry* read : reads) {
        for (uint32_t i = 0; i < read->access->count; ++i) {
            const uint64_t begin = read->access->get_run_address(i);
            const uint64_t end = begin + read->access->byte_count;
            const auto visit = [&](uint64_t from, uint64_t to, const GmLogEntry*& fill) {
                if (fill == nullptr || fill->generation != read->generation) fill = read;
                if (!precedes_in_block(*fill, *read)) return;
                hits.update(std::max(from, begin), std::min(to, end),
                            [&](uint64_t, uint64_t, std::vector<CacheHit>& range_hits) {
                                // A block's latest read is ordered after the most writes.
                                if (!range_hits.empty() && range_hits.back().fill == fill)
                                    range_hits.back().read = read;
                                else range_hits.push_back({fill, read});
                            });
            };
            fills.update(begin / line_bytes * line_bytes, (end + line_bytes - 1) / line_bytes * line_bytes, visit);
        }
    }
}

void report_stale_read(const machine::Allocation& allocation, uint64_t address, CacheHit hit, const GmLogEntry& write,
                       FindingLog& log) {
    // The Ascend C API reference does not specify whether lines stay cached between functions.
    const bool is_error = hit.fill->instruction_info.seq == hit.read->instruction_info.seq;
    log.add(hit.read->block, {rule::kCacheSimt, is_error, write.instruction_info.site, hit.read->instruction_info.site},
            [&](diagnostics::Finding& finding) {
                finding.memory = diagnostics::format_gm_id(allocation.get_name());
                finding.message = make_message<rule::kCacheSimt>(
                    {{"offset", address - allocation.get_address()}, {"tensor", allocation.get_name()}});
                for (const auto& [entry, action] : {std::pair(hit.fill, make_message<phrase::kCacheFills>()),
                                                    std::pair(&write, make_message<phrase::kCacheChangesGm>()),
                                                    std::pair(hit.read, make_message<phrase::kCacheHits>())})
                    finding.sites.push_back(make_finding_site(
                        entry->instruction_info, entry->block,
                        make_message<note::kSimtCacheAccess>({{"block", entry->block}, {"action", action}})));
            });
}

}  // namespace

void check_simt_cache(const machine::Allocation& allocation, std::span<const std::span<const GmLogEntry>> blocks,
                      uint64_t line_bytes, FindingLog& log) {
    if (std::ranges::none_of(blocks, [](auto entries) { return std::ranges::any_of(entries, is_cached_read); })) return;
    RangeMap<std::vector<CacheHit>> hits;
    for (const std::span<const GmLogEntry> entries : blocks) find_cache_hits(entries, line_bytes, hits);
    for (const std::span<const GmLogEntry> entries : blocks) {
        for (const GmLogEntry& write : entries) {
            const auto visit = [&](uint64_t begin, uint64_t /*end*/, const std::vector<CacheHit>& range_hits) {
                for (const CacheHit hit : range_hits) {
                    if (hit.read->block == write.block && has_sharing_flag(write, SharingFlags::kByThreads)) continue;
                    if (is_ordered_after(*hit.read, write) && !is_ordered_after(*hit.fill, write))
                        report_stale_read(allocation, begin, hit, write, log);
                }
            };
            for (uint32_t i = 0; write.access->is_write() && i < write.access->count; ++i)
                hits.update(write.access->get_run_address(i),
                            write.access->get_run_address(i) + write.access->byte_count, visit);
        }
    }
}

}  // namespace davsim::checkers
