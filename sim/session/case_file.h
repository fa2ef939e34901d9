// Cases as JSON: loads them, merges overrides into them, rewrites their paths and saves them.
#pragma once

#include <functional>

#include "sim/support/json_file.h"

namespace davsim::session {

/// `values` is an object with keys of a case. Its paths are relative to the working directory.
support::JsonValue make_overrides(support::Json values);
support::JsonValue make_empty_overrides();

/// A case that has not been validated yet.
struct CaseDocument {
    support::JsonValue json;
    /// Values that take precedence over those of `json`, by the merge rule of each option.
    support::JsonValue overrides = make_empty_overrides();

    /// Sets the override of `key` to the string `value`.
    void set_override(std::string_view key, const std::string& value);
};

/// Loads a case file, or creates a minimal case if `target` is a program or an operator directory.
support::JsonValue load_case(const fs::path& target);

/// Throws BadInput if an override is for another kind of target than that of the case.
void reject_inapplicable_overrides(const CaseDocument& document);

/// Returns the case with its overrides merged into it. Paths are copied unchanged, so those of the overrides must be
/// absolute.
support::JsonValue merge_overrides(const CaseDocument& document);

/// `is_source` is true for source files and directories, and false for data, references and platform files.
using PathMapper = std::function<fs::path(const fs::path& absolute_path, bool is_source)>;

/// Returns a copy of the case `json` with `map_path` applied to each path.
support::JsonValue map_case_paths(const support::JsonValue& json, const PathMapper& map_path);
CaseDocument map_case_paths(const CaseDocument& document, const PathMapper& map_path);

/// Writes to `file` a case that is equivalent to `document` with its overrides. Its paths are relative to `file`.
void save_case(const fs::path& file, const CaseDocument& document);

}  // namespace davsim::session
