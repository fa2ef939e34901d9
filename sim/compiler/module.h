#pragma once

#include "sim/support/files.h"

namespace davsim::compiler {

/// A loaded shared object. It is never unloaded, because findings hold pointers into it.
class SharedObject {
public:
    explicit SharedObject(const fs::path& file);
    /// Returns null if the symbol `name` is not defined.
    void* find_symbol(const char* name) const;

private:
    void* handle_;
};

}  // namespace davsim::compiler
