// Perfetto drops slices that overlap on a track, and has a resolution of one nanosecond. So a slice begins no earlier
// than the end of the previous slice on its pipe, and lasts at least one nanosecond. Its arguments hold the exact
// cycles.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "sim/trace/event_format.h"
#include "tools/timeline/views.h"

namespace davsim {
namespace {

using namespace trace;

std::string quote_json_string(const std::string& text) {
    const auto is_unescaped = [](char character) {
        return character >= ' ' && character <= '~' && character != '"' && character != '\\';
    };
    return std::ranges::all_of(text, is_unescaped) ? '"' + text + '"' : support::format_json(text);
}

std::string format_microseconds(uint64_t nanoseconds) {
    return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

class TraceWriter {
public:
    TraceWriter(const RecordedRun& run, const InstructionSelection& selection) : run_(run), selection_(selection) {}

    std::string write_trace() {
        std::vector<std::string> omissions;
        std::ranges::transform(selection_.get_omissions(), std::back_inserter(omissions), quote_json_string);
        text_ = fmt::format(R"({{"displayTimeUnit":"ns","otherData":{{"soc":{},"omissions":[{}]}},"traceEvents":[)",
                            quote_json_string(run_.report.soc), fmt::join(omissions, ","));
        // Reserved pages cost nothing until they are written, whereas growing `text_` could copy a hundred megabytes.
        constexpr uint64_t kReservedBytesPerInstruction = 600;
        text_.reserve(kReservedBytesPerInstruction * selection_.get_instruction_count());
        for (size_t launch = 0; launch < run_.launches.size(); ++launch) add_launch(launch);
        for (const auto& [core, ends] : track_ends_) append_track_names(core);
        for (const std::string& omission : omissions)
            append_event(R"("ph":"i","s":"g","cat":"omission","name":{},"pid":1,"tid":1,"ts":0)", omission);
        return std::move(text_ += "]}\n");
    }

private:
    struct Slice {
        uint64_t begin = 0;
        uint64_t end = 0;
    };

    template <typename... Values>
    void append_event(fmt::format_string<Values...> members_format, Values&&... values) {
        fmt::memory_buffer event;
        fmt::format_to(fmt::appender(event), members_format, std::forward<Values>(values)...);
        text_.append(text_.back() == '[' ? "\n{" : ",\n{").append(event.data(), event.size()) += '}';
    }

    /// Perfetto reserves process and thread ID 0, and requires thread IDs to be unique across processes.
    static std::string format_track_ids(uint32_t core, Pipe pipe) {
        return fmt::format(R"("pid":{},"tid":{})", core + 1, 100000 + core * kPipeCount + static_cast<uint32_t>(pipe));
    }

    void append_track_names(uint32_t core) {
        append_event(R"("ph":"M","name":"process_name","pid":{},"args":{{"name":"core {}"}})", core + 1, core);
        append_event(R"("ph":"M","name":"process_sort_index","pid":{},"args":{{"sort_index":{}}})", core + 1, core);
        for (const Pipe pipe : kPipes)
            append_event(R"("ph":"M","name":"thread_name",{},"args":{{"name":"{}"}})", format_track_ids(core, pipe),
                         get_name(pipe));
    }

    void add_launch(size_t launch_index) {
        const Recording& launch = run_.launches[launch_index];
        const auto to_timestamp = [&](uint64_t cycle) -> uint64_t {
            return launch_start_ + std::llround(static_cast<double>(cycle) * 1000 / launch.clock_mhz);
        };
        const auto format_instruction_track = [&](InstructionRef ref) {
            return format_track_ids(launch.blocks[ref.block].core, launch[ref].pipe);
        };
        std::vector<std::string> location_texts;
        for (const RecordedLocation& location : launch.locations)
            location_texts.push_back(quote_json_string(location.to_string()));
        std::vector<std::vector<Slice>> slices;
        for (const Block& block : launch.blocks) slices.emplace_back(block.instructions.size());

        uint64_t last_timestamp = launch_start_;
        for (const InstructionRef ref : launch.sort_by_start_order()) {
            if (!selection_.contains(launch_index, ref)) continue;
            const RecordedInstruction& entry = launch[ref];
            std::vector<InstructionRef> signalers;
            for (const uint32_t signal : entry.signals) signalers.push_back({ref.block, signal});
            if (entry.kind == RecordedInstruction::kAwait) signalers.push_back(entry.cause);
            std::erase_if(signalers, [&](InstructionRef signaler) {
                return !entry.is_finished() || !selection_.contains(launch_index, signaler);
            });

            uint64_t& track_end = track_ends_[launch.blocks[ref.block].core][entry.pipe];
            Slice& slice = slices[ref.block][ref.index];
            slice.begin =
                std::max(track_end, to_timestamp(entry.is_signal() ? entry.cycles.finish : entry.cycles.start));
            slice.end =
                std::max(slice.begin + 2, to_timestamp(entry.is_finished() ? entry.cycles.finish : launch.cycles));
            for (const InstructionRef signaler : signalers)
                slice.end = std::max(slice.end, slices[signaler.block][signaler.index].end + 2);
            last_timestamp = std::max(last_timestamp, track_end = slice.end);

            // The 1 ns gap between slices prevents them from overlapping after a reader rounds the timestamps.
            append_event(
                R"("ph":"X","cat":"{}","name":{},{},"ts":{},"dur":{},"args":{{"code":{},"block":{},"instruction":{},)"
                R"("issue":{},"start":{},"finish":{},"detail":{}}})",
                entry.kind == RecordedInstruction::kWork ? "work" : "sync",
                quote_json_string(format_label(launch, entry)), format_instruction_track(ref),
                format_microseconds(slice.begin), format_microseconds(slice.end - slice.begin - 1),
                location_texts[launch.calls[entry.call].location_index], ref.block, ref.index + 1, entry.cycles.issue,
                entry.cycles.start, entry.cycles.finish,
                quote_json_string(entry.is_finished() ? format_accesses(launch, ref) : "never finishes"));
            for (const InstructionRef signaler : signalers) {
                const std::string flow_members =
                    fmt::format(R"("cat":"sync","name":"{}","id":{})", format_channel(entry), ++flow_count_);
                append_event(R"("ph":"s",{},{},"ts":{})", flow_members, format_instruction_track(signaler),
                             format_microseconds(slices[signaler.block][signaler.index].begin));
                append_event(R"("ph":"f","bp":"e",{},{},"ts":{})", flow_members, format_instruction_track(ref),
                             format_microseconds(slice.end - 2));
            }
        }

        for (const diagnostics::Finding& finding : run_.report.findings) {
            if (finding.launch != launch.launch) continue;
            const auto append_marker = [&](const std::string& scope_members, uint64_t timestamp,
                                           const std::string& note) {
                append_event(
                    R"("ph":"i",{},"cat":"finding","name":{},"ts":{},"args":{{"message":{},"note":{}}})", scope_members,
                    quote_json_string(fmt::format("{}: {}", finding.is_error ? "error" : "warning", finding.kind)),
                    format_microseconds(timestamp), quote_json_string(finding.message.to_string()),
                    quote_json_string(note));
            };
            bool is_marked = false;
            for (const diagnostics::FindingSite& site : finding.sites) {
                const InstructionRef ref = find_instruction(launch, site);
                if (!selection_.contains(launch_index, ref)) continue;
                append_marker(R"("s":"t",)" + format_instruction_track(ref), slices[ref.block][ref.index].begin,
                              site.note.to_string());
                is_marked = true;
            }
            if (!is_marked) append_marker(R"("s":"g","pid":1,"tid":1)", last_timestamp, "");
        }
        launch_start_ = last_timestamp + kLaunchGapNanoseconds;
    }

    /// An arbitrary gap that separates launches in the trace; it does not model any delay.
    static constexpr uint64_t kLaunchGapNanoseconds = 1000;

    const RecordedRun& run_;
    const InstructionSelection& selection_;
    std::string text_;
    std::map<uint32_t, PerPipe<uint64_t>> track_ends_;
    uint64_t launch_start_ = 0;
    uint64_t flow_count_ = 0;
};

}  // namespace

std::string format_chrome_trace(const RecordedRun& run, const InstructionSelection& selection) {
    return TraceWriter(run, selection).write_trace();
}

}  // namespace davsim
