// What the library takes from its callers and gives back: options, paths, baselines, sweeps and messages.
#include <nlohmann/json.hpp>

#include "sim/diagnostics/json.h"
#include "sim/search/sweep.h"
#include "sim/session/option_table.h"
#include "sim/suite/fingerprint.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {

TEST_CASE("library: an override is valid in a saved case of every target that accepts it") {
    for (const session::Option& option : session::get_option_table()) {
        INFO(option.name);
        if (session::find_overridable_option(option.key) == &option)
            CHECK((option.targets == session::kAnyTarget || !option.rejection.empty()));
    }
    const TemporaryDirectory directory;
    const fs::path file = directory.get_path("case.json");
    const fs::path source_root = fs::canonical(get_source_path("tests/operators/base"));
    session::save_case(file, {session::load_case(get_source_path("kernels/programs/add.asc")),
                              session::make_overrides({{"with", support::Json::array({source_root})}})});
    const session::Case saved_case = session::parse_case({session::load_case(file)});
    REQUIRE(saved_case.settings.options.source_roots.size() == 1);
    CHECK(fs::equivalent(saved_case.settings.options.source_roots[0], source_root));
}

TEST_CASE("library: paths are relative to the base directory, not to the working directory") {
    const fs::path file = fs::current_path() / "a/b.cpp";
    CHECK(support::format_path(file) == file);
    support::set_base_directory("/project");
    CHECK(support::format_path("/project/a/../b.cpp") == "b.cpp");
    CHECK(support::format_path("../other/b.cpp") == "/other/b.cpp");
    CHECK(support::resolve_formatted_path("b.cpp") == "/project/b.cpp");
    support::set_base_directory({});
}

TEST_CASE("library: an old baseline's entry with no line matches only the name that it quotes") {
    const auto count_added = [](const std::string& location, const std::string& summary, const char* reason) {
        suite::Fingerprint previous{"tiling", location, "", summary};
        suite::upgrade_legacy_fingerprint(previous);
        diagnostics::Report report;
        report.findings.push_back(diagnostics::make_finding(make_message<rule::kTilingRejected>(
            {{"stage", make_message<phrase::kTilingParse>()}, {"reason", reason}})));
        return suite::compare_findings({previous}, suite::list_faults(report), {}).added.size();
    };
    CHECK(count_added("'x", "tiling refused the input: 'x' is empty", "'x' is empty") == 0);
    CHECK(count_added("'x", "tiling refused the input: 'x' is empty", "'y' is empty") == 1);
    CHECK(count_added("'x", "tiling refused the input: 'x' is empty", "no cores") == 1);
    CHECK(count_added("", "tiling refused the input: no cores", "'x' is empty") == 1);
    CHECK(count_added("'s parse step refused the input", "the tiling's parse step refused the input", "no cores") == 0);
}

TEST_CASE("library: a sweep finds and shrinks a failure with no command line") {
    const TemporaryDirectory directory;
    directory.create_file("main.asc",
                          "#include <cstdlib>\nint main(int, char** argv) { return atoi(argv[1]) >= 37; }\n");
    const std::string file =
        directory.create_file("case.json", R"({"program": "main.asc", "args": ["N"], "sweep": {"N": [1, 100]}})");
    session::Session session;
    search::Sweep sweep(session, {session::load_case(file)}, {}, {.max_run_count = 100, .max_seconds = 600});
    const std::optional<search::SweepPoint> point = sweep.find_failure();
    REQUIRE(point.has_value());
    const search::ShrunkFailure failure = sweep.shrink_failure(*point);
    CHECK(sweep.get_space().format_point(failure.point) == "N=37");
    CHECK(failure.report.exit_code == 1);
    CHECK(failure.reproducer.json.get_json().at("expect").at("findings") == support::Json::array({"exit-status"}));
}

TEST_CASE("library: a witness, a fix and a failed call have typed arguments") {
    const RunOutcome racy = run_kernel("DataCopy(a, x, 256);\nDataCopy(y, a, 256);");
    REQUIRE(racy.report.findings.size() == 1);
    const diagnostics::Finding& race = racy.report.findings[0];
    const auto get_nested = [](const diagnostics::Message& message, std::string_view name) {
        REQUIRE(message.find_argument(name) != nullptr);
        return *std::get<std::shared_ptr<const diagnostics::Message>>(*message.find_argument(name));
    };
    REQUIRE(race.witness.value().message.source == &note::kWitnessOutput);
    CHECK(std::cmp_equal(std::get<int64_t>(*race.witness->message.find_argument("count")),
                         race.witness->differing_byte_count));
    const diagnostics::Message insertion = get_nested(race.fix.value().message, "insertions");
    CHECK((get_nested(insertion, "sync") == make_message<phrase::kFlagPair>({{"event", "MTE2_MTE3"}})));
    CHECK(std::get<int64_t>(*get_nested(insertion, "before").find_argument("line")) == 2);

    const RunOutcome failed = run_program("#include \"acl/acl.h\"\nint main() { aclrtCreateStream(nullptr); }\n");
    REQUIRE(failed.get_rules() == std::multiset<std::string>{"bad-parameter.ignored-error"});
    CHECK(failed.report.findings[0].sites.at(0).core == "host");
    CHECK((get_nested(failed.report.findings[0].message, "reason") ==
           make_message<note::kAclNull>({{"parameter", "stream"}})));
}

TEST_CASE("library: a host function is found in a source root on a SoC with no operator directories") {
    const TemporaryDirectory directory;
    const std::string soc = directory.create_file(
        "soc.json", R"({"version": 1, "name": "Flat950", "inherits": "950", "identity": {"operator_folders": []}})");
    const fs::path operator_directory = directory.get_path("library/math/flat");
    support::write_file(operator_directory / "op_kernel/flat.cpp", "");
    support::write_file(
        operator_directory / "op_host/flat_def.cpp",
        "#include <cstdio>\nint get_answer();\nint length = fprintf(stderr, \"answer %d\\n\", get_answer());\n");
    support::write_file(directory.get_path("base/src/answer.cpp"), "int get_answer() { return 42; }\n");
    const RunOutcome outcome =
        run_davsim({"run", operator_directory, "--soc", soc, "--with", directory.get_path("base"), "--build-only"});
    INFO(outcome.output);
    CHECK(outcome.output_contains("answer 42"));
    CHECK(outcome.output_contains("no source defines an operator"));
}

}  // namespace davsim::test
