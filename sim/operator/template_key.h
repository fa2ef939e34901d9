// Packs a template tiling key for the host (host_api/template_key.h), and unpacks it to the kernel entry's template
// arguments.
#pragma once

#include <optional>
#include <set>

#include "sim/support/json_file.h"

namespace davsim::operators {

struct KeyArgument {
    std::string name;
    uint64_t value;
    bool is_type;  ///< if true, `value` is an element type ID
};

struct UnpackedKey {
    std::vector<KeyArgument> arguments;
    /// Whether ASCENDC_TPL_SEL lists this combination, so that a kernel is built for it.
    bool is_selected = false;
    std::optional<std::string> tiling_struct;
};

/// `markers` lists each ASCENDC_TPL_* macro in the kernel's source, in order, as its name followed by its arguments.
/// Returns nullopt if `key` does not match the declaration.
std::optional<UnpackedKey> unpack_key(const support::Json& markers, uint64_t key);

/// Returns the selection arguments in `markers` that are not numbers, such as undefined macros. They select no value.
std::set<std::string> find_unparsable_selections(const support::Json& markers);

/// Returns the key of the first combination that ASCENDC_TPL_SEL lists.
uint64_t compute_first_selected_key(const support::Json& markers);

/// Evaluates `text`, a preprocessed integer constant expression. Throws BadInput if it is not one.
uint64_t evaluate_key_constant(const std::string& text);

}  // namespace davsim::operators
