#include "sim/operator/host_library.h"

#include <boost/core/demangle.hpp>
#include <expected>
#include <format>
#include <ranges>
#include <regex>

#include "sim/compiler/compiler.h"
#include "sim/compiler/toolchain.h"
#include "sim/operator/source_index.h"
#include "sim/support/errors.h"

namespace davsim::operators {
namespace {

constexpr std::string_view kMissingRootAdvice =
    "which no source defines; pass the source root that defines it with --with DIR";

/// Whether `symbol` belongs to the toolkit's libraries, whose sources are in no operator library.
bool is_toolkit_symbol(const std::string& symbol) {
    static const std::regex toolkit(
        R"(^((vtable|typeinfo) for )?(matmul_tiling|AscendC|ge|gert|fe|platform_ascendc)::)");
    return std::regex_search(boost::core::demangle(symbol.c_str()), toolkit);
}

class HostLibraryBuilder {
public:
    HostLibraryBuilder(const OperatorProject& project, const std::vector<std::string>& flags, bool needs_inference,
                       const std::optional<fs::path>& compilation_database)
        : project_(project),
          flags_(flags),
          compilation_database_(compilation_database),
          needs_inference_(needs_inference),
          index_(project) {}

    /// Returns the files that the result depends on.
    std::vector<fs::path> build_library(const fs::path& output) {
        for (const fs::path& file : project_.host.sources) {
            other_inputs_.insert(file);
            if (is_needed(file)) link_source(file);
        }
        for (const std::string& type : list_defined_types()) link_registrations(type);

        std::vector<std::string> undefined = compiler::link_for_host(linked_objects_, "", output);
        while (link_definitions(undefined)) undefined = compiler::link_for_host(linked_objects_, "", output);
        if (!undefined.empty()) compiler::link_for_host(linked_objects_, make_stubs(undefined), output);
        // An edit to a source that is not linked yet may supply a missing definition.
        if (!std::ranges::all_of(undefined, is_toolkit_symbol))
            other_inputs_.insert_range(index_.list_related_sources(linked_inputs_));
        other_inputs_.insert_range(linked_inputs_);
        return {std::from_range, other_inputs_};
    }

private:
    struct ObjectFile {
        compiler::BuildArtifact artifact;
        std::set<std::string> symbols;
    };

    bool is_needed(const fs::path& file) { return needs_inference_ || !index_.has_only_inference(file); }

    /// Compiles `file` once. If that fails, every call throws the compiler's error.
    const ObjectFile& compile_source(const fs::path& file) {
        if (!objects_.contains(file)) {
            std::vector<std::string> flags = flags_;
            flags.append_range(project_.roots.make_host_flags(file));
            if (project_.host.flags_by_source.contains(file))
                flags.append_range(project_.host.flags_by_source.at(file));
            other_inputs_.insert(file);
            try {
                const compiler::BuildArtifact artifact =
                    compiler::compile_for_host(file, flags, project_.roots.make_locator(false), compilation_database_);
                objects_.emplace(file, ObjectFile{artifact, compiler::list_defined_symbols(artifact.file)});
            } catch (...) {
                objects_.emplace(file, std::unexpected(std::current_exception()));
            }
        }
        const auto& object = objects_.at(file);
        if (!object) std::rethrow_exception(object.error());
        return *object;
    }

    void link_source(const fs::path& file) {
        const ObjectFile& object = compile_source(file);
        if (std::ranges::contains(linked_objects_, object.artifact.file)) return;
        linked_objects_.push_back(object.artifact.file);
        linked_symbols_.insert_range(object.symbols);
        for (const fs::path& input : object.artifact.inputs)
            (fs::exists(input) ? linked_inputs_ : other_inputs_).insert(input);
    }

    /// OP_ADD defines a variable whose name contains the operator's type.
    std::set<std::string> list_defined_types() const {
        static const std::regex marker(R"(davsim_definition_(\w+)_\d+E?$)");
        std::set<std::string> types;
        for (const std::string& symbol : linked_symbols_) {
            if (std::smatch match; symbol.contains("davsim_definition_") && std::regex_search(symbol, match, marker))
                types.insert(match[1]);
        }
        return types;
    }

    /// Links the sources that register functions for `type`. No code references a registration, so the linker never
    /// reports one as undefined.
    void link_registrations(const std::string& type) {
        for (const fs::path& file : index_.find_registration_candidates(type, true)) {
            if (is_needed(file)) link_source(file);
        }
        // The variable that IMPL_OP_OPTILING defines, or the inline function that a definition calls instead.
        const auto is_tiling_registration = [marker =
                                                 std::format("davsim_tiling_{}_", type)](const std::string& symbol) {
            return symbol.contains(marker) || symbol.contains("OpAICoreDef9SetTiling");
        };
        if (std::ranges::any_of(linked_symbols_, is_tiling_registration)) return;
        std::vector<SourceIndex::Candidate> candidates;
        for (const fs::path& file : index_.find_registration_candidates(type, false))
            candidates.push_back({file, support::read_file(file).contains(std::format("IMPL_OP_OPTILING({})", type))});
        std::ranges::stable_partition(candidates, &SourceIndex::Candidate::is_likely);
        link_first_match(candidates, [&](const ObjectFile& object) {
            return std::ranges::any_of(object.symbols, is_tiling_registration);
        });
    }

    /// Links the first of `candidates` whose object satisfies `is_match`, and returns whether there is one. If there is
    /// none and a likely candidate does not compile, throws its error.
    bool link_first_match(const std::vector<SourceIndex::Candidate>& candidates,
                          const std::function<bool(const ObjectFile&)>& is_match) {
        std::exception_ptr first_error;
        for (const auto& [file, is_likely] : candidates) {
            try {
                if (!is_match(compile_source(file))) continue;
                link_source(file);
                return true;
            } catch (const std::runtime_error&) {
                if (is_likely && !first_error) first_error = std::current_exception();
            }
        }
        if (first_error) std::rethrow_exception(first_error);
        return false;
    }

    /// Returns whether any source was added.
    bool link_definitions(const std::vector<std::string>& symbols) {
        const size_t previous_count = linked_objects_.size();
        for (const std::string& symbol : symbols) {
            if (is_toolkit_symbol(symbol) || linked_symbols_.contains(symbol)) continue;
            try {
                link_first_match(index_.find_definition_candidates(symbol, linked_inputs_),
                                 [&](const ObjectFile& object) { return object.symbols.contains(symbol); });
            } catch (const Unsupported&) {
                // The definition needs a part of the toolkit that davsim lacks, which matters only if it is called.
                unsupported_symbols_.insert(symbol);
            }
        }
        return linked_objects_.size() > previous_count;
    }

    /// Generates a stub for each of `symbols` that throws when it is called. Tiling for older SoCs references many
    /// functions that are never called.
    std::string make_stubs(const std::vector<std::string>& symbols) const {
        std::string text = "extern \"C\" void davsim_missing_function(const char*, bool);\n";
        for (const std::string& symbol : symbols) {
            const std::string name = boost::core::demangle(symbol.c_str());
            const bool is_unsupported = is_toolkit_symbol(symbol) || unsupported_symbols_.contains(symbol);
            if (symbol.starts_with("_Z") && !name.contains('(')) {
                if (is_unsupported) throw Unsupported(name + ", of the vendor's host API");
                throw support::BadInput(std::format("the host side uses {}, {}", name, kMissingRootAdvice));
            }
            text += std::format("extern \"C\" void {0}() {{ davsim_missing_function(\"{0}\", {1}); }}\n", symbol,
                                is_unsupported);
        }
        return text;
    }

    const OperatorProject& project_;
    const std::vector<std::string>& flags_;
    const std::optional<fs::path>& compilation_database_;
    bool needs_inference_;
    SourceIndex index_;
    std::map<fs::path, std::expected<ObjectFile, std::exception_ptr>> objects_;
    std::vector<fs::path> linked_objects_;
    std::set<std::string> linked_symbols_;
    std::set<std::string> unsupported_symbols_;
    /// The files that the linked sources include.
    std::set<fs::path> linked_inputs_;
    /// Files that were examined or searched for, but not linked.
    std::set<fs::path> other_inputs_;
};

}  // namespace

compiler::BuildArtifact build_host_library(const OperatorProject& project, const std::vector<std::string>& flags,
                                           bool needs_inference, const std::optional<fs::path>& compilation_database) {
    const HostSettings& host = project.host;
    std::vector<std::string> cache_key = {"host library", compiler::get_davsim_version(), compiler::get_host_prelude(),
                                          std::to_string(needs_inference)};
    for (const auto& paths : {host.sources, project.roots.get_roots()}) cache_key.append_range(paths);
    for (const auto& strings :
         {flags, host.dependencies, host.tiling_directories, project.build_files.get_soc().operator_directories,
          project.roots.make_host_flags(project.roots.get_operator_directory() / "op_host/")})
        cache_key.append_range(strings);
    for (const auto& [source, source_flags] : host.flags_by_source) {
        cache_key.push_back(source);
        cache_key.append_range(source_flags);
    }
    return compiler::get_or_build(cache_key, ".so", [&](const fs::path& output) {
        return HostLibraryBuilder(project, flags, needs_inference, compilation_database).build_library(output);
    });
}

}  // namespace davsim::operators

extern "C" void davsim_missing_function(const char* symbol, bool is_unsupported) {
    const std::string name = boost::core::demangle(symbol);
    if (is_unsupported) throw davsim::Unsupported(name + ", of the vendor's host API");
    throw davsim::support::BadInput(
        std::format("the host side calls {}, {}", name, davsim::operators::kMissingRootAdvice));
}
