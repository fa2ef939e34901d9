// Uses Session and the option table directly, as a client of the library would.
#include "sim/session/session.h"

#include <nlohmann/json.hpp>
#include <set>

#include "sim/diagnostics/json.h"
#include "sim/operator/registry.h"
#include "sim/session/option_table.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {
namespace {

session::CaseDocument load_example_case(const std::string& relative_path, const char* overrides = "{}") {
    return {session::load_case(get_source_path(relative_path)),
            session::make_overrides(support::Json::parse(overrides))};
}

session::CaseDocument make_case_document(const char* json, const char* overrides = "{}") {
    return {{support::Json::parse(json), "/cases/case.json"}, session::make_overrides(support::Json::parse(overrides))};
}

diagnostics::Report run_document(session::Session& session, const session::CaseDocument& document) {
    return session::unwrap_report(session.run_case(session::parse_case(document), {}));
}

uint32_t get_host_core_count() { return get_host_platform().GetCoreNum(); }

}  // namespace

TEST_CASE("session: different cases run in one process and leave no global state") {
    const uint32_t initial_core_count = get_host_core_count();
    session::Session session;
    const session::CaseDocument operator_case = load_example_case("configs/modulate/one_row.json");
    const diagnostics::Report first = run_document(session, operator_case);
    CHECK(first.get_exit_status() == support::ExitStatus::Pass);
    REQUIRE(first.launches.size() == 1);

    const diagnostics::Report faulty = run_document(
        session, load_example_case("kernels/programs/add.asc", R"({"soc": "960DT", "defines": {"FORGET_V_MTE3": 1}})"));
    CHECK(faulty.get_exit_status() == support::ExitStatus::Fail);
    CHECK(faulty.soc != first.soc);
    CHECK(run_document(session, load_example_case("configs/programs/modulate_kernel.json")).get_exit_status() ==
          support::ExitStatus::Pass);

    CHECK(diagnostics::format_report_json(run_document(session, operator_case), false) ==
          diagnostics::format_report_json(first, false));
    CHECK(operators::get_host_registry().definitions.empty());
    CHECK(get_host_core_count() == initial_core_count);
}

TEST_CASE("session: an error is bad input or internal, and the next run works") {
    session::Session session;
    const session::Case valid_case = session::parse_case(load_example_case("kernels/programs/add.asc"));
    session::Case invalid_case = valid_case;
    invalid_case.settings.soc = "no such SoC";
    const auto rejected = session.run_case(invalid_case, {});
    REQUIRE_FALSE(rejected.has_value());
    CHECK(rejected.error().kind == session::Error::Kind::BadInput);

    // `parse_case` never returns a kernel case without an argument list.
    const auto failed = session.run_case({{}, runtime::KernelCase{}}, {});
    REQUIRE_FALSE(failed.has_value());
    CHECK(failed.error().kind == session::Error::Kind::Internal);

    CHECK(session::unwrap_report(session.run_case(valid_case, {})).get_exit_status() == support::ExitStatus::Pass);
}

TEST_CASE("session: a compilation database belongs to one session") {
    const TemporaryDirectory directory;
    const std::string database = directory.get_path("compile_commands.json");
    const session::CaseDocument program = load_example_case("kernels/programs/add.asc");
    session::Session recording_session;
    recording_session.set_compilation_database(database);
    session::Session other_session;
    run_document(other_session, program);
    CHECK_FALSE(fs::exists(database));
    run_document(recording_session, program);
    CHECK(support::JsonValue::load_file(database).get_elements().at(0).at("file").get_path() ==
          get_source_path("kernels/programs/add.asc"));
}

TEST_CASE("session: overrides take precedence, and a saved case parses to the same settings") {
    const TemporaryDirectory directory;
    const session::CaseDocument document = make_case_document(
        R"({"operator": "op", "seed": 1, "timeout": 5, "include": ["a"], "with": ["w"], "defines": {"X": 1}})",
        R"({"seed": 2, "include": ["/b"], "with": ["/v"], "defines": {"X": "2"}, "golden": "none"})");
    session::save_case(directory.get_path("saved.json"), document);
    const session::Case direct = session::parse_case(document);
    const session::Case saved = session::parse_case({session::load_case(directory.get_path("saved.json"))});
    for (const session::Case* parsed : {&direct, &saved}) {
        CHECK(parsed->settings.options.seed == 2);
        CHECK(parsed->settings.options.timeout_seconds == 5);
        CHECK(parsed->settings.options.source_roots == std::vector<fs::path>{"/v", "/cases/w"});
        CHECK(std::get<operators::OperatorCase>(parsed->target).directory == "/cases/op");
    }
    CHECK(direct.settings.options.compiler_flags == Arguments{"-DX=1", "-DX=2", "-I/b", "-I/cases/a"});
    CHECK(saved.settings.options.compiler_flags == Arguments{"-DX=2", "-I/b", "-I/cases/a"});
    CHECK(std::get<operators::OperatorCase>(direct.target).references.suppresses_input_generator);
    CHECK(std::get<operators::OperatorCase>(saved.target).references.input_generator.value().text == "none");
}

TEST_CASE("session: a key or an override of another kind of target is rejected") {
    CHECK_THROWS_WITH(session::parse_case(make_case_document(R"({"program": "a.asc", "blocks": 2})")),
                      Catch::Contains("/cases/case.json: 'blocks': unknown key"));
    CHECK_THROWS_WITH(session::parse_case(make_case_document(R"({"program": "a.asc"})", R"({"golden": "g.py"})")),
                      Catch::Contains("--golden is for operators and kernels"));
    CHECK_THROWS_WITH(session::parse_case(make_case_document(R"({"program": "a.asc"})", R"({"kernel": "k.cpp"})")),
                      Catch::Contains("'kernel': is not a key that can be overridden"));
    CHECK_NOTHROW(
        session::parse_case(make_case_document(R"({"operator": ".", "blocks": 2})", R"({"golden": "g.py"})")));
}

TEST_CASE("session: each option has a unique name, and its key is unique for each kind of target") {
    std::set<std::string_view> names;
    std::set<std::pair<std::string_view, session::TargetKinds>> keys;
    for (const session::Option& option : session::get_option_table()) {
        INFO(option.name << " " << option.key);
        if (!option.name.empty()) CHECK(names.insert(option.name).second);
        CHECK(option.name.empty() == option.help.empty());
        for (const session::TargetKinds kind : {session::kProgram, session::kKernel, session::kOperator}) {
            if (!option.key.empty() && option.supports_targets(kind)) CHECK(keys.emplace(option.key, kind).second);
        }
    }
    CHECK(names.contains("soc"));
}

}  // namespace davsim::test
