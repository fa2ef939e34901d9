#include "sim/timing/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "sim/support/files.h"

namespace davsim::timing {
namespace {

constexpr size_t kMaxProfileLineCount = 10;

/// Quotes `text`, and escapes a leading character that a spreadsheet would interpret as a formula.
std::string escape_csv_cell(std::string_view text) {
    std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
    for (const char character : text) cell.append(character == '"' ? 2 : 1, character);
    return cell + '"';
}

PerPipe<double> count_transferred_bytes(const BlockLog& log) {
    PerPipe<double> bytes{};
    for (const MemoryTraffic& traffic : log.traffic)
        bytes[traffic.is_write ? Pipe::MTE3 : Pipe::MTE2] +=
            static_cast<double>(traffic.burst_bytes) * traffic.burst_count;
    return bytes;
}

std::string format_pipe_utilization(const LaunchLog& log, const LaunchTimes& times, double mhz) {
    // The vendor's profiler uses binary gigabytes in this file.
    constexpr double kBytesPerGb = 1U << 30U;
    std::string csv =
        "block_id,sub_block_id,aiv_time(us),aiv_total_cycles,aiv_vec_time(us),aiv_vec_ratio,aiv_scalar_time(us),aiv_"
        "scalar_ratio,"
        "aiv_mte2_time(us),aiv_mte2_ratio,aiv_mte2_active_bw(GB/"
        "s),aiv_mte3_time(us),aiv_mte3_ratio,aiv_mte3_active_bw(GB/s),aiv_icache_miss_rate\n";
    for (size_t index = 0; index < times.blocks.size(); ++index) {
        const BlockTimes& block = times.blocks[index];
        const PerPipe<double> bytes = count_transferred_bytes(log.blocks[index]);
        csv += fmt::format("{},vector0,{:.6f},{:.0f}", index, block.cycles / mhz, block.cycles);
        for (const Pipe pipe : {Pipe::V, Pipe::S, Pipe::MTE2, Pipe::MTE3}) {
            csv += fmt::format(",{:.6f},{:.6f}", block.busy_cycles[pipe] / mhz,
                               block.busy_cycles[pipe] / std::max(block.cycles, 1.0));
            if (is_dma(pipe))
                csv += block.busy_cycles[pipe] > 0
                           ? fmt::format(",{:.6f}", bytes[pipe] * mhz * 1e6 / block.busy_cycles[pipe] / kBytesPerGb)
                           : ",NA";
        }
        csv += ",NA\n";
    }
    return csv;
}

class LineTable {
public:
    void add_cycles(const CallStack* stack, Pipe pipe, double cycles) {
        if (cycles > 0) cycles_[{stack->site, pipe}] += cycles;
    }

    std::string format_table(std::string_view title, double total_cycles) const {
        std::map<std::string, double> by_line;
        for (const auto& [key, cycles] : cycles_) {
            const auto [site, pipe] = key;
            by_line[site == nullptr ? "elsewhere"
                                    : fmt::format("{:4} {}:{} {}", get_name(pipe), support::format_path(site->file),
                                                  site->line, pipe == Pipe::S ? "" : site->callee)] += cycles;
        }
        std::vector<std::pair<double, std::string>> rows;
        for (const auto& [line, cycles] : by_line) rows.emplace_back(-cycles, line);
        std::ranges::sort(rows);
        std::string text = fmt::format("  {}\n", title);
        for (const auto& [cycles, line] : std::span(rows).first(std::min(rows.size(), kMaxProfileLineCount)))
            text += fmt::format("  {:>12.0f} {:>3.0f}%  {}\n", -cycles, -100 * cycles / total_cycles, line);
        return text;
    }

private:
    std::map<std::pair<const SourceLocation*, Pipe>, double> cycles_;
};

std::string format_line_tables(const BlockLog& log, const BlockTimes& block) {
    LineTable critical_path;
    double end_cycle = block.cycles;
    for (uint32_t node = block.last_node; node != TimedDependency::kNone; node = block.dependencies[node].node) {
        const bool is_issue = node % 2 == 0;
        critical_path.add_cycles(log.stacks[node / 2], is_issue ? Pipe::S : log.steps[node / 2].pipe,
                                 end_cycle - block.dependencies[node].cycle);
        end_cycle = block.dependencies[node].cycle;
    }
    LineTable self_cycles;
    for (size_t i = 0; i < log.steps.size(); ++i) {
        self_cycles.add_cycles(log.stacks[i], Pipe::S, log.steps[i].scalar_cycles);
        self_cycles.add_cycles(log.stacks[i], log.steps[i].pipe, log.steps[i].cycles);
    }
    const double total_cycles = std::max(block.cycles, 1.0);
    return critical_path.format_table("critical path, by line:", total_cycles) +
           self_cycles.format_table("self cycles by line, excluding memory stalls:", total_cycles);
}

std::string format_stalls(const BlockTimes& block) {
    std::string text = "  stalls:\n";
    const auto append_row = [&](double cycles, std::string_view description) {
        if (cycles >= 1)
            text += fmt::format("  {:>12.0f} {:>3.0f}%  {}\n", cycles, 100 * cycles / block.cycles, description);
    };
    for (const Pipe pipe : kPipes) {
        for (const Pipe cause : kPipes) {
            const std::string_view self_stall_cause = pipe == Pipe::S ? "a free queue slot" : "its own barrier";
            append_row(
                block.stall_cycles[pipe][cause],
                fmt::format("{} waits for {}", get_name(pipe), cause == pipe ? self_stall_cause : get_name(cause)));
        }
    }
    append_row(block.cross_core_stall_cycles, "waiting for other cores");
    return text;
}

}  // namespace

diagnostics::Profile make_profile(const LaunchLog& log, const LaunchTimes& times,
                                  const diagnostics::LaunchSummary& summary, const platform::Platform& platform) {
    const size_t index = std::ranges::max_element(times.blocks, {}, &BlockTimes::cycles) - times.blocks.begin();
    const BlockTimes& block = times.blocks[index];
    const Pipe bottleneck_pipe =
        *std::ranges::max_element(kPipes, {}, [&](Pipe pipe) { return block.busy_cycles[pipe]; });
    double transferred_bytes = 0;
    for (const BlockLog& block_log : log.blocks)
        transferred_bytes +=
            count_transferred_bytes(block_log)[Pipe::MTE2] + count_transferred_bytes(block_log)[Pipe::MTE3];
    const double bandwidth_scale = platform.clock_mhz / 1000 / std::max<double>(static_cast<double>(summary.cycles), 1);

    diagnostics::Profile profile;
    profile.text =
        fmt::format("profile of {}: the slowest block is {}, with {:.0f} cycles, bound by {}\n", summary.kernel, index,
                    block.cycles, get_name(bottleneck_pipe)) +
        format_stalls(block) + format_line_tables(log.blocks[index], block) +
        fmt::format("  bank conflicts within strided and indexed accesses: {:.0f} cycles\n",
                    log.blocks[index].conflict_cycles) +
        fmt::format("  bandwidth of all cores: {:.0f} of {:.0f} GB/s through L2, {:.0f} of {:.0f} GB/s from memory",
                    transferred_bytes * bandwidth_scale, platform.l2_gb_per_s, times.memory_bytes * bandwidth_scale,
                    platform.memory_gb_per_s);
    profile.files = {
        {"PipeUtilization.csv", format_pipe_utilization(log, times, platform.clock_mhz)},
        {"OpBasicInfo.csv",
         fmt::format("Op Name,Op Type,Task Duration(us),Block Dim,Current Freq\n{},vector,{:.6f},{},{}\n",
                     escape_csv_cell(summary.kernel), summary.time_us, summary.block_count, platform.clock_mhz)},
    };
    return profile;
}

}  // namespace davsim::timing
