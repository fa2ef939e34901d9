// A reader for user-supplied JSON whose error messages name the file and the key.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <vector>

#include "sim/support/files.h"

namespace davsim::support {

using Json = nlohmann::ordered_json;

/// Serializes `json`, on one line unless `indented`. Invalid UTF-8 bytes are replaced.
std::string format_json(const Json& json, bool indented = false);

/// A value in a JSON file. Each accessor throws BadInput if the value has the wrong type or range.
class JsonValue {
public:
    /// The placeholder file name of a document built from command-line options. Its directory is the base of relative
    /// paths.
    static constexpr const char* kCommandLine = "the command line";

    static JsonValue load_file(const fs::path& get_file);
    /// `origin` is the file name that error messages show.
    JsonValue(Json document, fs::path origin);

    const Json& get_json() const { return *value_; }
    const fs::path& get_file() const { return file_; }
    bool is_object() const;
    bool is_array() const;
    bool is_string() const;

    JsonValue at(std::string_view key) const;
    std::optional<JsonValue> find(std::string_view key) const;
    std::vector<std::pair<std::string, JsonValue>> get_members() const;
    std::vector<JsonValue> get_elements() const;
    /// Throws BadInput for any key that is not in `keys`, and suggests the closest valid key.
    void reject_unknown_keys(const std::vector<std::string_view>& keys) const;
    /// Throws BadInput if the document's `version` is not 1. Call it first, because a later format may have other keys.
    void check_version() const;

    std::string get_string() const;
    bool get_bool() const;
    double get_number() const;
    int64_t get_integer(int64_t min_value, int64_t max_value) const;
    /// Returns the string value as a path, resolved against the JSON file's directory.
    fs::path get_path() const;

    /// Returns the prefix of error messages about this value: "FILE: 'KEY': ".
    std::string format_location() const;
    [[noreturn]] void throw_error(std::string_view message) const;

private:
    JsonValue make_child(const Json& value, std::string key) const;

    std::shared_ptr<const Json> value_;
    fs::path file_;
    std::string key_;
};

/// Returns "; did you mean 'x'?" for the entry of `candidates` closest to `name`, or an empty string if none is close.
std::string format_suggestion(std::string_view name, const std::vector<std::string_view>& candidates);

}  // namespace davsim::support
