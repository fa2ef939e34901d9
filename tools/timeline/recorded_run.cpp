#include "tools/timeline/recorded_run.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <charconv>
#include <sstream>

#include "sim/trace/recording_file.h"

namespace davsim {
namespace {

using namespace trace;

std::pair<uint64_t, uint64_t> parse_range(std::string_view text) {
    const size_t dash_offset = text.find('-');
    const uint64_t first = parse_unsigned_integer(text.substr(0, dash_offset));
    const uint64_t last =
        dash_offset == std::string_view::npos ? first : parse_unsigned_integer(text.substr(dash_offset + 1));
    if (last < first) throw support::BadInput(fmt::format("'{}' ends before it begins", text));
    return {first, last};
}

std::set<uint32_t> parse_cores(const std::string& text) {
    constexpr uint64_t kMaxCoreIndex = 65535;
    std::set<uint32_t> cores;
    if (text == "all") return cores;
    std::istringstream stream(text);
    for (std::string range_text; std::getline(stream, range_text, ',');) {
        const auto [first, last] = parse_range(range_text);
        if (last > kMaxCoreIndex) throw support::BadInput(fmt::format("--cores: there is no core {}", last));
        for (uint64_t core = first; core <= last; ++core) cores.insert(core);
    }
    return cores;
}

/// Throws BadInput if --launch or --cores matches nothing. A missing launch is accepted if the run failed, since the
/// run may have ended early.
void reject_empty_selection(const RecordedRun& run, const RecordingOptions& request) {
    const size_t launch_count = run.report.launches.size();
    if (request.launch && *request.launch >= launch_count && run.report.get_exit_status() == support::ExitStatus::Pass)
        throw support::BadInput(fmt::format("--launch {}: launches are numbered from 0, and the run has {}",
                                            *request.launch, launch_count));
    const auto has_core = [&](const Recording& launch) { return *request.cores.begin() < launch.core_count; };
    if (!request.cores.empty() && !run.launches.empty() && std::ranges::none_of(run.launches, has_core))
        throw support::BadInput(fmt::format("--cores: no launch uses core {}", *request.cores.begin()));
}

void add_omission_messages(RecordedRun& run, const CommandLine& command_line) {
    if (const auto cores = command_line.get_option<std::string>("cores"); cores && cores != "all")
        run.omissions.push_back(fmt::format("only cores {} were recorded", *cores));
    if (const auto launch = command_line.get_option<std::string>("launch"))
        run.omissions.push_back(fmt::format("only launch {} was recorded, of {}", *launch, run.report.launches.size()));
    uint64_t omitted_count = 0;
    for (const Recording& launch : run.launches) {
        for (const Block& block : launch.blocks) omitted_count += block.omitted_count;
    }
    if (omitted_count > 0) {
        run.omissions.push_back(
            fmt::format("{} instructions after the first {} were not recorded; --cores and --launch choose others",
                        omitted_count, RecordingOptions::kMaxInstructionCount));
    }
}

}  // namespace

uint64_t parse_unsigned_integer(std::string_view text) {
    const std::string_view digits = text.starts_with("0x") ? text.substr(2) : text;
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, digits == text ? 10 : 16);
    if (error != std::errc{} || end != digits.end())
        throw support::BadInput(fmt::format("'{}' is not a non-negative integer", text));
    return value;
}

void add_recording_options(po::options_description& options) {
    // clang-format off
    options.add_options()
        ("cores", po::value<std::string>()->value_name("LIST"), "record only these cores, such as 0-2,12")
        ("launch", po::value<std::string>()->value_name("N"), "record only this launch, counted from 0");
    // clang-format on
}

RecordingOptions begin_recording(const CommandLine& command_line, bool records_values) {
    RecordingOptions request;
    request.include_values = records_values;
    request.cores = parse_cores(command_line.get_option<std::string>("cores").value_or("all"));
    if (const auto launch = command_line.get_option<std::string>("launch"))
        request.launch = std::min<uint64_t>(parse_unsigned_integer(*launch), UINT32_MAX);
    request.file_descriptor = memfd_create("recording", MFD_CLOEXEC);
    if (request.file_descriptor < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
    return request;
}

RecordedRun end_recording(const CommandLine& command_line, const RecordingOptions& request,
                          diagnostics::Report report) {
    RecordedRun run{std::move(report), read_recordings(request.file_descriptor), {}};
    close(request.file_descriptor);
    reject_empty_selection(run, request);
    add_omission_messages(run, command_line);
    return run;
}

RecordedRun run_and_record_case(const CommandLine& command_line, session::Session& session,
                                const session::Case& test_case, runtime::RunOptions options, bool records_values) {
    options.recording = begin_recording(command_line, records_values);
    return end_recording(command_line, *options.recording,
                         session::unwrap_report(session.run_case(test_case, options)));
}

CycleWindow CycleWindow::parse_window(std::string_view text) {
    if (text.find('-') == std::string_view::npos)
        throw support::BadInput("--window must be a range of cycles, such as 1000-2000");
    const auto [first, last] = parse_range(text);
    return {first, last};
}

InstructionSelection::InstructionSelection(const RecordedRun& run, CycleWindow window) : omissions_(run.omissions) {
    if (window.end != UINT64_MAX)
        omissions_.push_back(fmt::format("only cycles {}-{} are shown", window.begin, window.end));
    // Blocks with a finding come first, then the others in order.
    std::vector<std::pair<size_t, uint32_t>> block_order;
    for (size_t launch = 0; launch < run.launches.size(); ++launch) {
        auto& blocks = is_selected_.emplace_back();
        for (const Block& block : run.launches[launch].blocks) {
            block_order.emplace_back(launch, blocks.size());
            blocks.emplace_back(block.instructions.size());
        }
    }
    std::set<std::pair<uint32_t, uint32_t>> blocks_with_findings;
    for (const diagnostics::Finding& finding : run.report.findings) {
        for (const diagnostics::FindingSite& site : finding.sites)
            blocks_with_findings.emplace(finding.launch, site.block);
    }
    std::ranges::sort(block_order, {}, [&](const auto& block_key) {
        return std::pair(!blocks_with_findings.contains({run.launches[block_key.first].launch, block_key.second}),
                         block_key);
    });

    const auto is_in_window = [&](const RecordedInstruction& entry) {
        return entry.cycles.start <= window.end && (entry.cycles.finish >= window.begin || !entry.is_finished());
    };
    uint64_t remaining_capacity = kMaxInstructionCount;
    uint64_t omitted_block_count = 0;
    uint64_t omitted_instruction_count = 0;
    for (const auto& [launch, block] : block_order) {
        const std::vector<RecordedInstruction>& entries = run.launches[launch].blocks[block].instructions;
        const uint64_t count = std::ranges::count_if(entries, is_in_window);
        if (count > remaining_capacity && remaining_capacity < kMaxInstructionCount) {
            ++omitted_block_count;
            omitted_instruction_count += count;
            continue;
        }
        size_t index = 0;
        for (; index < entries.size() && remaining_capacity > 0; ++index) {
            is_selected_[launch][block][index] = is_in_window(entries[index]);
            remaining_capacity -= is_in_window(entries[index]) ? 1 : 0;
        }
        if (count > kMaxInstructionCount) {
            omissions_.push_back(fmt::format(
                "block {} is shown up to cycle {}, without its last {} instructions; --window chooses other cycles",
                block, entries[index - 1].cycles.issue, count - kMaxInstructionCount));
        }
    }
    instruction_count_ = kMaxInstructionCount - remaining_capacity;
    if (omitted_block_count > 0) {
        omissions_.push_back(
            fmt::format("{} of {} blocks, with {} instructions, are left out to stay within {}; --cores, --launch and "
                        "--window choose others",
                        omitted_block_count, block_order.size(), omitted_instruction_count, kMaxInstructionCount));
    }
}

}  // namespace davsim
