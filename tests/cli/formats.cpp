// Backward compatibility: stored files must still load, and existing JSON keys must keep their paths and types.
#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>

#include "sim/diagnostics/json.h"
#include "sim/support/process.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace davsim::test;

namespace {

fs::path get_stored_path(const std::string& name) { return get_source_path("tests/formats/ff9f22a") / name; }

nlohmann::json load_json_file(const fs::path& path) { return nlohmann::json::parse(support::read_file(path)); }

/// Runs davsim in `directory`, since stored files hold paths that are relative to it.
RunOutcome run_davsim_in(const fs::path& directory, Arguments arguments) {
    arguments.insert(arguments.begin(), {"env", "-C", directory, kDavsimPath});
    support::ProcessResult result = support::run_command(arguments);
    REQUIRE(result.signal == 0);
    return {result.status, std::move(result.output), {}, {}};
}

/// Checks that `current` has each value of `stored` at the same JSON pointer. Where the pointer matches
/// `variable_pointers`, only the types must be equal.
void check_stored_values(const nlohmann::json& stored, const nlohmann::json& current,
                         const std::regex& variable_pointers = {}) {
    const nlohmann::json stored_values = stored.flatten();
    REQUIRE(stored_values.size() > 10);
    for (const auto& item : stored_values.items()) {
        INFO(item.key());
        const nlohmann::json::json_pointer pointer(item.key());
        const bool is_variable = std::regex_search(item.key(), variable_pointers);
        REQUIRE(current.contains(pointer));
        if (is_variable) CHECK(current.at(pointer).type_name() == std::string(stored.at(pointer).type_name()));
        else CHECK(current.at(pointer) == stored.at(pointer));
    }
}

}  // namespace

TEST_CASE("formats: a case that ff9f22a saved keeps every key, and gives the stored output and report", "[formats]") {
    const std::string name = GENERATE("program", "kernel", "operator");
    // A saved case's paths are relative to its directory, so the new one goes beside a copy of the stored one.
    const TemporaryDirectory directory;
    fs::copy(get_stored_path(""), directory.get_path(""), fs::copy_options::recursive);
    const RunOutcome outcome =
        run_davsim_in(directory.get_path(""), {"run", name + ".json", "--save=saved.json", "--report=report.json",
                                               name == "program" ? "--needless-sync" : "--threads=1"});
    INFO(name << '\n' << outcome.output);
    CHECK(outcome.status == (name == "program" ? 1 : 0));
    CHECK(load_json_file(directory.get_path("saved.json")) == load_json_file(get_stored_path(name + ".json")));
    CHECK(outcome.output_contains(support::read_file(get_stored_path(name + "_output.txt"))));

    const nlohmann::json stored = load_json_file(get_stored_path(name + "_report.json"));
    const nlohmann::json current = load_json_file(directory.get_path("report.json"));
    CHECK(current.at("findings").size() == stored.at("findings").size());
    const std::regex wording_and_timing(R"(/(message|note|notes/\d+|text|cycles|busy_cycles|time_us|instructions)$)");
    check_stored_values(stored, current, wording_and_timing);
}

TEST_CASE("formats: a report that ff9f22a wrote is parsed without loss", "[formats]") {
    std::vector<nlohmann::json> reports;
    for (const std::string name : {"program", "kernel", "operator"})
        reports.push_back(load_json_file(get_stored_path(name + "_report.json")));
    const nlohmann::json baseline = load_json_file(get_stored_path("baseline.json"));
    for (const nlohmann::json& result : baseline.at("cases")) reports.push_back(result.at("report"));
    REQUIRE(reports.size() == 13);
    for (const nlohmann::json& stored : reports) {
        const diagnostics::Report report = diagnostics::parse_report_json(stored.dump());
        check_stored_values(stored, nlohmann::json::parse(diagnostics::format_report_json(report, false)));
    }
}

TEST_CASE("formats: a platform file of ff9f22a gives the values that ff9f22a printed", "[formats]") {
    const std::string name = GENERATE("platform_950", "platform_960DT");
    const auto split_lines = [](const std::string& text) {
        std::vector<std::string> lines;
        std::istringstream stream(std::regex_replace(text, std::regex(" +"), " "));
        for (std::string line; std::getline(stream, line);) lines.push_back(line);
        return lines;
    };
    const RunOutcome outcome = run_davsim({"socs", get_stored_path(name + ".json")});
    INFO(outcome.output);
    REQUIRE(outcome.status == 0);
    const std::vector<std::string> current_lines = split_lines(outcome.output);
    const nlohmann::json platform = load_json_file(get_stored_path(name + ".json"));
    size_t value_count = 0;
    for (const std::string& line : split_lines(support::read_file(get_stored_path(name + "_output.txt")))) {
        // A line is " SECTION.KEY VALUE SOURCE". An inherited value follows the shipped SoC, so it may change.
        std::string pointer = '/' + line.substr(1, line.find(' ', 1) - 1);
        std::ranges::replace(pointer, '.', '/');
        if (!platform.contains(nlohmann::json::json_pointer(pointer))) continue;
        ++value_count;
        INFO(line);
        CHECK(std::ranges::contains(current_lines, line));
    }
    CHECK(value_count >= (platform.contains("inherits") ? 10 : 50));
}

TEST_CASE("formats: a baseline that ff9f22a wrote matches each of its faults, and no new one", "[formats]") {
    const auto run_faults = [](Arguments options) {
        options.insert(options.begin(), {"test", "faults"});
        RunOutcome outcome = run_davsim_in(get_stored_path(""), options);
        UNSCOPED_INFO(outcome.output);
        return outcome;
    };
    CHECK(run_faults({}).output_contains("\n0 passed, 10 failed"));
    const RunOutcome with_baseline = run_faults({"--baseline=baseline.json"});
    CHECK((with_baseline.status == 0 && with_baseline.output_contains("\n10 passed, 0 failed")));
    CHECK(run_faults({"--baseline=baseline.json", "--filter=race", "-DNEW_FAULT"}).status == 1);
}

TEST_CASE("formats: version 1 case, platform and results files still load", "[formats]") {
    const TemporaryDirectory temporary_directory;
    const std::string directory = get_source_path("tests/formats");
    const support::ProcessResult result =
        support::run_command({"env", "-C", directory, kDavsimPath, "test", "case_v1.json", "--baseline",
                              "results_v1.json", "--report", temporary_directory.get_path("results.json")});
    INFO(result.output);
    REQUIRE(result.is_success());

    // The results file contains a complete report for each case.
    const auto stored = nlohmann::json::parse(support::read_file(directory + "/results_v1.json")).flatten();
    const auto current =
        nlohmann::json::parse(support::read_file(temporary_directory.get_path("results.json"))).flatten();
    CHECK(current.at("/cases/0/report/soc") == "Stored950");
    for (const auto& item : stored.items()) {
        // Skips lists that were empty, since they may have elements now, and the remarks, since the baseline now
        // suppresses the race that failed the stored case.
        if (item.value().is_null() || item.key().starts_with("/cases/0/remarks")) continue;
        INFO(item.key());
        REQUIRE(current.contains(item.key()));
        CHECK(current.at(item.key()).type_name() == std::string(item.value().type_name()));
    }
}

TEST_CASE("formats: a newer version is rejected before its keys are validated", "[formats]") {
    const TemporaryDirectory temporary_directory;
    const std::string newer_file = temporary_directory.create_file("later.json", R"({"version": 2, "targets": []})");
    const std::string stored = get_source_path("tests/formats/case_v1.json");
    for (const Arguments& arguments :
         {Arguments{"run", newer_file}, {"socs", newer_file}, {"test", stored, "--baseline", newer_file}}) {
        const RunOutcome outcome = test::run_davsim(arguments);
        INFO(outcome.output);
        CHECK(outcome.status == 2);
        CHECK(outcome.output_contains("later.json: 'version': is 2, but this davsim reads version 1"));
    }
}
