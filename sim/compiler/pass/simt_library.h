// Adapts the vendor's SIMT library to a build that compiles host code and device code together.
#pragma once

#include <dlfcn.h>

#include <vector>

#include "sim/compiler/pass/module_queries.h"

namespace davsim::compiler {

/// The library's float functions hide those of the C library (see devkit/simt.h). Host code must still get the C
/// library's, or a program's reference would be the approximation that it checks.
inline void restore_host_math(llvm::Module& module, const Functions& device_code) {
    for (llvm::Function& function : module) {
        if (function.getSubprogram() == nullptr || !function.getName().contains("Ua9enable_if") ||
            get_code_origin(function) != CodeOrigin::Library)
            continue;
        const std::string name = function.getSubprogram()->getName().str();
        // The C function `isinf` takes a double.
        if (name.back() != 'f' || name == "isinf" || dlsym(RTLD_DEFAULT, name.c_str()) == nullptr) continue;
        function.replaceUsesWithIf(module.getOrInsertFunction(name, function.getFunctionType()).getCallee(),
                                   [&](const llvm::Use& use) {
                                       auto* const user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
                                       return user != nullptr && !device_code.contains(user->getFunction());
                                   });
    }
}

/// Some atomics of the library also load their address, which would race with the other threads' updates.
/// - A 16-bit atomic returns no valid value, so a load follows it. It gets the atomic's result, whose use is reported.
/// - Any other load gives a compare-and-swap loop its first guess, which may be stale. It becomes volatile.
inline void exempt_atomic_loads(llvm::Function& function, const Functions& atomics) {
    std::vector<llvm::CallBase*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        if (call != nullptr && call->arg_size() != 0 && atomics.contains(call->getCalledFunction()))
            calls.push_back(call);
    }
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
        auto* const load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
        if (load == nullptr) continue;
        const auto atomic = llvm::find_if(calls, [&](llvm::CallBase* call) {
            return call->getType() == load->getType() &&
                   call->getArgOperand(0)->stripPointerCasts() == load->getPointerOperand()->stripPointerCasts();
        });
        if (atomic == calls.end()) continue;
        if (load->getType()->is16bitFPTy() && (*atomic)->getParent() == load->getParent() &&
            (*atomic)->comesBefore(load)) {
            load->replaceAllUsesWith(*atomic);
            load->eraseFromParent();
        } else {
            load->setVolatile(true);
        }
    }
}

}  // namespace davsim::compiler
