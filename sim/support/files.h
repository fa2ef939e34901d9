#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace davsim {
namespace fs = std::filesystem;
}

namespace davsim::support {

/// The size limit for case, table and result files. It stops a read of an endless device such as /dev/zero.
constexpr uint64_t kMaxTextFileBytes = 256ULL << 20U;

/// Throws BadInput with the path and the cause if the file is unreadable or larger than `max_bytes`.
std::string read_file(const fs::path& path, uint64_t max_bytes = UINT64_MAX);
/// Replaces the file at `path` atomically, and creates any missing parent directories.
void write_file(const fs::path& path, std::string_view contents);
/// From now on write_file throws BadInput instead of replacing the file at `path`, under any of its names.
void protect_input_file(const fs::path& path);
/// Returns a unique temporary path in the same directory as `path`.
fs::path make_temporary_path(const fs::path& path);

/// The comparison is case-insensitive. `extension` includes the leading dot.
bool has_extension(const fs::path& path, const char* extension);

/// Returns the directory that contains davsim's headers, platform files and compiler pass.
fs::path get_resource_directory();

/// Sets the directory to which reports' paths are relative. An entry point calls it once, before it starts threads,
/// with the absolute `directory` in which the user started it. Until then reports have absolute paths.
void set_base_directory(const fs::path& directory);
/// Formats `path` for reports: relative to the base directory if it is inside it, otherwise absolute. The result does
/// not change if user code calls chdir.
std::string format_path(const fs::path& path);
/// The inverse of format_path.
fs::path resolve_formatted_path(const fs::path& path);

}  // namespace davsim::support
