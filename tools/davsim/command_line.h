// Command-line parsing, and the options that several commands share.
#pragma once

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/variables_map.hpp>

#include "sim/session/option_table.h"

namespace davsim {

namespace po = boost::program_options;
using Arguments = std::vector<std::string>;

class CommandLine {
public:
    /// Prints `usage` and exits if `arguments` contains --help.
    CommandLine(const Arguments& arguments, std::string_view usage, po::options_description options);

    /// Returns the values that the options and the arguments after "--" give to keys of a case. The operator options
    /// are excluded.
    support::JsonValue parse_overrides() const;
    runtime::RunOptions parse_run_options() const;
    /// Loads the case of the target, merges the operator options into it, and adds the other options as overrides.
    session::CaseDocument load_target_case() const;

    template <typename T>
    std::optional<T> get_option(const char* name) const {
        return has_option(name) ? std::optional(values_[name].as<T>()) : std::nullopt;
    }
    bool has_option(std::string_view name) const { return values_.contains(std::string(name)); }
    Arguments get_option_values(const char* name) const { return get_option<Arguments>(name).value_or(Arguments{}); }
    Arguments get_operands() const { return get_option_values("operand"); }
    /// Returns the only operand. Throws BadInput unless there is exactly one.
    std::string get_target() const;

private:
    support::Json get_argument(const session::Option& option) const;
    /// Returns an object with the key and value of each given option of `groups`.
    support::Json collect_key_values(std::initializer_list<session::OptionGroup> groups) const;

    po::variables_map values_;
    Arguments program_arguments_;
};

/// Returns the options of every command that runs a target.
po::options_description make_target_options();
/// Returns the options that specify an operator's inputs, outputs and attributes.
po::options_description make_operator_options();
/// Adds the option `name` of the option table to `description`.
void add_table_option(po::options_description& description, std::string_view name);

bool should_color_stderr();

}  // namespace davsim
