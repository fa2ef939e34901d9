// The table of options. It defines the command line, the keys of a case, and how the two are merged and saved.
#pragma once

#include <span>

#include "sim/session/case.h"

namespace davsim::session {

/// A bit set.
using TargetKinds = uint8_t;
constexpr TargetKinds kNoTarget = 0;
constexpr TargetKinds kProgram = 1;
constexpr TargetKinds kKernel = 2;
constexpr TargetKinds kOperator = 4;
constexpr TargetKinds kAnyTarget = kProgram | kKernel | kOperator;

/// Which commands accept an option.
enum class OptionGroup : uint8_t {
    None,      ///< It is only a key of a case.
    Run,       ///< Every command that runs a target, and DAVSIM_OPTIONS.
    Build,     ///< Every command that runs a target. A built executable rejects it in DAVSIM_OPTIONS.
    Operator,  ///< The commands that take one target. It is merged into the case before a sweep substitutes variables.
    Single,    ///< The commands that add it by name.
};

/// The type of a command-line argument. A list has one string for each occurrence of the option.
enum class ArgumentType : uint8_t { Switch, String, List, Integer, Unsigned, Number };

enum class PathKind : uint8_t {
    None,
    Source,    ///< a source file or directory, which `--before` takes from a git revision
    Data,      ///< a data file
    Tensors,   ///< tensors, whose keys `file` and `expect` name data files
    Function,  ///< FILE:FUNCTION or "none"
    Platform,  ///< a platform file, or the name of a SoC
};

/// How an override is combined with the value in a case.
enum class MergeRule : uint8_t { Replace, Prepend, UpdateMembers };

struct Option {
    /// The long name without dashes, or a short name such as "-D". Empty if the command line has no such option.
    std::string_view name = {};
    /// Empty if the option is not saved with a case.
    std::string_view key = {};
    OptionGroup group = OptionGroup::None;
    ArgumentType argument_type = ArgumentType::Switch;
    std::string_view value_name = {};
    std::string_view help = {};
    /// The kinds of target whose cases may have `key`.
    TargetKinds targets = kAnyTarget;
    /// The error for an override on any other target; {0} is the option and {1} the target. An option that the
    /// command line can set needs one unless it is for every target, or else a saved case would be invalid.
    std::string_view rejection = {};
    bool is_required = false;
    PathKind path_kind = PathKind::None;
    MergeRule merge_rule = MergeRule::Replace;
    /// Converts the command-line argument, which is `true` for a switch, to the value of `key`. Null if they are equal.
    support::Json (*convert_argument)(const Option& option, const support::Json& argument) = nullptr;
    /// Validates the value of `key` and stores it in `result`. Unless `merge_rule` is Replace, it is called with the
    /// override first and then with the case's value.
    void (*read_key)(const support::JsonValue& value, Case& result) = nullptr;
    /// For an option without a key: validates the command-line argument and stores it in `options`.
    void (*read_argument)(const support::Json& argument, runtime::RunOptions& options) = nullptr;

    bool supports_targets(TargetKinds kinds) const { return (kinds & ~targets) == 0; }
    /// Returns the option as the user types it, such as "--soc" or "-D".
    std::string format_name() const { return (name.starts_with('-') ? "" : "--") + std::string(name); }
};

/// The options are in the order of the help text.
std::span<const Option> get_option_table();

/// Returns the option with `key` that the command line can set, or null.
const Option* find_overridable_option(std::string_view key);

/// Returns the kinds whose target key the case `json` has. A valid case has exactly one.
TargetKinds find_target_kinds(const support::JsonValue& json);

}  // namespace davsim::session
