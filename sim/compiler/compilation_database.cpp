#include "sim/compiler/compilation_database.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "sim/support/json_file.h"

namespace davsim::compiler {
namespace {

support::Json read_database_entries(const fs::path& file) {
    if (!fs::exists(file)) return support::Json::array();
    const support::JsonValue entries = support::JsonValue::load_file(file);
    for (const support::JsonValue& entry : entries.get_elements()) entry.at("file").get_string();
    return entries.get_json();
}

}  // namespace

fs::path prepare_compilation_database(const fs::path& file) {
    read_database_entries(file);
    fs::path absolute_path = fs::absolute(file);
    fs::create_directories(absolute_path.parent_path());
    return absolute_path;
}

void add_compile_command(const TranslationUnit& source, std::vector<std::string> command) {
    const std::optional<fs::path>& database_path = source.compilation_database;
    if (!database_path) return;
    const std::string file = fs::absolute(source.file).lexically_normal();
    command.insert(command.end(),
                   {"-fdelayed-template-parsing", "-include", get_header_directories()[0] / source.prelude});
    if (!source.preamble.empty()) {
        // The preamble is stored outside the cache, which could evict it while the editor still needs it.
        const fs::path preamble = database_path->parent_path() / ".davsim" /
                                  fmt::format("{}-{:x}.h", source.file.stem().string(), std::hash<std::string>{}(file));
        support::write_file(preamble, source.preamble);
        command.insert(command.end(), {"-include", preamble});
    }
    command.insert(command.end(), source.flags.begin(), source.flags.end());
    command.insert(command.end(), {"-x", "c++", "-c", file});

    // Locks the directory, because several processes may update the database concurrently.
    const int lock_descriptor = open(database_path->parent_path().c_str(), O_RDONLY | O_CLOEXEC);
    flock(lock_descriptor, LOCK_EX);
    support::Json entries = read_database_entries(*database_path);
    entries.erase(std::remove_if(entries.begin(), entries.end(),
                                 [&](const support::Json& entry) { return entry["file"] == file; }),
                  entries.end());
    entries.push_back({{"directory", fs::current_path().string()}, {"file", file}, {"arguments", command}});
    support::write_file(*database_path, support::format_json(entries, true) + '\n');
    close(lock_descriptor);
}

}  // namespace davsim::compiler
