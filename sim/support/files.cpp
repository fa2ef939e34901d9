#include "sim/support/files.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <strings.h>

#include <array>
#include <cstring>
#include <fstream>
#include <random>
#include <vector>

#include "sim/support/errors.h"

namespace davsim::support {
namespace {

std::vector<fs::path> protected_files;

fs::path& get_base_directory() {
    // It is never destroyed, because a program's static destructors may still launch kernels.
    static auto* const directory = new fs::path;
    return *directory;
}

}  // namespace

std::string read_file(const fs::path& path, uint64_t max_bytes) {
    if (fs::is_directory(path)) throw BadInput(fmt::format("{}: is a directory", path.string()));
    std::ifstream file(path, std::ios::binary);
    if (!file) throw BadInput(fmt::format("{}: {}", path.string(), std::strerror(errno)));
    std::string contents;
    for (std::array<char, 1U << 16U> buffer; file;) {
        contents.append(buffer.data(), file.read(buffer.data(), buffer.size()).gcount());
        if (contents.size() > max_bytes)
            throw BadInput(fmt::format("{}: is larger than the limit of {} MiB", path.string(), max_bytes >> 20U));
    }
    if (file.bad()) throw BadInput(fmt::format("{}: {}", path.string(), std::strerror(errno)));
    return contents;
}

fs::path make_temporary_path(const fs::path& path) {
    // The name is random because process IDs are not unique across containers and hosts that share a directory.
    std::random_device random;
    return path.parent_path() / fmt::format(".davsim-{:08x}{:08x}.tmp", random(), random());
}

void protect_input_file(const fs::path& path) {
    if (fs::is_regular_file(path)) protected_files.push_back(fs::absolute(path));
}

void write_file(const fs::path& path, std::string_view contents) {
    for (const fs::path& input : protected_files) {
        if (std::error_code is_missing; fs::equivalent(path, input, is_missing))
            throw BadInput(fmt::format(
                "{} would overwrite a file that this command reads; choose another name or directory", path.string()));
    }
    std::error_code ignored_error;
    fs::create_directories(path.parent_path(), ignored_error);
    // Renaming would replace a device or a link, such as /dev/stdout, rather than write to it.
    const bool in_place = fs::exists(fs::symlink_status(path)) && !fs::is_regular_file(fs::symlink_status(path));
    const fs::path target = in_place ? path : make_temporary_path(path);
    std::ofstream file(target, std::ios::binary);
    file.write(contents.data(), static_cast<std::streamsize>(contents.size()));
    file.close();
    if (!file) {
        const std::string cause = std::strerror(errno);
        std::error_code ignored;
        if (!in_place) fs::remove(target, ignored);
        throw BadInput(fmt::format("cannot write {}: {}", path.string(), cause));
    }
    if (!in_place) fs::rename(target, path);
}

bool has_extension(const fs::path& path, const char* extension) {
    return strcasecmp(path.extension().c_str(), extension) == 0;
}

fs::path get_resource_directory() {
    static const fs::path directory = [] {
        Dl_info unused;
        link_map* module = nullptr;
        dladdr1(reinterpret_cast<void*>(get_resource_directory), &unused, reinterpret_cast<void**>(&module),
                RTLD_DL_LINKMAP);
        // `l_name` is empty for the main executable. The shared library is one directory level deeper than the
        // executable.
        return *module->l_name == '\0' ? fs::read_symlink("/proc/self/exe").parent_path()
                                       : fs::canonical(module->l_name).parent_path().parent_path();
    }();
    return directory;
}

void set_base_directory(const fs::path& directory) { get_base_directory() = directory; }

fs::path resolve_formatted_path(const fs::path& path) { return get_base_directory() / path; }

std::string format_path(const fs::path& path) {
    const fs::path absolute_path = resolve_formatted_path(path).lexically_normal();
    const fs::path relative = absolute_path.lexically_relative(get_base_directory());
    return relative.empty() || *relative.begin() == ".." ? absolute_path : relative;
}

}  // namespace davsim::support
