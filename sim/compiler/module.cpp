#include "sim/compiler/module.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <boost/core/demangle.hpp>

#include "sim/support/errors.h"

namespace davsim::compiler {

SharedObject::SharedObject(const fs::path& file) : handle_(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ != nullptr) return;
    const std::string error = dlerror();
    constexpr std::string_view kUndefined = "undefined symbol: ";
    const size_t position = error.find(kUndefined);
    if (position == std::string::npos) throw support::BadInput(error);
    throw support::BadInput(fmt::format("{} is used but never defined",
                                        boost::core::demangle(error.c_str() + position + kUndefined.size())));
}

void* SharedObject::find_symbol(const char* name) const { return dlsym(handle_, name); }

}  // namespace davsim::compiler
