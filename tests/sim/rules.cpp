// The table of rules, and findings as data.
#include <limits>
#include <regex>
#include <set>

#include "sim/diagnostics/json.h"
#include "sim/suite/fingerprint.h"
#include "sim/support/json_file.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace davsim::test;

namespace {

diagnostics::Message make_sample_message(const MessageTemplate& source) {
    diagnostics::Message message{&source};
    for (Placeholder next = find_placeholder(source.text); next.begin != nullptr; next = find_placeholder(next.end)) {
        const std::string name(diagnostics::get_placeholder_name(next));
        if (message.find_argument(name) != nullptr) continue;
        diagnostics::ArgumentValue value =
            diagnostics::make_argument_value(make_message<phrase::kGm>({{"name", name}}));
        if (next.type == PlaceholderType::Integer) value = int64_t{-3};
        if (next.type == PlaceholderType::Float) value = 0.25;
        message.arguments.push_back({name, value});
    }
    return message;
}

diagnostics::Report make_report_with_finding(diagnostics::Finding finding) {
    diagnostics::Report report;
    report.findings.push_back(std::move(finding));
    return report;
}

diagnostics::Finding round_trip_finding(const diagnostics::Finding& finding) {
    return diagnostics::parse_report_json(diagnostics::format_report_json(make_report_with_finding(finding), false))
        .findings.at(0);
}

}  // namespace

TEST_CASE("rules: each template has a unique ID, renders, and survives a round trip through JSON") {
    const std::regex id_pattern(R"([a-z-]+(\.[a-z0-9-]+)+(/[a-z-]+)?)");
    REQUIRE(!diagnostics::get_templates().empty());
    for (const MessageTemplate* source : diagnostics::get_templates()) {
        INFO(source->id);
        CHECK(std::regex_match(source->id, id_pattern));
        CHECK(diagnostics::find_template(source->id) == source);
        CHECK((diagnostics::find_kind(diagnostics::get_kind_name(*source)) != nullptr) ==
              (source->severity != Severity::None));

        diagnostics::Message message = make_sample_message(*source);
        CHECK(message.to_string().find_first_of("{}") == std::string::npos);
        diagnostics::Finding finding = diagnostics::make_finding(message);
        finding.sites.emplace_back().note = message;
        finding.remarks = {message};
        const diagnostics::Finding parsed = round_trip_finding(finding);
        CHECK(parsed.rule == finding.rule);
        CHECK((parsed.message == message && parsed.sites.at(0).note == message && parsed.remarks == finding.remarks));

        if (message.arguments.empty()) continue;
        message.arguments.pop_back();
        CHECK_THROWS(message.to_string());
    }
}

TEST_CASE("rules: extreme numbers survive a round trip through JSON") {
    const diagnostics::Message reason = make_message<note::kMaxError>(
        {{"actual", std::numeric_limits<double>::infinity()}, {"expected", 2.0}, {"limit", 1e-5}});
    const diagnostics::Message message =
        make_message<rule::kTilingMissingKernel>({{"key", UINT64_MAX}, {"reason", reason}});
    const diagnostics::Message parsed = round_trip_finding(diagnostics::make_finding(message)).message;
    CHECK((parsed == message));
    CHECK(parsed.to_string().contains("18446744073709551615"));
    CHECK(parsed.to_string().contains("inf instead of 2,"));
}

TEST_CASE("rules: a report from another version keeps its text") {
    const diagnostics::Message message = make_message<rule::kFlagMisuseNeverUnlocked>({{"id", 3}});
    support::Json json = support::Json::parse(
        diagnostics::format_report_json(make_report_with_finding(diagnostics::make_finding(message)), false));
    support::Json& finding = json["findings"][0];
    CHECK(finding["rule"] == "flag-misuse.never-unlocked");
    CHECK(finding["arguments"]["id"] == 3);
    finding["message"] = "other wording";
    // The patches remove the data, name an unknown template, and change an argument's type.
    finding.merge_patch(
        support::Json::parse(GENERATE(R"({"rule": null, "id": null, "arguments": null})",
                                      R"({"id": "flag-misuse.unknown"})", R"({"arguments": {"id": 0.5}})")));
    const diagnostics::Finding parsed = diagnostics::parse_report_json(json.dump()).findings.at(0);
    CHECK(parsed.kind == "flag-misuse");
    CHECK(parsed.message.to_string() == "other wording");
}

TEST_CASE("rules: a baseline that has only the kind matches each rule of it") {
    const std::vector<suite::Fingerprint> current =
        suite::list_faults(make_report_with_finding(diagnostics::make_finding(make_message<rule::kTilingDataSize>())));
    const auto count_added = [&](const suite::Fingerprint& previous) {
        return suite::compare_findings({previous}, current, {}).added.size();
    };
    CHECK(count_added({"tiling", "'s parse step", "", ""}) == 0);
    CHECK(count_added({"tiling", "", "", "", "tiling.data-size"}) == 0);
    CHECK(count_added({"tiling", "", "", "", "tiling.ub-size"}) == 1);
    CHECK(count_added({"crash", "", "", ""}) == 1);
}
