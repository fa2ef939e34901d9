#include <fmt/core.h>

#include <algorithm>

#include "tools/timeline/views.h"

namespace davsim {
namespace {

using namespace trace;

constexpr size_t kColumnCount = 64;

/// The fraction of each column, from 0 to 1, that a pipe's intervals cover.
class ColumnCoverage {
public:
    explicit ColumnCoverage(CycleWindow window) : window_(window) {}

    double compute_column(uint64_t cycle) const {
        return static_cast<double>(std::clamp(cycle, window_.begin, window_.end) - window_.begin) * kColumnCount /
               static_cast<double>(window_.end - window_.begin);
    }
    void add_interval(uint64_t begin, uint64_t end) {
        const double begin_column = compute_column(begin);
        const double end_column = compute_column(end);
        for (auto i = static_cast<size_t>(begin_column); i < kColumnCount && i < end_column; ++i)
            column_fractions[i] += std::min<double>(end_column, i + 1) - std::max<double>(begin_column, i);
        total_fraction += (end_column - begin_column) / kColumnCount;
    }

    std::array<double, kColumnCount> column_fractions{};
    double total_fraction = 0;

private:
    CycleWindow window_;
};

std::vector<uint64_t> compute_core_end_cycles(const Recording& launch) {
    std::vector<uint64_t> end_cycles(launch.core_count);
    for (const Block& block : launch.blocks) {
        for (const RecordedInstruction& entry : block.instructions)
            end_cycles[block.core] = std::max(end_cycles[block.core], entry.cycles.finish);
    }
    return end_cycles;
}

std::string format_pipe_row(const Recording& launch, uint32_t core, Pipe pipe, CycleWindow window) {
    ColumnCoverage busy(window);
    ColumnCoverage stalled(window);
    uint64_t last_cycle = 0;
    std::optional<uint64_t> blocked_cycle;
    for (const Block& block : launch.blocks) {
        if (block.core != core) continue;
        for (const RecordedInstruction& entry : block.instructions) {
            // The scalar unit is busy with scalar code whenever it is not waiting.
            if (pipe == Pipe::S && entry.cycles.issue > last_cycle) {
                const uint64_t ready_cycle = std::max(last_cycle, entry.cycles.issue - entry.queue_stall_cycles);
                busy.add_interval(last_cycle, ready_cycle);
                stalled.add_interval(ready_cycle, last_cycle = entry.cycles.issue);
            }
            if (entry.pipe != pipe) continue;
            if (entry.is_blocking() && !entry.is_finished() && !blocked_cycle) blocked_cycle = entry.cycles.start;
            if (entry.cycles.finish <= last_cycle) continue;
            (entry.is_blocking() ? stalled : busy)
                .add_interval(std::max(last_cycle, entry.cycles.start), entry.cycles.finish);
            last_cycle = entry.cycles.finish;
        }
    }
    std::string cells(kColumnCount, ' ');
    for (size_t i = 0; i < kColumnCount; ++i) {
        if (busy.column_fractions[i] > 0) cells[i] = busy.column_fractions[i] >= 0.5 ? '#' : '+';
        else if (stalled.column_fractions[i] > 0) cells[i] = '.';
    }
    if (blocked_cycle && *blocked_cycle <= window.end)
        cells[std::min<size_t>(busy.compute_column(*blocked_cycle), kColumnCount - 1)] = '!';
    return fmt::format("  {:4} |{}| {:3.0f}%\n", get_name(pipe), cells, 100 * busy.total_fraction);
}

}  // namespace

std::string format_text_timeline(const Recording& launch, uint32_t core, CycleWindow window,
                                 std::optional<uint64_t> marked_cycle) {
    window.end = std::max(std::min(window.end, launch.cycles), window.begin + 1);
    std::string text = fmt::format("{}, core {}, cycles {}-{}\n", launch.kernel, core, window.begin, window.end);
    for (const Pipe pipe : kPipes) text += format_pipe_row(launch, core, pipe, window);
    if (marked_cycle)
        text += std::string(
                    8 + std::min<size_t>(ColumnCoverage(window).compute_column(*marked_cycle), kColumnCount - 1), ' ') +
                "^\n";
    return text;
}

std::string format_text_timeline(const RecordedRun& run, CycleWindow window, bool shows_all_cores) {
    constexpr size_t kMaxLaunchCount = 20;
    std::string text;
    for (const Recording& launch : std::span(run.launches).first(std::min(run.launches.size(), kMaxLaunchCount))) {
        const std::vector<uint64_t> end_cycles = compute_core_end_cycles(launch);
        const auto slowest_core = std::ranges::max_element(end_cycles) - end_cycles.begin();
        for (uint32_t core = 0; core < launch.core_count; ++core) {
            if (end_cycles[core] > 0 && (shows_all_cores || core == slowest_core))
                text += format_text_timeline(launch, core, window);
        }
    }
    if (run.launches.size() > kMaxLaunchCount)
        text +=
            fmt::format("and {} more launches, which --launch chooses from\n", run.launches.size() - kMaxLaunchCount);
    return text.empty() ? text : text + "  # busy  + partly busy  . stalled  ! blocked forever\n";
}

}  // namespace davsim
