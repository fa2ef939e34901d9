// Whose code a function is.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

namespace davsim::compiler {

enum class CodeOrigin : uint8_t {
    User,
    Library,  ///< Its source locations are not reported, but it may access UB or GM pointers.
    Api,      ///< davsim's API headers, which call the hooks explicitly.
};

/// Whether the mangled `symbol` is in namespace `std` or `__gnu_cxx`, or is local to a function that is.
inline bool is_standard_library_symbol(llvm::StringRef symbol) {
    if (!symbol.consume_front("_Z")) return false;
    symbol = symbol.ltrim("ZNKVRO");
    return symbol.starts_with("S") || symbol.starts_with("9__gnu_cxx");
}

/// Whether `function` is in the checkout of --devkit, which the driver maps to this name. Its origin is Library.
inline bool is_vendor_code(const llvm::Function& function) {
    return function.getSubprogram() != nullptr &&
           function.getSubprogram()->getFilename().starts_with("<davsim>/library/");
}

inline CodeOrigin get_code_origin(const llvm::Function& function) {
    const llvm::DISubprogram* debug = function.getSubprogram();
    if (debug == nullptr) return function.isDeclaration() ? CodeOrigin::Api : CodeOrigin::Library;
    const llvm::StringRef file = debug->getFilename();
    // The driver maps the directory of davsim's headers to this name.
    if (file.starts_with("<davsim>/intrinsics/simt/alu/")) return CodeOrigin::Library;
    if (file.starts_with("<davsim>/basic_api/") || file.starts_with("<davsim>/adv_api/") ||
        file.starts_with("<davsim>/davsim/") || file.starts_with("<davsim>/intrinsics/") ||
        file.starts_with("<davsim>/devkit/"))
        return CodeOrigin::Api;
    // The path alone does not decide, since user code may be in any directory.
    const bool is_standard = file.contains("/include/c++/") && is_standard_library_symbol(function.getName());
    return is_standard || file.starts_with("<davsim>") ? CodeOrigin::Library : CodeOrigin::User;
}

}  // namespace davsim::compiler
