#include "sim/compiler/cache.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>
#include <optional>
#include <set>

#include "sim/support/errors.h"

namespace davsim::compiler {
namespace {

using namespace std::chrono_literals;
using Paths = std::vector<fs::path>;

constexpr uint64_t kMaxCacheBytes = 2ULL << 30U;
constexpr uint64_t kMaxCachedDirectoryCount = 8;
/// An entry used within this period is never evicted, because another process may still need it.
constexpr auto kEvictionGracePeriod = 1h;

std::string compute_digest(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

/// The contents of a directory are the names of its entries.
std::string compute_file_digest(const fs::path& file) {
    std::error_code error;
    const fs::file_status status = fs::status(file, error);
    if (fs::is_regular_file(status)) return compute_digest(support::read_file(file));
    if (!fs::is_directory(status)) return "missing";
    std::set<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(file, error)) names.insert(entry.path().filename());
    return compute_digest(fmt::to_string(fmt::join(names, "/")));
}

std::string compute_content_digest(const Paths& files) {
    std::string digests;
    for (const fs::path& file : files) digests += file.string() + compute_file_digest(file);
    return compute_digest(digests);
}

/// Hashes the inode, size and ctime of `files`, which avoids reading them. Returns an empty string if a file changed so
/// recently that another change could leave its timestamp the same.
std::string compute_metadata_digest(const Paths& files) {
    const time_t recent_threshold = time(nullptr) - 2;
    std::vector<int64_t> metadata;
    for (const fs::path& file : files) {
        struct stat status{};
        stat(file.c_str(), &status);
        if (status.st_ctim.tv_sec >= recent_threshold) return "";
        metadata.insert(metadata.end(), {static_cast<int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
                                         status.st_ctim.tv_nsec});
    }
    return compute_digest({reinterpret_cast<const char*>(metadata.data()), metadata.size() * sizeof(int64_t)});
}

/// Returns whether `entry` exists. If so, keeps its modification time close to the time of its last use.
bool touch_entry(const fs::path& entry) {
    std::error_code error;
    const auto last_use_time = fs::last_write_time(entry, error);
    const auto now = fs::file_time_type::clock::now();
    if (!error && now - last_use_time > kEvictionGracePeriod / 2.0) fs::last_write_time(entry, now, error);
    return !error;
}

/// Removes stale temporary files of killed builds, then the least recently used entries until the total weight is at
/// most `limit`.
void evict_entries(const fs::path& directory, uint64_t limit, uint64_t (*get_weight)(const fs::directory_entry&)) {
    // Errors are ignored because another process may be evicting entries concurrently.
    std::error_code error;
    std::vector<std::pair<fs::file_time_type, fs::directory_entry>> entries;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
        // Skips an entry that was just removed, because a running build may be about to reuse its name.
        if (const auto last_use_time = entry.last_write_time(error); !error) entries.emplace_back(last_use_time, entry);
    }
    std::ranges::sort(entries, std::greater());
    const auto grace_threshold = fs::file_time_type::clock::now() - kEvictionGracePeriod;
    uint64_t total_weight = 0;
    for (const auto& [last_use_time, entry] : entries) {
        const bool is_temporary = entry.path().filename().string().find(".tmp") != std::string::npos;
        const uint64_t weight = is_temporary ? 0 : get_weight(entry);
        total_weight += weight;
        if (last_use_time > grace_threshold || !(is_temporary || (total_weight > limit && weight > 0))) continue;
        // Renames the entry first, so that no process finds a partially removed directory.
        const fs::path removal_path = support::make_temporary_path(entry);
        fs::rename(entry, removal_path, error);
        fs::remove_all(removal_path, error);
    }
}

uint64_t get_entry_size(const fs::directory_entry& entry) {
    std::error_code error;
    const uint64_t bytes = entry.file_size(error);
    constexpr uint64_t kMinFileBytes = 4096;
    return error ? 0 : std::max(bytes, kMinFileBytes);
}

/// An exclusive lock for building one entry at `temporary_path`, which the destructor removes. The lock is also
/// released if the process is killed.
class BuildLock {
public:
    explicit BuildLock(const fs::path& lock_path)
        : temporary_path(support::make_temporary_path(lock_path)),
          lock_descriptor_(open(lock_path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
        if (lock_descriptor_ < 0)
            throw support::BadInput(fmt::format("cannot write {}: {}", lock_path.string(), std::strerror(errno)));
        TEMP_FAILURE_RETRY(flock(lock_descriptor_, LOCK_EX));
    }
    ~BuildLock() {
        std::error_code ignored;
        fs::remove_all(temporary_path, ignored);
        flock(lock_descriptor_, LOCK_UN);
        close(lock_descriptor_);
    }
    BuildLock(const BuildLock&) = delete;
    BuildLock& operator=(const BuildLock&) = delete;

    const fs::path temporary_path;

private:
    int lock_descriptor_;
};

/// Calls `fdatasync` on `file` before the rename, so that a crash cannot leave an empty cache entry.
void flush_to_disk(const fs::path& file) {
    const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    fdatasync(descriptor);
    close(descriptor);
}

fs::path get_checksum_path(const fs::path& artifact) { return artifact.string() + ".checksum"; }

/// Whether `artifact` still has the bytes that were built. Its checksum file holds their digest, then that of the
/// artifact's file status at the latest comparison, which spares reading a large file on every run.
bool is_intact(const fs::path& artifact) {
    const fs::path checksum = get_checksum_path(artifact);
    std::string content_digest;
    std::string stamps;
    std::ifstream(checksum) >> content_digest >> stamps;
    touch_entry(checksum);
    const std::string current_stamps = compute_metadata_digest({artifact});
    if (!current_stamps.empty() && current_stamps == stamps) return true;
    if (compute_file_digest(artifact) != content_digest) return false;
    if (!current_stamps.empty()) support::write_file(checksum, content_digest + ' ' + current_stamps);
    return true;
}

/// The artifacts of one cache key. The manifest holds the metadata digest and the content digest of the latest build's
/// inputs, one per line, followed by their paths.
class CacheEntry {
public:
    CacheEntry(const fs::path& stem, std::string_view extension)
        : stem_(stem), manifest_path_(stem_ + ".list"), extension_(extension) {}

    std::optional<BuildArtifact> find_artifact() const {
        std::ifstream manifest(manifest_path_);
        std::string stored_metadata_digest;
        std::string content_digest;
        if (!std::getline(manifest, stored_metadata_digest) || !std::getline(manifest, content_digest))
            return std::nullopt;
        Paths inputs;
        for (std::string line; std::getline(manifest, line, '\0');) inputs.emplace_back(line);
        const std::string metadata_digest = compute_metadata_digest(inputs);
        if (metadata_digest.empty() || metadata_digest != stored_metadata_digest)
            content_digest = compute_content_digest(inputs);
        if (!touch_entry(get_artifact_path(content_digest)) || !is_intact(get_artifact_path(content_digest)))
            return std::nullopt;
        if (metadata_digest.empty() || metadata_digest == stored_metadata_digest) touch_entry(manifest_path_);
        else write_manifest(metadata_digest, content_digest, inputs);
        return BuildArtifact{get_artifact_path(content_digest), std::move(inputs)};
    }

    BuildArtifact store_artifact(const fs::path& built_file, Paths inputs, fs::file_time_type start_time) const {
        const std::string content_digest = compute_content_digest(inputs);
        // An input modified during the build may differ from what the compiler read, so the artifact is then used only
        // by this run.
        const bool are_inputs_stable = std::ranges::none_of(inputs, [&](const fs::path& input) {
            std::error_code error;
            const auto write_time = fs::last_write_time(input, error);
            return write_time > start_time && write_time <= fs::file_time_type::clock::now();
        });
        const fs::path artifact_path =
            are_inputs_stable ? get_artifact_path(content_digest) : fs::path(built_file.string() + extension_);
        flush_to_disk(built_file);
        if (are_inputs_stable) support::write_file(get_checksum_path(artifact_path), compute_file_digest(built_file));
        fs::rename(built_file, artifact_path);
        write_manifest("", content_digest, inputs);
        return {artifact_path, std::move(inputs)};
    }

private:
    fs::path get_artifact_path(const std::string& content_digest) const {
        return fmt::format("{}-{}{}", stem_, content_digest, extension_);
    }

    void write_manifest(const std::string& metadata_digest, const std::string& content_digest,
                        const Paths& inputs) const {
        std::string text = metadata_digest + '\n' + content_digest + '\n';
        for (const fs::path& input : inputs) text += input.string() + '\0';
        support::write_file(manifest_path_, text);
    }

    std::string stem_;
    fs::path manifest_path_;
    std::string extension_;
};

}  // namespace

fs::path get_cache_directory() {
    const auto get_environment_path = [](const char* name) {
        return fs::path(std::getenv(name) ? std::getenv(name) : "");
    };
    fs::path base = get_environment_path("XDG_CACHE_HOME");
    if (base.empty() && !get_environment_path("HOME").empty()) base = get_environment_path("HOME") / ".cache";
    if (base.empty())
        throw support::BadInput(
            "set HOME or XDG_CACHE_HOME, so that davsim has a cache directory for compiled kernels");
    const fs::path directory = fs::absolute(base) / "davsim";
    const auto make_error = [&](std::string_view reason) {
        return support::BadInput(
            fmt::format("cannot keep compiled kernels in {}: {}; XDG_CACHE_HOME selects another directory",
                        directory.string(), reason));
    };
    std::error_code ignored_error;
    fs::create_directories(base, ignored_error);
    struct stat status{};
    if ((mkdir(directory.c_str(), S_IRWXU) != 0 && errno != EEXIST) || stat(directory.c_str(), &status) != 0)
        throw make_error(std::strerror(errno));
    if (!S_ISDIR(status.st_mode)) throw make_error("it is not a directory");
    // The ownership check is needed because davsim loads and executes the cached files.
    if (status.st_uid != geteuid()) throw make_error("it belongs to another user");
    if ((status.st_mode & (S_IRWXG | S_IRWXO)) != 0) fs::permissions(directory, fs::perms::owner_all);
    return directory;
}

BuildArtifact get_or_build(const std::vector<std::string>& cache_key, std::string_view extension,
                           const BuildFunction& build) {
    const fs::path stem =
        get_cache_directory() / compute_digest(fmt::to_string(fmt::join(cache_key, std::string(1, '\0'))));
    const CacheEntry entry(stem, extension);
    if (auto found = entry.find_artifact()) return std::move(*found);
    const BuildLock build_lock(stem.string() + ".lock");
    if (auto found = entry.find_artifact()) return std::move(*found);
    evict_entries(stem.parent_path(), kMaxCacheBytes, get_entry_size);
    const auto start_time = fs::file_time_type::clock::now();
    return entry.store_artifact(build_lock.temporary_path, build(build_lock.temporary_path), start_time);
}

fs::path get_or_create_cached_directory(const std::string& name,
                                        const std::function<void(const fs::path& directory)>& populate) {
    fs::path directory = get_cache_directory() / "trees" / name;
    if (touch_entry(directory)) return directory;
    const BuildLock build_lock(get_cache_directory() / (name + ".lock"));
    if (touch_entry(directory)) return directory;
    fs::create_directories(directory.parent_path());
    evict_entries(directory.parent_path(), kMaxCachedDirectoryCount - 1,
                  [](const fs::directory_entry& /*entry*/) -> uint64_t { return 1; });
    fs::create_directory(build_lock.temporary_path);
    populate(build_lock.temporary_path);
    fs::rename(build_lock.temporary_path, directory);
    return directory;
}

}  // namespace davsim::compiler
