// A cache of build artifacts, keyed by the build command and the contents of all input files.
#pragma once

#include <functional>
#include <vector>

#include "sim/support/files.h"

namespace davsim::compiler {

/// Returns $XDG_CACHE_HOME/davsim, which only the user can access. Before each build, the least recently used entries
/// are evicted until the cache is within its size limit.
fs::path get_cache_directory();

struct BuildArtifact {
    fs::path file;
    std::vector<fs::path> inputs;
};

/// Writes the file `output`, and returns the paths that it read or searched for.
using BuildFunction = std::function<std::vector<fs::path>(const fs::path& output)>;

/// Calls `build` unless an artifact with the same `cache_key` exists and its inputs are unchanged. Concurrent processes
/// that need the same artifact wait for one of them to build it.
BuildArtifact get_or_build(const std::vector<std::string>& cache_key, std::string_view extension,
                           const BuildFunction& build);

/// Returns a cached directory whose contents depend only on `name`. On a miss, calls `populate` with an empty
/// directory.
fs::path get_or_create_cached_directory(const std::string& name,
                                        const std::function<void(const fs::path& directory)>& populate);

}  // namespace davsim::compiler
