#include "sim/search/sweep.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/diagnostics/text.h"
#include "sim/session/option_values.h"
#include "sim/session/session.h"
#include "tools/davsim/commands.h"
#include "tools/davsim/output_files.h"

namespace davsim {
namespace {

po::options_description make_sweep_options() {
    po::options_description description = make_target_options();
    description.add(make_operator_options());
    // clang-format off
    description.add_options()
        ("range", po::value<Arguments>()->value_name("NAME=LOW:HIGH"), "a variable to sweep; NAME=A,B,C gives its values")
        ("where", po::value<Arguments>()->value_name("EXPRESSION"), "a constraint on the variables")
        ("cores", po::value<std::string>()->value_name("NAME"), "the variable that gives the number of vector cores")
        ("runs", po::value<int>()->value_name("N")->default_value(1000), "stop searching after this many runs")
        ("seconds", po::value<double>()->value_name("S")->default_value(60), "stop searching after this long")
        ("save", po::value<std::string>()->value_name("FILE"), "where to save the shrunk failure (default: a new file here)");
    // clang-format on
    return description;
}

session::CaseDocument load_sweep_case(const CommandLine& command_line) {
    const session::CaseDocument document = command_line.load_target_case();
    const support::JsonValue& base_case = document.json;
    protect_case_inputs(base_case);
    if (const auto ranges = base_case.find("sweep"); ranges && !ranges->is_object())
        ranges->throw_error("must be an object");
    support::Json json = base_case.get_json();
    // A program's arguments are moved into the case, so that the sweep substitutes its variables in them.
    support::Json overrides = document.overrides.get_json();
    if (overrides.contains("args")) json["args"] = overrides["args"];
    overrides.erase("args");
    for (const std::string& range : command_line.get_option_values("range")) {
        std::istringstream stream(range);
        std::string name;
        search::Range bounds;
        char colon = 0;
        if (std::getline(stream, name, '=') >> bounds.low >> colon >> bounds.high && colon == ':' && stream.eof())
            json["sweep"][name] = {bounds.low, bounds.high};
        else if (name != range && range.find(':') == std::string::npos && range.find("..") == std::string::npos)
            json["sweep"][name] = {{"values", session::parse_value_list(range.substr(name.size() + 1))}};
        else throw support::BadInput(fmt::format("--range {} is not NAME=LOW:HIGH or NAME=A,B,C", range));
    }
    if (json.contains("where") && !json["where"].is_array()) json["where"] = support::Json::array({json["where"]});
    for (const std::string& constraint : command_line.get_option_values("where")) json["where"].push_back(constraint);
    if (const auto cores = command_line.get_option<std::string>("cores")) json["cores"] = *cores;
    return {{json, base_case.get_file()}, session::make_overrides(overrides)};
}

fs::path find_unused_file_name(const fs::path& target) {
    const fs::path canonical_target = fs::weakly_canonical(target);
    for (int i = 1;; ++i) {
        if (fs::path file = fmt::format("{}-failure-{}.json", canonical_target.stem().string(), i); !fs::exists(file))
            return file;
    }
}

void print_statistics(const search::SweepStatistics& statistics, double seconds) {
    fmt::print(stderr, "{} runs in {:.1f} s ({:.0f} a second): {} refused by tiling, {} unsupported, {} not compared\n",
               statistics.run_count, seconds, statistics.run_count / seconds, statistics.rejected_count,
               statistics.unsupported_count, statistics.uncompared_count);
    for (const auto& [key, count] : statistics.run_counts_by_key)
        fmt::print(stderr, "  tiling key {}: {} runs\n", key, count);
    if (statistics.launchless_count > 0)
        fmt::print(stderr, "  {} runs launched no kernel\n", statistics.launchless_count);
    if (statistics.rejected_count > 0)
        fmt::print(stderr, "  the first rejection: {}\n", statistics.first_rejection.to_string());
    if (statistics.unsupported_count > 0)
        fmt::print(stderr, "not modelled: {}\n", statistics.first_unsupported_feature);
}

}  // namespace

support::ExitStatus handle_sweep_command(const Arguments& arguments) {
    const CommandLine command_line(arguments, "davsim sweep TARGET [OPTIONS] [-- ARGS]", make_sweep_options());
    prepare_output_files(command_line, {{"save", OutputKind::Case}});
    const runtime::RunOptions options = command_line.parse_run_options();
    const session::CaseDocument document = load_sweep_case(command_line);
    const search::SweepBudget budget{*command_line.get_option<int>("runs"),
                                     *command_line.get_option<double>("seconds")};
    if (budget.max_run_count < 1 || !(budget.max_seconds > 0))
        throw support::BadInput("--runs and --seconds must be above 0");

    session::Session session;
    search::Sweep sweep(session, document, options, budget);
    const std::optional<search::SweepPoint> failing_point = sweep.find_failure();
    print_statistics(sweep.get_statistics(), sweep.get_elapsed_seconds());
    if (!failing_point) {
        const support::ExitStatus status = sweep.get_statistics().get_status_without_failure();
        fmt::print(stderr, "no failure found\n");
        return status;
    }

    fmt::print(stderr, "fails at {}\n", sweep.get_space().format_point(*failing_point));
    const search::ShrunkFailure failure = sweep.shrink_failure(*failing_point);
    fmt::print(stderr, "shrunk to {}\n\n{}", sweep.get_space().format_point(failure.point),
               diagnostics::format_report(failure.report, should_color_stderr()));
    const fs::path file = command_line.has_option("save") ? fs::path(*command_line.get_option<std::string>("save"))
                                                          : find_unused_file_name(command_line.get_target());
    session::save_case(file, failure.reproducer);
    fmt::print(stderr, "saved as {}\n", file.string());
    return support::ExitStatus::Fail;
}

}  // namespace davsim
