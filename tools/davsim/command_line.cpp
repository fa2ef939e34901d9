#include "tools/davsim/command_line.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <algorithm>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/positional_options.hpp>
#include <iostream>
#include <nlohmann/json.hpp>
#include <utility>

#include "sim/runtime/reference/case_table.h"
#include "sim/support/errors.h"
#include "sim/support/json_file.h"

namespace davsim {
namespace {

using session::ArgumentType;
using session::OptionGroup;

constexpr unsigned kHelpLineLength = 110;

/// Calls `visit` with a default value of the C++ type that stores an argument of `type`, which is not Switch.
template <typename Visitor>
auto visit_argument_type(ArgumentType type, Visitor visit) {
    switch (type) {
        case ArgumentType::List: return visit(Arguments{});
        case ArgumentType::Integer: return visit(int{});
        case ArgumentType::Unsigned: return visit(uint64_t{});
        case ArgumentType::Number: return visit(double{});
        default: return visit(std::string{});
    }
}

void add_option(po::options_description& description, const session::Option& option) {
    // Boost spells an option that has only a short name as ",D".
    const std::string name =
        option.name.starts_with('-') ? fmt::format(",{}", option.name.substr(1)) : std::string(option.name);
    const std::string help(option.help);
    if (option.argument_type == ArgumentType::Switch) {
        description.add_options()(name.c_str(), help.c_str());
        return;
    }
    visit_argument_type(option.argument_type, [&]<typename T>(const T& /*default_value*/) {
        description.add_options()(name.c_str(), po::value<T>()->value_name(std::string(option.value_name)),
                                  help.c_str());
    });
}

po::options_description describe_groups(const std::string& caption, std::initializer_list<OptionGroup> groups) {
    po::options_description description(caption, kHelpLineLength);
    for (const session::Option& option : session::get_option_table()) {
        if (std::ranges::contains(groups, option.group)) add_option(description, option);
    }
    return description;
}

}  // namespace

po::options_description make_target_options() {
    return describe_groups("Options", {OptionGroup::Run, OptionGroup::Build});
}

po::options_description make_operator_options() { return describe_groups("For an operator", {OptionGroup::Operator}); }

void add_table_option(po::options_description& description, std::string_view name) {
    for (const session::Option& option : session::get_option_table()) {
        if (option.name == name) return add_option(description, option);
    }
    throw std::logic_error(fmt::format("the option table has no option '{}'", name));
}

CommandLine::CommandLine(const Arguments& arguments, std::string_view usage, po::options_description options) {
    options.add_options()("verbose", "show the commands that davsim runs")("help,h", "show this text");
    po::options_description all_options;
    all_options.add(options).add_options()("operand", po::value<Arguments>());
    const auto separator = std::ranges::find(arguments, "--");
    if (separator != arguments.end()) program_arguments_.assign(separator + 1, arguments.end());
    try {
        // Abbreviated options are disabled, since adding an option could make an abbreviation ambiguous.
        const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
        po::store(po::command_line_parser(Arguments(arguments.begin(), separator))
                      .options(all_options)
                      .positional(po::positional_options_description().add("operand", -1))
                      .style(style)
                      .run(),
                  values_);
    } catch (const po::unknown_option& error) {
        Arguments names;
        for (const auto& option : options.options()) names.push_back("--" + option->long_name());
        const std::string option_name = error.get_option_name().substr(0, error.get_option_name().find('='));
        throw support::BadInput(fmt::format("{}{}\nusage: {}", error.what(),
                                            support::format_suggestion(option_name, {names.begin(), names.end()}),
                                            usage));
    } catch (const po::error& error) {
        throw support::BadInput(fmt::format("{}\nusage: {}", error.what(), usage));
    }
    if (has_option("verbose")) spdlog::set_level(spdlog::level::debug);
    if (!has_option("help")) return;
    std::cout << "usage: " << usage << "\n\n" << options;
    std::exit(0);
}

support::Json CommandLine::get_argument(const session::Option& option) const {
    if (option.argument_type == ArgumentType::Switch) return true;
    return visit_argument_type(option.argument_type, [&]<typename T>(const T& /*default_value*/) {
        return support::Json(values_[std::string(option.name)].as<T>());
    });
}

support::Json CommandLine::collect_key_values(std::initializer_list<OptionGroup> groups) const {
    support::Json values = support::Json::object();
    for (const session::Option& option : session::get_option_table()) {
        if (option.key.empty() || !std::ranges::contains(groups, option.group) || !has_option(option.name)) continue;
        const support::Json argument = get_argument(option);
        values[option.key] = option.convert_argument != nullptr ? option.convert_argument(option, argument) : argument;
    }
    return values;
}

support::JsonValue CommandLine::parse_overrides() const {
    support::Json values = collect_key_values({OptionGroup::Run, OptionGroup::Build});
    if (!program_arguments_.empty()) values["args"] = program_arguments_;
    return session::make_overrides(std::move(values));
}

runtime::RunOptions CommandLine::parse_run_options() const {
    runtime::RunOptions options;
    for (const session::Option& option : session::get_option_table()) {
        if (option.read_argument != nullptr && has_option(option.name))
            option.read_argument(get_argument(option), options);
    }
    return options;
}

session::CaseDocument CommandLine::load_target_case() const {
    const support::JsonValue overrides = parse_overrides();
    const auto row_name = get_option<std::string>("case");
    if (row_name && fs::is_regular_file(get_target())) throw support::BadInput("--case is for an operator's directory");
    const support::JsonValue json =
        row_name ? runtime::find_table_case(get_target(), *row_name) : session::load_case(get_target());
    return {session::merge_overrides({json, session::make_overrides(collect_key_values({OptionGroup::Operator}))}),
            overrides};
}

std::string CommandLine::get_target() const {
    if (get_operands().empty())
        throw support::BadInput("name a target: a program (.asc), an operator's directory or a case (.json)");
    if (get_operands().size() > 1)
        throw support::BadInput("name exactly one target; a program's own arguments go after --");
    return get_operands().front();
}

bool should_color_stderr() { return isatty(STDERR_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr; }

}  // namespace davsim
