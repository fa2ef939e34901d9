// What the front end (frontend.cpp) tells the IR passes about `__ubuf__` variables.
#pragma once

#include <string>
#include <vector>

namespace davsim::compiler {

/// The annotation of a variable is this prefix and its index in get_ub_declarations().
constexpr const char* kUbAnnotationPrefix = "davsim.ub_variable.";
/// The symbol of every `extern __ubuf__` array without a size.
constexpr const char* kDynamicUbSymbol = "davsim_dynamic_ub";

struct UbDeclaration {
    std::string name;
    bool has_initializer = false;
};

/// A compiler process handles one translation unit, so one list is enough.
inline std::vector<UbDeclaration>& get_ub_declarations() {
    static std::vector<UbDeclaration> declarations;
    return declarations;
}

}  // namespace davsim::compiler
