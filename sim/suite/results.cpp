#include "sim/suite/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "sim/diagnostics/json.h"
#include "sim/diagnostics/text.h"

namespace davsim::suite {
namespace {

constexpr std::array<std::string_view, 4> kStatusNames = {"pass", "fail", "unreadable", "unsupported"};

std::string escape_xml(const std::string& text) {
    // A round trip through JSON replaces bytes that are not UTF-8.
    std::string valid = support::Json::parse(support::format_json(text));
    // These are valid in UTF-8, but not in XML.
    for (const char* noncharacter : {"\uFFFE", "\uFFFF"}) boost::replace_all(valid, noncharacter, "\uFFFD");
    std::string escaped;
    for (const unsigned char character : valid) {
        if (std::string_view("<>&\"").find(static_cast<char>(character)) != std::string_view::npos)
            escaped += fmt::format("&#{};", character);
        else escaped += character < ' ' && character != '\n' && character != '\t' ? '?' : static_cast<char>(character);
    }
    return escaped;
}

std::string make_file_uri(const std::string& path) {
    std::string result = path.starts_with('/') ? "file://" : "";
    for (const unsigned char character : path) {
        if (std::isalnum(character) != 0 ||
            std::string_view("/._-").find(static_cast<char>(character)) != std::string_view::npos)
            result += static_cast<char>(character);
        else result += fmt::format("%{:02X}", character);
    }
    return result;
}

support::Json make_sarif_location(const std::string& file, uint32_t line, const std::string& note) {
    support::Json location;
    location["physicalLocation"]["artifactLocation"]["uri"] = make_file_uri(file);
    location["physicalLocation"]["region"]["startLine"] = std::max(line, 1U);
    if (!note.empty()) location["message"]["text"] = note;
    return location;
}

support::Json format_fingerprint(const Fingerprint& failure) {
    support::Json json = {{"kind", failure.kind},
                          {"where", failure.location},
                          {"code", failure.code},
                          {"summary", failure.summary},
                          {"rule", failure.rule.empty() ? failure.kind : failure.rule},
                          {"memory", failure.memory},
                          {"calls", failure.calls},
                          {"functions", failure.functions},
                          {"severity", failure.is_error ? "error" : "warning"}};
    if (const auto& extent = failure.extent)
        json["extent"] = {
            {"count", extent->count}, {"first_index", extent->first_index}, {"max_error", extent->max_error}};
    return json;
}

Fingerprint parse_fingerprint(const support::JsonValue& json) {
    Fingerprint failure{json.at("kind").get_string(), json.at("where").get_string(), json.at("code").get_string(),
                        json.at("summary").get_string()};
    if (!json.find("rule")) {
        upgrade_legacy_fingerprint(failure);
        return failure;
    }
    if (json.at("rule").get_string() != failure.kind) failure.rule = json.at("rule").get_string();
    failure.memory = json.at("memory").get_string();
    failure.calls = json.at("calls").get_string();
    failure.functions = json.at("functions").get_string();
    failure.is_error = json.at("severity").get_string() == "error";
    if (const auto extent = json.find("extent"))
        failure.extent = {static_cast<uint64_t>(extent->at("count").get_integer(0, INT64_MAX)),
                          static_cast<uint64_t>(extent->at("first_index").get_integer(0, INT64_MAX)),
                          extent->at("max_error").get_number()};
    return failure;
}

}  // namespace

std::string_view get_status_name(support::ExitStatus status) { return kStatusNames[static_cast<size_t>(status)]; }

std::string format_results_json(std::span<const CaseResult> results, bool include_times) {
    support::Json cases = support::Json::array();
    for (const CaseResult& result : results) {
        support::Json failures = support::Json::array();
        for (const Fingerprint& failure : result.failures) failures.push_back(format_fingerprint(failure));
        cases.push_back({{"name", result.name},
                         {"soc", result.soc},
                         {"result", get_status_name(result.status)},
                         {"remarks", result.remarks},
                         {"fixed", result.fixed_count},
                         {"faults", failures},
                         {"output", result.output},
                         {"report", support::Json::parse(diagnostics::format_report_json(result.report, false))}});
        if (result.is_uncompared) cases.back()["not_compared"] = true;
        if (include_times) cases.back()["seconds"] = result.seconds;
    }
    return support::format_json({{"version", 1}, {"cases", cases}}, true) + '\n';
}

std::vector<CaseResult> parse_results_json(const support::JsonValue& json) {
    json.check_version();
    if (!json.find("cases")) json.throw_error("is not what `davsim test --report` writes");
    std::vector<CaseResult> results;
    for (const support::JsonValue& case_json : json.at("cases").get_elements()) {
        CaseResult& result = results.emplace_back();
        result.name = case_json.at("name").get_string();
        result.soc = case_json.at("soc").get_string();
        const auto* status = std::ranges::find(kStatusNames, case_json.at("result").get_string());
        if (status == kStatusNames.end()) case_json.at("result").throw_error("is not a result");
        result.status = static_cast<support::ExitStatus>(status - kStatusNames.begin());
        for (const support::JsonValue& remark : case_json.at("remarks").get_elements())
            result.remarks.push_back(remark.get_string());
        result.fixed_count = case_json.at("fixed").get_integer(0, INT32_MAX);
        for (const support::JsonValue& failure : case_json.at("faults").get_elements())
            result.failures.push_back(parse_fingerprint(failure));
        result.is_uncompared = case_json.find("not_compared") && case_json.at("not_compared").get_bool();
        result.output = case_json.at("output").get_string();
        result.report = diagnostics::parse_report_json(case_json.at("report").get_json().dump());
        if (const auto seconds = case_json.find("seconds")) result.seconds = seconds->get_number();
    }
    return results;
}

std::string format_results_junit(std::span<const CaseResult> results) {
    const auto count_with_status = [&](support::ExitStatus status) {
        return std::ranges::count(results, status, &CaseResult::status);
    };
    std::string text = fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"davsim\" tests=\"{}\" "
        "failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
        results.size(), count_with_status(support::ExitStatus::Fail), count_with_status(support::ExitStatus::BadInput),
        count_with_status(support::ExitStatus::Inconclusive));
    constexpr auto kUncompared = R"(<properties><property name="not compared" value="{}"/></properties>)";
    if (const auto uncompared_count = std::ranges::count_if(results, &CaseResult::is_uncompared))
        text += fmt::format(kUncompared, uncompared_count) + '\n';
    for (const CaseResult& result : results) {
        constexpr std::array<std::string_view, 4> kTags = {"", "failure", "error", "skipped"};
        text += fmt::format(R"(<testcase classname="{}" name="{}" time="{:.3f}">)", escape_xml(result.soc),
                            escape_xml(result.name), result.seconds);
        if (result.is_uncompared) text += fmt::format(kUncompared, true);
        if (result.status != support::ExitStatus::Pass) {
            std::string details = fmt::format("{}\n", fmt::join(result.remarks, "\n"));
            for (const diagnostics::Finding& finding : result.report.findings)
                details += diagnostics::format_finding(finding, false);
            text += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", kTags[static_cast<size_t>(result.status)],
                                escape_xml(result.remarks.at(0)), escape_xml(details));
        }
        text += fmt::format("<system-out>{}</system-out></testcase>\n", escape_xml(result.output));
    }
    return text + "</testsuite>\n</testsuites>\n";
}

std::string format_results_sarif(std::span<const CaseResult> results) {
    std::vector<diagnostics::Finding> reported;
    support::Json entries = support::Json::array();
    for (const CaseResult& result : results) {
        if (result.status == support::ExitStatus::Pass) continue;
        for (const diagnostics::Finding& finding : result.report.findings) {
            if (std::ranges::any_of(reported, [&](const diagnostics::Finding& other) {
                    return diagnostics::is_duplicate(other, finding);
                }))
                continue;
            reported.push_back(finding);
            support::Json locations = support::Json::array();
            for (const diagnostics::FindingSite& site : finding.sites) {
                if (!site.stack.empty())
                    locations.push_back(
                        make_sarif_location(site.stack[0].file, site.stack[0].line, site.note.to_string()));
            }
            support::Json entry = {{"ruleId", finding.kind}, {"level", finding.is_error ? "error" : "warning"}};
            entry["message"]["text"] =
                fmt::format("{} ({} on {})", finding.message.to_string(), result.name, result.soc);
            entry["locations"] = support::Json::array(
                {locations.empty() ? make_sarif_location(result.name.substr(0, result.name.find(':')), 1, "")
                                   : locations.back()});
            if (locations.size() > 1) entry["relatedLocations"] = support::Json(locations.begin(), locations.end() - 1);
            entries.push_back(std::move(entry));
        }
    }
    support::Json run;
    run["tool"]["driver"]["name"] = "davsim";
    run["results"] = entries;
    return support::format_json({{"version", "2.1.0"}, {"runs", support::Json::array({run})}}, true) + '\n';
}

}  // namespace davsim::suite
