#include "sim/compiler/cache.h"

#include <fmt/core.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>

#include "sim/compiler/toolchain.h"
#include "sim/support/process.h"
#include "sim/support/process_pool.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace std::chrono_literals;

namespace {

/// An empty cache, with a stub compiler that copies a file and counts its invocations.
struct CacheFixture : test::TemporaryDirectory {
    CacheFixture() { setenv(kCacheVariable, get_path("cache").c_str(), 1); }
    ~CacheFixture() {
        previous_value.empty() ? unsetenv(kCacheVariable) : setenv(kCacheVariable, previous_value.c_str(), 1);
    }

    fs::path get_or_build_copy(const std::string& cache_key, const std::function<void()>& during_build = [] {}) const {
        const auto build_copy = [&](const fs::path& output) {
            std::ofstream(get_path("builds"), std::ios::app) << '.';
            support::write_file(output, support::read_file(get_path("input")));
            during_build();
            return std::vector<fs::path>{get_path("input"), get_path("absent")};
        };
        return compiler::get_or_build({cache_key}, ".copy", build_copy).file;
    }
    size_t get_build_count() const { return fs::file_size(get_path("builds")); }

    static constexpr const char* kCacheVariable = "XDG_CACHE_HOME";
    std::string previous_value = std::getenv(kCacheVariable) != nullptr ? std::getenv(kCacheVariable) : "";
};

void backdate_file(const fs::path& entry, std::chrono::hours age) {
    fs::last_write_time(entry, fs::file_time_type::clock::now() - age);
}

}  // namespace

TEST_CASE("cache: it rebuilds only for a different key, changed contents or a newly created dependency") {
    const CacheFixture cache;
    cache.create_file("input", "one");
    // The cache trusts a file's timestamps only when they are a few seconds old, hence the sleep.
    cache.get_or_build_copy("a");
    std::this_thread::sleep_for(3100ms);
    cache.get_or_build_copy("a");
    CHECK(support::read_file(cache.get_or_build_copy("a")) == "one");
    CHECK(cache.get_build_count() == 1);

    const auto original_time = fs::last_write_time(cache.get_path("input"));
    std::ofstream(cache.get_path("input")) << "two";
    fs::last_write_time(cache.get_path("input"), original_time);
    CHECK(support::read_file(cache.get_or_build_copy("a")) == "two");
    cache.create_file("input", "one");
    CHECK(support::read_file(cache.get_or_build_copy("a")) == "one");
    CHECK(cache.get_build_count() == 2);
    cache.get_or_build_copy("b");
    cache.create_file("absent", "");
    cache.get_or_build_copy("a");
    CHECK(cache.get_build_count() == 4);
}

TEST_CASE("cache: a build that fails, is killed or races with an edit leaves no invalid entry") {
    const CacheFixture cache;
    cache.create_file("input", "old");
    CHECK_THROWS_AS(cache.get_or_build_copy("a", [] { throw support::BadInput("no space"); }), support::BadInput);
    const auto kill_during_build = [&](int /*output*/) {
        return cache.get_or_build_copy("a", [] { raise(SIGKILL); }).empty();
    };
    CHECK(support::run_in_child_process(kill_during_build).was_killed());
    const auto edit_input = [&] {
        std::this_thread::sleep_for(30ms);
        cache.create_file("input", "new");
    };
    CHECK(support::read_file(cache.get_or_build_copy("a", edit_input)) == "old");
    CHECK(support::read_file(cache.get_or_build_copy("a")) == "new");
    CHECK(cache.get_build_count() == 4);
}

TEST_CASE("cache: a truncated or corrupt artifact is rebuilt") {
    const CacheFixture cache;
    cache.create_file("input", "contents");
    fs::resize_file(cache.get_or_build_copy("a"), 3);
    CHECK(support::read_file(cache.get_or_build_copy("a")) == "contents");
    support::write_file(cache.get_or_build_copy("a"), "CONTENTS");
    CHECK(support::read_file(cache.get_or_build_copy("a")) == "contents");
    CHECK(cache.get_build_count() == 3);
}

TEST_CASE("cache: only one of several concurrent processes builds an artifact") {
    const CacheFixture cache;
    cache.create_file("input", "shared");
    support::run_in_process_pool(
        4, 4,
        [&](size_t /*index*/) {
            return support::read_file(cache.get_or_build_copy("a", [] { std::this_thread::sleep_for(200ms); }));
        },
        [](size_t /*index*/, const std::optional<std::string>& result) { CHECK(result == "shared"); });
    CHECK(cache.get_build_count() == 1);
}

TEST_CASE("cache: it is private to the user, and evicts the least recently used entries") {
    const CacheFixture cache;
    cache.create_file("input", "");
    fs::create_directories(cache.get_path("cache/davsim"));
    fs::permissions(cache.get_path("cache/davsim"), fs::perms::all);
    CHECK(fs::status(compiler::get_cache_directory()).permissions() == fs::perms::owner_all);

    const std::array artifacts = {cache.get_or_build_copy("a"), cache.get_or_build_copy("b"),
                                  cache.get_or_build_copy("c")};
    for (int i = 0; i < 3; ++i) {
        // The file is sparse, so it uses no disk space.
        fs::resize_file(artifacts[i], 900ULL << 20U);
        backdate_file(artifacts[i], 9h - i * 1h);
    }
    const fs::path stale_temporary_file = support::make_temporary_path(artifacts[0]);
    support::write_file(stale_temporary_file, "");
    backdate_file(stale_temporary_file, 2h);
    // A dangling symlink is listed but has no modification time, like a temporary file that a concurrent build has just
    // removed.
    const fs::path dangling_symlink = support::make_temporary_path(artifacts[0]);
    fs::create_symlink("gone", dangling_symlink);
    cache.get_or_build_copy("a");
    cache.get_or_build_copy("d");
    CHECK(fs::exists(artifacts[0]));
    CHECK_FALSE(fs::exists(artifacts[1]));
    CHECK(fs::exists(artifacts[2]));
    CHECK_FALSE(fs::exists(stale_temporary_file));
    CHECK(fs::is_symlink(dangling_symlink));

    for (int i = 0; i < 10; ++i)
        backdate_file(
            compiler::get_or_create_cached_directory(
                fmt::format("{}", i), [](const fs::path& directory) { support::write_file(directory / "file", ""); }),
            20h - i * 1h);
    CHECK_FALSE(fs::exists(compiler::get_cache_directory() / "trees/1"));
    CHECK(fs::exists(compiler::get_cache_directory() / "trees/2/file"));
}

TEST_CASE("cache: a new header earlier on the include path invalidates the entry") {
    const test::TemporaryDirectory temporary_directory;
    const std::string program = temporary_directory.create_file("main.asc", R"(#include "sub/status.h"
int main() { return STATUS; })");
    const auto add_header_and_run = [&](const std::string& directory, int status) {
        fs::create_directories(temporary_directory.get_path(directory + "/sub"));
        temporary_directory.create_file(directory + "/sub/status.h", fmt::format("#define STATUS {}\n", status));
        return test::run_with_report(
                   {program, "-I" + temporary_directory.get_path("early"), "-I" + temporary_directory.get_path("late")})
            .report.exit_code;
    };
    fs::create_directory(temporary_directory.get_path("early"));
    CHECK(add_header_and_run("late", 10) == 10);
    CHECK(add_header_and_run("early", 11) == 11);
    CHECK(add_header_and_run(".", 12) == 12);
}

TEST_CASE("cache: a missing compiler throws BadInput with its path") {
    const test::TemporaryDirectory temporary_directory;
    const std::string compiler = temporary_directory.get_path("clang++");
    CHECK_THROWS_AS(compiler::get_file_version(compiler), support::BadInput);
    CHECK_THROWS_WITH(compiler::get_file_version(compiler),
                      compiler + " is missing; davsim needs it to compile kernels");
}
