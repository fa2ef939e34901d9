// Selects the host sources to compile when searching the source roots for a symbol or a registration. The selection is
// textual and only yields candidates; the symbol tables of their object files confirm a match.
#pragma once

#include <set>

#include "sim/operator/project.h"

namespace davsim::operators {

class SourceIndex {
public:
    explicit SourceIndex(const OperatorProject& project) : project_(project) {}

    struct Candidate {
        fs::path file;
        /// Whether its text has the form of a definition of the symbol, and not only a use.
        bool is_likely;
    };

    /// Returns the sources that may define the mangled name `symbol`, the most likely first. `headers` are the files
    /// that the linked sources include.
    std::vector<Candidate> find_definition_candidates(const std::string& symbol, const std::set<fs::path>& headers);
    /// Returns the sources that `find_definition_candidates` considers for any symbol.
    std::vector<fs::path> list_related_sources(const std::set<fs::path>& headers);

    /// Returns the sources that pass the operator's `type` as a first argument, as every registration does; the nearest
    /// first.
    std::vector<fs::path> find_registration_candidates(const std::string& type, bool only_dependencies);

    /// Whether `file` registers shape inference and nothing that tiling or the launch depends on.
    bool has_only_inference(const fs::path& file);

private:
    const std::string& get_text(const fs::path& file);
    const std::vector<fs::path>& get_sources();
    bool is_dependency(const fs::path& file) const;

    const OperatorProject& project_;
    std::map<fs::path, std::string> texts_;
    std::optional<std::vector<fs::path>> sources_;
};

}  // namespace davsim::operators
