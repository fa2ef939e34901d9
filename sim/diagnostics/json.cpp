#include "sim/diagnostics/json.h"

#include <nlohmann/json.hpp>

#include "sim/support/json_file.h"

namespace davsim::diagnostics {

namespace {

/// Returns the `id` and `arguments` of `message`.
support::Json format_message_data(const Message& message) {
    support::Json arguments = support::Json::object();
    for (const Argument& argument : message.arguments) {
        std::visit(
            [&]<typename Value>(const Value& value) {
                if constexpr (std::is_same_v<Value, std::shared_ptr<const Message>>)
                    arguments[argument.name] = format_message_data(*value);
                else arguments[argument.name] = value;
            },
            argument.value);
    }
    return {{"id", message.is_empty() ? "" : message.source->id}, {"arguments", arguments}};
}

/// Returns nothing if `data` is not a message of this version of davsim.
std::optional<Message> parse_message_data(const support::Json& data, int remaining_depth) {
    if (remaining_depth == 0 || !data.contains("id") || !data.contains("arguments")) return std::nullopt;
    Message message{find_template(data.at("id").get<std::string>())};
    for (const auto& [name, json] : data.at("arguments").items()) {
        Argument& argument = message.arguments.emplace_back(name);
        if (json.is_string()) argument.value = json.get<std::string>();
        else if (json.is_number_float()) argument.value = json.get<double>();
        else if (json.is_number_unsigned()) argument.value = make_argument_value(json.get<uint64_t>());
        else if (json.is_number_integer()) argument.value = json.get<int64_t>();
        else if (const auto nested = parse_message_data(json, remaining_depth - 1))
            argument.value = make_argument_value(*nested);
        else return std::nullopt;
    }
    if (message.is_empty() || !message.is_complete()) return std::nullopt;
    return message;
}

/// Returns the message that `data` describes, or else its rendered `text`.
Message parse_message(const support::Json& data, const std::string& text) {
    constexpr int kMaxDepth = 8;
    return parse_message_data(data, kMaxDepth).value_or(make_verbatim_message(text));
}

/// Returns `object[key]`, or null if it is absent.
const support::Json& get_optional_member(const support::Json& object, const char* key) {
    static const support::Json absent;
    return object.contains(key) ? object.at(key) : absent;
}

}  // namespace

// nlohmann::json finds these functions by argument-dependent lookup, so they cannot be in an unnamed namespace.

static void to_json(support::Json& json, const Frame& frame) {
    json = {{"file", frame.file}, {"line", frame.line}, {"column", frame.column}, {"function", frame.function}};
}
static void from_json(const support::Json& json, Frame& frame) {
    frame = {json.at("file"), json.at("line"), json.at("column"), json.at("function")};
}

static void to_json(support::Json& json, const FindingSite& site) {
    const Frame innermost = site.stack.empty() ? Frame{} : site.stack.front();
    json = {{"file", innermost.file}, {"line", innermost.line},          {"pipe", site.pipe},
            {"block", site.block},    {"instruction", site.instruction}, {"note", site.note.to_string()},
            {"stack", site.stack}};
    if (!site.note.is_empty()) json["note_data"] = format_message_data(site.note);
    json["core"] = site.core;
    if (!site.callee.empty()) json["callee"] = site.callee;
}
static void from_json(const support::Json& json, FindingSite& site) {
    site = {json.at("stack"), json.at("pipe"), json.at("block"), json.at("instruction"),
            parse_message(get_optional_member(json, "note_data"), json.at("note"))};
    // Reports without this key have only vector cores, and only their sites have a pipe.
    site.core = json.value("core", site.pipe.empty() ? site.core : std::string(get_name(CoreKind::Vector)));
    site.callee = json.value("callee", "");
}

static void to_json(support::Json& json, const ExecutedSite& site) {
    json = {{"frame", site.frame}, {"callee", site.callee}, {"pipe", site.pipe}, {"written", site.written_tensor}};
}
static void from_json(const support::Json& json, ExecutedSite& site) {
    site = {json.at("frame"), json.at("callee"), json.at("pipe"), json.at("written")};
}

static void to_json(support::Json& json, const Finding& finding) {
    json = {{"kind", finding.kind},
            {"severity", finding.is_error ? "error" : "warning"},
            {"message", finding.message.to_string()},
            {"launch", finding.launch},
            {"count", finding.count},
            {"sites", finding.sites}};
    json["rule"] = finding.rule;
    const support::Json data = format_message_data(finding.message);
    json["id"] = data.at("id");
    json["arguments"] = data.at("arguments");
    if (!finding.memory.empty()) json["memory"] = finding.memory;
    for (const auto& [rule, memory] : finding.variants)
        json["variants"].push_back({{"rule", rule}, {"memory", memory}});
    if (const auto& extent = finding.extent)
        json["extent"] = {
            {"count", extent->count}, {"first_index", extent->first_index}, {"max_error", extent->max_error}};
    if (const auto& fix = finding.fix)
        json["fix"] = {{"event", fix->event},
                       {"text", fix->message.to_string()},
                       {"cycles", fix->cycles},
                       {"data", format_message_data(fix->message)}};
    if (const auto& witness = finding.witness)
        json["witness"] = {{"schedule", witness->schedule},
                           {"differing_bytes", witness->differing_byte_count},
                           {"text", witness->message.to_string()},
                           {"data", format_message_data(witness->message)}};
    if (finding.suppression_reason) json["accepted"] = *finding.suppression_reason;
    for (const Message& remark : finding.remarks) {
        json["remarks"].push_back(remark.to_string());
        json["remark_data"].push_back(format_message_data(remark));
    }
}
static void from_json(const support::Json& json, Finding& finding) {
    finding = {.kind = json.at("kind"),
               .is_error = json.at("severity") == "error",
               .message = parse_message(json, json.at("message")),
               .sites = json.at("sites"),
               .launch = json.at("launch"),
               .count = json.at("count")};
    finding.rule = json.value("rule", finding.kind);
    finding.memory = json.value("memory", "");
    for (const support::Json& variant : json.value("variants", support::Json::array()))
        finding.add_variant(variant.at("rule"), variant.at("memory"));
    if (const auto extent = json.find("extent"); extent != json.end())
        finding.extent = {extent->at("count"), extent->at("first_index"), extent->at("max_error")};
    if (const auto fix = json.find("fix"); fix != json.end())
        finding.fix = {fix->at("event"), parse_message(get_optional_member(*fix, "data"), fix->at("text")),
                       fix->at("cycles")};
    if (const auto witness = json.find("witness"); witness != json.end())
        finding.witness = {witness->at("schedule"), witness->at("differing_bytes"),
                           parse_message(get_optional_member(*witness, "data"), witness->at("text"))};
    if (json.contains("accepted")) finding.suppression_reason = json.at("accepted").get<std::string>();
    const support::Json& remark_data = get_optional_member(json, "remark_data");
    for (const support::Json& text : get_optional_member(json, "remarks")) {
        const size_t index = finding.remarks.size();
        finding.remarks.push_back(index < remark_data.size() ? parse_message(remark_data.at(index), text)
                                                             : make_verbatim_message(text.get<std::string>()));
    }
}

static void to_json(support::Json& json, const SyncAnalysis& analysis) {
    json = {{"what", analysis.description},
            {"needless", analysis.is_redundant},
            {"cycles_saved", analysis.cycles_saved},
            {"sites", analysis.sites}};
}
static void from_json(const support::Json& json, SyncAnalysis& analysis) {
    analysis = {json.at("what"), json.at("sites"), json.at("needless"), json.at("cycles_saved")};
}

static void to_json(support::Json& json, const LaunchSummary& launch) {
    json = {{"kernel", launch.kernel},
            {"blocks", launch.block_count},
            {"cycles", launch.cycles},
            {"time_us", launch.time_us}};
    json["instructions"] = launch.instruction_count;
    json["pipes"] = support::Json::object();
    for (const Pipe pipe : launch.pipes)
        json["pipes"][std::string(get_name(pipe))]["busy_cycles"] = launch.busy_cycles[pipe];
}
static void from_json(const support::Json& json, LaunchSummary& launch) {
    launch = {json.at("kernel"), json.at("blocks"), json.at("cycles"), json.at("time_us")};
    launch.instruction_count = json.at("instructions");
    for (const Pipe pipe : kPipes) {
        if (!json.at("pipes").contains(get_name(pipe))) continue;
        launch.pipes.push_back(pipe);
        launch.busy_cycles[pipe] = json.at("pipes").at(get_name(pipe)).at("busy_cycles");
    }
}

static void to_json(support::Json& json, const OutputSummary& output) {
    json = {{"name", output.name}, {"compared", output.matches.has_value()}};
    if (output.matches) json["matches"] = *output.matches;
}
static void from_json(const support::Json& json, OutputSummary& output) {
    output.name = json.at("name");
    if (json.contains("matches")) output.matches = json.at("matches").get<bool>();
}

static void to_json(support::Json& json, const TilingSummary& tiling) {
    json = {{"key", tiling.key},
            {"blocks", tiling.block_count},
            {"workspace_bytes", tiling.workspace_bytes},
            {"ub_bytes", tiling.ub_bytes},
            {"fields", support::Json::object()}};
    for (const auto& [name, value] : tiling.fields) json["fields"][name] = support::Json::parse(value);
}
static void from_json(const support::Json& json, TilingSummary& tiling) {
    tiling = {json.at("key"), json.at("blocks"), json.at("workspace_bytes"), json.at("ub_bytes")};
    for (const auto& field : json.at("fields").items()) tiling.fields.emplace_back(field.key(), field.value().dump());
}

static void to_json(support::Json& json, const SocCondition& condition) {
    json = {{"side", condition.side}, {"file", condition.file}, {"line", condition.line}, {"text", condition.text}};
}
static void from_json(const support::Json& json, SocCondition& condition) {
    condition = {json.at("side"), json.at("file"), json.at("line"), json.at("text")};
}

std::string format_report_json(const Report& report, bool indented) {
    support::Json json = {{"version", 1},
                          {"soc", report.soc},
                          {"verdict", report.get_verdict()},
                          {"calibrated", report.calibrated},
                          {"strict", report.strict},
                          {"launches", report.launches},
                          {"findings", report.findings},
                          {"outputs", report.outputs},
                          {"notes", report.notes}};
    if (!report.devkit.empty()) json["devkit"] = report.devkit;
    if (report.tiling) json["tiling"] = *report.tiling;
    if (report.is_rejected) json["refused"] = true;
    if (!report.soc_conditions.empty()) json["gates"] = report.soc_conditions;
    if (report.sync_analyses) json["synchronisation"] = *report.sync_analyses;
    if (!report.executed_sites.empty()) json["executed_sites"] = report.executed_sites;
    if (report.unsupported) json["unsupported"] = *report.unsupported;
    if (report.input_error) json["unreadable"] = *report.input_error;
    if (report.exit_code != 0) json["exit_code"] = report.exit_code;
    return support::format_json(json, indented) + '\n';
}

Report parse_report_json(std::string_view text) {
    try {
        const support::Json json = support::Json::parse(text);
        Report report;
        json.at("soc").get_to(report.soc);
        json.at("calibrated").get_to(report.calibrated);
        json.at("strict").get_to(report.strict);
        json.at("launches").get_to(report.launches);
        json.at("findings").get_to(report.findings);
        json.at("outputs").get_to(report.outputs);
        json.at("notes").get_to(report.notes);
        if (json.contains("tiling")) json.at("tiling").get_to(report.tiling.emplace());
        report.devkit = json.value("devkit", "");
        report.is_rejected = json.value("refused", false);
        if (json.contains("gates")) json.at("gates").get_to(report.soc_conditions);
        if (json.contains("synchronisation")) json.at("synchronisation").get_to(report.sync_analyses.emplace());
        if (json.contains("executed_sites")) json.at("executed_sites").get_to(report.executed_sites);
        if (json.contains("unsupported")) report.unsupported = json.at("unsupported").get<std::string>();
        if (json.contains("unreadable")) report.input_error = json.at("unreadable").get<std::string>();
        report.exit_code = json.value("exit_code", 0);
        return report;
    } catch (const support::Json::exception& error) {
        throw support::BadInput(std::string("not a davsim report: ") + error.what());
    }
}

}  // namespace davsim::diagnostics
