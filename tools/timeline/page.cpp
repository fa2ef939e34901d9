// The HTML page consists of the files in tools/page and one block of JSON. User text enters the page only through that
// JSON, and the scripts insert it only as text nodes.
#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <nlohmann/json.hpp>

#include "sim/diagnostics/json.h"
#include "sim/trace/event_format.h"
#include "tools/timeline/views.h"

namespace davsim {
namespace {

using namespace trace;

/// Serializes one launch. Each instruction is a row of numbers in one flat array; model.js names the columns.
class LaunchWriter {
public:
    LaunchWriter(const RecordedRun& run, size_t launch_index, const InstructionSelection& selection)
        : run_(run), launch_(run.launches[launch_index]) {
        int64_t row_count = 0;
        for (uint32_t block = 0; block < launch_.blocks.size(); ++block) {
            std::vector<int64_t>& rows = row_indices_.emplace_back();
            for (uint32_t index = 0; index < launch_.blocks[block].instructions.size(); ++index)
                rows.push_back(selection.contains(launch_index, {block, index}) ? row_count++ : -1);
        }
    }

    std::string write_json() {
        support::Json json = {{"number", launch_.launch},    {"kernel", launch_.kernel},
                              {"cycles", launch_.cycles},    {"clockMhz", launch_.clock_mhz},
                              {"ubBytes", launch_.ub_bytes}, {"blockCount", launch_.blocks.size()}};
        for (const char* key : {"blocks", "places", "calls", "tensors"}) json[key] = support::Json::array();
        for (uint32_t block = 0; block < launch_.blocks.size(); ++block) {
            if (std::ranges::any_of(row_indices_[block], [](int64_t row) { return row >= 0; }))
                json["blocks"].push_back(add_block(block));
        }
        for (const RecordedLocation& location : launch_.locations)
            json["places"].push_back(
                {{"file", location.file}, {"line", location.line}, {"function", location.function}});
        for (const CallFrame& call : launch_.calls)
            json["calls"].push_back({{"place", call.location_index}, {"caller", to_signed_index(call.caller_index)}});
        for (const Tensor& tensor : launch_.tensors) json["tensors"].push_back(tensor.name);
        json["labels"] = labels_;
        json["siteRows"] = collect_site_rows();
        return fmt::format(R"({{"rows":[{}],"touches":[{}],{})", fmt::join(row_values_, ","),
                           fmt::join(access_values_, ","), support::format_json(json).substr(1));
    }

private:
    static int64_t to_signed_index(uint32_t index) { return index == kNone ? -1 : int64_t{index}; }
    int64_t get_row_index(InstructionRef ref) const { return ref ? row_indices_[ref.block][ref.index] : -1; }

    int64_t intern_label(const RecordedInstruction& entry) {
        const Channel channel = entry.channel;
        const auto [label_entry, is_new] = label_indices_.try_emplace(
            {entry.call, entry.ends_kernel, entry.kind, entry.pipe, channel.kind, channel.from, channel.to, channel.id},
            labels_.size());
        if (is_new) {
            labels_.push_back({{"text", trace::format_label(launch_, entry)},
                               {"kind", entry.kind},
                               {"pipe", entry.pipe},
                               {"call", entry.call}});
        }
        return label_entry->second;
    }

    support::Json add_block(uint32_t block_index) {
        constexpr size_t kMaxAccessCount = 8;
        const Block& block = launch_.blocks[block_index];
        int64_t end_row = 0;
        for (uint32_t index = 0; index < block.instructions.size(); ++index) {
            if (row_indices_[block_index][index] < 0) continue;
            end_row = row_indices_[block_index][index] + 1;
            const RecordedInstruction& entry = block.instructions[index];
            const auto [issue, start, finish] = entry.cycles;
            const std::span<const RecordedAccess> accesses = block.get_accesses(entry);
            for (const RecordedAccess& access : accesses.first(std::min(accesses.size(), kMaxAccessCount))) {
                access_values_.insert(
                    access_values_.end(),
                    {(access.space == MemorySpace::GM ? 2 : 0) + (access.mode == AccessMode::Read ? 0 : 1),
                     to_signed_index(access.memory_index), access.get_begin_offset(),
                     access.get_end_offset() - access.get_begin_offset()});
            }
            row_values_.insert(
                row_values_.end(),
                {index + 1, intern_label(entry), static_cast<int64_t>(issue), static_cast<int64_t>(start - issue),
                 entry.is_finished() ? static_cast<int64_t>(finish - start) : -1, get_row_index(entry.cause),
                 std::ssize(accesses), entry.queue_stall_cycles});
        }
        support::Json buffers = support::Json::array();
        for (const Buffer& buffer : block.buffers)
            buffers.push_back({{"name", buffer.name},
                               {"begin", buffer.begin},
                               {"bytes", buffer.bytes},
                               {"place", buffer.location_index}});
        return {{"number", block_index}, {"core", block.core}, {"end", end_row}, {"buffers", buffers}};
    }

    /// Returns, for each finding of the run, the row index of each of its sites.
    support::Json collect_site_rows() const {
        std::vector<std::vector<int64_t>> findings;
        for (const diagnostics::Finding& finding : run_.report.findings) {
            std::vector<int64_t>& rows = findings.emplace_back();
            if (finding.launch != launch_.launch) continue;
            for (const diagnostics::FindingSite& site : finding.sites)
                rows.push_back(get_row_index(find_instruction(launch_, site)));
        }
        return findings;
    }

    const RecordedRun& run_;
    const Recording& launch_;
    std::vector<std::vector<int64_t>> row_indices_;  ///< -1 for an instruction that is not selected
    std::vector<int64_t> row_values_;
    std::vector<int64_t> access_values_;
    support::Json labels_ = support::Json::array();
    std::map<std::tuple<uint32_t, bool, RecordedInstruction::Kind, Pipe, Channel::Kind, Pipe, Pipe, uint8_t>, int64_t>
        label_indices_;
};

/// Returns a JSON array of [path, contents] pairs for the source files that `run` references.
support::Json collect_source_files(const RecordedRun& run) {
    std::set<std::string> files;
    for (const Recording& launch : run.launches) {
        for (const RecordedLocation& location : launch.locations) files.insert(location.file);
    }
    for (const diagnostics::Finding& finding : run.report.findings) {
        for (const diagnostics::FindingSite& site : finding.sites) {
            for (const diagnostics::Frame& frame : site.stack) files.insert(frame.file);
        }
    }
    support::Json sources = support::Json::array();
    for (const std::string& file : files) {
        if (fs::is_regular_file(file)) sources.push_back(support::Json::array({file, support::read_file(file)}));
    }
    return sources;
}

}  // namespace

std::string format_html_page(const RecordedRun& run, const InstructionSelection& selection) {
    std::vector<std::string> launches;
    for (size_t launch_index = 0; launch_index < run.launches.size(); ++launch_index)
        launches.push_back(LaunchWriter(run, launch_index, selection).write_json());
    std::string data =
        fmt::format(R"({{"report":{},"omissions":{},"sources":{},"launches":[{}]}})",
                    diagnostics::format_report_json(run.report, false), support::format_json(selection.get_omissions()),
                    support::format_json(collect_source_files(run)), fmt::join(launches, ","));
    // Escapes '<', so that `data` cannot close its script element.
    boost::replace_all(data, "<", "\\u003c");

    const auto read_page_file = [](const char* name) {
        return support::read_file(support::get_resource_directory() / "page" / name);
    };
    return fmt::format(fmt::runtime(read_page_file("page.html")), fmt::arg("style", read_page_file("page.css")),
                       fmt::arg("data", data),
                       fmt::arg("script", read_page_file("model.js") + read_page_file("timeline.js") +
                                              read_page_file("panels.js") + read_page_file("main.js")));
}

}  // namespace davsim
